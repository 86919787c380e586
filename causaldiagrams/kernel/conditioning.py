"""The two rules of conditioning: the equation that defines a conditional, and cancelling full support.

Fritz, "A synthetic approach to Markov kernels", sections 11 and 13.
"""

from __future__ import annotations

from causaldiagrams.diagram import Builder, Conditional, Diagram, Kind, joint_of
from causaldiagrams.kernel.edits import replay
from causaldiagrams.kernel.theorems import (
    Equation,
    ExactDiagram,
    FullSupport,
    Theorem,
    facts_of,
    new_theorem,
    require,
)


def require_exists(label: Conditional) -> None:
    """Only a stochastic diagram has a conditional. Any other's could fill an empty type."""
    joint = label.joint
    require(label == Conditional(joint, label.given), "a conditional has the wrong type or kind")
    require(tuple(replay(ExactDiagram.of(joint), ()).cod) == joint.cod, "a conditional has the wrong type")
    require(all(box.kind is not Kind.FREE for box in joint.boxes), "a conditional holds a free box")


def product_rule(label: Conditional) -> Equation:
    """`x, y` is `x`, and then `y` given `x`."""
    builder = Builder(label.joint.dom)
    given = builder.paste(label.joint, builder.inputs)[: label.given]
    return joint_of(label), builder.finish([*given, *builder.add(label, [*builder.inputs, *given])])


def define(label: Conditional, name: str = "product") -> Theorem:
    """The `product_rule` as a theorem. Its mark is the label, among the generators of all that follows."""
    require_exists(label)
    lhs, rhs = product_rule(label)
    return new_theorem(name, (lhs, rhs), (ExactDiagram.of(lhs), ExactDiagram.of(rhs)), (), rhs.boxes)


def under(source: Diagram, term: Diagram) -> Diagram:
    """For `source : A -> X` and `term : A * W * X -> Y`: draw `x`, and return it with `term(a, w, x)`."""
    others = len(term.dom) - len(source.cod)
    fits = others >= len(source.dom) and term.dom[: len(source.dom)] == source.dom
    require(fits and term.dom[others:] == source.cod, "a term does not take what it is under")
    builder = Builder(term.dom[:others])
    drawn = builder.paste(source, builder.inputs[: len(source.dom)])
    return builder.finish([*drawn, *builder.paste(term, [*builder.inputs, *drawn])])


def cancel(axiom: str, source: Diagram, sides: Equation, proof: Theorem, name: str = "") -> Theorem:
    """Two terms are equal if `proof` equates them `under` a source to which `axiom` gives full support."""
    almost = tuple([ExactDiagram.of(under(source, side)) for side in sides])
    require(facts_of(proof).shapes == almost, "the sides are not proved equal under the term of full support")
    mark = FullSupport(axiom, ExactDiagram.of(source))
    return new_theorem(name, sides, tuple(map(ExactDiagram.of, sides)), [proof], marks=[mark])
