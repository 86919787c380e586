"""Identification from experiments, separate surveys, other sites and selected samples.

`from_sources` is the solver. `planning` tries `by_districts` and then a `search` of the rules, for one of the
`plans`, and `plan_expansion` makes both the formula and its derivation from that.
"""
