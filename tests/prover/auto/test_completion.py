import random

import pytest

import causaldiagrams as cd
from causaldiagrams.base import progress
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.diagram import Diagram, Generator
from causaldiagrams.kernel import assume
from causaldiagrams.prover.auto.diagram_completion import complete_diagrams
from causaldiagrams.prover.auto.guides import Weighting
from causaldiagrams.prover.auto.paths import neighbours
from causaldiagrams.prover.auto.portfolio import find_proof
from causaldiagrams.prover.auto.term_search import GOAL_BLIND, GOAL_DIRECTED, UNFOLDING, complete_terms
from causaldiagrams.prover.rewrite_rules import rules_of
from tests.prover.auto.random_theories import random_diagram, random_theory
from tests.support import OUTSIDE, needs_outside_files, seeds

TWO_MONOIDS = """type X  gen m : X * X -> X  gen u : () -> X  gen n : X -> X * X  gen v : X -> ()
    axiom assoc : m * id ; m = id * m ; m
    axiom left_unit : u * id ; m = id  axiom right_unit : id * u ; m = id
    axiom coassoc : n ; n * id = n ; id * n
    axiom left_counit : n ; v * id = id  axiom right_counit : n ; id * v = id
"""
HOPF = f"""{TWO_MONOIDS} gen s : X -> X
    axiom bialgebra : n * n ; id * swap * id ; m * m = m ; n
    axiom unit_copies : u ; n = u * u  axiom counit_eats : m ; v = v * v  axiom bone : u ; v = id(())
    axiom left_antipode : n ; s * id ; m = v ; u  axiom right_antipode : n ; id * s ; m = v ; u
"""
SYMMETRIC = f"""{TWO_MONOIDS} axiom frobenius : n * id ; id * m = id * n ; m * id
    axiom symmetric : swap ; m ; v = m ; v
"""
# Neumann's single law for groups, from which associativity takes millions of steps.
NEUMANN = """type X  deterministic gen m : X * X -> X  deterministic gen i, idle : X -> X
    axiom law : diagram (a, b, c, d : X) { return m(a, i(m(b, m(m(m(c, i(c)), i(m(d, b))), a)))) }
      = diagram (a, b, c, d : X) { return d }
    axiom other : idle = id
"""


def finished(search):
    try:
        while True:
            next(search)
    except StopIteration as end:
        return end.value
    except Exhausted:
        return None


@pytest.mark.parametrize(
    ("axioms", "equation"),
    [
        (HOPF, "m ; s = swap ; s * s ; m"),
        (HOPF + "axiom cocommutes : n ; swap = n\n", "s ; s = id"),
        (SYMMETRIC, "u ; n = u ; n ; swap"),
    ],
    ids=["products", "involution", "cup"],
)
def test_a_proof_through_much_larger_diagrams_is_found_and_checks_as_printed(axioms, equation):
    found = cd.loads(axioms).prove(equation)
    [pasted] = cd.loads(axioms + found.explanation).check().results
    assert pasted.verdict == "proved" and len(pasted.steps) > 3
    assert "auto" not in {step.by for step in pasted.steps}


def test_a_proof_too_long_to_spell_out_is_one_step_that_knows_its_axioms():
    text = NEUMANN + "theorem assoc : m * id ; m = id * m ; m by auto(law, other)"
    [result] = cd.loads(text).check().results
    assert result.verdict == "proved"
    assert [link.by for link in result.steps[0].found] == ["auto(law, other)"]
    assert [warning.message for warning in result.warnings] == ["this step does not need `other`"]


def test_a_type_with_one_value_does_not_stall_the_others():
    theory = cd.loads("type X, Y  deterministic gen f, g : X -> X")
    one_value = assume("one_value", theory.term("id(Y) * discard(Y)"), theory.term("discard(Y) * id(Y)"))
    retracts = assume("retracts", theory.term("f ; g"), theory.term("id(X)"))
    goal = [theory.term(f"({side}) * id(Y)").normal for side in ("f ; f ; g", "f")]
    sides = [(known.lhs.normal, known.rhs.normal) for known in (one_value, retracts)]
    assert (
        finished(complete_terms(*goal, sides, GOAL_BLIND, Budget(10_000))).unfolded(sides)[-1][0] == goal[1]
    )


@pytest.mark.parametrize("seed", seeds(60))
def test_what_completion_finds_the_kernel_accepts_and_it_never_denies_a_true_goal(seed):
    rng = random.Random(seed)
    generators, axioms = random_theory(rng)
    equations = [assume(*axiom) for axiom in axioms]
    rules = [rules_of(equation) for equation in equations]
    source = target = random_diagram(rng, generators, "XY", "XY", 4).normal
    for _ in range(3):
        near = neighbours(target, [(rule, 0) for both in rules for rule in both], Budget(10**9))
        target, _ = rng.choice([*near] or [(target, 0)])
    sides = [(equation.lhs.normal, equation.rhs.normal) for equation in equations]
    searches = [
        complete_terms(source, target, sides, strategy, Budget(10_000))
        for strategy in (GOAL_BLIND, GOAL_DIRECTED, UNFOLDING)
    ]
    weights = Weighting(source, target, rules).weights
    searches.append(complete_diagrams(source, target, rules, weights, Budget(10_000)))
    for lemma in filter(None, map(finished, searches if source != target else [])):
        theorem = lemma.certified(equations)[lemma]
        assert (theorem.lhs, theorem.rhs) == (source, target)
        assert lemma.length > 500 or lemma.unfolded(sides)[-1][0] == target


def test_a_hopeless_search_says_how_far_it_is_and_can_be_stopped(monkeypatch):
    def stop_half_way(stages):
        if stages and stages[0].done > stages[0].total / 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(progress, "INTERVAL", 0)
    f, g, h = [Diagram.of(Generator(name, ("X",), ("X",))) for name in "fgh"]
    with progress.reporting(stop_half_way), pytest.raises(KeyboardInterrupt):
        find_proof(f, h, [assume("braid", f >> g >> f, g >> f >> g), assume("grows", f, g >> f)], 50_000)


@needs_outside_files
@pytest.mark.parametrize("problem", ["rated_GRP433-1", "hardtrue_853_456"])
def test_other_peoples_problems(problem):
    [result] = cd.load(OUTSIDE / "equational" / f"{problem}.ctheory").check().results
    assert result.verdict == "proved"


def test_permutations_do_not_crowd_out_the_search():
    """The median law makes a lattice distributive."""
    laws = ["meet(x, y) = meet(y, x)", "meet(meet(x, y), z) = meet(x, meet(y, z))", "meet(x, join(x, y)) = x"]
    laws += [law.replace("meet", "?").replace("join", "meet").replace("?", "join") for law in laws]
    laws += [
        "join(join(meet(x, y), meet(y, z)), meet(z, x)) = meet(meet(join(x, y), join(y, z)), join(z, x))",
        "meet(x, join(y, z)) = join(meet(x, y), meet(x, z))",
    ]
    *axioms, goal = [
        " = ".join(f"diagram (x, y, z : L) {{ return {side} }}" for side in law.split("=")) for law in laws
    ]
    text = "type L  deterministic gen meet, join : L * L -> L\n"
    text += "".join(f"axiom a{index} : {axiom}\n" for index, axiom in enumerate(axioms))
    assert cd.loads(f"{text}theorem t : {goal} by auto").check().ok
