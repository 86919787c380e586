"""The outcomes of a model's types, as listed and as looked up."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place, placed
from causaldiagrams.base.names import quote
from causaldiagrams.base.numerals import as_number
from causaldiagrams.diagram import Type
from causaldiagrams.models.outcomes import UNLISTED, find_outcome
from causaldiagrams.models.value import Axis, show_position
from causaldiagrams.syntax import tree as s


def labels_of(outcomes: s.Names | s.Number) -> tuple[str, ...]:
    """What `{a, b}` or `3` stands for."""
    if isinstance(outcomes, s.Number):
        if outcomes.value.denominator != 1:
            raise InputError("a number of outcomes is a whole number", outcomes.place)
        with placed(outcomes.place):
            limits.require(int(outcomes.value), limits.OUTCOMES, "outcomes of one type")
        return tuple(map(str, range(int(outcomes.value))))
    seen: set[object] = set()
    for name in outcomes:
        number = None if name.quoted else as_number(name.text)
        if name.text in seen or number in seen:
            raise InputError(f"the outcome `{name.text}` is listed twice", name.place)
        if is_wildcard(name):
            raise InputError("`_` matches any outcome, so as an outcome it needs backticks", name.place)
        seen.update([name.text] if number is None else [name.text, number])
    return tuple(name.text for name in outcomes)


def is_wildcard(name: s.Name) -> bool:
    return name.text == "_" and not name.quoted


class OutcomeIndex:
    """Finds the outcomes that are written for some types, and places an error at the one at fault."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        self.labels = labels
        self._positions: dict[str, dict[str, int]] = {}

    def count(self, wires: Type) -> int:
        return prod(len(self.labels[wire]) for wire in wires)

    def position(self, wire: str, name: s.Name) -> int:
        if wire not in self._positions:
            self._positions[wire] = {label: index for index, label in enumerate(self.labels[wire])}
        if name.text in self._positions[wire]:
            return self._positions[wire][name.text]
        try:
            return find_outcome(wire, self.labels[wire], name.text)
        except InputError as error:
            if self.labels[wire] is UNLISTED:
                error.hint = f"the outcomes of `{wire}` are not listed, so they are false and true"
            raise error.at(name.place) from None

    def show(self, wires: Type, position: int) -> str:
        return show_position([Axis(wire, tuple(self.labels[wire])) for wire in wires], position)

    def require_order(self, wires: Type, place: Place) -> None:
        for wire in wires:
            if self.labels[wire] is UNLISTED:
                raise InputError(
                    f"the outcomes of `{wire}` are not listed, so it takes no weights by position",
                    place,
                    f"list them in order, as in `{quote(wire)} : {{false, true}}`",
                )
