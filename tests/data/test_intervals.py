"""Intervals: the batch against a loop over the same resamples, against Welch's, and their coverage."""

import json

import numpy as np
import pandas as pd
import pytest

import causaldiagrams as cd
from causaldiagrams.data import resampling
from causaldiagrams.data.resampling import Bootstrap
from tests.support import seeds

BACK_DOOR = "dag G { Z -> {X, Y};  X -> Y }"
FRONT_DOOR = "dag G { X -> Z -> Y;  X <-> Y }"
INSTRUMENT = "dag G { Z -> X -> Y;  X <-> Y }"
NAPKIN = "dag G { W -> Z -> X -> Y;  W <-> X;  W <-> Y }"
CHAIN = "dag G { Z -> X -> Y }"
EFFECT = "E(Y | do(X = 1)) - E(Y | do(X = 0))"


def records(rows=300, seed=1, measured=False):
    random = np.random.default_rng(seed)
    w, z, x = (random.integers(2, size=rows) for _ in range(3))
    x = np.where(random.random(rows) < 0.4, z, x)
    y = random.normal(x + z - 1, 1).round(2) if measured else random.binomial(2, 0.2 + 0.3 * x + 0.2 * z) - 1
    return pd.DataFrame({"W": w, "Z": z, "X": x, "Y": y})


CASES = [
    (BACK_DOOR, EFFECT, {}),
    (BACK_DOOR, "P(Y | do(X))", {}),
    (BACK_DOOR, "P(Y | do(X))", {"smoothing": 0.5}),
    (BACK_DOOR, "E(Y | do(X), Z)", {"smoothing": 2}),
    (BACK_DOOR, "P(Y >= 0 | do(X = 1)) / P(Y >= 0 | do(X = 0))", {}),
    (BACK_DOOR, "2 * P(Y = 1, Z = 0) ^ 2 - -E(Y | Y != 0)", {}),
    (BACK_DOOR, "P(Z, Y > 0 | X)", {}),
    (BACK_DOOR, "E(Y[X = 1] | X = 0)", {}),
    (BACK_DOOR, "[Y || X]", {}),
    (BACK_DOOR, "P(X) ; copy ; id * P(Y | do(X))", {}),
    (BACK_DOOR, "P(X) ; E(Y | do(X))", {}),
    (BACK_DOOR, "diagram () { x, y = [X, Y]()  return x given y }", {}),
    (FRONT_DOOR, EFFECT, {}),
    (FRONT_DOOR, "[Y || X]", {}),
    (FRONT_DOOR, "[X, Y || Z]", {}),
    (NAPKIN, "E(Y | do(X))", {}),
    (CHAIN, "P(Z | Y)", {"fitted": True}),
    (CHAIN, "E(Y | do(Z = 1)) + P(X = 1 | Y < 1)", {"fitted": True, "smoothing": 1}),
    (CHAIN, "[Y || Z]", {"fitted": True}),
    ("", "P(Y | X, W = 1)", {"smoothing": 1}),
    *[
        (dag, term, {"gauss": True, **options})
        for dag, term, options in [
            (BACK_DOOR, EFFECT, {}),
            (BACK_DOOR, "P(Y, Z | do(X))", {}),
            (BACK_DOOR, "[Y || X]", {}),
            (BACK_DOOR, "2 * E(Y | do(X))", {}),
            (BACK_DOOR, "P(Z) ; E(Y | do(X = 3), Z)", {}),
            (BACK_DOOR, "diagram () { x, y = [X, Y]()  return x given y }", {}),
            (FRONT_DOOR, "[Y || X]", {}),
            (NAPKIN, "P(Y | do(X))", {}),
            (INSTRUMENT, "P(Y | do(X))", {}),
            (CHAIN, "P(Z | Y)", {"fitted": True}),
        ]
    ],
]


