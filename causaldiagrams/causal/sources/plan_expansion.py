"""The formula that a plan gives, and the lines of the do-calculus that lead to it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.derivations import long_chains
from causaldiagrams.causal.derivations.derivation import Derivation, Line, Quotient
from causaldiagrams.causal.derivations.equal_queries import essential, rule_path
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Probability,
    Product,
    Ratio,
    Setting,
    Sum,
    Variables,
    bottom_up,
    flattened,
    heads,
    mentioned,
    sums,
)
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.sources.plans import Dividing, Pins, SourcePlan, Splitting

ANY_OUTCOME = "any"  # stands for an outcome that makes no difference, where no source suggests one


class Working(NamedTuple):
    result: Product
    lines: Sequence[Line] = ()


class _Surroundings(NamedTuple):
    """The outcomes that are in force at some place in a formula, and the query's inputs that reach it."""

    pins: frozenset[tuple[str, str]]
    inputs: Variables

    def inside(self, bound: Variables, pins: Iterable[tuple[str, str]] = ()) -> _Surroundings:
        outer = [pin for pin in self.pins if pin[0] not in bound]
        return _Surroundings(frozenset([*outer, *pins]), self.inputs - bound)


class PlanExpansion:
    """Lines are kept only if it `explains`, since they take far more room than the formula."""

    def __init__(self, problem: SourcesProblem, explains: bool) -> None:
        self.problem, self.dag, self.explains = problem, problem.dag, explains
        self._done: dict[Hashable, Working] = {}
        self._size = 0

    def of(self, query: Probability, plan: SourcePlan) -> Working:
        """The result is the same whether `query` is as asked, or has only the conditions that matter."""
        inputs = query.free - query.head | self.problem.effect.given | self.problem.effect.intervened
        pins = frozenset(pin for pin in self.problem.effect.fixed.items() if pin[0] in inputs)
        return trampoline(self._restated(query, plan, _Surroundings(pins, inputs)))

    def _restated(self, old: Probability, plan: SourcePlan, around: _Surroundings) -> Recursive[Working]:
        """From `old` to the plan's query by the three rules, and on from there.

        A variable that is gained on the way makes no difference, so it takes whatever value a source has.
        """
        new = plan.query
        clashing = frozenset(
            name for name, outcome in plan.pins.items() if (name, outcome) not in around.pins
        )
        gained = (new.free - old.free - around.inputs | clashing) & new.free
        pins = {name: plan.pins[name] for name in gained & clashing}
        values = self._values(gained, pins)
        inside = around.inside(gained, pins.items())
        key = plan, frozenset(pin for pin in inside.pins if pin[0] in new.free), inside.inputs
        if key not in self._done:
            self._done[key] = yield self._worked(plan, inside)
        inner = self._done[key]

        def wrapped(formula: Product) -> Product:
            used = [value for value in values if not value.head.isdisjoint(mentioned(formula))]
            return (Sum(heads(used), (*used, *formula)),) if used else formula

        if not self.explains:
            return Working(wrapped(inner.result))
        start = essential(self.dag, old) if gained & old.free else old
        lines = [Line((step,), law) for step, law in rule_path(self.dag, old, start)]
        onward = [Line((step,), law) for step, law in rule_path(self.dag, start, new)]
        lines += [Line(wrapped(formula), by) for formula, by in chain(onward, inner.lines)]
        return Working(wrapped(inner.result), lines)

    def _values(self, variables: Variables, pins: Pins) -> list[Factor]:
        """An outcome or a distribution for each. Averaging makes better use of a finite sample."""
        values: list[Factor] = []
        for name in self.dag.in_order(variables):
            weights = [
                Probability(frozenset([name]), source.given, source.intervened)
                for source in self.problem.sources
            ]
            known = [
                _at(weight, source.fixed)
                for weight, source in zip(weights, self.problem.sources, strict=True)
                if name in source.targets and len(weight.free) == len(source.fixed) + 1
            ]
            is_averaged = known and name not in pins
            values.append(known[0] if is_averaged else Setting(name, pins.get(name, self._any_outcome(name))))
        return values

    def _any_outcome(self, name: str) -> str:
        named = [self.problem.effect.fixed, *[source.fixed for source in self.problem.sources]]
        return next((fixed[name] for fixed in named if name in fixed), ANY_OUTCOME)

    def _worked(self, plan: SourcePlan, around: _Surroundings) -> Recursive[Working]:
        progress.tick()
        if isinstance(plan, Splitting):
            return (yield from self._split(plan, around))
        if isinstance(plan, Dividing):
            return (yield from self._divided(plan, around))
        return Working((plan.query,))

    def _split(self, plan: Splitting, around: _Surroundings) -> Recursive[Working]:
        parts = [part for part, _ in plan.chain]
        bound = heads(parts) - plan.query.head
        inside, workings = around.inside(bound | plan.query.head), list[Working]()
        for part, its_plan in plan.chain:
            workings.append((yield self._restated(part, its_plan, inside)))
        result = sums(chain(*[working.result for working in workings]), bound)
        if not self.explains:
            return Working(result)
        factors = [Derivation(part, working.lines) for part, working in zip(parts, workings, strict=True)]
        is_long = sum(isinstance(factor, Probability) for factor in bottom_up(result)) >= long_chains.LONG
        lines = long_chains.factorised(long_chains.in_stretches(factors) if is_long else factors)
        if not bound and len(parts) == 1:
            del lines[0]
        self._size += sum(len(wires) for line in lines for _, wires in flattened(line.formula))
        limits.require(self._size, limits.DERIVATION_SIZE, "or more mentions of variables in one proof")
        return Working(result, [Line(sums(formula, bound), by) for formula, by in lines])

    def _divided(self, plan: Dividing, around: _Surroundings) -> Recursive[Working]:
        head, joint = plan.query.head, plan.joint
        inside = around.inside(joint.head)._replace(inputs=frozenset())
        numerator, lines = yield self._restated(joint, plan.plan, inside)
        if not self.explains:
            return Working(_conditional(head, numerator))
        ratio = Ratio(head, numerator, (Sum(head, numerator),))
        ratio.free |= joint.free  # as a box, it has even the inputs that it ignores
        return Working((ratio,), [Line((ratio,), Quotient(plan.query, ratio, Derivation(joint, lines)))])


