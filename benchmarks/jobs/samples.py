"""Intervals from 1,000 resamples, beside DoWhy's bootstrap of the same adjusted effect."""

import logging
from functools import partial

import numpy as np

import causaldiagrams as cd
from benchmarks.job import Job


def _records(rows, measured):
    import pandas

    random = np.random.default_rng(0)
    z = random.normal(size=rows).round(4) if measured else random.integers(2, size=rows)
    x = (random.random(rows) < 0.3 + 0.4 * (z > 0)).astype(int)
    y = random.normal(x + z).round(4) if measured else (random.random(rows) < 0.2 + 0.3 * x + 0.3 * z) + 0
    return pandas.DataFrame({"Z": z, "X": x, "Y": y})


def _ours(measured, rows):
    theory = cd.loads("dag G { Z -> {X, Y};  X -> Y }")
    model = theory.fit(_records(rows, measured), gauss=measured)

    def interval():
        effect = theory.eval("E(Y | do(X = 1)) - E(Y | do(X = 0))", model, interval=0.95)
        return float(effect.low), float(effect.high)

    return interval


def _dowhy(measured, rows):
    import networkx
    from dowhy import CausalModel

    logging.getLogger("dowhy").setLevel(logging.ERROR)
    graph = networkx.DiGraph([("Z", "X"), ("Z", "Y"), ("X", "Y")])
    model = CausalModel(_records(rows, measured), "X", "Y", graph=graph)
    estimate = model.estimate_effect(model.identify_effect(), method_name="backdoor.linear_regression")

    def interval():
        np.random.seed(0)
        return estimate.get_confidence_intervals(
            0.95, "bootstrap", num_simulations=1000, sample_size_fraction=1
        )

    return interval


def _agree(ours, theirs):
    """To a tenth of the width, since the resamples differ."""
    return np.allclose(ours, theirs, rtol=0, atol=(ours[1] - ours[0]) / 10)


JOBS = [
    Job(
        f"1,000 resamples of 10,000 rows, {what}",
        partial(_ours, measured),
        10_000,
        partial(_dowhy, measured),
        "DoWhy",
        _agree,
        larger=100_000,
        target=50,
    )
    for what, measured in [("binary", False), ("in Gauss", True)]
]
