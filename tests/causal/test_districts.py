"""Districts and visible parents, against their definitions in terms of paths."""

import random
from itertools import combinations

import networkx
import pytest

from causaldiagrams.causal.criteria.districts import districts, hidden_causes, visible_parents
from causaldiagrams.causal.criteria.projection import Projection
from causaldiagrams.causal.dag import Dag


@pytest.mark.parametrize("seed", range(100))
def test_districts_follow_paths_through_hidden_variables(seed):
    chance = random.Random(seed)
    names = list("ABCDEFGHI")
    graph = networkx.DiGraph(pair for pair in combinations(names, 2) if chance.random() < 0.3)
    graph.add_nodes_from(names)
    dag = Dag("G", {name: list(graph.predecessors(name)) for name in names})
    hidden = set(chance.sample(names, 4))
    visible = [name for name in names if name not in hidden]

    def reaches(cause, effect):
        paths = networkx.all_simple_paths(graph, cause, effect)
        return cause != effect and any(hidden.issuperset(path[1:-1]) for path in paths)

    causes = {name: {other for other in names if reaches(other, name)} for name in visible}
    for name in visible:
        assert hidden_causes(dag, [name], hidden) == causes[name] & hidden
        assert visible_parents(dag, [name], hidden) == causes[name] - hidden

    within = sorted(chance.sample(visible, 4))
    confounded = networkx.Graph((a, b) for a, b in combinations(within, 2) if causes[a] & causes[b] & hidden)
    confounded.add_nodes_from(within)
    expected = sorted(map(sorted, networkx.connected_components(confounded)))
    assert districts(dag, within, hidden) == expected
    projection = Projection(dag, names, visible)
    assert list(map(projection.members, projection.districts(projection.mask(within)))) == expected
