"""What a DAG with hidden or selected variables says of a distribution, beyond independencies."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import permutations
from typing import NamedTuple

from causaldiagrams.base.budget import Budget
from causaldiagrams.causal.criteria.districts import confounded_groups, visible_parents
from causaldiagrams.causal.criteria.separators import minimal_separators
from causaldiagrams.causal.dag import Dag


class Instrumental(NamedTuple):
    """For each outcome of `treatments` and `given`, Σ_y max_z P(y, treatments | z, given) is at most 1."""

    instrument: str
    treatments: list[str]
    outcome: str
    given: list[str]


def instrumental_inequalities(dag: Dag, hidden: Collection[str], budget: Budget) -> Iterator[Instrumental]:
    """One wherever setting some causes of a variable would separate it from another that they do not affect.

    See Pearl, "On the testability of causal models with latent and instrumental variables", and Evans,
    "Graphical methods for inequality constraints in marginalized DAGs".
    """
    seen = [name for name in dag.order if name not in hidden and name not in dag.selected]
    for outcome in seen:
        causes = visible_parents(dag, [outcome], hidden) - dag.selected
        choices = [[name] for name in dag.in_order(causes)]
        if len(causes) > 1:
            choices.append(dag.in_order(causes))
        for treatments in choices:
            affected = dag.descendants(treatments)
            if not affected.isdisjoint(dag.selected):
                continue
            cut = dag.mutilated(out_of=treatments)
            barred, selected = affected.union(hidden), dag.in_order(dag.selected)
            for instrument in seen:
                if instrument not in affected and instrument not in causes:
                    budget.spend(20 + 4 * len(dag.variables))
                    for given in minimal_separators(cut, [instrument], [outcome], selected, barred, 0).sets:
                        yield Instrumental(instrument, treatments, outcome, list(given))


def is_instrument_graph(dag: Dag, hidden: Collection[str]) -> bool:
    """Whether what is seen is `Z -> X -> Y` with `X <-> Y`, perhaps with `Z <-> X` beside or for `Z -> X`."""
    seen = [name for name in dag.order if name not in hidden]
    if len(seen) != 3 or dag.selected:
        return False
    groups = confounded_groups(dag, hidden)
    parents = {name: visible_parents(dag, [name], hidden) for name in seen}
    return any(
        (parents[z], parents[x] - {z}, parents[y]) == (set(), set(), {x})
        and {x, y} in groups
        and (z in parents[x] or {z, x} in groups)
        and not any({z, y} <= group for group in groups)
        for z, x, y in permutations(seen)
    )


def is_submodel(small: Dag, large: Dag, visible: Collection[str]) -> bool:
    """Whether `large` has every arrow and every hidden common cause that `small` has among `visible`."""
    hidden_in_small, hidden_in_large = (set(dag.variables).difference(visible) for dag in (small, large))
    for name in visible:
        if not visible_parents(small, [name], hidden_in_small) <= visible_parents(
            large, [name], hidden_in_large
        ):
            return False
    groups = confounded_groups(large, hidden_in_large)
    return all(any(group <= other for other in groups) for group in confounded_groups(small, hidden_in_small))


def visible_submodel(dag: Dag, hidden: Collection[str], budget: Budget) -> Dag:
    """A DAG with nothing hidden or selected, all of whose distributions `dag` can give.

    A variable that sees all the parents of another, a hidden one among them, can work that other out, so an
    arrow between them adds no distribution (Henson, Lal and Pusey, "Theory-independent limits on correlations
    from generalized Bayesian networks"). Selection can give its parents any joint distribution.
    """
    parents = {name: visible_parents(dag, [name], hidden) for name in dag.order if name not in hidden}
    groups = confounded_groups(dag, hidden)
    sources: dict[str, set[int]] = {name: set() for name in parents}
    for index, group in enumerate(groups):
        for name in group:
            sources[name].add(index)
    pairs = [pair for group in groups for pair in permutations(dag.in_order(group), 2)]
    grown = True
    while grown:
        grown = False
        budget.spend(len(pairs))
        for first, second in pairs:
            sees_all = parents[first] <= parents[second] and sources[first] <= sources[second]
            if sees_all and first not in parents[second]:
                parents[second].add(first)
                grown = True
    order = Dag(dag.name, {name: dag.in_order(its) for name, its in parents.items()}).order
    for selection in dag.in_order(dag.selected):
        earlier: set[str] = set()
        for name in filter(parents[selection].__contains__, order):
            if parents[name] - dag.selected <= earlier and name not in dag.selected:
                parents[name] = set(earlier)
            earlier.add(name)
    kept = [name for name in order if name not in dag.selected]
    return Dag(dag.name, {name: dag.in_order(parents[name] - dag.selected) for name in kept})
