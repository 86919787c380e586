import json
import random
from math import prod

import networkx as nx
import numpy as np
import pytest

from causaldiagrams import Dag
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.causal.formulas.effects import Effect
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.formulas.notation import TEXT, show_query
from causaldiagrams.causal.identification.formula_search import FormulaSearch
from causaldiagrams.causal.identification.obstacles import comb_obstacle
from causaldiagrams.causal.identification.verdict import identify
from causaldiagrams.causal.query import Item, Query, Variable
from tests.causal.graphs import (
    PROBLEMS,
    HiddenModel,
    as_networkx,
    dag_of,
    dag_of_problem,
    disjoint_sets,
    random_dag,
)
from tests.support import seeds

BACK_DOOR = dag_of("Z->X Z->Y X->Y")
FRONT_DOOR = dag_of("X->M M->Y X<->Y")
NAPKIN = dag_of("W->Z Z->X X->Y W<->X W<->Y")


def value(formula, model):
    """Evaluates the formula's JSON on the model's observed distribution alone."""
    expression, values = json.loads(json.dumps(formula.as_json())), []

    def product(positions):
        return prod(values[position] for position in positions)

    for factor in expression["factors"]:
        if "probability" in factor:
            values.append(model.probability(factor["probability"], factor["given"]))
        elif "sum" in factor:
            values.append(model.summed(product(factor["product"]), factor["sum"]))
        else:
            values.append(product(factor["numerator"]) / product(factor["denominator"]))
    return product(expression["product"])


def check_formula(dag, targets, do, given, seed):
    formula, model = dag.identify(targets, do, given).formula, HiddenModel(dag, seed)
    assert np.allclose(value(formula, model), model.probability(targets, given, do), rtol=0, atol=1e-12)
    diagram = formula.diagram()
    assert (diagram.dom, diagram.cod) == ((*do, *given), tuple(targets))


def random_problem(rng):
    """Long directed paths and much confounding, so that adjustment seldom suffices."""
    dag = random_dag(rng, rng.randint(5, 8), rng.uniform(0.25, 0.5), rng.randint(2, 6), rng.randint(0, 1))
    order = [name for name in dag.order if name in dag.observed]
    targets, do, given = disjoint_sets(
        rng, order[:-1], rng.randint(0, 1), rng.randint(1, 2), rng.randint(0, 2)
    )
    return dag, [order[-1], *targets], do, given


def item(name, *outcomes, world=(), **options):
    return Item(Variable(name, world), outcomes or None, **options)


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["name"])
def test_known_problems(problem):
    dag, query = dag_of_problem(problem), (problem["outcome"], problem["do"], problem["given"])
    assert dag.identify(*query).identifiable == problem["identifiable"]
    if problem["identifiable"]:
        check_formula(dag, *query, seed=0)


def test_each_formula_gives_the_true_effect_and_each_hedge_is_one():
    for seed in seeds(400):
        dag, targets, do, given = random_problem(random.Random(seed))
        result = dag.identify(targets, do, given)
        if result.identifiable:
            check_formula(dag, targets, do, given, seed)
            continue
        graph, hedge = as_networkx(dag), result.hedge
        larger, smaller = set(hedge.larger), set(hedge.smaller)
        assert smaller < larger and larger & {*do, *given} and smaller.isdisjoint(do)
        confounding = nx.Graph(graph.out_edges(dag.latent))
        for members in (larger, smaller):
            linked = confounding.subgraph(members | dag.latent)
            assert members <= nx.node_connected_component(linked, hedge.smaller[0])
        within = graph.subgraph(larger | dag.latent)
        assert larger <= smaller.union(*[nx.ancestors(within, name) for name in smaller])


