"""`theory` blocks, and `use`, which proves their hypotheses of an instance and so gains their theorems."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from causaldiagrams import kernel
from causaldiagrams.base.errors import InputError, Place, did_you_mean
from causaldiagrams.base.names import quote
from causaldiagrams.causal.dag import Dag, confounder_name
from causaldiagrams.causal.named_diagrams import mechanism
from causaldiagrams.diagram import Diagram, Label, Type, show_type
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.elaborate.declared import Deferred, Equation
from causaldiagrams.elaborate.premises import Premises
from causaldiagrams.elaborate.results import Remark, Result, Verdict
from causaldiagrams.elaborate.scope import DependsOnError, Scope
from causaldiagrams.elaborate.tactics import Attempt, Tactic
from causaldiagrams.elaborate.terms import TermReader
from causaldiagrams.prover.conditionals import instantiate
from causaldiagrams.syntax import tree as s

B = TypeVar("B", s.TypeAbbreviation, s.BoundDag, s.BoundGenerator, s.DischargedAxiom)


class _Obligation(NamedTuple):
    what: str
    lhs: Diagram
    rhs: Diagram
    tactic: Tactic


def _parents(names: Type) -> str:
    return f"the parent{'s' * (len(names) > 1)} {', '.join(names)}" if names else "no parents"


class Instance:
    """The claim of a `use`."""

    def __init__(self, statement: s.Use, place: Place, scope: Scope) -> None:
        self.theory, self.place, self.scope = statement.theory, place, scope
        self.name = statement.alias or statement.theory
        self.block = scope.theory(statement.theory)
        if self.block.is_broken:
            raise DependsOnError(f"`{self.theory.text}` has an error", place)
        self.premises = Premises(scope)
        self.obligations: list[_Obligation] = []
        self._applied_to: dict[Hashable, Diagram] = {}
        types = self._listed(statement, s.TypeAbbreviation, self.block.types, "type")
        dags = self._listed(statement, s.BoundDag, [dag.name for dag in self.block.dags], "DAG")
        self.substitution = kernel.Substitution(self._types(types, dags), {})
        generators = self._listed(statement, s.BoundGenerator, self.block.generators, "generator")
        terms = dict([*self._terms(generators), *self._mechanisms(dags)])
        self.substitution = self.substitution._replace(generators=terms)
        proofs = self._listed(statement, s.DischargedAxiom, self.block.axioms, "axiom")
        for name, axiom in self.block.axioms.items():
            self._oblige(f"the axiom `{name}`", *self._sides(axiom), proofs.get(name))
        needs = (need for _, lhs, rhs, tactic in self.obligations for need in tactic.needs(lhs, rhs))
        self._proofs = Deferred(self._prove, place, needs)

    def _listed(self, statement: s.Use, sort: type[B], known: Collection[str], noun: str) -> dict[str, B]:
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
            binding = listed.get(name)
            if not binding and name not in self.scope.terms.meanings:
                raise self._unlisted(f"a generator `{name}`", f"let {quote(name)} = ...")
            written = binding.term if binding else s.Name(name, self.theory.place)
            yield (
                label,
                self._bound(label, TermReader(self.scope).diagram(written, self._type_of(label)), binding),
            )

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
                yield label, self._bound(label, mechanism(here, variable[0], parents), None)

    def _other_shape(
        self, dag: Dag, listed: dict[str, s.BoundDag], cause: str, hint: str | None = None
    ) -> InputError:
        name = listed[dag.name].dag if dag.name in listed else s.Name(dag.name, self.theory.place)
        message = f"`{name.text}` cannot stand for the DAG `{dag.name}` of `{self.theory.text}`: {cause}"
        return InputError(message, name.place, hint)

    def _type_of(self, label: Label) -> tuple[Type, Type]:
        return self.substitution.wires(label.dom), self.substitution.wires(label.cod)

    def _bound(self, label: Label, term: Diagram, binding: s.BoundGenerator | None) -> Diagram:
        dom, cod = self._type_of(label)
        if (term.dom, term.cod) != (dom, cod):
            raise InputError(
                f"`{show_label(label)}` would need the type `{show_type(dom)} -> {show_type(cod)}`"
            )
        for law, sides in zip(
            ("stochastic", "deterministic"), kernel.kind_laws(label.kind, term), strict=False
        ):
            self._oblige(f"that `{show_label(label)}` is {law}", *sides, binding, is_kind=True)
        return term

    def _unlisted(self, what: str, line: str) -> InputError:
        message = f"`{self.theory.text}` has {what}, and there is none of that name here"
        return InputError(message, self.theory.place, f"list it: `{line}`")

    def _oblige(
        self,
        what: str,
        lhs: Diagram,
        rhs: Diagram,
        binding: s.BoundGenerator | s.DischargedAxiom | None,
        is_kind: bool = False,
    ) -> None:
        # One `by` serves both laws of a deterministic generator, of which one may need nothing.
        by = binding.tactic if binding and not (is_kind and lhs == rhs) else None
        tactic = Tactic(by, binding.name.place if binding else self.place, self.scope, self.premises)
        self.obligations.append(_Obligation(what, lhs, rhs, tactic))

    def _sides(self, equation: Equation) -> tuple[Diagram, Diagram]:
        return self._applied(equation.lhs), self._applied(equation.rhs)

    def _applied(self, side: Diagram) -> Diagram:
        """Sides of one shape share their instance, and so its normal form."""
        shape = side.dom, side.boxes, side.box_inputs, side.outputs
        if shape not in self._applied_to:
            self._applied_to[shape] = self.substitution.apply(side)
        return self._applied_to[shape]

    @cached_property
    def _attempts(self) -> list[Attempt]:
        return [tactic.attempt(lhs, rhs) for _, lhs, rhs, tactic in self.obligations]

    def _prove(self) -> list[kernel.Theorem] | None:
        proofs = [attempt.theorem for attempt in self._attempts if attempt.theorem]
        return proofs if len(proofs) == len(self.obligations) else None

    def equations(self) -> Iterator[Equation]:
        """The theory's axioms and theorems, of this instance."""
        for general in self.block.equations:
            name = f"{self.name.text}.{general.name}"
            sides = self._sides(general)
            theorem = Deferred(
                partial(self._instantiate, name, general, sides), self.place, [general.theorem, self._proofs]
            )
            yield Equation(name, *sides, theorem)

    def _instantiate(
        self, name: str, general: Equation, goal: tuple[Diagram, Diagram]
    ) -> kernel.Theorem | None:
        theorem, proofs = general.theorem.get(), self._proofs.get()
        if not theorem or proofs is None:
            return None
        try:
            instance = instantiate(name, theorem, self.substitution, proofs, self.premises.supports)
            return self.premises.signature.accept(name, [instance], goal)
        except kernel.Rejected:  # it needs full support, or a mechanism, that only the theory has
            return None

    def result(self) -> Result:
        holds = self._proofs.get() is not None
        verdict, countermodel, reasons = Verdict.HOLDS if holds else Verdict.UNDECIDED, "", []
        for (what, lhs, rhs, tactic), attempt in zip(self.obligations, self._attempts, strict=True):
            if not attempt.theorem:
                reasons.append(tactic.explain(attempt.step, f"{what} is not proved here"))
                if verdict is not Verdict.FAILS and (refutation := self.premises.refutation(lhs, rhs)):
                    verdict, countermodel = Verdict.FAILS, refutation.countermodel
                    reasons.append(Remark(self.place, refutation.reason))
        warnings = [warning for attempt in self._attempts for warning in attempt.warnings]
        statement = f"use {quote(self.theory.text)} as {quote(self.name.text)}"
        return Result(self.place, statement, self.name.text, verdict, holds, reasons, warnings, countermodel)
