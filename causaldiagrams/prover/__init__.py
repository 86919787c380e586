"""Equations and their proofs. Only `kernel` makes a theorem."""
