"""Equations between terms that remember their proofs, and rewriting with a set of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.prover.auto.first_order import (
    DEEPEST,
    VARIABLE,
    Bindings,
    Path,
    Symbol,
    Term,
    TooLarge,
    match,
    renumbered,
    replace,
    substitute,
    subterm_at,
    subterms,
    variable,
)


class TermStep(NamedTuple):
    """One use of a fact at `path`, from its left side to its right if `forwards`."""

    before: Term
    after: Term
    path: Path
    fact: Fact
    forwards: bool

    def reversed(self) -> TermStep:
        return TermStep(self.after, self.before, self.path, self.fact, not self.forwards)


def backwards(steps: Sequence[TermStep]) -> list[TermStep]:
    return [step.reversed() for step in reversed(steps)]


def length_of(steps: Sequence[TermStep]) -> int:
    """How many uses of the given equations the steps stand for."""
    return sum(step.fact.length for step in steps)


class Fact:
    """`lhs = rhs`, of type `wire`. Its `proof` is the index of a given equation, or the steps to it."""

    def __init__(self, lhs: Term, rhs: Term, wire: str, proof: int | Sequence[TermStep]) -> None:
        self.lhs, self.rhs, self.wire, self.proof = lhs, rhs, wire, proof
        self.length: int = 1 if isinstance(proof, int) else length_of(proof)


def grounded(term: Term, wire: str, bindings: Mapping[Term, Term], witnesses: Mapping[str, Term]) -> Term:
    """A term of type `wire` with each variable bound by `bindings`, or else to its type's witness."""
    if term.symbol is VARIABLE:
        return bindings.get(term) or witnesses[wire]
    if not term.variables:
        return term
    typed = zip(term.arguments, term.symbol.dom, strict=True)
    return term.symbol(*[grounded(inner, its_type, bindings, witnesses) for inner, its_type in typed])


def in_given_equations(
    steps: Sequence[TermStep], witnesses: Mapping[str, Term]
) -> Iterator[tuple[Term, int]]:
    """Unfold steps between terms without variables: each term on the way, and the equation used."""
    stack = list(reversed(steps))
    while stack:
        before, after, path, fact, forwards = stack.pop()
        if isinstance(fact.proof, int):
            yield after, fact.proof
            continue
        bindings: Bindings = {}
        for side, term in zip(
            (fact.lhs, fact.rhs), (before, after) if forwards else (after, before), strict=True
        ):
            match(side, subterm_at(term, path), bindings)
        for step in reversed(fact.proof if forwards else backwards(fact.proof)):
            earlier = replace(before, path, grounded(step.before, fact.wire, bindings, witnesses))
            stack.append(TermStep(earlier, after, path + step.path, step.fact, step.forwards))
            after = earlier


class TermRule:
    """A fact read one way round. Unless it is `oriented`, it rewrites only where it makes a term smaller."""

    def __init__(self, fact: Fact, forwards: bool, oriented: bool, witnesses: Mapping[str, Term]) -> None:
        self.fact, self.forwards, self.oriented = fact, forwards, oriented
        self.lhs, self.rhs = renumbered(*((fact.lhs, fact.rhs) if forwards else (fact.rhs, fact.lhs)))
        self.variables = [variable(index) for index in range(self.lhs.variables.bit_length())]
        self.result = grounded(self.rhs, fact.wire, {bound: bound for bound in self.variables}, witnesses)
        self._apart: dict[int, tuple[Term, Term]] = {}

    def apart(self, first: int) -> tuple[Term, Term]:
        """The sides, with their variables numbered from `first`."""
        if first not in self._apart:
            self._apart[first] = renumbered(self.lhs, self.rhs, first)
        return self._apart[first]


class _Node:
    """Of a discrimination tree. An edge is a symbol, or the number of a variable."""

    __slots__ = ("by_symbol", "by_variable", "rules")

    def __init__(self) -> None:
        self.by_symbol: dict[Symbol, _Node] = {}
        self.by_variable: dict[int, _Node] = {}
        self.rules: list[TermRule] = []


