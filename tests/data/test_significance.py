"""Statistical tests on samples, beside scipy and statsmodels, and their levels by simulation."""

import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner
from scipy import stats
from statsmodels.stats.multitest import multipletests

import causaldiagrams as cd
from causaldiagrams.cli.main import ctheory
from causaldiagrams.data.significance.family import Effort
from causaldiagrams.data.significance.pearson import pearson
from causaldiagrams.data.significance.tails import chi_squared_tail, correlation_tail

EFFORT = Effort(0.001, 400_000, 10**8)


def fit(edges, columns, **options):
    return cd.loads(f"dag G {{ {edges} }}").fit(pd.DataFrame(columns), **options)


def flips(rng, chances):
    return (rng.random(len(chances)) < chances).astype(int)


def on_table(counts, effort=EFFORT):
    strata, left, right = np.nonzero(counts)
    return pearson(
        *([(each, int(each.max()) + 1)] for each in (left, right, strata)),
        counts[strata, left, right],
        effort,
    )


def sparse(rng):
    """Thirty observations of skewed variables, in three strata."""
    z = rng.integers(3, size=30)
    x, y = ((rng.choice(4, 30, p=[0.85, 0.07, 0.05, 0.03]) + z) % 4 for _ in range(2))
    return fit("Z -> {X, Y}", {"X": x, "Y": y, "Z": z}).markov(level=0.05).holds is False


def chain(rng):
    columns = {"A": rng.integers(3, size=80)}
    for before, name in zip("ABCD", "BCDE", strict=True):
        columns[name] = (columns[before] + rng.choice(3, 80, p=[0.7, 0.2, 0.1])) % 3
    return not fit("A -> B -> C -> D -> E", columns).test()


def instrument(rng):
    """X = 0 in every record has Y = Z, which puts the inequality's sum at exactly 1."""
    z, u = rng.integers(2, size=(2, 60))
    return not fit("Z -> X -> Y;  X <-> Y", {"Z": z, "X": z ^ u, "Y": u}).test()


def verma(rng, leak=0.0, size=600):
    a, u = rng.integers(2, size=(2, size))
    b = flips(rng, 0.2 + 0.3 * a + 0.3 * u)
    c = flips(rng, 0.3 + 0.4 * b)
    d = flips(rng, 0.1 + 0.2 * c + 0.3 * u + leak * a)
    return (
        fit("A -> B -> C -> D;  B <-> D", dict(zip("ABCD", (a, b, c, d), strict=True)))
        .test()
        .further[-1]
        .rejected
    )


def cancelling(rng, direct=0.0, size=300):
    """X changes Y in each stratum, and not on average."""
    z = rng.integers(2, size=size)
    x = flips(rng, 0.3 + 0.4 * z)
    y = flips(rng, 0.2 + 0.4 * (x ^ z) + direct * x)
    return bool(fit("Z -> {X, Y};  X -> Y", {"X": x, "Y": y, "Z": z}).causes("X", "Y", level=0.05))


def rejection_rate(experiment, runs):
    rng = np.random.default_rng(1)
    return np.mean([experiment(rng) for _ in range(runs)])


@pytest.mark.parametrize("experiment", [sparse, chain, instrument, verma, cancelling])
def test_a_true_hypothesis_is_seldom_rejected(experiment):
    assert rejection_rate(experiment, 40) <= 0.125


def test_permutation_keeps_the_level_where_chi_squared_does_not():
    rng, chances = np.random.default_rng(0), np.array([0.88, 0.03, 0.03, 0.03, 0.03])
    tables = rng.multinomial(40, np.outer(chances, chances).ravel(), 300).reshape(-1, 1, 5, 5)
    found = [on_table(table, Effort(0.01, 0, 10**6)) for table in tables]
    assert np.mean([each.p <= 0.05 for each in found]) <= 0.06
    assert np.mean([chi_squared_tail(each.statistic, each.df) <= 0.05 for each in found]) > 0.09


def test_a_false_hypothesis_is_rejected():
    rng = np.random.default_rng(0)
    assert verma(rng, 0.3, 2000) and cancelling(rng, 0.3, 1000)
    z = rng.integers(2, size=200)
    broken = fit("Z -> X -> Y;  X <-> Y", {"Z": z, "X": flips(rng, np.full(200, 0.2)), "Y": z})
    assert "instrumental inequality" in broken.markov().reason and broken.markov().holds is False


