"""What is to be drawn of one diagram, and which way it is read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from causaldiagrams.base.errors import InputError
from causaldiagrams.diagram import Conditional, Diagram, Label, Mechanism, OutcomeState, generators_within
from causaldiagrams.diagram.printing import show_label

# Where on the page the directions across the wires and along them point.
AXES: dict[str, tuple[complex, complex]] = {
    "up": (1, -1j),
    "right": (1j, 1),
    "down": (1, 1j),
    "left": (1j, -1),
}

_LONGEST_MECHANISM = 22  # characters; past this, the wires alone say who the parents are


class Panel(NamedTuple):
    """A diagram, and which of its boxes stand out."""

    diagram: Diagram
    matched: Collection[int] = frozenset()
    made: Collection[int] = frozenset()
    gaps: Collection[int] = frozenset()  # boxes that stand for the holes of a comb


class Captions:
    """What the boxes of one figure say. Mechanisms name their DAG only where there are several."""

    def __init__(self, diagrams: Sequence[Diagram]) -> None:
        mechanisms = {box for diagram in diagrams for box in diagram.boxes if isinstance(box, Mechanism)}
        self._name_dags = len({box.dag for box in mechanisms}) > 1
        self.list_parents = all(len(_with_parents(box)) <= _LONGEST_MECHANISM for box in mechanisms)
        self._conditionals: dict[Label, str] = {}
        seen = Counter[str]()
        for box in dict.fromkeys(box for diagram in diagrams for box in diagram.boxes):
            if isinstance(box, Conditional):
                seen[text := _conditional(box)] += 1  # different boxes never look the same
                self._conditionals[box] = text if seen[text] == 1 else f"{text} ({seen[text]})"

    def of(self, box: Label) -> str:
        if isinstance(box, OutcomeState):
            return f"{box.cod[0]} = {box.name}"
        if not isinstance(box, Mechanism):
            return self._conditionals.get(box, box.name)
        text = (_with_parents(box) if self.list_parents else box.name).replace("<->", "↔")
        return f"{box.dag}[{text}]" if self._name_dags else text


def _with_parents(box: Label) -> str:
    return f"{box.name} | {', '.join(box.dom)}" if box.dom else box.name


def _conditional(box: Conditional) -> str:
    """A query as it is typed. Any other conditional says what it is made from."""
    joint, first = box.joint, next(iter(box.joint.boxes), box)
    if isinstance(first, Mechanism) and (text := show_label(box, first.dag)).startswith("P("):
        return text.replace("`", "").replace("<->", "↔")
    parts = [label.name for label in generators_within(joint.boxes) if not isinstance(label, Mechanism)]
    return _with_parents(box._replace(name=", ".join(box.cod))) + f" from {', '.join(parts)}" * bool(parts)


def require_direction(direction: str) -> None:
    if direction not in AXES:
        raise InputError(f"`{direction}` is not a direction", hint=f"use one of {', '.join(AXES)}")
