"""One reading of an open file: its errors, its scope at each statement, and its claims, not yet run."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from causaldiagrams.base.errors import DependsOnError, InputError, Place
from causaldiagrams.causal.dag import Dag
from causaldiagrams.editor.dependencies import Dependencies, Keys
from causaldiagrams.editor.memory import Checked, Memory
from causaldiagrams.elaborate.declared import Declared, Deferred, Equation
from causaldiagrams.elaborate.loader import Loader
from causaldiagrams.elaborate.namespace import Namespace
from causaldiagrams.elaborate.results import Output, Result, Run
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.statements import Elaborator
from causaldiagrams.formats.files import extension
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import last_place
from causaldiagrams.syntax.parser import Parsed

if TYPE_CHECKING:
    from causaldiagrams.models.model import Model

_LONGEST_OUTPUT = 5_000  # characters


class Check(NamedTuple):
    """A statement that has work to do. `origin` is itself, or the `import` that led to its file."""

    located: s.Located
    origin: s.Located
    keys: Keys
    run: Run
    scope: Scope
    before: Scope  # for a statement of the open file, as it stood there


class _Kept:
    """What one reading of a file hands to the next."""

    def __init__(self) -> None:
        self.verdicts = Memory[Checked]()
        self.outlasted = Memory[float]()  # the longest turn that a statement has had without a verdict
        self.parses = Memory[Parsed]()
        self.foreign = Memory["Dag | Model"]()
        self.dags = Memory[Dag]()
        self.deferred = Memory[tuple[object]]()  # in a tuple, since an unproved theorem is None

    def age(self) -> None:
        for memory in vars(self).values():
            memory.age()


class Analysis(Loader):
    """Files that are open are read from `buffers`, by real path. Nothing in `earlier` is worked out again."""

    def __init__(self, path: str, buffers: Mapping[str, str], earlier: Analysis | None = None) -> None:
        super().__init__()
        self.path, self.text = path, buffers[os.path.realpath(path)]
        self.checks: list[Check] = []
        self.origins: dict[InputError, s.Located] = {}  # the `import` that led to an error
        self.kept = earlier._hand_over() if earlier else _Kept()
        self._buffers = dict(buffers)
        self._texts: dict[str, str | None] = {path: self.text}  # None for a file that is not open
        self._stamps: dict[str, Hashable] = {}  # of the files on disk, from before they were read
        self._dependencies = Dependencies()
        self._deferred: dict[Hashable, Deferred[Any]] = {}
        self._scopes_at: list[Scope] = []  # before each statement of this file, and then at its end
        self._origin = s.Located(s.Unreadable("", ()), Place(path), "")
        self._read()

    @property
    def own_statements(self) -> list[s.Located]:
        return self.statements.get(self.path, [])

    @property
    def final_scope(self) -> Scope:
        return self._scopes_at[-1]

    def is_current(self, buffers: Mapping[str, str]) -> bool:
        same_texts = all(buffers.get(os.path.realpath(path)) == text for path, text in self._texts.items())
        return same_texts and all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    def index_at(self, place: Place) -> int:
        """The number of the last statement of its file that starts at or before `place`, or -1."""
        return bisect_right(self.statements.get(place.file, []), place[:3], key=lambda at: at.place[:3]) - 1

    def scope_before(self, index: int) -> Scope:
        """The names that a statement sees."""
        return self._scopes_at[min(index, len(self._scopes_at) - 1)]

    def check_at(self, place: Place) -> Check | None:
        """The work of the statement that `place` is in, in any file."""
        index = self.index_at(place)
        start = self.statements[place.file][index].place if index >= 0 else None
        return next((check for check in self.checks if check.located.place == start), None)

    def verdict(self, check: Check) -> Checked | None:
        """None until the statement has been run with all that it depends on as that is now."""
        return next(filter(None, map(self.kept.verdicts.get, _verdict_keys(check))), None)

    def settle(self, check: Check) -> None:
        place = check.located.place
        try:
            entries = list(check.run())
            result = next((entry for entry in entries if isinstance(entry, Result)), None)
            values = [entry.value for entry in entries if isinstance(entry, Output)]
            printed = [_shortened(str(value)) for value in values]
            verdict = Checked(place.line, result, printed, values)
        except Exception as error:
            verdict = Checked(place.line, error=reportable(error, place))
        passing, failing, placed = _verdict_keys(check)
        key = passing if verdict.ok else failing
        self.kept.verdicts.put(key if verdict.can_move(place, last_place(check.located)) else placed, verdict)

    def read_file(self, path: str) -> Scope:
        text = self._texts[path] = self._buffers.get(os.path.realpath(path))
        return super().read_file(path) if text is None else self.read_text(text, path)

    def _read(self) -> None:
        scope = Scope()
        try:
            scope = self.read_text(self.text, self.path)
        except Exception as error:
            self.errors.append(reportable(error, self._origin.place))
        self._scopes_at.append(scope)
        for path in set(self.inputs) - {self.path}:
            self._watch(path)

    def _parse(self, text: str, path: str) -> Parsed:
        """An imported file's syntax is kept. A Chyp file's is not, since it includes that of its imports."""
        parsed = self.kept.parses.get((path, text)) or super()._parse(text, path)
        if path != self.path and extension(path) != ".chyp" and not parsed.errors:
            self.kept.parses.put((path, text), parsed)
        return parsed

    def _read_foreign(self, path: str, name: str | None) -> Dag | Model:
        key = path, name, self._watch(path)
        found = self.kept.foreign.get(key) or super()._read_foreign(path, name)
        self.kept.foreign.put(key, found)
        return found

    def _elaborator(self) -> Elaborator:
        return _Followed(self, self._follow)

    def _follow(self, located: s.Located, elaborator: Elaborator, step: Callable[[], Run | None]) -> None:
        scope, known_errors = elaborator.scope, len(self.errors)
        is_own = located.place.file == self.path
        before = scope.copy() if is_own else scope
        if is_own:
            self._origin = located
            self._scopes_at.append(before)
        keys = self._dependencies.keys(located, scope, self._file_state(located))
        try:
            if (run := step()) and located.place.file not in self.library:
                self.checks.append(Check(located, self._origin, keys, run, scope, before))
        except InputError as error:
            self.origins[error] = self._origin
            raise
        finally:
            for space, name in self._dependencies.record(elaborator.scope, keys.meaning):
                self._reuse(space, name, (keys.meaning, space.noun, name))
            if is_own:
                self.origins.update(dict.fromkeys(self.errors[known_errors:], located))

    def _file_state(self, located: s.Located) -> Hashable:
        """Of the files that a statement reads. One of Chyp's has no text of its own, so all of them count."""
        if isinstance(located.statement, s.Import | s.DataModel):
            return self._watch(s.beside_its_file(located.statement.path))
        return None if located.text else hash(tuple(self.sources.values()))

    def _reuse(self, space: Namespace[Any], name: str, key: Hashable) -> None:
        """Give a theorem, a model or a DAG the value that it had, if nothing that it needs has changed."""
        meaning = space.meanings[name]
        if isinstance(meaning, Dag):
            dag = self.kept.dags.get(key) or meaning
            self.kept.dags.put(key, dag)
            space.meanings.replace(name, dag)
        elif isinstance(meaning, Equation | Declared) and space.declarations[name].sort != Sort.THEORY:
            self._deferred[key] = meaning.theorem if isinstance(meaning, Equation) else meaning
            if made := self.kept.deferred.get(key):
                self._deferred[key].reuse(made[0])

    def _hand_over(self) -> _Kept:
        for key, deferred in self._deferred.items():
            if deferred.is_made:
                self.kept.deferred.put(key, (deferred.get(),))
        self.kept.age()
        return self.kept

    def _watch(self, path: str) -> Hashable:
        return self._stamps.setdefault(path, _stamp(path))


