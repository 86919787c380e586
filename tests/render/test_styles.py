import shutil
import subprocess
from xml.etree.ElementTree import fromstring

import pytest

import causaldiagrams as cd
from causaldiagrams.elaborate.styles import COLOURS, SHAPES
from causaldiagrams.render import lettering, tex_labels
from causaldiagrams.render.scene import Colour, Ellipse, Path, Text
from causaldiagrams.render.svg import DARK_COLOURS
from causaldiagrams.render.tex_labels import read_label
from tests.render.geometry import DIRECTIONS, text_corners

CLAIMS = """
    type X, Y
    gen mul : X * X -> X   gen f : X -> X
    stochastic gen c : X -> Y   stochastic gen p : () -> X
    let back = diagram () { x = p()  return x given c(x) }
    let inverse(k, q) = diagram () { x = q()  return x given k(x) }
    let obs = copy ; f * c
    axiom once : f ; f = f
    theorem shorter : f ; obs = f ; copy ; f * c
    theorem inside : obs ; f * id = obs by once
    theorem bayes : p ; copy ; id * c = p ; c ; copy ; back * id by product
    theorem almost under p : obs = obs
    theorem wrong : obs = f ; obs
    dag G { T -> B -> R;  T -> R }
"""
STYLES = r"""
    style back { label "c^\dagger_\sigma" }
    style mul { shape dot }
    style obs { folded }
    style X { label "\Theta"  colour blue }
"""
THEORY = cd.loads(CLAIMS + STYLES)


def said(figure):
    return sorted(str(mark.line) for mark in figure.scene.marks if isinstance(mark, Text))


def marks_named(figure, name):
    return [m for m in figure.scene.marks if not isinstance(m, Text) and name in m.style.names]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"c^\dagger_\sigma", "c^†_σ"),
        (r"x_{i_1}^{-1}", "x_{i_1}^{−1}"),
        (r"X \otimes Y", "X ⊗ Y"),
        (r"\Delta x", "Δx"),
        (r"\mathbb{R}\mathcal C\hat{p}", "ℝ𝒞p\u0302"),
        (r"a\_b {c}", "a_b c"),
        (r"\input{secret} $5 & <b>", r"\input{secret} $5 & <b>"),
        ("{ open_", "{ open_"),
        ("}^", "}^"),
        ("\\", "\\"),
    ],
)
def test_a_label_knows_a_little_tex_and_the_rest_is_text(typed, shown):
    assert str(read_label(typed)) == shown


def test_two_scripts_are_stacked_and_a_word_is_upright():
    both, one = read_label("f^{ab}_{ab}"), read_label("f_{ab}")
    assert lettering.width(both) == pytest.approx(lettering.width(one))
    assert [run.italic for run in read_label(r"x dose\alpha\mathrm{d}").runs] == [True, False, True, False]


def test_a_style_changes_no_verdict():
    assert THEORY.check().as_json() == cd.loads(CLAIMS).check().as_json()
    broken = cd.loads("type X  gen f : X -> X  style g { folded }  refute r : f = id", strict=False)
    assert broken.check()["r"].verdict == "refuted"


def test_a_folded_let_is_one_box_where_it_is_named_and_shows_a_match_inside_it():
    assert said(THEORY.draw("shorter")).count("obs") == 1
    assert said(THEORY.draw("almost")).count("obs") == 2
    figure = THEORY.draw("inside")
    assert said(figure).count("f") == 1 and len(marks_named(figure, "matched")) == 2
    assert said(THEORY.draw("obs", normal=True)).count("c") == 1


def test_a_conditional_keeps_its_name_or_label_even_in_normal_form():
    assert "c^†_σ" in said(THEORY.draw("bayes", normal=True))
    assert "back" in said(cd.loads(CLAIMS).draw("bayes"))
    assert "inverse(c, p ; c ; back)" in said(cd.loads(CLAIMS).draw("inverse(c, p ; c ; back)"))


