"""The queries that stand in a diagram, and how to put something equal in the place of one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.tactics.calculations import Equality
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.contexts import Frame, Part, WireName
from causaldiagrams.causal.tactics.queries import DoQuery, as_query
from causaldiagrams.causal.tactics.support import box_part
from causaldiagrams.diagram import Diagram, dag_of


class PlacedQuery(NamedTuple):
    """A query in a diagram, and the wire of each of its variables."""

    query: DoQuery
    wires: Mapping[str, int]

    def part(self, diagram: Diagram) -> Part:
        """A diagram on these variables, joined to their wires."""
        return Part(diagram, [self.wires[v] for v in diagram.dom], [self.wires[v] for v in diagram.cod])


class Change(NamedTuple):
    """What a diagram can become. Few are wanted, so the proof is made on demand, and may be refused."""

    result: Diagram
    prove: Callable[[], Equality]


def query_at(calculus: Calculus, host: Diagram, box: int) -> PlacedQuery | None:
    label = host.boxes[box]
    query = calculus.query_of(label)
    wires = [*host.box_inputs[box], *host.box_outputs(box)]
    return None if query is None else PlacedQuery(query, dict(zip(label.dom + label.cod, wires, strict=True)))


def unconditional_queries(dag: Dag, host: Diagram) -> Iterator[PlacedQuery]:
    """Each connected group of mechanisms, and all of them together, where that is some `P(S | do(W))`."""
    mechanisms = dict.fromkeys(box for box, label in enumerate(host.boxes) if dag_of(label) == dag.name)
    linked: UnionFind[int] = UnionFind()
    shown = set(host.outputs)
    for box, ports in enumerate(host.box_inputs):
        for wire in ports:
            if box not in mechanisms:
                shown.add(wire)
            elif host.producer[wire] in mechanisms:
                linked.union(box, host.producer[wire])
    groups = linked.groups(mechanisms)
    if len(groups) > 1:
        groups.append(list(mechanisms))
    for group in groups:
        made = dict.fromkeys(host.first_output[box] for box in group)
        read = {w: host.wire_types[w] for box in group for w in host.box_inputs[box] if w not in made}
        outputs = [wire for wire in made if wire in shown]
        joint = Frame(dict[WireName, str](read.items()), outputs).draw(
            *[box_part(host, box) for box in group]
        )
        if query := as_query(dag, joint):
            yield PlacedQuery(query, dict(zip(joint.dom + joint.cod, [*read, *outputs], strict=True)))


def conditional_queries(calculus: Calculus, host: Diagram) -> list[PlacedQuery]:
    return [found for box in range(len(host.boxes)) if (found := query_at(calculus, host, box))]


def queries_in(calculus: Calculus, host: Diagram) -> list[PlacedQuery]:
    return [*conditional_queries(calculus, host), *unconditional_queries(calculus.dag, host)]


class Surroundings(NamedTuple):
    """A diagram without the boxes that give some wires."""

    frame: Frame
    before: list[Part]
    after: list[Part]

    @staticmethod
    def of(host: Diagram, part: Part) -> Surroundings | None:
        """Those of a part that takes the place of whatever gives its outputs. None if that makes a cycle."""
        outputs = set(part.outputs)
        before, after, below = list[Part](), list[Part](), set(outputs)
        for box, ports in enumerate(host.box_inputs):
            made = host.box_outputs(box)
            if not outputs.isdisjoint(made):
                below.update(made)
            elif below.isdisjoint(ports):
                before.append(box_part(host, box))
            else:
                below.update(made)
                after.append(box_part(host, box))
        frame = Frame(dict(enumerate(host.dom)), host.outputs)
        return Surroundings(frame, before, after) if below.isdisjoint(part.inputs) else None

    def filled(self, part: Part) -> Diagram:
        return self.frame.draw(*self.before, part, *self.after).normal


def replaced(
    host: Diagram, new: Part, lemma: Callable[[], Equality], old: Diagram | None = None
) -> Change | None:
    """Let `new` give its output wires, in the place of the boxes that do. `lemma` equates the two.

    There is no such change if that makes a cycle, or if the host is not made of `old` at that place.
    """
    around = Surroundings.of(host, new)
    if around is None or (old is not None and around.filled(new.holding(old)) != host):
        return None
    frame, before, after = around
    return Change(around.filled(new), lambda: frame.rewrite(*before, new.holding(lemma()), *after))
