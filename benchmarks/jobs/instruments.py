"""Tomography of binary loci under an instrument that is not separable. No peer does this."""

import numpy as np

from benchmarks.job import Job
from causaldiagrams.causal.dag import Dag
from causaldiagrams.instruments.instrument import Instrument
from causaldiagrams.instruments.probing import probe
from causaldiagrams.instruments.recovery import recover
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.numeric.weights import Weights

NOISY = Instrument("Noisy", {"low": [[0.75, 0.05], [0.05, 0.1]], "high": [[0.15, 0.05], [0.05, 0.8]]})
LOCI = 12


def random_model(most_parents):
    random = np.random.default_rng(0)
    names = [f"V{number}" for number in range(LOCI)]
    dag = Dag(
        "G", {name: random.permutation(names[:i])[:most_parents].tolist() for i, name in enumerate(names)}
    )
    values = {}
    for name, parents in dag.parents.items():
        tenths = random.integers(1, 10, 2 ** len(parents))
        values[dag.mechanism(name)] = Weights.from_ratios(np.column_stack([tenths, 10 - tenths]), 10)
    return FiniteModel("Truth", dag, dict.fromkeys(names, ("0", "1")), values)


def recovering(truth, data):
    return lambda: recover("Learnt", truth.dag, dict.fromkeys(truth.variables, NOISY), data, truth.outcomes)


def from_probabilities(most_parents):
    truth = random_model(most_parents)
    return recovering(truth, probe(truth, dict.fromkeys(truth.variables, NOISY), exact=True))


def from_counts(most_parents):
    truth = random_model(most_parents)
    chances = probe(truth, dict.fromkeys(truth.variables, NOISY)).array
    counts = np.random.default_rng(0).multinomial(1_000_000, chances.ravel()).reshape(chances.shape)
    rows = {tuple(NOISY.branches[branch] for branch in row): count for row, count in np.ndenumerate(counts)}
    return recovering(truth, rows)


JOBS = [
    Job("tomography, 12 loci of 3 parents, exact probabilities", from_probabilities, 3),
    Job("tomography, 12 loci of a complete DAG, exact probabilities", from_probabilities, LOCI),
    Job("tomography, 12 loci of 3 parents, a million runs", from_counts, 3),
]
