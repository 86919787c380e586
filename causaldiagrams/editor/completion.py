"""The names, keywords and mechanisms that fit at the cursor."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol.types import CompletionItem, TextEdit
from lsprotocol.types import CompletionItemKind as Kind

from causaldiagrams.base.names import PLAIN_NAME, quote
from causaldiagrams.diagram import Diagram, Generator, show_type
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.editor.dependencies import namespaces
from causaldiagrams.editor.lsp.capabilities import Abilities
from causaldiagrams.editor.positions import Lines
from causaldiagrams.syntax import tree as s

_KINDS = {
    "generator": Kind.Function,
    "`let`": Kind.Function,
    "axiom": Kind.Reference,
    "theorem": Kind.Reference,
    "type": Kind.Class,
    "type abbreviation": Kind.Class,
    "variable": Kind.Variable,
    "wire": Kind.Variable,
    "parameter": Kind.Constant,
    "outcome": Kind.EnumMember,
}


def completions(cursor: Cursor, lines: Lines, abilities: Abilities) -> list[CompletionItem]:
    token, place = cursor.token, cursor.place
    if token and token.sort in ("comment", "path") and token.place.column < place.column:
        return []
    start = token.place if token and token.sort == "name" else place
    typed = lines.range(start._replace(length=place.column - start.column))
    in_backticks = bool(token and token.text[0] == "`")
    items: dict[str, CompletionItem] = {}
    for text, kind, detail in _candidates(cursor):
        if text not in items:
            items[text] = CompletionItem(
                text,
                kind=abilities.completion_kind(kind),
                detail=detail,
                sort_text=f"{len(items):06}",
                filter_text=text if in_backticks else text.strip("`"),
                text_edit=TextEdit(typed, text),
            )
    return list(items.values())


def _candidates(cursor: Cursor) -> Iterator[tuple[str, Kind, str | None]]:
    role = cursor.role
    in_dag = isinstance(cursor.located.statement, s.DagDeclaration)  # which uses its own variables
    scope = cursor.scope if in_dag else cursor.analysis.scope_before(max(cursor.index, 0))
    outcomes = False
    for sort, name in cursor.locals():
        outcomes |= sort == "outcome"
        is_number = not name.quoted and not PLAIN_NAME.fullmatch(name.text)
        yield name.text if is_number else quote(name.text), _KINDS[sort], sort
    if role.variable and not outcomes:
        yield from ((outcome, Kind.EnumMember, "outcome") for outcome in ("true", "false"))
    for space in namespaces(scope):
        for text, (sort, _) in space.declarations.items():
            if sort in role.sorts:
                yield quote(text), _KINDS.get(sort, Kind.Module), _detail(sort, space.meanings[text])
    if "generator" in role.sorts:
        dags = list(scope.dags())
        named = {token.name for token in cursor.tokens}
        for dag in [dag for dag in dags if dag.name in named] or dags:
            implicit = dag.name if len(dags) == 1 or _is_within(cursor, dag.name) else ""
            for mechanism in map(dag.mechanism, dag.variables):
                yield show_label(mechanism, implicit), Kind.Function, _detail("mechanism", mechanism)
    yield from ((word, Kind.Keyword, None) for word in role.words)


def _is_within(cursor: Cursor, dag: str) -> bool:
    pairs = zip(cursor.tokens, cursor.tokens[1:], strict=False)
    return any(word.text in ("in", "of") and name.name == dag for word, name in pairs)


def _detail(sort: str, meaning: object) -> str:
    if isinstance(meaning, Generator | Diagram):
        return f"{show_type(meaning.dom)} -> {show_type(meaning.cod)}"
    return sort
