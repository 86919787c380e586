"""The kernel's own checks on postulates, against a caller that lies."""

import pytest

from causaldiagrams import kernel
from causaldiagrams.diagram import Diagram, Generator
from causaldiagrams.kernel import ExactDiagram, FullSupport, Rejected, Signature, Substitution
from causaldiagrams.prover.laws import equate

P, Q = (Generator(name, (), ("X",)) for name in "pq")
U, V = (Generator(name, ("X",), ("R",)) for name in "uv")
F, G = (Generator(name, ("X",), ("Y",)) for name in "fg")
p, q, u, v, f, g = map(Diagram.of, (P, Q, U, V, F, G))


def cancelling(state, generators=(U, V), more=()):
    mean = kernel.assume("mean", state >> u, state >> v)
    return kernel.postulate("same", ["R"], generators, [mean, *more], [], (u, v))


def instance(theorem, state, proofs=(), postulates=None):
    substitution = Substitution({"R": ("Y",)}, {U: f, V: g, P: state})
    mine = kernel.assume("mine", state >> f, state >> g)
    return kernel.instantiate("", theorem, substitution, [mine, *proofs], None, postulates)


def test_it_must_be_in_force_with_all_its_hypotheses():
    theorem, mark = cancelling(p)
    signature = Signature()
    signature.declare([P, F, G])
    signature.add_axiom("mine", p >> f, p >> g)
    with pytest.raises(Rejected, match="postulate `same` is not in force"):
        signature.accept("", [instance(theorem, p)], (f, g))
    signature.add_postulate(mark)
    assert mark in signature.accept("", [instance(theorem, p)], (f, g)).assumptions
    stronger, _ = kernel.postulate("same", ["R"], [U, V], [], [], (u, v))
    with pytest.raises(Rejected, match="not in force"):
        signature.accept("", [instance(stronger, p)], (f, g))


def test_its_hypotheses_and_generators_stay_with_the_theorem():
    support = FullSupport("s", ExactDiagram.of(p))
    theorem, mark = kernel.postulate("same", ["R"], [U, V, Q], [], [support], (u, v))
    assert support in theorem.assumptions and mark.supports == (support.term,)
    assert theorem.generators == {U, V, Q, P}
    with pytest.raises(Rejected, match="not proved of the instance"):
        kernel.instantiate("", cancelling(p)[0], Substitution({"R": ("Y",)}, {U: f, V: g}), [])
    with pytest.raises(Rejected, match="different types"):
        kernel.postulate("same", [], [], [], [], (u, f))


def test_what_it_fixes_changes_only_where_the_same_is_postulated():
    (theorem, old), (_, new) = cancelling(p), cancelling(q)
    with pytest.raises(Rejected, match="not assumed of the instance"):
        instance(theorem, q)
    assert instance(theorem, q, postulates={old: new}).assumptions[-1] == new


@pytest.mark.parametrize(
    "weaker",
    [
        cancelling(q, more=[kernel.assume("more", u, v)]),
        cancelling(q, generators=(U, V, Generator("point", (), ("R",)))),
    ],
)
def test_a_weaker_postulate_does_not_take_its_place(weaker):
    theorem, old = cancelling(p)
    with pytest.raises(Rejected, match="not assumed of the instance"):
        instance(theorem, q, postulates={old: weaker[1]})


def test_only_the_laws_may_tell_that_two_postulates_are_the_same():
    (theorem, old), (_, new) = cancelling(p), cancelling(q)
    pairs = kernel.counterparts(old, new, Substitution({}, {}))
    sides = [(moved, Substitution({}, {}).apply(stated)) for moved, stated in pairs]
    proofs = [equate(*pair) if pair[0] == pair[1] else kernel.assume("lie", *pair) for pair in sides]
    with pytest.raises(Rejected, match="not assumed of the instance"):
        instance(theorem, p, proofs, {old: new})
