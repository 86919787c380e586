"""String diagrams as hypergraphs, and their normal form."""

from causaldiagrams.diagram.hypergraph import Builder, Diagram
from causaldiagrams.diagram.labels import Generator, Kind, Structure, Type, show_type

__all__ = ["Builder", "Diagram", "Generator", "Kind", "Structure", "Type", "show_type"]