def _at(probability: Probability, pins: Pins) -> Factor:
    settings = [Setting(name, outcome) for name, outcome in pins.items()]
    return Sum(frozenset(pins), (*settings, probability)) if pins else probability


def _conditional(head: Variables, joint: Product) -> Product:
    """The distribution of `head` given the other heads of `joint`, less the factors that cancel."""
    above = tuple(factor for factor in joint if not factor.free.isdisjoint(head))
    return (Ratio(head, above, below),) if (below := summed_out(above, head)) else above


def summed_out(product: Product, gone: Variables) -> Product:
    return trampoline(_summed_out(product, gone))


def _summed_out(product: Product, gone: Variables) -> Recursive[Product]:
    """A head that no other factor uses is summed out inside its own factor, which may leave nothing."""
    factors = list(product)
    while unused := gone & heads(factors) - frozenset().union(*[f.free - f.head for f in factors]):
        factor = next((f for f in factors if f.head & unused and not _is_opaque(f, unused)), None)
        if factor is None:
            break
        factors.remove(factor)
        gone -= factor.head & unused
        if factor.head <= unused:
            continue
        if isinstance(factor, Sum):
            factors += yield _summed_out(factor.factors, factor.bound | factor.head & unused)
        elif isinstance(factor, Probability):
            factors.append(Probability(factor.head - unused, factor.given, factor.intervened))
    return sums(factors, gone)


def _is_opaque(factor: Factor, unused: Variables) -> bool:
    return isinstance(factor, Ratio) and not factor.head <= unused
