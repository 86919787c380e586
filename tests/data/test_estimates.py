"""Samples that do not fit their DAG, against a plain evaluation of the printed formula."""

import random
import tracemalloc
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.base.errors import InputError, NotIdentifiable
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.data import formula_estimate
from causaldiagrams.diagram import Diagram
from tests.causal.graphs import dag_of, random_dag
from tests.data.test_fitting import data_of, fit
from tests.support import seeds

LINKED = "A,B,X,Y,n\n" + "".join(
    f"{a},{a},0,0,20\n{a},{a},0,1,20\n{a},{a},1,0,12\n{a},{a},1,1,28\n"
    f"{a},{1 - a},0,0,2\n{a},{1 - a},0,1,3\n{a},{1 - a},1,0,5\n"
    for a in (0, 1)
)
BACK_DOOR = "{A, B} -> {X, Y};  X -> Y"
EFFECT = "E(Y | do(X = 1)) - E(Y | do(X = 0))"


@pytest.fixture
def theory(tmp_path):
    def make(edges, data, rest=""):
        (tmp_path / "d.csv").write_text(data)
        (tmp_path / "t.ctheory").write_text(f'dag G {{ {edges} }}\nmodel M of G from "d.csv" {rest}')
        return cd.load(tmp_path / "t.ctheory")

    return make


def random_sample(rng, names, least=1):
    rows = list(product(range(2), repeat=len(names)))
    weights = [rng.choice([least, rng.randint(1, 30)]) for _ in rows]
    weights[0] += 1
    records = [(dict(zip(names, row, strict=True)), n) for row, n in zip(rows, weights, strict=True)]
    return data_of(names, rows, weights), records


def by_counting(expression, records, setting, smoothing):
    """The value of `identify --json`'s expression. None is undefined, and 0 times that is 0."""

    def count(names, at):
        return sum(n for record, n in records if all(record[name] == at[name] for name in names))

    def times(positions, at):
        values = [value(expression["factors"][position], at) for position in positions]
        return 0 if 0 in values else None if None in values else prod(values)

    def value(factor, at):
        if "sum" in factor:
            ways = product(range(2), repeat=len(factor["sum"]))
            terms = [
                times(factor["product"], at | dict(zip(factor["sum"], way, strict=True))) for way in ways
            ]
            return None if None in terms else sum(terms)
        if "probability" in factor:
            head, given = factor["probability"], factor["given"]
            above, below = count(head + given, at) + smoothing, count(given, at) + smoothing * 2 ** len(head)
        else:
            above, below = times(factor["numerator"], at), times(factor["denominator"], at)
        return Fraction(above) / below if below and above is not None else None

    return times(expression["product"], setting)


@pytest.mark.parametrize("dense_cells", [100_000, 1], ids=["from tables", "from rows"])
def test_a_query_is_its_printed_formula(monkeypatch, dense_cells):
    monkeypatch.setattr(formula_estimate, "_DENSE_CELLS", dense_cells)
    compared = undefined = 0
    for seed in seeds(110):
        rng = random.Random(seed)
        dag = random_dag(rng, 5, 0.5, confounded=seed % 4)
        data, records = random_sample(rng, dag.observed, least=int(seed % 5 < 2))
        smoothing = Fraction(seed % 3 == 0, 2)
        model = fit("M", dag, data, smoothing)
        target, *others = sorted(rng.sample(dag.observed, rng.randint(2, 4)), key=dag.order.index)[::-1]
        given, intervened = others[: seed % 2], others[seed % 2 :]
        if not (found := dag.identify(target, intervened, given)):
            with pytest.raises(NotIdentifiable):
                model.query(target, given, intervened)
            continue
        table = model.query(target, given, intervened, exact=True)
        assert np.allclose(
            model.query(target, given, intervened).array, table.in_floats().array, equal_nan=True
        )
        assert bool(table.reasons) == table.undefined.any()
        names = [axis.name for axis in table.inputs + table.outputs]
        for way in product(range(2), repeat=len(names)):
            setting = dict(zip(names, way, strict=True))
            expected = by_counting(found.formula.as_json(), records, setting, smoothing)
            assert table[way] == expected or (given and table[way] is None)  # the evidence may be impossible
            if not given:
                fixed = model.query(
                    {target: way[-1]}, do={name: setting[name] for name in intervened}, exact=True
                )
                assert fixed.scalar == expected
            compared += table[way] is not None
            undefined += expected is None
    assert compared > 400 and undefined > 10


