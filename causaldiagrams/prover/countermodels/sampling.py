"""Values for the generators that no axiom constrains, and rows at which to compare the sides of a goal."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from operator import mul
from random import Random

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Kind, Label, Type
from causaldiagrams.prover.countermodels.evaluator import (
    Outcomes,
    Row,
    Sizes,
    Table,
    all_outcomes,
    count_outcomes,
)

_MOST_ROWS = 256
_SAMPLED_ROWS = 8
_VARIED_RANGES = (0, 0, 1, 3, 3)  # see `random_table`


def plain_table(generator: Label, sizes: Sizes, budget: Budget) -> Table:
    """Always the first outcome, or nothing if there is none."""
    budget.spend(count_outcomes(generator.dom, sizes))
    row: Row = {(0,) * len(generator.cod): 1} if count_outcomes(generator.cod, sizes) else {}
    return dict.fromkeys(all_outcomes(generator.dom, sizes), row)


def random_table(generator: Label, sizes: Sizes, largest: int, random: Random, budget: Budget) -> Table:
    """A table of the generator's kind, made of whole numbers up to `largest`. If that is 0, a function."""
    budget.spend(count_outcomes(generator.dom, sizes) * (2 + 2 * count_outcomes(generator.cod, sizes)))
    rows = list(all_outcomes(generator.dom, sizes))
    columns = list(all_outcomes(generator.cod, sizes)) if rows else []

    def row() -> Row:
        if not columns:
            return {}
        if generator.kind is Kind.DETERMINISTIC or not largest:
            return {random.choice(columns): 1}
        weights: Row = {column: random.randint(1, largest) for column in columns}
        if generator.kind is Kind.FREE:
            return weights
        total = sum(weights.values())
        return {column: Fraction(weight, total) for column, weight in weights.items()}

    return {inputs: row() for inputs in rows}


def varied_table(generator: Label, sizes: Sizes, random: Random, budget: Budget) -> Table:
    """A table of the sorts that axioms ask for: with zeros, uniform, a parity, or ignoring some inputs."""
    budget.spend(20 + 4 * count_outcomes(generator.dom + generator.cod, sizes))
    table = random_table(generator, sizes, random.choice(_VARIED_RANGES), random, budget)
    if random.random() < 0.2:
        table = {at: {tuple([sum(at) % sizes[wire] for wire in generator.cod]): 1} for at in table}
    elif random.random() < 0.2:
        function = random_table(generator, sizes, 0, random, budget)
        table = {inputs: random.choice([row, function[inputs]]) for inputs, row in table.items()}
    if random.random() < 0.5:
        is_read = [random.random() < 0.5 for _ in generator.dom]
        return {inputs: table[tuple(map(mul, inputs, is_read))] for inputs in table}
    return table


def some_rows(dom: Type, sizes: Sizes, random: Random) -> Iterable[Outcomes]:
    """Every row, or a few of very many: one that differs is enough."""
    if count_outcomes(dom, sizes) <= _MOST_ROWS:
        return all_outcomes(dom, sizes)
    return (tuple([random.randrange(sizes[wire]) for wire in dom]) for _ in range(_SAMPLED_ROWS))
