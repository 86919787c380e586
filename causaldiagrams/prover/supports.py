"""The boxes and diagrams that an axiom of full support is about."""

from __future__ import annotations

from graphlib import TopologicalSorter

from causaldiagrams.diagram import Builder, Diagram, Kind, Label
from causaldiagrams.kernel import ExactDiagram, Positivity, Substitution, Support


def boxes_of(support: Support) -> list[Label]:
    return list(support.boxes) if isinstance(support, ExactDiagram) else sorted(support.mechanisms)


def diagram_of(shape: ExactDiagram) -> Diagram:
    """The diagram that the kernel has recorded, such as the `p` of `full(p)`."""
    return Substitution({}, {}).apply(shape)


def observed_joint(positivity: Positivity) -> Diagram:
    mechanisms = {label.name: label for label in sorted(positivity.mechanisms)}
    builder, wires = Builder(), dict[str, int]()
    for variable in TopologicalSorter({name: label.dom for name, label in mechanisms.items()}).static_order():
        label = mechanisms[variable]
        (wires[variable],) = builder.add(label, [wires[parent] for parent in label.dom])
    return builder.finish(wire for variable, wire in wires.items() if variable in positivity.observed)


def sufficient_terms(support: Support) -> list[Diagram]:
    """In a finite model, the axiom holds if these have full support. One table each, where that will do."""
    if isinstance(support, ExactDiagram):
        return [diagram_of(support)]
    observed = [label for label in sorted(support.mechanisms) if label.name in support.observed]
    if any(label.kind is Kind.DETERMINISTIC for label in observed):
        return [observed_joint(support)]
    return list(map(Diagram.of, observed))
