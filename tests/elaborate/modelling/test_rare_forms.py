"""Forms of models that few files use, each against a value that is worked out by hand."""

import pytest

import causaldiagrams as cd

COINS = " ".join(f"[A{at}] = flip(1/2)" for at in range(8))
PARENTS = ", ".join(f"A{at}" for at in range(8))
EACH_PARENT = ", ".join(f"A{at} : {at + 1}/36" for at in range(8))
CLAIMS = {
    "a constant on the right in Gauss": """dag G { X -> Y }
        model M of G in Gauss { [X] = normal(1, 1)  [Y | X] = X * 6 - X / 2 + -X }
        assert E(Y) = 9/2""",
    "an argument with no noise in Gauss": """dag G { X -> Y }
        model M of G in Gauss { let twice(x) = x + x  [X] = normal(1, 1)  [Y | X] = twice(X + 2) }
        assert E(Y) = 6""",
    "a choice among many parents": f"""dag G {{ {{{PARENTS}}} -> Y }}
        model M of G {{ {COINS}  [Y | {PARENTS}] = choose({EACH_PARENT}) }}
        assert P(Y = true | A2 = true, A7 = false) = 3/36 + 25/72""",
    "an order between fractions": """dag G { X -> Y }
        model M of G { [X] = uniform(1..4)  [Y | X] = X / 3 < 3/4 }
        assert P(Y = true) = 1/2""",
    "an equality between two types of numbers": """dag G { {X, Y} -> Z }
        model M of G { [X] = uniform(1..3)  [Y] = uniform(2..5)  [Z | X, Y] = X == Y }
        assert P(Z = true) = 2/12""",
    "a fault in a branch that is not taken": """dag G { X -> Y }
        model M of G { [X] = uniform(0..2)  [Y | X] = if X == 0 then 0 else 2 / X + 1 }
        assert E(Y) = 5/3""",
    "a `let` in a row": """dag G { X -> Y }
        model M of G { let rare = 1/10  Y : {no, yes}  [X] = flip(1/2)
          [Y | X] = { true -> [1 - rare, rare]  false -> no } }
        assert P(Y = yes) = 1/20""",
    "rows of parameters in a claim": """type X  gen f : X -> X
        model M { param p, q  X : 2  f = [[p, q], [q, p]] }
        assert f = [[p, q], [q, p]]
        assert f != [[q, p], [p, q]]""",
    "signs and powers": """assert -2^2 + 2^-1 = -7/2
        assert 1 - -1 = 2""",
    "a hidden cause that a change leaves alone": """dag G { X -> Y; X <-> Y; Z }
        model M of G { [`X<->Y`] = flip(1/2)  [Z] = flip(1/4)
          [X | `X<->Y`] = `X<->Y`  [Y | X, `X<->Y`] = X and `X<->Y` }
        model N = M with { [Z | Y] = Y }
        assert P(Z = true | do(X = true)) = 1/2 in N""",
}


@pytest.mark.parametrize("text", CLAIMS.values(), ids=CLAIMS)
def test_a_rare_form_has_its_value(text):
    report = cd.loads(text).check()
    assert report.ok and report.results, report
