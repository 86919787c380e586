"""Results and errors as JSON for programs."""

from __future__ import annotations

from causaldiagrams.base.errors import NOWHERE, InputError, Place
from causaldiagrams.elaborate.results import Output, Report, Result


def report_as_json(report: Report) -> dict[str, object]:
    return {
        "ok": report.ok,
        "results": [result_as_json(result) for result in report.results],
        "errors": [_error(error) for error in report.errors],
        "outputs": [output_as_json(output) for output in report.outputs],
    }


def result_as_json(result: Result) -> dict[str, object]:
    return {
        **_place(result.place),
        "name": result.name,
        "statement": result.statement,
        "ok": result.ok,
        "verdict": str(result.verdict),
        "message": "\n".join(reason.message for reason in result.reasons) or None,
        "countermodel": result.countermodel or None,
        "axioms": list(result.axioms),
        "warnings": [{**_place(place), "message": message} for place, message in result.warnings],
    }


def output_as_json(output: Output) -> dict[str, object]:
    place, statement, value = output
    data = getattr(value, "as_json", lambda: None)()  # notes and factorisations are only text
    return {**_place(place), "statement": statement, "text": str(value), "value": data}


def _error(error: InputError) -> dict[str, object]:
    return {**_place(error.place or NOWHERE), "message": error.message, "hint": error.hint}


def _place(place: Place) -> dict[str, object]:
    return {"file": place.file, "line": place.line, "column": place.column}
