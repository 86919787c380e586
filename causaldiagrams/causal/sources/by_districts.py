"""Identification one district at a time, each from whichever source gives it, in polynomial time.

For experiments that measure every variable this is gID, which is complete (Lee, Correa and Bareinboim,
"General identifiability with arbitrary surrogate experiments"; Kivva and others, "Revisiting the general
identifiability problem" and "On identifiability of conditional causal effects"). A source with conditions
gives the districts that hold none of their ancestors (Correa, Tian and Bareinboim, "Identification of causal
effects in the presence of selection bias"). One that lacks variables is read through its own projection.

`projection` explains kernels and pillows. A *run* is some kernels in a row whose pillows hold nothing between
them, so that their product is one probability.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from causaldiagrams.base import progress
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.criteria.projection import Projection, bits, union_at
from causaldiagrams.causal.formulas.factors import Probability, Variables, chain_rule, probability_in
from causaldiagrams.causal.formulas.problem import Source, SourcesProblem
from causaldiagrams.causal.sources.plans import Dividing, Pins, SourcePlan, Splitting, read_off


class _Route(NamedTuple):
    """Nested sets in a source's projection: a district that the source gives, down to the one wanted."""

    source: Source
    graph: Projection
    levels: list[int]


class _View(NamedTuple):
    """What one source shows of the graph."""

    graph: Projection
    unset: int
    biased: int  # the ancestors of its evidence


class DistrictMethod:
    """The method as if only the variables that are `kept` were observed."""

    def __init__(self, problem: SourcesProblem, kept: Variables) -> None:
        self.problem, self.kept = problem, kept
        self._projection = cache(problem.projection)
        self.graph = self._projection(kept)
        self.relevant = self.graph.mask(kept & problem.relevant)
        self.pins = {
            name: value for name, value in problem.effect.fixed.items() if name in problem.treatments
        }
        self._views: dict[int, _View] = {}
        self._plans: dict[tuple[int, int, int, int], SourcePlan] = {}

    def missing(self) -> list[str]:
        """The members of a district that no source gives, or nothing if there is a formula."""
        for district in self.graph.districts(self.relevant):
            if not (any(self._routes(district)) or self._readings(district)):
                return self.graph.members(district)
        return []

    def plan(self) -> SourcePlan:
        """For the query, if nothing is missing."""
        problem, graph = self.problem, self.graph
        plans: dict[int, SourcePlan] = {}
        for district in graph.districts(self.relevant):
            plans |= self._readings(district) or self._by_route(district)
        runs = sorted(plans, key=lambda run: run & -run)
        chain = chain_rule([graph.variables(run) for run in runs], frozenset(), problem.treatments)
        joint = Probability(problem.outcomes | problem.evidence, frozenset(), problem.treatments)
        plan = Splitting(joint, {}, [(part, plans[run]) for part, run in zip(chain, runs, strict=True)])
        return Dividing(problem.least, {}, joint, plan) if problem.evidence else plan

    def _readings(self, district: int) -> dict[int, SourcePlan]:
        """Each run of a district, or else each kernel, read straight off some source; or nothing."""
        kernels = tuple(1 << index for index in bits(district))
        for runs in dict.fromkeys([tuple(_runs(self.graph, district, district)), kernels]):
            readings: dict[int, SourcePlan] = {}
            for run in reversed(runs):
                progress.tick()
                query = _as_query(self.graph, run, self.graph.pillow(run, district), district)
                if not (reading := read_off(self.problem, query, self.pins)):
                    break
                readings[run] = reading
            else:
                return readings
        return {}

    def _routes(self, district: int) -> Iterator[_Route]:
        members = self.graph.variables(district)
        parents = self.graph.variables(self.graph.with_parents(district))
        for source in self.problem.sources:
            if not members <= source.targets or any(
                self.pins.get(name) != outcome for name, outcome in source.fixed.items() if name in parents
            ):
                continue
            graph, within, biased = self._view(source)
            wanted = graph.mask(members)
            if graph.variables(graph.with_parents(wanted)) != parents:
                continue
            is_whole = not union_at(graph.siblings, wanted) & within & ~wanted  # then no ancestor can join it
            reduction = graph.reduction(
                wanted, wanted if is_whole else graph.ancestors(wanted, within) | biased
            )
            if not (reduction.is_stuck or reduction.steps[0] & biased):
                yield _Route(source, graph, [*reduction.steps[:-1:2], wanted])

    def _view(self, source: Source) -> _View:
        if id(source) not in self._views:
            graph = self._projection(source.variables & self.kept | source.given | source.intervened)
            unset = graph.everything & ~graph.mask(source.held)
            biased = graph.ancestors(graph.mask(source.given - source.held), unset)
            self._views[id(source)] = _View(graph, unset, biased)
        return self._views[id(source)]

    def _by_route(self, district: int) -> dict[int, SourcePlan]:
        route = min(self._routes(district), key=lambda each: [level.bit_count() for level in each.levels])
        plans = {}
        for run in _runs(self.graph, district, district):
            in_source = route.graph.mask(self.graph.members(run))
            plans[run] = trampoline(self._run(route, in_source, len(route.levels) - 1))
        return plans

    def _run(self, route: _Route, run: int, depth: int) -> Recursive[SourcePlan]:
        """A run of kernels in one level, from the kernels of the level around it (Tian's lemmas 3 and 4)."""
        source, graph, levels = route
        key = id(source), levels[depth], depth, run
        if key in self._plans:
            return self._plans[key]
        progress.tick()
        pillow = graph.pillow(run, levels[depth])
        query = _as_query(graph, run, pillow, levels[depth])
        plan: SourcePlan | None = read_off(self.problem, query, source.fixed)
        if not plan:
            outer = levels[depth - 1]
            given = 0  # the conditions that come before all that is summed over, and so cancel
            for index in bits(pillow & outer):
                if not graph.pillow(1 << index, outer) & outer & ~given:
                    given |= 1 << index
            heads = needed = run | pillow & outer & ~given
            for index in reversed(list(bits(outer))):
                if needed >> index & 1:
                    needed |= graph.pillow(1 << index, outer) & outer & ~given
            joint = _as_query(graph, heads, given | (pillow | graph.pillow(needed, outer)) & ~outer, outer)
            runs, parts = _runs(graph, needed, outer), []
            for part in runs:
                parts.append((yield self._run(route, part, depth - 1)))
            chain = chain_rule([graph.variables(part) for part in runs], joint.given, joint.intervened)
            pins = _among(source.fixed, joint.free)
            plan = read_off(self.problem, joint, pins) or Splitting(
                joint, pins, list(zip(chain, parts, strict=True))
            )
            if heads != run:
                conditional = Probability(query.head, joint.given | joint.head - query.head, joint.intervened)
                plan = Dividing(conditional, pins, joint, plan)
        self._plans[key] = plan
        return plan


def _among(pins: Pins, variables: Variables) -> Pins:
    return {name: outcome for name, outcome in pins.items() if name in variables}


def _as_query(graph: Projection, heads: int, conditions: int, within: int) -> Probability:
    return probability_in(graph, heads, conditions & within, conditions & ~within)


def _runs(graph: Projection, kernels: int, within: int) -> Sequence[int]:
    """The longest runs, counted from the last kernel, in order."""
    runs: list[int] = []
    pillow = 0
    for index in reversed(list(bits(kernels))):
        if not runs or pillow >> index + 1:
            runs.append(0)
            pillow = 0
        runs[-1] |= 1 << index
        pillow = (pillow | graph.pillow(1 << index, within)) & ~runs[-1]
    return runs[::-1]