@pytest.mark.parametrize("df", [1, 2, 3, 10, 101, 5000, 10**6])
def test_tails_are_those_of_scipy(df):
    for p in 0.999, 0.5, 0.05, 1e-6, 1e-60:
        if df < 10**6:
            assert chi_squared_tail(stats.chi2.isf(p, df), df) == pytest.approx(p, rel=1e-8, abs=0)
        if df > 10 or p > 1e-5:
            t = stats.t.isf(p / 2, df)
            assert correlation_tail(t / np.sqrt(df + t * t), df) == pytest.approx(p, rel=1e-6, abs=0)


@pytest.mark.parametrize("lowest", [0, 30])
def test_pearsons_statistic_is_that_of_scipy(lowest):
    counts = np.random.default_rng(0).integers(lowest, 2 * lowest + 4, (4, 3, 4))
    counts[0, 1] = 0
    parts = [stats.chi2_contingency(t[t.any(axis=1)][:, t.any(axis=0)], correction=False) for t in counts]
    found = on_table(counts)
    assert found.statistic == pytest.approx(sum(part.statistic for part in parts))
    assert found.df == sum(part.dof for part in parts)
    assert (
        found.permutations
        if not lowest
        else found.p == pytest.approx(stats.chi2.sf(found.statistic, found.df))
    )


def test_a_permuted_p_is_that_of_all_permutations():
    x, y = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1, 2])
    tables = [np.bincount(3 * x + order, minlength=9).reshape(3, 3) for order in permutations(y)]
    statistics = np.array([(t**2 / np.outer(t.sum(1), t.sum(0))).sum() for t in tables])
    assert on_table(tables[0][None]).p == pytest.approx(np.mean(statistics > statistics[0] - 1e-9), rel=0.07)
    table = np.array([[6, 2], [2, 6]])  # drawn cell by cell; it is symmetric, so Fisher's test is the same
    assert on_table(table[None]).p == pytest.approx(stats.fisher_exact(table).pvalue, rel=0.07)


def test_partial_correlations_and_their_correction_are_those_of_statsmodels():
    frame = pd.DataFrame(np.random.default_rng(2).normal(size=(60, 4)).cumsum(axis=1), columns=list("ABCD"))
    found = fit("A -> B -> C -> D", frame, gauss=True).test()
    for each in found.tests:
        first, second, given = (letter for letter in each.claim if letter.isupper())
        peer = smf.ols(f"{first} ~ {second} + {given}", frame).fit()
        t = peer.tvalues[second]
        assert each.evidence[1:4] == pytest.approx(
            (t / np.sqrt(t * t + 57), peer.df_resid, peer.pvalues[second])
        )
    corrected = multipletests([each.evidence.p for each in found.tests], method="holm")[1]
    assert [each.corrected_p for each in found.tests] == pytest.approx(corrected) and len(corrected) == 3


@pytest.mark.parametrize("gauss", [False, True])
def test_noise_does_not_fail_and_a_tolerance_does_not_hide_a_dependence(gauss):
    x, y, noise = np.random.default_rng(0).normal(size=(3, 500)).round(6) / 100
    model = fit("X; Y; W", {"X": x, "Y": y, "W": x + 0.57 * noise}, gauss=gauss)
    assert model.independent("X", "Y").holds is None and model.independent("X", "Y", level=0.05)
    assert model.independent("X", "Y", within=0).holds is False
    assert model.independent("X", "W").holds is model.independent("X", "W", level=0.05).holds is False
    for near in model.independent("X", "W", within=0.01), model.markov(within=0.01):
        assert near and "rejected at 0.01" in near.reason


def test_selection_in_gauss_is_not_taken_for_a_dependence():
    x, y = np.random.default_rng(0).normal(size=(2, 500))
    model = fit("{X, Y} -> S;  selected S", {"X": x[x + y > 0], "Y": y[x + y > 0]}, gauss=True)
    assert model.independent("X", "Y").holds is None and model.markov().holds is not False and model.test()
    assert model.independent("X", "Y", {"S": "true"}).holds is False


def test_a_parity_breaks_the_markov_condition():
    x, y = np.random.default_rng(0).integers(2, size=(2, 200))
    found = fit("X; Y; Z", {"X": x, "Y": y, "Z": x ^ y}).test()
    assert not found.ok and not found.failing_pairs


