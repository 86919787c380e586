"""`--data` and the options that go with it, for the commands that can read a sample."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

import click

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import unquote
from causaldiagrams.cli.terminal import Command
from causaldiagrams.formats.files import extension

if TYPE_CHECKING:
    from causaldiagrams.api.theory import Theory, Within


class FitOptions(TypedDict):
    """Arguments of `Theory.fit`. Each is None if its option is not given."""

    weight: str | None
    smoothing: float | None
    missing: Literal["drop"] | None
    fitted: bool | None
    gauss: bool | None
    where: str | None
    variables: dict[str, str] | None


def _definitions(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> dict[str, str] | None:
    made: dict[str, str] = {}
    for text in texts:
        if not (parts := re.fullmatch(r"\s*(`.+?`|[^=]*[^=\s])\s*=(?!=)\s*(.*)", text)):
            raise click.BadParameter(f"expected NAME = EXPRESSION, as in 'old = age > 50', not '{text}'.")
        if (name := unquote(parts[1])) in made:
            raise click.BadParameter(f"'{name}' is made twice.")
        made[name] = parts[2]
    return made or None


def data_options(command: Command) -> Command:
    for option in (
        click.option("--gauss", is_flag=True, default=None, help="Read measurements, by linear regression."),
        click.option(
            "--variable",
            "variables",
            multiple=True,
            callback=_definitions,
            metavar="'X = ...'",
            help="Make a variable from columns, as in 'old = age > 50'.",
        ),
        click.option("--where", metavar="TEST", help="Use only these rows, as in 'age >= 25'."),
        click.option("--fitted", is_flag=True, default=None, help="Ask the maximum-likelihood network."),
        click.option("--missing", type=click.Choice(["drop"]), help="Leave out rows with a missing cell."),
        click.option("--smoothing", type=float, metavar="N", help="Add this count to each cell of a table."),
        click.option("--weight", metavar="COLUMN", help="The data's column of counts or probabilities."),
        click.option("--data", type=click.Path(readable=False), help="Read this CSV file through the DAG."),
    ):
        command = option(command)
    return command


@progress.stage("fitting")
def chosen_model(theory: Theory, within: str | None, data: str | None, fitting: FitOptions) -> Within:
    """The sample that `--data` names, or else the model that `--in` does."""
    from causaldiagrams.formats.exchange import GRAPHS

    given = {name: value for name, value in fitting.items() if value is not None}
    if data is not None:
        return theory.fit(data, within, **cast("dict[str, Any]", given))
    if given:
        raise click.UsageError(f"--{next(iter(given)).replace('variables', 'variable')} needs --data.")
    if extension(theory.file) in GRAPHS:
        hint = "fit it to a CSV file with `--data`"
        raise InputError(f"`{theory.file}` is a graph, and has no numbers", hint=hint)
    return within
