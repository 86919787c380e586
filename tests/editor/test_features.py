import re
from base64 import b64decode
from xml.etree.ElementTree import fromstring

import pytest
from lsprotocol import types as lsp

import causaldiagrams as cd
from causaldiagrams.elaborate.proofs.builtin_tactics import TACTIC_NAMES
from tests.editor.editor import applied, covered, marked
from tests.support import CASES

FILE = """type X, Y
gen f : X -> Y
gen m : X * X -> X
axiom f : m * id ; m = id * m ; m
let twice = copy ; m
dag G { T -> B -> R;  T -> R }
dag H { B -> T -> `all done` }
model M of G {
  param p
  T, B : {yes, no}  R : {good, bad}
  [T] = [0.25, 0.75]  [B | T] = [[1, 0], [0, 1]]  [R | T, B] = good
}
instrument Look { a = [1, 0]  b = [0, 1] }
theory Monoid { type A  gen op : A * A -> A  axiom comm : swap ; op = op }
"""


def opened(editor, path, line):
    text, position = marked(FILE + line)
    editor.write(path, text)
    return text, position


@pytest.mark.parametrize(
    ("line", "words", "drawn"),
    [
        ("let a = $f", "gen f : X -> Y", "f"),
        ("let a = twice$ ; f", "let twice : X -> X", "m"),
        ("theorem t : m * id ; m = id * m ; m by $f", "axiom f : m * id", "m"),
        ("theorem $t : m * id ; m = id * m ; m by f", "proved, and rests on f", "m"),
        ("theorem t : copy ; m $; f = twice ; f", "X -> Y", "f"),
        ("let a = m ; (twice $; f)", "(twice ; f) : X -> Y", "f"),
        ("let a = G[R |$| T]", "G[R || T] : T -> R", "B"),
        ("theorem t in G : [$R || T] = [R || T]", "[R || T] : T -> R", "B"),
        ("let a = $comb(H)", "comb(H) : B * T", "T"),
        ("let a = $copy(X * Y)", "X * Y -> X * Y * X * Y", "Y"),
        ("let a = diagram (x : X) { y = f(x)  return $y, x }", "wire y : Y", None),
        ("let a = $diagram (x : X) { y = f(x)  return y, x }", ": X -> Y * X", "f"),
        ("assert separated(T ; R | B) in $H", "dag H : 3 variables", "all done"),
        ("$eval P(B = no) in M", "3/4", None),
        ("eval P($B | T) in M", "P(B | T) : T -> B", None),
        ("$identify P(R | do(T)) in G", "P(R | T)", None),
        ("identify P(R | do(T)) from P(T, B), P($R | do(B)) in G", "P(R | do(B)) : B -> R", None),
        ("$identify P(B | do(T)) from P(B, R | do(T)) in G", "P(B | do(T))", None),
        ("refute $r : twice = id(X)", "model Counter", "m"),
    ],
)
def test_hover(editor, path, line, words, drawn):
    _, position = opened(editor, path, line)
    editor.diagnostics(path)
    text, *pictures = re.split(r"!\[picture\]\(data:image/svg\+xml;base64,", editor.hover(path, position))
    assert words in text
    labels = ["".join(fromstring(b64decode(picture.rstrip(")\n"))).itertext()) for picture in pictures]
    assert drawn in labels[0] if drawn else not labels


def words_at(editor, path, line):
    return editor.hover(path, opened(editor, path, line)[1]) or ""


@pytest.mark.parametrize("tactic", [*TACTIC_NAMES, "auto", "simp(f)"])
def test_hover_says_what_each_tactic_does(editor, path, tactic):
    assert re.search(
        rf"(?m)^{tactic[:4]}\w* \w+s ", words_at(editor, path, f"theorem t : m = m by ${tactic}")
    )


def test_hover_tells_a_word_from_a_name_that_is_spelt_alike(editor, path):
    assert "significance" in words_at(editor, path, "assert independent(T ; B) $level 0.05 in M")
    assert "significance" not in words_at(editor, path, "gen level : X -> X  let a = $level")
    own = words_at(editor, path, "axiom rule1 : m = m  theorem t : m = m by $rule1")
    assert "axiom rule1" in own and "do-calculus" not in own


def test_hover_has_nothing_to_say_of_a_comment(editor, path):
    assert editor.hover(path, opened(editor, path, "let a = f # $f")[1]) is None


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("let a = $f", "gen $f"),
        ("theorem t : m = m by simp(-$f)", "axiom $f"),
        ("gen g : $Y -> X", "X, $Y"),
        ("eval P($R | do(T)) in M", "B -> $R"),
        ("let a = H[$T | B]", "B -> $T"),
        ("identify P(`all $done` | do(T))", "T -> $`all"),
        ("identify P(R | do(T)) from P($R | do(B)) in G", "B -> $R"),
        ("eval P(R = $bad) in M", "good, $bad"),
        ("eval 1 - $p in M", "param $p"),
        ("eval probe(R : $Look) in M", "instrument $Look"),
        ("model N = $M with { [T] = yes }", "model $M"),
        ("let a = diagram (x : X) { u, f = copy(x)  return m(u, $f) }", "u, $f"),
        ("let a = diagram (x : X) { return x } ; diagram (z, x : X) { return $x }", "z, $x"),
        ("use Monoid { type A = X  let op = m  axiom $comm }", "axiom $comm :"),
        ("theorem half : $twice ; ", "let $twice"),
    ],
)
def test_definition(editor, path, line, target):
    text, position = opened(editor, path, line)
    _, expected = marked(text.replace(target.replace("$", ""), target, 1))
    assert editor.definition(path, position).range.start == expected


