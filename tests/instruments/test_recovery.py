import math
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

from causaldiagrams import Dag, Model
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.instruments.instrument import OBSERVE, Do, Instrument, Then
from causaldiagrams.instruments.probing import probe
from causaldiagrams.instruments.recovery import recover
from causaldiagrams.instruments.reports import columns
from tests.instruments.laboratory import (
    model_of,
    random_dag,
    random_instrument,
    random_model,
    sampled,
    statistics,
    tables_of,
)
from tests.support import seeds

ONE = Dag("One", {"X": []})
TWO = Dag("Two", {"X": [], "Y": ["X"]})
CHAIN = Dag("Chain", {"X": [], "Y": ["X"], "Z": ["Y"]})
FUZZY = Instrument("Fuzzy", {"low": Then([0.8, 0.1], [1, 0]), "high": Then([0.2, 0.9], [0, 1])})
RESETS = Instrument("Resets", {"a": Then([1, 0], [0.5, 0.5]), "b": Then([0, 1], [0.5, 0.5])})
GENTLE = Instrument("Gentle", {"a": np.diag([0.8, 0.1]), "b": np.diag([0.2, 0.9])})
FIRST = Instrument("First", {"a": np.diag([1, 0, 0]), "b": np.diag([0, 1, 1])})
LAST = Instrument("Last", {"a": np.diag([0, 0, 1]), "b": np.diag([1, 1, 0])})
COARSE = Instrument("Coarse", {"a": [1, 0, 0.5], "b": [0, 1, 0.5]})


def learn(truth, loci, data=None):
    return recover("Learnt", truth.dag, loci, data or statistics(truth, loci), truth.outcomes)


def defined(model):
    """Each mechanism's cells, as 1 where defined and 0 where not."""
    return {
        variable: (np.ones(table.shape, int) if table.undefined is None else 1 - table.undefined).tolist()
        for variable, table in tables_of(model).items()
    }


def error(learnt, truth):
    """The largest difference in a defined cell."""
    true, found, known = tables_of(truth), tables_of(learnt), defined(learnt)
    return max(
        (abs(found[variable].exact - true[variable].exact) * known[variable]).max() for variable in true
    )


def is_whole(model):
    return all(table.undefined is None for table in tables_of(model).values())


def random_setting(random, size, most_instruments=1, **options):
    truth = random_model(random, random_dag(random, size), **options)
    loci = {
        variable: [
            random_instrument(random, len(outcomes), len(outcomes) + random.integers(2), f"I{number}")
            for number in range(random.integers(most_instruments) + 1)
        ]
        for variable, outcomes in truth.outcomes.items()
    }
    return truth, loci


@pytest.mark.parametrize("seed", seeds(10))
def test_mechanisms_come_back_exactly_under_instruments_that_are_not_separable(seed):
    random = np.random.default_rng(seed)
    truth, loci = random_setting(random, 3, 2) if seed % 2 else random_setting(random, 4, sizes=[2])
    learnt = learn(truth, loci)
    assert (is_whole(learnt), error(learnt, truth), learnt.notes) == (True, 0, [])


@pytest.mark.parametrize("most_parents", [3, 6])
def test_larger_models_come_back_from_the_value_of_a_probe(most_parents):
    random = np.random.default_rng(most_parents)
    names = "ABCDEFG"
    dag = Dag("G", {name: list(names[:number][::-1][:most_parents]) for number, name in enumerate(names)})
    truth = random_model(random, dag, [2])
    loci = {name: random_instrument(random, 2, 2 + (name == "C")) for name in names} | {"B": FUZZY}
    learnt = learn(truth, loci, probe(truth, loci, exact=True))
    assert (is_whole(learnt), error(learnt, truth), learnt.notes) == (True, 0, [])
    rounded = learn(truth, loci, probe(truth, loci))
    assert is_whole(rounded) and error(rounded, truth) < 1e-9
    assert "up to rounding" in rounded.notes[0]


CLIMB_STOPS_SHORT = {807, 1735, 2319, 3716}