@pytest.mark.parametrize("latent", ["", ";  latent U;  U -> A"])
def test_covariates_are_not_taken_to_be_independent(theory, latent):
    claims = f"""weight n
        assert {EFFECT} = 1/9
        assert E(Y | X = 1) = 28/45
        assert P(Y[X = 1] = 1 | X = 0) = 28/45
        assert not independent(A ; B) within 0
        assert causes(X ; Y) within 0"""
    loaded = theory(BACK_DOOR + latent, LINKED, claims)
    assert loaded.check().ok
    assert loaded.marginals("do(X = 1)", exact=True)["Y"][1] == Fraction(28, 45)
    assert loaded.model().notes == ["180 observations used"]


def test_fitted_asks_the_network(theory, tmp_path):
    claims = f"fitted weight n\nassert {EFFECT} = -1/5\nassert independent(A ; B)\nassert markov(G)"
    loaded = theory(BACK_DOOR, LINKED, claims)
    assert loaded.check().ok
    network = loaded.fit(tmp_path / "d.csv", weight="n", fitted=True)
    assert loaded.eval(EFFECT, network, exact=True).scalar == Fraction(-1, 5)
    with pytest.raises(InputError, match="latent variables"):
        theory("X <-> Y", LINKED, "fitted").model()


def test_a_sample_of_a_free_dag_has_frequencies():
    model = fit("M", cd.loads("free dag G { X -> Y }").dag(), data_of("XY", [0, 0, 0, 1, 1, 1]))
    assert model.query("Y", given="X").rows == [[0.5, 0.5], [0, 1]]
    with pytest.raises(InputError, match="add `fitted`"):
        model.query("Y", do="X")


def test_fitted_is_still_a_name(theory):
    assert theory("X", "X,fitted\n0,1\n1,3\n", "weight fitted fitted\nassert P(X = 1) = 3/4").check().ok


def test_with_and_terms_use_the_network(theory):
    claims = """weight n
        model N = M with { [X | A, B] = [[0, 1], [0, 1], [0, 1], [0, 1]] }
        assert E(Y) = 7/20 in N
        assert [Y || X] = [[9/20, 11/20], [13/20, 7/20]] in M"""
    assert theory(BACK_DOOR, LINKED, claims).check().ok


def test_axioms_are_checked_in_the_network(theory):
    rest = 'weight n\naxiom idle in G : [Y | X] = discard ; [Y]\nmodel N of G from "d.csv"'
    report = theory("X -> Y", "X,Y,n\n0,0,1\n1,1,1\n", rest).check()
    assert "the axiom `idle` does not hold" in report["N"].explanation


def test_a_term_has_one_value_or_is_refused():
    valued = refused = 0
    for seed in seeds(80):
        rng = random.Random(seed)
        dag = random_dag(rng, 4, 0.4, confounded=seed % 4)
        model = fit("M", dag, random_sample(rng, dag.observed)[0])
        first, second, third, _ = rng.sample(dag.observed, 4)
        term = conditional(dag, [first, second], [third][: seed % 2])
        try:
            whole = model.evaluate(term, exact=True).array
        except InputError as refusal:
            assert isinstance(refusal, NotIdentifiable) or "ask for `P(" in refusal.hint
            refused += 1
            continue
        valued += 1
        less = model.evaluate(term >> Diagram.identity([first]) @ Diagram.discard([second]), exact=True)
        assert (less.array == whole.sum(axis=-1)).all()
        matrix = np.array(model.evaluate(term, exact=True).rows)
        assert model.evaluate(term @ term, exact=True).rows == np.kron(matrix, matrix).tolist()
    assert valued > 40 and refused > 3


def test_an_undefined_cell_has_its_reason(theory):
    data = "A,B,X,Y,n\n0,0,0,0,4\n0,0,1,1,2\n1,1,0,1,3\n"
    loaded = theory(BACK_DOOR, data, f"weight n\nassert {EFFECT} > 0\nassert {EFFECT} = 0")
    reason = "1 of 2 strata of `A`, `B`, with 3 observations, has no `X = 1`"
    for term in "P(Y | do(X))", EFFECT, "2 * E(Y | do(X = 1))":
        assert reason in str(loaded.eval(term)) and "smoothing" in str(loaded.eval(term))
    assert loaded.eval(EFFECT).as_json()["reasons"][0] == reason
    assert [reason in result.explanation for result in loaded.check().results] == [True, True]
    assert not loaded.eval("P(Y | do(X = 0))").reasons
    assert reason in theory(BACK_DOOR, data, "weight n\nassert causes(X ; Y)").check().results[0].explanation
    assert "no observation has `A = 0, B = 1`" in str(loaded.eval("P(Y | A, B)"))
    assert "no observation has" in str(loaded.eval("[Y || X]"))
    assert "no observation has" in str(theory(BACK_DOOR, data, "weight n fitted").eval(EFFECT))


