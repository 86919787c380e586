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
from causaldiagrams.causal.tactics.calculations import Equality, calculation
from causaldiagrams.causal.tactics.contexts import Frame, marginal_of
from causaldiagrams.causal.tactics.queries import DoQuery
from causaldiagrams.diagram import Conditional, Diagram, Label
from causaldiagrams.kernel import EditableGraph, Rewrite, Theorem, certify, define


class Version(NamedTuple):
    """A kernel that does the work of a conditional: the joint is its marginal, and then this."""

    kernel: Diagram  # takes some of the query's conditions, by name
    through_conditionals: Equality  # to the conditions, as conditionals draw them, and then the kernel

    def factored(self, query: DoQuery) -> Equality:
        """The same, with the conditions drawn by their mechanisms."""
        whole = query.joint_frame
        drawn = Frame.of_variables(query.do, query.given).rewrite(self.through_conditionals)
        return calculation(
            whole.rewrite(self.through_conditionals), whole.rewrite(drawn, self.kernel, backwards=True)
        )


def local_version(dag: Dag, query: DoQuery) -> Version:
    """The version that is made of the mechanisms on the targets' side. It needs no positivity."""
    fixed = {*query.given, *query.do}
    ancestors = dag.ancestors([*query.given, *query.targets], avoiding=query.do).difference(query.do)
    side, evidence = _side_of_targets(dag, query, ancestors)
    waiting = {variable: dag.mechanism(variable) for variable in dag.order if variable in ancestors}
    line = _Line(query.joint(dag))
    local: list[Label] = []  # these draw, from the conditions so far, what is still wanted of the side

    def on_conditions(labels: list[Label], outputs: list[str]) -> Diagram:
        read = {name for label in labels for name in label.dom if name in fixed}
        return Frame.of_variables(sorted(read), outputs).draw(*map(Diagram.of, labels))

    for variable in list(waiting):
        if variable in evidence:
            progress.tick()
            above = dag.ancestors(variable, avoiding=fixed)
            local += [waiting.pop(name) for name in list(waiting) if name in above]
            later = {parent for label in waiting.values() for parent in label.dom}.union(query.targets)
            wanted = {name for label in local for name in label.cod} & side & later
            local = [line.disintegrate(on_conditions(local, [variable, *sorted(wanted)]))]
        elif variable not in side:
            line.keep(waiting.pop(variable))
    local += waiting.values()
    kernel = on_conditions(local, sorted(query.targets))
    return Version(kernel, Equality.of(line.finish(query.joint_frame, local)))


class _Line:
    """A query's joint, rewritten in place so that each conditional costs only what it touches.

    No two boxes that may still be rewritten have one label, and no two such wires one type.
    """

    def __init__(self, start: Diagram) -> None:
        self._start, self._graph, self._edits = start, EditableGraph(start), list[Rewrite]()
        self._box = {label: box for box, label in enumerate(start.boxes)}
        self._wire = {name: wire for wire, name in enumerate(start.wire_types)}
        self._kept: list[Diagram] = []  # what will not be rewritten again, in order
        self._numbers: list[int] = []  # the kernel's, for the boxes that are kept

    def keep(self, label: Label) -> None:
        self._kept.append(Diagram.of(label))
        self._numbers.append(self._box[label])

    def disintegrate(self, joint: Diagram) -> Conditional:
        """Split these boxes into the marginal of their first output, which is kept, and its conditional."""
        graph, label = self._graph, Conditional(joint.normal, 1)
        boxes = dict.fromkeys(self._box[inner] for inner in joint.normal.boxes)
        uses = [[use for use in graph.uses[self._wire[name]] if use[0] not in boxes] for name in joint.cod]
        inputs = [self._wire[name] for name in joint.dom]
        first = graph.next_box
        self._edits.append(Rewrite(define(label), True, list(boxes), inputs, uses))
        graph.apply(self._edits[-1])
        self._box[label] = last = graph.next_box - 1
        self._wire.update(zip(joint.cod, [graph.inputs[last][-1], *graph.outputs[last]], strict=True))
        self._kept.append(marginal_of(joint.normal, 1))
        self._numbers += range(first, last)
        return label

    def finish(self, frame: Frame, rest: list[Label]) -> Theorem:
        """That the joint is what was kept, and then the rest."""
        for label in rest:
            self.keep(label)
        end = frame.draw(*self._kept)
        image = {number: box for box, number in enumerate(self._numbers)}
        return certify((self._start, self._edits), (end, ()), image)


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
