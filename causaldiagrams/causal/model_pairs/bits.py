"""Models in which each variable is a few bits, and each bit a noisy parity of its parents' bits."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple, TypeAlias

FAIR = Fraction(1, 2)
NOISE = Fraction(1, 10)


class Bit(NamedTuple):
    """Bits sort with causes first, since `rank` is the variable's place in a topological order."""

    rank: int
    variable: str
    number: int


class Parity(NamedTuple):
    """The sum modulo 2 of the bits that it `reads`, turned over with the chance `noise`."""

    reads: frozenset[Bit] = frozenset()
    noise: Fraction = Fraction(0)

    def plus(self, other: Parity) -> Parity:
        noise = self.noise + other.noise - 2 * self.noise * other.noise
        return Parity(self.reads ^ other.reads, noise)


class BitRule(NamedTuple):
    """The sum modulo 2 of a parity and of some `gates`, each the conjunction of two more."""

    parity: Parity = Parity()
    gates: tuple[tuple[Parity, Parity], ...] = ()

    @property
    def reads(self) -> frozenset[Bit]:
        return self.parity.reads.union(*[parity.reads for gate in self.gates for parity in gate])

    def plus(self, other: BitRule) -> BitRule:
        return BitRule(self.parity.plus(other.parity), self.gates + other.gates)

    def mapped(self, change: Callable[[Parity], Parity]) -> BitRule:
        return BitRule(change(self.parity), tuple((change(a), change(b)) for a, b in self.gates))


BitModel: TypeAlias = dict[Bit, BitRule]


def noisy_parity(bits: Iterable[Bit] = (), noise: Fraction | int = 0) -> BitRule:
    return BitRule(Parity(frozenset(bits), Fraction(noise)))


def is_linear(model: BitModel) -> bool:
    return not any(rule.gates for rule in model.values())


def needed_for(model: BitModel, wanted: Iterable[Bit], intervened: Iterable[Bit] = ()) -> list[Bit]:
    """These bits and all that they read, causes first. What is `intervened` on is left out."""
    needed, cut = set(wanted), set(intervened)
    for bit in sorted(model, reverse=True):
        if bit in needed and bit not in cut:
            needed |= model[bit].reads
    return sorted(needed - cut)
