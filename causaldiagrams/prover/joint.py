"""The complete search for one use of a rule: its old side in the source and its new side in the target.

Neither diagram alone need show the context, since each may have lost or merged boxes that the other keeps.
So the two are walked together, up from their outputs. Each pair of wires met is either an output of the rule
or the same port of like boxes, and those pairs of boxes are the context.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Builder, Diagram, Kind, Label
from causaldiagrams.kernel import BOUNDARY
from causaldiagrams.prover.fingerprints import Fingerprints
from causaldiagrams.prover.links import InContext
from causaldiagrams.prover.matching import ABSENT, Host, Match, Occurrence, matches, occurrence
from causaldiagrams.prover.rewrite_rules import Rule, Side
from causaldiagrams.prover.witnesses import GeneratorsInScope, witnesses

Pair: TypeAlias = tuple[int, int]  # of wires or of boxes: the source's, then the target's


def find_jointly(
    source: Fingerprints, target: Fingerprints, rule: Rule, declared: GeneratorsInScope, budget: Budget
) -> InContext | None:
    for old, new in _paired_matches(source, target, rule, budget):
        for context in _Walk(source, target, rule, old, new, budget).contexts(declared):
            budget.spend(20 * len(context.boxes))
            link = InContext(context, rule)
            if link.before == source.diagram and link.after == target.diagram:
                return link
    return None


def _paired_matches(
    source: Fingerprints, target: Fingerprints, rule: Rule, budget: Budget
) -> Iterator[tuple[Match, Match]]:
    """A match of each side, with inputs that look alike wherever both have them."""
    inputs = range(rule.old.arity)
    groups = (
        _by_boxes_present(rule.old, source.host, budget),
        _by_boxes_present(rule.new, target.host, budget),
    )
    for (old_boxes, olds), (new_boxes, news) in product(groups[0].items(), groups[1].items()):
        budget.spend(4 + len(old_boxes) + len(new_boxes))
        live = _outputs_present(rule.old, olds[0]) & _outputs_present(rule.new, news[0])
        if rule.old.alive(live) != old_boxes or rule.new.alive(live) != new_boxes:
            continue  # an output that one side has lost is unused, and so keeps no box of the other
        shared = [index for index in inputs if ABSENT not in (olds[0].wires[index], news[0].wires[index])]
        alike = defaultdict(list)
        budget.spend(len(olds) + len(news))
        for new in news:
            alike[tuple([target.values[new.wires[index]] for index in shared])].append(new)
        for old in olds:
            for new in alike.get(tuple([source.values[old.wires[index]] for index in shared]), ()):
                choices = [_input_choices(source, target, rule, old, new, index) for index in inputs]
                budget.spend(sum(map(len, choices)) // 4)
                for pairs in product(*choices):
                    yield old.with_inputs([s for s, _ in pairs]), new.with_inputs([t for _, t in pairs])


def _by_boxes_present(side: Side, host: Host, budget: Budget) -> dict[frozenset[int], list[Match]]:
    groups = defaultdict(list)
    for match in matches(side, host, budget):
        if isinstance(occurrence(side, host, match, budget), Occurrence):
            groups[frozenset([box for box, image in enumerate(match.boxes) if image != ABSENT])].append(match)
    return groups


def _outputs_present(side: Side, match: Match) -> set[int]:
    return {
        i for i, wire in enumerate(side.diagram.outputs) if wire < side.arity or match.wires[wire] != ABSENT
    }


def _input_choices(
    source: Fingerprints, target: Fingerprints, rule: Rule, old: Match, new: Match, index: int
) -> list[Pair]:
    """The wires for one input. Where a side only passes it to an output, no box says which wire it is."""
    here, there = old.wires[index], new.wires[index]
    wire_type = rule.old.diagram.dom[index]
    open_here = here == ABSENT and _passes_on(rule, new, index)
    open_there = there == ABSENT and _passes_on(rule.reverse, old, index)
    if open_here and there != ABSENT:
        return [(wire, there) for wire in [*source.wires_like(target.values[there]), ABSENT]]
    choices = []
    for wire in [*source.host.by_type.get(wire_type, ()), ABSENT] if open_here else [here]:
        others: Sequence[int] = []
        if open_there and wire == ABSENT:
            others = target.host.by_type.get(wire_type, ())
        elif open_there:
            others = target.wires_like(source.values[wire])
        choices += [(wire, other) for other in [*others, there]]
    return choices


def _passes_on(rule: Rule, new: Match, index: int) -> bool:
    """Whether the old side passes this input to an output that the rule changes and the target may use."""
    old_outputs, new_outputs = rule.old.diagram.outputs, rule.new.diagram.outputs
    given = [new_outputs[output] for output in rule.changing if old_outputs[output] == index]
    return any(wire < rule.new.arity or new.wires[wire] != ABSENT for wire in given)


class _Walk:
    """Pairs the boxes around two matches. Only a deterministic box may be in more than one pair."""

    def __init__(
        self, source: Fingerprints, target: Fingerprints, rule: Rule, old: Match, new: Match, budget: Budget
    ) -> None:
        self.values = source.values, target.values
        self.source, self.target, self.rule, self.budget = source.host, target.host, rule, budget
        self.inputs = list(zip(old.wires[: rule.old.arity], new.wires, strict=False))
        self.given = [
            (old.wires[here], new.wires[there])
            for here, there in zip(rule.old.diagram.outputs, rule.new.diagram.outputs, strict=True)
        ]
        self.outputs: dict[Pair, int] = {}
        self.pairs: dict[Pair, None] = {}
        # The partner of each box that is not deterministic. Those of the rule have none.
        self.in_target = dict.fromkeys(_draws(source.host, old.boxes), ABSENT)
        self.in_source = dict.fromkeys(_draws(target.host, new.boxes), ABSENT)

    def contexts(self, declared: GeneratorsInScope) -> Iterator[Diagram]:
        self.budget.spend(10 + len(self.given))
        if not self._pair_wires([pair for pair in self.inputs if ABSENT not in pair]):
            return
        for index, (here, there) in enumerate(self.given):
            if ABSENT in (here, there):
                continue
            is_at_hand = (
                here == there < len(self.source.diagram.dom) or self._producers((here, there)) in self.pairs
            )
            if not is_at_hand:
                self.outputs[here, there] = index
        if self._pair_wires(zip(self.source.inputs[BOUNDARY], self.target.inputs[BOUNDARY], strict=True)):
            for _ in self._pair_closed_boxes():
                if (context := self._context(declared)) is not None:
                    yield context

    def _producers(self, wires: Pair) -> Pair:
        return self.source.producer[wires[0]], self.target.producer[wires[1]]

    def _pair_wires(self, wires: Iterable[Pair]) -> bool:
        source, target = self.source, self.target
        pending = list(wires)
        for here, there in pending:
            if (here, there) not in self.outputs:
                box, other = source.producer[here], target.producer[there]
                same_port = here - source.outputs[box].start == there - target.outputs[other].start
                if not (same_port and self._pair_boxes(box, other, pending)):
                    self.budget.spend(len(pending))
                    return False
        self.budget.spend(len(pending))
        return True

    def _pair_boxes(self, box: int, other: int, pending: list[Pair]) -> bool:
        if BOUNDARY in (box, other):
            return box == other
        if (box, other) in self.pairs:
            return True
        label = self.source.labels[box]
        if label != self.target.labels[other] or box in self.in_target or other in self.in_source:
            return False
        if label.kind is not Kind.DETERMINISTIC:
            self.in_target[box], self.in_source[other] = other, box
        self.pairs[box, other] = None
        pending += zip(self.source.inputs[box], self.target.inputs[other], strict=True)
        return True

    def _undo(self, count: int) -> None:
        while len(self.pairs) > count:
            (box, other), _ = self.pairs.popitem()
            self.in_target.pop(box, None)
            self.in_source.pop(other, None)

    def _pair_closed_boxes(self) -> Iterator[None]:
        """Pair the free boxes that reach no output in every way, trying first those that look alike."""
        self.budget.spend(len(self.source.labels))
        closed = [b for b in _free(self.source) if b not in self.in_target]
        alike = defaultdict(list)
        for other in _free(self.target):
            alike[self._looks(1, other)].append(other)
        closed.sort(key=lambda box: self._looks(0, box) in alike)  # those that must change fail soonest
        stack: list[tuple[int, int, Iterator[int]]] = []
        position: int | None = 0
        while True:
            if position is not None:
                while position < len(closed) and closed[position] in self.in_target:
                    position += 1
                if position == len(closed):
                    yield None
                else:
                    looks = self._looks(0, closed[position])
                    others = chain(alike.get(looks, ()), self.target.by_label.get(looks[0], ()))
                    stack.append(
                        (position, len(self.pairs), self.target.without_twins(others, self.in_source))
                    )
            if not stack:
                return
            position, count, candidates = stack[-1]
            self._undo(count)
            self.budget.spend(4 + len(closed) // 32)
            pending: list[Pair] = []
            candidate = next(candidates, None)
            if candidate is None:
                stack.pop()
                position = None
            elif not (self._pair_boxes(closed[position], candidate, pending) and self._pair_wires(pending)):
                position = None

    def _looks(self, end: int, box: int) -> tuple[Label, tuple[object, ...]]:
        host = (self.source, self.target)[end]
        return host.labels[box], tuple([self.values[end][wire] for wire in host.inputs[box]])

    def _context(self, declared: GeneratorsInScope) -> Diagram | None:
        """The paired boxes around a hole, with whatever feeds the rule in only one of the diagrams."""
        source, target = self.source, self.target
        lost = target.graph.above([there for here, there in self.inputs if here == ABSENT != there])
        partners = [self.in_source[box] for box in lost if box in self.in_source]
        if ABSENT in partners:
            return None
        feeding = [here for here, _ in self.inputs if here != ABSENT]
        before = source.graph.above(feeding + [source.outputs[box].start for box in partners])
        if any(self.in_target.get(box) == ABSENT for box in before):
            return None
        after = self._pairs_below_the_hole(before)
        before.update([pair[0] for pair in self.pairs if pair not in after])

        builder = Builder(source.diagram.dom)
        from_source = _copy(builder, source, before, {})
        shared = {box: source.outputs[self.in_source[box]] for box in lost if box in self.in_source}
        from_target = _copy(
            builder, target, lost, {b: [from_source[w] for w in ws] for b, ws in shared.items()}
        )
        inputs = [from_source.get(here, from_target.get(there, ABSENT)) for here, there in self.inputs]
        if ABSENT in inputs:
            shown = source.diagram, target.diagram, self.rule.old.diagram, self.rule.new.diagram
            made = witnesses(builder, chain(*[diagram.boxes for diagram in shown], declared()))
            dom = self.rule.old.diagram.dom
            inputs = [made.get(dom[i], ABSENT) if w == ABSENT else w for i, w in enumerate(inputs)]
            if ABSENT in inputs:
                return None
        given = builder.paste(self.rule.hole, inputs)
        wires = {pair: given[index] for pair, index in self.outputs.items()}

        def inputs_of(box: int, other: int) -> list[int]:
            pairs = zip(source.inputs[box], target.inputs[other], strict=True)
            return [wires[pair] if pair in wires else from_source[pair[0]] for pair in pairs]

        for box, other in after:
            outputs = builder.add(source.labels[box], inputs_of(box, other))
            for pair, wire in zip(
                zip(source.outputs[box], target.outputs[other], strict=True), outputs, strict=True
            ):
                wires.setdefault(pair, wire)
        return builder.finish(inputs_of(BOUNDARY, BOUNDARY))

    def _pairs_below_the_hole(self, before: set[int]) -> dict[Pair, None]:
        after: dict[Pair, None] = {}
        for box, other in sorted(self.pairs):
            pairs = zip(self.source.inputs[box], self.target.inputs[other], strict=True)
            placed = box in before and box in self.in_target
            if not placed and any(pair in self.outputs or self._producers(pair) in after for pair in pairs):
                after[box, other] = None
        return after


def _draws(host: Host, boxes: Iterable[int]) -> list[int]:
    return [box for box in boxes if box != ABSENT and host.labels[box].kind is not Kind.DETERMINISTIC]


def _free(host: Host) -> list[int]:
    """The free boxes, lowest first."""
    return [box for box, label in reversed(host.labels.items()) if label.kind is Kind.FREE]


def _copy(builder: Builder, host: Host, boxes: set[int], known: dict[int, list[int]]) -> dict[int, int]:
    """Add those `boxes` whose outputs are not `known`. Returns the builder's wire for each of the host's."""
    wires = {wire: wire for wire in builder.inputs}
    for box in sorted(boxes):
        outputs = known.get(box) or builder.add(host.labels[box], [wires[wire] for wire in host.inputs[box]])
        wires.update(zip(host.outputs[box], outputs, strict=True))
    return wires
