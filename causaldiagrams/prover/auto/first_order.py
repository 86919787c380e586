"""First-order terms. Equal terms are one object, so they compare and hash by identity.

A term's depth is limited where it is made, which bounds every recursion on terms.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TypeAlias

from causaldiagrams.diagram import Label, Type

DEEPEST = 128
LARGEST = 2_000
EVERY_VARIABLE = -1  # as a bit set
COUNT_BITS = LARGEST.bit_length() + 2  # for how often a variable occurs in two terms, and a spare bit
COUNT_MASK = (1 << COUNT_BITS) - 1

Path: TypeAlias = tuple[int, ...]  # which argument to enter, from the root down
Bindings: TypeAlias = dict["Term", "Term"]


class TooLarge(Exception):
    """A term would be too deep or too long to be of use."""


class Symbol:
    """One output of a deterministic box or, with no `generator`, a given wire. Call it to make a term.

    A constant with a `meaning` is just a name for that term.
    """

    __slots__ = ("cod", "dom", "generator", "meaning", "port", "terms")

    def __init__(self, dom: Type, cod: str, generator: Label | None = None, port: int = 0) -> None:
        self.dom, self.cod, self.generator, self.port = dom, cod, generator, port
        self.meaning: Term | None = None
        self.terms: dict[tuple[Term, ...], Term] = {}

    def __call__(self, *arguments: Term) -> Term:
        return self.terms.get(arguments) or Term(self, arguments)


VARIABLE = Symbol((), "")


class Term:
    """A symbol with arguments. `variables` has a bit for each variable inside, whose place types it.

    `reduct` and `checked` are the notes of the one `Rewriter` that works on these symbols.
    """

    __slots__ = ("arguments", "checked", "depth", "reduct", "size", "symbol", "variables")

    def __init__(self, symbol: Symbol, arguments: tuple[Term, ...]) -> None:
        size, depth, variables = 1, 0, 0
        for argument in arguments:
            size += argument.size
            variables |= argument.variables
            if argument.depth > depth:
                depth = argument.depth
        if depth >= DEEPEST or size > LARGEST:
            raise TooLarge
        self.symbol = symbol
        self.arguments = arguments
        self.size: int = size
        self.depth: int = depth + 1
        self.variables: int = variables
        self.reduct: Term | None = None  # what it has been rewritten to
        self.checked = -1  # the number of rules under which it is known to be normal
        symbol.terms[arguments] = self


@cache
def variable(index: int) -> Term:
    term = Term(VARIABLE, ())
    term.variables, term.checked = 1 << index, sys.maxsize
    return term


class Occurrences(dict[Term, int]):
    """For each term, how often each variable occurs in it, as one number with `COUNT_BITS` for each."""

    def __missing__(self, term: Term) -> int:
        if term.symbol is VARIABLE:
            self[term] = 1 << COUNT_BITS * (term.variables.bit_length() - 1)
        else:
            self[term] = sum([self[argument] for argument in term.arguments])
        return self[term]


def subterms(term: Term) -> Iterator[tuple[Path, Term]]:
    """Each subterm with its place, from left to right and outermost first."""
    stack: list[tuple[Path, Term]] = [((), term)]
    while stack:
        path, subterm = stack.pop()
        yield path, subterm
        for index in reversed(range(len(subterm.arguments))):
            stack.append(((*path, index), subterm.arguments[index]))


def typed_variables(term: Term, wire: str) -> dict[Term, str]:
    """The variables of a term of type `wire`, in order of appearance, with their types."""
    found, stack = {}, [(term, wire)]
    while stack:
        term, wire = stack.pop()
        if term.symbol is VARIABLE:
            found[term] = wire
        elif term.variables:
            stack += zip(term.arguments[::-1], term.symbol.dom[::-1], strict=True)
    return found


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


def substitute(term: Term, bindings: Mapping[Term, Term], bound: int = EVERY_VARIABLE) -> Term:
    """The term with its variables in the bit set `bound` replaced. This is the prover's innermost loop."""
    if not term.variables & bound:
        return term
    arguments = term.arguments
    if len(arguments) == 2:
        left, right = arguments
        if left.variables & bound:
            left = substitute(left, bindings, bound) if left.arguments else bindings[left]
        if right.variables & bound:
            right = substitute(right, bindings, bound) if right.arguments else bindings[right]
        arguments = left, right
    elif len(arguments) == 1:
        arguments = (substitute(arguments[0], bindings, bound),)
    elif arguments:
        arguments = tuple([substitute(argument, bindings, bound) for argument in arguments])
    else:
        return bindings[term]
    return term.symbol.terms.get(arguments) or Term(term.symbol, arguments)


def renumbered(lhs: Term, rhs: Term) -> tuple[Term, Term]:
    """The equation with its variables numbered in order of appearance."""
    found = typed_variables(lhs, "") | typed_variables(rhs, "")
    names = {old: variable(index) for index, old in enumerate(found)}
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


def unify(first: Term, second: Term) -> tuple[Bindings, int] | None:
    """The most general bindings that make two terms of one symbol the same, and the bit set of those bound.

    Given the choice, it binds the variables of `first`.
    """
    bindings: Bindings = {}
    bound = used = 0  # `used` has the variables in the bindings' values
    lefts, rights = [*first.arguments], [*second.arguments]
    while lefts:
        left, right = lefts.pop(), rights.pop()
        if left in bindings:
            left = bindings[left]
        if right in bindings:
            right = bindings[right]
        if left is right:
            continue
        if left.symbol is not VARIABLE:
            if left.symbol is right.symbol:
                lefts += left.arguments
                rights += right.arguments
                continue
            if right.symbol is not VARIABLE:
                return None
            left, right = right, left
        bit = left.variables
        if right.variables & bound and not right.variables & bit:
            right = substitute(right, bindings, bound)
        if right.variables & bit:
            return None
        bindings[left] = right
        if used & bit:
            for name, old in bindings.items():
                if old.variables & bit:
                    bindings[name] = substitute(old, bindings, bit)
        bound |= bit
        used |= right.variables
    return bindings, bound
