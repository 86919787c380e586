"""Where a name is declared."""

from __future__ import annotations

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.cursor import Cursor, LocalName
from causaldiagrams.elaborate.scope import dag_behind
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import TokenSort


def definition(cursor: Cursor) -> Place | None:
    statement = cursor.located.statement
    if cursor.token and cursor.token.sort is TokenSort.PATH and isinstance(statement, s.Import | s.DataModel):
        return Place(s.beside_its_file(statement.path), length=0)
    found = cursor.meaning()
    if isinstance(found, LocalName):
        return found.name.place
    if found and found.sort == Sort.VARIABLE:
        return _in_named_dag(cursor, found.name) or found.place
    return found.place if found else None


def _in_named_dag(cursor: Cursor, variable: str) -> Place | None:
    """DAGs share their variables' types, so the first to have a variable need not be the one meant."""
    scope = cursor.scope
    for token in [*reversed(cursor.before), *cursor.tokens]:
        meaning = scope.objects.meanings.get(token.name)
        dag = meaning and dag_behind(meaning)
        if dag and (declaration := scope.objects.declarations.get(dag.name)):
            for statement, _, _ in cursor.analysis.statements.get(declaration.place.file, []):
                if isinstance(statement, s.DagDeclaration) and statement.name.place == declaration.place:
                    return next((name.place for name in statement.variables if name.text == variable), None)
    return None
