"""The stages of long work, as one line on a terminal that is erased when they end."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from causaldiagrams.base import progress

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 1.0  # seconds before the bar appears


@contextmanager
def showing_progress() -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    bar, finished = _Bar(), threading.Event()

    def keep_moving() -> None:
        """A call into numpy, sympy or Graphviz does not tick."""
        while not finished.wait(3 * progress.INTERVAL):
            bar.redraw()

    with suppress(RuntimeError):  # where there are no threads, the ticks alone move the bar
        threading.Thread(target=keep_moving, daemon=True).start()
    try:
        with progress.reporting(bar.listen):
            yield
    finally:
        finished.set()


class _Bar:
    def __init__(self) -> None:
        self._stages: Sequence[progress.Stage] = ()
        self._since: float | None = None
        self._shown: Progress | None = None
        self._lock = threading.Lock()

    def listen(self, stages: Sequence[progress.Stage]) -> None:
        self._stages = stages
        self.redraw()

    def redraw(self) -> None:
        with self._lock:
            stages, now = list(self._stages), time.monotonic()
            if not stages:
                if self._shown:
                    self._shown.stop()
                self._since = self._shown = None
            elif self._since is None:
                self._since = now
            elif now - self._since > _PATIENCE:
                self._draw(stages, now - self._since)

    def _draw(self, stages: Sequence[progress.Stage], seconds: float) -> None:
        shown = self._shown = self._shown or _new_bar()
        measured = next((stage for stage in reversed(stages) if (stage.total or 0) > 1), None)
        total, done = (measured.total, measured.done) if measured else (None, 0)
        for task in shown.task_ids:  # rich cannot take a task's total away again
            shown.remove_task(task)
        text = ": ".join(dict.fromkeys(stage.what for stage in stages if stage.what))
        shown.add_task(text, total=total, completed=done, seconds=seconds)
        shown.start()


def _new_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        TaskProgressColumn(),
        TextColumn("{task.fields[seconds]:.0f} s"),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
