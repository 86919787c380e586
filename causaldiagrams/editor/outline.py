"""The outline of a file: what each statement declares."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.keywords import KIND_WORDS
from causaldiagrams.syntax.lexer import code_and_names, last_place


@dataclass
class OutlineEntry:
    """A name that the text from `first` to `last` declares. A variable of a DAG has no `keyword`."""

    name: s.Name
    keyword: str | None
    first: Place
    last: Place
    children: list[OutlineEntry] = field(default_factory=list)


def outline(analysis: Analysis) -> list[OutlineEntry]:
    """What a `theory` declares is listed under it, and so are the variables of a DAG."""
    symbols: list[OutlineEntry] = []
    theories: list[OutlineEntry] = []  # those that are open
    for located in analysis.own_statements:
        for theory in theories:
            theory.last = last_place(located)
        siblings = theories[-1].children if theories else symbols
        siblings += _symbols(located)
        if isinstance(located.statement, s.OpenTheory):
            theories.append(siblings[-1])
        elif isinstance(located.statement, s.CloseTheory) and theories:
            theories.pop()
    return symbols


def _symbols(located: s.Located) -> Iterator[OutlineEntry]:
    statement = located.statement
    _, words = code_and_names(located.text)  # none, in a Chyp file
    keyword = next((word for word in words if word not in KIND_WORDS), None)
    variables = statement.variables if isinstance(statement, s.DagDeclaration) else ()
    for name in _declared_names(statement) if keyword else ():
        children = [OutlineEntry(variable, None, variable.place, variable.place) for variable in variables]
        yield OutlineEntry(name, keyword, located.place, last_place(located), children)


def _declared_names(statement: s.Statement) -> s.Names:
    if isinstance(statement, s.Types | s.Generators):
        return statement.names
    if isinstance(statement, s.Use):
        return [statement.alias or statement.theory]
    name = getattr(statement, "name", None)
    return [name] if name else []
