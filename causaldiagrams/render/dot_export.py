"""Diagrams and DAGs in Graphviz's language, for `.dot` files."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

import graphviz

from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Kind
from causaldiagrams.elaborate.styles import StyleSheet
from causaldiagrams.render import lettering
from causaldiagrams.render.captions import Captions, name_line
from causaldiagrams.render.dot import RANK_DIRECTIONS
from causaldiagrams.render.layout.wiring import Node, NodeRole, Wiring
from causaldiagrams.render.panel import Panel
from causaldiagrams.render.scene import Colour

# The compass points at which wires leave a box, and enter one.
_SIDES = {"up": ("n", "s"), "right": ("e", "w"), "down": ("s", "n"), "left": ("w", "e")}


def dag_to_dot(dag: Dag, direction: str, styles: StyleSheet) -> str:
    graph = graphviz.Digraph(graph_attr={"rankdir": RANK_DIRECTIONS[direction]})
    names = {
        v: v if v.isidentifier() else str(index)
        for index, v in enumerate(dag.variables)
        if v not in dag.confounders
    }
    for variable, name in names.items():
        double = dag.is_deterministic(variable)
        style = "dashed" if variable in dag.latent else None
        graph.node(
            name, _literal(str(name_line(variable, styles))), style=style, peripheries="2" if double else None
        )
    graph.edges((names[parent], names[v]) for v in names for parent in dag.parents[v] if parent in names)
    for first, second in dag.confounders.values():
        graph.edge(names[first], names[second], dir="both", style="dashed", constraint="false")
    return str(graph.source)


class DiagramWriter:
    """Writes diagrams side by side, each as a cluster. Tables keep the ports in order."""

    def __init__(self, direction: str, captions: Captions) -> None:
        self._direction, self._captions = direction, captions
        self._count = 0
        self.graph = graphviz.Digraph(
            graph_attr={"rankdir": RANK_DIRECTIONS[direction], "ranksep": "0.3"},
            node_attr={"shape": "plain"},
            edge_attr={"arrowhead": "none"},
        )

    def add(self, panel: Panel, title: str) -> None:
        self._count += 1
        wiring = Wiring(panel.diagram)
        cluster = graphviz.Digraph(
            f"cluster{self._count}", graph_attr={"label": _literal(title), "pencolor": "none"}
        )
        names = {node: f"n{self._count}_{index}" for index, node in enumerate(wiring.inner)}
        for node, name in names.items():
            cluster.node(name, **self._attributes(node, node.index in panel.matched))
        for side, nodes, ports in (
            ("source", wiring.inputs, self._ports("o", [*map(self._wire, panel.diagram.dom)])),
            ("sink", wiring.outputs, self._ports("i", [*map(self._wire, panel.diagram.cod)])),
        ):
            names |= dict.fromkeys(nodes, f"{side}{self._count}")
            if nodes:
                with cluster.subgraph(graph_attr={"rank": side}) as level:
                    level.node(names[nodes[0]], _markup(ports))
        leaving, entering = _SIDES[self._direction]
        heads = {
            edge: _port(names, node, "i", port, entering)
            for node in names
            for port, edge in enumerate(node.ins)
        }
        for node in wiring.nodes:
            cluster.edges(
                (_port(names, node, "o", port, leaving), heads[edge]) for port, edge in enumerate(node.outs)
            )
        self.graph.subgraph(cluster)

    def _wire(self, wire_type: str) -> str:
        return str(self._captions.wire(wire_type))

    def _attributes(self, node: Node, filled: bool) -> dict[str, str]:
        if node.role is NodeRole.COPY:
            return {"shape": "point", "width": "0.08"}
        if node.label is None or node.role is NodeRole.DISCARD:
            return {"label": "discard", "fontsize": "10"}
        table = Element("table", border="1", cellborder="0", cellspacing="0", cellpadding="2")
        if node.role is NodeRole.BOX and node.label.kind is Kind.DETERMINISTIC:
            table.set("border", "3")
        if filled or (colour := self._captions.look(node.label).colour) not in (None, "black"):
            table.set("bgcolor", (Colour.MATCHED if filled else Colour.named(colour, pale=True)).value)
        cells = [
            Element("td"),
            _cell("swap" if node.role is NodeRole.SWAP else str(self._captions.line(node.label))),
            Element("td"),
        ]
        for cell, prefix, count in [(cells[0], "i", len(node.ins)), (cells[2], "o", len(node.outs))]:
            if count:
                cell.set("cellpadding", "0")
                cell.append(self._ports(prefix, [""] * count))
        if self._direction in ("up", "left"):
            cells.reverse()
        return {"label": _markup(_fill(table, cells, abreast=self._direction in ("right", "left")))}

    def _ports(self, prefix: str, texts: Sequence[str]) -> Element:
        abreast = self._direction in ("up", "down")
        cells = [_cell(text) for text in texts]
        for port, cell in enumerate(cells):
            cell.attrib |= {"port": f"{prefix}{port}", "width" if abreast else "height": "20"}
        return _fill(Element("table", border="0", cellspacing="0"), cells, abreast)


def _port(names: dict[Node, str], node: Node, prefix: str, port: int, side: str) -> str:
    if node.role in (NodeRole.COPY, NodeRole.DISCARD):
        return names[node]
    number = node.index if node.role in (NodeRole.INPUT, NodeRole.OUTPUT) else port
    return f"{names[node]}:{prefix}{number}:{side}"


def _cell(text: str) -> Element:
    cell = Element("td")
    cell.text = lettering.one_line(text).replace("\\", "\\\\")
    return cell


def _fill(table: Element, cells: list[Element], abreast: bool) -> Element:
    for row in [cells] if abreast else [[cell] for cell in cells]:
        SubElement(table, "tr").extend(row)
    return table


def _markup(table: Element) -> str:
    return f"<{tostring(table, encoding='unicode', short_empty_elements=False)}>"


def _literal(text: str) -> str:
    """A label in which Graphviz finds no escape, entity or markup."""
    return str(graphviz.escape(lettering.one_line(text).replace("&", "&amp;")))
