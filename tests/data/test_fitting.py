import random
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, NotIdentifiable, Unanswerable
from causaldiagrams.causal.named_diagrams import comb, conditional, mechanism
from causaldiagrams.causal.query import Item, Query, Variable
from causaldiagrams.data import fitting
from causaldiagrams.diagram import Diagram
from causaldiagrams.formats.tabular.observations import read_data
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.weights import Weights
from tests.causal.graphs import PROBLEMS, dag_of, dag_of_problem, random_dag
from tests.support import CASES, seeds

FRONT_DOOR = dag_of("S->T T->C S<->C")


def fit(*arguments, **options):
    return cd.Model(fitting.fit(*arguments, **options))


def data_of(names, rows, weights=None, size=2):
    codes = np.array(rows, np.int32).reshape(-1, len(names))
    return SimpleNamespace(
        outcomes={name: tuple(map(str, range(size))) for name in names},
        codes={name: np.ascontiguousarray(codes[:, column]) for column, name in enumerate(names)},
        weights=np.ones(len(codes), np.int64) if weights is None else np.array(weights),
        denominator=1,
        dropped=0,
        origin=None,
        lines=None,
        lost={},
    )


def hidden_and_fitted(dag, rng, size=2, least=1):
    """A random model, and the one fitted to its exact observed distribution."""
    values = {}
    for name, parents in dag.parents.items():
        counts = np.array([[rng.randint(least, 3) for _ in range(size)] for _ in range(size ** len(parents))])
        counts[counts.sum(axis=1) == 0, 0] = 1
        values[dag.mechanism(name)] = Weights.from_ratios(counts, counts.sum(axis=1, keepdims=True))
    hidden = cd.Model(
        FiniteModel("M", dag, dict.fromkeys(dag.variables, tuple(map(str, range(size)))), values)
    )
    (joint,) = hidden.query(dag.observed, exact=True).rows
    scale = np.lcm.reduce(np.array([chance.denominator for chance in joint], object))
    rows = list(product(range(size), repeat=len(dag.observed)))
    weights = np.array([int(chance * scale) for chance in joint], object)
    return hidden, fit("M", dag, data_of(dag.observed, rows, weights, size))


def random_query(rng, variables):
    def item(name, intervened=False):
        outcomes = rng.choice([None, ("0",), ("2",)] + [("0", "1")] * (not intervened))
        return Item(
            Variable(name), outcomes, bool(outcomes) and not intervened and rng.random() < 0.2, intervened
        )

    conditions = rng.sample(variables, rng.randint(0, 3))
    echoes = tuple(item(name) for name in conditions if rng.random() < 0.15)
    targets = tuple(item(name) for name in rng.choices(variables, k=rng.randint(1, 2)))
    mean = len(targets) == 1 and rng.random() < 0.2
    return Query(targets, tuple(item(name, rng.random() < 0.5) for name in conditions) + echoes, mean)


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["name"])
def test_known_problems_give_the_true_effect_or_are_refused(problem):
    hidden, fitted = hidden_and_fitted(dag_of_problem(problem), random.Random(0))
    query = problem["outcome"], problem["given"], problem["do"]
    if problem["identifiable"]:
        assert fitted.query(*query, exact=True).rows == hidden.query(*query, exact=True).rows
        assert np.allclose(fitted.query(*query).array, hidden.query(*query).array)
    else:
        with pytest.raises(NotIdentifiable, match="hedge"):
            fitted.query(*query)


@pytest.mark.parametrize("least", [1, 0], ids=["positive", "with zeros"])
def test_every_number_given_for_a_random_query_is_the_true_one(least):
    answered = 0
    for seed in seeds(25):
        rng = random.Random(seed)
        dag = random_dag(rng, 4, 0.5, rng.randint(0, 2))
        hidden, fitted = hidden_and_fitted(dag, rng, 3, least)
        for query in [random_query(rng, dag.observed) for _ in range(8)]:
            try:
                truth, found = hidden.answer(query, exact=True), fitted.answer(query, exact=True)
            except Unanswerable:
                continue
            except ImpossibleEvidence:
                if least:
                    with pytest.raises(ImpossibleEvidence):
                        hidden.answer(query)
                continue
            assert (found.inputs, found.outputs) == (truth.inputs, truth.outputs)
            for cell, true_cell in zip(found.array.flat, truth.array.flat, strict=True):
                assert cell == true_cell or (not least and None in (cell, true_cell))
                answered += cell is not None
    assert answered > 500


