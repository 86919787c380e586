"""The kernel's rules of conditioning, for diagrams that are equal only by the laws to what it wants."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from causaldiagrams import kernel
from causaldiagrams.diagram import Conditional, Diagram, Kind, OutcomeState
from causaldiagrams.kernel import ExactDiagram, FullSupport, Rejected, Substitution, Support, Theorem
from causaldiagrams.prover.laws import equate, restate
from causaldiagrams.prover.links import InContext
from causaldiagrams.prover.rewrite_rules import rules_of
from causaldiagrams.prover.supports import diagram_of

CONDITIONALS = "conditionals"


def product(joint: Diagram, given: int) -> Theorem:
    """`joint` is its first `given` outputs, and then `joint.given(given)` of them."""
    conditional = joint.given(given)
    marginal = joint >> Diagram.identity(joint.cod[:given]) @ Diagram.discard(joint.cod[given:])
    factored = kernel.under(marginal, conditional)
    if given in (0, len(joint.cod)):
        return _by_laws(joint, factored)
    return restate(kernel.define(Conditional(joint.normal, given)), joint, factored)


def product_rules(labels: Iterable[Conditional]) -> list[Theorem]:
    """The equation that defines each conditional, read so that from left to right it removes that one."""
    return [_eliminating(label) for label in labels if holds_no_free_box(label)]


def holds_no_free_box(label: Conditional) -> bool:
    """An instance may put a free box inside a conditional, which then does not exist."""
    return all(box.kind is not Kind.FREE for box in label.joint.boxes)


@lru_cache(maxsize=1024)
def _eliminating(label: Conditional) -> Theorem:
    rule = rules_of(kernel.define(label))[1]
    link = InContext(rule.hole, rule)
    return kernel.chain("product", [link.prove(link.before, link.after)])


def grounds_of(theorem: Theorem) -> list[str]:
    """The names of what a theorem rests on. It needs `conditionals` to exist if it speaks of one."""
    names = dict.fromkeys([assumption.name for assumption in theorem.assumptions])
    return [*names, *[CONDITIONALS] * any(isinstance(label, Conditional) for label in theorem.generators)]


def cancelled(
    axiom: str, source: Diagram, lhs: Diagram, rhs: Diagram, proof: Theorem, name: str = ""
) -> Theorem:
    """`lhs = rhs`, from a proof of it `under` a source whose normal form `axiom` gives full support."""
    source = source.normal
    almost = _restated(proof, kernel.under(source, lhs), kernel.under(source, rhs))
    return kernel.cancel(axiom, source, (lhs, rhs), almost, name)


def support_of(source: Diagram, supports: Mapping[str, Support]) -> str | None:
    """The name of an axiom that gives this diagram full support."""
    shape = ExactDiagram.of(source.normal)
    return next((name for name, support in supports.items() if kernel.covers(support, shape)), None)


def instantiate(
    name: str,
    theorem: Theorem,
    substitution: Substitution,
    proofs: Iterable[Theorem],
    supports: Mapping[str, Support],
    postulates: Sequence[kernel.Postulate] = (),
) -> Theorem:
    """`kernel.instantiate`, with what it wants to know of conditionals, full support and postulates."""
    proofs = list(proofs)
    inside = substitution.reaching(theorem.generators)
    for label in theorem.generators:
        if isinstance(label, Conditional | OutcomeState) and isinstance(term := inside.term(label), Diagram):
            proofs += [_by_laws(*law) for law in kernel.kind_laws(label.kind, term)]
        if isinstance(label, Conditional):
            joint, factored = map(inside.apply, kernel.product_rule(label))
            given = len(substitution.wires(label.joint.cod[: label.given]))
            proofs.append(_restated(product(joint, given), joint, factored))
    moved = {}
    for mark in theorem.assumptions:
        if isinstance(mark, FullSupport):
            source = inside.apply(mark.term)
            axiom = support_of(source, supports)
            if axiom is None:
                raise Rejected(f"it rests on `{mark.name}`, and nothing here gives `{source}` full support")
            moved[mark] = FullSupport(axiom, ExactDiagram.of(source.normal))
            proofs.append(equate(source, source.normal))
    trusted = {}
    for mark in theorem.assumptions:
        if isinstance(mark, kernel.Postulate):
            trusted[mark], same = _restating(mark, inside, postulates)
            proofs += same
    return kernel.instantiate(name, theorem, substitution, proofs, moved, trusted)


def _restating(
    old: kernel.Postulate, substitution: Substitution, postulates: Sequence[kernel.Postulate]
) -> tuple[kernel.Postulate, list[Theorem]]:
    """The postulate in force that says of the instance what `old` says, and the proofs that it does."""
    for new in sorted(postulates, key=lambda each: each != old):
        with suppress(Rejected):
            pairs = kernel.counterparts(old, new, substitution)
            return new, [_by_laws(moved, diagram_of(stated)) for moved, stated in pairs]
    raise Rejected(f"it rests on the postulate `{old.name}`, and the same is not assumed here")


def _by_laws(lhs: Diagram, rhs: Diagram) -> Theorem:
    if lhs != rhs:
        raise Rejected("a conditional holds a free box")
    return equate(lhs, rhs)


def _restated(theorem: Theorem, lhs: Diagram, rhs: Diagram) -> Theorem:
    if (theorem.lhs, theorem.rhs) != (lhs, rhs):
        raise Rejected("a lemma is not the equation that is needed")
    return restate(theorem, lhs, rhs)
