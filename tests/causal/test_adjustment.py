import random

import numpy as np
import pytest

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.criteria.adjustment import adjustment_flaw, adjustment_sets
from tests.causal.graphs import HiddenModel, dag_of, disjoint_sets, random_dag, subsets
from tests.support import seeds


def adjusting_works(model, treatments, outcomes, covariates):
    terms = model.probability(outcomes, [*treatments, *covariates]) * model.probability(covariates)
    truth = model.probability(outcomes, do=treatments)
    return np.allclose(model.summed(terms, covariates), truth, rtol=0, atol=1e-12)


def test_the_criterion_holds_exactly_when_adjusting_gives_the_effect():
    for seed in seeds(150):
        rng = random.Random(seed)
        dag = random_dag(rng, 6, 0.35, confounded=rng.randint(0, 1), latent=rng.randint(0, 1))
        sets = disjoint_sets(rng, dag.observed, rng.randint(1, 2), rng.randint(1, 2), rng.randint(0, 3))
        works = all(adjusting_works(HiddenModel(dag, [seed, draw]), *sets) for draw in range(4))
        assert dag.adjusts(*sets) == works


def test_the_minimal_sets_are_those_that_brute_force_finds():
    for seed in seeds(150):
        rng = random.Random(seed)
        dag = random_dag(rng, 8, 0.35, confounded=rng.randint(0, 1), latent=rng.randint(0, 1))
        order = [name for name in dag.order if name in dag.observed]
        treatments, outcomes = rng.sample(order[3:-1], rng.randint(1, 2)), order[-1:]
        others = [name for name in order if name not in treatments + outcomes]
        valid = [chosen for chosen in subsets(others) if dag.adjusts(treatments, outcomes, chosen)]
        minimal = [chosen for chosen in valid if not any(other < chosen for other in valid)]
        found = dag.adjustment_sets(treatments, outcomes)
        assert sorted(map(sorted, found)) == sorted(map(sorted, minimal))
        assert list(map(len, found)) == sorted(map(len, found))


def test_exponentially_many_sets_are_cut_short():
    dag = dag_of("X->Y " + " ".join(f"A{i}->X A{i}->B{i} B{i}->Y" for i in range(40)))
    found = adjustment_sets(dag, ["X"], ["Y"])
    assert not found.complete and len(set(found.sets)) == len(found.sets) > 100
    assert dag.adjusts("X", "Y", found.sets[-1])


@pytest.mark.parametrize(
    ("covariates", "flaw"),
    [
        ([], "the path X <- Z <-> Y is open"),
        (["Z", "M"], "`M` lies on a causal path"),
        (["Z", "D"], "`D` descends from `M`"),
    ],
)
def test_a_flaw_is_named(covariates, flaw):
    assert flaw in adjustment_flaw(dag_of("Z->X X->M M->Y M->D Z<->Y"), ["X"], ["Y"], covariates)


def test_a_latent_covariate_does_not_adjust_and_is_never_suggested():
    dag = dag_of("U->X U->Y X->Y", latent="U")
    assert not dag.adjusts("X", "Y", "U")
    assert dag.adjustment_sets("X", "Y") == []


def test_a_variable_has_one_role():
    with pytest.raises(InputError, match="`X` can be only one of"):
        dag_of("X->Y").adjusts("X", "Y", "X")
