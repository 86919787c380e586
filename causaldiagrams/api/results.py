"""Results as Python users hold them: they print themselves, give JSON, and display in a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from causaldiagrams.api.diagram import Diagram
from causaldiagrams.api.notebook import notebook_svg
from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.elaborate import results as plain
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.views import json_report, text


class Step(NamedTuple):
    """One step of a proof. A hole has no `target`, and a step that fails has a `reason`."""

    place: Place
    source: Diagram
    target: Diagram | None
    by: str
    ok: bool
    reason: str
    gives: Sequence[Diagram]  # what the step can give instead
    found: Sequence[Step]  # the chain that `auto` found


def _held(step: plain.Step, scope: Scope | None) -> Step:
    source = Diagram(step.source, scope)
    target = None if step.target is None else Diagram(step.target, scope)
    gives = [Diagram(each, scope) for each in step.gives]
    found = [_held(each, scope) for each in step.found]
    return Step(step.place, source, target, step.by, step.ok, step.reason, gives, found)


class Result(plain.Result):
    """The verdict on one claim. It is true if the claim came out as stated."""

    _scope: Scope | None = None  # for its styles

    @staticmethod
    def of(result: plain.Result, scope: Scope | None) -> Result:
        held = Result(*result)
        held._scope = scope
        return held

    @property
    def steps(self) -> Sequence[Step]:  # type: ignore[override]
        return [_held(step, self._scope) for step in super().steps]

    def as_json(self) -> dict[str, object]:
        return json_report.result_as_json(self)

    def __repr__(self) -> str:
        return "\n".join(filter(None, [f"{self.verdict}: {self.statement}", self.explanation]))

    def _repr_svg_(self) -> str | None:
        from causaldiagrams.views.pictures import Illustrator

        illustrator = Illustrator(self._scope or Scope())
        return notebook_svg(lambda: illustrator.result(plain.Result(*self))) if self.steps else None

    def _repr_html_(self) -> str:
        return Report([plain.Result(*self)], [], {}, self._scope)._repr_html_()


class Output(plain.Output):
    """What a statement prints: a value, a formula, or notes on a model."""

    def as_json(self) -> dict[str, object]:
        return json_report.output_as_json(self)


class Report(plain.Report):
    """Everything that checking gave. It is true if there is no error and every claim came out as stated."""

    results: Sequence[Result]
    outputs: Sequence[Output]

    def __init__(
        self,
        entries: Iterable[plain.Result | plain.Output],
        errors: Sequence[InputError],
        sources: Mapping[str, str],
        scope: Scope | None = None,
    ) -> None:
        super().__init__(list(entries), errors, sources)
        self._scope = scope
        self.results = [Result.of(result, scope) for result in self.results]
        self.outputs = [Output(*output) for output in self.outputs]
        self._by_name = {result.name: result for result in self.results}

    def __getitem__(self, name: str) -> Result:
        """The result of the claim of this name."""
        return self._by_name[name]

    def as_json(self) -> dict[str, object]:
        return json_report.report_as_json(self)

    def __repr__(self) -> str:
        return text.show_report(self)

    def _repr_html_(self) -> str:
        from causaldiagrams.views.html_report import as_fragment

        return as_fragment(plain.Report(self.entries, self.errors, self.sources), self._scope)
