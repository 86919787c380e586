"""Edits that fill a hole, or put the proof that `auto` found in its place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from causaldiagrams.base.errors import Place
from causaldiagrams.base.wording import shortened
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.elaborate.declarations import equation_reader
from causaldiagrams.elaborate.proofs.premises import Premises
from causaldiagrams.elaborate.proofs.theorems import show_chain
from causaldiagrams.elaborate.results import Result, Step
from causaldiagrams.syntax import tree as s

_LONGEST_TITLE = 70  # characters of a term


class Edit(NamedTuple):
    first: Place
    last: Place
    text: str


class Action(NamedTuple):
    title: str
    edits: Sequence[Edit]


def open_steps(statement: s.Statement) -> list[s.Step]:
    """The holes of a theorem, and its steps by `auto`."""
    steps = statement.steps if isinstance(statement, s.Theorem) else ()
    return [step for step in steps if step.hole or (step.tactic and step.tactic.how == "auto")]


def actions(analysis: Analysis, index: int, result: Result, lines: range) -> Iterator[Action]:
    """For the open steps of a theorem that are on these lines or, if none is, for all of them."""
    statement, place, _ = analysis.own_statements[index]
    assert isinstance(statement, s.Theorem)
    scope = analysis.scope_before(index)
    reader = equation_reader(statement.dag, scope)
    premises = Premises(scope, reader.dag, reader.source_of(statement.first))
    tried = {(step.place.line - result.place.line, step.place.column): step for step in result.steps}
    steps = open_steps(statement)
    margin = "\n" + " " * (place.column + 1)
    for written in [step for step in steps if _is_on(step, lines)] or steps:
        step = tried.get((written.place.line - place.line, written.place.column))
        if step and written.hole:
            for term in map(premises.show, step.gives):
                title = f"Fill the hole with {shortened(' '.join(term.split()), _LONGEST_TITLE)}"
                yield Action(title, [Edit(written.hole, written.hole, term.replace("\n", margin))])
        elif step and step.ok and _can_be_spelt_out(written, step, premises):
            yield Action(
                "Replace `by auto` with the proof found", _spelt_out(written, step, premises, margin)
            )


def _is_on(step: s.Step, lines: range) -> bool:
    last = step.tactic.end if step.tactic else step.hole or step.place
    return step.place.line < lines.stop and last.line >= lines.start


def _can_be_spelt_out(written: s.Step, step: Step, premises: Premises) -> bool:
    """Each new link needs a rule, and a term that can stand in this statement."""
    between = [link.target for link in step.found[:-1] if link.target is not None]
    if between and isinstance(written.term, s.IndependenceSide):
        return False
    return all(link.by != step.by for link in step.found) and all(map(premises.as_term, between))


def _spelt_out(written: s.Step, step: Step, premises: Premises, margin: str) -> list[Edit]:
    """The new links go before the step, whose own term stays as it was typed."""
    assert written.tactic
    last_rule = f"by {step.found[-1].by}" if step.found else ""
    edits = [Edit(written.tactic.place, written.tactic.end, last_rule)]
    if earlier := step.found[:-1]:
        links = show_chain(step._replace(found=earlier), premises).lstrip().replace("\n  ", margin)
        edits.insert(0, Edit(written.place, written.place, f"{links}{margin}="))
    return edits
