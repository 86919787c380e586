"""Draws records from a model: each variable after its parents, a batch of records at a time.

This is logic sampling (Henrion, "Propagating uncertainty in Bayesian networks by probabilistic logic
sampling"). A mechanism that is a diagram is run box by box, so its whole table is never made.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.base.numerals import as_number, usual_spelling
from causaldiagrams.causal.criteria.selection import SELECTED
from causaldiagrams.causal.query import Item, Query, Variable, require_valid_interventions
from causaldiagrams.diagram import Label
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.gauss.affine import CONSTANT
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.grids import csv_text
from causaldiagrams.models.kinds import show_generator
from causaldiagrams.models.model import Model
from causaldiagrams.models.outcomes import UNLISTED
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import show_position
from causaldiagrams.numeric.scalars import Exact, to_float, too_large_for_floats
from causaldiagrams.numeric.weights import Array, Weights

_BATCH_ROWS = 2**15  # few enough to stay in the processor's cache
_BATCH_CELLS = 2**24
_FEW_OUTCOMES = 8  # with more, bisection beats a pass for each outcome


class DrawnRecords(NamedTuple):
    """A column holds positions among its `outcomes`, or real numbers if it has none."""

    codes: Mapping[str, Array]
    outcomes: Mapping[str, Sequence[str]]

    def columns(self) -> dict[str, Array]:
        """With truth values and numbers as such, and other outcomes as text."""
        return {
            name: _as_values(self.outcomes[name]).take(codes) if name in self.outcomes else codes
            for name, codes in self.codes.items()
        }

    def as_csv(self) -> Iterator[str]:
        """The text, in pieces."""
        yield csv_text([self.codes])
        cells = {
            name: np.array([csv_text([[label]])[:-1] for label in labels], object)
            for name, labels in self.outcomes.items()
        }
        count = len(next(iter(self.codes.values())))
        with progress.stage("writing records", count) as stage:
            for start in range(0, count, _BATCH_ROWS):
                batch = {name: codes[start : start + _BATCH_ROWS] for name, codes in self.codes.items()}
                texts = [
                    cells[name].take(codes).tolist() if name in cells else map(repr, codes.tolist())
                    for name, codes in batch.items()
                ]
                yield "\n".join(map(",".join, zip(*texts, strict=True))) + "\n"
                stage.reach(start)


def draw(model: Model, count: int, seed: int | None, settings: Sequence[Item]) -> DrawnRecords:
    """`count` records of the observed variables, of those that are selected once `settings` are made."""
    if not isinstance(count, Integral) or count < 0:
        raise InputError(f"the number of records is a whole number of 0 or more, not {count!r}")
    if seed is not None and (not isinstance(seed, Integral) or seed < 0):
        raise InputError(f"a seed is a whole number of 0 or more, not {seed!r}")
    network, dag, count = _network(model), model.require_dag(), int(count)
    names = [name for name in dag.observed if name not in dag.selected]
    if not names:
        raise InputError(f"`{dag.name}` has no observed variable to draw")
    limits.require(count * len(names), limits.SAMPLED_CELLS, "cells in one sample")
    fixed = _fixed(network, settings)
    random = np.random.default_rng(None if seed is None else int(seed))
    runner = (
        _FiniteSampler(network, random)
        if isinstance(network, FiniteModel)
        else _GaussSampler(network, random)
    )
    wanted = {name: network.outcome(name, SELECTED) for name in dag.in_order(dag.selected)}
    needed = dag.ancestors([*names, *wanted], avoiding=fixed.keys())
    mechanisms = [dag.mechanism(name) for name in dag.order if name in needed and name not in fixed]
    columns = {name: np.empty(count, runner.dtype(name)) for name in names}
    most_rows = max(1, min(_BATCH_ROWS, _BATCH_CELLS // len(dag.variables)))
    kept = tried = 0
    with progress.stage("drawing records", count) as stage:
        while kept < count:
            rows = most_rows if wanted else min(most_rows, count - kept)
            batch = {name: np.full(rows, value, runner.dtype(name)) for name, value in fixed.items()}
            for each in mechanisms:
                batch[each.name] = runner.run(each, [batch[parent] for parent in each.dom], rows)
            chosen: slice | Array = slice(None)
            if wanted:
                tried += rows
                is_selected = np.all([batch[name] == true for name, true in wanted.items()], axis=0)
                chosen = np.flatnonzero(is_selected)[: count - kept]
                if tried == rows and not len(chosen):
                    _require_selectable(network, wanted, settings)
                rows = len(chosen)
                _require_within_reach(count, kept + rows, tried, len(needed))
            for name, column in columns.items():
                column[kept : kept + rows] = batch[name][chosen]
            kept += rows
            stage.reach(kept)
    return DrawnRecords(columns, {name: network.outcomes[name] for name in names if network.outcomes})


def _network(model: Model) -> FiniteModel | GaussModel:
    network, dag = model.network, model.require_dag()
    if not isinstance(network, FiniteModel | GaussModel):
        raise Unanswerable(
            f"the data do not fix the mechanisms of `{model.name}`, as its DAG has hidden or selected "
            "variables, so there is no network to draw from"
        )
    if network.parameters:
        message = f"`{model.name}` has the parameter `{network.parameters[0]}`, and drawing needs numbers"
        raise InputError(message)
    if isinstance(network, FiniteModel):
        circuit = network.joint[0]
        if (box := next(iter(circuit.unnormalised), None)) is not None:
            shown = show_generator(circuit.diagram.boxes[box])
            raise Unanswerable(f"{shown} is not stochastic in `{model.name}`, so it cannot be drawn from")
    elif dag.selected:
        raise InputError(f"`{min(dag.selected)}` is real in Gauss, so it cannot select records")
    return network


def _fixed(network: Model, settings: Sequence[Item]) -> dict[str, float]:
    """The position of the outcome that each variable is set to, or its number in Gauss."""
    network.require_dag().require(item.variable.name for item in settings)
    for item in settings:
        if item.outcomes is None:
            name = item.variable.name
            raise InputError(f"`do` sets `{name}` to one outcome, and none is given")

    def allowed(item: Item) -> Sequence[Exact]:
        return [network.real(item)] if isinstance(network, GaussModel) else network.event(item)

    require_valid_interventions(Query((), tuple(settings)), allowed)
    return {item.variable.name: to_float(allowed(item)[0]) for item in settings}


def _require_selectable(network: Model, wanted: Mapping[str, int], settings: Sequence[Item]) -> None:
    """Drawing would take the whole limit of work to give up on a selection that cannot occur."""
    events = [Item(Variable(name), (network.outcomes[name][true],)) for name, true in wanted.items()]
    try:
        chance = network.answer(Query(tuple(events), tuple(settings)))
    except LimitError:
        return
    if isinstance(chance, Table) and chance.only_cell == 0:
        when = " after this `do`" if settings else ""
        raise Unanswerable(f"no record of `{network.name}` can be selected{when}")


def _require_within_reach(count: int, kept: int, tried: int, variables: int) -> None:
    """Refuses as soon as even a generous estimate of the share that is selected is too small."""
    if kept < count and tried * variables * count > limits.SAMPLING_WORK * min(count, 2 * kept + 10):
        raise LimitError(
            f"only {kept:,} of the first {tried:,} records are selected, so {count:,} would take "
            f"more than the limit of {limits.SAMPLING_WORK:,} draws"
        )


def _as_values(labels: Sequence[str]) -> Array:
    if set(labels) <= set(UNLISTED):
        return np.array([label == "true" for label in labels])
    numbers = [number for number in map(as_number, labels) if number is not None and abs(number) < 2**53]
    if len(set(map(float, numbers))) < len(labels) or any(map(_is_code, labels)):
        return np.array(labels, object)
    return np.array(numbers, np.int64 if all(number.denominator == 1 for number in numbers) else float)


def _is_code(numeral: str) -> bool:
    """As a number, `007` would lose its zeros."""
    return numeral.isdigit() and numeral != usual_spelling(numeral)


class _FiniteSampler:
    def __init__(self, model: FiniteModel, random: np.random.Generator) -> None:
        self.model, self.random = model, random
        self._thresholds: dict[Label, Array] = {}

    def dtype(self, wire: str) -> np.dtype[np.generic]:
        return np.min_scalar_type(len(self.model.outcomes[wire]))

    def run(self, generator: Label, inputs: Sequence[Array], count: int) -> Array:
        value = self.model.values[generator]
        if isinstance(value, Weights):
            return self._from_table(generator, value, inputs, count)
        wires = dict(enumerate(inputs))
        for box, inner in enumerate(value.boxes):
            arguments = [wires[wire] for wire in value.box_inputs[box]]
            wires[value.first_output[box]] = self.run(inner, arguments, count)
        return wires[value.outputs[0]]

    def _from_table(self, generator: Label, table: Weights, inputs: Sequence[Array], count: int) -> Array:
        """The outcome is the number of its row's running totals that a uniform draw reaches."""
        rows = np.zeros(count, np.min_scalar_type(table.shape[0]))
        for wire, codes in zip(generator.dom, inputs, strict=True):
            rows *= len(self.model.outcomes[wire])
            rows += codes
        rows = rows.astype(np.intp)
        if table.undefined is not None and (unseen := rows[table.undefined_rows()[rows]]).size:
            where = show_position(self.model.axes(generator.dom), int(unseen[0]))
            message = f"a draw reached {where}, where the data leave {show_generator(generator)} undefined"
            raise Unanswerable(message, hint="`smoothing` gives every row a value")
        if generator not in self._thresholds:
            self._thresholds[generator] = _running_totals(table)
        thresholds, draws = self._thresholds[generator], self.random.random(count)
        outcomes = np.zeros(count, self.dtype(generator.cod[0]))
        if len(thresholds) <= _FEW_OUTCOMES:
            for totals in thresholds[:-1]:
                outcomes += draws >= (totals.take(rows) if inputs else totals)
            return outcomes
        reached, last = np.zeros(count, np.intp), len(thresholds) - 1
        for bit in reversed(range(last.bit_length())):
            reached += (draws >= thresholds[np.minimum(reached + 2**bit - 1, last), rows]) << bit
        return reached.astype(outcomes.dtype)


def _running_totals(table: Weights) -> Array:
    """By outcome and then row. Each row ends at exactly 1, so rounding cannot draw what is impossible."""
    totals = np.ascontiguousarray(table.floats.cumsum(axis=1).T)
    return np.asarray(totals / np.where(totals[-1] > 0, totals[-1], 1))


class _GaussSampler:
    def __init__(self, model: GaussModel, random: np.random.Generator) -> None:
        self.model, self.random = model, random

    def dtype(self, wire: str) -> np.dtype[np.generic]:
        return np.dtype(float)

    def run(self, generator: Label, inputs: Sequence[Array], count: int) -> Array:
        ((terms, variance),) = self.model.values[generator]
        values = self.random.normal(0, max(to_float(variance), 0) ** 0.5, count)
        with np.errstate(over="ignore", invalid="ignore"):
            for port, coefficient in terms.items():
                values += to_float(coefficient) * (1 if port == CONSTANT else inputs[port])
        if not np.isfinite(values).all():
            raise too_large_for_floats()
        return values