def test_definition_across_imports(editor, path):
    library, text = path.parent / "library.ctheory", "type 𝒳\ngen e\u0301, step : 𝒳 -> 𝒳\n"
    library.write_text(text, encoding="utf-8")
    editor.write(path, 'import "library.ctheory"\nlet a = step\n')
    found = editor.definition(path, lsp.Position(1, 9))
    assert (found.uri, covered(text, found.range)) == (library.as_uri(), "step")
    assert editor.definition(path, lsp.Position(0, 10)).uri == library.as_uri()


@pytest.mark.parametrize(
    ("line", "offered", "withheld"),
    [
        ("$", "theorem|model", "twice|X"),
        ("theo$", "theorem|theory", "twice"),
        ("deterministic $", "gen|dag", "theorem"),
        ("gen g : X * $", "X|Y|T", "twice|G"),
        ("let a = tw$", "twice|m|copy|G[B | T]", "X|op|a|theorem"),
        ("theorem t in G : $", "[B | T]|twice|P", "E|H[T | B]"),
        ("theorem t : m = m by $", "f|simp|auto", "m|t|comm"),
        ("theorem t : m = m by simp(f, $", "f", "m|auto"),
        ("theorem t : m = m $", "by", "m|theorem"),
        ("let a = id($", "X", "m"),
        ("let a = [R || $", "T|`all done`", "m"),
        ("let a = diagram (x : X) { y = f(x)  return m($", "x|y|twice", "p|theorem"),
        ("assert $", "separated|not|P", "theorem"),
        ("assert P(R = $", "good|bad", "yes|m"),
        ("eval P(R[T = $", "yes|no", "good"),
        ("eval P(R | do(T)) in $", "M", "m|Look"),
        ("identify P(R | do(T)) $", "from|in", "by|m"),
        ("identify P(R | do(T)) from $", "P", "theorem|Look"),
        ("identify P(R | do(T)) from P(T), P(R | do($", "T|B", "m|G"),
        ("identify P(R | do(T)) from P(T, B) in $", "G|H", "m"),
        ("assert identifiable(P(R | do(T)) from P($", "T|R", "m"),
        ("model N of G $", "from", "by"),
        ("assert complete($", "Look", "M"),
        ("eval probe(R : $", "Look|observe", "T"),
        ("model N of $", "G|H", "Look"),
        ("model N of G in $", "Stoch|Gauss", "G"),
        ("use $", "Monoid", "G"),
        ("theory U { gen inner : X -> X\n  let a = $\n}", "inner|m", "op"),
        ("let a = m # $", "", "m|theorem"),
    ],
)
def test_completion(editor, path, line, offered, withheld):
    labels = {item.label for item in editor.completions(path, opened(editor, path, line)[1])}
    assert labels >= set(filter(None, re.split(r"\|(?! )", offered)))
    assert labels.isdisjoint(re.split(r"\|(?! )", withheld))


def test_a_completion_replaces_what_is_typed(editor, path):
    text, position = opened(editor, path, "eval P(`all d$")
    [item] = [item for item in editor.completions(path, position) if "all" in item.label]
    assert applied(text, [item.text_edit]).endswith("eval P(`all done`")


def test_outline(editor, path):
    editor.write(path, FILE)
    symbols = {symbol.name: symbol for symbol in editor.outline(path)}
    assert list(symbols) == ["X", "Y", "f", "m", "twice", "G", "H", "M", "Look", "Monoid"]
    assert [child.name for child in symbols["Monoid"].children] == ["A", "op", "comm"]
    assert [child.name for child in symbols["G"].children] == ["T", "B", "R"]
    assert covered(FILE, symbols["Monoid"].range) == FILE.splitlines()[-1]
    assert covered(FILE, symbols["M"].range).endswith("good\n}")


def after_actions(editor, path, text, position):
    editor.write(path, text)
    return [applied(text, *action.edit.changes.values()) for action in editor.actions(path, position)]


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("theorem t : m * id ; m = $? by f", 1),
        ("theorem t : m * id * id ; m * id ; m\n  = ? by $f  # either", 2),
        ("$theorem t : m * id * id ; m * id ; m\n  = ? by simp(f)", 1),
        ("theorem t in G : [R || T] = $?", 1),
        ("theorem t : H[`all done` || B] = ?$", 1),
        ("theorem t : twice = copy ; swap ; m by $auto(f)", 1),
    ],
)
def test_each_action_leaves_a_file_that_checks(editor, path, line, count):
    edited = after_actions(editor, path, *marked(FILE + line))
    assert len(set(edited)) == count
    for text in edited:
        assert cd.loads(text).check().ok
        assert "auto" not in text


def test_every_search_in_a_file_can_be_spelt_out(editor, path):
    text = (CASES / "groups.ctheory").read_text()
    while "by auto" in text:
        [text] = after_actions(editor, path, *marked(text.replace("by auto", "$by auto", 1)))
    assert cd.loads(text).check().ok


def test_a_failed_search_offers_nothing(editor, path):
    assert after_actions(editor, path, *marked(FILE + "theorem t : twice = id(X) by $auto")) == []
