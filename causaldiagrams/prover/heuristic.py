"""How far a diagram is from the one that a search aims at, and which moves bring it nearer. Only a guide."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.prover.matching import ABSENT
from causaldiagrams.prover.rewriting import Move

# Of all that is above a wire, of the box that makes it, and of the inputs that feed it in any order.
_Digests: TypeAlias = tuple[int, int, int]
_Features: TypeAlias = list[list[int]]  # for each box


class Heuristic:
    """Compares the features of boxes: digests of their surroundings."""

    def __init__(self, aim: Diagram, budget: Budget) -> None:
        self.budget = budget
        self._numbers: dict[Label, int] = {}
        self._wanted = Counter(chain(*self._features(aim)[0]))

    def distance(self, diagram: Diagram) -> int:
        counts = Counter(chain(*self._features(diagram)[0]))
        return counts.total() + self._wanted.total() - 2 * (counts & self._wanted).total()

    def promise(self, diagram: Diagram) -> Callable[[Move], float]:
        """Rates moves in a normal form: high if what they take is in excess and what they give is lacking."""
        features, wires = self._features(diagram)
        counts, wanted = Counter(chain(*features)), self._wanted
        excess = [sum([max(0, 1 - wanted[each] / counts[each]) for each in box]) for box in features]

        def rating(move: Move) -> float:
            self.budget.spend(4 + 4 * len(move.rule.new.pure))
            taken = [box for box in move.match.boxes if box != ABSENT] or [user for user, _ in move.takes]
            given = self._from_above(move.rule.new.diagram, [wires[wire] for wire in move.inputs])[0]
            lack = [sum([1 - counts[x] / wanted[x] for x in box if wanted[x] > counts[x]]) for box in given]
            return _mean([excess[box] for box in taken]) + _mean(lack)

        return rating

    def _features(self, diagram: Diagram) -> tuple[_Features, list[_Digests]]:
        """Those of each box, then those of the boundary; and the digests of each wire."""
        self.budget.spend(20 + 4 * diagram.size[1])
        inputs = [(wire, wire, hash((-3, wire))) for wire in range(len(diagram.dom))]
        features, wires = self._from_above(diagram, inputs)
        below = [0] * len(wires)
        for port, wire in enumerate(diagram.outputs):
            below[wire] += hash((port,))
        for box in reversed(range(len(features))):
            uses = [below[wire] for wire in diagram.box_outputs(box)]
            digest = hash((self._numbers[diagram.boxes[box]], -4, *uses))
            features[box].append(digest)
            for port, wire in enumerate(diagram.box_inputs[box]):
                below[wire] += hash((digest, port))
        return [*features, below[: len(inputs)]], wires

    def _from_above(self, diagram: Diagram, inputs: Sequence[_Digests]) -> tuple[_Features, list[_Digests]]:
        features = []

        def digests(label: Label, arguments: list[_Digests]) -> list[_Digests]:
            number = self._numbers.setdefault(label, len(self._numbers))
            above, makers, feeders = zip((number, number, 0), *arguments, strict=True)
            digest, fed_by = hash(above), hash(sum(feeders))
            features.append([digest, hash((-2, makers)), hash((number, feeders))])
            return [(hash((digest, port)), hash((number, port)), fed_by) for port in range(len(label.cod))]

        return features, diagram.fold_wires(inputs, digests)


def _mean(numbers: Sequence[float]) -> float:
    return sum(numbers) / max(1, len(numbers))
