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


class Expanded(NamedTuple):
    """A plan's formula, and the lines that lead to it."""

    result: Product
    lines: Sequence[Line] = ()


class _Context(NamedTuple):
    """The outcomes that are in force at some place in a formula, and the query's inputs that reach it."""

    pins: frozenset[tuple[str, str]]
    inputs: Variables

    def inside(self, bound: Variables, pins: Iterable[tuple[str, str]] = ()) -> _Context:
        outer = [pin for pin in self.pins if pin[0] not in bound]
        return _Context(frozenset([*outer, *pins]), self.inputs - bound)


class PlanExpansion:
    """Lines are kept only if asked for, since they take far more room than the formula."""

    def __init__(self, problem: SourcesProblem, with_lines: bool) -> None:
        self.problem, self.dag, self.with_lines = problem, problem.dag, with_lines
        self._known: dict[Hashable, Expanded] = {}
        self._size = 0

    def of(self, query: Probability, plan: SourcePlan) -> Expanded:
        """The result is the same whether `query` is as asked, or has only the conditions that matter."""
        inputs = query.free - query.head | self.problem.effect.given | self.problem.effect.intervened
        pins = frozenset(pin for pin in self.problem.effect.fixed.items() if pin[0] in inputs)
        return trampoline(self._restated(query, plan, _Context(pins, inputs)))

    def _restated(self, old: Probability, plan: SourcePlan, around: _Context) -> Recursive[Expanded]:
        """From `old` to the plan's query by the three rules, and on from there.

        A variable that is gained on the way makes no difference, so it takes whatever value a source has.
        """
        new = plan.query
        clashing = frozenset(
            name for name, outcome in plan.pins.items() if (name, outcome) not in around.pins
        )
        gained = (new.free - old.free - around.inputs | clashing) & new.free
        pins = {name: plan.pins[name] for name in gained & clashing}
        values = [self._value(name, pins) for name in self.dag.in_order(gained)]
        inside = around.inside(gained, pins.items())
        key = plan, frozenset(pin for pin in inside.pins if pin[0] in new.free), inside.inputs
        if key not in self._known:
            self._known[key] = yield self._expanded(plan, inside)
        inner = self._known[key]

        def wrapped(formula: Product) -> Product:
            used = [value for value in values if not value.head.isdisjoint(mentioned(formula))]
            return (Sum(heads(used), (*used, *formula)),) if used else formula

        if not self.with_lines:
            return Expanded(wrapped(inner.result))
        start = essential(self.dag, old) if gained & old.free else old
        lines = [Line((step,), law) for step, law in rule_path(self.dag, old, start)]
        onward = [Line((step,), law) for step, law in rule_path(self.dag, start, new)]
        lines += [Line(wrapped(formula), by) for formula, by in chain(onward, inner.lines)]
        return Expanded(wrapped(inner.result), lines)

    def _value(self, name: str, pins: Pins) -> Factor:
        """An outcome or a distribution for a variable. Averaging makes better use of a finite sample."""
        if name in pins:
            return Setting(name, pins[name])
        for source in self.problem.sources:
            weight = Probability(frozenset([name]), source.given, source.intervened)
            if name in source.targets and len(weight.free) == len(source.fixed) + 1:  # it reads no wire
                return _at(weight, source.fixed)
        return Setting(name, self._any_outcome(name))

    def _any_outcome(self, name: str) -> str:
        named = [self.problem.effect.fixed, *[source.fixed for source in self.problem.sources]]
        return next((fixed[name] for fixed in named if name in fixed), ANY_OUTCOME)

    def _expanded(self, plan: SourcePlan, around: _Context) -> Recursive[Expanded]:
        progress.tick()
        if isinstance(plan, Splitting):
            return (yield from self._split(plan, around))
        if isinstance(plan, Dividing):
            return (yield from self._divided(plan, around))
        return Expanded((plan.query,))

    def _split(self, plan: Splitting, around: _Context) -> Recursive[Expanded]:
        parts = [part for part, _ in plan.chain]
        bound = heads(parts) - plan.query.head
        inside, expansions = around.inside(bound | plan.query.head), list[Expanded]()
        for part, its_plan in plan.chain:
            expansions.append((yield self._restated(part, its_plan, inside)))
        result = sums(chain(*[expansion.result for expansion in expansions]), bound)
        if not self.with_lines:
            return Expanded(result)
        factors = [
            Derivation(part, expansion.lines) for part, expansion in zip(parts, expansions, strict=True)
        ]
        is_long = sum(isinstance(factor, Probability) for factor in bottom_up(result)) >= long_chains.LONG
        lines = long_chains.factorised(long_chains.in_stretches(factors) if is_long else factors)
        if not bound and len(parts) == 1:
            del lines[0]
        self._size += sum(len(wires) for line in lines for _, wires in flattened(line.formula))
        limits.require(self._size, limits.DERIVATION_SIZE, "or more mentions of variables in one proof")
        return Expanded(result, [Line(sums(formula, bound), by) for formula, by in lines])

    def _divided(self, plan: Dividing, around: _Context) -> Recursive[Expanded]:
        head, joint = plan.query.head, plan.joint
        inside = around.inside(joint.head)._replace(inputs=frozenset())
        numerator, lines = yield self._restated(joint, plan.plan, inside)
        if not self.with_lines:
            return Expanded(_conditional(head, numerator))
        ratio = Ratio(head, numerator, (Sum(head, numerator),))
        ratio.free |= joint.free  # as a box, it has even the inputs that it ignores
        return Expanded((ratio,), [Line((ratio,), Quotient(plan.query, ratio, Derivation(joint, lines)))])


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
