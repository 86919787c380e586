"""Finds a proof with no hints. Several searches take turns, and the kernel checks what one of them finds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.base.union_find import linked_to
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.kernel import Theorem, chain
from causaldiagrams.prover.auto.diagram_completion import complete_diagrams
from causaldiagrams.prover.auto.exploration import explore
from causaldiagrams.prover.auto.guides import Downhill, Guide, Towards, Weighting
from causaldiagrams.prover.auto.lemmas import Lemma
from causaldiagrams.prover.auto.paths import Route, Search
from causaldiagrams.prover.auto.shortening import shortened
from causaldiagrams.prover.auto.term_search import (
    GOAL_BLIND,
    GOAL_DIRECTED,
    UNFOLDING,
    NoProof,
    complete_terms,
)
from causaldiagrams.prover.auto.translation import algebraic
from causaldiagrams.prover.laws import equate, restate
from causaldiagrams.prover.rewrite_rules import Citation, rules_of
from causaldiagrams.prover.steps import Outcome, by_rules

_HEAD_START = 5_000  # of the search whose proofs are shortest, before the others are set up
_SHORTENING = 8_000  # work, for each link of a proof
_SHORT = 3  # links, in a proof that is not worth shortening
_LONGEST_SHOWN = 200  # links; a longer proof stays in lemmas


class Proof(NamedTuple):
    """`steps` has each diagram after the source, with the equation of which one use gives it.

    A proof that is too long to spell out has none, but `used` always has its equations.
    """

    theorem: Theorem
    steps: list[tuple[Diagram, Theorem]]
    outcomes: Sequence[Outcome] = ()  # of checking each step
    used: Sequence[Theorem] = ()


def find_proof(
    source: Diagram,
    target: Diagram,
    equations: Sequence[Theorem],
    work: int | None = None,
    shortens: bool = True,
) -> Proof | None:
    """A proof that `source = target`, if `work` is enough to find one. The laws alone take no steps."""
    if source == target:
        return Proof(equate(source, target), [])
    work = limits.SEARCH_WORK if work is None else work
    related = _related(source, target, equations)
    tries = [(equations, work)]
    if 0 < len(related) < len(equations):
        tries = [(related, work * 7 // 8), (equations, work // 8)]
    with progress.stage("searching for a proof", work) as stage:
        for given, share in tries:
            if proof := _prove(source, target, given, Budget(share), stage, shortens):
                return proof
    return None


def _related(source: Diagram, target: Diagram, equations: Sequence[Theorem]) -> list[Theorem]:
    """The equations that a chain of shared generators joins to the goal. The others seldom help."""
    labels = [{*known.lhs.boxes, *known.rhs.boxes} for known in equations]
    return [equations[index] for index in linked_to({*source.boxes, *target.boxes}, labels)]


def _prove(
    source: Diagram,
    target: Diagram,
    equations: Sequence[Theorem],
    budget: Budget,
    stage: progress.Stage,
    shortens: bool,
) -> Proof | None:
    start, end = source.normal, target.normal
    rules = [rules_of(known) for known in equations]
    weighting = Weighting(start, end, rules)
    sides = [(known.lhs.normal, known.rhs.normal) for known in equations]
    # Each search, with its share of the work if all the equations are between terms, and its share if not.
    searches: list[tuple[Callable[[Budget], Search], int, int]] = [
        (partial(explore, start, end, Guide, weighting), 2, 8),
        (partial(explore, start, end, Downhill, weighting), 1, 3),
        (partial(explore, start, end, Towards, weighting), 1, 3),
        (partial(complete_terms, start, end, sides, GOAL_BLIND), 16, 3),
        (partial(complete_terms, start, end, sides, GOAL_DIRECTED), 13, 3),
        (partial(complete_terms, start, end, sides, UNFOLDING), 6, 3),
        (partial(complete_diagrams, start, end, rules, weighting.weights), 0, 10),
    ]
    are_terms = len(algebraic(sides)) == len(sides)
    shares = [(search, if_terms if are_terms else if_not) for search, if_terms, if_not in searches]
    for found in _in_turns([(search, share) for search, share in shares if share], budget, stage):
        if isinstance(found, Lemma) and found.length > _LONGEST_SHOWN:
            proof = _by_lemmas(source, target, found, equations)
        else:
            route = found.unfolded(sides) if isinstance(found, Lemma) else found
            if shortens and len(route) > _SHORT:
                work = min(_SHORTENING * len(route), limits.SEARCH_WORK // 16)
                route = shortened(start, route, weighting, Budget(work))
            steps = [(diagram, equations[index]) for diagram, index in route]
            labels = [label for both in [(start, end), *sides] for side in both for label in side.boxes]
            proof = _certified(source, target, steps, labels)
        if proof:
            return proof
    return None


def _in_turns(
    searches: Sequence[tuple[Callable[[Budget], Search], int]], budget: Budget, stage: progress.Stage
) -> Iterator[Route | Lemma]:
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
        stage.reach(min(stage.done + granted - turn.left, stage.total or 0))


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
    return Proof(chain("", links), steps, outcomes, [equation for _, equation in steps])


def _by_lemmas(source: Diagram, target: Diagram, lemma: Lemma, equations: Sequence[Theorem]) -> Proof | None:
    proved = lemma.certified(equations)
    if proved is None or (proved[lemma].lhs, proved[lemma].rhs) != (source, target):
        return None
    used = [theorem for cited, theorem in proved.items() if isinstance(cited, int)]
    return Proof(restate(proved[lemma], source, target), [], used=used)
