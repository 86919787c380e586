"""Work that is counted, not timed, so that a search ends the same way on every machine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from causaldiagrams.base import progress

_BETWEEN_TICKS = 20_000


class Exhausted(Exception):
    """A budget has run out."""


class Budget:
    """An amount of work left to do. One unit is about a microsecond. Spending it shows progress."""

    __slots__ = ("_next_tick", "left")

    def __init__(self, work: int) -> None:
        self.left = work
        self._next_tick = max(work, 0)

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < self._next_tick:
            if self.left < 0:
                raise Exhausted
            self._next_tick = max(self.left - _BETWEEN_TICKS, 0)
            progress.tick()

    @contextmanager
    def portion(self, work: int) -> Iterator[Budget]:
        """At most `work` of this budget. Running out of it leaves the `with` block quietly."""
        granted = max(0, min(work, self.left))
        part = Budget(granted)
        try:
            yield part
        except Exhausted:
            pass
        finally:
            self.left -= granted - max(0, part.left)
