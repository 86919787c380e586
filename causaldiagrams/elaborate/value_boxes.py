"""Boxes that have a value only in a model: queries, numbers, parameters and arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from causaldiagrams.causal.query import Item, Query
from causaldiagrams.diagram import Diagram, Generator, Kind, Type
from causaldiagrams.diagram.composite import Composite
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.elaborate.declared import DeclaredObject
    from causaldiagrams.elaborate.scope import Scope
    from causaldiagrams.instruments.instrument import Choice
    from causaldiagrams.models.model import Model


class Arithmetic(NamedTuple):
    syntax: s.Operation
    operands: Sequence[Diagram]


class Elsewhere(NamedTuple):
    """`(TERM in MODEL)`."""

    diagram: Diagram
    model: DeclaredObject


class Probing(NamedTuple):
    syntax: s.Probe
    choices: Callable[[Model], dict[str, Choice]]


Meaning: TypeAlias = (
    s.Number | s.Name | s.QueryTerm | Probing | Arithmetic | Elsewhere
)  # a name is a parameter


class ValueBox(Generator):
    """Its name is only for show: a generator, a number and a parameter may all be spelt alike."""

    meaning: Meaning
    identity: tuple[type, Query | str]  # shared only by boxes that mean the same

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ValueBox) and self.identity == other.identity

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.identity)


class ValueDiagram(Composite):
    """A diagram with a `ValueBox` in it."""


_serial = count(1)


def value_box(meaning: Meaning, dom: Type = (), cod: Type = ()) -> ValueBox:
    if isinstance(meaning, s.Number | s.Name):
        name = meaning.text
    elif isinstance(meaning, s.QueryTerm):
        from causaldiagrams.causal.notation import TEXT, show_query

        name = show_query(meaning.query, TEXT)
    else:
        name = f"value {next(_serial)}"
    box = ValueBox(name, dom, cod, Kind.FREE)
    box.meaning = meaning
    box.identity = type(meaning), meaning.query if isinstance(meaning, s.QueryTerm) else name
    return box


def query_box(asked: s.QueryTerm) -> ValueBox:
    def wires(items: Sequence[Item]) -> Type:
        return tuple(item.variable.name for item in items if item.outcomes is None)

    query = asked.query
    return value_box(asked, wires(query.conditions), () if query.mean else wires(query.targets))


def probe_box(probe: s.Probe, scope: Scope) -> ValueBox:
    """Observing gives a wire of the variable's type; an instrument, one of its branches."""
    from causaldiagrams.elaborate.modelling.declare import declare_loci

    wires = [
        locus.variable.text if choice.how == "observe" else f"{locus.variable.text} : {choice.name.text}"
        for locus in probe.loci
        for choice in locus.choices[:1]
        if choice.how != "do"
    ]
    return value_box(Probing(probe, declare_loci(probe.loci, scope)), (), tuple(wires))


def only_box(diagram: Diagram) -> Generator | None:
    """The box that `diagram` consists of, if it is no more than that."""
    if len(diagram.boxes) == 1 and diagram == Diagram.of(diagram.boxes[0]):
        return diagram.boxes[0]
    return None
