"""A sample in Gauss: each conditional in a query's formula is a least-squares regression."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from causaldiagrams.base.errors import InputError, NotIdentifiable, Unanswerable
from causaldiagrams.base.numerals import ANSWERS, as_number
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.dag import Dag, show_selected
from causaldiagrams.causal.formulas.factors import (
    Namesake,
    Probability,
    Product,
    Ratio,
    Setting,
    Wire,
    flattened,
    heads,
)
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.identification.verdict import identify
from causaldiagrams.causal.query import Query, require_one_mean, wire_names
from causaldiagrams.data.district_estimates import effect_of, is_causal_conditional
from causaldiagrams.data.joint import DataJoint
from causaldiagrams.data.linear_kernels import LinearKernel, WiredKernel, composed
from causaldiagrams.data.moments import Moments
from causaldiagrams.data.sample import Sample, as_floats
from causaldiagrams.data.two_stage import TwoStage
from causaldiagrams.diagram import Diagram, Label, dag_of
from causaldiagrams.models.gauss.affine import CONSTANT, Affine
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.gauss.gauss_term import as_value
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.model import NOTHING_GIVEN, Category, Model
from causaldiagrams.models.value import Value
from causaldiagrams.numeric.weights import Array

_LARGEST = 1e100  # so that squares and their products stay in the range of floats


class RegressionModel(Model):
    """It answers what is identifiable or has an instrument, in floating point, and refuses the rest."""

    def __init__(self, name: str, dag: Dag | None, sample: Sample) -> None:
        super().__init__(name, dag, {}, Category.GAUSS)
        self.sample = sample
        self.measured = [each for each in sample.outcomes if not (dag and each in dag.selected)]
        columns = [_numbers(each, sample.outcomes[each])[sample.codes[each]] for each in self.measured]
        self.values: Array = np.stack(columns, axis=1)  # a row for each row of the sample
        weights = np.asarray(sample.weights / sample.weights.max(), float)
        self.moments = Moments(
            self.measured, self.values[weights > 0], weights[None, weights > 0], strict=True
        )
        self._methods: dict[Query, Formula | TwoStage] = {}

    @property
    def variables(self) -> Sequence[str]:
        return self.measured

    @cached_property
    def observed(self) -> Model:
        return RegressionModel(self.name, None, self.sample) if self.dag else self

    @property
    def observations(self) -> Sample | None:
        return None if self.dag else self.sample

    @cached_property
    def network(self) -> Model:
        """Each mechanism is the regression of a variable on its parents."""
        if not self.dag or not self.has_network:
            return self
        mechanisms = map(self.dag.mechanism, self.dag.variables)
        return GaussModel(self.name, self.dag, {each: [self._affine(each)] for each in mechanisms})

    @property
    def has_network(self) -> bool:
        return bool(self.dag and not self.dag.latent and not self.dag.selected)

    def outcomes_of(self, wire: str) -> tuple[str, ...]:
        return GaussModel(self.name, None, {}).outcomes_of(wire)

    def interprets(self, diagram: Diagram) -> bool:
        dag = self.dag if self.has_network else None
        return all(
            dag and box.name in dag.parents and box == dag.mechanism(box.name) for box in diagram.boxes
        )

    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Value:
        if query := self.query_for(diagram):
            return self.answer(query)
        used = [box for box in diagram.normal.boxes if self.dag and dag_of(box) == self.dag.name]
        mechanisms = GaussModel(self.name, None, {each: [self._affine(each)] for each in used})
        return mechanisms.evaluate(diagram, False, given).in_floats()

    def query_for(self, diagram: Diagram) -> Query | None:
        """The query that stands for a term of mechanisms, where the data do not fix each of them."""
        if not self.dag or self.has_network or all(dag_of(box) != self.dag.name for box in diagram.boxes):
            return None
        if not is_causal_conditional(self.dag, diagram):
            raise Unanswerable(
                f"`{self.dag.name}` has latent or selected variables, so the data do not fix its mechanisms",
                hint="ask for each part as a query, such as `P(Y | do(X))`",
            )
        return effect_of(diagram.cod, diagram.dom)

    def answer(self, query: Query, exact: bool = False) -> Value:
        coefficients, covariance = (array[0].tolist() for array in self.kernel(query, self.moments))
        inputs = wire_names(query.conditions)
        keys = CONSTANT, *range(len(inputs))
        means = [
            {key: x for key, x in zip(keys, each, strict=True) if x}
            for each in zip(*coefficients, strict=True)
        ]
        noise = None if query.mean else covariance
        value = as_value(Gaussian(inputs, wire_names(query.targets), means, noise, (), exact=False))
        method = self._method(query)
        notes = method.notes(self.moments, self.sample.size()) if isinstance(method, TwoStage) else []
        return value.noted(notes)

    def kernel(self, query: Query, moments: Moments) -> LinearKernel:
        """The value of a query, from the moments of the sample or of its resamples."""
        method = self._method(query)
        plain = query if isinstance(method, TwoStage) else method.effect.query
        boxes = [
            WiredKernel(self._constant(item.variable.name, item.outcomes[0]), (), [Wire(item.variable.name)])
            for item in plain.conditions
            if item.outcomes and item.variable.name not in self._selected
        ]
        if isinstance(method, TwoStage):
            inputs, outputs = wire_names(query.conditions), wire_names(query.targets)
            causes = list(map(Wire, [*method.strata, method.treatment]))
            boxes.append(WiredKernel(method.kernel(moments), causes, [*map(Wire, outputs)]))
        else:
            inputs, outputs = method.wires(query.conditions), method.wires(query.targets)
            boxes += trampoline(self._boxes(method.factors, moments))
        return composed(boxes, [*map(Wire, inputs)], [*map(Wire, outputs)], moments.count)

    @property
    def _selected(self) -> frozenset[str]:
        return self.dag.selected if self.dag else frozenset()

    def _method(self, query: Query) -> Formula | TwoStage:
        if query not in self._methods:
            self._require_real(query)
            method = self._identified(query._replace(mean=False))
            conditions = method.effect.query.conditions if isinstance(method, Formula) else ()
            for name, count in Counter(item.variable.name for item in conditions).items():
                if count > 1:
                    raise InputError(f"`{name}` is in more than one condition")
            self._methods[query] = method
        return self._methods[query]

    def _identified(self, query: Query) -> Formula | TwoStage:
        if not self.dag:
            return DataJoint(self.name, None, self.sample).formula(query)
        found = identify(self.dag, query, self._spelling)
        if method := found.formula or TwoStage.of(self.dag, query):
            return method
        raise NotIdentifiable(str(found))

    def _require_real(self, query: Query) -> None:
        if query.mean:
            require_one_mean(len(query.targets))
        for item in query.entries:
            name = item.variable.name
            if name not in (self.dag.parents if self.dag else self.measured):
                raise self.unknown_variable(name)
            is_target = item in query.targets
            if name in self._selected and (is_target or item.outcomes is None):
                raise Unanswerable(show_selected(name))
            if item.outcomes is not None and (is_target or item.negated or len(item.outcomes) != 1):
                raise InputError(
                    f"in Gauss `{name}` is real, so it has no events, and a condition fixes it at one number",
                    hint=f"ask for `E({name} | ...)`, or leave out `in Gauss`",
                )

    def _boxes(self, product: Product, moments: Moments) -> Recursive[list[WiredKernel]]:
        boxes = []
        for factor, wires in flattened(product):
            head, given = sorted(factor.head), sorted(factor.free - factor.head - self._selected)
            if isinstance(factor, Probability):
                kernel = moments.regression(head, given)
            elif isinstance(factor, Setting):
                kernel = self._constant(factor.variable, factor.outcome)
            elif type(factor) is not Ratio:
                raise Unanswerable("this counterfactual's formula is not made of regressions")
            else:
                drawn = heads(factor.numerator)
                outer, inner = [each for each in given if each not in drawn], sorted(drawn - factor.head)
                parts = yield self._boxes(factor.numerator, moments)
                joint = composed(parts, [*map(Wire, outer)], [*map(Wire, inner + head)], moments.count)
                kernel, given = moments.conditional(joint, inner, head), outer + inner
            boxes.append(WiredKernel(kernel, [wires[name] for name in given], [wires[name] for name in head]))
        return boxes

    def _affine(self, mechanism: Label) -> Affine:
        coefficients, covariance = self.moments.regression(mechanism.cod, mechanism.dom)
        numbers = [Fraction(repr(number)) for number in [*coefficients.ravel().tolist(), covariance.item()]]
        terms = zip([CONSTANT, *range(len(mechanism.dom))], numbers, strict=False)
        return Affine({key: number for key, number in terms if number}, numbers[-1])

    def _spelling(self, name: str, outcome: str) -> str:
        return outcome if name in self._selected else repr(_real(name, outcome))

    def _constant(self, name: str, outcome: str) -> LinearKernel:
        if isinstance(outcome, Namesake):
            return LinearKernel.without_noise(np.array([[[0.0], [1.0]]]))
        return LinearKernel.without_noise(np.full((1, 1, 1), _real(name, outcome)))


class FittedRegressions(GaussModel):
    """The maximum-likelihood network, which remembers its sample."""

    def __init__(self, regressions: RegressionModel) -> None:
        network = regressions.network
        assert isinstance(network, GaussModel)
        super().__init__(network.name, network.dag, network.values)
        self.regressions = regressions

    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Value:
        return super().evaluate(diagram, False, given).in_floats()

    def answer(self, query: Query, exact: bool = False) -> Value:
        """Its numbers are rounded, so no answer is exact."""
        return super().answer(query, False)


def _real(name: str, text: str) -> float:
    number = Fraction(ANSWERS[text.casefold()]) if text.casefold() in ANSWERS else as_number(text)
    if number is None or abs(number) > _LARGEST:
        raise InputError(f"`{name}` is real, and `{text}` is not a number within ±{_LARGEST:g}")
    return float(number)


def _numbers(name: str, outcomes: Sequence[str]) -> Array:
    numbers = as_floats(outcomes)
    if (abs(numbers) > _LARGEST).any():
        raise InputError(f"`{name}` has a value beyond ±{_LARGEST:g}", hint="use larger units")
    return numbers
