"""A best-first search of all that the do-calculus derives from the sources.

It reaches what the search of Tikka, Hyttinen and Karvanen does ("Causal effect identification from multiple
incomplete data sources: a general search-based approach"), on far fewer terms. By the chain rule, a term
needs only one variable in its head. The queries that the three rules make equal are one term, in the form
that Shachter's Bayes ball gives. What is left is one step, Bayes' rule: `P(a | c)` and `P(b | a, c)` give
`P(b | c)` and `P(a | b, c)`. The search takes exponential time, and the rules are not known to be complete.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.criteria.projection import bits, union_at
from causaldiagrams.causal.formulas.factors import Probability, probability_in
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.sources.plans import Dividing, Pins, SourcePlan, Splitting, read_off

_RATIO_COST = 3  # the cost of a ratio, beside that of its product
_HIGHEST_COST = 6  # a term that costs more is put off no further
_BALL_WORK, _PAIR_WORK = 12, 3
_MISFITS_PER_UNIT = 8  # pairs that are seen not to fit, for one unit of work


class _Term(NamedTuple):
    """`P(head | seen, do(done))` as bit sets. `pins` are those of the sources' outcomes that must hold."""

    head: int
    seen: int
    done: int
    pins: int


class _Origin(NamedTuple):
    """How a term is found: it is read off a source, or comes by Bayes' rule from `first` and `second`."""

    cost: int
    parts: tuple[_Term, ...] = ()


class _Reading(NamedTuple):
    """One of a source's `targets`, given some others. Unlike a term, it keeps its idle conditions."""

    head: int
    seen: int
    done: int
    pins: int
    targets: int


