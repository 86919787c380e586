"""Whether a diagram's inputs bear on its outputs (Fong, "Causal Theories", section 4.1)."""

from __future__ import annotations

from itertools import count

from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.diagram import Diagram, Kind, Label


def connection(diagram: Diagram) -> tuple[int, int] | None:
    """The positions of an input and an output that the normal form connects; None if there are none.

    A deterministic constant connects nothing, since each use could have a copy of its own.
    """
    normal = diagram.normal
    parts: UnionFind[int] = UnionFind()
    fresh = count(len(normal.dom))

    def join(label: Label, inputs: list[int | None]) -> list[int | None]:
        """A wire carries a member of its connected part, or None if it is constant."""
        varying = [part for part in inputs if part is not None]
        if label.kind is Kind.DETERMINISTIC and not varying:
            return [None] * len(label.cod)
        box = next(fresh)
        for part in varying:
            parts.union(part, box)
        return [box] * len(label.cod)

    inputs: list[int | None] = list(range(len(normal.dom)))
    outputs = normal.fold(inputs, join)
    input_in = {parts.find(wire): wire for wire in reversed(range(len(normal.dom)))}
    for position, part in enumerate(outputs):
        if part is not None and parts.find(part) in input_in:
            return input_in[parts.find(part)], position
    return None
