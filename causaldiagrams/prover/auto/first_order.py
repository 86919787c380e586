"""First-order terms. Equal terms are one object, so they compare and hash by identity.

A term's depth is limited where it is made, which bounds every recursion on terms.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from typing import TypeAlias

from causaldiagrams.diagram import Label, Type

DEEPEST = 128
_LARGEST = 2_000

Path: TypeAlias = tuple[int, ...]  # which argument to enter, from the root down
Bindings: TypeAlias = dict["Term", "Term"]


class TooLarge(Exception):
    """A term would be too deep or too long to be of use."""


class Symbol:
    """One output of a deterministic box or, with no `generator`, a given wire. Call it to make a term."""

    __slots__ = ("_terms", "cod", "dom", "generator", "port")

    def __init__(self, dom: Type, cod: str, generator: Label | None = None, port: int = 0) -> None:
        self.dom, self.cod, self.generator, self.port = dom, cod, generator, port
        self._terms: dict[tuple[Term, ...], Term] = {}

    def __call__(self, *arguments: Term) -> Term:
        term = self._terms.get(arguments)
        if term is None:
            size, depth, variables = 1, 0, 0
            for argument in arguments:
                size += argument.size
                variables |= argument.variables
                if argument.depth > depth:
                    depth = argument.depth
            if depth >= DEEPEST or size > _LARGEST:
                raise TooLarge
            term = self._terms[arguments] = Term(self, arguments, size, depth + 1, variables)
        return term


VARIABLE = Symbol((), "")


class Term:
    """A symbol with arguments. `variables` has a bit for each variable inside, whose place types it."""

    __slots__ = ("arguments", "depth", "size", "symbol", "variables")

    def __init__(
        self, symbol: Symbol, arguments: tuple[Term, ...], size: int, depth: int, variables: int
    ) -> None:
        self.symbol = symbol
        self.arguments = arguments
        self.size = size
        self.depth = depth
        self.variables = variables


@cache
def variable(index: int) -> Term:
    return Term(VARIABLE, (), 1, 0, 1 << index)


def subterms(term: Term) -> Iterator[tuple[Path, Term]]:
    """Each subterm with its place, from left to right and outermost first."""
    stack: list[tuple[Path, Term]] = [((), term)]
    while stack:
        path, subterm = stack.pop()
        yield path, subterm
        for index in reversed(range(len(subterm.arguments))):
            stack.append(((*path, index), subterm.arguments[index]))


def subterm_at(term: Term, path: Path) -> Term:
    for index in path:
        term = term.arguments[index]
    return term


def replace(term: Term, path: Path, new: Term) -> Term:
    if not path:
        return new
    arguments = list(term.arguments)
    arguments[path[0]] = replace(arguments[path[0]], path[1:], new)
    return term.symbol(*arguments)


def substitute(term: Term, bindings: Mapping[Term, Term]) -> Term:
    if term.symbol is VARIABLE:
        return bindings.get(term, term)
    if not term.variables:
        return term
    return term.symbol(*[substitute(argument, bindings) for argument in term.arguments])


def renumbered(lhs: Term, rhs: Term, first: int = 0) -> tuple[Term, Term]:
    """The equation with its variables numbered from `first`, in order of appearance."""
    names: Bindings = {}
    stack = [rhs, lhs]
    while stack:
        term = stack.pop()
        if term.symbol is not VARIABLE:
            stack += term.arguments[::-1]
        elif term not in names:
            names[term] = variable(first + len(names))
    return substitute(lhs, names), substitute(rhs, names)


def match(pattern: Term, term: Term, bindings: Bindings) -> bool:
    """Extend `bindings` so that they make `pattern` into `term`, if that can be done."""
    if pattern.symbol is VARIABLE:
        return bindings.setdefault(pattern, term) is term
    if pattern.symbol is not term.symbol or pattern.size > term.size:
        return False
    for inner, target in zip(pattern.arguments, term.arguments, strict=True):  # noqa: SIM110
        if not match(inner, target, bindings):
            return False
    return True


def unify(first: Term, second: Term) -> Bindings | None:
    """The most general bindings that make two terms one."""
    bindings: Bindings = {}
    pairs = [(first, second)]
    while pairs:
        left, right = pairs.pop()
        left, right = bindings.get(left, left), bindings.get(right, right)
        if left is right:
            continue
        if right.symbol is VARIABLE:
            left, right = right, left
        if left.symbol is VARIABLE:
            value = substitute(right, bindings) if bindings else right
            if value.variables & left.variables:
                return None
            for bound, old in bindings.items():
                if old.variables & left.variables:
                    bindings[bound] = substitute(old, {left: value})
            bindings[left] = value
        elif left.symbol is right.symbol:
            pairs += zip(left.arguments, right.arguments, strict=True)
        else:
            return None
    return bindings
