"""A hint names the cause, or there is none."""

import pytest

import causaldiagrams as cd
from tests.elaborate.checking import only_error

BASE = "type X, Y, `Blood pressure`\ngen f : X -> Y\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("theorem first law : f = f", "a name with a space"),
        ("let my box = f", "a name with a space"),
        ("gen g : Blood pressure -> X", "a name with a space"),
        ("type Heart rate", "commas part names"),
        ("eval P(heart rate)", "a name with a space"),
        ("model M { X : {very low, high} }", "a name with a space"),
        ("type heart-rate", "a name with signs"),
        ("dag G { heart-rate -> B }", "a name with signs"),
        ("model M { X : {10%, 20%} }", "an outcome with signs"),
        ("model M { X : {<5, more} }", "inside backticks"),
        ("model M { param : {a} }", "`param` is a keyword"),
        ("let a = f f", "`;` composes"),
        ("let a = f(x)", "applied to wires"),
        ("gen g : X Y -> Y", "joined by `*`"),
        ("gen g : X -> Y, h : Y -> X", "their own `gen`"),
        ("dag G { A -> B, B -> C }", "one chain from the next"),
        ("theorem t : f = f by a; b", "commas part the equations"),
        ("gne g : X -> X", "`gen`"),
        ('model M of G form "d.csv"', "`from`"),
        ('model M of G from "d.csv" smothing 1', "`smoothing`"),
        ('model M of G from "d.csv', "not closed"),
        ("model M { f = flip(50%) }", "from 0 to 1"),
        ("eval Pr(Y | X)", "`P`"),
        ("eval P(Y given X)", "follow a `|`"),
        ("eval P(Y | X and Z)", "a comma"),
        ("theorem t : P(Y | do(X)) = Σ_Z P(Y | X, Z) P(Z)", "a sum over Z is a wire"),
        ("theorem t : P(Y | do(X)) = sum_{Z, W} P(Y | X, Z)", "a sum over Z is a wire"),
        ("theorem t : P(Y | do(X)) = ∑ P(Y | X, Z)", "a sum over Z is a wire"),
        ("theorem t : P(X, Y) = P(Y | X) P(X)", "factors are joined"),
        ("dag G { Z -> X -> Y }  theorem t : P(Y | do(X)) = P(Y | X, Z) * P(Z)", "a wire for each condition"),
        ("dag G { Z -> X -> Y }  theorem t : P(Y | do(X)) = P(Z) ; P(Y | X, Z)", "a wire for each condition"),
        ("theorem t : f = f by rule 2", "`rule2`"),
        ("eval E[Y | do(X = 1)]", "round brackets"),
        ("eval E[Y | X = 1]", "round brackets"),
        ("identify P*(Y | do(X))", "another population"),
        ("identify P(Y_{X = 0} | X = 1)", "`Y[X = 1]`"),
        ("identify E(Y(0) | X = 1)", "`Y[X = 1]`"),
        ("identify P(Y[X = 1, M[X = 0]])", "M = M[X = 0]"),
        ("identify E(Y[X = 1] - Y[X = 0] | X = 1)", "`E(...) - E(...)`"),
        ("dag G { X -> Y }  identify E(Y[X = 1]) - E(Y[X = 0])", "each query on its own"),
        ("dag { X -> Y }", "dagitty"),
    ],
)
def test_a_hint_names_the_cause(line, words):
    assert words in only_error(BASE + line).hint


@pytest.mark.parametrize(
    "line",
    [
        "theorem t : f = f almost surely",
        "theorem t : f = f QED",
        "theorem t : f = f.",
        "theorem t : f = f by ;",
        "theorem t forall x : f = f",
        "theorem t f = f",
        "let a = copy , f",
        "let a = f ; $",
        "type Z extends X",
        "gen g(x) : X -> Y",
        "gen g X -> Y",
        "variable Z",
        "dag G { A ∘ B }",
        "dag G { A(x) -> B }",
        "dag G { A -> B;",
        "model M { f = bernoulli(0.5) }",
        "model M { f = x % 2 }",
        "model M { f = a xor b }",
        'eval "P(Y)"',
        "eval P(Y) in M exactly",
        "assert dsep(X ; Y)",
        "assert X is independent of Y",
        "import numpy",
    ],
)
def test_there_is_no_hint_where_none_fits(line):
    assert only_error(BASE + line).hint is None


@pytest.mark.parametrize(
    ("query", "sources"), [("P(Y | do(X)) from P(X, Y)", []), ("P(Y | do(X))", ["P(X), P(Y | X)"])]
)
def test_sources_are_given_one_at_a_time(query, sources):
    with pytest.raises(cd.InputError) as raised:
        cd.loads("dag G { X -> Y }").identify(query, sources=sources)
    assert "--from" in raised.value.hint


def test_a_refusal_names_the_way_on():
    theory = cd.loads("dag G { W -> X -> Y;  W -> Y }")
    assert "`positive`" in theory.prove("P(Y | do(X), W) = P(Y | X, W)").explanation
    with pytest.raises(cd.InputError, match="without `--proof`"):
        theory.draw("P(Y[X = 0] | X = 1)", proof=True)
