"""Random DAGs and models with awkward names, and the means to compare them."""

import math
from fractions import Fraction

from causaldiagrams.causal.dag import Dag
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.numeric.weights import Weights

PLAIN_NAMES = [
    "A",
    "b_2",
    "node",
    "graph",
    "table",
    "default",
    "variable",
    "net",
    "type",
    "data",
    "latent",
    "P",
]
AWKWARD_NAMES = [
    *["blood pressure", "<5", "12+", "Asy/Patch", "(0,5]", "[0, 5)", "低", "é", "1", "1.0", "-1", "_", "a.b"],
    *[
        "a, b",
        "a;b",
        "{x}",
        "a|b",
        "a//b",
        "/*",
        "50%",
        "#1",
        "a`b",
        "a\\b",
        "&amp;",
        "a:b",
        "->",
        "subgraph",
    ],
]

GATE = """<smile version="1.0" id="gate"><nodes>
<cpt id="A"><state id="on"/><state id="off"/><probabilities>0.5 0.5</probabilities></cpt>
<cpt id="B"><state id="x"/><state id="y"/><state id="z"/><probabilities>0.2 0.3 0.5</probabilities></cpt>
<deterministic id="D"><state id="on"/><state id="off"/><parents>A</parents>
  <resultingstates>off on</resultingstates></deterministic>
<noisymax id="N"><state id="high"/><state id="low"/><state id="none"/><parents>A B</parents>
  <strengths>0 1 2 0 1</strengths>
  <parameters>0.5 0.3 0.2 0 0 1 0.6 0.3 0.1 0.1 0.2 0.7 0 0 1 0.01 0.04 0.95</parameters></noisymax>
</nodes></smile>"""


def random_dag(rng, names):
    variables = rng.sample(names, rng.randint(1, 6))
    parents = {
        name: rng.sample(variables[:at], rng.randint(0, min(at, 3))) for at, name in enumerate(variables)
    }
    rng.shuffle(variables)
    return Dag(
        "sample",
        {name: parents[name] for name in variables},
        latent=[name for name in variables if rng.random() < 0.2],
    )


def random_model(rng, names, labels):
    dag = random_dag(rng, names)
    outcomes = {variable: tuple(rng.sample(labels, rng.randint(1, 3))) for variable in dag.variables}
    values = {}
    for variable, parents in dag.parents.items():
        height, width = math.prod(len(outcomes[parent]) for parent in parents), len(outcomes[variable])
        rows = [
            [rng.choice([1, 1, 2, 3, 10**20]), *rng.choices(range(4), k=width - 1)] for _ in range(height)
        ]
        cells = [Fraction(count, sum(row)) for row in rows for count in row]
        values[dag.mechanism(variable)] = Weights.of(cells, height, width)
    return FiniteModel("sample", dag, outcomes, values)


def table(model, variable):
    return model.weights(model.dag.mechanism(variable)).exact.tolist()


def contents(model):
    return {
        variable: (
            tuple(model.outcomes[variable]),
            parents,
            variable in model.dag.latent,
            table(model, variable),
        )
        for variable, parents in model.dag.parents.items()
    }
