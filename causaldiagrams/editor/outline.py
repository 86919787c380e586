"""The outline of a file: what each statement declares."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.elaborate.sorts import names_declared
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
    if keyword is None:
        return
    variables = statement.variables if isinstance(statement, s.DagDeclaration) else ()
    for name in names_declared(statement):
        children = [OutlineEntry(variable, None, variable.place, variable.place) for variable in variables]
        yield OutlineEntry(name, keyword, located.place, last_place(located), children)
