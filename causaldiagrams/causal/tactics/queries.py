"""Queries with no outcomes, as the do-calculus sees them, and how to tell one in a diagram."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations.equal_queries import without_idle
from causaldiagrams.causal.formulas.factors import Probability
from causaldiagrams.causal.formulas.notation import TEXT, show_query
from causaldiagrams.causal.query import Query, as_wires
from causaldiagrams.causal.query_diagrams import probability
from causaldiagrams.causal.tactics.contexts import Frame
from causaldiagrams.diagram import Conditional, Diagram, Label, joint_of


class DoQuery(NamedTuple):
    """`P(targets | given, do(do))`. No variable is listed twice."""

    targets: tuple[str, ...]
    given: tuple[str, ...] = ()
    do: tuple[str, ...] = ()

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.given + self.do

    @property
    def frame(self) -> Frame:
        return Frame.of_variables(self.inputs, self.targets)

    @property
    def joint_frame(self) -> Frame:
        return Frame.of_variables(self.do, self.given + self.targets)

    @property
    def unordered(self) -> Probability:
        return Probability(frozenset(self.targets), frozenset(self.given), frozenset(self.do))

    def diagram(self, dag: Dag) -> Diagram:
        return self.frame.draw(probability(dag, *self))

    def joint(self, dag: Dag) -> Diagram:
        """`[given, targets || do]`, of which this is a conditional."""
        if self.given and self.targets:
            (label,) = probability(dag, *self).boxes
            assert isinstance(label, Conditional)
            return joint_of(label)  # which is built already, and normal
        return probability(dag, self.given + self.targets, (), self.do)

    def ignores(self, dag: Dag, variables: Collection[str]) -> bool:
        """Whether the laws alone show that setting these changes nothing, as none is an ancestor."""
        kept = set(self.do).difference(variables)
        return dag.ancestors(self.given + self.targets, avoiding=kept).isdisjoint(variables)

    def in_order(self, dag: Dag) -> DoQuery:
        """The one spelling that all orders of its variables share."""
        return DoQuery(*[tuple(dag.in_order(names)) for names in self])

    def without_idle(self, dag: Dag) -> DoQuery:
        """In order, and with no `do` that the laws alone show to change nothing."""
        kept = without_idle(dag, self.unordered).intervened
        return self._replace(do=tuple(kept)).in_order(dag)

    def __str__(self) -> str:
        conditions = as_wires(self.given) + as_wires(self.do, intervened=True)
        return show_query(Query(as_wires(self.targets), conditions), TEXT)


def as_query(dag: Dag, joint: Diagram, given: int = 0) -> DoQuery | None:
    """The query that `joint` is, given its first outputs, if it is some `[S || W]` of the DAG."""
    names = joint.dom + joint.cod
    if len(set(names)) < len(names) or not all(name in dag.parents for name in names):
        return None
    query = DoQuery(joint.cod[given:], joint.cod[:given], joint.dom)
    return query if query.joint(dag) == joint else None


def query_of(dag: Dag, label: Label) -> DoQuery | None:
    """The query that a box is. Only a query with conditions is a box; any other is its mechanisms."""
    return as_query(dag, joint_of(label), label.given) if isinstance(label, Conditional) else None
