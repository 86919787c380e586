import pytest

import causaldiagrams
from causaldiagrams.base.errors import InputError
from tests.support import CASES, ROOT

HEAD = """
dag Two { X -> Y }
instrument Fuzzy { low = [0.8, 0.1] then [1, 0]   high = [0.2, 0.9] then [0, 1] }
instrument Sharp { low = [1, 0] then [1, 0]   high = [0, 1] then [0, 1] }
model M of Two from "runs.csv" weight n probing(X : Fuzzy | Sharp) { X, Y : 2 }
"""


def load(folder, rows, claims=""):
    (folder / "runs.csv").write_text("X,n\n" + rows)
    (folder / "theory.ctheory").write_text(HEAD + claims)
    return causaldiagrams.load(folder / "theory.ctheory")


@pytest.mark.parametrize(
    "path",
    [
        CASES / "instruments.ctheory",
        ROOT / "examples/instruments.ctheory",
        ROOT / "examples/tomography.ctheory",
    ],
)
def test_every_claim_holds(path):
    report = causaldiagrams.load(path).check()
    assert report.ok and len(report.results) > 10


def test_regimes_of_different_sizes_from_a_file(tmp_path):
    rows = "Fuzzy.low,66\nFuzzy.high,34\nSharp.low,4\nSharp.high,1\n"
    theory = load(tmp_path, rows, "assert [X] = [0.8, 0.2] in M")
    assert theory.check().ok
    assert theory.model("M").notes == [
        "105 observations used",
        "the mechanism of `Y` is undefined: `Y` is not probed",
    ]


def test_a_branch_of_two_instruments_must_say_which(tmp_path):
    with pytest.raises(InputError, match=r"runs.csv:2.*`low` is not one of.*Fuzzy.low"):
        load(tmp_path, "low,1\n").model("M")
