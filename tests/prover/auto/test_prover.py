import random
import subprocess
import sys
from pathlib import Path

import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Generator
from causaldiagrams.kernel import assume
from causaldiagrams.prover.auto.paths import neighbours
from causaldiagrams.prover.auto.portfolio import find_proof
from causaldiagrams.prover.countermodels.evaluator import Sides
from causaldiagrams.prover.countermodels.finder import find_countermodel
from causaldiagrams.prover.rewrite_rules import rules_of
from tests.prover.auto.random_theories import random_diagram, random_theory
from tests.support import CASES, ROOT, seeds

HERE = Path(__file__).parent
GROUP = (CASES / "groups.ctheory").read_text().split("theorem")[0]
GROUP_LEMMAS = [
    ("diagram (x, y : G) { return mul(inv(x), mul(x, y)) } = discard * id", 3),
    ("copy ; id * inv ; mul = discard ; one", 7),
    ("id * one ; mul = id", 10),
    ("inv ; inv = id", 14),
    ("mul ; inv = swap ; inv * inv ; mul", 30),
]


def each_alone(text):
    """With every theorem made a `refute`, none is a lemma for the next, and each verdict is still found."""
    return cd.loads(text.replace("theorem ", "refute true_").replace(" by auto", "")).check().results


@pytest.mark.parametrize("file", ["algebra.ctheory", "monoidal.ctheory"])
def test_each_standard_lemma_is_found_without_the_others(file, monkeypatch):
    monkeypatch.setattr(limits, "COUNTERMODEL_WORK", limits.COUNTERMODEL_WORK // 20)
    results = each_alone((HERE / file).read_text())
    assert len(results) > 30
    expected = {result.name: "proved" if "true_" in result.name else "refuted" for result in results}
    assert {result.name: result.verdict for result in results} == expected


@pytest.mark.parametrize("file", ["algebra.ctheory", "monoidal.ctheory"])
def test_standard_lemmas_and_non_lemmas(file):
    """As the files are written, each theorem is a lemma for those after it."""
    results = cd.load(HERE / file).check().results
    assert len(results) > 30
    expected = {r.name: "refuted" if r.statement.startswith("refute") else "proved" for r in results}
    assert {result.name: result.verdict for result in results} == expected
    assert {*expected.values()} == {"proved", "refuted"}


@pytest.mark.parametrize(("equation", "most_steps"), GROUP_LEMMAS)
def test_a_printed_proof_is_short_and_checks(equation, most_steps):
    found = cd.loads(GROUP).prove(equation)
    [pasted] = cd.loads(GROUP + found.explanation).check().results
    assert pasted.verdict == "proved" and not pasted.warnings
    assert len(pasted.steps) <= most_steps
    assert {step.by for step in pasted.steps} <= {"assoc", "left_unit", "left_inv"}


def test_the_laws_alone_take_no_steps():
    copy = Diagram.copy("X")
    proof = find_proof(copy >> Diagram.swap("X", "X"), copy, [])
    assert proof.steps == [] and proof.theorem.axioms == ()


def test_an_equation_needs_a_wire_for_each_input():
    text = """type X, E  deterministic gen y, z : X -> X
        axiom given : discard(E) * y = discard(E) * z"""
    theory = cd.loads(text)
    given = assume("given", theory.term("discard(E) * y"), theory.term("discard(E) * z"))
    assert find_proof(theory.term("y"), theory.term("z"), [given], 100_000) is None
    assert find_proof(theory.term("discard(E) * (y ; y)"), theory.term("discard(E) * (z ; z)"), [given])


def test_a_search_without_end_stops():
    f, g, h = [Diagram.of(Generator(name, ("X",), ("X",))) for name in "fgh"]
    assert find_proof(f, h, [assume("grows", f, g >> f >> f)], 200_000) is None


def test_terms_too_deep_for_completion_are_still_searched():
    theory = cd.loads(GROUP)
    unit = assume("unit", theory.term("one * id ; mul"), theory.term("id"))
    deep = " ; ".join(["inv"] * 2000)
    assert len(find_proof(theory.term(f"one * id ; mul ; {deep}"), theory.term(deep), [unit]).steps) == 1


def test_a_recursive_definition_may_unfold_to_any_depth():
    theory = cd.loads("type X  deterministic gen f, s, c : X -> X")
    unfolds = assume("unfolds", theory.term("s ; f"), theory.term("f" + " ; c" * 50))
    assert find_proof(theory.term("s ; " * 60 + "f"), theory.term("f"), [unfolds], 300_000) is None


def test_the_proof_does_not_depend_on_hash_order():
    script = f"import causaldiagrams as cd; print(cd.loads({GROUP!r}).prove('inv ; inv = id').explanation)"
    proofs = {
        subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env={"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(proofs) == 1


@pytest.mark.parametrize("seed", seeds(40))
def test_a_short_random_walk_is_retraced(seed):
    rng = random.Random(seed)
    generators, axioms = random_theory(rng)
    equations = [assume(*axiom) for axiom in axioms]
    rules = [(rule, 0) for equation in equations for rule in rules_of(equation)]
    source = target = random_diagram(rng, generators, "XY", "XY", 4).normal
    for _ in range(2):
        target, _ = rng.choice([*neighbours(target, rules, Budget(10**9))] or [(target, 0)])
    proof = find_proof(source, target, equations)
    assert (proof.theorem.lhs, proof.theorem.rhs) == (source, target)


@pytest.mark.parametrize("seed", seeds(30))
def test_nothing_is_both_proved_and_refuted(seed):
    rng = random.Random(seed)
    generators, axioms = random_theory(rng)
    lhs, rhs = [random_diagram(rng, generators, "XY", "X", 2) for _ in range(2)]
    proof = find_proof(lhs, rhs, [assume(*axiom) for axiom in axioms], 40_000)
    assert not (
        proof and find_countermodel(Sides(lhs, rhs), [Sides(*axiom[1:]) for axiom in axioms], work=40_000)
    )


def test_the_search_ends_where_completion_decides():
    f, g = [Diagram.of(Generator(name, ("X",), ("X",))) for name in "fg"]
    wire = Diagram.identity("X")
    assert find_proof(g >> f, wire, [assume("retracts", f >> g, wire)], 10**12) is None


def test_sides_that_are_one_term_may_be_two_diagrams():
    text = """type X  stochastic gen f : X -> X  deterministic gen d : X -> X  axiom again : f ; f = f
        theorem t : f ; d ; copy = copy ; (f ; d) * (f ; d) by auto"""
    assert cd.loads(text).check()["t"].verdict == "refuted"
