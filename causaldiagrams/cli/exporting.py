"""The commands that write files: `render`, `report` and `convert`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.cli import terminal
from causaldiagrams.cli.checking import exit_status
from causaldiagrams.cli.terminal import BAD_INPUT, file_argument, within_option
from causaldiagrams.formats.files import extension, stem, write_file

if TYPE_CHECKING:
    from causaldiagrams.api.theory import Theory
    from causaldiagrams.render.figure import Figure
    from causaldiagrams.views.pictures import Illustrator

_FORMATS = ("svg", "png", "pdf", "tikz", "dot")
_GRAPHVIZ_DIRECTIONS = {"bt": "up", "lr": "right", "tb": "down", "rl": "left"}


@progress.stage("drawing")
def save_figure(figure: Figure, path: str, theory: Theory) -> None:
    write_file(path, figure.to_bytes(extension(path)), theory.inputs)


@click.command(short_help="Draw a term, equation, proof or DAG.")
@file_argument
@click.argument("what", metavar="[NAME | TERM]", required=False)
@click.option("-o", "--output", type=click.Path(), help="The file, or with no NAME the folder; - prints.")
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS, case_sensitive=False),
    default="svg",
    help="Where the output's name does not say.",
)
@click.option(
    "--direction",
    type=click.Choice(["up", "right", "down", "left", *_GRAPHVIZ_DIRECTIONS], case_sensitive=False),
    is_flag=False,
    flag_value="right",
    help="From inputs to outputs; alone, right. Otherwise diagrams go up, and DAGs right or down.",
)
@click.option("--normal", is_flag=True, help="Draw normal forms, and not terms as written.")
@click.option("--plain", is_flag=True, help="No highlights, and no names of rules.")
@click.option("--wire-labels", is_flag=True, help="Write its type beside each inner wire.")
@click.option("--folded", is_flag=True, help="Draw each let, [R || T] and comb as one shape.")
@click.option("--proof", is_flag=True, help="Draw the derivation of a query's formula.")
@within_option("DAG")
def render(
    file: str,
    what: str | None,
    output: str | None,
    form: str,
    direction: str | None,
    normal: bool,
    plain: bool,
    wire_labels: bool,
    folded: bool,
    proof: bool,
    within: str | None,
) -> None:
    """Draw a term, an equation, or the DAG, axiom or proof of that NAME. With none, draw everything.

    \b
    Examples:
      ctheory render simpson.ctheory adjusted -o adjusted.pdf
      ctheory render simpson.ctheory 'Mediated[R || T]' --direction right -o effect.tikz
      ctheory render simpson.ctheory -o figures
    """
    from causaldiagrams.render.figure import file_names
    from causaldiagrams.views.pictures import Illustrator

    theory = terminal.open_theory(file)
    direction = _GRAPHVIZ_DIRECTIONS.get(direction or "", direction)
    if proof and what is None:
        what = theory.marked_effect(within)
    is_one_file = output and extension(output)[1:] in _FORMATS and not os.path.isdir(output)
    if not what and output != "-" and not is_one_file:
        illustrator = Illustrator(theory.scope, direction, normal, plain, wire_labels, folded)
        _render_all(illustrator, output or f"{stem(file)}-figures", form, theory)
        return
    with progress.stage("drawing"):
        figure = theory.draw(what or None, direction, normal, within, proof, plain, wire_labels, folded)
    if output == "-":
        click.echo(figure.to_bytes(f".{form}"), nl=False)
        return
    if not output or os.path.isdir(output):
        output = os.path.join(output or "", f"{file_names([what or ''])[0]}.{form}")
    save_figure(figure, output, theory)
    click.echo(output)


def _render_all(illustrator: Illustrator, folder: str, form: str, theory: Theory) -> None:
    """What is too big to draw is reported, and does not keep the rest from being drawn."""
    from causaldiagrams.render.figure import file_names

    entries, refused = list(illustrator.drawable()), []
    if not entries:
        raise InputError("this file has no DAG, `let`, axiom or theorem to draw", hint="give a term")
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder `{folder}`: {str(error.strerror).lower()}") from None
    paths = [os.path.join(folder, f"{name}.{form}") for name in file_names(entry.name for entry in entries)]
    written = []
    with progress.stage("drawing", len(entries)) as stage:
        for done, (entry, path) in enumerate(zip(entries, paths, strict=True)):
            stage.reach(done)
            try:
                save_figure(illustrator.entry(entry), path, theory)
                written.append(f"{path}\n")
            except LimitError as error:
                refused.append(error.at(entry.place))
    click.echo("".join(written), nl=False)
    for refusal in refused:
        terminal.print_error(refusal)
    click.get_current_context().exit(BAD_INPUT if refused else 0)


@click.command(short_help="Write one HTML page of verdicts, proofs and tables.")
@file_argument
@click.option("-o", "--output", type=click.Path(), help="The page. By default, FILE's name with .html.")
def report(file: str, output: str | None) -> None:
    """Check FILE, and write one self-contained page. The exit status is that of `check`.

    \b
    Example:
      ctheory report simpson.ctheory -o simpson.html
    """
    from causaldiagrams.api.theory import load
    from causaldiagrams.views.html_report import as_page
    from causaldiagrams.views.text import show_summary

    with progress.stage("reading"):
        theory = load(file, strict=False)
    checked = theory.check()
    output = output or f"{stem(file)}.html"
    with progress.stage("writing"):
        page = as_page(theory.file, theory.scope, checked, theory.statements.get(theory.file, ()))
    write_file(output, page, theory.inputs)
    for error in checked.errors:
        terminal.print_error(error, checked.sources)
    click.echo(f"{output}: {show_summary(checked, terminal.paint)}")
    click.get_current_context().exit(exit_status(checked))


@click.command(short_help="Convert between .ctheory, network and graph formats.")
@click.argument("file", metavar="IN", type=click.Path(readable=False))
@click.option("-o", "--output", type=click.Path(), required=True, help="Its extension names the format.")
@within_option("model or DAG")
def convert(file: str, output: str, within: str | None) -> None:
    """Write the model or DAG of IN in another format, or a .chyp file as .ctheory.

    \b
    Examples:
      ctheory convert alarm.bif -o alarm.ctheory
      ctheory convert simpson.ctheory --in Second -o second.xdsl
    """
    theory = terminal.open_theory(file)
    text, cautions = theory.converted(output, within)
    write_file(output, text, theory.inputs)
    for caution in cautions:
        click.echo(f"{terminal.paint('warning', 'yellow')}: {caution}", err=True)
    click.echo(output)
