"""From the statements that declare models, instruments and morphisms to those objects."""
