"""The picture of a derivation: each line as a diagram with a box for each probability."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from causaldiagrams.causal.derivations.certificate import Certificate
from causaldiagrams.diagram import Diagram
from causaldiagrams.render.diagrams import ChainStep, draw_proofs
from causaldiagrams.render.figure import Figure
from causaldiagrams.render.panel import UNSTYLED, Presentation


def draw_derivation(
    certificate: Certificate, direction: str = "up", presentation: Presentation = UNSTYLED
) -> Figure:
    """The lemmas, and then the theorem."""
    chains, shown = [], certificate.chains()
    for number, chain in enumerate(shown, 1):
        diagrams = [line.formula.diagram() for line in chain]
        steps = [
            ChainStep(after, line.by, _surplus(before, after), _surplus(after, before))
            for (before, after), line in zip(pairwise(diagrams), chain[1:], strict=True)
        ]
        chains.append((f"lemma {number}" * (number < len(shown)), diagrams[0], steps))
    return draw_proofs(chains, direction, presentation)


def _surplus(diagram: Diagram, other: Diagram) -> set[int]:
    labels = Counter(diagram.boxes) - Counter(other.boxes)
    return {box for box, label in enumerate(diagram.boxes) if label in labels}
