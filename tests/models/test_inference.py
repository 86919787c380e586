import pickle
import random
from fractions import Fraction
from functools import partial
from math import prod

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query, Variable
from causaldiagrams.diagram import Builder, Generator, Kind
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import Category, Model
from causaldiagrams.numeric import execution
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.scalars import parameter
from tests.models.enumeration import (
    answer_by_cases,
    assert_close,
    conditional_by_cases,
    model_of,
    random_query,
    random_row,
    random_tables,
    row_of,
    states,
    weights_of,
)
from tests.support import seeds

COIN = [], [[0.5, 0.5]]
NOISY = [[0.9, 0.1], [0.2, 0.8]]


def check_queries(rng, tables, model, count=6):
    for _ in range(count):
        query = random_query(rng, tables)
        expected = answer_by_cases(tables, query)
        if all(row[0] is None for row in expected):
            for exact in True, False:
                with pytest.raises(ImpossibleEvidence):
                    model.answer(query, exact)
            continue
        assert model.answer(query, exact=True).cells() == expected
        if not model.parameters:
            assert_close(model.answer(query).cells(), expected)


def check_marginals(rng, tables, model):
    conditions = tuple(item for item in random_query(rng, tables).conditions if item.outcomes)
    expected = {name: answer_by_cases(tables, Query((Item(Variable(name)),), conditions)) for name in tables}
    if expected["A"][0][0] is None:
        with pytest.raises(ImpossibleEvidence):
            model.answer_each(conditions)
        return
    assert {name: table.cells() for name, table in model.answer_each(conditions, True).items()} == expected
    if not model.parameters:
        for name, table in model.answer_each(conditions).items():
            assert_close(table.cells(), expected[name])


@pytest.mark.parametrize("seed", seeds(60))
def test_queries_and_marginals_agree_with_enumeration(seed):
    rng = random.Random(seed)
    tables = random_tables(rng, rng.randint(2, 8))
    model = model_of(tables)
    check_queries(rng, tables, model)
    check_marginals(rng, tables, model)


@pytest.mark.parametrize("seed", seeds(20))
def test_a_free_model_is_normalised_as_a_whole(seed):
    rng = random.Random(seed)

    def row(rng, size):
        return [cell * rng.choice([0, 1, 1, 1, 1, 5]) for cell in random_row(rng, size)]

    tables = random_tables(rng, rng.randint(2, 6), row)
    model = model_of(tables, kind=Kind.FREE)
    check_queries(rng, tables, model)
    check_marginals(rng, tables, model)


@pytest.mark.parametrize("seed", seeds(8))
def test_parameters_agree_with_enumeration(seed):
    rng = random.Random(seed)
    p, q = parameter("p"), parameter("q")

    def row(rng, size):
        share = rng.choice([p, q, p / (1 + q), Fraction(1, 3)])
        pairs = zip(random_row(rng, size), random_row(rng, size), strict=True)
        return [share * first + (1 - share) * second for first, second in pairs]

    tables = random_tables(rng, 3, row)
    model = model_of(tables, parameters="pq")
    check_queries(rng, tables, model, 3)
    check_marginals(rng, tables, model)


@pytest.mark.parametrize("seed", seeds(20))
def test_slicing_changes_no_answer(seed, monkeypatch):
    monkeypatch.setattr(execution, "_BRIEF", 0)
    monkeypatch.setattr(limits, "CONTRACTION_BYTES", 9_000)
    rng = random.Random(seed)
    tables = random_tables(rng, 7)
    model = model_of(tables)
    check_queries(rng, tables, model, 3)
    check_marginals(rng, tables, model)


def sparse_tables(rng, count):
    """Too many variables to enumerate, each with parents that are near it."""
    sizes, tables = {}, {}
    for name in map("V{}".format, range(count)):
        parents = rng.sample(list(sizes)[-4:], min(len(sizes), rng.randint(0, 2)))
        sizes[name] = rng.randint(2, 3)
        tables[name] = parents, [random_row(rng, sizes[name]) for _ in range(prod(map(sizes.get, parents)))]
    return tables


