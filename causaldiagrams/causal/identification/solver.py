"""What a `Decision` asks of the distributions at hand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations.derivation import Derivation
from causaldiagrams.causal.formulas.effects import Effect
from causaldiagrams.causal.formulas.factors import Probability, Product, Variables
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.identification.obstacles import Hedge
from causaldiagrams.causal.identification.one_world import OneWorld
from causaldiagrams.causal.query import Query


class Solver(ABC):
    """Finds one distribution under the query's interventions. `decide` comes before all else."""

    def __init__(self, dag: Dag, query: Query, world: OneWorld) -> None:
        self.dag, self.query = dag, query
        self.effect, self.edges = Effect.of(world.query), world.edges
        # The distribution is `P(outcomes | evidence, do(treatments))`, by the three rules.
        self.outcomes = self.treatments = self.evidence = frozenset[str]()
        self.reason = ""  # why there is no formula
        self.hedge: Hedge | None = None

    @abstractmethod
    def decide(self, outcomes: Variables, given: Variables) -> None:
        """Settle on the distribution of `outcomes`, and give a `reason` if it has no formula."""

    def undo_selection(self, has_events: bool) -> None:  # noqa: B027
        """Give a `reason` if the data are a selected sample, and that spoils what `decide` allowed."""

    def is_read_off(self) -> bool:
        """Whether the whole query is a probability of the observed distribution as it stands."""
        return False

    @abstractmethod
    def distribution(self) -> Product: ...

    @abstractmethod
    def marginal(self, product: Product, summed: Variables) -> Product: ...

    @abstractmethod
    def formula(self, product: Product) -> Formula: ...

    @abstractmethod
    def derivation(self, query: Probability, fixed: Mapping[str, str]) -> Derivation:
        """From `query`, which the three rules must make equal to the distribution."""

    def notes(self, formula: Formula) -> list[str]:
        """What this solver's formulas leave unsaid."""
        return []
