"""A theorem at the cursor: the step to show, the next steps as pictures, and a search for the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import counted
from causaldiagrams.editor.analysis import Check
from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.editor.gaps import Edit, Gap, tried_steps
from causaldiagrams.editor.page.blocks import prose
from causaldiagrams.editor.page.messages import Block, Card, NextStep, SearchAnswer
from causaldiagrams.editor.page.offsets import Offsets
from causaldiagrams.elaborate.results import Result, Step, Verdict
from causaldiagrams.syntax import tree as s
from causaldiagrams.views.pictures import Illustrator

Tries: TypeAlias = dict[bytes, list[Step]]  # the steps of the theorem last tried, by its key


class ProofAtCursor:
    def __init__(self, cursor: Cursor, check: Check, offsets: Offsets, tries: Tries) -> None:
        statement = check.located.statement
        assert isinstance(statement, s.Theorem)
        self._analysis, self._check, self._offsets = cursor.analysis, check, offsets
        self._tries, self._illustrator = tries, Illustrator(cursor.scope)
        self._name, self._steps = statement.name, statement.steps
        place = cursor.place
        if place.line > self._name.place.line:  # the margin of a step belongs to it
            on_line = (step.place for step in self._steps if step.place.line == cursor.place.line)
            place = max(place, next(on_line, place))
        passed = sum(step.place[:3] <= place[:3] for step in self._steps)
        self._number = passed - 1 if passed else None

    def title(self) -> str:
        heading = f"theorem {quote(self._name.text)}"
        if self._number is None or len(self._steps) == 1:
            return heading
        return f"{heading}, step {self._number + 1} of {len(self._steps)}"

    def needs_trying(self) -> bool:
        return not self._tried()

    def is_whole(self) -> bool:
        return bool(self._tried()) and not self._open()

    def try_steps(self) -> None:
        steps = tried_steps(self._check)
        self._tries.clear()
        self._tries[self._check.keys.failing] = steps

    def focused(self) -> Result | None:
        """The steps to draw: those between the written terms around the cursor or, in the heading, all."""
        steps = self._tried()
        if self._number is not None:
            written = [number + 1 for number, step in enumerate(self._steps) if not step.hole]
            first = max((number for number in written if number <= self._number), default=0)
            steps = steps[first : next((number for number in written if number > self._number), None)]
        shown = [step._replace(gives=()) for step in steps]  # those are offered apart
        return Result(self._name.place, "", None, Verdict.UNPROVED, False, steps=shown) if shown else None

    def faults(self) -> Iterator[str]:
        for number, step in enumerate(self._tried()):
            if step.reason and self._number in (None, number):
                if step.target is not None and (step.gives or not step.by):
                    means = f"`{step.by}`" if step.by else "the laws alone"
                    yield f"Step {number + 1} does not follow by {means}."
                elif not step.gives:
                    yield f"Step {number + 1}: {step.reason}."

    def search_label(self) -> str:
        if self._searchable(self._open()):
            return "Search for a proof"
        return "Write out the proof found" if self._by_auto() else ""

    def offers(self, most: int) -> list[Card]:
        """For the open step at the cursor or, in the heading, for the first."""
        numbers = [number for number in self._open() if self._number in (None, number)]
        if not numbers:
            return []
        gap = Gap(self._check, numbers[0])
        steps = (step for step in map(gap.checked, gap.offers()) if step.ok)
        offered = [self._next_step(gap, step) for step in islice(steps, most)]
        blocks: list[Block] = [prose("No equation in scope leads anywhere new from here.")]
        if offered:
            blocks = [{"kind": "offers", "offers": offered, "has_more": next(steps, None) is not None}]
        if edits := gap.closed():
            change = self._offsets.change(edits, self._check.located.place)
            blocks.append({"kind": "button", "content": "End the proof here", "change": change})
        return [Card(title="Next steps", blocks=blocks)]

    def search(self) -> SearchAnswer:
        """Fill every gap that `auto` can."""
        numbers = self._searchable(self._open()) or self._by_auto()
        gaps = {gap.steps[0].place: gap for gap in (Gap(self._check, number) for number in numbers)}
        edits: list[Edit] = []
        found, faults = 0, []
        for gap in gaps.values():
            if (step := gap.search()).ok:
                edits += gap.filled(step.found)[0]
                found += len(step.found) or 1
            else:
                faults.append(f"Line {gap.steps[-1].place.line}: {step.reason}.")
        change = self._offsets.change(edits, self._check.located.place) if edits else None
        written = [f"Wrote {counted(found, 'step')}."] if found else []
        return {"change": change, "message": " ".join(written + faults) or "There is nothing to search for."}

    def _next_step(self, gap: Gap, step: Step) -> NextStep:
        assert step.target is not None
        try:
            picture = self._illustrator.diagram(step.target, made=step.target_boxes).html()
        except InputError:  # too large, so the term stands alone
            picture = ""
        return {
            "by": step.by,
            "term": gap.premises.show(step.target),
            "picture": picture,
            "finishes": step.target == gap.target,
            "change": self._offsets.change(*gap.filled([step])),
        }

    def _result(self) -> Result | None:
        verdict = self._analysis.verdict(self._check)
        return verdict.result if verdict else None

    def _tried(self) -> Sequence[Step]:
        """Empty until they have been tried."""
        result = self._result()
        if result is not None and len(result.steps) == len(self._steps):
            return result.steps
        return self._tries.get(self._check.keys.failing, ())

    def _open(self) -> list[int]:
        after_holes = {number + 1 for number, step in enumerate(self._steps) if step.hole}
        return [number for number, step in enumerate(self._tried()) if not step.ok or number in after_holes]

    def _by_auto(self) -> list[int]:
        """Those whose proof by `auto` can be written out."""
        steps = enumerate(self._tried())
        return [at for at, step in steps if step.found and Gap(self._check, at).can_spell_out(step)]

    def _searchable(self, numbers: list[int]) -> list[int]:
        """Those that have a term to search for, in a theorem that is not known to be false."""
        result = self._result()
        if result is not None and result.verdict is Verdict.REFUTED:
            return []
        return [number for number in numbers if not all(step.hole for step in self._steps[number:])]