@pytest.mark.parametrize("seed", seeds(20))
def test_a_kept_plan_agrees_with_a_new_one_whatever_was_asked_before(seed):
    rng = random.Random(seed)
    model = model_of(sparse_tables(rng, rng.choice([5, 14, 30, 70])))
    for _ in range(5):
        intervened, *seen = rng.sample(model.variables, rng.randint(1, 5))
        conditions = {name: rng.choice([0, 1, {0, 1}]) for name in seen}, rng.choice([{}, {intervened: 1}])
        target = rng.choice(model.variables)
        try:
            expected = model.marginals(*conditions, exact=True)
        except ImpossibleEvidence:
            for ask in model.marginals, partial(model.query, target):
                with pytest.raises(ImpossibleEvidence):
                    ask(*conditions)
            continue
        assert_close(model.query(target, *conditions).cells(), expected[target].cells())
        for name, table in model.marginals(*conditions).items():
            assert_close(table.cells(), expected[name].cells())
    assert model.joint[0].marginals_plan


@pytest.mark.parametrize("seed", seeds(20))
def test_much_evidence_far_from_the_target_is_refused_just_if_impossible(seed):
    rng = random.Random(seed)
    tables = sparse_tables(rng, 40)
    model = model_of(tables | {"Far": COIN})
    for _ in range(10):
        seen = {name: rng.randrange(2) for name in rng.sample(list(tables), 8)}
        if model.query(seen, exact=True).scalar:
            assert model.query("Far", given=seen).cells() == [[0.5, 0.5]]
        else:
            with pytest.raises(ImpossibleEvidence):
                model.query("Far", given=seen)


def test_impossible_evidence_is_an_error_even_far_from_the_target():
    model = model_of({"Y": COIN, "A": COIN, "B": (["A"], [[1, 0], [0, 1]]), "C": (["A"], [[1, 0], [0, 1]])})
    with pytest.raises(ImpossibleEvidence, match="`B = 0, C = 1` is impossible"):
        model.query("Y", given={"B": 0, "C": 1})


def test_an_undefined_row_spreads_only_to_what_gives_it_weight():
    model = model_of(
        {"A": ([], [[0.5, 0.5, 0]]), "B": (["A"], [[1, 0], [None, None], [None, None]]), "C": COIN}
    )
    for exact in True, False:
        assert model.query("B", do="A", exact=exact).cells() == [[1, 0], [None, None], [None, None]]
        assert model.query(["A", "B"], exact=exact).cells() == [[0.5, 0, None, None, 0, 0]]
        assert model.query("B", given={"A": {0, 2}}, exact=exact).cells() == [[1, 0]]
        assert model.query("A", given={"B": 0}, exact=exact).cells() == [[None] * 3]
        assert model.query("C", given={"B": 0}, exact=exact).cells() == [[0.5, 0.5]]
        assert model.query("C", given={"B": 1}, exact=exact).cells() == [[None, None]]
        assert model.query("B", do="A", exact=exact, mean=True).cells() == [[0], [None], [None]]
        assert model.marginals(exact=exact)["A"].cells() == [[0.5, 0.5, 0]]
        assert model.marginals(exact=exact)["B"].cells() == [[None, None]]
        with pytest.raises(ImpossibleEvidence):
            model.query("A", given={"A": 0, "B": 1}, exact=exact)


def with_undefined_rows(rng, tables):
    return {
        name: (parents, [[None] * len(row) if rng.random() < 0.15 else row for row in rows])
        for name, (parents, rows) in tables.items()
    }


def cells_of(rows):
    return [cell for row in rows for cell in row]


def clear_of_undefined_rows(tables, query):
    """For each cell, whether its conditions give no weight to an undefined row of the query's ancestors."""
    intervened = {item.variable.name for item in query.conditions if item.intervened}
    ancestors = {item.variable.name for item in query.targets + query.conditions} - intervened
    for name in reversed(tables):
        if name in ancestors:
            ancestors |= set(tables[name][0]) - intervened

    def case(values):
        state = dict(zip(tables, values, strict=True))
        weights = [row_of(tables, name, state)[state[name]] for name in ancestors]
        return int(None in weights and 0 not in weights), lambda variable: state[variable.name]

    rows = conditional_by_cases(tables, query, map(case, states(tables, tables)))
    return [cell is None for cell in cells_of(rows)]


