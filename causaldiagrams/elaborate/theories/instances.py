"""`theory` blocks, and `use`, which proves their hypotheses of an instance and so gains their theorems."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from causaldiagrams import kernel
from causaldiagrams.base.errors import Place
from causaldiagrams.base.names import quote
from causaldiagrams.diagram import Diagram, Generator
from causaldiagrams.diagram.shorthand import Named, written_as
from causaldiagrams.elaborate.declared import Deferred, Equation
from causaldiagrams.elaborate.proofs.premises import Premises
from causaldiagrams.elaborate.proofs.tactics import Attempt, Tactic
from causaldiagrams.elaborate.results import Remark, Result, Verdict
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.theories.instance_lets import instance_lets
from causaldiagrams.elaborate.theories.interpretation import Interpretation
from causaldiagrams.prover.conditionals import instantiate
from causaldiagrams.syntax import tree as s


class _Obligation(NamedTuple):
    what: str
    lhs: Diagram
    rhs: Diagram
    tactic: Tactic


class Instance:
    """The claim of a `use`."""

    def __init__(self, statement: s.Use, place: Place, scope: Scope) -> None:
        self.theory, self.place, self.scope = statement.theory, place, scope
        self.name = statement.alias or statement.theory
        interpretation = self._interpretation = Interpretation(statement, scope)
        self.block, self.substitution = interpretation.block, interpretation.substitution
        self.premises = Premises(scope)
        self.obligations: list[_Obligation] = []
        for label, what, lhs, rhs in interpretation.kinds():
            binding = interpretation.bindings.get(label.name) if isinstance(label, Generator) else None
            self._oblige(what, lhs, rhs, binding, is_kind=True)
        proofs = interpretation.listed(statement, s.DischargedAxiom, self.block.axioms, "axiom")
        for name, axiom in self.block.axioms.items():
            self._oblige(f"the axiom `{name}`", *interpretation.sides(axiom), proofs.get(name))
        needs = (need for _, lhs, rhs, tactic in self.obligations for need in tactic.needs(lhs, rhs))
        self._proofs = Deferred(self._prove, place, needs)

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

    @cached_property
    def _attempts(self) -> list[Attempt]:
        return [tactic.attempt(lhs, rhs) for _, lhs, rhs, tactic in self.obligations]

    def _prove(self) -> list[kernel.Theorem] | None:
        proofs = [attempt.theorem for attempt in self._attempts if attempt.theorem]
        return proofs if len(proofs) == len(self.obligations) else None

    def declare(self) -> None:
        """Give the scope the theory's equations and `let`s, each as `NAME.name`."""
        scope, place = self.scope, self.name.place
        for equation in self._equations():
            scope.equations.declare(s.Name(equation.name, place), Sort.THEOREM, equation)
        for name, term in instance_lets(self.block, self.substitution):
            if (full_name := f"{self.name.text}.{name}") not in scope.gained_lets.meanings:
                named = written_as(term, Named(full_name)) if isinstance(term, Diagram) else term
                scope.gained_lets.declare(s.Name(full_name, place), Sort.LET, named)

    def _equations(self) -> Iterator[Equation]:
        """The theory's axioms and theorems, of this instance."""
        for general in self.block.equations:
            name = f"{self.name.text}.{general.name}"
            sides = self._interpretation.sides(general)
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
            supports, postulates = self.premises.supports, self.premises.postulates
            instance = instantiate(name, theorem, self.substitution, proofs, supports, postulates)
            return self.premises.signature.accept(name, [instance], goal)
        except kernel.Rejected:  # it needs full support, a postulate or a mechanism that only the theory has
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
