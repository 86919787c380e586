"""Two bit models of a DAG, built together, and the paths along which their bits are passed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from itertools import count, pairwise
from typing import NamedTuple

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.model_pairs.bits import FAIR, NOISE, Bit, BitModel, BitRule, Parity, noisy_parity


class Visit(NamedTuple):
    variable: str
    rose: bool  # whether the walk came from a child


class NoNoise(Exception):
    """A deterministic variable needs a coin, and has no latent to take it from."""


class PairDraft:
    """The `first` and `second` models have the same bits."""

    def __init__(self, dag: Dag, first: BitModel | None = None, second: BitModel | None = None) -> None:
        self.dag, self.first, self.second = dag, dict(first or {}), dict(second or {})
        self._rank = {variable: rank for rank, variable in enumerate(dag.order)}
        self._numbers = count(max((bit.number for bit in self.first), default=0) + 1)

    def new(self, variable: str, rule: BitRule = BitRule()) -> Bit:  # noqa: B008
        bit = Bit(self._rank[variable], variable, next(self._numbers))
        self.first[bit] = self.second[bit] = rule
        return bit

    def coin(self, variable: str) -> Bit:
        return self.new(variable, noisy_parity(noise=FAIR))

    def relay(self, variable: str) -> Bit:
        """A bit to pass others on. Noise keeps an observed one positive."""
        return self.new(variable, noisy_parity(noise=0 if variable in self.dag.latent else NOISE))

    def add(self, bit: Bit, rule: BitRule) -> None:
        for model in (self.first, self.second):
            model[bit] = model[bit].plus(rule)

    def passed(self, bit: Bit, reader: str, hidden: Collection[str]) -> Bit:
        """A copy of `bit` that `reader` can read, passed down through hidden variables."""
        below = next_steps(self.dag, [reader], hidden.__contains__)
        while (variable := below[bit.variable]) != reader:
            source, bit = bit, self.relay(variable)
            self.add(bit, noisy_parity([source]))
        return bit

    def shared_coin(self, left: str, right: str, hidden: Collection[str]) -> tuple[Bit, Bit]:
        """A copy for each of two confounded variables of one fair coin, tossed at a hidden cause of both."""
        above_left, above_right = (
            next_steps(self.dag, [name], hidden.__contains__) for name in (left, right)
        )
        coin = self.coin(next(name for name in above_left if name in hidden and name in above_right))
        return self.passed(coin, left, hidden), self.passed(coin, right, hidden)

    def along(self, walk: list[Visit], last: Bit | None = None) -> list[Bit]:
        """A bit for each visit: a fair coin where the walk turns down, and elsewhere the sum from above."""
        has_input = {i - 1 if visit.rose else i for i, visit in enumerate(walk) if i}
        bits = [
            self.relay(visit.variable) if i in has_input else self.coin(visit.variable)
            for i, visit in enumerate(walk[:-1] if last else walk)
        ]
        bits += [last] if last else []
        for (before, after), visit in zip(pairwise(bits), walk[1:], strict=True):
            child, parent = (before, after) if visit.rose else (after, before)
            self.add(child, noisy_parity([parent]))
        return bits

    def move_noise_to_latents(self) -> None:
        """A deterministic variable cannot toss a coin, so it reads one from a latent that can."""
        dag = self.dag
        for bit in [bit for bit in self.first if dag.is_deterministic(bit.variable)]:
            coins: list[Bit] = []
            for model in (self.first, self.second):
                self._move_noise(model, bit, coins)

    def _move_noise(self, model: BitModel, bit: Bit, coins: list[Bit]) -> None:
        """`coins` has a coin and its readable copy for each noise of this bit that was moved before."""
        places = count(0, 2)

        def moved(parity: Parity) -> Parity:
            if parity.noise in (Fraction(0), Fraction(1)):
                return parity
            if (place := next(places)) == len(coins):
                above = next_steps(self.dag, [bit.variable], self.dag.latent.__contains__)
                able = [name for name in above if name in self.dag.latent]
                able = [name for name in able if not self.dag.is_deterministic(name)]
                if not able:
                    raise NoNoise
                coin = self.new(min(able, key=lambda name: len(self.dag.children[name])))
                coins.extend([coin, self.passed(coin, bit.variable, self.dag.latent)])
            model[coins[place]] = noisy_parity(noise=parity.noise)
            return Parity(parity.reads | {coins[place + 1]})

        model[bit] = model[bit].mapped(moved)


def next_steps(dag: Dag, ends: Iterable[str], is_open: Callable[[str], bool]) -> dict[str, str]:
    """For each variable with a directed path to `ends` through open ones, its next step. Nearest first."""
    queue = list(ends)
    reached, below = set(queue), {}
    for variable in queue:
        for parent in dag.parents[variable]:
            if parent not in reached:
                reached.add(parent)
                below[parent] = variable
                if is_open(parent):
                    queue.append(parent)
    return below


def open_walk(problem: SourcesProblem, is_end: Callable[[Visit], bool]) -> list[Visit] | None:
    """A shortest walk from an outcome that turns back up only at evidence, as Shachter's Bayes ball does."""
    dag = problem.dag
    came_from: dict[Visit, Visit | None] = {
        Visit(name, True): None for name in dag.in_order(problem.outcomes)
    }
    queue, within = list(came_from), problem.relevant | problem.treatments
    for visit in queue:
        if is_end(visit):
            walk = [visit]
            while before := came_from[walk[-1]]:
                walk.append(before)
            return walk[::-1]
        variable, rose = visit
        is_seen = variable in problem.evidence
        following = []
        if variable not in problem.treatments:
            following += [Visit(parent, True) for parent in dag.parents[variable] if rose != is_seen]
            following += [Visit(child, False) for child in dag.children[variable] if not is_seen]
        for after in following:
            if after not in came_from and after.variable in within:
                came_from[after] = visit
                queue.append(after)
    return None
