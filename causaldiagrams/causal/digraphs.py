"""The arrows and marks of a networkx graph, read without importing networkx."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, Protocol, runtime_checkable

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.marks import DOWHY_LATENT, LATENT, MARKS, OBSERVED, read_mark

Attributes = Mapping[str, object]


@runtime_checkable
class DiGraph(Protocol):
    """What is used of `networkx.DiGraph`."""

    @property
    def nodes(self) -> Mapping[Hashable, Attributes]: ...
    def edges(self, *, data: bool) -> Iterable[tuple[Hashable, Hashable, Attributes]]: ...
    def is_directed(self) -> bool: ...


class DigraphParts(NamedTuple):
    parents: dict[str, list[str]]
    confounded: list[tuple[str, str]]
    marked: dict[str, list[str]]  # the variables that have each mark


def read_digraph(graph: DiGraph) -> DigraphParts:
    """A node's name is its text. An edge with `dir="both"` or `bidirected=True` is `<->`."""
    if not isinstance(graph, DiGraph):
        raise InputError(f"expected each variable's parents or a networkx graph, not {type(graph).__name__}")
    if not graph.is_directed():
        raise InputError("this graph is undirected", hint="a DAG is made from a `networkx.DiGraph`")
    found = DigraphParts({}, [], {mark: [] for mark in MARKS})
    for node, attributes in graph.nodes.items():
        name, marks = str(node), _marks(node, attributes)
        if name in found.parents:
            raise InputError(f"two nodes are both named `{name}`")
        found.parents[name] = []
        if DOWHY_LATENT in (name, str(attributes.get("label"))) and OBSERVED not in attributes:
            marks.add(LATENT)
        for mark in marks:
            found.marked[mark].append(name)
    arrows = []
    for tail, head, attributes in graph.edges(data=True):
        ends, direction = (str(tail), str(head)), _text(attributes.get("dir", "forward"))
        if direction == "both" or attributes.get("bidirected"):
            found.confounded.append(ends)
        elif direction in ("forward", "back"):
            arrows.append(ends if direction == "forward" else (ends[1], ends[0]))
        else:
            raise InputError(
                f"the edge between `{tail}` and `{head}` has `dir={direction}`, so it is no arrow"
            )
    for parent, child in dict.fromkeys(arrows):
        found.parents[child].append(parent)
    return found


def _marks(node: Hashable, attributes: Attributes) -> set[str]:
    try:
        marks = [read_mark(str(key), _text(value)) for key, value in attributes.items() if value is not None]
    except InputError as error:
        raise InputError(f"at the node `{node}`, {error.message}", hint=error.hint) from None
    return set(filter(None, marks))


def _text(value: object) -> str:
    """pydot leaves the quotes of a DOT file on."""
    return str(value).strip('"')
