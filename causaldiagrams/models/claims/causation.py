"""Whether setting some variables can change the distribution of others."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.base.wording import listed
from causaldiagrams.causal.query import Item, as_wires, show_item
from causaldiagrams.models.claims.examination import (
    ROUNDING,
    Examination,
    almost_everywhere,
    show_gap,
    show_number,
    too_large,
    undecided_if_unanswerable,
)
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.grids import describe
from causaldiagrams.models.model import Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import settings_at


class CausalClaim(NamedTuple):
    """That setting `left` changes something, with `held` and `fixed` set too."""

    examination: Examination
    left: Sequence[str]
    held: Sequence[str]  # at each of their settings
    fixed: tuple[Item, ...]


@undecided_if_unanswerable
def causes(model: Model, left: Sequence[str], right: Sequence[str], given: Sequence[Item] = ()) -> Finding:
    """Whether setting `left` can change the distribution of `right`, with `given` held at some setting."""
    claim = reduced_claim(model, left, right, given)
    if isinstance(claim, Finding):
        return claim
    examination, left, held, fixed = claim
    if examination.is_gauss:
        witness = _slope(examination, left, right, as_wires(held, intervened=True) + fixed)
    elif examination.cells([*left, *right, *held]) <= limits.CLAIM_CELLS:
        witness = _change(examination, left, right, held, fixed)
    else:
        witness = _search(examination, left, right, held, fixed)
    if witness:
        return almost_everywhere(Finding(True, witness), model)
    return Finding(False, f"the distribution of {listed(right)} is the same however {listed(left)} is set")


def reduced_claim(
    model: Model, left: Sequence[str], right: Sequence[str], given: Sequence[Item]
) -> CausalClaim | Finding:
    """The claim with only the variables that can matter, or its verdict if the DAG settles it."""
    examination = Examination(model)
    if model.dag is None:
        raise InputError(f"`{model.name}` has no DAG, so nothing in it can be set")
    examination.require([*left, *right], given)
    held = [item.variable.name for item in given if item.outcomes is None]
    fixed = tuple(item._replace(intervened=True) for item in given if item.outcomes is not None)
    if dag := examination.dag:
        upstream = dag.ancestors(right, avoiding=[*left, *(item.variable.name for item in given)])
        inputs = {parent for variable in upstream for parent in dag.parents[variable]}
        if inputs.isdisjoint(left):
            avoiding = f" that avoids {listed([item.variable.name for item in given])}" if given else ""
            return Finding(
                False, f"there is no directed path from {listed(left)} to {listed(right)}{avoiding}"
            )
        left, held = ([name for name in names if name in inputs] for names in (left, held))
    return CausalClaim(examination, left, held, fixed)


def _slope(
    examination: Examination, left: Sequence[str], right: Sequence[str], held: tuple[Item, ...]
) -> str | None:
    value = examination.gaussian(right, as_wires(left, intervened=True) + held, exact=True)
    for effect, mean in zip(right, value.means, strict=True):
        for port, cause in enumerate(left):
            if port in mean:
                return f"raising {cause} by 1 changes the mean of {effect} by {describe(mean[port])}"
    return None


def _search(
    examination: Examination,
    left: Sequence[str],
    right: Sequence[str],
    held: Sequence[str],
    fixed: tuple[Item, ...],
) -> str:
    """Look at one cause and one effect at a time, under a few settings of the rest."""
    for cause, effect in product(left, right):
        for setting in examination.settings(
            [name for name in [*left, *held] if name != cause], intervened=True
        ):
            if witness := _change(examination, [cause], [effect], [], setting + fixed):
                return witness
    raise too_large()


def _change(
    examination: Examination,
    left: Sequence[str],
    right: Sequence[str],
    held: Sequence[str],
    fixed: tuple[Item, ...],
) -> str | None:
    """Two settings that differ only in `left`, and give different distributions."""
    for exact in False, True:
        table = examination.table(right, as_wires([*held, *left], intervened=True) + fixed, exact)
        if found := _differing_rows(table, examination.cells(left)):
            *rows, column = found
            first, second = (_show_entry(table, row, column, fixed) for row in rows)
            return f"{first}, but {second}{show_gap(*(table.cell(row, column) for row in rows))}"
    if table.weights.undefined is not None:
        doubt = "the effect of some setting is undefined, and the others agree"
        raise Unanswerable("; ".join([doubt, *table.reasons]))
    return None


def _differing_rows(table: Table, block: int) -> tuple[int, int, int] | None:
    """Two rows in one run of `block` rows, and a column in which both are defined and they differ."""
    weights = table.weights
    shape = -1, block, weights.shape[1]
    cells = (weights.exact if table.exact else weights.floats).reshape(shape)
    defined = np.ones(cells.shape, bool) if weights.undefined is None else ~weights.undefined.reshape(shape)
    firsts = defined.argmax(axis=1, keepdims=True)
    reference = np.take_along_axis(cells, firsts, axis=1)
    apart = defined & (cells != reference if table.exact else abs(cells - reference) > ROUNDING)
    if not apart.any():
        return None
    run, row, column = map(int, np.unravel_index(apart.argmax(), apart.shape))
    return run * block + int(firsts[run, 0, column]), run * block + row, column


def _show_entry(table: Table, row: int, column: int, fixed: tuple[Item, ...]) -> str:
    effects, settings = settings_at(table.outputs, column), settings_at(table.inputs, row)
    intervened = listed(
        [*reversed(settings), *(show_item(item._replace(intervened=False)) for item in fixed)]
    )
    return f"P({listed(effects)} | do({intervened})) is {show_number(table.cell(row, column))}"
