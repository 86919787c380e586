"""One tree gives an expression the same meaning as a weight, in a program and in Gauss."""

from fractions import Fraction

import pytest

from causaldiagrams import loads
from causaldiagrams.base.errors import InputError


def holds(entries, claim, category=""):
    report = loads(f"dag G {{ X -> Y }}\nmodel M of G {category} {{\n{entries}\n}}\nassert {claim}").check()
    return report.ok


@pytest.mark.parametrize(
    ("text", "value"),
    [("1 - 1/3 - 1/4", Fraction(5, 12)), ("-(1/2)^2 + 1", Fraction(3, 4)), ("1/2/4 * 3", Fraction(3, 8))],
)
def test_arithmetic_has_one_value_wherever_it_stands(text, value):
    assert holds(f"X : 2\n[X] = [1 - ({text}), {text}]\n[Y | X] = X", f"P(X = 1) = {value}")
    assert holds(f"[X] = flip({text})\n[Y | X] = X", f"P(Y = true) = {value}")
    assert holds(f"[X] = normal(1, 1)\n[Y | X] = ({text}) * X", f"E(Y) = {value}", "in Gauss")


def test_a_name_of_an_input_and_a_parameter_is_the_parameter_only_in_a_chance():
    entries = "param X\n[X] = flip(1/4)\n[Y | X] = X and flip(if X then 1 - X else 0)"
    model = loads(f"dag G {{ X -> Y }}\nmodel M of G {{\n{entries}\n}}").model()
    chance = model.query({"Y": True}, exact=True).array.item()
    (parameter,) = chance.free_symbols
    assert chance.subs(parameter, Fraction(1, 3)) == Fraction(1, 6)
    with pytest.raises(InputError, match="both an input and a parameter"):
        loads("dag G { X -> Y }\nmodel M of G in Gauss { param X\n[X] = 1\n[Y | X] = X }").model()
