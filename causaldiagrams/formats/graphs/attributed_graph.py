"""A graph as every graph format has it, nodes and edges with attributes, and the DAG that it stands for."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.marks import (
    DOWHY_LATENT,
    LATENT,
    OBSERVED,
    is_meant_as_mark,
    marked_dag,
    read_mark,
)
from causaldiagrams.formats.locator import Locator
from causaldiagrams.formats.naming import read_name

_HEADS = {"->": (False, True), "<-": (True, False), "<->": (True, True)}  # at the left end, and at the right
_DIRECTIONS = {"forward": (False, True), "back": (True, False), "both": (True, True), "none": (False, False)}
_ENDS = ("arrowtail", "arrowhead")
_SHAPE = re.compile(
    r"(?:(?:half|[olr])*(?:normal|box|crow|i?curve|e?diamond|dot|inv|none|tee|vee|open|empty))*"
)
_NO_SHAPE = re.compile(r"(?:[olr]*none)+")
_EDGE_HINT = "a DAG's edges are arrows, or two-headed for a hidden common cause"


class Attribute(NamedTuple):
    value: str | None  # a flag has none
    offset: int


Attributes = dict[str, Attribute]


class FileEdge(NamedTuple):
    left: str
    sign: str
    right: str
    attributes: Attributes
    offset: int


class AttributedGraph(Locator):
    """A graph while it is read. An offset counts the characters of its text."""

    def __init__(self, locate: Callable[[int], Place]) -> None:
        super().__init__(locate)
        self.nodes: dict[str, Attributes] = {}
        self.edges: list[FileEdge] = []
        self.y_runs_up = False

    def name(self, text: str, offset: int) -> str:
        return self.call_at(offset, read_name, text)

    def refuse_marks(self, attributes: Attributes, owner: str) -> None:
        """A mark on anything but a variable would have no effect."""
        for key, (value, offset) in attributes.items():
            if is_meant_as_mark(key, value):
                hint = "mark each variable on its own, as in `U [latent=true]`"
                raise self.error(f"only a variable takes a mark, and `{key}` is on {owner}", offset, hint)

    def dag(self, name: str) -> Dag:
        if not self.nodes:
            raise InputError("this graph has no variables")
        arrows: dict[tuple[str, str], int] = {}
        confounded = []
        for edge in self.edges:
            at_left, at_right = self._heads(edge)
            if at_left and at_right:
                confounded.append((edge.left, edge.right))
            elif at_left or at_right:
                arrows[(edge.left, edge.right) if at_right else (edge.right, edge.left)] = edge.offset
        parents: dict[str, list[str]] = {variable: [] for variable in self.nodes}
        for parent, child in arrows:
            parents[child].append(parent)
        marks = {variable: self._marks(variable) for variable in self.nodes}
        with self.placing_cycle(parents, lambda *arrow: arrows[arrow]):
            dag = marked_dag(name, parents, marks, confounded)
        dag.positions = {
            variable: position
            for variable, given in self.nodes.items()
            if (position := self._position(given))
        }
        return dag

    def _marks(self, variable: str) -> list[str]:
        given = self.nodes[variable]
        marks = [self.call_at(offset, read_mark, key, value) for key, (value, offset) in given.items()]
        is_told = OBSERVED in given and given[OBSERVED].value != ""
        if DOWHY_LATENT in (variable, _text(given, "label")) and not is_told:
            marks.append(LATENT)
        return list(filter(None, marks))

    def _position(self, given: Attributes) -> tuple[float, float] | None:
        try:
            x, y = map(float, _text(given, "pos").removesuffix("!").split(","))
        except ValueError:
            return None
        return (x, 0 - y if self.y_runs_up else y) if math.isfinite(x + y) else None

    def _heads(self, edge: FileEdge) -> tuple[bool, bool]:
        """Whether an arrowhead is drawn at each end. An invisible edge, which steers the layout, has none."""
        at_left, at_right = _HEADS.get(edge.sign, (False, False))
        if given := edge.attributes:
            self.refuse_marks(given, "an edge")
            if "invis" in _text(given, "style"):
                return False, False
            self._check_ends(edge)
            if edge.sign in ("->", "--"):
                at_left, at_right = _DIRECTIONS.get(_text(given, "dir"), (at_left, at_right))
                at_left &= not _NO_SHAPE.fullmatch(_text(given, "arrowtail"))
                at_right &= not _NO_SHAPE.fullmatch(_text(given, "arrowhead"))
        if not (at_left or at_right):
            fault = "has an end that is not decided" if "@" in edge.sign else "is undirected"
            raise self.error(
                f"the edge between `{edge.left}` and `{edge.right}` {fault}", edge.offset, _EDGE_HINT
            )
        return at_left, at_right

    def _check_ends(self, edge: FileEdge) -> None:
        for key, (value, offset) in edge.attributes.items():
            if key.lower() in ("dir", *_ENDS) and not key.islower():
                raise self.error(f"Graphviz ignores `{key}`", offset, f"did you mean `{key.lower()}`?")
            if key == "dir" and value and value not in _DIRECTIONS:
                raise self.error(
                    f"`{value[:40]}` is not a direction", offset, f"known: {', '.join(_DIRECTIONS)}"
                )
            if key in _ENDS and value:
                if "odot" in value or value == "circle":
                    message = f"the edge between `{edge.left}` and `{edge.right}` has a circle, as in a PAG"
                    raise self.error(f"{message}: that end is not decided", offset, _EDGE_HINT)
                if not _SHAPE.fullmatch(value):
                    raise self.error(f"`{value[:40]}` is not one of Graphviz's arrow shapes", offset)


def _text(attributes: Attributes, key: str) -> str:
    return (attributes[key].value or "") if key in attributes else ""
