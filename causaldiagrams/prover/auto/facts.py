"""Equations between terms that remember their proofs, and the rules that are read from them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from causaldiagrams.prover.auto.first_order import Path, Term, renumbered, substitute, variable


class TermStep(NamedTuple):
    """One use of a fact at `path`, from its left side to its right if `forwards`."""

    before: Term
    after: Term
    path: Path
    fact: Fact
    forwards: bool

    def reversed(self) -> TermStep:
        return TermStep(self.after, self.before, self.path, self.fact, not self.forwards)


def backwards(steps: Sequence[TermStep]) -> list[TermStep]:
    return [step.reversed() for step in reversed(steps)]


def length_of(steps: Sequence[TermStep]) -> int:
    """How many uses of the given equations the steps stand for."""
    return sum([step.fact.length for step in steps])


class GivenOutput(NamedTuple):
    """One output of one of the given equations, whose inputs are the variables in order."""

    equation: int
    output: int


class Fact:
    """`lhs = rhs`, of type `wire`. With no steps for a `proof`, one side is just a name for the other."""

    def __init__(self, lhs: Term, rhs: Term, wire: str, proof: GivenOutput | list[TermStep]) -> None:
        self.lhs, self.rhs, self.wire, self.proof = lhs, rhs, wire, proof
        self.length: int = 1 if isinstance(proof, GivenOutput) else length_of(proof)

    def step(self) -> TermStep:
        return TermStep(self.lhs, self.rhs, (), self, True)


class TermRule:
    """A fact read one way round. Unless it is `oriented`, it rewrites only where it makes a term smaller.

    Its right side has no variable that its left side lacks. `depth` counts the overlaps that led to it.
    """

    def __init__(self, fact: Fact, forwards: bool, oriented: bool, depth: int) -> None:
        self.oriented, self.depth, self.wire = oriented, depth, fact.wire
        self.is_active = True
        self.handicap = 0.0  # what counts against each of its overlaps
        self.read(fact, forwards)

    def read(self, fact: Fact, forwards: bool) -> None:
        self.reading = fact, forwards
        self.lhs, self.rhs = renumbered(*((fact.lhs, fact.rhs) if forwards else (fact.rhs, fact.lhs)))
        self.variables = [variable(index) for index in range(self.lhs.variables.bit_length())]
        self._apart: dict[int, tuple[Term, Term]] = {}

    def step(self) -> TermStep:
        return TermStep(self.lhs, self.rhs, (), *self.reading)

    def apart(self, first: int) -> tuple[Term, Term]:
        """The sides, with their variables numbered from `first`."""
        if first not in self._apart:
            names = {old: variable(index) for index, old in enumerate(self.variables, first)}
            self._apart[first] = substitute(self.lhs, names), substitute(self.rhs, names)
        return self._apart[first]
