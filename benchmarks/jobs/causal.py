"""Identification beside y0, d-separation beside pgmpy, and estimation from data."""

import random
import tempfile
from pathlib import Path

from benchmarks.job import Job


def confounded_graph(size):
    """Each variable has two of the ten before it as parents, and there is a confounder for every two."""
    rng = random.Random(size)
    names = [f"V{index}" for index in range(size)]
    directed = [
        (parent, name)
        for at, name in enumerate(names)
        for parent in rng.sample(names[max(0, at - 10) : at], min(at, 2))
    ]
    starts = rng.sample(range(size - 10), size // 2)
    return names, directed, [(names[at], names[at + rng.randint(2, 10)]) for at in starts]


def effect_in(size):
    """A graph, its last variable, and an ancestor of that from about halfway."""
    names, directed, confounded = confounded_graph(size)
    parent_of = {child: parent for parent, child in directed}
    treatment = names[-1]
    while int(treatment[1:]) > size // 2:
        treatment = parent_of[treatment]
    return directed, confounded, treatment, names[-1]


def identify_from_text(size):
    import causaldiagrams

    directed, confounded, treatment, outcome = effect_in(size)
    edges = [f"{a} -> {b}" for a, b in directed] + [f"{a} <-> {b}" for a, b in confounded]
    text = "dag G {\n" + "\n".join(edges) + f"\n}}\nassert identifiable(P({outcome} | do({treatment})))"
    return lambda: causaldiagrams.loads(text).check().ok


def y0_identifies(directed, confounded, treatments, outcomes, given=()):
    from y0.algorithm.identify import identify_outcomes
    from y0.dsl import Variable
    from y0.graph import NxMixedGraph

    graph = NxMixedGraph.from_str_edges(directed=directed, undirected=confounded)
    sets = [set(map(Variable, names)) for names in (treatments, outcomes, given)]
    return identify_outcomes(graph, sets[0], sets[1], sets[2] or None) is not None


def identify_in_y0(size):
    directed, confounded, treatment, outcome = effect_in(size)
    return lambda: y0_identifies(directed, confounded, [treatment], [outcome])


def identify_from_experiments(size):
    """The observed distribution and three experiments, each on a tenth of the variables."""
    import causaldiagrams

    directed, confounded, treatment, outcome = effect_in(size)
    names, rng = [f"V{index}" for index in range(size)], random.Random(size)
    edges = [f"{a} -> {b}" for a, b in directed] + [f"{a} <-> {b}" for a, b in confounded]
    sources = [f"P({', '.join(names)})"]
    for done in (rng.sample(names, size // 10) for _ in range(3)):
        sources.append(f"P({', '.join(name for name in names if name not in done)} | do({', '.join(done)}))")
    theory = causaldiagrams.loads("dag G {\n" + "\n".join(edges) + "\n}")
    return lambda: str(theory.identify(f"P({outcome} | do({treatment}))", sources=sources))


def identify_with_proof(size):
    """A plan of treatments, each confounded with the outcome: the derivation is printed, and then checked."""
    import causaldiagrams

    steps = range(size // 2 - 1)
    directed = [
        (f"{a}{i}", f"{b}{i + gap}")
        for i in steps
        for a, b, gap in [("X", "Z", 0), ("Z", "X", 1), ("Z", "Z", 1)]
    ]
    dag = dag_of([*directed, (f"Z{len(steps)}", "Y")], [(f"X{i}", "Y") for i in steps])
    return lambda: causaldiagrams.loads(dag.identify("Y", do=[f"X{i}" for i in steps]).proof).check().ok


def small_problems(count):
    rng = random.Random(count)
    names = [f"V{index}" for index in range(8)]
    pairs = [(a, b) for at, b in enumerate(names) for a in names[:at]]
    for _ in range(count):
        directed = sorted(
            {*rng.sample(pairs, 6), *[(rng.choice(names[:at]), names[at]) for at in range(1, 8)]}
        )
        x, y, z, w = rng.sample(names[:-1], 4)
        sets = [x, w][: rng.randint(1, 2)], [names[-1], y][: rng.randint(1, 2)], [z][: rng.randint(0, 1)]
        yield directed, rng.sample(pairs, rng.randint(2, 6)), *sets


def dag_of(directed, confounded=()):
    from causaldiagrams import Dag

    parents = {name: [] for edge in directed for name in edge}
    for parent, child in directed:
        parents[child].append(parent)
    return Dag("G", parents, confounded=confounded)


def identify_many(count):
    problems = list(small_problems(count))
    return lambda: [dag_of(edges, pairs).identify(y, x, z).identifiable for edges, pairs, x, y, z in problems]


def identify_many_in_y0(count):
    problems = list(small_problems(count))
    return lambda: [y0_identifies(*problem) for problem in problems]


def separations(size):
    """Edges, and two questions: one with a long open path, and one where a wall of evidence blocks all."""
    names, directed, _ = confounded_graph(size)
    wall = names[size // 2 : size // 2 + 10]
    return directed, [(names[20], names[-1], wall[:2]), (names[20], names[-1], wall)]


def separate(size):
    directed, questions = separations(size)
    dag = dag_of(directed)
    return lambda: [dag.separated(*question) for question in questions]


def separate_in_pgmpy(size):
    from pgmpy.base import DAG

    directed, questions = separations(size)
    dag = DAG(directed)
    return lambda: [not dag.is_dconnected(left, right, observed=given) for left, right, given in questions]


def estimate(rows):
    """From a file of 30 columns to a front-door estimate."""
    import numpy as np

    names = [f"V{index}" for index in range(30)]
    dag = dag_of([(names[at - 1], names[at]) for at in range(1, 30)], [(names[0], names[-1])])
    cells = np.full((rows, 60), ord(","), np.uint8)
    cells[:, ::2] = np.random.default_rng(rows).integers(ord("0"), ord("3"), (rows, 30), np.uint8)
    cells[:, -1] = ord("\n")
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "data.csv").write_bytes(",".join(names).encode() + b"\n" + cells.tobytes())

    def work():
        model = dag.fit(Path(folder.name, "data.csv"))
        return model.query(names[-1], do=names[0]).rows

    return work


def exchange_behind_conditions(size):
    """The worst case for a rule: every other variable is a condition that takes a conditional of its own."""
    import causaldiagrams

    pairs = [(f"V{at}", f"V{at + step}") for step in (1, 2) for at in range(size - step)]
    edges = "; ".join(f"{a} -> {b}; {a} <-> {b}" for a, b in pairs)
    asked = f"V{size - 1} | " + ", ".join(f"V{at}" for at in range(size - 1))
    text = f"dag G {{ Z -> V0; {edges} }}  axiom overlap : positive(G)\n"
    text += f"theorem step : P({asked}, Z) = P({asked}, do(Z)) by rule2"
    return lambda: causaldiagrams.loads(text).check().ok


JOBS = [
    Job(
        "identify among 200 variables, from text",
        identify_from_text,
        200,
        identify_in_y0,
        "y0",
        larger=2000,
        target=10,
    ),
    Job("identify from three experiments on 200 variables", identify_from_experiments, 200, larger=2000),
    Job("print and check the proof of a plan of 14 treatments", identify_with_proof, 30),
    Job("identify 300 small random effects", identify_many, 300, identify_many_in_y0, "y0", target=10),
    Job(
        "d-separation among 100,000 variables",
        separate,
        100_000,
        separate_in_pgmpy,
        "pgmpy",
        larger=1_000_000,
    ),
    Job("one use of rule 2 among 30 variables, from text", exchange_behind_conditions, 30, larger=300),
    Job("estimate from 100,000 rows of 30 columns", estimate, 100_000, larger=1_000_000),
]
