"""The parallel worlds of a counterfactual, as one diagram.

Two worlds share a variable wherever its mechanism has the same inputs in both (the counterfactual graph of
Shpitser and Pearl, "What counterfactuals can be tested").
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Variable, wire_names
from causaldiagrams.diagram import Builder, Diagram, Kind, Label, Local

World: TypeAlias = dict[str, int]  # the wire of each variable that has one so far


class Worlds(NamedTuple):
    """`diagram` has an input for each `do` with no value, and an output for each item of the query."""

    diagram: Diagram
    constants: Mapping[Label, str]  # the outcome that each of these states picks

    def repeated(self) -> list[Label]:
        """The mechanisms that are needed in more than one world."""
        return [generator for generator, count in Counter(self.diagram.boxes).items() if count > 1]


def parallel_worlds(
    dag: Dag,
    items: Sequence[Item],
    canonical: Callable[[str, str], str],
    seen: Mapping[str, str] | None = None,
) -> Worlds:
    """Each `do` holds in every world, unless that world sets the variable itself.

    `canonical` takes a variable and an outcome as typed, and gives the one spelling of that outcome. `seen`
    has the outcomes that are given in the actual world: setting a variable to what it was changes nothing.
    """
    intervened = [item for item in items if item.intervened]
    open_settings = wire_names(intervened)
    worlds = _WorldsBuilder(dag, Builder(open_settings), canonical)
    worlds.settings.update(zip(open_settings, worlds.builder.inputs, strict=True))
    for item in intervened:
        for outcome in item.outcomes or ():
            worlds.settings[item.variable.name] = worlds.constant(item.variable.name, outcome)
    for name in dag.order:
        if seen and name in seen and name not in worlds.settings:
            worlds.known[trampoline(worlds.wire(Variable(name)))] = worlds.constant(name, seen[name])
    outputs = [trampoline(worlds.wire(item.variable)) for item in items]
    return Worlds(worlds.builder.finish(outputs), worlds.constants)


class _WorldsBuilder:
    def __init__(self, dag: Dag, builder: Builder, canonical: Callable[[str, str], str]) -> None:
        self.dag, self.builder, self.canonical = dag, builder, canonical
        self.settings: World = {}
        self.constants: dict[Label, str] = {}
        self.known: dict[int, int] = {}  # the constant that each of some wires is given to equal
        self._worlds: dict[frozenset[tuple[str, int]], World] = {}
        self._outputs: dict[tuple[Label, tuple[int, ...]], int] = {}

    def wire(self, variable: Variable) -> Recursive[int]:
        self.dag.require([variable.name, *[name for name, _ in variable.world]])
        settings: World = {}
        for name, value in variable.world:
            if isinstance(value, str):
                wire = self.constant(name, value)
            elif value.name == name:
                wire = yield self.wire(value)
            else:
                raise InputError(
                    f"`{name}` can be set to an outcome or to `{name}[...]`, not to `{value.name}`"
                )
            if settings.setdefault(name, wire) != wire:
                raise InputError(f"`{name}` is set twice in one world")
        key = frozenset(settings.items())
        if key not in self._worlds:
            self._worlds[key] = self.settings | settings
        return self._wire_in(self._worlds[key], variable.name)

    def constant(self, name: str, outcome: str) -> int:
        outcome = self.canonical(name, outcome)
        generator = Local(f"{name} = {outcome}", (), (name,), Kind.DETERMINISTIC, ("outcome", outcome))
        self.constants[generator] = outcome
        return self._output(generator, ())

    def _wire_in(self, world: World, wanted: str) -> int:
        pending, known = [wanted], self.known
        while pending:
            if (name := pending.pop()) in world:
                continue
            inputs, missing = [], []
            for parent in self.dag.parents[name]:
                if parent in world:
                    inputs.append(known.get(wire := world[parent], wire))
                else:
                    missing.append(parent)
            if missing:
                pending += [name, *reversed(missing)]
            else:
                world[name] = self._output(self.dag.mechanism(name), tuple(inputs))
        return world[wanted]

    def _output(self, generator: Label, inputs: tuple[int, ...]) -> int:
        new = len(self.builder.wire_types)
        if (wire := self._outputs.setdefault((generator, inputs), new)) == new:
            limits.require(len(self._outputs), limits.BOXES, "boxes in one diagram")
            self.builder.add(generator, inputs)
        return wire
