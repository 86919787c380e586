"""Rewriting a counterfactual as an intervention on edges, or showing that it is not identifiable.

Factors that it shares with its conditions cancel. Each district that is left must meet one outcome of each
variable (Correa, Lee and Bareinboim, "Nested counterfactual identification from arbitrary surrogate
experiments"). Then every mechanism is in one world, and only some edges are set: `Y[X = x]` given `X` keeps
the actual `X`, and hands `x` to its children (Shpitser and Tchetgen Tchetgen, "Causal inference with a
graphical hierarchy of interventions").
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeAlias, TypeVar

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.formulas.factors import Namesake
from causaldiagrams.causal.identification.blocks import BlockFormula
from causaldiagrams.causal.identification.cases import Clash, as_terms, clashes
from causaldiagrams.causal.identification.potential_outcomes import (
    Counterfactual,
    Outcomes,
    Response,
    Responses,
    Spelling,
    WiredItem,
    conditions_among,
)
from causaldiagrams.causal.query import (
    Item,
    Query,
    Variable,
    is_counterfactual,
    names,
    require_one_mean,
    require_valid_interventions,
    wire_names,
)

SetEdges: TypeAlias = Mapping[tuple[str, str], str]  # the outcome or namesake that a parent hands a child
_Key = TypeVar("_Key", bound=Hashable)


class OneWorld(NamedTuple):
    """A query with no counterfactual variables, and the edges that are set where `do` cannot say it."""

    query: Query
    edges: SetEdges = {}
    obstacle: str = ""  # why there is no such query, and no formula
    is_impossible: bool = False
    blocks: BlockFormula | None = None  # the effects that it is made of, if `query` only shows the roles
    drops_conditions: bool = False
    namesakes: Mapping[Variable, str] = {}  # the wires that cannot have their variable's name
    of_namesakes: Query = Query(())  # the entries on those, which `query` lacks; if impossible, all wires

    @property
    def compares_worlds(self) -> bool:
        """Whether `query` alone is not what was asked."""
        is_rewritten = self.edges or self.blocks or self.drops_conditions or self.namesakes
        return bool(is_rewritten or self.obstacle or self.is_impossible)


def in_one_world(
    dag: Dag,
    query: Query,
    spelling: Spelling,
    outcomes: Outcomes | None,
    measured: Iterable[str] | None = None,
) -> OneWorld:
    """Any query, checked and made ready for the methods that know only one world.

    With other sources, which have only the `measured` variables, no edges are set.
    """
    dag.require_stochastic("identification")
    require_valid_interventions(query)
    dag.require(item.variable.name for item in query.entries)
    if not is_counterfactual(query) and len(names(query.conditions)) == len(query.conditions):
        return OneWorld(query)
    if query.mean:
        require_one_mean(len(wire_names(query.targets)))
    unmeasured = () if measured is None else {*dag.observed}.difference(measured)
    worlds = Counterfactual(dag, query, spelling, outcomes, unmeasured)
    if not worlds.is_possible(conditions_among(worlds.entries)):
        raise _contradiction()
    if not is_counterfactual(query):
        return OneWorld(query)
    bare = Query(
        tuple(map(_in_actual_world, query.targets)),
        tuple(map(_in_actual_world, query.conditions)),
        query.mean,
    )
    wires = _distinct_names(
        dag, {entry.wire: entry.item.variable.name for entry in worlds.entries if entry.is_wire}
    )
    namesakes = _namesakes({each.item.variable: wires[each.wire] for each in worlds.entries if each.is_wire})
    on_wires = Query(_wires(query.targets, namesakes), _wires(query.conditions, namesakes), query.mean)
    impossible = OneWorld(bare, is_impossible=True, namesakes=namesakes, of_namesakes=on_wires)
    if not worlds.is_possible(worlds.entries):
        return impossible
    joint, prior = _with_and_without_targets(worlds)
    shared = joint.names_in(prior.factors())
    for top, bottom in (joint, prior), (joint.without(shared), prior.without(shared)):
        if not (any(clashes(top)) or any(clashes(bottom))):
            whole, part = _Rewriting(top), _Rewriting(bottom)
            rewritten = whole.conditional(query.mean)._replace(drops_conditions=top.needed != joint.needed)
            # The targets may make two worlds agree that differ under the conditions alone.
            agree = whole.named_edges(bottom.needed) == part.named_edges(bottom.needed)
            if agree and (measured is None or not rewritten.edges):
                return rewritten
    quotient = as_terms(joint, prior)
    if isinstance(quotient, Clash):
        return OneWorld(bare, obstacle=quotient.reason)
    if not quotient.below:
        raise _contradiction()
    if not quotient.above:
        return impossible
    blocks = BlockFormula(quotient, on_wires, wires)
    return OneWorld(bare, blocks=blocks, drops_conditions=quotient.has_cancelled, namesakes=namesakes)


def _contradiction() -> InputError:
    return InputError("the conditions contradict each other, so they have probability zero in every model")


def _distinct_names(dag: Dag, variables: Mapping[_Key, str]) -> dict[_Key, str]:
    """The first to have a variable takes its name, and each of the others one prime more."""
    distinct: dict[_Key, str] = {}
    taken = set[str]()
    for key, variable in variables.items():
        name = variable
        while name in taken or (name != variable and name in dag.parents):
            name += "'"
        taken.add(name)
        distinct[key] = variable if name == variable else Namesake(name, variable)
    return distinct


def _namesakes(wires: Mapping[Variable, str]) -> dict[Variable, str]:
    return {variable: name for variable, name in wires.items() if isinstance(name, Namesake)}


def _simplified(worlds: Counterfactual) -> list[WiredItem]:
    """The entries, less outcomes that cannot occur and events that the rest imply."""
    entries = list(worlds.entries)
    for at, entry in enumerate(entries):
        if len(outcomes := entry.item.outcomes or ()) > 1 and not entry.item.negated:
            rest = entries if entry.is_target else conditions_among(entries)
            entries[at] = entry.at(
                *[each for each in outcomes if worlds.is_possible([*rest, entry.at(each)])]
            )
    for entry in [entry for entry in reversed(entries) if not (entry.is_wire or entry.item.intervened)]:
        rest = entries.copy()
        rest.remove(entry)
        if not worlds.is_possible([*(rest if entry.is_target else conditions_among(rest)), entry.opposite()]):
            entries = rest
    return entries


def _with_and_without_targets(worlds: Counterfactual) -> tuple[Responses, Responses]:
    joint = Responses(worlds, _simplified(worlds))
    given = conditions_among(joint.entries)
    # Where the targets allow a wire just one outcome, its other rows are 0 whatever they are divided by.
    outcomes = [(entry, joint.outcome[joint.on_wire[entry.wire]]) for entry in given if entry.is_wire]
    assumed = [entry.at(outcome) for entry, outcome in outcomes if isinstance(outcome, str)]
    return joint, Responses(worlds, given, assumed)


class _Rewriting:
    """Entries in the one world of the responses that are needed. A given wire outside them is set."""

    def __init__(self, responses: Responses) -> None:
        kept, on_wire = responses.needed, responses.on_wire
        read = {outcome for each in kept for outcome in each.inputs}

        def claim_to_name(entry: WiredItem) -> tuple[bool, bool]:
            """What is set has the first claim to its variable's name, and then what is asked or read."""
            response = on_wire[entry.wire]
            is_asked = any(each.is_target for each in responses.about[response])
            return not entry.item.intervened, not is_asked and responses.outcome[response] not in read

        wired = sorted(
            [each for each in responses.entries if each.is_wire or each.item.intervened], key=claim_to_name
        )
        shown = [*kept, *[on_wire[entry.wire] for entry in wired]]
        name_of = _distinct_names(responses.worlds.dag, {response: response.name for response in shown})
        entries = [
            (each, name_of[on_wire[each.wire]]) for each in responses.entries if on_wire[each.wire] in name_of
        ]
        self._namesakes = _namesakes({entry.item.variable: name for entry, name in entries})
        self._entries = [
            entry._replace(item=entry.item._replace(variable=Variable(name))) for entry, name in entries
        ]
        self._kept = {each.name for each in kept}
        self._outcome = {name: responses.outcome[response] for response, name in name_of.items()}
        self.edges: dict[tuple[str, str], str] = {}
        for response in kept:
            for parent, outcome in responses.mentions(response):
                if outcome != self._outcome.get(parent):
                    handed = outcome if isinstance(outcome, str) else name_of[responses.source[outcome]]
                    self.edges[parent, response.name] = handed

    def named_edges(self, responses: Iterable[Response]) -> SetEdges:
        """Those into some responses that are set to an outcome."""
        children = {each.name for each in responses}
        return {e: to for e, to in self.edges.items() if e[1] in children and not isinstance(to, Namesake)}

    def conditional(self, mean: bool) -> OneWorld:
        """With `do` for each variable that is needed only at one outcome."""
        handed: dict[str, set[str]] = {}
        for (parent, _), outcome in self.edges.items():
            handed.setdefault(parent, set()).add(outcome)
        done = {name: min(at) for name, at in handed.items() if len(at) == 1 and name not in self._outcome}
        conditions = [Item(Variable(name), (outcome,), intervened=True) for name, outcome in done.items()]
        sides = [entry.item for entry in self._entries if entry.is_target], conditions + self._conditions()

        def on(namesakes: bool) -> Query:
            targets, given = (
                tuple(i for i in side if isinstance(i.variable.name, Namesake) == namesakes) for side in sides
            )
            return Query(targets, given, mean)

        edges = {edge: outcome for edge, outcome in self.edges.items() if edge[0] not in done}
        return OneWorld(
            on(namesakes=False), edges, namesakes=self._namesakes, of_namesakes=on(namesakes=True)
        )

    def _conditions(self) -> list[Item]:
        items = [entry.item for entry in conditions_among(self._entries)]
        for name, outcome in self._outcome.items():
            if name in self._kept or any(item.intervened and item.variable.name == name for item in items):
                continue
            wire = Item(Variable(name))
            known = wire if wire in items else wire._replace(outcomes=(str(outcome),))
            items = [*[item for item in items if item != known], known._replace(intervened=True)]
        return items


def _in_actual_world(item: Item) -> Item:
    return item._replace(variable=Variable(item.variable.name))


def _wires(items: Iterable[Item], namesakes: Mapping[Variable, str]) -> tuple[Item, ...]:
    """Those that are wires, under their names in the formula."""
    named = [(item, namesakes.get(item.variable, item.variable.name)) for item in items]
    return tuple(item._replace(variable=Variable(name)) for item, name in named if item.outcomes is None)
