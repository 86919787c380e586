"""How long work tells a listener what it is doing and how far it has come.

Work opens a `stage`, and calls `tick` now and then, as a `Budget` does. The listener is called from there, so
no thread or signal is needed. With no listener, all of this costs next to nothing.

>>> with reporting(lambda stages: print([stage.what for stage in stages])):
...     with stage("searching"):
...         tick()
['searching']
[]
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TypeAlias

INTERVAL = 0.1  # seconds between two calls of a listener, at least


class Stage:
    """Some work under way. `total` is None if nobody knows how much there is."""

    __slots__ = ("done", "total", "what")

    def __init__(self, what: str, total: int | None) -> None:
        self.what, self.total, self.done = what, total, 0

    def reach(self, done: int) -> None:
        self.done = done
        tick()


Listener: TypeAlias = Callable[[Sequence[Stage]], None]


class _Audience:
    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        self.stages: list[Stage] = []
        self.due = 0.0


_audience: ContextVar[_Audience | None] = ContextVar("audience", default=None)


@contextmanager
def reporting(listener: Listener) -> Iterator[None]:
    """Give `listener` the list of open stages, outermost first, as the first opens, now and then, and as
    the last closes. It is always the same list, and up to date."""
    token = _audience.set(_Audience(listener))
    try:
        yield
    finally:
        _audience.reset(token)


@contextmanager
def stage(what: str, total: int | None = None) -> Iterator[Stage]:
    """`what` is a phrase such as "searching for a proof". This can also decorate a function."""
    opened, audience = Stage(what, total), _audience.get()
    if audience is None:
        yield opened
        return
    audience.stages.append(opened)
    try:
        tick()
        yield opened
    finally:
        audience.stages.pop()
        if not audience.stages:
            audience.due = 0
            audience.listener(audience.stages)


def tick() -> None:
    """Let the listener have its turn, if that is due."""
    audience = _audience.get()
    if audience and audience.stages and (now := monotonic()) >= audience.due:
        audience.due = now + INTERVAL
        audience.listener(audience.stages)
