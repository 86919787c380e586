"""Finds a proof with no hints. Several searches take turns, and the kernel checks what one of them finds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.kernel import Theorem, chain
from causaldiagrams.prover.auto.completion import NoProof, complete
from causaldiagrams.prover.auto.exploration import explore
from causaldiagrams.prover.auto.guides import Downhill, Guide, Towards, Weighting
from causaldiagrams.prover.auto.orders import KnuthBendixOrder, PathOrder
from causaldiagrams.prover.auto.paths import Route, Search
from causaldiagrams.prover.auto.shortening import shortened
from causaldiagrams.prover.laws import equate
from causaldiagrams.prover.rewrite_rules import Citation, rules_of
from causaldiagrams.prover.steps import Outcome, by_rules

_HEAD_START = 5_000  # of the search whose proofs are shortest, before the others are set up
_SHORTENING = 8_000  # work, for each link of a proof
_SHORT = 3  # links, in a proof that is not worth shortening


class Proof(NamedTuple):
    """`steps` has each diagram after the source, with the equation of which one use gives it."""

    theorem: Theorem
    steps: list[tuple[Diagram, Theorem]]
    outcomes: Sequence[Outcome] = ()  # of checking each step


@progress.stage("searching for a proof")
def find_proof(
    source: Diagram, target: Diagram, equations: Sequence[Theorem], work: int | None = None
) -> Proof | None:
    """A proof that `source = target`, if `work` is enough to find one. The laws alone take no steps."""
    if source == target:
        return Proof(equate(source, target), [])
    work = limits.SEARCH_WORK if work is None else work
    related = _related(source, target, equations)
    if not related or len(related) == len(equations):
        return _prove(source, target, equations, Budget(work))
    proof = _prove(source, target, related, Budget(work * 7 // 8))
    return proof or _prove(source, target, equations, Budget(work // 8))


def _related(source: Diagram, target: Diagram, equations: Sequence[Theorem]) -> list[Theorem]:
    """The equations that a chain of shared generators joins to the goal. The others seldom help."""
    linked = UnionFind[Label | int]()
    for index, sides in enumerate([(source, target), *[(known.lhs, known.rhs) for known in equations]]):
        for label in {label for side in sides for label in side.boxes}:
            linked.union(label, index)
    return [known for index, known in enumerate(equations, 1) if linked.find(index) == linked.find(0)]


def _prove(source: Diagram, target: Diagram, equations: Sequence[Theorem], budget: Budget) -> Proof | None:
    start, end = source.normal, target.normal
    weighting = Weighting(start, end, [rules_of(known) for known in equations])
    sides = [(known.lhs.normal, known.rhs.normal) for known in equations]
    searches: list[tuple[Callable[[Budget], Search], int]] = [
        (partial(explore, start, end, Guide, weighting), 8),
        (partial(explore, start, end, Downhill, weighting), 3),
        (partial(explore, start, end, Towards, weighting), 3),
        (partial(complete, start, end, sides, KnuthBendixOrder), 6),
        (partial(complete, start, end, sides, PathOrder), 6),
    ]
    for route in _in_turns(searches, budget):
        if len(route) > _SHORT:
            work = min(_SHORTENING * len(route), limits.SEARCH_WORK // 8)
            route = shortened(start, route, weighting, Budget(work))
        steps = [(diagram, equations[index]) for diagram, index in route]
        labels = [label for both in [(start, end), *sides] for side in both for label in side.boxes]
        if proof := _certified(source, target, steps, labels):
            return proof
    return None


def _in_turns(searches: Sequence[tuple[Callable[[Budget], Search], int]], budget: Budget) -> Iterator[Route]:
    """What the searches find, each having work in proportion to its share."""
    longest_turn, turn = budget.left // 3, Budget(0)
    running = [start(turn) for start, _ in searches]
    spent = {index: _HEAD_START / searches[0][1] if index else 0.0 for index in range(len(searches))}
    while spent and budget.left > 0:
        index = min(spent, key=spent.__getitem__)
        turn.left = granted = min(longest_turn, budget.left)
        try:
            next(running[index])
            spent[index] += (granted - turn.left) / searches[index][1]
        except NoProof:
            return
        except Exhausted:
            del spent[index]
        except StopIteration as finished:
            del spent[index]
            if finished.value is not None:
                yield finished.value
        budget.left -= granted - turn.left


def _certified(
    source: Diagram, target: Diagram, steps: list[tuple[Diagram, Theorem]], labels: list[Label]
) -> Proof | None:
    """Check each link just as it would be checked if it were typed."""
    steps[-1] = target, steps[-1][1]
    links, outcomes = [], []
    for diagram, equation in steps:
        outcome = by_rules(source, diagram, [Citation(equation)], lambda: labels)
        if outcome.theorem is None:
            return None
        links.append(outcome.theorem)
        outcomes.append(outcome)
        source = diagram
    return Proof(chain("", links), steps, outcomes)
