"""The label of a conditional, which holds the diagram that it conditions.

Fritz, "A synthetic approach to Markov kernels", section 11; Cho and Jacobs call it a disintegration.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import total_ordering
from typing import Self
from weakref import WeakValueDictionary

from causaldiagrams.diagram.hypergraph import Hypergraph
from causaldiagrams.diagram.labels import Kind, Label, OutcomeState


@total_ordering
class _Joint:
    """One object for each diagram and split, so labels hash and compare at once however deep they nest."""

    __slots__ = ("__weakref__", "digest", "given", "graph")

    def __init__(self, graph: Hypergraph, given: int, digest: str) -> None:
        self.graph, self.given = graph, given
        self.digest = digest  # only orders them, in the same way on every run

    def __lt__(self, other: _Joint) -> bool:
        return self.digest < other.digest

    def __repr__(self) -> str:
        return self.digest

    def __reduce__(self) -> tuple[object, ...]:
        return _interned, (self.graph, self.given)


_JOINTS: WeakValueDictionary[Hashable, _Joint] = WeakValueDictionary()


def _interned(graph: Hypergraph, given: int) -> _Joint:
    from hashlib import blake2b

    shape = graph.dom, graph.boxes, graph.box_inputs, graph.outputs, given
    return _JOINTS.get(shape) or _JOINTS.setdefault(
        shape, _Joint(graph, given, blake2b(ascii(shape).encode(), digest_size=16).hexdigest())
    )


class Conditional(Label):
    """`A * X -> Y`, for a `joint` of type `A -> X * Y` whose first `given` outputs are `X`.

    Make one with `Diagram.given`, which gives one label to all the diagrams that the laws make equal.
    """

    __slots__ = ()
    meaning: _Joint

    def __new__(cls, joint: Hypergraph, given: int) -> Self:
        dom, cod = joint.dom + joint.cod[:given], joint.cod[given:]
        return cls._make(("given", dom, cod, Kind.STOCHASTIC, "conditional", _interned(joint, given)))

    @property
    def joint(self) -> Hypergraph:
        return self.meaning.graph

    @property
    def given(self) -> int:
        return self.meaning.given


def conditionals_in(labels: Iterable[Label]) -> list[Conditional]:
    """The conditionals among these labels and inside them, each after those that it holds."""
    found: dict[Conditional, None] = {}
    stack = [(label, False) for label in labels if isinstance(label, Conditional)][::-1]
    while stack:
        label, is_opened = stack.pop()
        if is_opened:
            found[label] = None
        elif label not in found:
            stack.append((label, True))
            stack += [(box, False) for box in label.joint.boxes if isinstance(box, Conditional)]
    return list(found)


def labels_within(labels: Iterable[Label]) -> list[Label]:
    """These labels and, at any depth, those inside the conditionals among them. Each is listed once."""
    outer = dict.fromkeys(labels)
    inner = [box for conditional in conditionals_in(outer) for box in conditional.joint.boxes]
    return list(outer | dict.fromkeys(inner))


def generators_within(labels: Iterable[Label]) -> list[Label]:
    """Those of `labels_within` to which a model gives values. Conditionals and outcomes follow from them."""
    return [label for label in labels_within(labels) if not isinstance(label, Conditional | OutcomeState)]
