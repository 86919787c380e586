"""Finding one side of a rule in a normal form, modulo the laws.

This is the matching half of double-pushout rewriting, whose gluing and convexity conditions `occurrence`
tests (Bonchi and others, *String diagram rewrite theory II*). The kernel tests them again.

A box of the side may be absent, where the context discards all that it gives. Two inputs may be one wire.
A deterministic box may serve twice, and serve the context too.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.kernel import BOUNDARY, EditableGraph, Use
from causaldiagrams.prover.rewrite_rules import Side

ABSENT = -2


class Host:
    """The normal form of a diagram, indexed for matching."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram.normal
        self.graph = graph = EditableGraph(self.diagram)
        # The graph's own tables, which an edit changes in place. The matcher only reads them.
        self.labels, self.inputs, self.outputs = graph.labels, graph.inputs, graph.outputs
        self.producer, self.uses = graph.producer, graph.uses
        self.by_label: dict[Label, dict[int, None]] = {}
        for box, label in self.labels.items():
            self.by_label.setdefault(label, {})[box] = None

    @cached_property
    def by_type(self) -> dict[str, list[int]]:
        """The wires of each type, before any edit."""
        wires: dict[str, list[int]] = {}
        for wire, wire_type in enumerate(self.diagram.wire_types):
            wires.setdefault(wire_type, []).append(wire)
        return wires

    def without_twins(self, boxes: Iterable[int], taken: Container[int]) -> Iterator[int]:
        """The boxes, all of one label, that are not taken; but only one of those that nothing tells apart."""
        tried = set()
        for box in boxes:
            if box not in taken:
                if any(map(self.uses.__getitem__, self.outputs[box])):
                    yield box
                elif (inputs := tuple(self.inputs[box])) not in tried:
                    tried.add(inputs)
                    yield box


class Match(NamedTuple):
    """The host's box for each box of a side, and its wire for each wire. Either may be `ABSENT`."""

    boxes: list[int]
    wires: list[int]

    def with_inputs(self, inputs: Sequence[int]) -> Match:
        return Match(self.boxes, [*inputs, *self.wires[len(inputs) :]])


def matches(side: Side, host: Host, budget: Budget, seed: tuple[int, int] | None = None) -> Iterator[Match]:
    """Every way to lay the side's boxes on the host's, the outermost and fullest first.

    With a `seed`, a box of the side and one of the host, only the ways that pair those.
    """
    if not side.free_labels.keys() <= host.by_label.keys():
        return
    labels = side.diagram.boxes
    match: Match | None = Match([ABSENT] * len(labels), [ABSENT] * len(side.users))
    if match and seed:
        match = _extended(side, host, match, *seed, budget)
    if match is None:
        return
    roots = side.roots(seed[0] if seed else None)
    stack: list[tuple[int, Match, Iterator[int]]] = []
    depth = 0
    while True:
        if match is not None:
            while depth < len(roots) and match.boxes[roots[depth]] != ABSENT:
                depth += 1
            if depth == len(roots):
                yield match
            else:
                root = roots[depth]
                found = _candidates(side, host, match, root, budget)
                if labels[root].kind is Kind.FREE:
                    stack.append((depth, match, host.without_twins(found, match.boxes)))
                else:
                    stack.append((depth, match, _unused_first(found, match.boxes)))
        if not stack:
            return
        depth, match, candidates = stack[-1]
        box = next(candidates, None)
        if box is None:
            stack.pop()
            match = None
        elif box != ABSENT:
            match = _extended(side, host, match, roots[depth], box, budget)
        depth += 1


def might_fit(side: Side, host: Host, box: int, image: int) -> bool:
    """A quick test that most hopeless seeds fail: the labels next to `image` are those next to `box`."""
    pattern, labels = side.diagram, host.labels
    for port, wire in zip(pattern.box_inputs[box], host.inputs[image], strict=True):
        if port >= side.arity and labels.get(host.producer[wire]) != pattern.boxes[pattern.producer[port]]:
            return False
    if box not in side.inner_uses:
        return True
    for wire in host.outputs[image]:
        for user, port in host.uses[wire]:
            if (labels.get(user), port) in side.inner_uses[box]:
                return True
    return False


def _unused_first(boxes: Iterable[int], used: list[int]) -> Iterator[int]:
    """The choices for a box that is not free. It rarely serves twice, so that is tried late."""
    again = []
    for box in boxes:
        if box in used:
            again.append(box)
        else:
            yield box
    yield from again
    yield ABSENT


