"""Each check of the rules for conditionals, outcomes and full support, and what gets past without it."""

import pickle

import pytest

from causaldiagrams import kernel
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.causal.query_diagrams import positivity
from causaldiagrams.diagram import Conditional, Diagram, Generator, Kind, OutcomeState, conditionals_in
from causaldiagrams.diagram.hypergraph import Hypergraph
from causaldiagrams.kernel import ExactDiagram, FullSupport, Rejected, Signature, Substitution
from causaldiagrams.prover.conditionals import cancelled, instantiate, product
from causaldiagrams.prover.laws import equate


def box(name, dom, cod, kind=Kind.STOCHASTIC):
    return Diagram.of(Generator(name, tuple(dom), tuple(cod), kind))


p, q, f, g = box("p", "", "X"), box("q", "", "X"), box("f", "X", "Y"), box("g", "X", "Y")
free = box("free", "X", "Y", Kind.FREE)


def joint(state, channel):
    """`y, x`, so that given one output it is the Bayesian inverse."""
    return kernel.under(state, channel) >> Diagram.swap(state.cod, channel.cod)


def inverse(state, channel):
    return joint(state, channel).given(1).boxes[0]


def signature_of(*diagrams):
    signature = Signature()
    signature.declare(label for diagram in diagrams for label in diagram.boxes)
    return signature


def accept(signature, theorem):
    return signature.accept("t", [theorem], (theorem.lhs, theorem.rhs))


def mentioning(label):
    return equate(Diagram.of(label), Diagram.of(label))


def test_diagrams_that_the_laws_make_equal_have_one_conditional():
    padded = joint(p, f) @ (q >> Diagram.discard("X"))
    assert padded.given(1).boxes == joint(p, f).given(1).boxes != joint(q, f).given(1).boxes
    assert joint(p, f).given(0) == joint(p, f)
    assert pickle.loads(pickle.dumps(inverse(p, f))) == inverse(p, f)


def test_nothing_recurses_on_the_depth_of_conditionals():
    def nested(channel):
        for _ in range(1100):
            channel = joint(p, channel >> channel).given(1)
        return channel

    k, other = box("k", "X", "X"), box("other", "X", "X")
    deep = nested(k)
    assert len(conditionals_in(deep.boxes)) == 1100
    assert Substitution({}, {k.boxes[0]: other}).apply(deep) == nested(other)
    assert sorted([*deep.boxes, *nested(other).boxes]) == sorted([*nested(other).boxes, *deep.boxes])
    assert len(str(deep)) < 200_000
    accept(signature_of(p, k), equate(deep, deep))


def test_the_product_rule_needs_the_boxes_inside_at_any_depth():
    outer = inverse(p >> f, Diagram.of(inverse(q, g)))
    accept(signature_of(p, q, f, g), kernel.define(outer))
    with pytest.raises(Rejected, match="`q` is not declared"):
        accept(signature_of(p, f, g), mentioning(outer))


def test_a_diagram_with_a_free_box_has_no_conditional():
    """The zero map into an empty type would give a stochastic map into it."""
    bad = inverse(p, free)
    with pytest.raises(Rejected, match="free box"):
        kernel.define(bad)
    for label in bad, inverse(p >> f, Diagram.of(bad)):
        with pytest.raises(Rejected, match="free box"):
            accept(signature_of(p, f, free), mentioning(label))


@pytest.mark.parametrize("change", [{"kind": Kind.DETERMINISTIC}, {"dom": ()}, {"cod": ("Empty",)}])
def test_a_conditional_has_the_type_and_kind_that_its_diagram_gives(change):
    with pytest.raises(Rejected, match="wrong type or kind"):
        accept(signature_of(p, f), mentioning(inverse(p, f)._replace(**change)))


def test_a_diagram_that_lies_about_its_outputs_has_no_conditional():
    fields = {name: getattr(joint(q, g), name) for name in Hypergraph.__dataclass_fields__}
    lying = Conditional(Hypergraph(**fields | {"cod": ("Y", "Empty"), "outputs": (1, 1)}), 1)
    with pytest.raises(Rejected, match="wrong type"):
        accept(signature_of(q, g), mentioning(lying))


def test_an_outcome_exists_only_where_its_type_cannot_be_empty():
    yes = mentioning(OutcomeState("Y", "yes"))
    accept(signature_of(f, p), yes)
    for signature in signature_of(f), signature_of(p, free), signature_of(box("loop", "Y", "Y")):
        with pytest.raises(Rejected, match="may be empty"):
            accept(signature, yes)
    with pytest.raises(Rejected, match="not declared"):
        accept(signature_of(p, f), mentioning(OutcomeState("Y", "yes")._replace(cod=("Y", "Empty"))))


@pytest.mark.parametrize("label", [OutcomeState("Y", "yes"), inverse(p, f)])
def test_what_passed_in_a_fork_does_not_pass_outside_it(label):
    outer, yes = signature_of(f), mentioning(label)
    inner = outer.fork()
    inner.declare(p.boxes)
    accept(inner, yes)
    with pytest.raises(Rejected):
        accept(outer, yes)


