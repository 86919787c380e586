"""Knuth-Bendix completion on the diagrams themselves, for equations that neither copy nor discard.

See Knuth and Bendix, "Simple word problems in universal algebras"; `gluing` gives the critical pairs.
It finds the lemmas behind proofs that pass through much larger diagrams, such as those about antipodes.
Its order is only a heuristic, so running out of consequences shows nothing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.kernel import assume
from causaldiagrams.prover.auto.gluing import contexts, gluings, is_linear
from causaldiagrams.prover.auto.lemmas import Lemma, LemmaStep
from causaldiagrams.prover.auto.paths import Search
from causaldiagrams.prover.auto.term_completion import EXPECTED_SHRINKAGE, size_score
from causaldiagrams.prover.links import filled
from causaldiagrams.prover.matching import Host
from causaldiagrams.prover.rewrite_rules import Rule, Side
from causaldiagrams.prover.rewriting import Move, moves

_DEPTH = 2  # what each overlap on the way to a consequence counts against it
_UNORIENTED = 2.5  # the factor against an overlap with an unoriented equation, since those are many
_MOST_PATHS = 2**40  # that are counted, so that their number fits a float
_Shape: TypeAlias = set[Hashable]  # the labels of a diagram, and those of the two ends of each inner wire


class _Rewrite:
    """An equation read one way round. Unless it is `oriented`, it must make the normal form's key smaller."""

    def __init__(self, rule: Rule, by: Lemma | int, oriented: bool, depth: int) -> None:
        self.rule, self.by, self.oriented, self.depth = rule, by, oriented, depth
        self.shape = _shape(rule.old.diagram)
        self.size = len(rule.old.diagram.boxes)

    def at(self, context: Diagram) -> LemmaStep:
        return LemmaStep(context, self.by, self.rule.forwards)


class _Consequence(NamedTuple):
    lhs: Diagram
    rhs: Diagram
    steps: list[LemmaStep]


class _Overlap(NamedTuple):
    one: _Rewrite
    other: _Rewrite
    common: dict[int, int]


_Trail: TypeAlias = list[tuple[_Rewrite, Move]]


def complete_diagrams(
    source: Diagram,
    target: Diagram,
    equations: Sequence[tuple[Rule, Rule]],
    weights: Mapping[Label, float],
    budget: Budget,
) -> Search:
    completion = _Completion(weights, budget)
    for index, (rule, _) in enumerate(equations):
        lhs, rhs = rule.old.diagram, rule.new.diagram
        budget.spend(10 + lhs.size[1] + rhs.size[1])
        if is_linear(lhs) and is_linear(rhs):
            completion.enqueue(0, 0, _Consequence(lhs, rhs, [LemmaStep(rule.hole, index, True)]))
    from_source: _Trail = []
    from_target: _Trail = []
    while completion.queue:
        yield
        if completion.activate_next():
            source = completion.simplified(source, from_source, sorting=True)
            target = completion.simplified(target, from_target, sorting=True)
            if source == target:
                return Lemma([*_steps(from_source), *_backwards(from_target)])
    return None


