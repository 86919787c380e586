"""A best-first search of all that the do-calculus derives from the sources, one variable at a time.

It follows Tikka, Hyttinen and Karvanen, "Causal effect identification from multiple incomplete data sources:
a general search-based approach". One pass of Shachter's Bayes ball finds every rule that applies to a term.
The search takes exponential time, and is not known to be complete.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from heapq import heappop, heappush
from typing import TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.criteria.projection import bits, union_at
from causaldiagrams.causal.formulas.factors import Probability
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.sources.plans import Dividing, Pins, SourcePlan, Splitting, read_off

# Bit sets: the head, what is seen, what is set, and which outcomes that the sources name must hold.
_Term: TypeAlias = tuple[int, int, int, int]
_RATIO = 3  # the cost of a ratio, where that of a product is 1
_DEAREST = 12  # a term that costs more is put off no further


class RuleSearch:
    """It keeps what it has found, so it can go on with a further budget."""

    def __init__(self, problem: SourcesProblem) -> None:
        self.problem, dag = problem, problem.dag
        # A variable that acts on nothing asked or given can be summed out of every source, or left unset.
        conditions = [name for source in problem.sources for name in source.given]
        kept = problem.measured & dag.ancestors([*problem.least.free, *conditions])
        self.graph = graph = problem.projection(kept)
        self._parents = cache(graph.parents_of)
        self._singles = cache(lambda variables: [1 << index for index in bits(variables)])
        self._pins = [*{pin: None for s in problem.sources for pin in s.fixed.items() if pin[0] in kept}]
        self._pinned = cache(partial(union_at, [graph.bit[name] for name, _ in self._pins]))
        self._pins_on = cache(lambda among: self._pin_set(lambda name, _: bool(graph.bit[name] & among)))
        self._goal = [graph.mask(names) for names in (problem.outcomes, problem.evidence, problem.treatments)]
        self._allowed = self._pin_set(lambda name, outcome: problem.effect.fixed.get(name) == outcome)
        self._keeping = 10 + len(graph.names) // 4  # the work charged for a new term, which bounds memory
        self._found: dict[_Term, tuple[_Term, ...]] = {}  # each with the terms that it came from
        self._queue: list[tuple[int, int, _Term, int]] = []
        # The terms that have been expanded, with their cost, by what they have and by what they need.
        self._giving: dict[tuple[int, int], list[tuple[_Term, int]]] = defaultdict(list)
        self._needing: dict[tuple[int, int], list[tuple[_Term, int]]] = defaultdict(list)
        for source in problem.sources:
            head, seen, done = (
                graph.mask(kept & s) for s in (source.targets, source.given, source.intervened)
            )
            if head:
                pins = self._pin_set(lambda name, outcome: source.fixed.get(name) == outcome)  # noqa: B023
                self._add((head, seen, done, pins), (), 0)

    @property
    def is_exhausted(self) -> bool:
        return not self._queue

    def run(self, budget: Budget) -> SourcePlan | None:
        """A plan for the query, or None if the rules give none. May raise `Exhausted`."""
        head, seen, done = self._goal
        while self._queue:
            _, _, term, cost = heappop(self._queue)
            if term[:3] == (head, seen, done) and not term[3] & ~self._allowed:
                return trampoline(self._plan(term))
            work = 20
            for other in self._by_rules(term):
                work += 1
                if other not in self._found:
                    work += self._keeping
                    is_ratio = cost and other[0] != term[0] and other[1] != term[1]
                    self._add(other, (term,), cost + _RATIO if is_ratio else cost)
            budget.spend(work + self._multiply(term, cost))
        return None

    def _pin_set(self, holds: Callable[[str, str], bool]) -> int:
        return sum(1 << place for place, pin in enumerate(self._pins) if holds(*pin))

    def _add(self, term: _Term, parts: tuple[_Term, ...], cost: int) -> None:
        """Terms that are more like the query come first, and then those made of fewer factors."""
        head, seen, done, pins = term
        if pins and (head, seen, done, 0) in self._found:
            return
        self._found[term] = parts
        goal_head, goal_seen, goal_done = self._goal
        distance = (
            3 * (goal_head & ~head).bit_count()
            + (head & ~goal_head).bit_count()
            + (seen ^ goal_seen).bit_count()
            + (done ^ goal_done).bit_count()
        )
        heappush(self._queue, (distance + min(cost, _DEAREST), len(self._found), term, cost))

    def _by_rules(self, term: _Term) -> Iterator[_Term]:
        """The terms that differ from this in the role of one variable."""
        head, seen, done, pins = term
        risen, fallen = self.graph.reached(head, seen, done)
        absent, singles = self.graph.everything & ~(head | seen | done), self._singles
        for bit in singles(head) if head & head - 1 else ():
            yield head ^ bit, seen, done, pins
            yield head ^ bit, seen | bit, done, pins
        for bit in singles(seen & ~(risen | fallen)):
            yield head, seen ^ bit, done, pins & ~self._pins_on(bit)
        for bit in singles((seen | done) & ~fallen):
            yield head, seen ^ bit, done ^ bit, pins
        if idle := done & ~risen:
            opening = self._parents(self.graph.ancestors(seen, ~done & self.graph.everything)) & fallen
            for bit in singles(idle & ~opening):
                yield head, seen, done ^ bit, pins & ~self._pins_on(bit)
        for bit in singles(absent & ~(risen | fallen)):
            yield head, seen | bit, done, pins
        for bit in singles(absent & ~risen):
            yield head, seen, done | bit, pins

    def _multiply(self, term: _Term, cost: int) -> int:
        """Join a term by the chain rule to each expanded one that fits. Gives the work done."""
        head, seen, done, _ = term
        self._giving[head | seen, done].append((term, cost))
        self._needing[seen, done].append((term, cost))
        pairs = [(first, term, other) for first, other in self._giving.get((seen, done), ())]
        pairs += [(term, second, other) for second, other in self._needing.get((head | seen, done), ())]
        known = len(self._found)
        for first, second, other in pairs:
            joint = first[0] | second[0], first[1], done, (pins := first[3] | second[3])
            if joint not in self._found:
                pinned = self._pinned(pins)
                if not pinned & first[0] and pinned.bit_count() == pins.bit_count():
                    self._add(joint, (first, second), cost + other + 1)
        return len(pairs) + self._keeping * (len(self._found) - known)

    def _plan(self, term: _Term) -> Recursive[SourcePlan]:
        query, pins = self._query(term), self._outcomes(term)
        if reading := read_off(self.problem, query, pins):
            return reading
        parts, plans = self._found[term], list[SourcePlan]()
        for part in parts:
            plans.append((yield self._plan(part)))
        if len(parts) == 1 and parts[0][0] == term[0]:
            return plans[0]
        if len(parts) == 2:
            return Splitting(query, pins, list(zip(map(self._query, parts), plans, strict=True)))
        return _part_of(query, pins, self._query(parts[0]), plans[0])

    def _query(self, term: _Term) -> Probability:
        return Probability(*[frozenset(self.graph.members(variables)) for variables in term[:3]])

    def _outcomes(self, term: _Term) -> Pins:
        return dict(self._pins[place] for place in bits(term[3]))


def _part_of(query: Probability, pins: Pins, whole: Probability, plan: SourcePlan) -> SourcePlan:
    """A marginal or a conditional of `whole`. Several in a row are made one."""
    is_direct = (plan.query.given, plan.query.intervened) == (
        whole.given,
        whole.intervened,
    ) and plan.pins == pins
    if is_direct and isinstance(plan, Dividing) and query.given != whole.given:
        return Dividing(query, pins, plan.joint, plan.plan)
    if query.given != whole.given:
        return Dividing(query, pins, whole, plan)
    return Splitting(
        query, pins, plan.chain if is_direct and isinstance(plan, Splitting) else [(whole, plan)]
    )
