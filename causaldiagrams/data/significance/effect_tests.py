"""The hypothesis that setting some variables changes nothing about others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.criteria.adjustment import adjustment_sets
from causaldiagrams.causal.query import Item, Query, as_wires, wire_names
from causaldiagrams.data.linear_kernels import LinearKernel
from causaldiagrams.data.resampled_models import numbers_of, resampled, variables_behind
from causaldiagrams.data.resampling import Bootstrap, all_batches, batch_size
from causaldiagrams.data.significance.family import Effort, Evidence, Hypothesis, clauses, largest_of
from causaldiagrams.data.significance.pearson import FEWEST_EXPECTED
from causaldiagrams.data.significance.sample_tests import SampleTests
from causaldiagrams.models.claims.examination import ROUNDING
from causaldiagrams.models.claims.independence import Names
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.model import Model
from causaldiagrams.models.table import Table
from causaldiagrams.numeric.weights import Array

_RESAMPLES = 1_000
_MOST_UNDEFINED = 0.05  # of the resamples
_TOO_FEW = "some stratum has too few observations to test the effect"


def no_effect(
    tests: SampleTests, model: Model, left: Names, right: Names, held: Names, fixed: Sequence[Item]
) -> list[Hypothesis]:
    """Where seeing is doing, or in Gauss where a set adjusts, no effect is an independence.

    Otherwise the effect's formula is resampled. Effects within strata would not do, for they may cancel.
    """
    treatments = [*left, *held, *(item.variable.name for item in fixed)]
    sets = adjustment_sets(model.require_dag(), treatments, right).sets
    if sets and (tests.is_gauss or not sets[0]):
        seen = [item._replace(intervened=False) for item in fixed]
        return tests.independence(left, right, [*held, *sets[0]], seen)
    conditions = as_wires([*held, *left], intervened=True) + tuple(fixed)
    if tests.is_gauss:
        query = Query(as_wires(right), conditions)
        return [Hypothesis("no effect", partial(_test_of_slopes, tests, model, query, len(left)))]
    measured = [name for name in right if tests.bands(name) is not None]
    counted = [name for name in right if name not in measured]
    queries = [Query(as_wires([name]), conditions, mean=True) for name in measured]
    if counted:
        queries.append(Query(as_wires(counted), conditions))
    block = tests.sample.cells(left)
    return [Hypothesis("no effect", partial(_test_of_gaps, tests, model, query, block)) for query in queries]


def _test_of_slopes(tests: SampleTests, model: Model, query: Query, causes: int, _: Effort) -> Evidence:
    value = cast(Gaussian, model.answer(query))
    slopes = value.array[:, 1 : 1 + len(wire_names(query.conditions))][:, -causes:]
    draws = _resampled(tests, model, query, value.array.size)[:, :, -causes:]
    evidence = _wald(slopes.ravel(), _variances(draws).ravel())
    return evidence._replace(remark=clauses(evidence.remark, *value.notes))


def _test_of_gaps(tests: SampleTests, model: Model, query: Query, block: int, _: Effort) -> Evidence:
    """Compares each two rows in a run of `block`. A rare outcome is passed over, as it is far from normal."""
    inputs = wire_names(query.conditions)
    cells = tests.sample.cells([*inputs, *(item.variable.name for item in query.targets if not query.mean)])
    limits.require(cells * block * _RESAMPLES, 50 * limits.CLAIM_CELLS, "resampled cells in one test")
    runs = tests.sample.cells(inputs) // block
    values = cast(Table, model.answer(query)).array.astype(float).reshape(runs, block, -1)
    draws = _resampled(tests, model, query, cells).reshape(-1, *values.shape)
    frequencies = cast(Table, tests.joint.answer(Query(as_wires(inputs)))).array
    sizes = tests.size * frequencies.reshape(runs, block, 1)
    first, second = np.triu_indices(block, 1)
    gaps = values[:, first] - values[:, second]
    variances = _variances(draws[:, :, first] - draws[:, :, second])
    ones, others = np.maximum(sizes[:, first], 1), np.maximum(sizes[:, second], 1)
    fewest = np.minimum(ones, others)
    if query.mean:
        is_normal = fewest >= 4 * FEWEST_EXPECTED
    else:
        pooled = (values[:, first] * ones + values[:, second] * others) / (ones + others)
        is_normal = fewest * np.minimum(pooled, 1 - pooled) >= FEWEST_EXPECTED
        variances = np.maximum(variances, pooled * (1 - pooled) * (1 / ones + 1 / others))
        if values.shape[2] == 2:  # the second outcome says what the first does
            is_normal[:, :, 1] = False
    return _wald(gaps[is_normal], variances[is_normal])


def _variances(draws: Array) -> Array:
    """Over the first axis, and NaN where too many draws are undefined."""
    known = np.ma.masked_invalid(draws)
    is_known = known.count(axis=0) >= (1 - _MOST_UNDEFINED) * len(draws)
    return np.where(is_known, known.var(axis=0).filled(np.nan), np.nan)


def _wald(estimates: Array, variances: Array) -> Evidence:
    known = ~np.isnan(estimates + variances)
    errors = np.maximum(np.sqrt(variances[known]), ROUNDING * abs(estimates[known]))
    scores = np.divide(estimates[known], errors, out=np.zeros(len(errors)), where=errors > 0)
    if not (evidence := largest_of(scores.tolist())):
        raise Unanswerable(_TOO_FEW)
    return evidence if known.all() else evidence._replace(doubt=_TOO_FEW)


def _resampled(tests: SampleTests, model: Model, query: Query, cells: int) -> Array:
    """The query's cells, or in Gauss the coefficients of its means, in each resample."""
    variables = variables_behind(model, [item.variable.name for item in query.entries])

    def batches(largest: int) -> Iterator[Array]:
        bootstrap = Bootstrap([(tests.joint.sample, variables)], 0)
        size = batch_size(max(largest, len(bootstrap.rows)), _RESAMPLES)
        for done in range(0, _RESAMPLES, size):
            drawn = bootstrap.draw(min(size, _RESAMPLES - done))
            batch = resampled(model, variables, bootstrap.rows, drawn).answer(query)
            yield batch.cells(False) if isinstance(batch, LinearKernel) else numbers_of(batch)

    return all_batches(batches, cells)
