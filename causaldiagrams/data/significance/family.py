"""The tests of one claim, corrected together.

See Holm, "A simple sequentially rejective multiple test procedure".
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Real
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.wording import counted
from causaldiagrams.data.significance.tails import chi_squared_tail

_USUAL_SHARE = 2_000  # a claim that nothing rejects spends about one part in so many of the limit


class Effort(NamedTuple):
    """What a test by simulation is asked for, and may spend."""

    smallest_p: float  # that it should be able to reach
    usual_work: int  # where p is large
    most_work: int


ROUGHLY = Effort(1.0, 0, 0)  # no simulation, for a p that may only rank hypotheses


class Evidence(NamedTuple):
    """The result of one test. `doubt` says why it shows nothing if it does not reject."""

    measure: str  # the statistic's name
    statistic: float
    df: int
    p: float
    permutations: int = 0  # behind p, if it is simulated
    work: int = 0
    remark: str = ""
    doubt: str = ""

    def __str__(self) -> str:
        freedom = f"{counted(self.df, 'degree')} of freedom"
        source = f" by {self.permutations:,} permutations" if self.permutations else ""
        remark = f" ({self.remark})" if self.remark else ""
        return f"{self.measure} is {self.statistic:.6g} on {freedom}, and {show_p(self.p)}{source}{remark}"


class Hypothesis(NamedTuple):
    claim: str
    test: Callable[[Effort], Evidence]


class Tested(NamedTuple):
    claim: str
    evidence: Evidence
    corrected_p: float
    rejected: bool
    among: int  # how many tests were corrected together

    def __str__(self) -> str:
        if self.among == 1:
            return str(self.evidence)
        return f"{self.evidence}; corrected for {self.among:,} tests, {show_p(self.corrected_p)}"


def checked_level(level: object) -> float:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        shown = f"{level:g}" if isinstance(level, float) else level
        hint = (
            f"for {shown}%, write {float(level) / 100:g}"
            if isinstance(level, Real) and 1 <= float(level) <= 20
            else None
        )
        raise InputError(
            f"a test's level is a number between 0 and 1, such as 0.05, and not {shown}", hint=hint
        )
    return float(level)


def show_p(p: float) -> str:
    return f"p = {p:.3g}" if p > 1e-300 else "p < 1e-300"


def tested_together(hypotheses: Sequence[Hypothesis], level: float) -> list[Tested]:
    """The chance that any true hypothesis is rejected is at most `level`."""
    count, left = len(hypotheses), limits.PERMUTED_CELLS
    found = []
    with progress.stage("testing", count) as stage:
        for done, hypothesis in enumerate(hypotheses):
            stage.reach(done)
            usual = limits.PERMUTED_CELLS // _USUAL_SHARE // count
            found.append(hypothesis.test(Effort(level / count / 2, usual, max(usual, left // 4))))
            left -= found[-1].work
    corrected, highest = [1.0] * count, 0.0
    for rank, at in enumerate(sorted(range(count), key=lambda at: found[at].p)):
        corrected[at] = highest = min(1.0, max(highest, (count - rank) * found[at].p))
    return [
        Tested(hypothesis.claim, evidence, p, p <= level, count)
        for hypothesis, evidence, p in zip(hypotheses, found, corrected, strict=True)
    ]


def largest_of(scores: list[float]) -> Evidence | None:
    """The test of the largest of some standard normal scores, with Bonferroni's correction."""
    if not scores:
        return None
    statistic = max(map(abs, scores)) ** 2
    remark = f"p allows for its being the largest of {len(scores):,}" if len(scores) > 1 else ""
    p = min(1.0, len(scores) * chi_squared_tail(statistic, 1))
    return Evidence("Wald's statistic", statistic, 1, p, remark=remark)


def clauses(*remarks: str) -> str:
    """Those that are not empty, as one."""
    return "; ".join(filter(None, remarks))
