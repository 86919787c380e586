"""A query's value in terms of the observed distribution."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy

from causaldiagrams.causal.formulas.effects import Effect, given_events
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Namesake,
    Probability,
    Product,
    Ratio,
    Setting,
    SignedSum,
    Sum,
    Wire,
    Zero,
    as_written,
    bottom_up,
    causes_first,
    heads,
    joined,
    mentioned,
    rebuilt,
    variable_of,
)
from causaldiagrams.causal.formulas.notation import LATEX, TEXT, FormulaWriter, Notation, show_variable
from causaldiagrams.causal.query import Item, Variable, names
from causaldiagrams.diagram import Builder, Diagram, Generator, Kind, Label


class Formula:
    """A product of `factors`, arranged as a person would write it. `order` is topological.

    It `joins` factors by the chain rule, which is right only if they are all of one distribution. A wire of
    the query has its variable's name, unless it is among the `namesakes`.
    """

    def __init__(
        self,
        effect: Effect,
        factors: Product,
        order: Sequence[str],
        joins: bool = True,
        namesakes: Mapping[Variable, str] | None = None,
    ) -> None:
        self.effect, self._namesakes = effect, namesakes or {}
        self._rank = {name: position for position, name in enumerate([*order, *self._namesakes.values()])}
        asked = [item.variable.name for item in (*effect.query.conditions, *effect.query.targets)]
        self._asked = {name: position for position, name in enumerate(dict.fromkeys(asked))}
        self.factors = rebuilt(
            factors, lambda product: tuple(sorted(joined(product) if joins else product, key=self._sort_key))
        )

    def wires(self, items: Iterable[Item]) -> list[str]:
        """The names here of the wires among some of the query's entries."""
        variables = [item.variable for item in items if item.outcomes is None]
        return [self._namesakes.get(variable, variable.name) for variable in variables]

    def ordered(self, variables: Iterable[str]) -> list[str]:
        """The query's variables as it lists them, then the others, causes first, and last the selection."""
        last, fixed = len(self._asked), self.effect.fixed
        return sorted(
            variables, key=lambda name: (self._asked.get(name, last), name in fixed, self._rank[name])
        )

    def line(self, query: Probability, fixed: Mapping[str, str], factors: Product) -> Formula:
        """A line from `query`, in a derivation of this formula or in a lemma. Its factors stay apart."""
        line = copy(self)
        line.effect = self.effect._replace(
            targets=query.head,
            intervened=query.intervened,
            given=query.given.union(fixed) - query.intervened,
            fixed=dict(fixed),
        )
        line.factors = rebuilt(factors, lambda product: tuple(sorted(product, key=self._sort_key)))
        return line

    def __str__(self) -> str:
        return self._written(TEXT)

    def __repr__(self) -> str:
        return f"<Formula {self}>"

    def latex(self) -> str:
        return self._written(LATEX)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    def as_json(self) -> dict[str, object]:
        """Each factor once, after its parts, which it refers to by position; and the whole product."""
        position = {factor: index for index, factor in enumerate(bottom_up(self.factors))}

        def product(factors: Product) -> list[int]:
            return [position[factor] for factor in factors]

        def indicator(name: str, outcomes: Sequence[str], negated: bool = False) -> dict[str, object]:
            if isinstance(outcomes[0], Namesake):
                return {"indicator": name, "equals": outcomes[0]}
            return {"indicator": name, "not_in" if negated else "in": list(outcomes)}

        def describe(factor: Factor) -> dict[str, object]:
            if isinstance(factor, Probability):
                done = {"do": self.ordered(factor.intervened)} if factor.intervened else {}
                return {"probability": self.ordered(factor.head), "given": self.ordered(factor.given), **done}
            if isinstance(factor, Sum):
                return {"sum": self.ordered(factor.bound), "product": product(factor.factors)}
            if isinstance(factor, Ratio):
                return {"numerator": product(factor.numerator), "denominator": product(factor.denominator)}
            if isinstance(factor, SignedSum):
                return {"terms": [{"sign": sign, "product": product(term)} for sign, term in factor.terms]}
            if isinstance(factor, Setting):
                return indicator(factor.variable, [factor.outcome])
            if isinstance(factor, Zero):
                return {"constant": 0}
            name, outcomes, negated = factor.item.variable.name, factor.item.outcomes, factor.item.negated
            if outcomes is None:
                return {"value": name}
            if factor.item.bound:
                return {"indicator": name, **factor.item.bound._asdict()}
            return indicator(name, outcomes, negated)

        factors = [describe(factor) for factor in position]
        whole: dict[str, object] = {"factors": factors, "product": product(self.factors)}
        whole["fixed"] = dict(self.effect.fixed)
        if self._namesakes:
            whole["namesakes"] = {name: show_variable(each, TEXT) for each, name in self._namesakes.items()}
        return whole

    def diagram(self) -> Diagram:
        """From the conditions to the targets, with a box for each probability, ratio and difference."""
        inputs = self.ordered(self.effect.intervened | self.effect.given)
        builder = Builder([*map(variable_of, inputs)])
        wire_at = dict(zip(map(Wire, inputs), builder.inputs, strict=True))
        for factor, wires in causes_first(self.factors):
            dom, cod = self.ordered(factor.free - factor.head), self.ordered(factor.head)
            outputs = builder.add(self._label(factor, dom, cod), [wire_at[wires[name]] for name in dom])
            wire_at.update(zip([wires[name] for name in cod], outputs, strict=True))
        return builder.finish([wire_at[Wire(name)] for name in self.ordered(heads(self.factors))])

    def _written(self, style: Notation) -> str:
        free = mentioned(self.factors) | self.effect.intervened | self.effect.given
        return FormulaWriter(style, self.ordered, self._rank).write(self.factors, free, self.effect.fixed)

    def _label(self, factor: Factor, dom: Sequence[str], cod: Sequence[str]) -> Label:
        text = FormulaWriter(TEXT, self.ordered, self._rank).write((factor,), factor.free, {})
        types = [tuple(map(variable_of, side)) for side in (dom, cod)]
        return Generator(" ".join(text.split()), types[0], types[1], Kind.STOCHASTIC if cod else Kind.FREE)

    def _sort_key(self, factor: Factor) -> tuple[bool, int, int]:
        """Weights, then probabilities with effects before causes, then ratios, and last the sums."""
        factor = as_written(factor)
        kind = 2 if isinstance(factor, Sum) else 1 if isinstance(factor, Ratio | SignedSum) else 0
        return bool(factor.head or kind), kind, -max(map(self._rank.__getitem__, factor.head), default=0)


def observational(effect: Effect, order: tuple[str, ...]) -> Formula:
    """The formula for a query with no intervention, which assumes nothing."""
    outcomes = effect.targets | names(effect.events)
    joint: Product = (Probability(outcomes, effect.given),) if outcomes else ()
    if effect.events:
        joint = given_events(effect, joint, (Probability(names(effect.events), effect.given),))
    return Formula(effect, effect.weighted(joint), order)
