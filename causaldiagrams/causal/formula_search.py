"""A formula for an effect that is identifiable, as short as can cheaply be found.

A variable that the effect can be identified without is treated as latent, which shortens the formula more
than algebra does (Tikka and Karvanen, "Enhancing identification of causal effects by pruning").
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from causaldiagrams.base import limits
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.algebra import Algebra
from causaldiagrams.causal.counterfactuals import SetEdges
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.factors import Factor, Product, Ratio, Variables, bottom_up, parts
from causaldiagrams.causal.projection import Descent, Projection

_FEW = 12  # with no more variables to spare than this, several choices of them are compared


class FormulaSearch:
    """`P(outcomes | do(treatments))` with some edges set, in the part of a DAG that can affect it."""

    def __init__(self, dag: Dag, outcomes: Variables, treatments: Variables, edges: SetEdges) -> None:
        self.dag, self.outcomes, self.treatments = dag, outcomes, treatments
        self.relevant = (dag.without_edges(edges) if edges else dag).ancestors(outcomes, avoiding=treatments)
        self.edges = {edge: outcome for edge, outcome in edges.items() if edge[1] in self.relevant}
        self.split = frozenset(parent for parent, _ in self.edges)
        ancestors = dag.ancestors(outcomes | treatments)
        self.order = [variable for variable in dag.order if variable in ancestors]
        self.observed = frozenset(ancestors - dag.latent)
        self.algebra = Algebra(dag, self.order)

    def hedge(self, kept: Variables) -> tuple[list[str], list[str]] | None:
        """The smaller and larger sets of a hedge, if there is one when only `kept` is observed."""
        graph = Projection(self.dag, self.order, kept)
        for descent in graph.descents(self.relevant & kept):
            if not descent.arrives:
                return graph.members(descent.district), graph.members(descent.steps[-1])
        return None

    def torn(self, kept: Variables) -> str | None:
        """A variable of which one district meets two values, when only `kept` is observed."""
        for met in self._values_met(kept).values():
            for variable, values in met.items():
                if len(values) > 1:
                    return variable
        return None

    def formula(self) -> Product:
        """The shortest of the formulas tried. There must be no hedge, and no variable may be torn."""
        return self.formulas()[0]

    def formulas(self) -> list[Product]:
        """All the formulas tried, shortest first."""
        return sorted(map(self.formula_in, dict.fromkeys(self._choices())), key=_length)

    def formula_in(self, kept: Variables) -> Product:
        """The formula when only `kept` is observed."""
        graph = Projection(self.dag, self.order, kept)
        effects: list[Factor] = []
        summed: set[str] = set()
        met = self._values_met(kept)
        for descent in graph.descents(self.relevant & kept):
            members, start = graph.members(descent.district), graph.everything
            if len(descent.steps) > 1:  # what is no ancestor would only have to be summed out again
                descent, start = graph.within_ancestors(descent)
            chain_rule = tuple(
                self._given_earlier(graph, name, start) for name in graph.members(descent.steps[0])
            )
            setting = {
                variable: outcome
                for name in members
                for variable, (outcome,) in met.get(name, {}).items()
                if outcome is not None
            }
            for factor in self._follow(graph, descent, chain_rule):
                effects.append(self.algebra.substituted(factor, setting))
            summed.update(members)
        return self.algebra.marginal(tuple(effects), frozenset(summed) - self.outcomes)

    def _values_met(self, kept: Variables) -> dict[str, dict[str, set[str | None]]]:
        """Under one member of each district, its values of each split variable. None is the actual value."""
        if not self.edges:
            return {}
        relevant = [name for name in self.order if name in self.relevant]
        districts: UnionFind[str] = UnionFind()
        for name in relevant:
            for parent in self.dag.parents[name]:
                if parent not in kept:
                    districts.union(name, parent)
        member = {districts.find(name): name for name in relevant if name in kept}
        met: dict[str, dict[str, set[str | None]]] = {name: {} for name in member.values()}
        for name in relevant:
            for variable in filter(self.split.__contains__, (name, *self.dag.parents[name])):
                values = met[member[districts.find(name)]].setdefault(variable, set())
                values.add(self.edges.get((variable, name)))
        return met

    def _choices(self) -> Iterator[Variables]:
        needed = self.outcomes | self.treatments | self.split
        spare = [variable for variable in self.order if variable in self.observed and variable not in needed]
        yield self._pruned(spare)
        if len(spare) <= _FEW:
            yield self._pruned(spare[::-1])
            yield self.observed

    def _pruned(self, spare: Sequence[str]) -> Variables:
        """Hide whole blocks of variables, and halve a block that cannot go."""
        kept, blocks = self.observed, [spare]
        size = sum(len(self.dag.parents[variable]) + 1 for variable in self.order)
        for _ in range(limits.PRUNING_WORK // size):
            if not blocks:
                break
            block = blocks.pop()
            fewer = kept.difference(block)
            if not (self.torn(fewer) or self.hedge(fewer)):
                kept = fewer
            elif len(block) > 1:
                blocks += [block[len(block) // 2 :], block[: len(block) // 2]]
        return kept

    def _given_earlier(self, graph: Projection, variable: str, ancestral: int) -> Factor:
        return self.algebra.probability(
            variable, graph.members(graph.pillow(variable, ancestral)), assume=False
        )

    def _follow(self, graph: Projection, descent: Descent, product: Product) -> Product:
        for number, step in enumerate(descent.steps[1:]):
            if number % 2:
                product = self.algebra.district(product, frozenset(graph.members(step)))
            else:
                product = self.algebra.marginal(
                    product, frozenset(graph.members(descent.steps[number] ^ step))
                )
        return product


def _length(product: Product) -> int:
    """About how much there is to read. A ratio is harder than its parts."""
    length: dict[Factor, int] = {}
    for factor in bottom_up(product):
        inner = sum(length[part] for part in parts(factor))
        length[factor] = inner + 8 * isinstance(factor, Ratio) + 2 if inner else len(factor.free) + 2
    return sum(length[factor] for factor in product)
