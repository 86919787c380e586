"""DAGs, and what can be built or decided from a DAG alone.

The modules here are what the rest of the product speaks of: a `dag` and its `marks`, a `query`, and the
diagrams that they name. Each subpackage imports only these and the ones before it: `criteria`, `formulas`,
`derivations`, `model_pairs`, `identification`, `sources`, `tactics`.
"""