@pytest.mark.parametrize("dag, term, options", CASES)
def test_the_batch_gives_what_a_loop_over_the_same_resamples_does(dag, term, options, monkeypatch):
    draws, draw = [], Bootstrap.draw

    def recorded(self, count):
        drawn = draw(self, count)
        draws.extend((self.rows, each) for each in drawn)
        return drawn

    monkeypatch.setattr(Bootstrap, "draw", recorded)
    monkeypatch.setattr(resampling, "_USUAL_RESAMPLES", 9)
    monkeypatch.setattr(resampling, "_IN_EACH_TAIL", 1)
    theory, frame = cd.loads(dag), records(measured="gauss" in options)
    value = theory.eval(term, theory.fit(frame, **options), interval=0.6)
    looped = [
        theory.eval(term, theory.fit(frame.iloc[rows].assign(n=counts), weight="n", **options)).array
        for rows, counts in draws
    ]
    assert len(looped) == 9
    np.testing.assert_allclose(value.low, np.sort(looped, axis=0)[1], atol=1e-9)
    np.testing.assert_allclose(value.high, np.sort(looped, axis=0)[-2], atol=1e-9)


def test_an_interval_is_as_wide_as_welchs():
    frame, theory = records(4000, measured=True), cd.loads("dag G { X -> Y }")
    groups = frame.groupby("X").Y
    error = np.sqrt((groups.var() / groups.count()).sum())
    for gauss in False, True:
        value = theory.eval(EFFECT, theory.fit(frame, gauss=gauss), interval=0.95)
        assert value.low < float(value) < value.high
        assert value.high - value.low == pytest.approx(2 * 1.96 * error, rel=0.08)


def test_counts_are_resampled_as_the_observations_that_they_stand_for():
    frame, theory = records(), cd.loads(BACK_DOOR)
    pooled = theory.fit(frame.value_counts().reset_index(), weight="count")
    first, second = (theory.eval(EFFECT, model, interval=0.9) for model in (pooled, theory.fit(frame)))
    assert (first.low, first.high) == (second.low, second.high)


def test_taking_resamples_in_turns_changes_nothing(monkeypatch):
    theory = cd.loads(BACK_DOOR)
    model = theory.fit(records(60, measured=True))
    whole = theory.eval("P(Y | do(X))", model, interval=0.9)
    monkeypatch.setattr(resampling, "_BATCH_CELLS", 20_000)
    np.testing.assert_allclose(theory.eval("P(Y | do(X))", model, interval=0.9).high, whole.high)


def test_resamples_with_an_empty_stratum_are_counted():
    frame = pd.DataFrame({"Z": [0, 0, 0, 0, 1, 1, 1], "X": [0, 0, 1, 1, 0, 0, 1], "Y": [0, 1, 0, 1, 0, 1, 1]})
    theory = cd.loads(BACK_DOOR)
    value = theory.eval(EFFECT, theory.fit(frame.assign(n=[50] * 6 + [1]), weight="n"), interval=0.95)
    assert value.interval.undefined == pytest.approx(1000 / np.e, abs=50)  # the one treated person is missed
    assert f"{value.interval.undefined} of 1,000 resamples give no value" in str(value)
    assert value.as_json()["interval"]["undefined"] == value.interval.undefined


def test_an_undefined_cell_has_no_interval():
    theory, frame = cd.loads(BACK_DOOR), records().query("X == 0 or Z == 0")
    value = theory.eval("E(Y | do(X))", theory.fit(frame), interval=0.95)
    assert np.isnan(value.low).tolist() == [False, True] and not value.interval.undefined
    assert json.loads(json.dumps(value.as_json(), allow_nan=False))["high"][1] == [None]


def test_models_of_one_file_share_resamples_unless_their_rows_are_apart(tmp_path):
    records().to_csv(tmp_path / "d.csv", index=False)
    wheres = {"A": "", "B": "", "Men": "where W = 0", "Women": "where W = 1"}
    text = BACK_DOOR + "".join(f'\nmodel {name} of G from "d.csv" {where}' for name, where in wheres.items())
    theory = cd.loads(text, tmp_path / "t.ctheory")
    same = theory.eval("(E(Y) in A) - (E(Y) in B)", interval=0.95)
    assert same.low == same.high == 0
    apart = theory.eval("(E(Y) in Men) - (E(Y) in Women)", interval=0.95)
    groups = records().groupby("W").Y
    assert apart.high - apart.low == pytest.approx(
        3.92 * (groups.var() / groups.count()).sum() ** 0.5, rel=0.1
    )
    with pytest.raises(cd.InputError, match="share some observations but not all"):
        theory.eval("(E(Y) in Men) - (E(Y) in A)", interval=0.95)


