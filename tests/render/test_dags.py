from itertools import combinations
from random import Random

import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.render.dags import draw_dag
from causaldiagrams.render.scene import Ellipse, Path, Text
from tests.render.geometry import DIRECTIONS, NAMES, depth_inside, points_of, text_corners, turn
from tests.support import seeds


def random_dag(rng):
    names = [
        f"{index} {rng.choice(NAMES)}"[: rng.choice([2, 12])].strip() for index in range(rng.randint(2, 12))
    ]
    parents = {name: rng.sample(names[:at], min(at, rng.randint(0, 3))) for at, name in enumerate(names)}
    confounded = [tuple(rng.sample(names, 2)) for _ in range(rng.randint(0, 4))]
    return Dag("G", parents, latent=rng.sample(names, 1), confounded=confounded)


def reach(point, node):
    """1 on the rim."""
    offset = point - node.centre
    return abs(complex(offset.real / node.radii.real, offset.imag / node.radii.imag))


@pytest.mark.parametrize("seed", seeds(40))
def test_a_random_dag_is_drawn_cleanly_and_reads_back(seed):
    dag = random_dag(Random(seed))
    marks = draw_dag(dag, DIRECTIONS[seed % 4]).scene.marks
    ellipses = [mark for mark in marks if isinstance(mark, Ellipse)]
    labels = [mark for mark in marks if isinstance(mark, Text)]
    nodes = {text.line: node for text, node in zip(labels, ellipses, strict=True)}
    assert all(reach(corner, nodes[text.line]) < 1 for text in labels for corner in text_corners(text))
    assert all(
        reach(one.centre, other) > 2 or reach(other.centre, one) > 2
        for one, other in combinations(ellipses, 2)
    )
    assert {name for name, node in nodes.items() if node.style.dashed} == dag.latent - set(dag.confounders)

    edges = []  # the points of each line, then its arrowheads
    for path in (mark for mark in marks if isinstance(mark, Path)):
        if path.closed:
            edges[-1].append(path.steps[0][0])
        else:
            edges.append([points_of(path, 31)])
    assert all(reach(point, node) > 0.97 for line, *_ in edges for point in line for node in ellipses)

    def nearest(point):
        return min(nodes, key=lambda name: reach(point, nodes[name]))

    arrows = {(nearest(line[-1]), nearest(tips[0])) for line, *tips in edges if len(tips) == 1}
    assert arrows == {(parent, child) for child in nodes for parent in dag.parents[child] if parent in nodes}
    arcs = {frozenset(map(nearest, tips)) for _, *tips in edges if len(tips) == 2}
    assert arcs == set(map(frozenset, dag.confounders.values()))


def test_a_chain_is_straight_and_confounding_arches_over_it():
    marks = draw_dag(Dag("G", {"S": [], "T": ["S"], "C": ["T"]}, confounded=[("S", "C")])).scene.marks
    centres = [mark.centre for mark in marks if isinstance(mark, Ellipse)]
    (arc,) = (mark for mark in marks if isinstance(mark, Path) and mark.style.dashed)
    assert turn(*centres) == 0
    assert all(point.imag < centres[0].imag for point in points_of(arc))


def test_a_dag_that_is_too_big_is_refused():
    with pytest.raises(LimitError, match="variables"):
        draw_dag(Dag("G", {str(index): [] for index in range(limits.DRAWN_BOXES + 1)}))
    with pytest.raises(LimitError, match="rows crossed"):
        draw_dag(Dag("G", {str(index): list(map(str, range(index))) for index in range(60)})).svg()


def test_a_dag_too_wide_for_a_page_runs_down_unless_told_otherwise():
    names = [f"Variable number {index}" for index in range(8)]
    dag = Dag("G", {name: names[:at][-1:] for at, name in enumerate(names)})
    assert draw_dag(dag).svg() == draw_dag(dag, "down").svg() != draw_dag(dag, "right").svg()


COVARIATES = ["sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"]


def centres(figure):
    return {mark.line: mark.at for mark in figure.scene.marks if isinstance(mark, Text)}


def arrows_shown(figure):
    """An arrow that ends on a frame counts for each variable in it."""
    marks, at = figure.scene.marks, centres(figure)
    frames = [points_of(m) for m in marks if isinstance(m, Path) and "group" in m.style.names]
    rims = dict(zip(at, (m for m in marks if isinstance(m, Ellipse)), strict=True))

    def ends(point):
        for frame in frames:
            if -6 < depth_inside(point, frame) < 1:
                return [name for name in at if depth_inside(at[name], frame) > 0]
        return [min(rims, key=lambda name: abs(point - at[name]) * (1 - 1 / reach(point, rims[name])))]

    lines = [points_of(m) for m in marks if isinstance(m, Path) and "arrow" in m.style.names]
    return [(tail, head) for line in lines for tail in ends(line[-1]) for head in ends(line[0])], len(lines)


@pytest.mark.parametrize("among", [{}, {"education": ["age"], "smokeyrs": ["age"]}, {"wt71": ["extra"]}])
def test_covariates_share_a_frame_whose_arrows_read_back_as_the_dag(among):
    parents = {"extra": [], **{name: among.get(name, []) for name in COVARIATES}, "qsmk": COVARIATES}
    dag = Dag("G", parents | dict.fromkeys(["gain", "death"], (*COVARIATES, "qsmk")))
    figure = draw_dag(dag)
    arrows, drawn = arrows_shown(figure)
    assert sorted(arrows) == sorted((parent, child) for child in dag.parents for parent in dag.parents[child])
    assert drawn < 10 and 0.5 < figure.scene.size.imag / figure.scene.size.real < 1.6


def test_the_positions_and_marks_of_a_dagitty_file_are_kept(tmp_path):
    path = tmp_path / "g.dagitty"
    path.write_text("""dag { X [exposure,pos="2,0"]  Y [outcome,pos="0,0"]  M [pos="1,0"]  W
        S [selected,pos="1.5,1"]  X -> M -> Y  X -> Y  X -> S  W -> Y }""")
    figure = cd.load(path).draw()
    at = centres(figure)
    assert at["Y"].real < at["M"].real < at["S"].real < at["X"].real
    assert at["X"].imag == at["Y"].imag < at["S"].imag
    styles = {m.style for m in figure.scene.marks if not isinstance(m, Text) and "variable" in m.style.names}
    assert len({style.fill for style in styles}) == 4
    (middle,) = (m for m in figure.scene.marks if isinstance(m, Ellipse) and m.centre == at["M"])
    lines = [m for m in figure.scene.marks if isinstance(m, Path) and "arrow" in m.style.names]
    assert all(reach(point, middle) > 0.97 for line in lines for point in points_of(line, 31))
    turned = centres(cd.load(path).draw(direction="right"))
    assert turned["X"].real < turned["Y"].real


def test_positions_that_coincide_are_passed_over():
    dag = Dag("G", {"A": [], "B": ["A"]})
    unplaced = draw_dag(dag).svg()
    dag.positions = {"A": (1, 1), "B": (1, 1)}
    assert draw_dag(dag).svg() == unplaced
