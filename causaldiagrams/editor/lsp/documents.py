"""The documents that are open, each with its latest analysis.

A document that is not a file, such as the `git:` side of a comparison, may have a file's path. It imports the
open files as they are, but other documents never import it in place of that file.
"""

from __future__ import annotations

import os
from contextlib import suppress

from lsprotocol.types import Location
from pygls.uris import from_fs_path, uri_scheme
from pygls.workspace import TextDocument, Workspace

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.lsp.positions import Lines
from causaldiagrams.formats.files import read_text


class Documents:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._analyses: dict[str, Analysis] = {}  # by URI, the last to be read first

    def analysis(self, uri: str) -> Analysis | None:
        """Of an open file as it is now, with all that it reads."""
        if not (document := self._open().get(uri)):
            return None
        earlier, buffers = self._analyses.get(uri), self._buffers(uri)
        if not earlier or not earlier.is_current(buffers):
            self._analyses.pop(uri, None)
            self._analyses = {uri: Analysis(document.path, buffers, earlier), **self._analyses}
        return self._analyses[uri]

    def analyses(self) -> dict[str, Analysis]:
        """Of all open files. The one that was last read comes first, for that is where the user is."""
        uris = self._open()
        self._analyses = {uri: analysis for uri, analysis in self._analyses.items() if uri in uris}
        return {uri: analysis for uri in [*self._analyses, *uris] if (analysis := self.analysis(uri))}

    def is_current(self, uri: str, analysis: Analysis) -> bool:
        return uri in self._open() and analysis.is_current(self._buffers(uri))

    def lines(self, text: str) -> Lines:
        return Lines(text, self._workspace.position_codec)

    def location(self, place: Place, seen_from: str) -> Location:
        if document := self._seen_from(seen_from).get(os.path.realpath(place.file)):
            return Location(document.uri, self.lines(document.source).range(place))
        text = "\n" * place.line
        with suppress(InputError):
            text = read_text(place.file)
        return Location(from_fs_path(os.path.abspath(place.file)) or "", self.lines(text).range(place))

    def _open(self) -> dict[str, TextDocument]:
        return {document.uri: document for document in self._workspace.text_documents.values()}

    def _seen_from(self, uri: str) -> dict[str, TextDocument]:
        """By real path."""
        documents = self._open()
        files = [document for document in documents.values() if uri_scheme(document.uri) == "file"]
        own = [documents[uri]] if uri in documents else []
        return {os.path.realpath(document.path): document for document in files + own}

    def _buffers(self, uri: str) -> dict[str, str]:
        return {path: document.source for path, document in self._seen_from(uri).items()}
