import json
import math
import random
import sys
from fractions import Fraction

import pandas as pd
import pytest
from click.testing import CliRunner

import causaldiagrams as cd
from causaldiagrams.base.budget import Budget
from causaldiagrams.cli.querying import marginals
from causaldiagrams.diagram import Kind
from causaldiagrams.numeric import max_product
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.scalars import parameter
from tests.models.enumeration import model_of, random_row, row_of, size_of, states
from tests.models.test_inference import sparse_tables
from tests.numeric.test_simplification import diagnosis, structured_tables
from tests.support import seeds

WET = """
dag G { Rain -> Wet; Hose -> Wet }
model M of G {
  [Rain] = flip(0.2)
  [Hose] = flip(0.3)
  [Wet | Rain, Hose] = (Rain and flip(0.9)) or (Hose and flip(0.5))
}
"""


def always_search(monkeypatch):
    monkeypatch.setattr(max_product, "_FEW_CELLS", 0)
    monkeypatch.setattr(max_product, "Budget", lambda _: Budget(10**7))


@pytest.mark.parametrize("seed", seeds(40))
def test_it_agrees_with_enumeration(seed, monkeypatch):
    if seed % 3:
        always_search(monkeypatch)
    rng, is_free = random.Random(seed), seed % 4 == 0

    def row(rng, size):
        return [cell * (rng.randint(1, 3) if is_free else 1) for cell in random_row(rng, size)]

    tables = structured_tables(rng, rng.randint(3, 8), row)
    model = model_of(tables, kind=Kind.FREE if is_free else Kind.STOCHASTIC)
    cut, *seen = rng.sample(list(tables), 3)
    given = {name: {*rng.choices(range(size_of(tables, name)), k=rng.randint(1, 2))} for name in seen}
    do = rng.choice([{}, {cut: size_of(tables, cut) - 1}])
    weights = {}
    for values in states(tables, tables):
        state = dict(zip(tables, values, strict=True))
        if do.items() <= state.items():
            cells = [row_of(tables, name, state)[state[name]] for name in tables if name not in do]
            weights[values] = Fraction(math.prod(cells)), all(state[name] in given[name] for name in given)
    best = max(weight * fits for weight, fits in weights.values())
    if not best:
        with pytest.raises(ImpossibleEvidence, match="is impossible"):
            model.most_probable(given, do)
        return
    outcomes, probability = model.most_probable(given, do, exact=True)
    assert weights[tuple(int(outcomes[name]) for name in tables)] == (best, True)
    assert probability == best / sum(weight for weight, _ in weights.values())


def test_the_coins_inside_a_program_are_summed_and_not_chosen():
    model = diagnosis(9, 3, 7)[0]
    for given in {"F0": True, "F1": True, "F2": True}, {"F0": True}:
        joint = model.query([name for name in model.variables if name not in given] + [*given]).array
        expected = joint[(..., *[1] * len(given))].max()
        assert model.most_probable(given)[1] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("seed", seeds(6))
def test_bounds_change_no_optimum(seed, monkeypatch):
    rng = random.Random(seed)
    model = model_of(sparse_tables(rng, 60)) if seed % 2 else diagnosis(14 + seed, 6, 6)[0]
    given = {} if seed % 2 else {f"F{at}": at > 0 for at in range(6)}
    plain = model.most_probable(given)[1]
    always_search(monkeypatch)
    assert model.most_probable(given)[1] == pytest.approx(plain, rel=1e-12, abs=0)


def test_a_diagnosis_too_wide_to_eliminate_is_searched(monkeypatch):
    """Each finding is a chain of its own through all the diseases, and any disease explains all."""
    rng, tables = random.Random(0), {f"D{at}": ([], [[1 - at / 1000, at / 1000]]) for at in range(1, 41)}
    diseases, given = [*tables], {}
    for finding in range(8):
        tables[last := f"F{finding}"] = [], [[1, 0]]
        for disease in rng.sample(diseases, 40):
            tables[f"F{finding}{disease}"] = [disease, last], [[1, 0], [0, 1], [0.25, 0.75], [0, 1]]
            last = f"F{finding}{disease}"
        given[last] = 1
    expected = 0.04 * 0.75**8 * math.prod(1 - at / 1000 for at in range(1, 40))
    assert model_of(tables).most_probable(given)[1] == pytest.approx(expected, rel=1e-12)
    monkeypatch.setitem(sys.modules, "highspy", None)
    monkeypatch.setattr(max_product, "best_order", lambda *arguments: arguments[-1])
    with pytest.raises(cd.InputError, match="multiplications"):
        model_of(tables).most_probable(given)


