import re
import unicodedata
from random import Random

import pytest

import causaldiagrams as cd
from causaldiagrams.syntax.parser import parse_file
from causaldiagrams.views.text import show_error
from tests.elaborate.checking import check, only_error, verdicts
from tests.support import CASES, seeds

BASE = "type X, Y\ngen f : X -> Y\n"


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("gen g : Y ->", 13, "unfinished"),
        ("axoim a : f = f", 1, "did you mean `axiom`"),
        ("types Z", 1, "did you mean `type`"),
        ("let a = f ; id ∘ id", 16, "needs brackets"),
        ("dag G { A, B -> C }", 10, "braces"),
        ("dag G { latent U V }", 18, "`;` or a new line"),
        ("dag G { smoking status -> C }", 17, "backticks"),
        ("dag G { latent -> C }", 16, "backticks"),
        ("dag G { A -> B -> C -> A }", 5, "A -> B -> C -> A"),
        ("gen id : X -> X", 5, "backticks"),
        ("assert seperated(X ; Y)", 24, "did you mean `separated`"),
        ("model M { X : {1st} }", 16, "backticks"),
        ("let a = `f", 9, "not closed"),
        ("let a = diagram (x : X) { return E(x) }", 39, "backticks"),
        ("let a = f \x00", 11, "U+0000"),
        ("theorem t : f == f", 16, "one `=`"),
        ("dag G { A -- B }", 11, "the arrows are"),
        ("dag G { A [exposure] }", 11, "dagitty"),
        ('dag G { "a b" -> C }', 9, "not in quotes"),
        ("dag { A -> B }", 5, "needs a name"),
        ("import 'a.ctheory'", 8, "put the path in double quotes"),
        ("// a remark", 1, "starts with `#`"),
        ("assert separated(X, Y | Z)", 23, "parts the two sides"),
        ("eval P(Y | do(X) = x)", 18, "goes inside"),
        ("eval P(Y | X = 65+)", 18, "backticks"),
        ("eval P(Y | X == x)", 15, "an outcome is given with one `=`"),
        ("assert 1 = 1 in M within 0.1", 19, "comes before `in`"),
        ("assert 1 = 0,5", 13, "with a point"),
        ("assert 1 = 50%", 14, "from 0 to 1"),
        ("gen p : -> X", 9, "no wires"),
        ("gen p : I -> X", 9, "no wires"),
        ("gen p : X, X -> X", 10, "joined by `*`"),
        ("let a = f >> f", 11, "`;` composes"),
        ("gen p : X -> X;", 15, "does not end in `;`"),
        ("let a = f;", 11, "does not end in `;`"),
        ("lemma t : f = f", 1, "`theorem`"),
        ("}", 1, "closes nothing"),
        ("theory T { type Z", 8, "no closing"),
    ],
)
def test_an_error_has_its_place_and_cause(line, column, words):
    error = only_error(BASE + line)
    assert (error.place.line, error.place.column) == (3, column)
    assert words in str(error)


def test_the_caret_is_under_the_fault_even_after_wide_letters():
    report = check("type 血圧\ngen f : 血圧 -> Z")
    *_, line, caret = show_error(report.errors[0], report.sources).splitlines()
    assert line.endswith("gen f : 血圧 -> Z")
    assert caret.index("^") == line.index("Z") + 2


def test_checking_goes_on_with_what_does_not_depend_on_the_bad_statement():
    report = check(
        BASE
        + """gen g : Y ->
theorem uses_g : g = g
let k = f ;
theorem first : f = f
theory T {
  let bad = f * * f
  theorem inside : f = f
}
dag G { A -> B
theorem uses_dag : [B] = [B]
model M { X : {a, b
  f = ?
}
assert f = f in M
theorem last : f = f"""
    )
    assert [error.place.line for error in report.errors] == [3, 5, 8, 11, 14]
    assert [result.name for result in report.results] == ["first", "inside", "last"]


@pytest.mark.parametrize(
    "bad", ["axiom a : f = ", "axiom a : f = gg", "axoim a : f = g", 'import "missing.ctheory"']
)
def test_nothing_is_refuted_after_an_error_that_may_hide_an_axiom(bad):
    report = check(f"{BASE}gen g : X -> Y\n{bad}\nrefute r : f = g\ntheorem t : f = g")
    assert [result.verdict for result in report.results] == ["unproved", "unproved"]


