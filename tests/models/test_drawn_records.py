"""Drawn records, against the exact joint distribution."""

import csv
import io
import random
from fractions import Fraction

import numpy as np
import pandas
import pytest
from click.testing import CliRunner

from causaldiagrams import loads
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.cli.main import ctheory
from tests.support import seeds

COUNT = 40_000
CHAIN = "dag G { X -> Y }  model M of G { [X] = flip(0.3)  [Y | X] = X or flip(0.5) }"


def assert_frequencies(columns, expected):
    counts = np.zeros(expected.shape)
    np.add.at(counts, tuple(column.astype(int) for column in columns.values()), 1)
    assert counts.sum() == COUNT
    assert not counts[expected == 0].any()
    assert (abs(counts - COUNT * expected) <= 5 * np.sqrt(COUNT * expected) + 3).all()


@pytest.mark.parametrize("seed", seeds(6))
def test_frequencies_are_those_of_the_joint_distribution(seed):
    rng = random.Random(seed)
    sizes = {"U": 2, "A": rng.choice([2, 3, 16]), "B": rng.choice([1, 9, 17]), "C": 3}

    def table(height, name):
        rows = [[rng.choice([0, 0, 1, 3]) for _ in range(sizes[name])] for _ in range(height)]
        for row in rows:
            row[rng.randrange(len(row))] += 1
        return str([[str(Fraction(cell, sum(row))) for cell in row] for row in rows]).replace("'", "")

    model = loads(
        "dag G { latent U  \n U -> {A, C};  A -> B;  {A, B} -> C }  model M of G {"
        + "  ".join(f"{name} : {size}" for name, size in sizes.items())
        + f"  [U] = [0.4, 0.6]  [A | U] = {table(2, 'A')}  [B | A] = {table(sizes['A'], 'B')}"
        f"  [C | B, U, A] = {table(2 * sizes['A'] * sizes['B'], 'C')} }}"
    ).model()
    columns = model.sample(COUNT, seed)
    assert sorted(columns) == ["A", "B", "C"]
    assert_frequencies(columns, model.query(list(columns)).array)
    columns = model.sample(COUNT, seed, do={"A": 1})
    assert (columns.pop("A") == 1).all()
    assert_frequencies(columns, model.query(list(columns), do={"A": 1}).array)


def test_a_wide_mechanism_is_drawn_without_its_table():
    causes = [f"X{at}" for at in range(60)]
    model = loads(
        f"dag G {{ {{{', '.join(causes)}}} -> Y }}  model M of G {{"
        + "  ".join(f"[{cause}] = flip(0.1)" for cause in causes)
        + f"[Y | {', '.join(causes)}] = {' or '.join(f'{cause} and flip(0.2)' for cause in causes)} }}"
    ).model()
    columns = model.sample(COUNT, 0)
    assert_frequencies({name: columns[name] for name in ("X3", "Y")}, model.query(["X3", "Y"]).array)


def test_only_selected_records_are_given(monkeypatch):
    text = "dag G {{ {{X, Y}} -> S; selected S }} model M of G {{ [X]=flip() [Y]=flip() [S | X, Y] = {} }}"
    columns = loads(text.format("X or Y")).model().sample(COUNT, 0)
    assert list(columns) == ["X", "Y"]
    assert_frequencies(columns, np.array([[0, 1], [1, 1]]) / 3)
    monkeypatch.setattr(limits, "SAMPLING_WORK", 10**6)
    with pytest.raises(InputError, match="only 0 of the first"):
        loads(text.format("flip(1e-12)")).model().sample(10, 0)
    for mechanism, do in ("false", None), ("X", {"X": False}), ("X", {"S": False}):
        with pytest.raises(InputError, match="no record of `M` can be selected"):
            loads(text.format(mechanism)).model().sample(10, 0, do)


def test_yes_selects():
    text = """dag G { X -> S;  selected S }
        model M of G { S : {yes, no}  [X] = flip()  [S | X] = if X then yes else no }"""
    assert loads(text).model().sample(20, 0)["X"].all()


