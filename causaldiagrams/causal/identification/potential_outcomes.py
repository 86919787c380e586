"""What a counterfactual asks of each mechanism: its responses to some values of its parents.

The chance of a counterfactual is a sum of products, with a factor for the responses of each district. See
Correa, Lee and Bareinboim, "Nested counterfactual identification from arbitrary surrogate experiments".
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from itertools import product
from typing import NamedTuple, TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.numerals import as_answer, as_number
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query, compared_number, is_within_bound, limit_of
from causaldiagrams.causal.worlds import parallel_worlds

Spelling: TypeAlias = Callable[[str, str], str]  # from a variable and an outcome as typed, its one spelling
Outcomes: TypeAlias = Mapping[str, Sequence[str]]  # all that some variables have

_NEARBY = -Fraction(1, 10**30), 0, Fraction(1, 10**30)  # just below a limit, at it, and just above


def as_typed(name: str, outcome: str) -> str:
    return outcome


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
    """A query's entries, and their worlds. No data has a latent, or what is `unmeasured`."""

    def __init__(
        self,
        dag: Dag,
        query: Query,
        spelling: Spelling,
        outcomes: Outcomes | None = None,
        unmeasured: Iterable[str] = (),
    ) -> None:
        self.hidden = dag.latent.union(unmeasured)
        self.outcomes = {name: every for name, every in (outcomes or {}).items() if name not in self.hidden}
        self.named: dict[tuple[str, str | Fraction | int], str] = {}

        def canonical(name: str, outcome: str) -> str:
            outcome = spelling(name, outcome)
            if outcomes and name in outcomes:  # a model may tell `120/80` from `90/60`
                return outcome
            number = as_answer(outcome) if name in dag.selected else as_number(outcome)
            return self.named.setdefault((name, outcome if number is None else number), outcome)

        items = query.entries
        self.dag, (self.diagram, self.constants) = dag, parallel_worlds(dag, items, canonical)
        self.entries = []
        for at, (item, wire) in enumerate(zip(items, self.diagram.outputs, strict=True)):
            name = item.variable.name
            spelt = item.outcomes and tuple(dict.fromkeys(canonical(name, each) for each in item.outcomes))
            self.entries.append(WiredItem(item._replace(outcomes=spelt), wire, at < len(query.targets)))
        self.wires_of: dict[str, list[int]] = {}
        for wire, name in enumerate(self.diagram.wire_types):
            self.wires_of.setdefault(name, []).append(wire)
        self.box_of = {self.diagram.first_output[box]: box for box in range(len(self.diagram.boxes))}
        self.numbers: dict[Response, int] = {}

    def is_possible(self, entries: Sequence[WiredItem]) -> bool:
        """Whether some model gives these a chance. A variable may have outcomes that are not named."""
        if not Responses(self, entries).is_consistent:
            return False
        # A set of outcomes is tried one outcome at a time.
        choices = [list(map(entry.at, _listed(entry.item))) or [entry] for entry in entries]
        for count, case in enumerate(product(*choices), 1):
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
        self.worlds, self.entries, self.assumed = worlds, entries, assumed
        self.is_consistent = True
        self.on_wire: dict[int, Response] = {}
        self.outcome: dict[Response, Outcome] = {}
        self.about: dict[Response, list[WiredItem]] = {}
        self.allowed: dict[Response, list[str]] = {}  # where the outcomes can be listed
        by_name: dict[str, list[WiredItem]] = {}
        for entry in (*entries, *assumed):
            by_name.setdefault(entry.item.variable.name, []).append(entry)
        for name in worlds.dag.order:
            here = {wire: self._response(name, wire) for wire in worlds.wires_of.get(name, ())}
            self.on_wire |= here
            for entry in by_name.get(name, ()):
                self.about.setdefault(here[entry.wire], []).append(entry)
            self.outcome |= {response: self._outcome(response) for response in here.values()}
        self.source = {
            outcome: each for each, outcome in self.outcome.items() if not isinstance(outcome, str)
        }
        self.needed = self._needed_among([each for each in self.outcome if not each.is_set])  # causes first

    def causes(self, response: Response) -> list[Response]:
        """Those of its parents whose outcomes are neither named nor given."""
        return [
            self.source[each] for each in response.inputs if isinstance(each, Unknown) and is_summed(each)
        ]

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

    def excluded(self, response: Response) -> set[str] | None:
        """The outcomes that its events rule out, if those can be listed."""
        events = [entry.item for entry in self.about.get(response, ()) if not entry.is_wire]
        if every := self._all_outcomes(response.name, events):
            return {each for each in every if not all(_allows(event, each) for event in events)}
        if any(event.bound or not event.negated for event in events):
            return None
        return {each for event in events for each in event.outcomes or ()}

    def narrowed(self, entry: WiredItem) -> Responses | None:
        """With one more entry, if that can hold."""
        is_possible = self.worlds.is_possible([*self.entries, *self.assumed, entry])
        return Responses(self.worlds, [*self.entries, entry], self.assumed) if is_possible else None

    def asking(self, response: Response, outcome: str | None) -> Responses:
        """With an outcome, or nothing, in place of one response's entries. The others keep their inputs."""
        other = copy(self)
        other.about = {each: entries for each, entries in self.about.items() if each != response}
        if outcome is not None:
            other.about[response], other.outcome = [], self.outcome | {response: outcome}
        other.needed = other._needed_among(self.needed)
        return other

    def without(self, names: Collection[str]) -> Responses:
        fewer = copy(self)
        fewer.needed = [each for each in self.needed if each.name not in names]
        return fewer

    def names_in(self, factors: Collection[Hashable]) -> set[str]:
        """The variables of those of its factors that have these keys."""
        return {each.name for key, group in self.factors().items() if key in factors for each in group}

    def factors(self) -> dict[Hashable, list[Response]]:
        """The groups that no sum links. A factor that two chances share has one key in both."""

        def key(response: Response) -> Hashable:
            outcome = self.outcome[response]
            return response, outcome, is_summed(outcome) and frozenset(self.about.get(response, ()))

        return {frozenset(map(key, group)): group for group in self.groups(self.worlds.dag.parents)}

    def _needed_among(self, responses: list[Response]) -> list[Response]:
        needed = set(self.about)
        for response in reversed(responses):
            if response in needed:
                needed.update(self.causes(response))
        return [each for each in responses if each in needed]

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
        if listed := self._candidates(response, events):
            allowed = [each for each in listed if all(_allows(event, each) for event in events)]
            self.allowed[response] = allowed
            self.is_consistent &= bool(allowed)
            if len(allowed) == 1:
                return allowed[0]
        if given := [entry.wire for entry in entries if entry.is_wire and not entry.is_target]:
            return Unknown(min(given), is_given=True)
        return Unknown(self.worlds.numbers.setdefault(response, len(self.worlds.numbers)), is_given=False)

    def _all_outcomes(self, name: str, events: Sequence[Item]) -> Sequence[str]:
        """All of a variable's outcomes, if they are known, and are numbers where the events need that."""
        every = self.worlds.outcomes.get(name, ())
        return () if any(event.bound for event in events) and None in map(as_number, every) else every

    def _candidates(self, response: Response, events: Sequence[Item]) -> Sequence[str]:
        """A few outcomes that include all that the events allow, or none if there are no such few."""
        if response.is_set and response.inputs:
            return [str(response.inputs[0])]
        if listed := next(filter(None, map(_listed, events)), ()):
            return listed
        is_binary = len(self.worlds.outcomes.get(response.name, ())) == 2
        if is_binary and (both := self._all_outcomes(response.name, events)):
            return both
        if not (bounds := [event for event in events if event.bound]):
            return ()
        near = {limit_of(each) + by for each in bounds for by in _NEARBY}
        within = [number for number in near if all(is_within_bound(each, number) for each in bounds)]
        self.is_consistent &= bool(within)
        if len(within) != 1:
            return ()
        if only := self.worlds.named.get((response.name, within[0])):
            return [only]
        return [each for each in self.worlds.outcomes.get(response.name, ()) if as_number(each) == within[0]]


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
        return is_within_bound(event, compared_number(event, outcome))
    return (outcome in (event.outcomes or ())) != event.negated
