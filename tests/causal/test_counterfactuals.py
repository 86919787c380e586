import json
import random
from collections import Counter

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.causal.identification.verdict import identify
from causaldiagrams.causal.query import is_counterfactual
from causaldiagrams.causal.sources.from_sources import identify_from
from tests.causal.graphs import random_dag
from tests.causal.structural import (
    StructuralModel,
    has_two_models,
    random_contrast,
    random_counterfactual,
    random_sources,
)
from tests.support import OUTSIDE, needs_outside_files, seeds

BACK_DOOR = "Z -> {X, Y}; X -> Y"
FRONT_DOOR = "X -> M -> Y; X <-> Y"
MEDIATED = "X -> M -> Y; X -> Y"
BOW = "X -> Y; X <-> Y"
LINKED = "X -> Y; X <-> W; W <-> Y"
NAPKIN = "W -> Z -> X -> Y; W <-> X; W <-> Y"
FORK = "X -> M -> {Y, Z}"


def identified(edges, query):
    query, *sources = query.split(" & ")
    return cd.loads(f"dag G {{ {edges} }}").identify(query, sources=sources)


@pytest.mark.parametrize(
    ("edges", "query", "text"),
    [
        (BACK_DOOR, "P(Y[X = 1] | X = 0)", "Σ_Z P(Y | X = 1, Z) P(Z | X = 0)"),
        (FRONT_DOOR, "P(Y[X = 1] | X)", "Σ_M P(Y | X, M) P(M | X = 1)"),
        (MEDIATED, "P(Y[X = 1, M = M[X = 0]])", "Σ_M P(Y | X = 1, M) P(M | X = 0)"),
        (BOW, "P(Y[X = 1] | X = 1)", "P(Y | X = 1)"),
        (BOW, "P(Y[X = 1], X = 1.0)", "P(Y, X = 1)"),
        (MEDIATED, "P(Y[X = 1, M = 0] | M[X = 0] = 0, M[X = 1] = 1)", "P(Y | M = 0, X = 1)"),
        (MEDIATED, "P(X | M[X = 0], M[X = 1])", "P(X)"),
        (LINKED, "P(X = 0, W | Y[X = 0] = 1)", "P(W, Y = 1, X = 0) / P(Y = 1 | X = 0)"),
        (BOW, "P(X != 0 | Y[X = 0] = 0, Y = 1)", "1"),
        (FORK, "P(Y[X = 0], Z[X = 1] | M[X = 0], M[X = 1])", "P(Z | M = M') P(Y | M)"),
        (BOW, "P(Y[X = 1], X != 1) & P(X, Y) & P(Y | do(X = 1))", "P(Y | do(X = 1)) - P(Y, X = 1)"),
        (
            f"{BOW}; Z -> Y; Z <-> Y",
            "P(Y[X = 1, Z = 1], X != 1, Z != 1) & P(X, Y, Z)"
            " & P(Y, Z | do(X)) & P(X, Y | do(Z)) & P(Y | do(X, Z))",
            "P(Y | do(X = 1, Z = 1)) - P(Y, Z = 1 | do(X = 1)) - P(Y, X = 1 | do(Z = 1))"
            " + P(Y, X = 1, Z = 1)",
        ),
        (BACK_DOOR, "P(Y[X = 1] | X = 0) & P(Y | X, Z) & P(Z | X)", "Σ_Z P(Y | Z, X = 1) P(Z | X = 0)"),
        (
            MEDIATED,
            "P(Y[X = 1, M = M[X = 0]]) & P(M | do(X)) & P(Y | do(X, M))",
            "Σ_M P(Y | do(X = 1, M)) P(M | do(X = 0))",
        ),
    ],
)
def test_formulas_read_as_in_the_textbook(edges, query, text):
    assert str(identified(edges, query).formula) == text