def test_the_label_of_a_definition_takes_its_arguments():
    theory = cd.loads(CLAIMS + r'let both(h) = h * h  style both { label "h^{\otimes 2}" }')
    assert {"f^{⊗ 2}", "(f ; c)^{⊗ 2}"} <= set(said(theory.draw("both(f) ; both(f ; c)")))


def test_brackets_and_combs_fold_by_their_dag_or_on_request():
    styled = cd.loads(CLAIMS + "style G { folded }")
    for draw in styled.draw, lambda term: THEORY.draw(term, folded=True):
        assert said(draw("[R || T]")) == ["R", "T", "[R || T]"]
        assert said(draw("comb(G)")) == ["B", "G", "R", "T"]
        assert len(marks_named(draw("comb(G)"), "comb")) == 1
    assert "B | T" in said(THEORY.draw("[R || T]"))


def test_a_variables_label_reaches_its_dag_mechanisms_and_formulas():
    theory = cd.loads(r'dag G { B -> T -> R;  B -> R }  style B { label "\beta" }')
    for what in "G", "[R || T]", "P(R | do(T))", "comb(G)":
        text = " ".join(said(theory.draw(what)))
        assert "β" in text and "B" not in text
    assert "β" in theory.draw("P(R | do(T))", proof=True).svg()
    assert "β" in theory.draw("G").to_bytes(".dot").decode()


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_shapes_and_colours(direction):
    dot = THEORY.draw("mul", direction)
    assert "mul" not in said(dot) and isinstance(*marks_named(dot, "dot"), Ellipse)
    assert {wire.style.stroke for wire in marks_named(dot, "wire")} == {Colour.BLUE}
    circle = cd.loads(CLAIMS + "style mul { shape circle  colour red }").draw("mul", direction)
    (outline,) = marks_named(circle, "box")
    (text,) = (m for m in circle.scene.marks if isinstance(m, Text) and m.line == "mul")
    assert outline.style.fill is Colour.PALE_RED
    assert all(abs(corner - outline.centre) < outline.radii.real for corner in text_corners(text))
    for name, shape, corners in ("mul", "triangle", 3), ("p", "box", 4):
        (outline,) = marks_named(cd.loads(f"{CLAIMS} style {name} {{ shape {shape} }}").draw(name), "box")
        assert isinstance(outline, Path) and len(outline.steps) == corners


def test_every_colour_has_a_dark_form():
    assert {f"--cd-{colour.name.lower()}" for colour in Colour} - {"--cd-ink"} == set(DARK_COLOURS)


def test_plain_and_wire_labels():
    plain = THEORY.draw("inside", plain=True)
    assert "once" not in said(plain) and not marks_named(plain, "matched") + marks_named(plain, "made")
    assert "fails" in said(THEORY.draw("wrong", plain=True))
    assert said(THEORY.draw("p ; c ; back ; f", wire_labels=True)).count("Θ") == 3
    assert "Y" in said(THEORY.draw("c ; back", wire_labels=True))
    assert "Y" not in said(THEORY.draw("c ; back"))


def test_a_style_holds_throughout_its_theory_and_passes_through_imports(tmp_path):
    (tmp_path / "base.ctheory").write_text('type X  gen f : X -> X  style f { label "one"  colour red }')
    text = """import "base.ctheory"  theorem outer : f = f
        theory T { theorem inner : f = f  style f { label "two" } }"""
    theory = cd.loads(text, tmp_path / "main.ctheory")
    assert "one" in said(theory.draw("outer")) and "two" in said(theory.draw("inner"))
    assert marks_named(theory.draw("inner"), "box")[0].style.fill is Colour.PALE_RED
    assert ">two<" in theory.check()["inner"]._repr_svg_()


