"""How `ctheory info` and an editor's hover describe a declaration."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import counted
from causaldiagrams.causal.criteria.separators import independencies
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram, Generator, Kind, dag_of, show_arrow, show_type
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.elaborate.declared import Declared, Equation
from causaldiagrams.elaborate.proofs.premises import Premises
from causaldiagrams.elaborate.results import Verdict
from causaldiagrams.elaborate.scope import Definition, Scope
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.value_boxes import ValueDiagram
from causaldiagrams.kernel import Positivity, Postulate, Theorem
from causaldiagrams.prover.conditionals import CONDITIONALS, grounds_of
from causaldiagrams.views.catalogue import Entry, catalogue, named

_MOST_BOXES_SHOWN = 30


def overview(scope: Scope) -> Iterator[str]:
    """A line for each declaration. A file that is one graph or network is described in full."""
    entries = [entry for entry in catalogue(scope) if entry.sort is not Sort.VARIABLE]
    if len(entries) == 1:
        yield from _in_full(entries[0])
    else:
        yield from map(headline, sorted(entries, key=lambda entry: entry.place))


def describe(scope: Scope, name: str) -> Iterator[str]:
    entries = catalogue(scope)
    if not (found := named(entries, name)):
        hint = did_you_mean(name, [entry.name for entry in entries])
        raise InputError(f"nothing is declared as `{name}`", hint=hint)
    for entry in found:
        yield from _in_full(entry)


def headline(entry: Entry) -> str:
    meaning, heading = entry.meaning, entry.heading
    if isinstance(meaning, Generator):
        kind = f"{meaning.kind.name.lower()} " if meaning.kind is not Kind.FREE else ""
        return f"{kind}gen {quote(entry.name)} : {show_arrow(meaning.dom, meaning.cod)}"
    if isinstance(meaning, Equation):
        return f"{heading} : {_show_equation(meaning, entry.scope)}"
    if isinstance(meaning, Diagram):
        return f"{heading} : {show_arrow(meaning.dom, meaning.cod)}"
    if isinstance(meaning, Definition):
        return heading + meaning.listed_parameters
    if isinstance(meaning, Dag):
        edges = sum(map(len, meaning.parents.values())) - len(meaning.confounders)
        variables = len(meaning.variables) - len(meaning.confounders)
        return f"dag {quote(entry.name)} : {counted(variables, 'variable')}, {counted(edges, 'edge')}"
    if entry.sort is Sort.ABBREVIATION:
        return f"type {quote(entry.name)} = {show_type(entry.scope.types[entry.reference])}"
    if isinstance(meaning, Declared) and meaning.dag and meaning.dag.name != entry.name:
        return f"{heading} of {quote(meaning.dag.name)}"
    return heading


def _in_full(entry: Entry) -> Iterator[str]:
    yield headline(entry)
    meaning = entry.meaning
    if isinstance(meaning, Equation):
        yield from _grounds(meaning, entry)
    elif isinstance(meaning, Dag):
        yield from _structure(meaning)
    elif isinstance(meaning, Diagram) and not isinstance(meaning, ValueDiagram):
        yield Premises(entry.scope).show_briefly(meaning, "= ", with_lets=False)
    elif entry.sort is Sort.VARIABLE:
        dags = entry.scope.dags(entry.short_name)
        yield from (f"  {quote(dag.name)}{_mechanism(dag, entry.short_name)}" for dag in dags)
    elif entry.sort is Sort.THEORY:
        block = entry.scope.theory(entry.reference)
        inside = [inner for inner in catalogue(entry.scope) if inner.scope is block.scope]
        yield from (f"  {headline(inner)}" for inner in sorted(inside, key=lambda inner: inner.place))
    elif entry.sort is Sort.MODEL:
        declared = entry.scope.model(entry.reference)
        model = declared.get()
        for wire in filter(str.isprintable, model.outcomes):
            yield f"  {quote(wire)} : {{{', '.join(model.outcomes[wire])}}}"
        yield from (f"  {note}" for note in model.notes)
        yield from _structure(declared.dag) if declared.dag and declared.brings_dag else ()


def _grounds(equation: Equation, entry: Entry) -> Iterator[str]:
    """A theorem's verdict, and the axioms that its proof uses."""
    if entry.sort in (Sort.AXIOM, Sort.POSTULATE):
        return
    if not (theorem := equation.theorem.get()):
        yield f"  {equation.result().verdict if equation.result else Verdict.UNPROVED}"
        return
    grounds = grounds_of(theorem)
    yield (
        f"  proved, and rests on {counted(len(grounds), 'axiom')}:"
        if grounds
        else ("  proved by the laws alone: it rests on no axioms")
    )
    assumed = {each.name: each for each in theorem.assumptions}
    for name, each in assumed.items():
        is_postulate = isinstance(each, Postulate)
        in_force = entry.scope.postulates if is_postulate else entry.scope.axioms
        stated = each if isinstance(each, Theorem) else in_force[name]
        yield f"    {'postulate ' * is_postulate}{quote(name)} : {_show_equation(stated, entry.scope)}"
    if len(grounds) > len(assumed):
        yield f"    {CONDITIONALS} : every stochastic diagram has them"


def _structure(dag: Dag) -> Iterator[str]:
    """A DAG's mechanisms, and the independencies that it implies."""
    for variable in dag.variables:
        mark = "  latent" * (variable in dag.latent) + "  selected" * (variable in dag.selected)
        yield f"  {_mechanism(dag, variable)}{mark}"
    implied = independencies(dag)
    listed = [f"  {independence}" for independence in islice(implied, limits.LISTED_INDEPENDENCIES)]
    yield "testable independencies:" if listed else "no testable independencies"
    yield from listed
    if next(implied, None):
        yield f"  ... and more than the {limits.LISTED_INDEPENDENCIES:,} that are listed"


def _mechanism(dag: Dag, variable: str) -> str:
    return show_label(dag.mechanism(variable), dag.name)


def _show_equation(equation: Equation | Theorem, scope: Scope) -> str:
    sides = equation.lhs, equation.rhs
    support = None if isinstance(equation, Theorem) else equation.support
    if isinstance(support, Positivity):
        return f"positive({quote(dag_of(min(support.mechanisms)))})" if support.mechanisms else "positive"
    if any(side.size[0] > _MOST_BOXES_SHOWN or side.size[1] > 20 * _MOST_BOXES_SHOWN for side in sides):
        return f"an equation between diagrams {show_arrow(equation.lhs.dom, equation.lhs.cod)}"
    lhs, rhs = (" ".join(Premises(scope, lines=sides).show(side.written).split()) for side in sides)
    return f"{lhs} = {rhs}" if support is None else f"full({lhs})"