def test_the_algebra_is_right_on_whole_graphs_too():
    """Pruning leaves it little to do, so here it gets every variable."""
    for seed in seeds(300):
        dag, targets, do, _ = random_problem(random.Random(seed))
        derivation = FormulaSearch(dag, frozenset(targets), frozenset(do), {})
        if not derivation.hedge(derivation.observed):
            effect = Effect.of(Query(tuple(map(item, targets))))
            formula = Formula(
                effect, derivation.solution_in(derivation.observed, frozenset(targets)).formula, dag.order
            )
            model = HiddenModel(dag, seed)
            assert np.allclose(value(formula, model), model.probability(targets, do=do), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("dag", "given", "text"),
    [
        (BACK_DOOR, "", "Σ_Z P(Y | X, Z) P(Z)"),
        (FRONT_DOOR, "", "Σ_M P(M | X) Σ_{X'} P(Y | X', M) P(X')"),
        (NAPKIN, "", "Σ_Z P(Z) [Σ_W P(X, Y | W, Z) P(W)] / [Σ_W P(X | W, Z) P(W)]"),
        (dag_of("I->X X->M M->Y N->Y X<->Y"), "", "Σ_M P(M | X) Σ_{X'} P(Y | X', M) P(X')"),
        (dag_of("X->M M->Y X<->Y X'"), "", "Σ_M P(M | X) Σ_{X''} P(Y | X'', M) P(X'')"),
        (dag_of("Z->W Z->X Z->Y W->Y X->Y"), "W", "Σ_Z P(Y | X, W, Z) P(Z | W)"),
        (dag_of("Y->X"), "", "P(Y)"),
    ],
)
def test_formulas_read_as_in_the_textbook(dag, given, text):
    assert str(dag.identify("Y", "X", list(given)).formula) == text


def test_the_report_and_its_other_forms():
    result = BACK_DOOR.identify("Y", do="X")
    assert str(result) == "P(Y | do(X)) = Σ_Z P(Y | X, Z) P(Z)\nminimal adjustment sets: {Z}"
    assert result.as_latex() == r"P(Y \mid \mathrm{do}(X)) = \sum_{Z} P(Y \mid X, Z) \, P(Z)"
    assert [box.name for box in result.formula.diagram().boxes] == ["P(Z)", "P(Y | X, Z)"]
    refused = dag_of("X->Y X<->Y").identify("Y", do="X")
    assert not refused and "{X, Y} and {Y} form a hedge" in str(refused)
    assert json.loads(json.dumps(refused.as_json()))["formula"] is None


def test_names_stay_text():
    dag = Dag("G", {"a b": [], "5%_\\": ["a b"]})
    formula = dag.identify("5%_\\", do="a b").formula
    assert str(formula) == "P(`5%_\\` | `a b`)"
    assert formula.latex() == r"P(\mathit{5\%\_{\backslash}} \mid \mathit{a\ b})"
    formula = dag_of("λΩ->größe").identify("größe", do="λΩ").formula
    assert formula.latex() == r"P(\mathit{gr\textit{öß}e} \mid \mathit{{\lambda}{\Omega}})"


def test_outcomes_events_and_means():
    def text(target, *conditions, mean=False):
        return str(identify(FRONT_DOOR, Query((target,), conditions, mean)).formula)

    do = item("X", "a", intervened=True)
    assert text(item("Y", "1"), do) == "Σ_M P(M | X = a) Σ_{X'} P(Y = 1 | X', M) P(X')"
    assert text(item("M"), do, mean=True) == "Σ_M M P(M | X = a)"
    assert text(item("M", "a", "b"), do) == "Σ_M 1(M in {a, b}) P(M | X = a)"
    assert text(item("Y"), item("X", "a", negated=True)) == "[Σ_X 1(X != a) P(X, Y)] / [Σ_X 1(X != a) P(X)]"


def test_an_event_is_not_treated_as_one_outcome():
    dag, do = dag_of("X->Z Z->Y X<->Z"), item("X", intervened=True)
    assert identify(dag, Query((item("Y"),), (do, item("Z", "a")))).identifiable
    with pytest.raises(Unanswerable, match="their chances are not"):
        identify(dag, Query((item("Y"),), (do, item("Z", "a", "b"))))


def test_a_latent_variable_may_be_named_only_where_it_does_not_matter():
    dag = dag_of("U->X X->Y", latent="U")
    assert "`U` is latent" in dag.identify("U").reason
    assert not dag.identify("Y", do="U") and not dag.identify("Y", given="U")
    assert str(dag.identify("Y", given=["X", "U"]).formula) == "P(Y | X)"
    assert str(dag.identify("Y", do=["X", "U"]).formula) == "P(Y | X)"


def test_a_counterfactual_in_one_world_is_an_intervention():
    had = item("Y", world=(("X", "a"),))
    assert str(identify(BACK_DOOR, Query((had,), (item("Z"),))).formula) == "P(Y | X = a, Z)"


def test_nested_worlds_print_as_typed():
    nested = item("Y", world=(("X", "a"), ("M", Variable("M", (("X", "0"),)))))
    assert show_query(Query((nested,)), TEXT) == "P(Y[X = a, M = M[X = 0]])"


