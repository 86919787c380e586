"""Paths through normal forms, each link one use of one equation."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram
from causaldiagrams.prover.auto.lemmas import Lemma
from causaldiagrams.prover.matching import Host
from causaldiagrams.prover.rewrite_rules import Rule
from causaldiagrams.prover.rewriting import moves

Route: TypeAlias = list[tuple[Diagram, int]]  # each diagram after the first, and the equation that gives it
Search: TypeAlias = Generator[None, None, Route | Lemma | None]  # pauses often, so that several take turns
Rules: TypeAlias = Sequence[tuple[Rule, int]]  # each with the index of its equation


class SearchNode(NamedTuple):
    """A diagram, and how it was reached."""

    diagram: Diagram
    parent: SearchNode | None = None
    equation: int = -1
    depth: int = 0

    def then(self, diagram: Diagram, equation: int) -> SearchNode:
        return SearchNode(diagram, self, equation, self.depth + 1)

    def route_here(self) -> Route:
        return [(node.diagram, node.equation) for node, _ in self._links()][::-1]

    def route_back(self) -> Route:
        return [(parent.diagram, node.equation) for node, parent in self._links()]

    def _links(self) -> Iterator[tuple[SearchNode, SearchNode]]:
        node = self
        while node.parent is not None:
            yield node, node.parent
            node = node.parent


def neighbours(diagram: Diagram, rules: Rules, budget: Budget) -> Iterator[tuple[Diagram, int]]:
    """The normal forms that one use of a rule gives, except by just adding boxes that feed nothing."""
    budget.spend(10 + len(rules) // 2 + len(diagram.boxes) // 4)
    labels = set(diagram.boxes)
    host = None
    for rule, index in rules:
        if rule.old.free_labels.keys() <= labels:
            budget.spend(25 if host else 45 + 2 * diagram.size[1])
            host = host or Host(diagram)
            for move in moves(host, rule, budget):
                budget.spend(15)
                if move.takes or move.removed or not rule.old.diagram.outputs:
                    result, _ = move.around(rule.new.diagram)
                    budget.spend(30 + 4 * result.size[1])
                    yield result.normal, index
