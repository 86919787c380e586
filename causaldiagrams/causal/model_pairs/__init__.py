"""Two models that agree on every source and differ on a query, which shows that it is not identifiable.

`constructions` and `thickets` each propose a `draft` of two models made of noisy `bits`. `pair` keeps the
first that passes the `comparison`, which is `exact`, and the `writer` prints it with its `outcome_names`.
"""

from causaldiagrams.causal.model_pairs.pair import ModelPair, two_models

__all__ = ["ModelPair", "two_models"]
