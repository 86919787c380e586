"""Gives each statement of one file its meaning: names enter the scope, and claims become tasks."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import DependsOnError, InputError, LimitError, Place
from causaldiagrams.elaborate import declarations
from causaldiagrams.elaborate.declared import Declared
from causaldiagrams.elaborate.namespace import ANY_NAME
from causaldiagrams.elaborate.results import Output, Result, Run, Task
from causaldiagrams.elaborate.scope import Scope, TheoryBlock
from causaldiagrams.elaborate.sorts import Sort, declares, names_lost
from causaldiagrams.elaborate.style_statements import declare_style
from causaldiagrams.elaborate.styles import StyleSheet
from causaldiagrams.elaborate.theories.postulates import declare_postulate, export_postulates
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.parser import summary


class Elaborator:
    """A statement with an error declares nothing, and those that then depend on it are passed over."""

    def __init__(
        self, tasks: list[Task], errors: list[InputError], import_: Callable[[s.Import, Scope], None]
    ) -> None:
        self.scope = Scope()
        self._tasks, self._errors, self._import = tasks, errors, import_
        self._open_theories: list[tuple[s.Name, Scope]] = []  # each with the scope around it
        self._faults = self._wires = 0

    def read(self, statements: Sequence[s.Located]) -> Scope:
        for located in statements:
            progress.tick()
            excess = self._read_one(located)
            if excess:
                self._errors.append(LimitError(f"{excess}, so the rest is not read", located.place))
                self.scope = self._open_theories[0][1] if self._open_theories else self.scope
                self._mark_broken(s.Unreadable("import", ()))  # the rest might declare anything
                return self.scope
        if self._open_theories:
            name, self.scope = self._open_theories[0]
            self._errors.append(InputError(f"the theory `{name.text}` has no closing `}}`", name.place))
        return self.scope

    def _read_one(self, located: s.Located) -> str | None:
        """Returns the limit on a whole file that this statement passes, if it does."""
        run, scope, wires = None, self.scope, self.scope.wires_read
        try:
            run = self._elaborate(*located)
            if isinstance(located.statement, s.Unreadable):
                self._faults += 1
        except InputError as error:
            self._errors.append(error.at(located.place))
            self._mark_broken(located.statement)
            if not isinstance(error, DependsOnError):
                self._faults += 1
        self._wires += scope.wires_read - wires
        if self._wires > limits.FILE_WIRES:
            return f"this file needs more than the limit of {limits.FILE_WIRES:,} ends of wires in all"
        if run:
            self._tasks.append(Task(located.place, located.text, run))
        return f"this file has more than {limits.ERRORS} errors" if self._faults > limits.ERRORS else None

    def _elaborate(self, statement: s.Statement, place: Place, text: str) -> Run | None:
        scope = self.scope
        match statement:
            case s.Types():
                declarations.declare_types(statement, scope)
            case s.TypeAbbreviation():
                declarations.declare_abbreviation(statement, scope)
            case s.Generators():
                declarations.declare_generators(statement, scope)
            case s.DagDeclaration():
                declarations.declare_dag(statement, scope)
            case s.Let():
                declarations.declare_let(statement, scope)
            case s.Axiom():
                declarations.declare_axiom(statement, scope)
            case s.FullAxiom() | s.PositiveAxiom():
                declarations.declare_support(statement, scope)
            case s.Postulate():
                declare_postulate(statement, scope, self._open_theories[-1] if self._open_theories else None)
            case s.Style():
                declare_style(statement, scope)
            case s.Import():
                self._import(statement, scope)
            case s.OpenTheory():
                limits.require(
                    len(self._open_theories) + 1, limits.THEORY_DEPTH, "theories inside one another"
                )
                self._open_theories.append((statement.name, scope))
                self.scope = scope.copy()
                self.scope.styles = StyleSheet(scope.styles)
            case s.CloseTheory():
                self._close_theory(place)
            case s.Unreadable():
                self._mark_broken(statement)
            case s.Theorem() | s.Refute() | s.Use():
                judge = _about_equations(statement, place, scope)
                return lambda: [judge()]
            case s.Assertion() | s.Evaluate() | s.Identify():
                return _question(statement, place, summary(text), scope)
            case _:
                return _about_models(statement, place, scope)
        return None

    def _close_theory(self, place: Place) -> None:
        if not self._open_theories:
            if not self._errors:  # after one, this is likely the end of the statement that has it
                raise InputError("this `}` closes nothing", place)
            return
        name, outer = self._open_theories.pop()
        self.scope.styles.close(name.place, place)
        block, self.scope = TheoryBlock(self.scope, outer), outer
        export_postulates(name, block, outer)
        outer.objects.declare(name, Sort.THEORY, Declared(lambda: block, name.place))

    def _mark_broken(self, statement: s.Statement) -> None:
        """Note what a faulty statement would have declared, so that no later one is blamed for its lack."""
        declared = declares(statement)
        names = [ANY_NAME] if declared.any_name else names_lost(statement)
        for space in declared.spaces:
            self.scope.namespace(space).mark_broken(names)
        if declared.bears_on_refutation:
            self.scope.hiding_errors += 1


def _about_equations(
    statement: s.Theorem | s.Refute | s.Use, place: Place, scope: Scope
) -> Callable[[], Result]:
    from causaldiagrams.elaborate.proofs.theorems import Goal, TheoremClaim

    if isinstance(statement, s.Use):
        from causaldiagrams.elaborate.theories.instances import Instance

        instance = Instance(statement, place, scope)
        instance.declare()
        return instance.result
    if isinstance(statement, s.Refute):
        goal = Goal(statement, place, scope)
        scope.equations.declare(statement.name, Sort.REFUTE, goal.equation)
        return goal.refuted
    claim = TheoremClaim(statement, place, scope)
    scope.equations.declare(statement.name, Sort.THEOREM, claim.equation)
    return claim.result


def _about_models(statement: s.ModelStatement, place: Place, scope: Scope) -> Run:
    from causaldiagrams.elaborate.modelling import model_statements

    if isinstance(statement, s.InstrumentDeclaration):
        return model_statements.read_instrument(statement, scope)
    if isinstance(statement, s.MorphismDeclaration):
        return model_statements.read_morphism(statement, place, scope)
    return model_statements.read_model(statement, place, scope)


def _question(statement: s.Assertion | s.Evaluate | s.Identify, place: Place, text: str, scope: Scope) -> Run:
    from causaldiagrams.elaborate.values.questions import confidence_level, identification, valuation

    if isinstance(statement, s.Assertion):
        from causaldiagrams.elaborate.claims.assertion import assertion

        judge = assertion(statement, place, text, scope)
        return lambda: [judge()]
    if isinstance(statement, s.Identify):
        identify = identification(statement.term, statement.within, statement.sources, scope)
        return lambda: [Output(place, text, identify())]
    value = valuation(statement.term, statement.within, scope, confidence_level(statement.interval))
    return lambda: [Output(place, text, value(None))]
