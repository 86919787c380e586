from itertools import combinations, pairwise
from random import Random

import pytest

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.diagram import Builder, Diagram, Generator
from causaldiagrams.render.diagrams import draw_diagram
from causaldiagrams.render.layout.spacing import remove_overlaps
from causaldiagrams.render.panel import AXES
from tests.render.geometry import (
    DIRECTIONS,
    Picture,
    bounds,
    chain,
    depth_inside,
    enters,
    overlap,
    random_diagram,
    random_planar_diagram,
    sources,
    text_corners,
)
from tests.support import seeds


def picture(diagram, direction="up"):
    return Picture(draw_diagram(diagram, direction).scene, *AXES[direction])


def box(name, inputs, outputs):
    return Diagram.of(Generator(name, ("X",) * inputs, ("X",) * outputs))


@pytest.mark.parametrize("seed", seeds(48))
def test_a_random_diagram_is_drawn_cleanly_and_reads_back(seed):
    rng = Random(seed)
    diagram = rng.choice([random_diagram, random_planar_diagram])(rng, rng.randint(1, 12))
    drawn = picture(diagram, DIRECTIONS[seed % 4])
    assert drawn.read() == sources(diagram)

    inside = [(text, corners) for corners in drawn.boxes for text in drawn.texts_in(corners)]
    assert all(depth_inside(p, corners) > 0 for text, corners in inside for p in text_corners(text))
    boundary = [text for text in drawn.texts if text not in dict(inside)]
    assert len(boundary) == len(diagram.dom + diagram.cod)

    solids = drawn.boxes + list(map(text_corners, boundary))
    assert not any(overlap(bounds(one), bounds(other)) for one, other in combinations(solids, 2))
    assert not any(enters(line, solid) for line in drawn.wires + drawn.bars for solid in solids)
    for dot in drawn.dots:
        passing = [wire for wire in drawn.wires if min(abs(wire[0] - dot), abs(wire[-1] - dot)) > 0.02]
        assert not any(enters(wire, [dot + 3 * 1j**k for k in range(4)]) for wire in passing)
    for wire in drawn.wires:
        assert all(drawn.height(a) <= drawn.height(b) + 1e-9 for a, b in pairwise(wire))


@pytest.mark.parametrize("seed", seeds(60))
def test_wires_that_need_not_cross_do_not(seed):
    rng = Random(seed)
    assert picture(random_planar_diagram(rng, rng.randint(2, 25))).crossings() == 0


def test_a_state_between_the_legs_of_a_copy_starts_above_it():
    wire, long_state = Diagram.identity("X"), box("u", 0, 1) >> chain(3)
    assert picture(Diagram.copy("X") >> wire @ long_state @ wire >> box("m", 3, 1)).crossings() == 0


def test_the_legs_of_copies_are_put_in_an_order_that_avoids_crossings():
    builder = Builder()
    states = [builder.add(Generator("r", (), ("X",)), ())[0] for _ in range(6)]
    for first, second in (4, 1), (0, 3), (5, 0), (3, 4), (2, 5), (1, 2):
        builder.add(Generator("link", ("X", "X"), ()), [states[first], states[second]])
    assert picture(builder.finish(())).crossings() == 0


@pytest.mark.parametrize(
    ("diagram", "fewest"),
    [
        (Diagram.swap("X", "Y"), 1),
        (Diagram.swap(["X", "Y"], ["Z", "W"]), 4),
        (Diagram.copy(["X", "Y"]), 1),
        (Diagram.swap("X", "X") >> chain(3) @ chain(2) >> box("m", 2, 1), 1),
        (conditional(Dag("G", {"A": [], "B": [], "C": ["A", "B"], "D": ["A", "B"]}), "CD"), 0),
    ],
)
def test_wires_cross_no_more_than_they_must(diagram, fewest):
    assert picture(diagram).crossings() == fewest


def test_wires_run_straight_into_a_box_that_widens_for_them():
    drawn = picture(box("first", 1, 1) @ chain(2) >> box("m", 2, 1))
    assert all(abs(point.real - wire[0].real) < 0.02 for wire in drawn.wires for point in wire)


def test_a_copy_is_centred_under_its_legs():
    drawn = picture(Diagram.copy("X") >> box("a long name", 1, 1) @ box("g", 1, 1))
    (dot,) = drawn.dots
    left, right = (wire[-1].real for wire in drawn.wires if wire[0] == dot)
    assert dot.real == pytest.approx((left + right) / 2, abs=0.1)


def test_a_wire_used_all_the_way_up_is_one_trunk():
    builder = Builder("XX")
    wire = 1
    for _ in range(60):
        (wire,) = builder.add(Generator("m", ("X", "X"), ("X",)), [0, wire])
    scene = draw_diagram(builder.finish([wire])).scene
    assert len(Picture(scene).dots) == 59
    assert scene.size.real < scene.size.imag / 4


def test_a_long_chain_needs_no_recursion():
    assert len(picture(chain(1500)).boxes) == 1500


@pytest.mark.parametrize("seed", seeds(20))
def test_separated_points_keep_every_gap_and_their_centre_of_mass(seed):
    rng = Random(seed)
    wanted, weights = [rng.uniform(0, 50) for _ in range(30)], [rng.randint(1, 4) for _ in range(30)]
    lefts = [[(left, p, rng.uniform(1, 9)) for left in rng.sample(range(p), min(p, 2))] for p in range(30)]
    placed = remove_overlaps(wanted, weights, lefts)
    assert all(placed[right] - placed[left] > gap - 1e-6 for gaps in lefts for left, right, gap in gaps)
    assert sum(w * (a - b) for w, a, b in zip(weights, placed, wanted, strict=True)) == pytest.approx(
        0, abs=1e-6
    )


def test_a_mechanism_that_does_not_list_its_parents_takes_them_in_any_order():
    first, second, child = "the first cause", "the second cause", "their effect"
    dag = Dag("G", {first: [], second: [], child: [first, second]})
    for order in [first, second], [second, first]:
        assert picture(conditional(dag, [child], order)).crossings() == 0


def test_few_copies_have_all_their_legs_on_one_side():
    leanings = []
    for seed in range(0, 60, 2):
        drawn = picture(random_planar_diagram(Random(seed), 20, copies=True))
        for dot in drawn.dots:
            legs = [wire[11].real - dot.real for wire in drawn.wires if abs(wire[0] - dot) < 0.02]
            leanings.append(min(legs) > 2 or max(legs) < -2)
    assert sum(leanings) < len(leanings) / 100
