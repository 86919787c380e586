"""A checked file as HTML: one offline page, or a fragment for a notebook."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from causaldiagrams import __version__
from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.causal.identification.verdict import Identification
from causaldiagrams.elaborate.declared import Equation
from causaldiagrams.elaborate.results import Output, Report, Result
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.svg import DARK_COLOURS
from causaldiagrams.syntax import tree as s
from causaldiagrams.views.passages import Code, Prose, passages
from causaldiagrams.views.pictures import Illustrator
from causaldiagrams.views.text import show_error, show_summary


@cache
def _templates() -> Environment:
    loader = PackageLoader("causaldiagrams.views")
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


class _Exhibit(NamedTuple):
    """What the page shows for a place: a declaration's picture, or what checking gave."""

    place: Place
    picture: str
    caption: str = ""
    entry: Result | Output | None = None


class _Section(NamedTuple):
    passage: Prose | Code | None
    exhibits: list[_Exhibit]


def as_fragment(report: Report, scope: Scope | None = None) -> str:
    """The steps of a claim are drawn if it fails, or if it is all that there is to show."""
    alone, illustrator = len(report.entries) == 1, Illustrator(scope or Scope())
    results = [
        (result, _illustration(result, illustrator) if alone or not result.ok else "")
        for result in report.results
    ]
    return _templates().get_template("fragment.html").render(_common(report), results=results)


def as_page(path: str, scope: Scope, report: Report, statements: Sequence[s.Located]) -> str:
    """The file at `path` in order: its comments as prose, and each statement with its picture and result."""
    exhibits = _exhibits(scope, report)
    sections = _sections(
        report.sources.get(path, ""), statements, [e for e in exhibits if e.place.file == path]
    )
    return (
        _templates()
        .get_template("page.html")
        .render(
            _common(report),
            title=os.path.basename(path),
            version=__version__,
            dark_colours=DARK_COLOURS,
            sections=sections,
            imported=[exhibit for exhibit in exhibits if exhibit.place.file != path],
            sources=[
                (file, Code(1, text.rstrip("\n").split("\n")))
                for file, text in report.sources.items()
                if file != path
            ],
            path=path,
            file_numbers={file: number for number, file in enumerate(report.sources)},
            shown_path=lambda file: os.path.relpath(file, os.path.dirname(path) or "."),
        )
    )


def _exhibits(scope: Scope, report: Report) -> list[_Exhibit]:
    illustrator = Illustrator(scope)
    declared = [
        _Exhibit(
            entry.place, _picture(partial(illustrator.entry, entry)), f"{entry.sort.strip('`')} {entry.name}"
        )
        for entry in illustrator.drawable()
        if not (isinstance(entry.meaning, Equation) and entry.meaning.result)
    ]
    return declared + [_Exhibit(e.place, _illustration(e, illustrator), entry=e) for e in report.entries]


def _sections(source: str, statements: Sequence[s.Located], exhibits: list[_Exhibit]) -> list[_Section]:
    """Declarations that stand together share a listing, and a row of pictures."""
    checked = {exhibit.place.line for exhibit in exhibits if exhibit.entry is not None}
    waiting = sorted(exhibits, key=lambda exhibit: exhibit.place[1:3])
    before = [one.place.line for one, other in pairwise(statements) if other.place.line in checked]
    sections, done = [], 0
    for passage in passages(source, statements, checked.union(before)):
        end = passage.line + len(passage.lines) if isinstance(passage, Code) else 0
        start, done = done, max(done, bisect_left(waiting, end, key=lambda exhibit: exhibit.place.line))
        sections.append(_Section(passage, waiting[start:done]))
    return [*sections, _Section(None, waiting[done:])]


def _common(report: Report) -> dict[str, object]:
    errors = [show_error(error, report.sources) for error in report.errors]
    return {"report": report, "summary": show_summary(report), "errors": errors}


def _illustration(entry: Result | Output, illustrator: Illustrator) -> str:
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