def test_every_form_shows_the_interval():
    model = cd.loads(BACK_DOOR).fit(records())
    table = model.query("Y", do="X", interval=0.9)
    data = table.as_json()
    assert np.shape(data["low"]) == np.shape(data["high"]) == np.shape(data["rows"]) == (2, 3)
    assert table.as_csv().startswith("X,Y,value,low,high\n") and "90% interval" in table.as_html()
    assert table.to_pandas().loc[(1, -1), "low"] == table.low[1, 0] == data["low"][1][0]
    line = cd.loads(BACK_DOOR).fit(records(), gauss=True).query("Y", do="X", mean=True, interval=0.9)
    assert line.as_json()["low"] == [[line.low[0, 1]]] and line.as_json()["mean_high"] == [line.high[0, 0]]
    assert line.to_pandas().loc[("Y", "coefficient of X"), "high"] == line.high[0, 1]


@pytest.mark.parametrize(
    "line, message",
    [
        ("eval P(Y) interval 95 in D", "between 0 and 1"),
        ("eval P(Y) interval 0.999999 in D", "resamples for an interval"),
        ("eval P(Y) in Shares interval 0.95", "not counts"),
        ("eval P(Y) interval 0.95 in Typed", "`Typed` is not a sample"),
        ("eval 1 + 1 interval 0.95", "uses no sample"),
    ],
)
def test_what_has_no_interval_is_refused_at_its_line(line, message, tmp_path):
    (tmp_path / "d.csv").write_text("Y,p\n0,0.25\n1,0.75\n")
    text = 'dag G { Y }\nmodel D of G from "d.csv"\nmodel Shares of G from "d.csv" weight p\n'
    text += "model Typed of G { [Y] = flip(0.5) }\n"
    (error,) = cd.loads(text + line, tmp_path / "t.ctheory", strict=False).check().errors
    assert message in error.message and error.place.line == 5


def back_door(random, rows):
    z = random.random(rows) < 0.4
    x = random.random(rows) < 0.3 + 0.4 * z
    return {"Z": z, "X": x, "Y": random.random(rows) < 0.2 + 0.25 * x + 0.4 * z}, BACK_DOOR, False, 0.25


def front_door(random, rows):
    hidden = random.random(rows) < 0.5
    x = random.random(rows) < 0.25 + 0.5 * hidden
    z = random.random(rows) < 0.2 + 0.6 * x
    return {"Z": z, "X": x, "Y": random.random(rows) < 0.1 + 0.4 * z + 0.4 * hidden}, FRONT_DOOR, False, 0.24


def linear_back_door(random, rows):
    z, x, y = random.normal(size=(3, rows))
    return {"Z": z, "X": x + z, "Y": 2 * (x + z) - 3 * z + y}, BACK_DOOR, True, 2


def linear_front_door(random, rows):
    hidden, x, z, y = random.normal(size=(4, rows))
    z += 0.8 * (x + hidden)
    return {"Z": z, "X": x + hidden, "Y": 1.5 * z + 2 * hidden + y}, FRONT_DOOR, True, 1.2


def instrument(random, rows):
    hidden, z, x, y = random.normal(size=(4, rows))
    x += 0.6 * z + hidden
    return {"Z": z, "X": x, "Y": 0.5 * x + 2 * hidden + y}, INSTRUMENT, True, 0.5


def coverage(simulate, trials, rows=400):
    random, hits = np.random.default_rng(7), 0
    for _ in range(trials):
        columns, dag, gauss, truth = simulate(random, rows)
        theory = cd.loads(dag)
        value = theory.eval(
            EFFECT, theory.fit(pd.DataFrame(columns).astype(float), gauss=gauss), interval=0.95
        )
        hits += value.low <= truth <= value.high
    return hits / trials


@pytest.mark.parametrize("simulate", [back_door, front_door, linear_back_door, linear_front_door, instrument])
def test_intervals_cover(simulate):
    """At least 93%, less three standard errors of the simulation."""
    trials = len(seeds(40))
    assert coverage(simulate, trials) >= 0.93 - 3 * (0.95 * 0.05 / trials) ** 0.5


def test_a_percentage_for_a_level_gets_the_number_meant_and_no_caret_in_the_term():
    theory = cd.loads("dag G { X }")
    with pytest.raises(cd.InputError, match=r"not 95 \(for 95%, write 0.95\)") as caught:
        theory.eval("P(X)", theory.fit(pd.DataFrame({"X": [0, 1]})), interval=95)
    assert caught.value.place is None
