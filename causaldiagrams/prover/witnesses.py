"""Wires for the inputs that a rule only discards. A type may be empty, so each needs a real wire."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from causaldiagrams.diagram import Builder, Kind, Label, Type
from causaldiagrams.kernel import Theorem, chain
from causaldiagrams.prover.links import InContext
from causaldiagrams.prover.rewrite_rules import rules_of

GeneratorsInScope: TypeAlias = Callable[[], list[Label]]  # a function, since they are seldom needed


def witnesses(builder: Builder, labels: Iterable[Label]) -> dict[str, int]:
    """A wire of each type that the builder has, or can make from those `labels` that the laws delete."""
    wires = {wire_type: wire for wire, wire_type in enumerate(builder.wire_types)}
    waiting: dict[str, list[Label]] = {}
    ready = [label for label in labels if label.kind is not Kind.FREE]
    for label in ready:
        if lacking := [wire_type for wire_type in label.dom if wire_type not in wires]:
            waiting.setdefault(lacking[0], []).append(label)
        elif not wires.keys() >= set(label.cod):
            for wire in builder.add(label, [wires[wire_type] for wire_type in label.dom]):
                wires.setdefault(builder.wire_types[wire], wire)
                ready += waiting.pop(builder.wire_types[wire], ())
    return wires


def with_idle_inputs_filled(theorem: Theorem, dom: Type, declared: GeneratorsInScope) -> Theorem:
    """The theorem without those inputs that both sides discard and that `declared` boxes make from `dom`."""
    rule = rules_of(theorem)[0]
    types = theorem.lhs.dom
    idle = [i for i, wire in enumerate(types) if not (rule.old.needs(i) or rule.new.needs(i) or wire in dom)]
    if not idle:
        return theorem
    at_hand = list(dict.fromkeys(dom))
    can_make = witnesses(Builder(at_hand), declared())
    filled = {index for index in idle if types[index] in can_make}
    if not filled:
        return theorem
    builder = Builder([*at_hand, *[wire for index, wire in enumerate(types) if index not in filled]])
    made, kept = witnesses(builder, declared()), iter(builder.inputs[len(at_hand) :])
    inputs = [made[wire] if index in filled else next(kept) for index, wire in enumerate(types)]
    link = InContext(builder.finish(builder.paste(rule.hole, inputs)), rule)
    return chain(theorem.name, [link.prove(link.before.normal, link.after.normal)])
