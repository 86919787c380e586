"""`postulate`: a theorem of a theory that is taken on trust, for whatever meets the theory's axioms."""

from __future__ import annotations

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
    block = TheoryBlock(scope, theory[1])
    if unfit := _unfit_hypothesis(block):
        raise InputError(f"a postulate cannot have {unfit[0]}", name.place, unfit[1])
    equation = _postulated(stated, theory[0], block)
    scope.equations.declare(name, Sort.POSTULATE, equation)
    scope.add_postulate(equation, in_force=not block.is_broken)


def export_postulates(theory: s.Name, block: TheoryBlock, outer: Scope) -> None:
    """Put a theory's postulates in force around it. Its later axioms are now among their hypotheses too."""
    outer.hiding_errors = block.scope.hiding_errors  # they may hide a postulate too
    # Without all its hypotheses a postulate would say too much, so it is then in force nowhere outside.
    is_whole = not block.is_broken and not _unfit_hypothesis(block)
    for index, equation in enumerate(block.equations):
        if equation.postulate:
            if is_whole:
                block.equations[index] = _postulated(equation, theory, block)
            outer.add_postulate(block.equations[index], in_force=is_whole)


def _unfit_hypothesis(block: TheoryBlock) -> tuple[str, str] | None:
    """What the theory assumes that a postulate's statement cannot hold, and a hint."""
    for name, axiom in block.scope.axioms.own().items():
        if isinstance(axiom.support, kernel.Positivity):
            hint = "use `full`, or put the axiom outside the theory"
            return f"`positive` as a hypothesis, as it would the axiom `{name}`", hint
    own = {equation.postulate for equation in block.scope.equations.meanings.own().values()}
    for equation in block.scope.postulates.own().values():
        if equation.postulate and equation.postulate not in own:
            hint = "give each postulate a theory of its own, side by side"
            return f"another as a hypothesis, as it would `{equation.postulate.name}`", hint
    return None


def _postulated(equation: Equation, theory: s.Name, block: TheoryBlock) -> Equation:
    supports = [
        kernel.FullSupport(name, axiom.support)
        for name, axiom in block.scope.axioms.own().items()
        if isinstance(axiom.support, kernel.ExactDiagram)
    ]
    theorem, mark = kernel.postulate(
        f"{theory.text}.{equation.name}",
        block.types,
        [*block.generators.values(), *(dag.mechanism(name) for dag in block.dags for name in dag.variables)],
        [kernel.assume(name, axiom.lhs, axiom.rhs) for name, axiom in block.axioms.items()],
        supports,
        (equation.lhs, equation.rhs),
    )
    return equation._replace(theorem=Deferred(lambda: theorem, equation.theorem.place), postulate=mark)
