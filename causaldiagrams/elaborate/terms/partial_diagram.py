"""A diagram under construction, some of whose wires' types are still to be inferred.

Types are inferred by first-order unification, in its simplest case: a wire's type is a name or a variable.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.errors import Place
from causaldiagrams.diagram import Composite, Diagram, Label, Structure, show_type
from causaldiagrams.diagram.diagram import Call
from causaldiagrams.diagram.shorthand import Named, written_as


class TypeVariable:
    """The unknown type of the wire on which a bare `id`, `copy`, `discard` or `swap` acts."""

    __slots__ = ("known", "place")

    def __init__(self, place: Place) -> None:
        self.place = place
        self.known: WireType | None = None


WireType: TypeAlias = str | TypeVariable


def resolved(wire_type: WireType) -> WireType:
    while isinstance(wire_type, TypeVariable) and wire_type.known is not None:
        wire_type = wire_type.known
    return wire_type


def unify(first: WireType, second: WireType) -> bool:
    """Make two types equal by binding a variable. False if they are different names."""
    first, second = resolved(first), resolved(second)
    if first == second:
        return True
    if isinstance(second, TypeVariable):
        second.known = first
    elif isinstance(first, TypeVariable):
        first.known = second
    else:
        return False
    return True


def fresh_copies(types: Iterable[WireType]) -> list[WireType]:
    """The types, with a new variable for each that is still open."""
    fresh: dict[TypeVariable, TypeVariable] = {}
    return [
        known if isinstance(known, str) else fresh.setdefault(known, TypeVariable(known.place))
        for known in map(resolved, types)
    ]


def show_wires(types: Iterable[WireType]) -> str:
    return show_type(tuple(known if isinstance(known := resolved(t), str) else "_" for t in types))


class PartialDiagram:
    """The parts added so far, and the type of each wire. Wires are numbered in the order of their making."""

    def __init__(self) -> None:
        self.types: list[WireType] = []
        self.calls: list[Call] = []
        self.inputs: list[int] = []
        self.outputs: list[int] = []
        self.has_values = False
        self.written: Named | None = None  # for pictures

    def dom(self) -> list[WireType]:
        return [self.types[wire] for wire in self.inputs]

    def cod(self) -> list[WireType]:
        return [self.types[wire] for wire in self.outputs]

    def show_type(self) -> str:
        return f"{show_wires(self.dom())} -> {show_wires(self.cod())}"

    def add(self, part: Label | Diagram, supply: WireSupply) -> range:
        inputs = supply.take(part.dom)
        first = len(self.types)
        self.calls.append((part, inputs, first))
        self.types += part.cod
        if len(self.types) > limits.WIRES:
            limits.require(len(self.types), limits.WIRES, "ends of wires in one diagram")
        return range(first, len(self.types))

    def paste(self, other: PartialDiagram, supply: WireSupply) -> list[int]:
        """One use of a term that is read already. The types that it leaves open are open afresh."""
        self.has_values |= other.has_values
        if other.calls and (whole := other._as_one_part) is not None:
            return list(self.add(whole, supply))
        types, first = fresh_copies(other.types), len(self.types)
        limits.require(first + len(types), limits.WIRES, "ends of wires in one diagram")
        here = dict(zip(other.inputs, supply.take([types[wire] for wire in other.inputs]), strict=True))
        for wire, wire_type in enumerate(types):
            if wire not in here:
                here[wire] = len(self.types)
                self.types.append(wire_type)
        for part, inputs, start in other.calls:
            self.calls.append((part, [here[wire] for wire in inputs], here.get(start, first)))
        return [here[wire] for wire in other.outputs]

    @cached_property
    def _as_one_part(self) -> Diagram | None:
        """The whole as one diagram, which its uses share in place of copies. None while a type is open."""
        dom, cod = (
            [t for t in map(resolved, side) if isinstance(t, str)] for side in (self.dom(), self.cod())
        )
        if (len(dom), len(cod)) != (len(self.inputs), len(self.outputs)):
            return None
        whole = Composite(tuple(dom), tuple(cod), self.calls, self.inputs, self.outputs, len(self.types))
        return written_as(whole, self.written)

    def add_structure(self, part: Structure, inputs: Sequence[int]) -> range:
        first = len(self.types)
        self.calls.append((part, inputs, first))
        self.types += [self.types[inputs[source]] for source in part.value]
        return range(first, len(self.types))


class WireSupply:
    """The wires on offer to a term, which takes them from the left.

    Taking more than there are makes new ones. For the outermost supply these are the diagram's inputs. For
    any other they are an error, which is reported once the term has shown all that it wants.
    """

    __slots__ = ("partial", "offered", "taken", "wires", "wrong")

    def __init__(self, partial: PartialDiagram, wires: list[int]) -> None:
        self.partial = partial
        self.wires = wires
        self.offered = len(wires)
        self.taken = 0
        self.wrong: dict[int, WireType] = {}  # the types wanted at the positions that have others

    def take(self, wanted: Sequence[WireType]) -> list[int]:
        start, end = self.taken, self.taken + len(wanted)
        if end > len(self.wires):
            self._extend(wanted[len(self.wires) - start :])
        self.taken = end
        wires, types = self.wires[start:end], self.partial.types
        for position, wire in enumerate(wires):
            if types[wire] != wanted[position] and not unify(types[wire], wanted[position]):
                self.wrong[start + position] = wanted[position]
        return wires

    def take_any(self, count: int, place: Place) -> list[int]:
        start = self.taken
        self.taken += count
        if self.taken > len(self.wires):
            self._extend([TypeVariable(place) for _ in range(self.taken - len(self.wires))])
        return self.wires[start : self.taken]

    def fits(self) -> bool:
        """Whether the term took exactly the wires on offer, each with the type that it wanted."""
        return self.taken == self.offered and not self.wrong

    def show_offered(self) -> str:
        return show_wires(self.partial.types[wire] for wire in self.wires[: self.offered])

    def show_wanted(self) -> str:
        types = self.partial.types
        return show_wires(self.wrong.get(i) or types[wire] for i, wire in enumerate(self.wires[: self.taken]))

    def _extend(self, wire_types: Sequence[WireType]) -> None:
        types = self.partial.types
        limits.require(len(types) + len(wire_types), limits.WIRES, "ends of wires in one diagram")
        self.wires += range(len(types), len(types) + len(wire_types))
        types += wire_types
