"""The heuristics of the best-first searches: which diagram to expand next, and with which rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.prover.auto.paths import Rules, SearchNode
from causaldiagrams.prover.heuristic import Heuristic
from causaldiagrams.prover.rewrite_rules import Rule

_FOREIGN_BOX = 1.5  # the weight of a box that the goal lacks; one that it has weighs 1
_LOOSE_END = 2  # of an output of a free box that nothing uses
_STEP = 0.5  # of each step from the start
_HEAVIEST = 1000


class Weighting:
    """Weighs diagrams and rules. A defined box outweighs its definition, so unfolding it leads downhill."""

    def __init__(self, source: Diagram, target: Diagram, equations: Sequence[tuple[Rule, Rule]]) -> None:
        self.weights: dict[Label, float] = defaultdict(lambda: _FOREIGN_BOX)
        self.weights.update(dict.fromkeys([*source.boxes, *target.boxes], 1))
        mentioned: set[Label] = set()
        for both in equations:
            for rule in both:
                old, new = rule.old.diagram, rule.new.diagram
                if _is_bare_box(old) and old.boxes[0] not in mentioned and old.boxes[0] not in new.boxes:
                    self.weights[old.boxes[0]] = min(self.weight(new) + _STEP, _HEAVIEST)
                    break
            mentioned.update(old.boxes, new.boxes)
        self.growth = {
            rule: self.weight(rule.new.diagram) - self.weight(rule.old.diagram)
            for both in equations
            for rule in both
        }
        numbered = [(rule, index) for index, both in enumerate(equations) for rule in both]
        self.rules = sorted(numbered, key=lambda pair: self.growth[pair[0]])

    def weight(self, diagram: Diagram) -> float:
        unused = set(range(len(diagram.dom), len(diagram.producer))).difference(
            diagram.outputs, *diagram.box_inputs
        )
        loose = sum(diagram.boxes[diagram.producer[wire]].kind is Kind.FREE for wire in unused)
        return sum(map(self.weights.__getitem__, diagram.boxes)) + _LOOSE_END * loose


def _is_bare_box(diagram: Diagram) -> bool:
    return len(diagram.boxes) == 1 and sorted(diagram.box_inputs[0] + diagram.outputs) == [
        *range(len(diagram.producer))
    ]


class Tier(NamedTuple):
    """Rules to try on a diagram once its score, plus `delay`, is the lowest."""

    delay: float
    rules: Rules


class Guide:
    """Light diagrams near the start come first, so the search passes through larger ones only as it must."""

    def __init__(self, weighting: Weighting, far_end: Diagram, budget: Budget) -> None:
        self.weighting = weighting
        by_delay = defaultdict(list)
        for rule, index in weighting.rules:
            if (delay := self.delay(rule)) is not None:
                by_delay[delay].append((rule, index))
        self.tiers = [Tier(delay, by_delay[delay]) for delay in sorted(by_delay)]

    def delay(self, rule: Rule) -> float | None:
        """How long a rule waits, or None if it is never tried."""
        return max(0, round(self.weighting.growth[rule]))

    def score(self, node: SearchNode) -> float:
        return self.weighting.weight(node.diagram) + _STEP * node.depth


class Downhill(Guide):
    """Depth first, using each equation only from its heavier side or else as written, as `simp` would."""

    def delay(self, rule: Rule) -> float | None:
        growth = self.weighting.growth[rule]
        return 0 if growth < 0 or (growth == 0 and rule.forwards) else None

    def score(self, node: SearchNode) -> float:
        return -node.depth


class Towards(Guide):
    """Diagrams that look most like the far end come first. This suits large ones, with many rules to try."""

    def __init__(self, weighting: Weighting, far_end: Diagram, budget: Budget) -> None:
        super().__init__(weighting, far_end, budget)
        self.heuristic = Heuristic(far_end, budget)

    def delay(self, rule: Rule) -> float | None:
        return 0 if rule.old.diagram.boxes else 1

    def score(self, node: SearchNode) -> float:
        return self.heuristic.distance(node.diagram) + _STEP * node.depth
