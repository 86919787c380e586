"""Samples in Gauss, against statsmodels and against the linear model that has the same covariances."""

from random import Random

import numpy as np
import pandas as pd
import pytest

import causaldiagrams as cd
from tests.causal.graphs import dag_text, random_dag
from tests.causal.test_instrumental import linear_model
from tests.support import seeds

EFFECT = "E(Y | do(X = 1)) - E(Y | do(X = 0))"


@pytest.fixture(scope="module")
def ols():
    from statsmodels.formula.api import ols

    return ols


def measurements(strength=1.0, rows=500):
    hidden, w, v, z, x, m, y = np.random.default_rng(3).normal(size=(7, rows))
    z += w
    x += strength * (z + v) + w + hidden + 5
    m += 2 * x
    return pd.DataFrame({"W": w * 1e6 + 1e9, "V": v, "Z": z, "X": x, "M": m, "Y": y + m - 3 * w + hidden})


def value(dag, term, frame=None, **options):
    theory = cd.loads(dag and f"dag G {{ {dag} }}")
    return theory.eval(term, theory.fit(measurements() if frame is None else frame, gauss=True, **options))


def test_the_back_door_is_a_regression(ols):
    frame = measurements()
    fit = ols("Y ~ X + Z + V", frame).fit()
    dag = "{Z, V} -> {X, Y};  X -> Y"
    assert float(value(dag, EFFECT)) == pytest.approx(fit.params.X)
    assert float(value(dag, "E(Y | do(X = 2.5))")) == pytest.approx(fit.predict(frame.assign(X=2.5)).mean())
    assert value(dag, "[Y | X, Z, V]").covariance[0, 0] == pytest.approx(fit.ssr / len(frame))


def test_the_front_door_is_a_product_of_two(ols):
    frame = measurements()
    expected = ols("M ~ X", frame).fit().params.X * ols("Y ~ M + X", frame).fit().params.M
    assert float(value("X -> M -> Y;  X <-> Y", EFFECT)) == pytest.approx(expected)


def test_logarithms_and_answers_are_numbers(ols):
    frame = measurements().assign(X=lambda f: np.where(f.X > 5, "Yes", "No"), pay=lambda f: np.exp(f.Y / 9))
    found = value("X -> Y", "E(Y | do(X = yes)) - E(Y | do(X = no))", frame, variables={"Y": "log(pay)"})
    assert float(found) == pytest.approx(ols("np.log(pay) ~ X", frame).fit().params.iloc[1])


def test_weights_and_fitted_networks(ols):
    frame = measurements().assign(n=np.arange(500) % 4)
    repeated = frame.loc[frame.index.repeat(frame.n)]
    slopes = [ols(formula, repeated).fit().params.iloc[1] for formula in ("M ~ X", "Y ~ M", "Y ~ X")]
    plain, fitted = (
        value("X -> M -> Y", "E(Y | X)", frame, weight="n", fitted=each) for each in (False, True)
    )
    assert plain.coefficients.item() == pytest.approx(slopes[2])
    assert fitted.coefficients.item() == pytest.approx(slopes[0] * slopes[1])


@pytest.mark.parametrize("strength", [1, 0.05])
def test_instruments_give_two_stage_least_squares(ols, strength):
    frame = measurements(strength)
    frame["W"] = (frame.W - 1e9) / 1e6  # statsmodels loses digits on the other scale, which is used below
    first = ols("X ~ Z + V + W", frame).fit()
    second = ols("Y ~ X + W", frame.assign(X=first.fittedvalues)).fit()
    found = value("{Z, V} -> X -> Y;  X <-> Y;  W -> {Z, X, Y}", EFFECT, measurements(strength))
    assert float(found) == pytest.approx(second.params.X)
    assert "through the instruments `Z`, `V`, given `W`" in str(found)
    assert f"F = {first.f_test('Z = 0, V = 0').fvalue:.3g}" in found.as_json()["notes"][0]
    assert ("a weak instrument" in str(found)) == (strength < 1)


@pytest.mark.parametrize("seed", seeds(4))
def test_data_with_a_models_own_covariances_give_its_effects(seed):
    rng, answered = Random(seed), 0
    for trial in range(25):
        dag = random_dag(rng, 5, 0.45, confounded=rng.randrange(5))
        at, total, covariance = linear_model(dag, trial)
        root = np.linalg.cholesky(covariance).T * len(at) ** 0.5
        frame = pd.DataFrame(np.concatenate([root, -root]), columns=list(at))[list(dag.observed)]
        x, y = [name for name in dag.order if name in dag.observed][rng.randrange(3) :: 2][:2]
        theory = cd.loads(dag_text(dag))
        try:
            found = theory.eval(f"P({y} | do({x}))", theory.fit(frame, gauss=True))
        except cd.InputError as refusal:
            assert "not identifiable" in refusal.message
            continue
        effect, x, y = total[at[x], at[y]], at[x], at[y]
        variance = covariance[y, y] - 2 * effect * covariance[x, y] + effect**2 * covariance[x, x]
        np.testing.assert_allclose(found.array, [[0, effect, variance]], atol=1e-7)
        answered += 1
    assert answered > 12


