"""A derivation as a kernel theorem, by the same steps that check it when it is written down."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from causaldiagrams.base import progress
from causaldiagrams.causal.derivations.derivation import Derivation, Law, Quotient
from causaldiagrams.causal.derivations.line_boxes import LineBoxes, Ordering
from causaldiagrams.causal.formulas.factors import Probability, Product, Ratio, Wire
from causaldiagrams.causal.tactics.calculations import Equality, calculation
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.queries import DoQuery
from causaldiagrams.causal.tactics.ratios import by_numerator
from causaldiagrams.causal.tactics.steps import by_product, by_rule
from causaldiagrams.causal.tactics.support import Unprovable
from causaldiagrams.diagram import Builder, Diagram, OutcomeState
from causaldiagrams.kernel import Theorem
from causaldiagrams.prover.rewrite_rules import Citation
from causaldiagrams.prover.steps import by_rules


class DerivationProver:
    """The lines of a derivation as diagrams, whose inputs and outputs are in the order `ordered`."""

    def __init__(self, calculus: Calculus, derivation: Derivation, ordered: Ordering) -> None:
        self.calculus, self.derivation = calculus, derivation
        self.line_boxes = LineBoxes(derivation, ordered)
        self._ratios: dict[Ratio, Diagram] = {}
        for ratio in derivation.ratios(with_lemmas=True):
            inputs, evidence, head, fixed = self.line_boxes.of_ratio(ratio)
            joint = self._diagram(ratio.numerator, inputs, [*evidence, *head], fixed)
            self._ratios[ratio] = joint.given(len(evidence))

    def result(self) -> Diagram:
        return self._line(self.derivation, self.derivation.result)

    def theorem(self) -> Equality:
        """That the query equals the result. Raises `Unprovable`."""
        proved: dict[Derivation, Theorem] = {}
        for derivation in self.derivation.with_lemmas():
            start = source = self._line(derivation, (derivation.query,))
            steps: list[Theorem] = []
            for formula, by in derivation.lines:
                progress.tick()
                target = self._line(derivation, formula)
                if isinstance(by, Quotient):
                    outcome = by_numerator(proved[by.joint], self.calculus, source, target)
                elif isinstance(by, Derivation):
                    outcome = by_rules(source, target, [Citation(proved[by])])
                elif by is Law.PRODUCT:
                    outcome = by_product(self.calculus, source, target)
                else:
                    outcome = by_rule(self.calculus, int(by.removeprefix("rule")), source, target)
                if not outcome.theorem:
                    raise Unprovable(
                        outcome.reason.split(", but ", 1)[-1] or "a step of its derivation fails"
                    )
                steps.append(outcome.theorem)
                source = target
            proved[derivation] = calculation(start, *steps).theorem(start, source)
        return Equality.of(proved[self.derivation])

    def _line(self, derivation: Derivation, formula: Product) -> Diagram:
        return self._diagram(formula, *self.line_boxes.boundary(derivation), derivation.fixed)

    def _diagram(
        self, formula: Product, inputs: Sequence[str], outputs: Sequence[str], fixed: Mapping[str, str]
    ) -> Diagram:
        builder, ordered = Builder(inputs), self.line_boxes.ordered
        wires = dict(zip(map(Wire, inputs), builder.inputs, strict=True))
        for factor, names, made, wire_of, outcomes in self.line_boxes.boxes(formula, fixed):
            if isinstance(factor, Probability):
                query = DoQuery(tuple(made), tuple(ordered(factor.given)), tuple(ordered(factor.intervened)))
                diagram = query.diagram(self.calculus.dag)
            else:
                diagram = self._ratios[factor]
            ports = [
                builder.add(OutcomeState(name, outcomes[name]), ())[0]
                if name in outcomes
                else wires[wire_of[name]]
                for name in names
            ]
            wires.update(zip([wire_of[name] for name in made], builder.paste(diagram, ports), strict=True))
        return builder.finish([wires[Wire(name)] for name in outputs])