@pytest.mark.parametrize("seed", seeds(40))
def test_a_cell_is_right_if_defined_and_is_defined_if_clear_of_undefined_rows(seed):
    rng = random.Random(seed)
    tables = random_tables(rng, rng.randint(2, 6))
    unfinished = with_undefined_rows(rng, tables)
    model = model_of(unfinished)
    for query in [random_query(rng, tables) for _ in range(5)]:
        expected = cells_of(answer_by_cases(tables, query))
        try:
            found = model.answer(query, exact=True).cells()
        except ImpossibleEvidence:
            assert set(expected) == {None}
            continue
        clear = clear_of_undefined_rows(unfinished, query)
        for cell, value, is_clear in zip(cells_of(found), expected, clear, strict=True):
            assert cell == value or (cell is None and not is_clear)
        assert_close(model.answer(query).cells(), found)


@pytest.mark.parametrize("seed", seeds(40))
def test_marginals_with_undefined_rows_are_those_of_single_queries(seed):
    rng = random.Random(seed)
    tables = random_tables(rng, rng.randint(2, 8))
    model = model_of(with_undefined_rows(rng, tables))
    for exact in True, False:
        conditions = tuple(item for item in random_query(rng, tables).conditions if item.outcomes)
        try:
            expected = Model.answer_each(model, conditions, True)
        except ImpossibleEvidence:
            with pytest.raises(ImpossibleEvidence):
                model.answer_each(conditions, exact)
            continue
        for name, table in model.answer_each(conditions, exact).items():
            assert_close(table.cells(), expected[name].cells())


def test_a_model_can_be_sent_to_another_process():
    model = model_of({"A": COIN, "B": (["A"], NOISY)})
    assert model.query("B").cells() == pickle.loads(pickle.dumps(model)).query("B").cells()


def test_thousands_of_observations_do_not_underflow():
    signs = {f"S{at}": (["Y"], [[0.9, 0.1], [0.1, 0.9]]) for at in range(3001)}
    model = model_of({"Y": COIN} | signs)
    seen = {name: int(at > 1500) for at, name in enumerate(signs)}  # each half alone is overwhelming
    assert model.query("Y", given=seen).array == pytest.approx([0.9, 0.1])
    assert model.marginals(given=seen)["Y"].array == pytest.approx([0.9, 0.1])
    one_sided = dict.fromkeys(list(signs)[1:], 0)
    assert model.query("S0", given={"Y": None} | one_sided).array[1] == pytest.approx([0.1, 0.9])


def test_tiny_probabilities_are_not_zero():
    model = model_of({f"C{at}": ([], [[0.1, 0.9]]) for at in range(400)})
    every, all_but_one = (model.query(dict.fromkeys(model.variables[at:], 0)) for at in (0, 1))
    assert str(every) == "1.00000e-400" and (every / all_but_one).scalar == pytest.approx(0.1)
    rare = Fraction(1, 10**400)
    model = model_of({"A": COIN, "B": (["A"], [[rare, 1 - rare], [3 * rare, 1 - 3 * rare]])})
    assert model.query("A", given={"B": 0}).array == pytest.approx([0.25, 0.75])


def test_a_long_chain():
    model = model_of({"X0": COIN} | {f"X{at + 1}": ([f"X{at}"], NOISY) for at in range(5000)})
    assert model.query("X5000").array == pytest.approx([2 / 3, 1 / 3])
    assert model.marginals(given={"X5000": 1})["X4999"].array == pytest.approx([0.2, 0.8])


def test_more_axes_than_numpy_has():
    certain = {f"U{at}": ([], [[1]]) for at in range(70)}
    model = model_of(certain | {"Y": (list(certain), [[0.25, 0.75]])})
    assert model.query("Y", given=list(certain)).cells() == [[0.25, 0.75]]


