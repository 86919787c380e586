"""Reduction orders on terms (Baader and Nipkow, "Term Rewriting and All That", section 5.4)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from causaldiagrams.base.budget import Budget
from causaldiagrams.prover.auto.first_order import COUNT_BITS, VARIABLE, Occurrences, Symbol, Term, subterms


def precedence(symbols: Sequence[Symbol], equations: Iterable[tuple[Term, Term]]) -> dict[Symbol, int]:
    """Ranks symbols so that an operation stands above those that it distributes over or is defined by."""
    below: dict[Symbol, set[Symbol]] = {symbol: set() for symbol in symbols}
    for equation in equations:
        short, long = sorted(equation, key=lambda side: side.size)
        if short.arguments and not long.variables & ~short.variables:
            below[short.symbol].update(term.symbol for _, term in subterms(long) if term.arguments)
            below[short.symbol].discard(short.symbol)
    height = dict.fromkeys(symbols, 0)
    for _ in range(min(len(symbols), 8)):  # bounded, since the relation may have cycles
        height = {
            symbol: max((height[lower] + 1 for lower in below[symbol]), default=0) for symbol in symbols
        }
    ranked = sorted(symbols, key=lambda s: (bool(s.dom), height[s], len(s.dom) == 1, s.generator is None))
    return {symbol: rank for rank, symbol in enumerate(ranked)}


class KnuthBendixOrder:
    """The longer term is greater, so rewriting never lengthens one."""

    def __init__(self, ranks: Mapping[Symbol, int], budget: Budget) -> None:
        self.ranks, self.budget = ranks, budget
        self.occurrences = Occurrences()

    def greater(self, left: Term, right: Term) -> bool:
        self.budget.spend(2)
        if left is right or left.size < right.size or right.variables & ~left.variables:
            return False
        if left.size == right.size:
            if VARIABLE in (left.symbol, right.symbol):
                return False
            if left.symbol is not right.symbol:
                if self.ranks[left.symbol] < self.ranks[right.symbol]:
                    return False
            elif not self.greater(*first_unequal(left, right)):
                return False
        if not right.variables:
            return True
        # A variable that is more frequent on the right borrows from the top bit of its field.
        return not (self.occurrences[left] - self.occurrences[right]) & _top_bits(left.variables.bit_length())


@cache
def _top_bits(fields: int) -> int:
    return sum(1 << COUNT_BITS * field - 1 for field in range(1, fields + 1))


class PathOrder:
    """The lexicographic path order, under which products multiply out and recursive definitions unfold."""

    def __init__(self, ranks: Mapping[Symbol, int], budget: Budget) -> None:
        self.ranks, self.budget = ranks, budget
        self.known: dict[tuple[Term, Term], bool] = {}

    def greater(self, left: Term, right: Term) -> bool:
        if left is right or left.symbol is VARIABLE or right.variables & ~left.variables:
            return False
        if right.symbol is VARIABLE:
            return True
        answer = self.known.get((left, right))
        if answer is None:
            self.budget.spend(3)
            if left.symbol is right.symbol:
                leads = self.greater(*first_unequal(left, right))
            else:
                leads = self.ranks[left.symbol] > self.ranks[right.symbol]
            # Plain loops keep this to one frame for each level of the terms.
            answer = leads
            for argument in right.arguments:
                answer = answer and self.greater(left, argument)
            for argument in left.arguments:
                answer = answer or argument is right or self.greater(argument, right)
            self.known[left, right] = answer
        return answer


def first_unequal(left: Term, right: Term) -> tuple[Term, Term]:
    """The first arguments that differ, of two different terms with one symbol."""
    index = 0
    while left.arguments[index] is right.arguments[index]:
        index += 1
    return left.arguments[index], right.arguments[index]
