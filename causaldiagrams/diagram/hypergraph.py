"""Diagrams: acyclic hypergraphs in which each wire has one producer and any number of uses.

A wire used twice is copied and one never used is discarded, so symmetry and the comonoid laws hold by
construction (Fritz and Liang, "Free gs-monoidal categories and free Markov categories").

>>> from causaldiagrams import Kind
>>> f = Diagram.of(Generator("f", ("X",), ("Y",), Kind.DETERMINISTIC))
>>> f >> Diagram.copy(["Y"]) == Diagram.copy(["X"]) >> f @ f
True
>>> f >> Diagram.discard(["Y"]) == Diagram.discard(["X"])
True
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from causaldiagrams.diagram.labels import Generator, Type, show_type


class Diagram:
    """An immutable string diagram. `>>` composes, `@` tensors, and `==` and `hash` are modulo the laws.

    Boxes are numbered in a topological order. Wires `0 .. len(dom) - 1` are the inputs, and the outputs of
    each box follow in turn.
    """

    dom: Type
    cod: Type
    boxes: Sequence[Generator]
    box_inputs: Sequence[tuple[int, ...]]
    first_output: Sequence[int]  # of each box
    wire_types: Sequence[str]
    producer: Sequence[int]  # of each wire: a box, or -1 for an input
    outputs: tuple[int, ...]
    is_normal = False  # known to be its own normal form

    @staticmethod
    def of(generator: Generator) -> Diagram:
        """The diagram of one box."""
        builder = Builder(generator.dom)
        return builder.finish(builder.add(generator, builder.inputs))

    @staticmethod
    def identity(wires: Iterable[str] = ()) -> Diagram:
        builder = Builder(_as_type(wires))
        return builder.finish(builder.inputs)

    @staticmethod
    def copy(wires: Iterable[str]) -> Diagram:
        builder = Builder(_as_type(wires))
        return builder.finish([*builder.inputs, *builder.inputs])

    @staticmethod
    def discard(wires: Iterable[str]) -> Diagram:
        return Builder(_as_type(wires)).finish(())

    @staticmethod
    def swap(left: Sequence[str], right: Sequence[str]) -> Diagram:
        left, right = _as_type(left), _as_type(right)
        builder = Builder(left + right)
        return builder.finish([*builder.inputs[len(left) :], *builder.inputs[: len(left)]])

    def box_outputs(self, box: int) -> range:
        first = self.first_output[box]
        return range(first, first + len(self.boxes[box].cod))

    @cached_property
    def written(self) -> Diagram:
        """The same boxes in the same order, among a `Structure` box for each structural map typed."""
        return self

    @cached_property
    def size(self) -> tuple[int, int]:
        """The number of boxes and of wire ends, known without expanding anything."""
        ends = len(self.wire_types) + len(self.outputs) + sum(map(len, self.box_inputs))
        return len(self.boxes), ends

    @property
    def normalised(self) -> tuple[Diagram, Sequence[int]]:
        """The normal form, and for each box here its box there (-1 where the laws delete it)."""
        return (self, range(len(self.boxes))) if self.is_normal else self._normalised

    @cached_property
    def _normalised(self) -> tuple[Diagram, Sequence[int]]:
        from causaldiagrams.diagram.normal_form import normalise

        return normalise(self)

    @property
    def normal(self) -> Diagram:
        """The normal form. Two diagrams are equal by the laws exactly if these are identical."""
        return self.normalised[0]

    @cached_property
    def key(self) -> tuple[Type, tuple[Generator, ...], tuple[tuple[int, ...], ...], tuple[int, ...]]:
        """The whole normal form, as a value that can be hashed and sorted."""
        normal = self.normal
        return normal.dom, tuple(normal.boxes), tuple(normal.box_inputs), normal.outputs

    def __eq__(self, other: object) -> bool:
        return self.key == other.key if isinstance(other, Diagram) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.key)

    def __rshift__(self, other: Diagram) -> Diagram:
        from causaldiagrams.diagram.composite import compose

        return compose(self, other) if isinstance(other, Diagram) else NotImplemented

    def __matmul__(self, other: Diagram) -> Diagram:
        from causaldiagrams.diagram.composite import tensor

        return tensor(self, other) if isinstance(other, Diagram) else NotImplemented

    def __str__(self) -> str:
        from causaldiagrams.diagram.printing import show

        return show(self)

    def __repr__(self) -> str:
        return f"<Diagram {self} : {show_type(self.dom)} -> {show_type(self.cod)}>"

    def _repr_svg_(self) -> str | None:
        from causaldiagrams.render.diagrams import draw_diagram
        from causaldiagrams.render.figure import notebook_svg

        return notebook_svg(lambda: draw_diagram(self))


def _as_type(wires: Iterable[str]) -> Type:
    """One name is one wire."""
    return (wires,) if isinstance(wires, str) else tuple(wires)


class Builder:
    """Makes a diagram box by box. It trusts its caller to join wires of the right types."""

    def __init__(self, dom: Iterable[str] = ()) -> None:
        self.dom = tuple(dom)
        self.inputs = range(len(self.dom))
        self.boxes: list[Generator] = []
        self.box_inputs: list[tuple[int, ...]] = []
        self.first_output: list[int] = []
        self.wire_types = list(self.dom)
        self.producer = [-1] * len(self.dom)

    def add(self, generator: Generator, inputs: Iterable[int]) -> range:
        """Add one box, and return its output wires."""
        first, count = len(self.wire_types), len(generator.cod)
        self.producer += [len(self.boxes)] * count
        self.wire_types += generator.cod
        self.boxes.append(generator)
        self.box_inputs.append(tuple(inputs))
        self.first_output.append(first)
        return range(first, first + count)

    def paste(self, diagram: Diagram, inputs: Iterable[int]) -> list[int]:
        """Add every box of `diagram`, and return its output wires."""
        here = list(inputs)
        for generator, wires in zip(diagram.boxes, diagram.box_inputs, strict=True):
            here += self.add(generator, [here[wire] for wire in wires])
        return [here[wire] for wire in diagram.outputs]

    def finish(self, outputs: Iterable[int]) -> Diagram:
        """The diagram with these outputs. It takes over the builder's lists, so add nothing afterwards."""
        diagram = Diagram()
        diagram.dom = self.dom
        diagram.boxes = self.boxes
        diagram.box_inputs = self.box_inputs
        diagram.first_output = self.first_output
        diagram.wire_types = self.wire_types
        diagram.producer = self.producer
        diagram.outputs = tuple(outputs)
        diagram.cod = tuple([self.wire_types[wire] for wire in diagram.outputs])
        return diagram
