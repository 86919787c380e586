"""Ordered completion (Bachmair, Dershowitz and Plaisance, "Completion without failure").

The lightest consequence not yet used becomes a rule, and its overlaps with the other rules are new
consequences, until the rules bring the two sides of the goal together. The scoring, the names for the goal's
subterms and the splitting of equations follow Smallbone, "Twee: an equational theorem prover". Scorings take
turns as in Schulz, "E: a brainiac theorem prover".
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.prover.auto.facts import Fact, TermRule, TermStep, backwards
from causaldiagrams.prover.auto.first_order import (
    COUNT_BITS,
    COUNT_MASK,
    Bindings,
    Occurrences,
    Symbol,
    Term,
    TooLarge,
    match,
    renumbered,
    replace,
    substitute,
    typed_variables,
    unify,
    variable,
)
from causaldiagrams.prover.auto.rewriter import Rewriter
from causaldiagrams.prover.auto.subterm_index import Subterm, SubtermIndex

# An overlap waits under the size that it has before it is built and simplified, less this much. Most never
# come up, and those that do are simplified by the rules of that later time.
EXPECTED_SHRINKAGE = 0.8
_STEPS_IN_A_TURN = 24
_SERIAL_BITS = 32  # a heap compares one number, the score above the serial number, faster than a pair


class Scoring(NamedTuple):
    """What counts against a consequence, where a symbol of its larger side counts 4 and of its smaller 1."""

    depth: float  # each overlap on the longest way from the given equations
    variable: float = 0  # each distinct variable


class Selection(NamedTuple):
    """The `scorings` take turns to choose the next rule. The rest counts against a consequence in each."""

    scorings: Sequence[Scoring]
    unoriented: float = 0  # each parent that runs both ways; these mostly permute what is known
    step: float = 0  # each use of a given equation in its proof


def size_score(one: int, other: int) -> int:
    return 4 * one + other if one > other else one + 4 * other


class _Overlap(NamedTuple):
    """A place in one rule and the rule that rewrites there. Its score is estimated until it is simplified."""

    place: Subterm
    inner: TermRule
    depth: int
    is_estimated: bool


class _Batch(NamedTuple):
    """Stands for the overlaps, not yet unified, of this depth and at least this size. Most never come up."""

    size: int
    depth: int


class _Proved(NamedTuple):
    steps: list[TermStep]
    depth: int


_Waiting: TypeAlias = _Batch | _Overlap | _Proved


class TermCompletion:
    """`greater` is a reduction order, in which `least` has the least term of each type."""

    def __init__(
        self,
        greater: Callable[[Term, Term], bool],
        least: Mapping[str, Term],
        selection: Selection,
        budget: Budget,
    ) -> None:
        self.greater, self.least, self.selection, self.budget = greater, least, selection, budget
        self.rewriter = Rewriter(greater, budget)
        self.places = SubtermIndex(budget)
        self.occurrences = Occurrences()
        self.reverse: dict[TermRule, TermRule] = {}
        self.waiting: dict[int, _Waiting] = {}  # by their serial numbers, which each scoring has in a heap
        self.queues = deque[tuple[Scoring, list[int]]]((each, []) for each in selection.scorings)
        self.candidates: dict[tuple[int, int], list[tuple[Subterm, TermRule]]] = {}  # of each `_Batch`
        self.serial = count()
        self.associative: set[Symbol] = set()
        self.commutative: set[Symbol] = set()
        self.is_decisive = True  # no consequence was dropped, and no equation was split

    def join(
        self, left: Term, right: Term, given: list[Fact]
    ) -> Generator[None, None, list[TermStep] | None]:
        for fact in given:
            self._enqueue(0, 0, 0, _Proved([fact.step()], 0))
        rewriter, ends = self.rewriter, (left, right)
        while self.waiting:
            yield
            try:
                if not any(self._advance() for _ in range(_STEPS_IN_A_TURN) if self.waiting):
                    continue
                ends = rewriter.normal(ends[0]), rewriter.normal(ends[1])
                between = rewriter.bridge(*ends, "")
                if between is not None:
                    return rewriter.steps(left, ends[0]) + between + backwards(rewriter.steps(right, ends[1]))
            except TooLarge:
                self.is_decisive = False
        return None

    def _enqueue(self, size: float, variables: int, depth: int, source: _Waiting) -> None:
        serial, distinct = next(self.serial), variables.bit_count()
        self.waiting[serial] = source
        for (per_overlap, per_variable), queue in self.queues:
            heappush(
                queue,
                int(4 * (size + per_overlap * depth + per_variable * distinct)) << _SERIAL_BITS | serial,
            )

    def _requeue(self, steps: list[TermStep], depth: int) -> None:
        lhs, rhs = steps[0].before, steps[-1].after
        self._enqueue(size_score(lhs.size, rhs.size), lhs.variables | rhs.variables, 0, _Proved(steps, depth))

    def _advance(self) -> bool:
        """Take what is lightest one stage further. True if that has made a rule."""
        source = self.waiting.pop(heappop(self.queues[0][1]) % (1 << _SERIAL_BITS), None)
        self.budget.left -= 3 if source else 1
        if isinstance(source, _Overlap):
            place, inner, depth, is_estimated = source
            if not (place.rule.is_active and inner.is_active):
                return False  # what replaced its parent has overlaps of its own
            if not is_estimated:
                return self._activate(self._steps_of(place, inner), depth)
            self._simplify_overlap(place, inner, depth)
        elif isinstance(source, _Batch):
            for place, inner in self.candidates.pop(source):
                if place.rule.is_active and inner.is_active:
                    self._estimate_overlap(place, inner, source.depth)
        elif source:
            return self._activate(*source)
        return False

    def _activate(self, steps: list[TermStep], depth: int) -> bool:
        """Make rules of a consequence, unless it is redundant."""
        rewriter, wire, left, right = self.rewriter, steps[-1].fact.wire, steps[0].before, steps[-1].after
        lhs, rhs = rewriter.normal(left), rewriter.normal(right)
        if self._is_redundant(lhs, rhs) or rewriter.bridge(lhs, rhs, wire) is not None:
            return False
        fact = Fact(
            lhs, rhs, wire, [*backwards(rewriter.steps(left, lhs)), *steps, *rewriter.steps(right, rhs)]
        )
        rules = self._rules(fact, depth)
        self._note_laws(fact)
        for rule in rules:
            rule.handicap = self.selection.step * fact.length + (
                0 if rule.oriented else self.selection.unoriented
            )
            rewriter.add(rule)
        for rule in rules:
            self._simplify_with(rule)
        for rule in rules:
            self._add_overlaps(rule)
        self.queues.rotate()
        return True

    def _rules(self, fact: Fact, depth: int) -> list[TermRule]:
        self.budget.spend(30 + 5 * (fact.lhs.size + fact.rhs.size))
        readings = fact.step(), fact.step().reversed()
        for step in readings:
            if self.greater(step.before, step.after):
                return [TermRule(fact, step.forwards, True, depth)]
        for step in readings:
            if step.before.variables & ~step.after.variables:
                if step.before.arguments:  # else the type has one value, and there is no more to say
                    self._requeue([step], depth)
                self.is_decisive = False
                return [TermRule(self._split(step), True, True, depth)]
        one, other = [TermRule(fact, forwards, False, depth) for forwards in (True, False)]
        if (one.lhs, one.rhs) == (other.lhs, other.rhs):
            return [one]
        self.reverse |= {one: other, other: one}
        return [one, other]

    def _split(self, step: TermStep) -> Fact:
        """A side does not depend on variables that the other lacks, so they can be made least."""
        term, wire = step.before, step.fact.wire
        least = {name: self.least[its_type] for name, its_type in typed_variables(term, wire).items()}
        lowered = substitute(term, least, ~step.after.variables)
        return Fact(term, lowered, wire, [step, step._replace(before=lowered).reversed()])

    def _simplify_with(self, new: TermRule) -> None:
        """Retire the rules whose left sides the new one rewrites, and bring right sides up to date."""
        has_retired = False
        for _, _, term, path, rule in self.places.instances(new, on_left=True):
            if rule.is_active and (result := self._rewritten(term, new)):
                up = TermStep(rule.lhs, replace(rule.lhs, path, result), path, *new.reading).reversed()
                self._requeue([up, rule.step()], rule.depth)
                for each in dict.fromkeys([rule, self.reverse.get(rule, rule)]):
                    each.is_active, has_retired = False, True
                    self.rewriter.remove(each)
        if has_retired:
            self.places.drop_retired()
        for _, _, term, _, rule in self.places.instances(new, on_left=False):
            if self._rewritten(term, new) and (rhs := self.rewriter.normal(rule.rhs)) is not rule.rhs:
                rule.read(
                    Fact(rule.lhs, rhs, rule.wire, [rule.step(), *self.rewriter.steps(rule.rhs, rhs)]), True
                )
                self.places.add_right_side(rule)

    def _rewritten(self, term: Term, rule: TermRule) -> Term | None:
        self.budget.spend(3)
        bindings: Bindings = {}
        if not match(rule.lhs, term, bindings):
            return None
        result = substitute(rule.rhs, bindings)
        return result if result is not term and (rule.oriented or self.greater(term, result)) else None

    def _add_overlaps(self, new: TermRule) -> None:
        own = self.places.add(new)
        overlaps = [(place, new) for place in self.places.overlapped(new.lhs)]
        for place in own[1:]:
            overlaps += [
                (place, root.rule)
                for root in self.places.overlapping_rules(place.term)
                if root.rule is not new
            ]
        self.budget.spend(len(overlaps))
        for overlap in overlaps:
            (_, _, term, _, outer), inner = overlap
            size = size_score(outer.lhs.size - term.size + inner.rhs.size, outer.rhs.size)  # before unifying
            depth = outer.depth if outer.depth > inner.depth else inner.depth
            batch = int(EXPECTED_SHRINKAGE * size + outer.handicap + inner.handicap), depth + 1
            if batch not in self.candidates:
                self.candidates[batch] = []
                self._enqueue(batch[0], 0, batch[1], _Batch(*batch))
            self.candidates[batch].append(overlap)

    def _estimate_overlap(self, place: Subterm, inner: TermRule, depth: int) -> None:
        outer, occurrences = place.rule, self.occurrences
        lhs, rhs = inner.apart(len(outer.variables))
        self.budget.spend(6 + min(lhs.size, place.term.size, 24) // 2)
        try:
            unifier = unify(lhs, place.term)
        except TooLarge:
            self.is_decisive = False
            return
        if unifier is None:
            return
        bindings, bound = unifier
        before, after = outer.lhs.size - place.term.size + rhs.size, outer.rhs.size
        in_before = occurrences[outer.lhs] - occurrences[place.term] + occurrences[rhs]
        in_after = occurrences[outer.rhs]
        for name, value in bindings.items():
            if value.arguments:
                shift = COUNT_BITS * (name.variables.bit_length() - 1)
                before += (value.size - 1) * (in_before >> shift & COUNT_MASK)
                after += (value.size - 1) * (in_after >> shift & COUNT_MASK)
        self._enqueue(
            EXPECTED_SHRINKAGE * size_score(before, after) + outer.handicap + inner.handicap,
            (outer.lhs.variables | lhs.variables) & ~bound,
            depth,
            _Overlap(place, inner, depth, True),
        )

    def _simplify_overlap(self, place: Subterm, inner: TermRule, depth: int) -> None:
        outer, normal = place.rule, self.rewriter.normal
        lhs, rhs, bindings, bound = self._unified(place, inner)
        for value in bindings.values():
            if value.arguments and normal(value) is not value:
                return  # the overlaps with the rule that rewrites this make it redundant
        self.budget.spend(6 + outer.lhs.size + outer.rhs.size + rhs.size)
        for rule, old, new in (inner, lhs, rhs), (outer, outer.lhs, outer.rhs):
            if not rule.oriented and self.greater(
                substitute(new, bindings, bound), substitute(old, bindings, bound)
            ):
                return
        before = normal(substitute(replace(outer.lhs, place.path, rhs), bindings, bound))
        after = normal(substitute(outer.rhs, bindings, bound))
        if not self._is_redundant(before, after):
            size, variables = size_score(before.size, after.size), before.variables | after.variables
            self._enqueue(
                size + outer.handicap + inner.handicap, variables, depth, _Overlap(place, inner, depth, False)
            )

    def _steps_of(self, place: Subterm, inner: TermRule) -> list[TermStep]:
        """A step up to the term that both rules rewrite, and one down."""
        outer = place.rule
        _, rhs, bindings, bound = self._unified(place, inner)
        self.budget.spend(15 + outer.lhs.size + outer.rhs.size + rhs.size)
        peak, after, result = [substitute(term, bindings, bound) for term in (outer.lhs, outer.rhs, rhs)]
        return [
            TermStep(peak, replace(peak, place.path, result), place.path, *inner.reading).reversed(),
            TermStep(peak, after, (), *outer.reading),
        ]

    def _unified(self, place: Subterm, inner: TermRule) -> tuple[Term, Term, Bindings, int]:
        lhs, rhs = inner.apart(len(place.rule.variables))
        self.budget.spend(6 + min(lhs.size, place.term.size, 24) // 2)
        unifier = unify(lhs, place.term)
        assert unifier
        return lhs, rhs, *unifier

    def _note_laws(self, fact: Fact) -> None:
        symbol = fact.lhs.symbol
        if len(symbol.dom) == 2:
            x, y, z = map(variable, range(3))
            readings = renumbered(fact.lhs, fact.rhs), renumbered(fact.rhs, fact.lhs)
            if (symbol(x, y), symbol(y, x)) in readings:
                self.commutative.add(symbol)
            if (symbol(symbol(x, y), z), symbol(x, symbol(y, z))) in readings:
                self.associative.add(symbol)

    def _is_redundant(self, lhs: Term, rhs: Term) -> bool:
        """Whether the sides only permute a sum. Permutations of three already sort any closed sum."""
        if lhs is rhs:
            return True
        if lhs.size != rhs.size or lhs.size <= 5 or not (sums := self.associative & self.commutative):
            return False
        self.budget.spend(3 * lhs.size)
        return _unordered(lhs, sums) == _unordered(rhs, sums)


def _unordered(term: Term, sums: set[Symbol]) -> Hashable:
    """What is left of a term when the order and bracketing of its sums are forgotten."""
    if not term.arguments:
        return term
    if term.symbol not in sums:
        return term.symbol, *[_unordered(argument, sums) for argument in term.arguments]
    summands: dict[Hashable, int] = defaultdict(int)
    stack = [term]
    while stack:
        inner = stack.pop()
        if inner.symbol is term.symbol:
            stack += inner.arguments
        else:
            summands[_unordered(inner, sums)] += 1
    return term.symbol, frozenset(summands.items())