def almost(source=p):
    return kernel.assume("almost", kernel.under(source, f), kernel.under(source, g))


def supported(source, name="support"):
    signature = signature_of(p, q, f, g)
    signature.add_axiom("almost", almost().lhs, almost().rhs)
    signature.add_support(name, ExactDiagram.of(source))
    return signature


def test_cancelling_needs_that_very_support_in_force():
    equal = kernel.cancel("support", p, (f, g), almost())
    assert [each.name for each in accept(supported(p), equal).assumptions] == ["almost", "support"]
    for signature in supported(q), supported(p, "other"):
        with pytest.raises(Rejected, match="`support` is not in force"):
            accept(signature, equal)
    with pytest.raises(Rejected, match="`almost` is not in force"):
        accept(supported(p), kernel.cancel("almost", p, (f, g), almost()))


def test_an_import_brings_its_full_support():
    importer = Signature()
    importer.include(supported(p))
    accept(importer, kernel.cancel("support", p, (f, g), almost()))


def test_cancelling_needs_a_proof_under_that_source():
    for proof in almost(q), kernel.assume("mean", p >> f, p >> g):
        with pytest.raises(Rejected, match="not proved equal under"):
            kernel.cancel("support", p, (f, g), proof)


@pytest.mark.parametrize("term", [f, box("h", "WX", "Y"), box("h", "AW", "Y")])
def test_a_term_under_a_source_takes_its_inputs_and_its_outputs(term):
    with pytest.raises(Rejected, match="does not take"):
        kernel.under(box("k", "A", "X"), term)


def test_one_wire_is_not_both_the_input_and_the_output_of_a_source():
    with pytest.raises(Rejected, match="does not take"):
        kernel.under(box("k", "X", "X"), f)


def test_positivity_covers_the_causal_conditionals_of_the_observed_and_no_more():
    parents = {"U": [], "A": ["U"], "B": ["A", "U"]}
    dag, twin = Dag("G", parents, latent="U"), Dag("H", parents, latent="U")

    def is_covered(diagram, of=dag):
        return kernel.covers(positivity(of), ExactDiagram.of(diagram))

    assert all(is_covered(conditional(dag, *each)) for each in [("BA",), ("B", "A"), ("A", "B"), ("B",)])
    assert not any(
        is_covered(conditional(dag, *each)) for each in [("AU",), ("A", "U"), ("AA",), ("AB", "A")]
    )
    assert not is_covered(conditional(twin, "AB"))
    assert not is_covered(
        conditional(dag, "A") >> Diagram.copy("A") >> Diagram.identity("A") @ conditional(dag, "B", "A")
    )
    loose = Dag("G", parents, kind=Kind.FREE)
    claimed = kernel.Positivity(frozenset(map(loose.mechanism, parents)), frozenset(parents))
    assert not kernel.covers(claimed, ExactDiagram.of(conditional(loose, "A")))


def test_a_substitution_goes_inside_a_conditional():
    theorem, substitution = product(joint(p, f), 1), Substitution({}, {p.boxes[0]: q})
    kinds = [equate(*law) for law in kernel.kind_laws(Kind.STOCHASTIC, q)]
    instance = instantiate("t", theorem, substitution, kinds, {})
    assert instance.rhs == product(joint(q, f), 1).rhs


def test_an_instance_must_prove_the_product_rule_of_what_stands_for_a_conditional():
    other = box("other", "Y", "X")
    kinds = [equate(*law) for law in kernel.kind_laws(Kind.STOCHASTIC, other)]
    with pytest.raises(Rejected, match="not proved of the instance"):
        kernel.instantiate("t", product(joint(p, f), 1), Substitution({}, {inverse(p, f): other}), kinds)


def test_full_support_does_not_travel_to_another_state():
    equal, substitution = cancelled("support", p, f, g, almost()), Substitution({}, {p.boxes[0]: q})
    proofs = [equate(*law) for law in kernel.kind_laws(Kind.STOCHASTIC, q)] + [equate(p, p), equate(q, q)]
    proofs.append(
        kernel.assume("almost", *map(substitution.apply, (equal.axioms[0].lhs, equal.axioms[0].rhs)))
    )
    with pytest.raises(Rejected, match="not proved of the instance"):
        kernel.instantiate("t", equal, substitution, proofs)
    old, new = (FullSupport("support", ExactDiagram.of(state)) for state in (p, q))
    assert new in kernel.instantiate("t", equal, substitution, proofs, {old: new}).assumptions


def test_an_outcome_follows_its_type():
    state = Diagram.of(OutcomeState("X", "yes"))
    both = Diagram.of(OutcomeState("A", "yes")) @ Diagram.of(OutcomeState("B", "yes"))
    assert Substitution({"X": ("A", "B")}, {}).apply(state) == both