@pytest.mark.parametrize(
    "column, line, message, place",
    [
        ("1, 2, many, 4, 6", "eval E(Y)", "in the column `Z`, `many` is not a number", ("d.csv", 4)),
        ("1, 2, , 4, 6", "eval E(Y)", "the cell for `Z` is blank", ("d.csv", 4)),
        ("0.1, 0.3, 0.5, 0.7, 0.9", f"eval {EFFECT}", "`X`, `Z` are collinear", ("t.ctheory", 3)),
        ("0.1, 0.1, 0.1, 0.1, 0.1", f"eval {EFFECT}", "`Z` never varies", ("t.ctheory", 3)),
        ("1, 2, 5, 4, 6", "eval P(Y > 1)", "it has no events", ("t.ctheory", 3)),
        ("1, 2, 5, 4, 6", "eval E(Y | do(X = high))", "`high` is not a number", ("t.ctheory", 3)),
    ],
)
def test_bad_input_has_its_place_and_cause(column, line, message, place, tmp_path):
    rows = [f"{x},{x * x % 7},{z}\n" for x, z in enumerate(column.split(", "))]
    (tmp_path / "d.csv").write_text("X,Y,Z\n" + "".join(rows))
    text = f'dag G {{ Z -> {{X, Y}};  X -> Y }}\nmodel M of G in Gauss from "d.csv"\n{line}'
    (error,) = cd.loads(text, tmp_path / "t.ctheory").check().errors
    assert message in error.message and (error.place.file, error.place.line) == (
        str(tmp_path / place[0]),
        place[1],
    )


def test_claims_name_the_instrument_and_do_not_fail_by_rounding(tmp_path):
    measurements().to_csv(tmp_path / "d.csv", index=False)
    text = f"""dag G {{ V -> X -> Y;  X <-> Y }}  model M of G in Gauss from "d.csv"
        dag H {{ X -> M -> Y }}  model N of H in Gauss from "d.csv"
        model Doubled = N with {{ [Y | M] = 2 * M }}
        assert {EFFECT} > 0 in M
        assert E(Y | do(M = 3)) = 6 in Doubled
        assert E(Y | X = 1/3) * 3 = E(Y | X = 1) + 2 * E(Y | X = 0) + 1e-13 in N"""
    instrumental, changed, rounded = cd.loads(text, tmp_path / "t.ctheory").check().results
    assert instrumental.ok and "through the instrument `V`" in instrumental.explanation
    assert changed.ok and rounded.verdict == "undecided"


@pytest.mark.parametrize("fitted", ["", "fitted"])
@pytest.mark.parametrize("slope", ["0.3", "2", "1e-7", "-13.7"])
def test_rounding_is_no_variance(fitted, slope, tmp_path):
    measurements(rows=40).to_csv(tmp_path / "d.csv", index=False)
    text = f"""dag G {{ Z -> {{X, Y}};  X -> Y }}  dag H {{ Z -> X -> Y }}
        model Fixed of G in Gauss from "d.csv" {fitted} {{ Y = X * {slope} + 1.7 * Z }}
        model Free of G in Gauss from "d.csv" {fitted} {{ Y = X * {slope} + V / 1000 }}
        model Chain of H in Gauss from "d.csv" {fitted} {{ Y = X * {slope} }}
        assert not positive(G) in Fixed  assert not full(G[Y, Z, X]) in Fixed  assert positive(G) in Free"""
    theory = cd.loads(text, tmp_path / "t.ctheory")
    assert theory.check().ok
    inverse = theory.eval("diagram () { z, x, y = H[Z, X, Y]()  return z given x, y }", "Chain")
    assert len(inverse.support) == 1
    assert inverse.coefficients[:, 0] == pytest.approx(
        [theory.eval("P(Z | X)", "Chain").coefficients[0, 0], 0]
    )


@pytest.mark.parametrize(("option", "comparison"), [("fitted", ""), ("", "within 0")])
def test_rounding_is_no_effect(option, comparison, tmp_path):
    """In a balanced design, the slope of one factor on another is exactly 0."""
    rows = [
        f"{z},{x},{0.3 * x + noise}\n" for z in (0.1, 0.7, 1.9) for x in (0.3, 1.1) for noise in (0.1, 0.6)
    ]
    (tmp_path / "d.csv").write_text("Z,X,Y\n" + "".join(rows))
    text = f"""dag G {{ Z -> {{X, Y}};  X -> Y }}  model M of G in Gauss from "d.csv" {option}
        assert not causes(Z ; X) {comparison}  assert not causes(Z ; Y | X) {comparison}
        assert independent(Z ; Y) {comparison}  assert causes(X ; Y) {comparison}"""
    assert cd.loads(text, tmp_path / "t.ctheory").check().ok
