"""Reads a file and those that it imports, each once."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place, placed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.elaborate.declarations import declare_made
from causaldiagrams.elaborate.library import library_file
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.formats import exchange
from causaldiagrams.formats.files import extension, read_text
from causaldiagrams.formats.unread import refuse_unread
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.parser import Parsed, parse_file

if TYPE_CHECKING:
    from causaldiagrams.elaborate.results import Task
    from causaldiagrams.elaborate.statements import Elaborator
    from causaldiagrams.models.model import Model


class Loader:
    """An imported file is read in a scope of its own, so its verdicts do not depend on who imports it.

    The loaders of a project may have `shared` scopes. A file that one of them has read without error is not
    read again, so only that first loader has its tasks.
    """

    def __init__(self, shared: dict[str, Scope] | None = None) -> None:
        self.tasks: list[Task] = []
        self.errors: list[InputError] = []
        self.sources: dict[str, str] = {}
        self.statements: dict[str, list[s.Located]] = {}
        self.inputs: list[str] = []  # every file that is read, data included
        self.library: set[str] = set()  # the imported files whose claims are checked only where cited
        self._scopes: dict[str, Scope] = {}
        self._shared = {} if shared is None else shared
        self._reading: dict[str, str] = {}  # from real paths to paths as given, outermost first

    def read_file(self, path: str) -> Scope:
        if extension(path) in exchange.READABLE:
            scope = Scope()
            self.inputs.append(path)
            self._declare_foreign(path, None, Place(path), scope)
            return scope
        if extension(path) in exchange.TABLES:
            name = os.path.basename(path)
            hint = f'give it with `--data`, or in a .ctheory file with `model M from "{name}"`'
            raise InputError(f"`{path}` holds data, not a theory, a network or a graph", hint=hint)
        refuse_unread(path)
        return self.read_text(read_text(path), path)

    def read_text(self, text: str, path: str) -> Scope:
        with placed(Place(path)):
            parsed = self._parse(text, path)
        self.sources.update(parsed.sources)
        self.statements[path] = parsed.statements
        self.errors += parsed.errors
        data = [statement.path for statement, _, _ in parsed.statements if isinstance(statement, s.DataModel)]
        self.inputs += [*parsed.sources, *map(s.beside_its_file, data)]
        real = os.path.realpath(path)
        self._reading[real] = path
        known = len(self.tasks)
        self._scopes[real] = self._elaborator().read(parsed.statements)
        if path in self.library:
            del self.tasks[known:]
        del self._reading[real]
        if not self.errors:
            self._shared.setdefault(real, self._scopes[real])
        return self._scopes[real]

    def _parse(self, text: str, path: str) -> Parsed:
        limits.require(len(text), limits.SOURCE_CHARACTERS, "characters in one file of statements")
        if extension(path) == ".chyp":
            from causaldiagrams.syntax.chyp.reader import parse_chyp

            return parse_chyp(text, path)
        return parse_file(text, path)

    def _elaborator(self) -> Elaborator:
        from causaldiagrams.elaborate.statements import Elaborator

        return Elaborator(self.tasks, self.errors, self._import)

    def _read_foreign(self, path: str, name: str | None) -> Dag | Model:
        return exchange.read(path, name)

    def _import(self, statement: s.Import, scope: Scope) -> None:
        shipped = library_file(statement.path)
        path, place = shipped or s.beside_its_file(statement.path), statement.path.place
        if shipped:
            self.library.add(path)
        self.inputs.append(path)
        with placed(place):
            if extension(path) in exchange.READABLE:
                self._declare_foreign(path, statement.alias, place, scope)
            elif statement.alias:
                refuse_unread(path)
                hint = "its names are declared as they are, so leave out `as`"
                raise InputError(
                    "only a network or a graph is imported under a name", statement.alias.place, hint
                )
            else:
                scope.adopt(self._imported(path), is_library=bool(shipped))

    def _imported(self, path: str) -> Scope:
        real = os.path.realpath(path)
        if real in self._reading:
            cycle = list(self._reading.values())[list(self._reading).index(real) :]
            raise InputError(f"these imports go round in a cycle: {' -> '.join([*cycle, path])}")
        limits.require(len(self._reading), limits.IMPORT_DEPTH, "imports inside one another")
        return self._shared.get(real) or self._scopes.get(real) or self.read_file(path)

    def _declare_foreign(self, path: str, alias: s.Name | None, place: Place, scope: Scope) -> None:
        found = self._read_foreign(path, alias.text if alias else None)
        declare_made(found, alias or s.Name(found.name, place), scope)
