from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import causaldiagrams as cd
from causaldiagrams.base.errors import InputError
from causaldiagrams.formats.tabular.observations import read_data


@pytest.mark.parametrize(
    ("values", "outcomes", "codes"),
    [
        (["1.10", "1.1", "01", "1", "10", "2"], ("01", "1", "1.1", "1.10", "2", "10"), [3, 2, 0, 1, 5, 4]),
        (["NA", "None", "yes", "Yes", "Total"], ("NA", "None", "Total", "Yes", "yes"), [0, 1, 4, 3, 2]),
        (["TRUE", "1,200"], ("1,200", "TRUE"), [1, 0]),
        ([10.0, 1e-7, np.nan, -0.0], ("0", "0.0000001", "10"), [2, 1, 0]),
        (np.array([0.1, 1.2], np.float32), ("0.1", "1.2"), [0, 1]),
        (pd.array([2**60 + 1, None, 3], "Int64"), ("3", str(2**60 + 1)), [1, 0]),
        (pd.array([True, None], "boolean"), ("false", "true"), [1]),
        (["b", None, "", "a"], ("a", "b"), [1, 0]),
        (pd.Categorical(["high", None, "low"], ["low", "mid", "high"]), ("low", "mid", "high"), [2, 0]),
        (pd.cut([15, 1], [0, 5, 10, 20]), ("(0, 5]", "(5, 10]", "(10, 20]"), [2, 0]),
        (pd.to_datetime(["2024-02-01", None, "2023-01-01"]), ("2023-01-01", "2024-02-01"), [1, 0]),
    ],
)
def test_a_column_keeps_its_type(values, outcomes, codes):
    data = read_data(pd.DataFrame({"V": values}), ["V"], drop_missing=True)
    assert (data.outcomes["V"], list(data.codes["V"])) == (outcomes, codes)


def test_listed_outcomes_match_numbers_by_value_and_text_by_spelling():
    listed = {"V": ["2", "1.10"]}
    assert list(read_data(pd.DataFrame({"V": [1.1, 2.0]}), ["V"], listed).codes["V"]) == [1, 0]
    for text in ("1.1", "NA"):
        with pytest.raises(InputError, match="not one of the outcomes"):
            read_data(pd.DataFrame({"V": [text, "2"]}), ["V"], listed, drop_missing=True)


def test_weights_are_exact_and_an_index_may_hold_variables():
    frame = pd.DataFrame({"V": ["a", "b", "c"], "n": [0.1, 1.2, Fraction(1, 3)]}).set_index("V")
    data = read_data(frame, ["V"], weight="n")
    weights = [Fraction(int(weight), data.denominator) for weight in data.weights]
    assert weights == [Fraction(1, 10), Fraction(6, 5), Fraction(1, 3)]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"V": []}), "no rows"),
        (pd.DataFrame({"V": [[1], [2]]}), "holds lists"),
        (pd.DataFrame({"W": [1]}), "no column `V`"),
        (pd.DataFrame([[1, 2]], columns=["V", "V"]), "more than one column"),
        (pd.DataFrame({"V": [1, None]}), "missing drop"),
        ({"V": [1]}, "a CSV file or a pandas"),
    ],
)
def test_a_fault_is_named(frame, cause):
    with pytest.raises(InputError, match=cause):
        read_data(frame, ["V"])


def test_a_model_keeps_text_that_looks_like_numbers():
    model = cd.loads("").fit(pd.DataFrame({"V": ["1.1", "1.10", "1.10"]}))
    assert tuple(model.query("V").outputs[0].outcomes) == ("1.1", "1.10")
