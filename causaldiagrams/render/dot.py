"""Runs Graphviz's `dot` in this process, to lay out a graph."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import NamedTuple

import graphviz

RANK_DIRECTIONS = {"up": "BT", "right": "LR", "down": "TB", "left": "RL"}


# From DOT to Graphviz's JSON output. A browser, where pygraphviz does not run, sets this.
json_engine: Callable[[str], str] | None = None


class DotAttribute(NamedTuple):
    """One attribute of a layout: for each node by name, and for each edge that has an `id`, by that."""

    nodes: dict[str, str]
    edges: dict[str, str]


def run_dot(graph: graphviz.Digraph, attribute: str) -> DotAttribute:
    """Graphviz is given no text, so the machine's fonts make no difference."""
    graph.node_attr["label"] = ""
    if json_engine:
        output = json.loads(json_engine(graph.source))
        return DotAttribute(
            {node["name"]: node.get(attribute, "") for node in output.get("objects", ())},
            {edge["id"]: edge.get(attribute, "") for edge in output.get("edges", ()) if "id" in edge},
        )
    import pygraphviz

    laid_out = pygraphviz.AGraph(string=graph.source)
    laid_out.layout("dot")
    edges = laid_out.edges_iter() if "id" in laid_out.edge_attr else ()
    return DotAttribute(
        {str(node): node.attr[attribute] or "" for node in laid_out.nodes_iter()},
        {edge.attr["id"]: edge.attr[attribute] or "" for edge in edges},
    )
