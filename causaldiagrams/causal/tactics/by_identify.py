"""The tactic `identify`: a query equals its formula, or a valid adjustment, by the derivation of that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.criteria.adjustment import adjustment_flaw
from causaldiagrams.causal.criteria.selection import SELECTED
from causaldiagrams.causal.derivations.builder import DerivationBuilder
from causaldiagrams.causal.derivations.derivation import Derivation
from causaldiagrams.causal.derivations.equal_queries import NoSuchStep
from causaldiagrams.causal.formulas.factors import Probability, Variables
from causaldiagrams.causal.identification.methods import Adjustment
from causaldiagrams.causal.identification.verdict import identify
from causaldiagrams.causal.query import Item, Query, Variable, as_wires
from causaldiagrams.causal.tactics.calculations import Equality, calculation
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.contexts import Frame
from causaldiagrams.causal.tactics.derivation_prover import DerivationProver
from causaldiagrams.causal.tactics.occurrences import (
    Change,
    PlacedQuery,
    conditional_queries,
    replaced,
    unconditional_queries,
)
from causaldiagrams.causal.tactics.product_steps import multiply_out
from causaldiagrams.causal.tactics.queries import DoQuery
from causaldiagrams.causal.tactics.support import Unprovable
from causaldiagrams.diagram import Diagram, OutcomeState
from causaldiagrams.prover.steps import Outcome


def by_identify(calculus: Calculus, source: Diagram, target: Diagram | None) -> Outcome:
    """One query, on either side, becomes its formula. The chain rule may arrange that differently."""
    forwards = _FormulaFinder(calculus, source, target)
    try:
        steps = forwards.theorem()
        if target is not None and not steps:
            steps = _FormulaFinder(calculus, target, source).theorem()
            steps = steps and steps.backwards()
        if target is not None and steps:
            return Outcome(steps.theorem(source, target))
    except Unprovable as unprovable:
        return Outcome(reason=f"this is the query's formula, but {unprovable}")
    reasons = forwards.faults[:1] + (["`identify` gives this"] if forwards.results else [])
    reason = "; ".join(reasons) or "`identify` changes no query here"
    return Outcome(reason=reason, gives=forwards.results[:1])


class _FormulaFinder:
    """Tries each query of `source`. It keeps what they can become, and why any cannot."""

    def __init__(self, calculus: Calculus, source: Diagram, target: Diagram | None) -> None:
        self.calculus, self.dag, self.source, self.target = calculus, calculus.dag, source, target
        self.results: list[Diagram] = []
        self.faults: list[str] = []

    def theorem(self) -> Equality | None:
        host = self.source.normal
        unconditional = list(unconditional_queries(self.dag, host))
        for placed in [*reversed(unconditional), *conditional_queries(self.calculus, host)]:
            for place, derivation in self._derivations(placed):
                change = self._change(place, derivation)
                if not change or change.result == host:
                    continue
                self.results.append(change.result)
                if theorem := self._to_target(change):
                    return theorem
        return None

    def _to_target(self, change: Change) -> Equality | None:
        if self.target is None:
            return None
        if change.result == self.target:
            return change.prove()
        with suppress(Exhausted):
            if rest := multiply_out(self.calculus, change.result, self.target, Budget(limits.MATCH_WORK)):
                return calculation(change.prove(), rest)
        return None

    def _change(self, placed: PlacedQuery, derivation: Derivation) -> Change | None:
        query = placed.query
        others = sorted(self.dag.order, key=derivation.fixed.__contains__)  # as `Formula.ordered` has them
        names = dict.fromkeys((*query.do, *query.given, *query.targets, *others))
        rank = {name: position for position, name in enumerate(names)}
        prover = DerivationProver(self.calculus, derivation, lambda each: sorted(each, key=rank.__getitem__))
        old = Frame.of_variables(query.do + query.given, query.targets).draw(query.diagram(self.dag))
        return replaced(self.source.normal, placed.part(prover.result()), prover.theorem, old)

    def _derivations(self, placed: PlacedQuery) -> Iterator[tuple[PlacedQuery, Derivation]]:
        """Of the formula that `identify` prints, and of the adjustments that the target suggests."""
        query = placed.query
        if printed := self._printed(query):
            yield placed, printed
        if self.target is None:
            return
        target = self.target.normal
        for response in conditional_queries(self.calculus, target):
            if response.query.do or set(response.query.targets) != set(query.targets):
                continue
            # The laws have dropped the `do` of any treatment that is no ancestor. The response still has it.
            others = {v: response.wires[v] for v in response.query.given if v not in query.inputs}
            idle = {v: wire for v, wire in others.items() if wire < len(target.dom) and not query.given}
            makers = {v: target.boxes[target.producer[w]] for v, w in others.items() if w >= len(target.dom)}
            fixed = {v: maker.name for v, maker in makers.items() if isinstance(maker, OutcomeState)}
            place = PlacedQuery(query._replace(do=(*query.do, *idle)), {**placed.wires, **idle})
            if adjusted := self._adjusted(place.query, frozenset(response.query.given), fixed):
                yield place, adjusted

    def _printed(self, query: DoQuery) -> Derivation | None:
        given = [Item(Variable(v), (SELECTED,) if v in self.dag.selected else None) for v in query.given]
        asked = Query(as_wires(query.targets), (*as_wires(query.do, intervened=True), *given))
        try:
            found = identify(self.dag, asked)
            if not found:
                self.faults.append(f"`{query}` is not identifiable: {found.reason}")
                return None
            derivation = found.certificate.derivation
        except Unanswerable as refusal:
            self.faults.append(refusal.message)
            return None
        # Whatever outcome a condition has, it comes by a wire.
        fixed = {name: outcome for name, outcome in derivation.fixed.items() if name not in query.inputs}
        return replace(derivation, fixed=fixed)

    def _adjusted(self, query: DoQuery, seen: Variables, fixed: dict[str, str]) -> Derivation | None:
        """By adjustment, where the response is given the variables `seen`, of which some are `fixed`."""
        dag, asked = self.dag, query.unordered
        selection = dag.selected.intersection(fixed)
        treatments = asked.intervened & seen | frozenset(fixed) - selection
        covariates = seen.difference(asked.free, fixed)
        builder = DerivationBuilder(dag, asked, fixed, selection)
        try:
            Adjustment(Probability(asked.head, asked.given & seen, treatments), covariates).rewrite(builder)
        except NoSuchStep:
            roles = map(dag.in_order, (asked.intervened | treatments, asked.head, covariates))
            if query.do and not query.given and (flaw := adjustment_flaw(dag, *roles)):
                self.faults.append(f"this is no valid adjustment: {flaw}")
            return None
        return builder.derivation()
