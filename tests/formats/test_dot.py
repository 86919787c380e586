"""DOT is read as Graphviz's own parser reads it."""

import random

import networkx
import pygraphviz
import pytest

from causaldiagrams.base.errors import InputError
from tests.support import seeds

# Each row spells one name. Arrows mostly run down the list, so that most graphs have no cycle.
# No name is both in HTML and not, since versions of Graphviz differ on whether that makes two nodes.
NAMES = [
    ["A", '"A"', "A:n", 'A:"p q":sw'],
    ["b_1", '"b" + "_1"', '"b\\\n_1"', '<b> + "_1"'],
    ["-1.5", '"-1.5"'],
    ['"node"'],
    ['"say \\"x\\""'],
    ["é低", '"é低":e'],
    ['"a\\\\"'],
    ["<<i>z</i>>"],
]
NODE_SETTINGS = [
    "latent=true",
    "latent=false",
    'latent=""',
    '"exposure"="true"',
    "label=<<b><!-- <i> --></b>>",
]
EDGE_SETTINGS = [
    *[
        "dir=both",
        "dir=forward",
        'dir=""',
        "style=invis",
        'style="dashed"',
        "arrowhead=vee",
        'label="a -> b"',
    ],
    *["arrowtail=none", "arrowtail=normal", "dir=both arrowhead=none", "dir=back"],
]
GAPS = [" ", "\n", ";", " /* } */ ", "; // {\n", "\n# 1\n"]


def settings(rng, choices):
    return "".join(
        f"[{rng.choice([',', ';', ' ']).join(rng.sample(choices, rng.randrange(3)))}]"
        for _ in range(rng.choice([1, 1, 2]))
    )


def nodes(rng, names):
    return ", ".join(rng.choice(rng.choice(names)) for _ in range(rng.choice([1, 1, 2, 3])))


def subgraph(rng, names, depth, keyed):
    opening = rng.choice(["", "subgraph", "subgraph s", 'SubGraph "s"', "subgraph cluster_t"])
    return f"{opening} {{ {statements(rng, names, depth + 1, keyed)} }}"


def statement(rng, names, depth, keyed):
    kind = rng.choice(["edge", "edge", "edge", "nodes", "subgraph", "default"])
    if kind == "edge" and len(names) > 1:
        cuts = [0, *sorted(rng.sample(range(1, len(names)), min(len(names) - 1, rng.choice([1, 2])))), None]
        parts = [names[start:stop] for start, stop in zip(cuts, cuts[1:], strict=False)]
        ends = [
            subgraph(rng, part, depth, keyed) if rng.random() < 0.2 else nodes(rng, part) for part in parts
        ]
        return " -> ".join(ends) + rng.choice(["", settings(rng, EDGE_SETTINGS + ["key=k"] * 4 * keyed)])
    if kind == "subgraph" and depth < 3:
        return subgraph(rng, names, depth, keyed)
    if kind == "default":
        return rng.choice(
            [
                "Node" + settings(rng, NODE_SETTINGS),
                "edge" + settings(rng, EDGE_SETTINGS),
                "rank=same",
                "graph[]",
            ]
        )
    return nodes(rng, names) + rng.choice(["", settings(rng, NODE_SETTINGS)])


def statements(rng, names, depth, keyed):
    count = rng.randrange(4 if depth else 7)
    return "".join(statement(rng, names, depth, keyed) + rng.choice(GAPS) for _ in range(count))


def as_graphviz_draws(graph):
    """The arrows and two-headed edges, or None if they make no DAG."""
    drawn = networkx.DiGraph()
    two_headed = set()
    for edge in graph.edges():
        if edge.attr["style"] == "invis":
            continue
        direction = edge.attr["dir"] or "forward"
        head = direction in ("forward", "both") and edge.attr["arrowhead"] != "none"
        tail = direction in ("back", "both") and edge.attr["arrowtail"] != "none"
        if edge[0] == edge[1] or not (head or tail):
            return None
        if head and tail:
            two_headed.add(frozenset(edge))
        else:
            drawn.add_edge(*(edge if head else edge[::-1]))
    return (set(drawn.edges), two_headed) if networkx.is_directed_acyclic_graph(drawn) else None


@pytest.mark.parametrize("seed", seeds(5))
def test_generated_files(load, seed):
    rng = random.Random(seed)
    accepted = 0
    for _ in range(40):
        strict = rng.random() < 0.4
        text = f"{'strict ' * strict}digraph {{ {statements(rng, NAMES, 0, not strict)} A }}"
        graph = pygraphviz.AGraph(string=text)
        expected = as_graphviz_draws(graph)
        if expected is None:
            with pytest.raises(InputError, match="cycle|undirected|itself"):
                load(text, ".dot")
            continue
        accepted += 1
        dag = load(text, ".dot")
        variables = [name for name in dag.variables if name not in dag.confounders]
        arrows = {(parent, child) for parent in variables for child in dag.children[parent]}
        assert variables == graph.nodes(), text
        assert (arrows, set(map(frozenset, dag.confounders.values()))) == expected, text
        for mark, marked in [
            ("latent", dag.latent.intersection(variables)),
            ("exposure", set(dag.exposures)),
        ]:
            assert marked == {node for node in graph if node.attr[mark] == "true"}, text
    assert accepted > 10
