"""Conditions that are sets of outcomes, of which only some bear on the targets."""

import numpy as np
import pytest

import causaldiagrams as cd
from tests.causal.structural import StructuralModel

TEXT = "dag G { X -> {Y, Z};  X <-> Z;  W -> Y }\n"


@pytest.mark.parametrize("query", ["P(Y[X = 1] | W != 0, Z[X = 1] != 0)", "P(Y | do(X), W != 0, Z != 0)"])
def test_an_event_that_does_not_matter_needs_no_chance_beside_one_that_does(query):
    found = cd.loads(TEXT).identify(query)
    model = StructuralModel(found.dag, seed=0)
    assert np.allclose(model.by_formula(found.formula, found.query), model.answer(found.query))


def test_the_proof_drops_an_event_that_does_not_matter():
    proof = cd.loads(TEXT).identify("P(Y | do(X), W != 0, Z != 0)").proof
    assert cd.loads(TEXT + proof).check().ok


def test_an_event_matters_if_it_bears_on_another_that_does():
    theory = cd.loads("dag G { X -> Z -> W -> Y;  X <-> Z }")
    assert not theory.identify("P(Y[X = 1] | W[X = 1] != 0, Z[X = 1] != 0)")
    found = cd.loads("dag G { Z -> W -> Y;  X -> Y }").identify("P(Y | do(X), W != 0, Z != 0)")
    model = StructuralModel(found.dag, seed=0)
    assert np.allclose(model.by_formula(found.formula, found.query), model.answer(found.query))
