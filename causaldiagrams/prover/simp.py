"""Rewriting from left to right until nothing applies: earlier rules first, and each outermost first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from causaldiagrams.base import limits, progress
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.diagram import Builder, Diagram, Label
from causaldiagrams.kernel import Use
from causaldiagrams.prover.matching import ABSENT, Match, Occurrence, matches, might_fit, occurrence
from causaldiagrams.prover.rewrite_rules import Rule, Side
from causaldiagrams.prover.workspace import Workspace


class Endless(Exception):
    """The rules loop or run away. The message says which."""


class Simplifier:
    """Simplifies one diagram. A rule applies where it matches at least one box, and changes something."""

    def __init__(self, diagram: Diagram, rules: Sequence[Rule]) -> None:
        self.space, self.rules = Workspace(diagram), rules
        self.history: list[int] = []  # the position of the rule, for each rewrite
        self.matched: set[int] = set()
        self._seeds: list[dict[Label, list[int]]] = [{} for _ in rules]  # each rule's boxes, by label
        for seeds, rule in zip(self._seeds, rules, strict=True):
            for box, label in reversed([*enumerate(rule.old.diagram.boxes)]):
                seeds.setdefault(label, []).append(box)
        size = len(self.space.labels)
        self._budget = Budget(limits.SIMP_WORK + 1000 * size)
        self._most_steps, self._most_boxes = limits.SIMP_STEPS + 10 * size, limits.SIMP_GROWTH + 10 * size
        self._seen: dict[Diagram, int] = {}  # at a few of the steps, the diagram reached
        self._next_look = 2 * size + 8

    @progress.stage("simplifying")
    def run(self) -> None:
        """A pass follows only local changes, so one that does nothing must confirm the end."""
        steps = -1
        try:
            while steps < len(self.history):
                steps = len(self.history)
                self._pass()
        except Exhausted:
            raise Endless(f"`simp` reached its limit of work{self._culprit()}") from None

    def _pass(self) -> None:
        space, position = self.space, 0
        worklists: list[list[int]] = []  # for each rule that has had its turn
        while position < len(self.rules):
            if position == len(worklists):
                present = any(map(space.by_label.get, self._seeds[position]))
                worklists.append(space.in_order() if present else [])
            if not worklists[position]:
                position += 1
            elif self._rewrite_at(box := worklists[position].pop(), position):
                for worklist in worklists:
                    worklist += *space.dirty, box
                space.dirty.clear()
                self._require_progress()
                position = 0

    def _rewrite_at(self, box: int, position: int) -> bool:
        rule, label = self.rules[position], self.space.labels.get(box)
        for seed in self._seeds[position].get(label, ()) if label else ():
            if not might_fit(rule.old, self.space, seed, box):
                continue
            for match in matches(rule.old, self.space, self._budget, (seed, box)):
                if self._try(rule, match):
                    self.history.append(position)
                    self.matched.update(match.boxes)
                    return True
        return False

    def _try(self, rule: Rule, match: Match) -> bool:
        found = occurrence(rule.old, self.space, match, self._budget)
        if not isinstance(found, Occurrence):
            return False
        inputs = match.wires[: rule.old.arity]
        plan = self._share_out(rule, found)
        if plan is None:
            return False
        same = tuple([~index if wire == ABSENT else inputs.index(wire) for index, wire in enumerate(inputs)])
        if not _is_worthwhile(rule, same, tuple(map(bool, plan[1]))):
            return False
        if ABSENT in inputs:
            witnessed = self._with_witnesses(rule.old, found)
            if witnessed is None:
                return False
            match = witnessed
        self.space.rewrite(rule, match, *plan)
        return True

    def _share_out(self, rule: Rule, found: Occurrence) -> tuple[set[int], list[list[Use]]] | None:
        """The boxes to keep, and each output's uses: one each of a copied wire, and the rest to the last."""
        old, (boxes, wires), kept = rule.old, found.match, found.kept
        if kept:
            kept = kept | {image for image, pure in zip(boxes, old.pure, strict=True) if pure} - {ABSENT}
        outputs = [wires[output] for output in old.diagram.outputs]
        takers: list[list[Use]] = [[] for _ in outputs]
        for wire, uses in found.uses.items():
            indices = [index for index in rule.changing if outputs[index] == wire]
            if len(indices) < outputs.count(wire):
                continue  # the rule also passes this wire through as it is
            if kept and (self.space.producer[wire] in kept or wire in wires[: old.arity]):
                uses = [use for use in uses if use[0] not in kept]
            elif kept and boxes.count(self.space.producer[wire]) > 1 and any(use[0] in kept for use in uses):
                return None
            if 1 < len(indices) > len(uses) and rule.new.free_labels:
                return None  # to discard a branch would leave free boxes that the rule matches again
            for place, use in enumerate(uses):
                takers[indices[min(place, len(indices) - 1)]].append(use)
        return kept, takers

    def _with_witnesses(self, side: Side, found: Occurrence) -> Match | None:
        """The match with some wire from outside it for each input that makes no difference."""
        match = found.match
        for index, wire_type in enumerate(side.diagram.dom):
            if match.wires[index] == ABSENT:
                for wire in self._wires_of(wire_type, match.wires[: side.arity]):
                    if self._is_upstream(wire, found):
                        match = match.with_inputs([*match.wires[:index], wire])
                        break
                else:
                    return None
        return match

    def _wires_of(self, wire_type: str, first: Sequence[int]) -> Iterator[int]:
        types = self.space.graph.types
        return (wire for wire in chain(first, types) if types.get(wire) == wire_type)

    def _is_upstream(self, wire: int, found: Occurrence) -> bool:
        above = self.space.graph.above([wire])
        self._budget.spend(1 + len(above))
        users = [user for uses in found.uses.values() for user, _ in uses]
        return above.isdisjoint(found.match.boxes) and above.isdisjoint(users)

    def _require_progress(self) -> None:
        """Looking for a repeat costs the size of the diagram, so it is done once in that many steps."""
        steps, size = len(self.history), len(self.space.labels)
        if size > self._most_boxes:
            raise Endless(f"`simp` runs away: the diagram grew to {size:,} boxes{self._culprit()}")
        if steps > self._most_steps:
            raise Endless(f"`simp` had not finished after {self._most_steps:,} rewrites{self._culprit()}")
        if steps >= self._next_look:
            self._next_look = steps + 2 * size + 8
            since = self._seen.setdefault(self.space.edited().end, steps)
            if since < steps:
                names = [self._name(position) for position in sorted(set(self.history[since:]))]
                raise Endless(f"`simp` loops: the same diagram comes back by {' and '.join(names)}")

    def _culprit(self) -> str:
        recent = Counter(self.history[len(self.history) // 2 :]).most_common(1)
        return f", mostly by {self._name(recent[0][0])}" if recent else ""

    def _name(self, position: int) -> str:
        rule = self.rules[position]
        return f"`{'' if rule.forwards else '-'}{rule.theorem.name}`"


@lru_cache(maxsize=4096)
def _is_worthwhile(rule: Rule, same: tuple[int, ...], live: tuple[bool, ...]) -> bool:
    """Whether the rule changes the outputs that are `live`, without having to make up an input.

    `same` gives for each input the first that is the same wire, or a negative number if it has none.
    """

    def restricted(side: Side) -> Diagram:
        builder = Builder(side.diagram.dom)
        outputs = builder.paste(side.diagram, [max(first, ~first) for first in same])
        return builder.finish([wire for wire, used in zip(outputs, live, strict=True) if used]).normal

    old, new = restricted(rule.old), restricted(rule.new)
    needed = {*new.outputs, *chain.from_iterable(new.box_inputs)}
    return old != new and all(first >= 0 or ~first not in needed for first in same)