def test_an_estimate_is_a_distribution_even_where_the_data_break_the_dag():
    for seed in seeds(60):
        rng = random.Random(seed)
        dag = random_dag(rng, 6, 0.4, confounded=4)
        treatment, given, target = rng.sample(dag.observed, 3)
        rows = list(product(range(2), repeat=6))
        model = fit(
            "M", dag, data_of(dag.observed, rows, [rng.randint(1, 50) for _ in rows]), Fraction(seed % 2)
        )
        if dag.identify(target, treatment, given):
            assert set(map(sum, model.query(target, given, treatment, exact=True).rows)) == {1}


def test_terms_with_latent_mechanisms_are_answered_where_they_are_identifiable():
    dag = dag_of("A->B A->K B->D K->D K->E", latent="A")
    hidden, fitted = hidden_and_fitted(dag, random.Random(1))
    twice = conditional(dag, ["D", "K"], ["B"]) @ conditional(dag, ["B"])
    for diagram in (comb(dag), twice, conditional(dag, ["K"]) >> conditional(dag, ["D", "E"], ["K"])):
        assert fitted.evaluate(diagram, exact=True).rows == hidden.evaluate(diagram, exact=True).rows
    with pytest.raises(NotIdentifiable, match="`A` is latent"):
        fitted.evaluate(mechanism(dag, "B", ["A"]))
    bow = dag_of("X->Y X<->Y")
    fitted = hidden_and_fitted(bow, random.Random(1))[1]
    for diagram in (comb(bow), conditional(bow, ["Y"], ["X"]) @ Diagram.identity("X")):
        with pytest.raises(Unanswerable):
            fitted.evaluate(diagram)


def test_the_front_door_estimate_from_a_file():
    model = fit("M", FRONT_DOOR, read_data(CASES / "smoking.csv", FRONT_DOOR.observed, weight="people"))
    assert model.notes == ["800 observations used"]
    assert model.query({"C": "yes"}, do="S", exact=True).rows == [[Fraction("0.4975")], [Fraction("0.4525")]]
    marginals = model.marginals(do={"S": "yes"})
    assert list(marginals) == ["S", "T", "C"]
    assert np.allclose([marginals[name].array[1] for name in "STC"], [1, 0.95, 0.4525])


def test_an_unseen_row_is_undefined_unless_smoothed():
    dag, data = dag_of("X->Y"), data_of("XY", [0, 0, 0, 1, 0, 1])
    third = Fraction(1, 3)
    assert fit("M", dag, data).query("Y", do="X", exact=True).rows == [[third, 2 * third], [None, None]]
    assert fit("M", dag, data).query("Y", exact=True).rows == [[third, 2 * third]]
    smoothed = fit("M", dag, data, Fraction(1, 2))
    assert smoothed.query("Y", do="X", exact=True).rows == [[0.375, 0.625], [0.5, 0.5]]
    assert cd.Model(smoothed.observed).query("X", exact=True).rows == [[1, 0]]


def test_a_deterministic_mechanism_must_be_a_function_and_is_not_smoothed():
    dag = dag_of("X->Y", deterministic="Y")
    model = fit("M", dag, data_of("XY", [0, 1]), Fraction(1))
    assert model.query("Y", do="X").rows == [[0, 1], [None, None]]
    with pytest.raises(InputError, match="must be a function"):
        fit("M", dag, data_of("XY", [0, 1, 0, 0]))


def test_zero_over_zero_in_a_formula_is_undefined():
    napkin = dag_of("W->Z Z->X X->Y W<->X W<->Y")
    model = fit("M", napkin, data_of("WZXY", [(w, z, 0, y) for w, z, y in product(range(2), repeat=3)]))
    assert model.query("Y", do="X").rows == [[0.5, 0.5], [None, None]]


def test_impossible_evidence_is_an_error_even_where_the_formula_drops_it():
    model = fit("M", dag_of("X->Y W<->V"), data_of("XYWV", [(0, 0, 0, 0), (1, 1, 0, 1)]))
    assert model.query("Y", given="W", do={"X": 1}).rows == [[0, 1], [None, None]]
    with pytest.raises(ImpossibleEvidence):
        model.query("Y", given={"W": 1}, do="X")


def test_with_no_dag_the_whole_joint_is_smoothed_and_nothing_can_be_done():
    model = fit("M", None, data_of("XYZ", [0, 0, 0, 0, 1, 1]), Fraction(1))
    assert model.query("X", exact=True).rows == [[Fraction(6, 10), Fraction(4, 10)]]
    with pytest.raises(InputError, match="only a joint distribution"):
        model.query("Y", do="X")
    with pytest.raises(InputError, match="`W` is not a variable"):
        model.query("W")


def test_conditions_that_disagree_are_undefined_even_where_their_chance_is_unknown():
    hidden, fitted = hidden_and_fitted(dag_of("X->Z Z->Y X<->Z"), random.Random(0))
    x, y, z = (Item(Variable(name)) for name in "XYZ")
    query = Query((y,), (x._replace(intervened=True), x, z, z._replace(outcomes=("1",))))
    assert fitted.answer(query, exact=True).rows == hidden.answer(query, exact=True).rows


