"""Imperfect and disturbing observation: instruments, probes, completeness and tomography.

After "Compositional Causal Identification from Imperfect or Disturbing Observations" (Entropy 27, 732).
"""
