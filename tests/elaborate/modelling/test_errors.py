"""Each bad model is refused at the place that `»` marks, in words that name the cause."""

import pytest

from causaldiagrams import loads
from causaldiagrams.base.errors import InputError

PRELUDE = """dag G { A -> B }  type X  type XX = X * X  gen f : X -> X  gen m : X * X -> X  let g = f ; f
model Base of G { A : {lo, hi}  [A] = [0.5, 0.5]  [B | A] = A == hi }
"""


def of_g(entries, category=""):
    return f"model M of G {category} {{ A, B : {{lo, hi}}  [A] = lo  {entries} }}"


def in_gauss(value):
    return f"model M of G in Gauss {{ param p  [A] = normal(0, 1)  [B | A] = {value} }}"


BAD_MODELS = [
    ("model M in »Stock { }", "did you mean `Stoch`"),
    ("model M in »G { }", "write `of G`"),
    ("model »M of G { [A] = true }", "no value to the mechanism `[B | A]`"),
    ("model M of G { »A = flip() }", "its mechanism is `[A]`"),
    ("model M { »g = [[1]] }", "is an abbreviation"),
    ("model M { »XX : 2 }", "stands for 2 wires"),
    ("model M { X : 2  »X : 3 }", "already listed"),
    ("model M { X : {1, »1.0} }", "listed twice"),
    ("model M { X : »2.5 }", "whole number"),
    ("model M { X : »1e9 }", "the limit is"),
    ("model M { param p, »p }", "already a parameter"),
    ("model M { f = X  »f = X }", "already has a value"),
    ("model M { f = »[[1, 0], [0, 1]] }", "takes no weights by position"),
    ("model M { f = { _ -> »[1, 0] } }", "takes no weights by position"),
    ("model M { f = { »yes -> true } }", "not listed, so they are false and true"),
    ("model M { m = »X }", "several inputs of type `X`"),
    ("model M { X : 2  m = »[[1, 0, 0, 1], [0, 1, 1, 0]] }", "looks transposed"),
    ("model M in Set { X : 2  f = [[1, 0], »[0.5, 0.5]] }", "must be a function"),
    ("model M in Stoch { X : 2  f = [»[1, 1], [0, 1]] }", "sums to 2"),
    (of_g("»[B] = lo"), "write `[B | A] = ...`"),
    (of_g("[B | A, »A] = lo"), "listed twice"),
    (of_g("[B | »a] = lo"), "did you mean `A`"),
    (of_g("[B | A] = [[1, 0], »[0.5, 0.4]]"), "for A = hi sums to 0.9"),
    (of_g("[B | A] = { hi -> lo  »lo -> [0.5, 0.4] }"), "for A = lo sums to 0.9"),
    (of_g("[B | A] = [[1, 0], »[1]]"), "has 1 weight, but `B` has 2 outcomes"),
    (of_g("[B | A] = [[1, 0], »1]"), "expected a row"),
    (of_g("[B | A] = [[1, 0], [2, »-1]]"), "cannot be negative"),
    (of_g("[B | A] = [[1, 0], [1, 1»/0]]"), "divides by zero"),
    (of_g("[B | A] = [[1, 0], [»p, 0]]"), "`param p`"),
    (of_g("[B | A] = »{ lo -> lo }"), "no row for A = hi"),
    (of_g("[B | A] = { »lo, lo -> lo }"), "expected 1 outcome"),
    (of_g("[B | A] = { _ -> »hii }"), "did you mean `hi`"),
    (of_g("[B | A] = { _ -> »{lo, hi} }"), "only in Rel"),
    (of_g("[B | A] = { lo -> lo  »hi -> {} }", "in Rel"), "is empty"),
    (of_g("[B | A] = »flip(0.5)"), "only {false, true} and {0, 1}"),
    (of_g("[B | A] = if »A then lo else hi"), "`A == hi`"),
    (of_g("[B | A] = if A == »high then lo else hi"), "did you mean `hi`"),
    (of_g("[B | A] = if A »== flip() then lo else hi"), "no outcome in common"),
    (of_g("[B | A] = if flip(»1.5) then lo else hi"), "from 0 to 1"),
    (of_g("[B | A] = if flip(»A) then lo else hi"), "`flip` takes numbers"),
    (of_g("[B | A] = A »+ 1"), "`+` takes numbers"),
    (of_g("[B | A] = »normal(0, 1)"), "`in Gauss`"),
    ("model M of G { [A] = »0.3  [B | A] = A }", "write `flip(0.3)`"),
    ("model M of G { B : {A, b}  [A] = true  [B | A] = »A }", "both an input and an outcome of `B`"),
    ("model M of G { A : 3  [A] = 0  B : 2  [B | A] = »A }", "`A` can be `2`"),
    (in_gauss("normal(A »* A, 1)"), "not affine"),
    (in_gauss("1 »/ A"), "not affine"),
    (in_gauss("normal(0, »A)"), "must be a constant"),
    (in_gauss("normal(0, »-1)"), "cannot be negative"),
    (in_gauss("»normal(0)"), "a mean and a standard deviation"),
    (in_gauss("»flip()"), "not a real number"),
    (in_gauss("»[[1]]"), "no table"),
    (in_gauss("2 * »B"), "neither an input"),
    ("model M in Gauss { »X : 2 }", "the real line"),
    ("deterministic gen d : X -> X  model M in Gauss { d = »normal(X, 1) }", "must be a function"),
    ("model M = Base with { »[A | B] = lo }", "cycle: "),
    ("model M = Base with { »A : 3  [A] = 0 }", "which `[B | A]` uses"),
    ("model M = Base with { [B] = »[0.5, 0.5] }", "takes no weights by position"),
    ("model M = »G with { }", "is a DAG"),
    ('model M of G from »"absent.csv"', "absent.csv"),
    ('model M of G from "a.csv" { »[A] = true }', "list only outcomes"),
    ('model M of G from "a.csv" { »X : 2 }', "not a variable of `G`"),
    ('model M from "a.csv" probing(»A : observe)', "needs one"),
    ('model M of G from "a.csv" probing(A : observe, »A : observe)', "listed twice"),
    ('model M of G from "a.csv" probing(A : »Blur)', "unknown instrument"),
    ('model M of G from "a.csv" smoothing »1 probing(A : observe)', "cannot be used with `probing`"),
]

