"""The subterms of the rules, indexed to find those that a new rule overlaps or rewrites.

A fingerprint rules out most of them by one bitwise test: see Schulz, "Fingerprint indexing for
paramodulation and rewriting".
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.prover.auto.facts import TermRule
from causaldiagrams.prover.auto.first_order import VARIABLE, Path, Symbol, Term, subterms

_BITS = 8  # for each sampled position; symbols share a bit if there are more
_POSITIONS = 15  # numbered as in a heap: the first two arguments, to a depth of three


class Subterm(NamedTuple):
    """A subterm of one side of a rule. `has` is the bits of its symbols, and `lacks` of those that clash."""

    has: int
    lacks: int
    term: Term
    path: Path
    rule: TermRule


class SubtermIndex:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._numbers: dict[Symbol, int] = {}
        self._fingerprints: dict[Term, tuple[int, int]] = {}
        self._roots: dict[Symbol, list[Subterm]] = defaultdict(list)
        self._left: dict[Symbol, list[Subterm]] = defaultdict(list)
        self._right: dict[Symbol, list[Subterm]] = defaultdict(list)

    def add(self, rule: TermRule) -> list[Subterm]:
        """Index a rule, and return the places of its left side."""
        places = self._of(rule.lhs, rule)
        for place in places:
            self._left[place.term.symbol].append(place)
        self._roots[rule.lhs.symbol] += places[:1]
        self.add_right_side(rule)
        return places

    def add_right_side(self, rule: TermRule) -> None:
        for place in self._of(rule.rhs, rule) if rule.oriented else ():
            self._right[place.term.symbol].append(place)

    def drop_retired(self) -> None:
        for table in self._roots, self._left, self._right:
            for places in table.values():
                self.budget.spend(1 + len(places) // 16)
                places[:] = [place for place in places if place.rule.is_active]

    def overlapping_rules(self, term: Term) -> list[Subterm]:
        """The whole left sides that may unify with `term`."""
        return self._compatible(self._roots, term)

    def overlapped(self, term: Term) -> list[Subterm]:
        """The places in left sides that may unify with `term`."""
        return self._compatible(self._left, term)

    def instances(self, rule: TermRule, on_left: bool) -> list[Subterm]:
        """The places in left or right sides that may be instances of the rule's left side."""
        table, term = self._left if on_left else self._right, rule.lhs
        if term.symbol is VARIABLE:
            return [place for symbol in table if symbol.cod == rule.wire for place in table[symbol]]
        places, has, size = table[term.symbol], self._fingerprint(term)[0], term.size
        self.budget.spend(1 + len(places) // 12)
        return [place for place in places if place[0] & has == has and place[2].size >= size]

    def _compatible(self, table: dict[Symbol, list[Subterm]], term: Term) -> list[Subterm]:
        places, lacks = table[term.symbol], self._fingerprint(term)[1]
        self.budget.spend(1 + len(places) // 12)
        return [place for place in places if not place[0] & lacks]

    def _of(self, side: Term, rule: TermRule) -> list[Subterm]:
        self.budget.spend(3 * side.size)
        return [
            Subterm(*self._fingerprint(term), term, path, rule)
            for path, term in subterms(side)
            if term.symbol is not VARIABLE
        ]

    def _fingerprint(self, term: Term) -> tuple[int, int]:
        if term not in self._fingerprints:
            has = sampled = 0
            positions = [(term, 1)]
            for inner, position in positions:
                if inner.symbol is not VARIABLE and position <= _POSITIONS:
                    number = self._numbers.setdefault(inner.symbol, len(self._numbers))
                    has |= 1 << (number % _BITS + _BITS * position)
                    sampled |= (1 << _BITS) - 1 << _BITS * position
                    positions += zip(inner.arguments, (2 * position, 2 * position + 1), strict=False)
            self.budget.spend(len(positions))
            self._fingerprints[term] = has, sampled & ~has
        return self._fingerprints[term]
