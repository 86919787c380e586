"""A toolkit for equational proofs that are known in advance: draw each line, and use a theorem in it.

A line is a list of parts on named wires. A DAG's types are its variables, so a part that is given no names
for its wires takes those of its types, and its outputs hide any earlier wires of the same names.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.diagram import Builder, Diagram
from causaldiagrams.kernel import Theorem, chain
from causaldiagrams.prover.laws import equate, identical
from causaldiagrams.prover.links import InContext
from causaldiagrams.prover.rewrite_rules import Rule, Side

Wire: TypeAlias = Hashable


class Part(NamedTuple):
    """A diagram, or a theorem that is used from left to right, on named wires."""

    content: Diagram | Theorem
    inputs: Sequence[Wire]
    outputs: Sequence[Wire]

    @property
    def diagram(self) -> Diagram:
        return self.content.lhs if isinstance(self.content, Theorem) else self.content

    @property
    def input_types(self) -> dict[Wire, str]:
        return dict(zip(self.inputs, self.diagram.dom, strict=True))

    @property
    def output_types(self) -> dict[Wire, str]:
        return dict(zip(self.outputs, self.diagram.cod, strict=True))

    def holding(self, content: Diagram | Theorem) -> Part:
        """Something else on the same wires."""
        return Part(content, self.inputs, self.outputs)


Piece: TypeAlias = Part | Diagram | Theorem


def as_part(piece: Piece) -> Part:
    if isinstance(piece, Part):
        return piece
    diagram = piece.lhs if isinstance(piece, Theorem) else piece
    return Part(piece, diagram.dom, diagram.cod)


class Frame(NamedTuple):
    """The boundary that the lines of a proof share: inputs with their types, and outputs."""

    inputs: Mapping[Wire, str]
    outputs: Sequence[Wire]

    @staticmethod
    def of_variables(inputs: Iterable[str], outputs: Iterable[str]) -> Frame:
        return Frame({name: name for name in inputs}, tuple(outputs))

    def draw(self, *pieces: Piece) -> Diagram:
        builder = Builder(self.inputs.values())
        wires = dict(zip(self.inputs, builder.inputs, strict=True))
        for part in map(as_part, pieces):
            made = builder.paste(part.diagram, [wires[name] for name in part.inputs])
            wires.update(zip(part.outputs, made, strict=True))
        return builder.finish([wires[name] for name in self.outputs])

    def rewrite(self, *pieces: Piece, backwards: bool = False) -> Theorem:
        """The theorem that the one theorem among the pieces gives, in the context of the others."""
        parts = [as_part(piece) for piece in pieces]
        ((place, theorem),) = [(i, p.content) for i, p in enumerate(parts) if isinstance(p.content, Theorem)]
        part, wires = parts[place], [*self.inputs, *self.outputs]
        fills_frame = ([*part.inputs], [*part.outputs]) == ([*self.inputs], [*self.outputs])
        if fills_frame and len(parts) == 1 and len(set(wires)) == len(wires) and not backwards:
            return theorem
        rule = Rule(theorem, True, Side(theorem.lhs), Side(theorem.rhs))
        rule = rule.reverse if backwards else rule
        parts[place] = part.holding(rule.hole)
        return InContext(self.draw(*parts), rule).theorem()

    def holding(self, content: Diagram | Theorem) -> Part:
        """Something with this boundary, as a part of another line."""
        return Part(content, tuple(self.inputs), self.outputs)


def alone(content: Diagram | Theorem) -> tuple[Frame, Part]:
    """Names for the wires of something whose types may repeat: the frame that holds just it, and its part."""
    diagram = as_part(content).diagram
    start = len(diagram.dom)
    frame = Frame(dict(enumerate(diagram.dom)), range(start, start + len(diagram.cod)))
    return frame, frame.holding(content)


def marginal_of(joint: Diagram, count: int) -> Diagram:
    """The diagram with only its first `count` outputs."""
    frame, part = alone(joint)
    return Frame(frame.inputs, frame.outputs[:count]).draw(part)


def symmetric(theorem: Theorem) -> Theorem:
    """The theorem from right to left."""
    frame, part = alone(theorem)
    return calculation(theorem.rhs, frame.rewrite(part, backwards=True), theorem.lhs)


def calculation(*lines: Diagram | Theorem) -> Theorem:
    """One theorem from the first line to the last. The laws must join each to the next."""
    first = lines[0]
    start = reached = first.lhs if isinstance(first, Theorem) else first
    steps = []
    for line in lines:
        begins, ends = (line.lhs, line.rhs) if isinstance(line, Theorem) else (line, line)
        if not identical(reached, begins):
            steps.append(equate(reached, begins))
        if isinstance(line, Theorem):
            steps.append(line)
        reached = ends
    return chain("", steps) if steps else equate(start, reached)
