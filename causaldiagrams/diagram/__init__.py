"""String diagrams as hypergraphs, and their normal form."""

from causaldiagrams.diagram.diagram import Builder, Composite, Diagram
from causaldiagrams.diagram.labels import (
    Generator,
    Kind,
    Label,
    Local,
    Mechanism,
    StructuralMap,
    Structure,
    Type,
    dag_of,
    show_type,
)

__all__ = [
    "Builder",
    "Composite",
    "Diagram",
    "Generator",
    "Kind",
    "Label",
    "Local",
    "Mechanism",
    "StructuralMap",
    "Structure",
    "Type",
    "dag_of",
    "show_type",
]
