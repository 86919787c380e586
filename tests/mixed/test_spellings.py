"""Outcomes that are equal as numbers may be two, and those of a selection that differ as words are one."""

from fractions import Fraction

import pytest

import causaldiagrams as cd

# Everyone with `120/80` has `Y = Z`, and everyone else has `Y = 0`.
PRESSURES = "Z,X,Y,n\n0,120/80,0,3\n1,120/80,1,1\n0,90/60,0,1\n1, 90/60,0,3\n0,140/90,0,2\n1,140/90,0,2\n"


@pytest.fixture
def value(tmp_path):
    (tmp_path / "d.csv").write_text(PRESSURES)
    theory = cd.loads("dag G { Z -> {X, Y};  X -> Y }")

    def value(query, **options):
        return theory.eval(query, theory.fit(tmp_path / "d.csv", weight="n", **options), exact=True).scalar

    return value


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("P(Y[X = 120/80] = 1 | X = 90/60)", "3/4"),
        ("P(Y[X = 120/80] = 1 | X = 120/80)", "1/4"),
        ("P(Y[X = 120/80] = 1 | X in {120/80, 90/60})", "1/2"),
        ("P(Y[X = 120/80] = 1 | X >= 1.5, X <= 1.5)", "1/2"),
        ("P(Y[X = 120/80] = 1, X != 90/60)", "1/4"),
    ],
)
def test_a_counterfactual_keeps_equal_fractions_apart(value, query, expected):
    assert value(query) == Fraction(expected)


@pytest.mark.parametrize(
    ("where", "expected"),
    [("X = `120/80`", "1/4"), ("X in {90/60}", "3/4"), ("X != `90/60`", "3/8"), ("X < 1.55", "1/2")],
)
def test_where_keeps_equal_fractions_apart(value, where, expected):
    assert value("E(Z)", where=where) == Fraction(expected)


def test_where_refuses_a_quotient_that_may_be_either_fraction(value):
    with pytest.raises(cd.InputError, match="words with numbers") as refusal:
        value("E(Z)", where="X = 120/80")
    assert "in {120/80}" in refusal.value.hint


@pytest.mark.parametrize("other", ["1", "yes", "True"])
def test_spellings_of_a_selection_agree_in_a_counterfactual(other):
    theory = cd.loads("dag G { X -> {Y, S};  selected S }")
    assert str(theory.identify(f"P(S[X = 1] = {other} | X = 1, S = true)").formula) == "1"
    assert str(theory.identify(f"P(Y[X = 1] | S = true, S = {other})").formula).startswith("P(Y | ")


@pytest.mark.parametrize(("asked", "known"), [("1", "true"), ("true", "yes"), ("yes", "1")])
@pytest.mark.parametrize("query", ["P(Y | X, S = {})", "P(Y | S = {})"])
def test_a_source_may_spell_the_selection_otherwise(query, asked, known):
    text = "dag G { X -> Y -> S;  selected S }\n"
    found = cd.loads(text).identify(query := query.format(asked), sources=[f"P(X, Y | S = {known})"])
    assert str(found.formula) == query
    assert cd.loads(text + found.proof).check().ok
