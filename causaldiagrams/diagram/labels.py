"""The labels of boxes: a tagged union, with one small frozen class for each sort of box.

A new sort is a subclass of `Label` whose constructor passes on whatever tells two of its boxes apart.
"""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum, IntEnum
from typing import NamedTuple, Self, TypeAlias

from causaldiagrams.base.numerals import usual_spelling

Type: TypeAlias = tuple[str, ...]  # a name for each wire


class Kind(IntEnum):
    """The laws that a box obeys. Each kind has those of the kinds before it."""

    FREE = 0
    STOCHASTIC = 1  # f ; discard = discard
    DETERMINISTIC = 2  # f ; copy = copy ; f * f


class Label(NamedTuple):
    """What every box has. Make one through a subclass.

    All sorts share this one layout, so labels hash, compare and sort at the speed of tuples, and the tag
    keeps sorts apart. The meanings of one sort must have an order that is the same on every run.
    """

    name: str
    dom: Type
    cod: Type
    kind: Kind
    sort: str  # the tag
    meaning: Hashable  # what else tells two boxes of this sort apart

    def __reduce__(self) -> tuple[object, ...]:
        return tuple.__new__, (type(self), tuple(self))


class Generator(Label):
    """A box that a theory declares."""

    __slots__ = ()

    def __new__(cls, name: str, dom: Type, cod: Type, kind: Kind = Kind.FREE) -> Self:
        return cls._make((name, tuple(dom), tuple(cod), kind, "generator", ()))

    def __repr__(self) -> str:
        return f"Generator({self.name!r}, {self.dom}, {self.cod}, Kind.{self.kind.name})"


class Mechanism(Label):
    """The box that gives a variable of a DAG from its parents."""

    __slots__ = ()
    meaning: str

    def __new__(cls, variable: str, parents: Type, kind: Kind, dag: str) -> Self:
        return cls._make((variable, parents, (variable,), kind, "mechanism", dag))

    @property
    def dag(self) -> str:
        return self.meaning


class OutcomeState(Label):
    """The deterministic state for one outcome of a variable, as in `P(Y | S = yes)`."""

    __slots__ = ()

    def __new__(cls, variable: str, outcome: str) -> Self:
        return cls._make((usual_spelling(outcome), (), (variable,), Kind.DETERMINISTIC, "outcome", ()))


class Local(Label):
    """A box that a computation makes for its own use, such as a part of a program or of an estimate.

    No file can name it. `owner` says what made it, and keeps it apart from the local boxes of all else.
    """

    __slots__ = ()

    def __new__(cls, name: str, dom: Type, cod: Type, kind: Kind, owner: tuple[str, ...]) -> Self:
        return cls._make((name, dom, cod, kind, "local", owner))


class BoundVariable(Label):
    """A generator that a postulate ranges over. It is known only by its place among them."""

    __slots__ = ()

    def __new__(cls, number: int, dom: Type, cod: Type, kind: Kind) -> Self:
        return cls._make((str(number), dom, cod, kind, "bound", ()))


class Structure(Enum):
    """The structural maps. Each value lists the input that each output is."""

    COPY = (0, 0)
    DISCARD = ()
    SWAP = (1, 0)


class StructuralMap(Label):
    """A copy, discard or swap. It is a box only in `Diagram.written`, which exists to be drawn."""

    __slots__ = ()
    meaning: tuple[int, ...]

    def __new__(cls, structure: Structure, dom: Type) -> Self:
        cod = tuple(dom[source] for source in structure.value)
        return cls._make((structure.name.lower(), dom, cod, Kind.DETERMINISTIC, "structure", structure.value))

    @property
    def structure(self) -> Structure:
        return Structure(self.meaning)


def dag_of(label: Label) -> str:
    """The name of a mechanism's DAG. It is empty for any other box."""
    return label.dag if isinstance(label, Mechanism) else ""


def show_type(wires: Type) -> str:
    """A type for a message. A very wide one is cut short."""
    if len(wires) > 12:
        return " * ".join(wires[:8]) + f" * ... ({len(wires):,} wires)"
    return " * ".join(wires) or "()"


def show_arrow(dom: Type, cod: Type) -> str:
    return f"{show_type(dom)} -> {show_type(cod)}"
