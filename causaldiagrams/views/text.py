"""Results and errors as text for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from textwrap import indent
from typing import TypeAlias

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.wording import counted, shortened, width
from causaldiagrams.elaborate.results import Output, Report, Result, Verdict

Paint: TypeAlias = Callable[[str, str], str]  # from a text and a colour's name

_WIDTH = 110
_MARGIN = " " * 8


def plain(text: str, colour: str) -> str:
    return text


def show_report(report: Report) -> str:
    errors = [show_error(error, report.sources) for error in report.errors]
    return "\n".join([*show_entries(report), *errors, show_summary(report)])


def show_entries(report: Report, paint: Paint = plain) -> Iterator[str]:
    file = None
    for entry in report.entries:
        if entry.place.file != file:
            file = entry.place.file
            yield paint(file, "cyan")
        yield _show_result(entry, report.sources, paint) if isinstance(entry, Result) else _show_output(entry)


def show_summary(report: Report, paint: Paint = plain) -> str:
    failed = Counter(result.verdict for result in report.results if not result.ok)
    parts = [counted(len(report.results), "claim")]
    if report.results:
        parts.append(f"{len(report.results) - failed.total():,} ok" if failed else "all ok")
    parts += [
        f"{count:,} {'false' if verdict is Verdict.FAILS else verdict}" for verdict, count in failed.items()
    ]
    if report.errors:
        parts.append(counted(len(report.errors), "error"))
    return paint(", ".join(parts), "green" if report.ok else "red")


def show_error(error: InputError, sources: Mapping[str, str], paint: Paint = plain) -> str:
    lines = [f"{paint('error', 'red')}: {error.message}"]
    if error.place:
        lines += _excerpt(error.place, sources, paint)
    if error.hint:
        lines.append(f"  {paint('hint', 'cyan')}: {error.hint}")
    return "\n".join(lines)


def _show_result(result: Result, sources: Mapping[str, str], paint: Paint) -> str:
    mark = paint("ok  ", "green") if result.ok else paint("FAIL", "red")
    lines = []
    for place, message in result.reasons:
        if place != result.place:
            lines += _excerpt(place, sources, paint)
        lines.append(message)
    lines += filter(None, [result.countermodel])
    lines += [
        f"{paint('warning', 'yellow')}: line {place.line}: {message}" for place, message in result.warnings
    ]
    heading = f"{result.place.line:>5}  {mark} {result.verdict:<9} {shortened(result.statement, _WIDTH)}"
    return "\n".join([heading, *(indent(line, _MARGIN) for line in lines)])


def _show_output(output: Output) -> str:
    return (
        f"{output.place.line:>5}  {shortened(output.statement, _WIDTH)}\n{indent(str(output.value), _MARGIN)}"
    )


@lru_cache(maxsize=1)
def _lines(source: str) -> list[str]:
    return source.split("\n")


def _excerpt(place: Place, sources: Mapping[str, str], paint: Paint) -> list[str]:
    """The place, and its line with a caret. Of a long line, only the part around the caret."""
    where = f"  --> {place.file}:{place.line}:{place.column}"
    lines = _lines(sources.get(place.file, ""))
    if len(lines) < place.line or not lines[place.line - 1].strip():
        return [where]
    line, column = lines[place.line - 1], place.column - 1
    start = max(column - _WIDTH // 2, 0) if column > _WIDTH - 20 else 0
    line = ("..." if start else "") + line[start:]
    column += 3 - start if start else 0
    line = "".join(character if character.isprintable() else " " for character in shortened(line, _WIDTH))
    caret = " " * width(line[:column]) + paint(
        "^" * max(width(line[column : column + place.length]), 1), "red"
    )
    number = f"{place.line:>4}"
    return [where, f"{number} | {line}", f"{' ' * len(number)} | {caret}"]
