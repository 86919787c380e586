"""The labels of boxes."""

from __future__ import annotations

from enum import Enum, IntEnum
from typing import NamedTuple, TypeAlias

Type: TypeAlias = tuple[str, ...]  # a name for each wire


class Kind(IntEnum):
    """The laws that a box obeys. Each kind has those of the kinds before it."""

    FREE = 0
    STOCHASTIC = 1  # f ; discard = discard
    DETERMINISTIC = 2  # f ; copy = copy ; f * f


class Generator(NamedTuple):
    """A box's label. A mechanism is named for its variable, takes its parents, and names its DAG."""

    name: str
    dom: Type
    cod: Type
    kind: Kind = Kind.FREE
    dag: str = ""


class Structure(Enum):
    """The structural maps. They are boxes only in `Diagram.written`, which exists to be drawn."""

    COPY = (0, 0)
    DISCARD = ()
    SWAP = (1, 0)

    def label(self, dom: Type) -> Generator:
        cod = tuple(dom[source] for source in self.value)
        return Generator(self.name, dom, cod, Kind.DETERMINISTIC, _NO_DAG)

    @staticmethod
    def of(label: Generator) -> Structure | None:
        """The structural map that `label` stands for, if any."""
        return Structure[label.name] if label.dag == _NO_DAG else None


_NO_DAG = "\n"  # no name holds a line break


def show_type(wires: Type) -> str:
    """A type for a message. A very wide one is cut short."""
    if len(wires) > 12:
        return " * ".join(wires[:8]) + f" * ... ({len(wires):,} wires)"
    return " * ".join(wires) or "()"
