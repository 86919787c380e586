"""Linear Gaussian models beside pgmpy, and wide mechanisms."""

import random
from functools import partial
from math import isclose

from benchmarks.job import Job


def chain(size):
    """The slope on each parent of each variable: hidden states, each with a noisy reading."""
    return [{at - 2 + at % 2: 0.9} if at else {} for at in range(size)]


def tangle(size):
    rng = random.Random(size)
    return [
        {parent: round(rng.uniform(-0.6, 0.6), 2) for parent in rng.sample(range(at), min(at, 3))}
        for at in range(size)
    ]


def evidence(size):
    return {f"V{at}": at % 3 for at in range(1, size - 2, 10)}


def our_mean(shape, size):
    import causaldiagrams

    lines, entries = [], []
    for at, slopes in enumerate(shape(size)):
        lines += [f"V{at}", *(f"V{parent} -> V{at}" for parent in slopes)]
        given = " | " + ", ".join(f"V{parent}" for parent in slopes) if slopes else ""
        mean = "".join(f" + {slope} * V{parent}" for parent, slope in slopes.items())
        entries.append(f"[V{at}{given}] = normal(1{mean}, 1)")
    text = f"dag G {{ {'; '.join(lines)} }}  model M of G in Gauss {{ {'  '.join(entries)} }}"
    model = causaldiagrams.loads(text).model()
    return lambda: model.query(f"V{size - 1}", evidence(size)).mean.item()


def pgmpy_mean(shape, size):
    import pandas
    from pgmpy.factors.continuous import LinearGaussianCPD
    from pgmpy.models import LinearGaussianBayesianNetwork

    network = LinearGaussianBayesianNetwork()
    for at, slopes in enumerate(shape(size)):
        parents = [f"V{parent}" for parent in slopes]
        network.add_node(f"V{at}")
        network.add_edges_from((parent, f"V{at}") for parent in parents)
        network.add_cpds(LinearGaussianCPD(f"V{at}", [1, *slopes.values()], 1, parents))
    seen = pandas.DataFrame([evidence(size)])

    def work():
        names, means, _ = network.predict_probability(seen)
        return means[0, names.index(f"V{size - 1}")]

    return work


def noisy_or(size):
    import causaldiagrams

    causes = [f"X{at}" for at in range(size)]
    priors = "  ".join(f"[{cause}] = flip(0.01)" for cause in causes)
    mechanism = f"[Y | {', '.join(causes)}] = " + " or ".join(f"({cause} and flip(0.1))" for cause in causes)
    text = f"dag G {{ {{{', '.join(causes)}}} -> Y }}  model M of G {{ {priors}  {mechanism} }}"
    return lambda: causaldiagrams.loads(text).eval("P(X0 = true | Y = true)").scalar > 0.01


def head_count(size):
    import causaldiagrams

    coins = [f"X{at}" for at in range(size)]
    priors = "  ".join(f"[{coin}] = flip(0.3)" for coin in coins)
    mechanism = f"[Y | {', '.join(coins)}] = {' + '.join(coins)}"
    text = f"dag G {{ {{{', '.join(coins)}}} -> Y }}  model M of G {{ {priors}  {mechanism} }}"
    return lambda: isclose(causaldiagrams.loads(text).eval("P(X0 = true | Y = 50)").scalar, 50 / size)


def gauss_job(name, shape, size, larger=None):
    ours, peer = partial(our_mean, shape), partial(pgmpy_mean, shape)
    return Job(name, ours, size, peer, "pgmpy", partial(isclose, rel_tol=1e-6), larger)


JOBS = [
    gauss_job("Gauss: a chain of 1,000 variables, a tenth of them seen", chain, 1000, 10_000),
    gauss_job("Gauss: a random DAG of 100 variables, a tenth of them seen", tangle, 100),
    gauss_job("Gauss: a random DAG of 1,000 variables, a tenth of them seen", tangle, 1000),
    Job("noisy-OR of 300 parents, from text to a posterior", noisy_or, 300, larger=3000),
    Job("sum of 200 parents, from text to a posterior", head_count, 200),
]
