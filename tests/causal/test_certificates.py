"""Printed proofs: the kernel accepts each, and its last term is the printed formula on any positive table."""

import random
import re
from contextlib import suppress

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams import Dag
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.factors import Probability, Sum
from causaldiagrams.causal.identification import identify
from causaldiagrams.causal.notation import TEXT, show_query
from causaldiagrams.causal.query import Item, Query, Variable, as_wires
from causaldiagrams.formats.ctheory_writer import write_dag
from tests.causal.graphs import PROBLEMS, dag_of, dag_of_problem, disjoint_sets, random_dag
from tests.causal.test_identification import nested_napkins
from tests.support import seeds


def value(product, names, table, fixed):
    """On a table with an axis for each of `names`."""

    def summed(array, variables):
        return array.sum(axis=tuple(map(names.index, variables)), keepdims=True)

    def evaluated(factors):
        total = np.ones([1] * len(names))
        for factor in factors:
            if isinstance(factor, Probability):
                assert not factor.intervened
                joint = summed(table, set(names) - factor.free)
                total = total * joint / summed(joint, factor.head)
            elif isinstance(factor, Sum):
                total = total * summed(evaluated(factor.factors), factor.bound)
            else:
                total = total * evaluated(factor.numerator) / evaluated(factor.denominator)
        return total

    return np.broadcast_to(evaluated(product), table.shape)[
        tuple(1 if name in fixed else slice(None) for name in names)
    ]


def checked(text, query):
    found = cd.loads(text).identify(query)
    report = cd.loads(text + found.proof).check()
    assert report.ok and report.results, f"{text}{found.proof}{report}"
    assert not any(result.warnings for result in report.results)
    if found:
        cited = set(re.findall(r"  by (\w+?)\d*$", found.proof, re.MULTILINE))
        assert cited <= {"product", "rule", "joint"}
    return found


def check_certificate(dag, query):
    found = checked(write_dag(dag, "G"), query)
    if found and len(dag.observed) <= 14:
        table = np.random.default_rng(0).uniform(0.05, 1, [2] * len(dag.observed))
        derivation = found.certificate.derivation
        last, printed = (
            value(product, dag.observed, table, derivation.fixed)
            for product in (derivation.result, found.formula.factors)
        )
        assert np.allclose(last, printed, rtol=0, atol=1e-12), found.proof
    return found


def random_case(rng, selecting=False, size=None):
    """Mostly one that is identifiable, though not by adjustment."""
    for _ in range(rng.choice([1, 100, 100])):
        count = size or rng.randint(4, 9)
        density = rng.uniform(2, 4) / count
        dag = random_dag(rng, count, density, rng.randint(1, count), rng.randint(0, 1))
        order = [name for name in dag.order if name in dag.observed]
        selected = [order.pop(rng.randrange(count))] if selecting else []
        dag = Dag("G", dag.parents, dag.latent, selected=selected) if selecting else dag
        sizes = rng.choice([0, 0, 1, 2]), rng.randint(1, 2), rng.choice([0, 0, 1, 2])
        targets, do, given = disjoint_sets(rng, order[:-1], *sizes)
        targets, given = [order[-1], *targets], given + selected * (rng.random() < 0.3)
        fixed = [name for name in do + given if name in selected or rng.random() < 0.2]
        query = Query(
            as_wires(targets),
            tuple(Item(Variable(v), ("true",) * (v in fixed) or None, intervened=v in do) for v in do + given),
        )
        with suppress(Unanswerable):
            found = identify(dag, query)
            if found and not found.adjustment_sets and re.search("[Σ/]", str(found.formula)):
                break
    return dag, show_query(query, TEXT)
