"""Cancelling a diagram of queries, where the axioms give full support only to each `[S || W]`.

A diagram cancels if each of its parts does: its hidden wires are drawn again from their conditional, and the
parts are cancelled one at a time, from the top. A conditional cancels if the diagram inside it does.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from causaldiagrams.base.names import quote
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.dag import Dag, show_variables
from causaldiagrams.causal.tactics.calculations import Equality, calculation, disintegration
from causaldiagrams.causal.tactics.contexts import Frame, Part, WireName, marginal_of
from causaldiagrams.causal.tactics.queries import as_query
from causaldiagrams.diagram import Conditional, Diagram, Mechanism, OutcomeState, joint_of
from causaldiagrams.kernel import ExactDiagram, Support, cancel, under
from causaldiagrams.prover.conditionals import support_of

_NOT_QUERIES = (
    "positivity reaches a conditional only if its condition is drawn by queries on observed variables"
)


class Unprovable(Exception):
    """Why a step of the do-calculus is not available, in words for the user."""


class Agreement(NamedTuple):
    """Two lists of parts that a theorem equates once some source has drawn the wires that they read."""

    left: Sequence[Part]
    right: Sequence[Part]
    proof: Part  # its inputs are all the free wires; its outputs, the source's and then the sides'

    def after(self, parts: Sequence[Part]) -> Agreement:
        """The same theorem, with these parts counted to the sides and not to the source."""
        return Agreement([*parts, *self.left], [*parts, *self.right], self.proof)


class Canceller:
    """Cancels sources by the axioms of full support in force."""

    def __init__(self, dag: Dag, supports: Mapping[str, Support]) -> None:
        self.dag, self.supports = dag, supports

    def cancel(self, source: Part, agreement: Agreement) -> Part:
        """The theorem that the sides are equal, with the source's outputs as further inputs."""
        return trampoline(self._cancel(source, agreement))

    def _cancel(self, source: Part, agreement: Agreement) -> Recursive[Part]:
        if not source.outputs:
            return agreement.proof
        if len(set(source.inputs)) < len(source.inputs):
            raise Unprovable("a conditional here reads one wire twice, so positivity does not reach it")
        for spelling in self._spellings(source):
            if axiom := support_of(spelling.diagram, self.supports):
                return _by_axiom(axiom, spelling, agreement)
        if as_query(self.dag, source.diagram):
            raise Unprovable(self._missing_axiom(source.diagram))
        parts, inner = self._parts(source)
        hidden = [wire for wire in inner if wire not in source.outputs]
        free = agreement.proof.input_types
        results = [wire for wire in agreement.proof.outputs if wire not in source.outputs]
        whole = Frame(source.input_types, [*source.outputs, *hidden])
        joint = whole.holding(whole.draw(*parts))
        frame = Frame(free, [*whole.outputs, *results])
        proof = _under_joint(joint, len(source.outputs), agreement, frame)
        for done, part in enumerate(parts, 1):
            rest = agreement._replace(proof=proof).after(parts[done:])
            label = part.diagram.boxes[0]
            if isinstance(label, Conditional):
                inside, rest = _with_its_marginal(part, label, rest)
                proof = yield self._cancel(inside, rest)
            elif support_of(part.diagram, self.supports) or as_query(self.dag, part.diagram):
                proof = yield self._cancel(part, rest)
            else:
                raise Unprovable(_NOT_QUERIES)
        # Neither side reads a hidden wire, but a type may be empty, so each must be given a value.
        values = Part(joint.content, joint.inputs, [*[object() for _ in source.outputs], *hidden])
        last = Frame(free | source.output_types, results)
        return last.holding(last.rewrite(values, proof))

    def _spellings(self, source: Part) -> Iterator[Part]:
        """The source, and then the same with its variables in the order of each `full` that may be of it."""
        yield source
        diagram = source.diagram
        wires = dict(zip(diagram.dom + diagram.cod, [*source.inputs, *source.outputs], strict=True))
        if len(wires) < len(diagram.dom + diagram.cod):
            return
        for term in self.supports.values():
            if isinstance(term, ExactDiagram):
                types = [*term.dom, *[wire for label in term.boxes for wire in label.cod]]
                cod = [types[wire] for wire in term.outputs]
                if (sorted(term.dom), sorted(cod)) == (sorted(diagram.dom), sorted(diagram.cod)):
                    reordered = Frame.of_variables(term.dom, cod).draw(diagram)
                    yield Part(reordered, [wires[name] for name in term.dom], [wires[name] for name in cod])

    def _parts(self, source: Part) -> tuple[list[Part], list[WireName]]:
        """The source as conditionals and groups of mechanisms, in order, and all the wires that they give."""
        diagram = source.diagram.normal
        names: list[WireName] = [*source.inputs, *[object() for _ in diagram.wire_types[len(diagram.dom) :]]]
        if len({*diagram.outputs, *range(len(diagram.dom))}) < len(diagram.cod) + len(diagram.dom):
            raise Unprovable("a conditional here is given a copy of a wire, so positivity does not reach it")
        for wire, name in zip(diagram.outputs, source.outputs, strict=True):
            names[wire] = name
        parts = []
        for group in self._groups(diagram):
            made = [wire for box in group for wire in diagram.box_outputs(box)]
            read = [wire for box in group for wire in diagram.box_inputs[box] if wire not in made]
            if isinstance(diagram.boxes[group[0]], Mechanism):
                read = list(dict.fromkeys(read))
                elsewhere = [ports for box, ports in enumerate(diagram.box_inputs) if box not in group]
                used = set(diagram.outputs).union(*elsewhere)
                made = [wire for wire in made if wire in used]
            frame = Frame({wire: diagram.wire_types[wire] for wire in read}, made)
            if len(frame.inputs) < len(read) or not all(
                isinstance(diagram.boxes[box], Mechanism) for box in group if len(group) > 1
            ):
                raise Unprovable(_NOT_QUERIES)
            drawn = frame.draw(*[box_part(diagram, box) for box in group])
            parts.append(Part(drawn, [names[wire] for wire in read], [names[wire] for wire in made]))
        return parts, [wire for part in parts for wire in part.outputs]

    def _groups(self, diagram: Diagram) -> list[list[int]]:
        """The boxes in order, with those together that a latent links, and those that lie between them."""
        linked: UnionFind[int] = UnionFind()
        for box, label in enumerate(diagram.boxes):
            if isinstance(label, OutcomeState):
                fixed = f"{quote(label.cod[0])} = {quote(label.name)}"
                raise Unprovable(
                    f"positivity does not reach a conditional that holds the outcome `{fixed}`; "
                    "make that an input of the conditional, and fix it outside"
                )
            for wire in diagram.box_inputs[box]:
                maker = diagram.producer[wire]
                if maker >= 0 and diagram.wire_types[wire] in self.dag.latent:
                    linked.union(box, maker)
        group_of = {box: group for group in linked.groups(range(len(diagram.boxes))) for box in group}
        placed, ordered = {-1}, []

        def needs(box: int) -> set[int]:
            found, stack = set(), [box]
            while stack:
                if (box := stack.pop()) not in found and box not in placed:
                    found.add(box)
                    stack += [*group_of[box], *[diagram.producer[wire] for wire in diagram.box_inputs[box]]]
            return found

        while firsts := {group[0] for box, group in group_of.items() if box not in placed}:
            smallest = min([needs(box) for box in sorted(firsts)], key=len)
            ordered.append(sorted(smallest))
            placed.update(ordered[-1])
        return ordered

    def _missing_axiom(self, source: Diagram) -> str:
        name = quote(self.dag.name)
        term = show_variables(source.cod) + (f" || {show_variables(source.dom)}" if source.dom else "")
        if latent := [variable for variable in source.cod + source.dom if variable in self.dag.latent]:
            return (
                f"it needs `[{term}]` to have full support, "
                f"and `positive({name})` says nothing of the latent `{latent[0]}`"
            )
        return f"it needs `positive({name})`, which is not in scope; add `axiom overlap : positive({name})`"


