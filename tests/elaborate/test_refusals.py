"""A statement that makes no sense is refused with its cause, on its own line."""

import pytest

import causaldiagrams as cd

BASE = """type X  gen f : X -> X  gen two : X -> X * X
dag G { A -> B }  dag H { C }
model M of G { param p  [A] = flip(p)  [B | A] = A }
model Plain { X : 2  f = [[1, 0], [0, 1]] }
model Possible of H in Rel { [C] = flip(1/2) }
model Other of H { [C] = flip(1/2) }
model Real of G in Gauss { [A] = normal(0, 1)  [B | A] = A }
"""
REFUSED = {
    "assert separated(A ; B | A = true) in G": "takes variables without outcomes",
    "assert instruments(A ; A, B ; B) in G": "takes one treatment and one outcome",
    "assert identifiable(comb(G)) in H": "the comb of another DAG",
    "assert identifiable(comb(G) from P(A))": "a comb takes no `from`",
    "assert markov(G, H) in M": "takes one name",
    "assert separated(A ; B) level 0.05 in G": "takes no `level`",
    "assert separated(A ; B) in Plain": "has no DAG",
    "assert separated(A ; C)": "no DAG has the variables A, C",
    "assert P(A) < P(A) in M": "compares scalars",
    "assert 1 = 1 within -1": "not negative",
    "assert P(A) = [1, P(A = true)] in M": "holds only numbers",
    "assert independent(C ; C) in Possible": "is in Rel",
    "assert causes(X ; X) in Plain": "nothing in it can be set",
    "eval p in Other": "has no parameter `p`",
    "eval [1, 2] ; f in Plain": "one whole side of an `assert`",
    "eval P(A < high) in M": "`high` is not one",
    "identify f": "expected one query",
    "axiom a in H : positive(G)": "is about `G`, not `H`",
    "let a = [1, 2 | A]": "expected the name of a variable",
    "model N { X : 2  two = 0 }": "has 2 outputs",
    "model N { X = 0 }": "unknown generator `X`",
    "model N { X : {_, a} }": "needs backticks",
    "model N of H { [C] = uniform() }": "takes outcomes, or a range",
    "model N of H { [C] = uniform(1/2..2) }": "whole numbers",
    "model N of H { [C] = log(2) }": "from the columns of data",
    "model N of H { [C] = flip(1, 0) }": "takes one probability",
    "model N of H { [C] = max(1) }": "two numbers or more",
    "model N of H { [C] = abs(1, 2) }": "takes one number",
    "model N of H { [C] = choose(a : -1, b : 2) }": "cannot be negative",
    "model N of H { C : {false, true}  [C] = 0.3 }": "`0.3` is not an outcome",
    "model N of H { param q  [C] = q < 1 }": "depends on a parameter",
    "model N of H { let true = 1  [C] = 0 }": "is built in",
    "model N of H { let a = g(1)  [C] = a }": "neither a built-in function",
    "model N of H { let a = 1  [C] = g(a) }": "neither a built-in function",
    "model N of H { C : 2  [C] = [flip(1), 0] }": "expected a number here",
    "model N in Gauss { f = [[1, 2]] }": "needs 1 row of 1 number",
    'model N of H in Rel from "data.csv"': "is in Stoch or Gauss",
    'model N of H from "data.csv" fitted fitted': "is given twice",
    'model N of H in Gauss from "data.csv" probing (C : observe)': "for finite models",
    "morphism m : Possible -> Other {}": "is in Rel",
    'import "other.ctheory" as T': "only a network or a graph",
}


@pytest.mark.parametrize(("statement", "cause"), REFUSED.items())
def test_a_statement_is_refused_with_its_cause(statement, cause):
    (error,) = cd.loads(BASE + statement, strict=False).check().errors
    assert cause in error.message
    assert error.place.line == BASE.count("\n") + 1
