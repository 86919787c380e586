"""Ordered completion (Bachmair, Dershowitz and Plaisance, "Completion without failure").

The lightest consequence not yet used becomes a rule, and its overlaps with the other rules are new
consequences, until the rules bring the two sides of the goal together.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Hashable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count

from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.diagram import Diagram
from causaldiagrams.prover.auto.facts import (
    Fact,
    Rewriter,
    TermRule,
    TermStep,
    backwards,
    in_given_equations,
    length_of,
)
from causaldiagrams.prover.auto.first_order import (
    VARIABLE,
    Path,
    Symbol,
    Term,
    TooLarge,
    renumbered,
    replace,
    substitute,
    subterms,
    unify,
    variable,
)
from causaldiagrams.prover.auto.orders import KnuthBendixOrder, PathOrder, precedence
from causaldiagrams.prover.auto.paths import Search
from causaldiagrams.prover.auto.translation import Translation, Untranslatable, algebraic

# Favouring consequences with short proofs finds fewer goals, so it is tried only on one already found.
_FRUGALITY = 0.5  # the weight of a step of proof, where a symbol weighs 1
_SHORT = 8  # steps, in a proof that is not worth that second look
_SECOND_LOOK = 400_000  # work


class NoProof(Exception):
    """Completion has ended with rules that decide the goal, and they leave its sides apart."""


def complete(
    source: Diagram,
    target: Diagram,
    equations: Sequence[tuple[Diagram, Diagram]],
    order: type[KnuthBendixOrder | PathOrder],
    budget: Budget,
) -> Search:
    """Search with those of the `equations` that can be read as equations between terms."""
    usable = algebraic(equations)
    if not usable:
        return None
    with suppress(TooLarge, Untranslatable):
        translation = Translation(source, target, usable.values(), budget)
        as_terms = {index: translation.equations(*sides) for index, sides in usable.items()}
        witnesses = translation.witnesses()
        # An equation holds only where there is a wire for each of its inputs.
        in_force = [index for index, (lhs, _) in usable.items() if witnesses.keys() >= set(lhs.dom)]
        given = [Fact(*terms, index) for index in in_force for terms in as_terms[index]]
        ranks = precedence(translation.symbols, [(fact.lhs, fact.rhs) for fact in given])
        completion = _Completion(order(ranks, budget), witnesses, budget)
        steps = yield from completion.join(*translation.goal, given)
        if steps is None:
            if len(usable) == len(equations) and translation.is_whole and completion.is_decisive:
                raise NoProof
            return None
        if length_of(steps) > _SHORT:
            with suppress(Exhausted, TooLarge):
                extra = Budget(_SECOND_LOOK)
                frugal = _Completion(order(ranks, extra), witnesses, extra, _FRUGALITY)
                steps = min(steps, (yield from frugal.join(*translation.goal, given)) or steps, key=length_of)
        return [(translation.diagram(term), index) for term, index in in_given_equations(steps, witnesses)]
    return None


class _Completion:
    def __init__(
        self,
        order: KnuthBendixOrder | PathOrder,
        witnesses: dict[str, Term],
        budget: Budget,
        frugality: float = 0,
    ) -> None:
        self.greater, self.witnesses, self.budget = order.greater, witnesses, budget
        self.frugality = frugality
        self.rewriter = Rewriter(order.greater, budget)
        self.active: dict[Fact, list[TermRule]] = {}
        self.places: dict[TermRule, dict[Symbol, list[tuple[Path, Term]]]] = {}  # in each rule's left side
        self.queue: list[tuple[float, int, int, Sequence[TermStep], bool]] = []
        self.serial = count()
        self.associative: set[Symbol] = set()
        self.commutative: set[Symbol] = set()
        self.is_decisive = True  # no consequence was dropped, and no rule makes up a variable

    def join(
        self, left: Term, right: Term, given: list[Fact]
    ) -> Generator[None, None, list[TermStep] | None]:
        for fact in given:
            self._requeue(fact)
        from_left: list[TermStep] = []
        from_right: list[TermStep] = []
        while self.queue:
            yield
            try:
                if not self._activate_next():
                    continue
                from_left += self.rewriter.steps(left)
                left = self.rewriter.normal(left)
                from_right += self.rewriter.steps(right)
                right = self.rewriter.normal(right)
                between = self.rewriter.bridge(left, right, "")
                if between is not None:
                    return from_left + between + backwards(from_right)
            except TooLarge:
                self.is_decisive = False
        return None

    def _requeue(self, fact: Fact) -> None:
        weight = fact.lhs.size + fact.rhs.size if fact.length > 1 else 0
        step = TermStep(fact.lhs, fact.rhs, (), fact, True)
        heappush(self.queue, (weight, fact.length, next(self.serial), [step], False))

    def _activate_next(self) -> bool:
        *_, steps, is_overlap = heappop(self.queue)
        self.budget.spend(3)
        if is_overlap and not all(step.fact in self.active for step in steps):
            return False  # what replaced its parent has overlaps of its own
        wire, left, right = steps[-1].fact.wire, steps[0].before, steps[-1].after
        lhs, rhs = self.rewriter.normal(left), self.rewriter.normal(right)
        if self._is_redundant(lhs, rhs) or self.rewriter.bridge(lhs, rhs, wire) is not None:
            return False
        fact = Fact(
            lhs, rhs, wire, [*backwards(self.rewriter.steps(left)), *steps, *self.rewriter.steps(right)]
        )
        rules = self._rules(fact)
        self.is_decisive &= not any(rule.rhs.variables & ~rule.lhs.variables for rule in rules)
        self._retire_what_simplifies(rules)
        self._note_laws(fact)
        self.active[fact] = rules
        for rule in rules:
            self.rewriter.rules_like(rule).append(rule)
            self.places[rule] = defaultdict(list)
            for path, term in subterms(rule.lhs):
                self.places[rule][term.symbol].append((path, term))
        for rule in rules:
            self._add_overlaps(rule)
        return True

    def _rules(self, fact: Fact) -> list[TermRule]:
        self.budget.spend(30 + 5 * (fact.lhs.size + fact.rhs.size))
        for forwards, sides in (True, (fact.lhs, fact.rhs)), (False, (fact.rhs, fact.lhs)):
            if self.greater(*sides):
                return [TermRule(fact, forwards, True, self.witnesses)]
        one, other = [TermRule(fact, forwards, False, self.witnesses) for forwards in (True, False)]
        return [one] if (one.lhs, one.rhs) == (other.lhs, other.rhs) else [one, other]

    def _retire_what_simplifies(self, rules: list[TermRule]) -> None:
        newest = Rewriter(self.greater, self.budget)
        for rule in rules:
            newest.rules_like(rule).append(rule)
        for fact, its_rules in list(self.active.items()):
            self.budget.spend(1)
            if any(newest.normal(side) is not side for side in (its_rules[0].lhs, its_rules[0].rhs)):
                for rule in self.active.pop(fact):
                    self.rewriter.rules_like(rule).remove(rule)
                    del self.places[rule]
                self._requeue(fact)

    def _add_overlaps(self, new: TermRule) -> None:
        for old in self.places:
            self.budget.spend(1)
            for outer, inner in dict.fromkeys([(old, new), (new, old)]):
                for steps in self._overlaps(outer, inner):
                    try:
                        self._enqueue(steps)
                    except TooLarge:
                        self.is_decisive = False

    def _overlaps(self, outer: TermRule, inner: TermRule) -> Iterator[list[TermStep]]:
        """Each way in which `inner` rewrites inside the left side of `outer`: a step up, then one down."""
        places = self.places[outer].get(inner.lhs.symbol, [])
        if inner.lhs.symbol is VARIABLE:
            places = [
                (path, term) for path, term in subterms(outer.lhs) if term.symbol.cod == inner.fact.wire
            ]
        if not places:
            return
        lhs, rhs = inner.apart((outer.lhs.variables | outer.rhs.variables).bit_length())
        for path, term in places:
            self.budget.spend(3)
            bindings = unify(term, lhs)
            if bindings is None:
                continue
            self.budget.spend(10 + outer.lhs.size + outer.rhs.size + rhs.size)
            peak, after = substitute(outer.lhs, bindings), substitute(outer.rhs, bindings)
            before = replace(peak, path, substitute(rhs, bindings))
            if not any(
                not rule.oriented and self.greater(end, peak)
                for rule, end in ((inner, before), (outer, after))
            ):
                yield [
                    TermStep(before, peak, path, inner.fact, not inner.forwards),
                    TermStep(peak, after, (), outer.fact, outer.forwards),
                ]

    def _enqueue(self, steps: list[TermStep]) -> None:
        lhs, rhs = self.rewriter.normal(steps[0].before), self.rewriter.normal(steps[1].after)
        if not self._is_redundant(lhs, rhs):
            length = length_of(steps)
            heappush(
                self.queue,
                (lhs.size + rhs.size + length * self.frugality, length, next(self.serial), steps, True),
            )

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
