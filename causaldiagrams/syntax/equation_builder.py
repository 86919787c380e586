"""Builds axioms and theorems. `under` and `independent` become terms, so each is still an equation."""

from __future__ import annotations

from collections.abc import Sequence

from lark import Token

from causaldiagrams.causal.query import Item
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.reading import fault, name_of, place_of


def sides_under(source: s.Term | None, sides: Sequence[s.Term]) -> tuple[s.Term, s.Term]:
    lhs, rhs = sides
    if isinstance(lhs, s.IndependenceSide):
        _refuse_source(source, "independent")
    return _under(source, lhs), _under(source, rhs)


def independence_sides(
    word: Token, left: s.Names, right: s.Names, given: Sequence[Item] = ()
) -> list[s.Term]:
    return [
        s.IndependenceSide(left, right, given, is_factored, place_of(word)) for is_factored in (False, True)
    ]


def theorem(
    _: Token, name: Token, dag: s.Name | None, source: s.Term | None, first: s.Term, *steps: s.Step
) -> s.Theorem:
    if source is not None:
        steps = tuple([step._replace(term=step.term and _under(source, step.term)) for step in steps])
    return s.Theorem(name_of(name), dag, _under(source, first), steps)


def independence_theorem(
    _: Token,
    name: Token,
    dag: s.Name | None,
    source: s.Term | None,
    sides: Sequence[s.Term],
    tactic: s.Tactic | None,
) -> s.Theorem:
    lhs, rhs = sides_under(source, sides)
    return s.Theorem(name_of(name), dag, lhs, [s.Step(rhs, tactic, rhs.place)])


def full_axiom(
    _: Token, name: Token, dag: s.Name | None, source: s.Term | None, word: Token, term: s.Term
) -> s.FullAxiom:
    _refuse_source(source, word)
    return s.FullAxiom(name_of(name), dag, term)


def positive_axiom(
    _: Token, name: Token, within: s.Name | None, source: s.Term | None, word: Token, dag: Token
) -> s.PositiveAxiom:
    _refuse_source(source, word)
    if within and within.text != name_of(dag).text:
        fault(
            f"this axiom is about `{name_of(dag).text}`, not `{within.text}`", within.place, "leave out `in`"
        )
    return s.PositiveAxiom(name_of(name), name_of(dag))


def _under(source: s.Term | None, term: s.Term) -> s.Term:
    return term if source is None else s.Under(source, term, term.place)


def _refuse_source(source: s.Term | None, word: str) -> None:
    if source is not None:
        fault(f"`{word}` takes no `under`", source.place)
