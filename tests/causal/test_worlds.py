import random
from fractions import Fraction
from functools import partial
from math import prod

import pytest

from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query, Variable
from causaldiagrams.causal.worlds import parallel_worlds
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from tests.models.enumeration import (
    conditional_by_cases,
    model_of,
    random_query,
    random_row,
    random_tables,
    row_of,
    size_of,
    states,
)
from tests.support import seeds


def structural_tables(rng):
    """All the randomness is in the variables with no parents."""

    def point(rng, size):
        at = rng.randrange(size)
        return [int(column == at) for column in range(size)]

    tables = random_tables(rng, 6, point)
    return tables | {n: ([], [random_row(rng, size_of(tables, n))]) for n in tables if not tables[n][0]}


def in_random_world(rng, tables, name, depth=2):
    def setting(other):
        if depth and rng.random() < 0.4:
            return in_random_world(rng, tables, other, depth - 1)
        return str(rng.randrange(size_of(tables, other)))

    return Variable(
        name, tuple((other, setting(other)) for other in rng.sample(list(tables), rng.randint(0, 2)))
    )


def solve(tables, background, variable):
    settings = dict(variable.world)
    if variable.name in settings:
        value = settings[variable.name]
        return int(value) if isinstance(value, str) else solve(tables, background, value)
    if variable.name in background:
        return background[variable.name]
    parents = {
        name: solve(tables, background, variable._replace(name=name)) for name in tables[variable.name][0]
    }
    return row_of(tables, variable.name, parents).index(1)


@pytest.mark.parametrize("seed", seeds(80))
def test_counterfactuals_agree_with_solving_the_equations(seed):
    rng = random.Random(seed)
    tables = structural_tables(rng)
    targets, conditions = (
        tuple(
            i if i.intervened else i._replace(variable=in_random_world(rng, tables, i.variable.name))
            for i in items
        )
        for items in random_query(rng, tables)[:2]
    )
    intervened = [item.variable.name for item in conditions if item.intervened]
    free = [name for name in tables if name in intervened or not tables[name][0]]
    backgrounds = [dict(zip(free, state, strict=True)) for state in states(tables, free)]
    cases = [
        (
            prod(tables[n][1][0][at] for n, at in case.items() if n not in intervened),
            partial(solve, tables, case),
        )
        for case in backgrounds
    ]
    query = Query(targets, conditions)
    expected = conditional_by_cases(tables, query, cases)
    if all(row[0] is None for row in expected):
        with pytest.raises(ImpossibleEvidence):
            model_of(tables).answer(query)
    else:
        assert model_of(tables).answer(query, exact=True).rows == expected


NOISY = model_of({"X": ([], [[0.5, 0.5]]), "Y": (["X"], [[0.9, 0.1], [0.2, 0.8]])})
HAD = Item(Variable("Y", (("X", "1"),)), ("1",))


def test_a_random_mechanism_may_be_needed_in_one_world_but_not_in_two():
    assert NOISY.answer(Query((HAD,), (Item(Variable("X"), ("0",)),)), True).scalar == Fraction(4, 5)
    with pytest.raises(Unanswerable, match=r"`\[Y \| X\]` is needed in two worlds"):
        NOISY.answer(Query((HAD,), (Item(Variable("X"), ("0",)), Item(Variable("Y"), ("0",)))))


def test_setting_what_was_seen_is_the_actual_world():
    seen = Item(Variable("X"), ("1",)), Item(Variable("Y"), ("1",))
    assert NOISY.answer(Query((HAD,), seen)).scalar == 1


def test_two_spellings_of_an_outcome_are_one_world():
    again = Item(Variable("Y", (("X", "1.0"),)), ("1",))
    assert NOISY.answer(Query((HAD,), (again,))).scalar == 1


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ((("X", "0"), ("X", "1")), "set twice"),
        ((("X", Variable("Y")),), "not to `Y`"),
        ((("Z", "0"),), "`Z`"),
    ],
)
def test_bad_worlds(world, message):
    with pytest.raises(InputError, match=message):
        NOISY.answer(Query((Item(Variable("Y", world)),)))


def test_worlds_nest_to_any_depth():
    variable = Variable("X", (("X", "1"),))
    for _ in range(3000):
        variable = Variable("X", (("X", variable),))
    worlds = parallel_worlds(Dag("G", {"X": []}), [Item(variable)], lambda _, outcome: outcome)
    assert list(worlds.constants.values()) == ["1"] and len(worlds.diagram.boxes) == 1
