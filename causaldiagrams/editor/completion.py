"""The names, keywords and mechanisms that fit at the cursor."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from causaldiagrams.base.errors import Place
from causaldiagrams.base.names import plain_name, quote
from causaldiagrams.diagram import Diagram, Generator, show_arrow
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.editor.expected import LocalSort
from causaldiagrams.elaborate.scope import Definition
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import TokenSort


class Completion(NamedTuple):
    """`text` is to replace what is `typed`, and is offered while that matches `filter_text`."""

    text: str
    sort: Sort | LocalSort
    detail: str | None
    typed: Place
    filter_text: str


def completions(cursor: Cursor) -> list[Completion]:
    """The nearest names come first, and keywords last."""
    token, place = cursor.token, cursor.place
    if token and token.sort in (TokenSort.COMMENT, TokenSort.PATH) and token.place.column < place.column:
        return []
    start = token.place if token and token.is_word else place
    typed = start._replace(length=place.column - start.column)
    in_backticks = bool(token and token.text[0] == "`")
    found: dict[str, Completion] = {}
    for text, sort, detail in _candidates(cursor):
        filter_text = text if in_backticks else text.strip("`")
        found.setdefault(text, Completion(text, sort, detail, typed, filter_text))
    return list(found.values())


def _candidates(cursor: Cursor) -> Iterator[tuple[str, Sort | LocalSort, str | None]]:
    expected = cursor.expected
    in_dag = isinstance(cursor.located.statement, s.DagDeclaration)  # which uses its own variables
    scope = cursor.scope if in_dag else cursor.analysis.scope_before(max(cursor.index, 0))
    outcomes = False
    for sort, name in cursor.locals():
        outcomes |= sort == LocalSort.OUTCOME
        is_number = not name.quoted and not plain_name().fullmatch(name.text)
        yield name.text if is_number else quote(name.text), sort, sort
    if expected.variable and not outcomes:
        yield from ((outcome, LocalSort.OUTCOME, LocalSort.OUTCOME) for outcome in ("true", "false"))
    for space in scope.namespaces:
        for text, (declared, _) in space.declarations.items():
            if declared in expected.sorts:
                yield quote(text), declared, _detail(declared, space.meanings[text])
    for entry in cursor.of_theories():
        yield quote(entry.name), entry.sort, _detail(entry.sort, entry.meaning)
    if Sort.GENERATOR in expected.sorts:
        dags = list(scope.dags())
        named = {token.name for token in cursor.tokens}
        for dag in [dag for dag in dags if dag.name in named] or dags:
            implicit = dag.name if len(dags) == 1 or _is_within(cursor, dag.name) else ""
            for mechanism in map(dag.mechanism, dag.variables):
                arrow = show_arrow(mechanism.dom, mechanism.cod)
                yield show_label(mechanism, implicit), LocalSort.MECHANISM, arrow
    yield from ((word, LocalSort.KEYWORD, None) for word in expected.words)


def _is_within(cursor: Cursor, dag: str) -> bool:
    return any(word.text in ("in", "of") and name.name == dag for word, name in pairwise(cursor.tokens))


def _detail(sort: str, meaning: object) -> str:
    if isinstance(meaning, Generator | Diagram):
        return show_arrow(meaning.dom, meaning.cod)
    return meaning.listed_parameters if isinstance(meaning, Definition) else sort
