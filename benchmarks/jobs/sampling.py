"""Drawing records, beside pyAgrum. Ours are labelled columns; pyAgrum's are left as its codes."""

from math import isclose

import causaldiagrams
from benchmarks import bnlearn
from benchmarks.job import Job
from benchmarks.jobs.inference import _as_pyagrum

_CHECKED = 20_000  # the answer is the share of low blood pressure in this many records


def _alarm():
    return causaldiagrams.load(bnlearn.packed_file("alarm")).model()


def ours(count):
    model = _alarm()
    return lambda: (model.sample(count, 1)["BP"][:_CHECKED] == "LOW").mean()


def pyagrums(count):
    import pyagrum

    network = _as_pyagrum(_alarm().core, ())

    def work():
        generator = pyagrum.BNDatabaseGenerator(network)
        generator.drawSamples(count)
        column = list(generator.varOrderNames()).index("BP")
        return sum(generator.samplesLabelAt(row, column) == "LOW" for row in range(_CHECKED)) / _CHECKED

    return work


def _agree(first, second):
    return isclose(first, second, abs_tol=0.025)


JOBS = [Job("sample: a million records of alarm", ours, 10**6, pyagrums, "pyAgrum", _agree, target=10)]
