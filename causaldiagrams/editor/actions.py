"""Edits that fill a hole, or put the proof that `auto` found in its place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from causaldiagrams.base.wording import shortened
from causaldiagrams.editor.analysis import Check
from causaldiagrams.editor.gaps import Edit, Gap
from causaldiagrams.elaborate.results import Result
from causaldiagrams.syntax import tree as s

_LONGEST_TITLE = 70  # characters of a term


class Action(NamedTuple):
    title: str
    edits: Sequence[Edit]


def open_steps(statement: s.Statement) -> dict[int, s.Step]:
    """The holes of a theorem, and its steps by `auto`, by their numbers."""
    steps = enumerate(statement.steps if isinstance(statement, s.Theorem) else ())
    return {at: step for at, step in steps if step.hole or (step.tactic and step.tactic.how == "auto")}


def actions(check: Check, result: Result, lines: range) -> Iterator[Action]:
    """For the open steps of a theorem that are on these lines or, if none is, for all of them."""
    statement, place, _ = check.located
    # The result may date from when the theorem stood on other lines.
    tried = {(step.place.line - result.place.line, step.place.column): step for step in result.steps}
    steps = open_steps(statement)
    selected = {number: step for number, step in steps.items() if _is_on(step, lines)}
    margin = "\n" + " " * (place.column + 1)
    for number, written in (selected or steps).items():
        step = tried.get((written.place.line - place.line, written.place.column))
        if step is None:
            continue
        gap = Gap(check, number)
        if written.hole:
            for term in map(gap.premises.show, step.gives):
                title = f"Fill the hole with {shortened(' '.join(term.split()), _LONGEST_TITLE)}"
                yield Action(title, [Edit(written.hole, written.hole, term.replace("\n", margin))])
        elif step.ok and gap.can_spell_out(step):
            edits, _ = gap.filled(step.found)
            yield Action("Replace `by auto` with the proof found", edits)


def _is_on(step: s.Step, lines: range) -> bool:
    last = step.tactic.end if step.tactic else step.hole or step.place
    return step.place.line < lines.stop and last.line >= lines.start
