"""Checks the open files on the main thread, where any edit can interrupt the work."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import NoReturn

from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.lsp.interruption import Interrupter
from causaldiagrams.editor.turns import Turns


class Checker:
    """`run` takes over the main thread, and tells `report` when an analysis has new verdicts."""

    def __init__(self, report: Callable[[Analysis], None]) -> None:
        self._assigned: SimpleQueue[Sequence[Analysis]] = SimpleQueue()
        self._turns = Turns(Interrupter().completes, self._is_superseded, report, time.thread_time)

    def assign(self, analyses: Sequence[Analysis]) -> None:
        """From any thread: drop the work in hand, and check these."""
        self._assigned.put(analyses)

    def run(self) -> NoReturn:
        while True:
            unfinished, number = self._assigned.get(), 0
            while unfinished and not self._is_superseded():
                unfinished = [analysis for analysis in unfinished if not self._round(analysis, number)]
                number += 1

    def _round(self, analysis: Analysis, number: int) -> bool:
        is_finished = self._turns.play_round(analysis, number)
        if not self._is_superseded():
            self._turns.report(analysis)
        return is_finished

    def _is_superseded(self) -> bool:
        return not self._assigned.empty()
