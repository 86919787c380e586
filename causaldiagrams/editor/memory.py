"""The cache of verdicts and values that is carried from one reading of a file to the next."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.elaborate.results import Printed, Result

T = TypeVar("T")

_LIFETIME = 30  # readings; long enough for a slip to be undone at no cost
_LINE_NUMBER = re.compile(r"\bline \d")


class Memory(Generic[T]):
    """A mapping that forgets what has gone unused for a while. Two threads may share it."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[T, int]] = {}
        self._now = 0

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        if entry and entry[1] != self._now:
            self.put(key, entry[0])
        return entry[0] if entry else None

    def put(self, key: Hashable, value: T) -> None:
        self._entries[key] = value, self._now

    def age(self) -> None:
        self._now += 1
        for key, (_, last_used) in self._entries.copy().items():
            if self._now - last_used > _LIFETIME:
                del self._entries[key]


class Checked(NamedTuple):
    """What a statement gave when it was run at `line`. Its places are of that time."""

    line: int
    result: Result | None = None
    printed: Sequence[str] = ()
    values: Sequence[Printed] = ()  # what `printed` is the text of
    error: InputError | None = None

    @property
    def ok(self) -> bool:
        return not self.error and (self.result is None or self.result.ok)

    def can_move(self, first: Place, last: Place) -> bool:
        """Whether it speaks of no place but those of its own statement, which runs from `first` to `last`."""
        end = last.file, last.line, last.column + last.length
        return not any(
            _LINE_NUMBER.search(message) or not first[:3] <= place[:3] < end
            for place, message in self._remarks()
        )

    def moved(self, place: Place, line: int) -> Place:
        """Where one of its places is, now that the statement is at `line`."""
        return place._replace(line=place.line + line - self.line)

    def _remarks(self) -> Iterator[tuple[Place, str]]:
        if self.error and self.error.place:
            yield self.error.place, self.error.message
        if self.result is not None:
            yield from (*self.result.reasons, *self.result.warnings)
