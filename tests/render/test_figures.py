from collections import Counter
from itertools import pairwise
from random import Random

import pytest

import causaldiagrams as cd
from causaldiagrams.api.notebook import notebook_svg
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Builder, Diagram, Generator
from causaldiagrams.render import lettering
from causaldiagrams.render.diagrams import ChainStep, draw_comb, draw_diagram, draw_equation, draw_proof
from causaldiagrams.render.scene import Colour, Path, Text
from tests.render.geometry import (
    DIRECTIONS,
    Picture,
    bounds,
    chain,
    depth_inside,
    points_of,
    segments_cross,
    text_corners,
)
from tests.support import seeds

THEORY = cd.loads("""
    type X
    gen f, g : X -> X   gen p : () -> X   gen e : X -> ()   gen m : X * X -> X   deterministic gen d : X -> X
    dag G { T -> B -> R;  T -> R }   dag H { B -> R;  B <-> R }
""")
term = THEORY.term


def texts(figure):
    return [mark for mark in figure.scene.marks if isinstance(mark, Text)]


def lines(figure):
    return sorted(text.line for text in texts(figure))


def outlines(figure):
    return [mark for mark in figure.scene.marks if isinstance(mark, Path) and mark.closed]


def labels_within(figure, wanted):
    chosen = [points_of(outline) for outline in outlines(figure) if wanted(outline.style)]
    return sorted(
        text.line for text in texts(figure) if any(depth_inside(text.at, box) > 0 for box in chosen)
    )


def test_a_term_is_drawn_as_written():
    left, right = term("copy(X) ; copy * id"), term("copy(X) ; id * copy")
    for diagram, side in (left, -1), (right, 1):
        upper, lower = sorted(Picture(draw_diagram(diagram).scene).dots, key=lambda dot: dot.imag)
        assert (upper - lower).real * side > 0
    assert draw_diagram(left.normal).svg() == draw_diagram(right.normal).svg()
    assert Picture(draw_diagram(term("swap(X, X) ; swap")).scene).crossings() == 2


def test_states_and_effects_are_triangles_that_point_away_from_their_wires():
    state, box, effect = Picture(draw_diagram(term("p ; f ; e")).scene).boxes
    assert (len(state), len(box), len(effect)) == (3, 4, 3)
    assert sum(corner.imag == bounds(state)[3] for corner in state) == 1
    assert sum(corner.imag == bounds(effect)[1] for corner in effect) == 1


def test_a_deterministic_box_has_a_double_outline():
    assert labels_within(draw_diagram(term("f ; d")), lambda style: style.stroke is Colour.PAPER) == ["d"]


def test_highlights_count_boxes_and_not_structure():
    figure = draw_proof(term("copy ; swap ; f * g ; m"), [ChainStep(None, before=[1])])
    assert labels_within(figure, lambda style: style.fill is Colour.MATCHED) == ["g"]


def test_boundary_wires_are_level_and_in_order():
    first, second, third = (Diagram.of(Generator("f", (dom,), (cod,))) for dom, cod in ("am", "mc", "bz"))
    figure = draw_diagram((first >> second) @ third)
    at = {text.line: text.at for text in texts(figure)}
    assert at["a"].imag == at["b"].imag > at["c"].imag == at["z"].imag
    assert at["a"].real < at["b"].real and at["c"].real < at["z"].real


@pytest.mark.parametrize(("equal", "sign"), [(True, "="), (False, "≠")])
def test_the_sides_of_an_equation_have_level_boundaries(equal, sign):
    figure = draw_equation(term("f ; g ; f"), term("id(X)"), equal=equal)
    assert sign in lines(figure)
    assert len({round(text.at.imag, 6) for text in texts(figure) if text.line == "X"}) == 2


def test_mechanisms_name_their_dag_only_among_several():
    assert "B | T" in lines(draw_diagram(term("G[B | T]")))
    assert {"G[B | T]", "H[B↔R]"} <= set(lines(draw_diagram(term("G[B | T] * H[B]"))))


def test_a_proof_wraps_and_marks_what_each_step_matches_and_makes():
    steps = [ChainStep(term("f ; d"), "first", before=[1], after=[1])] + [ChainStep(term("f"), "again")] * 20
    figure = draw_proof(term("f ; g"), steps, width=300)
    assert figure.scene.size.real <= 300
    assert lines(figure).count("=") == 21
    assert labels_within(figure, lambda style: style.fill is Colour.MATCHED) == ["g"]
    assert labels_within(figure, lambda style: style.stroke is Colour.MADE) == ["d"]
    rule, sign = (next(text.at for text in texts(figure) if text.line == line) for line in ("first", "="))
    assert rule.real == sign.real and rule.imag < sign.imag


