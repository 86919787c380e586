"""All that a DAG implies about a sample, as hypotheses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError
from causaldiagrams.causal.criteria.separators import independencies
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.significance.constraint_tests import Constraints
from causaldiagrams.data.significance.family import Hypothesis, Tested
from causaldiagrams.data.significance.pearson import FEWEST_EXPECTED
from causaldiagrams.data.significance.sample_tests import SampleTests
from causaldiagrams.models.claims.conditions import MarkovFit
from causaldiagrams.models.finding import Finding, Qualified

T = TypeVar("T")

_MOST_COMBINATIONS = 256  # in a joint test


class Implications:
    """An independence for each pair that can be separated, and `further` hypotheses that those leave out."""

    def __init__(self, tests: SampleTests, fit: MarkovFit) -> None:
        self.tests, self.fit = tests, fit
        dag, seen = fit.dag, set(fit.order)
        if seen - set(dag.observed):  # the data have a column for a latent
            dag = Dag(dag.name, dag.parents, latent=fit.hidden, kind=dag.kind, selected=dag.selected)
        self.pairs = within_limit(each for each in independencies(dag) if {each.left, each.right} <= seen)
        self.pairwise = [
            tests.independence([left], [right], [name for name in given if name in seen])[0]
            for left, right, given in self.pairs
        ]
        self.constraints = Constraints(tests, fit)
        self.further = [*self._joint(), *self.constraints.inequalities, *self.constraints.equalities]
        self.hypotheses = self.pairwise + self.further

    def _joint(self) -> Iterator[Hypothesis]:
        """Outside Gauss, a variable can depend on several others together and on none alone.

        A large or sparse table would show little, and is left out.
        """
        tests, dag = self.tests, self.fit.dag
        if tests.is_gauss:
            return
        most = min(_MOST_COMBINATIONS, tests.size // FEWEST_EXPECTED)
        for variable, past, blanket in self.fit.local_conditions(dag):
            rest = dag.in_order(past - blanket)
            if len(rest) > 1 and tests.combinations(dag.in_order(past)) <= most:
                yield from tests.independence([variable], rest, dag.in_order(blanket))

    def verdict(self, results: Sequence[Tested], level: float) -> Finding:
        """On the Markov condition, from the results of `hypotheses`."""
        name, fit = self.fit.dag.name, self.fit
        nearest = min(results, key=lambda each: each.evidence.p, default=None)
        if nearest and nearest.rejected:
            return Finding(
                False, f"`{name}` implies {nearest.claim}, which is rejected at {level:g}: {nearest}"
            )
        for each in results:
            if each.evidence.doubt:
                return Finding(None, f"for {each.claim}, {each.evidence.doubt}")
        passed = (
            f"nothing that `{name}` implies is rejected at {level:g}; "
            f"the nearest is {nearest.claim}: {nearest}"
            if nearest
            else f"`{name}` implies nothing that is tested"
        )
        if fit.only_independencies() or (self.constraints.inequalities and fit.only_the_inequality()):
            return Qualified(True, passed)
        return Finding(None, f"{passed}; but {fit.untested()}")


def within_limit(items: Iterable[T]) -> list[T]:
    found = list(islice(items, limits.TESTS + 1))
    if len(found) > limits.TESTS:
        raise LimitError(f"this needs more than {limits.TESTS:,} statistical tests, which is the limit")
    return found
