"""An experiment: what was put at each locus, and which branches were realised how often."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.data.sample import cell_totals, number_rows
from causaldiagrams.instruments.instrument import Instrument
from causaldiagrams.numeric.row_reduction import rank
from causaldiagrams.numeric.weights import Array


class Locus:
    """A variable, with the branches of all its instruments numbered in one list."""

    def __init__(
        self, name: str, parents: Sequence[Locus], instruments: Sequence[Instrument], last: bool
    ) -> None:
        """Nothing reads the value that leaves a `last` locus."""
        self.name = name
        self.parents = tuple(parents)
        self.instruments = instruments
        self.size = instruments[0].arriving
        self.shape = math.prod(parent.size for parent in parents), self.size  # of its mechanism
        self.instrument_of = np.repeat(range(len(instruments)), [len(each.branches) for each in instruments])
        self.effects = np.concatenate([each.effects for each in instruments])
        self.matrices = self.effects[..., None] if last else np.concatenate([i.matrices for i in instruments])
        states = self.matrices.sum(axis=1)
        self.states = states / np.array([[state.sum() or Fraction(1)] for state in states], object)
        # Given the branch, what leaves is known if the locus is sharp, and independent of what arrived
        # if it is separable.
        self.sharp = bool((np.count_nonzero(states, axis=1) <= 1).all())
        self.separable = self.sharp or max(map(rank, self.matrices)) <= 1


Mechanisms = dict[Locus, Array]  # a row per setting of the parents


class Runs(NamedTuple):
    """Row `i` has a whole, positive weight, and realised `branches[locus][i]` at each locus."""

    branches: Mapping[Locus, Array]
    weights: Array

    def groups(self, loci: Iterable[Locus], choice_at: Locus | None = None) -> tuple[Array, Array]:
        """Rows grouped by their branches at `loci` and their instrument at `choice_at`; see `group`."""
        columns = [self.branches[locus] for locus in loci]
        if choice_at:
            columns.append(choice_at.instrument_of[self.branches[choice_at]])
        return group(columns, len(self.weights))

    def merged(self, loci: Sequence[Locus]) -> Runs:
        """The runs at these loci alone, in order, with no two rows alike."""
        numbers, members = self.groups(loci)
        return Runs({locus: self.branches[locus][members] for locus in loci}, self.totals(numbers))

    def totals(self, numbers: Array, size: int = 0) -> Array:
        """The weight of each group."""
        return cell_totals(numbers, size or numbers.max() + 1, self.weights)


def group(columns: Iterable[Array], rows: int) -> tuple[Array, Array]:
    """The number of each row's group, in lexicographic order, and a member of each group."""
    numbers, count = number_rows([(column, int(column.max()) + 1) for column in columns], rows)
    members = np.empty(count, np.int64)
    members[numbers] = np.arange(rows)
    return numbers, members


def districts(loci: Sequence[Locus]) -> list[list[Locus]]:
    """The loci, grouped so that no value which the branches leave uncertain is shared between groups.

    The likelihood of the runs is a product with a factor for each group.
    """
    linked: UnionFind[tuple[str, Locus]] = UnionFind()
    for locus in loci:
        if not locus.separable:
            linked.union(("leaves", locus), ("arrives", locus))
        for parent in locus.parents:
            if not parent.sharp:
                linked.union(("leaves", parent), ("arrives", locus))
    return [[locus for _, locus in group] for group in linked.groups(("arrives", locus) for locus in loci)]


class District(NamedTuple):
    """Loci whose mechanisms are recovered together, and the runs at them and their parents, parents first."""

    loci: Sequence[Locus]
    runs: Runs

    @staticmethod
    def of(loci: Sequence[Locus], runs: Runs) -> District:
        read = {*loci, *(parent for locus in loci for parent in locus.parents)}
        return District(loci, runs.merged([locus for locus in runs.branches if locus in read]))

    def upto(self, locus: Locus) -> District:
        """The part that holds `locus`, once every later locus is left out."""
        return self._part(self.loci[: self.loci.index(locus) + 1])

    def ancestral(self, locus: Locus) -> District:
        """The part that holds `locus`, once all but its ancestors are left out."""
        wanted = {locus}
        for other in reversed(self.loci):
            if other in wanted:
                wanted.update(other.parents)
        return self._part([other for other in self.loci if other in wanted])

    def frequencies(self) -> tuple[Array, Array]:
        """For each row, as a ratio: how often each locus gave its branch after those before it, multiplied.

        No model gives the runs a higher likelihood than one that makes this the district's factor.
        """
        above = below = np.ones(len(self.runs.weights), object)
        columns = list(self.runs.branches)
        for locus in self.loci:
            earlier = columns[: columns.index(locus)]
            tried, realised = self.runs.groups(earlier, locus)[0], self.runs.groups([*earlier, locus])[0]
            above = above * self.runs.totals(realised).astype(object)[realised]
            below = below * self.runs.totals(tried).astype(object)[tried]
            common = np.gcd(above, below)
            above, below = above // common, below // common
        return above, below

    def _part(self, loci: Sequence[Locus]) -> District:
        return District.of(next(part for part in districts(loci) if loci[-1] in part), self.runs)
