"""A diagram made ready to evaluate: its boxes as factors, and the ways to leave boxes out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.numeric.contraction import FactorGraph
from causaldiagrams.numeric.plan import Events
from causaldiagrams.numeric.products import ALL, FEW_CELLS
from causaldiagrams.numeric.semirings import FLOATS, POSSIBLE
from causaldiagrams.numeric.weights import Array, Weights

_EXPLANATIONS = 2**16  # kept at once


class Meaning(NamedTuple):
    value: Weights | Diagram
    is_normalised: bool  # so that a box whose outputs are unused can be left out


class Circuit(FactorGraph):
    """The diagram's wires keep their numbers. A box whose value is a diagram has several factors."""

    def __init__(
        self, diagram: Diagram, size_of: Callable[[str], int], meaning_of: Callable[[Label], Meaning]
    ) -> None:
        super().__init__()
        self.diagram = diagram
        self._size_of, self._meaning_of = size_of, meaning_of
        self.sizes += map(size_of, diagram.wire_types)
        self.box_wires: list[tuple[int, ...]] = []
        self.box_factors: list[range] = []
        self.unnormalised: list[int] = []
        self._explanation = lru_cache(_EXPLANATIONS)(self._explain)
        for box, (generator, inputs) in enumerate(zip(diagram.boxes, diagram.box_inputs, strict=True)):
            value, is_normalised = meaning_of(generator)
            outputs, first = diagram.box_outputs(box), len(self.weights)
            self.box_wires.append((*inputs, *outputs))
            if isinstance(value, Weights):
                self.add_factor(self.box_wires[box], value)
            else:
                trampoline(self._add_diagram(value.normal, inputs, outputs))
            self.box_factors.append(range(first, len(self.weights)))
            if not is_normalised:
                self.unnormalised.append(box)

    def _add_diagram(
        self, diagram: Diagram, inputs: Sequence[int], outputs: Sequence[int]
    ) -> Recursive[None]:
        leaving = dict(zip(diagram.outputs, outputs, strict=True))
        wires = list(inputs)
        for wire in range(len(inputs), len(diagram.wire_types)):
            wires.append(
                leaving[wire] if wire in leaving else self.add_wire(self._size_of(diagram.wire_types[wire]))
            )
        for box, generator in enumerate(diagram.boxes):
            ins = [wires[wire] for wire in diagram.box_inputs[box]]
            outs = [wires[wire] for wire in diagram.box_outputs(box)]
            value = self._meaning_of(generator).value
            if isinstance(value, Weights):
                self.add_factor(ins + outs, value)
            else:
                yield self._add_diagram(value.normal, ins, outs)
        for inner, outer in zip(diagram.outputs, outputs, strict=True):
            if wires[inner] != outer:  # an output keeps a wire of its own, for an intervention to cut
                size = self.sizes[outer]
                self.add_factor((wires[inner], outer), Weights.from_function(range(size), size))

    @cached_property
    def _boxes_on(self) -> list[list[int]]:
        boxes: list[list[int]] = [[] for _ in self.diagram.wire_types]
        for box, wires in enumerate(self.box_wires):
            for wire in wires:
                boxes[wire].append(box)
        return boxes

    @cached_property
    def _twins(self) -> dict[int, int]:
        """For each factor that is not plainly positive, the first with the same cells."""
        twins, first = {}, dict[object, int]()
        for factor in range(len(self.weights)):
            array = self._likelihoods(factor)
            if not 0 < np.count_nonzero(array) == array.size:
                key = (array.shape, array.tobytes()) if array.size <= FEW_CELLS else factor
                twins[factor] = first.setdefault(key, factor)
        return twins

    @cached_property
    def _with_zeros(self) -> set[int]:
        return {
            box for box, factors in enumerate(self.box_factors) if not self._twins.keys().isdisjoint(factors)
        }

    @cached_property
    def constants(self) -> dict[int, list[int]]:
        """The boxes with no inputs that are sure to give one outcome, and that outcome."""
        sure = {}
        for box, (wires, factors) in enumerate(zip(self.box_wires, self.box_factors, strict=True)):
            if len(wires) == len(factors) == 1 and not self.unnormalised and factors[0] not in self.partial:
                outcomes = self.weights[factors[0]].support.nonzero()[1].tolist()
                if len(outcomes) == 1:
                    sure[box] = outcomes
        return sure

    def _likelihoods(self, factor: int) -> Array:
        return self.array(POSSIBLE if self.parameters or self.unnormalised else FLOATS, factor)

    def needed_for(self, wires: Iterable[int], cut: Collection[int] = ()) -> set[int]:
        """The boxes that the law `f ; discard = discard` keeps, when the `cut` wires are made inputs."""
        producer, box_inputs = self.diagram.producer, self.diagram.box_inputs
        found = {producer[wire] for wire in wires if wire not in cut}
        if self.unnormalised:
            found |= set(self.unnormalised).difference(producer[wire] for wire in cut)
        found.discard(-1)
        queue = list(found)
        found.add(-1)
        for box in queue:
            for wire in box_inputs[box]:
                source = producer[wire]
                if source not in found and wire not in cut:
                    found.add(source)
                    queue.append(source)
        found.remove(-1)
        return found

    def take_connected(self, boxes: set[int], wires: Iterable[int], barriers: Iterable[int]) -> list[int]:
        """Remove from `boxes`, and give, those that are linked to `wires` other than through a barrier."""
        boxes_on, box_wires = self._boxes_on, self.box_wires
        queue = list(wires)
        seen, taken = {*queue, *barriers}, []
        for wire in queue:
            for box in boxes_on[wire]:
                if box in boxes:
                    boxes.remove(box)
                    taken.append(box)
                    for other in box_wires[box]:
                        if other not in seen:
                            seen.add(other)
                            queue.append(other)
        return taken

    def factors_of(self, boxes: Iterable[int]) -> list[int]:
        return [factor for box in boxes for factor in self.box_factors[box]]

    def obstacles(self, boxes: set[int], events: Events) -> list[int]:
        """Where a greedy search for outcomes with some weight fails. If nowhere, the events are possible."""
        chosen = {wire: allowed[0] for wire, allowed in events.items()}
        first_output, unnormalised = self.diagram.first_output, set(self.unnormalised)
        return [
            box
            for box in sorted(boxes & self._with_zeros, reverse=True)
            if (first_output[box] in chosen or box in unnormalised) and not self._choose(box, chosen)
        ]

    def _choose(self, box: int, chosen: dict[int, int]) -> bool:
        """Choose more outcomes, if need be, so that the box is not 0 whatever the rest are."""
        for factor in filter(self._twins.__contains__, reversed(self.box_factors[box])):
            scope = self.scopes[factor]
            explanation = self._explanation(self._twins[factor], *map(chosen.get, scope))
            if explanation is None:
                return False
            for axis, outcome in explanation:
                chosen[scope[axis]] = outcome
        return True

    def _explain(self, factor: int, *known: int | None) -> list[tuple[int, int]] | None:
        """The likeliest outcomes for a factor's other axes, less those that cannot then make it 0."""
        array = self._likelihoods(factor)
        index: list[Any] = [ALL if outcome is None else outcome for outcome in known]
        cells = array[(*index, ...)]
        possible = np.count_nonzero(cells)
        if possible in (0, cells.size):
            return [] if possible else None
        free, likeliest = [axis for axis, outcome in enumerate(known) if outcome is None], int(cells.argmax())
        for axis in reversed(free):
            likeliest, index[axis] = divmod(likeliest, array.shape[axis])
        for axis in free if len(free) > 1 else ():
            outcome, index[axis] = index[axis], ALL
            if np.count_nonzero(cells := array[tuple(index)]) < cells.size:
                index[axis] = outcome
        return [(axis, index[axis]) for axis in free if index[axis] is not ALL]
