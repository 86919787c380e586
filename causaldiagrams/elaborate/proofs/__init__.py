"""The claims `theorem` and `refute`: their premises, their citations, and the tactics that try a step."""
