"""A diagram as it is drawn: a graph whose wires have one end each way, with nodes to copy and discard.

Everything here speaks as if the diagram were read upwards: `x` runs across the wires and `y` along them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from typing import TypeAlias

from causaldiagrams.diagram import Diagram, Label, Mechanism, StructuralMap, Type

PortOrders: TypeAlias = dict[Label, Type]  # by `port_key`


class NodeRole(Enum):
    INPUT = auto()
    OUTPUT = auto()
    BOX = auto()
    COPY = auto()
    DISCARD = auto()
    SWAP = auto()
    NAME = auto()  # where a wire's type is written beside it
    BEND = auto()  # where a wire passes a row
    FRAME = auto()  # below or above everything; never drawn


class Node:
    """`index` is a box's place in `Diagram.boxes`, or a wire's place in the boundary."""

    __slots__ = (
        "any_input_order",
        "any_output_order",
        "breadth",
        "depth",
        "index",
        "ins",
        "is_hole",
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
        self.any_output_order = False  # a copy that nobody wrote
        self.any_input_order = False  # while the best order of its named ports is looked for
        self.is_hole = False  # a hole of a comb, which its wires pass straight through
        self.row = 0
        self.position = 0  # grows from left to right along a row
        self.x = self.y = self.breadth = self.depth = 0.0


class Edge:
    """A hidden edge only keeps its head above its tail. Offsets are from the middles of the nodes."""

    __slots__ = ("head", "head_offset", "hidden", "tail", "tail_offset", "wire_type")

    def __init__(self, tail: Node, head: Node, hidden: bool = False, wire_type: str = "") -> None:
        self.tail, self.head, self.hidden, self.wire_type = tail, head, hidden, wire_type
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


def port_key(box: Label) -> Label:
    """The same for a mechanism in whatever order its parents were written."""
    return box._replace(dom=tuple(sorted(box.dom))) if isinstance(box, Mechanism) else box


class Wiring:
    """The boxes in `orders` take their inputs in that order, or for a start if `any_order`.

    Each of `holes` is a box with a row to itself.
    """

    def __init__(
        self,
        diagram: Diagram,
        orders: PortOrders | None = None,
        any_order: bool = False,
        wire_labels: bool = False,
        holes: Collection[int] = (),
    ) -> None:
        written = diagram.written
        self.inputs = [Node(NodeRole.INPUT, index) for index in range(len(written.dom))]
        self.outputs = [Node(NodeRole.OUTPUT, index) for index in range(len(written.cod))]
        self.inner = list(_box_nodes(written))
        self.boxes = [node for node in self.inner if node.role is NodeRole.BOX]
        makers = [self.inputs[w] if box < 0 else self.inner[box] for w, box in enumerate(written.producer)]
        takers = list(zip(self.inner, written.box_inputs, strict=True))
        takers += [(node, (wire,)) for node, wire in zip(self.outputs, written.outputs, strict=True)]
        uses: list[list[Edge]] = [[] for _ in makers]
        for node, wires in takers:
            node.ins = [Edge(makers[wire], node, wire_type=written.wire_types[wire]) for wire in wires]
            for wire, edge in zip(wires, node.ins, strict=True):
                uses[wire].append(edge)
            if orders and node.label and (order := orders.get(port_key(node.label))):
                node.any_input_order = any_order
                order_ports(node, order)
        met = _walk_back([*self.outputs, *(node for node in self.inner if node.label and not node.label.cod)])
        for maker, edges, wire_type in zip(makers, uses, written.wire_types, strict=True):
            is_named = any(edge.head.role is NodeRole.OUTPUT or edge.head.index in holes for edge in edges)
            if wire_labels and maker.role is NodeRole.BOX and maker.index not in holes and not is_named:
                maker = self._follow(maker, NodeRole.NAME, wire_type)
            self._connect(maker, sorted(edges, key=lambda edge: met.get(edge, len(met))), wire_type)
        self.bottom, self.top = Node(NodeRole.FRAME), Node(NodeRole.FRAME)
        for node in self.boxes:
            node.is_hole = node.index in holes
        self.strata = _strata(self.boxes) if holes else []

    @property
    def nodes(self) -> list[Node]:
        return [*self.inputs, *self.inner, *self.outputs]

    def _follow(self, maker: Node, role: NodeRole, wire_type: str) -> Node:
        node = Node(role)
        join(maker, node).wire_type = wire_type
        self.inner.append(node)
        return node

    def _connect(self, maker: Node, uses: list[Edge], wire_type: str) -> None:
        if len(uses) != 1:
            maker = self._follow(maker, NodeRole.COPY if uses else NodeRole.DISCARD, wire_type)
            maker.any_output_order = True
        maker.outs += uses
        for edge in uses:
            edge.tail = maker


def order_ports(node: Node, order: Type) -> None:
    """A mechanism's caption lists its parents as they enter it."""
    node.ins.sort(key=lambda edge: order.index(edge.wire_type))
    if isinstance(node.label, Mechanism):
        node.label = node.label._replace(dom=order)


def _strata(boxes: Iterable[Node]) -> list[list[Node]]:
    """Each hole, and the boxes between one and the next. Each group lies wholly above the one before."""
    strata: list[list[Node]] = [[]]
    for node in boxes:
        if node.is_hole:
            strata += [[node], []]
        else:
            strata[-1].append(node)
    return strata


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
