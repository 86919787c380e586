"""A counterfactual's chance as a sum of terms, in each of which every district is in one world.

A district that meets two outcomes of one variable has no formula, even from all experiments (Correa, Lee and
Bareinboim, "Nested counterfactual identification from arbitrary surrogate experiments"). That is for single
outcomes, and other events leave two ways out: a set is a sum of cases, and `X != x` is all less `X = x`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.causal.identification.potential_outcomes import (
    Outcome,
    Response,
    Responses,
    Unknown,
    WiredItem,
    is_summed,
)
from causaldiagrams.causal.query import Item, Variable


class Clash(NamedTuple):
    """A district that meets several outcomes of one variable, or a named outcome of a hidden one."""

    name: str
    met: Mapping[Outcome, Response]
    district: Sequence[Response]
    among: Responses

    @property
    def own(self) -> list[Response]:
        """The variable's responses in the district."""
        return [each for each in self.district if each.name == self.name]

    def cases(self) -> list[WiredItem]:
        """The few outcomes that an unknown one may have, as entries, if telling them apart may help."""
        among = self.among
        if len(self.own) > 1 or self.complement():
            return []
        for outcome in self.met:
            if isinstance(outcome, Unknown) and (response := among.source[outcome]) in among.allowed:
                wire = next(wire for wire, each in among.on_wire.items() if each == response)
                variable = Variable(self.name)
                return [WiredItem(Item(variable, (each,)), wire, False) for each in among.allowed[response]]
        return []

    def complement(self) -> tuple[Response, Collection[str]] | None:
        """The variable's response and what its events exclude, if that is at most the other outcome met."""
        among, own = self.among, self.own
        if len(self.met) != 2 or len(own) != 1 or self.name in among.worlds.hidden:
            return None
        outcome, entries = among.outcome[own[0]], among.about.get(own[0])
        is_read = any(outcome in each.inputs for each in among.needed)
        if not entries or (
            isinstance(outcome, Unknown) and (is_read or any(each.is_wire for each in entries))
        ):
            return None
        excluded = among.excluded(own[0])
        return (own[0], excluded) if excluded is not None and excluded <= self.met.keys() else None

    @property
    def reason(self) -> str:
        name, worlds = self.name, self.among.worlds
        if name in worlds.hidden and not all(map(is_summed, self.met)):
            why = "latent" if name in worlds.dag.latent else "in no source"
            return f"`{name}` is {why}, so no data tells its outcomes apart"
        ((repeated, count),) = Counter(each.name for each in self.district).most_common(1)
        if count > 1:
            return f"it needs `{repeated}` in two worlds, and no data shows how the two go together"
        (_, first), (outcome, second), *_ = self.met.items()
        if first.name != name:
            return (
                f"`{first.name}` and `{second.name}` are confounded, and meet different outcomes of `{name}`"
            )
        reason = f"hidden confounding links `{name}` to `{second.name}`"
        reason += f", which meets an outcome that `{name}` did not have"
        if name in worlds.outcomes or not isinstance(outcome, str):
            return reason
        return f"{reason} (if `{name}` has just two outcomes, write the other as `{name} != {outcome}`)"


def clashes(responses: Responses) -> Iterator[Clash]:
    hidden = responses.worlds.hidden
    for district in responses.groups(hidden):
        met: dict[str, dict[Outcome, Response]] = {}
        for response in district:
            for name, outcome in responses.mentions(response):
                met.setdefault(name, {}).setdefault(outcome, response)
        for name, outcomes in met.items():
            if len(outcomes) > 1 or (name in hidden and not is_summed(*outcomes)):
                yield Clash(name, outcomes, district, responses)


class SignedTerm(NamedTuple):
    """The chance of some responses, added or subtracted, where the query's wires are as in `case`."""

    sign: int
    responses: Responses
    case: Responses


class TermRatio(NamedTuple):
    """The terms of the chance of all entries, and of that of the conditions, less the factors of them all."""

    above: list[SignedTerm]
    below: list[SignedTerm]
    has_cancelled: bool


def as_terms(joint: Responses, prior: Responses) -> TermRatio | Clash:
    """Stops at the first clash that is sure not to cancel, since the cases may be very many."""
    cancelled = joint.names_in(prior.factors())
    cases_above, cases_below = list[Responses](), list[Responses]()
    above = ((cases_above, case) for case in _cases(joint, cancelled))
    below = ((cases_below, case) for case in _cases(prior, cancelled))
    shared: set[Hashable] | None = None  # the factors that all the cases so far have, which may yet cancel
    clashing: dict[Hashable, Clash] = {}
    count = 0
    for side, case in chain(islice(below, 1), above, below):
        side.append(case)
        factors = case.factors()
        key_of = {response: key for key, group in factors.items() for response in group}
        shared = {*factors} if shared is None else shared & factors.keys()
        for term in _terms(case):
            count += 1
            limits.require(count, limits.COUNTERFACTUAL_TERMS, "or more terms in a counterfactual")
            for clash in clashes(term.responses):
                clashing.setdefault(key_of[clash.district[0]], clash)
            for key, clash in clashing.items():
                if key not in shared:
                    return clash
    upper, lower = (
        [term for case in side for term in _terms(case.without(case.names_in(shared or ())))]
        for side in (cases_above, cases_below)
    )
    return TermRatio(upper, lower, bool(cancelled or shared))


def _cases(whole: Responses, cancelled: Collection[str]) -> Iterator[Responses]:
    stack = [whole]
    while stack:
        progress.tick()
        case = stack.pop().without(cancelled)
        if entries := next(filter(None, map(Clash.cases, clashes(case))), None):
            stack += filter(None, map(case.narrowed, reversed(entries)))
        else:
            yield case


def _terms(case: Responses) -> Iterator[SignedTerm]:
    """By inclusion and exclusion."""
    stack = [SignedTerm(1, case, case)]
    while stack:
        progress.tick()
        sign, responses, _ = term = stack.pop()
        if complement := next(filter(None, map(Clash.complement, clashes(responses))), None):
            response, excluded = complement
            stack += [SignedTerm(-sign, responses.asking(response, outcome), case) for outcome in excluded]
            stack.append(SignedTerm(sign, responses.asking(response, None), case))
        else:
            yield term
