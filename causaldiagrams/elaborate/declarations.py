"""The statements that only give names a meaning: `type`, `gen`, `dag`, `let` and `axiom`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from causaldiagrams import kernel
from causaldiagrams.base.errors import InputError, placed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.causal.query_diagrams import positivity
from causaldiagrams.diagram import Generator, show_type
from causaldiagrams.elaborate.declared import Declared, Deferred, Equation
from causaldiagrams.elaborate.scope import Definition, Scope, require_distinct
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.subterms import subterms, type_names
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.models.model import Model


def declare_types(statement: s.Types, scope: Scope) -> None:
    for name in statement.names:
        scope.types.declare(name, Sort.TYPE, (name.text,))


def declare_abbreviation(statement: s.TypeAbbreviation, scope: Scope) -> None:
    scope.types.declare(statement.name, Sort.ABBREVIATION, scope.wires(statement.wires))


def declare_generators(statement: s.Generators, scope: Scope) -> None:
    dom, cod = scope.wires(statement.dom), scope.wires(statement.cod)
    for name in statement.names:
        generator = Generator(name.text, dom, cod, statement.kind)
        scope.terms.declare(name, Sort.GENERATOR, generator)
        scope.signature.declare([generator])


def declare_let(statement: s.Let, scope: Scope) -> None:
    reader = TermReader(scope, with_values=True)
    meaning = _definition(statement, reader) if statement.parameters else reader.let(statement)
    scope.terms.declare(statement.name, Sort.LET, meaning)


def _definition(statement: s.Let, reader: TermReader) -> Definition:
    """Its types can be checked only at a use, but its names are checked here."""
    require_distinct(statement.parameters, "a parameter")
    scope, parameters = reader.scope, dict.fromkeys(name.text for name in statement.parameters)
    scope.wires([name for name in type_names(statement.term) if name.text not in parameters])
    for term in subterms(statement.term):
        if not isinstance(term, s.Name) or term.text in parameters or term.text in scope.parameters:
            continue
        if scope.term(term.text) is None:
            raise reader.unknown(term)
    return Definition(tuple(parameters), statement.term, scope.copy())


def declare_dag(statement: s.DagDeclaration, scope: Scope) -> None:
    parents: dict[str, list[str]] = {variable.text: [] for variable in statement.variables}
    for parent, child in dict.fromkeys(statement.edges):
        parents[child].append(parent)
    with placed(statement.name.place):
        dag = Dag(
            statement.name.text,
            parents,
            statement.latent,
            statement.confounded,
            statement.kind,
            statement.deterministic,
            statement.selected,
        )
    confounders = [s.Name(name, statement.name.place) for name in dag.confounders]
    declare_variables([*statement.variables, *confounders], scope)
    scope.declare_object(statement.name, Sort.DAG, dag)


def declare_made(found: Dag | Model, name: s.Name, scope: Scope) -> None:
    """A DAG or a model that comes from another program's file, or from Python."""
    dag = found if isinstance(found, Dag) else found.dag
    declare_variables([s.Name(variable, name.place) for variable in (dag or found).variables], scope)
    if isinstance(found, Dag):
        scope.declare_object(name, Sort.DAG, found)
    else:
        scope.declare_object(name, Sort.MODEL, Declared(lambda: found, name.place, dag, brings_dag=True))


def declare_variables(variables: s.Names, scope: Scope) -> None:
    """Each variable has a type of its name, which it shares with any earlier one."""
    for variable in variables:
        wires = scope.types.meanings.get(variable.text)
        if wires is None:
            scope.types.declare(variable, Sort.VARIABLE, (variable.text,))
        elif wires != (variable.text,):
            message = f"`{variable.text}` abbreviates `{show_type(wires)}`, so it cannot be a variable"
            raise InputError(message, variable.place)


def declare_axiom(statement: s.Axiom, scope: Scope) -> None:
    name = statement.name
    lhs, rhs = equation_reader(statement.dag, scope).equal_sides([statement.lhs, statement.rhs])
    axiom = Equation(name.text, lhs, rhs, Deferred(lambda: kernel.assume(name.text, lhs, rhs), name.place))
    scope.equations.declare(name, Sort.AXIOM, axiom)
    scope.assume([axiom])


def declare_support(statement: s.FullAxiom | s.PositiveAxiom, scope: Scope) -> None:
    name = statement.name
    support: kernel.Support
    if isinstance(statement, s.FullAxiom):
        term = equation_reader(statement.dag, scope).diagram(statement.term)
        support = kernel.ExactDiagram.of(term.normal)
    else:
        dag = scope.dag(statement.dag)
        with placed(statement.dag.place):
            term, support = conditional(dag, dag.observed), positivity(dag)
    axiom = Equation(name.text, term, term, Deferred(lambda: None, name.place), support=support)
    scope.equations.declare(name, Sort.AXIOM, axiom)
    scope.assume([axiom])


def equation_reader(dag: s.Name | None, scope: Scope) -> TermReader:
    return TermReader(scope, scope.dag(dag) if dag else None)