def test_sixty_coins_have_events_but_no_joint_table():
    model = model_of({f"C{at}": COIN for at in range(60)})
    assert model.query(dict.fromkeys(model.variables, 1), exact=True).scalar == Fraction(1, 2**60)
    with pytest.raises(LimitError, match="cells in one table"):
        model.query(model.variables)


def test_a_hopeless_query_is_refused_while_its_marginals_are_not():
    causes = {f"C{at}": COIN for at in range(50)}
    pairs = [[first, second] for first in causes for second in causes if first < second]
    effects = {"".join(pair): (pair, NOISY + NOISY[::-1]) for pair in pairs}
    model = model_of(causes | effects)
    with pytest.raises(LimitError, match="multiplications"):
        model.query("C0", given=dict.fromkeys(effects, 0))
    assert model.marginals()["C1C2"].array == pytest.approx([0.55, 0.45])


def test_a_mechanism_that_is_a_diagram_is_never_a_table():
    causes = [f"C{at}" for at in range(300)]
    dag = Dag("G", dict.fromkeys(causes, ()) | {"Y": causes})
    values = {dag.mechanism(cause): weights_of([[0.99, 0.01]]) for cause in causes}
    builder = Builder(causes)
    so_far = 0
    for at in range(1, 300):
        gate = Generator("or", (builder.wire_types[so_far], causes[at]), ("Y",), Kind.STOCHASTIC)
        values[gate] = weights_of([[1, 0], [0.5, 0.5], [0, 1], [0, 1]])
        (so_far,) = builder.add(gate, [so_far, at])
    values[dag.mechanism("Y")] = builder.finish([so_far])
    model = cd.Model(FiniteModel("M", dag, dict.fromkeys(dag.variables, ("0", "1")), values))
    assert model.query({"Y": 0}, exact=True).scalar == Fraction(99, 100) * Fraction(199, 200) ** 299
    assert not model.is_function(dag.mechanism("Y"))


def test_python_values_stand_for_outcomes():
    outcomes = {"A": ["false", "true"], "B": ["1", "2.5"], "C": ["Low", "High"]}
    model = model_of({"A": COIN, "B": (["A"], NOISY), "C": (["B"], NOISY)}, outcomes)
    for true in True, "true", "TRUE", 1, np.True_, [True], {"true"}:
        assert model.query("B", given={"A": true}).cells() == [[0.2, 0.8]]
    for one in 1, 1.0, "1.0", "+1", "2/2", np.int64(1), range(1, 2):
        assert model.query({"C": "low"}, do={"B": one}).scalar == 0.9
    assert model.query("B", given="A", mean=True, exact=True).cells() == [
        [Fraction(23, 20)],
        [Fraction(11, 5)],
    ]
    assert model.query("A", mean=True).scalar == 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": "Z"}, "`Z` is not a variable"),
        ({"targets": 3}, "expected a variable's name"),
        ({"targets": [3]}, "expected a variable's name"),
        ({"targets": {"B": "maybe"}}, "`maybe` is not an outcome of `B`"),
        ({"targets": {"B": "YES"}}, "could be the outcome `yes` or `Yes`"),
        ({"targets": "B", "do": {"A": {0, 1}}}, "one outcome"),
        ({"targets": "B", "do": ["A", "A"]}, "twice"),
        ({"targets": "B", "given": {"A": []}}, "impossible"),
        ({"targets": "B", "given": {"A": 0}, "do": {"A": 1}}, "impossible"),
        ({"targets": "B", "mean": True}, "`B` has no mean"),
        ({"targets": ["A", "B"], "mean": True}, "one variable"),
    ],
)
def test_bad_queries(arguments, message):
    with pytest.raises(InputError, match=message):
        model_of({"A": COIN, "B": (["A"], NOISY)}, {"B": ["yes", "Yes"]}).query(**arguments)


def test_relations_have_no_probabilities():
    model = model_of({"A": ([], [[1, 1]])}, category=Category.REL)
    for ask in lambda: model.query("A"), model.marginals:
        with pytest.raises(InputError, match="no probabilities"):
            ask()
