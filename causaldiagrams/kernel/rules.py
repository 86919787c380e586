"""The rules of equational reasoning."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from causaldiagrams.diagram import (
    Builder,
    Composite,
    Conditional,
    Diagram,
    Kind,
    Label,
    OutcomeState,
    Type,
    conditionals_in,
)
from causaldiagrams.diagram.hypergraph import Hypergraph
from causaldiagrams.kernel.conditioning import product_rule
from causaldiagrams.kernel.edits import Add, Edit, Rewrite, check_isomorphism, replay
from causaldiagrams.kernel.theorems import (
    Equation,
    ExactDiagram,
    FullSupport,
    Postulate,
    Theorem,
    facts_of,
    new_theorem,
    require,
)


def assume(name: str, lhs: Diagram, rhs: Diagram) -> Theorem:
    """A theorem that rests on itself. A signature accepts what follows only if it has this axiom."""
    left, right = shapes = ExactDiagram.of(lhs), ExactDiagram.of(rhs)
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
    shapes = ExactDiagram.of(lhs), ExactDiagram.of(rhs)
    check_isomorphism(replay(shapes[0], left_edits), replay(shapes[1], right_edits), dict(isomorphism))
    edits = left_edits + right_edits
    lemmas = dict.fromkeys([edit.theorem for edit in edits if isinstance(edit, Rewrite)])
    added = [edit.label for edit in edits if isinstance(edit, Add)]
    return new_theorem("", (lhs, rhs), shapes, lemmas, [*shapes[0].boxes, *shapes[1].boxes, *added])


def chain(name: str, steps: Sequence[Theorem], sides: Equation | None = None) -> Theorem:
    """Join steps that meet box for box. `sides` may give the two ends again, as they were written."""
    facts = [facts_of(step) for step in steps]
    lhs, rhs = sides or (facts[0].sides[0], facts[-1].sides[1])
    shapes = ExactDiagram.of(lhs), ExactDiagram.of(rhs)
    starts, ends = [step.shapes[0] for step in facts], [step.shapes[1] for step in facts]
    require([shapes[0], *ends] == [*starts, shapes[1]], "the steps do not meet")
    return new_theorem(name, (lhs, rhs), shapes, steps)


class Substitution(NamedTuple):
    """Several wires, or none, for a type, and a diagram for a generator. What is not listed stays.

    An outcome follows its type, and a conditional the diagram inside it.
    """

    types: Mapping[str, Type]
    generators: Mapping[Label, Diagram]

    def wires(self, wires: Type) -> Type:
        if not self.types:
            return tuple(wires)
        return tuple([new for old in wires for new in self.types.get(old, (old,))])

    def term(self, label: Label) -> Diagram | Label:
        """What stands for a box, which is the box itself if it is not listed."""
        term: Diagram | Label | None = self.generators.get(label)
        if term is None:
            term = self._unlisted(label)
        typed = (term.dom, term.cod) == (self.wires(label.dom), self.wires(label.cod))
        require(typed, f"`{label.name}` needs a term of its new type")
        return term

    def _unlisted(self, label: Label) -> Diagram | Label:
        if isinstance(label, Conditional):
            return self.reaching([label]).generators[label]
        if isinstance(label, OutcomeState) and label.cod[0] in self.types:
            builder = Builder()
            return builder.finish(
                [builder.add(OutcomeState(new, label.name), ())[0] for new in self.wires(label.cod)]
            )
        return label

    def reaching(self, labels: Iterable[Label]) -> Substitution:
        """The same, with the conditionals among `labels` listed. Inner ones go first, so nothing recurses."""
        unlisted = conditionals_in([label for label in labels if label not in self.generators])
        if not unlisted:
            return self
        terms = ChainMap[Label, Diagram]({}, self.generators)  # type: ignore[arg-type]  # it is only read
        wider = Substitution(self.types, terms)
        for label in unlisted:
            terms[label] = wider.apply(label.joint).given(len(self.wires(label.joint.cod[: label.given])))
        return wider

    def apply(self, diagram: Hypergraph | ExactDiagram) -> Diagram:
        """The diagram after the substitution. It is expanded only if its boxes are wanted."""
        labels = dict.fromkeys(diagram.boxes)
        terms = dict(zip(labels, map(self.reaching(labels).term, labels), strict=True))
        if _is_one_box(diagram):
            term = terms[diagram.boxes[0]]
            return term if isinstance(term, Diagram) else Diagram.of(term)
        types = [*diagram.dom, *[wire for label in diagram.boxes for wire in label.cod]]
        # Old wire `w` becomes the new wires from `starts[w]` up to `starts[w + 1]`.
        starts = [0, *accumulate([len(self.types.get(old, (old,))) for old in types])]

        def bundled(wires: Sequence[int]) -> list[int]:
            return [new for old in wires for new in range(starts[old], starts[old + 1])]

        calls, wire = [], len(diagram.dom)
        for label, ports in zip(diagram.boxes, diagram.box_inputs, strict=True):
            calls.append((terms[label], bundled(ports), starts[wire]))
            wire += len(label.cod)
        dom, cod = self.wires(diagram.dom), self.wires(tuple([types[old] for old in diagram.outputs]))
        return Composite(dom, cod, calls, range(len(dom)), bundled(diagram.outputs), starts[-1])


def _is_one_box(diagram: Hypergraph | ExactDiagram) -> bool:
    """Whether it is a box and nothing more: no wire is crossed, copied, discarded or passed by."""
    if len(diagram.boxes) != 1:
        return False
    inputs, outputs = len(diagram.dom), len(diagram.boxes[0].cod)
    return (diagram.box_inputs[0], diagram.outputs) == (
        (*range(inputs),),
        (*range(inputs, inputs + outputs),),
    )


def kind_laws(kind: Kind, term: Diagram) -> list[Equation]:
    """What must be proved of `term` before it may stand for a generator of this kind."""
    if kind is Kind.FREE:
        return []
    discarded = term >> Diagram.discard(term.cod), Diagram.discard(term.dom)
    copied = term >> Diagram.copy(term.cod), Diagram.copy(term.dom) >> term @ term
    return [discarded, copied][:kind]


def counterparts(
    old: Postulate, new: Postulate, substitution: Substitution
) -> list[tuple[Diagram, ExactDiagram]]:
    """Each diagram of `old` after the substitution, with that of `new` which it must equal."""
    variables = tuple(
        [v._replace(dom=substitution.wires(v.dom), cod=substitution.wires(v.cod)) for v in old.variables]
    )
    is_alike = (variables, len(old.sides), len(old.supports)) == (
        new.variables,
        len(new.sides),
        len(new.supports),
    )
    require(is_alike, f"the postulate `{old.name}` is not assumed of the instance")
    terms = {**substitution.generators, **dict(zip(old.variables, map(Diagram.of, variables), strict=True))}
    moved = map(Substitution(substitution.types, terms).apply, old.sides + old.supports)
    return list(zip(moved, new.sides + new.supports, strict=True))


def instantiate(
    name: str,
    theorem: Theorem,
    substitution: Substitution,
    proofs: Iterable[Theorem],
    supports: Mapping[FullSupport, FullSupport] | None = None,
    postulates: Mapping[Postulate, Postulate] | None = None,
) -> Theorem:
    """The theorem after a substitution.

    Among `proofs` must be each axiom that it rests on and that changes, as `substitution.apply` gives it,
    the `kind_laws` of each term that stands for a generator of its proof, and the `product_rule` of each
    conditional there. `supports` says what takes the place of each assumption of full support, and a proof
    must equate the substituted term with the new one. `postulates` says the same for those, and proofs that
    assume nothing must equate their `counterparts`.
    """
    facts = facts_of(theorem)
    substitution = substitution.reaching(theorem.generators)
    needed = [
        (substitution.apply(a), substitution.apply(b))
        for a, b in (facts_of(x).shapes for x in theorem.axioms)
    ]
    labels: list[Label] = []
    for label in sorted(theorem.generators):
        term = substitution.term(label)
        if isinstance(term, Diagram):
            needed += kind_laws(label.kind, term)
        if isinstance(label, Conditional):
            joint, factored = product_rule(label)
            needed.append((substitution.apply(joint), substitution.apply(factored)))
        labels += term.boxes if isinstance(term, Diagram) else [term]
    known = {facts_of(proof).shapes: proof for proof in (*theorem.axioms, *proofs)}
    wanted = [(ExactDiagram.of(lhs), ExactDiagram.of(rhs)) for lhs, rhs in needed]
    marks = {
        old: (supports or {}).get(old, old) for old in theorem.assumptions if isinstance(old, FullSupport)
    }
    wanted += [(ExactDiagram.of(substitution.apply(old.term)), new.term) for old, new in marks.items()]
    require(all(shapes in known for shapes in wanted), "an axiom or a kind is not proved of the instance")
    trusted = {
        old: (postulates or {}).get(old, old) for old in theorem.assumptions if isinstance(old, Postulate)
    }
    for old, new in trusted.items():
        for moved, stated in counterparts(old, new, substitution):
            pair = ExactDiagram.of(moved), stated
            is_same = pair[0] == stated or (pair in known and not known[pair].assumptions)
            require(is_same, f"the postulate `{old.name}` is not assumed of the instance")
    lhs, rhs = map(substitution.apply, facts.shapes)
    shapes = ExactDiagram.of(lhs), ExactDiagram.of(rhs)
    return new_theorem(
        name,
        (lhs, rhs),
        shapes,
        [known[each] for each in wanted],
        labels,
        [*marks.values(), *trusted.values()],
    )