def test_keywords_are_names_where_they_could_not_stand():
    text = """
        dag G { type -> weight -> model
                {in, by} -> E -> I;  id -> P }
        model M of G { weight : {not, if}  [type] = flip()  [weight | type] = { _ -> not }
          [model | weight] = flip(0.1)  [in] = flip()  [by] = flip()  [E | in, by] = in or by
          [I | E] = E  [id] = flip()  [P | id] = id }
        assert P(E = true | weight = not, do(type = true)) = 3/4
        assert [id, P] = [1/2, 0, 0, 1/2]"""
    assert verdicts(text) == ["holds", "holds"]


def test_text_pasted_from_a_paper_or_saved_on_windows():
    clean = (
        "dag G { Âge -> Y' }\nmodel M of G { Âge : {-1, 1}  [Âge] = [0.25, 0.75]  [Y' | Âge] = Âge == -1 }\n"
    )
    clean += "assert [Y' || Âge] * id(()) = [[0, 1], [1, 0]]\nassert E(Âge) - 1 = -5e-1"
    pasted = clean.replace("->", "→").replace("-", "−").replace("||", "‖").replace("*", "⊗").replace("'", "′")
    pasted = "\ufeff" + unicodedata.normalize("NFD", pasted).replace(" ", "\xa0").replace("\n", "\r\n")
    assert verdicts(pasted) == verdicts(clean) == ["holds", "holds"]


def test_backticks_keep_their_text():
    assert cd.loads("type `a − b`, `x # y`, `q``r`").term("id(`a − b` * `x # y` * `q``r`)").dom == (
        "a − b",
        "x # y",
        "q`r",
    )


@pytest.mark.parametrize("name", ["रक्तचाप", "ضَغط", "ความดัน", "давление", "age.group", "_x'", "x₁"])
def test_names_of_any_script(name):
    assert str(cd.loads(f"type {name}").term("id")) == f"id({name})"


@pytest.mark.parametrize("name", ["ខ្មែរ", "မြန်မာ", "བོད", "ນ້ຳ", "ދިވެހި", "x\u20d7", "می\u200cخواهم"])
def test_names_with_combining_marks(name):
    assert cd.loads(f"type {name}").term("id").dom == (name,)


def test_a_state_in_rel_is_a_set():
    text = """type X  gen p : () -> X  gen q : () -> X × X
        model M in Rel { X : {a, b, c}  p = {a, c}  q = {(a, b), (c, c)} }
        assert p = [1, 0, 1]
        assert q = [0, 1, 0, 0, 0, 0, 0, 0, 1]"""
    assert verdicts(text) == ["holds", "holds"]
    assert "only in Rel" in only_error(text.replace(" in Rel", "")).message


@pytest.mark.parametrize("row", ["a, `b c`, 1, _   -> [0.5, 0.5]", "_, `_`, 07, x_1 -> [1,0 ]"])
def test_a_row_read_as_one_token_is_the_row_read_word_by_word(row):
    def read(text):
        (located,) = parse_file(f"model M {{ f = {{ {text} }} }}", "file").statements
        ((patterns, weights),) = located.statement.entries[0].value.rows
        return patterns, weights

    (patterns, weights), (slow_patterns, slow_weights) = read(row), read(row.replace(" ->", "\t->"))
    assert (patterns, weights) == (slow_patterns, slow_weights)


def test_a_mutated_file_gives_results_or_located_errors(monkeypatch):
    monkeypatch.setattr("causaldiagrams.base.limits.SEARCH_WORK", 5_000)
    monkeypatch.setattr("causaldiagrams.base.limits.COUNTERMODEL_WORK", 1_000)
    texts = {path: path.read_text(encoding="utf-8") for path in sorted(CASES.glob("*.ctheory"))}
    for rng in map(Random, seeds(30)):
        path = rng.choice(list(texts))
        tokens = re.findall(r"\s+|\w+|.", texts[path].replace(" by auto", ""))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(tokens))
            tokens[at : at + rng.randint(0, 2)] = rng.choices(tokens, k=rng.randint(0, 2))
        report = check("".join(tokens), path)
        assert all(error.place and error.place.line >= 1 and error.message for error in report.errors)
        assert report.results or report.errors
        assert repr(report).endswith(("ok", "error", "errors", "refuted", "unproved", "false", "undecided"))
