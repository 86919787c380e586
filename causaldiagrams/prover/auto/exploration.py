"""Best-first search over normal forms, from both ends of an equation."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from heapq import heappop, heappush
from itertools import count

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram
from causaldiagrams.prover.auto.guides import Guide, Weighting
from causaldiagrams.prover.auto.paths import Search, SearchNode, neighbours


def explore(
    source: Diagram, target: Diagram, guide: type[Guide], weighting: Weighting, budget: Budget
) -> Search:
    forwards = _Front(source, guide(weighting, target, budget), budget)
    backwards = _Front(target, guide(weighting, source, budget), budget)
    while forwards.queue or backwards.queue:
        yield
        for front, opposite in (forwards, backwards), (backwards, forwards):
            if front.queue and (node := front.advance()) and (key := node.diagram.key) in opposite.reached:
                return forwards.reached[key].route_here() + backwards.reached[key].route_back()
    return None


class _Front:
    """What has been reached from one end. Rules that enlarge a diagram are tried on it only in their turn."""

    def __init__(self, start: Diagram, guide: Guide, budget: Budget) -> None:
        self.guide, self.budget = guide, budget
        self.reached: dict[Hashable, SearchNode] = {}
        self.queue: list[tuple[float, int, SearchNode, int, Iterator[tuple[Diagram, int]]]] = []
        self.serial = count()
        self._add(SearchNode(start))

    def advance(self) -> SearchNode | None:
        """Take one step from the most promising node, and return the node that it reaches if that is new."""
        priority, _, node, tier, results = self.queue[0]
        for diagram, equation in results:
            if diagram.key not in self.reached:
                return self._add(node.then(diagram, equation))
        heappop(self.queue)
        self._enqueue(priority - self.guide.tiers[tier].delay, node, tier + 1)
        return None

    def _add(self, node: SearchNode) -> SearchNode:
        self.budget.spend(20 + len(node.diagram.boxes))
        self.reached[node.diagram.key] = node
        self._enqueue(self.guide.score(node), node, 0)
        return node

    def _enqueue(self, score: float, node: SearchNode, tier: int) -> None:
        if tier < len(self.guide.tiers):
            delay, rules = self.guide.tiers[tier]
            results = neighbours(node.diagram, rules, self.budget)
            heappush(self.queue, (score + delay, next(self.serial), node, tier, results))