class _Completion:
    def __init__(self, weights: Mapping[Label, float], budget: Budget) -> None:
        self.weights, self.budget = weights, budget
        self.active: dict[_Rewrite, None] = {}
        self.queue: list[tuple[float, int, int, _Consequence | _Overlap]] = []
        self.serial = count()

    def enqueue(self, score: float, depth: int, source: _Consequence | _Overlap) -> None:
        heappush(self.queue, (score + _DEPTH * depth, next(self.serial), depth, source))

    def activate_next(self) -> bool:
        """Simplify the lightest consequence, and make rules of it if it is still the lightest."""
        _, _, depth, source = heappop(self.queue)
        self.budget.spend(5)
        consequence = self._of_overlap(*source) if isinstance(source, _Overlap) else source
        if consequence is None:
            return False
        left: _Trail = []
        right: _Trail = []
        lhs, rhs = self.simplified(consequence.lhs, left), self.simplified(consequence.rhs, right)
        permutes = lhs != rhs and Counter(lhs.boxes) == Counter(rhs.boxes)
        if permutes:
            lhs, rhs = self.simplified(lhs, left, sorting=True), self.simplified(rhs, right, sorting=True)
        if lhs == rhs or self._is_instance(lhs, rhs):
            return False
        self.budget.spend(60 * len(left + right))
        steps = [*_backwards(left), *consequence.steps, *_steps(right)]
        if isinstance(source, _Overlap):
            self.enqueue(
                size_score(len(lhs.boxes), len(rhs.boxes)) * (1 + permutes),
                depth,
                _Consequence(lhs, rhs, steps),
            )
            return False
        for rewrite in self._rewrites(lhs, rhs, Lemma(steps), depth):
            self._retire_by(rewrite)
            self.active[rewrite] = None
            self._add_overlaps(rewrite)
        return True

    def simplified(self, diagram: Diagram, trail: _Trail, sorting: bool = False) -> Diagram:
        """Rewrite until nothing applies or gives a new diagram, and add the moves to `trail`.

        Unoriented equations would undo their own overlaps, so they are used only for `sorting`.
        """
        rewrites = [rewrite for rewrite in self.active if sorting or rewrite.oriented]
        seen = {diagram}
        while found := self._rewritten(diagram, rewrites):
            rewrite, move, result = found
            if result in seen:
                break
            seen.add(diagram := result)
            trail.append((rewrite, move))
        return diagram

    def _rewritten(
        self, diagram: Diagram, rewrites: Sequence[_Rewrite], wanted: Diagram | None = None
    ) -> tuple[_Rewrite, Move, Diagram] | None:
        size, shape, host = len(diagram.boxes), _shape(diagram), None
        self.budget.spend(5 + 2 * size + len(rewrites) // 3)
        for rewrite in rewrites:
            if rewrite.size <= size and rewrite.shape <= shape:
                self.budget.spend(20 if host else 40 + 2 * diagram.size[1])
                host = host or Host(diagram)
                for move in moves(host, rewrite.rule, self.budget):
                    result = move.result().normal
                    self.budget.spend(45 + 4 * result.size[1])
                    if result == wanted if wanted else rewrite.oriented or result.key < diagram.key:
                        return rewrite, move, result
        return None

    def _is_instance(self, lhs: Diagram, rhs: Diagram) -> bool:
        unoriented = [rewrite for rewrite in self.active if not rewrite.oriented]
        return bool(unoriented and len(lhs.boxes) == len(rhs.boxes) and self._rewritten(lhs, unoriented, rhs))

    def _rewrites(self, lhs: Diagram, rhs: Diagram, lemma: Lemma, depth: int) -> list[_Rewrite]:
        self.budget.spend(100 + 5 * (lhs.size[1] + rhs.size[1]))
        # The matcher wants a theorem. The real one is made only if the goal turns out to need it.
        rule = Rule(assume("", lhs, rhs), True, Side(lhs), Side(rhs))
        left, right = self._weight(lhs), self._weight(rhs)
        rules = [rule] * (left >= right) + [rule.reverse] * (right >= left)
        return [_Rewrite(each, lemma, left != right, depth) for each in rules if each.old.diagram.boxes]

    def _weight(self, diagram: Diagram) -> tuple[float, int, int]:
        """The weight of all paths together. On a tie, more boxes are lighter, so that laws distribute.

        Then the ports decide: products nest to the left and coproducts to the right. Were both to nest the
        same way, the overlaps that cancel an antipode would not be convex.
        """
        ends: list[tuple[int, float, int]] = []

        def paths(label: Label, inputs: list[tuple[int, float, int]]) -> list[tuple[int, float, int]]:
            """For each output: how many paths reach it, their weight, and the balance of their ports."""
            number = min(sum([each for each, _, _ in inputs]) or 1, _MOST_PATHS)
            weight = sum([each for _, each, _ in inputs]) + number * self.weights[label]
            ports = sum([each + port * many for port, (many, _, each) in enumerate(inputs)])
            if not label.cod:
                ends.append((number, weight, ports))
            return [(number, weight, ports - port * number) for port in range(len(label.cod))]

        ends += diagram.fold([(1, 0.0, 0)] * len(diagram.dom), paths)
        return sum([weight for _, weight, _ in ends]), -len(diagram.boxes), sum([ports for *_, ports in ends])

    def _retire_by(self, new: _Rewrite) -> None:
        self.budget.spend(len(self.active) // 4)
        for old in [old for old in self.active if new.shape <= old.shape and old.by is not new.by]:
            lhs, rhs = old.rule.old.diagram, old.rule.new.diagram
            if new.oriented and self._rewritten(lhs, [new]):
                del self.active[old]
                self.enqueue(0, old.depth, _Consequence(lhs, rhs, [old.at(old.rule.hole)]))

    def _add_overlaps(self, new: _Rewrite) -> None:
        for old in self.active:
            if not new.rule.old.passed and not old.rule.old.passed:
                self.budget.spend(3 + 2 * new.size * old.size)
                for common in gluings(new.rule.old, old.rule.old):
                    size = new.size + old.size - len(common)
                    score: float = size_score(size + new.rule.growth, size + old.rule.growth)
                    if not (new.oriented and old.oriented):
                        score *= _UNORIENTED
                    self.enqueue(
                        EXPECTED_SHRINKAGE * score, max(new.depth, old.depth) + 1, _Overlap(new, old, common)
                    )

    def _of_overlap(self, one: _Rewrite, other: _Rewrite, common: dict[int, int]) -> _Consequence | None:
        if one not in self.active or other not in self.active:
            return None
        self.budget.spend(100 + 25 * (one.size + other.size))
        around = contexts(one.rule.old.diagram, other.rule.old.diagram, common)
        if around is None:
            return None
        lhs, rhs = filled(around[0], one.rule.new.diagram), filled(around[1], other.rule.new.diagram)
        return _Consequence(lhs.normal, rhs.normal, [one.at(around[0]).reversed(), other.at(around[1])])


def _shape(diagram: Diagram) -> _Shape:
    boxes, producer, first = diagram.boxes, diagram.producer, diagram.first_output
    return {
        *boxes,
        *[
            (boxes[producer[wire]], wire - first[producer[wire]], label, port)
            for label, wires in zip(boxes, diagram.box_inputs, strict=True)
            for port, wire in enumerate(wires)
            if producer[wire] >= 0
        ],
    }


def _steps(trail: _Trail) -> list[LemmaStep]:
    return [rewrite.at(move.around(move.rule.hole)[0]) for rewrite, move in trail]


def _backwards(trail: _Trail) -> list[LemmaStep]:
    return [step.reversed() for step in reversed(_steps(trail))]
