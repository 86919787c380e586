import random

import pytest

from causaldiagrams.numeric import clique_tree
from causaldiagrams.numeric.semirings import FLOATS, WIDE
from tests.models.enumeration import model_of
from tests.models.test_inference import sparse_tables
from tests.support import seeds


@pytest.mark.parametrize("seed", seeds(15))
def test_it_agrees_with_a_contraction_of_the_whole_network(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(clique_tree, "_MERGED_CELLS", rng.choice([1, 30, 600]))
    circuit = model_of(sparse_tables(rng, rng.choice([1, 8, 30]))).joint[0]
    wires = range(len(circuit.sizes))
    for _ in range(10):
        wire = rng.choice(wires)
        events = {seen: rng.choice([[0], [1], [0, 1]]) for seen in rng.choices(wires, k=rng.randint(0, 4))}
        expected = circuit.matrix(FLOATS, wires, (), (wire,), events)[0]
        assert circuit.clique_tree.joint(wire, events, {}) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("seed", seeds(15))
def test_an_intervention_agrees_with_a_contraction_that_lacks_its_mechanism(seed):
    rng = random.Random(seed)
    circuit = model_of(sparse_tables(rng, rng.choice([4, 8, 30]))).joint[0]
    wires, answered = range(len(circuit.sizes)), 0
    for _ in range(30):
        wire, chosen = rng.choice(wires), rng.sample(wires, rng.randint(1, 4))
        events, cut = {each: [rng.randrange(2)] for each in chosen}, chosen[: rng.randint(1, 2)]
        if found := circuit.marginal_by_tree(wire, events, cut):
            joint = circuit.matrix(WIDE, [each for each in wires if each not in cut], (), (wire,), events)
            expected = WIDE.quotient(joint, WIDE.row_sums(joint), ())
            assert found.floats == pytest.approx(expected.floats, rel=1e-12, abs=0)
            answered += 1
    assert answered
