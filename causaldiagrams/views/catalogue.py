"""What a file declares, inside its `theory` blocks too, and how `ctheory info` describes it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place, did_you_mean
from causaldiagrams.base.names import quote, unquote
from causaldiagrams.base.wording import counted
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.separators import independencies
from causaldiagrams.diagram import Diagram, Generator, Kind, show_type
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.elaborate.declared import Equation
from causaldiagrams.elaborate.premises import Premises
from causaldiagrams.elaborate.scope import Namespace, Scope
from causaldiagrams.elaborate.value_boxes import ValueDiagram
from causaldiagrams.kernel.theorems import Theorem

_MOST_BOXES_SHOWN = 30


class Entry(NamedTuple):
    name: str  # inside a theory `T`, `T.name`
    short_name: str
    sort: str
    meaning: Any
    place: Place
    scope: Scope


def catalogue(scope: Scope) -> list[Entry]:
    """Objects, then equations, terms and types: the order in which a name is looked for."""
    entries: list[Entry] = []
    blocks = [("", scope)]
    for prefix, inner in blocks:
        for names in _namespaces(inner):
            for name, (sort, place) in (names.declarations.own() if prefix else names.declarations).items():
                meaning = names.meanings[name]
                entries.append(Entry(prefix + name, name, sort, meaning, place, inner))
                if sort == "theory":
                    blocks.append((f"{prefix}{name}.", meaning.get().scope))
    return entries


def _namespaces(scope: Scope) -> list[Namespace[Any]]:
    return [scope.objects, scope.equations, scope.terms, scope.types]


def named(entries: list[Entry], name: str) -> list[Entry]:
    """The entries of that name or, failing that, of that name within one theory."""
    bare = unquote(name)
    found = [entry for entry in entries if entry.name == bare] or [e for e in entries if e.short_name == bare]
    if len(full_names := dict.fromkeys(entry.name for entry in found)) > 1:
        raise InputError(f"several theories declare `{bare}`", hint=f"say which: {', '.join(full_names)}")
    return found


def overview(scope: Scope) -> Iterator[str]:
    """A line for each declaration. A file that is one graph or network is described in full."""
    entries = [entry for entry in catalogue(scope) if entry.sort != "variable"]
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
    meaning, heading = entry.meaning, f"{entry.sort.strip('`')} {quote(entry.name)}"
    if isinstance(meaning, Generator):
        kind = f"{meaning.kind.name.lower()} " if meaning.kind is not Kind.FREE else ""
        return f"{kind}gen {quote(entry.name)} : {_arrow(meaning)}"
    if isinstance(meaning, Equation):
        return f"{heading} : {_show_equation(meaning, entry.scope)}"
    if isinstance(meaning, Diagram):
        return f"{heading} : {_arrow(meaning)}"
    if isinstance(meaning, Dag):
        edges = sum(map(len, meaning.parents.values())) - len(meaning.confounders)
        variables = len(meaning.variables) - len(meaning.confounders)
        return f"dag {quote(entry.name)} : {counted(variables, 'variable')}, {counted(edges, 'edge')}"
    if entry.sort == "type abbreviation":
        return f"type {quote(entry.name)} = {show_type(meaning)}"
    if entry.sort == "model" and meaning.dag and meaning.dag.name != entry.name:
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
        yield Premises(entry.scope).show_briefly(meaning, "= ")
    elif entry.sort == "variable":
        dags = entry.scope.dags(entry.short_name)
        yield from (f"  {quote(dag.name)}{_mechanism(dag, entry.short_name)}" for dag in dags)
    elif entry.sort == "theory":
        inside = [inner for inner in catalogue(entry.scope) if inner.scope is meaning.get().scope]
        yield from (f"  {headline(inner)}" for inner in sorted(inside, key=lambda inner: inner.place))
    elif entry.sort == "model":
        model = meaning.get()
        for wire in filter(str.isprintable, model.outcomes):
            yield f"  {quote(wire)} : {{{', '.join(model.outcomes[wire])}}}"
        yield from (f"  {note}" for note in model.notes)
        yield from _structure(meaning.dag) if meaning.brings_dag else ()


def _grounds(equation: Equation, entry: Entry) -> Iterator[str]:
    if entry.sort == "axiom":
        return
    if not (theorem := equation.theorem.get()):
        yield f"  {equation.result().verdict if equation.result else 'unproved'}"
        return
    yield (
        f"  proved, and rests on {counted(len(theorem.axioms), 'axiom')}:"
        if theorem.axioms
        else ("  proved by the laws alone: it rests on no axioms")
    )
    for axiom in theorem.axioms:
        yield f"    {quote(axiom.name)} : {_show_equation(axiom, entry.scope)}"


def _structure(dag: Dag) -> Iterator[str]:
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


def _arrow(term: Generator | Diagram) -> str:
    return f"{show_type(term.dom)} -> {show_type(term.cod)}"


def _show_equation(equation: Equation | Theorem, scope: Scope) -> str:
    sides = equation.lhs, equation.rhs
    if any(side.size[0] > _MOST_BOXES_SHOWN or side.size[1] > 20 * _MOST_BOXES_SHOWN for side in sides):
        return f"an equation between diagrams {_arrow(equation.lhs)}"
    return " = ".join(" ".join(Premises(scope).show(side.written).split()) for side in sides)