@pytest.mark.parametrize(
    ("edges", "query", "why"),
    [
        (BACK_DOOR, "P(Y[X = 1] | X = 0, Y = 0)", "`Y` in two worlds"),
        (f"{MEDIATED}; X -> L -> {{M, Y}}", "P(Y[X = 1, M = M[X = 0]])", "`L` in two worlds"),
        (f"{MEDIATED}; M <-> Y", "P(Y[X = 1, M = M[X = 0]])", "different outcomes of `X`"),
        (BOW, "P(Y[X = 1] | X = 0)", "an outcome that `X` did not have"),
        ("X -> M -> Y; X <-> M; Z -> Y", "P(Y[X = 1, Z = 0], Z = 1)", "form a hedge"),
        (BOW, "P(Y[X = 1] | X != 1)", "form a hedge"),
        ("U -> {X, Y}; latent U", "P(Y[U = 1], X)", "`U` is latent"),
        (NAPKIN, "P(Y[X = 1], X = 0)", "write the other as `X != 1`"),
        (NAPKIN, "P(Y[X = 1], X > 1)", "an outcome that `X` did not have"),
        (NAPKIN, "P(Y[X = 1], X != 0, X != 1)", "an outcome that `X` did not have"),
        (BOW, "P(Y[X = 0] = 0, Y[X = 1] = 1) & P(X, Y) & P(Y | do(X))", "`Y` in two worlds"),
        (BACK_DOOR, "P(Y[X = 1] | X = 0) & P(X, Y) & P(Y | do(X))", "hidden confounding links `X` to `Y`"),
        (BOW, "P(Y[X = 1] | X != 1) & P(Y | do(X))", "the effect on {X, Y}"),
    ],
)
def test_the_reason_names_the_obstacle(edges, query, why):
    assert why in identified(edges, query).reason


@pytest.mark.parametrize(
    "events",
    [
        "X = 0, Y = 0, Y[X = 0] = 1",
        "X[X = 0] = 1",
        "X[X = 0] > 0",
        "X = 0, Y > 2, Y[X = 0] <= 2",
        "X in {0, 1}, Y[X = 0] = 0, Y[X = 1] = 0, Y != 0",
    ],
)
def test_what_cannot_happen_has_chance_zero_and_is_no_condition(events):
    found = identified(f"{BOW}; Z", f"P(Z, {events})")
    assert str(found.formula) == "0" and found.formula.diagram().cod == ("Z",)
    with pytest.raises(InputError, match="contradict") as caught:
        identified(f"{BOW}; Z", f"P(Z | {events})")
    assert not isinstance(caught.value, Unanswerable)


@pytest.mark.parametrize("conditions", ["X = 1, X = 0", "do(X = 1), X = 0", "X = 1, X != 1", "X > 3, X < 2"])
def test_conditions_in_one_world_may_not_contradict_each_other_either(conditions):
    with pytest.raises(InputError, match="contradict"):
        identified("X -> Y", f"P(Y | {conditions})")
    assert identified("X -> Y", f"P(Y | {conditions.split(',')[0]}, X > 0)").identifiable


@pytest.mark.parametrize(
    ("edges", "query", "why"),
    [
        ("X -> Y; deterministic Y", "P(Y[X = 0], Y[X = 1])", "`Y` is deterministic"),
        (BOW, "P(Y[X = 1], X != 1) & P(Y) & P(Y | do(X))", "there may be another"),
    ],
)
def test_what_is_left_open_says_so(edges, query, why):
    with pytest.raises(Unanswerable, match=why):
        identified(edges, query)


@pytest.mark.parametrize("query", ["P(Y[X = 0], Y[X = 1])", "P(Y[X = 1] | X = 0)", "P(X[X = 0] = 1)"])
def test_there_is_no_proof(query):
    with pytest.raises(Unanswerable, match="counterfactual"):
        _ = identified(BACK_DOOR, query).proof


def test_the_cases_of_sets_are_limited(monkeypatch):
    monkeypatch.setattr(limits, "COUNTERFACTUAL_CASES", 1)
    with pytest.raises(LimitError):
        identified(BOW, "P(X in {0, 1}, Y[X = 0] = 0, Y = 1)")
    monkeypatch.setattr(limits, "COUNTERFACTUAL_TERMS", 1)
    with pytest.raises(LimitError, match="terms"):
        identified(NAPKIN, "P(Y[X = 1], X != 1)")


