"""Completions and outlines in the protocol's own types."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types as lsp
from lsprotocol.types import CompletionItemKind, SymbolKind

from causaldiagrams.editor.completion import Completion
from causaldiagrams.editor.expected import LocalSort
from causaldiagrams.editor.lsp.capabilities import Abilities
from causaldiagrams.editor.lsp.positions import Lines
from causaldiagrams.editor.outline import OutlineEntry
from causaldiagrams.elaborate.sorts import EQUATION_SORTS, Sort

_COMPLETION_KINDS: dict[Sort | LocalSort, CompletionItemKind] = {
    **dict.fromkeys(
        (Sort.GENERATOR, Sort.LET, LocalSort.DEFINITION, LocalSort.MECHANISM), CompletionItemKind.Function
    ),
    **dict.fromkeys(EQUATION_SORTS, CompletionItemKind.Reference),
    **dict.fromkeys((Sort.TYPE, Sort.ABBREVIATION), CompletionItemKind.Class),
    **dict.fromkeys((Sort.VARIABLE, LocalSort.WIRE), CompletionItemKind.Variable),
    LocalSort.PARAMETER: CompletionItemKind.Constant,
    LocalSort.OUTCOME: CompletionItemKind.EnumMember,
    LocalSort.KEYWORD: CompletionItemKind.Keyword,
}
_SYMBOL_KINDS = {
    **dict.fromkeys(("gen", "let"), SymbolKind.Function),
    **dict.fromkeys(("theorem", "refute"), SymbolKind.Property),
    **dict.fromkeys(("theory", "use"), SymbolKind.Namespace),
    "type": SymbolKind.Class,
    "dag": SymbolKind.Struct,
    "axiom": SymbolKind.Constant,
    "morphism": SymbolKind.Operator,
}


def completion_items(
    found: Sequence[Completion], lines: Lines, abilities: Abilities
) -> list[lsp.CompletionItem]:
    return [
        lsp.CompletionItem(
            text,
            kind=abilities.completion_kind(_COMPLETION_KINDS.get(sort, CompletionItemKind.Module)),
            detail=detail,
            sort_text=f"{rank:06}",
            filter_text=filter_text,
            text_edit=lsp.TextEdit(lines.range(typed), text),
        )
        for rank, (text, sort, detail, typed, filter_text) in enumerate(found)
    ]


def document_symbols(
    symbols: Sequence[OutlineEntry], lines: Lines, abilities: Abilities
) -> list[lsp.DocumentSymbol]:
    outermost: list[lsp.DocumentSymbol] = []
    waiting = [(symbol, outermost) for symbol in reversed(symbols)]
    while waiting:
        symbol, siblings = waiting.pop()
        name, keyword = symbol.name, symbol.keyword
        kind = _SYMBOL_KINDS.get(keyword, SymbolKind.Object) if keyword else SymbolKind.Variable
        whole, selected = lines.range(symbol.first, symbol.last), lines.range(name.place)
        children: list[lsp.DocumentSymbol] = []
        siblings.append(
            lsp.DocumentSymbol(
                name.text, abilities.symbol_kind(kind), whole, selected, keyword, children=children
            )
        )
        waiting += [(child, children) for child in reversed(symbol.children)]
    return outermost


def flattened(symbols: list[lsp.DocumentSymbol], uri: str) -> list[lsp.SymbolInformation]:
    """An outline as one list, in which each entry names the one that it is under."""
    flat = []
    waiting: list[tuple[lsp.DocumentSymbol, str | None]] = [(symbol, None) for symbol in reversed(symbols)]
    while waiting:
        symbol, container = waiting.pop()
        where = lsp.Location(uri, symbol.range)
        flat.append(lsp.SymbolInformation(where, symbol.name, symbol.kind, container_name=container))
        waiting += [(child, symbol.name) for child in reversed(symbol.children or ())]
    return flat
