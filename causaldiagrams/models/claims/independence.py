"""Conditional independence: by d-separation where that settles it, else in floating point, else exactly."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from fractions import Fraction
from itertools import product
from math import sqrt

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import listed
from causaldiagrams.causal.criteria.selection import require_testable
from causaldiagrams.causal.criteria.separation import open_path, requisite
from causaldiagrams.causal.query import Item, as_wires, show_item
from causaldiagrams.models.claims import joints
from causaldiagrams.models.claims.examination import (
    Examination,
    show_gap,
    show_number,
    too_large,
    undecided_if_unanswerable,
)
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.model import Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import DEPENDS_ON_PARAMETERS
from causaldiagrams.numeric.conditioning import ImpossibleEvidence
from causaldiagrams.numeric.scalars import RationalFunction

Names = Sequence[str]

_DENSE_DATA = 2**14  # cells; past this, only the combinations that the data have are counted
_SURE_CORRELATION = 1e-6


@undecided_if_unanswerable
def independent(
    model: Model, left: Names, right: Names, given: Sequence[Item] = (), tolerance: Fraction = Fraction(0)
) -> Finding:
    """Whether P(x, y | z) is within `tolerance` of P(x | z) P(y | z) for each possible z.

    In Gauss, the tolerance bounds the conditional covariances.
    """
    tester, conditions, events = checked_claim(model, left, right, given, tolerance)
    if tester.dag and tester.separated(left, right, conditions, events):
        return Finding(True, f"they are d-separated in `{tester.dag.name}`")
    witness = tester.dependence(left, right, conditions, events)
    nearly = " within the tolerance" if tolerance else ""
    return Finding(not witness, witness or f"they are independent{nearly}")


def checked_claim(
    model: Model, left: Names, right: Names, given: Sequence[Item], tolerance: Fraction
) -> tuple[Tester, list[str], tuple[Item, ...]]:
    """Checks a claim of independence, and splits its conditions into variables and events."""
    tester = Tester(model, tolerance)
    selected = model.dag.selected if model.dag and tester.model.observations else frozenset()
    telling = [item for item in given if item.variable.name not in selected]  # the rest hold in every record
    tester.require([*left, *right], telling)
    if model.dag and selected:
        require_testable(model.dag, left, right, given, nearly=bool(tolerance))
    events = tuple(item for item in telling if item.outcomes is not None)
    conditions = [item.variable.name for item in telling if item.outcomes is None]
    if events:
        tester.ask(left[:1], events, exact=False)  # impossible evidence is an error, whatever the DAG says
    return tester, conditions, events


class Tester(Examination):
    """Tests independencies in the distribution of a model, which for a fitted model is that of its data."""

    def __init__(self, model: Model, tolerance: Fraction) -> None:
        super().__init__(model.observed)
        if tolerance < 0:
            raise InputError("a tolerance cannot be negative")
        self.tolerance = tolerance
        self._tables: dict[bool, tuple[Hashable, Table]] = {}  # by `exact`, the last question and its answer

    def separated(self, left: Names, right: Names, given: Names, events: tuple[Item, ...] = ()) -> bool:
        """Whether the model's own DAG implies the independence."""
        if not self.dag or not self._are_single_outcomes(events):
            return False
        return open_path(self.dag, left, right, [*given, *(item.variable.name for item in events)]) is None

    def dependence(
        self, left: Names, right: Names, given: Names, events: tuple[Item, ...] = ()
    ) -> str | None:
        """The evidence that they are dependent, in words, or None if they are independent."""
        if self.is_gauss:
            return self._covariance(left, right, given, events)
        left, right, given = (
            [name for name in side if self.cells([name]) > 1] for side in (left, right, given)
        )
        if not left or not right:
            return None
        if self.model.observations or self.cells([*left, *right, *given]) <= limits.CLAIM_CELLS:
            return self._entry(left, right, given, events)
        if self.dag and self._are_single_outcomes(events):
            needed = requisite(self.dag, [*left, *right], {*given, *(item.variable.name for item in events)})
            given = [name for name in given if name in needed.causes or name in needed.evidence]
        if self.cells([*left, *right, *given]) <= limits.CLAIM_CELLS:
            return self._entry(left, right, given, events)
        return self._search(left, right, given, events)

    def _are_single_outcomes(self, events: tuple[Item, ...]) -> bool:
        """Whether each event leaves one outcome. One that leaves more blocks no path."""
        return self.is_gauss or all(len(self.model.event(item)) == 1 for item in events)

    def _search(self, left: Names, right: Names, given: Names, events: tuple[Item, ...]) -> str:
        """Look at two variables at a time, under a few settings of the conditions."""
        for setting in self.settings(given):
            try:
                for first, second in product(left, right):
                    self.budget.spend(self.size)
                    if self.separated([first], [second], given, events):
                        continue
                    if witness := self._entry([first], [second], [], setting + events):
                        return witness
            except ImpossibleEvidence:
                continue
        raise too_large()

    def _entry(self, left: Names, right: Names, given: Names, events: tuple[Item, ...]) -> str | None:
        entry, is_sure = None, False
        if not self.model.parameters:
            joint = self._joint(left, right, given, events, exact=False)
            entry, is_sure = joints.screen(joint, self.tolerance)
        if not is_sure:
            joint = self._joint(left, right, given, events, exact=True)
            self.budget.spend(joint.weights.size * 4)
            entry = joints.exact_entry(joint, self.tolerance)
        if entry is None:
            return None
        x, y, z = ([f"{name} = {entry.outcomes[name]}" for name in side] for side in (left, right, given))
        condition = _bar([*z, *map(show_item, events)])
        return (
            f"P({listed(x)}, {listed(y)}{condition}) is {show_number(entry.together)}, "
            f"but P({listed(x)}{condition}) * P({listed(y)}{condition}) is {show_number(entry.product)}"
            f"{show_gap(entry.together, entry.product)}"
            f"{self.model.range.witness(entry.together, entry.product)}"
        )

    def _joint(
        self, left: Names, right: Names, given: Names, events: tuple[Item, ...], exact: bool
    ) -> joints.Joint:
        names = [*given, *right, *left]
        cells = self.cells(names)
        if (sample := self.model.observations) and cells > _DENSE_DATA:
            self.budget.spend(len(sample.weights) // 5)
            used = np.ones(len(sample.weights), bool)
            for item in events:
                used &= np.isin(sample.codes[item.variable.name], self.model.event(item))
            narrow, wide = sorted([left, right], key=self.cells)
            return joints.from_sample(sample, used, narrow, wide, given)
        key = frozenset(names), events
        if exact not in self._tables or self._tables[exact][0] != key:
            self._tables[exact] = key, self.table(names, events, exact)
        self.budget.spend(80 + cells // 30)
        return joints.from_table(self._tables[exact][1], left, right, given)

    def _covariance(self, left: Names, right: Names, given: Names, events: tuple[Item, ...]) -> str | None:
        conditions = as_wires(given) + events
        doubt = False
        for exact in False, True:
            value = self.gaussian([*left, *right], conditions, exact)
            spread = value.covariances or ()
            for (i, first), (j, second) in product(enumerate(left), enumerate(right, len(left))):
                covariance = spread[i][j]
                margin: float = 0
                if not value.exact:
                    margin = _SURE_CORRELATION * sqrt(abs(spread[i][i])) * sqrt(abs(spread[j][j]))
                if isinstance(covariance, RationalFunction) and self.tolerance:
                    doubt = True
                elif isinstance(covariance, RationalFunction) or abs(covariance) - margin > self.tolerance:
                    condition = f" given {listed(list(map(show_item, conditions)))}" if conditions else ""
                    shown = show_number(covariance) + self.model.range.witness(covariance, Fraction(0))
                    return f"the covariance of {first} and {second}{condition} is {shown}"
        if doubt:
            raise Unanswerable(DEPENDS_ON_PARAMETERS)
        return None


def show_independence(left: Names, right: Names, given: Names) -> str:
    left, right, given = (list(map(quote, names)) for names in (left, right, given))
    return f"independent({listed(left)} ; {listed(right)}{_bar(given)})"


def _bar(conditions: Sequence[str]) -> str:
    return f" | {listed(conditions)}" if conditions else ""
