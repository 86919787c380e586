"""Answers a page's requests. Each brings the text, so a page can end the worker and start another."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from causaldiagrams.base import progress
from causaldiagrams.base.errors import NOWHERE, InputError
from causaldiagrams.editor.analysis import Analysis, reportable
from causaldiagrams.editor.completion import completions
from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.editor.highlighting import highlights
from causaldiagrams.editor.page import messages
from causaldiagrams.editor.page.blocks import Gallery
from causaldiagrams.editor.page.cards import StatementCards
from causaldiagrams.editor.page.dropped import adoption
from causaldiagrams.editor.page.offsets import Offsets
from causaldiagrams.editor.page.pointing import Tries
from causaldiagrams.editor.page.verdicts import verdicts
from causaldiagrams.editor.turns import Turns

T = TypeVar("T")

_PATIENCE = 0.15  # seconds for the steps of a theorem, before it is drawn without them


class _Stopped(BaseException):
    pass


class PageSession:
    """Long work asks `is_interrupted` now and then, and gives `tell` news for the page, as JSON."""

    def __init__(self, is_interrupted: Callable[[], bool], tell: Callable[[str], None]) -> None:
        self._is_interrupted, self._tell = is_interrupted, tell
        self._was_interrupted = False
        self._gallery = Gallery()
        self._tries: Tries = {}
        self._analysis, self._offsets = Analysis("", {os.path.realpath(""): ""}), Offsets("", "")
        self._turns = Turns(self._completes, self._is_superseded, self._report, time.monotonic)

    def answer(self, request: str) -> str | bytes:
        """`request` has a `path`, its `text`, a `method` and its `arguments`. All but a file is JSON."""
        asked, self._was_interrupted = json.loads(request), False
        try:
            self._read(asked["path"], asked["text"])
            value = getattr(self, asked["method"])(**asked["arguments"])
        except Exception as error:
            fault = reportable(error, NOWHERE)
            return json.dumps({"error": fault.message + (f" ({fault.hint})" if fault.hint else "")})
        return value if isinstance(value, bytes) else json.dumps({"value": value})

    def view(self, at: int, may_check: bool) -> messages.CursorView | None:
        """None if a large picture is interrupted."""
        cards = self._cards(at)
        if may_check and cards.check:
            is_known, deadline = self._analysis.verdict(cards.check), time.monotonic() + _PATIENCE

            def should_stop() -> bool:
                return self._is_superseded() or (not is_known and time.monotonic() > deadline)

            if cards.proof and cards.proof.needs_trying():
                with suppress(InputError):  # which its check reports
                    self._completes(cards.proof.try_steps, should_stop)
            if not is_known and (not cards.proof or cards.proof.is_whole()):
                self._turns.settles(self._analysis, cards.check, 0)
        view = self._unless(cards.view, self._is_superseded)
        if view and view["is_pending"] and not may_check:
            view["cards"][0]["verdict"] = "not checked"
        return view

    def details(self, at: int, most_offers: int) -> list[messages.Card] | None:
        """None if interrupted."""
        return self._unless(lambda: self._cards(at).details(most_offers), self._is_superseded)

    def search(self, at: int) -> messages.SearchAnswer | None:
        """None if interrupted."""
        if not (proof := self._cards(at).proof):
            raise InputError("put the cursor in a theorem first")
        if proof.needs_trying() and not self._completes(proof.try_steps, self._is_superseded):
            return None
        return self._unless(proof.search, self._is_superseded)

    def check(self, round_number: int | None) -> messages.Verdicts:
        if round_number is not None:
            self._turns.play_round(self._analysis, round_number)
        return verdicts(self._analysis, self._offsets)

    def colours(self) -> list[messages.Span]:
        start, end = self._offsets.start, self._offsets.end
        return [(start(place), end(place), sort) for place, sort in highlights(self._analysis)]

    def complete(self, at: int) -> messages.Suggestions:
        found = completions(Cursor(self._analysis, self._offsets.place(at)))
        return {
            "start": self._offsets.start(found[0].typed) if found else at,
            "options": [(each.filter_text, each.text, each.sort, each.detail) for each in found],
        }

    def download(self, number: int, suffix: str) -> bytes:
        if number not in self._gallery.figures:
            raise InputError("this picture is out of date", hint="move the cursor to draw it again")
        return self._gallery.figures[number].to_bytes(suffix)

    def adopt(self, file: str) -> messages.Adoption:
        return adoption(self._analysis, file)

    def inputs(self) -> list[str]:
        """The other files that the text reads."""
        return sorted({*map(os.path.normpath, self._analysis.inputs)} - {self._analysis.path})

    def _read(self, path: str, text: str) -> None:
        buffers = {os.path.realpath(path): text}
        if path != self._analysis.path or not self._analysis.is_current(buffers):
            self._analysis, self._offsets = Analysis(path, buffers, self._analysis), Offsets(path, text)

    def _cards(self, at: int) -> StatementCards:
        return StatementCards(
            self._analysis, self._offsets.place(at), self._offsets, self._gallery, self._tries
        )

    def _is_superseded(self) -> bool:
        self._was_interrupted = self._was_interrupted or self._is_interrupted()
        return self._was_interrupted

    def _report(self, analysis: Analysis) -> None:
        self._tell(json.dumps({"verdicts": verdicts(analysis, self._offsets)}))

    def _completes(self, work: Callable[[], object], should_stop: Callable[[], bool]) -> bool:
        return self._unless(lambda: [work()], should_stop) is not None  # in a list, as `work` may give None

    def _unless(self, work: Callable[[], T], should_stop: Callable[[], bool]) -> T | None:
        """A browser has no signals, so work is stopped where it reports its progress."""

        def listen(stages: Sequence[progress.Stage]) -> None:
            if len(stages) > 1:
                self._tell(json.dumps({"stage": stages[1].what}))
            if stages and is_started and should_stop():
                raise _Stopped

        is_started = False
        try:
            with progress.reporting(listen), progress.stage("checking"):
                is_started = True
                return work()
        except _Stopped:
            return None