class Rewriter:
    def __init__(self, greater: Callable[[Term, Term], bool], budget: Budget) -> None:
        self.greater, self.budget = greater, budget
        self._roots: dict[str, _Node] = {}
        self._normal: dict[Term, Term] = {}

    def rules_like(self, rule: TermRule) -> list[TermRule]:
        """The list in which `rule` belongs, to add it or to remove it."""
        self._normal.clear()
        node = self._roots.setdefault(rule.fact.wire, _Node())
        for _, term in subterms(rule.lhs):
            if term.symbol is VARIABLE:
                node = node.by_variable.setdefault(term.variables.bit_length() - 1, _Node())
            else:
                node = node.by_symbol.setdefault(term.symbol, _Node())
        return node.rules

    def matches(self, term: Term, wire: str) -> Iterator[tuple[TermRule, Bindings]]:
        """Each rule whose left side `term` is an instance of."""
        if wire not in self._roots:
            return
        stack: list[tuple[_Node, tuple[Term, ...], tuple[Term, ...]]] = [(self._roots[wire], (term,), ())]
        while stack:
            node, unread, bound = stack.pop()
            self.budget.left -= 1
            if not unread:
                for rule in node.rules:
                    yield rule, dict(zip(rule.variables, bound, strict=True))
                continue
            first, unread = unread[0], unread[1:]
            if first.symbol in node.by_symbol:
                stack.append((node.by_symbol[first.symbol], first.arguments + unread, bound))
            for index, child in node.by_variable.items():
                if index == len(bound):
                    stack.append((child, unread, (*bound, first)))
                elif bound[index] is first:
                    stack.append((child, unread, bound))

    def at_root(self, term: Term) -> tuple[TermRule, Term] | None:
        self.budget.spend(2)
        for rule, bindings in self.matches(term, term.symbol.cod):
            self.budget.spend(2 + rule.result.size // 2)
            result = substitute(rule.result, bindings)
            if rule.oriented or self.greater(term, result):
                return rule, result
        return None

    def normal(self, term: Term, depth: int = 0) -> Term:
        """The normal form, innermost first."""
        if depth > DEEPEST:  # the whole term is then too deep, though it has not been made
            raise TooLarge
        start = term
        while term.symbol is not VARIABLE and term not in self._normal:
            term = term.symbol(*[self.normal(argument, depth + 1) for argument in term.arguments])
            if term not in self._normal:
                if rewrite := self.at_root(term):
                    term = rewrite[1]
                else:
                    self._normal[term] = term
        result = self._normal[start] = self._normal.get(term, term)
        return result

    def steps(self, term: Term) -> list[TermStep]:
        """The steps from `term` to `normal(term)`."""
        steps = []
        while self.normal(term) is not term:
            path, redex = [], term
            while reducible := [
                i for i, inner in enumerate(redex.arguments) if self.normal(inner) is not inner
            ]:
                path.append(reducible[0])
                redex = redex.arguments[reducible[0]]
            self.budget.spend(4 + 3 * len(path))
            rewrite = self.at_root(redex)
            assert rewrite is not None
            rule, result = rewrite
            steps.append(
                TermStep(term, replace(term, tuple(path), result), tuple(path), rule.fact, rule.forwards)
            )
            term = steps[-1].after
        return steps

    def bridge(self, left: Term, right: Term, wire: str) -> list[TermStep] | None:
        """Steps from `left` to `right` that use rules at separate places, whichever way the order runs."""
        steps: list[TermStep] = []
        places: list[tuple[Path, Term, Term, str]] = [((), left, right, wire)]
        while places:
            path, here, wanted, wire = places.pop()
            if here is wanted:
                continue
            rule = next(
                (r for r, bindings in self.matches(here, wire) if match(r.rhs, wanted, bindings)), None
            )
            if rule is not None:
                steps.append(TermStep(left, replace(left, path, wanted), path, rule.fact, rule.forwards))
                left = steps[-1].after
            elif here.symbol is wanted.symbol and here.arguments:
                inner = zip(here.arguments, wanted.arguments, here.symbol.dom, strict=True)
                places += [((*path, index), *place) for index, place in enumerate(inner)]
            else:
                return None
        return steps
