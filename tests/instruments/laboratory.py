"""Random models and instruments, and their branch probabilities by brute force."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np

from causaldiagrams.causal.dag import Dag
from causaldiagrams.instruments.instrument import Do, Instrument
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.numeric.weights import Weights


def normalised(counts, axis):
    counts = counts.astype(object)
    return counts * Fraction(1) / counts.sum(axis=axis, keepdims=True)


def random_dag(random, size, most_parents=3):
    names = [f"V{number}" for number in range(size)]
    parents = {
        name: random.permutation(names[:number])[: random.integers(min(number, most_parents) + 1)].tolist()
        for number, name in enumerate(names)
    }
    return Dag("G", {name: parents[name] for name in random.permutation(names).tolist()})


def model_of(dag, tables):
    """`tables` has each variable's matrix, a row per setting of its parents."""
    tables = {variable: np.array(table, object) for variable, table in tables.items()}
    outcomes = {variable: list(map(str, range(table.shape[1]))) for variable, table in tables.items()}
    values = {dag.mechanism(variable): Weights.of(table, *table.shape) for variable, table in tables.items()}
    return FiniteModel("Truth", dag, outcomes, values)


def random_model(random, dag, sizes=(2, 3), zeros=0):
    size = {variable: int(random.choice(sizes)) for variable in dag.variables}
    tables = {}
    for variable, parents in dag.parents.items():
        shape = math.prod(size[parent] for parent in parents), size[variable]
        counts = random.integers(1, 10, shape) * (random.random(shape) >= zeros)
        counts[counts.sum(axis=1) == 0, 0] = 1
        tables[variable] = normalised(counts, 1)
    return model_of(dag, tables)


def random_instrument(random, size, branches, name="I", bias=60):
    """No branch is separable. With a `bias`, branch `b` leans towards seeing `b` and passing it on."""
    counts = random.integers(1, 10, (branches, size, size))
    for value in range(size):
        counts[value % branches, value, value] += bias
    return Instrument(
        name, {f"b{number}": matrix for number, matrix in enumerate(normalised(counts, (0, 2)))}
    )


def tables_of(model):
    return {variable: model.weights(model.dag.mechanism(variable)) for variable in model.dag.variables}


def brute_force(model, loci, tables=None):
    """The probability of each tuple of branches (a `Do` has one), by a sum over all histories."""
    dag = model.dag
    tables = tables or {variable: weights.exact for variable, weights in tables_of(model).items()}
    histories = Counter({((), ()): 1})
    for variable in dag.order:
        outcomes = model.outcomes[variable]
        alone = Instrument("alone", {"": np.eye(len(outcomes), dtype=int)})
        instrument = loci.get(variable, alone).at(dag, variable, outcomes)
        kernel = np.tensordot(tables[variable], instrument.matrices.astype(tables[variable].dtype), (1, 1))
        histories, earlier = Counter(), histories
        for (branches, left), chance in earlier.items():
            row = 0
            for parent in dag.parents[variable]:
                row = row * len(model.outcomes[parent]) + left[dag.order.index(parent)]
            for (branch, value), step in np.ndenumerate(kernel[row]):
                histories[(*branches, instrument.branches[branch]), (*left, value)] += chance * step
    joint = Counter()
    for (branches, _), chance in histories.items():
        joint[tuple(branches[dag.order.index(locus)] for locus in loci)] += chance
    return joint


def spelt(choice, branch):
    return f"do({branch})" if isinstance(choice, Do) else f"{choice.name}.{branch}"


def statistics(model, loci, regimes=None, tables=None):
    """Data from each regime, a tuple of choices: by default, from all."""
    return {
        tuple(map(spelt, regime, branches)): chance
        for regime in regimes or product(*loci.values())
        for branches, chance in brute_force(model, dict(zip(loci, regime, strict=True)), tables).items()
    }


def sampled(random, chances, runs):
    shares = np.array(list(chances.values()), float)
    return dict(zip(chances, random.multinomial(runs, shares / shares.sum()).tolist(), strict=True))
