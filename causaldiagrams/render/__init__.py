"""Pictures.

`diagrams`, `dags` and `charts` each make a `figure`. That is laid out as a `scene`, a list of shapes, which
`svg`, `tikz` and `typeset` write to files. A string diagram gets its places from `layout` and its shapes from
`drawing`, and a DAG from `dag_layout` and `dag_nodes`. All text is measured by `lettering`.
"""
