import random
from itertools import combinations, pairwise

import networkx as nx
import pytest

from causaldiagrams import Dag
from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.criteria.separation import open_path
from tests.causal.graphs import as_networkx, dag_of, disjoint_sets, random_dag, subsets
from tests.support import seeds


def test_separation_agrees_with_networkx_and_each_witness_is_an_open_path():
    for seed in seeds(500):
        rng = random.Random(seed)
        dag = random_dag(rng, 9, rng.uniform(0.1, 0.4))
        left, right, given = disjoint_sets(rng, dag.variables, rng.randint(1, 2), 2, rng.randint(0, 4))
        graph, path = as_networkx(dag), open_path(dag, left, right, given)
        assert (path is None) == nx.is_d_separator(graph, set(left), set(right), set(given))
        if path is None:
            continue
        assert path.variables[0] in left and path.variables[-1] in right
        assert len(set(path.variables)) == len(path.variables)
        for (a, b), arrow in zip(pairwise(path.variables), path.arrows, strict=True):
            assert graph.has_edge(a, b) if arrow == "->" else graph.has_edge(b, a)
        for variable, arrows in zip(path.variables[1:], pairwise(path.arrows), strict=False):
            if arrows == ("->", "<-"):
                assert {variable, *nx.descendants(graph, variable)} & set(given)
            else:
                assert variable not in given


def test_a_path_shows_confounding_as_it_was_written():
    dag = dag_of("Z->X Z<->M M<->Y")
    assert str(open_path(dag, ["X"], ["Y"], ["M"])) == "X <- Z <-> M <-> Y"
    assert str(open_path(dag, ["X"], ["Z<->M"])) == "X <- Z <- `Z<->M`"


def test_overlapping_arguments():
    dag = dag_of("X->Y")
    assert not dag.separated("X", "X")
    assert dag.separated("X", "Y", given="X")
    with pytest.raises(InputError, match="`W` is not a variable"):
        dag.separated("X", "W")
    with pytest.raises(InputError, match="expected a variable's name"):
        dag.separated("X", 3)


def test_a_long_chain_needs_no_recursion_and_prints_short():
    dag = Dag("G", {f"V{index}": [f"V{index - 1}"] * bool(index) for index in range(20_000)})
    assert len(str(open_path(dag, ["V0"], ["V19999"]))) < 300
    assert dag.separated("V0", "V19999", given="V7000")


def test_independencies_are_minimal_and_cover_every_separable_pair():
    for seed in seeds(40):
        dag = random_dag(random.Random(seed), 5, 0.35, confounded=1, latent=1)
        graph = as_networkx(dag)
        listed = {(left, right): set(given) for left, right, given in dag.independencies()}
        for left, right in combinations(dag.observed, 2):
            others = [name for name in dag.observed if name not in (left, right)]
            sets = [given for given in subsets(others) if nx.is_d_separator(graph, left, right, given)]
            smallest = [given for given in sets if len(given) == len(sets[0])]
            assert listed.get((left, right)) in (smallest or [None])


def test_an_independence_prints_as_a_claim():
    assert list(map(str, dag_of("A->B B->C D->C").independencies())) == [
        "separated(A ; C | B)",
        "separated(A ; D)",
        "separated(B ; D)",
    ]