def test_drawn_fractions_are_evidence_again():
    model = loads("dag G { A -> B }  model M of G { [A] = uniform(1..3)  [B | A] = A / 3 }").model()
    columns = model.sample(20, 0)
    assert (model.query_each("A", {"B": columns["B"]}) == np.eye(3)[columns["A"] - 1]).all()
    assert model.query("A", {"B": 2 / 3}).rows == [[0, 1, 0]]
    with pytest.raises(InputError, match="not an outcome"):
        model.query("A", {"B": 0.667})


def test_gaussian_records_have_the_models_moments():
    model = loads(
        "dag G { X -> Y }  model M of G in Gauss { [X] = normal(1, 2)  [Y | X] = normal(3 * X - 1, 0.5) }"
    ).model()
    frame = pandas.DataFrame(model.sample(COUNT, 0))
    assert frame.mean().tolist() == pytest.approx([1, 2], abs=0.12)
    assert frame.cov().to_numpy() == pytest.approx(np.array([[4, 12], [12, 36.25]]), rel=0.04)
    assert model.sample(COUNT, 0, do={"X": 2.5})["Y"].mean() == pytest.approx(6.5, abs=0.02)


def test_a_sample_is_drawn_from_by_its_fitted_network():
    frame = pandas.DataFrame({"X": [0, 0, 1, 1], "Y": [0, 0, 1, 1], "Z": [0, 1, 1, 1]})
    model = loads("dag G { X; Y -> Z }").fit(frame)
    assert_frequencies(model.sample(COUNT, 0), np.array([[[1, 1], [0, 2]]] * 2) / 8)
    with pytest.raises(InputError, match="a draw reached X = ., Y = ., where"):
        loads("dag G { {X, Y} -> Z }").fit(frame).sample(100, 0)
    with pytest.raises(InputError, match="no network"):
        loads("dag G { X -> Y; X <-> Y }").fit(frame).sample(100, 0)


def test_a_seed_fixes_the_records():
    model = loads(CHAIN).model()
    first, again, other = (model.sample(200, seed)["Y"].tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        (CHAIN, (-1,), "whole number"),
        (CHAIN, (2.5,), "whole number"),
        (CHAIN, (5, "one"), "a seed"),
        (CHAIN, (10**12,), "the limit is"),
        (CHAIN, (5, 0, "X"), "one outcome"),
        (CHAIN, (5, 0, {"X": "maybe"}), "not an outcome"),
        (CHAIN, (5, 0, {"Q": True}), "`Q`"),
        ("dag G { X }  model M of G { param p  [X] = flip(p) }", (5,), "parameter `p`"),
        ("dag G { X }  model M of G in Rel { [X] = flip() }", (5,), "no probabilities"),
        ("free dag G { X }  model M of G { X : 2  [X] = [1, 2] }", (5,), "not stochastic"),
    ],
)
def test_what_cannot_be_drawn_is_refused(text, arguments, cause):
    with pytest.raises(InputError, match=cause):
        loads(text).model().sample(*arguments)


def test_the_command_writes_csv_that_is_read_back_and_holds_no_formula(tmp_path):
    text = (
        'dag G { `=X` -> Y }  model M of G { `=X` : {`=1+1`, `-`, `a, "b"`, `@c`}  Y : {-1, 0.5}\n'
        "[`=X`] = [1/4, 1/4, 1/4, 1/4]  [Y | `=X`] = if flip() then -1 else 0.5 }"
    )
    (source := tmp_path / "m.ctheory").write_text(text)
    command, output = ["sample", str(source), "-n", "300", "--seed", "4"], tmp_path / "d.csv"
    printed = CliRunner().invoke(ctheory, command).stdout
    assert CliRunner().invoke(ctheory, [*command, "-o", str(output)]).stdout == ""
    assert output.read_text() == printed
    cells = {cell for row in csv.reader(io.StringIO(printed)) for cell in row}
    assert cells == {"'=X", "Y", "'=1+1", "'-", 'a, "b"', "'@c", "-1", "0.5"}
    theory = loads(text)
    drawn = pandas.DataFrame(theory.model().sample(300, 4)).value_counts(normalize=True)
    for (x, y), share in drawn.items():
        assert theory.fit(output).query({"=X": x, "Y": y}).scalar == pytest.approx(share)
    fixed = CliRunner().invoke(ctheory, [*command, "--do", "Y = -1", "--do", "`=X` = `@c`"]).stdout
    assert set(fixed.splitlines()[1:]) == {"'@c,-1"}
