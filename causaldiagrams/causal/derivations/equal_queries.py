"""Which queries the three rules of the do-calculus make equal, and by what uses of them."""

from __future__ import annotations

from collections.abc import Iterator

from causaldiagrams.causal.criteria.separation import requisite
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.derivations.derivation import Law
from causaldiagrams.causal.formulas.factors import Probability, Variables


class NoSuchStep(Exception):
    """The rules do not make two queries equal."""


def essential(dag: Dag, query: Probability) -> Probability:
    """The same probability with the fewest conditions, and as many of them set as can be.

    The three rules turn one query into another exactly if this is the same for both.
    """
    causes, evidence = requisite(dag, query.head, query.given, query.intervened)
    return Probability(query.head, frozenset(evidence), frozenset(causes))


def without_idle(dag: Dag, query: Probability) -> Probability:
    """With no `do` of a variable that is no ancestor of the rest. The laws alone allow that."""
    above = dag.ancestors(query.head | query.given, avoiding=query.intervened)
    read = {parent for name in above for parent in dag.parents[name]}
    return Probability(query.head, query.given, query.intervened & read)


def are_equal(dag: Dag, first: Probability, second: Probability) -> bool:
    """Whether the three rules turn one of these queries, which have one head, into the other."""
    return _conditions(essential(dag, first)) == _conditions(essential(dag, second))


def as_observed(dag: Dag, query: Probability) -> Probability | None:
    """The query with no `do` that rule 2 makes of the essential one, if it does."""
    least = essential(dag, query)
    observed = Probability(query.head, least.given | least.intervened)
    if least.intervened and _conditions(essential(dag, observed)) != _conditions(least):
        return None
    return observed


def _conditions(query: Probability) -> tuple[Variables, Variables]:
    return query.given, query.intervened


def rule_path(dag: Dag, old: Probability, new: Probability) -> list[tuple[Probability, Law]]:
    """A few uses of the rules that lead from `old` to `new`: each query on the way, and its rule."""
    if _conditions(old) == _conditions(new):
        return []
    least = essential(dag, old)
    direct = _path(dag, old, new, least)
    if direct is not None:
        return direct
    down, up = _path(dag, old, least, least), _path(dag, least, new, least)
    if down is None or up is None:
        raise NoSuchStep
    return down + up


def _path(
    dag: Dag, old: Probability, new: Probability, least: Probability
) -> list[tuple[Probability, Law]] | None:
    """A way that changes the role of each variable at most once, if there is one."""
    paths: list[list[tuple[Probability, Law]]] = [[]]
    tried = set()
    while paths:
        path = paths.pop()
        last = path[-1][0] if path else old
        if _conditions(last) in tried:
            continue
        tried.add(_conditions(last))
        if _conditions(essential(dag, last)) == _conditions(least):
            if _conditions(last) == _conditions(new):
                return path
            paths += [[*path, step] for step in _towards(last, new)][::-1]
    return None


def _towards(old: Probability, new: Probability) -> Iterator[tuple[Probability, Law]]:
    """Each query that one rule might make of `old` on the way to `new`, the shorter ones first."""
    none: Variables = frozenset()
    unseen, undone = old.given - new.free, old.intervened - new.free
    to_set, to_see = old.given & new.intervened, old.intervened & new.given
    done, seen = new.intervened - old.free, new.given - old.free
    for given, intervened, law in (  # the variables that enter or leave each role
        (unseen, none, Law.RULE1),
        (to_set, to_set, Law.RULE2),
        (none, undone, Law.RULE3),
        (none, done, Law.RULE3),
        (to_see, to_see, Law.RULE2),
        (seen, none, Law.RULE1),
    ):
        if given or intervened:
            yield Probability(old.head, old.given ^ given, old.intervened ^ intervened), law
