"""Two models that agree on every source and differ on a query, which shows that it is not identifiable."""

from causaldiagrams.causal.model_pairs.pair import ModelPair, two_models

__all__ = ["ModelPair", "two_models"]
