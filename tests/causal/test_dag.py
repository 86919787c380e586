"""DAGs that are made in Python."""

import networkx as nx
import pandas as pd
import pytest

from causaldiagrams import Dag, InputError


def test_one_name_stands_for_a_list_of_one():
    parents = {"Gene": [], "Dose": "Gene", "Cured": ["Dose", "Gene"]}
    dag = Dag("G", parents, latent="Gene", deterministic="Cured")
    assert (dag.parents["Dose"], dag.latent, dag.deterministic) == (("Gene",), {"Gene"}, {"Cured"})


@pytest.mark.parametrize(
    ("parents", "options", "cause"),
    [
        ({"B": ["Q"]}, {}, "`Q` is not a variable"),
        ({"B": ["A", "A"]}, {}, "listed twice"),
        ({}, {"latent": ["Q"]}, "`Q` is not a variable"),
        ({}, {"deterministic": ["Q"]}, "`Q` is not a variable"),
        ({}, {"confounded": [("A", "Q")]}, "`Q` is not a variable"),
        ({}, {"latent": 3}, "expected a variable's name"),
    ],
)
def test_a_slip_is_refused(parents, options, cause):
    with pytest.raises(InputError, match=cause):
        Dag("G", {"A": [], **parents}, **options)


def test_a_networkx_graph_gives_arrows_and_marks():
    graph = nx.MultiDiGraph([("U", "X"), ("U", "Y"), ("X", "Y"), ("X", "Y"), ("X", 3)])
    graph.add_edge("X", "W", dir="both")
    graph.nodes["U"]["observed"] = "no"
    graph.nodes[3]["selected"] = True
    graph.nodes["X"].update(exposure=True, latent=False, colour="red")
    dag = Dag("G", graph)
    assert dag.parents["Y"] == ("U", "X")
    assert (dag.latent, dag.selected, dag.exposures) == ({"U", "X<->W"}, {"3"}, ["X"])


def test_what_is_not_a_directed_graph_is_refused():
    graph = nx.DiGraph([("A", "B")])
    for wrong, cause in [(graph.adj, "adjacency"), (graph.to_undirected(), "undirected"), ([], "not list")]:
        with pytest.raises(InputError, match=cause):
            Dag("G", wrong)
    graph.nodes["A"]["latnet"] = True
    with pytest.raises(InputError, match="did you mean `latent`"):
        Dag("G", graph)


def test_a_dag_fits_and_draws():
    dag = Dag("G", nx.DiGraph([("A", "B")]))
    model = dag.fit(pd.DataFrame({"A": [0, 1], "B": [1, 0], "n": [1, 3]}), weight="n")
    assert model.query("B").rows == [[0.75, 0.25]]
    assert ">B<" in dag.draw()._repr_svg_()
