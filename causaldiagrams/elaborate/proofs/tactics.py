"""One step of a proof: its citations looked up, and then tried."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.errors import Place
from causaldiagrams.base.names import quote
from causaldiagrams.diagram import Diagram, conditionals_in
from causaldiagrams.elaborate.declared import Deferred, Equation
from causaldiagrams.elaborate.proofs.builtin_tactics import BUILT_IN_TACTICS, PRODUCT
from causaldiagrams.elaborate.proofs.causal_tactics import inside_conditional
from causaldiagrams.elaborate.proofs.citations import is_built_in, look_up, not_needed
from causaldiagrams.elaborate.proofs.full_support import search_almost_surely
from causaldiagrams.elaborate.proofs.premises import Premises, StepGoal
from causaldiagrams.elaborate.results import Remark, Step
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.kernel import Rejected, Theorem
from causaldiagrams.prover import steps
from causaldiagrams.prover.almost_sure import cancellations
from causaldiagrams.prover.conditionals import product_rules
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
        cited = syntax.cited if syntax else ()
        self.is_open_search = self.how == "auto" and not cited
        if self.how == "auto":  # it uses full support whether or not that is listed
            cited = [each for each in cited if each.argument or each.name.text not in premises.supports]
        is_alone = self.how == "rules" and len(cited) == 1 and cited[0] == s.Cited(cited[0].name, False)
        self.built_in = cited[0].name.text if is_alone and is_built_in(cited[0], scope) else ""
        self.cited = [look_up(each, scope, premises) for each in cited if self.built_in in ("", PRODUCT)]
        self._has_product = PRODUCT not in scope.equations.meanings  # a user's own equation hides it
        self.text = self.built_in or str(syntax or "")

    def equations(self) -> list[Equation]:
        if self.is_open_search:
            return self.premises.equations()
        return [lemma.equation for lemma in self.cited if lemma.equation]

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
        shown = self._diagrams(source, target)
        idle = [lemma for lemma in self.cited if not self.built_in and not lemma.theorems(shown)]
        if idle and not attempt.theorem:
            return Attempt(step._replace(reason=idle[0].fault()), None)
        unused = [lemma.unused() for lemma in idle]
        return Attempt(attempt.step, attempt.theorem, [*unused, *attempt.warnings])

    def _for_inputs_of(self, theorem: Theorem, source: Diagram) -> Theorem:
        return with_idle_inputs_filled(theorem, source.dom, lambda: self.premises.makers(theorem.lhs.dom))

    def _diagrams(self, source: Diagram, target: Diagram | None) -> list[Diagram]:
        """Those in which `product` finds its conditionals: the step's, and those of what else it cites."""
        cited = [
            side
            for lemma in self.cited
            if lemma.equation
            for side in (lemma.equation.lhs, lemma.equation.rhs)
        ]
        return [source, *([] if target is None else [target]), *cited]

    def _lemmas(self, equations: Sequence[Equation], source: Diagram, target: Diagram) -> dict[Theorem, str]:
        """What a search may use, each with the text that cites it."""
        proved = {
            theorem: quote(equation.name) for equation in equations if (theorem := equation.theorem.get())
        }
        if self.how == "auto" and self.cited:
            shown = self._diagrams(source, target)
            proved = {theorem: lemma.text for lemma in self.cited for theorem in lemma.theorems(shown)}
        if self._has_product:
            sides = [source, target, *[side for theorem in proved for side in (theorem.lhs, theorem.rhs)]]
            labels = [box for side in sides for box in side.boxes] + self.premises.conditionals_of_lets()
            proved |= dict.fromkeys(product_rules(conditionals_in(labels)), PRODUCT)
        for theorem, name in list(proved.items()):
            for axiom, cancelled in cancellations(theorem, self.premises.supports):
                proved[cancelled] = f"{quote(axiom)}({name})"
        return {self._for_inputs_of(theorem, source): name for theorem, name in proved.items()}

    def _citations(self, source: Diagram, target: Diagram | None) -> list[tuple[Citation, s.Name]]:
        """Those that are proved. `simp` goes left to right, and a rule either way, unless it has a `-`."""
        usual = True if self.how == "simp" else None
        shown, found = self._diagrams(source, target), []
        for lemma in self.cited:
            theorems = [self._for_inputs_of(theorem, source) for theorem in lemma.theorems(shown)]
            forwards = False if lemma.syntax.backwards else usual
            if self.how == "simp":
                found += [(Citation(theorem, forwards), lemma.syntax.name) for theorem in theorems]
            elif theorems:
                found.append((Citation(theorems[0], forwards, tuple(theorems[1:])), lemma.syntax.name))
        return found

    def _rewrite(self, step: Step, target: Diagram) -> Attempt:
        built_in = self._run_built_in(step.source, target) if self.built_in else steps.Outcome()
        if built_in.theorem:
            return Attempt(_with_outcome(step, built_in), built_in.theorem)
        named = self._citations(step.source, target)
        citations = [citation for citation, _ in named]
        if not citations:
            outcome = steps.by_laws(step.source, target)
        elif self.how == "simp":
            outcome = steps.by_simp(step.source, target, citations)
        else:
            outcome = steps.by_rules(step.source, target, citations, self.premises.generators)
        if not outcome.theorem and built_in.reason:
            outcome = built_in
        elif not outcome.theorem and self.how == "rules" and len(citations) == 1:
            goal = StepGoal(self.text, step.source, target, self.premises)
            other = inside_conditional(goal, citations[0].theorem)
            outcome = other if other.theorem or other.reason else outcome
        warnings = _spare_citations(named, outcome.unneeded) if outcome.unneeded else ()
        return Attempt(_with_outcome(step, outcome), outcome.theorem, warnings)

    def _run_built_in(self, source: Diagram, target: Diagram | None) -> steps.Outcome:
        return BUILT_IN_TACTICS[self.built_in](StepGoal(self.built_in, source, target, self.premises))

    def _search(self, step: Step, target: Diagram) -> Attempt:
        from causaldiagrams.prover.auto.portfolio import find_proof

        source = step.source
        # Most true goals fall to a short search, and most false ones to a small model.
        nearest = self._nearest(source, target)
        names, proof = self._short_search(source, target, self.equations() if nearest is None else nearest)
        if not proof and self.premises.refutation(source, target):
            return Attempt(step._replace(reason="`auto` can find no proof, for the step is false"), None)
        if not proof and nearest is not None:  # any equation may matter, even one that shares no generator
            names, proof = self._short_search(source, target, self.equations())
        whole = step  # the only link of a proof that is no short chain of rewrites
        if not proof and self.premises.supports:
            work = limits.SEARCH_WORK // 4
            if almost := search_almost_surely(source, target, list(names), self.premises, work):
                return Attempt(step._replace(found=[whole]), almost[0], self._unused(names, almost[1]))
        proof = proof or find_proof(source, target, list(names))
        if not proof:
            return Attempt(step._replace(reason="`auto` found no proof"), None)
        found = [whole] if proof.used and not proof.steps else []
        for (diagram, theorem), outcome in zip(proof.steps, proof.outcomes, strict=True):
            found.append(_with_outcome(Step(step.place, source, diagram, names[theorem]), outcome))
            source = diagram
        warnings = self._unused(names, proof.used)
        return Attempt(step._replace(found=found), proof.theorem, warnings)

    def _unused(self, names: dict[Theorem, str], used: Sequence[Theorem]) -> list[Remark]:
        """A warning for each citation of `auto` that its proof does without. `s(t)` is a use of `t`."""
        texts = {text for each in used for text in (names[each], names[each].partition("(")[2][:-1])}
        unused = set(names.values()) - texts
        return [not_needed(lemma.syntax.name) for lemma in self.cited if lemma.text in unused]

    def _short_search(
        self, source: Diagram, target: Diagram, equations: Sequence[Equation]
    ) -> tuple[dict[Theorem, str], Proof | None]:
        """With a hundredth of the usual work. It gives the lemmas that it had, and any proof."""
        from causaldiagrams.prover.auto.portfolio import find_proof

        names = self._lemmas(equations, source, target)
        return names, find_proof(source, target, list(names), limits.SEARCH_WORK // 100)

    def _hole(self, step: Step) -> Step:
        citations = [citation for citation, _ in self._citations(step.source, None)]
        if self.how == "auto":
            return step._replace(reason="`auto` needs a term to search for; cite a rule to see what it gives")
        if not citations and not self.built_in:
            return step._replace(reason="by the laws alone, this hole can be", gives=[step.source.normal])
        outcome = steps.Outcome()
        if citations:
            outcome = (steps.simp_gives if self.how == "simp" else steps.rules_give)(step.source, citations)
        if not outcome.gives and self.built_in:
            outcome = self._run_built_in(step.source, None)
        gives = [diagram for diagram in outcome.gives if self.premises.as_term(diagram) is not None]
        if outcome.gives and not gives:
            shown = [self.premises.show_briefly(diagram) for diagram in outcome.gives]
            reason = "no term under the same source fits this hole; as a whole diagram, the step gives:"
            return step._replace(reason="\n".join([reason, *shown]))
        return step._replace(reason=outcome.reason or "this hole can be", gives=gives)

    def glance(self, source: Diagram, target: Diagram) -> tuple[dict[Theorem, str], Proof | None]:
        """A very short search. In a long file it uses only the equations nearest to the goal."""
        from causaldiagrams.prover.auto.portfolio import find_proof

        nearest = self.premises.nearest_equations(source, target)
        names = self._lemmas(self.premises.equations() if nearest is None else nearest, source, target)
        return names, find_proof(source, target, list(names), limits.SEARCH_WORK // 400, shortens=False)

    def suggestion(self, step: Step) -> str:
        """What a short search finds for a step that failed as it was cited."""
        if step.target is None or self.how == "auto":
            return ""
        names, proof = self.glance(step.source, step.target)
        if not proof or not proof.used:
            return ""
        by = names[proof.steps[0][1]] if len(proof.steps) == 1 else "auto"
        return f"hint: the step on line {step.place.line} follows `by {by}`"

    def explain(self, step: Step, heading: str = "this step fails") -> Remark:
        """Why a step is not accepted, with both its normal forms."""
        reason = step.reason.rstrip(":") + (":" if step.gives else "")
        lines = [reason if step.target is None else f"{heading}: {reason}"]
        lines += [self.premises.show_briefly(diagram) for diagram in step.gives]
        if step.target is not None:
            lines += ["the normal forms are:"] if step.by else []
            lines.append(self.premises.show_sides(step.source, step.target))
        return Remark(step.place, "\n".join(lines))


def _with_outcome(step: Step, outcome: steps.Outcome) -> Step:
    return step._replace(
        reason=outcome.reason,
        gives=outcome.gives,
        source_boxes=outcome.source_boxes,
        target_boxes=outcome.target_boxes,
    )


def _spare_citations(named: Sequence[tuple[Citation, s.Name]], unneeded: Sequence[Citation]) -> list[Remark]:
    """A warning for each name that a step does without. Of equal citations, the last are the spare ones."""
    uses = Counter(citation for citation, _ in named) - Counter(unneeded)
    needed = set()
    for citation, name in named:
        uses[citation] -= 1
        if uses[citation] >= 0:
            needed.add(name)
    repeated = {name.text for name in needed}
    return [
        Remark(name.place, f"this step needs fewer uses of `{name.text}`")
        if name.text in repeated
        else not_needed(name)
        for name in dict.fromkeys(name for _, name in named)
        if name not in needed
    ]
