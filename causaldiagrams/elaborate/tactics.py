"""One step of a proof: its citations looked up, and then tried."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.errors import Place
from causaldiagrams.base.names import quote
from causaldiagrams.diagram import Diagram
from causaldiagrams.elaborate.declared import Deferred, Equation
from causaldiagrams.elaborate.premises import Premises
from causaldiagrams.elaborate.results import Remark, Step
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.kernel import Rejected, Theorem
from causaldiagrams.prover import steps
from causaldiagrams.prover.rewrite_rules import Citation
from causaldiagrams.prover.witnesses import with_idle_inputs_filled
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.prover.auto.portfolio import Proof


class Attempt(NamedTuple):
    step: Step
    theorem: Theorem | None
    warnings: Sequence[Remark] = ()


class Tactic:
    """What follows `by`; with no `syntax`, the laws alone."""

    def __init__(self, syntax: s.Tactic | None, place: Place, scope: Scope, premises: Premises) -> None:
        self.how = syntax.how if syntax else "laws"
        self.place = place
        self.premises = premises
        self.cited = [(cited, scope.equations[cited.name]) for cited in (syntax.cited if syntax else ())]
        self.text = str(syntax or "")

    @property
    def is_open_search(self) -> bool:
        return self.how == "auto" and not self.cited

    def equations(self) -> list[Equation]:
        return self.premises.equations() if self.is_open_search else [equation for _, equation in self.cited]

    def needs(self, *goal: Diagram | None) -> list[Deferred[Theorem | None]]:
        """The lemmas of the first try. A wider search asks for the rest in order, which does not recurse."""
        nearest = self._nearest(*[side for side in goal if side is not None])
        return [equation.theorem for equation in (self.equations() if nearest is None else nearest)]

    def _nearest(self, *goal: Diagram) -> list[Equation] | None:
        return self.premises.nearest_equations(*goal) if self.is_open_search else None

    def attempt(self, source: Diagram, target: Diagram | None) -> Attempt:
        """Try to get from `source` to `target` or, for a hole, say what can be got."""
        step = Step(self.place, source, target, self.text)
        if target is None:
            return Attempt(self._hole(step), None)
        attempt = self._search(step, target) if self.how == "auto" else self._rewrite(step, target)
        if attempt.theorem:
            try:
                accepted = self.premises.signature.accept("", [attempt.theorem], (source, target))
            except Rejected as fault:
                return Attempt(step._replace(reason=f"the kernel rejects the proof found: {fault}"), None)
            attempt = attempt._replace(theorem=accepted)
        unproved = [cited.name for cited, equation in self.cited if not equation.theorem.get()]
        if unproved and not attempt.theorem:
            return Attempt(step._replace(reason=f"it cites `{unproved[0].text}`, which is not proved"), None)
        unused = [
            Remark(name.place, f"`{name.text}` is not proved, and not needed here") for name in unproved
        ]
        return Attempt(attempt.step, attempt.theorem, [*unused, *attempt.warnings])

    def _fitted(self, theorem: Theorem, source: Diagram) -> Theorem:
        return with_idle_inputs_filled(theorem, source.dom, lambda: self.premises.makers(theorem.lhs.dom))

    def _lemmas(self, equations: Sequence[Equation], source: Diagram) -> dict[Theorem, str]:
        proved = {theorem: equation.name for equation in equations if (theorem := equation.theorem.get())}
        return {self._fitted(theorem, source): name for theorem, name in proved.items()}

    def _citations(self, source: Diagram) -> list[tuple[Citation, s.Name]]:
        """Those that are proved. `simp` goes left to right, and a rule either way, unless it has a `-`."""
        usual = True if self.how == "simp" else None
        return [
            (Citation(self._fitted(theorem, source), False if cited.backwards else usual), cited.name)
            for cited, equation in self.cited
            if (theorem := equation.theorem.get())
        ]

    def _rewrite(self, step: Step, target: Diagram) -> Attempt:
        named = self._citations(step.source)
        citations = [citation for citation, _ in named]
        if not citations:
            outcome = steps.by_laws(step.source, target)
        elif self.how == "simp":
            outcome = steps.by_simp(step.source, target, citations)
        else:
            outcome = steps.by_rules(step.source, target, citations, self.premises.generators)
        names = dict(named)
        unneeded = [names[citation] for citation in outcome.unneeded]
        warnings = [_unneeded(name) for name in unneeded]
        return Attempt(_settled(step, outcome), outcome.theorem, warnings)

    def _search(self, step: Step, target: Diagram) -> Attempt:
        from causaldiagrams.prover.auto.portfolio import find_proof

        source = step.source
        # Most true goals fall to a short search, and most false ones to a small model.
        given = self._nearest(source, target)
        names, proof = ({}, None) if given is None else self._briefly(source, target, given)
        if not proof:  # any equation may matter, even one that shares no generator
            names, proof = self._briefly(source, target, self.equations())
        if not proof and self.premises.refutation(source, target):
            return Attempt(step._replace(reason="`auto` can find no proof, for the step is false"), None)
        proof = proof or find_proof(source, target, list(names))
        if not proof:
            return Attempt(step._replace(reason="`auto` found no proof"), None)
        found = []
        for (diagram, theorem), outcome in zip(proof.steps, proof.outcomes, strict=True):
            found.append(_settled(Step(step.place, source, diagram, quote(names[theorem])), outcome))
            source = diagram
        used = {names[theorem] for _, theorem in proof.steps}
        warnings = [_unneeded(name) for _, name in self._citations(source) if name.text not in used]
        return Attempt(step._replace(found=found), proof.theorem, warnings)

    def _briefly(
        self, source: Diagram, target: Diagram, equations: Sequence[Equation], percent: float = 1
    ) -> tuple[dict[Theorem, str], Proof | None]:
        from causaldiagrams.prover.auto.portfolio import find_proof

        names = self._lemmas(equations, source)
        return names, find_proof(source, target, list(names), int(limits.SEARCH_WORK * percent / 100))

    def _hole(self, step: Step) -> Step:
        citations = [citation for citation, _ in self._citations(step.source)]
        if self.how == "auto":
            return step._replace(reason="`auto` needs a term to search for; cite a rule to see what it gives")
        if not citations:
            return step._replace(reason="by the laws alone, this hole can be", gives=[step.source.normal])
        outcome = (steps.simp_gives if self.how == "simp" else steps.rules_give)(step.source, citations)
        return step._replace(reason=outcome.reason or "this hole can be", gives=outcome.gives)

    def suggestion(self, step: Step) -> str:
        """What a short search finds for a step that failed as it was cited."""
        if step.target is None or self.how == "auto":
            return ""
        nearest = self.premises.nearest_equations(step.source, step.target)
        # A hint is not worth a pass over a long file.
        given = self.premises.equations() if nearest is None else nearest
        names, proof = self._briefly(step.source, step.target, given, percent=0.25)
        if not proof or not proof.steps:
            return ""
        by = quote(names[proof.steps[0][1]]) if len(proof.steps) == 1 else "auto"
        return f"hint: the step on line {step.place.line} follows `by {by}`"

    def explain(self, step: Step, heading: str = "this step fails") -> Remark:
        """Why a step is not accepted, with both its normal forms."""
        reason = step.reason.rstrip(":") + ":" * bool(step.gives)
        lines = [reason if step.target is None else f"{heading}: {reason}"]
        lines += [self.premises.show_briefly(diagram) for diagram in step.gives]
        if step.target is not None:
            lines += ["the normal forms are:"] if step.by else []
            lines.append(self.premises.show_sides(step.source, step.target))
        return Remark(step.place, "\n".join(lines))


def _settled(step: Step, outcome: steps.Outcome) -> Step:
    return step._replace(
        reason=outcome.reason,
        gives=outcome.gives,
        source_boxes=outcome.source_boxes,
        target_boxes=outcome.target_boxes,
    )


def _unneeded(name: s.Name) -> Remark:
    return Remark(name.place, f"this step does not need `{name.text}`")