def test_conditions_that_leave_each_observation_alone_decide_nothing():
    x = np.arange(100) % 2
    assert (
        fit("X; Y; Z", {"X": x, "Y": x, "Z": np.arange(100)}).independent("X", "Y", "Z", level=0.05).holds
        is None
    )


@pytest.mark.parametrize("gauss", [False, True])
def test_minimal_faithful_and_causes(gauss):
    rng = np.random.default_rng(3)
    x = rng.integers(2, size=500)
    m = flips(rng, 0.2 + 0.6 * x)
    columns = {"X": x, "M": m, "Y": flips(rng, 0.2 + 0.6 * m)}
    true, spare = (fit(f"X -> M -> Y{more}", columns, gauss=gauss) for more in ("", ";  X -> Y"))
    assert true.minimal(level=0.05) and true.faithful(level=0.05) and true.minimal().holds is None
    assert spare.minimal(level=0.05).holds is spare.faithful(level=0.05).holds is False
    assert spare.markov() and spare.minimal().holds is None
    assert spare.causes("X", "Y") and spare.causes("X", "Y", "M").holds is None
    assert spare.causes("X", "Y", "M", level=0.05).holds is False
    for edges, cause in ("X -> M -> Y;  X <-> Y", "X"), *[("X -> M -> Y;  M <-> Y", "M")] * gauss:
        assert "Wald" in (found := fit(edges, columns, gauss=gauss).causes(cause, "Y")).reason and found


@pytest.fixture
def admissions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.csv").write_text("X,Y,n,share\n0,0,30,0.3\n0,1,20,0.2\n1,0,19,0.19\n1,1,31,0.31\n")
    return 'dag G { X; Y }  model M of G from "d.csv" weight n  model Shares of G from "d.csv" weight share\n'


def test_claims_in_a_file(admissions):
    claims = """assert not independent(X ; Y) level 0.05 in M   assert markov(G) in M level 0.01
        assert not independent(X ; Y) in Shares   assert independent(X ; Y) in M"""
    results = cd.loads(admissions + claims).check().results
    assert [each.ok for each in results] == [True, True, True, False]
    assert "is 4.84194 on 1 degree of freedom, and p = 0.0278" in results[0].explanation


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("markov(G) level 5 in M", "between 0 and 1"),
        ("markov(G) level 0.05 in Shares", "not counts"),
        ("markov(G) within 0 level 0.05 in M", "not both"),
        ("separated(X ; Y) level 0.05", "takes no `level`"),
        ("causes(X ; Y) within 0.1 in M", "no `within` but 0"),
    ],
)
def test_errors(admissions, claim, words):
    (error,) = cd.loads(f"{admissions}assert {claim}", strict=False).check().errors
    assert words in error.message and error.place.line == 2


def test_the_picture_of_a_test_has_the_styles_of_its_file(admissions):
    theory = cd.loads(admissions + 'style X { label "admitted" }')
    assert b"admitted" in theory.chart(theory.test("M")).to_bytes(".svg")


def test_the_command(admissions, tmp_path):
    (tmp_path / "t.ctheory").write_text(admissions)
    for level, status in ("0.05", 1), ("0.01", 0):
        arguments = ["test", "t.ctheory", "--in", "M", "--json", "--level", level, "-o", "t.svg"]
        run = CliRunner().invoke(ctheory, arguments, catch_exceptions=False)
        found = json.loads(run.stdout)
        assert (run.exit_code, found["ok"]) == (status, not status)
        assert found["tests"][0]["p"] == pytest.approx(
            stats.chi2_contingency([[30, 20], [19, 31]], False).pvalue
        )
        assert ("#c62828" in (tmp_path / "t.svg").read_text()) == status


def test_a_dags_test_as_text_and_as_json():
    x = np.arange(200) % 2
    found = fit("X; Y", {"X": x, "Y": x}).test()
    (row,) = found.as_json()["tests"]
    assert (row["claim"], row["statistic"], row["df"], row["rejected"]) == (
        "independent(X ; Y)",
        200,
        1,
        True,
    )
    assert str(found).endswith("rejected\n`G` is rejected at 0.05, by 1 of 1 test")
    assert "nothing to test" in str(fit("X -> Y", {"X": x, "Y": x}).test())
