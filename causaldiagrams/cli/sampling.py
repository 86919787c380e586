"""The command that draws records from a model."""

from __future__ import annotations

import click

from causaldiagrams.cli import terminal
from causaldiagrams.cli.terminal import file_argument, within_option
from causaldiagrams.formats.files import extension, write_file


@click.command(short_help="Draw records from a model, as CSV.")
@file_argument
@click.option("-n", "count", type=click.IntRange(0), required=True, metavar="N", help="How many records.")
@click.option("--seed", type=click.IntRange(0), metavar="S", help="The same seed gives the same records.")
@within_option("model")
@click.option("--do", "settings", multiple=True, metavar="'X = x'", help="Set a variable in every record.")
@click.option("-o", "--output", type=click.Path(), help="Write this .csv file, and print nothing.")
def sample(
    file: str, count: int, seed: int | None, within: str | None, settings: tuple[str, ...], output: str | None
) -> None:
    """Draw N records of the observed variables, as CSV.

    If the DAG has `selected` variables, these are N of the selected records. A model from data is drawn
    from by its fitted network.

    \b
    Examples:
      ctheory sample alarm.bif -n 10000 --seed 1 -o patients.csv
      ctheory sample alarm.bif -n 100 --do 'HR = HIGH'
    """
    from causaldiagrams.models.drawn_records import draw
    from causaldiagrams.syntax.parser import parse_argument, parse_conditions

    if output and extension(output) not in (".csv", ".txt", ""):
        raise click.UsageError(f"Records are written as CSV, so '{output}' should end in .csv.")
    theory = terminal.open_theory(file)
    model, items = theory.model(within), []
    for text in settings:
        items += parse_argument(parse_conditions, text, "--do", theory.sources)
    records = draw(model.core, count, seed, [item._replace(intervened=True) for item in items])
    if output:
        write_file(output, b"".join(map(str.encode, records.as_csv())), theory.inputs)
    terminal.print_notes(theory.notes(model))
    if not output:
        for text in records.as_csv():
            click.echo(text, nl=False)
