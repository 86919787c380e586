"""What a newcomer types, with a dagitty file and a spreadsheet's CSV file."""

import random
from pathlib import Path
from statistics import mean

import pandas as pd
import pytest

import causaldiagrams as cd

DATA = "--data", "study.csv"


@pytest.fixture
def study(run):
    rng = random.Random(0)
    rows = [
        (
            rng.choice(["No", "Yes"]),
            rng.choice(["Male", "Female"]),
            rng.randrange(30),
            rng.randrange(999) / 10,
        )
        for _ in range(600)
    ]
    frame = pd.DataFrame([*rows, ("No", "Male", 30, 1.5)], columns=["Quit smoking", "Sex", "Age", "Gain"])
    frame.to_csv("study.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    for name, edges in ("trial", "Sex -> Gain"), ("cohort", 'Age -> {Gain "Quit smoking"}'):
        marks = '"Quit smoking" [exposure]\nGain [outcome]\n"Quit smoking" -> Gain'
        Path(f"{name}.txt").write_text(f"dag {{\n{marks}\n{edges}\n}}")
    return frame


def test_the_marked_effect_on_a_measurement_is_its_mean(run, study):
    means = [mean(study.Gain[study["Quit smoking"] == answer]) for answer in ("No", "Yes")]
    result = run("eval", "trial.txt", *DATA, "--csv")
    assert [float(line.split(",")[1]) for line in result.stdout.splitlines()[1:]] == pytest.approx(means)
    assert "E(Gain | do(`Quit smoking`))" in result.stderr
    graph = cd.load("trial.txt")
    assert graph.eval(model=graph.fit(study)).array.ravel() == pytest.approx(means)
    assert graph.marked_effect().startswith("P(")


def test_empty_strata_of_age_suggest_grouping_it(run, study):
    shown = run("eval", "cohort.txt", *DATA).stdout
    assert "has no `Quit smoking = Yes`" in shown and "group `Age` with `cut`" in shown
    assert "undefined" not in run("eval", "cohort.txt", *DATA, "--variable", "Age = cut(Age, 15)").stdout


def test_the_variable_that_a_hint_suggests_can_be_pasted(run, study):
    suggested = run("eval", "trial.txt", *DATA, "--gauss", status=2).stderr.partition("such as: ")[2]
    assert "variance" in run("eval", "trial.txt", *DATA, "--gauss", "--variable", suggested.strip()).stdout


def test_data_in_the_wrong_place_is_shown_the_right_one(run, study):
    assert "follows --data" in run("test", "trial.txt", "study.csv", status=2).stderr
    assert "ctheory eval" in run("estimate", "trial.txt", status=2).stderr
    with pytest.raises(cd.InputError, match="`fit` makes a model"):
        cd.load("trial.txt").test(study)
    with pytest.raises(cd.InputError, match="the model that `fit` returns"):
        cd.load("trial.txt").eval()
    with pytest.raises(cd.InputError, match='missing="drop"'):
        cd.load("trial.txt").fit(study.replace(1.5, None))


def test_a_command_opens_a_file_of_the_library(run):
    assert "Monoid" in run("info", "std/monoids").stdout
    assert "all ok" in run("check", "std/monoids").stdout
    assert "std/monoids" in run("info", "std/monoid", status=2).stderr
    run("report", "std/frobenius")
    assert Path("frobenius.html").exists()
