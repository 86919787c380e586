from itertools import permutations

import pytest

import causaldiagrams as cd
from causaldiagrams.syntax.chyp.writer import as_ctheory
from tests.elaborate.checking import check
from tests.support import OUTSIDE, needs_outside_files

MONOID = """gen m : 2 -> 1 "ffdddd"
gen u : 0 -> 1 "000000" "ffffff"
rule assoc : m * id ; m = id * m ; m
rule unitL : u * id ; m == id
"""


def verdicts(text, path="file.chyp"):
    theory = cd.loads(text, path)
    found = [result.verdict for result in theory.check().results]
    converted = check(as_ctheory(theory.statements[str(path)]))
    assert [result.verdict for result in converted.results] == found and not converted.errors
    return found


@pytest.mark.parametrize(
    "text",
    [
        "rewrite t : id * m ; m = m * id ; m by -assoc = id * m ; m by rule(assoc)  show t",
        "rewrite t : sw * id ; id * sw = sw[1, 2, 0] by refl = sw[1, 2, 0] * id0 by refl()",
        "rewrite t : u * u * id ; m * id ; m = id by simp(unitL)",
        "def copy = u * u  rewrite t : copy ; m = u * u ; m by copy_def",
        "def m2 = id * sw * id ; m * m  let uu = u * u  rewrite t : uu * uu ; m2 = uu by simp(unitL)",
        "def v = u  rewrite t : v * id ; m = id by simp(+nodefs, v_def, unitL)",
        "gen f : 1 -> 1  def v = u ; f  rule r : v ; f = u  rewrite t : u ; f ; f = u by simp(r)",
        "gen m : 2 -> 1  rewrite t : m = m = m ; sw[0]",
        "gen v : 0 -> 1  def v = u  rewrite t : v = u by v_def",
        "gen v : 0 -> 1  let w = v * id  def v = u  rewrite t : w ; m = id by simp(unitL)",
        "gen v : 0 -> 1  let w = v  def w = u  rewrite t : v * id ; m = id by simp(unitL)",
        "def m = sw ; m  rewrite t : m = sw ; m by m_def  rewrite e : u * id ; m = id by simp(unitL)",
        "gen v : 0 -> 1  rule v_def : v = u  rewrite t : v * id ; m = id by simp(unitL)",
        "let w = u * u  gen c : 0 -> 2  def w = c  rewrite t : u * u = c by simp()",
        "gen v : 0 -> 1  gen f : 1 -> 1  rule r : v ; f = v  rewrite a : v ; f = v by simp(r)"
        "  def v = u  rewrite b : u ; f = u by simp(r)",
    ],
)
def test_what_chyp_accepts(text):
    assert set(verdicts(MONOID + text)) == {"proved"}


TYPED = """let cross = sw
gen f : A * B -> C  gen g : A -> C  gen h : B -> None  gen act : u * A -> A  gen e : 0 -> 1
rule r : f = g * h
rule unit : e * id ; act = id
"""


@pytest.mark.parametrize(
    "text",
    [
        "rewrite t : cross ; f = h * g by r",
        "rewrite t : sw[B * A] ; f = sw[B * A][1, 0] ; g * h by r",
        "rewrite t : id * f = id[u] * g * h by r",
        "rewrite t : id * id * id[A] = id * id * (e * id ; act) by -unit",
        "rewrite t : sw ; sw = id * id = id[A] * id[B^2]",
        "gen k : A^7 -> A^7 * u^2  def d = k * id  rewrite t : d = id[A^7] * id ; k * id by simp()",
        "rewrite t : rd[A][2 to 1, 1] ; (e * id ; act) * id = rd[A][2 to 1, 1] by unit",
    ],
)
def test_typed_wires(text):
    assert set(verdicts(TYPED + text)) == {"proved"}


def test_types_tell_wires_apart():
    assert "proved" not in verdicts(TYPED + "rewrite t : sw[A * A] = id * id")


def test_each_typed_permutation_is_converted():
    text = "gen a : 0 -> A  gen b : 0 -> B  gen c : 0 -> C  gen d : 0 -> 1\n"
    for number, order in enumerate(permutations(range(4))):
        permuted = " * ".join("abcd"[source] for source in order)
        text += f"rewrite t{number} : a * b * c * d ; sw{list(order)} = {permuted}\n"
    assert verdicts(text) == ["proved"] * 24


def test_a_module_defines_the_generator_that_it_is_given(tmp_path):
    (tmp_path / "pair.chyp").write_text("gen u : 0 -> 1  def pair = u * u")
    text = (
        "gen e : 0 -> 1  gen p : 0 -> 2  import pair as P(u = e, pair = p)  rewrite t : p = e * e by simp()"
    )
    assert verdicts(text, tmp_path / "main.chyp") == ["proved"]


def test_nodefs_unfolds_nothing():
    assert verdicts(MONOID + "def v = u  rewrite t : v * id ; m = id by simp(+nodefs, unitL)") == ["unproved"]


def test_a_failed_lemma_cannot_be_cited():
    assert "proved" not in verdicts(MONOID + "rewrite bad : sw ; m = m  rewrite t : m = sw ; m by -bad")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rewrite t : m = m by smip()", "unknown tactic"),
        ("def v = u  def v = u", "already declared"),
        ("def m = u", "different types"),
        ("gen m : A * A -> A", "already a term W * W -> W"),
        ("gen f : 1 -> A^2  gen g : A * A -> 0  let a = f ; g", "do not compose"),
        ("gen f : W -> W  let a = u ; f", "do not compose"),
        ("let a = sw[A * B * C]", "needs 2 types"),
        ("let a = rd[3 to 1, 1]", "equal totals"),
        ("theorem t : m = m", "`theorem` is not supported"),
        ("gen m : 1 -> 1", "already a term 2 -> 1"),
        ("rule r : m <= sw ; m", "one-way"),
        ("rewrite t : m ~> m", "one-way"),
        ("let a = sw[0, 2]", "each of 0, 1, 2"),
        ("let a = m ; m", "do not compose"),
        ("show nothing", "unknown rule"),
        ("gen big : 999999999 -> 1", "limit"),
        ("import file", "cycle"),
        ("let a = m ;", "unfinished"),
    ],
)
def test_what_is_refused(text, words):
    (error,) = check(MONOID + text, "file.chyp").errors
    assert words in error.message
    assert error.place.line == 5


def test_imports_into_name_spaces_are_checked(tmp_path):
    (tmp_path / "monoid.chyp").write_text(MONOID + "rewrite bad : sw ; m = m")
    text = """gen plus : 2 -> 1  import monoid as A  import monoid as B(m = sw ; plus)
        rewrite t : A.u * B.u * id ; id * sw ; id * plus ; A.m = id by simp(A.unitL, B.unitL)"""
    assert [verdict == "proved" for verdict in verdicts(text, tmp_path / "main.chyp")] == [False, False, True]


def test_a_ctheory_file_imports_a_chyp_file(tmp_path):
    (tmp_path / "monoid.chyp").write_text(MONOID)
    assert check('import "monoid.chyp"  theorem t : u * u ; m = u by unitL', tmp_path / "main.ctheory").ok


@needs_outside_files
@pytest.mark.parametrize("name", ["frobenius", "hopf", "smc", "ssfa"])
def test_chyps_own_examples(name):
    path = OUTSIDE / "chyp" / f"{name}.chyp"
    assert set(verdicts(path.read_text(encoding="utf-8"), path)) == {"proved"}
