import random

import numpy as np
import pandas as pd
import pytest

import causaldiagrams as cd
from causaldiagrams.diagram import Kind
from causaldiagrams.numeric import batches
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from tests.models.enumeration import model_of, size_of
from tests.models.test_inference import COIN, with_undefined_rows
from tests.models.test_most_probable import WET
from tests.numeric.test_simplification import diagnosis, structured_tables
from tests.support import seeds


def check(model, target, columns, do=None):
    found = model.query_each(target, columns, do)
    for answer, *cells in zip(found, *columns.values(), strict=True):
        given = {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
        try:
            expected = model.query(target, given, do).array
        except ImpossibleEvidence:
            assert np.isnan(answer).all()
        else:
            np.testing.assert_allclose(answer, expected, rtol=1e-12, strict=True)


@pytest.mark.parametrize("seed", seeds(60))
def test_each_row_is_the_query_of_that_row(seed, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_CELLS", 1)
    monkeypatch.setattr(batches, "_FEW_ROWS", 3)
    rng = random.Random(seed)
    tables = structured_tables(rng, rng.randint(4, 8))
    kind = Kind.FREE if seed % 5 == 0 else Kind.STOCHASTIC
    model = model_of(with_undefined_rows(rng, tables) if seed % 3 == 0 else tables, kind=kind)
    cut, *seen = rng.sample(list(tables), rng.randint(2, 4))
    columns = {
        name: rng.choices([*range(size_of(tables, name)), *rng.choice([[], [None]])], k=10) for name in seen
    }
    first, second = rng.sample(list(tables), 2)
    target = rng.choice([first, [first, second], {first: 0}, {first: None, second: 0}])
    check(model, target, columns, rng.choice([None, {cut: 0}]))


def test_programs_and_samples():
    check(diagnosis(12, 3, 7)[0], "D0", {"F0": [True, False, None], "F1": [True, True, False]})
    data = pd.DataFrame({"A": [0, 0, 1, 1, 1], "B": [0, 1, 1, 1, 2], "C": [0, 1, 0, 1, 1]})
    for fitted in False, True:
        model = cd.loads("dag G { A -> B -> C }").fit(data, fitted=fitted)
        check(model, "C", {"A": [0, 0, 1, None], "B": [1, 2, None, None]})


def test_many_unlikely_observations_do_not_underflow():
    signs = {f"S{at}": (["Y"], [[0.999, 0.001], [0.001, 0.999]]) for at in range(301)}
    columns = {name: [int(at > 150), int(at >= 150)] for at, name in enumerate(signs)}
    found = model_of({"Y": COIN} | signs).query_each("Y", columns)
    assert found == pytest.approx(np.array([[0.999, 0.001], [0.001, 0.999]]))


@pytest.mark.parametrize(
    "column",
    [
        [True, None, False],
        ["true", "", "FALSE"],
        np.array([1, np.nan, 0]),
        pd.array([True, pd.NA, False], "boolean"),
        pd.Categorical(["true", None, "false"]),
    ],
)
def test_missing_cells_are_not_evidence(column):
    model = cd.loads(WET).model("M")
    for rows in {"Rain": column}, pd.DataFrame({"Rain": column}, index=[7, 3, 3]):
        assert model.query_each({"Wet": True}, rows) == pytest.approx([0.915, 0.303, 0.15])


def test_no_rows():
    assert cd.loads(WET).model("M").query_each("Wet", {"Rain": []}).shape == (0, 2)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"Rian": [True]}, "`Rian` is not a variable"),
        ({"Rain": [True, "maybe"]}, "position 1, `maybe` is not an outcome of `Rain`"),
        ({"Rain": [True], "Hose": [True, False]}, "`Hose` has 2 rows, and `Rain` has 1"),
        ({"Rain": "true"}, "must be a list"),
        ({"Rain": [[True]]}, "must be one outcome"),
        ({}, "no columns"),
        ([{"Rain": True}], "not a list"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(cd.InputError, match=message):
        cd.loads(WET).model("M").query_each("Wet", rows)
