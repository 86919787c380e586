import json
import os
import re
import shutil
import struct
import subprocess
import sys
from xml.etree.ElementTree import fromstring

import pygraphviz
import pytest

from causaldiagrams import Dag
from causaldiagrams.base.errors import InputError
from causaldiagrams.diagram import Diagram, Generator
from causaldiagrams.render.dags import draw_dag
from causaldiagrams.render.diagrams import ChainStep, draw_diagram, draw_equation, draw_proof
from causaldiagrams.render.figure import file_names
from causaldiagrams.render.svg import DARK_COLOURS
from tests.render.geometry import DIRECTIONS, chain
from tests.support import ROOT

AWKWARD = [
    '<b>a & "b"</b> \\N',
    "../up",
    "50% $x_1^2 #{~}",
    "&amp; a:b|c\\",
    "血压",
    "ضغط",
    "Müller α",
    "node",
]


def named(name):
    return Diagram.of(Generator(name, (name,), (name, name)))


def figures(name):
    return draw_diagram(named(name)), draw_dag(Dag(name, {name: [], "Y": [name]}, confounded=[(name, "Y")]))


def svg_texts(svg):
    return ["".join(text.itertext()) for text in fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text_in_svg_and_dot(name):
    for figure, count in zip(figures(name), (4, 1), strict=True):
        assert svg_texts(figure.svg()).count(name) == count
        graph = pygraphviz.AGraph(string=figure.to_bytes(".dot").decode())
        assert svg_texts(graph.draw(format="svg", prog="dot")).count(name) == count


def test_characters_that_xml_cannot_hold_are_replaced():
    assert "a\ufffdb" in svg_texts(draw_diagram(named("a\x01b")).svg())


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_dot_keeps_the_boundary_in_order(direction):
    text = draw_diagram(Diagram.swap(["A", "B"], "C"), direction).to_bytes(".dot").decode()
    laid_out = json.loads(pygraphviz.AGraph(string=text).draw(format="json", prog="dot"))
    (outputs,) = (node for node in laid_out["objects"] if node["name"].startswith("sink"))
    labels = [step for step in outputs["_ldraw_"] if step["op"] == "T"]
    assert [step["text"] for step in sorted(labels, key=lambda s: (s["pt"][0], -s["pt"][1]))] == list("CAB")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_tikz_compiles_with_plain_tikz(tmp_path):
    pictures = [figure for name in AWKWARD for figure in figures(name)]
    pictures += [draw_equation(chain(1), chain(2), equal=False), draw_diagram(named("Σ_{W, f'} P(W)"))]
    pictures.append(draw_diagram(Diagram.identity(["a very long name"] * 300)))  # wider than TeX can measure
    body = "\n".join(figure.to_bytes(".tikz").decode() for figure in pictures)
    document = r"\documentclass{article}\usepackage{tikz}\begin{document}" + body + r"\end{document}"
    (tmp_path / "all.tex").write_text(document, encoding="utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "-draftmode", "all"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0, run.stdout[-800:]


def test_png_has_the_shape_of_the_picture():
    figure = draw_diagram(chain(3))
    width, height = struct.unpack(">II", figure.to_bytes(".PNG")[16:24])
    svg = fromstring(figure.svg())
    assert width / height == pytest.approx(float(svg.get("width")) / float(svg.get("height")), rel=0.02)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_pdf_is_vector_and_its_labels_are_text():
    name = '#read("x") $y$ \\ *z*'
    pdf = draw_diagram(named(name)).to_bytes(".pdf")
    assert b"/Image" not in pdf.replace(b"/ImageC", b"").replace(b"/ImageB", b"")
    shown = subprocess.run(
        ["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout.decode()
    assert "".join(name.split()) in "".join(shown.split())


def test_a_file_is_black_on_white_and_an_inline_picture_takes_the_pages_colours():
    figure = draw_proof(chain(2), [ChainStep(chain(2), before=[0], after=[1])])
    assert 'stroke="#000000"' in figure.svg() and "var(" not in figure.svg()
    inline = figure.html()
    assert "currentColor" in inline and " id=" not in inline and '="#' not in inline
    assert set(re.findall(r"var\(([\w-]+)", inline)) <= set(DARK_COLOURS)


def test_the_bytes_are_the_same_in_every_run():
    program = """if True:
        import hashlib, random
        from causaldiagrams.render.diagrams import draw_diagram
        from tests.render.geometry import random_diagram
        figures = [draw_diagram(random_diagram(random.Random(seed), 12)) for seed in range(6)]
        for suffix in ".svg", ".tikz", ".dot", ".pdf":
            print(hashlib.sha1(b"".join(figure.to_bytes(suffix) for figure in figures)).hexdigest())
    """
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and len(first.split()) == 4


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match=r"`\.jpg`.*\.svg"):
        draw_diagram(chain(1)).to_bytes(".jpg")


def test_file_names_are_safe_and_distinct():
    names = [
        *AWKWARD,
        "f",
        "F",
        "f'",
        "f-2",
        "f",
        "..",
        "",
        "/a/b",
        "C:\\x",
        "nul",
        "-o",
        "血" * 500,
        "血" * 501,
    ]
    stems = file_names(names)
    assert len({stem.casefold() for stem in stems}) == len(names)
    assert all(re.fullmatch(r"\w[\w-]*", stem) and len(stem.encode()) < 250 for stem in stems)
    assert "nul" not in stems
    assert file_names(["assoc", "Pair.four", "f'", "血压"]) == ["assoc", "Pair_four", "f_prime", "血压"]


def test_a_figure_is_saved_in_the_format_that_its_name_ends_in(tmp_path):
    draw_diagram(chain(1)).save(tmp_path / "f.PDF")
    assert (tmp_path / "f.PDF").read_bytes().startswith(b"%PDF")
    with pytest.raises(InputError, match="no folder"):
        draw_diagram(chain(1)).save(tmp_path / "missing" / "f.svg")
