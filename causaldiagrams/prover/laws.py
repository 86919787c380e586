"""Certificates for what the laws of the kinds prove, read off the normal form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from causaldiagrams.diagram import Diagram
from causaldiagrams.kernel import BOUNDARY, Delete, Edit, Share, Theorem, Use, certify, chain


class Edited(NamedTuple):
    """A diagram, some edits, and the diagram that they leave."""

    start: Diagram
    edits: Sequence[Edit]
    end: Diagram
    numbers: Sequence[int]  # for each box of `end`, the number that the kernel knows it by


def unedited(diagram: Diagram) -> Edited:
    return Edited(diagram, (), diagram, range(len(diagram.boxes)))


def equate(source: Diagram, target: Diagram) -> Theorem:
    """The theorem that two diagrams with one normal form are equal."""
    if identical(source, target):
        return certify((source, ()), (target, ()), {box: box for box in range(len(source.boxes))})
    return conclude(unedited(source), unedited(target))


def restate(theorem: Theorem, lhs: Diagram, rhs: Diagram) -> Theorem:
    """The theorem with sides that are equal to its own by the laws."""
    first = [] if identical(lhs, theorem.lhs) else [equate(lhs, theorem.lhs)]
    last = [] if identical(theorem.rhs, rhs) else [equate(theorem.rhs, rhs)]
    return chain(theorem.name, [*first, theorem, *last], (lhs, rhs))


def identical(a: Diagram, b: Diagram) -> bool:
    """Whether they are the same box for box, which is told without a normal form."""
    return (a.outputs, a.box_inputs, a.boxes, a.dom) == (b.outputs, b.box_inputs, b.boxes, b.dom)


def conclude(left: Edited, right: Edited) -> Theorem:
    """The theorem that two diagrams are equal, given edits that leave them with one normal form."""
    (left_edits, left_boxes), (right_edits, right_boxes) = normalising(left), normalising(right)
    isomorphism = {box: right_boxes[normal] for normal, box in left_boxes.items()}
    return certify((left.start, left_edits), (right.start, right_edits), isomorphism)


def normalising(edited: Edited) -> tuple[list[Edit], dict[int, int]]:
    """The edits continued to the normal form, and the box that is left for each box of the normal form."""
    diagram, numbers = edited.end, edited.numbers
    normal, image = diagram.normalised
    edits = list(edited.edits)
    if len(normal.boxes) == len(image):
        return edits, dict(zip(image, numbers, strict=True))
    edits += [Delete(numbers[box]) for box in reversed(range(len(image))) if image[box] < 0]
    uses: dict[int, list[Use]] = defaultdict(list)
    live = [box for box, normal_box in enumerate(image) if normal_box >= 0]
    for user, inputs in [(BOUNDARY, diagram.outputs), *[(numbers[b], diagram.box_inputs[b]) for b in live]]:
        for port, wire in enumerate(inputs):
            uses[diagram.producer[wire]].append((user, port))
    survivors: dict[int, int] = {}
    for box in live:
        twin = survivors.setdefault(image[box], numbers[box])
        if twin != numbers[box]:
            edits += Share(numbers[box], twin, uses[box]), Delete(numbers[box])
    return edits, survivors
