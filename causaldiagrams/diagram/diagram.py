"""String diagrams as frozen values, which compose in constant time and are equal modulo the laws.

>>> from causaldiagrams import Generator, Kind
>>> f = Diagram.of(Generator("f", ("X",), ("Y",), Kind.DETERMINISTIC))
>>> f >> Diagram.copy(["Y"]) == Diagram.copy(["X"]) >> f @ f
True
>>> f >> Diagram.discard(["Y"]) == Diagram.discard(["X"])
True
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import FrozenInstanceError
from functools import cached_property
from operator import attrgetter
from typing import TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.diagram.conditionals import Conditional
from causaldiagrams.diagram.hypergraph import Hypergraph, HypergraphBuilder
from causaldiagrams.diagram.labels import Label, StructuralMap, Structure, Type, show_arrow, show_type
from causaldiagrams.diagram.normal_form import normalise
from causaldiagrams.diagram.printing import show

_fields_of = attrgetter(*Hypergraph.__dataclass_fields__)


class Diagram(Hypergraph):
    """An immutable string diagram. `>>` composes, `@` tensors, and `==` and `hash` are modulo the laws."""

    is_normal = False  # known to be its own normal form

    def __init__(self, graph: Hypergraph, written: Diagram | None = None) -> None:
        vars(self).update(zip(Hypergraph.__dataclass_fields__, _fields_of(graph), strict=True))
        if written is not None:
            object.__setattr__(self, "written", written)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"a diagram is frozen, so `{name}` cannot be set")

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError(f"a diagram is frozen, so `{name}` cannot be deleted")

    @staticmethod
    def of(label: Label) -> Diagram:
        """The diagram of one box."""
        builder = Builder(label.dom)
        return builder.finish(builder.add(label, builder.inputs))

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

    def given(self, count: int) -> Diagram:
        """For `A -> X * Y`, where `X` is the first `count` outputs: the conditional, `A * X -> Y`."""
        if not count:
            return self
        if count == len(self.cod):
            return Diagram.discard(self.dom + self.cod)
        return Diagram.of(Conditional(self.normal, count))

    @cached_property
    def written(self) -> Diagram:
        """The same boxes in the same order, among a `StructuralMap` for each structural map typed."""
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
        graph, image = normalise(self)
        normal = Diagram(graph)
        vars(normal)["is_normal"] = True
        return normal, image

    @property
    def normal(self) -> Diagram:
        """The normal form. Two diagrams are equal by the laws exactly if these are identical."""
        return self.normalised[0]

    @cached_property
    def key(self) -> tuple[Type, tuple[Label, ...], tuple[tuple[int, ...], ...], tuple[int, ...]]:
        """The whole normal form, as a value that can be hashed and sorted."""
        normal = self.normal
        return normal.dom, normal.boxes, normal.box_inputs, normal.outputs

    def __eq__(self, other: object) -> bool:
        return self.key == other.key if isinstance(other, Diagram) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.key)

    def __rshift__(self, other: Diagram) -> Diagram:
        if not isinstance(other, Diagram):
            return NotImplemented
        if self.cod != other.dom:
            raise InputError(
                f"cannot compose: the first diagram gives `{show_type(self.cod)}`, "
                f"but the second takes `{show_type(other.dom)}`"
            )
        start, middle = len(self.dom), len(self.dom) + len(self.cod)
        end = middle + len(other.cod)
        calls: list[Call] = [(self, range(start), start), (other, range(start, middle), middle)]
        return Composite(self.dom, other.cod, calls, range(start), range(middle, end), end)

    def __matmul__(self, other: Diagram) -> Diagram:
        if not isinstance(other, Diagram):
            return NotImplemented
        dom, cod = self.dom + other.dom, self.cod + other.cod
        split, start, end = len(self.dom), len(dom), len(dom) + len(cod)
        calls: list[Call] = [(self, range(split), start), (other, range(split, start), start + len(self.cod))]
        return Composite(dom, cod, calls, range(start), range(start, end), end)

    def __str__(self) -> str:
        return show(self)

    def __repr__(self) -> str:
        return f"<Diagram {self} : {show_arrow(self.dom, self.cod)}>"


def joint_of(label: Conditional) -> Diagram:
    """The diagram of which this is a conditional."""
    return label.joint if isinstance(label.joint, Diagram) else Diagram(label.joint)


def _as_type(wires: Iterable[str]) -> Type:
    """One name is one wire."""
    return (wires,) if isinstance(wires, str) else tuple(wires)


class Builder(HypergraphBuilder):
    """Makes a diagram box by box. It trusts its caller to join wires of the right types."""

    def finish(self, outputs: Iterable[int]) -> Diagram:
        """The boxes so far, with these outputs."""
        return self._finished(Diagram, outputs)


Part: TypeAlias = Label | Structure | Diagram
Call: TypeAlias = tuple[Part, Sequence[int], int]  # a part, its input wires, and its first output wire


class Composite(Diagram):
    """Calls of parts, in order, on wires numbered below `wire_count`, expanded only when boxes are wanted.

    This keeps a long chain of `>>` or of `let`s linear, and lets a size be refused before anything is built.
    """

    _calls: Sequence[Call]
    _sources: Sequence[int]
    _results: Sequence[int]
    _wire_count: int

    def __init__(
        self,
        dom: Type,
        cod: Type,
        calls: Sequence[Call],
        sources: Sequence[int],
        results: Sequence[int],
        wire_count: int,
    ) -> None:
        boxes, ends = 0, wire_count
        for part, inputs, _ in calls:
            if isinstance(part, Diagram):
                boxes += part.size[0]
                ends += part.size[1] + 1
            else:
                boxes += isinstance(part, Label)
                ends += len(inputs)
        limits.require(boxes, limits.BOXES, "boxes in one diagram")
        limits.require(ends, limits.WIRES, "ends of wires in one diagram")
        vars(self).update(dom=dom, cod=cod, size=(boxes, ends), _calls=tuple(calls), _wire_count=wire_count)
        vars(self).update(_sources=sources, _results=results)

    def __getattr__(self, name: str) -> object:
        if name not in Hypergraph.__dataclass_fields__:
            raise AttributeError(name)
        vars(self).update(vars(self._expand(keep_structure=False)))
        return vars(self)[name]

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
                if isinstance(part, Label):
                    outputs = builder.add(part, inputs)
                elif isinstance(part, Composite):
                    stack.append(part._enter(inputs, first))
                    break
                elif isinstance(part, Diagram):
                    outputs = builder.paste(part.written if keep_structure else part, inputs)
                elif keep_structure:
                    dom = tuple(builder.wire_types[wire] for wire in inputs)
                    outputs = builder.add(StructuralMap(part, dom), inputs)
                else:
                    outputs = [inputs[source] for source in part.value]
                wires[first : first + len(outputs)] = outputs
            else:
                stack.pop()
                outputs = [wires[wire] for wire in composite._results]
                if not stack:
                    return builder.finish(outputs)
                stack[-1][2][returns_to : returns_to + len(outputs)] = outputs


def only_box(diagram: Diagram) -> Label | None:
    """The box that `diagram` consists of, if it is no more than that."""
    is_one_box = diagram.size[0] == 1 and diagram == Diagram.of(diagram.boxes[0])
    return diagram.boxes[0] if is_one_box else None
