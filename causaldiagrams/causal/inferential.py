"""Whether a diagram's inputs bear on its outputs (Fong, "Causal Theories", section 4.1)."""

from __future__ import annotations

from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.diagram import Diagram, Kind


def connection(diagram: Diagram) -> tuple[int, int] | None:
    """The positions of an input and an output that the normal form connects; None if there are none.

    A deterministic constant connects nothing, since each use could have a copy of its own.
    """
    normal = diagram.normal
    constant: set[int] = set()
    parts: UnionFind[int] = UnionFind()
    for box, label in enumerate(normal.boxes):
        varying = [wire for wire in normal.box_inputs[box] if wire not in constant]
        if label.kind is Kind.DETERMINISTIC and not varying:
            constant.update(normal.box_outputs(box))
            continue
        for wire in (*varying, *normal.box_outputs(box)):
            parts.union(wire, ~box)
    input_in = {parts.find(wire): wire for wire in reversed(range(len(normal.dom)))}
    for position, wire in enumerate(normal.outputs):
        if parts.find(wire) in input_in:
            return input_in[parts.find(wire)], position
    return None
