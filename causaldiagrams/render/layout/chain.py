"""The rows of the panels of one figure, chosen together so that the panels agree with one another."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from causaldiagrams.render.captions import has_named_ports
from causaldiagrams.render.layout.order import reduce_crossings
from causaldiagrams.render.layout.planar import embed_upward
from causaldiagrams.render.layout.ranks import assign_ranks
from causaldiagrams.render.layout.rows import Rows, fill_rows
from causaldiagrams.render.layout.twins import Twin, Twins, kept_boxes
from causaldiagrams.render.layout.wiring import PortOrders, Wiring, order_ports, port_key
from causaldiagrams.render.panel import Panel

_MOST_NODES_TO_RETRY = 150  # in one panel
_MOST_BOXES_TO_TIE = 400  # in one figure
_PORT_WORK = 600  # nodes laid out in trying other orders of ports


class _Trial(NamedTuple):
    """A panel on its own. One that needs no crossing has no `rows` until they are wanted."""

    crossings: int
    trunks: bool
    wiring: Wiring
    rows: Rows | None


def arrange(panels: Sequence[Panel], steps: Collection[int], wire_labels: bool) -> tuple[list[Rows], Twins]:
    """Each of `steps` is the number of a panel that a step makes from the one before it."""
    arranger = _Arranger(panels, wire_labels)
    orders = arranger.best_orders()
    trials = [arranger.trial(index, orders) for index in range(len(panels))]
    is_small = sum(len(panel.diagram.boxes) for panel in panels) <= _MOST_BOXES_TO_TIE
    kept = {step: kept_boxes(panels[step - 1], panels[step]) for step in steps if is_small}
    if any(kept.values()):
        wirings = [arranger.wiring(index, orders) for index in range(len(panels))]
        planar = list(map(embed_upward, wirings))
        twins: Twins = [
            Twin(
                wirings[step - 1].boxes[old], wirings[step].boxes[new], step, old in panels[step - 1].matched
            )
            for step, pairs in kept.items()
            for old, new in pairs
        ]
        twins = assign_ranks(wirings, twins)
        laid = list(map(_rows, wirings, planar, [trial.trunks for trial in trials]))
        if sum(crossings for crossings, _ in laid) <= sum(trial.crossings for trial in trials):
            ends = [twin for step in kept for twin in _ends(wirings[step - 1], wirings[step], step)]
            return [rows for _, rows in laid], [*twins, *ends]
    for trial in trials:
        if trial.rows is None:
            assign_ranks([trial.wiring])
    return [trial.rows or _rows(trial.wiring, planar=True, trunks=True)[1] for trial in trials], ()


def _ends(first: Wiring, second: Wiring, step: int) -> list[Twin]:
    pairs = zip([*first.inputs, *first.outputs], [*second.inputs, *second.outputs], strict=False)
    return [Twin(old, new, step) for old, new in pairs if old.role is new.role]


def _rows(wiring: Wiring, planar: bool, trunks: bool) -> tuple[int, Rows]:
    rows = fill_rows(wiring, planar, trunks)
    return 0 if planar else reduce_crossings(rows), rows


class _Arranger:
    """Gives a box whose ports have names one order of them throughout the figure, chosen to cross least."""

    def __init__(self, panels: Sequence[Panel], wire_labels: bool) -> None:
        self._panels, self._wire_labels = panels, wire_labels
        self._work = 0
        self._trials: dict[object, _Trial] = {}
        self._written: list[PortOrders] = []
        for panel in panels:
            boxes = [*dict.fromkeys(panel.diagram.written.boxes)][::-1]
            self._written.append({port_key(box): box.dom for box in boxes if has_named_ports(box)})

    def best_orders(self) -> PortOrders:
        """As first written, unless the orders that suit some panel suit them all better."""
        orders = {key: dom for written in reversed(self._written) for key, dom in written.items()}
        for index, written in enumerate(self._written):
            if not written or self._work > _PORT_WORK:
                continue
            is_large = len(self._panels[index].diagram.boxes) > _MOST_NODES_TO_RETRY
            if not is_large and not self.trial(index, orders).crossings:
                continue
            preferred = self._preferred(index, orders)
            if is_large:  # too slow to lay out twice
                orders |= preferred
                continue
            changes = [{key: dom} for key, dom in preferred.items() if dom != orders[key]]
            for change in [preferred, written, *changes]:
                if change is preferred or self._work <= _PORT_WORK:
                    orders = min(orders, orders | change, key=self._crossings)
        return orders

    def wiring(self, index: int, orders: PortOrders, any_order: bool = False) -> Wiring:
        panel = self._panels[index]
        return Wiring(panel.diagram, orders, any_order, self._wire_labels, panel.holes)

    def trial(self, index: int, orders: PortOrders) -> _Trial:
        key = self._key(index, orders)
        if key not in self._trials:
            self._trials[key] = self._try(index, orders, any_order=False)
        return self._trials[key]

    def _key(self, index: int, orders: PortOrders) -> object:
        return index, tuple(orders[box] for box in self._written[index])

    def _crossings(self, orders: PortOrders) -> int:
        return sum(self.trial(index, orders).crossings for index in range(len(self._panels)))

    def _preferred(self, index: int, orders: PortOrders) -> PortOrders:
        """Those that the panel takes if each box is free. Where like boxes agree, that is also its trial."""
        trial = self._try(index, orders, any_order=True)
        chosen = [
            (node, port_key(node.label), tuple(edge.wire_type for edge in node.ins))
            for node in trial.wiring.boxes
            if node.label and node.any_input_order
        ]
        preferred = {key: order for _, key, order in chosen}
        if all(preferred[key] == order for _, key, order in chosen):
            for node, _, order in chosen:
                order_ports(node, order)
            self._trials.setdefault(self._key(index, preferred), trial)
        return preferred

    def _try(self, index: int, orders: PortOrders, any_order: bool) -> _Trial:
        trials = []
        for trunks in (True, False):
            wiring = self.wiring(index, orders, any_order)
            if embed_upward(wiring):
                return _Trial(0, trunks, wiring, None)
            assign_ranks([wiring])
            crossings, rows = _rows(wiring, planar=False, trunks=trunks)
            trials.append(_Trial(crossings, trunks, wiring, rows))
            self._work += len(wiring.inner)
            if not crossings or len(wiring.inner) > _MOST_NODES_TO_RETRY:
                break
        return min(trials, key=lambda trial: trial.crossings)
