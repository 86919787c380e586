"""Definitions, postulates, cited instances and the library, in the editor."""

import pytest

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.completion import completions
from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.editor.hover import notes

TEXT = """import "std/monoids"
type X, Y
stochastic gen p, q : () -> X
stochastic gen f, g : X -> Y
let graph(h) = copy ; id * h
theory Cancel {
  stochastic gen u, v : X -> Y
  axiom mean : p ; u = p ; v
  postulate same : u = v
  theorem joint : graph(u) = copy ; id * v by same
}
axiom mine : p ; f = p ; g
theorem t : graph(f) = graph(g) by Cancel.joint(u = f, v = g)
refute r : p = q
"""


def read(tmp_path, text, earlier=None):
    path = str(tmp_path.resolve() / "a.ctheory")
    analysis = Analysis(path, {path: text}, earlier)
    for check in analysis.checks:
        if not analysis.verdict(check):
            analysis.settle(check)
    return analysis


def verdicts(analysis):
    results = (analysis.verdict(check).result for check in analysis.checks)
    return {result.name: (result.verdict, result.axioms) for result in results}


def cursor_after(tmp_path, text, words):
    lines = text[: text.index(words) + len(words)].split("\n")
    analysis = read(tmp_path, text)
    return Cursor(analysis, Place(analysis.path, len(lines), len(lines[-1]) + 1))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mine : p ; f = p ; g", "mine : q ; f = q ; g"),
        ("mean : p ; u = p ; v", "mean : q ; u = q ; v"),
        ("postulate same", "axiom same"),
        ("same : u = v", "same : u = u"),
        ("id * h\n", "h * id\n"),
        ("Cancel", "Other"),
    ],
)
def test_an_edit_gives_the_verdicts_of_a_fresh_check(tmp_path, monkeypatch, old, new):
    monkeypatch.setattr("causaldiagrams.base.limits.SEARCH_WORK", 5_000)
    before, edited = read(tmp_path, TEXT), TEXT.replace(old, new)
    assert list(verdicts(before)) == ["joint", "t", "r"]
    after = read(tmp_path, edited, before)
    assert verdicts(before) != verdicts(after) == verdicts(read(tmp_path, edited))


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("theorem t : gra", "let graph(h)"),
        ("theorem t : graph(", "graph(f) : X -> X * Y"),
        ("id * h", "parameter h"),
        ("by Cancel.jo", "theorem Cancel.joint :"),
        ("Cancel.joint(u", "stochastic gen u : X -> Y"),
        ("by sam", "postulate same : u = v"),
    ],
)
def test_hover(tmp_path, words, shown):
    cursor = cursor_after(tmp_path, TEXT, words)
    if words.endswith("("):
        cursor = Cursor(cursor.analysis, cursor.place._replace(column=cursor.place.column + 2))
    assert notes(cursor)[0].text.startswith(shown)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("let twice(h) = h ; ", "h"),
        ("let a = ", "graph"),
        ("theorem s : f = g by ", "Cancel.same"),
        ("theorem s : f = g by Cancel.same(u = f, ", "v"),
        ("theorem s : f = g by Cancel.same(u = ", "f"),
        ("theory T {\n", "postulate"),
        ("theory T {\npostulate a : ", "f"),
        ("use Monoid { type M = ()  let mul = id(())  let one = id(()) }\nlet a = ", "Monoid.mul3"),
        ("assert ", "full"),
    ],
)
def test_completion(tmp_path, typed, offered):
    cursor = cursor_after(tmp_path, TEXT + typed, "p = q\n" + typed)
    assert offered in [completion.text for completion in completions(cursor)]


def test_an_instance_that_lists_nothing_follows_an_edit_to_its_hypothesis(tmp_path):
    text = 'import "std/monoids"\ntype M\ngen mul : M * M -> M\ngen one : () -> M\n'
    text += "axiom unit : one * id ; mul = id\ntheorem t : one * one ; mul = one by Monoid.one_squared"
    before = read(tmp_path, text)
    after = read(tmp_path, text.replace("one * id ; mul = id", "swap ; mul = mul"), before)
    assert (verdicts(before)["t"][0], verdicts(after)["t"][0]) == ("proved", "refuted")
