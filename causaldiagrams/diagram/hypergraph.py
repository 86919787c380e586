"""The data of a diagram: an acyclic hypergraph in which each wire has one producer and any number of uses.

A wire used twice is copied and one never used is discarded, so symmetry and the comonoid laws hold by
construction (Fritz and Liang, "Free gs-monoidal categories and free Markov categories").
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from causaldiagrams.diagram.labels import Label, Type

T = TypeVar("T")
Graph = TypeVar("Graph", bound="Hypergraph")


@dataclass(frozen=True, eq=False, repr=False)
class Hypergraph:
    """Boxes are numbered in a topological order.

    Wires `0 .. len(dom) - 1` are the inputs, and the outputs of each box follow in turn.
    """

    dom: Type
    cod: Type
    boxes: tuple[Label, ...]
    box_inputs: tuple[tuple[int, ...], ...]
    first_output: tuple[int, ...]  # of each box
    wire_types: Type
    producer: tuple[int, ...]  # of each wire: a box, or -1 for an input
    outputs: tuple[int, ...]

    def box_outputs(self, box: int) -> range:
        first = self.first_output[box]
        return range(first, first + len(self.boxes[box].cod))

    def fold(self, inputs: Iterable[T], box: Callable[[Label, list[T]], Iterable[T]]) -> list[T]:
        """Interpret the diagram: what its outputs carry, if its inputs carry `inputs`.

        `box` is called for each box in order, with what its inputs carry, and gives what its outputs do.
        """
        carried = self.fold_wires(inputs, box)
        return [carried[wire] for wire in self.outputs]

    def fold_wires(self, inputs: Iterable[T], box: Callable[[Label, list[T]], Iterable[T]]) -> list[T]:
        """Like `fold`, but gives what every wire carries."""
        carried = list(inputs)
        for label, wires in zip(self.boxes, self.box_inputs, strict=True):
            carried += box(label, [carried[wire] for wire in wires])
        return carried


class HypergraphBuilder:
    """Makes a hypergraph box by box. It trusts its caller to join wires of the right types."""

    def __init__(self, dom: Iterable[str] = ()) -> None:
        self.dom = tuple(dom)
        self.inputs = range(len(self.dom))
        self.boxes: list[Label] = []
        self.box_inputs: list[tuple[int, ...]] = []
        self.first_output: list[int] = []
        self.wire_types = list(self.dom)
        self.producer = [-1] * len(self.dom)

    def add(self, label: Label, inputs: Iterable[int]) -> range:
        """Add one box, and return its output wires."""
        first, count = len(self.wire_types), len(label.cod)
        self.producer += [len(self.boxes)] * count
        self.wire_types += label.cod
        self.boxes.append(label)
        self.box_inputs.append(tuple(inputs))
        self.first_output.append(first)
        return range(first, first + count)

    def paste(self, graph: Hypergraph, inputs: Iterable[int]) -> list[int]:
        """Add every box of `graph`, and return its output wires."""
        wires, arity, first, count = list(inputs), len(graph.dom), len(self.wire_types), len(self.boxes)
        self.wire_types += graph.wire_types[arity:]
        wires += range(first, len(self.wire_types))
        self.producer += [box + count for box in graph.producer[arity:]]
        self.boxes += graph.boxes
        self.box_inputs += [tuple(map(wires.__getitem__, ports)) for ports in graph.box_inputs]
        self.first_output += [wire + first - arity for wire in graph.first_output]
        return [wires[wire] for wire in graph.outputs]

    def hypergraph(self, outputs: Iterable[int]) -> Hypergraph:
        """The boxes so far, with these outputs."""
        return self._finished(Hypergraph, outputs)

    def _finished(self, sort: type[Graph], outputs: Iterable[int]) -> Graph:
        """A frozen class's constructor sets one field at a time, which is slow for the many small graphs."""
        made, ends, wire_types = object.__new__(sort), tuple(outputs), tuple(self.wire_types)
        vars(made).update(
            dom=self.dom,
            cod=tuple([wire_types[wire] for wire in ends]),
            boxes=tuple(self.boxes),
            box_inputs=tuple(self.box_inputs),
            first_output=tuple(self.first_output),
            wire_types=wire_types,
            producer=tuple(self.producer),
            outputs=ends,
        )
        return made
