"""What one use of a rule can make of a diagram, with no target to aim at.

Each `Move` is one double-pushout rewrite: a match, and a choice of its pushout complement, which here is a
choice of the uses that take each output of the rule.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Builder, Diagram
from causaldiagrams.kernel import BOUNDARY, Use
from causaldiagrams.prover.matching import ABSENT, Host, Match, MatchFault, Occurrence, matches, occurrence
from causaldiagrams.prover.rewrite_rules import Rule

_STAY = -1  # in place of an output of the rule: the use keeps the wire that it has
_MOST_SHARINGS = 32  # past this, the uses of a wire are not shared out in every way


class Move(NamedTuple):
    """One use of a rule, found but not yet made."""

    host: Host
    rule: Rule
    match: Match
    removed: set[int]
    takes: dict[Use, int]  # the output of the rule that each use takes

    @property
    def inputs(self) -> list[int]:
        return self.match.wires[: self.rule.old.arity]

    def result(self) -> Diagram:
        return self.around(self.rule.new.diagram)[0]

    def around(self, middle: Diagram) -> tuple[Diagram, list[int]]:
        """The host with `middle` for the match, and each box's origin: b of the host, or ~b of `middle`."""
        diagram, takes = self.host.diagram, self.takes
        builder = Builder(diagram.dom)
        wires = [*builder.inputs, *[ABSENT] * (len(diagram.wire_types) - len(diagram.dom))]
        takers = {user for user, _ in takes}
        before, after = [], []
        for box, ports in enumerate(diagram.box_inputs):
            if box not in self.removed:
                inputs = [wires[wire] for wire in ports]
                if box in takers or ABSENT in inputs:
                    after.append(box)
                else:
                    before.append(box)
                    first, outputs = diagram.first_output[box], builder.add(diagram.boxes[box], inputs)
                    wires[first : first + len(outputs)] = outputs
        given = builder.paste(middle, [wires[wire] for wire in self.inputs])

        def inputs_of(user: int, ports: Sequence[int]) -> list[int]:
            if user not in takers:
                return [wires[wire] for wire in ports]
            return [given[takes[user, i]] if (user, i) in takes else wires[w] for i, w in enumerate(ports)]

        for box in after:
            first = diagram.first_output[box]
            outputs = builder.add(diagram.boxes[box], inputs_of(box, diagram.box_inputs[box]))
            wires[first : first + len(outputs)] = outputs
        order = [*before, *range(-1, ~len(middle.boxes), -1), *after]
        return builder.finish(inputs_of(BOUNDARY, diagram.outputs)), order


def moves(host: Host, rule: Rule, budget: Budget, faults: set[MatchFault] | None = None) -> Iterator[Move]:
    """The uses of a rule that take only wires of the host. Why other matches fail is added to `faults`."""
    old = rule.old
    for match in matches(old, host, budget):
        for bound in _with_every_input(host, rule, match):
            found = occurrence(old, host, bound, budget)
            if isinstance(found, Occurrence):
                yield from _shared_out(host, rule, found, budget)
            elif faults is not None:
                faults.add(found)


def _with_every_input(host: Host, rule: Rule, match: Match) -> Iterator[Match]:
    """An input that no matched box fixes may be any wire; where it makes no difference, the first will do."""
    inputs = match.wires[: rule.old.arity]
    if ABSENT not in inputs:
        yield match
        return
    if match.boxes.count(ABSENT) == len(match.boxes) and not rule.old.passed and not rule.new.free_labels:
        return
    choices = []
    for index, (wire, wire_type) in enumerate(zip(inputs, rule.old.diagram.dom, strict=True)):
        wires = host.by_type.get(wire_type, []) if wire == ABSENT else [wire]
        choices.append(wires if index in rule.old.passed or rule.new.needs(index) else wires[:1])
    for chosen in product(*choices):
        yield match.with_inputs(chosen)


def _shared_out(host: Host, rule: Rule, found: Occurrence, budget: Budget) -> Iterator[Move]:
    old, (boxes, wires) = rule.old, found.match
    removed = {image for image, pure in zip(boxes, old.pure, strict=True) if not pure} - found.kept - {ABSENT}
    options: dict[int, list[int]] = {wire: [] for wire in found.uses}
    for index in rule.changing:
        if (wire := wires[old.diagram.outputs[index]]) != ABSENT:
            options[wire].append(index)
    uses, choices = [], []
    for wire, outputs in options.items():
        if host.producer[wire] not in removed:
            outputs.append(_STAY)
        uses += found.uses[wire]
        choices += [outputs] * len(found.uses[wire])
    for sharing in _sharings(choices):
        budget.spend(2 + len(uses) // 4)
        takes = {use: output for use, output in zip(uses, sharing, strict=True) if output != _STAY}
        if takes or removed or rule.new.free_labels:
            yield Move(host, rule, found.match, removed, takes)


def _sharings(choices: list[list[int]]) -> Iterator[Sequence[int]]:
    """A choice for each use: every way if they are few, else those in which one use at most differs."""
    if prod([len(options) for options in choices if len(options) > 1][:_MOST_SHARINGS]) <= _MOST_SHARINGS:
        yield from product(*choices)
        return
    usual = [[options[end] for options in choices] for end in (0, -1)]
    yield from usual
    for sharing in usual:
        for index, options in enumerate(choices):
            for other in options:
                if other != sharing[index]:
                    yield [*sharing[:index], other, *sharing[index + 1 :]]
