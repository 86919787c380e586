"""A damaged file gives a result or a located error, and nothing else."""

import random
import re

import pytest

from causaldiagrams.base.errors import InputError
from causaldiagrams.formats.exchange import read, write
from causaldiagrams.formats.tabular.observations import read_data
from tests.formats.samples import GATE
from tests.formats.test_data import SPELLINGS as SHEETS
from tests.formats.test_graphs import SPELLINGS as GRAPHS
from tests.support import CASES, seeds

PIECES = [
    *"\"'`\\(){}[]<>,;:|=&#%@-+./* \t\n\r\0\x85\xa0é低²٣",
    "",
    "//",
    "/*",
    "->",
    "1e999",
    "0",
    "9" * 5000,
    "NA",
]


def cases(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted((CASES / "networks").glob(pattern))]


SAMPLES = {
    ".bif": cases("*.bif"),
    ".net": cases("*.net"),
    ".xmlbif": cases("*.bifxml"),
    ".xdsl": [*cases("*.xdsl"), GATE],
    ".dot": GRAPHS,
    ".csv": list(SHEETS.values()),
}


def mutated(rng, text):
    tokens = re.findall(r"(?s)[\w.]+|.", text)
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(tokens))
        stop = start + rng.choice([0, 1, 1, 1, 4, 40])
        tokens[start:stop] = rng.choice(
            [[rng.choice(PIECES)], [rng.choice(tokens)], ["", *tokens[start:stop] * 2]]
        )
    return "".join(tokens)


def use(rng, path):
    if path.suffix != ".csv":
        write(read(path), "out.ctheory")
        return
    columns, listed = (
        rng.choice([None, ["T", "Dose"]]),
        rng.choice([None, {"T": ["yes", "no"], "Dose": ["1.5", "2", "10"]}]),
    )
    data = read_data(path, columns, listed, rng.choice([None, "n"]), drop_missing=rng.random() < 0.5)
    assert all(0 <= code < len(data.outcomes[name]) for name, codes in data.codes.items() for code in codes)


@pytest.mark.parametrize("extension", SAMPLES)
@pytest.mark.parametrize("seed", seeds(4))
def test_mutations(tmp_path, extension, seed):
    rng = random.Random(seed)
    path = tmp_path / f"mutant{extension}"
    for _ in range(50):
        text = mutated(rng, rng.choice(SAMPLES[extension]))
        path.write_bytes(text.encode())
        try:
            use(rng, path)
        except InputError as error:
            assert error.place.file == str(path)
            assert 1 <= error.place.line <= len(text.splitlines()) + 1
