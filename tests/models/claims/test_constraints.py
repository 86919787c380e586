"""`markov` where variables are hidden, and independencies are not all that a DAG implies."""

import random
from itertools import product

import numpy as np
import pytest

import causaldiagrams as cd
from tests.causal.graphs import HiddenModel, dag_of, random_dag


def joint_of(tmp_path, names, weights):
    rows = zip(product(*map(range, np.shape(weights))), np.ravel(weights), strict=True)
    lines = [",".join([*map(str, outcomes), repr(weight.item())]) for outcomes, weight in rows]
    (tmp_path / "d.csv").write_text("\n".join([",".join([*names, "n"]), *lines]))
    return cd.loads("").fit(tmp_path / "d.csv", weight="n")


@pytest.mark.parametrize("edges", ["Z->X X->Y X<->Y", "Z<->X X->Y X<->Y"])
def test_the_instrumental_inequality_decides_three_binary_variables(tmp_path, edges):
    broken = joint_of(tmp_path, "ZXY", [[[900, 30], [50, 20]], [[30, 900], [50, 20]]])
    finding = broken.markov(dag_of(edges), within=0)
    assert finding.holds is False
    assert "P(Y, X = 0 | Z) is at most 1, but it is 1.8" in finding.reason
    assert broken.minimal(dag_of(edges)).holds is broken.faithful(dag_of(edges)).holds is False
    assert joint_of(tmp_path, "ZXY", [[[40, 30], [10, 20]], [[10, 20], [50, 20]]]).markov(dag_of(edges))


def test_a_box_that_breaks_bells_inequality_does_not_hold(tmp_path):
    box = np.fromfunction(lambda a, b, x, y: (x + y) % 2 == a * b, (2,) * 4).astype(int)
    assert joint_of(tmp_path, "ABXY", box).markov(dag_of("A->X B->Y X<->Y")).holds is None


def test_a_broken_verma_constraint_fails(tmp_path):
    source = HiddenModel(dag_of("A->B B->C C->D B<->D A->D"), 1)
    joint = joint_of(tmp_path, "ABCD", source.probability("ABCD"))
    finding = joint.markov(dag_of("A->B B->C C->D B<->D"), within=1e-9)
    assert finding.holds is False
    assert "P(D | do(C)) does not depend on A" in finding.reason
    assert joint.markov(dag_of("A->B B->C C->D B<->D A->D A->C"), within=1e-9)


@pytest.mark.parametrize("edges", ["X->M M->Y X<->Y", "X->M M->Y X->Y M<->Y"])
def test_a_dag_with_no_constraint_fits_anything(tmp_path, edges):
    assert joint_of(tmp_path, "XMY", np.arange(1, 9).reshape(2, 2, 2) ** 3).markov(dag_of(edges))


def test_the_distribution_of_a_dag_never_fails_it(tmp_path):
    rng, verdicts = random.Random(3), []
    for seed in range(60):
        dag = random_dag(rng, 5, 0.35, confounded=rng.randint(0, 3))
        names, weights = list(dag.observed), HiddenModel(dag, seed).probability(dag.observed)
        if seed % 2:
            dag = cd.Dag("G", dag.parents, dag.latent, selected=names.pop())
            weights = weights[..., 1]
        verdicts.append(joint_of(tmp_path, names, weights).markov(dag, within=1e-9).holds)
    assert False not in verdicts
    assert verdicts.count(True) > 20
