"""Stops work on the main thread at any point, as Ctrl-C would, so that no search has to look out for that."""

from __future__ import annotations

import signal
import sys
import time
from _thread import interrupt_main
from collections.abc import Callable
from functools import partial
from threading import Event, Thread
from types import FrameType

if sys.platform == "win32":
    _SIGNAL = signal.SIGBREAK
else:
    _SIGNAL = signal.SIGUSR1
_TICK = 0.005  # seconds


class _Interrupted(BaseException):
    pass


class Interrupter:
    """To be made and used on the main thread, the only one on which Python handles signals."""

    def __init__(self) -> None:
        self._should_stop: Callable[[], bool] = lambda: False
        self._working = Event()
        sys.unraisablehook = partial(_unless_interrupted, sys.unraisablehook)
        signal.signal(_SIGNAL, self._consider)
        Thread(target=self._tick, daemon=True).start()

    def completes(self, work: Callable[[], None], should_stop: Callable[[], bool]) -> bool:
        """Do `work` until it is done or `should_stop`, and say whether it is done."""
        self._should_stop = should_stop
        self._working.set()
        try:
            _interruptibly(work)
        except _Interrupted:
            return False
        finally:
            self._working.clear()
        return True

    def _tick(self) -> None:
        while self._working.wait():
            time.sleep(_TICK)
            interrupt_main(_SIGNAL)

    def _consider(self, _: int, frame: FrameType | None) -> None:
        """An import is left to finish, for numpy cannot be imported a second time."""
        if not self._should_stop():
            return
        while frame and "importlib" not in frame.f_code.co_filename:
            if frame.f_code is _unless_interrupted.__code__:
                return
            if frame.f_code is _interruptibly.__code__:
                raise _Interrupted
            frame = frame.f_back


def _unless_interrupted(
    report: Callable[[sys.UnraisableHookArgs], object], unraisable: sys.UnraisableHookArgs
) -> None:
    """An interruption that lands in a finaliser is lost. That is no fault: the next tick makes another."""
    if unraisable.exc_type is not _Interrupted:
        report(unraisable)


def _interruptibly(work: Callable[[], None]) -> None:
    """Its frame on the stack tells the handler that the work is still under way."""
    work()
