"""Requests are served between `initialize` and `shutdown`. Any other is refused, so that no client waits."""

from __future__ import annotations

from lsprotocol import types as lsp
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCRequest


class Lifecycle(LanguageServerProtocol):
    is_initialized = False
    is_shut_down = False

    def handle_message(self, message: RPCMessage) -> None:
        method = getattr(message, "method", None)
        refusal = self._refusal(method) if method else None
        if not refusal:
            self.is_initialized |= method == lsp.INITIALIZE
            self.is_shut_down |= method == lsp.SHUTDOWN
            super().handle_message(message)
        elif isinstance(message, RPCRequest):
            self._send_response(message.id, None, refusal)

    def _refusal(self, method: str) -> lsp.ResponseError | None:
        if method == lsp.EXIT:
            return None
        if self.is_shut_down:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "the server has been shut down")
        if method == lsp.INITIALIZE and self.is_initialized:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "the server is initialized already")
        if method != lsp.INITIALIZE and not self.is_initialized:
            return lsp.ResponseError(lsp.ErrorCodes.ServerNotInitialized, "`initialize` comes first")
        return None
