"""Small exact models that satisfy the axioms and tell two diagrams apart."""
