"""What running a file gives. Terminal text, JSON, HTML and an editor's diagnostics are all views of these."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from causaldiagrams.base.errors import NOWHERE, InputError, Place
from causaldiagrams.diagram import Diagram

if TYPE_CHECKING:
    from causaldiagrams.kernel.theorems import Theorem


class Step(NamedTuple):
    """One link of a proof, as it was tried."""

    place: Place
    source: Diagram
    target: Diagram | None  # None for a hole
    by: str  # what follows `by`
    reason: str = ""  # why it fails, or what a hole says
    gives: Sequence[Diagram] = ()  # what the step can give instead
    source_boxes: Collection[int] = ()  # those that the rule matched
    target_boxes: Collection[int] = ()
    found: Sequence[Step] = ()  # the chain that `auto` found

    @property
    def ok(self) -> bool:
        return self.target is not None and not self.reason


class Remark(NamedTuple):
    place: Place
    message: str


class Result(NamedTuple):
    """The verdict on one claim."""

    place: Place
    statement: str
    name: str | None
    verdict: str  # proved, refuted or unproved; holds, fails or undecided
    ok: bool
    reasons: Sequence[Remark] = ()
    warnings: Sequence[Remark] = ()
    countermodel: str = ""  # a `model` statement
    steps: Sequence[Step] = ()
    theorem: Theorem | None = None

    def __bool__(self) -> bool:
        return self.ok

    @property
    def axioms(self) -> Sequence[str]:
        """Those that a proved theorem rests on. Listed on demand: in a chain of lemmas the lists are long."""
        return [axiom.name for axiom in self.theorem.axioms] if self.theorem else ()

    @property
    def explanation(self) -> str:
        return "\n".join(filter(None, [*(reason.message for reason in self.reasons), self.countermodel]))

    def as_json(self) -> dict[str, Any]:
        return {
            **_place_as_json(self.place),
            "name": self.name,
            "statement": self.statement,
            "ok": self.ok,
            "verdict": self.verdict,
            "message": "\n".join(reason.message for reason in self.reasons) or None,
            "countermodel": self.countermodel or None,
            "axioms": list(self.axioms),
            "warnings": [{**_place_as_json(place), "message": message} for place, message in self.warnings],
        }

    def __repr__(self) -> str:
        return "\n".join(filter(None, [f"{self.verdict}: {self.statement}", self.explanation]))

    def _repr_svg_(self) -> str | None:
        from causaldiagrams.elaborate.scope import Scope
        from causaldiagrams.render.figure import notebook_svg
        from causaldiagrams.views.pictures import Illustrator

        return notebook_svg(lambda: Illustrator(Scope()).result(self)) if self.steps else None

    def _repr_html_(self) -> str:
        return Report([self], [], {})._repr_html_()


class Output(NamedTuple):
    """What a statement prints: a value, a formula, or notes on a model. `str(value)` is for people."""

    place: Place
    statement: str
    value: Any

    def as_json(self) -> dict[str, Any]:
        value = self.value.as_json() if hasattr(self.value, "as_json") else None
        return {
            **_place_as_json(self.place),
            "statement": self.statement,
            "text": str(self.value),
            "value": value,
        }


class Task(NamedTuple):
    """The work that one statement asks for. `run` may raise an `InputError`."""

    place: Place
    text: str
    run: Callable[[], Iterable[Result | Output]]


class Report:
    """Everything that checking gave, in the order of the statements. `sources` has each file's text."""

    def __init__(
        self, entries: Sequence[Result | Output], errors: Sequence[InputError], sources: Mapping[str, str]
    ) -> None:
        self.entries = entries
        self.results = [entry for entry in entries if isinstance(entry, Result)]
        self.outputs = [entry for entry in entries if isinstance(entry, Output)]
        self.errors = errors
        self.sources = sources

    @staticmethod
    def joined(reports: Sequence[Report]) -> Report:
        errors = {str(error): error for report in reports for error in report.errors}
        sources = {file: text for report in reports for file, text in report.sources.items()}
        return Report([entry for report in reports for entry in report.entries], [*errors.values()], sources)

    @property
    def ok(self) -> bool:
        return not self.errors and all(self.results)

    def __bool__(self) -> bool:
        return self.ok

    def __getitem__(self, name: str) -> Result:
        """The result of the claim of this name."""
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str | None, Result]:
        return {result.name: result for result in self.results}

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "results": [result.as_json() for result in self.results],
            "errors": [_error_as_json(error) for error in self.errors],
            "outputs": [output.as_json() for output in self.outputs],
        }

    def __repr__(self) -> str:
        from causaldiagrams.views.text import show_report

        return show_report(self)

    def _repr_html_(self) -> str:
        from causaldiagrams.views.html_report import as_fragment

        return as_fragment(self)


def _error_as_json(error: InputError) -> dict[str, Any]:
    return {**_place_as_json(error.place or NOWHERE), "message": error.message, "hint": error.hint}


def _place_as_json(place: Place) -> dict[str, Any]:
    return {"file": place.file, "line": place.line, "column": place.column}