@pytest.mark.parametrize("seed", sorted(CLIMB_STOPS_SHORT.union(seeds(40))))
def test_whatever_is_defined_is_right(seed, monkeypatch):
    """Incomplete instruments, zeros, loci left alone and regimes never run."""
    if seed in CLIMB_STOPS_SHORT:  # as it does with the whole limit, only sooner
        monkeypatch.setattr(limits, "FIT_WORK", limits.FIT_WORK // 10)
    random = np.random.default_rng(seed)
    truth = random_model(random, random_dag(random, 3 + (seed % 4 == 0)), zeros=seed % 2 * 0.3)
    loci = {}
    for variable, outcomes in truth.outcomes.items():
        size = len(outcomes)
        kit = [OBSERVE, Do("0"), random_instrument(random, size, 2)]
        kit += [FUZZY, RESETS, GENTLE] if size == 2 else [FIRST, LAST]
        chosen = [kit[number] for number in random.permutation(len(kit))[: random.integers(1, 3)]]
        if not loci or random.random() < 0.8:
            loci[variable] = [Do("0"), Do("1")] if chosen == [Do("0")] else chosen
    regimes = [regime for regime in product(*loci.values()) if random.random() < 0.7]
    learnt = learn(truth, loci, statistics(truth, loci, regimes))
    assert error(learnt, truth) == 0
    assert len(learnt.notes) == sum(table.undefined is not None for table in tables_of(learnt).values())


def test_each_choice_of_instruments_is_normalised_on_its_own():
    truth = random_model(np.random.default_rng(0), TWO, [3])
    loci = {"X": [FIRST, LAST], "Y": [OBSERVE]}
    data = {key: chance * (7 if "Last" in key[0] else 1) for key, chance in statistics(truth, loci).items()}
    learnt = learn(truth, loci, data)
    assert is_whole(learnt) and error(learnt, truth) == 0


def test_a_regime_that_was_not_run_leaves_only_what_needs_it():
    truth = random_model(np.random.default_rng(0), TWO, [3])
    loci = {"X": [FIRST, LAST], "Y": [FIRST, LAST]}
    learnt = learn(truth, loci, statistics(truth, loci, [(FIRST, FIRST), (FIRST, LAST), (LAST, FIRST)]))
    assert defined(learnt) == {"X": [[1, 1, 1]], "Y": [[1, 1, 1], [1, 0, 0], [1, 0, 0]]}
    assert error(learnt, truth) == 0


@pytest.mark.parametrize(
    ("dag", "size", "loci", "expected", "cause"),
    [
        (TWO, 2, {"X": RESETS, "Y": OBSERVE}, [[[1, 1]], [[0, 0]] * 2], "leave the instruments at `X`"),
        (
            TWO,
            3,
            {"X": FIRST, "Y": OBSERVE},
            [[[1, 0, 0]], [[1] * 3, [0] * 3, [0] * 3]],
            "instruments at `X`",
        ),
        (TWO, 3, {"X": OBSERVE, "Y": COARSE}, [[[1] * 3], [[0] * 3] * 3], "at `Y` do not tell"),
        (TWO, 2, {"X": FUZZY}, [[[1, 1]], [[0, 0]] * 2], "`Y` is not probed"),
        (CHAIN, 2, {"Y": GENTLE, "Z": FUZZY}, [[[0, 0]], [[0, 0]] * 2, [[1, 1]] * 2], "`X` is not probed"),
        (TWO, 2, {"X": Do("1"), "Y": FUZZY}, [[[0, 0]], [[0, 0], [1, 1]]], "instruments at `X`"),
    ],
)
@pytest.mark.parametrize("exact", [True, False])
def test_what_is_not_fixed_is_undefined_and_the_rest_is_kept(dag, size, loci, expected, cause, exact):
    random = np.random.default_rng(1)
    truth = random_model(random, dag, [size])
    table = probe(truth, loci, exact=True)
    chances = dict(zip(product(*(axis.outcomes for axis in table.outputs)), table.rows[0], strict=True))
    learnt = learn(truth, loci, table if exact else sampled(random, chances, 10**6))
    assert list(defined(learnt).values()) == expected
    assert error(learnt, truth) <= (0 if exact else 0.01)
    assert cause in learnt.notes[-1]


def test_a_value_of_probability_zero_leaves_its_row_undefined():
    truth = model_of(TWO, {"X": [[1, 0]], "Y": [[F(1, 3), F(2, 3)], [1, 0]]})
    learnt = learn(truth, {"X": [GENTLE], "Y": [FUZZY]})
    assert defined(learnt) == {"X": [[1, 1]], "Y": [[1, 1], [0, 0]]}
    assert learnt.notes == [
        "part of the mechanism of `Y` is undefined: the runs do not vary what leaves `X` enough"
    ]
    fitted = learn(truth, {"X": GENTLE, "Y": OBSERVE}, {("a", 0): 30, ("a", 1): 60, ("b", 0): 1, ("b", 1): 2})
    assert defined(fitted) == defined(learnt) and error(fitted, truth) < 1e-8


def test_a_branch_that_never_occurs_rules_out_values():
    assert tables_of(recover("M", ONE, {"X": COARSE}, {"a": 5}))["X"].exact.tolist() == [[1, 0, 0]]


def test_counts_are_inverted_exactly_where_they_can_be_and_fitted_where_not():
    inside = recover("M", ONE, {"X": FUZZY}, {"low": 1, "high": 1})
    assert (tables_of(inside)["X"].exact.tolist(), inside.notes) == ([[F(4, 7), F(3, 7)]], [])
    outside = recover("M", ONE, {"X": FUZZY}, {"low": 9, "high": 1})
    assert tables_of(outside)["X"].exact.tolist() == [[1, 0]]
    assert "maximum-likelihood" in outside.notes[0]


def test_observing_everything_gives_the_frequencies():
    counts = dict(zip(product("ab", repeat=3), [3, 1, 4, 1, 5, 9, 2, 6], strict=True))
    learnt = recover("M", CHAIN, dict.fromkeys("XYZ", OBSERVE), counts)
    assert tables_of(learnt)["Z"].exact.tolist() == [[F(8, 18), F(10, 18)], [F(6, 13), F(7, 13)]]
    assert (learnt.outcomes["Z"], learnt.notes) == (("a", "b"), [])


@pytest.mark.parametrize("seed", seeds(3))
def test_the_fit_converges_as_counts_grow(seed):
    random = np.random.default_rng(seed)
    truth, loci = random_setting(random, 4, sizes=[2])
    chances = statistics(truth, loci)
    for runs in 10**4, 10**7, 10**10:
        assert error(learn(truth, loci, sampled(random, chances, runs)), truth) < 60 / math.sqrt(runs)


@pytest.mark.parametrize("seed", seeds(5))
def test_nothing_has_a_higher_likelihood_than_the_fit(seed):
    random = np.random.default_rng(seed)
    truth = random_model(random, Dag("G", {"X": [], "Y": ["X"], "Z": ["X"]}), [2])
    loci = {variable: [random_instrument(random, 2, 2 + seed % 2, bias=25)] for variable in "XYZ"}
    counts = sampled(random, statistics(truth, loci), 100)
    learnt = learn(truth, loci, counts)
    assert "maximum-likelihood" in learnt.notes[0] and is_whole(learnt)
    best = {variable: table.floats for variable, table in tables_of(learnt).items()}

    def height(tables):
        chances = statistics(truth, loci, tables=tables)
        return sum(count * math.log(chances[key]) for key, count in counts.items())

    for step in [1, 0.1, 1e-3, 1e-5] * 10:
        other = {
            variable: (1 - step) * table + step * random.dirichlet([1, 1], len(table))
            for variable, table in best.items()
        }
        assert height(other) <= height(best) + 1e-10


def test_the_spellings_of_branches():
    found = columns(CHAIN, {"X": [FUZZY, Do(1), OBSERVE], "Y": Do(0), "Z": OBSERVE}, {})
    assert found.keys() == {"X", "Z"} and found["Z"] is None
    assert {"Fuzzy.low", "low", "do(1)", "observe.1", "1"} <= set(found["X"])
    assert "a" not in columns(ONE, {"X": [FIRST, LAST]}, {})["X"]


@pytest.mark.parametrize(
    ("dag", "loci", "data", "message"),
    [
        (Dag("G", TWO.parents, confounded=[("X", "Y")]), {"X": FUZZY}, {"low": 1}, "latent variable `X<->Y`"),
        (ONE, {"X": [FUZZY, FUZZY]}, {"low": 1}, "listed twice"),
        (ONE, {"X": FUZZY}, {"lo": 1}, "did you mean `low`"),
        (ONE, {"X": FUZZY}, {"low": 0}, "every weight is 0"),
        (ONE, {"X": FUZZY}, {"low": -1}, "negative"),
        (ONE, {"X": FUZZY}, {("low", "low"): 1}, "a branch for each of X"),
        (ONE, {"X": Instrument("I", {"a": [1, 1], "b": [0, 0]})}, {"b": 1}, "cannot occur"),
        (ONE, {"X": [OBSERVE, Do(1)]}, {"1": 1}, "do not show the outcomes"),
        (ONE, {"X": FUZZY}, ["low"], "must be the value of a probe"),
        (ONE, {"X": ["Fuzzy"]}, {"low": 1}, "expected an `Instrument`"),
        (ONE, {"X": Do(1)}, {(): 1}, "nothing here reports"),
    ],
)
def test_bad_input(dag, loci, data, message):
    with pytest.raises(InputError, match=message):
        recover("M", dag, loci, data)


@pytest.mark.parametrize("last", [GENTLE, Instrument("Meter", {"a": [0.7, 0.2], "b": [0.3, 0.8]})])
def test_claims_of_independence_test_the_runs_and_not_the_fit(last):
    apart, loci = Dag("Apart", {"X": [], "Y": []}), {"X": last, "Y": FUZZY}
    passing = Instrument("Passing", dict(zip(last.branches, map(np.diag, last.effects), strict=True)))
    half, third = [F(1, 2)] * 2, [F(1, 3), F(2, 3)]
    for second_row, is_markov in (half, True), (third, False):
        truth = model_of(TWO, {"X": [third], "Y": [half, second_row]})
        learnt = recover("L", apart, loci, probe(truth, loci | {"X": passing}, exact=True))
        assert Model(learnt).markov().holds is is_markov
        assert Model(learnt).independent("X", "Y").holds is is_markov
        assert Model(learnt).independent("X", "Y", within=0.04)


def test_runs_at_many_loci_that_the_fit_does_not_give_decide_no_claim():
    names = [f"V{number}" for number in range(9)]
    dag = Dag("Apart", dict.fromkeys(names, ()))
    learnt = recover("L", dag, dict.fromkeys(names, GENTLE), {("a",) * 9: 1, ("b",) * 9: 1})
    assert Model(learnt).markov().holds is None
