"""`postulate`: a theorem of a theory that is taken on trust, for whatever meets the theory's axioms."""

from __future__ import annotations

from contextlib import suppress

from causaldiagrams import kernel
from causaldiagrams.base.errors import InputError
from causaldiagrams.elaborate.declarations import equation_reader
from causaldiagrams.elaborate.declared import Deferred, Equation
from causaldiagrams.elaborate.scope import Scope, TheoryBlock
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.syntax import tree as s


def declare_postulate(statement: s.Postulate, scope: Scope, theory: tuple[s.Name, Scope] | None) -> None:
    """`theory` is the one that is open, with the scope around it."""
    name = statement.name
    if theory is None:
        hint = "put it in a `theory` with what it ranges over, or write `axiom`"
        raise InputError("a postulate stands inside a `theory`", name.place, hint)
    lhs, rhs = equation_reader(statement.dag, scope).equal_sides([statement.lhs, statement.rhs])
    stated = Equation(name.text, lhs, rhs, Deferred(lambda: None, name.place))
    equation = _postulated(stated, theory[0], TheoryBlock(scope, theory[1]))
    scope.equations.declare(name, Sort.POSTULATE, equation)
    scope.postulate(equation)


def export_postulates(theory: s.Name, block: TheoryBlock, outer: Scope) -> None:
    """Put a theory's postulates in force around it. Its later axioms are now among their hypotheses too."""
    for index, equation in enumerate(block.equations):
        if equation.postulate:
            with suppress(InputError):  # it is then in force nowhere outside, and so has no instance
                block.equations[index] = _postulated(equation, theory, block)
                outer.postulate(block.equations[index])


def _postulated(equation: Equation, theory: s.Name, block: TheoryBlock) -> Equation:
    supports = []
    for name, axiom in block.scope.axioms.own().items():
        if isinstance(axiom.support, kernel.Positivity):
            message = f"a postulate cannot have `positive` as a hypothesis, as it would the axiom `{name}`"
            raise InputError(
                message, equation.theorem.place, "use `full`, or put the axiom outside the theory"
            )
        if axiom.support is not None:
            supports.append(kernel.FullSupport(name, axiom.support))
    theorem, mark = kernel.postulate(
        f"{theory.text}.{equation.name}",
        block.types,
        [*block.generators.values(), *(dag.mechanism(name) for dag in block.dags for name in dag.variables)],
        [kernel.assume(name, axiom.lhs, axiom.rhs) for name, axiom in block.axioms.items()],
        supports,
        (equation.lhs, equation.rhs),
    )
    return equation._replace(theorem=Deferred(lambda: theorem, equation.theorem.place), postulate=mark)
