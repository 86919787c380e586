"""GML, the Graph Modelling Language (Himsolt), as networkx, DoWhy, igraph and yEd write it."""

from __future__ import annotations

import html
import re
from decimal import Decimal
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.marks import DOWHY_LATENT, LATENT, OBSERVED, marks_of
from causaldiagrams.formats.graphs.attributed_graph import Attribute, AttributedGraph, Attributes, FileEdge

_GAP = r"(?:\s++|#[^\n]*+)*+"
_KEY = r"[A-Za-z_]\w*+"
_VALUE = r'"[^"]*+"|[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?|[+-]?\w++'
_ENTRY = re.compile(rf"{_GAP}(?:(?P<key>{_KEY}){_GAP}(?P<value>\[|{_VALUE})|(?P<close>\])|(?P<other>\S+)|\Z)")
GML_START = re.compile(
    rf"(?:{_GAP}(?!graph\b){_KEY}{_GAP}(?>{_VALUE}))*+{_GAP}graph{_GAP}\[{_GAP}{_KEY}{_GAP}(?![=,\]])"
)


class _List(NamedTuple):
    """What is between a pair of brackets."""

    offset: int
    attributes: Attributes
    lists: dict[str, list[_List]]

    def get(self, key: str) -> str | None:
        return self.attributes[key].value if key in self.attributes else None


def read_gml(text: str, graph: AttributedGraph) -> None:
    body, *others = _parse(text, graph).lists["graph"]
    if others:
        raise graph.error("only a file with a single graph can be read", others[0].offset)
    edges = body.lists.get("edge", [])
    if edges and body.get("directed") in (None, "0"):
        raise graph.error("this graph is undirected", body.offset, "a DAG starts with `graph [ directed 1`")
    limits.require(len(edges), limits.EDGES, "edges in one graph")
    graph.refuse_marks(body.attributes, "a graph")
    names: dict[str, str] = {}
    for node in body.lists.get("node", []):
        identifier = _required(node, "id", graph)
        name = graph.name(node.get("label") or node.get("name") or identifier, node.offset)
        if identifier in names or name in graph.nodes:
            repeated = f"the id `{identifier}`" if identifier in names else f"the name `{name}`"
            raise graph.error(f"two nodes have {repeated}", node.offset)
        names[identifier] = name
        graph.nodes[name] = node.attributes
        for drawn in node.lists.get("graphics", []):
            node.attributes["pos"] = Attribute(f"{drawn.get('x')},{drawn.get('y')}", drawn.offset)
    for edge in edges:
        source, target = (_required(edge, end, graph) for end in ("source", "target"))
        for identifier in (source, target):
            if identifier not in names:
                raise graph.error(f"no node has the id `{identifier}`", edge.offset)
        graph.edges.append(
            FileEdge(names[source], "->", names[target], _ends(edge) | edge.attributes, edge.offset)
        )


def write_gml(dag: Dag) -> str:
    """The hidden cause of `A <-> B` is a node of its own, since GML has no two-headed edge."""
    numbers = {name: number for number, name in enumerate(dag.variables)}
    lines = ["directed 1"]
    for name, marks in marks_of(dag).items():
        entries = [f"id {numbers[name]}", f'label "{_escaped(name)}"', *(f"{mark} 1" for mark in marks)]
        if LATENT in marks or name == DOWHY_LATENT:
            entries.append(f'{OBSERVED} "{"no" if LATENT in marks else "yes"}"')
        if name in dag.positions:
            x, y = (Decimal(str(coordinate)) for coordinate in dag.positions[name])
            entries.append(f"graphics [ x {x:f} y {y:f} ]")
        lines.append(f"node [ {' '.join(entries)} ]")
    for child, parents in dag.parents.items():
        lines += [f"edge [ source {numbers[parent]} target {numbers[child]} ]" for parent in parents]
    return "graph [\n" + "".join(f"  {line}\n" for line in lines) + "]\n"


def _parse(text: str, graph: AttributedGraph) -> _List:
    unclosed = [_List(0, {}, {})]
    for entry in _ENTRY.finditer(text):
        key, value, offset = entry["key"], entry["value"], entry.start("key")
        if value == "[":
            inner = _List(offset, {}, {})
            unclosed[-1].lists.setdefault(key, []).append(inner)
            unclosed.append(inner)
        elif key:
            if key in ("id", "source", "target") and key in unclosed[-1].attributes:
                raise graph.error(f"`{key}` is given twice", offset)
            unclosed[-1].attributes[key] = Attribute(_unescaped(value.strip('"')), offset)
        elif entry["close"] and len(unclosed) > 1:
            unclosed.pop()
        elif stray := entry.lastgroup:
            raise graph.error(f"expected a key and its value, at `{entry[stray][:40]}`", entry.start(stray))
    if len(unclosed) > 1:
        raise graph.error("this `[` is not closed", unclosed[-1].offset)
    return unclosed[0]


def _required(entries: _List, key: str, graph: AttributedGraph) -> str:
    value = entries.get(key)
    if value is None:
        raise graph.error(f"`{key}` is missing here", entries.offset)
    return value


def _ends(edge: _List) -> Attributes:
    """An edge's drawn ends, in DOT's words."""
    for drawn in edge.lists.get("graphics", []):
        shapes = [drawn.get("sourceArrow") or "none", drawn.get("targetArrow") or "none"]
        if drawn.get("arrow") == "both":
            return {"dir": Attribute("both", drawn.offset)}
        if shapes != ["none", "none"]:
            tail, head = ("odot" if "circle" in it else "none" if it == "none" else "normal" for it in shapes)
            ends = {"dir": "both", "arrowtail": tail, "arrowhead": head}
            return {key: Attribute(value, drawn.offset) for key, value in ends.items()}
    return {}


def _escaped(text: str) -> str:
    return re.sub(r'[^ -~]|["&]', lambda character: f"&#{ord(character[0])};", text)


def _unescaped(text: str) -> str:
    """Only whole references: `R&notD` is a name as it stands."""
    return re.sub(r"&#?\w{1,8};", lambda reference: html.unescape(reference[0]), text)
