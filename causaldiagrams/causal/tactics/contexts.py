"""A toolkit for equational proofs that are known in advance: draw each line, and use a theorem in it.

A line is a list of parts on named wires. A DAG's types are its variables, so a part that is given no names
for its wires takes those of its types, and its outputs hide any earlier wires of the same names.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.causal.tactics.calculations import Equality
from causaldiagrams.diagram import Builder, Diagram

WireName: TypeAlias = Hashable


class Part(NamedTuple):
    """A diagram, or a calculation that is used from left to right, on named wires."""

    content: Diagram | Equality
    inputs: Sequence[WireName]
    outputs: Sequence[WireName]

    @property
    def diagram(self) -> Diagram:
        return self.content.lhs if isinstance(self.content, Equality) else self.content

    @property
    def input_types(self) -> dict[WireName, str]:
        return dict(zip(self.inputs, self.content.dom, strict=True))

    @property
    def output_types(self) -> dict[WireName, str]:
        return dict(zip(self.outputs, self.content.cod, strict=True))

    def holding(self, content: Diagram | Equality) -> Part:
        """Something else on the same wires."""
        return Part(content, self.inputs, self.outputs)


Piece: TypeAlias = Part | Diagram | Equality


def as_part(piece: Piece) -> Part:
    if isinstance(piece, Part):
        return piece
    return Part(piece, piece.dom, piece.cod)


class Frame(NamedTuple):
    """The boundary that the lines of a proof share: inputs with their types, and outputs."""

    inputs: Mapping[WireName, str]
    outputs: Sequence[WireName]

    @staticmethod
    def of_variables(inputs: Iterable[str], outputs: Iterable[str]) -> Frame:
        return Frame({name: name for name in inputs}, tuple(outputs))

    def draw(self, *pieces: Piece) -> Diagram:
        parts = list(map(as_part, pieces))
        if len(parts) == 1 and self._is_filled_by(parts[0]):
            return parts[0].diagram  # with its normal form, if that is known
        builder = Builder(self.inputs.values())
        wires = dict(zip(self.inputs, builder.inputs, strict=True))
        for part in parts:
            made = builder.paste(part.diagram, [wires[name] for name in part.inputs])
            wires.update(zip(part.outputs, made, strict=True))
        return builder.finish([wires[name] for name in self.outputs])

    def rewrite(self, *pieces: Piece, backwards: bool = False) -> Equality:
        """The one calculation among the pieces, in the context of the others."""
        parts = [as_part(piece) for piece in pieces]
        ((place, steps),) = [(i, p.content) for i, p in enumerate(parts) if isinstance(p.content, Equality)]
        return (steps.backwards() if backwards else steps).within(
            lambda line: self.draw(*parts[:place], parts[place].holding(line), *parts[place + 1 :])
        )

    def holding(self, content: Diagram | Equality) -> Part:
        """Something with this boundary, as a part of another line."""
        return Part(content, tuple(self.inputs), self.outputs)

    def _is_filled_by(self, part: Part) -> bool:
        is_alike = ([*part.inputs], [*part.outputs]) == ([*self.inputs], [*self.outputs])
        return is_alike and len(set(self.outputs)) == len(self.outputs)


def alone(content: Diagram | Equality) -> tuple[Frame, Part]:
    """Names for the wires of something whose types may repeat: the frame that holds just it, and its part."""
    start = len(content.dom)
    frame = Frame(dict(enumerate(content.dom)), range(start, start + len(content.cod)))
    return frame, frame.holding(content)


def marginal_of(joint: Diagram, count: int) -> Diagram:
    """The diagram with only its first `count` outputs."""
    frame, part = alone(joint)
    return Frame(frame.inputs, frame.outputs[:count]).draw(part)
