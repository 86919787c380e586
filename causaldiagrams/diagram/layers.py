"""A narrow diagram whose wires do not cross, as a term such as `copy ; f * g ; m`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby, pairwise
from math import inf
from typing import NamedTuple

from causaldiagrams.base.names import quote
from causaldiagrams.diagram.hypergraph import Hypergraph
from causaldiagrams.diagram.labels import Label

_MOST_ABREAST = 8  # past this many wires, rows of `id` are harder to read than names
_MOST_TO_COMPACT = 12  # layers


class _Cell(NamedTuple):
    text: str  # empty for a wire that passes through
    inputs: Sequence[int]
    width: int  # of its outputs


_Layer = list[_Cell]


def in_layers(diagram: Hypergraph, box_names: Sequence[str]) -> str | None:
    """None if the diagram is too wide, or its wires would cross other than by one first swap."""
    return _Peeler(diagram, box_names).term()


class _Peeler:
    """Takes layers off, from the outputs back."""

    def __init__(self, diagram: Hypergraph, box_names: Sequence[str]) -> None:
        self.diagram, self.box_names = diagram, box_names
        self.consumed = set(chain(*diagram.box_inputs))
        self.uses = Counter(chain(diagram.outputs, *diagram.box_inputs))
        self.layers: list[_Layer] = []
        self.peeled = 0

    def term(self) -> str | None:
        diagram = self.diagram
        ends = self._ends()
        if ends is None:
            return None
        frontier, count = self._add(ends), -1
        while count < len(self.layers) and len(frontier) <= _MOST_ABREAST:
            count = len(self.layers)
            frontier = self._add(self._boxes(self._add(self._copies(frontier))))
        if frontier == [1, 0] and len(diagram.dom) == 2:
            frontier = self._add([_Cell(self._structural("swap", 0, 1), [0, 1], 2)])
        if self.peeled < len(diagram.boxes) or frontier != list(range(len(diagram.dom))):
            return None
        layers = self.layers[::-1]
        if len(layers) <= _MOST_TO_COMPACT:
            _compact(layers)
        rows = [
            " * ".join(cell.text or self._structural("id", *cell.inputs) for cell in layer)
            for layer in layers
            if any(cell.text for cell in layer)
        ]
        return " ; ".join(rows) or f"id({' * '.join(map(quote, diagram.dom)) or '()'})"

    def _structural(self, word: str, *wires: int) -> str:
        """With its types, unless a box tells them."""
        if all(wire >= len(self.diagram.dom) or wire in self.consumed for wire in wires):
            return word
        return f"{word}({', '.join(quote(self.diagram.wire_types[wire]) for wire in wires)})"

    def _add(self, layer: _Layer) -> list[int]:
        if any(cell.text for cell in layer):
            self.layers.append(layer)
        return [wire for cell in layer for wire in cell.inputs]

    def _ends(self) -> _Layer | None:
        """The outputs, with each effect and discard among them above the wire that it descends from."""
        diagram = self.diagram
        unused = [wire for wire in range(len(diagram.wire_types)) if not self.uses[wire]]
        effects = [box for box, label in enumerate(diagram.boxes) if not label.cod]
        if len(diagram.outputs) + len(unused) + len(effects) > _MOST_ABREAST:
            return None
        self.uses.update(unused)
        self.peeled += len(effects)
        place = diagram.fold_wires([(float(wire), 0) for wire in range(len(diagram.dom))], _places)
        ends = [_Cell("", [wire], 1) for wire in diagram.outputs]
        closed = [_Cell(self._structural("discard", wire), [wire], 0) for wire in unused]
        for cell in closed + [_Cell(self.box_names[box], diagram.box_inputs[box], 0) for box in effects]:
            later = (
                index
                for index, end in enumerate(ends)
                if cell.inputs and end.inputs and place[end.inputs[0]] > place[cell.inputs[0]]
            )
            ends.insert(next(later, len(ends)), cell)
        return ends

    def _copies(self, frontier: list[int]) -> _Layer:
        layer = []
        for wire, run in groupby(frontier):
            copies, odd = divmod(len(list(run)), 2)
            layer += [_Cell(self._structural("copy", wire), [wire], 2)] * copies + [
                _Cell("", [wire], 1)
            ] * odd
            self.uses[wire] -= copies
        return layer

    def _boxes(self, frontier: list[int]) -> _Layer:
        """The boxes whose outputs lie side by side in `frontier`, and nowhere else."""
        layer, position = [], 0
        while position < len(frontier):
            box = self.diagram.producer[frontier[position]]
            outputs = list(self.diagram.box_outputs(box)) if box >= 0 else []
            is_whole = outputs and frontier[position : position + len(outputs)] == outputs
            if is_whole and all(self.uses[wire] == 1 for wire in outputs):
                layer.append(_Cell(self.box_names[box], self.diagram.box_inputs[box], len(outputs)))
                self.peeled += 1
            else:
                layer.append(_Cell("", [frontier[position]], 1))
            position += layer[-1].width
        return layer


def _places(label: Label, inputs: list[tuple[float, int]]) -> list[tuple[float, int]]:
    """For each output of a box: the input of the diagram that it descends from, and how far to its right."""
    source, offset = inputs[0] if inputs else (inf, 0)
    return [(source, offset + port) for port in range(len(label.cod))]


def _compact(layers: list[_Layer]) -> None:
    """Move effects and discards down past wires that only pass through: `f * id ; id * e` is `f * e`."""
    for lower, upper in reversed(list(pairwise(layers))):
        for index in reversed(range(len(upper))):
            cell, start = upper[index], sum(len(other.inputs) for other in upper[:index])
            sources = [position for position, below in enumerate(lower) for _ in range(below.width)]
            under = sources[start : start + len(cell.inputs)]
            if not cell.width and under and not any(below.text for below in lower[under[0] : under[-1] + 1]):
                lower[under[0] : under[-1] + 1] = [upper.pop(index)]
