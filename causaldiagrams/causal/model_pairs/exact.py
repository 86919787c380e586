"""Exact distributions of bit models: in closed form for parities, and otherwise cell by cell.

A set of bits is an integer, with a place for each of the bits `shown`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.causal.model_pairs.bits import FAIR, Bit, BitModel, BitRule, Parity, needed_for

Cells: TypeAlias = dict[int, int]  # weights, in proportion to the chances


_FEW_READS = 4  # bits, all of whose patterns are worth trying


class ParityLaw:
    """The law of some bits of a model with no gates, with the `inputs` set at random.

    Each bit is a sum of independent coins. A parity of the bits is fair unless every fair coin cancels from
    it, and otherwise its bias is the product of the biases of the coins that are left.
    """

    def __init__(
        self, model: BitModel, shown: Sequence[Bit], budget: Budget, inputs: Iterable[Bit] = ()
    ) -> None:
        rules = {bit: model[bit].parity for bit in needed_for(model, shown, inputs)}
        rules = dict.fromkeys(inputs, Parity(noise=FAIR)) | rules
        budget.spend(len(rules) * (len(shown) + 10))
        reached = dict.fromkeys(rules, 0) | {bit: 1 << place for place, bit in enumerate(shown)}
        for bit in sorted(rules, reverse=True):
            for read in rules[bit].reads:
                reached[read] ^= reached[bit]
        self.size, self.budget = len(shown), budget
        self._coins = [(reached[bit], rule.noise) for bit, rule in rules.items() if rule.noise]
        # A basis of the parities that no fair coin enters. Reduced, so that it depends only on their span.
        self.biased = _orthogonal([turned for turned, noise in self._coins if noise == FAIR], self.size)

    def signature(self) -> tuple[list[int], dict[int, Fraction]]:
        """Laws with the same signature are the same."""
        biases: dict[int, Fraction] = defaultdict(lambda: Fraction(1))
        for turned, noise in self._coins:
            if entered := sum(_odd(turned & parity) << place for place, parity in enumerate(self.biased)):
                biases[entered] *= 1 - 2 * noise
        return self.biased, biases

    def is_positive(self) -> bool:
        return not _orthogonal([turned for turned, noise in self._coins if noise != 1], self.size)

    def spectrum(self) -> dict[int, Fraction]:
        """For each parity that is not fair, the chance that it is even less the chance that it is odd."""
        self.budget.spend(len(self._coins) << len(self.biased))
        parities = [0]
        for parity in self.biased:
            parities += [parity ^ other for other in parities]
        return {parity: self._bias(parity) for parity in parities}

    def _bias(self, parity: int) -> Fraction:
        biases = (1 - 2 * noise for turned, noise in self._coins if _odd(turned & parity))
        return prod(biases, start=Fraction(1))


def _odd(bits: int) -> int:
    return bits.bit_count() & 1


def _orthogonal(vectors: Iterable[int], size: int) -> list[int]:
    """The reduced basis of the vectors that meet each of these in an even number of places."""
    rows: dict[int, int] = {}
    for vector in vectors:
        for pivot, row in rows.items():
            if vector & pivot:
                vector ^= row
        if pivot := vector & -vector:
            rows = {key: row ^ vector if row & pivot else row for key, row in rows.items()} | {pivot: vector}
    free = [1 << place for place in range(size) if 1 << place not in rows]
    return [place | sum(pivot for pivot, row in rows.items() if row & place) for place in free]


def cells(model: BitModel, shown: Sequence[Bit], budget: Budget, inputs: Iterable[Bit] = ()) -> Cells:
    """The cells of the joint distribution that are not zero, with the `inputs` set at random."""
    rules = {bit: model[bit] for bit in needed_for(model, shown, inputs)}
    rules = dict.fromkeys(inputs, BitRule(Parity(noise=FAIR))) | rules
    mask = {bit: 1 << place for place, bit in enumerate(dict.fromkeys([*shown, *rules]))}
    order = _just_in_time(rules, shown)
    last_use = {read: bit for bit in order for read in (bit, *rules[bit].reads) if read not in shown}
    counts = {0: 1}
    for bit in order:
        budget.spend(len(counts))
        rule = rules[bit]
        read = sum(mask[other] for other in rule.reads)
        kept = ~sum(mask[other] for other, user in last_use.items() if user == bit)
        gates = _as_counts(rule, mask)
        scale = _all_ways(gates)
        chances: dict[int, int] = {}
        following: dict[int, int] = defaultdict(int)
        for cell, count in counts.items():
            if (chance := chances.get(cell & read)) is None:
                budget.spend(3 * len(gates))
                chance = chances[cell & read] = _ways_set(gates, cell)
            if chance:
                following[(cell | mask[bit]) & kept] += count * chance
            if chance != scale:
                following[cell & kept] += count * (scale - chance)
        counts = following
    return counts


def _just_in_time(rules: BitModel, shown: Sequence[Bit]) -> list[Bit]:
    """Causes first, and each hidden bit only when it is about to be read, which keeps few of them at once."""
    order: dict[Bit, None] = {}
    for bit in sorted(shown):
        order |= dict.fromkeys(needed_for(rules, [bit], order))
    return list(order)


def chance_of(rule: BitRule, cell: int, mask: Mapping[Bit, int]) -> Fraction:
    """The chance that a bit is set, where `cell` has the bits that it reads."""
    gates = _as_counts(rule, mask)
    return Fraction(_ways_set(gates, cell), _all_ways(gates))


# For each parity of a gate: the bits that it reads, and in how many of how many ways its noise turns it over.
_Gates: TypeAlias = list[list[tuple[int, int, int]]]


def _as_counts(rule: BitRule, mask: Mapping[Bit, int]) -> _Gates:
    """Whole numbers are many times as fast as fractions. The rule's own parity is a gate of one."""
    return [
        [(sum([mask[bit] for bit in reads]), *noise.as_integer_ratio()) for reads, noise in gate]
        for gate in ((rule.parity,), *rule.gates)
    ]


def _all_ways(gates: _Gates) -> int:
    return prod([ways for gate in gates for _, _, ways in gate])


def _ways_set(gates: _Gates, cell: int) -> int:
    even, odd = 1, 0
    for gate in gates:
        on = total = 1
        for reads, turned, ways in gate:
            on, total = on * (ways - turned if _odd(cell & reads) else turned), total * ways
        even, odd = even * (total - on) + odd * on, odd * (total - on) + even * on
    return odd


def is_never_certain(rule: BitRule, budget: Budget) -> bool:
    """Whether a bit can take both values, whatever it reads."""
    if 0 < rule.parity.noise < 1:
        return True
    if not rule.gates or len(rule.reads) > _FEW_READS:
        return False
    mask = {bit: 1 << place for place, bit in enumerate(rule.reads)}
    budget.spend(20 * len(rule.gates) << len(mask))
    return all(0 < chance_of(rule, cell, mask) < 1 for cell in range(1 << len(mask)))