class _Followed(Elaborator):
    """Hands each statement to `follow`, which elaborates it by calling its last argument."""

    def __init__(
        self, loader: Loader, follow: Callable[[s.Located, Elaborator, Callable[[], Run | None]], None]
    ) -> None:
        super().__init__(loader.tasks, loader.errors, loader._import)
        self._follow = follow

    def _elaborate(self, statement: s.Statement, place: Place, text: str) -> None:
        elaborate = super()._elaborate
        self._follow(s.Located(statement, place, text), self, lambda: elaborate(statement, place, text))


def _verdict_keys(check: Check) -> list[Hashable]:
    # A countermodel is given a name that nothing in the file has, even further down.
    counter = check.scope.objects.unused_name("Counter")
    keys = check.keys
    is_refute = isinstance(check.located.statement, s.Refute)
    return [(keys.passing, is_refute and counter), (keys.failing, counter), (keys.placed, counter)]


def _stamp(path: str) -> Hashable:
    """What changes whenever a file is written."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def reportable(error: Exception, place: Place) -> InputError:
    """A copy without the traceback, which would keep this whole reading alive."""
    if isinstance(error, InputError):
        sort = DependsOnError if isinstance(error, DependsOnError) else InputError
        return sort(error.message, error.place or place, error.hint)
    return InputError(f"internal error: {error!r}", place, "this is a fault of ctheory")


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_OUTPUT else text[:_LONGEST_OUTPUT] + "\n..."
