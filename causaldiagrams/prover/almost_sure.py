"""Reads an equation as an almost-sure equality, so that a source of full support can be cancelled from it.

It goes by the shape of the equation, and so serves any that has that shape, however it was written.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from causaldiagrams import kernel
from causaldiagrams.diagram import Builder, Diagram, Kind, Type
from causaldiagrams.kernel import ExactDiagram, Support, Theorem
from causaldiagrams.prover.conditionals import cancelled, product
from causaldiagrams.prover.rewrite_rules import Citation
from causaldiagrams.prover.steps import by_rules
from causaldiagrams.prover.supports import diagram_of

_MOST_MARGINALS = 400  # of one source, which has many only if its outputs share a type


def term_under(source: Diagram, diagram: Diagram) -> Diagram | None:
    """A term such that `kernel.under(source, term)` is `diagram`, if there is one."""
    normal, count = diagram.normal, len(source.cod)
    if normal.cod[:count] != source.cod or normal.dom[: len(source.dom)] != source.dom:
        return None
    drawn = normal.outputs[:count]
    of_source = _boxes_above(normal, drawn)
    free = [box for box, label in enumerate(normal.boxes) if label.kind is Kind.FREE and box not in of_source]
    builder = Builder(normal.dom + source.cod)
    cut = dict(zip([*range(len(normal.dom)), *drawn], builder.inputs, strict=True))
    term = _part(normal, builder, cut, normal.outputs[count:], free)
    return term if kernel.under(source, term) == normal else None


def without_source(theorem: Theorem, axiom: str, support: Support, name: str = "") -> Theorem | None:
    """The theorem less the widest source of full support that both its sides are under."""
    for source in _sources(theorem.lhs.normal, support):
        lhs = term_under(source, theorem.lhs)
        if lhs is not None and (rhs := term_under(source, theorem.rhs)) is not None:
            return cancelled(axiom, source, lhs, rhs, theorem, name)
    if isinstance(support, ExactDiagram):
        return _without_marginal(theorem, axiom, diagram_of(support), name)
    return None


def _without_marginal(theorem: Theorem, axiom: str, source: Diagram, name: str) -> Theorem | None:
    """The same, where the sides are under some of the source's outputs, in any order.

    The other outputs can be drawn afterwards, from their conditional, so the equation holds under them all.
    """
    if any(box.kind is Kind.FREE for box in source.normal.boxes):
        return None
    for kept in islice(_selections(source.cod, theorem.lhs.cod), _MOST_MARGINALS):
        marginal = source >> _selecting(source.cod, kept)
        lhs = term_under(marginal, theorem.lhs)
        if lhs is None or (rhs := term_under(marginal, theorem.rhs)) is None:
            continue
        order = [*kept, *(index for index in range(len(source.cod)) if index not in kept)]
        rest_last = Citation(product(source >> _selecting(source.cod, order), len(kept)), None)
        forget = Diagram.identity(theorem.lhs.dom) @ _selecting(source.cod, kept)
        lhs, rhs = forget >> lhs, forget >> rhs
        citations = [rest_last, Citation(theorem, None), rest_last]
        if proof := by_rules(kernel.under(source, lhs), kernel.under(source, rhs), citations).theorem:
            return cancelled(axiom, source, lhs, rhs, proof, name)
    return None


def _selections(offered: Type, wanted: Type) -> Iterator[tuple[int, ...]]:
    """The lists of distinct places in `offered` whose types are the first of those `wanted`."""
    found: deque[tuple[int, ...]] = deque([()])
    while found:
        kept = found.popleft()
        for index, wire_type in enumerate(offered):
            if index not in kept and wanted[len(kept) : len(kept) + 1] == (wire_type,):
                found.append((*kept, index))
                yield found[-1]


def _selecting(wires: Type, kept: Sequence[int]) -> Diagram:
    builder = Builder(wires)
    return builder.finish([builder.inputs[index] for index in kept])


def cancellations(theorem: Theorem, supports: Mapping[str, Support]) -> Iterator[tuple[str, Theorem]]:
    """What each axiom of full support makes of the theorem."""
    for axiom, support in supports.items():
        if (found := without_source(theorem, axiom, support)) and found.lhs != found.rhs:
            yield axiom, found


class AlmostSureGoal(NamedTuple):
    """An equation `under` a source of full support, which is enough to prove the equation itself."""

    axiom: str
    source: Diagram
    lhs: Diagram  # with its inputs in the order that `kernel.under` wants
    rhs: Diagram

    @property
    def sides(self) -> tuple[Diagram, Diagram]:
        return kernel.under(self.source, self.lhs), kernel.under(self.source, self.rhs)

    def conclusion(self, proof: Theorem) -> Theorem:
        return cancelled(self.axiom, self.source, self.lhs, self.rhs, proof)


def almost_sure_goal(lhs: Diagram, rhs: Diagram, axiom: str, source: Diagram) -> AlmostSureGoal | None:
    """None unless the equation has an input for each wire that the source takes or gives."""
    others = list(range(len(lhs.dom)))

    def take(wire_type: str, among: Iterable[int]) -> int:
        index = next(index for index in among if lhs.dom[index] == wire_type)
        others.remove(index)
        return index

    if not source.cod or Counter(source.dom + source.cod) - Counter(lhs.dom):
        return None
    first = [take(wire_type, others) for wire_type in source.dom]
    last = [take(wire_type, reversed(others)) for wire_type in reversed(source.cod)][::-1]
    order = [*first, *others, *last]
    builder = Builder([lhs.dom[index] for index in order])
    reordering = builder.finish(sorted(builder.inputs, key=order.__getitem__))
    return AlmostSureGoal(axiom, source, reordering >> lhs, reordering >> rhs)


def _sources(side: Diagram, support: Support) -> Iterator[Diagram]:
    if isinstance(support, ExactDiagram):
        yield diagram_of(support)
        return
    for count in range(len(side.cod), 0, -1):
        drawn = side.outputs[:count]
        used = [*drawn, *[wire for box in _boxes_above(side, drawn) for wire in side.box_inputs[box]]]
        builder = Builder(side.dom[: max([wire + 1 for wire in used if wire < len(side.dom)], default=0)])
        source = _part(side, builder, {wire: wire for wire in builder.inputs}, drawn, ()).normal
        if kernel.covers(support, ExactDiagram.of(source)):
            yield source


def _part(
    diagram: Diagram, builder: Builder, wires: dict[int, int], outputs: Sequence[int], kept: Sequence[int]
) -> Diagram:
    """The boxes `kept`, and those that make their inputs and the `outputs` from the known `wires`."""
    wanted = [*outputs, *[wire for box in kept for wire in diagram.box_inputs[box]]]
    for box in sorted({*kept, *_boxes_above(diagram, wanted, wires)}):
        made = builder.add(diagram.boxes[box], [wires[wire] for wire in diagram.box_inputs[box]])
        for old, new in zip(diagram.box_outputs(box), made, strict=True):
            wires.setdefault(old, new)
    return builder.finish([wires[wire] for wire in outputs])


def _boxes_above(diagram: Diagram, wires: Sequence[int], known: Mapping[int, int] = {}) -> set[int]:
    found, stack = set(), list(wires)
    while stack:
        wire = stack.pop()
        box = diagram.producer[wire]
        if wire not in known and box >= 0 and box not in found:
            found.add(box)
            stack += diagram.box_inputs[box]
    return found
