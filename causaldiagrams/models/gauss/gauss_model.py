"""Models in Gauss."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, localcontext

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.numerals import as_number
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import (
    Item,
    Query,
    as_wires,
    is_counterfactual,
    require_one_mean,
    require_valid_interventions,
)
from causaldiagrams.causal.worlds import parallel_worlds
from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.models import inference
from causaldiagrams.models.gauss.affine import DIGITS, Affine, is_contradictory
from causaldiagrams.models.gauss.conditioned_diagram import ConditionedDiagram
from causaldiagrams.models.gauss.gauss_term import GaussTerm, as_value
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.gauss.linear_system import LostPrecision
from causaldiagrams.models.kinds import KindError, show_generator
from causaldiagrams.models.model import NOTHING_GIVEN, Category, Model, carried_over
from causaldiagrams.models.value import Value
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.numeric.scalars import Scalar


class GaussModel(Model):
    """A generator's value has an `Affine` for each output, whose keys are the generator's input ports."""

    def __init__(
        self,
        name: str,
        dag: Dag | None,
        values: Mapping[Label, Sequence[Affine]],
        parameters: Iterable[str] = (),
    ) -> None:
        super().__init__(name, dag, {}, Category.GAUSS, parameters)
        self.values = dict(values)
        for generator in values:
            if generator.kind is Kind.DETERMINISTIC and not self.is_function(generator):
                raise KindError(f"{show_generator(generator)} has noise, but must be a function", generator)

    def changed(
        self,
        name: str,
        dag: Dag | None,
        values: Mapping[Label, Sequence[Affine]],
        parameters: Iterable[str],
    ) -> GaussModel:
        """This model with more or other values. A mechanism of `dag` that is not given one keeps its own."""
        return GaussModel(name, dag, {**carried_over(self.values, self.dag, dag), **values}, parameters)

    def interprets(self, diagram: Diagram) -> bool:
        return self.values.keys() >= set(diagram.boxes)

    def is_function(self, generator: Label) -> bool:
        return not any(output.variance for output in self._value(generator))

    def outcomes_of(self, wire: str) -> tuple[str, ...]:
        raise InputError(
            f"`{self.name}` is in Gauss, so `{wire}` is the real line and has no list of outcomes"
        )

    def real(self, item: Item) -> Scalar:
        """The number at which an entry of a query fixes its variable."""
        name = item.variable.name
        if item.outcomes is None or item.negated or len(item.outcomes) != 1:
            raise InputError(f"`{name}` is real, so it can only be fixed at one number, as in `{name} = 0`")
        return self._number(name, item.outcomes[0])

    @exact_cost.metered()
    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Value:
        term = GaussTerm(diagram, given, self._value)
        (value,) = self._solved(lambda exactly: [term.value(exactly)], exact or term.has_parameters)
        return term.finished(value)

    def answer(self, query: Query, exact: bool = False) -> Value:
        if query.mean:
            require_one_mean(len(query.targets))
        (value,) = self._distributions(query, [range(len(query.targets))], exact)
        return as_value(value)

    def answer_each(self, conditions: Sequence[Item], exact: bool = False) -> Mapping[str, Value]:
        query = Query(as_wires(self.variables), tuple(conditions))
        values = self._distributions(query, [[at] for at in range(len(query.targets))], exact)
        return dict(zip(self.variables, values, strict=True))

    def _distributions(self, query: Query, groups: Sequence[Sequence[int]], exact: bool) -> list[Gaussian]:
        """The joint distribution of each group of targets, from one elimination."""
        diagram, constants = self._worlds(query)
        inputs: list[str] = []
        known: list[tuple[int, Scalar | int]] = [
            (diagram.first_output[box], constants[label])
            for box, label in enumerate(diagram.boxes)
            if label in constants
        ]
        for wire, item in zip(diagram.outputs[len(query.targets) :], query.conditions, strict=True):
            if item.outcomes is None:
                known.append((wire, len(inputs)))
                inputs.append(item.variable.name)
            elif not item.intervened:
                known.append((wire, self.real(item)))
        wanted = diagram.outputs[: len(query.targets)]

        def solve(exactly: bool) -> list[Gaussian]:
            conditioned = ConditionedDiagram(
                diagram, lambda box: () if box in constants else self._value(box), known, wanted, exactly
            )
            if is_contradictory(conditioned.support):
                raise inference.impossible(self, query.conditions)
            return [
                conditioned.distribution(
                    inputs,
                    [diagram.cod[at] for at in group],
                    [diagram.outputs[at] for at in group],
                    query.mean,
                )
                for group in groups
            ]

        return self._solved(solve, exact)

    def _worlds(self, query: Query) -> tuple[Diagram, dict[Label, Scalar]]:
        """The diagram of a query, and the number of each state in it that sets a variable."""
        dag, items = self.require_dag(), query.targets + query.conditions
        dag.require(item.variable.name for item in items)
        require_valid_interventions(query, lambda item: [self.real(item)])
        for item in query.targets:
            if item.outcomes is not None:
                name = item.variable.name
                hint = f"`P({name} | ...)` gives its mean and variance"
                raise InputError(
                    f"`{name}` is real, so it has a distribution but no table of events", hint=hint
                )
        numbers: dict[str, Scalar] = {}

        def canonical(name: str, text: str) -> str:
            number = self._number(name, text)
            numbers[shown := scalars.show(number)] = number
            return shown

        seen = {
            item.variable.name: canonical(item.variable.name, item.outcomes[0])
            for item in (query.conditions if is_counterfactual(query) else ())
            if item.outcomes and not item.intervened and not item.variable.world
        }
        worlds = parallel_worlds(dag, items, canonical, seen)
        for mechanism in worlds.repeated():
            if not self.is_function(mechanism):
                raise inference.unfixed(self, mechanism)
        return worlds.diagram, {state: numbers[text] for state, text in worlds.constants.items()}

    @exact_cost.metered()
    def _solved(self, solve: Callable[[bool], list[Gaussian]], exact: bool) -> list[Gaussian]:
        """Floats are worked out in decimals where those can be trusted, and otherwise exactly."""
        if exact or self.parameters:
            return solve(True)
        try:
            with localcontext(Context(DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)):
                values = solve(False)
        except LostPrecision:
            values = solve(True)
        return [value.in_floats() for value in values]

    def _number(self, name: str, text: str) -> Scalar:
        number = scalars.parameter(text) if text in self.parameters else as_number(text)
        if number is None:
            raise InputError(f"`{name}` is real, and `{text}` is not a number")
        return number

    def _value(self, generator: Label) -> Sequence[Affine]:
        if generator not in self.values:
            raise InputError(f"`{self.name}` gives no value to {show_generator(generator)}")
        return self.values[generator]
