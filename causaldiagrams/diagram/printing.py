"""Diagrams as terms that parse back. The text depends on the diagram's numbering alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain, count

from causaldiagrams.base.names import quote
from causaldiagrams.diagram.hypergraph import Hypergraph
from causaldiagrams.diagram.labels import Label, Mechanism, StructuralMap
from causaldiagrams.diagram.layers import in_layers

_LINE_WIDTH = 100
_LONGEST_ARGUMENT = 40


def show(diagram: Hypergraph, implicit_dag: str = "") -> str:
    """In layers or with named wires, whichever is shorter. Mechanisms of `implicit_dag` go unqualified."""
    labels = {label: show_label(label, implicit_dag) for label in set(diagram.boxes)}
    names = [labels[label] for label in diagram.boxes]
    named = _with_named_wires(diagram, names)
    layered = in_layers(diagram, names)
    return layered if layered and len(layered) <= len(named) else named


def show_label(label: Label, implicit_dag: str = "") -> str:
    if isinstance(label, StructuralMap):
        return label.name
    if not isinstance(label, Mechanism):
        return quote(label.name)
    parents = " | " + ", ".join(map(quote, label.dom)) if label.dom else ""
    return f"{'' if label.dag == implicit_dag else quote(label.dag)}[{quote(label.name)}{parents}]"


def _with_named_wires(diagram: Hypergraph, box_names: Sequence[str]) -> str:
    uses, fresh = Counter(chain(diagram.outputs, *diagram.box_inputs)), _WireNames()
    text = [fresh.name(wire_type) for wire_type in diagram.dom]
    header = ", ".join(f"{name} : {quote(wire)}" for name, wire in zip(text, diagram.dom, strict=True))
    lines: list[str] = []
    boxes = count()

    def write(label: Label, arguments: list[str]) -> list[str]:
        box = next(boxes)
        callee = f"`{box_names[box]}`" if box_names[box] in ("P", "E") else box_names[box]
        call = f"{callee}({', '.join(arguments)})"
        if len(label.cod) == 1 and uses[diagram.first_output[box]] == 1 and len(call) <= _LONGEST_ARGUMENT:
            return [call]
        names = [fresh.name(wire_type) for wire_type in label.cod]
        lines.append(f"{', '.join(names)} = {call}" if names else call)
        return names

    if returned := diagram.fold(text, write):
        lines.append("return " + ", ".join(returned))
    if len(header) + sum(map(len, lines)) <= _LINE_WIDTH:
        return f"diagram ({header}) {{ {'; '.join(lines)} }}"
    return "\n  ".join([f"diagram ({header}) {{", *lines]) + "\n}"


class _WireNames:
    """Names wires after their types: x, x2, x3."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def name(self, wire_type: str) -> str:
        stem = wire_type.lower().rstrip("0123456789")
        if len(stem) > 12 or quote(stem) != stem:
            stem = "w"
        self.counts[stem] += 1
        return stem if self.counts[stem] == 1 else f"{stem}{self.counts[stem]}"
