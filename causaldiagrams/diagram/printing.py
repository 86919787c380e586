"""Diagrams as terms that parse back. The text depends on the diagram's numbering alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, count

from causaldiagrams.base.names import quote, quote_outcome
from causaldiagrams.diagram.conditionals import Conditional, conditionals_in
from causaldiagrams.diagram.hypergraph import Hypergraph, HypergraphBuilder
from causaldiagrams.diagram.labels import Kind, Label, Local, Mechanism, OutcomeState, StructuralMap, Type
from causaldiagrams.diagram.layers import in_layers

_PRINTED = ("printing",)
_LINE_WIDTH = 100
_LONGEST_ARGUMENT = 40
_LONGEST_CONDITIONAL = 100_000  # characters; the text of nested conditionals can double at each depth


def show(diagram: Hypergraph, implicit_dag: str = "", lets: Mapping[Label, str] | None = None) -> str:
    """In layers or with named wires, whichever is shorter. Mechanisms of `implicit_dag` go unqualified.

    `lets` has a name for some conditionals, which are otherwise written out.
    """
    labels = _names_of(set(diagram.boxes), implicit_dag, lets)
    if any(isinstance(label, OutcomeState) for label in labels):
        diagram = _with_outcomes_in_queries(diagram, labels, implicit_dag)
    names = [labels[label] for label in diagram.boxes]
    named = _with_named_wires(diagram, names)
    layered = in_layers(diagram, names)
    return layered if layered and len(layered) <= len(named) else named


def printed_as(text: str, dom: Type, cod: Type, kind: Kind) -> Label:
    """A box that stands for a term, and is printed as its text."""
    return Local(text, dom, cod, kind, _PRINTED)


def show_label(label: Label, implicit_dag: str = "") -> str:
    if isinstance(label, StructuralMap) or (isinstance(label, Local) and label.meaning == _PRINTED):
        return label.name
    if isinstance(label, Conditional):
        return _names_of([label], implicit_dag)[label]
    if isinstance(label, OutcomeState):
        return f"P({quote(label.cod[0])} | do({_setting(label.cod[0], label.name)}))"
    if not isinstance(label, Mechanism):
        return quote(label.name)
    dag = "" if label.dag == implicit_dag else quote(label.dag)
    return dag + show_mechanism(label.name, label.dom)


def show_mechanism(variable: str, parents: Sequence[str]) -> str:
    return f"[{quote(variable)}{' | ' if parents else ''}{', '.join(map(quote, parents))}]"


def _names_of(
    labels: Collection[Label], implicit_dag: str, lets: Mapping[Label, str] | None = None
) -> dict[Label, str]:
    """Inner conditionals are written first, so nothing recurses."""
    names: dict[Label, str] = {}

    def name(label: Label) -> str:
        return names.get(label) or names.setdefault(label, show_label(label, implicit_dag))

    for label in conditionals_in(labels):
        if _is_query(label, implicit_dag):
            names[label] = _query(label, {})
        elif lets and label in lets:
            names[label] = quote(lets[label])
        else:
            text = _with_named_wires(label.joint, [*map(name, label.joint.boxes)], label.given)
            is_short = len(text) <= _LONGEST_CONDITIONAL
            names[label] = f"({text})" if is_short else f"<conditional {label.meaning}, too long to print>"
    return {label: name(label) for label in labels}


def _is_query(label: Conditional, dag: str) -> bool:
    """Whether it conditions some `[X, Y || W]`: each variable has one wire, and each box is a mechanism."""
    joint = label.joint
    return (
        bool(joint.boxes)
        and all(isinstance(box, Mechanism) and box.dag == dag for box in joint.boxes)
        and all(len(set(names)) == len(names) for names in (joint.wire_types, joint.dom + joint.cod))
    )


def _query(label: Conditional, outcomes: Mapping[str, str]) -> str:
    items = [_setting(name, outcomes[name]) if name in outcomes else quote(name) for name in label.dom]
    done, seen = items[: len(label.joint.dom)], items[len(label.joint.dom) :]
    conditions = [f"do({', '.join(done)})"] * bool(done) + seen
    return f"P({', '.join(map(quote, label.cod))} | {', '.join(conditions)})"


def _setting(variable: str, outcome: str) -> str:
    return f"{quote(variable)} = {quote_outcome(outcome)}"


def _with_outcomes_in_queries(diagram: Hypergraph, names: dict[Label, str], dag: str) -> Hypergraph:
    """Each query takes in the outcomes that it is given. Its new label joins `names`."""
    builder = HypergraphBuilder(diagram.dom)

    def wire_of(carried: int | OutcomeState) -> int:
        return carried if isinstance(carried, int) else builder.add(carried, ())[0]

    def add(label: Label, inputs: list[int | OutcomeState]) -> Sequence[int | OutcomeState]:
        if isinstance(label, OutcomeState):
            return [label]
        if not (isinstance(label, Conditional) and _is_query(label, dag)):
            return builder.add(label, [*map(wire_of, inputs)])
        text = _query(label, {each.cod[0]: each.name for each in inputs if isinstance(each, OutcomeState)})
        wires = [each for each in inputs if isinstance(each, int)]
        query = printed_as(text, tuple([builder.wire_types[w] for w in wires]), label.cod, label.kind)
        names[query] = text
        return builder.add(query, wires)

    return builder.hypergraph([*map(wire_of, diagram.fold(list[int | OutcomeState](builder.inputs), add))])


def _with_named_wires(diagram: Hypergraph, box_names: Sequence[str], given: int = 0) -> str:
    """The first `given` outputs are written after `given`."""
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
        conditions = " given " + ", ".join(returned[:given]) if given else ""
        lines.append("return " + ", ".join(returned[given:]) + conditions)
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
