"""`model`, `instrument` and `morphism`: each declares its name at once, and is built and checked later."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from causaldiagrams.base.errors import Place
from causaldiagrams.base.ledger import Ledger
from causaldiagrams.base.names import quote
from causaldiagrams.elaborate.declared import Declared, Equation
from causaldiagrams.elaborate.modelling import declare
from causaldiagrams.elaborate.modelling.entries import single_type
from causaldiagrams.elaborate.results import Output, Remark, Result, Run, Verdict
from causaldiagrams.elaborate.scope import Scope, require_distinct
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.instruments.instrument import Instrument
    from causaldiagrams.models.finding import Finding
    from causaldiagrams.models.model import Model
    from causaldiagrams.models.morphism import Morphism


def read_model(
    statement: s.ModelDeclaration | s.ChangedModel | s.DataModel, place: Place, scope: Scope
) -> Run:
    model, axioms = declare.declare_model(statement, scope), scope.axioms.fork()
    listed = [entry.names for entry in statement.entries if isinstance(entry, s.Parameters)]
    scope.declare_parameters(parameter.text for names in listed for parameter in names)
    scope.declare_object(statement.name, Sort.MODEL, model)
    return lambda: _check_model(model.get(), statement.name.text, place, axioms)


def read_instrument(statement: s.InstrumentDeclaration, scope: Scope) -> Run:
    def make() -> Instrument:
        from causaldiagrams.elaborate.modelling import probes

        return probes.instrument(statement)

    instrument = Declared(make, statement.name.place)
    scope.declare_object(statement.name, Sort.INSTRUMENT, instrument)

    def build() -> list[Result]:
        instrument.get()  # it claims nothing, but its errors are reported
        return []

    return build


def read_morphism(statement: s.MorphismDeclaration, place: Place, scope: Scope) -> Run:
    """A morphism claims that its squares commute."""
    source, target = scope.model(statement.source), scope.model(statement.target)
    mapped = [(s.Name(single_type(n, scope), n.place), rows) for names, rows in statement.maps for n in names]
    require_distinct([name for name, _ in mapped], "a type to map")

    def make() -> Morphism:
        from causaldiagrams.elaborate.modelling import morphisms

        return morphisms.morphism(statement, source.get(), target.get(), mapped)

    morphism = Declared(make, statement.name.place, needs=[source, target])
    scope.declare_object(statement.name, Sort.MORPHISM, morphism)
    return lambda: [_result(morphism.get().natural(), Sort.MORPHISM, statement.name.text, place)]


def _check_model(
    model: Model, name: str, place: Place, axioms: Ledger[Equation]
) -> Iterator[Result | Output]:
    """A model claims to satisfy each axiom in force whose generators it gives values."""
    from causaldiagrams.models.axioms import check_axioms, with_values

    if model.notes:
        yield Output(place, f"model {quote(name)}", "\n".join(model.notes))
    relevant = {axiom for label in (None, *with_values(model)) for axiom in axioms.tagged(label)}
    listed = axioms.in_order(relevant)
    finding = check_axioms(
        model,
        [(axiom.name, axiom.lhs, axiom.rhs) for axiom in listed if axiom.support is None],
        [(axiom.name, axiom.support) for axiom in listed if axiom.support is not None],
    )
    if finding is not None:
        yield _result(finding, Sort.MODEL, name, place)


def _result(finding: Finding, sort: Sort, name: str, place: Place) -> Result:
    reasons = [] if finding else [Remark(place, finding.reason)]
    return Result(place, f"{sort} {quote(name)}", name, Verdict.of(finding.holds), bool(finding), reasons)
