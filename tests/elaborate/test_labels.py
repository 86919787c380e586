"""Things that are spelt alike are kept apart."""

import pytest

import causaldiagrams as cd
from tests.elaborate.checking import verdicts


@pytest.mark.parametrize(
    "text",
    [
        "gen `2` : () -> ()  model M { `2` = [[5]] }  assert `2` * 2 = 10  assert 2 * `2` = 10",
        "model M { param `2` }  assert `2` * 2 = `2` + `2`  assert not `2` * 2 = 4",
        "model M { param p }  let a = p  gen p : () -> ()  model N = M with { p = 3 }\n"
        "assert a * p = 3 * a in N  assert not a * p = a * a in N",
        "dag G { A }  gen `P(A = true)` : () -> ()  model M of G { [A] = flip(0.5)  `P(A = true)` = 4 }\n"
        "assert `P(A = true)` * P(A = true) = 2  assert P(A = true) * `P(A = true)` = 2",
    ],
)
def test_a_generator_is_not_a_number_a_parameter_or_a_query(text):
    assert verdicts(text) == ["holds", "holds"]


def box(name, kind=cd.Kind.FREE):
    return cd.Diagram.of(cd.Generator(name, ("X",), ("X",), kind))


THEORY = """type X  gen f : X -> X  stochastic gen g : X -> X  let h = f ; f
model M { X : 2  f = [[1, 2], [3, 4]]  g = [[0, 1], [1, 0]] }"""


def test_eval_takes_the_boxes_of_a_diagram_as_they_are():
    theory = cd.loads(THEORY)
    assert theory.eval(box("f") >> cd.Diagram.discard("X")).rows == [[3], [7]]
    assert theory.eval(box("g") >> box("f")).rows == [[3, 4], [1, 2]]
    with pytest.raises(cd.InputError, match="stochastic.*free"):
        theory.eval(box("f", cd.Kind.STOCHASTIC) >> cd.Diagram.discard("X"))
    with pytest.raises(cd.InputError, match="not a generator"):
        theory.eval(box("h"))
