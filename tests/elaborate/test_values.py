"""Floating point and exact arithmetic agree, from the text of a term to its value or verdict."""

from fractions import Fraction

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.elaborate.values import comparisons
from causaldiagrams.models.finite import FiniteModel
from tests.elaborate.checking import check, only_error, verdicts

SIGNED = """dag G { X -> Y; Z }
model M of G {
  X : 3  Y : {-7, 3}  Z : {0.1, 0.2, -0.3}
  [X] = [0.1, 0.2, 0.7]  [Y | X] = { _ -> [0.3, 0.7] }  [Z] = [1/3, 1/3, 1/3]
}
"""
LINE = """dag L { U -> V }
model Real of L in Gauss { [U] = normal(0.1, 3)  [V | U] = normal(2 * U + 1, 0.5) }
model Open of L in Gauss { param s  [U] = normal(0, s)  [V | U] = 2 * U }
"""


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("P(X in {0, 1}) - 0.3", 0),
        ("1 / (P(X in {0, 1}) - 0.3)", None),
        ("(P(X in {0, 1}) - 0.3) ^ -1", None),
        ("1 / E(Z)", None),
        ("1 + E(Z) * (1 / 0)", 1),
        ("1 / (P(X) ; E(Y | X))", None),
        ("1e30 * (P(X in {0, 1}) + 1e-30 - 0.3)", 1),
        ("2 ^ (10 * P(X in {0, 1}))", 8),
    ],
)
@pytest.mark.parametrize("exact", [False, True])
def test_digits_that_cancel_leave_no_noise(term, expected, exact):
    value = cd.loads(SIGNED).eval(term, exact=exact)
    assert (value.scalar, value.exact) == (expected, exact)


def test_a_value_that_is_named_is_worked_out_once():
    lets = "".join(f"let a{i + 1} = a{i} + a{i}\n" for i in range(60))
    assert verdicts(f"{SIGNED}let a0 = P(X = 0)\n{lets}assert a60 = 2^60 / 10") == ["holds"]


def test_nothing_beside_a_parameter_is_rounded():
    theory = cd.loads(SIGNED + "model N = M with { param p }\n" + LINE)
    assert theory.eval("P(X in {0, 1}) / 7", "N").scalar == Fraction(3, 70)
    assert str(theory.eval("(P(X in {0, 1}) / 7 in M) * (p in N)")) == "3*p/70"
    assert theory.eval("E(V | U) * 0.1", "Open").as_json()["rows"] == [["1/5"]]


def test_a_number_past_the_range_of_floats_is_printed_exactly_or_refused_in_place():
    assert str(check("eval 1e400").outputs[0].value) == "1" + "0" * 400
    with pytest.raises(cd.InputError, match="too large for floating point") as caught:
        cd.loads("").eval("1e400")
    assert caught.value.place


CHAIN = (
    f"dag G {{ {' -> '.join(f'X{i}' for i in range(40))} }}\nmodel M of G {{ [X0] = flip(0.1)\n"
    + "".join(f"[X{i + 1} | X{i}] = X{i} != flip(0.1)\n" for i in range(39))
    + "}\nlet last = P(X39 = true)\nlet formula = (1 - 0.8 ^ 40) / 2\nassert "
)


@pytest.mark.parametrize(
    ("claim", "verdict", "is_near"),
    [
        ("last = 0.49993 within 1e-5", "holds", False),
        ("last = 0.49993 within 1e-7", "fails", False),
        ("P(X39) = [0.5, 0.5] within 1e-3", "holds", False),
        ("last - P(X0 = true) > 0", "holds", False),
        ("last = 0.5", "fails", False),
        ("last = formula", "holds", True),
        ("last = formula + 1e-30", "fails", True),
        ("last = formula + 1e-6 within 1e-6", "holds", True),
        ("last = formula + 1e-6 + 1e-30 within 1e-6", "fails", True),
        ("last < formula", "fails", True),
        ("(last - formula + 1e-30) * 1e30 = 1 within 0.1", "holds", True),
        ("1 / (last - formula) > 0", "undecided", False),
    ],
)
def test_in_a_large_model_only_a_near_call_is_made_exactly(claim, verdict, is_near, monkeypatch):
    calls, evaluate = [], comparisons.evaluate
    monkeypatch.setattr(comparisons, "evaluate", lambda *a, exact: calls.append(a) or evaluate(*a, exact))
    assert verdicts(CHAIN + claim) == [verdict]
    assert bool(calls) == is_near


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("P(V) = [1.2, 36.25] in Real", "holds"),
        ("P(V) = [1.2, 36] in Real", "fails"),
        ("P(V | U) = [1, 2, 0.25] in Real", "holds"),
        ("E(V | U) = [1, 2] in Real", "holds"),
        ("[V | U] = [[2]] in Real", "fails"),
        ("[V | U] = [[2]] in Open", "holds"),
        ("(P(U, V) in Open) = [[0, s^2, 2 * s^2], [0, 2 * s^2, 4 * s^2]]", "holds"),
        ("P(U) = [0, 1] within 0.1 in Open", "undecided"),
        ("P(U) = [1, 1] within 0.1 in Open", "fails"),
    ],
)
def test_a_gaussian_is_compared_with_its_table(claim, verdict):
    assert verdicts(f"{LINE}assert {claim}") == [verdict]


