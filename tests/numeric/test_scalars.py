import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy

from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.numeric.scalars import divide, latex, parameter, parameters_of, power, show, sympy_text
from causaldiagrams.numeric.weights import Weights
from tests.support import ROOT

p, q = parameter("p"), parameter("q")


def test_what_cancels_leaves_no_trace():
    assert (p * p - 1) / (p - 1) - p == 1 and isinstance(p / p, Fraction)
    assert p + q - q == p and hash(p + q - q) == hash(p)
    assert parameters_of(p + q - q) == {"p"}
    assert p != q and p != 1


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(-2, 6), "-1/3"),
        (1 - p, "1 - p"),
        (p - 1, "p - 1"),
        (3 * p - 3 * p * p, "3*p*(1 - p)"),
        ((1 - 2 * p + p * p) / (2 * q), "(1 - p)^2/(2*q)"),
        (p / (p + q - p * q), "p/(p + q - p*q)"),
        (power(parameter("a**b"), 2), "`a**b`^2"),
    ],
)
def test_values_print_factored(value, text):
    assert show(value) == text


@pytest.mark.parametrize("name", ["p", "lambda", "E", "S", "I", "beta", "Symbol", "a.b", "p'", "θ", "1 + 1"])
def test_sympy_reads_any_parameter_back(name):
    x, symbol = parameter(name), sympy.Symbol(name)
    assert (
        sympy.cancel(sympy.sympify(sympy_text((2 - 2 * x) / (3 * x))) - (2 - 2 * symbol) / (3 * symbol)) == 0
    )


def test_a_name_stays_text_in_latex():
    assert latex(parameter(r"\x%")) == r"\textit{\textbackslash{}x\%}"


def test_long_integers_print():
    assert show(Fraction(1, 10**5000)) == "1/1" + "0" * 5000


def test_powers():
    assert power(Fraction(2, 3), -2) == Fraction(9, 4)
    assert power(1 - p, 0) == 1 and power(1 - p, -2) * (1 - p) * (1 - p) == 1
    for base, exponent in (p, Fraction(1, 2)), (Fraction(2), p), (Fraction(0), -1):
        with pytest.raises(InputError):
            power(base, exponent)
    for base, exponent in (p, 10**9), (Fraction(10**1000), 1000), (1 + p + q, 1000):
        with pytest.raises(LimitError):
            power(base, exponent)
    with pytest.raises(InputError, match="zero"):
        divide(p, p - p)


def test_counts_over_zero_are_undefined():
    weights = Weights.from_ratios(np.array([[1, 2], [0, 0]]), np.array([[3], [0]]))
    assert weights.exact[0].tolist() == [Fraction(1, 3), Fraction(2, 3)]
    assert weights.undefined.tolist() == [[False, False], [True, True]]
    assert weights.reciprocal().floats.tolist() == [[3, 1.5], [0, 0]]


def test_exact_fractions_need_no_sympy():
    program = (
        "import sys; from tests.models.enumeration import model_of;"
        "table = model_of({'A': ([], [[0.1, 0.9]])}).query('A', exact=True);"
        "print(table.as_json()['rows'], 'sympy' in sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True).stdout
    assert output == "[['1/10', '9/10']] False\n"
