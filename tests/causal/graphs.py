"""Random DAGs, and random models of them that are worked out by enumeration."""

import json
from itertools import combinations

import networkx as nx
import numpy as np

from causaldiagrams import Dag
from tests.support import CASES

PROBLEMS = json.loads((CASES / "identification.json").read_text(encoding="utf-8"))


def dag_of(edges, latent=(), **options):
    """From text such as `X->Y X<->Y Z`."""
    parents, confounded = {}, []
    for edge in edges.split():
        ends = edge.replace("<->", "->").split("->")
        for name in ends:
            parents.setdefault(name, [])
        if "<->" in edge:
            confounded.append(tuple(ends))
        elif len(ends) == 2:
            parents[ends[1]].append(ends[0])
    return Dag("G", parents, latent, confounded, **options)


def dag_of_problem(problem):
    edges = [f"{a}->{b}" for a, b in problem["directed"]] + [f"{a}<->{b}" for a, b in problem["bidirected"]]
    return dag_of(" ".join(edges))


def random_dag(rng, size, density=0.4, confounded=0, latent=0):
    names = rng.sample([f"V{index}" for index in range(size + latent)], size + latent)
    parents = {name: [a for a in names[:at] if rng.random() < density] for at, name in enumerate(names)}
    hidden = rng.sample(names, latent)
    pairs = list(combinations([name for name in names if name not in hidden], 2))
    return Dag("G", dict(sorted(parents.items())), hidden, rng.sample(pairs, min(confounded, len(pairs))))


def disjoint_sets(rng, variables, *sizes):
    pool = rng.sample(list(variables), len(variables))
    return [[pool.pop() for _ in range(min(size, len(pool)))] for size in sizes]


def subsets(variables):
    return [set(chosen) for size in range(len(variables) + 1) for chosen in combinations(variables, size)]


def as_networkx(dag):
    return nx.DiGraph(dag.children)


class HiddenModel:
    """Random binary mechanisms. An array has an axis per observed variable, of size 1 if it is constant."""

    def __init__(self, dag, seed):
        self.dag = dag
        rng = np.random.default_rng(seed)
        self.counts = {name: rng.integers(1, 20, [2] * len(dag.parents[name])) for name in dag.variables}

    def probability(self, targets, given=(), do=()):
        operands = []
        for name, count in self.counts.items():
            table = np.stack([count, 20 - count], axis=-1) / 20
            axes = [self.dag.variables.index(variable) for variable in (*self.dag.parents[name], name)]
            operands += [np.ones(2), axes[-1:]] if name in do else [table, axes]
        joint = np.einsum(
            *operands, list(map(self.dag.variables.index, self.dag.observed)), optimize="greedy"
        )
        joint = self.summed(joint, set(self.dag.observed) - {*targets, *given, *do})
        return joint / self.summed(joint, targets)

    def summed(self, array, variables):
        return array.sum(axis=tuple(map(self.dag.observed.index, variables)), keepdims=True)


def dag_text(dag):
    lines = [name for name in dag.variables if name not in dag.confounders]
    lines += [f"{a} -> {b}" for b in lines for a in dag.parents[b] if a not in dag.confounders]
    lines += [f"{a} <-> {b}" for a, b in dag.confounders.values()]
    lines += [f"latent {name}" for name in sorted(dag.latent.difference(dag.confounders))]
    lines += [f"selected {name}" for name in sorted(dag.selected)]
    return f"dag G {{ {'; '.join(lines)} }}\n"


def query_text(targets, do=(), given=()):
    conditions = ", ".join([*[f"do({name})" for name in do], *given])
    return f"P({', '.join(targets)}{conditions and ' | '}{conditions})"
