from collections import Counter
from itertools import product
from random import Random

import networkx as nx
import pytest

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.diagram import Builder, Diagram, Generator, Kind
from tests.diagram.random_diagrams import (
    FREE,
    equal_by_networkx,
    random_sketch,
    rearranged,
    with_a_wire_moved,
)
from tests.support import seeds

STATE, EFFECT, LINK, STEP, _ = FREE


def test_the_laws_keep_the_normal_form():
    for rng in map(Random, seeds(600)):
        sketch = random_sketch(rng)
        first, second = sketch.diagram(rng), rearranged(sketch, rng).diagram(rng)
        assert first == second
        assert hash(first) == hash(second)
        assert first.normal.key == first.key


def test_after_moving_a_wire_the_verdict_is_that_of_networkx():
    verdicts = Counter()
    for rng in map(Random, seeds(500)):
        sketch = random_sketch(rng)
        moved = with_a_wire_moved(sketch, rng)
        equal = sketch.diagram(rng) == moved.diagram(rng)
        assert equal == equal_by_networkx(sketch, moved)
        verdicts[equal] += 1
    assert min(verdicts[True], verdicts[False]) > 50


def closed_diagram(graph, rng):
    builder = Builder()
    wires = {node: builder.add(STATE, [])[0] for node in rng.sample(list(graph), len(graph))}
    edges = list(graph.to_directed().edges)
    for source, target in rng.sample(edges, len(edges)):
        builder.add(LINK, [wires[source], wires[target]])
    return builder.finish([])


def shrikhande():
    steps = [(0, 1), (1, 0), (1, 1)]
    return nx.Graph(
        ((a, b), ((a + x) % 4, (b + y) % 4)) for a, b in product(range(4), repeat=2) for x, y in steps
    )


def test_regular_graphs_that_refinement_cannot_split():
    rook = nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))
    graphs = [rook, shrikhande(), nx.petersen_graph(), nx.circular_ladder_graph(5), nx.complete_graph(9)]
    graphs += [nx.frucht_graph(), nx.disjoint_union(rook, shrikhande()), nx.disjoint_union(rook, rook)]
    rng = Random(0)
    forms = [{closed_diagram(graph, rng) for _ in range(2)} for graph in graphs]
    assert [len(form) for form in forms] == [1] * len(graphs)
    assert len(set.union(*forms)) == len(graphs)


def test_random_regular_graphs_agree_with_networkx():
    for seed in seeds(30):
        rng = Random(seed)
        first, second = (nx.random_regular_graph(3, 8, seed=2 * seed + i) for i in range(2))
        assert closed_diagram(first, rng) == closed_diagram(first, rng)
        assert (closed_diagram(first, rng) == closed_diagram(second, rng)) == nx.is_isomorphic(first, second)


def test_numbering_gives_up_in_words(monkeypatch):
    monkeypatch.setattr(limits, "NUMBERING_WORK", 10)
    with pytest.raises(LimitError, match="too regular"):
        hash(closed_diagram(nx.cycle_graph(20), Random(0)))


def test_a_long_chain_of_operators_needs_no_stack():
    step = Diagram.of(STEP)
    left = right = step
    for _ in range(5000):
        left, right = left >> step, step >> right
    assert left >> Diagram.of(EFFECT) == right >> Diagram.of(EFFECT)
    assert len(left.boxes) == 5001


def test_each_kind_has_its_laws_and_no_others():
    copy, discard = Diagram.copy("X"), Diagram.discard("X")
    for kind in Kind:
        f = Diagram.of(Generator("f", ("X",), ("X",), kind))
        assert (f >> discard == discard) == (kind != Kind.FREE)
        assert (f >> copy == copy >> f @ f) == (kind == Kind.DETERMINISTIC)
        assert (
            f @ Diagram.identity("Y") >> Diagram.swap("X", "Y")
            == Diagram.swap("X", "Y") >> Diagram.identity("Y") @ f
        )


def test_composing_other_types_names_them():
    with pytest.raises(InputError, match=r"gives `X`, but the second takes `X \* X`"):
        Diagram.of(STATE) >> Diagram.of(LINK)


def test_doubling_is_refused_before_it_is_built():
    diagram = Diagram.of(STEP)
    with pytest.raises(LimitError):
        for _ in range(60):
            diagram >>= diagram
