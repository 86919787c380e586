"""The `.ctheory` language: from text to diagrams, claims and results."""
