"""Makes the search for a countermodel smaller: definitions go, and unrelated axioms are kept apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.diagram import Builder, Diagram, Kind, Label
from causaldiagrams.prover.countermodels.evaluator import Sides, Sizes


class Subproblem(NamedTuple):
    """Axioms to satisfy together, and perhaps a goal to break. No two parts share a generator."""

    axioms: Sequence[Sides]
    goal: Sides | None = None

    @property
    def equations(self) -> list[Sides]:
        return [*self.axioms] if self.goal is None else [self.goal, *self.axioms]

    @property
    def generators(self) -> list[Label]:
        return list(dict.fromkeys(label for equation in self.equations for label in equation.generators))

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys(wire for equation in self.equations for wire in equation.types))


class ReducedProblem:
    """A goal with the axioms that bear on it, the other axioms in parts, and the definitions taken out."""

    def __init__(self, goal: Sides, axioms: Sequence[Sides], budget: Budget) -> None:
        self.definitions: list[tuple[Label, Diagram]] = []  # each body may use those after it
        self.goal, *kept = self._without_definitions([goal, *axioms], budget)
        linked = UnionFind[Label | int]()
        for index, equation in enumerate([self.goal, *kept]):
            for generator in equation.generators:
                linked.union(generator, index)
        parts = defaultdict(list)
        for index, axiom in enumerate(kept, 1):
            parts[linked.find(index)].append(axiom)
        self.core = Subproblem(parts.pop(linked.find(0), []), self.goal)
        self.others = [Subproblem(part) for part in parts.values()]

    def _without_definitions(self, equations: list[Sides], budget: Budget) -> list[Sides]:
        remaining = dict(enumerate(equations))
        mentions = defaultdict(set)
        for index, equation in remaining.items():
            for generator in equation.generators:
                mentions[generator].add(index)
        for index in range(1, len(equations)):
            definition = definition_in(remaining[index])
            if definition is None:
                continue
            del remaining[index]
            self.definitions.append(definition)
            defined, body = definition
            users = [user for user in mentions[defined] if user in remaining]
            for user in users:
                remaining[user] = Sides(*[_unfold(side, defined, body, budget) for side in remaining[user]])
            for generator in body.boxes:
                mentions[generator].update(users)
        return list(remaining.values())


def definition_in(equation: Sides) -> tuple[Label, Diagram] | None:
    """The generator that an equation defines, if it does, and what that stands for."""
    return _definition(*equation) or _definition(equation.rhs, equation.lhs)


def _definition(side: Diagram, other: Diagram) -> tuple[Label, Diagram] | None:
    """If `side` is a bare box that any value of `other` would suit: its label, and what it stands for."""
    if len(side.boxes) != 1:
        return None
    (generator,), (inputs,) = side.boxes, side.box_inputs
    if sorted(inputs) != [*range(len(side.dom))] or sorted(side.outputs) != [*side.box_outputs(0)]:
        return None
    if any(label == generator or label.kind < generator.kind for label in other.boxes):
        return None
    builder = Builder(generator.dom)
    outputs = builder.paste(other, sorted(builder.inputs, key=inputs.__getitem__))
    return generator, builder.finish(wire for _, wire in sorted(zip(side.outputs, outputs, strict=True)))


def _unfold(diagram: Diagram, defined: Label, body: Diagram, budget: Budget) -> Diagram:
    builder = Builder(diagram.dom)

    def add(label: Label, inputs: list[int]) -> Sequence[int]:
        budget.spend(6 * len(body.boxes) if label == defined else 6)
        return builder.paste(body, inputs) if label == defined else builder.add(label, inputs)

    return builder.finish(diagram.fold(builder.inputs, add)).normal


def inhabited_types(start: Iterable[str], generators: Iterable[Label]) -> set[str]:
    """The types that cannot be empty unless one in `start` is. A free box forces none."""
    inhabited = set(start)
    waiting: dict[str, list[Label]] = defaultdict(list)
    ready = [generator for generator in generators if generator.kind is not Kind.FREE]
    while ready:
        generator = ready.pop()
        lacking = next((wire for wire in generator.dom if wire not in inhabited), None)
        if lacking is not None:
            waiting[lacking].append(generator)
            continue
        inhabited.update(generator.cod)
        for wire in generator.cod:
            ready += waiting.pop(wire, ())
    return inhabited


def leaves_room_for(generators: Iterable[Label], sizes: Sizes) -> bool:
    """Whether the empty types of a model still let every one of these generators be given a value."""
    empty = {wire for wire, size in sizes.items() if not size}
    return not empty or empty.isdisjoint(inhabited_types(sizes.keys() - empty, generators))
