"""Answers an editor's requests, on a thread of its own, since the checker needs the main thread."""

from __future__ import annotations

import asyncio
import gc
import os
import re
import sys
from base64 import b64encode
from contextlib import suppress
from functools import cached_property
from threading import Thread
from typing import NoReturn

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from causaldiagrams import __version__
from causaldiagrams.base.errors import InputError
from causaldiagrams.editor import actions, completion, diagnostics, hover, navigation, outline
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.editor.lsp import conversions
from causaldiagrams.editor.lsp.capabilities import Abilities, abilities_of
from causaldiagrams.editor.lsp.checker import Checker
from causaldiagrams.editor.lsp.documents import Documents
from causaldiagrams.editor.lsp.lifecycle import Lifecycle
from causaldiagrams.editor.lsp.positions import Lines
from causaldiagrams.views.pictures import Illustrator

# In seconds.
_BURST = 0.003  # edits that come closer together than this are read as one
_GRACE = 0.03  # for the checker to finish, before claims are shown as pending
_POLL = 0.3  # between looks at the files that are read but not open

_APPLY = "ctheory.apply"  # the command that stands for a code action, where the client takes only commands


class Server(LanguageServer):
    protocol: Lifecycle

    def __init__(self) -> None:
        # Whole texts, since pygls would apply a partial edit to the wrong line after a form feed or U+2028.
        super().__init__("ctheory", __version__, lsp.TextDocumentSyncKind.Full, protocol_cls=Lifecycle)
        self.checker = Checker(self._report)
        self.shows_pictures = True
        self._assigned: dict[str, Analysis] = {}
        self._published: dict[str, object] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._is_checking = False
        self._modules = 0  # how many were loaded at the last collection

    @property
    def exit_status(self) -> int:
        return 0 if self.protocol.is_shut_down else 1

    @cached_property
    def abilities(self) -> Abilities:
        return abilities_of(self.client_capabilities)

    @cached_property
    def documents(self) -> Documents:
        return Documents(self.workspace)

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.get_running_loop()

    def edited(self) -> None:
        self.checker.assign([])
        self._is_checking = False
        self._refresh_in(_BURST)

    def closed(self, uri: str) -> None:
        self._published.pop(uri, None)
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        self.edited()

    def cursor(self, uri: str, position: lsp.Position) -> tuple[Cursor, Lines] | None:
        if not (analysis := self.documents.analysis(uri)):
            return None
        lines = self.documents.lines(analysis.text)
        return Cursor(analysis, lines.place(analysis.path, position)), lines

    def _refresh_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(seconds, self._refresh)

    def _refresh(self) -> None:
        self._refresh_in(_POLL)
        analyses = self.documents.analyses()
        if analyses == self._assigned and self._is_checking:
            return
        self._assigned, self._is_checking = analyses, True
        self.checker.assign(list(analyses.values()))
        for analysis in analyses.values():
            self.loop.call_later(_GRACE, self._publish, analysis)

    def _collect_garbage(self) -> None:
        """Free old readings between keystrokes, and keep what libraries hold out of later collections."""
        gc.collect()
        if len(sys.modules) > self._modules:
            self._modules = len(sys.modules)
            gc.freeze()

    def _report(self, analysis: Analysis) -> None:
        self.loop.call_soon_threadsafe(self._publish, analysis)

    def _publish(self, analysis: Analysis) -> None:
        uri = next((uri for uri, assigned in self._assigned.items() if assigned is analysis), None)
        if not uri or self.protocol.is_shut_down or not self.documents.is_current(uri, analysis):
            return
        version, problems = _version(self, uri), diagnostics.problems(analysis)
        if self._published.get(uri) != (version, problems):
            self._published[uri] = version, problems
            lines = self.documents.lines(analysis.text)
            found = [self._diagnostic(problem, uri, lines) for problem in problems]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, version))
            if all(problem.message != diagnostics.PENDING for problem in problems):
                self.loop.call_later(_BURST, self._collect_garbage)

    def _diagnostic(self, problem: diagnostics.Diagnostic, uri: str, lines: Lines) -> lsp.Diagnostic:
        first, last, severity, message, source = problem
        level = lsp.DiagnosticSeverity[severity.title()]
        diagnostic = lsp.Diagnostic(lines.range(first, last), message, level, source="ctheory")
        if source and self.abilities.related_information:
            where = self.documents.location(source, uri)
            diagnostic.related_information = [lsp.DiagnosticRelatedInformation(where, "here")]
        return diagnostic


def _initialize(server: Server, params: lsp.InitializeParams) -> None:
    options = params.initialization_options
    server.shows_pictures = not isinstance(options, dict) or options.get("pictures", True)