def assert_estimated(model, fitted, query):
    found, expected = np.array(fitted.answer(query).rows, float), model.answer(query)
    assert found[~np.isnan(expected)] == pytest.approx(expected[~np.isnan(expected)])
    return found


def test_a_row_whose_conditions_contradict_each_other_is_undefined():
    found = identified(f"{BOW}; Z", "P(Z | X, Y[X = 0] = 0, Y = 1)")
    model = StructuralModel(found.dag, 0, rich="Y")
    assert np.isnan(assert_estimated(model, model.fitted(), found.query)[:, 0]).tolist() == [1, 0, 0]


@pytest.mark.parametrize("query", ["P(X = 0, W | Y[X = 0])", "P(X = 1, W in {0, 1} | Y[X = 1] != 0)"])
def test_targets_may_join_worlds_that_the_conditions_keep_apart(query):
    found = identified(LINKED, query)
    model = StructuralModel(found.dag, 0)
    assert_estimated(model, model.fitted(), found.query)
    assert " / " in str(found.formula) and "X" in found.formula.diagram().cod


@pytest.mark.parametrize(
    ("edges", "query", "size"),
    [
        (NAPKIN, "P(Y[X = 1], X != 1)", 3),
        (NAPKIN, "P(Y[X = 0] | X > 0)", 3),
        (NAPKIN, "P(Y[X = 1] | X = 0)", 2),
        (NAPKIN, "P(Y[X = 1] | X)", 2),
        (f"{NAPKIN}; X -> V", "P(Y[X = 1], V)", 2),
        (FORK, "P(Y[X = 0], Z[X = 1] | M[X = 0], M[X = 1])", 3),
        (FORK, "P(Y[X = 0], M[X = 1] | M[X = 0], M[X = 1])", 3),
        (BOW, "P(X[X = 0], X)", 3),
        (BOW, "P(Y[X = 1], X >= 1, X <= 1)", 3),
        ("X -> Y", "P(Y | X in {0, 1}, Y[X = 0], Y[X = 1])", 3),
        ("X -> Y", "P(Y | Y[X = 0], Y[X = 1])", 2),
        ("X -> Y; X <-> M; M <-> Y", "P(X | M, Y[X = 1] = 0, Y = 1)", 2),
        ("X -> {M, Y}; M -> Y; X <-> M; M <-> Y", "P(X = 0 | M in {0, 1}, Y[X = 0, M = 0])", 2),
    ],
)
def test_differences_cases_and_second_wires_are_estimated(edges, query, size):
    found = identified(edges, query)
    model = StructuralModel(found.dag, 1, size, rich="Y")
    fitted, expected = model.fitted(), model.answer(found.query)
    estimate = assert_estimated(model, fitted, found.query)
    assert np.array(fitted.answer(found.query, exact=True).rows, float) == pytest.approx(
        estimate, nan_ok=True
    )
    formula, is_defined = fitted.formula(found.query), ~np.isnan(expected)
    assert model.by_formula(formula, found.query)[is_defined] == pytest.approx(expected[is_defined])
    assert len(formula.diagram().dom) >= sum(item.outcomes is None for item in found.query.conditions)


def napkin_data(tmp_path, counts):
    rows = [f"{at >> 3},{at >> 2 & 1},{at >> 1 & 1},{at & 1},{count}" for at, count in enumerate(counts)]
    (tmp_path / "data.csv").write_text("\n".join(["W,Z,X,Y,n", *rows]))
    (tmp_path / "it.ctheory").write_text(f'dag G {{ {NAPKIN} }}\nmodel D of G from "data.csv" weight n')
    return cd.load(tmp_path / "it.ctheory")


