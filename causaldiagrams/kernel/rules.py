"""The rules of inference: the only functions that make a `Theorem`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.diagram import Builder, Diagram, Kind, Label, Type
from causaldiagrams.kernel.edits import Add, Edit, Rewrite, check_isomorphism, replay
from causaldiagrams.kernel.theorems import Equation, Shape, Theorem, facts_of, new_theorem, require


def assume(name: str, lhs: Diagram, rhs: Diagram) -> Theorem:
    """A theorem that rests on itself. A signature accepts what follows only if it has this axiom."""
    left, right = shapes = Shape.of(lhs), Shape.of(rhs)
    same_type = left.dom == right.dom and replay(left, ()).cod == replay(right, ()).cod
    require(same_type, "the sides of an axiom have different types")
    return new_theorem(name, (lhs, rhs), shapes, None, left.boxes + right.boxes)


def certify(
    left: tuple[Diagram, Iterable[Edit]],
    right: tuple[Diagram, Iterable[Edit]],
    isomorphism: Mapping[int, int],
) -> Theorem:
    """Two diagrams are equal if, after each has had its edits, `isomorphism` takes one to the other."""
    (lhs, left_edits), (rhs, right_edits) = (left[0], list(left[1])), (right[0], list(right[1]))
    shapes = Shape.of(lhs), Shape.of(rhs)
    check_isomorphism(replay(shapes[0], left_edits), replay(shapes[1], right_edits), dict(isomorphism))
    edits = left_edits + right_edits
    lemmas = dict.fromkeys([edit.theorem for edit in edits if isinstance(edit, Rewrite)])
    added = [edit.label for edit in edits if isinstance(edit, Add)]
    return new_theorem("", (lhs, rhs), shapes, lemmas, [*shapes[0].boxes, *shapes[1].boxes, *added])


def chain(name: str, steps: Sequence[Theorem], sides: Equation | None = None) -> Theorem:
    """Join steps that meet box for box. `sides` may give the two ends again, as they were written."""
    facts = [facts_of(step) for step in steps]
    lhs, rhs = sides or (facts[0].sides[0], facts[-1].sides[1])
    shapes = Shape.of(lhs), Shape.of(rhs)
    starts, ends = [step.shapes[0] for step in facts], [step.shapes[1] for step in facts]
    require([shapes[0], *ends] == [*starts, shapes[1]], "the steps do not meet")
    return new_theorem(name, (lhs, rhs), shapes, steps)


class Substitution(NamedTuple):
    """Several wires, or none, for a type, and a diagram for a generator. What is not listed stays."""

    types: Mapping[str, Type]
    generators: Mapping[Label, Diagram]

    def wires(self, wires: Type) -> Type:
        if not self.types:
            return tuple(wires)
        return tuple([new for old in wires for new in self.types.get(old, (old,))])

    def term(self, label: Label) -> Diagram:
        term = self.generators[label] if label in self.generators else Diagram.of(label)
        typed = (term.dom, term.cod) == (self.wires(label.dom), self.wires(label.cod))
        require(typed, f"`{label.name}` needs a term of its new type")
        return term

    def apply(self, diagram: Diagram | Shape) -> Diagram:
        terms = {label: self.term(label) for label in dict.fromkeys(diagram.boxes)}
        size = sum(terms[label].size[0] for label in diagram.boxes)
        limits.require(size, limits.BOXES, "boxes in one diagram")
        builder = Builder(self.wires(diagram.dom))
        bundles = self._bundles(diagram.dom, builder.inputs)
        for label, ports in zip(diagram.boxes, diagram.box_inputs, strict=True):
            outputs = builder.paste(terms[label], [wire for port in ports for wire in bundles[port]])
            bundles += self._bundles(label.cod, outputs)
        return builder.finish([wire for output in diagram.outputs for wire in bundles[output]])

    def _bundles(self, old_types: Type, wires: Iterable[int]) -> list[list[int]]:
        rest = iter(wires)
        return [[next(rest) for _ in self.types.get(old, (old,))] for old in old_types]


def kind_laws(kind: Kind, term: Diagram) -> list[Equation]:
    """What must be proved of `term` before it may stand for a generator of this kind."""
    if kind is Kind.FREE:
        return []
    discarded = term >> Diagram.discard(term.cod), Diagram.discard(term.dom)
    copied = term >> Diagram.copy(term.cod), Diagram.copy(term.dom) >> term @ term
    return [discarded, copied][:kind]


def instantiate(
    name: str, theorem: Theorem, substitution: Substitution, proofs: Iterable[Theorem]
) -> Theorem:
    """The theorem after a substitution.

    Among `proofs` must be each axiom that it rests on and that changes, as `substitution.apply` gives it,
    and the `kind_laws` of each term that stands for a generator of its proof.
    """
    facts = facts_of(theorem)
    needed = [
        (substitution.apply(a), substitution.apply(b))
        for a, b in (facts_of(x).shapes for x in theorem.axioms)
    ]
    for label in sorted(theorem.generators):
        term = substitution.term(label)
        needed += kind_laws(label.kind, term) if label in substitution.generators else []
    known = {facts_of(proof).shapes: proof for proof in (*theorem.axioms, *proofs)}
    wanted = [(Shape.of(lhs), Shape.of(rhs)) for lhs, rhs in needed]
    require(all(shapes in known for shapes in wanted), "an axiom or a kind is not proved of the instance")
    lhs, rhs = map(substitution.apply, facts.shapes)
    labels = [new for label in theorem.generators for new in substitution.term(label).boxes]
    return new_theorem(name, (lhs, rhs), (Shape.of(lhs), Shape.of(rhs)), [known[s] for s in wanted], labels)
