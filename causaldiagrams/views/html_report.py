"""A checked file as HTML: one offline page, or a fragment for a notebook."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from causaldiagrams import __version__
from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.identification import Identification
from causaldiagrams.elaborate.declared import Equation
from causaldiagrams.elaborate.results import Output, Report, Result
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.svg import DARK_COLOURS
from causaldiagrams.views.pictures import Illustrator
from causaldiagrams.views.text import show_error, show_summary


@cache
def _templates() -> Environment:
    loader = PackageLoader("causaldiagrams.views")
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def as_fragment(report: Report) -> str:
    """The steps of a claim are drawn if it fails, or if it is all that there is to show."""
    alone = len(report.entries) == 1
    results = [(result, _illustration(result) if alone or not result.ok else "") for result in report.results]
    return _templates().get_template("fragment.html").render(_common(report), results=results)


def as_page(path: str, scope: Scope, report: Report) -> str:
    """The whole file at `path`: pictures of what it declares, each result, and its source."""
    illustrator = Illustrator(scope)
    declared = [
        (f"{entry.sort.strip('`')} {entry.name}", _picture(partial(illustrator.entry, entry)))
        for entry in illustrator.drawable()
        if not (isinstance(entry.meaning, Equation) and entry.meaning.result)
    ]
    return (
        _templates()
        .get_template("page.html")
        .render(
            _common(report),
            title=os.path.basename(path),
            version=__version__,
            dark_colours=DARK_COLOURS,
            declared=declared,
            entries=[(entry, isinstance(entry, Result), _illustration(entry)) for entry in report.entries],
            sources=[
                (number, file, text.rstrip("\n").split("\n"))
                for number, (file, text) in enumerate(report.sources.items())
            ],
            file_numbers={file: number for number, file in enumerate(report.sources)},
            shown_path=lambda file: os.path.relpath(file, os.path.dirname(path) or "."),
        )
    )


def _common(report: Report) -> dict[str, object]:
    errors = [show_error(error, report.sources) for error in report.errors]
    return {"report": report, "summary": show_summary(report), "errors": errors}


def _illustration(entry: Result | Output) -> str:
    illustrator = Illustrator(Scope())
    if isinstance(entry, Result):
        return _picture(lambda: illustrator.result(entry)) if entry.steps else ""
    if isinstance(entry.value, Identification) and entry.value.formula:
        return _picture(partial(illustrator.formula, entry.value))
    return ""


def _picture(draw: Callable[[], Figure]) -> str:
    """Markup that the renderer has escaped, or else the reason why there is no picture."""
    try:
        return Markup(draw().html())
    except InputError as error:
        return f"Not drawn: {error.message}."
