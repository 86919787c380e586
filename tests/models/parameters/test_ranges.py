import random
import re
from fractions import Fraction
from itertools import product

import pytest

import causaldiagrams as cd
from causaldiagrams.base.budget import Budget
from causaldiagrams.models.parameters.bounds import SparseRatio
from causaldiagrams.models.parameters.cylindrical import positive_point
from causaldiagrams.numeric.scalars import RationalFunction, parameter
from tests.elaborate.checking import check, only_error, verdicts
from tests.support import seeds

PAIR = "dag G { A -> B }\n"


def coins(*chances, names="p, q, r"):
    variables = [f"V{at}" for at in range(len(chances))]
    entries = "\n".join(f"[{v}] = flip({chance})" for v, chance in zip(variables, chances, strict=True))
    return f"dag G {{ {'; '.join(variables)} }}\nmodel M of G {{ param {names}\n{entries} }}\n"


def witness(result):
    assert result.verdict == "fails"
    clause = re.search(r"; at (.*), that is", result.explanation)[1]
    return {name: Fraction(value) for name, value in re.findall(r"(\w+) = (-?[\d.]+)", clause)}


@pytest.mark.parametrize(
    "text",
    [
        coins("p^2 + 2"),
        coins("p^2 + 1"),
        coins("p", "p - 1"),
        coins("p", "1 / p"),
        coins("p * q", "-p * q"),
        coins("-(p - q)^2"),
        coins("2 + p^2 + q^2 + r^2"),
        coins("p - q", "q - r", "r - p"),
        coins("1 - p^2 - q^2", "p * q - 1"),
        PAIR + "model M of G { param t  A : 3  [A] = [t, -t, 1]  [B | A] = A == 0 }",
        PAIR + "model M of G { param p  [A] = flip(2 + p^2) and flip(0.01)  [B | A] = A }",
        PAIR + "model M of G in Gauss { param s  [A] = normal(0, -1 - s^2)  [B | A] = A }",
        PAIR + "model M of G in Gauss { param s  [A] = normal(0, s)  [B | A] = normal(A, -s) }",
        coins("p", "q") + "model N = M with { [V1] = flip(p + 1) }",
        "gen s : () -> ()  model M { param p  s = -1 - p^2 }",
    ],
)
def test_a_model_with_no_open_range_is_an_error(text):
    error = only_error(text)
    assert "no open range" in error.message and error.place


@pytest.mark.parametrize(
    "chances",
    [
        ["1e30 * (p - 1e40)"],
        ["1e-30 - (p - 12345.678)^2"],
        ["-p - 1000", "p * q - 1e6"],
        ["1e-12 - (p - 3)^2 - (q + 700)^2"],
        ["1e-9 - (p^2 - 2)^2", "-p / 2"],
        ["1e20 * (p - q)", "1e20 * (q - r - 5)", "r + 99"],
        ["1 / (p - 50)", "q / (p + q)"],
        ["p * q * r - 8", "p - q - 4", "q - r - 2"],
    ],
)
def test_a_narrow_or_distant_range_is_found_and_holds_the_witness(chances):
    import sympy

    (result,) = check(coins(*chances) + "assert P(V0 = true) = 0").results
    point = witness(result)
    for chance in chances:
        assert 0 < sympy.sympify(chance, rational=True).subs(point) < 1


UNSETTLED = """dag G { A -> B; C }
model M of G { param p, q  [A] = flip(p^1000 - 2)  [B | A] = A  [C] = flip(q) }
"""


def test_a_range_neither_found_nor_ruled_out_leaves_undecided_only_what_needs_a_value(monkeypatch):
    monkeypatch.setattr("causaldiagrams.base.limits.RANGE_WORK", 200_000)
    expected = {
        "P(B = true) = P(A = true)": "holds",
        "independent(A ; C)": "holds",
        "markov(G)": "holds",
        "not causes(B ; A)": "holds",
        "P(C = true) = 0": "fails",
        "P(A = true) = 0": "undecided",
        "P(A = true) != 0": "undecided",
        "independent(A ; B)": "undecided",
        "causes(A ; B)": "undecided",
        "minimal(G)": "undecided",
        "faithful(G)": "undecided",
    }
    results = check(UNSETTLED + "".join(f"assert {claim}\n" for claim in expected)).results
    assert dict(zip(expected, [result.verdict for result in results], strict=True)) == expected
    assert all("no valid value" in each.explanation for each in results if each.verdict == "undecided")


