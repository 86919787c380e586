"""Whether the data fix a query, and by what formula.

`one_world` first rewrites a counterfactual, by way of its `potential_outcomes`. A `decision` then cuts the
query down to one distribution, which it asks of a `solver`, and `verdict` presents the answer.

The solver for the `observed` distribution looks for `obstacles`, and else takes one of two `methods`:
adjustment, or the `id_algorithm` on the variables that `formula_search` keeps. A method gives its formula at
once, and its derivation only when asked.
"""
