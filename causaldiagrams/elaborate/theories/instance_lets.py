"""The `let`s of a theory, as an instance of it gains them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from causaldiagrams.base.errors import NOWHERE, InputError
from causaldiagrams.diagram import Diagram, Generator, conditionals_in
from causaldiagrams.elaborate.scope import Definition, NamedTerm, Scope, TheoryBlock
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.conditional_terms import without_values
from causaldiagrams.elaborate.terms.subterms import subterms, type_names
from causaldiagrams.elaborate.terms.value_boxes import ValueDiagram
from causaldiagrams.kernel import Rejected, Substitution
from causaldiagrams.prover.conditionals import holds_no_free_box
from causaldiagrams.syntax import tree as s


def instance_lets(block: TheoryBlock, substitution: Substitution) -> Iterator[tuple[str, NamedTerm]]:
    """One that has no meaning outside the theory, such as a value in one of its models, is left out."""
    inner, instances = block.scope, dict[str, NamedTerm]()
    own = {**inner.gained_lets.meanings.own(), **inner.terms.meanings.own()}
    if all(isinstance(term, Generator) for term in own.values()):
        return
    declared = {**inner.gained_lets.declarations.own(), **inner.terms.declarations.own()}
    for name in sorted(own, key=lambda name: declared[name].place.line):
        with suppress(InputError, Rejected):
            term = own[name]
            if isinstance(term, Definition):
                instances[name] = _definition(
                    term, block, substitution, own.keys() - instances.keys(), instances
                )
            else:
                instances[name] = _instance(_formal(term, inner), substitution)
            if not isinstance(term, Generator):
                yield name, instances[name]


def _instance(general: Diagram, substitution: Substitution) -> Diagram:
    instance = substitution.apply(general)
    if conditionals_in(general.boxes) and not all(map(holds_no_free_box, conditionals_in(instance.boxes))):
        raise Rejected("a conditional holds a free box")
    return instance


def _formal(term: Generator | Diagram, scope: Scope) -> Diagram:
    if not isinstance(term, ValueDiagram):
        return Diagram.of(term) if isinstance(term, Generator) else term
    if (formal := without_values(term, NOWHERE, scope, None)) is None:
        raise Rejected("it has a value only in a model")
    return formal


def _definition(
    general: Definition,
    block: TheoryBlock,
    substitution: Substitution,
    lacking: set[str],
    instances: dict[str, NamedTerm],
) -> Definition:
    """The same body, in a scope where each name that it uses stands for its instance."""
    scope = Scope()
    scope.objects, scope.parameters = general.scope.objects, general.scope.parameters
    for name in {name.text: name for name in type_names(general.body)}.values():
        if name.text in general.scope.types.meanings:  # and is no parameter
            scope.types.declare(name, Sort.ABBREVIATION, substitution.wires(general.scope.types[name]))
    for term in subterms(general.body):
        if block.dags and isinstance(term, s.Bracket | s.Comb | s.QueryTerm):
            raise Rejected("it may name a mechanism of the theory")
        if isinstance(term, s.Name) and term.text not in general.parameters and scope.term(term.text) is None:
            if term.text in lacking:
                raise Rejected("it needs a `let` that has no instance")
            if (meaning := instances.get(term.text) or general.scope.term(term.text)) is not None:
                scope.terms.declare(term, Sort.LET, meaning)
    return general._replace(scope=scope)
