"""Selected samples, against the enumeration of random models."""

import random

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams import Dag
from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.causal.criteria.adjustment import adjustment_flaw
from causaldiagrams.causal.formulas.factors import Probability, Ratio, Sum
from tests.causal.graphs import HiddenModel, dag_of, disjoint_sets, random_dag, subsets


def selected_dag(rng):
    dag = random_dag(rng, rng.randint(4, 6), rng.choice([0.25, 0.45]), confounded=rng.randint(0, 2))
    pool = [name for name in dag.observed if not dag.children[name] or rng.random() < 0.3]
    selected = rng.sample(pool, min(len(pool), rng.choice([1, 1, 2])))
    dag = Dag("G", dag.parents, dag.latent, selected=selected)
    return dag, [name for name in dag.observed if name not in selected]


def in_sample(model, head, given=()):
    """A probability among the selected records, which is all that a formula may see."""
    table = model.probability(head, {*given, *model.dag.selected})
    for name in model.dag.selected:
        table = table.take([1], axis=model.dag.observed.index(name))
    return table


def value(model, product):
    total = np.ones([1] * len(model.dag.observed))
    for factor in product:
        if isinstance(factor, Probability):
            assert model.dag.selected <= factor.given
            total = total * in_sample(model, factor.head, factor.given)
        elif isinstance(factor, Sum):
            total = total * model.summed(value(model, factor.factors), factor.bound)
        else:
            assert isinstance(factor, Ratio)
            total = total * value(model, factor.numerator) / value(model, factor.denominator)
    return total


def test_a_formula_on_the_sample_gives_the_value_in_the_population():
    rng, verdicts = random.Random(1), []
    for seed in range(500):
        dag, names = selected_dag(rng)
        targets, intervened, given = disjoint_sets(
            rng, names, rng.choice([1, 1, 2]), *rng.choices([0, 1, 1, 2], k=2)
        )
        try:
            found = dag.identify(targets, intervened, given)
        except Unanswerable as refusal:
            assert intervened and "selection" in refusal.message
            continue
        verdicts.append(found.identifiable)
        model = HiddenModel(dag, seed)
        if found:
            assert np.allclose(
                value(model, found.formula.factors), model.probability(targets, given, intervened)
            )
        elif not found.hedge:
            assert "selected" in found.reason
    assert min(verdicts.count(True), verdicts.count(False)) > 100


def test_a_set_adjusts_exactly_if_its_formula_is_right():
    rng, valid = random.Random(2), 0
    for seed in range(120):
        dag, names = selected_dag(rng)
        intervened, targets, rest = disjoint_sets(rng, names, 1, 1, 3)
        models, sets = [HiddenModel(dag, seed + more) for more in (0, 1000, 2000, 3000)], []
        for covariates in subsets(rest):
            biased = any(is_biased(model, intervened, targets, covariates) for model in models)
            assert biased == bool(adjustment_flaw(dag, intervened, targets, list(covariates)))
            sets += [covariates] * (not biased)
        minimal = {frozenset(one) for one in sets if not any(other < one for other in sets)}
        assert set(map(frozenset, dag.adjustment_sets(intervened, targets))) == minimal
        valid += bool(sets)
    assert valid > 20


def is_biased(model, intervened, targets, covariates):
    terms = in_sample(model, targets, {*intervened, *covariates}) * in_sample(model, covariates)
    return not np.allclose(
        model.summed(terms, covariates), model.probability(targets, do=intervened), 0, 1e-12
    )


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("X->Y X->S", "P(Y | do(X)) = P(Y | X, S = true)"),
        (
            "X->Y Y->S",
            "not identifiable: only records with `S = true` are selected, and the path Y -> S is open",
        ),
        ("Z->X Z->Y X->Y X->S", "not identifiable"),
        ("X->M M->Y X<->Y W->S", "Σ_M P(M | X, S = true) Σ_{X'} P(Y | X', M, S = true) P(X' | S = true)"),
    ],
)
def test_textbook_cases(edges, expected):
    assert expected in str(dag_of(edges, selected="S").identify("Y", "X"))


def test_a_query_may_ask_about_the_selected_records_and_no_others():
    theory = cd.loads("dag G { X -> Y -> S;  selected S }")
    assert str(theory.identify("P(Y | X, S = true)").formula) == "P(Y | X, S = true)"
    assert not theory.identify("P(S)")
    for query in ["P(Y | S)", "P(Y | S = false)", "P(Y | do(S = true))"]:
        with pytest.raises(Unanswerable, match="selected"):
            theory.identify(query)


def test_implied_independencies_are_those_of_the_sample():
    assert not list(dag_of("A->S B->S", selected="S").independencies())
    implied = dag_of("A->B B->C C->S", selected="S").independencies()
    assert list(map(str, implied)) == ["separated(A ; C | B, S)"]


@pytest.mark.parametrize(
    ("body", "selected", "variables"),
    [
        ("A -> S;  selected S", {"S"}, ("A", "S")),
        ("selected {S, T}", {"S", "T"}, ("S", "T")),
        ("selected selected", {"selected"}, ("selected",)),
        ("selected\nS", set(), ("selected", "S")),
        ("selected; S", set(), ("selected", "S")),
        ("selected -> S", set(), ("selected", "S")),
    ],
)
def test_selected_is_a_mark_only_where_no_variable_could_stand(body, selected, variables):
    dag = cd.loads(f"dag G {{ {body} }}").dag()
    assert (dag.selected, dag.variables) == (selected, variables)


def test_the_marked_set_is_judged():
    dag = dag_of("Z->X Z->Y X->M M->Y")
    dag.adjusted = ["Z"]
    assert "`adjusted`, {Z}, is valid" in str(dag.identify("Y", "X"))
    dag.adjusted = ["Z", "M"]
    assert "is not valid: `M` lies on a causal path" in str(dag.identify("Y", "X"))
    assert dag.identify("Y", "X").as_json()["adjusted"]["valid"] is False


def test_nothing_adjusts_for_the_effect_of_a_latent():
    assert not dag_of("X->Y", latent="X").adjusts("X", "Y")


@pytest.mark.parametrize(
    "claim", ["identify P(Y | do(X))", "assert adjusts(X ; Y | U)", "assert identifiable(comb(G))"]
)
def test_a_free_dag_identifies_nothing(claim):
    with pytest.raises(InputError, match="`free` DAG"):
        raise cd.loads(f"free dag G {{ U -> X -> Y;  U -> Y }}\n{claim}").check().errors[0]


@pytest.mark.parametrize(
    ("edges", "query", "path"),
    [
        ("X -> Y -> S", "P(Y[X = 1] | X = 0)", "Y -> S"),
        ("X -> Y -> S", "P(Y[X = 1] | X != 0)", "Y -> S"),
        ("X -> {Y, S}", "P(X, Y[X = 1])", "X -> S"),
        ("X -> M -> Y;  X -> Y;  Y -> S", "P(Y[X = 1, M = M[X = 0]])", "Y -> S"),
        ("X -> Y;  Y <-> S", "P(Y[X = 1] > 0 | X in {0, 1})", "S"),
    ],
)
def test_an_open_path_to_the_selection_decides_a_counterfactual(edges, query, path):
    found = cd.loads(f"dag G {{ {edges};  selected S }}").identify(query)
    assert not found and found.reason.endswith(f"{path} is open")


def test_a_path_that_an_event_may_block_does_not_decide():
    theory = cd.loads("dag G { X -> {Y, S};  selected S }")
    assert theory.identify("P(Y[X = 1] | X != 0)")
    with pytest.raises(Unanswerable, match="selection"):
        theory.identify("P(Y | X != 0)")
