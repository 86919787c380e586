"""The claims `theorem` and `refute`: each tries its steps, and looks for a countermodel if they fail."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

from causaldiagrams import kernel
from causaldiagrams.base.errors import Place
from causaldiagrams.base.names import quote
from causaldiagrams.diagram import conditionals_in
from causaldiagrams.elaborate.declarations import equation_reader
from causaldiagrams.elaborate.declared import Deferred, Equation
from causaldiagrams.elaborate.proofs.premises import Premises, Refutation
from causaldiagrams.elaborate.proofs.tactics import Attempt, Tactic
from causaldiagrams.elaborate.results import Remark, Result, Step, Verdict
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.syntax import tree as s


class TheoremClaim:
    """A chain of steps. Nothing is tried until the theorem is cited or its result is wanted."""

    def __init__(self, statement: s.Theorem, place: Place, scope: Scope) -> None:
        self.name, self.place = statement.name.text, place
        reader = equation_reader(statement.dag, scope)
        source = reader.source_of(statement.first)
        written = [statement.first, *(step.term for step in statement.steps)]
        diagrams = reader.equal_sides([term for term in written if term is not None])
        self.premises = Premises(scope, reader.dag, source, diagrams)
        in_turn = iter(diagrams)
        self.terms = [None if term is None else next(in_turn) for term in written]
        self.tactics = [Tactic(step.tactic, step.place, scope, self.premises) for step in statement.steps]
        self.links = list(zip(self.tactics, self.terms, self.terms[1:], strict=False))
        needs = (need for tactic, source, target in self.links for need in tactic.needs(source, target))
        self.equation = Equation(
            self.name, diagrams[0], diagrams[-1], Deferred(self._prove, place, needs), self.result
        )

    @cached_property
    def _attempts(self) -> list[tuple[Tactic, Attempt]]:
        """A step that follows a hole has nothing to start from, and is left out."""
        return [(tactic, tactic.attempt(source, target)) for tactic, source, target in self.links if source]

    def _prove(self) -> kernel.Theorem | None:
        proved = [attempt.theorem for _, attempt in self._attempts if attempt.theorem]
        if len(proved) < len(self.tactics):
            return None
        return self.premises.signature.accept(self.name, proved, (self.equation.lhs, self.equation.rhs))

    def result(self) -> Result:
        theorem = self.equation.theorem.get()
        result = Result(
            self.place,
            f"theorem {quote(self.name)}",
            self.name,
            Verdict.PROVED if theorem else Verdict.UNPROVED,
            ok=bool(theorem),
            reasons=[tactic.explain(tried.step) for tactic, tried in self._attempts if not tried.theorem],
            warnings=[warning for _, tried in self._attempts for warning in tried.warnings],
            steps=[tried.step for _, tried in self._attempts],
            theorem=theorem,
        )
        return result if theorem else self._with_countermodel(result)

    def _with_countermodel(self, result: Result) -> Result:
        lhs, rhs = self.equation.lhs, self.equation.rhs
        tactic, step = next((tactic, tried.step) for tactic, tried in self._attempts if not tried.theorem)
        hint = cache(lambda: tactic.suggestion(step))
        if self.terms[-1] is not None:
            is_only_gap = sum(bool(tried.theorem) for _, tried in self._attempts) == len(self.tactics) - 1
            if refutation := self.premises.refutation(lhs, rhs, proof=lambda: is_only_gap and hint()):
                return _with(result._replace(verdict=Verdict.REFUTED), refutation)
        if step.target is not None and (
            refutation := self.premises.refutation(step.source, step.target, proof=hint)
        ):
            return _with(result, refutation, f"the step on line {step.place.line} is false, for ")
        return result._replace(reasons=[*result.reasons, Remark(self.place, hint())]) if hint() else result


class Goal:
    """An equation with no proof given: the claim of a `refute`, or the goal of `ctheory prove`."""

    def __init__(self, statement: s.Refute, place: Place, scope: Scope) -> None:
        self.name, self.place = statement.name.text, place
        reader = equation_reader(statement.dag, scope)
        self.lhs, self.rhs = reader.equal_sides([statement.lhs, statement.rhs])
        self.premises = Premises(scope, reader.dag, lines=(self.lhs, self.rhs))
        self.equation = Equation(self.name, self.lhs, self.rhs, Deferred(lambda: None, place), self.refuted)
        self._heading = f"theorem {quote(self.name)}" + (
            f" in {quote(statement.dag.text)}" if statement.dag else ""
        )
        self._search = Tactic(s.Tactic("auto", (), place, place), place, scope, self.premises)

    def refuted(self) -> Result:
        result = self._refutation()
        result = self._proof() if result is None else result
        return result._replace(statement=f"refute {quote(self.name)}", ok=result.verdict is Verdict.REFUTED)

    def proved(self) -> Result:
        result = self._proof()
        refutation = None if result.ok else self._refutation()
        return result if refutation is None else refutation

    def _refutation(self) -> Result | None:
        # The countermodel is what the user asked for, so it is worth more work. But with no axioms and no
        # conditionals the normal forms settle the claim, and a model only illustrates that.
        only_illustrates = not self.premises.axioms and not conditionals_in(
            [*self.lhs.boxes, *self.rhs.boxes]
        )
        effort = 1 if only_illustrates else 20
        refutation = self.premises.refutation(
            self.lhs, self.rhs, effort, proof=lambda: self._search.glance(self.lhs, self.rhs)[1]
        )
        step = Step(self.place, self.lhs, self.rhs, "", reason="the sides differ")
        return _with(self._result(Verdict.REFUTED, [], [step]), refutation) if refutation else None

    def _proof(self) -> Result:
        step, theorem, *_ = self._search.attempt(self.lhs, self.rhs)
        if not theorem:
            cause = "neither a proof nor a countermodel was found"
            if self.premises.may_lack_axioms:
                cause = "an error above may hide an axiom, so nothing is refuted"
            elif self.premises.postulates:
                cause = (
                    f"the postulate `{self.premises.postulates[0].name}` is in scope, so nothing is refuted"
                )
            reason = f"{cause}; the normal forms are:\n{self.premises.show_sides(self.lhs, self.rhs)}"
            return self._result(Verdict.UNPROVED, [Remark(self.place, reason)], [step])
        text = f"{self._heading} : {self.premises.show(self.lhs)}{show_chain(step, self.premises)}"
        result = self._result(Verdict.PROVED, [Remark(self.place, text)], [step])
        return result._replace(theorem=theorem)

    def _result(self, verdict: Verdict, reasons: Sequence[Remark], steps: Sequence[Step]) -> Result:
        return Result(
            self.place, self._heading, self.name, verdict, verdict is Verdict.PROVED, reasons, steps=steps
        )


def show_chain(step: Step, premises: Premises) -> str:
    """The proof that `auto` found for a step, as lines of `= term  by equation`."""
    lines = [
        f"\n= {premises.show(link.target)}" + (f"  by {link.by}" if step.found else "")
        for link in step.found or [step]
        if link.target is not None
    ]
    return "".join(lines).replace("\n", "\n  ")


def _with(result: Result, refutation: Refutation, lead: str = "") -> Result:
    reasons = [*result.reasons, Remark(result.place, lead + refutation.reason)]
    return result._replace(reasons=reasons, countermodel=refutation.countermodel)
