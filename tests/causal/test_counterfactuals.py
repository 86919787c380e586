import json
import random
from collections import Counter

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.causal.identification.verdict import identify
from tests.causal.graphs import random_dag
from tests.causal.structural import StructuralModel, has_two_models, random_counterfactual
from tests.support import OUTSIDE, needs_outside_files, seeds

BACK_DOOR = "Z -> {X, Y}; X -> Y"
FRONT_DOOR = "X -> M -> Y; X <-> Y"
MEDIATED = "X -> M -> Y; X -> Y"
BOW = "X -> Y; X <-> Y"
LINKED = "X -> Y; X <-> W; W <-> Y"


def identified(edges, query):
    return cd.loads(f"dag G {{ {edges} }}").identify(query)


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
        (LINKED, "P(X = 0, W | Y[X = 0] = 1)", "P(X = 0, W, Y = 1) / P(Y = 1 | X = 0)"),
        (BOW, "P(X != 0 | Y[X = 0] = 0, Y = 1)", "1"),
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


@pytest.mark.parametrize(
    ("edges", "query", "why"),
    [
        ("X -> Y; deterministic Y", "P(Y[X = 0], Y[X = 1])", "`Y` is deterministic"),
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
                if not found:
                    assert any(has_two_models(dag, query, attempt) for attempt in range(4))
                elif not np.isnan(model.answer(query)).all():
                    assert_estimated(model, fitted, query)
                verdicts[found.identifiable] += 1
            except Unanswerable:
                verdicts["open"] += 1
            except InputError:
                assert np.isnan(model.answer(query)).all()
    assert min(verdicts[True], verdicts[False]) > 40 and verdicts["open"] < 8