def test_the_notes_say_what_was_lost_and_added(theory):
    data = "X,Y,n\n0,0,5\n1,,2\n,,1\n1,1,4\n"
    assert theory("X -> Y", data, "weight n missing drop smoothing 1/2").model().notes == [
        "9 observations used; 2 rows with a missing cell dropped: 1 in `X`, 2 in `Y`",
        "smoothing adds 0.5 to each cell, which is 2 in all to a table of `X`, `Y`",
    ]
    assert theory("X", "X,p\n0,0.25\n1,0.75\n", "weight p").model().notes == ["2 rows of data used"]


def test_a_function_is_checked_beside_a_latent(theory):
    edges, data = "X -> Y -> Z;  X <-> Z;  deterministic Y", "X,Y,Z,n\n0,0,0,1\n1,1,0,1\n1,0,1,{}\n"
    assert theory(edges, data.format(0), "weight n smoothing 1").eval("P(Y = 1 | do(X = 1))").scalar == 1
    with pytest.raises(InputError, match="must be a function, but the data have both `1` and `0` for X = 1"):
        theory(edges, data.format(1), "weight n").model()
    assert theory("X -> Y <-> Z;  deterministic Y", data.format(1), "weight n").model()


@pytest.mark.parametrize("step", [1, 0.001])
def test_a_measurement_is_not_smoothed(theory, step):
    data = "X,Y\n" + "".join(f"{row % 2},{row * step}\n" for row in range(100))
    with pytest.raises(InputError, match="`Y` is a measurement"):
        theory("X -> Y", data, "smoothing 1").model()
    assert float(theory("X -> Y", data).eval(EFFECT)) == pytest.approx(step)


@pytest.mark.parametrize("weight", [1, 10**20])
def test_a_front_door_estimate_makes_no_table_of_three_variables(weight):
    rows = np.random.default_rng(0).integers(0, 300, (20_000, 3))
    model = fit(
        "M",
        dag_of("S->T T->C S<->C"),
        data_of("STC", rows, [weight] * len(rows), 300),
        Fraction(weight, 1000),
    )
    tracemalloc.start()
    mean = model.query("C", do={"S": 0}, mean=True).scalar
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    counts, sums = np.zeros((2, 300, 300))
    np.add.at(counts, (rows[:, 0], rows[:, 1]), 1)
    np.add.at(sums, (rows[:, 0], rows[:, 1]), rows[:, 2])
    means = (sums + sum(range(300)) / 1000) / (counts + 0.3)
    first, mediator = counts.sum(axis=1) + 0.001, counts[0] + 0.001
    assert mean == pytest.approx(first / first.sum() @ means @ mediator / mediator.sum())
    assert peak < 50e6


def test_a_value_says_what_smoothing_adds_to_a_table_larger_than_any_mechanism(theory):
    loaded = theory("A -> B -> X -> Y", LINKED, "weight n smoothing 2")
    assert "which is 8 in all" in loaded.model().notes[1]
    assert not loaded.eval("P(Y | X)").notes
    (note,) = loaded.eval("P(Y = 1 | A = 1, B = 1, X = 1) / 2").notes
    assert "32 in all to this formula's table of `A`, `B`, `X`, `Y`, beside 180 observations" in note


@pytest.mark.parametrize("edges", [BACK_DOOR, "X -> A -> Y;  X <-> Y;  B"])
@pytest.mark.parametrize("scale", ["", "e30"])
def test_a_measurement_is_summed_from_the_rows_as_from_its_table(theory, monkeypatch, edges, scale):
    rng = random.Random(0)
    rows = [
        f"{rng.randrange(3)},{rng.randrange(2)},{rng.randrange(2)},{rng.gauss():.4f}{scale}"
        for _ in range(300)
    ]
    loaded = theory(edges, "\n".join(["A,B,X,Y", *rows]))
    terms = [
        "E(Y | do(X))",
        "P(Y > 0.5 | do(X = 1), B)",
        "P(A, Y <= 0 | X)",
        "E(Y | A != 0, Y > 0)",
        "E(Y[X = 1] | X)",
    ]
    summed = [loaded.eval(term, exact=True).rows for term in terms]
    rounded = [loaded.eval(term).array.ravel() for term in terms]
    monkeypatch.setattr(formula_estimate, "MANY_OUTCOMES", 1000)
    assert summed == [loaded.eval(term, exact=True).rows for term in terms]
    assert np.concatenate(rounded) == pytest.approx(
        np.concatenate([np.array(x, float).ravel() for x in summed])
    )


def test_advice_suits_measurements_which_cannot_be_smoothed(theory):
    rows = "".join(f"{row / 8},{row % 2},{row / 4}\n" for row in range(120))
    value = theory("Z -> {X, Y};  X -> Y", "Z,X,Y\n" + rows).eval("P(Y | do(X))")
    assert value.reasons[-1].startswith("measurements seldom repeat: group `Z` with `cut`")
    assert value.notes == ("`Y` is a measurement; for its mean, ask for E(Y | ...)",)
