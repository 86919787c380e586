"""Gauss, against the textbook formulas on dense matrices."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest

from causaldiagrams import loads
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from tests.support import seeds

LINE = """dag G { U -> {X, Y};  X -> {Y, Z} }
model M of G in Gauss {
  [U] = normal(0, 1)  [X | U] = normal(U, 1)  [Y | X, U] = normal(2 * X + 3 * U - 1, 1)  [Z | X] = 2 * X + 1
}
"""


def linear_model(slopes, constants, deviations):
    edges, entries = [], []
    for child, row in enumerate(slopes):
        parents = [parent for parent, slope in enumerate(row) if slope]
        edges += [f"V{child}", *(f"V{parent} -> V{child}" for parent in parents)]
        mean = " + ".join([*(f"{row[parent]} * V{parent}" for parent in parents), str(constants[child])])
        given = " | " + ", ".join(f"V{parent}" for parent in parents) if parents else ""
        entries.append(f"[V{child}{given}] = normal({mean}, {deviations[child]})")
    return loads(f"dag G {{ {';'.join(edges)} }}  model M of G in Gauss {{ {' '.join(entries)} }}").model()


@pytest.mark.parametrize("seed", seeds(60))
def test_random_queries_agree_with_the_pseudoinverse(seed):
    rng = random.Random(seed)
    size = rng.randint(3, 8)
    slopes = np.tril([[rng.choice([0, 0, 1, -1, 0.5, 0.3]) for _ in range(size)] for _ in range(size)], -1)
    constants = np.array([rng.randint(-2, 2) for _ in range(size)], float)
    deviations = np.array([rng.choice([0, 1, 2, 0.5] if seed % 2 else [1, 2, 0.5]) for _ in range(size)])
    model = linear_model(slopes, constants, deviations)
    intervened, *others = rng.sample(range(size), size)
    seen, targets = others[: rng.randint(0, size - 2)], rng.choices(range(size), k=2)
    slopes[intervened], constants[intervened], deviations[intervened] = 0, 1.5, 0
    total = np.linalg.inv(np.eye(size) - slopes)
    mean, spread = total @ constants, total @ np.diag(deviations**2) @ total.T
    point = (total @ (constants + deviations * [rng.randint(-2, 2) for _ in range(size)])).round(9)
    gain = spread[np.ix_(targets, seen)] @ np.linalg.pinv(spread[np.ix_(seen, seen)], 1e-11)
    expected_mean = mean[targets] + gain @ (point - mean)[seen]
    expected_spread = spread[np.ix_(targets, targets)] - gain @ spread[np.ix_(seen, targets)]
    names = [f"V{target}" for target in targets]
    for exact in False, True:
        fixed = model.query(names, {f"V{at}": point[at] for at in seen}, {f"V{intervened}": 1.5}, exact)
        assert fixed.mean.astype(float) == pytest.approx(expected_mean, abs=1e-7)
        assert fixed.covariance.astype(float) == pytest.approx(expected_spread, abs=1e-7)
        wired = model.query(names, [f"V{at}" for at in seen], f"V{intervened}", exact)
        at_point = wired.mean + np.append(point[seen], 1.5) @ wired.coefficients
        assert at_point.astype(float) == pytest.approx(expected_mean, abs=1e-7)
    marginal = model.marginals({f"V{at}": point[at] for at in seen}, {f"V{intervened}": 1.5})[names[0]]
    assert marginal.array[0] == pytest.approx([expected_mean[0], expected_spread[0, 0]], abs=1e-7)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("P(Y | X)", "mean 7/2 X - 1, variance 11/2"),
        ("[Y || X]", "mean 2 X - 1, variance 10"),
        ("E(Y | X = -2)", "-8"),
        ("2 * E(Y | X)", "7 X - 2"),
        ("P(U | X, Z)", "mean 1/2 X, variance 1/2\nundefined unless -2 X + Z - 1 = 0"),
        ("[U, X]", "U: mean 0, variance 1\nX: mean 0, variance 2\ncovariance of U and X: 1"),
        ("P(Z[X = 3] | X = 0, Y = 1)", "mean 7, variance 0"),
    ],
)
def test_values_print_as_a_person_writes_them(term, text):
    assert str(loads(LINE).eval(term, exact=True)) == text


@pytest.mark.parametrize(
    "claim",
    [
        "P(X) ; P(Y | X) = [Y]",
        "P(X, Z) ; P(Y | X, Z) = [Y]",
        "P(Y, U | X) = copy ; id * P(U | X) ; id * copy ; [Y | X, U] * id",
        "not [X] ; copy = [X] * [X]",
        "not P(Y | X, Z) = P(Y | do(X), Z)",
        "E(Y | X = 1) - E(Y | do(X = 1)) = 3/2",
        "P(Y | X = 1) = P(Y | X = 1.001) within 0.01",
    ],
)
def test_queries_compose_and_compare(claim):
    assert loads(f"{LINE} assert {claim}").check().ok


def test_a_value_off_its_support_is_never_a_number():
    theory = loads(LINE)
    assert theory.eval("E(U | X = 0.1, Z = 1.2)").scalar == pytest.approx(0.05)
    with pytest.raises(InputError, match="impossible"):
        theory.eval("P(U | X = 0.1, Z = 1.2000000000000000001)")
    with pytest.raises(Unanswerable, match="outside the support"):
        theory.eval("P(X) * P(Z) ; P(Y | X, Z)")
    partial = theory.eval("P(Y | X, Z)", exact=True)
    assert partial.difference(partial).undefined


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("P(Y = 1)", "is real"),
        ("P(Y | X != 1)", "fixed at one number"),
        ("P(Y | X = high)", "not a number"),
        ("P(Y[X = 1] | Y = 0)", "two worlds"),
        ("2 * P(Y)", "cannot be scaled"),
        ("E(Y | X) * E(Y | X)", "cannot stand beside"),
    ],
)
def test_what_has_no_meaning_is_refused(term, words):
    with pytest.raises(InputError, match=words):
        loads(LINE).eval(term)


def test_a_counterfactual_abducts_the_noise():
    theory = loads(
        "dag G { {X, N} -> Y }  model M of G in Gauss {\n"
        "[X] = normal(0, 1)  [N] = normal(0, 2)  [Y | X, N] = 3 * X + N }"
    )
    assert theory.eval("E(Y[X = 2] | X = 1, Y = 5)").scalar == 8


def test_parameters_and_changes():
    theory = loads(LINE + "model N = M with { param a, s  [X] = normal(a, s) }")
    assert str(theory.eval("P(Z)", model="N")) == "mean 2*a + 1, variance 4*s^2"
    assert str(theory.eval("E(Y | X)", model="N")) == "2 X - 1"


def test_generators_are_linear_maps_and_meet_axioms():
    monoid = "type R  gen m : R * R -> R  axiom assoc : m * id ; m = id * m ; m\n"
    assert loads(monoid + "model Sum in Gauss { m = [[1], [1]] }").check().ok
    assert not loads(monoid + "model Mean in Gauss { m = [[1/2], [1/2]] }").check().ok


def chain(length, slope):
    edges = "\n".join(f"X{at} -> {{X{at + 1}, Y{at}}}" for at in range(length))
    entries = "\n".join(
        f"[X{at + 1} | X{at}] = normal({slope} * X{at}, 1)  [Y{at} | X{at}] = normal(X{at}, 1)"
        for at in range(length)
    )
    return loads(f"dag G {{ {edges} }}  model M of G in Gauss {{ [X0] = normal(0, 1) {entries} }}").model()


def test_a_long_chain_agrees_with_the_kalman_filter():
    length, mean, variance = 1500, 0.0, 1.0
    for at in range(length):
        gain = variance / (variance + 1)
        mean, variance = 0.5 * (mean + gain * (at % 3 - mean)), 0.25 * variance * (1 - gain) + 1
    model = chain(length, 0.5)
    last = model.marginals({f"Y{at}": at % 3 for at in range(length)})[f"X{length}"]
    assert last.array[0] == pytest.approx([mean, variance])
    assert model.query("X0", {f"X{length}": 1}).array[0] == pytest.approx([0, 1])


@pytest.mark.parametrize("deviation", [1, "1e-9"])
def test_a_tangled_model_agrees_with_elimination_in_decimals(deviation, monkeypatch):
    rng = random.Random(0)
    slopes = [[rng.randint(-9, 9) / 50 for _ in range(child)] for child in range(50)]
    model = linear_model(slopes, range(50), [1] * 30 + [deviation] * 20)
    question = ["V3", "V20"], {"V49": 1, "V40": None}, {"V1": 2}
    found = model.query(*question).array
    monkeypatch.setattr(limits, "TABLE_CELLS", 0)
    assert found == pytest.approx(model.query(*question).array, rel=1e-9)
    monkeypatch.setattr(limits, "GAUSS_WORK", 1000)
    with pytest.raises(LimitError, match="1,000 steps"):
        model.query(*question)


def test_numbers_past_floating_point_are_refused_or_exact():
    model = chain(200, 10)
    with pytest.raises(LimitError, match="too large"):
        model.query("X200")
    assert model.query("X200", exact=True).covariances == [[Fraction(100**201 - 1, 99)]]


def test_a_sharp_observation_of_a_vague_prior_keeps_its_digits():
    model = linear_model([[0, 0], [1, 0]], [0, 0], ["1e9", "1e-9"])
    assert model.query("V0", {"V1": 1}).covariance.item() == pytest.approx(1e-18, rel=1e-9, abs=0)


def test_other_views():
    value = loads(LINE.replace("Y", "`<Y>`")).eval("P(`<Y>` | X)")
    assert json.loads(json.dumps(value.as_json())) == {
        "inputs": [{"name": "X", "outcomes": None}],
        "outputs": [{"name": "<Y>", "outcomes": None}],
        "rows": [[pytest.approx(3.5)]],
        "mean": [pytest.approx(-1)],
        "covariance": [[pytest.approx(5.5)]],
        "support": [],
    }
    assert value.as_csv().startswith("variable,constant,coefficient of X,variance\n<Y>,-")
    assert "&lt;Y&gt;" in value.as_html() and "$3.5$" in value.as_latex()
    assert value.to_pandas().loc["<Y>", "coefficient of X"] == pytest.approx(3.5)


@pytest.mark.parametrize("seed", seeds(40))
def test_floating_point_agrees_with_exact_arithmetic_at_extreme_scales(seed):
    rng = random.Random(seed)
    size, factors, deviations = rng.randint(3, 9), [0, 0, 0, 1, -1, 0.3, 1e-9, 1e6], [0, 1, 1, 1e-12, 1e5]
    if seed % 10 == 0:  # large enough for numpy
        size, factors, deviations = (
            36,
            [0] * 30 + [1, -0.3, 10 ** rng.randint(-3, 3)],
            [1, 10 ** rng.randint(-4, 4)],
        )
    slopes = [rng.choices(factors, k=child) for child in range(size)]
    model = linear_model(slopes, [1] * size, rng.choices(deviations, k=size))
    seen = [f"V{at}" for at in rng.sample(range(size), rng.randint(0, 3))]
    given = {name: model.query(name, mean=True, exact=True).scalar for name in seen}
    exact = model.marginals(given, exact=True)
    for name, value in model.marginals(given).items():
        mean, variance = exact[name].array[0].astype(float)
        for found in value, model.query(name, given):
            assert found.covariance.item() == pytest.approx(variance, rel=1e-8, abs=0)
            assert found.mean.item() == pytest.approx(mean, rel=1e-8, abs=1e-8 * variance**0.5 + 1e-40)
