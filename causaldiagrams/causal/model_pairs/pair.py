"""The search for a pair of models that passes the exact check, and the merging of its bits."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, groupby
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.model_pairs.bits import Bit, BitModel, Parity
from causaldiagrams.causal.model_pairs.comparison import Coding, PairComparison
from causaldiagrams.causal.model_pairs.constructions import from_theorems, guesses
from causaldiagrams.causal.model_pairs.draft import NoNoise, PairDraft
from causaldiagrams.causal.model_pairs.outcome_names import outcome_names, spare_bits
from causaldiagrams.causal.model_pairs.writer import Disagreement, PairWriter
from causaldiagrams.causal.query import Item, Query, is_counterfactual

_FEW_BITS = 10  # with no more than these in the observed variables, those that play no part are coins
_GLANCE = 20_000  # units of work


class ModelPair(NamedTuple):
    """Two positive models that agree on every source of a problem, and differ on its query."""

    problem: SourcesProblem
    comparison: PairComparison
    disagreement: Disagreement

    def text(self, dag_name: str, fresh: Callable[[str], str] = str) -> str:
        """The models and the assertions, as `.ctheory` text. `fresh` makes an unused name from a stem."""
        return PairWriter(self.problem, self.comparison, dag_name, fresh).text(self.disagreement)


@progress.stage("looking for two models")
def two_models(
    dag: Dag, query: Query, sources: Sequence[Query] = (), smallest: bool = True
) -> ModelPair | None:
    """None if no pair is found within the limit. The default source is the observed distribution.

    A pair that is not to be printed need not be the `smallest`.
    """
    if is_counterfactual(query):
        return None
    problem, best = SourcesProblem(dag, query, sources), None
    budget = Budget(limits.MODEL_PAIR_WORK)
    with suppress(Exhausted):  # the best pair so far stands
        if found := _first_passing(problem, budget):
            draft, best = found
            if smallest:
                for smaller in _ever_smaller(problem, draft, budget):
                    best = smaller
    return best


def _first_passing(problem: SourcesProblem, budget: Budget) -> tuple[PairDraft, ModelPair] | None:
    """Each draft gets a glance, so that a costly one holds up no other. Only the likeliest get more."""
    glance = _GLANCE + 200 * len(problem.dag.variables)
    for drafts, is_glance in (from_theorems, True), (guesses, True), (from_theorems, False):
        # Guesses must leave the last round most of the budget.
        spare = budget.left * 3 // 4 if drafts is guesses else 0
        for draft in drafts(problem, budget):
            if budget.left < spare:
                break
            with budget.portion(glance if is_glance else budget.left // 2) as share:
                if pair := next(_ever_smaller(problem, draft, share), None):
                    return draft, pair
    return None


def _ever_smaller(problem: SourcesProblem, draft: PairDraft, budget: Budget) -> Iterator[ModelPair]:
    """The pair if it passes, and again each time that two bits of one variable can be made one."""
    models = [draft.first, draft.second]
    if pair := _checked(problem, models, budget):
        yield pair
    elif all(len(bits) <= limits.MODEL_PAIR_BITS for bits in _by_variable(draft.first).values()):
        return
    for bits in _by_variable(draft.first).values():
        for kept, gone in combinations(bits, 2):
            if kept in models[0] and gone in models[0]:
                merged = [_merged(model, kept, gone) for model in models]
                if pair := _checked(problem, merged, budget):
                    models = merged
                    yield pair


def _merged(model: BitModel, kept: Bit, gone: Bit) -> BitModel:
    def redirected(parity: Parity) -> Parity:
        return parity._replace(reads=parity.reads - {gone} | {kept}) if gone in parity.reads else parity

    merged = {bit: rule.mapped(redirected) for bit, rule in model.items() if bit != gone}
    return merged | {kept: model[kept].plus(model[gone])}


def _by_variable(model: BitModel) -> dict[str, list[Bit]]:
    return {name: list(bits) for name, bits in groupby(sorted(model), lambda bit: bit.variable)}


def _checked(problem: SourcesProblem, models: Sequence[BitModel], budget: Budget) -> ModelPair | None:
    budget.spend(20 * len(problem.dag.variables))
    if not (comparison := _completed(problem, models, budget)):
        return None
    for cell in (0, -1):
        point = _at_cell(problem.query, comparison, cell)
        if (values := comparison.values(point)) and values[0] != values[1]:
            is_valid = all(map(comparison.agree_on, sorted(problem.sources, key=lambda s: len(s.variables))))
            if is_valid and comparison.is_positive(problem.dag.observed):
                return ModelPair(problem, comparison, Disagreement(point, *values))
            break
    return None


def _completed(problem: SourcesProblem, models: Sequence[BitModel], budget: Budget) -> PairComparison | None:
    """With outcomes for every variable, and with coins only where the DAG allows them."""
    dag, used = problem.dag, _by_variable(models[0])
    draft = PairDraft(dag, *models)
    is_small = sum(len(used[name]) if name in used else 1 for name in dag.observed) <= _FEW_BITS
    spares = {}
    for name in dag.variables:
        bits = used.get(name, [])
        if not bits and not dag.is_deterministic(name) and (is_small or name in dag.selected):
            bits = [draft.coin(name)]
        spares[name] = [draft.coin(name) for _ in range(spare_bits(problem, name, len(bits)))]
    try:
        draft.move_noise_to_latents()
    except NoNoise:
        return None
    named = {}
    for name, bits in ({name: [] for name in dag.variables} | _by_variable(draft.first)).items():
        if len(bits) > limits.MODEL_PAIR_BITS:
            return None
        spare = spares[name]
        signal = [bit for bit in bits if bit not in spare]
        named[name] = Coding(signal + spare, outcome_names(problem, name, len(signal), len(spare)))
    return PairComparison([draft.first, draft.second], named, budget)


def _at_cell(query: Query, comparison: PairComparison, cell: int) -> Query:
    """The query with an outcome for each wire: the one that another entry gives it, or its first or last."""
    items = query.entries
    given = {item.variable: item.outcomes[:1] for item in items if item.outcomes and not item.negated}

    def fixed(item: Item) -> Item:
        own = (comparison.codings[item.variable.name].outcomes[cell],)
        return item._replace(outcomes=given.get(item.variable, own)) if item.outcomes is None else item

    targets = query.targets if query.mean else tuple(map(fixed, query.targets))
    return Query(targets, tuple(map(fixed, query.conditions)), query.mean)