def test_a_model_with_two_outcomes_gives_the_effect_on_the_treated(tmp_path):
    theory, query = napkin_data(tmp_path, range(100, 900, 50)), "E(Y[X = 0] | X = 1)"
    assert theory.identify(query, "D") and not theory.identify(query, "G")
    whole, untreated, treated = (
        float(theory.eval(each)) for each in ["E(Y | do(X = 0))", "P(Y = 1, X = 0)", "P(X = 1)"]
    )
    assert float(theory.eval(query)) == pytest.approx((whole - untreated) / treated)


def test_a_difference_that_is_no_probability_has_a_note(tmp_path):
    theory = napkin_data(tmp_path, [1, 1, 1, 50, 1, 1, 50, 1, 1, 50, 1, 50, 1, 1, 1, 1])
    assert "outside 0 to 1" in theory.eval("P(Y[X = 1] | X = 0)").notes[-1]
    assert not any("outside" in note for note in theory.eval("P(Y[X = 1] | X = 1)").notes)


def test_regressions_take_two_wires_of_one_variable(tmp_path):
    x, *noise = np.random.default_rng(0).normal(size=(3, 50))
    rows = np.stack([x, (m := x + noise[0]), 2 * m + noise[1], 3 * m - noise[1]], 1)
    np.savetxt(tmp_path / "data.csv", rows, "%.6f", ",", header="X,M,Y,Z", comments="")
    (tmp_path / "it.ctheory").write_text(f'dag G {{ {FORK} }}\nmodel D of G in Gauss from "data.csv"')
    value = cd.load(tmp_path / "it.ctheory").eval("P(Y[X = 0], Z[X = 1] | M[X = 0], M[X = 1])")
    (y, _), (z, _) = (np.polyfit(m, column, 1) for column in rows.T[2:])
    assert value.array[:, 1:3] == pytest.approx(np.diag([y, z]), abs=1e-5)


@needs_outside_files
def test_verdicts_are_those_of_cfid():
    for case in json.loads((OUTSIDE / "counterfactuals.json").read_text(encoding="utf-8")):
        if case["identifiable"] == "undefined":
            with pytest.raises(InputError, match="contradict"):
                identified(case["dag"], case["query"])
            continue
        found = identified(case["dag"], case["query"])
        assert (bool(found), str(found.formula) == "0") == (case["identifiable"], case["zero"])
        if found:
            model = StructuralModel(found.dag, 0)
            assert_estimated(model, model.fitted(), found.query)


def test_each_verdict_agrees_with_structural_models():
    verdicts = Counter()
    for seed in seeds(20):
        rng = random.Random(seed)
        dag = random_dag(rng, 3, 0.7, rng.randint(0, 2), int(rng.random() < 0.2))
        model = StructuralModel(dag, seed)
        fitted = model.fitted()
        for query in [random_counterfactual(rng, dag) for _ in range(8)]:
            try:
                found = identify(dag, query)
            except InputError as error:
                assert "contradict" in str(error) and np.isnan(model.answer(query)).all()
                continue
            if not found:
                assert any(has_two_models(dag, query, attempt) for attempt in range(4))
            elif not np.isnan(model.answer(query)).all():
                assert_estimated(model, fitted, query)
            verdicts[found.identifiable] += 1
    assert min(verdicts[True], verdicts[False]) > 40


def test_each_verdict_from_experiments_agrees_with_structural_models():
    verdicts = Counter()
    for seed in seeds(12):
        rng = random.Random(seed)
        dag = random_dag(rng, 3, 0.7, rng.randint(0, 2), 0)
        model, sources = StructuralModel(dag, seed), random_sources(rng, dag, whole=True)
        for query in [random_contrast(rng, dag) for _ in range(8)]:
            items, expected = query.targets + query.conditions, model.answer(query)
            if not is_counterfactual(query) or np.isnan(expected).any():
                continue
            if found := identify_from(dag, query, sources):
                assert model.by_formula(found.formula, query) == pytest.approx(expected)
            elif not any(item.bound for item in items):  # which a model's few outcomes may make a complement
                assert any(has_two_models(dag, query, attempt, sources=sources) for attempt in range(4))
            verdicts[found.identifiable] += 1
    assert min(verdicts[True], verdicts[False]) > 15