class RuleSearch:
    """It keeps what it has found, so it can go on with a further budget."""

    def __init__(self, problem: SourcesProblem) -> None:
        self.problem, dag = problem, problem.dag
        # A variable that acts on nothing asked or given can be summed out of every source, or left unset.
        conditions = [name for source in problem.sources for name in source.given]
        kept = problem.measured & dag.ancestors([*problem.least.free, *conditions])
        self.graph = graph = problem.projection(kept)
        self._singles = cache(lambda variables: [1 << index for index in bits(variables)])
        self._pins = [(name, outcome) for name, outcome in problem.pins if name in kept]
        self._pinned = cache(partial(union_at, [graph.bit[name] for name, _ in self._pins]))
        self._pins_on = cache(lambda among: self._pin_set(lambda name, _: bool(graph.bit[name] & among)))
        self._goal = [graph.mask(names) for names in (problem.outcomes, problem.evidence, problem.treatments)]
        self._asked = sum(self._goal)
        self._allowed = self._pin_set(lambda name, outcome: problem.effect.fixed.get(name) == outcome)
        self._essential = cache(self._by_bayes_ball)
        self._work, self._order = 0, count()
        self._found: dict[tuple[int, int, int, int], _Origin] = {}  # by term
        self._readings: set[_Reading] = set()
        self._queue: list[tuple[int, int, _Term | _Reading]] = []
        self._usable: dict[tuple[int, int, int], _Term] = {}  # those that the query's own outcomes allow
        # The terms that have been expanded, by their head and by each condition, with what must not overlap.
        self._giving: dict[int, list[tuple[int, _Term]]] = defaultdict(list)
        self._needing: dict[int, list[tuple[int, _Term]]] = defaultdict(list)
        for source in problem.sources:
            roles = source.targets, source.given, source.intervened
            targets, seen, done = (graph.mask(kept & names) for names in roles)
            pins = self._pin_set(lambda name, outcome: source.fixed.get(name) == outcome)  # noqa: B023
            for head in self._singles(targets):
                self._read(_Reading(head, seen | targets & self._asked & ~head, done, pins, targets))

    @property
    def is_exhausted(self) -> bool:
        return not self._queue

    def run(self, budget: Budget) -> SourcePlan | None:
        """A plan for the query, or None if the rules give none. May raise `Exhausted`."""
        while self._queue:
            work, self._work = self._work, 0
            budget.spend(work)
            *_, term = heappop(self._queue)
            if isinstance(term, _Reading):
                self._read_near(term)
                continue
            if term.head & self._goal[0] and not term.pins & ~self._allowed and not self._strangers(term):
                self._usable.setdefault(term[:3], term)
                if chain := self._chain_of_query():
                    return trampoline(self._summed(chain, *self._goal))
            for first, second in self._pairs(term):
                self._by_bayes_rule(first, second)
        return None

    def _pin_set(self, holds: Callable[[str, str], bool]) -> int:
        return sum(1 << place for place, pin in enumerate(self._pins) if holds(*pin))

    def _by_bayes_ball(self, head: int, seen: int, done: int) -> tuple[int, int, int]:
        """The conditions that matter, with as many of them set as can be."""
        self._work += _BALL_WORK
        risen, fallen = self.graph.reached(head, seen, done)
        return head, seen & fallen, (seen & ~fallen | done) & risen

    def _enqueue(self, term: _Term | _Reading, cost: int) -> None:
        """Terms with fewer variables beyond the query's come first, and then those made of fewer factors."""
        priority = 2 * self._strangers(term).bit_count() + min(cost, _HIGHEST_COST)
        heappush(self._queue, (priority, next(self._order), term))

    def _strangers(self, term: _Term | _Reading) -> int:
        """Its variables that the query does not name."""
        return (term.head | term.seen | term.done) & ~self._asked

    def _read(self, reading: _Reading) -> None:
        if reading not in self._readings:
            self._work += _PAIR_WORK
            self._readings.add(reading)
            self._enqueue(reading, 0)

    def _read_near(self, reading: _Reading) -> None:
        """Add a reading's term, and go on to those that differ more from the query in one condition."""
        head, seen, done, pins, targets = reading
        self._add(head, seen, done, pins, _Origin(0))
        for bit in self._singles(targets & ~head & (~seen ^ self._asked)):
            self._read(_Reading(head, seen ^ bit, done, pins, targets))

    def _add(self, head: int, seen: int, done: int, pins: int, origin: _Origin) -> None:
        _, seen, done = self._essential(head, seen, done)
        key = head, seen, done, pins and pins & self._pins_on(seen | done)  # quicker to make than a term
        if known := self._found.get(key):
            if origin.cost < known.cost:  # its parts cost less still, so it cannot be among theirs
                self._found[key] = origin
        elif (head, seen, done, 0) not in self._found:
            term = _Term(*key)
            self._found[term] = origin
            self._enqueue(term, origin.cost)

    def _pairs(self, term: _Term) -> Iterator[tuple[_Term, _Term]]:
        """With each expanded term that gives a condition of this one, or has its head as a condition.

        A pair fits only if neither has a condition that the other sums over.
        """
        (head, seen, done, _), size = term, len(self.graph.names)
        conditions = seen | done
        summed = self.graph.reached(head, seen, done)[0] & ~conditions
        # Two sets in one number, so that one `&` tests a pair both ways.
        as_first, as_second = conditions | (summed ^ head) << size, summed | conditions << size
        self._work += _BALL_WORK + len(self._needing[head]) // _MISFITS_PER_UNIT
        self._giving[head].append((as_first, term))
        yield from [(term, other) for code, other in self._needing[head] if not code & as_first]
        for bit in self._singles(conditions):
            self._work += len(self._giving[bit]) // _MISFITS_PER_UNIT
            self._needing[bit].append((as_second, term))
            yield from [(other, term) for code, other in self._giving[bit] if not code & as_second]

    def _by_bayes_rule(self, first: _Term, second: _Term) -> None:
        self._work += _PAIR_WORK
        a, b, pins = first.head, second.head, first.pins | second.pins
        if pins and (self._pinned(pins) & a or self._pinned(pins).bit_count() < pins.bit_count()):
            return  # a variable would be summed over at one outcome, or have two
        seen, done = _conditions_of_joint(first, second)
        if self._are_chained(first, second, seen, done):
            cost = self._found[first].cost + self._found[second].cost + 1
            self._add(b, seen, done, pins, _Origin(cost, (first, second)))
            self._add(a, seen | b, done, pins, _Origin(cost + _RATIO_COST, (first, second)))

    def _are_chained(self, first: _Term, second: _Term, seen: int, done: int) -> bool:
        """Whether they are the chain rule's two factors under these conditions."""
        return (
            self._essential(second.head, seen | first.head, done) == second[:3]
            and self._essential(first.head, seen, done) == first[:3]
        )

    def _chain_of_query(self) -> list[_Term]:
        """Terms whose product is the query, if there are any yet."""
        (left, seen, done), chain = self._goal, []
        while left:
            factors = (self._usable.get(self._essential(bit, seen, done)) for bit in self._singles(left))
            if not (factor := next(filter(None, factors), None)):
                return []
            chain.append(factor)
            left, seen = left ^ factor.head, seen | factor.head
        return chain

    def _plan(self, term: _Term) -> Recursive[SourcePlan]:
        query = probability_in(self.graph, term.head, term.seen, term.done)
        if reading := read_off(self.problem, query, self._outcomes([term])):
            return reading
        first, second = self._found[term].parts
        seen, done = _conditions_of_joint(first, second)
        plan: SourcePlan = yield self._summed([first, second], term.head | second.head, seen, done)
        if term.head == second.head:
            return plan
        return Dividing(
            probability_in(self.graph, first.head, seen | second.head, done), plan.pins, plan.query, plan
        )

    def _summed(self, terms: list[_Term], head: int, seen: int, done: int) -> Recursive[SourcePlan]:
        """For the product of some terms, each given those before it, summed over all but `head`."""
        while inner := self._within_one_sum(terms, seen, done):
            terms[-1:] = inner
        query, pins = probability_in(self.graph, head, seen, done), self._outcomes(terms)
        chain: list[tuple[Probability, SourcePlan]] = []
        for term in terms:
            part = probability_in(self.graph, term.head, seen, done)
            both = chain and Probability(chain[-1][0].head | part.head, chain[-1][0].given, part.intervened)
            if both and (reading := read_off(self.problem, both, pins)):
                chain[-1] = both, reading
            else:
                chain.append((part, (yield self._plan(term))))
            seen |= term.head
        return Splitting(query, pins, chain)

    def _within_one_sum(self, terms: Sequence[_Term], seen: int, done: int) -> tuple[_Term, ...]:
        """If the last term is itself a sum, and its two factors can go on with the chain: those."""
        parts, seen = self._found[terms[-1]].parts, seen | sum(term.head for term in terms[:-1])
        is_sum = parts and parts[1].head == terms[-1].head and not parts[0].head & (seen | done | self._asked)
        return parts if is_sum and self._are_chained(parts[0], parts[1], seen, done) else ()

    def _outcomes(self, terms: Sequence[_Term]) -> Pins:
        return dict(self._pins[place] for term in terms for place in bits(term.pins))


def _conditions_of_joint(first: _Term, second: _Term) -> tuple[int, int]:
    """What it sees and sets. If any conditions make these terms the factors of one joint, then these do."""
    seen = (first.seen | second.seen) & ~first.head
    return seen, (first.done | second.done) & ~first.head & ~seen