def test_a_marginal_that_is_not_identifiable_is_undefined():
    hidden, fitted = hidden_and_fitted(dag_of("X->Y X->T X<->Y"), random.Random(0))
    marginals = fitted.marginals(do="X", exact=True)
    assert marginals["Y"].rows == [[None, None]] * 2
    assert marginals["T"].rows == hidden.query("T", do="X", exact=True).rows


@pytest.mark.parametrize("smoothing", [Fraction(0), Fraction(1, 3)])
@pytest.mark.parametrize("count", [3, 80])
def test_adjusting_for_many_covariates_counts_only_the_strata_seen(count, smoothing):
    names = [f"Z{index}" for index in range(count)]
    dag = dag_of("X->Y Z0<->Z1 " + " ".join(f"{name}->X {name}->Y" for name in names))
    strata = {(0, 0): [0, 1], (0, 1): [1], (1, 0): [0], (1, 1): [1, 1, 0]}  # the Ys, by stratum and X
    rows = [[z] * count + [x, y] for (z, x), ys in strata.items() for y in ys]
    model = fit("M", dag, data_of([*names, "X", "Y"], rows), smoothing)

    def effect(x):
        seen = sum(
            (sum(strata[z, x]) + smoothing) / (len(strata[z, x]) + 2 * smoothing) * (size + smoothing)
            for z, size in enumerate([3, 4])
        )
        return (seen + (2**count - 2) * smoothing / 2) / (7 + 2**count * smoothing)

    assert model.query({"Y": 1}, do="X", exact=True).rows == [[effect(0)], [effect(1)]]
    assert np.allclose(model.query({"Y": 1}, do="X").array, [float(effect(0)), float(effect(1))])


def test_a_query_needs_no_table_of_a_large_mechanism(monkeypatch):
    dag = dag_of("A->Y B->Y C->Y A->B")
    monkeypatch.setattr(limits, "TABLE_CELLS", 15)
    rows = list(product(range(2), repeat=4))
    model = fit("M", dag, data_of("ABCY", rows, [1 + 2 * b * y for _, b, _, y in rows]))
    assert model.query({"Y": 1}, do="B", exact=True).rows == [[Fraction(1, 2)], [Fraction(3, 4)]]


def test_wide_data_needs_no_dense_table():
    names = [f"V{index}" for index in range(70)]
    rows = np.random.default_rng(0).integers(0, 2, (500, 70))
    model = fit("M", None, data_of(names, rows))
    evidence = dict(zip(names[1:], rows[0, 1:], strict=True))
    assert model.query("V0", given=evidence).array[rows[0, 0]] == 1
    assert model.core.sample.groups(names)[1] == 500
    with pytest.raises(LimitError):
        model.query("V0", given=names[1:])


@pytest.fixture
def changed(tmp_path):
    """Checks a change to a sample in which `T` has words, and `D` and the leaf `R` have numbers."""
    (tmp_path / "d.csv").write_text("T,D,R\nNo,0,0\nNo,1,1\nYes,1,0\nYes,1,1\n")
    start = 'dag G { T -> D -> R }\nmodel M of G from "d.csv"\nmodel N = M with '
    return lambda rest: cd.loads(start + rest, tmp_path / "t.ctheory", strict=False).check()


@pytest.mark.parametrize(
    "entries, claim",
    [
        ("[T] = yes", "P(D = 1) = 1"),
        ("[D | T] = if T == YES then 0.0 else true", "P(R = 1) = 1/3"),
        ("[R | D] = D + uniform(1..2)", "P(R) = [1/8, 1/2, 3/8]"),
        ("[R | D] = if D then high else low", "P(R = high) = 3/4"),
        ("[D] = 5  [R | D] = 2 * D", "E(R) = 10"),
        ("T : {No, Yes, Maybe}  [T] = Maybe  [D | T] = T == Maybe", "P(R = 1) = 2/3"),
    ],
)
def test_a_change_to_a_sample_may_respell_outcomes_or_give_new_ones(changed, entries, claim):
    report = changed(f"{{ {entries} }}\nassert {claim} in N")
    assert report.ok, report


@pytest.mark.parametrize(
    "entries, cause",
    [
        ("[D] = 2", "which `[R | D]` uses, so it has no value for `D = 2`"),
        ("[T] = Perhaps", "the outcomes are No, Yes; for others, list them all"),
    ],
)
def test_an_outcome_that_the_sample_says_nothing_of_is_refused(changed, entries, cause):
    (error,) = changed(f"{{ {entries} }}").errors
    assert cause in str(error)
