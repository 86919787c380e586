"""The search for a step that cites its rules: one use of each, in order, from both ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from heapq import nlargest, nsmallest
from itertools import islice, product
from typing import TypeAlias, TypeVar

from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.prover.fingerprints import Fingerprints, is_invisible
from causaldiagrams.prover.heuristic import Heuristic
from causaldiagrams.prover.joint import find_jointly
from causaldiagrams.prover.links import InPlace, Link
from causaldiagrams.prover.matching import Host
from causaldiagrams.prover.rewrite_rules import Citation, Rule
from causaldiagrams.prover.rewriting import Move, moves
from causaldiagrams.prover.witnesses import GeneratorsInScope

T = TypeVar("T")
Path: TypeAlias = dict[int, Link]  # for each citation that is needed, by its position

_WORK_PER_BOX = 8  # to make, normalise and index a diagram
_FEW_BOXES, _FEW_MOVES, _QUICK_WORK = 6, 2, 200  # of the try that goes before any search
_WIDTHS = (2, 12)  # of the narrow searches that go before the full one, where there are many citations


class _Stage:
    """A diagram reached from one end of the step, with the moves that reach it, by their citations."""

    def __init__(self, diagram: Diagram, trail: Path, counted: Kind, backwards: bool) -> None:
        self.diagram, self.trail, self.counted, self.backwards = diagram.normal, trail, counted, backwards

    @cached_property
    def prints(self) -> Fingerprints:
        return Fingerprints(self.diagram, self.counted)

    @cached_property
    def free_labels(self) -> Counter[Label]:
        return Counter([label for label in self.diagram.boxes if label.kind is Kind.FREE])

    def then(self, position: int, move: Move, budget: Budget) -> _Stage:
        budget.spend(_WORK_PER_BOX * (len(move.host.labels) + len(move.rule.new.pure) + 4))
        link = InPlace(move, self.backwards)
        return _Stage(link.result, self.trail | {position: link}, self.counted, self.backwards)


def find_path(
    source: Diagram,
    target: Diagram,
    citations: Sequence[Citation],
    declared: GeneratorsInScope,
    budget: Budget,
) -> Path | None:
    """Passes over any citation that it does not need. Raises `Exhausted` if the answer is still unknown."""
    rules = [citation.rules for citation in citations]
    if len(rules) == 1 and (link := _in_small_diagram(source, target, rules[0][0])):
        return {0: link}
    counted = Kind.STOCHASTIC if any(is_invisible(both[0]) for both in rules) else Kind.FREE
    ends = _Stage(source, {}, counted, backwards=False), _Stage(target, {}, counted, backwards=True)
    for width in _WIDTHS if len(rules) > 2 else ():
        with suppress(Exhausted):
            if (path := _Search(*ends, rules, width).by_fingerprints(Budget(budget.left // 2))) is not None:
                return path
    search = _Search(*ends, rules)
    try:
        path = search.by_fingerprints(Budget(budget.left // 2))
    except Exhausted:
        path = search.jointly(declared, budget)
        if path is None and len(rules) > 1:
            raise
        return path
    return search.jointly(declared, budget) if path is None else path


def _in_small_diagram(source: Diagram, target: Diagram, rule: Rule) -> Link | None:
    """In a few boxes, making a rule's first moves costs less than setting up fingerprints to choose one."""
    if len(source.normal.boxes) <= _FEW_BOXES and rule.old.diagram.boxes:
        with suppress(Exhausted):
            for move in islice(moves(Host(source), rule, Budget(_QUICK_WORK)), _FEW_MOVES):
                if (link := InPlace(move, backwards=False)).result == target:
                    return link
    return None


