"""Runs the statements that have no verdict yet, by iterative deepening on time, so quick ones come first."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import NoReturn

from causaldiagrams.editor.analysis import Analysis, Check
from causaldiagrams.editor.lsp.interruption import Interrupter

_FIRST_TURN = 0.1  # seconds of work for each statement
_GROWTH = 8  # of a turn, from one round to the next


class Checker:
    """`run` takes over the main thread, and tells `report` when an analysis has new verdicts.

    A statement that outlasts its turn starts again in the next round. So the clock orders the verdicts, but
    decides none.
    """

    def __init__(self, report: Callable[[Analysis], None]) -> None:
        self._report = report
        self._assigned: SimpleQueue[Sequence[Analysis]] = SimpleQueue()
        self._interrupter = Interrupter()

    def assign(self, analyses: Sequence[Analysis]) -> None:
        """From any thread: drop the work in hand, and check these."""
        self._assigned.put(analyses)

    def run(self) -> NoReturn:
        while True:
            unfinished, turn = self._assigned.get(), _FIRST_TURN
            while unfinished and not self._is_superseded():
                unfinished = [analysis for analysis in unfinished if not self._round(analysis, turn)]
                turn *= _GROWTH

    def _round(self, analysis: Analysis, turn: float) -> bool:
        """Give each statement its turn, and say whether all now have verdicts."""
        waiting: set[bytes] = set()
        last_report = time.monotonic()
        for check in analysis.checks:
            if self._is_superseded():
                return False
            if analysis.verdict(check):
                continue
            if not waiting.isdisjoint(check.keys.needs) or not self._settles(analysis, check, turn):
                waiting.add(check.keys.meaning)
            elif turn > _FIRST_TURN or time.monotonic() - last_report > _FIRST_TURN:
                self._report(analysis)
                last_report = time.monotonic()
        self._report(analysis)
        return not waiting

    def _settles(self, analysis: Analysis, check: Check, turn: float) -> bool:
        if (analysis.outlasted.get(check.keys.meaning) or 0) >= turn:
            return False
        deadline = time.thread_time() + turn

        def should_stop() -> bool:
            return self._is_superseded() or time.thread_time() > deadline

        is_done = self._interrupter.completes(lambda: analysis.settle(check), should_stop)
        if not is_done and not self._is_superseded():
            analysis.outlasted.put(check.keys.meaning, turn)
        return is_done

    def _is_superseded(self) -> bool:
        return not self._assigned.empty()