def test_styles_reach_what_python_users_hold():
    assert "Θ" in (THEORY.term("f") >> THEORY.term("c"))._repr_svg_()
    assert "Θ" in THEORY.check()._repr_html_() and "Θ" in THEORY.check()["bayes"].steps[0].target._repr_svg_()
    assert "Θ" in THEORY.prove("f ; f ; f = f")._repr_svg_()
    assert ">dose<" in cd.loads(CLAIMS + 'style T { label "dose" }').dag("G")._repr_svg_()


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ("style mull { shape dot }", "unknown name `mull`"),
        ("style mul { shape blob }", "unknown shape `blob`"),
        ("style mul { colour puce }", "unknown colour `puce`"),
        ("style mul { folded }", "`mul` is a generator, which takes no `folded`"),
        ("style mul { colour red  color blue }", "`color` is given twice"),
        (f'style mul {{ label "{"x" * 401}" }}', "at most 400 characters"),
    ],
)
def test_a_bad_style_is_refused_at_its_place(style, message):
    with pytest.raises(cd.InputError, match=message) as caught:
        cd.loads(f"type X  gen mul : X -> X\n{style}")
    assert caught.value.place.line == 2


def test_the_new_words_are_still_names():
    text = "type style  gen label, shape, folded : style -> style  style label, style { shape dot }"
    assert cd.loads(text + " theorem colour : label ; folded = label ; folded").check()


LABELS = [
    *tex_labels.MACROS.values(),
    *(r"\input{x} \end{tikzpicture}", "50% $x #1 &~", "a_b_c^d^e", "_^{}", "x'^2", "{" * 30 + "}" * 30, ""),
    *(
        r"\mathbb{R}^\mathcal{C}",
        r"\hat{\theta}_{\mathrm{ML}}",
        r"\vec v\bar{血}",
        "</text><b>",
        "é_é",
        "^^41",
    ),
]


def labelled(labels):
    lines = [
        f'gen g{n} : X -> X  style g{n} {{ label "{text}" shape {SHAPES[n % 4]} colour {COLOURS[n % 11]} }}'
        for n, text in enumerate(labels)
    ]
    return cd.loads("\n".join(["type X", *lines])).draw(" * ".join(f"g{n}" for n in range(len(labels))))


def test_a_label_stays_text_in_svg():
    assert "</text><b>" in ["".join(text.itertext()) for text in fromstring(labelled(LABELS).svg())]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_tikz_compiles_and_the_document_can_override_its_styles(tmp_path):
    pictures = [labelled(LABELS), THEORY.draw("inside"), THEORY.draw("comb(G)"), THEORY.draw("G")]
    names = ["box", "wire", "copy", "matched", "comb", "variable", "arrow", "label"]
    overrides = "".join(rf"\tikzset{{cd {n}/.style={{/utils/exec=\typeout{{own {n}.}}}}}}" for n in names)
    body = "\n".join(figure.to_bytes(".tikz").decode() for figure in pictures)
    document = (
        rf"\documentclass{{article}}\usepackage{{tikz}}{overrides}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "all.tex").write_text(document, encoding="utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "-draftmode", "all"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0, run.stdout[-800:]
    assert [name for name in names if f"own {name}.".encode() not in run.stdout] == []


def test_a_let_that_an_instance_gives_can_be_folded():
    theory = cd.loads("""theory T { type A  gen k : A -> A  let twice = k ; k }
        type X  gen f : X -> X  use T as I { type A = X  let k = f }  style I.twice { label "f^2" }""")
    assert said(theory.draw("I.twice ; f")) == ["X", "X", "f", "f^2"]


def test_a_typed_derivation_is_drawn_with_the_queries_that_it_names():
    theory = cd.loads("""
        dag G { X -> Z -> Y;  X <-> Y }
        axiom overlap : positive(G)
        theorem t : P(Y | do(Z))
          = P(X) * id ; P(Y | X, do(Z))   by product
          = P(X) * id ; P(Y | X, Z)   by rule2
        theorem set : P(Y | do(X = on)) = P(Y | do(X = on))
    """)
    boxes = [text for text in said(theory.draw("t")) if "(" in text or "|" in text]
    assert boxes == ["P(X)", "P(X)", "P(Y | X, Z)", "P(Y | do(Z))", "P(Y | do(Z), X)"]
    assert "P(Y | do(X = on))" in said(theory.draw("set"))
    assert "Y | Z, X↔Y" in said(theory.draw("t", normal=True))
