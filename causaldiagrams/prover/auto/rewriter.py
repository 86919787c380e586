"""Rewriting terms with a changing set of rules, which a perfect discrimination tree indexes.

See McCune, "Experiments with discrimination-tree indexing and path indexing for term retrieval". No rewrite
is made twice: a term keeps its reduct, and one that was normal is tried only with the rules added since.
"""

from __future__ import annotations

from collections.abc import Callable

from causaldiagrams.base.budget import Budget
from causaldiagrams.prover.auto.facts import Fact, TermRule, TermStep
from causaldiagrams.prover.auto.first_order import (
    DEEPEST,
    LARGEST,
    VARIABLE,
    Path,
    Symbol,
    Term,
    TooLarge,
    replace,
    substitute,
    subterm_at,
    subterms,
)


class _Node:
    """Of the tree. An edge is a symbol, or the number of a variable."""

    __slots__ = ("by_symbol", "by_variable", "newest", "rules", "smallest")

    def __init__(self) -> None:
        self.by_symbol: dict[Symbol, _Node] = {}
        self.by_variable: dict[int, _Node] = {}
        self.rules: list[TermRule] = []
        self.newest = 0  # when a rule was last added below here
        self.smallest = LARGEST  # no left side below here is smaller


class Rewriter:
    def __init__(self, greater: Callable[[Term, Term], bool], budget: Budget) -> None:
        self.greater, self.budget = greater, budget
        self._roots: dict[str, _Node] = {}
        self._added = 0
        self._reasons: dict[Term, tuple[Fact, bool]] = {}  # for each term that was rewritten at its root

    def add(self, rule: TermRule) -> None:
        self._added += 1
        node = self._roots.setdefault(rule.wire, _Node())
        for _, term in subterms(rule.lhs):
            if term.symbol is VARIABLE:
                node = node.by_variable.setdefault(term.variables.bit_length() - 1, _Node())
            else:
                node = node.by_symbol.setdefault(term.symbol, _Node())
            node.newest, node.smallest = self._added, min(node.smallest, rule.lhs.size)
        node.rules.append(rule)

    def remove(self, rule: TermRule) -> None:
        trail = [self._roots[rule.wire]]
        terms = [term for _, term in subterms(rule.lhs)]
        for term in terms:
            is_variable, number = term.symbol is VARIABLE, term.variables.bit_length() - 1
            trail.append(trail[-1].by_variable[number] if is_variable else trail[-1].by_symbol[term.symbol])
        trail[-1].rules.remove(rule)
        for term in reversed(terms):
            node = trail.pop()
            if node.rules or node.by_symbol or node.by_variable:
                break
            if term.symbol is VARIABLE:
                del trail[-1].by_variable[term.variables.bit_length() - 1]
            else:
                del trail[-1].by_symbol[term.symbol]

    def normal(self, term: Term, depth: int = 0) -> Term:
        """The normal form, innermost first."""
        if depth > DEEPEST:  # the whole term is then too deep, though it has not been made
            raise TooLarge
        now, budget = self._added, self.budget
        while term.checked < now:
            budget.left -= 1
            reduct = term.reduct
            if reduct is None:
                arguments = term.arguments
                for argument in arguments:
                    if argument.checked < now and self.normal(argument, depth + 1) is not argument:
                        arguments = tuple(
                            [
                                each if each.checked >= now else self.normal(each, depth + 1)
                                for each in arguments
                            ]
                        )
                        reduct = term.symbol.terms.get(arguments) or Term(term.symbol, arguments)
                        budget.left -= 2
                        break
                else:
                    found = self._applying(term, term.symbol.cod, term.checked)
                    if found is None:
                        term.checked = now
                        break
                    rule, reduct = found
                    self._reasons[term] = rule.reading
                term.reduct = reduct
            term = reduct
        return term

    def _applying(
        self, term: Term, wire: str, since: int, wanted: Term | None = None
    ) -> tuple[TermRule, Term] | None:
        """A rule added after `since` that makes `term` smaller or else `wanted`, and what it makes."""
        node = self._roots.get(wire)
        if node is None:
            return None
        size, visits = term.size, 2
        unread: tuple[Term, ...] = (term,)
        bound: tuple[Term, ...] = ()
        others = []
        while True:
            visits += 1
            if unread:
                first, unread = unread[0], unread[1:]
                if node.by_variable:
                    for index, other in node.by_variable.items():
                        if other.newest > since and other.smallest <= size:
                            if index == len(bound):
                                others.append((other, unread, bound + (first,)))  # noqa: RUF005
                            elif bound[index] is first:
                                others.append((other, unread, bound))
                child = node.by_symbol.get(first.symbol)
                if child is not None and child.newest > since and child.smallest <= size:
                    node, unread = child, first.arguments + unread
                    continue
            else:
                for rule in node.rules:
                    self.budget.spend(2 + rule.rhs.size // 2)
                    result = substitute(rule.rhs, dict(zip(rule.variables, bound, strict=True)))
                    if (
                        result is wanted
                        if wanted
                        else result is not term and (rule.oriented or self.greater(term, result))
                    ):
                        self.budget.left -= visits // 2
                        return rule, result
            if not others:
                self.budget.left -= visits // 2
                return None
            node, unread, bound = others.pop()

    def steps(self, start: Term, end: Term) -> list[TermStep]:
        """The steps from `start` to `end`, which `normal` has made of it."""
        steps: list[TermStep] = []
        pending: list[tuple[Path, Term]] = [((), end)]
        while pending:
            path, wanted = pending[-1]
            term = subterm_at(start, path)
            self.budget.spend(2 + len(path))
            if term is wanted:
                pending.pop()
                continue
            assert term.reduct is not None
            if term in self._reasons:
                steps.append(TermStep(start, replace(start, path, term.reduct), path, *self._reasons[term]))
                start = steps[-1].after
            else:
                pending += [((*path, index), each) for index, each in enumerate(term.reduct.arguments)]
        return steps

    def bridge(self, left: Term, right: Term, wire: str) -> list[TermStep] | None:
        """Steps from `left` to `right` that use rules at separate places, whichever way the order runs."""
        steps: list[TermStep] = []
        places: list[tuple[Path, Term, Term, str]] = [((), left, right, wire)]
        while places:
            path, here, wanted, wire = places.pop()
            if here is wanted:
                continue
            if found := self._applying(here, wire, 0, wanted):
                steps.append(TermStep(left, replace(left, path, wanted), path, *found[0].reading))
                left = steps[-1].after
            elif here.symbol is wanted.symbol and here.arguments:
                inner = zip(here.arguments, wanted.arguments, here.symbol.dom, strict=True)
                places += [((*path, index), *place) for index, place in enumerate(inner)]
            else:
                return None
        return steps