@pytest.mark.parametrize("seed", seeds(6))
def test_slices_change_no_optimum(seed, monkeypatch):
    model = diagnosis(14 + seed, 6, 6)[0]
    given = {f"F{at}": at > 0 for at in range(6)}
    plain, slicing, sliced = model.most_probable(given)[1], max_product._slicing, []

    def in_little_memory(whole, order):
        with monkeypatch.context() as patch:
            patch.setattr(max_product.limits, "CONTRACTION_BYTES", order.cells)
            sliced.extend((found := slicing(whole, order))[0])
        return found

    monkeypatch.setattr(max_product, "_slicing", in_little_memory)
    assert model.most_probable(given)[1] == pytest.approx(plain, rel=1e-12, abs=0)
    assert sliced


def test_a_long_chain_does_not_underflow():
    step = [[0.5, 0.3, 0.2], [0.1, 0.6, 0.3], [0.2, 0.4, 0.4]]
    model = model_of({"X0": ([], step[:1])} | {f"X{at + 1}": ([f"X{at}"], step) for at in range(1600)})
    outcomes, probability = model.most_probable(exact=True)
    assert set(outcomes.values()) == {"1"} and probability == Fraction(3, 10) * Fraction(3, 5) ** 1600


def test_an_undefined_row_matters_only_if_it_could_win():
    model = model_of({"A": ([], [[0.7, 0.3]]), "B": (["A"], [[0.4, 0.6], [None, None]])})
    assert model.most_probable(exact=True) == ({"A": "0", "B": "1"}, Fraction(21, 50))
    with pytest.raises(cd.InputError, match="undefined"):
        model.most_probable({"B": 0})


def test_a_sample_gives_its_commonest_record_and_a_fitted_network_its_own():
    theory = cd.loads("dag G { A; B }")
    counts = pd.DataFrame({"A": [0, 1, 1, 1], "B": [0, 1, 2, 3], "n": [4, 3, 2, 1]})
    sample = theory.fit(counts, weight="n")
    assert sample.most_probable() == ({"A": "0", "B": "0"}, 0.4)
    assert sample.most_probable({"A": 1}) == ({"A": "1", "B": "1"}, 0.3)
    assert sample.most_probable(do={"B": 2}) == ({"A": "1", "B": "2"}, 0.6)
    assert theory.fit(counts, weight="n", fitted=True).most_probable() == ({"A": "1", "B": "0"}, 0.24)
    with pytest.raises(ImpossibleEvidence):
        sample.most_probable({"A": 0, "B": 1})


def test_refusals():
    p = parameter("p")
    with pytest.raises(cd.InputError, match="depends on the parameters"):
        model_of({"A": ([], [[p, 1 - p]])}, parameters="p").most_probable()
    with pytest.raises(cd.InputError, match="no outcome to `Wet`"):
        cd.loads(WET).model("M").most_probable("Wet")
    with pytest.raises(cd.InputError, match="real variables"):
        cd.loads("dag G { A }\nmodel M of G in Gauss { [A] = normal(0, 1) }").most_probable()


def test_the_command(tmp_path):
    (file := tmp_path / "wet.ctheory").write_text(WET)

    def run(*options):
        return CliRunner().invoke(marginals, [str(file), "Wet = true", "--best", *options])

    outcomes = {"Rain": "true", "Hose": "false", "Wet": "true"}
    assert json.loads(run("--json").stdout) == {"outcomes": outcomes, "probability": pytest.approx(0.126)}
    assert json.loads(run("--json", "--exact").stdout)["probability"] == "63/500"
    assert run("--exact").stdout.splitlines()[-1] == "probability 63/500" and "Rain = true" in run().stdout
    assert run("--csv", "--exact").stdout.splitlines()[1].endswith(",63/500")
    assert "no chart" in run("-o", str(tmp_path / "best.svg")).output
