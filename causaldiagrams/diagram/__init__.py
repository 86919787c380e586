"""String diagrams as hypergraphs, and their normal form."""

from causaldiagrams.diagram.conditionals import Conditional, conditionals_in, generators_within, labels_within
from causaldiagrams.diagram.diagram import Builder, Composite, Diagram, joint_of, only_box
from causaldiagrams.diagram.labels import (
    BoundVariable,
    Generator,
    Kind,
    Label,
    Local,
    Mechanism,
    OutcomeState,
    StructuralMap,
    Structure,
    Type,
    dag_of,
    show_arrow,
    show_type,
)

__all__ = [
    "BoundVariable",
    "Builder",
    "Composite",
    "Conditional",
    "Diagram",
    "Generator",
    "Kind",
    "Label",
    "Local",
    "Mechanism",
    "OutcomeState",
    "StructuralMap",
    "Structure",
    "Type",
    "conditionals_in",
    "dag_of",
    "generators_within",
    "joint_of",
    "labels_within",
    "only_box",
    "show_arrow",
    "show_type",
]
