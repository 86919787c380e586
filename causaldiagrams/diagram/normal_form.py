"""The canonical normal form: merge, delete, then number what is left."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from causaldiagrams.diagram.hypergraph import Hypergraph, HypergraphBuilder
from causaldiagrams.diagram.labels import Kind, Label
from causaldiagrams.diagram.numbering import canonical_order

_UNPLACED = -1


def normalise(diagram: Hypergraph) -> tuple[Hypergraph, Sequence[int]]:
    """The normal form, and the box of it that each box of `diagram` becomes (-1 if deleted).

    Walking back from the outputs and from the free boxes reaches exactly the boxes that the laws keep.
    """
    merged, merged_box = _merge_deterministic(diagram)
    walk = _Walk(merged)
    walk.place_ancestors([merged.producer[wire] for wire in merged.outputs])
    if _UNPLACED in walk.box_image and (closed := _closed_boxes(merged, walk.box_image)):
        walk.place_ancestors(_in_canonical_order(merged, closed, walk.wire_image))
    if merged is diagram and walk.box_image == [*merged_box]:
        return diagram, merged_box
    normal = walk.builder.hypergraph([walk.wire_image[wire] for wire in merged.outputs])
    return normal, tuple([walk.box_image[box] for box in merged_box])


def _merge_deterministic(diagram: Hypergraph) -> tuple[Hypergraph, Sequence[int]]:
    if Kind.DETERMINISTIC not in [label.kind for label in diagram.boxes]:
        return diagram, range(len(diagram.boxes))
    builder = HypergraphBuilder(diagram.dom)
    seen: dict[tuple[Label, tuple[int, ...]], int] = {}
    box_image = []

    def add_once(label: Label, inputs: list[int]) -> range:
        box = fresh = len(builder.boxes)
        if label.kind is Kind.DETERMINISTIC:
            box = seen.setdefault((label, tuple(inputs)), fresh)
        box_image.append(box)
        if box == fresh:
            return builder.add(label, inputs)
        return range(builder.first_output[box], builder.first_output[box] + len(label.cod))

    return builder.hypergraph(diagram.fold(builder.inputs, add_once)), box_image


class _Walk:
    """Copies boxes into a new diagram, each after the producers of its inputs in port order."""

    def __init__(self, diagram: Hypergraph) -> None:
        self.diagram = diagram
        self.builder = HypergraphBuilder(diagram.dom)
        self.box_image = [_UNPLACED] * len(diagram.boxes)
        self.wire_image = [*self.builder.inputs, *[_UNPLACED] * (len(diagram.producer) - len(diagram.dom))]

    def place_ancestors(self, roots: Iterable[int]) -> None:
        diagram, builder, box_image, wire_image = self.diagram, self.builder, self.box_image, self.wire_image
        box_inputs, producer = diagram.box_inputs, diagram.producer
        stack = [box for box in roots if box >= 0][::-1]
        while stack:
            box = stack.pop()
            if box_image[box] != _UNPLACED:
                continue
            inputs = [wire_image[wire] for wire in box_inputs[box]]
            if _UNPLACED in inputs:
                stack.append(box)
                stack += [producer[w] for w in reversed(box_inputs[box]) if wire_image[w] == _UNPLACED]
                continue
            box_image[box] = len(builder.boxes)
            outputs = builder.add(diagram.boxes[box], inputs)
            first = diagram.first_output[box]
            wire_image[first : first + len(outputs)] = outputs


def _closed_boxes(diagram: Hypergraph, box_image: Sequence[int]) -> list[int]:
    """The boxes that reach no output but stay, being free or feeding a box that is."""
    needed: set[int] = set()
    closed = []
    for box in reversed([box for box, image in enumerate(box_image) if image == _UNPLACED]):
        if box in needed or diagram.boxes[box].kind is Kind.FREE:
            closed.append(box)
            needed.update([diagram.producer[wire] for wire in diagram.box_inputs[box]])
    return closed


def _in_canonical_order(diagram: Hypergraph, closed: list[int], wire_image: Sequence[int]) -> list[int]:
    """Order the closed boxes as a graph whose colours say what each takes from the numbered part."""
    colours = {
        box: (diagram.boxes[box], tuple([wire_image[wire] for wire in diagram.box_inputs[box]]))
        for box in closed
    }
    distinct = set(colours.values())
    if len(distinct) == len(closed):
        return sorted(closed, key=colours.__getitem__)
    rank = {colour: index for index, colour in enumerate(sorted(distinct))}
    most_outputs = max(len(label.cod) for label, _ in distinct)
    edges: dict[int, list[tuple[int, int]]] = {box: [] for box in closed}
    for box in closed:
        for port, wire in enumerate(diagram.box_inputs[box]):
            if wire_image[wire] == _UNPLACED:
                source = diagram.producer[wire]
                ports = port * most_outputs + wire - diagram.first_output[source]
                edges[box].append((ports, source))
                edges[source].append((~ports, box))
    return canonical_order({box: rank[colour] for box, colour in colours.items()}, edges)