class _Search:
    """With a `width`, each citation carries on only so many diagrams: those most like the other end."""

    def __init__(self, source: _Stage, target: _Stage, rules: list[tuple[Rule, ...]], width: int = 0) -> None:
        self.rules, self.width = rules, width
        # What the first `i` citations can make of the source, and the last `i` of the target.
        self.forwards, self.backwards = [[source]], [[target]]

    def by_fingerprints(self, budget: Budget) -> Path | None:
        """Meet in the middle. The last moves from each end are compared without being made."""
        count = len(self.rules)
        while len(self.forwards) + len(self.backwards) < count:
            self._extend(len(self.forwards[-1]) <= len(self.backwards[-1]), budget)
        ends = self.forwards[-1], self.backwards[-1]
        positions = len(self.forwards) - 1, count - len(self.backwards)
        reached = [_grouped((stage.prints.whole, stage) for stage in stages) for stages in ends]
        for fingerprint, stages in reached[0].items():
            for left, right in product(stages, reached[1].get(fingerprint, ())):
                if left.diagram == right.diagram:
                    return left.trail | right.trail
        unmade: list[list[tuple[int, tuple[_Stage, Move]]]] = [[], []]
        for end, stage, move in _in_turn(self._last_moves(ends, positions, budget), budget):
            budget.spend(4 + len(move.match.wires) + 2 * len(move.rule.new.pure) + 2 * len(move.takes))
            fingerprint = stage.prints.after(move)
            unmade[end].append((fingerprint, (stage, move)))
            for other in reached[1 - end].get(fingerprint, ()):
                made = stage.then(positions[end], move, budget)
                if made.diagram == other.diagram:
                    return made.trail | other.trail
        if count > 1:
            from_target = _grouped(unmade[1])
            for fingerprint, (stage, move) in unmade[0]:
                for other, other_move in from_target.get(fingerprint, ()):
                    left, right = (
                        stage.then(positions[0], move, budget),
                        other.then(positions[1], other_move, budget),
                    )
                    if left.diagram == right.diagram:
                        return left.trail | right.trail
        return None

    def _last_moves(
        self, ends: Sequence[list[_Stage]], positions: Sequence[int], budget: Budget
    ) -> list[Iterator[tuple[int, _Stage, Move]]]:
        """A stream for each end and direction, since one may be far shorter than another."""

        def stream(end: int, rule: Rule) -> Iterator[tuple[int, _Stage, Move]]:
            for stage in ends[end]:
                for move in moves(stage.prints.host, rule, budget):
                    yield end, stage, move

        first, last = self.rules[positions[0]], self.rules[positions[1]]
        if len(self.rules) == 1:
            first = last = tuple([rule for rule in first if _balances(ends[0][0], ends[1][0], rule)])
        streams = [(0, rule) for rule in first] + [(1, rule.reverse) for rule in last]
        streams.sort(key=lambda pair: -len(pair[1].old.pure))  # a side with more boxes has fewer matches
        return [stream(*pair) for pair in streams]

    def jointly(self, declared: GeneratorsInScope, budget: Budget) -> Path | None:
        """Let each citation in turn be the one that neither end shows by itself."""
        count = len(self.rules)
        for position in sorted(range(count), key=lambda position: abs(2 * position + 1 - count)):
            while len(self.forwards) <= position:
                self._extend(True, budget)
            while len(self.backwards) < count - position:
                self._extend(False, budget)
            ends = self.forwards[position], self.backwards[count - position - 1]
            for left, right, rule in product(*ends, self.rules[position]):
                budget.spend(10)
                if _balances(left, right, rule):
                    link = find_jointly(left.prints, right.prints, rule, declared, budget)
                    if link is not None:
                        return left.trail | right.trail | {position: link}
        return None

    def _extend(self, forwards: bool, budget: Budget) -> None:
        layers = self.forwards if forwards else self.backwards
        position = len(layers) - 1 if forwards else len(self.rules) - len(layers)
        found = (
            (stage, move)
            for stage, rule in product(layers[-1], self.rules[position])
            for move in moves(stage.prints.host, rule if forwards else rule.reverse, budget)
        )
        if not self.width:
            layers.append(_reached(layers[-1], found, position, budget))
            return
        heuristic = Heuristic((self.backwards if forwards else self.forwards)[-1][0].diagram, budget)
        ratings = {stage: heuristic.promise(stage.diagram) for stage in layers[-1]}
        likely = nlargest(4 * self.width, found, key=lambda pair: ratings[pair[0]](pair[1]))
        reached = _reached(layers[-1], likely, position, budget)
        layers.append(nsmallest(self.width, reached, key=lambda stage: heuristic.distance(stage.diagram)))


def _reached(
    before: list[_Stage], found: Iterable[tuple[_Stage, Move]], position: int, budget: Budget
) -> list[_Stage]:
    """The stages that the moves make and, since a citation may not be needed, those before."""
    layer = {stage.diagram: stage for stage in before}
    for stage, move in found:
        made = stage.then(position, move, budget)
        layer.setdefault(made.diagram, made)
    return list(layer.values())


def _balances(source: _Stage, target: _Stage, rule: Rule) -> bool:
    """No law makes or loses a free box, so one use of the rule must account for the difference."""
    counts = dict(source.free_labels)
    for label, count in rule.old.free_labels.items():
        counts[label] = counts.get(label, 0) - count
    for label, count in rule.new.free_labels.items():
        counts[label] = counts.get(label, 0) + count
    return {label: count for label, count in counts.items() if count} == dict(target.free_labels)


def _grouped(items: Iterable[tuple[int, T]]) -> dict[int, list[T]]:
    groups: dict[int, list[T]] = {}
    for key, item in items:
        groups.setdefault(key, []).append(item)
    return groups


def _in_turn(streams: list[Iterator[T]], budget: Budget) -> Iterator[T]:
    """The items of all the streams, always from the one that has cost least so far."""
    costs = dict.fromkeys(streams, 0)
    while costs:
        stream, left = min(costs, key=costs.__getitem__), budget.left
        item = next(stream, None)
        if item is None:
            del costs[stream]
        else:
            yield item
            costs[stream] += left - budget.left
