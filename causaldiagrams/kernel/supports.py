"""What an axiom of full support says, and the mark that a theorem bears for relying on one."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from causaldiagrams.diagram import Kind, Label
from causaldiagrams.kernel.theorems import ExactDiagram


class Positivity(NamedTuple):
    """Every `[S || W]` among the `observed` variables of a DAG has full support."""

    mechanisms: frozenset[Label]
    observed: frozenset[str]


Support: TypeAlias = ExactDiagram | Positivity  # `full(p)` or `positive(G)`


def covers(support: Support, term: ExactDiagram) -> bool:
    """Whether the axiom says that this very term has full support."""
    if isinstance(support, ExactDiagram):
        return support == term
    # A variable is its own type. So if none has two wires, the mechanisms are joined as in the DAG.
    wires = [*term.dom, *[wire for label in term.boxes for wire in label.cod]]
    boundary = [*term.dom, *[wires[wire] for wire in term.outputs]]
    return (
        all(label in support.mechanisms and label.kind is not Kind.FREE for label in term.boxes)
        and len(set(wires)) == len(wires)
        and len(set(boundary)) == len(boundary)
        and support.observed.issuperset(boundary)
    )
