"""The commands about a file's claims and equations: `check`, `info`, `normalise` and `prove`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from causaldiagrams.base import progress
from causaldiagrams.cli import terminal
from causaldiagrams.cli.terminal import BAD_INPUT, DOES_NOT_HOLD, file_argument, json_option, within_option

if TYPE_CHECKING:
    from causaldiagrams.api.results import Report


@click.command(short_help="Run every statement of the files.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False))
@json_option
@click.option("--watch", is_flag=True, help="Check again whenever a file changes.")
def check(files: Sequence[str], as_json: bool, watch: bool) -> None:
    """Run every statement of the files. A folder means its .ctheory files.

    \b
    Examples:
      ctheory check simpson.ctheory
      ctheory check examples --json
    """
    if watch:
        from causaldiagrams.cli.watching import whenever_changed

        whenever_changed(files, lambda: _check_and_print(files, as_json, clear=True)[1])
    click.get_current_context().exit(exit_status(_check_and_print(files, as_json)[0]))


def _check_and_print(files: Sequence[str], as_json: bool, clear: bool = False) -> tuple[Report, list[str]]:
    from causaldiagrams.api.projects import check_files

    report, inputs = check_files(files)
    if clear:
        click.clear()
    _print_report(report, as_json)
    return report, inputs


def exit_status(report: Report) -> int:
    if report.errors:
        return BAD_INPUT
    return 0 if report.ok else DOES_NOT_HOLD


def _print_report(report: Report, as_json: bool) -> None:
    from causaldiagrams.views.text import show_entries, show_summary

    with progress.stage("writing"):
        shown = report.as_json() if as_json else "\n".join(show_entries(report, terminal.paint))
    if as_json:
        terminal.print_json(shown)
        return
    if shown:
        click.echo(shown)
    for error in report.errors:
        terminal.print_error(error, report.sources)
    click.echo(show_summary(report, terminal.paint))


@click.command(short_help="Show what a file declares.")
@file_argument
@click.argument("name", required=False)
def info(file: str, name: str | None) -> None:
    """Show what FILE declares: of a theorem, the axioms it rests on; of a DAG, its independencies.

    \b
    Examples:
      ctheory info groups.ctheory
      ctheory info groups.ctheory involution
    """
    theory = terminal.open_theory(file)
    with progress.stage("describing"):
        lines = theory.info(name)
    for line in lines:
        click.echo(line)


@click.command(short_help="Print a term's normal form.")
@file_argument
@click.argument("term")
@within_option("DAG")
def normalise(file: str, term: str, within: str | None) -> None:
    """Print the normal form of TERM, as a term. Equal terms print the same.

    \b
    Example:
      ctheory normalise simpson.ctheory '[B, R] ; discard * id' --in Mediated
    """
    theory = terminal.open_theory(file)
    with progress.stage("normalising"):
        normal = theory.normalise(term, within)
    click.echo(normal)


@click.command(short_help="Search for a proof or a countermodel.")
@file_argument
@click.argument("equation")
@within_option("DAG")
@json_option
def prove(file: str, equation: str, within: str | None, as_json: bool) -> None:
    """Search for a proof of EQUATION, and print a theorem or a countermodel that can be added to FILE.

    \b
    Example:
      ctheory prove groups.ctheory 'inv ; inv = id'
    """
    from textwrap import indent

    theory = terminal.open_theory(file)
    with progress.stage("proving"):
        result = theory.prove(equation, within)
    if as_json:
        terminal.print_json(result.as_json())
    elif result.ok:
        click.echo(result.explanation)
    else:
        comment = indent(f"{result.verdict}: {result.reasons[0].message}", "# ")
        click.echo(f"{comment}\n{result.countermodel}".rstrip())
    click.get_current_context().exit(0 if result.ok else DOES_NOT_HOLD)
