"""Runs the statements that have no verdict yet, by iterative deepening on time, so quick ones come first."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass

from causaldiagrams.editor.analysis import Analysis, Check

_FIRST_TURN = 0.1  # seconds of work for each statement
_PER_CHECK = 0.001  # further seconds between reports, since each report lists every verdict
_GROWTH = 8  # of a turn, from one round to the next


@dataclass
class Turns:
    """A statement that outlasts its turn starts again in the next round. So the clock orders the verdicts,
    but decides none."""

    completes: Callable[[Callable[[], None], Callable[[], bool]], bool]  # does work until told to stop
    is_superseded: Callable[[], bool]
    report: Callable[[Analysis], None]  # is told of new verdicts, and of work that goes on
    clock: Callable[[], float]

    def play_round(self, analysis: Analysis, number: int) -> bool:
        """Give each statement its turn, and say whether all now have verdicts. Rounds count from 0."""
        waiting: set[bytes] = set()
        report_due = time.monotonic() + _FIRST_TURN
        for check in analysis.checks:
            if self.is_superseded():
                return False
            if analysis.verdict(check):
                continue
            is_settled = waiting.isdisjoint(check.keys.needs) and self.settles(analysis, check, number)
            if not is_settled:
                waiting.add(check.keys.meaning)
            if (number and is_settled) or time.monotonic() > report_due:
                self.report(analysis)
                report_due = time.monotonic() + _FIRST_TURN + _PER_CHECK * len(analysis.checks)
        return not waiting

    def settles(self, analysis: Analysis, check: Check, round_number: int) -> bool:
        turn = _FIRST_TURN * _GROWTH**round_number
        if (analysis.kept.outlasted.get(check.keys.meaning) or 0) >= turn:
            return False
        deadline = self.clock() + turn

        def should_stop() -> bool:
            return self.is_superseded() or self.clock() > deadline

        is_done = self.completes(lambda: analysis.settle(check), should_stop)
        if not is_done and not self.is_superseded():
            analysis.kept.outlasted.put(check.keys.meaning, turn)
        return is_done
