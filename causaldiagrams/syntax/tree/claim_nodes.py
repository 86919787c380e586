"""The syntax of `assert`, `eval` and `identify`."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.causal.query import Item
from causaldiagrams.syntax.tree.term_nodes import Name, Names, Number, Term


class Comparison(NamedTuple):
    left: Term
    operator: str  # = != < <= > >=
    right: Term


class Relation(NamedTuple):
    """`predicate(left ; right | given)`."""

    predicate: Name
    left: Names
    right: Names
    given: Sequence[Item]


class Triple(NamedTuple):
    """`predicate(first ; second ; third | given)`."""

    predicate: Name
    first: Names
    second: Names
    third: Names
    given: Names = ()


class PropertyOfNames(NamedTuple):
    predicate: Name
    names: Names


class PropertyOfTerm(NamedTuple):
    predicate: Name
    term: Term
    sources: Sequence[Term] = ()


class Assertion(NamedTuple):
    negated: bool
    claim: Comparison | Relation | Triple | PropertyOfNames | PropertyOfTerm
    tolerance: Term | None
    level: Number | None  # of a statistical test
    within: Name | None


class Evaluate(NamedTuple):
    term: Term
    within: Name | None
    interval: Number | None = None  # the level of confidence


class Identify(NamedTuple):
    term: Term
    within: Name | None
    sources: Sequence[Term] = ()


ClaimStatement: TypeAlias = Assertion | Evaluate | Identify
