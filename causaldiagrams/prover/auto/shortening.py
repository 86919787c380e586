"""Shortens a route: maps the diagrams around it, and takes the shortest way through the map."""

from __future__ import annotations

from collections.abc import Hashable

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram
from causaldiagrams.prover.auto.guides import Weighting
from causaldiagrams.prover.auto.paths import Route, Rules, SearchNode, neighbours


def shortened(source: Diagram, route: Route, weighting: Weighting, budget: Budget) -> Route:
    """A route with no loops, and with the shortcuts that the work is enough to find."""
    not_growing = [(rule, index) for rule, index in weighting.rules if weighting.growth[rule] <= 0]
    growing = [(rule, index) for rule, index in weighting.rules if weighting.growth[rule] > 0]
    surroundings = _Map(source, route)
    route = surroundings.shortest()
    while budget.left > 0:
        with budget.portion(budget.left) as portion:
            surroundings.explore(route, not_growing, 3, portion)
            route = surroundings.shortest()
            surroundings.explore(route, growing, 1, portion)
        shorter = surroundings.shortest()
        if len(shorter) == len(route):
            break
        route = shorter
    return route


class _Map:
    def __init__(self, source: Diagram, route: Route) -> None:
        self.source, self.target = source, route[-1][0]
        self.links: dict[Hashable, list[tuple[Diagram, int]]] = {}
        self.explored: set[tuple[Hashable, int]] = set()
        for diagram, equation in route:
            self._link(source, diagram, equation)
            source = diagram

    def _link(self, one: Diagram, other: Diagram, equation: int) -> None:
        self.links.setdefault(one.key, []).append((other, equation))
        self.links.setdefault(other.key, []).append((one, equation))

    def explore(self, route: Route, rules: Rules, depth: int, budget: Budget) -> None:
        ring = [self.source, *[diagram for diagram, _ in route]]
        for _ in range(depth):
            inner, ring = ring, []
            for diagram in inner:
                if (diagram.key, id(rules)) not in self.explored:
                    self.explored.add((diagram.key, id(rules)))
                    for neighbour, equation in neighbours(diagram, rules, budget):
                        self._link(diagram, neighbour, equation)
                        ring.append(neighbour)

    def shortest(self) -> Route:
        queue = [SearchNode(self.source)]
        reached = {self.source.key: queue[0]}
        for node in queue:
            for diagram, equation in self.links[node.diagram.key]:
                if diagram.key not in reached:
                    reached[diagram.key] = node.then(diagram, equation)
                    queue.append(reached[diagram.key])
        return reached[self.target.key].route_here()
