"""The three rules of the do-calculus as conditions on a graph (Pearl, *Causality*, theorem 3.4.1)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from causaldiagrams.causal.criteria.separation import open_path
from causaldiagrams.causal.dag import Dag, show_variables
from causaldiagrams.causal.tactics.queries import DoQuery


class RuleUse(NamedTuple):
    """A rule, on some `variables` of a query. Rules 1 and 3 drop them, and rule 2 sets what was seen."""

    rule: int
    query: DoQuery
    variables: tuple[str, ...]

    @property
    def result(self) -> DoQuery:
        targets, given, do = self.query
        return DoQuery(targets, self._others(given), self._others(do) + self._newly_set)

    def obstacle(self, dag: Dag) -> str:
        """The open path that forbids this use, in words. It is empty if the rule applies."""
        given, do = self._others(self.query.given), self._others(self.query.do)
        into, out_of = do, self._newly_set
        if self.rule == 3:
            above = dag.ancestors(given, avoiding=do)
            into += tuple(variable for variable in self.variables if variable not in above)
        path = open_path(dag.mutilated(into, out_of), self.variables, self.query.targets, given + do)
        if path is None:
            return ""
        removed = [
            f"{how} {show_variables(ends)}" for how, ends in (("into", into), ("out of", out_of)) if ends
        ]
        held = f" given {show_variables(given + do)}" if given or do else ""
        without = f", without the arrows {' and '.join(removed)}" if removed else ""
        return f"the path {path} is open{held}{without}"

    @property
    def _newly_set(self) -> tuple[str, ...]:
        return self.variables if self.rule == 2 else ()

    def _others(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in self.variables)


def uses_between(query: DoQuery, other: DoQuery) -> list[RuleUse]:
    """The fewest uses that lead from a query to one on the same targets, with no variable that is new."""
    uses: list[RuleUse] = []
    for rule, names, wanted in (
        (1, query.given, set(query.given).difference(other.inputs)),
        (2, query.given, set(other.do)),
        (3, query.do, set(query.do).difference(other.inputs)),
    ):
        if variables := tuple(name for name in names if name in wanted):
            uses.append(RuleUse(rule, uses[-1].result if uses else query, variables))
    if seen := tuple(name for name in other.given if name in query.do):
        uses.append(RuleUse(2, other, seen))
    return uses


def nearby_uses(dag: Dag, rule: int, query: DoQuery, spare: Iterable[str]) -> Iterator[tuple[RuleUse, bool]]:
    """Uses on one variable, and on all that allow it together, each with whether it starts at `query`.

    The others end there, and may bring in a `spare` variable.
    """
    targets, given, do = query

    def forwards(variables: tuple[str, ...]) -> RuleUse:
        return RuleUse(rule, query, variables)

    def backwards(variables: tuple[str, ...]) -> RuleUse:
        if rule == 3:
            return RuleUse(rule, DoQuery(targets, given, do + variables), variables)
        still_set = tuple(name for name in do if name not in variables)
        return RuleUse(rule, DoQuery(targets, given + variables, still_set), variables)

    for make, names in (forwards, do if rule == 3 else given), (backwards, do if rule == 2 else tuple(spare)):
        allowed = tuple(name for name in names if not make((name,)).obstacle(dag))
        if len(allowed) > 1:
            yield make(allowed), make is forwards
        for name in names:
            yield make((name,)), make is forwards
