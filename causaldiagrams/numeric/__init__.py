"""Exact scalars, row reduction, and the contraction engine: from a diagram to a plan, run over a semiring."""
