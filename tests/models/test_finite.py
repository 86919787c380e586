import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import causaldiagrams as cd
from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Builder, Diagram, Generator
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import Category
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Axis
from causaldiagrams.numeric.scalars import parameter
from causaldiagrams.numeric.weights import Weights
from tests.models.enumeration import assert_close, model_of, weights_of
from tests.support import seeds

BITS = {"X": ["a", "b"]}


def random_diagram(rng, sizes, cells):
    builder, tables = Builder(rng.choices(list(sizes), k=rng.randint(0, 2))), {}
    for number in range(rng.randint(0, 5)):
        wires = range(len(builder.wire_types))
        inputs = rng.choices(wires, k=rng.randint(0, 3)) if wires else []
        dom = tuple(builder.wire_types[wire] for wire in inputs)
        cod = tuple(rng.choices(list(sizes), k=rng.randint(0, 2 if len(wires) < 5 else 0)))
        generator = Generator(f"f{number}", dom, cod)
        rows, columns = (prod(map(sizes.get, side)) for side in (dom, cod))
        tables[generator] = [rng.choices(cells, k=columns) for _ in range(rows)]
        builder.add(generator, inputs)
    wires = range(len(builder.wire_types))
    return builder.finish(rng.choices(wires, k=rng.randint(0, 3)) if wires else []), tables


def value_by_cases(diagram, sizes, tables):
    def position(state, wires):
        at = 0
        for wire in wires:
            at = at * sizes[diagram.wire_types[wire]] + state[wire]
        return at

    rows = [[0] * prod(map(sizes.get, diagram.cod)) for _ in range(prod(map(sizes.get, diagram.dom)))]
    for state in product(*[range(sizes[wire]) for wire in diagram.wire_types]):
        cells = [
            tables[label][position(state, inputs)][position(state, diagram.box_outputs(box))]
            for box, (label, inputs) in enumerate(zip(diagram.boxes, diagram.box_inputs, strict=True))
        ]
        row, column = rows[position(state, range(len(diagram.dom)))], position(state, diagram.outputs)
        if 0 not in cells:
            row[column] = None if None in cells or row[column] is None else row[column] + prod(cells)
    return rows


@pytest.mark.parametrize("seed", seeds(60))
@pytest.mark.parametrize("system", ["numbers", "undefined", "relations", "parameters"])
def test_diagrams_agree_with_enumeration(seed, system):
    rng = random.Random(seed)
    cells = {
        "numbers": [0, 1, 3, Fraction(2, 7)],
        "undefined": [0, 0, 1, Fraction(1, 2), None],
        "relations": [0, 1],
        "parameters": [0, 1, parameter("p"), 1 / (2 + parameter("q"))],
    }[system]
    sizes = {"X": 2, "Y": 2 if system == "parameters" else 3, "Z": rng.choice([0, 1, 1, 2])}
    diagram, tables = random_diagram(rng, sizes, cells)
    values = {label: weights_of(rows, prod(map(sizes.get, label.cod))) for label, rows in tables.items()}
    category = Category.REL if system == "relations" else Category.MATRICES
    model = FiniteModel("M", None, {wire: "abc"[:size] for wire, size in sizes.items()}, values, category)
    expected = value_by_cases(diagram, sizes, tables)
    if system == "relations":
        expected = [[min(cell, 1) for cell in row] for row in expected]
    assert model.evaluate(diagram, exact=True).cells() == expected
    if system != "parameters":
        assert_close(model.evaluate(diagram).cells(), expected)


def test_given_boxes_may_bring_their_own_types():
    box, gate = Generator("seen", (), ("New",)), Generator("g", ("X",), ("X",))
    model = FiniteModel("M", None, BITS, {gate: weights_of([[1, 2], [3, 4]])})
    seen = Table([], [Axis("New", ("n",))], weights_of([[-2]]), True)
    value = model.evaluate(Diagram.of(box) @ Diagram.of(gate), given={box: seen})
    assert value.cells() == [[-2, -4], [-6, -8]] and value.outputs[0] == Axis("New", ("n",))
    with pytest.raises(InputError, match="`M` gives no value to `h`"):
        model.evaluate(Diagram.of(Generator("h", ("X",), ())))


def test_a_changed_model_keeps_its_other_mechanisms():
    model = model_of({"A": ([], [[0.25, 0.75]]), "B": ([], [[1, 0]])})
    dag = Dag("H", {"A": [], "B": ["A"]})
    changed = cd.Model(model.changed("N", dag, {dag.mechanism("B"): Weights.from_function([1, 0], 2)}))
    assert changed.query("B").cells() == [[0.75, 0.25]] and model.query("B").cells() == [[1, 0]]
