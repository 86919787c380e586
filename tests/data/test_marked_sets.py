"""A set that a dagitty file marks `adjusted` is the one adjusted for, if it is valid."""

import random
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import causaldiagrams as cd
from tests.support import seeds


def marked(tmp_path, edges, covariates, treatment="X", outcome="Y"):
    marks = [
        f"{treatment} [exposure]",
        f"{outcome} [outcome]",
        *(f"{each} [adjusted]" for each in covariates),
    ]
    (tmp_path / "g.dagitty").write_text("dag {\n" + "\n".join([*marks, *edges]) + "\n}")
    return cd.load(tmp_path / "g.dagitty")


def noise(names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).integers(2, size=(600, len(names))), columns=list(names))


def standardised(frame, treatment, outcome, covariates):
    means = frame[frame[treatment] == 1].groupby(covariates)[outcome].mean()
    return (means * frame.groupby(covariates).size()).sum() / len(frame)


@pytest.mark.parametrize("seed", seeds(12))
def test_the_estimate_and_the_proof_use_a_valid_set(tmp_path, seed):
    rng, names = random.Random(seed), "ABCDE"
    while True:
        edges = [f"{a} -> {b}" for a, b in permutations(names, 2) if a < b and rng.random() < 0.45]
        treatment, outcome, *covariates = rng.sample(names, rng.randint(3, 5))
        theory = marked(tmp_path, [*names, *edges], covariates, treatment, outcome)
        if theory.dag().adjusts(treatment, outcome, covariates):
            break
    frame = noise(names, seed)
    estimate = theory.eval(f"E({outcome} | do({treatment} = 1))", theory.fit(frame))
    assert float(estimate) == pytest.approx(standardised(frame, treatment, outcome, covariates))
    report = cd.loads(theory.identify().proof, tmp_path / "proof.ctheory").check()
    assert report.ok and report.results, report


def test_a_regression_has_the_marked_covariates(tmp_path):
    theory, frame = marked(tmp_path, ["Z -> X", "Z -> Y", "W -> Y", "X -> Y"], "ZW"), noise("XYZW")
    model = theory.fit(frame, gauss=True)
    slope = np.linalg.lstsq(frame[["X", "Z", "W"]].assign(one=1), frame["Y"], rcond=None)[0][0]
    assert theory.eval(model=model).coefficients.item() == pytest.approx(slope)
    assert model.notes[1].endswith("is valid, and the formula adjusts for it")


def test_a_set_that_is_not_valid_is_not_used_and_the_note_says_so(tmp_path):
    theory, frame = marked(tmp_path, ["Z -> X", "Z -> Y", "X -> M", "M -> Y"], "M"), noise("XYZM")
    model = theory.fit(frame)
    assert float(theory.eval("E(Y | do(X = 1))", model)) == pytest.approx(
        standardised(frame, "X", "Y", ["Z"])
    )
    assert "`M` lies on a causal path" in model.notes[1] and "no estimate uses it" in model.notes[1]
