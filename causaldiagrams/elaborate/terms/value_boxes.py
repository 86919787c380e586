"""Boxes that have a value only in a model: queries, numbers, parameters and arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Self, TypeAlias

from causaldiagrams.base.errors import Place
from causaldiagrams.causal.query import Item, Query
from causaldiagrams.diagram import Composite, Diagram, Kind, Label, Type
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.elaborate.declared import Declared
    from causaldiagrams.elaborate.scope import Scope
    from causaldiagrams.instruments.instrument import Choice
    from causaldiagrams.models.model import Model


class _Typed:
    """Where a value was typed: for errors, and to order those that are spelt alike but differ."""

    place: Place

    def __lt__(self, other: _Typed) -> bool:
        return (self.place.line, self.place.column) < (other.place.line, other.place.column)

    def __repr__(self) -> str:
        """The same on every run, since conditionals are ordered by it."""
        return f"{type(self).__name__}({vars(self)})"


class _Spelt(_Typed):
    """A value that is the same wherever it is typed."""

    def __init__(self, place: Place, spelling: Hashable) -> None:
        self.place, self._spelling = place, spelling

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._spelling == other._spelling

    def __hash__(self) -> int:
        return hash(self._spelling)


class Numeral(_Spelt):
    def __init__(self, place: Place, text: str) -> None:
        super().__init__(place, text)
        self.text = text


class Parameter(_Spelt):
    def __init__(self, place: Place, text: str) -> None:
        super().__init__(place, text)
        self.text = text


class QueryValue(_Spelt):
    def __init__(self, place: Place, query: Query) -> None:
        super().__init__(place, query)
        self.query = query


# Each of the next three equals only itself, since to compare what they hold would recurse on their depth.


class Arithmetic(_Typed):
    def __init__(self, place: Place, operator: str, operands: tuple[Diagram, ...]) -> None:
        self.place, self.operator, self.operands = place, operator, operands


class TermInModel(_Typed):
    """`(TERM in MODEL)`."""

    def __init__(self, place: Place, diagram: Diagram, model: Declared[Model]) -> None:
        self.place, self.diagram, self.model = place, diagram, model


class Probing(_Typed):
    def __init__(
        self, place: Place, loci: tuple[str, ...], choices: Callable[[Model], dict[str, Choice]]
    ) -> None:
        self.place, self.loci, self.choices = place, loci, choices


Meaning: TypeAlias = Numeral | Parameter | QueryValue | Arithmetic | TermInModel | Probing


class ValueBox(Label):
    """Its sort is that of its meaning, for a number, a parameter and a query may all be spelt alike."""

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
