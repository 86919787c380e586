"""The command that tests a DAG on a sample."""

from __future__ import annotations

from typing import Unpack

import click

from causaldiagrams.cli import terminal
from causaldiagrams.cli.data_options import FitOptions, chosen_model, data_options
from causaldiagrams.cli.exporting import save_figure
from causaldiagrams.cli.terminal import DOES_NOT_HOLD, file_argument, json_option, within_option


@click.command("test", short_help="Test a DAG on a sample.", context_settings={"allow_extra_args": True})
@file_argument
@within_option("model or DAG")
@click.option(
    "--level", type=float, default=0.05, metavar="A", help="Of all the tests together; usually 0.05."
)
@json_option
@click.option("-o", "--output", type=click.Path(), help="Draw the DAG, with the failing pairs marked.")
@data_options
def test_dag(
    file: str,
    within: str | None,
    level: float,
    as_json: bool,
    output: str | None,
    data: str | None,
    **fitting: Unpack[FitOptions],
) -> None:
    """Test each independence that the DAG implies, and exit with 1 if the DAG is rejected.

    The statistic is Pearson's, or with --gauss the partial correlation. Holm's method corrects each p.

    \b
    Examples:
      ctheory test admissions.dagitty --data admissions.csv --weight people
      ctheory test wages.ctheory --data wages.csv --gauss --level 0.01 -o failing.svg
    """
    if extra := click.get_current_context().args:
        raise click.UsageError(f"Got the extra argument '{extra[0]}'. A file of data follows --data.")
    theory = terminal.open_theory(file)
    model = chosen_model(theory, within, data, fitting)
    found = theory.test(model, level)
    if output:
        save_figure(theory.chart(found), output, theory)
    terminal.print_notes(theory.notes(model))
    if as_json:
        terminal.print_json(found.as_json())
    else:
        click.echo(found)
    click.get_current_context().exit(0 if found.ok else DOES_NOT_HOLD)
