"""What a counterfactual asks of each mechanism: its responses to some values of its parents.

The chance of a counterfactual is a sum of products, with a factor for the responses of each district. See
Correa, Lee and Bareinboim, "Nested counterfactual identification from arbitrary surrogate experiments".
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from copy import copy
from fractions import Fraction
from itertools import product
from typing import NamedTuple, TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.numerals import as_number
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query
from causaldiagrams.causal.worlds import parallel_worlds

Spelling: TypeAlias = Callable[[str, str], str]  # from a variable and an outcome as typed, its one spelling

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NEARBY = -Fraction(1, 10**30), 0, Fraction(1, 10**30)


class Unknown(NamedTuple):
    """An outcome that the query leaves open: that of a wire among the conditions, or of a response."""

    number: int
    is_given: bool


Outcome: TypeAlias = str | Unknown


class Response(NamedTuple):
    """A variable when its parents have these outcomes. One that is set has its own outcome for an input."""

    name: str
    inputs: tuple[Outcome, ...]
    is_set: bool = False


class WiredItem(NamedTuple):
    """An item of a query, with its outcomes spelt one way, and its wire in the parallel worlds."""

    item: Item
    wire: int
    is_target: bool

    @property
    def is_wire(self) -> bool:
        return self.item.outcomes is None

    def at(self, *outcomes: str) -> WiredItem:
        return self._replace(item=Item(self.item.variable, outcomes))

    def opposite(self) -> WiredItem:
        return self._replace(item=self.item._replace(negated=not self.item.negated))


class Counterfactual:
    """A query's entries, and the worlds that they are about."""

    def __init__(self, dag: Dag, query: Query, spelling: Spelling) -> None:
        first: dict[Hashable, str] = {}

        def canonical(name: str, outcome: str) -> str:
            number = as_number(outcome := spelling(name, outcome))
            return first.setdefault((name, outcome if number is None else number), outcome)

        items = query.targets + query.conditions
        self.dag, (self.diagram, self.constants) = dag, parallel_worlds(dag, items, canonical)
        self.entries = []
        for at, (item, wire) in enumerate(zip(items, self.diagram.outputs, strict=True)):
            outcomes = item.outcomes and tuple({canonical(item.variable.name, o): 0 for o in item.outcomes})
            self.entries.append(WiredItem(item._replace(outcomes=outcomes), wire, at < len(query.targets)))
        self.wires_of: dict[str, list[int]] = {}
        for wire, name in enumerate(self.diagram.wire_types):
            self.wires_of.setdefault(name, []).append(wire)
        self.box_of = {self.diagram.first_output[box]: box for box in range(len(self.diagram.boxes))}
        self.numbers: dict[Response, int] = {}

    def is_possible(self, entries: Sequence[WiredItem]) -> bool:
        """Whether some model gives these a chance. A variable may have outcomes that are not named."""
        if not Responses(self, entries).is_consistent:
            return False
        cases = product(*[[*map(entry.at, _listed(entry.item))] or [entry] for entry in entries])
        for count, case in enumerate(cases, 1):
            limits.require(
                count, limits.COUNTERFACTUAL_CASES, "or more cases of the sets in a counterfactual"
            )
            if Responses(self, case).is_consistent:
                return True
        return False


