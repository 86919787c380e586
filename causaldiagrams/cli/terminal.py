"""What the commands share: printing, colour, and opening FILE."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import click

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError

if TYPE_CHECKING:
    from causaldiagrams.api.theory import Theory

Command = TypeVar("Command", bound=Callable[..., None])

DOES_NOT_HOLD, BAD_INPUT = 1, 2

file_argument = click.argument("file", type=click.Path(readable=False))
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def within_option(what: str) -> Callable[[Command], Command]:
    return click.option("--in", "within", metavar=what.upper(), help=f"The {what}, where there are several.")


def paint(text: str, colour: str) -> str:
    """Click takes the colour out again where the output is no terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour)


def print_json(value: object) -> None:
    import json

    click.echo(json.dumps(value))


def print_notes(notes: Iterable[str]) -> None:
    """They go to standard error, so that the output can be piped."""
    for note in notes:
        click.echo(note, err=True)


def print_error(error: InputError, sources: Mapping[str, str] | None = None) -> None:
    """The line with the caret comes from `sources`, the theory that is open, or the file itself."""
    from causaldiagrams.formats.files import read_text
    from causaldiagrams.views.text import show_error

    context = click.get_current_context(silent=True)
    sources = sources or (context.meta.get("sources", {}) if context else {})
    if error.place and error.place.file not in sources:
        with suppress(InputError):
            sources = {error.place.file: read_text(error.place.file)}
    click.echo(show_error(error, sources, paint), err=True)


def open_theory(file: str) -> Theory:
    """The file's theory. If the file has errors, they are printed and the command ends."""
    from causaldiagrams.api.theory import load

    with progress.stage(f"reading {os.path.basename(file)}"):
        theory, context = load(file, strict=False), click.get_current_context()
    context.meta["sources"] = theory.sources
    for error in theory.errors:
        print_error(error)
    if theory.errors:
        context.exit(BAD_INPUT)
    return theory
