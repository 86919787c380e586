"""A diagram that is rewritten in place and kept in normal form, with a log of the edits for the kernel."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from causaldiagrams.diagram import Builder, Diagram, Kind, Label
from causaldiagrams.kernel import BOUNDARY, Add, Delete, Edit, Rewrite, Share, Use
from causaldiagrams.prover.laws import Edited, unedited
from causaldiagrams.prover.matching import ABSENT, Host, Match
from causaldiagrams.prover.rewrite_rules import Rule, Side

_FEW_USES = 4


class Workspace(Host):
    """Each rewrite costs what it touches, not the size of the diagram."""

    def __init__(self, diagram: Diagram) -> None:
        super().__init__(diagram)
        self.log: list[Edit] = []
        self.dirty: list[int] = []  # boxes near which a rule may newly match; the outermost last
        self._terms: dict[tuple[Label, tuple[int, ...]], int] = {}  # entries may be out of date
        self._merge(list(self.labels))

    def in_order(self) -> list[int]:
        """The boxes, each after those that feed it."""
        if not self.log:
            return list(self.labels)
        arity = len(self.graph.dom)
        waiting = {box: len([wire for wire in self.inputs[box] if wire >= arity]) for box in self.labels}
        order = [box for box, count in waiting.items() if not count]
        for box in order:
            for wire in self.outputs[box]:
                for user, _ in self.uses[wire]:
                    if user != BOUNDARY:
                        waiting[user] -= 1
                        if not waiting[user]:
                            order.append(user)
        return order

    def edited(self) -> Edited:
        """The log so far, and the diagram that it leaves."""
        if not self.log:
            return unedited(self.diagram)
        builder, order = Builder(self.graph.dom), self.in_order()
        wires = {wire: wire for wire in builder.inputs}
        for box in order:
            outputs = builder.add(self.labels[box], [wires[wire] for wire in self.inputs[box]])
            wires.update(zip(self.outputs[box], outputs, strict=True))
        end = builder.finish([wires[wire] for wire in self.inputs[BOUNDARY]])
        return Edited(self.diagram, self.log, end, order)

    def rewrite(self, rule: Rule, match: Match, kept: set[int], takers: Sequence[Sequence[Use]]) -> None:
        """Use a rule, with `takers` for each of its outputs, and leave the `kept` boxes to the context."""
        inputs = match.wires[: rule.old.arity]
        counts = [len(self.uses[wire]) for wire in inputs]
        boxes = match.boxes
        if kept or ABSENT in boxes or len(set(boxes)) < len(boxes):
            boxes = self._spell_out(rule.old, match, kept, takers)
        first = self.graph.next_box
        self._edit(Rewrite(rule.theorem, rule.forwards, boxes, inputs, takers), boxes)
        made = range(first, self.graph.next_box)
        freed = [
            self.producer[w] for w, count in zip(inputs, counts, strict=True) if len(self.uses[w]) < count
        ]
        self._note_freed(freed)
        outputs = rule.new.diagram.outputs
        for output, uses in zip(outputs, takers, strict=True):
            if output < rule.new.arity or outputs.count(output) > 1:  # these now share a wire with others
                self.dirty += [user for user, _ in uses]
        self._prune([*freed, *kept, *made])
        self.dirty += made
        self._merge([*[user for uses in takers for user, _ in uses], *reversed(made)])

    def _note_freed(self, boxes: Iterable[int]) -> None:
        """A box that has lost a use may no longer leak. One with many left does, and is slow to match at."""
        for box in boxes:
            if box in self.labels and any(len(self.uses[wire]) <= _FEW_USES for wire in self.outputs[box]):
                self.dirty.append(box)

    def _edit(self, edit: Edit, removed: Iterable[int] = ()) -> None:
        for box in removed:
            del self.by_label[self.labels[box]][box]
        first = self.graph.next_box
        self.graph.apply(edit)
        self.log.append(edit)
        for box in range(first, self.graph.next_box):
            self.by_label.setdefault(self.labels[box], {})[box] = None

    def _added(self, label: Label, inputs: Sequence[int]) -> int:
        self._edit(Add(label, tuple(inputs)))
        return self.graph.next_box - 1

    def _spell_out(
        self, side: Side, match: Match, kept: set[int], takers: Sequence[Sequence[Use]]
    ) -> list[int]:
        """Give each box of the side one of its own: split those that are shared, and add the absent."""
        pattern, boxes = side.diagram, list(match.boxes)
        claimed = set(kept)
        for box, image in enumerate(match.boxes):
            if image in claimed:
                boxes[box] = self._added(self.labels[image], self.inputs[image])
            elif image != ABSENT:
                claimed.add(image)
        uses: list[list[Use]] = [[] for _ in range(len(boxes) + 1)]  # the last is the boundary's
        for output, taking in zip(pattern.outputs, takers, strict=True):
            uses[pattern.producer[output]] += taking
        for box in reversed(range(len(boxes))):
            if boxes[box] != match.boxes[box]:
                self._edit(Share(match.boxes[box], boxes[box], uses[box]))
            if boxes[box] != ABSENT:
                for port, wire in enumerate(pattern.box_inputs[box]):
                    uses[pattern.producer[wire]].append((boxes[box], port))
        wires = match.wires[: side.arity]
        for box, label in enumerate(pattern.boxes):
            if boxes[box] == ABSENT:
                boxes[box] = self._added(label, [wires[wire] for wire in pattern.box_inputs[box]])
            wires += self.outputs[boxes[box]]
        return boxes

    def _prune(self, pending: list[int]) -> None:
        """Delete those of the boxes that the laws allow, and then any that only they used."""
        while pending:
            box = pending.pop()
            label = self.labels.get(box)
            if label and label.kind is not Kind.FREE and not any(self.uses[w] for w in self.outputs[box]):
                sources = [self.producer[wire] for wire in self.inputs[box]]
                self._edit(Delete(box), [box])
                pending += sources
                self._note_freed(sources)

    def _merge(self, pending: list[int]) -> None:
        """Merge each of the boxes with its twin, if it has one, and then those below that become twins."""
        while pending:
            box = pending.pop()
            label = self.labels.get(box)
            if label and label.kind is Kind.DETERMINISTIC:
                term = label, tuple(self.inputs[box])
                twin = self._terms.get(term, box)
                if twin == box or self.inputs.get(twin) != self.inputs[box]:
                    self._terms[term] = box
                    continue
                uses = sorted([use for wire in self.outputs[box] for use in self.uses[wire]])
                self._edit(Share(box, twin, uses))
                self._edit(Delete(box), [box])
                pending += [user for user, _ in uses]
                self.dirty += [user for user, _ in uses]
