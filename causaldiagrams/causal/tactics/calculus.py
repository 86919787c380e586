"""Equations between queries, as calculations. Each equates two versions of one conditional."""

from __future__ import annotations

from collections.abc import Mapping

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.tactics.calculations import Equality, calculation, disintegration
from causaldiagrams.causal.tactics.contexts import Frame, Part, alone, marginal_of
from causaldiagrams.causal.tactics.queries import DoQuery, query_of
from causaldiagrams.causal.tactics.support import Agreement, Canceller, Unprovable
from causaldiagrams.causal.tactics.versions import Version, local_version
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.kernel import Support


class Calculus:
    """The lemmas of one DAG, given the axioms of full support in force, by name. Each is proved once."""

    def __init__(self, dag: Dag, supports: Mapping[str, Support] | None = None) -> None:
        self.dag = dag
        self._canceller = Canceller(dag, supports or {})
        self._queries: dict[Label, DoQuery | None] = {}
        self._diagrams: dict[DoQuery, Diagram] = {}
        self._versions: dict[DoQuery, Version] = {}
        self._localised: dict[DoQuery, Equality] = {}

    def query_of(self, label: Label) -> DoQuery | None:
        if label not in self._queries:
            self._queries[label] = query_of(self.dag, label)
        return self._queries[label]

    def diagram(self, query: DoQuery) -> Diagram:
        if query not in self._diagrams:
            self._diagrams[query] = query.diagram(self.dag)
        return self._diagrams[query]

    def version(self, query: DoQuery) -> Version:
        key = query.without_idle(self.dag)
        if key not in self._versions:
            self._versions[key] = local_version(self.dag, key)
        return self._versions[key]

    def definition(self, query: DoQuery) -> Equality:
        """`[given, targets || do]` is `[given || do]`, and then the query."""
        return disintegration(query.joint(self.dag), len(query.given))

    def exchange(self, query: DoQuery, other: DoQuery) -> Equality:
        """Two queries that the three rules relate, on the wires of the first, which must have all of them."""
        frame = query.frame
        if query.given and query.without_idle(self.dag) == other.without_idle(self.dag):
            return self.is_version(query, self.diagram(other), self.definition(other))
        if frame.draw(self.version(query).kernel) != frame.draw(self.version(other).kernel):
            raise Unprovable(f"no rule turns `{query}` into `{other}`")
        return calculation(self._local(query), frame.rewrite(self._local(other), backwards=True))

    def chain_rule(self, first: DoQuery, second: DoQuery, both: DoQuery) -> Equality:
        """`P(Z | X)` and then `P(Y | Z, X)` is `both`, which is `P(Z, Y | X)` in any order."""
        whole = both.joint_frame
        factors = self.diagram(first), self.diagram(second)
        factored = calculation(
            whole.rewrite(self.definition(second)), whole.rewrite(self.definition(first), factors[1])
        )
        return self.is_version(both, both.frame.draw(*factors), factored).backwards()

    def marginal(self, query: DoQuery, kept: DoQuery) -> Equality:
        """Discarding targets of a query leaves the query on those `kept`, which may be in any order."""
        factored = kept.joint_frame.rewrite(self.definition(query))
        return self.is_version(kept, kept.frame.draw(self.diagram(query)), factored).backwards()

    def conditioned(self, theorem: Equality, given: int) -> Equality:
        """Equal diagrams have equal conditionals, if either draws its conditions by queries."""
        factored = calculation(theorem, disintegration(theorem.rhs, given))
        try:
            return self.unique(theorem.lhs, given, theorem.rhs.given(given), factored)
        except Unprovable:
            factored = calculation(theorem.backwards(), disintegration(theorem.lhs, given))
            return self.unique(theorem.rhs, given, theorem.lhs.given(given), factored).backwards()

    def unique(self, joint: Diagram, given: int, kernel: Diagram, factored: Equality) -> Equality:
        """`joint.given(given)` is `kernel`, if `factored` splits `joint` into a source and `kernel`."""
        whole, part = alone(factored)
        drawn = Frame(whole.inputs, whole.outputs[:given])
        source = drawn.holding(marginal_of(joint, given))
        own = Part(joint.given(given), [*whole.inputs, *drawn.outputs], whole.outputs[given:])
        other = own.holding(kernel)
        almost = calculation(disintegration(joint, given).backwards(), factored)
        if marginal_of(factored.rhs, given) != source.diagram:  # then `factored` shows that they are equal
            redrawn = whole.rewrite(drawn.holding(drawn.rewrite(part)), other, backwards=True)
            almost = calculation(almost, redrawn)
        equal = self._canceller.cancel(source, Agreement([own], [other], whole.holding(almost)))
        return Frame(own.input_types, own.outputs).rewrite(equal)

    def is_version(self, query: DoQuery, kernel: Diagram, factored: Equality) -> Equality:
        """As `unique`, in the query's own frame, with wires joined by name."""
        kernel = Frame.of_variables(query.do + query.given, query.targets).draw(kernel)
        theorem = self.unique(
            query.joint(self.dag), len(query.given), kernel, query.joint_frame.rewrite(factored)
        )
        return query.frame.rewrite(theorem)

    def _local(self, query: DoQuery) -> Equality:
        if query not in self._localised:
            version = self.version(query)
            self._localised[query] = self.is_version(query, version.kernel, version.through_conditionals)
        return self._localised[query]
