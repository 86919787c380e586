"""The rule that takes a theory's postulate on trust: an axiom with "for all" and "if"."""

from __future__ import annotations

from collections.abc import Sequence

from causaldiagrams.diagram import BoundVariable, Diagram, Label
from causaldiagrams.kernel.rules import Substitution, assume
from causaldiagrams.kernel.theorems import (
    Equation,
    ExactDiagram,
    FullSupport,
    Postulate,
    Theorem,
    facts_of,
    new_theorem,
)


def _bound_type(number: int) -> str:
    """A type is just its name. None that is read from a file has a line break, so this is no other's."""
    return f"\n{number}"


def postulate(
    name: str,
    types: Sequence[str],
    generators: Sequence[Label],
    axioms: Sequence[Theorem],
    supports: Sequence[FullSupport],
    sides: Equation,
) -> tuple[Theorem, Postulate]:
    """For all `types` and `generators` that meet the `axioms` and `supports`, the sides are equal.

    The theorem rests on these hypotheses, so an instance must prove them. It also bears the whole statement
    as a mark, in which what varies is numbered, so that no substitution for a file's names reaches it.
    """
    shapes = facts_of(assume(name, *sides)).shapes
    renaming = Substitution({wire: (_bound_type(number),) for number, wire in enumerate(types)}, {})
    variables = [
        BoundVariable(number, renaming.wires(label.dom), renaming.wires(label.cod), label.kind)
        for number, label in enumerate(generators)
    ]
    renaming = renaming._replace(generators=dict(zip(generators, map(Diagram.of, variables), strict=True)))
    stated = [*shapes, *[side for axiom in axioms for side in facts_of(axiom).shapes]]
    equations, terms = (
        tuple([ExactDiagram.of(renaming.apply(shape)) for shape in listed])
        for listed in (stated, [support.term for support in supports])
    )
    mark = Postulate(name, tuple(variables), equations, terms)
    labels = [
        *generators,
        *[box for shape in (*shapes, *[each.term for each in supports]) for box in shape.boxes],
    ]
    return new_theorem(name, sides, shapes, axioms, labels, [*supports, mark]), mark
