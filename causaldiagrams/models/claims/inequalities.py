"""Whether a distribution meets an instrumental inequality.

See Pearl, "On the testability of causal models with latent and instrumental variables".
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.wording import listed
from causaldiagrams.causal.criteria.constraints import Instrumental
from causaldiagrams.models.claims.examination import ROUNDING, show_number
from causaldiagrams.models.claims.independence import Tester
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.value import settings_at


def meets_inequality(tester: Tester, inequality: Instrumental) -> Finding:
    """If it fails, the reason says where the sum is past 1. Only a table of numbers can be tested."""
    instrument, treatments, outcome, given = inequality
    groups = [given, treatments, [outcome], [instrument]]
    names = [name for group in groups for name in group]
    if tester.is_gauss or tester.model.parameters or tester.cells(names) > limits.CLAIM_CELLS:
        return Finding(None)
    table = tester.table(names, (), exact=False)
    if table.weights.undefined is not None:
        return Finding(None)
    joint = table.weights.floats.reshape([tester.cells(group) for group in groups])
    totals = joint.sum(axis=(1, 2), keepdims=True)
    chances = np.divide(joint, totals, out=np.zeros_like(joint), where=totals > 0)
    sums = chances.max(axis=3).sum(axis=2)
    if sums.max() <= 1 + float(min(tester.tolerance, Fraction(1))) * tester.cells([outcome]) + ROUNDING:
        return Finding(True)
    setting = settings_at(table.outputs[:-2], int(sums.argmax()))
    held, treated = setting[: len(given)], setting[len(given) :]
    shown = show_sum(inequality, treated, held)
    return Finding(False, f"{shown} is at most 1, but it is {show_number(float(sums.max()))}")


def show_sum(inequality: Instrumental, treated: Sequence[str], held: Sequence[str]) -> str:
    instrument, outcome = inequality.instrument, inequality.outcome
    return f"Σ_{outcome} max_{instrument} P({listed([outcome, *treated])} | {listed([instrument, *held])})"
