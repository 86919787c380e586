"""A query with no counterfactuals, sorted into its targets, interventions and evidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from causaldiagrams.causal.formulas.factors import Product, Ratio, Variables, Weight, summed
from causaldiagrams.causal.query import Item, Query, is_point, names, require_one_mean, wire_names


class Effect(NamedTuple):
    """`P(targets | do(intervened), given, events)`, where each other condition has one value at a time."""

    query: Query
    targets: Variables
    intervened: Variables
    given: Variables
    events: tuple[Item, ...]
    fixed: dict[str, str]  # the variables that have one outcome throughout

    @staticmethod
    def of(query: Query) -> Effect:
        """The roles of the variables of a query that is not counterfactual, and whose `do`s are valid."""
        conditions = _without_repeats(query.conditions)
        mentions = Counter(item.variable.name for item in conditions)
        events = tuple(
            item
            for item in conditions
            if item.outcomes is not None and (not is_point(item) or mentions[item.variable.name] > 1)
        )
        in_events = names(events)
        points = [item for item in conditions if item.variable.name not in in_events]
        if query.mean:
            require_one_mean(len(wire_names(query.targets)))
        mentions.update(item.variable.name for item in query.targets)
        alone = [item for item in query.targets if mentions[item.variable.name] == 1]
        fixed = {i.variable.name: i.outcomes[0] for i in (*alone, *points) if i.outcomes and is_point(i)}
        intervened = names(item for item in points if item.intervened)
        return Effect(
            query, names(query.targets) - names(points), intervened, names(points) - intervened, events, fixed
        )

    def weighted(self, distribution: Product) -> Product:
        """From the targets' distribution, the chance of the events among them, or the mean."""
        targets = self.query.targets
        shown_fixed = self.targets.intersection(self.fixed)
        weighed = [item for item in targets if self.query.mean or item.outcomes is not None]
        weighed = [item for item in weighed if item.variable.name not in shown_fixed]
        wires = () if self.query.mean else wire_names(targets)
        return summed(
            (names(weighed) & self.targets).difference(wires), (*map(Weight, weighed), *distribution)
        )


def _without_repeats(conditions: Sequence[Item]) -> list[Item]:
    """Once a variable is set or is a wire, another condition on it only says where the value is defined."""
    whole: dict[str, Item] = {}
    for item in sorted(conditions, key=lambda item: not item.intervened):
        if item.intervened or item.outcomes is None:
            whole.setdefault(item.variable.name, item)
    return [item for item in dict.fromkeys(conditions) if whole.get(item.variable.name, item) == item]


def given_events(effect: Effect, joint: Product, chances: Product) -> Product:
    """The targets' distribution, from that of the events' variables with the targets, and without."""
    weights, events = tuple(map(Weight, effect.events)), names(effect.events)
    numerator = summed(events - effect.targets, weights + joint)
    return (Ratio(effect.targets, numerator, summed(events, weights + chances)),)