def _hover(server: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    found = server.cursor(params.text_document.uri, params.position)
    if not found or not (notes := hover.notes(found[0])):
        return None
    if not server.abilities.markdown:
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, "\n\n".join(n.text for n in notes)))
    blocks = [_code_block(note.text) for note in notes]
    illustrator = Illustrator(found[0].scope)
    with suppress(InputError):  # past a limit of drawing
        for note in notes:
            if server.shows_pictures and (figure := hover.small_figure(note.subject, illustrator)):
                svg = b64encode(figure.svg().encode()).decode()
                blocks.append(f"![picture](data:image/svg+xml;base64,{svg})")
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(blocks)))


def _code_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}ctheory\n{text}\n{fence}"


def _definition(server: Server, params: lsp.DefinitionParams) -> lsp.Location | None:
    found = server.cursor(params.text_document.uri, params.position)
    place = navigation.definition(found[0]) if found else None
    return server.documents.location(place, params.text_document.uri) if place else None


def _completion(server: Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    found = server.cursor(params.text_document.uri, params.position)
    if not found:
        return []
    cursor, lines = found
    return conversions.completion_items(completion.completions(cursor), lines, server.abilities)


def _outline(
    server: Server, params: lsp.DocumentSymbolParams
) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    uri = params.text_document.uri
    if not (analysis := server.documents.analysis(uri)):
        return []
    lines = server.documents.lines(analysis.text)
    symbols = conversions.document_symbols(outline.outline(analysis), lines, server.abilities)
    return symbols if server.abilities.nested_symbols else conversions.flattened(symbols, uri)


async def _code_actions(server: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
    """Waits for the theorem's verdict, unless the text changes first."""
    uri, selected, only = params.text_document.uri, params.range, params.context.only
    is_wanted = not only or lsp.CodeActionKind.QuickFix in only or lsp.CodeActionKind.Empty in only
    if not is_wanted or not (server.abilities.action_literals or server.abilities.applies_edits):
        return []
    if not (found := server.cursor(uri, selected.start)):
        return []
    cursor, lines = found
    analysis = cursor.analysis
    check = analysis.check_at(cursor.located.place)
    if not check or not actions.open_steps(cursor.located.statement):
        return []
    while not (verdict := analysis.verdict(check)) and server.documents.is_current(uri, analysis):
        await asyncio.sleep(_GRACE)
    if not verdict or verdict.result is None or not server.documents.is_current(uri, analysis):
        return []
    numbers = range(selected.start.line + 1, selected.end.line + 2)
    offered: list[lsp.CodeAction | lsp.Command] = []
    for title, edits in actions.actions(check, verdict.result, numbers):
        changes = [lsp.TextEdit(lines.range(first, last), text) for first, last, text in edits]
        if server.abilities.action_literals:
            edit = _workspace_edit(server, uri, changes)
            offered.append(lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, edit=edit))
        else:
            offered.append(lsp.Command(title, _APPLY, arguments=[uri, _version(server, uri), changes]))
    return offered


async def _apply(server: Server, uri: str, version: int, changes: list[lsp.TextEdit]) -> None:
    if version != _version(server, uri):
        raise JsonRpcException(
            "the text has changed since this was offered", lsp.LSPErrorCodes.ContentModified
        )
    edit = _workspace_edit(server, uri, changes)
    await server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit))


def _workspace_edit(server: Server, uri: str, changes: list[lsp.TextEdit]) -> lsp.WorkspaceEdit:
    if not server.abilities.versioned_edits:
        return lsp.WorkspaceEdit({uri: changes})
    document = lsp.OptionalVersionedTextDocumentIdentifier(uri, _version(server, uri))
    return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(document, changes)])


def _version(server: Server, uri: str) -> int | None:
    return server.workspace.get_text_document(uri).version


def serve() -> NoReturn:
    """Serve one client on standard input and output."""
    server = Server()
    server.feature(lsp.INITIALIZE)(_initialize)
    server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(lambda _: server.edited())
    server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(lambda _: server.edited())
    server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(lambda params: server.closed(params.text_document.uri))
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(["[", "`"]))(_completion)
    server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(_outline)
    server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)(_code_actions)
    server.command(_APPLY)(_apply)

    # Either thread ends the process outright: the other may be deep in numpy, or waiting for input.
    def speak() -> None:
        try:
            server.start_io()
        finally:
            os._exit(server.exit_status)

    Thread(target=speak, daemon=True).start()
    try:
        server.checker.run()
    finally:
        os._exit(server.exit_status)  # after a shutdown, a last report finds the loop closed
