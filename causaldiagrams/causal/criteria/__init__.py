"""Graphical criteria: what paths and districts decide, with no formula.

`separation` finds an open path, and `separators` the sets that block all. `adjustment`, `instrumental`,
`selection` and `constraints` apply those to their own questions. `districts` groups variables by hidden
confounding, and `projection` does the same on bit sets, for the ID algorithm.
"""
