"""Whether the observed distribution fixes a query, and by what formula.

The method is complete for interventions and conditions on observed variables (Shpitser and Pearl,
"Identification of conditional interventional distributions") and for the counterfactuals that reduce to
them, but not for every effect in a selected sample.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from causaldiagrams.base import progress
from causaldiagrams.base.errors import NotIdentifiable, Unanswerable
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.adjustment import adjustment_flaw, adjustment_sets, effect_selection_path
from causaldiagrams.causal.algebra import Algebra
from causaldiagrams.causal.certificate import Certificate, ProofHost
from causaldiagrams.causal.counterfactuals import OneWorld, in_one_world, two_namesakes
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivation import Derivation
from causaldiagrams.causal.deriver import Deriver
from causaldiagrams.causal.effects import Effect, names, summed
from causaldiagrams.causal.factors import (
    Probability,
    Product,
    Ratio,
    RatioAtOutcomes,
    Variables,
    Weight,
    Zero,
    heads,
    mentioned,
)
from causaldiagrams.causal.formula import Formula
from causaldiagrams.causal.formula_search import FormulaSearch
from causaldiagrams.causal.instrumental import InstrumentalVariable, InstrumentList, InstrumentSearch
from causaldiagrams.causal.notation import LATEX, TEXT, show_query
from causaldiagrams.causal.obstacles import Hedge, find_hedge, noiseless_ancestor, require_noise, show_set
from causaldiagrams.causal.potential_outcomes import Spelling
from causaldiagrams.causal.query import Query, is_counterfactual
from causaldiagrams.causal.selection import (
    among_selected,
    is_unbiased,
    require_selected_only,
    selection_path,
    show_bias,
)
from causaldiagrams.causal.separation import OpenPath, requisite
from causaldiagrams.causal.separators import Separators
from causaldiagrams.causal.solutions import Adjustment, Method

_SETS_SHOWN = 10


@progress.stage("identifying")
def identify(dag: Dag, query: Query, spelling: Spelling = lambda _, outcome: outcome) -> Identification:
    """Decide whether `query` is identifiable. Raises `Unanswerable` where the method cannot tell."""
    return Identification(dag, query, in_one_world(dag, query, spelling))


class MarkedSet(NamedTuple):
    """The covariates that a file marks `adjusted`, and why they do not give the effect, if they do not."""

    variables: tuple[str, ...]
    flaw: str | None

    def __str__(self) -> str:
        verdict = f"is not valid: {self.flaw}" if self.flaw else "is valid"
        return f"the set marked `adjusted`, {show_set(self.variables)}, {verdict}"

    def as_json(self) -> dict[str, object]:
        return {"variables": list(self.variables), "valid": not self.flaw, "reason": self.flaw}


class Identification:
    """The verdict on a query. Its formula and adjustment sets are worked out when first asked for."""

    sources: Sequence[Query] = ()  # the distributions at hand, if they are not just the observed one

    def __init__(self, dag: Dag, query: Query, world: OneWorld) -> None:
        self.dag, self.query = dag, query
        self.host: Callable[[], ProofHost] = lambda: ProofHost(
            quote(dag.name)
        )  # the file that `proof` is for
        self._world, plain, self._edges = world, world.query, world.edges
        self.effect = Effect.of(plain)
        is_sampled = dag.selected and not self.sources
        if is_sampled:
            require_selected_only(dag, plain.conditions)
        self.hedge: Hedge | None = None
        self.reason = ""  # why it is not identifiable
        self._outcomes = self._treatments = self._evidence = frozenset[str]()
        if world.obstacle:
            require_noise(dag, names(plain.targets + plain.conditions))
            self.reason = world.obstacle
        elif world.parts:
            self._decide_by_parts()
        elif not world.is_impossible:
            self._decide_with_events()
        if is_sampled and self.identifiable and self._outcomes:
            self._recover()

    def _decide_with_events(self) -> None:
        dag, effect = self.dag, self.effect
        # An event is first taken as one outcome, which shows whether it matters at all.
        within_events = names(effect.events) - effect.targets
        self._decide(effect.targets, effect.given | within_events)
        matters = self._treatments | self._evidence
        self._events = effect.events if names(effect.events) & (matters | effect.targets) else ()
        if self._events and self.identifiable:
            self._decide(effect.targets | within_events, effect.given)
            if not self.identifiable and not is_counterfactual(self.query):
                raise Unanswerable(
                    "this is identifiable for each outcome of the conditions, but their chances are not",
                    hint=f"give {listed_names(dag.in_order(names(effect.events)))} one outcome, or none",
                )

    @property
    def identifiable(self) -> bool:
        return not self.reason

    @cached_property
    def formula(self) -> Formula | None:
        """The query in terms of the observed distribution."""
        if not self.identifiable:
            return None
        effect = self.effect
        if self._world.is_impossible:
            wires = names(
                item for item in self.query.targets if item.outcomes is None and not self.query.mean
            )
            zero = Zero(wires - effect.intervened - effect.given)
            return Formula(effect._replace(fixed={}), (zero,), self.dag.order)
        if self._world.parts:
            return self._quotient()
        if self._is_read_off:
            plain = observational(effect, self.dag.order)
            return self._formula(plain.factors) if self.dag.selected else plain
        product = self._distribution() if self._outcomes else ()
        if self._events:
            others = effect.targets - names(self._events)
            chances = self._marginal(product, others)
            product = _given_events(effect, product, chances)
        # The value is the same for any outcome of these in theory, but not in a finite sample.
        arbitrary = mentioned(product) - effect.targets - effect.intervened - effect.given
        if arbitrary:
            product = summed(arbitrary, (Probability(arbitrary, frozenset()), *product))
        return self._formula(effect.weighted(product))

    def formula_on_wires(self) -> Formula | None:
        """The formula, if it can be worked out with one wire for each name."""
        asked, kept = (
            Counter(item.variable.name for item in query.conditions if item.outcomes is None)
            for query in (self.query, self.effect.query)
        )
        for name in asked - kept:
            raise two_namesakes(name)
        return self.formula

    def _derivation(self) -> Derivation:
        """The steps from the query to the formula, or from the distribution of which it is a part or mean."""
        effect, events = self.effect, names(self.effect.events)
        if self._world.compares_worlds:
            raise Unanswerable("the do-calculus has no proof of a counterfactual that compares worlds")
        query = Probability(self._outcomes, (effect.given | events) - self._outcomes, effect.intervened)
        if not query.head:
            raise Unanswerable("the conditions fix the outcome, so there is nothing to derive")
        if query.given and (latent := self.dag.latent & query.free):
            raise Unanswerable(
                f"`{min(latent)}` is latent, so `positive` does not say that these conditions can occur",
                hint="leave it out, since it makes no difference",
            )
        fixed = {name: outcome for name, outcome in effect.fixed.items() if name in query.free - query.head}
        return self._derived(query, fixed)

    def _derived(self, query: Probability, fixed: Mapping[str, str]) -> Derivation:
        deriver = Deriver(self.dag, query, fixed, self.dag.selected)
        if self._is_read_off:
            deriver.observe(query)
        else:
            deriver.restate(Probability(query.head, query.given, query.intervened - self.dag.latent))
            self._solution.rewrite(deriver)
        return deriver.derivation()

    @cached_property
    def certificate(self) -> Certificate:
        """The derivation, ready to be written or drawn."""
        if self.formula is None:
            raise NotIdentifiable(f"{self}, so there is no derivation")
        return Certificate(self._derivation(), self.formula)

    @cached_property
    def proof(self) -> str:
        """Text that passes `check` after the DAG's file: a derivation, or two models that disagree."""
        from causaldiagrams.causal.model_pairs import two_models

        host = self.host()
        if self.identifiable:
            return self.certificate.text(host)
        if is_counterfactual(self.query):
            raise Unanswerable(f"{self}; but two models that show it are not written for a counterfactual")
        if pair := two_models(self.dag, self.query, self.sources):
            return host.declaration + pair.text(host.dag_name, host.namer()).rstrip() + "\n"
        raise Unanswerable(f"{self}; but no two models that show it were found within the limit")

    @cached_property
    def adjusted(self) -> MarkedSet | None:
        """The verdict on the set that the DAG's file marks, if this is an effect that it may be meant for."""
        dag, effect = self.dag, self.effect
        if not (dag.adjusted and effect.intervened and effect.targets) or effect.given or effect.events:
            return None
        marks = [(dag.exposures, effect.intervened), (dag.outcomes, effect.targets)]
        if self._world.compares_worlds or any(marked and set(marked) != asked for marked, asked in marks):
            return None
        covariates = tuple(dag.adjusted)
        for name in dag.in_order((effect.intervened | effect.targets).intersection(covariates)):
            return MarkedSet(covariates, f"`{name}` is a treatment or an outcome")
        flaw = adjustment_flaw(dag, dag.in_order(effect.intervened), dag.in_order(effect.targets), covariates)
        return MarkedSet(covariates, flaw)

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
        effect, notes = self.effect, []
        if self._world.is_impossible:
            return ["the events contradict each other in every model"]
        if self._world.drops_conditions:
            notes.append("some conditions cancel, and this is undefined wherever they cannot hold")
        if copied := names(item for item in self.query.targets if item.outcomes is None) - effect.targets:
            notes.append(
                f"the conditions fix {listed_names(self.dag.in_order(copied))}, which the formula leaves out"
            )
        mentions = Counter(item.variable.name for item in effect.query.conditions)
        if repeated := [
            name for name in self.dag.in_order(effect.intervened | effect.given) if mentions[name] > 1
        ]:
            notes.append(f"this is undefined wherever the conditions on {listed_names(repeated)} disagree")
        if (effect.intervened or self._edges) and (
            function := noiseless_ancestor(self.dag, self._outcomes | self._evidence | self._treatments)
        ):
            notes.append(
                f"`{function}` has no noise of its own, so the formula may condition on something that never "
                "happens, and is undefined there"
            )
        return notes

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
            "notes": self.notes if formula else [],
        }

    def _distribution(self) -> Product:
        return self._solution.formula

    def _marginal(self, product: Product, summed: Variables) -> Product:
        return Algebra(self.dag.order).marginal(product, summed)

    def _formula(self, product: Product) -> Formula:
        if self.dag.selected:
            return Formula(*among_selected(self.dag, self.effect, product), self.dag.order)
        return Formula(self.effect, product, self.dag.order)

    @cached_property
    def _is_read_off(self) -> bool:
        """Whether the query is a probability of the data as it stands."""
        effect, dag = self.effect, self.dag
        if effect.intervened or self._edges or not dag.latent.isdisjoint(effect.given | names(effect.events)):
            return False
        return not dag.selected or is_unbiased(dag, observational(effect, dag.order).factors, effect.given)

    def _recover(self) -> None:
        """Say why a selected sample does not give the distribution, or make sure that it does."""
        if self._adjusted_solution or not (bias := self._certain_bias()):
            try:
                _ = self._solution
            except Unanswerable:
                from causaldiagrams.causal.model_pairs import two_models

                if not two_models(self.dag, self.query):
                    raise
                self.reason = "two models agree on the selected records and differ on the query"
        else:
            require_noise(self.dag, self._outcomes | self._evidence | self._treatments | self.dag.selected)
            self.reason = show_bias(bias)

    def _certain_bias(self) -> OpenPath | None:
        """An open path to the selection that shows that no formula exists."""
        dag, treatments = self.dag, self._treatments
        if self._edges or self._events or not dag.selected.isdisjoint(treatments | self._evidence):
            return None
        if not self._evidence:
            return effect_selection_path(dag, dag.in_order(treatments), dag.in_order(self._outcomes))
        # In the models where nothing acts on the treatments, this is a conditional.
        randomised = dag.without_edges((parent, name) for name in treatments for parent in dag.parents[name])
        return selection_path(randomised, self._outcomes, treatments | self._evidence)

    def _decide(self, outcomes: Variables, given: Variables) -> None:
        """Drop the conditions that do not matter, set those that may as well be set, and look for a hedge."""
        graph = self.dag.without_edges(self._edges) if self._edges else self.dag
        causes, evidence = requisite(graph, outcomes, given, self.effect.intervened)
        self._outcomes, self._treatments, self._evidence = outcomes, frozenset(causes), frozenset(evidence)
        if hidden := self.dag.latent & (outcomes | causes | evidence):
            self.reason = f"`{self.dag.in_order(hidden)[0]}` is latent, so no data tells its outcomes apart"
            require_noise(self.dag, outcomes | causes | evidence)
        elif self._edges or self.effect.intervened:
            self.hedge = find_hedge(self.dag, outcomes | evidence, self._treatments, self._edges)
            self.reason = str(self.hedge or "")

    def _decide_by_parts(self) -> None:
        if self.dag.selected:
            raise Unanswerable("no formula was found that undoes the selection, though there may be one")
        self._parts = [Identification(self.dag, part.query, part) for part in self._world.parts]
        for part in self._parts:
            self.hedge, self.reason = self.hedge or part.hedge, self.reason or part.reason
        if self.identifiable and (name := self._world.subtracts):
            raise Unanswerable(
                "this counterfactual may be a difference of two others, and no formula here subtracts",
                hint=f"identify its chance without the event on `{name}`, and with the opposite event",
            )

    def _quotient(self) -> Formula:
        above, below = [part.formula for part in self._parts if part.formula]
        given = below.effect.targets & mentioned(below.factors) | above.effect.targets & self.effect.given
        wires = [item for item in self.query.targets if item.outcomes is None and self.query.mean]
        ratio = RatioAtOutcomes(heads(above.factors) - given, above.factors, below.factors)
        fixed = above.effect.fixed | below.effect.fixed
        effect = self.effect._replace(intervened=above.effect.intervened, given=given, fixed=fixed)
        product = summed(names(wires) & ratio.head, (*map(Weight, wires), ratio))
        return Formula(effect, product, self.dag.order)

    def _search(self) -> FormulaSearch:
        return FormulaSearch(self.dag, self._outcomes | self._evidence, self._treatments, self._edges)

    @cached_property
    def _instruments(self) -> InstrumentList:
        effect = self.effect
        if len(effect.intervened) != 1 or len(effect.targets) != 1 or self._world.compares_worlds:
            return InstrumentList([], complete=True)
        return InstrumentSearch(self.dag, *effect.intervened, *effect.targets).every()

    @cached_property
    def _adjustment(self) -> Separators:
        effect = self.effect
        hidden = self.dag.latent & (effect.intervened | effect.given)
        if (
            hidden
            or effect.events
            or self._world.compares_worlds
            or not (self.identifiable and effect.intervened and effect.targets)
        ):
            return Separators([], complete=True)
        return adjustment_sets(
            self.dag, *map(self.dag.in_order, (effect.intervened, effect.targets, effect.given))
        )

    @cached_property
    def _solution(self) -> Method:
        """For the outcomes' distribution under the conditions that matter: by adjustment if that works."""
        if self._adjusted_solution:
            return self._adjusted_solution
        for solution in self._search().solutions(self._outcomes):
            if not self.dag.selected or is_unbiased(self.dag, solution.formula, self.effect.given):
                return solution
        raise Unanswerable(
            f"no formula was found that undoes the selection on "
            f"{listed_names(self.dag.in_order(self.dag.selected))}, though there may be one"
        )

    @cached_property
    def _adjusted_solution(self) -> Adjustment | None:
        if self._edges:
            return None
        intervened = self._treatments & self.effect.intervened
        given = (self._treatments | self._evidence) - intervened
        # An intervention that was dropped may still reach a condition, which then has to count as set.
        as_asked = self.dag.descendants(self.effect.intervened - intervened, avoiding=intervened).isdisjoint(
            given
        )
        if as_asked and (adjusted := self._adjusted(intervened, given)):
            return adjusted
        return self._adjusted(self._treatments, self._evidence) if intervened != self._treatments else None

    def _adjusted(self, treatments: Variables, strata: Variables) -> Adjustment | None:
        effect = Probability(self._outcomes, strata, treatments)
        if not treatments:
            return None if selection_path(self.dag, effect.head, strata) else Adjustment(effect)
        sets = adjustment_sets(self.dag, *map(self.dag.in_order, (treatments, effect.head, strata))).sets
        return Adjustment(effect, frozenset(sets[0])) if sets else None


def observational(effect: Effect, order: tuple[str, ...]) -> Formula:
    """The formula for a query with no intervention, which assumes nothing."""
    outcomes = effect.targets | names(effect.events)
    joint: Product = (Probability(outcomes, effect.given),) if outcomes else ()
    if effect.events:
        joint = _given_events(effect, joint, (Probability(names(effect.events), effect.given),))
    return Formula(effect, effect.weighted(joint), order)


def _given_events(effect: Effect, joint: Product, chances: Product) -> Product:
    """The targets' distribution, from that of the events' variables with the targets, and without."""
    weights, events = tuple(map(Weight, effect.events)), names(effect.events)
    numerator = summed(events - effect.targets, weights + joint)
    return (Ratio(effect.targets, numerator, summed(events, weights + chances)),)
