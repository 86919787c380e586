"""A query and the distributions at hand, checked and cut down to the conditions that matter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.numerals import usual_spelling
from causaldiagrams.causal.criteria.projection import Projection
from causaldiagrams.causal.criteria.selection import SELECTED
from causaldiagrams.causal.criteria.separation import Requisite, requisite
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.effects import Effect
from causaldiagrams.causal.formulas.factors import Probability, Variables
from causaldiagrams.causal.formulas.notation import TEXT, show_query
from causaldiagrams.causal.query import (
    Item,
    Query,
    Variable,
    as_wires,
    is_point,
    names,
    require_valid_interventions,
)


def default_source(dag: Dag) -> Query:
    """The joint distribution of the observed variables, among the records that are selected."""
    kept = tuple(Item(Variable(name), (SELECTED,)) for name in dag.in_order(dag.selected))
    return Query(as_wires(name for name in dag.observed if name not in dag.selected), kept)


def require_source(dag: Dag, source: Query) -> None:
    """A source is a whole distribution of observed variables, in one world."""
    items = source.entries
    dag.require(item.variable.name for item in items)
    require_valid_interventions(source)
    if flaw := _flaw(dag, source):
        raise InputError(f"`{show_query(source, TEXT)}` cannot be a source: {flaw}")


def _flaw(dag: Dag, source: Query) -> str | None:
    if source.mean:
        return "it is a mean, not a distribution"
    seen = set()
    for item in source.entries:
        name = item.variable.name
        if item.variable.world:
            return "no study sees a counterfactual"
        if name in dag.latent:
            return f"`{name}` is latent"
        if name in seen:
            return f"it names `{name}` twice"
        if item.outcomes is not None and item in source.targets:
            return f"it gives only some outcomes of `{name}`"
        if item.outcomes is not None and not is_point(item):
            return f"a condition on `{name}` has one outcome, or none"
        seen.add(name)
    return None


class Source(NamedTuple):
    """`P(targets | given, do(intervened))`, where some conditions are `fixed` at one outcome."""

    query: Query
    targets: Variables
    given: Variables
    intervened: Variables
    fixed: Mapping[str, str]
    variables: Variables
    held: Variables  # what it sets, and the conditions that it may as well set, by rule 2

    @staticmethod
    def of(dag: Dag, query: Query, spellings: dict[str, str]) -> Source:
        """Each outcome is written as `spellings` has it, which gains those that are new."""
        effect = Effect.of(query)
        targets, given, intervened, typed = effect.targets, effect.given, effect.intervened, effect.fixed
        fixed = {
            name: spellings.setdefault(usual_spelling(outcome), outcome) for name, outcome in typed.items()
        }
        evidence = requisite(dag, targets, given, intervened).evidence if given else set()
        held = intervened | (given - evidence)
        return Source(query, targets, given, intervened, fixed, targets | given | intervened, held)


class SourcesProblem:
    """The query equals `least`, which is `P(outcomes | evidence, do(treatments))`, by the three rules."""

    def __init__(self, dag: Dag, query: Query, sources: Sequence[Query] = ()) -> None:
        self.dag, self.query, self.effect = dag, query, Effect.of(query)
        spellings = {usual_spelling(outcome): outcome for outcome in self.effect.fixed.values()}
        self.sources = [Source.of(dag, source, spellings) for source in sources or [default_source(dag)]]
        self.outcomes = self.effect.targets
        given = self.effect.given | (names(self.effect.events) - self.outcomes)
        causes, evidence = requisite(dag, self.outcomes, given, self.effect.intervened)
        self.treatments, self.evidence = frozenset(causes), frozenset(evidence)
        self.least = Probability(self.outcomes, self.evidence, self.treatments)

    @cached_property
    def relevant(self) -> set[str]:
        """The variables that bear on the outcomes and the evidence once the treatments are set."""
        return self.dag.ancestors(self.outcomes | self.evidence, avoiding=self.treatments)

    @cached_property
    def measured(self) -> Variables:
        """The variables that some source names."""
        return frozenset().union(*[source.variables for source in self.sources])

    @cached_property
    def pins(self) -> list[tuple[str, str]]:
        """Each variable and outcome at which some source is fixed."""
        return list(dict.fromkeys(pin for source in self.sources for pin in source.fixed.items()))

    def requisite(self, query: Probability) -> Requisite:
        """The conditions that matter, without a walk through all that lies below them."""
        above, bit = 0, self._ancestry
        for name in query.given:
            above |= bit[name][1]
        return requisite(
            self.dag, query.head, query.given, query.intervened, lambda name: not above & bit[name][0]
        )

    @cached_property
    def _ancestry(self) -> dict[str, tuple[int, int]]:
        """A bit for each variable, and the set of its ancestors."""
        sets: dict[str, tuple[int, int]] = {}
        for place, name in enumerate(self.dag.order):
            above = reduce(or_, [sets[parent][1] for parent in self.dag.parents[name]], 1 << place)
            sets[name] = 1 << place, above
        return sets

    def projection(self, kept: Variables) -> Projection:
        return Projection(self.dag, self.dag.order, kept)
