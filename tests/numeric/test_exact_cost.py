"""Exact arithmetic ends with an answer or a stated limit, however its numbers grow."""

import random
from fractions import Fraction

import pytest
import sympy

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError
from causaldiagrams.numeric import exact_cost, polynomials
from causaldiagrams.numeric.scalars import latex, parameter, power, show, sympy_text

p, q = parameter("p"), parameter("q")


def lines(count, line):
    return "".join(f"{line(i)}\n" for i in range(count))


def chain(length, first, row, category=""):
    dag = " -> ".join(f"V{i}" for i in range(length))
    rows = lines(length - 1, lambda i: f"[V{i + 1} | V{i}] = {row(i)}")
    return f"dag G {{ {dag} }}\nmodel M of G {category} {{ {first}\n{rows} }}\n"


SQUARES = lines(30, lambda i: f"let x{i + 1} = x{i} * x{i} + 0.1") + "eval x30"
GROWING = {
    "squares": "let x0 = 0.1\n" + SQUARES,
    "squares of a parameter": "model M { param p }\nlet x0 = p\n" + SQUARES,
    "many long sums": "let x0 = (7/9)^5000\n"
    + lines(300, lambda i: f"let x{i + 1} = x{i} + x0")
    + "eval x300",
    "contraction": chain(20, "[V0] = flip(0.5)", lambda i: f"if V{i} then flip(1e-2000) else flip(0.3)")
    + "assert P(V19 = true) = 0",
    "parameters": chain(99, "param p, q [V0] = flip(p)", lambda i: f"if V{i} then flip(p) else flip(q)")
    + "eval P(V0 | V98 = true)",
    "Gauss": chain(200, "[V0] = normal(0, 1)", lambda i: f"normal(0.{7**70 + i} * V{i}, 1)", "in Gauss")
    + "assert E(V0 | V199 = 1) = 0",
    "expression": "dag G { A }\nmodel M of G { [A] = "
    + " or ".join(["flip(1e-2000)"] * 50)
    + " }\neval P(A)",
    "cancelling": "model M { param p }\neval (1 + p)^900 / (1 + p)^899",
    "instrument": "instrument I {\n"
    + lines(6, lambda i: f"b{i} = [{', '.join(f'1/6 + 1/(1e2000 + {(i + 2) ** j})' for j in range(6))}]")
    + "}\nassert complete(I)",
}


@pytest.mark.parametrize("kind", GROWING)
def test_growth_meets_a_limit(kind, monkeypatch):
    monkeypatch.setattr(limits, "EXACT_WORK", 100_000)
    monkeypatch.setattr(limits, "EXACT_DIGITS", 20_000)
    report = cd.loads(GROWING[kind], strict=False).check()
    assert report.errors and all("limit" in error.message for error in report.errors)


def test_each_calculation_has_its_own_allowance():
    for _ in range(2):
        with exact_cost.metered():
            exact_cost.spend(limits.EXACT_WORK)
            with pytest.raises(LimitError), exact_cost.metered():
                exact_cost.spend(1)


def test_cancelling_agrees_with_sympy():
    numbers, ring = random.Random(0), sympy.ring("x, y, z", sympy.ZZ)[0]

    def polynomial():
        terms = range(numbers.randint(1, 3))
        return ring({tuple(numbers.choices(range(3), k=3)): numbers.choice([-6, -1, 1, 2, 9]) for _ in terms})

    for _ in range(200):
        common = polynomial()
        above, below = polynomial() * common, polynomial() * common
        assert polynomials.cancelled(above, below) == above.cancel(below)
        assert polynomials.quotient(above, common) * common == above
        assert polynomials.power(above, 3) == above**3


def test_a_ratio_in_many_parameters_needs_no_gcd():
    total = sum(parameter(f"p{i}") for i in range(40))
    assert show((total + 1) / (total + 2)).count("p39") == 2


def test_sensitivity_of_a_long_chain():
    def model(start, middle):
        def row(i):
            chance = middle if i == 30 else f"0.{5003 + 17 * i}"
            return f"if V{i} then flip({chance}) else flip(0.{1001 + 13 * i})"

        return cd.loads(chain(60, f"param p, q [V0] = flip({start})", row))

    query = "P(V0 = true | V59 = true)"
    formula = sympy.sympify(model("p", "q").eval(query).as_json()["rows"][0][0])
    at = {"p": sympy.Rational(1, 3), "q": sympy.Rational(1, 7)}
    assert formula.subs(at) == model("1/3", "1/7").eval(query, exact=True).scalar


def test_what_is_not_factored_reads_back_the_same(monkeypatch):
    value = (3 - p * q * q - 2 * p) / (q - 5 * p * p)
    factored = sympy.sympify(sympy_text(value))
    monkeypatch.setattr(limits, "FACTORING_WORK", 0)
    assert show(value) == "(p*q^2 + 2*p - 3)/(5*p^2 - q)"
    assert latex(value) == r"\frac{p {q}^{2} + 2 p - 3}{5 {p}^{2} - q}"
    assert sympy.cancel(sympy.sympify(sympy_text(value)) - factored) == 0
    assert cd.loads("model M { param p, q }").eval(show(value)).only_cell == value


def test_long_coefficients_print_in_every_form():
    value, digits = p * q + p + power(Fraction(10), 5000) * q + 1, "1" + "0" * 5000
    assert all(digits in form(value) for form in (show, sympy_text, latex))


@pytest.mark.parametrize(("term", "shown"), [("620614/1377453", "0.450552"), ("123/4567", "123/4567")])
def test_only_short_fractions_are_printed(term, shown):
    assert str(cd.loads(f"eval {term}").check().outputs[0].value) == shown
