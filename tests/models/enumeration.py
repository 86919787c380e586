"""Small random models, and their values by going through every case."""

from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

import causaldiagrams as cd
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query, Variable
from causaldiagrams.diagram import Kind
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.numeric.weights import Weights


def model_of(tables, outcomes=None, kind=Kind.STOCHASTIC, **options):
    """From `{variable: (parents, rows)}`. Outcomes that are not given are numbered."""
    dag = Dag("G", {name: parents for name, (parents, _) in tables.items()}, kind=kind)
    numbered = {name: [str(at) for at in range(len(rows[0]))] for name, (_, rows) in tables.items()}
    values = {dag.mechanism(name): weights_of(rows) for name, (_, rows) in tables.items()}
    return cd.Model(FiniteModel("M", dag, numbered | (outcomes or {}), values, **options))


def weights_of(rows, columns=None):
    """A float stands for the decimal that spells it, and None for an undefined cell."""
    cells = [Fraction(str(cell)) if isinstance(cell, float) else cell for row in rows for cell in row]
    undefined = np.array([cell is None for cell in cells], bool)
    return Weights.of([cell or 0 for cell in cells], len(rows), len(rows[0]) if rows else columns, undefined)


def random_row(rng, size):
    counts = [rng.choice([0, 1, 2, 3, 7]) for _ in range(size)]
    counts[rng.randrange(size)] += 1
    return [Fraction(count, sum(counts)) for count in counts]


def random_tables(rng, count, row=random_row):
    sizes, tables = {}, {}
    for name in "ABCDEFGHIJ"[:count]:
        parents = rng.sample(list(sizes), rng.randint(0, min(3, len(sizes))))
        sizes[name] = rng.choice([1, 2, 2, 2, 3])
        tables[name] = parents, [row(rng, sizes[name]) for _ in range(prod(sizes[p] for p in parents))]
    return tables


def size_of(tables, name):
    return len(tables[name][1][0])


def row_of(tables, name, state):
    parents, rows = tables[name]
    at = 0
    for parent in parents:
        at = at * size_of(tables, parent) + state[parent]
    return rows[at]


def states(tables, names):
    return list(product(*[range(size_of(tables, name)) for name in names]))


def random_item(rng, tables):
    name = rng.choice(list(tables))
    outcomes = [str(at) for at in range(size_of(tables, name))]
    return rng.choice(
        [
            Item(Variable(name)),
            Item(Variable(name), (rng.choice(outcomes),)),
            Item(Variable(name), (rng.choice(outcomes),)),
            Item(Variable(name), tuple(rng.choices(outcomes, k=2)), negated=rng.random() < 0.2),
        ]
    )


def random_query(rng, tables):
    conditions = [random_item(rng, tables) for _ in range(rng.randint(0, 3))]
    for name in rng.sample(list(tables), rng.choice([0, 0, 1, 2])):
        setting = rng.choice([None, (str(rng.randrange(size_of(tables, name))),)])
        conditions.append(Item(Variable(name), setting, intervened=True))
    rng.shuffle(conditions)
    return Query(tuple(random_item(rng, tables) for _ in range(rng.randint(1, 3))), tuple(conditions))


def conditional_by_cases(tables, query, cases):
    """The rows of a query, from pairs of a weight and a function that gives each variable's outcome."""

    def wires(items):
        return [item.variable for item in items if item.outcomes is None]

    def holds(items, outcome):
        events = [item for item in items if item.outcomes is not None]
        return all((str(outcome(item.variable)) in item.outcomes) != item.negated for item in events)

    inputs, outputs = wires(query.conditions), wires(query.targets)
    totals = dict.fromkeys(states(tables, [wire.name for wire in inputs]), Fraction(0))
    rows = {row: dict.fromkeys(states(tables, [wire.name for wire in outputs]), 0) for row in totals}
    for weight, outcome in cases:
        if weight and holds(query.conditions, outcome):
            row = tuple(map(outcome, inputs))
            totals[row] += weight
            if holds(query.targets, outcome):
                rows[row][tuple(map(outcome, outputs))] += weight
    return [[cell / total if total else None for cell in rows[row].values()] for row, total in totals.items()]


def answer_by_cases(tables, query):
    intervened = {item.variable.name for item in query.conditions if item.intervened}

    def case(values):
        state = dict(zip(tables, values, strict=True))
        weight = prod(row_of(tables, name, state)[state[name]] for name in tables if name not in intervened)
        return weight, lambda variable: state[variable.name]

    return conditional_by_cases(tables, query, map(case, states(tables, tables)))


def assert_close(found, expected):
    assert [len(row) for row in found] == [len(row) for row in expected]
    for row, expected_row in zip(found, expected, strict=True):
        for cell, value in zip(row, expected_row, strict=True):
            assert cell is None if value is None else abs(cell - value) <= 1e-12 * abs(value)
