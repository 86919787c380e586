"""Gives each statement of one file its meaning: names enter the scope, and claims become tasks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import InputError, LimitError, Place
from causaldiagrams.base.ledger import Ledger
from causaldiagrams.base.names import quote
from causaldiagrams.diagram import Diagram
from causaldiagrams.elaborate import declarations
from causaldiagrams.elaborate.declared import Declared, DeclaredObject, Equation
from causaldiagrams.elaborate.instances import Block, Instance
from causaldiagrams.elaborate.results import Output, Remark, Result, Task, Verdict
from causaldiagrams.elaborate.scope import ANY_NAME, DependsOnError, Scope
from causaldiagrams.elaborate.theorems import Goal, TheoremClaim
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.parser import summary

if TYPE_CHECKING:
    from causaldiagrams.models.model import Model

Run = Callable[[], Iterable[Result | Output]]


class Elaborator:
    """A statement with an error declares nothing, and those that then depend on it are passed over."""

    def __init__(
        self, tasks: list[Task], errors: list[InputError], import_: Callable[[s.Import, Scope], None]
    ) -> None:
        self.scope = Scope()
        self._tasks, self._errors, self._import = tasks, errors, import_
        self._open: list[tuple[s.Name, Scope]] = []  # the theories being read, and the scope around each
        self._faults = self._wires = 0

    def read(self, statements: Sequence[s.Located]) -> Scope:
        for located in statements:
            progress.tick()
            excess = self._read_one(located)
            if excess:
                self._errors.append(LimitError(f"{excess}, so the rest is not read", located.place))
                self.scope = self._open[0][1] if self._open else self.scope
                self._mark_broken("import", ())
                return self.scope
        if self._open:
            name, self.scope = self._open[0]
            self._errors.append(InputError(f"the theory `{name.text}` has no closing `}}`", name.place))
        return self.scope

    def _read_one(self, located: s.Located) -> str | None:
        """Returns the limit on a whole file that this statement passes, if it does."""
        run, scope, wires = None, self.scope, self.scope.wires_read
        try:
            run = self._elaborate(*located)
            self._faults += isinstance(located.statement, s.Unreadable)
        except InputError as error:
            self._errors.append(error.at(located.place))
            self._mark_broken(*_declares(located.statement))
            self._faults += not isinstance(error, DependsOnError)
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
            case s.Import():
                self._import(statement, scope)
            case s.OpenTheory():
                limits.require(len(self._open) + 1, limits.THEORY_DEPTH, "theories inside one another")
                self._open.append((statement.name, scope))
                self.scope = scope.copy()
            case s.CloseTheory():
                self._close_theory(place)
            case s.Unreadable():
                self._mark_broken(*statement)
                scope.may_lack_axioms = True  # one may lie in the text that was skipped
            case s.Theorem() | s.Refute() | s.Use():
                judge = _about_equations(statement, place, scope)
                return lambda: [judge()]
            case s.Assertion() | s.Evaluate() | s.Identify():
                return _question(statement, place, summary(text), scope)
            case _:
                return _about_models(statement, place, scope)
        return None

    def _close_theory(self, place: Place) -> None:
        if not self._open:
            if not self._errors:  # after one, this is likely the end of the statement that has it
                raise InputError("this `}` closes nothing", place)
            return
        name, outer = self._open.pop()
        block, self.scope = Block(self.scope, outer), outer
        outer.objects.declare(name, "theory", Declared(lambda: block, name.place))

    def _mark_broken(self, keyword: str, names: Sequence[str]) -> None:
        scope = self.scope
        if keyword in ("import", "use"):
            names = [ANY_NAME]
        if keyword in ("", "import", "type", "dag"):
            scope.types.mark_broken(names)
        if keyword in ("", "import", "gen", "let"):
            scope.terms.mark_broken(names)
        if keyword in ("", "import", "axiom", "theorem", "use"):
            scope.equations.mark_broken(names)
        if keyword in ("", "import", "dag", "theory", "model", "instrument", "morphism"):
            scope.objects.mark_broken(names)
        scope.may_lack_axioms |= keyword in ("import", "axiom", "gen", "dag")  # a box may fill an empty type


def _declares(statement: s.Statement) -> tuple[str, list[str]]:
    """A statement's keyword, and the names that it would have declared."""
    match statement:
        case s.Types(names) | s.Generators(_, names):
            return "type" if isinstance(statement, s.Types) else "gen", [name.text for name in names]
        case s.DagDeclaration():
            return "dag", [name.text for name in (statement.name, *statement.variables)]
    keyword = _KEYWORDS.get(type(statement), "assert")
    return keyword, [name.text for name in statement[:1] if isinstance(name, s.Name)]


