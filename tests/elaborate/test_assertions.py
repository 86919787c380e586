from fractions import Fraction

import pytest

import causaldiagrams as cd
from tests.elaborate.checking import check, only_error, verdicts

COINS = """dag G { X -> Y }
model M of G { X, Y : {a, b}  [X] = [1/3, 2/3]  [Y | X] = [[0.1, 0.9], [0.7, 0.3]] }
"""
TWO = COINS + "model N of G { X, Y : {b, a}  [X] = [2/3, 1/3]  [Y | X] = [[0, 1], [0, 1]] }\n"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("P(Y = a) = 1/3 * 0.1 + 2/3 * .7", "holds"),
        ("P(X = a) = 0.3333333333333333", "fails"),
        ("P(X = a) = 0.33 within 1e-2", "holds"),
        ("P(X = a) = 0.3 within 1/30", "holds"),
        ("0.1 + 0.2 = 0.3", "holds"),
        ("1 - 2 - 3 = -2 ^ 2", "holds"),
        ("1 / 2 / 4 * 2 = 2 ^ -2", "holds"),
        ("1 + 2 ; 3 = 7", "holds"),
        ("P(X = a) <= 1/3", "holds"),
        ("P(X = a) < 1/3", "fails"),
        ("P(X = a) != 1/3", "fails"),
        ("P(X) ; P(Y | X) = [Y]", "holds"),
        ("2 * P(X) = [2/3, 2 * 2/3]", "holds"),
        ("P(Y = a | X) = [0.1, 0.7]", "holds"),
        ("[[0.1], [0.7]] = P(Y = a | X)", "holds"),
        ("diagram () { x = P(X)()  return P(Y | do(X))(x), x } = P(Y, X)", "holds"),
        ("id(X) = [[1, 0], [0, 1]]", "holds"),
        ("1 / (P(X = a) - 1/3) = 1", "undecided"),
        ("not 1 / 0 = 1", "undecided"),
        ("not P(Y[X = a] = a | X = b, Y = b) = 1", "undecided"),
        ("identifiable([Y || X])", "holds"),
        ("separated(X ; Y)", "fails"),
    ],
)
def test_a_claim(claim, verdict):
    assert verdicts(f"{COINS}assert {claim}") == [verdict]


def test_values_of_other_models_are_compared_by_label():
    text = "assert P(X) = (P(X) in N) in M\nassert (P(Y = a) in N) - (P(Y = a) in M) = 1/2"
    assert verdicts(TWO + text) == ["holds", "holds"]


def test_a_failure_shows_its_witness():
    failed = check(COINS + "assert [Y | X] = [[0.1, 0.9], [0.6, 0.4]]\nassert separated(X ; Y)").results
    assert "on X = b, the weight of Y = a is 0.7 on the left" in failed[0].explanation
    assert "X -> Y" in failed[1].explanation


def test_a_theorem_may_use_a_let_that_names_a_query_but_not_one_with_arithmetic():
    text = COINS + "let gap = P(Y = a | do(X = b)) - P(Y = a | do(X = a))\nlet effect = P(Y | do(X))\n"
    assert verdicts(text + "assert gap = 0.6  assert identifiable(effect)") == ["holds", "holds"]
    assert "only in a model" in only_error(text + "theorem t : gap = gap").message
    assert verdicts(text + "theorem t : effect = [Y || X]") == ["proved"]


def test_in_may_be_left_out_where_one_model_fits():
    other = "type Z  gen f : () -> Z  model K { param p, q  Z : 2  f = [p, q] }\n"
    assert verdicts(COINS + other + "assert P(X = a) = 1/3  assert f = [p, q]") == ["holds", "holds"]
    assert verdicts(other + "assert f ; discard > p") == ["undecided"]
    assert "several models could be meant: M, N" in only_error(TWO + "assert P(X = a) = 1/3").message


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("not [Y] = [1, 0, 0]", "1 row of 2"),
        ("P(Y) > 0", "different types"),
        ("P(Y) + 1 = 0", "takes scalars"),
        ("[1] = [1]", "both sides"),
        ("P(Y = c) = 0", "`c`"),
        ("P(X = a) < 1 within 0.1", "takes no `within`"),
        ("1 = 1 in G", "is a DAG"),
        ("separated(X ; Z) in G", "not a variable"),
        ("0.5 ^ 99999999999 = 0", "limit"),
        ("1e99999999999 = 0", "limit"),
    ],
)
def test_a_bad_claim_is_an_error_with_or_without_not(claim, words):
    error = only_error(f"{COINS}assert {claim}")
    assert words in error.message
    assert error.place.line == 3


def test_a_name_of_the_wrong_sort_is_an_error():
    assert only_error(f"{COINS}assert complete(M)").message == "expected an instrument, but `M` is a model"


def test_a_model_with_an_error_is_reported_once_and_only_when_checked():
    theory = cd.loads(COINS.replace("0.9", "0.5") + "assert P(X = a) = 1/3\neval P(Y)")
    assert [error.place.line for error in theory.check().errors] == [2]


def test_eval_prints_short_fractions_exactly_and_long_ones_as_decimals():
    short, long = check(COINS + "eval P(X = a)\neval P(X = a) ^ 40").outputs
    assert short.value.scalar == Fraction(1, 3)
    assert isinstance(long.value.scalar, float)


def test_a_long_sum_needs_no_stack():
    assert verdicts("assert " + " + ".join(["1"] * 2000) + " = 2000") == ["holds"]
