"""A theorem carries over to an instance only with the axioms and kinds that its proof used."""

import pytest

from causaldiagrams.diagram import Diagram, Generator, Kind
from causaldiagrams.kernel import (
    Add,
    Delete,
    Rejected,
    Rewrite,
    Substitution,
    assume,
    certify,
    instantiate,
    kind_laws,
)
from causaldiagrams.prover.laws import equate
from causaldiagrams.prover.steps import by_rules
from tests.prover.terms import COPY, DISCARD, ID, SWAP, boxes, cite

f, g, h = boxes("f g h")
FG = cite("fg", f, g)
TWICE = by_rules(COPY >> f @ f, COPY >> g @ f, [FG]).theorem


def on(wires, name, kind=Kind.FREE):
    return Diagram.of(Generator(name, tuple(wires), tuple(wires), kind))


@pytest.mark.parametrize("wires", [[], ["A"], ["A", "B"], ["A", "B", "A"]])
def test_a_type_becomes_any_number_of_wires(wires):
    p, q = on(wires, "p"), on(wires, "q")
    substitution = Substitution({"X": tuple(wires)}, {f.boxes[0]: p >> p, g.boxes[0]: q})
    given = assume("ppq", substitution.apply(f), substitution.apply(g))
    theorem = instantiate("instance", TWICE, substitution, [given])
    assert theorem.lhs == Diagram.copy(wires) >> (p >> p) @ (p >> p)
    assert theorem.rhs == Diagram.copy(wires) >> q @ (p >> p)
    assert theorem.axioms == (given,)


@pytest.mark.parametrize(
    "around",
    [
        lambda box: box,
        lambda box: SWAP >> box,
        lambda box: box >> SWAP,
        lambda box: COPY >> box,
        lambda box: box @ DISCARD,
        lambda box: box @ ID,
        lambda box: box >> ID @ DISCARD,
    ],
)
def test_a_substitution_keeps_the_wires_around_a_box(around):
    old, new = boxes("old new", inputs=2, outputs=2)
    assert Substitution({}, {old.boxes[0]: new >> f @ g}).apply(around(old)) == around(new >> f @ g)


def test_an_axiom_that_changes_must_be_proved_and_one_that_does_not_stays():
    with pytest.raises(Rejected, match="not proved of the instance"):
        instantiate("instance", TWICE, Substitution({}, {f.boxes[0]: h}), [FG.theorem])
    assert instantiate("instance", TWICE, Substitution({}, {h.boxes[0]: f}), []).axioms == (FG.theorem,)


def test_a_proof_is_preferred_to_the_hypothesis_that_it_repeats():
    outside = assume("outside", f, g)
    assert instantiate("instance", TWICE, Substitution({}, {}), [outside]).axioms == (outside,)


@pytest.mark.parametrize("generators", [{}, {f.boxes[0]: h, g.boxes[0]: h}])
def test_a_generator_whose_type_changes_needs_a_term_of_that_type(generators):
    with pytest.raises(Rejected, match="needs a term"):
        instantiate("instance", TWICE, Substitution({"X": ("A",)}, generators), [])


@pytest.mark.parametrize("kind", [Kind.STOCHASTIC, Kind.DETERMINISTIC])
def test_each_law_of_a_kind_must_be_proved_of_the_term(kind):
    box = on("X", "box", kind)
    theorem, substitution = equate(box >> DISCARD, DISCARD), Substitution({}, {box.boxes[0]: f})
    laws = kind_laws(kind, f)
    assert laws == [(f >> DISCARD, DISCARD), (f >> COPY, COPY >> f @ f)][:kind]
    proofs = [assume("law", *law) for law in laws]
    assert instantiate("instance", theorem, substitution, proofs).axioms == tuple(proofs)
    for missing in proofs:
        with pytest.raises(Rejected, match="not proved of the instance"):
            instantiate(
                "instance", theorem, substitution, [proof for proof in proofs if proof is not missing]
            )


def test_a_generator_that_only_the_proof_uses_must_be_given_too():
    """The proof draws a wire of type E from a state. Another type may have none."""
    state = Generator("state", (), ("E",), Kind.STOCHASTIC)
    axiom = assume("needs_a_wire", Diagram.discard("E") @ f, Diagram.discard("E") @ ID)
    edits = [Add(state, []), Rewrite(axiom, True, [0], [2, 0], [[(-1, 0)]]), Delete(1)]
    theorem = certify((f, edits), (ID, []), {})
    substitution = Substitution({"E": ("Empty",)}, {})
    given = assume("vacuous", substitution.apply(axiom.lhs), substitution.apply(axiom.rhs))
    with pytest.raises(Rejected, match="`state` needs a term"):
        instantiate("instance", theorem, substitution, [given])
    unchanged = instantiate("between", theorem, Substitution({}, {}), [])
    with pytest.raises(Rejected, match="`state` needs a term"):
        instantiate("instance", unchanged, substitution, [given])
