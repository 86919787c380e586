"""Models in which each type has finitely many outcomes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType

from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.causal.query import Item, Query, as_wires, require_valid_interventions
from causaldiagrams.causal.worlds import parallel_worlds
from causaldiagrams.diagram import Builder, Diagram, Kind, Label, Mechanism
from causaldiagrams.models import inference
from causaldiagrams.models.kinds import KindError, checked, kind_in, show_generator
from causaldiagrams.models.model import NOTHING_GIVEN, Category, Model, carried_over
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Axis, Value
from causaldiagrams.numeric import conditioning
from causaldiagrams.numeric.circuit import Meaning
from causaldiagrams.numeric.conditioning import ImpossibleEvidence, QuerySide
from causaldiagrams.numeric.marginals import all_marginals
from causaldiagrams.numeric.query_circuit import QueryCircuit
from causaldiagrams.numeric.semirings import FLOATS, POSSIBLE, WIDE, Semiring
from causaldiagrams.numeric.weights import Array, Weights


class FiniteModel(Model):
    """A generator's value is a matrix, or a diagram of other generators. Each is checked against its kind."""

    def __init__(
        self,
        name: str,
        dag: Dag | None,
        outcomes: Mapping[str, Sequence[str]],
        values: Mapping[Label, Weights | Diagram],
        category: Category = Category.MATRICES,
        parameters: Iterable[str] = (),
    ) -> None:
        super().__init__(name, dag, outcomes, category, parameters)
        self.values = dict(values)
        self._meanings: dict[Label, Meaning] = {}
        for generator, value in values.items():
            if isinstance(value, Weights):
                self.values[generator] = checked(generator, value, self.outcomes, category)
        for generator, value in values.items():
            if isinstance(value, Diagram):
                self._check_diagram(generator)
        for mechanism in map(dag.mechanism, dag.variables) if dag else ():
            self._value(mechanism)

    def _check_diagram(self, generator: Label) -> None:
        kind = kind_in(self.category, generator)
        if kind is not Kind.FREE and not self._meaning(generator).is_normalised:
            table = checked(generator, self.weights(generator), self.outcomes, self.category)
            self.values[generator], self._meanings[generator] = table, Meaning(table, True)
        if kind is Kind.DETERMINISTIC and not self.is_function(generator):
            message = f"{show_generator(generator)} can give more than one outcome, but must be a function"
            raise KindError(message, generator)

    def changed(
        self,
        name: str,
        dag: Dag | None,
        values: Mapping[Label, Weights | Diagram],
        outcomes: Mapping[str, Sequence[str]] = MappingProxyType({}),
        parameters: Iterable[str] = (),
    ) -> FiniteModel:
        """This model with more or other values. A mechanism of `dag` that is not given one keeps its own."""
        kept = carried_over(self.values, self.dag, dag)
        everything = dict.fromkeys([*self.parameters, *parameters])
        return FiniteModel(
            name, dag, {**self.outcomes, **outcomes}, {**kept, **values}, self.category, everything
        )

    def interprets(self, diagram: Diagram) -> bool:
        return self.values.keys() >= set(diagram.boxes) and self.outcomes.keys() >= set(diagram.wire_types)

    def weights(self, generator: Label) -> Weights:
        """The whole table of a generator. That of a diagram is worked out exactly."""
        value = self._value(generator)
        return value if isinstance(value, Weights) else self.evaluate(value, exact=True).weights

    def is_function(self, generator: Label) -> bool:
        value, is_normalised = self._meaning(generator)
        if not is_normalised:
            return False
        if isinstance(value, Weights):
            return bool((value.support.sum(axis=1) <= 1).all())
        if all(inner.kind is Kind.DETERMINISTIC for inner in value.boxes):
            return True
        # No table is made: ask whether two runs on the same input can disagree.
        builder = Builder(value.dom)
        runs = [wire for _ in range(2) for wire in builder.paste(value, builder.inputs)]
        circuit = self.circuit(builder.finish(runs))
        first, second = tuple(runs[: len(value.cod)]), tuple(runs[len(value.cod) :])
        together = circuit.matrix(POSSIBLE, range(len(circuit.weights)), first, second)
        return bool(together.sum() == together.trace())

    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Table:
        normal = diagram.normal
        tables = {box: _as_table(value) for box, value in given.items()}
        outcomes = self._outcomes_with(tables)
        circuit = self.circuit(
            normal, {box: Meaning(table.weights, False) for box, table in tables.items()}, outcomes
        )
        exact = exact or bool(self.parameters or circuit.parameters)
        factors = circuit.factors_of(sorted(circuit.needed_for(normal.outputs)))
        semiring: Semiring = POSSIBLE
        if self.category is not Category.REL:
            semiring = circuit.semiring(exact, WIDE if circuit.unnormalised else FLOATS)
        weights = circuit.value(semiring, factors, tuple(range(len(normal.dom))), normal.outputs)
        inputs, outputs = ([Axis(wire, outcomes(wire)) for wire in side] for side in (normal.dom, normal.cod))
        return Table(inputs, outputs, weights, exact)

    def _outcomes_with(self, tables: Mapping[Label, Table]) -> Callable[[str], tuple[str, ...]]:
        """The outcomes of each type, where the given tables may bring types of their own."""
        brought: dict[str, tuple[str, ...]] = {}
        for box, table in tables.items():
            for wire, axis in zip(box.dom + box.cod, table.inputs + table.outputs, strict=True):
                known = self.outcomes.get(wire) or brought.setdefault(wire, axis.outcomes)
                if known != axis.outcomes:
                    raise InputError(
                        f"`{wire}` has the outcomes {', '.join(known)} in one part of this term, "
                        f"and {', '.join(axis.outcomes)} in another"
                    )
        return lambda wire: brought[wire] if wire in brought else self.outcomes_of(wire)

    def answer(self, query: Query, exact: bool = False) -> Table:
        exact = exact or bool(self.parameters)
        try:
            circuit, targets, given, cut = self._pose(query)
            weights = conditioning.conditional(circuit, targets, given, cut, exact)
        except ImpossibleEvidence:
            raise inference.impossible(self, query.conditions) from None
        inputs = inference.axes_of(self, query.conditions) if given.wires else ()
        outputs = [self._axes[item.variable.name] for item in query.targets if item.outcomes is None]
        table = Table(inputs, outputs, weights, exact)
        return inference.mean(table) if query.mean else table

    def answer_each(self, conditions: Sequence[Item], exact: bool = False) -> Mapping[str, Value]:
        circuit, exact = self.joint[0], exact or bool(self.parameters)
        if 0 in circuit.sizes or any(item.outcomes is None or item.variable.world for item in conditions):
            return super().answer_each(conditions, exact)
        try:
            _, _, given, cut = self._pose(Query((), tuple(conditions)))
            found = all_marginals(circuit, given.events, cut, exact)
        except ImpossibleEvidence:
            raise inference.impossible(self, conditions) from None
        return {
            name: Table((), (self._axes[name],), found[wire], exact)
            if wire in found
            else self.answer(Query(as_wires([name]), tuple(conditions)), exact)
            for name, wire in self.joint[1].items()
        }

    def best_outcomes(self, conditions: Sequence[Item]) -> dict[str, int]:
        """Positions of a most probable joint outcome. No condition is a wire or has a world."""
        from causaldiagrams.numeric import max_product

        circuit, _, given, cut = self._pose(Query((), tuple(conditions)))
        if 0 in circuit.sizes:
            raise ImpossibleEvidence
        best = max_product.best_outcomes(circuit, given.events, cut)
        return {name: best[wire] for name, wire in self.joint[1].items()}

    def answer_rows(self, query: Query, columns: Mapping[str, Array]) -> tuple[Array, Array] | None:
        """As `conditional_by_row`, for a query whose conditions are all interventions."""
        from causaldiagrams.numeric.batches import conditional_by_row

        circuit, targets, given, cut = self._pose(query)
        if self.parameters or circuit is not self.joint[0]:
            return None
        seen = {self.joint[1][name]: column for name, column in columns.items()}
        return conditional_by_row(circuit, targets, given.events, cut, seen)

    def _pose(self, query: Query) -> tuple[QueryCircuit, QuerySide, QuerySide, set[int]]:
        """The circuit that answers a query, its targets and conditions there, and the wires that it cuts."""
        items = query.targets + query.conditions
        circuit, wire_of = self.joint
        wires, cut, has_worlds = [], set(), False
        for (name, world), _, _, intervened, _ in items:
            if name not in wire_of:
                self.require_dag().require([name])
            wires.append(wire_of[name])
            if intervened:
                cut.add(wires[-1])
            if world:
                has_worlds = True
        if cut:
            require_valid_interventions(query, self.event)
        if has_worlds:
            circuit = self._counterfactual_circuit(query)
            wires = list(circuit.diagram.outputs)
            cut = {wire for item, wire in zip(items, wires, strict=True) if item.intervened}
        remaining = iter(wires)
        targets, given = self._side(query.targets, remaining), self._side(query.conditions, remaining)
        if not all(given.events.values()):
            raise ImpossibleEvidence
        return circuit, targets, given, cut

    def _side(self, items: Sequence[Item], wires: Iterator[int]) -> QuerySide:
        axes = []
        events: dict[int, list[int]] = {}
        for item in items:
            wire = next(wires)
            if item.outcomes is None:
                axes.append(wire)
            elif wire in events:
                events[wire] = sorted({*events[wire]}.intersection(self.event(item)))
            else:
                events[wire] = self.event(item)
        return QuerySide(tuple(axes), events)

    def _counterfactual_circuit(self, query: Query) -> QueryCircuit:
        joint = self.joint[0]
        if joint.unnormalised:
            raise Unanswerable(
                f"{show_generator(joint.diagram.boxes[joint.unnormalised[0]])} is not stochastic "
                f"in `{self.name}`, so the model has no counterfactuals"
            )
        seen = {
            item.variable.name: self.outcomes[item.variable.name][event[0]]
            for item in query.conditions
            if not item.variable.world and not item.intervened and len(event := self.event(item)) == 1
        }
        worlds = parallel_worlds(
            self.require_dag(),
            query.targets + query.conditions,
            lambda name, text: self.outcomes[name][self.outcome(name, text)],
            seen,
        )
        for mechanism in worlds.repeated():
            if not self.is_function(mechanism):
                raise inference.unfixed(self, mechanism)
        constants = {}
        for generator, outcome in worlds.constants.items():
            (name,) = generator.cod
            point = Weights.from_function([self.outcome(name, outcome)], len(self.outcomes[name]))
            constants[generator] = Meaning(point, True)
        return self.circuit(worlds.diagram, constants)

    @cached_property
    def _axes(self) -> dict[str, Axis]:
        return {name: Axis(name, self.outcomes[name]) for name in self.variables}

    @cached_property
    def joint(self) -> tuple[QueryCircuit, dict[str, int]]:
        """The circuit of the joint distribution, and the wire of each variable."""
        if self.category is Category.REL:
            raise InputError(
                f"`{self.name}` is a model in Rel, which has no probabilities",
                hint="a bracket term such as `[Y || X]` gives what is possible",
            )
        dag = self.require_dag()
        diagram = conditional(dag, dag.variables)
        circuit = self.circuit(diagram)
        if not circuit.parameters and not circuit.unnormalised:
            circuit.prepare()
        return circuit, dict(zip(dag.variables, diagram.outputs, strict=True))

    def circuit(
        self,
        diagram: Diagram,
        extra: Mapping[Label, Meaning] = MappingProxyType({}),
        outcomes: Callable[[str], Sequence[str]] | None = None,
    ) -> QueryCircuit:
        outcomes = outcomes or self.outcomes_of
        return QueryCircuit(
            diagram, lambda wire: len(outcomes(wire)), lambda box: extra.get(box) or self._meaning(box)
        )

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "joint"}

    def _value(self, generator: Label) -> Weights | Diagram:
        if generator not in self.values:
            of_dag = f" of `{generator.dag}`" if isinstance(generator, Mechanism) else ""
            raise InputError(f"`{self.name}` gives no value to {show_generator(generator)}{of_dag}")
        return self.values[generator]

    def _meaning(self, generator: Label) -> Meaning:
        if meaning := self._meanings.get(generator):
            return meaning
        value = self._value(generator)
        if isinstance(value, Diagram):
            is_normalised = all(self._meaning(inner).is_normalised for inner in value.boxes)
        elif self.category is Category.REL:
            is_normalised = bool(value.support.any(axis=1).all())
        else:
            is_normalised = value.is_normalised
        meaning = self._meanings[generator] = Meaning(value, is_normalised)
        return meaning


def _as_table(value: Value) -> Table:
    if not isinstance(value, Table):
        raise InputError("a value with real wires cannot be part of a term in a finite model")
    return value
