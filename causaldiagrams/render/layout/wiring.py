"""A diagram as it is drawn: a graph whose wires have one end each way, with nodes to copy and discard.

Everything here speaks as if the diagram were read upwards: `x` runs across the wires and `y` along them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from causaldiagrams.diagram import Diagram, Label, Mechanism, StructuralMap


class NodeRole(Enum):
    INPUT = auto()
    OUTPUT = auto()
    BOX = auto()
    COPY = auto()
    DISCARD = auto()
    SWAP = auto()
    BEND = auto()  # where a wire passes a row
    FRAME = auto()  # below or above everything; never drawn


class Node:
    """`index` is a box's place in `Diagram.boxes`, or a wire's place in the boundary."""

    __slots__ = (
        "any_input_order",
        "any_order",
        "breadth",
        "depth",
        "index",
        "ins",
        "label",
        "outs",
        "position",
        "role",
        "row",
        "x",
        "y",
    )

    def __init__(self, role: NodeRole, index: int = -1, label: Label | None = None) -> None:
        self.role, self.index, self.label = role, index, label
        self.ins: list[Edge] = []
        self.outs: list[Edge] = []
        self.any_order = False  # of its outputs: a copy that nobody wrote
        self.any_input_order = False  # a mechanism, whose parents are told apart by their types
        self.row = 0
        self.position = 0  # grows from left to right along a row
        self.x = self.y = self.breadth = self.depth = 0.0


class Edge:
    """A hidden edge only keeps its head above its tail. Offsets are from the middles of the nodes."""

    __slots__ = ("head", "head_offset", "hidden", "tail", "tail_offset")

    def __init__(self, tail: Node, head: Node, hidden: bool = False) -> None:
        self.tail, self.head, self.hidden = tail, head, hidden
        self.tail_offset = self.head_offset = 0.0

    @property
    def tail_x(self) -> float:
        return self.tail.x + self.tail_offset

    @property
    def head_x(self) -> float:
        return self.head.x + self.head_offset


def join(tail: Node, head: Node, hidden: bool = False) -> Edge:
    """Add an edge, to the right of the others at both ends."""
    edge = Edge(tail, head, hidden)
    tail.outs.append(edge)
    head.ins.append(edge)
    return edge


class Wiring:
    def __init__(self, diagram: Diagram, any_parent_order: bool = False) -> None:
        written = diagram.written
        self.inputs = [Node(NodeRole.INPUT, index) for index in range(len(written.dom))]
        self.outputs = [Node(NodeRole.OUTPUT, index) for index in range(len(written.cod))]
        self.inner = list(_box_nodes(written))
        makers = [self.inputs[w] if box < 0 else self.inner[box] for w, box in enumerate(written.producer)]
        takers = list(zip(self.inner, written.box_inputs, strict=True))
        takers += [(node, (wire,)) for node, wire in zip(self.outputs, written.outputs, strict=True)]
        uses: list[list[Edge]] = [[] for _ in makers]
        for node, wires in takers:
            node.ins = [Edge(makers[wire], node) for wire in wires]
            node.any_input_order = bool(
                any_parent_order and len(wires) > 1 and isinstance(node.label, Mechanism)
            )
            for wire, edge in zip(wires, node.ins, strict=True):
                uses[wire].append(edge)
        met = _walk_back([*self.outputs, *(node for node in self.inner if node.label and not node.label.cod)])
        for maker, edges in zip(makers, uses, strict=True):
            self._connect(maker, sorted(edges, key=lambda edge: met.get(edge, len(met))))
        self.bottom, self.top = Node(NodeRole.FRAME), Node(NodeRole.FRAME)

    @property
    def nodes(self) -> list[Node]:
        return [*self.inputs, *self.inner, *self.outputs]

    def _connect(self, maker: Node, uses: list[Edge]) -> None:
        if len(uses) == 1:
            maker.outs += uses
            return
        node = Node(NodeRole.COPY if uses else NodeRole.DISCARD)
        node.any_order, node.outs = True, uses
        for edge in uses:
            edge.tail = node
        join(maker, node)
        self.inner.append(node)


def _box_nodes(written: Diagram) -> Iterator[Node]:
    index = 0
    for label in written.boxes:
        if isinstance(label, StructuralMap):
            yield Node(NodeRole[label.structure.name], label=label)
        else:
            yield Node(NodeRole.BOX, index, label)
            index += 1


def _walk_back(ends: Iterable[Node]) -> dict[Edge, int]:
    """Number the edges depth first from the left: the order of a copy's legs, if they need not cross."""
    met: dict[Edge, int] = {}
    seen: set[Node] = set()
    stack = [edge for node in ends for edge in node.ins][::-1]
    while stack:
        edge = stack.pop()
        met[edge] = len(met)
        if edge.tail not in seen:
            seen.add(edge.tail)
            stack += reversed(edge.tail.ins)
    return met
