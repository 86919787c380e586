"""Districts: the groups of visible variables that hidden common causes link.

They are the c-components of Tian and Pearl, "A general identification condition for causal effects". Callers
say what is `hidden`, which may be more than a DAG's latents. The ID algorithm splits one graph thousands of
times, so `projection` has the same notion on bit sets.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.dag import Dag


def districts(dag: Dag, variables: Sequence[str], hidden: Collection[str]) -> list[list[str]]:
    """The districts of the subgraph on these visible variables, in the order given."""
    return district_sets(dag, variables, hidden).groups(variables)


def district_sets(dag: Dag, variables: Collection[str], hidden: Collection[str]) -> UnionFind[str]:
    """Disjoint sets that each hold one district of these variables, and its hidden causes."""
    linked: UnionFind[str] = UnionFind()
    for name in (*variables, *hidden_causes(dag, variables, hidden)):
        for parent in dag.parents[name]:
            if parent in hidden:
                linked.union(parent, name)
    return linked


def hidden_causes(dag: Dag, variables: Iterable[str], hidden: Collection[str]) -> set[str]:
    """The hidden variables with a directed path to one of these through hidden variables alone."""
    return {name for name in _through_hidden(variables, dag.parents, hidden) if name in hidden}


def visible_parents(dag: Dag, variables: Iterable[str], hidden: Collection[str]) -> set[str]:
    """The visible variables with a directed path to one of these through hidden variables alone."""
    return {name for name in _through_hidden(variables, dag.parents, hidden) if name not in hidden}


def confounded_groups(dag: Dag, hidden: Collection[str]) -> list[set[str]]:
    """The largest sets of visible variables that share a hidden cause."""
    groups: list[set[str]] = []
    reached = [
        {name for name in _through_hidden([cause], dag.children, hidden) if name not in hidden}
        for cause in dag.in_order(hidden)
    ]
    for group in sorted(reached, key=len, reverse=True):
        if len(group) > 1 and not any(group <= larger for larger in groups):
            groups.append(group)
    return groups


def _through_hidden(
    start: Iterable[str], edges: Mapping[str, Sequence[str]], hidden: Collection[str]
) -> set[str]:
    """The ends of the paths from `start` along `edges` whose inner variables are all hidden."""
    passed, reached = list(start), set()
    for name in passed:
        fresh = [other for other in edges[name] if other not in reached]
        reached.update(fresh)
        passed += [other for other in fresh if other in hidden]
    return reached
