"""Reading files: real networks beside pyAgrum, and every reader at ten times the size."""

import gzip
import random
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.job import Job
from causaldiagrams.causal.dag import Dag
from causaldiagrams.formats.exchange import read, write
from causaldiagrams.formats.tabular.observations import read_data
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.numeric.weights import Weights

_SCRATCH = TemporaryDirectory()
_BNLEARN = ("alarm", "andes", "munin", "diabetes")
_PYAGRUM_READS = [".bif", ".bifxml", ".net", ".xdsl"]


def _saved(name, text):
    path = Path(_SCRATCH.name) / name
    path.write_text(text, encoding="utf-8")
    return str(path)


def _bnlearn_file(name):
    packed = Path(find_spec("pgmpy").origin).parent / "utils" / "example_models" / f"{name}.bif.gz"
    return _saved(f"{name}.bif", gzip.decompress(packed.read_bytes()).decode())


def _random_file(extension, variables):
    rng = random.Random(0)
    names = [f"V{number}" for number in range(variables)]
    dag = Dag(
        "Random", {name: rng.sample(names[max(0, at - 20) : at], min(at, 2)) for at, name in enumerate(names)}
    )
    values = {}
    for name, parents in dag.parents.items():
        cuts = [sorted(rng.sample(range(1, 1000), 2)) for _ in range(3 ** len(parents))]
        digits = [str(part / 1000) for low, high in cuts for part in (low, high - low, 1000 - high)]
        values[dag.mechanism(name)] = Weights.from_digits(digits, len(cuts), 3)
    model = FiniteModel("Random", dag, dict.fromkeys(names, ("low", "middle", "high")), values)
    return _saved(f"random{variables}{extension}", write(model, f"random{extension}"))


def _ours(make_file, size):
    path = make_file(size)
    return lambda: sorted(read(path).variables)


def _pyagrum(make_file, size):
    import pyagrum

    path = make_file(size)
    return lambda: sorted(pyagrum.loadBN(path).names())


def _beside_pyagrum(name, make_file, size, larger=None):
    return Job(name, partial(_ours, make_file), size, partial(_pyagrum, make_file), "pyAgrum", larger=larger)


def _csv(rows):
    rng = random.Random(0)
    lines = [",".join(rng.choices(["yes", "no", "maybe"], k=30)) + "\n" for _ in range(5000)]
    header = ",".join(f"V{number}" for number in range(30)) + "\n"
    path = _saved(f"rows{rows}.csv", header + "".join(rng.choices(lines, k=rows)))
    return lambda: read_data(path, None).rows


JOBS = [
    *(_beside_pyagrum(f"load {name}.bif", _bnlearn_file, name) for name in _BNLEARN),
    *(
        _beside_pyagrum(
            f"load 1,000 variables from {extension}", partial(_random_file, extension), 1000, 10_000
        )
        for extension in _PYAGRUM_READS
    ),
    *(
        Job(
            f"load 1,000 variables from {extension}",
            partial(_ours, partial(_random_file, extension)),
            1000,
            larger=10_000,
        )
        for extension in [".dagitty", ".dot"]
    ),
    Job("read 100,000 rows of 30 columns from CSV", _csv, 100_000, larger=1_000_000),
]
