"""Two models from a district that no source gives: a hedge for each, or some other flaw.

One hedge gives the parities of Shpitser and Pearl, "Identification of joint interventional distributions in
recursive semi-Markovian causal models". Several make a thicket (Lee, Correa and Bareinboim, "General
identifiability with arbitrary surrogate experiments").

The sum of the district's bits is biased in the second model. In the first it also takes in a sum over one
hedge, which is zero until a variable of the hedge is set, and fair from then on. Each further hedge adds a
gate to both models, which makes the district's sum fair for as long as that hedge is whole.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from operator import or_
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.causal.criteria.projection import Projection
from causaldiagrams.causal.formulas.factors import Variables
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.model_pairs.bits import FAIR, NOISE, Bit, BitRule, Parity, noisy_parity
from causaldiagrams.causal.model_pairs.draft import PairDraft, Visit, next_steps, open_walk
from causaldiagrams.causal.model_pairs.outcome_names import is_high


class Thicket(NamedTuple):
    """Sets of variables are bit sets of a projection."""

    district: int
    hedges: list[int]  # the larger set of each
    other_settings: dict[tuple[str, str], None]  # outcomes of the district's parents that some source fixes


class ThicketSearch:
    """Among the variables that are `kept`. Each source counts as if it showed all that it does not set."""

    def __init__(self, problem: SourcesProblem, kept: Variables, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.graph = graph = problem.projection(kept)
        self.relevant = graph.mask(kept & problem.relevant)
        self.sources = []
        for source in problem.sources:
            held = source.held & kept
            others = [
                (name, outcome)
                for name, outcome in source.fixed.items()
                if name in held and problem.effect.fixed.get(name) != outcome
            ]
            self.sources.append((graph.mask(held), others))

    def smallest(self) -> Thicket | None:
        """A thicket from which no variable can be left out, found by halving blocks of variables."""
        if not (best := self._first(self.graph.everything)):
            return None
        blocks = [self.graph.members(_extent(best))]
        while blocks:
            block = blocks.pop()
            if gone := self.graph.mask(block) & _extent(best):
                if smaller := self._first(_extent(best) & ~gone):
                    best = smaller
                elif len(block) > 1:
                    blocks += [block[len(block) // 2 :], block[: len(block) // 2]]
        return best

    def partly_seen(self) -> Iterator[Thicket]:
        """Guesses, which pass over the sources that would give a district if they named every variable."""
        districts = list(self.graph.districts(self.relevant))
        singles = [self.graph.bit[name] for name in self.graph.members(self.relevant)]
        for district in dict.fromkeys(singles + districts):
            yield Thicket(district, [], {})
            found = self._thicket(district, self.graph.everything, is_guess=True)
            if found and (found.hedges or found.other_settings):
                yield found

    def _first(self, within: int) -> Thicket | None:
        self.budget.spend(within.bit_count() * len(self.sources))
        found = (self._thicket(district, within) for district in self.graph.districts(within & self.relevant))
        return next(filter(None, found), None)

    def _thicket(self, district: int, within: int, is_guess: bool = False) -> Thicket | None:
        graph, found = self.graph, Thicket(district, [], {})
        parents = graph.parents_of(district)
        for held, others in self.sources:
            if district & held or any(not hedge & held for hedge in found.hedges):
                continue
            if setting := next((other for other in others if graph.bit[other[0]] & parents), None):
                found.other_settings[setting] = None
            elif (reduction := graph.reduction(district, within & ~held)).is_stuck:
                found.hedges.append(reduction.steps[-1])
            elif not is_guess:
                return None
        return found


def _extent(thicket: Thicket) -> int:
    return reduce(or_, thicket.hedges, thicket.district)


class ThicketModels:
    """The two models of a thicket. `masked` also adds in the treatments that act on the district."""

    def __init__(
        self, problem: SourcesProblem, graph: Projection, thicket: Thicket, masked: bool = False
    ) -> None:
        self.problem, self.graph, self.district = problem, graph, thicket.district
        self.hidden = set(problem.dag.variables).difference(graph.names)
        self.draft = draft = PairDraft(problem.dag)
        self.roots = {name: draft.new(name) for name in graph.members(thicket.district)}
        for name, shared in self._confounded().items():
            draft.add(self.roots[name], noisy_parity(shared))
        last = [*self.roots.values()][-1]
        draft.add(last, noisy_parity(noise=NOISE))
        if thicket.hedges:
            self._add_hedge(thicket.hedges[0], last)
        else:
            draft.first[last] = draft.first[last].plus(noisy_parity(noise=FAIR))
        for hedge in thicket.hedges[1:]:
            coins, inputs = self._confounded(), self._sum_over(hedge, draft.new)
            for name, root in self.roots.items():
                self._gate(root, Parity(frozenset(coins[name] + inputs[name]), Fraction(root == last)))
        for name, outcome in thicket.other_settings:
            root, setting = self._read_by_district(name)
            self._gate(root, Parity(frozenset([setting]), Fraction(not is_high(problem, name, outcome))))
        if masked:
            for name in graph.members(graph.parents_of(self.district) & graph.mask(problem.treatments)):
                root, treatment = self._read_by_district(name)
                draft.add(root, noisy_parity([treatment]))
        self.relays: list[Bit] = []
        self._reach_an_outcome(self._carried())

    def cut_short(self) -> Iterator[PairDraft]:
        """Pairs that share the biased sum, which one of them loses on its way down."""
        biased = self.draft.second
        for relay in self.relays:
            yield PairDraft(self.problem.dag, biased | {relay: noisy_parity(noise=FAIR)}, biased)

    def _add_hedge(self, hedge: int, last: Bit) -> None:
        """The first model takes in the sum over a hedge, and the second as much noise as that has."""
        draft, before = self.draft, len(self.draft.first)
        # A bit that copies a hidden one needs noise if another source shows that one.
        new = draft.new if self.hidden <= self.problem.dag.latent else draft.relay
        for name, inputs in self._sum_over(hedge, new).items():
            draft.first[self.roots[name]] = draft.first[self.roots[name]].plus(noisy_parity(inputs))
        for rule in [*draft.first.values()][before:]:
            if rule.parity.noise != FAIR:
                draft.second[last] = draft.second[last].plus(noisy_parity(noise=rule.parity.noise))

    def _gate(self, root: Bit, parity: Parity) -> None:
        self.draft.add(root, BitRule(gates=((Parity(noise=FAIR), parity),)))

    def _read_by_district(self, name: str) -> tuple[Bit, Bit]:
        """A root, and its copy of a new coin at `name`, which is a parent of the district."""
        graph = self.graph
        child = next(root for root in self.roots if graph.parents_of(graph.bit[root]) & graph.bit[name])
        return self.roots[child], self.draft.passed(self.draft.coin(name), child, self.hidden)

    def _confounded(self) -> dict[str, list[Bit]]:
        """New coins for the roots, each shared by two of them. Only the sum of all the roots cancels them."""
        return self._coins(self.district & -self.district, self.district)

    def _coins(self, start: int, within: int) -> dict[str, list[Bit]]:
        coins: dict[str, list[Bit]] = {name: [] for name in self.graph.members(within)}
        for ends in self._tree(start, within, self.graph.siblings):
            for name, coin in zip(ends, self.draft.shared_coin(*ends, self.hidden), strict=True):
                coins[name].append(coin)
        return coins

    def _sum_over(self, hedge: int, new: Callable[[str], Bit]) -> dict[str, list[Bit]]:
        """Wire the rest of a hedge, so that the bits that it hands to the roots sum to zero."""
        inputs = self._coins(self.district, hedge)
        bits = {name: new(name) for name in self.graph.members(hedge & ~self.district)}
        for child, parent in self._tree(self.district, hedge, self.graph.parents):
            inputs[child].append(self.draft.passed(bits[parent], child, self.hidden))
        for name, bit in bits.items():
            self.draft.add(bit, noisy_parity(inputs.pop(name)))
        return inputs

    def _tree(self, start: int, within: int, edges: Sequence[int]) -> Iterator[tuple[str, str]]:
        """The edges by which a breadth-first search from `start` reaches the rest of `within`."""
        queue, unreached = self.graph.members(start), within & ~start
        for name in queue:
            fresh = edges[self.graph.bit[name].bit_length() - 1] & unreached
            unreached ^= fresh
            queue += self.graph.members(fresh)
            yield from ((name, other) for other in self.graph.members(fresh))

    def _carried(self) -> dict[str, Bit]:
        """Add the roots up on their way down to the outcomes and the evidence, whose bits it gives."""
        problem, draft = self.problem, self.draft
        ends = problem.dag.in_order(problem.outcomes) + problem.dag.in_order(problem.evidence)
        below = next_steps(problem.dag, ends, problem.relevant.__contains__)
        carriers = dict(self.roots)
        for name in filter(carriers.__contains__, problem.dag.order):
            if child := below.get(name):
                if child not in carriers:
                    carriers[child] = draft.relay(child)
                    self.relays.append(carriers[child])
                draft.add(carriers[child], noisy_parity([carriers[name]]))
        return {name: carriers[name] for name in ends if name in carriers}

    def _reach_an_outcome(self, ends: dict[str, Bit]) -> None:
        """Evidence that has the district's sum added to it tells of an outcome only if that sum is biased."""
        if self.problem.outcomes.isdisjoint(ends):
            arrivals = {Visit(name, rose=False) for name in ends}
            if walk := open_walk(self.problem, arrivals.__contains__):
                self.draft.along(walk, ends[walk[-1].variable])
