"""A linear effect that has no formula, estimated through instruments by two-stage least squares."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.criteria.instrumental import InstrumentSearch
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Query, is_counterfactual
from causaldiagrams.data.linear_kernels import LinearKernel, WiredKernel, composed
from causaldiagrams.data.moments import Moments
from causaldiagrams.models.gauss.affine import COLLINEAR
from causaldiagrams.numeric.weights import Array

_WEAK = 10  # Staiger and Stock's rule, in "Instrumental variables regression with weak instruments"


class TwoStage(NamedTuple):
    """`P(outcome | do(treatment), strata)`, through `instruments` that are valid given `controls`."""

    treatment: str
    outcome: str
    strata: list[str]
    instruments: list[str]
    controls: list[str]

    @staticmethod
    def of(dag: Dag, query: Query) -> TwoStage | None:
        """The graph alone chooses the instruments, so each resample uses the same ones."""
        names = [item.variable.name for item in query.entries]
        treatments = [item.variable.name for item in query.conditions if item.intervened]
        if len(treatments) != 1 or len(query.targets) != 1 or len(set(names)) < len(names):
            return None
        if dag.selected or not dag.latent.isdisjoint(names) or is_counterfactual(query):
            return None
        strata = [name for name in names[1:] if name not in treatments]
        if not dag.descendants(treatments).isdisjoint(strata):
            return None
        instruments, controls = InstrumentSearch(dag, treatments[0], names[0]).together()
        return TwoStage(treatments[0], names[0], strata, instruments, controls) if instruments else None

    def kernel(self, moments: Moments) -> LinearKernel:
        """From the strata and then the treatment. The outcome less the effect is left as it is."""
        treatment, outcome, strata = self.treatment, self.outcome, self.strata
        effect = self._stages(moments)[0]

        def plus_effect(sign: int) -> LinearKernel:
            coefficients = np.stack([0 * effect, sign * effect, np.ones_like(effect)], axis=1)
            return LinearKernel.without_noise(coefficients[:, :, None])

        rest, seen = object(), [*strata, treatment, outcome]
        boxes = [WiredKernel(moments.joint(seen), (), seen), WiredKernel(plus_effect(-1), seen[-2:], [rest])]
        untreated = moments.conditional(
            composed(boxes, (), [*strata, rest], moments.count), strata, [outcome]
        )
        boxes = [
            WiredKernel(untreated, strata, [rest]),
            WiredKernel(plus_effect(1), [treatment, rest], [outcome]),
        ]
        return composed(boxes, seen[:-1], [outcome], moments.count)

    def notes(self, moments: Moments, observations: int) -> list[str]:
        named = f"the instrument{'s' if len(self.instruments) > 1 else ''} {listed_names(self.instruments)}"
        controls = f", given {listed_names(self.controls)}" if self.controls else ""
        _, (explained,), (unexplained,) = self._stages(moments)
        freedom = max(0, observations - len(self.instruments) - len(self.controls) - 1)
        strength = explained * freedom / len(self.instruments) / max(unexplained, COLLINEAR * explained)
        notes = [
            f"no formula gives the effect of `{self.treatment}` on `{self.outcome}`, so it is estimated "
            f"through {named}{controls} (first-stage F = {strength:.3g}), "
            "as linear and the same for everyone"
        ]
        if strength < _WEAK:
            notes.append(
                f"a weak instrument: with F below {_WEAK}, the estimate leans towards the confounded one, "
                "and an interval may cover less often than it says"
            )
        return notes

    def _stages(self, moments: Moments) -> tuple[Array, Array, Array]:
        """The effect, and the treatment's variance that the instruments do and do not explain."""
        first = moments.regression([self.treatment], [*self.controls, *self.instruments])
        slopes = first.coefficients[:, -len(self.instruments) :]
        within = moments.regression([*self.instruments, self.treatment, self.outcome], self.controls)
        explained, shared = (slopes * within.covariance[:, :-2, -2:]).sum(axis=1).T
        is_related = explained > (COLLINEAR * moments.scales([self.treatment])) ** 2
        if moments.strict and not is_related.all():
            names = listed_names(self.instruments)
            raise Unanswerable(
                f"in these data {names} says nothing of `{self.treatment}`, so it is no instrument"
            )
        return shared / np.where(is_related, explained, np.nan), explained, first.covariance[:, 0, 0]
