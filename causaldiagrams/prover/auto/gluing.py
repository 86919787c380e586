"""Overlaps of two linear diagrams, in which each wire is used exactly once.

These are the critical pairs of Bonchi and others, *String diagram rewrite theory III*, but only those whose
common part is connected: pairing one box with another then forces all the rest.
"""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from causaldiagrams.diagram import Builder, Diagram, Label
from causaldiagrams.kernel import BOUNDARY
from causaldiagrams.prover.rewrite_rules import Side, hole_of

_Box = tuple[Label, list[int], list[int]]  # with its input and output wires


def is_linear(diagram: Diagram) -> bool:
    return sorted(chain(diagram.outputs, *diagram.box_inputs)) == [*range(len(diagram.producer))]


def gluings(one: Side, other: Side) -> Iterator[dict[int, int]]:
    """Each overlap, as the box of `one` for each box of `other` that it has in common."""
    tried: set[tuple[int, int]] = set()
    for box, label in enumerate(other.diagram.boxes):
        for image, its_label in enumerate(one.diagram.boxes):
            if label == its_label and (box, image) not in tried:
                common = {box: image}
                if _spread(one, other, common):
                    yield common
                tried.update(common.items())


def _spread(one: Side, other: Side, common: dict[int, int]) -> bool:
    """Pair the neighbours of paired boxes, where both have one, unless two cannot be paired."""
    left, right = one.diagram, other.diagram
    pending = list(common.items())
    for box, image in pending:
        pairs = []
        for wire, twin in zip(right.box_inputs[box], left.box_inputs[image], strict=True):
            source, its_source = right.producer[wire], left.producer[twin]
            if BOUNDARY not in (source, its_source):
                if wire - right.first_output[source] != twin - left.first_output[its_source]:
                    return False
                pairs.append((source, its_source))
        for wire, twin in zip(right.box_outputs(box), left.box_outputs(image), strict=True):
            for user, its_user in zip(other.users[wire], one.users[twin], strict=False):
                if right.box_inputs[user].index(wire) != left.box_inputs[its_user].index(twin):
                    return False
                pairs.append((user, its_user))
        for near, its_near in pairs:
            if common.get(near) != its_near:
                if near in common or its_near in common.values() or right.boxes[near] != left.boxes[its_near]:
                    return False
                common[near] = its_near
                pending.append((near, its_near))
    return True


def contexts(one: Diagram, other: Diagram, common: dict[int, int]) -> tuple[Diagram, Diagram] | None:
    """The overlap with a hole for `one`, and with a hole for `other`; or None if either is not convex."""
    twins: dict[int, int] = {}
    for box, image in common.items():
        ends = (*other.box_inputs[box], *other.box_outputs(box))
        for wire, twin in zip(ends, (*one.box_inputs[image], *one.box_outputs(image)), strict=True):
            if twins.setdefault(wire, twin) != twin:  # it would join an output of `one` to an input
                return None
    wires = [twins.get(wire, len(one.producer) + wire) for wire in range(len(other.producer))]
    own_hole, *own = _boxes(one, [*range(len(one.producer))])
    its_hole, *its = _boxes(other, wires)
    first = [own_hole, *[each for box, each in enumerate(its) if box not in common]]
    second = [its_hole, *[each for box, each in enumerate(own) if box not in common.values()]]
    types = one.wire_types + other.wire_types
    used = {wire for _, its_inputs, _ in first for wire in its_inputs}
    made = {wire for _, _, its_outputs in first for wire in its_outputs}
    inputs, outputs = {wire: types[wire] for wire in sorted(used - made)}, sorted(made - used)
    try:
        return _assembled(first, inputs, outputs), _assembled(second, inputs, outputs)
    except CycleError:
        return None


def _boxes(diagram: Diagram, wires: list[int]) -> list[_Box]:
    """A hole for the whole diagram, and then its boxes."""
    ends = [(hole_of(diagram.dom, diagram.cod), range(len(diagram.dom)), diagram.outputs)]
    boxes = zip(
        diagram.boxes, diagram.box_inputs, map(diagram.box_outputs, range(len(diagram.boxes))), strict=True
    )
    return [
        (label, [wires[wire] for wire in inputs], [wires[wire] for wire in outputs])
        for label, inputs, outputs in chain(ends, boxes)
    ]


def _assembled(boxes: list[_Box], inputs: dict[int, str], outputs: list[int]) -> Diagram:
    producer = {wire: box for box, (_, _, made) in enumerate(boxes) for wire in made}
    feeders = {box: [producer[w] for w in used if w in producer] for box, (_, used, _) in enumerate(boxes)}
    builder = Builder(inputs.values())
    wires = dict(zip(inputs, builder.inputs, strict=True))
    for box in TopologicalSorter(feeders).static_order():
        label, used, made = boxes[box]
        wires.update(zip(made, builder.add(label, [wires[wire] for wire in used]), strict=True))
    return builder.finish([wires[wire] for wire in outputs])
