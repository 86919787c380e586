"""Diagrams made of other diagrams, expanded only when their boxes are wanted.

This keeps a long chain of `>>` or of `let`s linear, and lets a diagram's size be refused before it is built.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.diagram.hypergraph import Builder, Diagram
from causaldiagrams.diagram.labels import Generator, Structure, Type, show_type

Part: TypeAlias = Generator | Structure | Diagram
Call: TypeAlias = tuple[Part, Sequence[int], int]  # a part, its input wires, and its first output wire

_EXPANDED = ("boxes", "box_inputs", "first_output", "wire_types", "producer", "outputs")


class Composite(Diagram):
    """Calls of parts, in order, on wires numbered below `wire_count`."""

    def __init__(
        self,
        dom: Type,
        cod: Type,
        calls: Sequence[Call],
        sources: Sequence[int],
        results: Sequence[int],
        wire_count: int,
    ) -> None:
        self.dom, self.cod = dom, cod
        self._calls, self._sources, self._results, self._wire_count = calls, sources, results, wire_count
        boxes, ends = 0, wire_count
        for part, inputs, _ in calls:
            if isinstance(part, Diagram):
                boxes += part.size[0]
                ends += part.size[1] + 1
            else:
                boxes += isinstance(part, Generator)
                ends += len(inputs)
        limits.require(boxes, limits.BOXES, "boxes in one diagram")
        limits.require(ends, limits.WIRES, "ends of wires in one diagram")
        self.size = boxes, ends

    def __getattr__(self, name: str) -> Any:
        if name not in _EXPANDED:
            raise AttributeError(name)
        expanded = self._expand(keep_structure=False)
        for field in _EXPANDED:
            setattr(self, field, getattr(expanded, field))
        return getattr(expanded, name)

    @cached_property
    def written(self) -> Diagram:
        return self._expand(keep_structure=True)

    def _enter(self, inputs: Sequence[int], first: int) -> tuple[Composite, Iterator[Call], list[int], int]:
        wires = [0] * self._wire_count
        for source, wire in zip(self._sources, inputs, strict=True):
            wires[source] = wire
        return self, iter(self._calls), wires, first

    def _expand(self, keep_structure: bool) -> Diagram:
        builder = Builder(self.dom)
        stack = [self._enter(builder.inputs, 0)]
        outputs: Sequence[int]
        while True:
            composite, calls, wires, returns_to = stack[-1]
            for part, local_inputs, first in calls:
                inputs = [wires[wire] for wire in local_inputs]
                if isinstance(part, Generator):
                    outputs = builder.add(part, inputs)
                elif isinstance(part, Composite):
                    stack.append(part._enter(inputs, first))
                    break
                elif isinstance(part, Diagram):
                    outputs = builder.paste(part.written if keep_structure else part, inputs)
                elif keep_structure:
                    outputs = builder.add(part.label(tuple(builder.wire_types[w] for w in inputs)), inputs)
                else:
                    outputs = [inputs[source] for source in part.value]
                wires[first : first + len(outputs)] = outputs
            else:
                stack.pop()
                outputs = [wires[wire] for wire in composite._results]
                if not stack:
                    return builder.finish(outputs)
                stack[-1][2][returns_to : returns_to + len(outputs)] = outputs


def compose(first: Diagram, second: Diagram) -> Diagram:
    if first.cod != second.dom:
        raise InputError(
            f"cannot compose: the first diagram gives `{show_type(first.cod)}`, "
            f"but the second takes `{show_type(second.dom)}`"
        )
    start, middle = len(first.dom), len(first.dom) + len(first.cod)
    end = middle + len(second.cod)
    calls: list[Call] = [(first, range(start), start), (second, range(start, middle), middle)]
    return Composite(first.dom, second.cod, calls, range(start), range(middle, end), end)


def tensor(left: Diagram, right: Diagram) -> Diagram:
    dom, cod = left.dom + right.dom, left.cod + right.cod
    split, start, end = len(left.dom), len(dom), len(dom) + len(cod)
    calls: list[Call] = [(left, range(split), start), (right, range(split, start), start + len(left.cod))]
    return Composite(dom, cod, calls, range(start), range(start, end), end)
