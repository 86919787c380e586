"""Lines of the do-calculus on random graphs, and what the kernel makes of a step between two."""

import networkx as nx

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query_diagrams import positivity
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.kernel import Signature
from tests.causal.graphs import as_networkx, random_dag


def some_dag(rng, least=3, most=8):
    """With latents, `<->`, and now and then deterministic mechanisms."""
    size = rng.randint(least, most)
    dag = random_dag(rng, size, rng.choice([0.2, 0.35, 0.5]), rng.randint(0, 3), rng.randint(0, 2))
    parents = {
        v: [p for p in dag.parents[v] if p not in dag.confounders] for v in dag.variables if "<" not in v
    }
    fixed = [variable for variable in parents if rng.random() < 0.4] if rng.random() < 0.25 else []
    return Dag("G", parents, dag.latent & parents.keys(), dag.confounders.values(), deterministic=fixed)


def positive_calculus(dag):
    return Calculus(dag, {"overlap": positivity(dag)})


def is_proved(dag, outcome, source, target, positive=True):
    """Whether the step has a theorem. If so, the kernel must accept it from the DAG alone."""
    if outcome.theorem:
        signature = Signature()
        signature.declare(map(dag.mechanism, dag.variables))
        if positive:
            signature.add_support("overlap", positivity(dag))
        signature.accept("", [outcome.theorem], (source, target))
    return bool(outcome.theorem)


def intervened(dag, names):
    graph = as_networkx(dag)
    graph.remove_edges_from(list(graph.in_edges(names)))
    return graph


def rule_holds(dag, rule, targets, changed, given, do):
    """By networkx, with a parent for each changed variable that says whether it is set (Pearl, 1993)."""
    graph = intervened(dag, do)
    if rule == 1:
        return nx.is_d_separator(graph, set(targets), set(changed), {*given, *do})
    graph.add_edges_from((("regime", name), name) for name in changed)
    regimes = {("regime", name) for name in changed}
    return nx.is_d_separator(graph, set(targets), regimes, {*given, *do, *(changed if rule == 2 else ())})
