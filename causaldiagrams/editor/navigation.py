"""Where a name is declared, and the outline of a file."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol.types import DocumentSymbol, Location, SymbolInformation, SymbolKind

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.cursor import Cursor, Local
from causaldiagrams.editor.lsp.capabilities import Abilities
from causaldiagrams.editor.positions import Lines
from causaldiagrams.editor.tokens import last_place
from causaldiagrams.elaborate.declared import Declared
from causaldiagrams.syntax import tree as s

_SYMBOLS: dict[type, tuple[str, SymbolKind]] = {
    s.Types: ("type", SymbolKind.Class),
    s.TypeAbbreviation: ("type", SymbolKind.Class),
    s.Generators: ("gen", SymbolKind.Function),
    s.Let: ("let", SymbolKind.Function),
    s.DagDeclaration: ("dag", SymbolKind.Struct),
    s.Axiom: ("axiom", SymbolKind.Constant),
    s.Theorem: ("theorem", SymbolKind.Property),
    s.Refute: ("refute", SymbolKind.Property),
    s.OpenTheory: ("theory", SymbolKind.Namespace),
    s.Use: ("use", SymbolKind.Namespace),
    s.ModelDeclaration: ("model", SymbolKind.Object),
    s.ChangedModel: ("model", SymbolKind.Object),
    s.DataModel: ("model", SymbolKind.Object),
    s.InstrumentDeclaration: ("instrument", SymbolKind.Object),
    s.MorphismDeclaration: ("morphism", SymbolKind.Operator),
}


def definition(cursor: Cursor) -> Place | None:
    statement = cursor.located.statement
    if cursor.token and cursor.token.sort == "path" and isinstance(statement, s.Import | s.DataModel):
        return Place(s.beside_its_file(statement.path), length=0)
    found = cursor.meaning()
    if isinstance(found, Local):
        return found.name.place
    if found and found.sort == "variable":
        return _in_named_dag(cursor, found.name) or found.place
    return found.place if found else None


def _in_named_dag(cursor: Cursor, variable: str) -> Place | None:
    """DAGs share their variables' types, so the first to have a variable need not be the one meant."""
    scope = cursor.scope
    for token in [*reversed(cursor.before), *cursor.tokens]:
        meaning = scope.objects.meanings.get(token.name)
        dag = meaning.dag if isinstance(meaning, Declared) else meaning
        if dag and (declaration := scope.objects.declarations.get(dag.name)):
            for statement, _, _ in cursor.analysis.statements.get(declaration.place.file, []):
                if isinstance(statement, s.DagDeclaration) and statement.name.place == declaration.place:
                    return next((name.place for name in statement.variables if name.text == variable), None)
    return None


def outline(analysis: Analysis, lines: Lines, abilities: Abilities) -> list[DocumentSymbol]:
    """What a `theory` declares is listed under it, and so are the variables of a DAG."""
    symbols: list[DocumentSymbol] = []
    theories: list[tuple[DocumentSymbol, list[DocumentSymbol]]] = []  # each open one, and its siblings
    for located in analysis.own_statements:
        for theory, _ in theories:
            theory.range.end = lines.range(last_place(located)).end
        symbols += _symbols(located, lines, abilities)
        if isinstance(located.statement, s.OpenTheory):
            theories.append((symbols[-1], symbols))
            symbols[-1].children = symbols = []
        elif isinstance(located.statement, s.CloseTheory) and theories:
            symbols = theories.pop()[1]
    return theories[0][1] if theories else symbols


def flattened(symbols: list[DocumentSymbol], uri: str) -> list[SymbolInformation]:
    """An outline as one list, in which each entry names the one that it is under."""
    flat = []
    waiting: list[tuple[DocumentSymbol, str | None]] = [(symbol, None) for symbol in reversed(symbols)]
    while waiting:
        symbol, container = waiting.pop()
        where = Location(uri, symbol.range)
        flat.append(SymbolInformation(where, symbol.name, symbol.kind, container_name=container))
        waiting += [(child, symbol.name) for child in reversed(symbol.children or ())]
    return flat


def _symbols(located: s.Located, lines: Lines, abilities: Abilities) -> Iterator[DocumentSymbol]:
    statement = located.statement
    if type(statement) not in _SYMBOLS or not located.text:
        return
    keyword, kind = _SYMBOLS[type(statement)]
    kind = abilities.symbol_kind(kind)
    variables = [
        DocumentSymbol(name.text, SymbolKind.Variable, lines.range(name.place), lines.range(name.place))
        for name in (statement.variables if isinstance(statement, s.DagDeclaration) else ())
    ]
    for name in _declared_names(statement):
        whole = lines.range(located.place, last_place(located))
        yield DocumentSymbol(name.text, kind, whole, lines.range(name.place), keyword, children=variables)


def _declared_names(statement: s.Statement) -> s.Names:
    if isinstance(statement, s.Types | s.Generators):
        return statement.names
    if isinstance(statement, s.Use):
        return [statement.alias or statement.theory]
    return [field for field in statement if isinstance(field, s.Name)][:1]
