"""Models as declared: their tables, their changes, and their data."""

import random
import subprocess
import sys
from fractions import Fraction
from itertools import product

import pytest

from causaldiagrams import load, loads
from tests.support import CASES, ROOT, seeds

FORK = """dag G { U -> {X, Y};  X -> Y }
model M of G { [U] = flip(0.25)  [X | U] = U  [Y | X, U] = X and not U }
"""


@pytest.mark.parametrize("name", ["models", "programs", "pitfalls", "simpson"])
def test_every_claim_of_a_case_holds(name):
    assert load(CASES / f"{name}.ctheory").check().ok


@pytest.mark.parametrize("seed", seeds(15))
def test_the_first_matching_row_counts_whatever_the_order_of_the_inputs(seed):
    rng = random.Random(seed)
    sizes = {name: rng.randint(1, 3) for name in "ABC"}
    written = rng.sample("ABC", 3)
    patterns = [[rng.choice(["_", *range(sizes[name])]) for name in written] for _ in range(6)] + [["_"] * 3]
    chances = [Fraction(rng.randint(0, 6), 6) for _ in patterns]
    rows = [f"[{chance}, {1 - chance}]" for chance in chances]

    def first_match(setting):
        matches = (all(p in ("_", s) for p, s in zip(row, setting, strict=True)) for row in patterns)
        return list(matches).index(True)

    firsts = list(map(first_match, product(*(range(sizes[name]) for name in written))))
    labelled = "  ".join(f"{', '.join(map(str, p))} -> {row}" for p, row in zip(patterns, rows, strict=True))
    head = f"[Y | {', '.join(written)}]"
    for value in f"{{ {labelled} }}", f"[{', '.join(rows[first] for first in firsts)}]":
        listed = "  ".join(f"{name} : {size}  [{name}] = 0" for name, size in sizes.items())
        theory = loads(f"dag G {{ {{A, B, C}} -> Y }}  model M of G {{ {listed}  Y : 2  {head} = {value} }}")
        assert [row[0] for row in theory.eval(head, exact=True).rows] == [chances[first] for first in firsts]


@pytest.mark.parametrize(
    ("declaration", "entries", "rows"),
    [
        (
            "f : X -> X * X",
            "X : {a, b}  f = { a -> (b, a)  _ -> [1, 2, 3, 4] }",
            [[0, 0, 1, 0], [1, 2, 3, 4]],
        ),
        ("f : X -> ()", "X : 2  f = [[2], [3]]", [[2], [3]]),
        ("f : X -> ()", "X : 2  f = [2, 3]", [[2], [3]]),
        ("f : () -> ()", "f = 1/4", [[0.25]]),
        ("f : () -> X", "X : {`_`, b}  f = { () -> `_` }", [[1, 0]]),
        ("f : X -> X", "X : 0  f = []", []),
        ("f : X -> Y", "X : 2  Y : 0  f = [[], []]", [[], []]),
        ("f : () -> Y", "Y : 0  f = []", [[]]),
    ],
)
def test_shapes_of_tables(declaration, entries, rows):
    assert loads(f"type X, Y  gen {declaration}  model M {{ {entries} }}").eval("f").rows == rows


def test_a_model_of_no_dag_may_define_mechanisms():
    theory = loads(
        "dag G { A -> B }  model Part { G[B | A] = not A }  model Whole { [A] = true  [B | A] = A }"
    )
    assert theory.eval("[B | A]", model="Part").rows == [[0, 1], [1, 0]]
    assert theory.model("Whole").query({"B": True}).scalar == 1


def test_a_model_stands_for_its_dag():
    theory = loads(FORK + "model N of M { [U] = true  [X | U] = U  [Y | U, X] = X }")
    assert theory.model("N").dag is theory.model("M").dag


def test_a_change_of_parents_makes_a_dag_and_leaves_the_base_alone():
    theory = loads(FORK + "model N = M with { param p  [X] = flip(p) }  model O = N with { [U] = false }")
    assert theory.model("N").dag.name == "N"
    assert theory.model("O").dag is theory.model("N").dag
    assert str(theory.eval("P(Y = true)", model="O")) == "p"
    assert theory.eval("[Y || X]", model="N").rows == [[1, 0], [Fraction(1, 4), Fraction(3, 4)]]
    assert theory.eval("P(Y = true)", model="M").scalar == 0


def test_a_change_may_name_the_dag_of_its_base():
    theory = loads(FORK + "model N = M with { [X] = true  G[U] = true }")
    assert theory.eval("P(Y = true)", model="N").scalar == 0


def test_a_randomised_trial_in_a_structural_model():
    theory = loads(
        FORK.replace("X -> Y", "X -> Y;  deterministic {X, Y}") + "model N = M with { [X] = flip() }"
    )
    assert theory.model("N").dag.deterministic == {"Y"}
    assert theory.eval("P(Y = true)", model="N").scalar == 0.375


def test_a_change_may_replace_a_generator_and_its_outcomes():
    theory = loads("type X  gen f : X -> X  model M { f = not X }  model N = M with { X : 1  f = [[5]] }")
    assert theory.eval("f ; f", model="N").rows == [[25]]


def test_a_long_chain_of_changes_does_not_recurse():
    changes = "".join(f"model M{at + 1} = M{at} with {{ [A] = flip(1/{at + 1}) }}\n" for at in range(1100))
    theory = loads("dag G { A }  model M0 of G { [A] = true }\n" + changes)
    assert theory.eval("P(A = true)", model="M1100", exact=True).scalar == Fraction(1, 1100)


def test_data_lie_beside_the_file_and_a_change_keeps_what_they_leave_undefined(tmp_path):
    (tmp_path / "rows.csv").write_text("A,B\nx,0\nx,1\nx,1\nx,\n")
    (tmp_path / "t.ctheory").write_text(
        'dag G { A -> B }  model M of G from "rows.csv" missing drop { A : {x, y} }\n'
        'model S of G from "rows.csv" smoothing 1/2 missing drop  model N = M with { [A] = y }'
    )
    theory = load(tmp_path / "t.ctheory")
    assert theory.model("M").notes == ["3 observations used; 1 row with a missing cell dropped: 1 in `B`"]
    assert theory.eval("P(B = 1)", model="S", exact=True).scalar == Fraction(5, 8)
    assert theory.eval("P(B = 1)", model="N").scalar is None


def test_declaring_a_model_imports_no_numbers():
    code = f"import sys, causaldiagrams; causaldiagrams.loads({FORK!r}); print('numpy' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True).stdout.strip() == b"False"
    )
