"""Process tomography of one mechanism, once those before it are known.

The branches realised before a locus prepare a known state of its parents, and its own branches are known
effects, so each frequency is a linear equation in the cells of its mechanism.

Earlier mechanisms may be known only in part. A prepared state is then used only if it is the same under one
solution and under a generic other one: it is a rational function of the free cells, so it is then constant.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from causaldiagrams.instruments.experiment import District, Locus, Mechanisms
from causaldiagrams.instruments.likelihood import Likelihood
from causaldiagrams.numeric.row_reduction import Echelon, Row, sparse
from causaldiagrams.numeric.weights import Array


class Recovered(NamedTuple):
    """One solution, and the cells of each mechanism in which other solutions may differ."""

    mechanisms: Mechanisms
    undefined: dict[Locus, Array]


class Trials:
    """The runs at a district's last locus: a row for each instrument there and set of earlier branches."""

    def __init__(self, district: District) -> None:
        *before, self.locus = district.loci
        runs, width = district.runs, len(self.locus.effects)
        earlier = [locus for locus in runs.branches if locus is not self.locus]
        numbers, members = runs.groups(earlier, self.locus)
        realised = runs.branches[self.locus]
        self.counts = runs.totals(numbers * width + realised, len(members) * width).reshape(-1, width)
        self.instrument = self.locus.instrument_of[realised[members]]
        self.prepared = Likelihood(
            before, {locus: runs.branches[locus][members] for locus in earlier}, len(members), self.locus
        )

    def by_instrument(self, usable: Array) -> Iterator[tuple[Array, Array]]:
        """The usable rows of each instrument that has any, and its branches."""
        for instrument in np.unique(self.instrument[usable]):
            rows = np.flatnonzero(usable & (self.instrument == instrument))
            yield rows, np.flatnonzero(self.locus.instrument_of == instrument)


def contexts(district: District, locus: Locus) -> Iterator[District]:
    """What to condition on: its ancestors; then, in case those do not suffice, all that comes before it."""
    ancestral = district.ancestral(locus)
    yield ancestral
    if len((wider := district.upto(locus)).loci) > len(ancestral.loci):
        yield wider


class CellEquations(Echelon):
    """Equations in the cells of a mechanism, of which the first say that each row sums to 1."""

    def __init__(self, locus: Locus, tolerance: float = 0) -> None:
        self.shape = settings, size = locus.shape
        super().__init__(settings * size, tolerance)
        for setting in range(settings):
            self.rows[setting * size] = dict.fromkeys(
                [*range(setting * size, (setting + 1) * size), self.unknowns], 1
            )

    def measure(self, states: Echelon, effects: Array) -> None:
        """Add each state against each effect. A state's right-hand sides are the effects' probabilities."""
        settings, size = self.shape
        for state in states.rows.values():
            for branch, effect in enumerate(map(sparse, effects)):
                equation: Row = {
                    setting * size + value: weight * chance
                    for setting, weight in state.items()
                    if setting < settings
                    for value, chance in effect.items()
                }
                self.add(equation | {self.unknowns: state.get(settings + branch, 0)})

    def rule_out(self, impossible: Array) -> None:
        for cell in np.flatnonzero(impossible).tolist():
            self.add({cell: 1})

    def undefined(self) -> Array:
        return np.array([not self.fixes(cell) for cell in range(self.unknowns)]).reshape(self.shape)

    def solution(self, free: Sequence[Fraction | float], constant: int = 1) -> Array:
        """The cells, given those that are free. With `constant` 0, a difference between two solutions."""
        cells = [*free, -constant]
        for pivot, row in self.rows.items():
            cells[pivot] = -sum(entry * cells[cell] for cell, entry in row.items() if cell != pivot)
        return np.array(cells[:-1], object).reshape(self.shape)
