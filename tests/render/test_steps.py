"""The two sides of a step, as a reader compares them."""

from itertools import permutations
from random import Random

import pytest

import causaldiagrams as cd
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.render.diagrams import ChainStep, draw_diagram, draw_equation, draw_proof
from causaldiagrams.render.layout.chain import arrange
from causaldiagrams.render.layout.place import place
from causaldiagrams.render.panel import Panel
from causaldiagrams.render.scene import Text
from tests.render.geometry import Picture, enters, random_diagram
from tests.support import seeds

THEORY = cd.loads("""
    type X  gen a, b, c, f, g, h : X -> X  gen m : X * X -> X  gen p : () -> X
    axiom long : f = g ; h ; g
    axiom assoc : m * id ; m = id * m ; m
    theorem grows : (a ; f) * b ; id * c = (a ; g ; h ; g) * b ; id * c by long
    theorem turns : a * b * c ; m * id ; m ; h = a * b * c ; id * m ; m ; h by assoc
    theorem states : (p ; f) * b = (p ; g ; h ; g) * b by long
    dag G { T -> B -> R;  T -> R }
""")


def places(figure, line):
    return sorted((m.at for m in figure.scene.marks if isinstance(m, Text) and m.line == line), key=abs)


@pytest.mark.parametrize(("name", "kept"), [("grows", "abc"), ("turns", "abch"), ("states", "pb")])
def test_what_a_step_leaves_alone_only_moves_across_by_one_distance(name, kept):
    figure = THEORY.draw(name)
    moves = [after - before for before, after in (places(figure, line) for line in kept)]
    assert all(move.imag == pytest.approx(0, abs=1e-6) for move in moves)
    assert all(abs(move.real) == pytest.approx(abs(moves[0].real)) for move in moves)


def test_sideways_too_it_stays_at_its_height():
    figure = THEORY.draw("grows", "right")
    assert all(len({round(at.imag, 6) for at in places(figure, line)}) == 1 for line in "abc")


def test_a_mechanism_has_one_label_however_each_side_lists_its_parents():
    figure = THEORY.draw("copy ; [B | T] * id ; [R | B, T] = copy ; id * [B | T] ; [R | T, B]")
    assert len(places(figure, "R | B, T")) == 2 and Picture(figure.scene).crossings() == 0


@pytest.mark.parametrize("order", list(permutations("ABC")))
def test_a_mechanism_takes_its_parents_in_an_order_that_does_not_cross(order):
    theory = cd.loads("dag G { {A, B, C} -> Y }")
    figure = theory.draw(f"[Y || {', '.join(order)}]")
    assert places(figure, f"Y | {', '.join(order)}") and Picture(figure.scene).crossings() == 0


@pytest.mark.parametrize("seed", seeds(4))
def test_a_mechanism_lists_its_parents_as_their_wires_enter_it(seed):
    rng, names = Random(seed), list("ABCDEFG")
    dag = Dag("G", {name: rng.sample(names[:at], min(at, 3)) for at, name in enumerate(names)})
    diagram = conditional(dag, names[3:], names[:2])
    (rows,), _ = arrange([Panel(diagram)], (), wire_labels=False)
    place([rows])
    boxes = [node for row in rows for node in row if node.label]
    assert len(boxes) == len(diagram.boxes)
    for node in boxes:
        assert tuple(edge.wire_type for edge in sorted(node.ins, key=lambda e: e.head_x)) == node.label.dom


@pytest.mark.parametrize("seed", seeds(12))
def test_keeping_boxes_in_place_adds_no_crossing_and_overlaps_nothing(seed):
    rng = Random(seed)
    written = random_diagram(rng, 7)
    sides = written, written.normal
    together = Picture(draw_equation(*sides).scene)
    assert together.crossings() <= sum(Picture(draw_diagram(side).scene).crossings() for side in sides)
    assert not any(enters(wire, box) for wire in together.wires for box in together.boxes)


def test_a_step_that_reverses_two_boxes_is_still_drawn():
    figure = draw_proof(
        THEORY.term("f ; g ; a").core, [ChainStep(THEORY.term("g ; f ; b").core, "r", [2], [2])]
    )
    assert len(places(figure, "f")) == len(places(figure, "g")) == 2
