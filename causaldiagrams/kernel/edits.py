"""The edits of which a certificate is made, and the hypergraph on which they are checked.

`Add`, `Delete` and `Share` are the laws of the kinds. `Rewrite` is convex double-pushout (DPO) rewriting:
Bonchi, Gadducci, Kissinger, Sobocinski and Zanasi, *String diagram rewrite theory II: rewriting with
symmetric monoidal structure*. Here a wire may have many uses, so an edit says which of them take each output.

Boxes and wires are keys of dictionaries, so a number that names none is refused, negative or not.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias, final

from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.kernel.theorems import ExactDiagram, Rejected, Theorem, facts_of, require

BOUNDARY = -1  # as a box: it produces the diagram's inputs and uses its outputs
Use: TypeAlias = tuple[int, int]  # a box, and one of its input ports


class Add(NamedTuple):
    """Add a box that is not free, and leave its outputs unused."""

    label: Label
    inputs: Sequence[int]


class Delete(NamedTuple):
    """Delete an unused box that is not free."""

    box: int


class Share(NamedTuple):
    """Hand uses of a deterministic box to its twin. After `Add` this splits; before `Delete` it merges."""

    box: int
    twin: int
    uses: Sequence[Use]


class Rewrite(NamedTuple):
    """Replace one side of a theorem by the other."""

    theorem: Theorem
    forwards: bool
    boxes: Sequence[int]  # for each box of the side that goes
    inputs: Sequence[int]  # a wire for every input, used or not, since a type may be empty
    uses: Sequence[Sequence[Use]]  # for each output, those that take it


Edit: TypeAlias = Add | Delete | Share | Rewrite


@final
class EditableGraph:
    """A diagram under edit. It starts with the diagram's numbering, and never gives a number out twice."""

    def __init__(self, diagram: Diagram | ExactDiagram) -> None:
        self.dom = diagram.dom
        self.labels: dict[int, Label] = {}
        self.inputs: dict[int, list[int]] = {}
        self.outputs = {BOUNDARY: range(len(self.dom))}
        self.types = dict(enumerate(self.dom))
        self.producer = dict.fromkeys(self.types, BOUNDARY)
        self.uses: dict[int, set[Use]] = {wire: set() for wire in self.types}
        self.level = {BOUNDARY: -1}  # never falls along a path, which keeps the search for one short
        self.next_box, self.next_wire = 0, len(self.dom)
        for label, inputs in zip(diagram.boxes, diagram.box_inputs, strict=True):
            self._add(label, inputs)
        self.inputs[BOUNDARY] = list(diagram.outputs)
        for port, wire in enumerate(diagram.outputs):
            self.uses[wire].add((BOUNDARY, port))
        self.cod = [self.types[wire] for wire in diagram.outputs]

    def apply(self, edit: Edit) -> None:
        """Make one edit, which keeps the graph acyclic, well typed and equal to what it was."""
        if isinstance(edit, Rewrite):
            self._rewrite(*edit)
        elif isinstance(edit, Share):
            self._share(*edit)
        elif isinstance(edit, Add):
            require(edit.label.kind >= Kind.STOCHASTIC, "a free box is added")
            self._add(*edit)
        else:
            require(self.labels[edit.box].kind >= Kind.STOCHASTIC, "a free box is deleted")
            self._remove(edit.box)

    def above(self, wires: Iterable[int], floor: int = 0) -> set[int]:
        """The boxes with a path to any of `wires`, and a level of at least `floor`."""
        found, stack = set(), list(wires)
        while stack:
            box = self.producer[stack.pop()]
            if self.level[box] >= floor and box not in found:
                found.add(box)
                stack += self.inputs[box]
        return found

    def _add(self, label: Label, inputs: Sequence[int]) -> range:
        box, first, types, uses = self.next_box, self.next_wire, self.types, self.uses
        require(tuple([types[wire] for wire in inputs]) == label.dom, "a box is given the wrong types")
        for port, wire in enumerate(inputs):
            uses[wire].add((box, port))
        for wire, wire_type in enumerate(label.cod, first):
            types[wire], self.producer[wire], uses[wire] = wire_type, box, set()
        self.next_box, self.next_wire = box + 1, first + len(label.cod)
        self.labels[box], self.inputs[box], self.level[box] = label, list(inputs), box
        self.outputs[box] = outputs = range(first, self.next_wire)
        return outputs

    def _remove(self, box: int) -> None:
        for wire in self.outputs.pop(box):
            require(not self.uses.pop(wire), "a wire of a removed box is still used")
            del self.types[wire], self.producer[wire]
        for port, wire in enumerate(self.inputs.pop(box)):
            self.uses[wire].remove((box, port))
        del self.labels[box]

    def _move(self, use: Use, wire: int) -> None:
        box, port = use
        self.uses[self.inputs[box][port]].remove(use)
        self.uses[wire].add(use)
        self.inputs[box][port] = wire
        if box != BOUNDARY:
            self.level.update(dict.fromkeys(self.above([wire], self.level[box] + 1), self.level[box]))

    def _share(self, box: int, twin: int, uses: Sequence[Use]) -> None:
        require(self.labels[box].kind == Kind.DETERMINISTIC, "a shared box is not deterministic")
        require(self.labels[box] == self.labels[twin], "twins have different labels")
        require(self.inputs[box] == self.inputs[twin], "twins have different inputs")
        counterpart = dict(zip(self.outputs[box], self.outputs[twin], strict=True))
        for user, port in uses:
            self._move((user, port), counterpart[self.inputs[user][port]])

    def _rewrite(
        self,
        theorem: Theorem,
        forwards: bool,
        boxes: Sequence[int],
        inputs: Sequence[int],
        uses: Sequence[Sequence[Use]],
    ) -> None:
        """Cut out the match, leaving the pushout complement, and glue in the theorem's other side."""
        old, new = facts_of(theorem).shapes[:: 1 if forwards else -1]
        self._check_match(old, boxes, inputs, uses)
        wires = list(inputs)
        for label, ports in zip(new.boxes, new.box_inputs, strict=True):
            wires += self._add(label, [wires[wire] for wire in ports])
        for output, takers in zip(new.outputs, uses, strict=True):
            for use in takers:
                self._move(use, wires[output])
        for box in reversed(boxes):  # refuses a dangling inner wire, and a box that is matched twice
            self._remove(box)

    def _check_match(
        self, side: ExactDiagram, boxes: Sequence[int], inputs: Sequence[int], uses: Sequence[Sequence[Use]]
    ) -> None:
        require(tuple([self.types[wire] for wire in inputs]) == side.dom, "an input has no wire of its type")
        require(set(boxes).isdisjoint([self.producer[wire] for wire in inputs]), "a rule feeds itself")
        wires = list(inputs)
        fed_by = [1 << index for index in range(len(inputs))]  # for each wire, a bit set of inputs
        for box, label, ports in zip(boxes, side.boxes, side.box_inputs, strict=True):
            require(self.labels[box] == label, "a matched box has the wrong label")
            require(self.inputs[box] == [wires[wire] for wire in ports], "a matched box has the wrong wires")
            feeders = 0
            for wire in ports:
                feeders |= fed_by[wire]
            wires += self.outputs[box]
            fed_by += [feeders] * len(label.cod)
        # No path may lead from an output back to an input. The graph has no cycle, so none does
        # from an output to an input that feeds it.
        safe = everything = (1 << len(inputs)) - 1
        users: set[int] = set()
        for output, takers in zip(side.outputs, uses, strict=True):
            require(self.uses[wires[output]].issuperset(takers), "a use is not of the output that it takes")
            if takers and fed_by[output] != everything:
                safe &= fed_by[output]
                users.update([user for user, _ in takers if user != BOUNDARY])
        if users:
            unsafe = [wire for index, wire in enumerate(inputs) if not safe >> index & 1]
            floor = min([self.level[user] for user in users])
            require(users.isdisjoint(self.above(unsafe, floor)), "the match is not convex")


def replay(shape: ExactDiagram, edits: Iterable[Edit]) -> EditableGraph:
    """The graph that the edits leave, each having been checked."""
    try:
        graph = EditableGraph(shape)
        for edit in edits:
            graph.apply(edit)
    except (LookupError, ValueError) as error:
        raise Rejected("a box, wire or port does not exist, or a list has the wrong length") from error
    return graph


def check_isomorphism(left: EditableGraph, right: EditableGraph, image: dict[int, int]) -> None:
    """Require that `image` pairs off the boxes, keeping labels, wires and the boundary."""
    require(left.dom == right.dom, "the sides have different inputs")
    require(image.keys() == left.labels.keys(), "the isomorphism leaves out a box")
    require(sorted(image.values()) == sorted(right.labels), "the isomorphism is not a bijection")
    require([right.labels[image[box]] for box in left.labels] == [*left.labels.values()], "labels differ")
    image[BOUNDARY] = BOUNDARY
    shift = {box: right.outputs[other].start - left.outputs[box].start for box, other in image.items()}
    for box, other in image.items():
        inputs = [wire + shift[left.producer[wire]] for wire in left.inputs[box]]
        require(inputs == right.inputs[other], "wires differ")
