"""The commands that ask for numbers and formulas: `eval`, `marginals` and `identify`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

import click

from causaldiagrams.base import progress
from causaldiagrams.cli import terminal
from causaldiagrams.cli.data_options import FitOptions, chosen_model, data_options
from causaldiagrams.cli.exporting import save_figure
from causaldiagrams.cli.terminal import DOES_NOT_HOLD, Command, file_argument, json_option, within_option
from causaldiagrams.formats.files import extension, write_file

if TYPE_CHECKING:
    from causaldiagrams.api.theory import Theory, Within
    from causaldiagrams.views.values import Printable


def _value_options(command: Command) -> Command:
    for option in (
        data_options,
        click.option(
            "-o",
            "--output",
            type=click.Path(),
            help="A chart (.svg .png .pdf .tikz) or the table (.csv .json .tex).",
        ),
        click.option("--latex", is_flag=True, help="Print a LaTeX table."),
        click.option("--csv", is_flag=True, help="Print CSV."),
        json_option,
        click.option("--exact", is_flag=True, help="Use exact arithmetic, and not floating point."),
        within_option("model or DAG"),
    ):
        command = option(command)
    return command


def _one_format(**flags: bool) -> str:
    chosen = [name for name, is_set in flags.items() if is_set]
    if len(chosen) > 1:
        raise click.UsageError(f"--{chosen[0]} and --{chosen[1]} cannot be used together.")
    return chosen[0] if chosen else "text"


@click.command("eval", short_help="Print the value of a term or a query.")
@file_argument
@click.argument("term", required=False)
@_value_options
@click.option("--interval", type=float, metavar="LEVEL", help="Give a confidence interval, as with 0.95.")
def evaluate(
    file: str,
    term: str | None,
    interval: float | None,
    within: str | None,
    exact: bool,
    as_json: bool,
    csv: bool,
    latex: bool,
    output: str | None,
    data: str | None,
    **fitting: Unpack[FitOptions],
) -> None:
    """Print the value of TERM in a model: a row per input, a column per output.

    With no TERM, the effect of the exposure on the outcome that a dagitty file marks.

    \b
    Examples:
      ctheory eval simpson.ctheory '[R || T]' --in Second --exact
      ctheory eval alarm.bif 'P(BP | do(HR = HIGH))' -o pressure.svg
      ctheory eval smoking.dagitty 'P(C | do(S))' --data smoking.csv --weight people
      ctheory eval wages.dagitty 'E(wage | do(school))' --data wages.csv --gauss --interval 0.95
    """
    form, theory = _one_format(json=as_json, csv=csv, latex=latex), terminal.open_theory(file)
    model = chosen_model(theory, within, data, fitting)
    if term is None:
        term = theory.marked_effect(model)
        if term.startswith("E"):
            terminal.print_notes([f"The outcome is a measurement, so this is its mean: {term}"])
    with progress.stage("evaluating"):
        value = theory.eval(term, model, exact, interval)
    _finish(theory, model, value, term, form, output)


@click.command(short_help="Print every variable's distribution.")
@file_argument
@click.argument("evidence", default="")
@click.option("--best", is_flag=True, help="Print the most probable outcome of all the variables.")
@_value_options
def marginals(
    file: str,
    evidence: str,
    best: bool,
    within: str | None,
    exact: bool,
    as_json: bool,
    csv: bool,
    latex: bool,
    output: str | None,
    data: str | None,
    **fitting: Unpack[FitOptions],
) -> None:
    """Print every variable's distribution, given EVIDENCE as in P(... | EVIDENCE).

    \b
    Example:
      ctheory marginals alarm.bif 'BP = LOW, do(HR = HIGH)'
    """
    if best and (latex or (output and extension(output) not in (".csv", ".json"))):
        raise click.UsageError("--best gives text, CSV or JSON, and no chart or LaTeX.")
    form, theory = _one_format(json=as_json, csv=csv, latex=latex), terminal.open_theory(file)
    model = chosen_model(theory, within, data, fitting)
    with progress.stage("evaluating"):
        values = (theory.most_probable if best else theory.marginals)(evidence, model, exact)
    _finish(theory, model, values, evidence and f"given {evidence}", form, output)


def _finish(
    theory: Theory, model: Within, value: Printable, title: str, form: str, output: str | None
) -> None:
    """Save any file, and print the value after the notes on the models used."""
    from causaldiagrams.views.values import FILE_FORMS, show_value, why_undefined

    shown = show_value(value, title, form)
    if output and extension(output) in FILE_FORMS:
        write_file(output, show_value(value, title, FILE_FORMS[extension(output)]) + "\n", theory.inputs)
    elif output:
        from causaldiagrams.views.pictures import chart

        save_figure(chart(value, title), output, theory)
    terminal.print_notes(theory.notes(model) + ([] if form == "text" else why_undefined(value)))
    click.echo(shown)


@click.command(short_help="Find a formula for a causal effect.")
@file_argument
@click.argument("query", required=False)
@within_option("DAG")
@click.option("--from", "sources", metavar="SOURCE", multiple=True, help="A distribution at hand.")
@json_option
@click.option("--proof", is_flag=True, help="Print a derivation, or two models that disagree, to check.")
@click.option("--latex", is_flag=True, help="Print the formula, or its derivation, in LaTeX.")
@click.option("-o", "--output", type=click.Path(), help="Draw the formula, or its derivation.")
def identify(
    file: str,
    query: str | None,
    within: str | None,
    sources: tuple[str, ...],
    as_json: bool,
    proof: bool,
    latex: bool,
    output: str | None,
) -> None:
    """Print a formula for QUERY over the observed distribution or each SOURCE, or why there is none.

    With no QUERY, the effect of the exposure on the outcome that a dagitty file marks. What --proof prints
    passes `ctheory check` at the end of FILE.

    \b
    Examples:
      ctheory identify smoking.dagitty 'P(C | do(S))' --latex
      ctheory identify smoking.dagitty 'P(C | do(S))' --proof -o derivation.svg
      ctheory identify diet.ctheory 'P(Heart | do(Fat))' --from 'P(Fat, Heart | do(Diet))'
    """
    form, theory = _one_format(json=as_json, latex=latex), terminal.open_theory(file)
    query = theory.marked_effect(within) if query is None else query
    with progress.stage("identifying"):
        found = theory.identify(query, within, sources)
        if latex and found.identifiable:
            text = found.certificate.latex() if proof else found.as_latex()
        else:
            text = found.proof.rstrip() if proof else str(found)
    if output and found.identifiable:
        from causaldiagrams.views.pictures import Illustrator

        illustrator = Illustrator(theory.scope)
        figure = illustrator.derivation(found.certificate) if proof else illustrator.formula(found)
        save_figure(figure, output, theory)
    if form == "json":
        terminal.print_json(found.as_json() | ({"proof": found.proof} if proof else {}))
    else:
        click.echo(text)
    click.get_current_context().exit(0 if found.identifiable else DOES_NOT_HOLD)