def test_hundreds_of_linked_parameters():
    names = [f"p{at}" for at in range(200)]
    steps = [f"{later} - {earlier} - 3" for earlier, later in zip(names, names[1:], strict=False)]
    (result,) = check(coins(*steps, names=", ".join(names)) + "assert P(V0 = true) = 0").results
    point = witness(result)
    assert all(3 < point[b] - point[a] < 4 for a, b in zip(names, names[1:], strict=False))


@pytest.mark.parametrize("link", ["{b} * {a} - 1000", "{b} - 10 * {a} - 5"])
def test_a_long_chain_of_distant_ranges(link):
    names = [f"p{at}" for at in range(30)]
    links = [link.format(a=a, b=b) for a, b in zip(names, names[1:], strict=False)]
    assert check(coins("p0 - 5", *links, names=", ".join(names))).ok


def test_a_replaced_mechanism_no_longer_bounds_the_range():
    text = coins("p", "q") + "model N = M with { [V0] = flip(p - 5) }  assert P(V0 = true) = 0 in N\n"
    own, together = check(text + "assert (P(V0 = true) in M) = (P(V0 = true) in N)").results
    assert 5 < witness(own)["p"] < 6
    assert together.verdict == "undecided"


FAR = PAIR + "model M of G { param p  [A] = flip(0.5)  [B | A] = if A then flip(p - 7) else flip(0.5) }\n"
REAL = PAIR + "model M of G in Gauss { param p  [A] = normal(0, p - 7)  [B | A] = normal(A, 8 - p) }\n"


@pytest.mark.parametrize(
    "text",
    [
        FAR + "assert independent(A ; B)",
        FAR + "dag H { A; B }  assert markov(H)",
        FAR + "assert [B] = [0.5, 0.5]",
        FAR + "assert probe(A : observe, B : observe) = [0.25, 0.25, 0.25, 0.25]",
        FAR + "model N = M with { [B | A] = flip(0.5) }  morphism h : M -> N { }",
        FAR.replace("model", "axiom a : [B | A] = discard ; [B]  model"),
        FAR + "refute r : [B | A] = discard ; [B]",
        REAL + "assert independent(A ; B)",
        REAL + "assert [A] = [[0, 1]]",
    ],
)
def test_a_failure_gives_a_valid_value(text):
    assert 7 < witness(check(text).results[-1]._replace(verdict="fails"))["p"] < 8


@pytest.mark.parametrize("model", [FAR, REAL])
@pytest.mark.parametrize("claim", ["causes(A ; B)", "minimal(G)", "faithful(G)"])
def test_a_generic_claim_says_so(model, claim):
    report = check(f"{model}assert {claim}")
    assert report.ok and "almost all" in str(report)
    assert "almost all" in cd.loads(model).model().faithful().reason


def test_a_claim_about_all_values_or_about_numbers_is_not_qualified():
    assert "almost" not in str(check(FAR + "assert markov(G)  assert not causes(B ; A)"))
    text = PAIR + "model M of G { [A] = flip(0.5)  [B | A] = A }  assert faithful(G)"
    assert verdicts(text) == ["holds"] and "almost" not in str(check(text))


@pytest.mark.parametrize("seed", seeds(25))
def test_the_cells_miss_no_point_that_a_grid_finds(seed):
    rng, p, q = random.Random(seed), parameter("p"), parameter("q")
    values = [sum(rng.randint(-2, 2) * term for term in (1, p, q, p * q, p * p, q * q)) for _ in range(3)]
    bounds = [SparseRatio.of(value) for value in values if isinstance(value, RationalFunction)]
    found = positive_point(bounds, Budget(10**9))
    grid = [{"p": Fraction(a, 3), "q": Fraction(b, 3)} for a, b in product(range(-9, 10), repeat=2)]
    points = [found] if found else grid
    assert any(all(bound.is_positive(point) for bound in bounds) for point in points) == bool(found)