class Responses:
    """Those that some entries need. Two worlds share one wherever the entries make its inputs equal."""

    def __init__(
        self, worlds: Counterfactual, entries: Sequence[WiredItem], assumed: Sequence[WiredItem] = ()
    ) -> None:
        self.worlds, self.entries = worlds, entries
        self.is_consistent = True
        self.on_wire: dict[int, Response] = {}
        self.outcome: dict[Response, Outcome] = {}
        self.about: dict[Response, list[WiredItem]] = {}
        by_name: dict[str, list[WiredItem]] = {}
        for entry in (*entries, *assumed):
            by_name.setdefault(entry.item.variable.name, []).append(entry)
        for name in worlds.dag.order:
            here = {wire: self._response(name, wire) for wire in worlds.wires_of.get(name, ())}
            self.on_wire |= here
            for entry in by_name.get(name, ()):
                self.about.setdefault(here[entry.wire], []).append(entry)
            self.outcome |= {response: self._outcome(response) for response in here.values()}
        self._source = {outcome: each for each, outcome in self.outcome.items() if is_summed(outcome)}
        needed = set(self.about)
        for response in reversed(self.outcome):
            if response in needed:
                needed.update(self.causes(response))
        self.needed = [each for each in self.outcome if each in needed and not each.is_set]  # causes first

    def causes(self, response: Response) -> list[Response]:
        """Those of its parents whose outcomes are neither named nor given."""
        return [self._source[outcome] for outcome in response.inputs if outcome in self._source]

    def mentions(self, response: Response) -> list[tuple[str, Outcome]]:
        """The outcomes of its parents, and its own."""
        names = *self.worlds.dag.parents[response.name], response.name
        return list(zip(names, (*response.inputs, self.outcome[response]), strict=True))

    def groups(self, through: Collection[str]) -> list[list[Response]]:
        """Those of one variable share its noise, and each is linked to its causes among `through`."""
        linked: UnionFind[Response] = UnionFind()
        first: dict[str, Response] = {}
        for response in self.needed:
            linked.union(response, first.setdefault(response.name, response))
            for cause in self.causes(response):
                if cause.name in through:
                    linked.union(response, cause)
        return linked.groups(self.needed)

    def less_factors_of(self, other: Responses) -> Responses:
        """What is left of these in the ratio of the two chances."""
        shared = other._factors()
        return self.without(
            {r.name for key, group in self._factors().items() if key in shared for r in group}
        )

    def without(self, names: Collection[str]) -> Responses:
        fewer = copy(self)
        fewer.needed = [each for each in self.needed if each.name not in names]
        return fewer

    def _factors(self) -> dict[Hashable, list[Response]]:
        """The groups that no sum links. A factor that two chances share has one key in both."""

        def key(response: Response) -> Hashable:
            outcome = self.outcome[response]
            return response, outcome, is_summed(outcome) and frozenset(self.about.get(response, ()))

        return {frozenset(map(key, group)): group for group in self.groups(self.worlds.dag.parents)}

    def _response(self, name: str, wire: int) -> Response:
        worlds = self.worlds
        if (box := worlds.box_of.get(wire)) is None:
            return Response(name, (), is_set=True)
        if (label := worlds.diagram.boxes[box]) in worlds.constants:
            return Response(name, (worlds.constants[label],), is_set=True)
        return Response(name, tuple(self.outcome[self.on_wire[at]] for at in worlds.diagram.box_inputs[box]))

    def _outcome(self, response: Response) -> Outcome:
        entries = self.about.get(response, [])
        events = [entry.item for entry in entries if not entry.is_wire]
        listed = response.inputs if response.is_set else ()
        if listed := listed or next(filter(None, map(_listed, events)), ()):
            allowed = [each for each in listed if all(_allows(event, str(each)) for event in events)]
            self.is_consistent &= bool(allowed)
            if len(allowed) == 1:
                return allowed[0]
        elif bounds := [event for event in events if event.bound]:
            near = [_number(each, each.bound.limit) + by for each in bounds if each.bound for by in _NEARBY]
            self.is_consistent &= any(all(_within(each, number) for each in bounds) for number in near)
        if given := [entry.wire for entry in entries if entry.is_wire and not entry.is_target]:
            return Unknown(min(given), is_given=True)
        return Unknown(self.worlds.numbers.setdefault(response, len(self.worlds.numbers)), is_given=False)


def is_summed(outcome: Outcome) -> bool:
    """Whether the chance of the conditions would add up over it."""
    return isinstance(outcome, Unknown) and not outcome.is_given


def conditions_among(entries: Iterable[WiredItem]) -> list[WiredItem]:
    return [entry for entry in entries if not entry.is_target]


def _listed(item: Item) -> tuple[str, ...]:
    """The outcomes of an event that names all that it allows."""
    return () if item.negated else item.outcomes or ()


def _allows(event: Item, outcome: str) -> bool:
    if event.bound:
        return _within(event, _number(event, outcome))
    return (outcome in (event.outcomes or ())) != event.negated


def _within(event: Item, number: Fraction) -> bool:
    assert event.bound
    return bool(_SIGNS[event.bound.sign](number, _number(event, event.bound.limit))) != event.negated


def _number(event: Item, text: str) -> Fraction:
    if (number := as_number(text)) is None:
        raise InputError(f"`{event.variable.name}` is compared with a number, but `{text}` is not one")
    return number
