"""Boxes that have a value only in a model: queries, numbers, parameters and arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Generic, Self, TypeAlias, TypeVar

from causaldiagrams.base.errors import Place
from causaldiagrams.causal.query import Item, Query
from causaldiagrams.diagram import Composite, Diagram, Kind, Label, Type
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.elaborate.declared import Declared
    from causaldiagrams.elaborate.scope import Scope
    from causaldiagrams.instruments.instrument import Choice
    from causaldiagrams.models.model import Model


T = TypeVar("T", bound=Hashable)


class _Meaning:
    """What a value box stands for. Its `place` is for errors, and orders boxes that are otherwise alike."""

    place: Place

    def __lt__(self, other: _Meaning) -> bool:
        return (self.place.line, self.place.column) < (other.place.line, other.place.column)

    def __repr__(self) -> str:
        """The same on every run, since conditionals are ordered by it."""
        return f"{type(self).__name__}({vars(self)})"


class _Literal(_Meaning, Generic[T]):
    """A meaning that is the same wherever it is typed."""

    def __init__(self, place: Place, written: T) -> None:
        self.place, self.written = place, written

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.written == other.written

    def __hash__(self) -> int:
        return hash(self.written)


class Numeral(_Literal[str]):
    pass


class Parameter(_Literal[str]):
    pass


class QueryValue(_Literal[Query]):
    @property
    def query(self) -> Query:
        return self.written


# Each of the next three equals only itself, since to compare what they hold would recurse on their depth.


class Arithmetic(_Meaning):
    def __init__(self, place: Place, operator: str, operands: tuple[Diagram, ...]) -> None:
        self.place, self.operator, self.operands = place, operator, operands


class TermInModel(_Meaning):
    """`(TERM in MODEL)`."""

    def __init__(self, place: Place, diagram: Diagram, model: Declared[Model]) -> None:
        self.place, self.diagram, self.model = place, diagram, model


class Probing(_Meaning):
    def __init__(
        self, place: Place, loci: tuple[str, ...], choices: Callable[[Model], dict[str, Choice]]
    ) -> None:
        self.place, self.loci, self.choices = place, loci, choices


Meaning: TypeAlias = Numeral | Parameter | QueryValue | Arithmetic | TermInModel | Probing


class ValueBox(Label):
    """Its sort is the class of its meaning, so that a number and a parameter that are spelt alike differ."""

    __slots__ = ()
    meaning: Meaning

    def __new__(cls, name: str, dom: Type, cod: Type, meaning: Meaning) -> Self:
        return cls._make((name, dom, cod, Kind.FREE, type(meaning).__name__, meaning))


class ValueDiagram(Composite):
    """A diagram with a `ValueBox` in it."""


def number_box(number: s.Number) -> ValueBox:
    return ValueBox(number.text, (), (), Numeral(number.place, number.text))


def parameter_box(name: s.Name) -> ValueBox:
    return ValueBox(name.text, (), (), Parameter(name.place, name.text))


def query_box(asked: s.QueryTerm) -> ValueBox:
    from causaldiagrams.causal.formulas.notation import TEXT, show_query

    def wires(items: Sequence[Item]) -> Type:
        return tuple(item.variable.name for item in items if item.outcomes is None)

    query = asked.query
    dom, cod = wires(query.conditions), () if query.mean else wires(query.targets)
    return ValueBox(show_query(query, TEXT), dom, cod, QueryValue(asked.place, query))


def probe_box(probe: s.Probe, scope: Scope) -> ValueBox:
    """Observing gives a wire of the variable's type; an instrument, one of its branches."""
    from causaldiagrams.elaborate.modelling.declare import declare_loci

    wires = [
        locus.variable.text if choice.how == "observe" else f"{locus.variable.text} : {choice.name.text}"
        for locus in probe.loci
        for choice in locus.choices[:1]
        if choice.how != "do"
    ]
    loci = tuple(locus.variable.text for locus in probe.loci)
    return ValueBox("probe", (), tuple(wires), Probing(probe.place, loci, declare_loci(probe.loci, scope)))


def boxes_in(diagrams: Sequence[Diagram], in_other_models: bool) -> Iterator[Label]:
    """Each box once, with those inside arithmetic and, if `in_other_models`, inside `(TERM in MODEL)`."""
    pending, seen = list(diagrams), set()
    while pending:
        for box in pending.pop().boxes:
            if box in seen:
                continue
            seen.add(box)
            yield box
            meaning = box.meaning if isinstance(box, ValueBox) else None
            if isinstance(meaning, Arithmetic):
                pending += meaning.operands
            elif isinstance(meaning, TermInModel) and in_other_models:
                pending.append(meaning.diagram)
