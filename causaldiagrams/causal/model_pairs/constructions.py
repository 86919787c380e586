"""Pairs of models that may show a query not to be identifiable. Each is checked before it is believed."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from causaldiagrams.base.budget import Budget
from causaldiagrams.causal.formulas.factors import Variables
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.model_pairs.bits import FAIR, NOISE, Bit, BitRule, Parity, noisy_parity
from causaldiagrams.causal.model_pairs.draft import PairDraft, next_steps, open_walk
from causaldiagrams.causal.model_pairs.outcome_names import is_high
from causaldiagrams.causal.model_pairs.thickets import ThicketModels, ThicketSearch


def from_theorems(problem: SourcesProblem, budget: Budget) -> Iterator[PairDraft]:
    """The pairs that the theorems on latents, hedges and selection use."""
    if not problem.least.free <= problem.measured:
        yield from _relabelled(problem)
        return
    whole = ThicketSearch(problem, frozenset(problem.dag.observed), budget)
    if thicket := whole.smallest():
        yield ThicketModels(problem, whole.graph, thicket).draft
    for name, outcome in problem.pins:
        for avoided in dict.fromkeys([problem.treatments | problem.evidence, frozenset[str]()]):
            yield from _selected(problem, name, outcome, avoided)


def guesses(problem: SourcesProblem, budget: Budget) -> Iterator[PairDraft]:
    """For sources that lack variables. There are many, and most fail."""
    asked = problem.least.free
    if not asked <= problem.measured:
        return
    for kept in dict.fromkeys([problem.measured, *[asked | s.variables for s in problem.sources]]):
        search = ThicketSearch(problem, kept, budget)
        if kept != frozenset(problem.dag.observed) and (thicket := search.smallest()):
            yield ThicketModels(problem, search.graph, thicket).draft
        for guess in search.partly_seen():
            for masked in (False, True):
                models = ThicketModels(problem, search.graph, guess, masked)
                yield models.draft
                yield from models.cut_short()


def _relabelled(problem: SourcesProblem) -> Iterator[PairDraft]:
    """No source shows which outcome is which, of a variable that none of them names."""
    unnamed = problem.least.free - problem.measured
    walk = open_walk(
        problem,
        lambda visit: visit.variable in unnamed and visit.rose != (visit.variable in problem.evidence),
    )
    if walk:
        draft = PairDraft(problem.dag)
        swapped = (
            draft.along(walk)[-1] if len(walk) > 1 else draft.new(walk[0].variable, noisy_parity(noise=NOISE))
        )
        for bit, rule in draft.first.items():
            if bit == swapped or swapped in rule.reads:
                draft.second[bit] = rule.plus(noisy_parity(noise=1))
        yield draft


def _selected(
    problem: SourcesProblem, selector: str, outcome: str, avoided: Variables
) -> Iterator[PairDraft]:
    """A coin that the query depends on is fair and bears on the selection, or is biased and does not.

    The second model's population is the first model's sample (Bareinboim, Tian and Pearl, "Recovering from
    selection bias in causal and statistical inference").
    """
    below = next_steps(problem.dag, [selector], lambda name: name not in avoided)
    causes = {selector, *below} - problem.treatments - problem.evidence
    walk = open_walk(problem, lambda visit: visit.rose and visit.variable in causes)
    if not walk:
        return
    draft = PairDraft(problem.dag)
    chain = [draft.along(walk)[-1]]
    while chain[-1].variable != selector:
        chain.append(draft.relay(below[chain[-1].variable]))
        draft.add(chain[-1], noisy_parity([chain[-2]]))
    draft.second[chain[-1]] = noisy_parity(noise=FAIR if len(chain) > 1 else NOISE)
    # The chance of selection, if the bit at hand is 0 and if it is 1.
    kept = [Fraction(value == is_high(problem, selector, outcome)) for value in (0, 1)]
    for place in reversed(range(len(chain) - 1)):
        noise = draft.first[chain[place + 1]].parity.noise
        kept = [(1 - noise) * kept[value] + noise * kept[1 - value] for value in (0, 1)]
        own = draft.first[chain[place]].parity.noise
        high = [prior * kept[1] / (prior * kept[1] + (1 - prior) * kept[0]) for prior in (own, 1 - own)]
        draft.second[chain[place]] = (
            _channel(chain[place - 1], *high) if place else noisy_parity(noise=high[0])
        )
    yield draft


def _channel(read: Bit, if_low: Fraction, if_high: Fraction) -> BitRule:
    """A bit that is 1 with one chance or the other, as `read` is 0 or 1."""
    low, high = (Parity(frozenset([read]), Fraction(turned)) for turned in (1, 0))
    if if_low + if_high == 1:
        return noisy_parity([read], if_low)
    return BitRule(gates=((low, Parity(noise=if_low)), (high, Parity(noise=if_high))))
