"""Drawing string diagrams beside DisCoPy, and DAGs, as SVG."""

import io
import random

from benchmarks.job import Job

ARITIES = {"f": (1, 1), "m": (2, 1), "n": (1, 2)}


def circuit(size):
    """`size` boxes on about eight wires. Each layer is (wires to the left, box, wires to the right)."""
    rng = random.Random(size)
    width, layers = 8, []
    for _ in range(size):
        name = rng.choice(["f", "m" if width > 8 else "n"])
        inputs, outputs = ARITIES[name]
        left = rng.randint(0, width - inputs)
        layers.append((left, name, width - inputs - left))
        width += outputs - inputs
    return layers


def is_svg(ours, theirs):
    return "<svg" in ours and "<svg" in theirs


def draw_circuit(size):
    from causaldiagrams.diagram import Builder, Generator
    from causaldiagrams.render.diagrams import draw_diagram

    builder = Builder("X" * 8)
    wires = list(builder.inputs)
    for left, name, _ in circuit(size):
        inputs, outputs = ARITIES[name]
        taken = slice(left, left + inputs)
        wires[taken] = builder.add(Generator(name, ("X",) * inputs, ("X",) * outputs), wires[taken])
    diagram = builder.finish(wires)
    return lambda: draw_diagram(diagram).svg()


def draw_circuit_in_discopy(size):
    import matplotlib
    from discopy.monoidal import Box, Id, Ty

    matplotlib.use("svg")
    x = Ty("X")
    diagram = Id(x**8)
    for left, name, right in circuit(size):
        inputs, outputs = ARITIES[name]
        diagram >>= x**left @ Box(name, x**inputs, x**outputs) @ x**right

    def draw():
        file = io.BytesIO()
        diagram.draw(path=file, show=False)
        return file.getvalue().decode()

    return draw


def random_dag(size):
    """Each variable has two of the ten before it as parents."""
    from causaldiagrams.causal.dag import Dag

    rng = random.Random(size)
    names = [f"V{index}" for index in range(size)]
    return Dag(
        "G", {name: rng.sample(names[max(0, at - 10) : at], min(at, 2)) for at, name in enumerate(names)}
    )


def draw_tangle(size):
    from causaldiagrams.causal.named_diagrams import conditional
    from causaldiagrams.render.diagrams import draw_diagram

    dag = random_dag(size)
    diagram = conditional(dag, [variable for variable in dag.variables if not dag.children[variable]])
    return lambda: draw_diagram(diagram).svg()


def draw_graph(size):
    from causaldiagrams.render.dags import draw_dag

    dag = random_dag(size)
    return lambda: draw_dag(dag).svg()


JOBS = [
    Job(
        "Draw a circuit of 50 boxes", draw_circuit, 50, draw_circuit_in_discopy, "DisCoPy", is_svg, larger=500
    ),
    Job("Draw a circuit of 500 boxes", draw_circuit, 500),
    Job("Draw 500 mechanisms whose wires must cross", draw_tangle, 500),
    Job("Draw a DAG of 100 variables", draw_graph, 100, larger=1000),
]
