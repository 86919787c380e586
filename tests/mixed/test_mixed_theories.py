"""Where theories, instances, postulates, imports and conditionals meet, every verdict must be true."""

import random

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.prover.countermodels import model_text
from causaldiagrams.prover.countermodels.evaluator import all_outcomes, are_relations
from tests.mixed.theories import RandomFile, value
from tests.support import seeds


@pytest.fixture
def countermodels(monkeypatch):
    """Makes searches short, and keeps the matrices of each countermodel under its text."""
    monkeypatch.setattr(limits, "SEARCH_WORK", 6_000)
    monkeypatch.setattr(limits, "COUNTERMODEL_WORK", 6_000)
    found, show_model = {}, model_text.show_model

    def keep(sizes, tables, *rest):
        text = show_model(sizes, tables, *rest)
        found[text] = {**sizes, "in Rel": are_relations(tables)}
        for box, table in tables.items():
            columns = list(all_outcomes(box.cod, sizes))
            rows = [[table[row].get(at, 0) for at in columns] for row in all_outcomes(box.dom, sizes)]
            found[text][box.name] = np.array(rows, float).reshape(len(rows), len(columns))
        return text

    monkeypatch.setattr(model_text, "show_model", keep)
    return found


def check_verdicts(seed, folder, countermodels):
    file = RandomFile(random.Random(seed))
    print(*file.pieces)
    report = cd.load(file.write(folder)).check()
    assert not report.errors
    results = [result for result in report.results if result.name in file.claims]
    for result in results:
        equation, wires, models, axioms, has_postulate = file.claims[result.name]
        if result.verdict == "proved":
            assert all(value(equation, wires, model) for model in models), result.name
        elif result.verdict == "refuted":
            assert not has_postulate, result.name
            if result.countermodel:
                model = completed(countermodels[result.countermodel], file)
                assert all(value(*axiom, model) for axiom in axioms), result.name
                assert "some choice" in result.explanation or not value(equation, wires, model), result.name
    return file, report


def completed(model, file):
    """A type that a countermodel leaves out has one outcome, and a box gives the first outcome."""
    model = dict.fromkeys(file.types.values(), 1) | model
    for box, wires in file.types.items():
        first = np.eye(model[wires])[[0] * (1 if box[0] == "p" else model[wires])]
        model.setdefault(box, first)
    return model


@pytest.mark.parametrize("seed", seeds(12))
def test_verdicts_agree_with_brute_force(seed, tmp_path, countermodels):
    check_verdicts(seed, tmp_path, countermodels)