_KEYWORDS: dict[type, str] = {
    s.TypeAbbreviation: "type",
    s.Let: "let",
    s.Import: "import",
    s.Axiom: "axiom",
    s.Theorem: "theorem",
    s.Use: "use",
    s.ModelDeclaration: "model",
    s.ChangedModel: "model",
    s.DataModel: "model",
    s.InstrumentDeclaration: "instrument",
    s.MorphismDeclaration: "morphism",
}


def _about_equations(
    statement: s.Theorem | s.Refute | s.Use, place: Place, scope: Scope
) -> Callable[[], Result]:
    if isinstance(statement, s.Use):
        instance = Instance(statement, place, scope)
        for equation in instance.equations():
            scope.equations.declare(s.Name(equation.name, instance.name.place), "theorem", equation)
        return instance.result
    if isinstance(statement, s.Refute):
        question = Goal(statement, place, scope)
        scope.equations.declare(statement.name, "`refute`", question.equation)
        return question.refuted
    claim = TheoremClaim(statement, place, scope)
    scope.equations.declare(statement.name, "theorem", claim.equation)
    return claim.result


def _question(statement: s.Assertion | s.Evaluate | s.Identify, place: Place, text: str, scope: Scope) -> Run:
    from causaldiagrams.elaborate.assertions import assertion
    from causaldiagrams.elaborate.questions import identification, valuation

    if isinstance(statement, s.Assertion):
        judge = assertion(statement, place, text, scope)
        return lambda: [judge()]
    if isinstance(statement, s.Identify):
        identify = identification(*statement, scope)
        return lambda: [Output(place, text, identify())]
    value = valuation(*statement, scope)
    return lambda: [Output(place, text, value(None))]


def _about_models(
    statement: s.ModelDeclaration
    | s.ChangedModel
    | s.DataModel
    | s.InstrumentDeclaration
    | s.MorphismDeclaration,
    place: Place,
    scope: Scope,
) -> Run:
    from causaldiagrams.elaborate.modelling import declare

    sort, name, axioms = _KEYWORDS[type(statement)], statement.name, scope.axioms.fork()
    declared: DeclaredObject
    if isinstance(statement, s.InstrumentDeclaration):
        declared = declare.declare_instrument(statement)
    elif isinstance(statement, s.MorphismDeclaration):
        declared = declare.declare_morphism(statement, scope)
    else:
        declared = declare.declare_model(statement, scope)
        listed = [entry.names for entry in statement.entries if isinstance(entry, s.Parameters)]
        scope.declare_parameters(parameter.text for names in listed for parameter in names)
    scope.declare_object(name, sort, declared)
    return lambda: _check_declared(declared, sort, name.text, place, axioms)


def _axioms_about(model: Model, axioms: Ledger[Equation]) -> Iterator[tuple[str, Diagram, Diagram]]:
    """Those with no generator, or with one that the model gives a value."""
    from causaldiagrams.models.axioms import with_values

    names = {name for label in (None, *with_values(model)) for name in axioms.tagged(label)}
    yield from ((axiom.name, axiom.lhs, axiom.rhs) for axiom in axioms.in_order(names))


def _check_declared(
    declared: DeclaredObject, sort: str, name: str, place: Place, axioms: Ledger[Equation]
) -> Iterator[Result | Output]:
    """A morphism is a claim, and so is a model that interprets an axiom."""
    made, title, finding = declared.get(), f"{sort} {quote(name)}", None
    if sort == "morphism":
        finding = made.natural()
    elif sort == "model":
        from causaldiagrams.models.axioms import check_axioms

        if made.notes:
            yield Output(place, title, "\n".join(made.notes))
        finding = check_axioms(made, _axioms_about(made, axioms))
    if finding is not None:
        reasons = [] if finding.holds else [Remark(place, finding.reason)]
        yield Result(place, title, name, Verdict.of(finding.holds), bool(finding.holds), reasons)
