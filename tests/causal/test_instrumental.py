"""Instruments, against every conditioning set and against the covariances of a linear model."""

from random import Random

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.causal.criteria.instrumental import InstrumentSearch
from tests.causal.graphs import dag_of, random_dag, subsets
from tests.support import seeds


def linear_model(dag, seed):
    """The total effects and the covariances, with random coefficients."""
    random, at = np.random.default_rng(seed), {name: index for index, name in enumerate(dag.variables)}
    direct = np.zeros((len(at), len(at)))
    for child, parents in dag.parents.items():
        for parent in parents:
            direct[at[parent], at[child]] = random.uniform(0.5, 1.5) * random.choice([-1, 1])
    total = np.linalg.inv(np.eye(len(at)) - direct)
    return at, total, total.T @ np.diag(random.uniform(0.5, 1.5, len(at))) @ total


def recovers(model, instrument, treatment, outcome, given):
    at, total, covariance = model
    z, x, y, *held = (at[name] for name in (instrument, treatment, outcome, *given))
    partial = covariance[z] - covariance[z, held] @ np.linalg.solve(
        covariance[np.ix_(held, held)], covariance[held]
    )
    return abs(partial[x]) > 1e-9 and abs(partial[y] - total[x, y] * partial[x]) < 1e-9


@pytest.mark.parametrize("seed", seeds(6))
def test_the_instruments_are_those_that_a_set_of_ancestors_lets_recover_the_effect(seed):
    rng, listed = Random(seed), 0
    for trial in range(40):
        dag = random_dag(rng, 6, 0.3, confounded=rng.randrange(4), latent=rng.randrange(2))
        treatment, outcome = rng.sample(dag.observed, 2)
        search, model = InstrumentSearch(dag, treatment, outcome), linear_model(dag, trial)
        mediators = dag.descendants([treatment]) & dag.ancestors([outcome]) - {treatment}
        allowed = (
            set(dag.observed) - dag.descendants([outcome, *mediators], avoiding=[treatment]) - {treatment}
        )
        cut = dag.without_edges(
            [(treatment, child) for child in dag.children[treatment] if child in mediators]
        )
        valid, ancestral = set(), set()
        for name in set(dag.observed) - {treatment, outcome}:
            for given in subsets([each for each in dag.observed if each not in (name, treatment, outcome)]):
                is_valid = search.flaw([name], given) is None
                assert is_valid == (
                    {name, *given} <= allowed and recovers(model, name, treatment, outcome, given)
                )
                valid |= {name} if is_valid else set()
                ancestral |= {name} if is_valid and cut.ancestors([name, outcome]) >= set(given) else set()
        found = search.every().found
        assert {name for name, _ in found} == ancestral and bool(found) == bool(valid)
        assert all(recovers(model, name, treatment, outcome, given) for name, given in found)
        together, given = search.together()
        assert bool(together) == bool(found) and (not found or search.flaw(together, given) is None)
        listed += len(found)
    assert listed > 10


def test_a_mediator_does_not_make_an_instrument():
    """Given `M`, `Z` would tell of the direct effect alone."""
    assert InstrumentSearch(dag_of("Z->X X->Y X->M M->Y Z->M X<->Y"), "X", "Y").every().found == []


CARD = "dag G { Z -> X -> Y;  X <-> Y;  W -> {Z, Y};  V -> X }\n"


@pytest.mark.parametrize(
    "claim, reason",
    [
        ("Z ; X ; Y | W", None),
        ("Z, V ; X ; Y | W", None),
        ("V ; X ; Y", None),
        ("Z ; X ; Y", "Z <- W -> Y is open"),
        ("V ; X ; Y | X", "`X` is the treatment"),
        ("V ; W ; Z", "separated from `W`"),
    ],
)
def test_a_claim_says_why_it_fails(claim, reason):
    (result,) = cd.loads(f"{CARD}assert instruments({claim})").check().results
    assert result.ok == (reason is None) and (reason or "") in result.explanation


def test_identify_lists_instruments():
    found = cd.loads(CARD).identify("P(Y | do(X))")
    assert found.as_json()["instruments"] == [
        {"variable": "Z", "given": ["W"]},
        {"variable": "V", "given": []},
    ]
    assert "Z given {W}, V" in str(found)
    assert cd.loads(CARD).identify("P(Y | do(X, W))").as_json()["instruments"] == []
