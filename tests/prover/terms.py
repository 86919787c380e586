"""Short names for the diagrams that the proof tests write."""

from causaldiagrams.diagram import Builder, Diagram, Generator, Kind
from causaldiagrams.kernel import assume
from causaldiagrams.prover.rewrite_rules import Citation

ID, COPY, DISCARD, SWAP = (
    Diagram.identity("X"),
    Diagram.copy("X"),
    Diagram.discard("X"),
    Diagram.swap("X", "X"),
)


def boxes(names, inputs=1, outputs=1, kind=Kind.FREE):
    """A diagram of one box, on wires of type X, for each of the `names`."""
    return [Diagram.of(Generator(name, ("X",) * inputs, ("X",) * outputs, kind)) for name in names.split()]


def cite(name, lhs, rhs):
    return Citation(assume(name, lhs, rhs))


def in_a_row(parts):
    builder = Builder(parts[0].dom)
    wires = builder.inputs
    for part in parts:
        wires = builder.paste(part, wires)
    return builder.finish(wires)