def test_a_hedge_counts_only_where_deterministic_variables_have_noise():
    assert not dag_of("X->Y X<->Y", deterministic=["X", "Y"]).identify("Y", do="X")
    with pytest.raises(Unanswerable, match="`M` is deterministic"):
        dag_of("X->M M->Y X->Y X<->Y", deterministic="M").identify("Y", do="X")
    assert "no noise" in str(dag_of("Z->X Z->Y X->Y", deterministic="X").identify("Y", do="X"))


def test_a_second_condition_on_a_variable_only_says_where_the_value_is_defined():
    result = BACK_DOOR.identify("Y", do="X", given="X")
    assert str(result.formula) == "Σ_Z P(Y | X, Z) P(Z)" and "on `X` disagree" in str(result)
    with pytest.raises(InputError, match="sets `X` twice"):
        BACK_DOOR.identify("Y", do=["X", "X"])


def test_a_formula_for_many_outcomes_is_made_from_small_parts(monkeypatch):
    outcomes = [f"Y{index}" for index in range(100)]
    dag = dag_of("X->M " + " ".join(f"M->{name} X<->{name}" for name in outcomes))
    monkeypatch.setattr(limits, "FORMULA_SIZE", 20 * len(outcomes))
    assert str(dag.identify(outcomes, do="X").formula).count("Σ") == len(outcomes) + 1


def test_a_comb_is_identifiable_exactly_if_every_single_intervention_is():
    for seed in seeds(150):
        rng = random.Random(seed)
        dag = random_dag(rng, 5, 0.3, rng.randint(0, 1), rng.randint(0, 3))
        effects = [dag.identify([v for v in dag.observed if v != name], do=name) for name in dag.observed]
        assert (comb_obstacle(dag) is None) == all(effects)


def nested_napkins(depth):
    levels = [f"W{i}->Z{i} Z{i}->W{i - 1} W{i}<->Z{i - 1} W{i}<->X W{i}<->Y" for i in range(1, depth)]
    return dag_of(" ".join(["W0->Z0 Z0->X X->Y W0<->X W0<->Y", *levels]))


def test_nested_ratios_are_right_and_are_written_once():
    check_formula(nested_napkins(3), ["Y"], ["X"], [], seed=0)
    text = str(nested_napkins(30).identify("Y", do="X").formula)
    assert "\n  where F1(" in text and len(text) < 10_000


def test_a_formula_past_the_limit_is_refused_but_the_verdict_stands(monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_SIZE", 5)
    result = NAPKIN.identify("Y", do="X")
    assert result.identifiable
    with pytest.raises(LimitError):
        str(result)


def test_a_long_plan_needs_no_recursion():
    steps = 150
    dag = dag_of(
        " ".join(f"X{i}->Z{i} Z{i}->X{i + 1} Z{i}->Z{i + 1} X{i}<->Y" for i in range(steps)) + f" Z{steps}->Y"
    )
    formula = dag.identify("Y", do=[f"X{i}" for i in range(steps)]).formula
    assert len(formula.diagram().boxes) > steps and "X149" in str(formula)


def test_do_cannot_set_a_variable_of_another_world():
    elsewhere = Item(Variable("X", (("Z", "1"),)), intervened=True)
    with pytest.raises(InputError, match="sets `X` itself"):
        identify(BACK_DOOR, Query((Item(Variable("Y")),), (elsewhere,)))


def test_a_ratio_cancels_against_its_own_denominator():
    dag = dag_of("X->A A->B B->C X->Y B->Y C->Y C->D X->D A->D X<->B A<->Y X<->C C<->D")
    check_formula(dag, ["Y"], ["X"], [], seed=0)
    assert str(dag.identify("Y", "X").formula) == (
        "Σ_{A, B, C} P(Y | X, A, B, C) P(A | X) Σ_{X'} P(B, C | X', A) P(X')"
    )


def test_a_variable_is_summed_out_of_a_ratio():
    dag = dag_of(
        "A->E C->E D->E B->D C->D A->C X->C B->X A->X A->Z X->Z D->Z E->Z Y->Z B->Y A->Y C->Y D->Y E->Y "
        "B<->A X<->E X<->Z X<->D A<->X E<->Y Y<->Z"
    )
    check_formula(dag, ["Y"], ["X", "B"], [], seed=0)
