"""Rewriting a counterfactual as an intervention on edges, or showing that it is not identifiable.

Factors that it shares with its conditions cancel. Each district that is left must meet one outcome of each
variable (Correa, Lee and Bareinboim, "Nested counterfactual identification from arbitrary surrogate
experiments"). Then every mechanism is in one world, and only some edges are set: `Y[X = x]` given `X` keeps
the actual `X`, and hands `x` to its children (Shpitser and Tchetgen Tchetgen, "Causal inference with a
graphical hierarchy of interventions").
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.identification.potential_outcomes import (
    Counterfactual,
    Outcome,
    Response,
    Responses,
    Spelling,
    WiredItem,
    conditions_among,
    is_summed,
)
from causaldiagrams.causal.query import (
    Item,
    Query,
    Variable,
    is_counterfactual,
    require_one_mean,
    require_valid_interventions,
)

SetEdges: TypeAlias = Mapping[tuple[str, str], str]  # the outcome that a parent hands to a child


class OneWorld(NamedTuple):
    """A query with no counterfactual variables, and the edges that are set where `do` cannot say it."""

    query: Query
    edges: SetEdges = {}
    obstacle: str = ""  # why there is no such query, and no formula
    is_impossible: bool = False
    parts: tuple[OneWorld, ...] = ()  # the chances to divide, if `query` only shows the variables' roles
    subtracts: str = ""  # a variable whose event is a complement, so that `parts` are also to be subtracted
    drops_conditions: bool = False

    @property
    def compares_worlds(self) -> bool:
        """Whether `query` alone is not what was asked."""
        return bool(self.edges or self.obstacle or self.is_impossible or self.parts or self.drops_conditions)


def in_one_world(dag: Dag, query: Query, spelling: Spelling) -> OneWorld:
    """Any query, checked and made ready for the methods that know only one world."""
    dag.require_stochastic("identification")
    require_valid_interventions(query)
    dag.require(item.variable.name for item in query.targets + query.conditions)
    if not is_counterfactual(query):
        return OneWorld(query)
    if query.mean:
        require_one_mean(sum(item.outcomes is None for item in query.targets))
    worlds = Counterfactual(dag, query, spelling)
    bare = Query(tuple(map(_plain, query.targets)), tuple(map(_plain, query.conditions)), query.mean)
    if not worlds.is_possible(conditions_among(worlds.entries)):
        raise InputError("the conditions contradict each other, so they have probability zero in every model")
    if not worlds.is_possible(worlds.entries):
        return OneWorld(bare, is_impossible=True)
    joint, prior = _with_and_without_targets(worlds)
    above, below = joint.less_factors_of(prior), prior.less_factors_of(joint)
    clashes = [*_clashes(above), *_clashes(below)]
    if final := next((clash for clash in clashes if not clash.is_complement), None):
        return OneWorld(bare, obstacle=final.reason)
    if clashes:
        leaves = {clash.name for clash in clashes}
        terms = above, below, above.without(leaves), below.without(leaves)
        return OneWorld(bare, parts=tuple(_Rewriting(each).chance() for each in terms), subtracts=min(leaves))
    for top, bottom in (joint, prior), (above, below):
        if not (any(_clashes(top)) or any(_clashes(bottom))):
            whole, part = _Rewriting(top), _Rewriting(bottom)
            rewritten = whole.conditional(query.mean)._replace(drops_conditions=top.needed != joint.needed)
            if whole.edges_into(bottom.needed) == part.edges:
                return rewritten
    # The targets make two worlds agree that differ under the conditions alone.
    return rewritten._replace(parts=(whole.chance(), part.chance()))


def two_namesakes(name: str) -> Unanswerable:
    return Unanswerable(
        f"a formula has one wire for `{name}`, and this query needs it for two worlds",
        hint=f"give `{name}` an outcome in each",
    )


def _simplified(worlds: Counterfactual) -> list[WiredItem]:
    """The entries, less outcomes that cannot occur and targets that the rest imply."""
    entries = list(worlds.entries)
    for at, entry in enumerate(entries):
        if len(outcomes := entry.item.outcomes or ()) > 1 and not entry.item.negated:
            rest = entries if entry.is_target else conditions_among(entries)
            entries[at] = entry.at(
                *[each for each in outcomes if worlds.is_possible([*rest, entry.at(each)])]
            )
    for entry in [entry for entry in reversed(entries) if entry.is_target and not entry.is_wire]:
        rest = entries.copy()
        rest.remove(entry)
        if not worlds.is_possible([*rest, entry.opposite()]):
            entries = rest
    return entries


def _with_and_without_targets(worlds: Counterfactual) -> tuple[Responses, Responses]:
    joint = Responses(worlds, _simplified(worlds))
    given = conditions_among(joint.entries)
    # Where the targets allow a wire just one outcome, its other rows are 0 whatever they are divided by.
    outcomes = [(entry, joint.outcome[joint.on_wire[entry.wire]]) for entry in given if entry.is_wire]
    assumed = [entry.at(outcome) for entry, outcome in outcomes if isinstance(outcome, str)]
    return joint, Responses(worlds, given, assumed)


class _Clash(NamedTuple):
    """A district that meets several outcomes of one variable, or a named outcome of a latent one."""

    name: str
    met: Mapping[Outcome, Response]
    district: Sequence[Response]
    among: Responses

    @property
    def is_complement(self) -> bool:
        """Whether it is just as in `P(Y[X = x], X != x)`, which is `P(Y[X = x]) - P(Y, X = x)`."""
        unknown = [outcome for outcome in self.met if is_summed(outcome)]
        if len(self.met) != 2 or len(unknown) != 1 or any(unknown[0] in r.inputs for r in self.among.needed):
            return False
        events = [entry.item for entry in self.among.about[self.met[unknown[0]]]]
        return all(
            event.bound or (event.negated and self.met.keys() >= {*(event.outcomes or ())})
            for event in events
        )

    @property
    def reason(self) -> str:
        name = self.name
        if name in self.among.worlds.dag.latent and not all(map(is_summed, self.met)):
            return f"`{name}` is latent, so no data tells its outcomes apart"
        ((repeated, count),) = Counter(each.name for each in self.district).most_common(1)
        if count > 1:
            return f"it needs `{repeated}` in two worlds, and no data shows how the two go together"
        first, second, *_ = [each.name for each in self.met.values()]
        if first != name:
            return f"`{first}` and `{second}` are confounded, and meet different outcomes of `{name}`"
        return (
            f"hidden confounding links `{name}` to `{second}`, which meets an outcome that `{name}` did not "
            f"have (if `{name}` has just two, the chance with one may follow from that with the other)"
        )


def _clashes(responses: Responses) -> Iterator[_Clash]:
    latent = responses.worlds.dag.latent
    for district in responses.groups(latent):
        met: dict[str, dict[Outcome, Response]] = {}
        for response in district:
            for name, outcome in responses.mentions(response):
                met.setdefault(name, {}).setdefault(outcome, response)
        for name, outcomes in met.items():
            if len(outcomes) > 1 or (name in latent and not is_summed(*outcomes)):
                yield _Clash(name, outcomes, district, responses)


class _Rewriting:
    """Entries in the one world of the responses that are needed. A given wire outside them is set."""

    def __init__(self, responses: Responses) -> None:
        kept, entries = responses.needed, responses.entries
        self._kept = {each.name: each for each in kept}
        named, on_wire = dict(self._kept), responses.on_wire
        read = {outcome for each in kept for outcome in each.inputs}

        def is_idle(entry: WiredItem) -> bool:
            response = on_wire[entry.wire]
            is_asked = any(each.is_target or each.item.intervened for each in responses.about[response])
            return not is_asked and responses.outcome[response] not in read

        for entry in sorted([each for each in entries if each.is_wire or each.item.intervened], key=is_idle):
            response = on_wire[entry.wire]
            if named.setdefault(response.name, response) != response and not is_idle(entry):
                raise two_namesakes(response.name)
        self._entries = [each for each in entries if named.get(on_wire[each.wire].name) == on_wire[each.wire]]
        self._outcome = {name: responses.outcome[response] for name, response in named.items()}
        self.edges = {
            (parent, response.name): outcome
            for response in kept
            for parent, outcome in responses.mentions(response)
            if isinstance(outcome, str) and outcome != self._outcome.get(parent)
        }

    def edges_into(self, responses: Iterable[Response]) -> SetEdges:
        children = {each.name for each in responses}
        return {edge: outcome for edge, outcome in self.edges.items() if edge[1] in children}

    def conditional(self, mean: bool) -> OneWorld:
        """With `do` for each variable that is needed only at one outcome."""
        handed: dict[str, set[str]] = {}
        for (parent, _), outcome in self.edges.items():
            handed.setdefault(parent, set()).add(outcome)
        done = {name: min(at) for name, at in handed.items() if len(at) == 1 and name not in self._outcome}
        conditions = [Item(Variable(name), (outcome,), intervened=True) for name, outcome in done.items()]
        targets = tuple(_plain(entry.item) for entry in self._entries if entry.is_target)
        edges = {edge: outcome for edge, outcome in self.edges.items() if edge[0] not in done}
        return OneWorld(Query(targets, (*conditions, *self._conditions()), mean), edges)

    def chance(self) -> OneWorld:
        """That of the targets and of the conditions that are kept."""
        items = [e.item for e in self._entries if e.is_target or e.item.variable.name in self._kept]
        conditions = tuple(item for item in self._conditions() if item.variable.name not in self._kept)
        return OneWorld(Query(tuple(dict.fromkeys(map(_plain, items))), conditions), self.edges)

    def _conditions(self) -> list[Item]:
        items = [_plain(entry.item) for entry in conditions_among(self._entries)]
        for name, outcome in self._outcome.items():
            if name in self._kept or any(item.intervened and item.variable.name == name for item in items):
                continue
            if (wire := Item(Variable(name))) in items:
                items[items.index(wire)] = wire._replace(intervened=True)
            else:
                items.append(Item(Variable(name), (str(outcome),), intervened=True))
        return items


def _plain(item: Item) -> Item:
    return item._replace(variable=Variable(item.variable.name))
