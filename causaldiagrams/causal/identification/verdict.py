"""The verdict on a query as a user gets it: with adjustment sets, instruments and notes, and its proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from causaldiagrams.base import progress
from causaldiagrams.base.errors import NotIdentifiable, Unanswerable
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import listed, listed_names
from causaldiagrams.causal.criteria.adjustment import MarkedSet, adjustment_sets
from causaldiagrams.causal.criteria.instrumental import InstrumentalVariable, InstrumentList, InstrumentSearch
from causaldiagrams.causal.criteria.selection import spelt_alike
from causaldiagrams.causal.criteria.separators import Separators
from causaldiagrams.causal.dag import Dag, show_set
from causaldiagrams.causal.derivations.certificate import Certificate, ProofDestination
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.formulas.notation import LATEX, TEXT, show_query, show_variable
from causaldiagrams.causal.identification.decision import Decision
from causaldiagrams.causal.identification.observed import ObservedSolver
from causaldiagrams.causal.identification.obstacles import noiseless_ancestor
from causaldiagrams.causal.identification.one_world import in_one_world
from causaldiagrams.causal.identification.potential_outcomes import Outcomes, Spelling, as_typed
from causaldiagrams.causal.query import Query, Variable, is_counterfactual

_SETS_SHOWN = 10


@progress.stage("identifying")
def identify(
    dag: Dag, query: Query, spelling: Spelling = as_typed, outcomes: Outcomes | None = None
) -> Identification:
    """Decide whether `query` is identifiable. Raises `Unanswerable` where the method cannot tell.

    More counterfactuals are identifiable where some variables are known to have only these `outcomes`.
    """
    (asked,) = spelt_alike(dag, query)
    return Identification(Decision(dag, query, in_one_world(dag, asked, spelling, outcomes)))


class Identification:
    """The verdict on a query. Its formula and adjustment sets are worked out when first asked for."""

    def __init__(self, decision: Decision, sources: Sequence[Query] = ()) -> None:
        self._decision = decision
        self.dag, self.query, self.effect = decision.dag, decision.query, decision.effect
        self.sources = sources  # the distributions at hand, if they are not just the observed one
        self.hedge, self.reason = decision.solver.hedge, decision.reason  # why it is not identifiable
        self.destination: Callable[[], ProofDestination] = lambda: ProofDestination(quote(self.dag.name))

    @property
    def identifiable(self) -> bool:
        return not self.reason

    @property
    def formula(self) -> Formula | None:
        """The query in terms of the distributions at hand."""
        return self._decision.formula

    @cached_property
    def certificate(self) -> Certificate:
        """The derivation, ready to be written or drawn."""
        if self.formula is None:
            raise NotIdentifiable(f"{self}, so there is no derivation")
        return Certificate(self._decision.derivation(), self.formula, bool(self.sources))

    @cached_property
    def proof(self) -> str:
        """Text that passes `check` after the DAG's file: a derivation, or two models that disagree."""
        from causaldiagrams.causal.model_pairs import two_models

        destination = self.destination()
        if self.identifiable:
            return self.certificate.text(destination)
        if is_counterfactual(self.query):
            raise Unanswerable(f"{self}; but two models that show it are not written for a counterfactual")
        if pair := two_models(self.dag, self.query, self.sources):
            models = pair.text(destination.dag_name, destination.namer())
            return destination.declaration + models.rstrip() + "\n"
        raise Unanswerable(f"{self}; but no two models that show it were found within the limit")

    @cached_property
    def adjusted(self) -> MarkedSet | None:
        """The verdict on the set that the DAG's file marks, if this is an effect that it may be meant for."""
        solver = self._decision.solver
        return solver.marked if isinstance(solver, ObservedSolver) and not self.sources else None

    @property
    def adjustment_sets(self) -> list[tuple[str, ...]]:
        """The minimal sets to adjust for, beside the query's own conditions, smallest first."""
        return self._adjustment.sets

    @property
    def instruments(self) -> list[InstrumentalVariable]:
        """Those for the effect of one variable on another, each with a minimal set that makes it one."""
        return self._instruments.found

    @property
    def notes(self) -> list[str]:
        """What the formula leaves unsaid."""
        world, solver, notes = self._decision.world, self._decision.solver, []
        if world.is_impossible:
            return ["the events contradict each other in every model"]
        if not (formula := self.formula):
            return []
        effect = formula.effect
        if world.drops_conditions:
            notes.append("some conditions cancel, and this is undefined wherever they cannot hold")
        twice = {variable.name for variable in world.namesakes}
        wires = [item for item in self.query.entries if item.outcomes is None]
        meanings = [
            f"`{name}` is `{show_variable(item.variable, TEXT)}`"
            for item, name in zip(wires, formula.wires(wires), strict=True)
            if item.variable.name in twice and item.variable != Variable(name)
        ]
        if meanings:
            notes.append(f"in the formula, {listed(list(dict.fromkeys(meanings)))}")
        if copied := {*formula.wires(self.query.targets)} - effect.targets:
            notes.append(
                f"the conditions fix {listed_names(formula.ordered(copied))}, which the formula leaves out"
            )
        mentions = Counter(item.variable.name for item in effect.query.conditions)
        repeated = [name for name in formula.ordered(effect.intervened | effect.given) if mentions[name] > 1]
        if repeated:
            notes.append(f"this is undefined wherever the conditions on {listed_names(repeated)} disagree")
        needed = solver.outcomes | solver.evidence | solver.treatments
        if (effect.intervened or solver.edges) and (function := noiseless_ancestor(self.dag, needed)):
            notes.append(
                f"`{function}` has no noise of its own, so the formula may condition on something that never "
                "happens, and is undefined there"
            )
        return notes + solver.notes(formula)

    def __bool__(self) -> bool:
        return self.identifiable

    def __str__(self) -> str:
        marked = [str(self.adjusted)] if self.adjusted else []
        if self.formula is None:
            verdict = f"{show_query(self.query, TEXT)} is not identifiable: {self.reason}"
            return "\n".join([verdict, *marked, *([str(self._instruments)] if self.instruments else [])])
        lines = [f"{show_query(self.query, TEXT)} = {self.formula}"]
        if sets := self.adjustment_sets:
            more = ", and more" if len(sets) > _SETS_SHOWN or not self._adjustment.complete else ""
            lines.append(f"minimal adjustment sets: {', '.join(map(show_set, sets[:_SETS_SHOWN]))}{more}")
        return "\n".join(lines + marked + [f"note: {note}" for note in self.notes])

    __repr__ = __str__

    def as_latex(self) -> str:
        answer = rf"= {self.formula.latex()}" if self.formula else r"\text{ is not identifiable}"
        return f"{show_query(self.query, LATEX)} {answer}"

    def _repr_latex_(self) -> str | None:
        return rf"$\displaystyle {self.as_latex()}$" if self.identifiable else None

    def as_json(self) -> dict[str, object]:
        formula = self.formula
        return {
            "query": show_query(self.query, TEXT),
            "sources": [show_query(source, TEXT) for source in self.sources] or None,
            "identifiable": self.identifiable,
            "formula": formula and str(formula),
            "latex": formula and formula.latex(),
            "expression": formula and formula.as_json(),
            "adjustment_sets": [list(covariates) for covariates in self.adjustment_sets],
            "adjustment_sets_complete": self._adjustment.complete,
            "instruments": [instrument.as_json() for instrument in self.instruments],
            "instruments_complete": self._instruments.complete,
            "adjusted": self.adjusted and self.adjusted.as_json(),
            "hedge": self.hedge and {key: list(value) for key, value in self.hedge._asdict().items()},
            "reason": self.reason or None,
            "notes": self.notes,
        }

    @cached_property
    def _instruments(self) -> InstrumentList:
        effect = self.effect
        if len(effect.intervened) != 1 or len(effect.targets) != 1 or self._decision.world.compares_worlds:
            return InstrumentList([], complete=True)
        return InstrumentSearch(self.dag, *effect.intervened, *effect.targets).every()

    @cached_property
    def _adjustment(self) -> Separators:
        if self.sources:  # adjustment needs the observed distribution
            return Separators([], complete=False)
        effect = self.effect
        hidden = self.dag.latent & (effect.intervened | effect.given)
        if (
            hidden
            or effect.events
            or self._decision.world.compares_worlds
            or not (self.identifiable and effect.intervened and effect.targets)
        ):
            return Separators([], complete=True)
        return adjustment_sets(
            self.dag, *map(self.dag.in_order, (effect.intervened, effect.targets, effect.given))
        )
