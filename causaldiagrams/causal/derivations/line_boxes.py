"""The lines of a derivation as boxes on wires, which is how they are written down and given to the kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.causal.derivations.derivation import Derivation, Quotient
from causaldiagrams.causal.formulas.factors import (
    Probability,
    Product,
    Ratio,
    Setting,
    Wire,
    causes_first,
    heads,
)

Ordering: TypeAlias = Callable[[Iterable[str]], list[str]]


class Box(NamedTuple):
    """A factor in a line. Each of its inputs has an outcome, or else a wire."""

    factor: Probability | Ratio
    inputs: Sequence[str]
    outputs: Sequence[str]
    wires: Mapping[str, Wire]
    outcomes: Mapping[str, str]


class RatioShape(NamedTuple):
    """A ratio is its numerator, as a diagram from `inputs` to `evidence` and `head`, given the evidence."""

    inputs: Sequence[str]
    evidence: Sequence[str]
    head: Sequence[str]
    fixed: Mapping[str, str]


class LineBoxes:
    """Lists variables in one order throughout, since a conditional in another order is another box."""

    def __init__(self, derivation: Derivation, ordered: Ordering) -> None:
        self.ordered = ordered
        self.joints = {
            line.by.ratio: line.by.joint
            for each in derivation.with_lemmas()
            for line in each.lines
            if isinstance(line.by, Quotient)
        }

    def boundary(self, derivation: Derivation) -> tuple[list[str], list[str]]:
        """The inputs and the outputs of each line."""
        return self.ordered(derivation.inputs), self.ordered(derivation.query.head)

    def of_ratio(self, ratio: Ratio) -> RatioShape:
        drawn, joint = heads(ratio.numerator), self.joints.get(ratio)
        inputs = self.boundary(joint)[0] if joint else self.ordered(ratio.free - drawn)
        evidence, head = self.ordered(drawn - ratio.head), self.ordered(ratio.head)
        return RatioShape(inputs, evidence, head, joint.fixed if joint else {})

    def boxes(self, formula: Product, fixed: Mapping[str, str]) -> list[Box]:
        """Each after those that give its inputs."""
        settled, boxes = {Wire(name): outcome for name, outcome in fixed.items()}, []
        for factor, wires in causes_first(formula):
            if isinstance(factor, Setting):
                settled[wires[factor.variable]] = factor.outcome
                continue
            if isinstance(factor, Ratio):
                shape = self.of_ratio(factor)
                inputs = [*shape.inputs, *shape.evidence]
            else:
                assert isinstance(factor, Probability)
                inputs = self.ordered(factor.given) + self.ordered(factor.intervened)
            outcomes = {name: settled[wires[name]] for name in inputs if wires[name] in settled}
            boxes.append(Box(factor, inputs, self.ordered(factor.head), wires, outcomes))
        return boxes
