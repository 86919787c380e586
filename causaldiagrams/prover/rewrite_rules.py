"""Theorems prepared for matching."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from causaldiagrams.diagram import Diagram, Kind, Label, Local, Type
from causaldiagrams.kernel import BOUNDARY, Theorem
from causaldiagrams.prover.laws import restate


class Side:
    """One side of a rule, in normal form, with what a matcher asks about it."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.arity = len(diagram.dom)
        self.free_labels = Counter(label for label in diagram.boxes if label.kind is Kind.FREE)
        self.users: list[list[int]] = [[] for _ in diagram.wire_types]
        self.fed_by = [1 << index for index in range(self.arity)]  # for each wire, a bit set of inputs
        self.pure: list[bool] = []  # for each box: it and all above it are deterministic
        for box, (label, ports) in enumerate(zip(diagram.boxes, diagram.box_inputs, strict=True)):
            feeders, pure = 0, label.kind is Kind.DETERMINISTIC
            for wire in ports:
                self.users[wire].append(box)
                feeders |= self.fed_by[wire]
                pure = pure and (wire < self.arity or self.pure[diagram.producer[wire]])
            self.fed_by += [feeders] * len(label.cod)
            self.pure.append(pure)
        self.passed = {wire for wire in diagram.outputs if wire < self.arity}  # inputs that are outputs too
        everything = (1 << self.arity) - 1
        # Only from these can a path lead back to an input.
        self.loose_outputs = [wire for wire in diagram.outputs if self.fed_by[wire] != everything]
        self._roots: dict[int | None, list[int]] = {}

    @cached_property
    def inner_uses(self) -> dict[int, set[tuple[Label | None, int]]]:
        """For each box that is matched only with one of its uses, their labels and ports."""
        diagram = self.diagram
        uses: dict[int, set[tuple[Label | None, int]]] = {}
        for label, ports in zip(diagram.boxes, diagram.box_inputs, strict=True):
            for port, wire in enumerate(ports):
                uses.setdefault(diagram.producer[wire], set()).add((label, port))
        giving = {BOUNDARY, *[diagram.producer[wire] for wire in diagram.outputs]}
        if len(diagram.boxes) > self.free_labels.total():  # then a free box may lose all its users
            giving.update([box for box, label in enumerate(diagram.boxes) if label.kind is Kind.FREE])
        return {box: found for box, found in uses.items() if box not in giving}

    def needs(self, index: int) -> bool:
        """Whether this input is used at all."""
        return index in self.passed or bool(self.users[index])

    def alive(self, outputs: Iterable[int]) -> set[int]:
        """The boxes that the laws keep when only the outputs at these places are used."""
        diagram = self.diagram
        alive = {diagram.producer[diagram.outputs[index]] for index in outputs}
        for box in reversed(range(len(diagram.boxes))):
            if box in alive or diagram.boxes[box].kind is Kind.FREE:
                alive.update([box, *[diagram.producer[wire] for wire in diagram.box_inputs[box]]])
        return alive - {BOUNDARY}

    def roots(self, seed: int | None) -> list[int]:
        """The boxes that are free or give an output, in the order in which to match them after `seed`.

        Matching a box fixes all above it. So those that nothing uses come first, each next to an earlier one.
        """
        if seed not in self._roots:
            diagram = self.diagram
            boxes = range(len(diagram.boxes))
            giving = {diagram.producer[wire] for wire in diagram.outputs}
            lowest = dict.fromkeys(self._lowest([*boxes] if seed is None else [*boxes, seed]))
            rest = [box for box in reversed(boxes) if box in giving or diagram.boxes[box].kind is Kind.FREE]
            self._roots[seed] = [*lowest, *[box for box in rest if box not in lowest]]
        return self._roots[seed]

    def _lowest(self, starts: list[int]) -> list[int]:
        """The boxes that nothing uses, by a walk that goes down whenever it can."""
        diagram = self.diagram
        lowest, seen, seen_wires = [], set(), set()
        downwards: list[int] = []
        while downwards or starts:
            box = (downwards or starts).pop()
            if box not in seen:
                seen.add(box)
                for wire in diagram.box_inputs[box]:
                    if wire not in seen_wires:
                        seen_wires.add(wire)
                        starts += [diagram.producer[wire]] * (wire >= self.arity) + self.users[wire]
                below = [user for wire in diagram.box_outputs(box) for user in self.users[wire]]
                downwards += below
                if not below:
                    lowest.append(box)
        return lowest


def hole_of(dom: Type, cod: Type) -> Label:
    """The box that marks the place of a rule in a context."""
    return Local("", dom, cod, Kind.FREE, ("hole",))


class Rule:
    """A theorem read in one direction: `old` becomes `new`."""

    def __init__(self, theorem: Theorem, forwards: bool, old: Side, new: Side) -> None:
        self.theorem, self.forwards, self.old, self.new = theorem, forwards, old, new

    @property
    def growth(self) -> int:
        """How many boxes one use adds."""
        return len(self.new.diagram.boxes) - len(self.old.diagram.boxes)

    @cached_property
    def hole(self) -> Diagram:
        """One box of the rule's type, to mark its place in a context."""
        return Diagram.of(hole_of(self.old.diagram.dom, self.old.diagram.cod))

    @cached_property
    def reverse(self) -> Rule:
        return Rule(self.theorem, not self.forwards, self.new, self.old)

    @cached_property
    def changing(self) -> list[int]:
        """The outputs that are not one and the same input on both sides."""
        pairs = zip(self.old.diagram.outputs, self.new.diagram.outputs, strict=True)
        return [index for index, (old, new) in enumerate(pairs) if old != new or old >= self.old.arity]


@lru_cache(maxsize=1024)
def rules_of(theorem: Theorem) -> tuple[Rule, Rule]:
    """The theorem from left to right, and from right to left."""
    lhs, rhs = theorem.lhs.normal, theorem.rhs.normal
    rule = Rule(restate(theorem, lhs, rhs), True, Side(lhs), Side(rhs))
    return rule, rule.reverse


class Citation(NamedTuple):
    """A theorem named in a step. With no direction, `simp` reads it forwards and other steps either way."""

    theorem: Theorem
    forwards: bool | None = None
    alternatives: tuple[Theorem, ...] = ()  # others that the name may stand for, as `product` does

    @property
    def rules(self) -> tuple[Rule, ...]:
        pairs = map(rules_of, (self.theorem, *self.alternatives))
        return tuple([rule for both in pairs for rule in both if self.forwards in (None, rule.forwards)])
