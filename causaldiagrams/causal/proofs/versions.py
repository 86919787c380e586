"""The lemma behind separation and the three rules: a query depends only on the mechanisms on its side.

Fritz and Klingler, *The d-separation criterion in categorical probability*. Remove the conditions from the
moral graph of a query's ancestors. The components that hold the targets are their *side*. Go through the
conditions that have a parent there, and take one conditional for each. What comes out is made of that side's
mechanisms alone, so it is the same diagram whether a variable beyond them is seen, set or left out.
"""

from __future__ import annotations

from typing import NamedTuple

from causaldiagrams.base import progress
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.proofs.contexts import Frame, calculation, marginal_of
from causaldiagrams.causal.proofs.queries import DoQuery
from causaldiagrams.diagram import Diagram
from causaldiagrams.kernel import Theorem
from causaldiagrams.prover.conditionals import product


class Version(NamedTuple):
    """A kernel that does the work of a conditional: the joint is its marginal, and then this."""

    kernel: Diagram  # takes some of the query's conditions, by name
    theorem: Theorem


def local_version(dag: Dag, query: DoQuery) -> Version:
    """The version that is made of the mechanisms on the targets' side. It needs no positivity."""
    fixed = {*query.given, *query.do}
    ancestors = dag.ancestors([*query.given, *query.targets], avoiding=query.do).difference(query.do)
    side, evidence = _side_of_targets(dag, query, ancestors)
    order = [variable for variable in dag.order if variable in ancestors]
    waiting = {variable: Diagram.of(dag.mechanism(variable)) for variable in order}
    whole = Frame.of_variables(query.do, (*query.given, *query.targets))
    lines: list[Diagram | Theorem] = [query.joint(dag)]
    conditions: list[Diagram] = []  # these draw the conditions so far
    kernel = Diagram.identity()  # and this, from them, the variables of the side that are still wanted

    def continued(variables: set[str], outputs: list[str]) -> Diagram:
        pieces = [kernel, *[waiting.pop(variable) for variable in order if variable in variables]]
        read = {name for piece in pieces for name in piece.dom if name in fixed}
        return Frame.of_variables(sorted(read), outputs).draw(*pieces)

    for variable in order:
        if variable in evidence:
            progress.tick()
            fresh = dag.ancestors(variable, avoiding=fixed) & waiting.keys()
            later = {parent for child in waiting.keys() - fresh for parent in dag.parents[child]}
            wanted = later.union(query.targets) & side & fresh.union(kernel.cod)
            joint = continued(fresh, [variable, *sorted(wanted)])
            lines.append(whole.rewrite(*conditions, product(joint, 1), *waiting.values()))
            conditions.append(marginal_of(joint, 1))
            kernel = joint.given(1)
        elif variable not in side:
            conditions.append(waiting.pop(variable))
    kernel = continued(set(waiting), sorted(query.targets))
    factored = calculation(*lines)
    marginal = Frame.of_variables(query.do, query.given)
    drawn = calculation(marginal.rewrite(factored), marginal.draw(*conditions))
    return Version(kernel, calculation(factored, whole.rewrite(drawn, kernel, backwards=True)))


def _side_of_targets(dag: Dag, query: DoQuery, ancestors: set[str]) -> tuple[set[str], set[str]]:
    """The unobserved variables on the targets' side, and the conditions with a parent among them."""
    given = set(query.given)
    reached = set(query.targets)
    stack = list(reached)
    while stack:
        variable = stack.pop()
        neighbours = [parent for parent in dag.parents[variable] if parent not in given]
        if variable not in given:
            neighbours += dag.children[variable]
        for other in neighbours:
            if other in ancestors and other not in reached:
                reached.add(other)
                stack.append(other)
    return reached - given, reached & given
