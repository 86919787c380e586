"""Formulas in probabilities, and what they are asked to equal.

`effects` sorts a query's variables by their roles, and `problem` adds the distributions at hand. An answer is
a product of `factors`, which `algebra` sums and conditions. A `formula` arranges one for reading, and
`notation` writes it.
"""