def test_a_table_of_the_wrong_shape_for_a_gaussian_is_told_the_columns():
    assert "constant, coefficient of U, variance" in only_error(LINE + "assert [V | U] = [1, 2] in Real").hint


def test_a_tolerance_does_not_decide_a_gap_that_has_parameters():
    text = "dag G { X }  model M of G { param p  [X] = flip(1 / (100 + p^2)) }\n"
    claims = "assert not P(X = true) = 0 within 0.1  assert not P(X = true) = 0"
    assert verdicts(text + claims) == ["undecided", "holds"]


def test_a_type_that_a_model_never_mentions_is_true_or_false():
    text = "type S, T  gen t : () -> T  axiom a : t * swap(S, S) = t * id(S * S)  model M { t = true }"
    assert cd.loads(text).eval("id(S)").outputs[0].outcomes == ("false", "true")
    (result,) = check(text).results
    assert "the left gives T = true, S = true, S = false and the right gives" in result.explanation


def test_tables_are_aligned_by_the_numbers_that_their_outcomes_spell():
    text = "dag G { X }  model A of G { X : 2  [X] = 1 }  model B of G { X : {1.0, 0}  [X] = 1 }\n"
    assert verdicts(text + "assert [X] = ([X] in B) in A") == ["holds"]


def test_a_relation_takes_no_weights():
    text = "dag G { X }  model R of G in Rel { [X] = flip() }\n"
    assert "in Rel" in only_error(text + "eval 2 * [X]").message
    assert verdicts(text + "assert ([X] ; discard) + 1 = 2") == ["holds"]


@pytest.mark.parametrize("value", ["flip(0.3)", "[[0.7, 0.3], [0.7, 0.3]]", "{ _ -> [0.7, 0.3] }"])
def test_an_intervention_may_give_noise_to_a_function(value):
    text = """deterministic dag G { X -> Y }  let y = [Y]
        model M of G { X, Y : 2  [X] = 1  [Y | X] = X }
        model Still = M with { [Y | X] = [[0, 1], [1, 0]] }  assert y = [1, 0] in Still
    """
    noisy = f"model N = M with {{ [Y | X] = {value} }}  assert P(Y = 1) = 0.3 in N"
    assert verdicts(text + noisy) == ["holds", "holds"]


def test_a_variable_that_is_no_parent_is_not_taken_for_an_outcome():
    text = "dag G { X -> Y; A }  model M of G { A, X, Y : {a, b}  [A] = a  [X] = b  [Y | X] = A }"
    assert "`A` is neither an input" in only_error(text).message


def test_only_a_distribution_is_headed_as_one():
    theory = cd.loads(SIGNED)
    headings = [str(theory.eval(term)).split()[1] for term in ("P(X)", "2 * P(X)", "E(Y | X)")]
    assert headings == ["probability", "value", "value"]
    assert np.asarray(theory.eval("P(X)")) == pytest.approx([0.1, 0.2, 0.7])


def test_latex_has_macros_for_greek_and_signs():
    theory = cd.loads("dag G { θ }  model M of G { param λ  θ : {`≥5`, Ω}  [θ] = [λ, 1 - λ] }")
    latex = theory.eval("P(θ)").as_latex()
    assert latex.isascii() and all(macro in latex for macro in (r"\theta", r"\geq", r"\lambda", r"\Omega"))


@pytest.fixture
def no_exact_arithmetic(monkeypatch):
    """A theory whose queries are past the limit if they are exact."""
    theory = cd.loads(SIGNED + "model N = M with { [Y | X] = { 0 -> [0.9, 0.1]; _ -> [0.1, 0.9] } }")
    answer = FiniteModel.answer

    def only_in_floats(model, query, exact=False):
        limits.require(int(exact), 0, "products")
        return answer(model, query, exact)

    monkeypatch.setattr(FiniteModel, "answer", only_in_floats)
    return theory


@pytest.mark.parametrize(
    "term",
    [
        "P(X in {0, 1}) - 0.3",
        "1e30 * (P(X in {0, 1}) + 1e-30 - 0.3)",
        "1 / (P(X in {0, 1}) - 0.3)",
        "E(Z)",
        "P(X) ; E(Y | X)",
    ],
)
def test_rounding_error_is_never_shown_as_a_value(no_exact_arithmetic, term):
    with pytest.raises(cd.LimitError, match="digits cancel"):
        no_exact_arithmetic.eval(term, "M")


def test_signs_that_hardly_cancel_need_no_exact_arithmetic(no_exact_arithmetic):
    assert no_exact_arithmetic.eval("P(X) ; E(Y | X)", "N").scalar == pytest.approx(0.1 * -6 + 0.9 * 2)
    assert no_exact_arithmetic.eval("P(X = 2) - P(X = 1)", "M").scalar == pytest.approx(0.5)
