"""`by auto`: searches that propose chains of diagrams, and the prover that has the kernel check them."""
