"""What each type, generator and DAG of a theory stands for in one instance of it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from typing import TypeVar

from causaldiagrams import kernel
from causaldiagrams.base.errors import DependsOnError, InputError, did_you_mean
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import plural
from causaldiagrams.causal.dag import Dag, confounder_name
from causaldiagrams.causal.named_diagrams import mechanism
from causaldiagrams.diagram import Diagram, Label, Type, show_type
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.elaborate.declared import Equation
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.syntax import tree as s

B = TypeVar("B", s.TypeAbbreviation, s.BoundDag, s.BoundGenerator, s.DischargedAxiom)


def _parents(names: Type) -> str:
    return f"the {plural(len(names), 'parent')} {', '.join(names)}" if names else "no parents"


class Interpretation:
    """The lines of a `use`, as a substitution. What they do not list stands for its namesake in `scope`.

    The types, generators and DAGs that are `unbound` stand for nothing. `dag` is for the brackets in terms.
    """

    def __init__(
        self, statement: s.Use, scope: Scope, unbound: Collection[object] = (), dag: Dag | None = None
    ) -> None:
        self.theory, self.scope, self._unbound = statement.theory, scope, unbound
        self.block = scope.theory(statement.theory)
        if self.block.is_broken:
            raise DependsOnError(f"`{self.theory.text}` has an error", self.theory.place)
        self._reader = TermReader(scope, dag)
        self._applied_to: dict[Hashable, Diagram] = {}
        types = self.listed(statement, s.TypeAbbreviation, self.block.types, "type")
        dags = self.listed(statement, s.BoundDag, [dag.name for dag in self.block.dags], "DAG")
        self.substitution = kernel.Substitution(self._types(types, dags), {})
        self.bindings = self.listed(statement, s.BoundGenerator, self.block.generators, "generator")
        terms = dict([*self._terms(self.bindings), *self._mechanisms(dags)])
        self.substitution = self.substitution._replace(generators=terms)

    def listed(self, statement: s.Use, sort: type[B], known: Collection[str], noun: str) -> dict[str, B]:
        listed: dict[str, B] = {}
        for binding in statement.bindings:
            if isinstance(binding, sort):
                name = binding.name
                if name.text not in known:
                    message = f"`{self.theory.text}` has no {noun} `{name.text}` of its own"
                    raise InputError(message, name.place, did_you_mean(name.text, known))
                if listed.setdefault(name.text, binding) is not binding:
                    raise InputError(f"`{name.text}` is listed twice", name.place)
        return listed

    def _types(self, listed: dict[str, s.TypeAbbreviation], dags: dict[str, s.BoundDag]) -> dict[str, Type]:
        """The latent variable of `A <-> B` follows `A` and `B`."""
        confounders = {name: (dag, ends) for dag in self.block.dags for name, ends in dag.confounders.items()}
        types: dict[str, Type] = {}
        for name in self.block.types:
            if name in self._unbound:
                continue
            if name in confounders and name not in listed:
                dag, ends = confounders[name]
                here = self._dag(dag, dags)
                first, second = (" * ".join(types.get(end, (end,))) for end in ends)
                either = confounder_name(first, second), confounder_name(second, first)
                if found := next((each for each in either if each in here.parents), None):
                    types[name] = (found,)
                    continue
                raise self._other_shape(dag, dags, f"it lacks `{first} <-> {second}`")
            types[name] = self._type(name, listed)
        return types

    def _type(self, name: str, listed: dict[str, s.TypeAbbreviation]) -> Type:
        if name in listed:
            return self.scope.wires(listed[name].wires)
        if name not in self.scope.types.meanings:
            raise self._unlisted(f"a type `{name}`", f"type {quote(name)} = ...")
        return self.scope.types.meanings[name]

    def _terms(self, listed: dict[str, s.BoundGenerator]) -> Iterator[tuple[Label, Diagram]]:
        for name, label in self.block.generators.items():
            if label in self._unbound:
                continue
            binding = listed.get(name)
            if not binding and self.scope.term(name) is None:
                raise self._unlisted(f"a generator `{name}`", f"let {quote(name)} = ...")
            written = binding.term if binding else s.Name(name, self.theory.place)
            yield label, self._reader.diagram(written, self._type_of(label))

    def _dag(self, dag: Dag, listed: dict[str, s.BoundDag]) -> Dag:
        if dag.name in listed:
            return self.scope.dag(listed[dag.name].dag)
        here = self.scope.objects.meanings.get(dag.name)
        if not isinstance(here, Dag):
            raise self._unlisted(f"a DAG `{dag.name}`", f"dag {quote(dag.name)} = ...")
        return here

    def _mechanisms(self, listed: dict[str, s.BoundDag]) -> Iterator[tuple[Label, Diagram]]:
        """A variable stands for the one that its type stands for, which must have the matching parents."""
        for dag in self.block.dags:
            if dag in self._unbound:
                continue
            here = self._dag(dag, listed)
            for label in map(dag.mechanism, dag.variables):
                parents, variable = self._type_of(label)
                if len(variable) != 1 or variable[0] not in here.parents:
                    is_own = label.name in self.substitution.types
                    hint = f"say which variable stands for it: `type {quote(label.name)} = ...`"
                    cause = f"it has no variable `{show_type(variable)}`"
                    raise self._other_shape(dag, listed, cause, hint if is_own else None)
                if sorted(parents) != sorted(actual := here.parents[variable[0]]):
                    cause = f"`{variable[0]}` has {_parents(actual)}, and would need {_parents(parents)}"
                    raise self._other_shape(dag, listed, cause)
                yield label, mechanism(here, variable[0], parents)

    def _other_shape(
        self, dag: Dag, listed: dict[str, s.BoundDag], cause: str, hint: str | None = None
    ) -> InputError:
        name = listed[dag.name].dag if dag.name in listed else s.Name(dag.name, self.theory.place)
        message = f"`{name.text}` cannot stand for the DAG `{dag.name}` of `{self.theory.text}`: {cause}"
        return InputError(message, name.place, hint)

    def _type_of(self, label: Label) -> tuple[Type, Type]:
        return self.substitution.wires(label.dom), self.substitution.wires(label.cod)

    def _unlisted(self, what: str, line: str) -> InputError:
        message = f"`{self.theory.text}` has {what}, and there is none of that name here"
        return InputError(message, self.theory.place, f"list it: `{line}`")

    def kinds(self) -> Iterator[tuple[Label, str, Diagram, Diagram]]:
        """Each law that a term must obey to stand for its generator, in words and as an equation."""
        for label, term in self.substitution.generators.items():
            laws = kernel.kind_laws(label.kind, term)  # none, the first of these, or both
            for law, (lhs, rhs) in zip(("stochastic", "deterministic"), laws, strict=False):
                yield label, f"that `{show_label(label)}` is {law}", lhs, rhs

    def sides(self, equation: Equation) -> tuple[Diagram, Diagram]:
        return self._applied(equation.lhs), self._applied(equation.rhs)

    def _applied(self, side: Diagram) -> Diagram:
        """Sides of one shape share their instance, and so its normal form."""
        shape = side.dom, side.boxes, side.box_inputs, side.outputs
        if shape not in self._applied_to:
            self._applied_to[shape] = self.substitution.apply(side)
        return self._applied_to[shape]
