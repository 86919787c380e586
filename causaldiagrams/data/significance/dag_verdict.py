"""The test of a DAG on a sample, with a row for each thing that it implies."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from causaldiagrams.base.budget import Exhausted
from causaldiagrams.base.errors import LimitError
from causaldiagrams.base.wording import counted
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.significance.family import Tested, checked_level, clauses, tested_together
from causaldiagrams.data.significance.implications import Implications
from causaldiagrams.data.significance.sample_tests import SampleTests
from causaldiagrams.models.claims.conditions import MarkovFit
from causaldiagrams.models.grids import in_columns
from causaldiagrams.models.model import Model

_WIDEST = 100  # a longer claim does not push the other rows apart


class DagTest(NamedTuple):
    """`tests` has one for each of `pairs`. `further` has joint independencies and other constraints."""

    dag: Dag
    level: float
    pairs: list[tuple[str, str]]
    tests: list[Tested]
    further: list[Tested]

    @property
    def ok(self) -> bool:
        """Whether no test rejects the DAG."""
        return not any(each.rejected for each in self.tests + self.further)

    @property
    def failing_pairs(self) -> list[tuple[str, str]]:
        return [pair for pair, each in zip(self.pairs, self.tests, strict=True) if each.rejected]

    def __bool__(self) -> bool:
        return self.ok

    def as_json(self) -> dict[str, object]:
        tests, further = ([_as_json(each) for each in group] for group in (self.tests, self.further))
        return {"ok": self.ok, "level": self.level, "tests": tests, "further": further}

    def __str__(self) -> str:
        results, name = self.tests + self.further, self.dag.name
        if not results:
            return (
                f"`{name}` implies no independence among its observed variables, so there is nothing to test"
            )
        rows = [("claim", "statistic", "df", "p", "corrected", ""), *map(_as_row, results)]
        lines = in_columns(rows, _WIDEST)
        failing = sum(each.rejected for each in results)
        verdict = f"is {'' if failing else 'not '}rejected at {self.level:g}, by {failing or 'any'}"
        return "\n".join([*lines, f"`{name}` {verdict} of {counted(len(results), 'test')}"])

    def __repr__(self) -> str:
        return str(self)


def _as_json(tested: Tested) -> dict[str, object]:
    evidence = tested.evidence
    return {
        "claim": tested.claim,
        "statistic": evidence.statistic,
        "df": evidence.df,
        "p": evidence.p,
        "corrected_p": tested.corrected_p,
        "rejected": tested.rejected,
        "measure": evidence.measure.removeprefix("the "),
        "permutations": evidence.permutations,
        "note": evidence.doubt or evidence.remark,
    }


def _as_row(tested: Tested) -> tuple[str, ...]:
    evidence = tested.evidence
    notes = clauses(
        "rejected" if tested.rejected else "",
        "permuted" if evidence.permutations else "",
        evidence.doubt or evidence.remark,
    )
    numbers = f"{evidence.statistic:.6g}", str(evidence.df), f"{evidence.p:.3g}", f"{tested.corrected_p:.3g}"
    return tested.claim, *numbers, notes


def dag_test(model: Model, dag: Dag, level: float) -> DagTest:
    tests = SampleTests.required(model)
    try:
        implied = Implications(tests, MarkovFit(model, dag, Fraction(0)))
    except Exhausted:
        raise LimitError(f"listing what `{dag.name}` implies is past the limit on work") from None
    results, count = tested_together(implied.hypotheses, checked_level(level)), len(implied.pairs)
    return DagTest(dag, level, [each[:2] for each in implied.pairs], results[:count], results[count:])
