"""An editor for tests and benchmarks: pygls's client, talking to `ctheory lsp` over standard streams."""

import asyncio
import re
import sys

from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.lsp.client import LanguageClient

from causaldiagrams.editor.diagnostics import PENDING

_TIMEOUT = 60  # seconds
MODERN = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": True},
        "completion": {"completionItemKind": {"valueSet": list(range(1, 26))}},
        "documentSymbol": {
            "hierarchicalDocumentSymbolSupport": True,
            "symbolKind": {"valueSet": list(range(1, 27))},
        },
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
    }
}


class Editor:
    def __init__(self, capabilities=MODERN, options=None):
        """With `capabilities` None, the server is not initialized."""
        self.edits = []  # that the server has asked for
        self._loop = asyncio.new_event_loop()
        self._client = LanguageClient("editor", "1")
        self._published, self._versions, self._arrival = {}, {}, asyncio.Event()
        self._client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self._receive(params))
        self._client.feature(lsp.WORKSPACE_APPLY_EDIT)(lambda params: self._apply(params))
        self._await(self._client.start_io(sys.executable, "-m", "causaldiagrams", "lsp"))
        if capabilities is not None:
            self.initialize(capabilities, options)

    def initialize(self, capabilities, options=None):
        structured = get_converter().structure(capabilities, lsp.ClientCapabilities)
        self._request(lsp.INITIALIZE, lsp.InitializeParams(structured, initialization_options=options))

    def write(self, path, text):
        """Open the file with this text or, if it is open, change it."""
        uri = _uri(path)
        version = self._versions[uri] = self._versions.get(uri, 0) + 1
        if version == 1:
            item = lsp.TextDocumentItem(uri, "ctheory", version, text)
            self._notify(lsp.TEXT_DOCUMENT_DID_OPEN, lsp.DidOpenTextDocumentParams(item))
        else:
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            params = lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(version, uri), [change]
            )
            self._notify(lsp.TEXT_DOCUMENT_DID_CHANGE, params)

    def close(self, path):
        del self._versions[_uri(path)]
        self._notify(lsp.TEXT_DOCUMENT_DID_CLOSE, lsp.DidCloseTextDocumentParams(_identifier(path)))

    def close_all(self):
        for uri in self._versions:
            params = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri))
            self._notify(lsp.TEXT_DOCUMENT_DID_CLOSE, params)
        self._versions.clear()

    def diagnostics(self, path, until=None):
        """Those of the latest text, once they meet `until` or, by default, once none is pending."""
        uri = _uri(path)
        while True:
            latest = self._published.get(uri)
            is_current = latest and latest.version == self._versions.get(uri)
            if is_current and (until or _is_settled)(latest.diagnostics):
                return list(latest.diagnostics)
            self._arrival.clear()
            self._await(self._arrival.wait())

    def hover(self, path, position):
        found = self._request(lsp.TEXT_DOCUMENT_HOVER, lsp.HoverParams(_identifier(path), position))
        return found and found.contents.value

    def definition(self, path, position):
        return self._request(lsp.TEXT_DOCUMENT_DEFINITION, lsp.DefinitionParams(_identifier(path), position))

    def completions(self, path, position):
        return self._request(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionParams(_identifier(path), position))

    def outline(self, path):
        return self._request(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, lsp.DocumentSymbolParams(_identifier(path)))

    def actions(self, path, position, only=None):
        params = lsp.CodeActionParams(
            _identifier(path), lsp.Range(position, position), lsp.CodeActionContext([], only)
        )
        return self._request(lsp.TEXT_DOCUMENT_CODE_ACTION, params)

    def execute(self, command):
        params = lsp.ExecuteCommandParams(command.command, command.arguments)
        self._request(lsp.WORKSPACE_EXECUTE_COMMAND, params)

    def shut_down(self):
        self._request(lsp.SHUTDOWN, None)

    def quit(self):
        self.shut_down()
        return self.exit()

    def exit(self):
        """The server's exit status."""
        self._notify(lsp.EXIT, None)
        self._await(self._client.stop())
        self._loop.close()
        return self._client._server.returncode

    def _apply(self, params):
        self.edits.append(params.edit)
        return lsp.ApplyWorkspaceEditResult(True)

    def _receive(self, params):
        self._published[params.uri] = params
        self._arrival.set()

    def _request(self, method, params):
        async def request():
            return await self._client.protocol.send_request_async(method, params)

        return self._await(request())

    def _notify(self, method, params):
        async def notify():
            self._client.protocol.notify(method, params)

        self._await(notify())

    def _await(self, awaitable):
        return self._loop.run_until_complete(asyncio.wait_for(awaitable, _TIMEOUT))


def marked(text):
    """The text without its `$`, and the position at which that stood."""
    before, after = text.split("$")
    *above, line = before.split("\n")
    return before + after, lsp.Position(len(above), len(line.encode("utf-16-le")) // 2)


def covered(text, span):
    return text[_offset(text, span.start) : _offset(text, span.end)]


def applied(text, edits):
    for edit in sorted(edits, key=lambda edit: _offset(text, edit.range.start), reverse=True):
        text = text[: _offset(text, edit.range.start)] + edit.new_text + text[_offset(text, edit.range.end) :]
    return text


def _offset(text, position):
    start = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))][position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))


def _uri(path):
    """A string is a URI already."""
    return path if isinstance(path, str) else path.as_uri()


def _identifier(path):
    return lsp.TextDocumentIdentifier(_uri(path))


def _is_settled(diagnostics):
    return all(diagnostic.message != PENDING for diagnostic in diagnostics)