BAD_OTHERS = [
    ("instrument I { a = [1, 0]  »a = [0, 1] }", "listed twice"),
    ("instrument I { a = [[1, 0], »[1]] }", "the first has 2"),
    ("instrument I { a = [»-1, 1]  b = [2, 0] }", "cannot be negative"),
    ("instrument I { a = [1, 1, 1] }  eval probe(B : »I) in Base", "takes 3 arriving values"),
    ("eval probe(A : do(»mid)) in Base", "not an outcome of `A`"),
    ("eval probe(A : observe | »observe) in Base", "one thing at each locus"),
    ("morphism h : Base -> Base { A = »{ lo -> lo } }", "no row for A = hi"),
    ("morphism h : Base -> Base { A = { _ -> »[1, 0] } }", "one outcome"),
    ("morphism h : Base -> Base { »X = { _ -> a } }", "no outcomes to `X`"),
    ("model N of G { [A] = true  [B | A] = A }  morphism »h : Base -> N", "`A` is mapped by name"),
    ("model N = Base with { [B] = true }  morphism »h : Base -> N", "two models of one theory"),
    ("model N in Gauss { }  morphism h : Base -> »N", "is in Gauss"),
]


@pytest.mark.parametrize(("marked", "words"), BAD_MODELS + BAD_OTHERS)
def test_the_error_is_where_its_cause_is(marked, words):
    try:
        (error,) = loads(PRELUDE + marked.replace("»", "")).check().errors
    except InputError as raised:
        error = raised
    assert words in str(error)
    assert (error.place.line, error.place.column) == (3, marked.index("»") + 1)
