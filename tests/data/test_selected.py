"""Data that hold only the selected records."""

from fractions import Fraction

import pandas as pd
import pytest

import causaldiagrams as cd
from tests.causal.graphs import dag_of

COUNTS = pd.DataFrame({"T": [0, 0, 1, 1], "R": [0, 1, 0, 1], "n": [90, 100, 80, 200]})


def sample(edges, frame=COUNTS):
    return dag_of(edges, selected="S").fit(frame, weight="n")


@pytest.mark.parametrize("column", [{}, {"S": 1}, {"S": True}, {"S": "Yes"}])
def test_selection_on_the_exposure_is_harmless(column):
    rows = sample("T->R T->S", COUNTS.assign(**column)).query("R", do="T", exact=True).rows
    assert [row[1] for row in rows] == [Fraction(10, 19), Fraction(5, 7)]


def test_a_case_control_sample_gives_no_risk():
    model = sample("T->R R->S")
    with pytest.raises(cd.NotIdentifiable, match="selected"):
        model.query("R", given="T")
    assert model.query("T", given="R", exact=True).rows[0][0] == Fraction(9, 17)


def test_a_record_that_was_not_selected_is_an_error(tmp_path):
    COUNTS.assign(S=[1, 1, 0, 1]).to_csv(tmp_path / "d.csv", index=False)
    with pytest.raises(cd.InputError, match=r"d.csv:4.*`0` is not `true`, though `S` is selected"):
        sample("T->R T->S", tmp_path / "d.csv")


def test_claims_are_about_the_population():
    collider = sample("T->S R->S")
    assert collider.independent("T", "R").holds is None
    assert collider.independent("T", "R", given={"S": "true"}).holds is False
    assert collider.markov()
    assert collider.markov(dag_of("T R")).holds is None
    assert sample("T->R R->S").independent("T", "R").holds is False
    assert sample("T->S R").markov().holds is False


@pytest.mark.parametrize("outcomes", ["2", "{false, true}", "{Yes, No}"])
@pytest.mark.parametrize("kept", ["true", "1", "yes"])
def test_true_yes_and_one_all_name_the_selection(tmp_path, outcomes, kept):
    COUNTS.to_csv(tmp_path / "d.csv", index=False)
    chosen = {"2": "1", "{false, true}": "true"}.get(outcomes, "Yes")
    other = {"2": "0", "{false, true}": "false"}.get(outcomes, "No")
    text = f"""
        dag G {{ T -> {{R, S}};  selected S }}
        model Whole of G {{
          S : {outcomes}
          [T] = flip(0.5)  [R | T] = T  [S | T] = if T or flip(0.5) then {chosen} else {other}
        }}
        model Rows of G from "d.csv" weight n {{ S : {outcomes} }}
        model Real of G in Gauss from "d.csv" weight n
        assert P(R = true | S = {kept}) = 2/3 in Whole
        assert P(R = 1 | S = {kept}) = 30/47 in Rows
        assert E(R | S = {kept}) = 30/47 within 1e-9 in Real
        assert not independent(T ; R | S = {kept}) in Rows
        """
    theory = cd.loads(text, tmp_path / "t.ctheory")
    proof = theory.identify(f"P(R | do(T), S = {kept})").proof
    report = cd.loads(text + proof, tmp_path / "t.ctheory").check()
    assert report.ok, report


def test_outcomes_that_do_not_say_which_is_selected_are_refused():
    with pytest.raises(cd.InputError, match="one of its outcomes must be `true`, `yes` or `1`"):
        dag_of("T->R T->S", selected="S").fit(COUNTS, outcomes={"S": ["out", "kept"]})
