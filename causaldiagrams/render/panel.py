"""What is to be drawn of one diagram, which way it is read, and what its author has asked for."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from causaldiagrams.base.errors import InputError
from causaldiagrams.diagram import Diagram
from causaldiagrams.elaborate.styles import StyleSheet

# Where on the page the directions across the wires and along them point.
AXES: dict[str, tuple[complex, complex]] = {
    "up": (1, -1j),
    "right": (1j, 1),
    "down": (1, 1j),
    "left": (1j, -1),
}


class Panel(NamedTuple):
    """A diagram, and which of its boxes stand out."""

    diagram: Diagram
    matched: Collection[int] = frozenset()
    made: Collection[int] = frozenset()
    holes: Collection[int] = frozenset()  # boxes that stand for those of a comb


class Presentation(NamedTuple):
    """A file's styles, and the options of `render`."""

    styles: StyleSheet = StyleSheet()
    plain: bool = False  # no highlights, and no names of rules
    wire_labels: bool = False
    folded: bool = False  # every `let`, `[R || T]` and comb


UNSTYLED = Presentation()


def require_direction(direction: str) -> None:
    if direction not in AXES:
        raise InputError(f"`{direction}` is not a direction", hint=f"use one of {', '.join(AXES)}")