def test_a_failed_step_stays_beside_what_was_expected():
    figure = draw_proof(
        term("f"), [ChainStep(term("g"), "rule", failed=True, expected=[term("d")])], width=50
    )
    found = {text.line: text for text in texts(figure)}
    assert found["rule"].colour is Colour.FAILED
    assert found["g"].at.imag == pytest.approx(found["d"].at.imag)
    assert found["g"].at.real < found["expected"].at.real < found["d"].at.real


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("seed", seeds(5))
def test_a_comb_holds_its_mechanisms_and_has_a_hole_for_each_observed_variable(seed, direction):
    rng, names = Random(seed), ["first", "B", "C", "D", "last one"]
    parents = {name: rng.sample(names[:at], min(at, rng.randint(0, 2))) for at, name in enumerate(names)}
    figure = draw_comb(Dag("G", parents, latent=["B"], confounded=[("C", "last one")]), direction)
    comb, *boxes = map(points_of, outlines(figure))

    def is_inside(point):  # a ray from it crosses the outline an odd number of times
        far = point + 9000 + 37j
        return sum(segments_cross(point, far, a, b) for a, b in pairwise([*comb, comb[0]])) % 2 == 1

    assert len(boxes) == 6 and all(is_inside(corner) for box in boxes for corner in box)
    outside = [text.line for text in texts(figure) if not any(map(is_inside, text_corners(text)))]
    assert sorted(outside) == ["C", "D", "first", "last one"]


def test_the_empty_diagram_is_visible():
    assert len(outlines(draw_diagram(Diagram.identity()))) == 1


def test_a_label_wraps_between_words():
    figure = draw_diagram(Diagram.of(Generator("f", (), ("IntraGameProprioception after injury",))))
    assert lines(figure) == ["IntraGameProprioception", "after injury", "f"]


def test_a_very_long_name_is_cut_short():
    figure = draw_diagram(Diagram.of(Generator("word " * 100_000, (), ("x" * 100_000,))))
    assert abs(figure.scene.size) < 500


def test_an_unknown_direction_is_refused():
    with pytest.raises(InputError, match="sideways"):
        draw_diagram(term("f"), "sideways")


def test_what_is_too_big_is_refused():
    with pytest.raises(LimitError, match="boxes in one picture"):
        draw_diagram(chain(limits.DRAWN_BOXES + 1))
    with pytest.raises(LimitError, match="wires in one picture"):
        draw_diagram(Diagram.identity(["X"] * limits.DRAWN_WIRES))
    builder = Builder("X" * 1000)
    wire = 0
    for other in range(1, 1000):
        (wire,) = builder.add(term("m").boxes[0], [wire, other])
    with pytest.raises(LimitError, match="passes a row"):
        draw_diagram(builder.finish([wire])).svg()


def test_the_lines_of_a_proof_are_about_equally_full():
    figure = draw_proof(term("f"), [ChainStep(term("g"))] * 7)
    assert len({text.at.imag for text in texts(figure) if text.line == "="}) == 1
    wrapped = draw_proof(term("f"), [ChainStep(term("g"))] * 7, width=figure.scene.size.real - 1)
    assert [*Counter(text.at.imag for text in texts(wrapped) if text.line in "fg").values()] == [4, 4]


def test_in_a_page_a_proof_can_break_before_each_sign():
    first, *rest = draw_proof(term("f"), [ChainStep(term("g"))] * 3).html().split("<svg")[1:]
    assert ">=<" not in first and [part.count(">=<") for part in rest] == [1, 1, 1]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("X12'", [("X", True, ""), ("12", False, "_"), ("′", False, "")]),
        ("θ", [("θ", True, "")]),
        ("a coin", [("a coin", False, "")]),
        ("CO2", [("CO2", False, "")]),
    ],
)
def test_only_lone_letters_are_set_as_mathematics(line, expected):
    assert lettering.runs(line) == expected


def test_a_notebook_gets_no_picture_of_what_is_too_big():
    assert notebook_svg(lambda: draw_diagram(chain(1))).startswith("<svg")
    assert notebook_svg(lambda: draw_diagram(chain(limits.DRAWN_BOXES + 1))) is None
