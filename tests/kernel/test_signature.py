"""A signature accepts a proof of the goal as stated, from its own generators and axioms, and no other."""

import random

import pytest

from causaldiagrams.diagram import Diagram, Generator, Kind
from causaldiagrams.kernel import BOUNDARY, Add, Delete, Rejected, Rewrite, Signature, assume, certify, chain
from tests.prover.terms import ID, boxes
from tests.support import seeds

f, g, h = boxes("f g h")
FG, GH = assume("fg", f, g), assume("gh", g, h)


def signature_of(*axioms):
    signature = Signature()
    for axiom in axioms:
        signature.declare([*axiom.lhs.boxes, *axiom.rhs.boxes])
        signature.add_axiom(axiom.name, axiom.lhs, axiom.rhs)
    return signature


def accepts(signature, theorem):
    try:
        signature.accept("t", [theorem], (theorem.lhs, theorem.rhs))
    except Rejected:
        return False
    return True


def test_steps_from_the_axioms_in_force_are_accepted():
    theorem = signature_of(FG, GH).accept("fh", [FG, GH], (f, h))
    assert (theorem.name, theorem.lhs, theorem.rhs, theorem.axioms) == ("fh", f, h, (FG, GH))


@pytest.mark.parametrize("goal", [(f, h), (h, g), (g, f)])
def test_a_proof_of_another_goal_is_refused(goal):
    with pytest.raises(Rejected, match="do not meet"):
        signature_of(FG, GH).accept("t", [FG], goal)


@pytest.mark.parametrize("axiom", [assume("other", f, g), assume("fg", f, h), assume("fg", h, g)])
def test_an_axiom_needs_both_its_name_and_its_equation(axiom):
    with pytest.raises(Rejected, match="is not in force"):
        signature_of(FG, GH).accept("t", [chain("lemma", [axiom])], (axiom.lhs, axiom.rhs))


def test_an_axiom_cannot_be_redefined():
    other = assume("fg", f, h)
    signature = signature_of(FG, other)
    assert accepts(signature, FG) and not accepts(signature, other)


def test_a_state_that_only_the_proof_uses_must_be_declared():
    state = Generator("state", (), ("E",), Kind.STOCHASTIC)
    axiom = assume("needs_a_wire", Diagram.discard("E") @ f, Diagram.discard("E") @ ID)
    edits = [Add(state, []), Rewrite(axiom, True, [0], [2, 0], [[(BOUNDARY, 0)]]), Delete(1)]
    theorem, signature = certify((f, edits), (ID, []), {}), signature_of(axiom)
    signature.declare([Generator("state", (), ("E",), Kind.FREE)])
    with pytest.raises(Rejected, match="`state` is not declared"):
        signature.accept("t", [theorem], (f, ID))
    signature.declare([state])
    assert accepts(signature, theorem)


def test_forks_and_imports_agree_with_plain_sets():
    """Lemmas are offered to every signature, so what passed in one must not pass in another for that."""
    axioms = [assume(f"a{n}", f, f) for n in range(6)]
    verdicts = set()
    for seed in seeds(60):
        rng, lemmas, scopes = random.Random(seed), list(axioms), [(Signature(), set())]
        scopes[0][0].declare(f.boxes)
        for _ in range(40):
            (signature, names), (other, other_names) = rng.choices(scopes, k=2)
            match rng.randrange(4):
                case 0:
                    scopes.append((signature.fork(), set(names)))
                case 1:
                    signature.include(other)
                    names |= other_names
                case 2:
                    lemmas.append(chain("lemma", rng.choices(lemmas, k=2)))
                case _:
                    names.add(name := rng.choice(axioms).name)
                    signature.add_axiom(name, f, f)
            for lemma in lemmas:
                expected = {axiom.name for axiom in lemma.axioms} <= names
                assert accepts(signature, lemma) == expected
                verdicts.add(expected)
    assert verdicts == {True, False}


@pytest.mark.parametrize("name", ["own", "a0"])
def test_an_axiom_keeps_its_equation_when_a_larger_signature_is_included(name):
    own, theirs = assume(name, f, ID), [assume(f"a{n}", f, f) for n in range(9)]
    signature, larger = signature_of(own), signature_of(*theirs)
    earlier = signature.fork()
    signature.include(larger)
    assert [accepts(signature, axiom) for axiom in (own, *theirs[:2])] == [True, name == "own", True]
    assert not accepts(larger, own) and not accepts(earlier, theirs[1])


def test_a_lemma_is_looked_into_once_however_many_scopes_cite_it(monkeypatch):
    axioms = [assume(f"a{n}", f, f) for n in range(200)]
    signature, lemma = signature_of(*axioms), chain("lemma", axioms)
    looked_up, entry = [], Signature._entry
    monkeypatch.setattr(Signature, "_entry", lambda self, need: looked_up.append(need) or entry(self, need))
    for _ in range(50):
        inner = signature.fork()
        inner.declare(g.boxes)
        assert accepts(inner, lemma)
    assert len(looked_up) <= 2 * len(axioms)
