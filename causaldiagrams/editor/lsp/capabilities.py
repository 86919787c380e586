"""What the client says that it can take. Where it is silent, it gets what the protocol had at first."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from lsprotocol import types as lsp

_FIRST_KINDS = range(1, 19)  # of symbols, and of completions
_OLDER_SYMBOLS = {
    lsp.SymbolKind.Struct: lsp.SymbolKind.Class,
    lsp.SymbolKind.Operator: lsp.SymbolKind.Function,
}


class Abilities(NamedTuple):
    markdown: bool
    related_information: bool
    nested_symbols: bool
    symbol_kinds: Collection[int]
    completion_kinds: Collection[int]
    action_literals: bool
    applies_edits: bool
    versioned_edits: bool

    def symbol_kind(self, kind: lsp.SymbolKind) -> lsp.SymbolKind:
        return kind if kind in self.symbol_kinds else _OLDER_SYMBOLS.get(kind, lsp.SymbolKind.Variable)

    def completion_kind(self, kind: lsp.CompletionItemKind) -> lsp.CompletionItemKind:
        return kind if kind in self.completion_kinds else lsp.CompletionItemKind.Value


def abilities_of(client: lsp.ClientCapabilities) -> Abilities:
    def declared(field: str) -> Any:
        found: object = client
        for name in field.split("."):
            found = getattr(found, name, None)
        return found

    def has(field: str) -> bool:
        return bool(declared(field))

    def kinds(field: str) -> Collection[int]:
        return declared(f"text_document.{field}.value_set") or _FIRST_KINDS

    preferred, *_ = declared("text_document.hover.content_format") or [None]
    return Abilities(
        markdown=preferred == lsp.MarkupKind.Markdown,
        related_information=has("text_document.publish_diagnostics.related_information"),
        nested_symbols=has("text_document.document_symbol.hierarchical_document_symbol_support"),
        symbol_kinds=kinds("document_symbol.symbol_kind"),
        completion_kinds=kinds("completion.completion_item_kind"),
        action_literals=has("text_document.code_action.code_action_literal_support"),
        applies_edits=has("workspace.apply_edit"),
        versioned_edits=has("workspace.workspace_edit.document_changes"),
    )
