"""The search for a short formula for an effect: the ID algorithm, run on a few latent projections.

A variable that the effect can be identified without is treated as latent, which shortens the formula more
than algebra does (Tikka and Karvanen, "Enhancing identification of causal effects by pruning").
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from causaldiagrams.base import limits
from causaldiagrams.causal.criteria.districts import district_sets
from causaldiagrams.causal.criteria.projection import Projection
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.algebra import Algebra
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Probability,
    Product,
    Ratio,
    Variables,
    bottom_up,
    parts,
)
from causaldiagrams.causal.identification.methods import ByDistricts, EdgeSettings
from causaldiagrams.causal.identification.one_world import SetEdges

FEW_SPARE = 12  # with no more variables to spare than this, several choices of them are compared


class FormulaSearch:
    """`P(outcomes | do(treatments))` with some edges set, in the part of a DAG that can affect it."""

    def __init__(self, dag: Dag, outcomes: Variables, treatments: Variables, edges: SetEdges) -> None:
        self.dag, self.outcomes, self.treatments = dag, outcomes, treatments
        self.relevant = (dag.without_edges(edges) if edges else dag).ancestors(outcomes, avoiding=treatments)
        self.edges = {edge: outcome for edge, outcome in edges.items() if edge[1] in self.relevant}
        self.edge_parents = frozenset(parent for parent, _ in self.edges)
        ancestors = dag.ancestors(outcomes | treatments)
        self.order = [variable for variable in dag.order if variable in ancestors]
        self.observed = frozenset(ancestors - dag.latent)
        self.algebra = Algebra(self.order)

    def hedge(self, kept: Variables) -> tuple[list[str], list[str]] | None:
        """The smaller and larger sets of a hedge, if there is one when only `kept` is observed."""
        graph = Projection(self.dag, self.order, kept)
        for reduction in graph.reductions(self.relevant & kept):
            if reduction.is_stuck:
                return graph.members(reduction.district), graph.members(reduction.steps[-1])
        return None

    def recanted_variable(self, kept: Variables) -> str | None:
        """A variable that hands two different values to one district, when only `kept` is observed.

        Such a district is called recanting, and blocks the identification of an effect along some edges.
        """
        for values_of in self._values_by_district(kept).values():
            for variable, values in values_of.items():
                if len(values) > 1:
                    return variable
        return None

    def solutions(self, targets: Variables) -> list[ByDistricts]:
        """For `targets` given the other outcomes, shortest first. Nothing may be a hedge or recant."""
        found = [self.solution_in(kept, targets) for kept in dict.fromkeys(self._choices())]
        return sorted(found, key=lambda solution: reading_length(solution.formula))

    def solution_in(self, kept: Variables, targets: Variables) -> ByDistricts:
        """The solution when only `kept` is observed."""
        effect = Probability(targets, self.outcomes - targets, self.treatments)
        graph = Projection(self.dag, self.order, kept)
        outcomes = {
            member: {name: outcome for name, (outcome,) in values.items() if outcome is not None}
            for member, values in self._values_by_district(kept).items()
        }
        affected = self.dag.descendants({child for _, child in self.edges}, avoiding=self.treatments)
        edges = EdgeSettings(outcomes, frozenset(affected))
        return ByDistricts(graph, self.algebra, kept & self.relevant, effect, edges)

    def _values_by_district(self, kept: Variables) -> dict[str, dict[str, set[str | None]]]:
        """For each district, keyed by one member, the values that it takes from each parent of a set edge.

        None stands for the parent's actual value.
        """
        if not self.edges:
            return {}
        relevant = [name for name in self.order if name in self.relevant]
        districts = district_sets(self.dag, relevant, self.relevant - kept)
        member = {districts.find(name): name for name in relevant if name in kept}
        values_of: dict[str, dict[str, set[str | None]]] = {name: {} for name in member.values()}
        for name in relevant:
            for variable in filter(self.edge_parents.__contains__, (name, *self.dag.parents[name])):
                values = values_of[member[districts.find(name)]].setdefault(variable, set())
                values.add(self.edges.get((variable, name)))
        return values_of

    def _choices(self) -> Iterator[Variables]:
        """Sets of variables to keep observed, each of which identifies the effect."""
        needed = self.outcomes | self.treatments | self.edge_parents
        spare = [variable for variable in self.order if variable in self.observed and variable not in needed]
        yield self._pruned(spare)
        if len(spare) <= FEW_SPARE:
            yield self._pruned(spare[::-1])
            yield self.observed

    def _pruned(self, spare: Sequence[str]) -> Variables:
        size = sum(len(self.dag.parents[variable]) + 1 for variable in self.order)

        def suffices(kept: Variables) -> bool:
            return not (self.recanted_variable(kept) or self.hedge(kept))

        return pruned(self.observed, spare, suffices, limits.PRUNING_WORK // size)


def pruned(
    kept: Variables, spare: Sequence[str], suffices: Callable[[Variables], bool], tries: int
) -> Variables:
    """Hide each `spare` variable in turn that can go. They are tried in blocks, which grow while they do."""
    start, size = 0, len(spare)
    for _ in range(tries):
        if not (block := spare[start : start + size]):
            break
        if suffices(fewer := kept.difference(block)):
            kept, start, size = fewer, start + len(block), size + (size + 1) // 2
        elif len(block) > 1:
            size = len(block) // 2
        else:
            start += 1
    return kept


def reading_length(product: Product) -> int:
    """About how much there is to read. A ratio is harder than its parts."""
    length: dict[Factor, int] = {}
    for factor in bottom_up(product):
        inner = sum(length[part] for part in parts(factor))
        length[factor] = 2 + (inner or len(factor.free))
        if inner and isinstance(factor, Ratio):
            length[factor] += 8
    return sum(length[factor] for factor in product)