def box_part(diagram: Diagram, box: int) -> Part:
    """One box, with the diagram's numbers as the names of its wires."""
    return Part(Diagram.of(diagram.boxes[box]), diagram.box_inputs[box], diagram.box_outputs(box))


def _by_axiom(axiom: str, source: Part, agreement: Agreement) -> Part:
    left, right, proof = agreement
    free = source.input_types | proof.input_types
    results = [wire for wire in proof.outputs if wire not in source.outputs]
    frame = Frame(free | source.output_types, results)
    almost = Frame(free, [*source.outputs, *results]).rewrite(proof)
    drawn, sides = source.diagram.normal, (frame.draw(*left), frame.draw(*right))
    theorem = almost.theorem(*[under(drawn, side) for side in sides])
    return frame.holding(Equality.of(cancel(axiom, drawn, sides, theorem)))


def _under_joint(joint: Part, shown: int, agreement: Agreement, frame: Frame) -> Part:
    """What agrees under a joint's first outputs agrees under all, for the rest are drawn from those."""
    factored = joint.holding(disintegration(joint.diagram, shown))
    rest = Part(joint.diagram.given(shown), [*joint.inputs, *joint.outputs[:shown]], joint.outputs[shown:])
    theorem = calculation(
        frame.rewrite(factored, *agreement.left),
        frame.rewrite(agreement.proof, rest),
        frame.rewrite(factored, *agreement.right, backwards=True),
    )
    return frame.holding(theorem)


def _with_its_marginal(part: Part, label: Conditional, agreement: Agreement) -> tuple[Part, Agreement]:
    """What agrees under a conditional agrees under the diagram inside it."""
    inner, start = joint_of(label), len(label.joint.dom)
    given = part.inputs[start:]
    joint = Part(inner, part.inputs[:start], [*given, *part.outputs])
    free = {wire: kind for wire, kind in agreement.proof.input_types.items() if wire not in given}
    frame = Frame(free, [*given, *agreement.proof.outputs])
    factored = joint.holding(disintegration(inner, label.given))
    theorem = calculation(
        frame.rewrite(factored, *agreement.left),
        frame.rewrite(Part(marginal_of(inner, label.given), joint.inputs, given), agreement.proof),
        frame.rewrite(factored, *agreement.right, backwards=True),
    )
    return joint, agreement._replace(proof=frame.holding(theorem))
