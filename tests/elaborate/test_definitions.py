"""Definitions with parameters, powers, the `let`s of an instance, and the library's import."""

import pytest

from tests.elaborate.checking import check, only_error, verdicts

BASE = """type X, Y
stochastic gen p : () -> X
stochastic gen f : X -> Y
gen k : X -> X
gen c : () -> ()
let graph(h) = copy ; id * h
let twice(h) = h ; h
"""


@pytest.mark.parametrize(
    "equation",
    [
        "graph(f) = copy ; id * f",
        "graph(k) * graph(f) = (copy ; id * k) * (copy ; id * f)",
        "p ; graph(k ; f) = diagram () { x = p()  return graph((k) ; f)(x) }",
        "graph(graph(id)) = diagram (x : X) { return x, x, x }",
        "twice(swap) * twice(id) = id(X * Y * Y)",
        "twice(twice(k)) = k^4",
        "k^0 = id",
        "k^1 * k^2 = k * (k ; k)",
        "(swap ; k * id)^2 = k * k",
        "swap^3 = swap(X, X)",
        "c^2 = c * c",
        "id(X^0) = id(())",
        "id((X * Y)^2 * X) = id(X * Y * X * Y * X)",
    ],
)
def test_it_means_what_is_written_out(equation):
    assert verdicts(f"{BASE}theorem t : {equation}") == ["proved"]


def test_each_use_of_a_parameter_is_a_box_of_its_own():
    assert verdicts(f"{BASE}let both(s) = s * s\ntheorem t : both(p) = p ; copy") == ["refuted"]


def test_a_body_keeps_the_scope_of_its_let():
    text = "dag G { A -> B }\nlet after(h) = [A] ; h\ndag H { A -> B }\ntheorem t : after(id) = G[A]"
    assert verdicts(text) == ["proved"]
    assert verdicts(f"{BASE}let shadow(k) = k ; k\ntheorem t : shadow(id(Y)) = id") == ["proved"]


def test_scalars_keep_their_powers():
    text = "dag G { A }\nmodel M of G { [A] = flip(0.5) }\nlet square(v) = v^2\n"
    assert verdicts(text + "assert square(P(A = true)) = 2^-2\nassert P(A = true)^0 = 1") == ["holds"] * 2


def test_a_call_and_a_bracket_on_the_next_line_are_still_two_lines():
    text = "type X\ngen k : X -> X\ngen e : X -> ()\n"
    lines = "diagram (x : X) { e(x)\n(k ; e)(x) } = diagram (x : X) { e(x)(k ; e)(x) }"
    assert verdicts(f"{text}theorem t : {lines}") == ["proved"]


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("let a = graph", 9, "takes 1 term, but is given none"),
        ("let a = graph(f, k)", 9, "but is given 2"),
        ("let a = k ; twice(f)", 13, "in this use of `twice`: these do not compose"),
        ("let a = grahp(f)", 9, "did you mean `graph`"),
        ("let a(h, h) = h", 10, "listed twice"),
        ("let a(h) = h ; a(h)", 16, "unknown generator or `let` `a`"),
        ("let a(h) = diagram (z : Z) { return h(z) }", 25, "unknown type `Z`"),
        ("let a = f^2", 9, "gives what it takes"),
        ("let a = k^-1", 11, "whole number"),
        ("let a = k^1.5", 11, "whole number"),
        ("let a = k^1e9", 11, "the limit is"),
        ("type A = X^1.5", 11, "whole number"),
        ("type A = X^999999999999", 11, "past the limit"),
        ('import "std/monoid_s"', 8, "did you mean `std/monoids`"),
    ],
)
def test_an_error_has_its_place_and_cause(line, column, words):
    error = only_error(BASE + line)
    assert (error.place.line, error.place.column) == (8, column)
    assert words in str(error)


def test_definitions_that_double_are_refused(monkeypatch):
    monkeypatch.setattr("causaldiagrams.base.limits.UNFOLDINGS", 1_000)
    doubling = "".join(f"let d{n + 1}(h) = d{n}(h) ; d{n}(h)\n" for n in range(40))
    assert "limit" in only_error(f"{BASE}let d0(h) = h\n{doubling}let a = d40(id(X))").message
    assert "limit" in only_error(f"{BASE}let a = {'twice(' * 40}k{')' * 40}").message


def test_deep_definitions_do_not_recurse():
    chain = "".join(f"let d{n + 1}(h) = d{n}(h)\n" for n in range(1500))
    assert verdicts(f"{BASE}let d0(h) = h\n{chain}theorem t : d1500(k) = k") == ["proved"]


THEORY = """theory T {
  type A
  stochastic gen s : A -> A
  stochastic gen q : () -> A
  let again = s ; s
  let around(h) = again ; h ; id(A) ; s
  let back = diagram () { a = q()  return a given s(a) }
}
use T as I { type A = X * X  let s = swap  let q = p * p }
"""


@pytest.mark.parametrize(
    "equation",
    [
        "I.again = id(X * X)",
        "I.around(k * id) = k * id ; swap",
        "I.back = diagram () { a, b = p(), p()  return a, b given b, a }",
    ],
)
def test_an_instance_gains_the_lets(equation):
    assert verdicts(f"{BASE}{THEORY}theorem t : {equation}") == ["holds", "proved"]


def test_a_name_of_the_file_hides_a_let_of_an_instance():
    assert verdicts(f"{BASE}{THEORY}let I.again = k\ntheorem t : I.again = k") == ["holds", "proved"]


@pytest.mark.parametrize(
    "equation",
    [
        "wide(f * k) = copy(X * X) ; id(X * X) * f * k",
        "wide(p) = p",
        "wide(id) = copy(Y)",
        "keep(f * k) = wide(f * k)",
        "typed(f) = id(X) * f",
        "W.after(f * f) = discard(X * X) ; p",
    ],
)
def test_a_parameter_stands_for_the_type_that_its_term_takes(equation):
    definitions = """let wide(h) = copy(h) ; id(h) * h
    let keep(h) = diagram (x : h) { return x, h(x) }
    let typed(X) = id(X) * X
    theory Wide { type A  gen a : () -> A  let after(h) = discard(h) ; a }
    use Wide as W { type A = X  let a = p }
    """
    assert verdicts(f"{BASE}{definitions}theorem t : {equation}") == ["holds", "proved"]


def test_a_theorem_of_the_library_is_proved_only_if_it_is_cited(tmp_path, monkeypatch):
    (tmp_path / "std").mkdir()
    (tmp_path / "std" / "bad.ctheory").write_text("type X\ngen k : X -> X\ntheorem wrong : k ; k = k")
    monkeypatch.setattr("causaldiagrams.elaborate.library.FOLDER", tmp_path / "std")
    assert verdicts('import "std/bad"') == []
    assert verdicts('import "std/bad"\ntheorem t : k^3 = k^2 by wrong') == ["refuted"]


@pytest.mark.parametrize("path", ["std/monoids.ctheory", "std/monoids"])
def test_a_file_of_the_user_comes_before_the_library(tmp_path, path):
    (tmp_path / "std").mkdir()
    (tmp_path / path).write_text("type Mine\ntheorem t : id(Mine) = id")
    report = check(f'import "{path}"', tmp_path / "main.ctheory")
    assert report.ok and [result.name for result in report.results] == ["t"]
