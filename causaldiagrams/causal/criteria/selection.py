"""What a selected sample says of the whole population.

A conditional is recoverable exactly if its conditions separate its targets from the selection (Bareinboim,
Tian and Pearl, "Recovering from selection bias in causal and statistical inference").
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.numerals import as_answer
from causaldiagrams.causal.criteria.separation import OpenPath, open_path
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query, is_point

SELECTED = "true"  # the outcome that a selected variable has in every record; `1` and `yes` say the same


def selection_path(dag: Dag, targets: Iterable[str], given: Iterable[str] = ()) -> OpenPath | None:
    """A path by which selection can bias `P(targets | given)`. A selected variable that is given is true."""
    if not dag.selected:
        return None
    return open_path(dag, dag.in_order(targets), dag.in_order(dag.selected), list(given))


def show_bias(path: OpenPath) -> str:
    last = path.variables[-1]
    link = f", and the path {path} is open" if path.arrows else ""
    return f"only records with `{last} = {SELECTED}` are selected{link}"


def spelt_alike(dag: Dag, *queries: Query) -> list[Query]:
    """The queries, with the first spelling of `true`, `yes` or 1 wherever a selected variable has one."""
    first: dict[tuple[str, int], str] = {}

    def spelling(name: str, outcome: str) -> str:
        answer = as_answer(outcome)
        return outcome if answer is None else first.setdefault((name, answer), outcome)

    def respelt(item: Item) -> Item:
        if (name := item.variable.name) not in dag.selected or not item.outcomes:
            return item
        return item._replace(outcomes=tuple(spelling(name, outcome) for outcome in item.outcomes))

    return [
        Query(tuple(map(respelt, targets)), tuple(map(respelt, conditions)), mean)
        for targets, conditions, mean in queries
    ]


def require_selected_only(dag: Dag, conditions: Sequence[Item]) -> None:
    """Refuse a condition that reaches beyond the records that were kept."""
    for item in conditions:
        name = item.variable.name
        if name in dag.selected and not _says_selected(item):
            raise Unanswerable(
                f"only records with `{name} = {SELECTED}` are selected, so a condition can say nothing else "
                f"of `{name}`"
            )


def _says_selected(item: Item) -> bool:
    if item.intervened or not (item.outcomes and is_point(item)):
        return False
    return as_answer(item.outcomes[0]) == 1


def require_testable(
    dag: Dag, left: Sequence[str], right: Sequence[str], given: Sequence[Item], nearly: bool
) -> None:
    """Refuse an independence that may differ between the sample and the population.

    It does not if the conditional of one side on the rest is recoverable. A tolerance needs the joint.
    """
    require_selected_only(dag, given)
    held = [item.variable.name for item in given if item.outcomes is None or is_point(item)]
    loose = [item.variable.name for item in given if item.outcomes is not None and not is_point(item)]
    path = selection_path(dag, [*left, *right, *loose], held)
    if path and (
        nearly
        or loose
        or not dag.selected.isdisjoint([*left, *right])
        or (selection_path(dag, left, [*right, *held]) and selection_path(dag, right, [*left, *held]))
    ):
        raise Unanswerable(
            f"the sample does not show whether this holds in the population: {show_bias(path)}"
        )
