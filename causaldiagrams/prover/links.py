"""One use of a rule between two diagrams, and the certificate that it gives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from causaldiagrams.diagram import Builder, Diagram, Label
from causaldiagrams.kernel import BOUNDARY, Rewrite, Theorem, Use
from causaldiagrams.prover.laws import Edited, conclude, normalising, restate, unedited
from causaldiagrams.prover.rewrite_rules import Rule, hole_of
from causaldiagrams.prover.rewriting import Move


class InContext:
    """Any use of a rule: a context, in which `rule.hole` marks the place, filled with each side in turn."""

    def __init__(self, context: Diagram, rule: Rule) -> None:
        self.context, self.rule = context, rule
        self.hole = context.boxes.index(rule.hole.boxes[0])
        self.before, self.after = filled(context, rule.old.diagram), filled(context, rule.new.diagram)

    def matched(self) -> tuple[set[int], set[int]]:
        """The rule's boxes in the normal forms of `before` and `after`."""
        old, new = (
            range(self.hole, self.hole + len(s.diagram.boxes)) for s in (self.rule.old, self.rule.new)
        )
        return _in_normal_form(self.before, old), _in_normal_form(self.after, new)

    def prove(self, source: Diagram, target: Diagram) -> Theorem:
        """The theorem that `source`, equal by the laws to `before`, is `target`, which is so to `after`."""
        return restate(conclude(self._rewritten(), unedited(target)), source, target)

    def _rewritten(self) -> Edited:
        context, rule, count = self.context, self.rule, len(self.before.boxes)
        old = range(self.hole, self.hole + len(rule.old.diagram.boxes))
        uses = uses_of_hole(context, self.hole, old.stop)
        rewrite = Rewrite(rule.theorem, rule.forwards, old, context.box_inputs[self.hole], uses)
        numbers = [
            *range(old.start),
            *range(count, count + len(rule.new.diagram.boxes)),
            *range(old.stop, count),
        ]
        return Edited(self.before, [rewrite], self.after, numbers)


def uses_of_hole(context: Diagram, hole: int, next_box: int) -> list[list[Use]]:
    """Those of each of its outputs, once it is filled and the box after it is `next_box`."""
    given = context.box_outputs(hole)
    uses: list[list[Use]] = [[] for _ in given]
    for user, inputs in [*enumerate(context.box_inputs[hole + 1 :], next_box), (BOUNDARY, context.outputs)]:
        for port, wire in enumerate(inputs):
            if wire in given:
                uses[wire - given.start].append((user, port))
    return uses


def filled(context: Diagram, part: Diagram) -> Diagram:
    """The context with `part` in its hole."""
    hole, builder = hole_of(part.dom, part.cod), Builder(context.dom)

    def place(label: Label, inputs: list[int]) -> Iterable[int]:
        return builder.paste(part, inputs) if label == hole else builder.add(label, inputs)

    return builder.finish(context.fold(builder.inputs, place))


class InPlace:
    """A move, made from the source or `backwards` from the target.

    Most moves just swap boxes of the host for others, and are certified without spelling out their context.
    """

    def __init__(self, move: Move, backwards: bool) -> None:
        self.move, self.backwards = move, backwards
        self.result, self._order = move.around(move.rule.new.diagram)
        self.after = move.host.diagram if backwards else self.result

    def matched(self) -> tuple[set[int], set[int]]:
        """The rule's boxes in the normal forms of the source and of the target."""
        old = set(self.move.match.boxes)
        new = _in_normal_form(self.result, [index for index, box in enumerate(self._order) if box < 0])
        return (new, old) if self.backwards else (old, new)

    def prove(self, source: Diagram, target: Diagram) -> Theorem:
        rule = self.move.rule
        if len(self.move.removed) < len(self.move.match.boxes):
            context, _ = self.move.around(rule.hole)
            return InContext(context, rule.reverse if self.backwards else rule).prove(source, target)
        if self.backwards:
            return conclude(unedited(source), self._made_in(target))
        return conclude(self._made_in(source), unedited(target))

    def _made_in(self, start: Diagram) -> Edited:
        """The move, made in a diagram whose normal form is the host."""
        host, rule, match, _, takes = self.move
        edits, boxes = normalising(unedited(start))
        boxes[BOUNDARY] = BOUNDARY
        inputs = [
            wire if box == BOUNDARY else wire - host.outputs[box].start + start.first_output[boxes[box]]
            for wire in self.move.inputs
            for box in [host.producer[wire]]
        ]
        uses: list[list[Use]] = [[] for _ in rule.old.diagram.outputs]
        for (user, port), output in takes.items():
            uses[output].append((boxes[user], port))
        edits.append(Rewrite(rule.theorem, rule.forwards, [boxes[box] for box in match.boxes], inputs, uses))
        numbers = [boxes[box] if box >= 0 else len(start.boxes) + ~box for box in self._order]
        return Edited(start, edits, self.result, numbers)


Link: TypeAlias = InContext | InPlace


def _in_normal_form(diagram: Diagram, boxes: Iterable[int]) -> set[int]:
    image = diagram.normalised[1]
    return {image[box] for box in boxes if image[box] >= 0}
