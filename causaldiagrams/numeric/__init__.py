"""The one contraction engine: from a diagram to a circuit, a plan, and numbers in some semiring."""
