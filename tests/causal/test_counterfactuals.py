import random

import pytest

import causaldiagrams as cd
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.identification import identify
from causaldiagrams.causal.query import Item, Query, Variable
from tests.causal.graphs import random_dag
from tests.data.test_fitting import hidden_and_fitted
from tests.support import seeds

BACK_DOOR = "Z -> {X, Y}; X -> Y"
FRONT_DOOR = "X -> M -> Y; X <-> Y"
MEDIATED = "X -> M -> Y; X -> Y"


def identified(edges, query):
    return cd.loads(f"dag G {{ {edges} }}").identify(query)


@pytest.mark.parametrize(
    ("edges", "query", "text"),
    [
        (BACK_DOOR, "P(Y[X = 1] | X = 0)", "Σ_Z P(Y | X = 1, Z) P(Z | X = 0)"),
        (FRONT_DOOR, "P(Y[X = 1] | X)", "Σ_M P(Y | X, M) P(M | X = 1)"),
        (MEDIATED, "P(Y[X = 1, M = M[X = 0]])", "Σ_M P(Y | X = 1, M) P(M | X = 0)"),
        ("X -> Y; X <-> Y", "P(Y[X = 1] | X = 1)", "P(Y | X = 1)"),
    ],
)
def test_formulas_read_as_in_the_textbook(edges, query, text):
    formula = identified(edges, query).formula
    assert str(formula) == text and formula.diagram().cod == ("Y",)


def test_the_effect_on_the_treated_is_not_identifiable_if_that_on_everyone_is_not():
    assert "form a hedge" in identified("X -> Y; X <-> Y", "P(Y[X = 1] | X = 0)").reason


@pytest.mark.parametrize(
    ("edges", "query", "why"),
    [
        (BACK_DOOR, "P(Y[X = 1] | X = 0, Y = 0)", "`Y` in two worlds"),
        (f"{MEDIATED}; X -> L -> {{M, Y}}", "P(Y[X = 1, M = M[X = 0]])", "`L` in two worlds"),
        (f"{MEDIATED}; M <-> Y", "P(Y[X = 1, M = M[X = 0]])", "different values of `X`"),
        ("Z -> X -> Y; X <-> Y", "P(Y[X = 1] | X, Z)", "different values of `X`"),
    ],
)
def test_other_obstacles_decide_nothing(edges, query, why):
    with pytest.raises(Unanswerable, match=why):
        identified(edges, query)


def random_counterfactual(rng, dag):
    *causes, effect = [name for name in dag.order if name in dag.observed]
    first, second = sorted(rng.sample(causes, 2), key=causes.index)
    nested = (second, Variable(second, ((first, "0"),)))
    world = rng.choice([((first, "1"),), ((first, "1"), nested), ((first, "1"), (second, "2"))])
    conditions = [
        Item(Variable(name), rng.choice([None, ("0",), ("1",)]), intervened=rng.random() < 0.1)
        for name in causes
        if rng.random() < (0.6 if name == first else 0.2)
    ]
    return Query((Item(Variable(effect, world)),), tuple(conditions))


def test_each_formula_gives_what_the_hidden_model_does():
    across_worlds = 0
    for seed in seeds(30):
        rng = random.Random(seed)
        dag = random_dag(rng, 4, 0.6, rng.randint(1, 2), rng.randint(0, 1))
        hidden, fitted = hidden_and_fitted(dag, rng, 3)
        for query in [random_counterfactual(rng, dag) for _ in range(6)]:
            try:
                found = fitted.answer(query, exact=True)
            except Unanswerable:
                continue
            assert found.rows == hidden.answer(query, exact=True).rows
            across_worlds += "indicator" in str(identify(dag, query).formula.as_json())
    assert across_worlds > 15
