"""The diagram that users hold: composed with operators, printed as a term and drawn in a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from causaldiagrams import diagram as plain
from causaldiagrams.api.notebook import notebook_svg
from causaldiagrams.diagram import Generator, Type
from causaldiagrams.elaborate.scope import Scope


@dataclass(frozen=True, eq=False, repr=False)
class Diagram:
    """An immutable string diagram. `>>` composes, `@` tensors, and `==` and `hash` are modulo the laws.

    A type is a list of wires, or the name of one. `core` is the hypergraph, and `scope` has its styles.
    """

    core: plain.Diagram
    scope: Scope | None = None

    @staticmethod
    def of(generator: Generator) -> Diagram:
        """The diagram of one box."""
        return Diagram(plain.Diagram.of(generator))

    @staticmethod
    def identity(wires: Iterable[str] = ()) -> Diagram:
        return Diagram(plain.Diagram.identity(wires))

    @staticmethod
    def copy(wires: Iterable[str]) -> Diagram:
        return Diagram(plain.Diagram.copy(wires))

    @staticmethod
    def discard(wires: Iterable[str]) -> Diagram:
        return Diagram(plain.Diagram.discard(wires))

    @staticmethod
    def swap(left: Sequence[str], right: Sequence[str]) -> Diagram:
        return Diagram(plain.Diagram.swap(left, right))

    @property
    def dom(self) -> Type:
        return self.core.dom

    @property
    def cod(self) -> Type:
        return self.core.cod

    @property
    def normal(self) -> Diagram:
        """The normal form. Two diagrams are equal by the laws exactly if these are identical."""
        return Diagram(self.core.normal, self.scope)

    def __eq__(self, other: object) -> bool:
        return self.core == (other.core if isinstance(other, Diagram) else other)

    def __hash__(self) -> int:
        return hash(self.core)

    def __rshift__(self, other: Diagram) -> Diagram:
        if not isinstance(other, Diagram):
            return NotImplemented
        return Diagram(self.core >> other.core, self.scope or other.scope)

    def __matmul__(self, other: Diagram) -> Diagram:
        if not isinstance(other, Diagram):
            return NotImplemented
        return Diagram(self.core @ other.core, self.scope or other.scope)

    def __str__(self) -> str:
        return str(self.core)

    def __repr__(self) -> str:
        return repr(self.core)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """Boxes and wires are read from the hypergraph."""
            return getattr(object.__getattribute__(self, "core"), name)

    def _repr_svg_(self) -> str | None:
        from causaldiagrams.views.pictures import Illustrator

        return notebook_svg(lambda: Illustrator(self.scope or Scope()).diagram(self.core))