def _extended(side: Side, host: Host, match: Match, root: int, image: int, budget: Budget) -> Match | None:
    """The match with `root` laid on `image`, and so all above it."""
    pattern, arity = side.diagram, side.arity
    boxes, wires = match.boxes.copy(), match.wires.copy()
    taken = set(boxes)
    pending = [(root, image)]
    budget.spend(2 + len(boxes) // 16)
    for box, image in pending:
        if boxes[box] == image:
            continue
        label = pattern.boxes[box]
        if boxes[box] != ABSENT or host.labels.get(image) != label:
            break
        if image in taken and label.kind is not Kind.DETERMINISTIC:
            break
        taken.add(image)
        boxes[box] = image
        first = pattern.first_output[box]
        outputs = host.outputs[image]
        if any(wires[first + port] not in (ABSENT, wire) for port, wire in enumerate(outputs)):
            break
        wires[first : first + len(outputs)] = outputs
        for port, wire in zip(pattern.box_inputs[box], host.inputs[image], strict=True):
            if wires[port] == ABSENT:
                wires[port] = wire
                if port >= arity:
                    pending.append((pattern.producer[port], host.producer[wire]))
            elif wires[port] != wire:
                budget.spend(len(pending))
                return None
    else:
        budget.spend(len(pending))
        return Match(boxes, wires)
    budget.spend(len(pending))
    return None


def _candidates(side: Side, host: Host, match: Match, root: int, budget: Budget) -> Iterable[int]:
    """The boxes that `root` might be: those below the least used wire that is matched above it, if any is."""
    pattern = side.diagram
    towards_root: dict[int, tuple[int, int] | None] = {root: None}  # the next box down, and its port
    anchors = []
    above = [root]
    for box in above:
        for port, wire in enumerate(pattern.box_inputs[box]):
            source = pattern.producer[wire]
            if match.wires[wire] != ABSENT:
                anchors.append((len(host.uses[match.wires[wire]]), match.wires[wire], box, port))
            elif source != BOUNDARY and source not in towards_root:
                towards_root[source] = box, port
                above.append(source)
    budget.spend(len(above))
    if not anchors:
        return reversed(host.by_label.get(pattern.boxes[root], {}))
    _, wire, box, port = min(anchors)
    wires = [wire]
    while True:
        label = pattern.boxes[box]
        uses = [use for wire in wires for use in host.uses[wire]]
        budget.spend(len(uses) // 4)
        found = [user for user, at in uses if at == port and host.labels.get(user) == label]
        step = towards_root[box]
        if step is None:
            return sorted(found, reverse=True)
        offset = pattern.box_inputs[step[0]][step[1]] - pattern.first_output[box]
        wires = [host.outputs[user][offset] for user in found]
        box, port = step


class MatchFault(Enum):
    """Why a match cannot be cut out."""

    LEAKS = auto()
    NOT_CONVEX = auto()


class Occurrence(NamedTuple):
    """A match that can be cut out of its host."""

    match: Match
    kept: set[int]  # deterministic boxes of the match that the context needs too
    uses: dict[int, list[Use]]  # for each wire that is an output of the side, the uses that may take it


def occurrence(side: Side, host: Host, match: Match, budget: Budget) -> Occurrence | MatchFault:
    """What the context makes of a match. An input that is absent is passed over."""
    wires, matched = match.wires, set(match.boxes) - {ABSENT}
    exposed = dict.fromkeys([wires[output] for output in side.diagram.outputs if wires[output] != ABSENT])
    inputs = [wire for wire in wires[: side.arity] if wire != ABSENT]
    kept = matched.intersection([host.producer[wire] for wire in inputs])
    if kept and _holds_a_draw(host, kept):
        return MatchFault.NOT_CONVEX
    if not _keep_leaking(host, matched, exposed, kept):
        return MatchFault.LEAKS
    before = _upstream(side, host, match, budget)
    if not before.isdisjoint(matched):
        kept |= before & matched
        if _holds_a_draw(host, kept):
            return MatchFault.NOT_CONVEX
    gone = matched - kept
    uses = {
        wire: sorted([use for use in host.uses[wire] if use[0] not in gone and use[0] not in before])
        for wire in exposed
    }
    budget.spend(4 + len(wires) + sum(map(len, uses.values())) // 4)
    return Occurrence(match, kept, uses)


def _upstream(side: Side, host: Host, match: Match, budget: Budget) -> set[int]:
    """The boxes above the inputs; or nothing, if no path leads back to an input from the match."""
    if not side.loose_outputs:
        return set()
    starts, safe = set(), -1
    for output in side.loose_outputs:
        if match.wires[output] != ABSENT:
            starts.update([user for user, _ in host.uses[match.wires[output]] if user != BOUNDARY])
            safe &= side.fed_by[output]
    unsafe = [w for index, w in enumerate(match.wires[: side.arity]) if w != ABSENT and not safe >> index & 1]
    if not starts:
        return set()
    near = host.graph.above(unsafe, min([host.graph.level[box] for box in starts]))
    budget.spend(len(near) // 2)
    if near.isdisjoint(starts):
        return set()
    before = host.graph.above(unsafe)
    budget.spend(len(before))
    return before


def _holds_a_draw(host: Host, boxes: set[int]) -> bool:
    """Whether any of the boxes is not deterministic, and so cannot be both the rule's and the context's."""
    return any(host.labels[box].kind is not Kind.DETERMINISTIC for box in boxes)


def _keep_leaking(host: Host, matched: set[int], exposed: dict[int, None], kept: set[int]) -> bool:
    """Add to `kept` each box with an inner wire that the context uses. False if one cannot be kept."""
    pending = list(kept)
    for box in matched:
        for wire in host.outputs[box]:
            if wire not in exposed and any(user not in matched for user, _ in host.uses[wire]):
                pending.append(box)
    while pending:
        box = pending.pop()
        if host.labels[box].kind is not Kind.DETERMINISTIC:
            return False
        kept.add(box)
        sources = {host.producer[wire] for wire in host.inputs[box] if wire not in exposed}
        pending += (sources & matched) - kept
    return True
