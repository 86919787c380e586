"""What every model can be asked."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Protocol, TypeVar

from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.numerals import as_answer
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query, as_wires
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.models.outcomes import UNLISTED, find_outcome, within_bound
from causaldiagrams.models.value import Axis, Value

if TYPE_CHECKING:
    from causaldiagrams.models.parameters.ranges import Range
    from causaldiagrams.numeric.scalars import Scalar
    from causaldiagrams.numeric.weights import Array

V = TypeVar("V")

_FEW_OUTCOMES = 100  # that are searched faster than they are indexed

NOTHING_GIVEN: Mapping[Label, Value] = MappingProxyType({})


class Category(StrEnum):
    MATRICES = ""
    STOCH = "Stoch"
    SET = "Set"
    REL = "Rel"
    GAUSS = "Gauss"


class Records(Protocol):
    """A sample, as claims see it. Row `i` weighs `weights[i]`, and has `outcomes[name][codes[name][i]]`."""

    outcomes: Mapping[str, Sequence[str]]
    codes: Mapping[str, Array]
    weights: Array

    def groups(self, names: Sequence[str]) -> tuple[Array, int]:
        """Each row's number among the combinations of `names` that are seen, and how many there are."""


class Model(ABC):
    """An interpretation of types and generators. `notes` are remarks for its user."""

    def __init__(
        self,
        name: str,
        dag: Dag | None,
        outcomes: Mapping[str, Sequence[str]],
        category: Category = Category.MATRICES,
        parameters: Iterable[str] = (),
    ) -> None:
        self.name = name
        self.dag = dag
        self.outcomes = {wire: tuple(labels) for wire, labels in outcomes.items()}
        self.category = category
        self.parameters = tuple(parameters)
        self.bounded: Mapping[Label, Sequence[Scalar]] = {}  # what must not be negative in each value
        self.notes: list[str] = []
        self._positions: dict[str, dict[str, int]] = {}

    @abstractmethod
    def evaluate(
        self, diagram: Diagram, exact: bool = False, given: Mapping[Label, Value] = NOTHING_GIVEN
    ) -> Value:
        """The value of a diagram. `given` holds the values of boxes that are worked out elsewhere."""

    @abstractmethod
    def answer(self, query: Query, exact: bool = False) -> Value:
        """The value of `P(...)` or `E(...)`."""

    def answer_each(self, conditions: Sequence[Item], exact: bool = False) -> Mapping[str, Value]:
        """Each variable's distribution under these conditions."""
        return {
            name: self.answer(Query(as_wires([name]), tuple(conditions)), exact) for name in self.variables
        }

    @property
    def variables(self) -> Sequence[str]:
        return self.dag.variables if self.dag else tuple(self.outcomes)

    @property
    def observed(self) -> Model:
        """The distribution that claims of independence test: for a sample, its own frequencies."""
        return self

    @property
    def observations(self) -> Records | None:
        """The rows of data, if this distribution is nothing but their frequencies."""
        return None

    @property
    def network(self) -> Model:
        """The model whose mechanisms are used: for a sample, the network fitted to it, if there is one."""
        return self

    @cached_property
    def range(self) -> Range:
        """The valid values of the parameters."""
        from causaldiagrams.models.parameters.ranges import Range

        return Range(self.bounded)

    def interprets(self, diagram: Diagram) -> bool:
        """Whether every type and generator of the diagram has a value here."""
        return False

    def require_dag(self) -> Dag:
        if self.dag is None:
            raise InputError(
                f"`{self.name}` is not a model of a DAG, so it has no variables to ask about",
                hint=f"declare it as `model {self.name} of ...`",
            )
        return self.dag

    def unknown_variable(self, name: str) -> InputError:
        hint = did_you_mean(name, self.variables)
        return InputError(f"`{name}` is not a variable of `{self.name}`", hint=hint)

    def outcomes_of(self, wire: str) -> tuple[str, ...]:
        if wire not in self.outcomes and self.dag and wire in self.dag.parents:
            raise InputError(f"`{self.name}` gives no outcomes to `{wire}`")
        return self.outcomes.get(wire, UNLISTED)

    def axes(self, wires: Iterable[str]) -> list[Axis]:
        return [Axis(wire, self.outcomes_of(wire)) for wire in wires]

    def outcome(self, wire: str, text: str) -> int:
        """The position of an outcome. For a selected variable, `true`, `yes` and 1 mean the same."""
        if wire not in self._positions:
            self._positions[wire] = {label: index for index, label in enumerate(self.outcomes_of(wire))}
        position = self._positions[wire].get(text)
        if position is None and self.dag and wire in self.dag.selected and as_answer(text) is not None:
            alike = (at for label, at in self._positions[wire].items() if as_answer(label) == as_answer(text))
            position = next(alike, None)
        return find_outcome(wire, self.outcomes_of(wire), text) if position is None else position

    def spelling(self, wire: str, text: str) -> str:
        """An outcome as this model writes it, if it lists those of the type."""
        return self.outcomes[wire][self.outcome(wire, text)] if wire in self.outcomes else text

    def event(self, item: Item) -> list[int]:
        """The positions of the outcomes that an entry of a query allows, in order."""
        (wire, _world), outcomes, negated, _intervened, bound = item
        if outcomes is None:
            return list(range(len(self.outcomes_of(wire))))
        if bound:
            return within_bound(wire, self.outcomes_of(wire), *bound)
        if len(outcomes) == 1 and not negated:
            known = self.outcomes.get(wire, ())
            if len(known) < _FEW_OUTCOMES and outcomes[0] in known:
                return [known.index(outcomes[0])]
            return [self.outcome(wire, outcomes[0])]
        listed = {self.outcome(wire, text) for text in outcomes}
        return sorted(set(range(len(self.outcomes_of(wire)))) - listed if negated else listed)

    def __repr__(self) -> str:
        return f"<Model {self.name}{f' of {self.dag.name}' if self.dag else ''}>"


def carried_over(values: Mapping[Label, V], old: Dag | None, new: Dag | None) -> dict[Label, V]:
    """`values`, with each mechanism of `old` made that of `new`, or left out if its parents have changed."""
    kept = dict(values)
    if old and new:
        mechanisms = {variable: kept.pop(old.mechanism(variable)) for variable in old.variables}
        for variable, value in mechanisms.items():
            if new.parents.get(variable) == old.parents[variable]:
                kept[new.mechanism(variable)] = value
    return kept
