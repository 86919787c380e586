from fractions import Fraction as F

import numpy as np
import pytest

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.instruments.instrument import OBSERVE, Do, Instrument, Then
from causaldiagrams.instruments.probing import probe, probe_diagram
from tests.instruments.laboratory import brute_force, model_of, random_dag, random_instrument, random_model
from tests.support import seeds

TWO = Dag("Two", {"X": [], "Y": ["X"]})
TRUTH = model_of(TWO, {"X": [[F(8, 10), F(2, 10)]], "Y": [[F(6, 10), F(4, 10)], [F(3, 10), F(7, 10)]]})
FUZZY = Instrument("Fuzzy", {"low": Then([0.8, 0.1], [1, 0]), "high": Then([0.2, 0.9], [0, 1])})
METER = Instrument("Meter", {"a": [0.8, 0.9], "b": [0.2, 0.1]})


def test_the_numbers_of_example_14():
    table = probe(TRUTH, {"X": FUZZY, "Y": OBSERVE})
    assert table.array == pytest.approx(np.array([[0.396, 0.264], [0.102, 0.238]]))
    assert [axis.outcomes for axis in table.outputs] == [("low", "high"), ("0", "1")]


def test_a_measurement_serves_where_nothing_reads_the_value():
    assert probe(TRUTH, {"X": Do(1), "Y": METER}, exact=True).rows == [[F(87, 100), F(13, 100)]]


def test_observing_is_the_prior():
    assert probe_diagram(TWO, {"Y": OBSERVE, "X": OBSERVE}) == conditional(TWO, ["Y", "X"])


@pytest.mark.parametrize("seed", seeds(15))
def test_probes_agree_with_a_sum_over_histories(seed):
    random = np.random.default_rng(seed)
    shape = random_dag(random, 4)
    model = random_model(random, Dag("G", shape.parents, latent=["V0"]))
    loci = {}
    for variable in random.permutation(model.dag.observed)[: 2 + seed % 2].tolist():
        size = len(model.outcomes[variable])
        loci[variable] = [OBSERVE, Do(1), *[random_instrument(random, size, 3)] * 2][random.integers(4)]
    table, expected = probe(model, loci, exact=True), brute_force(model, loci)
    assert table.rows == [[expected[key] for key in sorted(expected)]]
    assert probe(model, loci).rows[0] == pytest.approx(table.rows[0])


@pytest.mark.parametrize(
    ("loci", "message"),
    [
        ({"X": METER}, "leaves no value for `Y`"),
        ({"Y": Instrument("Three", {"a": [1, 1, 1]})}, "takes 3 arriving values, but `Y` has 2"),
        ({"Y": Instrument("Wide", {"a": Then([1, 1], [1, 0, 0])})}, "gives 3 leaving values"),
        ({"X": Do("7")}, "`7` is not an outcome of `X`"),
        ({"W": OBSERVE}, "not a variable"),
    ],
)
def test_choices_that_do_not_fit(loci, message):
    with pytest.raises(InputError, match=message):
        probe(TRUTH, loci)


def test_a_latent_has_no_locus():
    with pytest.raises(InputError, match="`X` is latent"):
        probe_diagram(Dag("G", TWO.parents, latent=["X"]), {"X": OBSERVE})


@pytest.mark.parametrize(
    ("branches", "message"),
    [
        ({}, "no branches"),
        ({"a": [0.5, 0.5], "b": [0.5, 0.4]}, "sum to 0.9, not 1, for arriving value number 2"),
        ({"a": [2, 1], "b": [-1, 0]}, "`b` of `I`, the weight `-1` is negative"),
        ({"a": [1, 0], "b": [[0, 0], [0, 1]]}, "`a` is an effect on 2 values, but `b` is a 2 by 2 matrix"),
        ({"a": [[1, 0], [1]]}, "equally long"),
        ({"a": ["p", 1]}, "not a number"),
        ({"a": Then([[1, 0], [0, 1]], [1, 0])}, "one list of weights on each side"),
    ],
)
def test_bad_instruments(branches, message):
    with pytest.raises(InputError, match=message):
        Instrument("I", branches)


def test_a_sum_near_to_1_is_rescaled_exactly():
    assert Instrument("I", dict.fromkeys("abc", [0.333])).effects.tolist() == [[F(1, 3)]] * 3
