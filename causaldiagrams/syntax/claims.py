"""The word of each claim that `assert` takes, and the shape of its arguments.

A word is special only straight after `assert` or `assert not`, and before `(`, where no name could stand.
"""

from enum import Enum


class ClaimShape(Enum):
    """Each value is the terminal of the grammar that opens such a claim."""

    RELATION = "RELATION"  # word(X, W ; Y | Z)
    TRIPLE = "TRIPLE"  # word(Z ; X ; Y | W)
    NAMES = "PROPERTY"  # word(A, B)
    TERM = "CLAIM"  # word(f ; g)


CLAIM_SHAPES = {
    "full": ClaimShape.TERM,
    "positive": ClaimShape.NAMES,
    "instruments": ClaimShape.TRIPLE,
    **dict.fromkeys(("separated", "adjusts", "independent", "causes"), ClaimShape.RELATION),
    **dict.fromkeys(("markov", "minimal", "faithful", "complete", "coarse", "embedding"), ClaimShape.NAMES),
    **dict.fromkeys(("inferential", "identifiable"), ClaimShape.TERM),
}
RELATION_WORDS = tuple(
    word for word, shape in CLAIM_SHAPES.items() if shape in (ClaimShape.RELATION, ClaimShape.TRIPLE)
)
