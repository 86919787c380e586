"""The errors, failed claims and warnings of an analysis, each at a place in the open file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from causaldiagrams.base.errors import DependsOnError, InputError, Place
from causaldiagrams.editor.analysis import Analysis, Check
from causaldiagrams.editor.memory import Checked
from causaldiagrams.elaborate.results import Result
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import last_place

PENDING = "checking..."


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"


class Diagnostic(NamedTuple):
    """`source` is where it really is, if that is in another file."""

    first: Place
    last: Place
    severity: Severity
    message: str
    source: Place | None = None


def problems(analysis: Analysis) -> list[Diagnostic]:
    """A claim whose verdict is not known yet is marked as such, and shows nothing of an earlier one."""
    errors = [(error, error.place, analysis.origins.get(error)) for error in analysis.errors]
    found = []
    for check in analysis.checks:
        if not (verdict := analysis.verdict(check)):
            found.append(Diagnostic(check.origin.place, check.origin.place, Severity.HINT, PENDING))
        elif verdict.error:
            place = verdict.error.place and verdict.moved(verdict.error.place, check.located.place.line)
            errors.append((verdict.error, place, check.origin))
        elif verdict.result is not None:
            found += [_here(problem, check.origin) for problem in _of_claim(check, verdict, verdict.result)]
    causes = [entry for entry in errors if not isinstance(entry[0], DependsOnError)] or errors
    distinct: dict[Diagnostic, Diagnostic] = {}
    for error, where, origin in causes:
        problem = _of_error(error, where or Place(analysis.path))
        distinct.setdefault(problem, _here(problem, origin) if origin else problem)
    return sorted(dict.fromkeys([*distinct.values(), *found]), key=lambda problem: problem.first)


def _of_error(error: InputError, place: Place) -> Diagnostic:
    hint = f"\nhint: {error.hint}" if error.hint else ""
    return Diagnostic(place, place, Severity.ERROR, error.message + hint)


def _of_claim(check: Check, verdict: Checked, result: Result) -> Iterator[Diagnostic]:
    """The verdict goes on the claim's heading, and what is wrong with a step on that step."""
    located = check.located
    for place, message in result.warnings:
        place = verdict.moved(place, located.place.line)
        yield Diagnostic(place, place, Severity.WARNING, message)
    if result.ok:
        return
    steps = located.statement.steps if isinstance(located.statement, s.Theorem) else ()
    step_ends = {step.place: step.tactic.end if step.tactic else step.hole for step in steps}
    lines = []
    for place, message in result.reasons:
        place = verdict.moved(place, located.place.line)
        if place == located.place:
            lines.append(message)
        else:
            yield Diagnostic(place, step_ends.get(place) or place, Severity.ERROR, message)
    explanation = "\n".join(filter(None, [*lines, result.countermodel]))
    message = f"{result.verdict}: {explanation or result.statement}"
    yield Diagnostic(located.place, _end_of_heading(located), Severity.ERROR, message)


def _end_of_heading(located: s.Located) -> Place:
    name = located.statement[0]
    return name.place if isinstance(name, s.Name) else last_place(located)


def _here(problem: Diagnostic, origin: s.Located) -> Diagnostic:
    """What is in another file is shown where this one names that."""
    source = problem.first
    if source.file == origin.place.file:
        return problem
    statement = origin.statement
    place = statement.path.place if isinstance(statement, s.Import | s.DataModel) else origin.place
    message = f"{os.path.basename(source.file)}, line {source.line}: {problem.message}"
    return Diagnostic(place, place, problem.severity, message, source)
