"""Two models for a query that is not identifiable, judged by the engine, which shares no code with them."""

import random

import pytest

import causaldiagrams as cd
from causaldiagrams.causal.model_pairs import two_models
from causaldiagrams.causal.model_pairs.outcome_names import number_of
from causaldiagrams.syntax.parser import parse_term
from tests.causal.graphs import PROBLEMS, dag_of_problem, dag_text, disjoint_sets, query_text, random_dag
from tests.support import seeds


def pair_text(text, query, sources=()):
    asked, *known = (parse_term(term, "<test>").query for term in (query, *sources))
    pair = two_models(cd.loads(text).dag("G"), asked, known)
    return pair and pair.text("G")


def assert_refutes(text, query, sources=(), whole=True):
    """The text passes `check`; and, whatever it asserts, the models are positive, agree and differ."""
    printed = pair_text(text, query, sources)
    assert printed, (text, query, sources)
    theory = cd.loads(text + "\n" + printed)
    assert theory.check().ok, (text, printed)
    if not whole:
        return printed
    dag = theory.dag("G")
    kept = [f"{name} = true" for name in dag.selected]
    default = query_text([name for name in dag.observed if name not in dag.selected], given=kept)
    claims = [f"assert ({s} in First) = ({s} in Second)" for s in sources or [default]]
    claims.append(f"assert ({query} in First) != ({query} in Second)")
    assert cd.loads("\n".join([text, printed, *claims])).check().ok, (text, printed)
    for name in ("First", "Second"):
        assert theory.eval(query_text(dag.observed), name).array.min() > 0, (text, printed)
    return printed


@pytest.mark.parametrize("problem", [p for p in PROBLEMS if not p["identifiable"]], ids=lambda p: p["name"])
def test_the_published_problems(problem):
    query = query_text(problem["outcome"], problem["do"], problem["given"])
    assert_refutes(dag_text(dag_of_problem(problem)), query)


def test_the_bow_needs_only_coins():
    assert "[Y | X, `X<->Y`] = (`X<->Y` != X) != flip(1/10)" in assert_refutes(
        "dag G { X -> Y; X <-> Y }", "P(Y | do(X))"
    )


@pytest.mark.parametrize("seed", seeds(60))
def test_a_pair_exactly_where_there_is_no_formula(seed):
    rng = random.Random(seed)
    dag = random_dag(rng, rng.randint(3, 7), 0.45, confounded=rng.randint(1, 8), latent=rng.randint(0, 3))
    pool = dag.observed if seed % 5 else [name for name in dag.variables if name not in dag.confounders]
    query = query_text(*disjoint_sets(rng, pool, rng.randint(1, 2), rng.randint(1, 2), rng.randint(0, 3)))
    if cd.loads(dag_text(dag)).identify(query).identifiable:
        assert pair_text(dag_text(dag), query) is None
    else:
        assert_refutes(dag_text(dag), query)


@pytest.mark.parametrize(
    "query",
    [
        "P(Y = well | do(X = pill))",
        "P(Y in {a, b, c} | do(X = 2.0), Z != 7)",
        "P(Y = false | do(X = false), Z = false)",
        "P(Y != true, Z | do(X = -1))",
        "E(Y | do(X))",
        "E(Y | do(X = 1), Z in {0, 1})",
        "P(Y > 5 | do(X), Z <= 0.5)",
        "P(Y, X | do(X))",
    ],
)
def test_the_models_have_the_outcomes_that_the_query_names(query):
    assert_refutes("dag G { Z -> X -> Y; Z -> Y; X <-> Y }", query)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("dag G { U -> {X, Y}; X -> Y; latent U; deterministic {X, Y} }", "P(Y | do(X))"),
        ("dag G { X -> M -> Y; X <-> M; N -> Y -> K; latent N; deterministic {X, Y, K} }", "P(Y | do(X))"),
        ("dag G { U -> Y; latent U }", "P(Y | do(U))"),
        ("dag G { X -> U; latent U }", "P(U | do(X))"),
        ("dag G { X -> Y -> S; selected S }", "P(Y | do(X))"),
        ("dag G { W -> {X, Y}; X -> {Y, M}; M -> S; selected S }", "P(Y | do(X))"),
        ("dag G { Y -> Z -> S; X -> S; Y <-> S; selected S }", "P(Y | do(X), Z)"),
        ("dag G { {S, X} -> Y; selected S }", "P(Y | do(X))"),
        ("dag G { X -> Y; X <-> Y; X -> S; selected S }", "P(Y | do(X))"),
    ],
)
def test_determinism_latents_and_selection(text, query):
    assert_refutes(text, query)


@pytest.mark.parametrize("length", [12, 27])
def test_a_long_chain_to_the_selection(length):
    """The shorter is compared link by link too, and is small enough to compare whole as well."""
    text = f"dag G {{ X -> Y -> {' -> '.join(f'V{index}' for index in range(length))} -> S; selected S }}"
    printed = assert_refutes(text, "P(Y | do(X))", whole=length < 20)
    assert "(P(V5 | V4, S = true) in First)" in printed


def test_odd_names():
    assert_refutes("dag G { `a b` -> true -> `if`; `a b` <-> true }", "P(`if` | do(`a b`))", whole=False)


def test_a_hedge_of_thirty_variables():
    names = ["X", *[f"V{index}" for index in range(28)], "Y"]
    text = f"dag G {{ {{{', '.join(names[:-1])}}} -> Y; {' <-> '.join(names)} }}"
    printed = assert_refutes(text, "P(Y | do(X))", whole=False)
    # A coin that leans changes the joint distribution, but none of its parities.
    assert (
        not cd.loads(text + printed.replace("[`V3<->V4`] = flip(1/2)", "[`V3<->V4`] = flip(1/3)", 1))
        .check()
        .ok
    )


@pytest.mark.parametrize("seed", seeds(4))
def test_graphs_of_thirty_variables(seed):
    rng = random.Random(seed)
    while True:
        dag = random_dag(rng, 30, rng.choice([0.08, 0.15, 0.4]), confounded=rng.randint(15, 45), latent=3)
        query = query_text(*disjoint_sets(rng, dag.observed, 1, 1, rng.randint(0, 4)))
        if not cd.loads(dag_text(dag)).identify(query).identifiable:
            assert_refutes(dag_text(dag), query, whole=False)
            return


def test_a_bound_that_is_no_number_is_refused():
    with pytest.raises(cd.InputError, match="`Y` is compared with a number, but `abc` is not one"):
        pair_text("dag G { X -> Y; X <-> Y }", "P(Y < abc | do(X))")


def test_an_outcome_that_divides_by_zero_is_a_name():
    assert number_of("1/0") == 0 and number_of("-0.5") == -0.5 and number_of("true") == 1


@pytest.mark.parametrize("spelling", ["1000", "1000.0", "1e3"])
def test_a_source_gives_a_number_however_it_is_spelt(spelling):
    theory = cd.loads("dag G { X -> Y; X <-> Y }")
    assert theory.identify("P(Y | do(X = 1000))", sources=[f"P(Y | do(X = {spelling}))"])
