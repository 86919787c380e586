"""The complete adjustment criterion.

A set adjusts exactly if it holds no descendant of a variable on a proper causal path and blocks every other
path (Shpitser, VanderWeele and Robins, "On the validity of covariate adjustment for estimating causal
effects"). In a selected sample, it must block them together with the selection, which the causal paths alone
may link to the outcomes (Correa, Tian and Bareinboim, "Generalized adjustment under confounding and selection
biases").
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.criteria.selection import selection_path, show_bias
from causaldiagrams.causal.criteria.separation import OpenPath, open_path
from causaldiagrams.causal.criteria.separators import Separators, minimal_separators
from causaldiagrams.causal.dag import Dag, missing_from_data, show_set


def adjustment_flaw(
    dag: Dag, treatments: Sequence[str], outcomes: Sequence[str], covariates: Sequence[str]
) -> str | None:
    """Why adjusting for `covariates` does not give the effect, or None if it does."""
    dag.require_stochastic("adjustment")
    _require_disjoint(dag, treatments, outcomes, covariates)
    if missing := missing_from_data(dag, (*covariates, *treatments, *outcomes), (*treatments, *outcomes)):
        return missing
    causal = on_causal_paths(dag, treatments, outcomes)
    forbidden = dag.descendants(causal, avoiding=treatments)
    for covariate in covariates:
        if covariate in causal:
            return f"`{covariate}` lies on a causal path from the treatment to the outcome"
        if covariate in forbidden:
            source = dag.in_order(causal & dag.ancestors([covariate], avoiding=treatments))[0]
            return f"`{covariate}` descends from `{source}`, which carries the effect of the treatment"
    graph = back_door_graph(dag, treatments, causal)
    if path := open_path(graph, treatments, outcomes, [*covariates, *dag.selected]):
        opened = dag.selected and not open_path(graph, treatments, outcomes, covariates)
        return f"the path {path} is open{' among the selected records' if opened else ''}, and is not causal"
    bias = selection_path(graph, outcomes)
    return show_bias(bias) if bias else None


class MarkedSet(NamedTuple):
    """The covariates that a file marks `adjusted`, and why they do not give the effect, if they do not."""

    variables: tuple[str, ...]
    flaw: str | None

    def __str__(self) -> str:
        verdict = f"is not valid: {self.flaw}" if self.flaw else "is valid, and the formula adjusts for it"
        return f"the set marked `adjusted`, {show_set(self.variables)}, {verdict}"

    def as_json(self) -> dict[str, object]:
        return {"variables": list(self.variables), "valid": not self.flaw, "reason": self.flaw}


def marked_set(dag: Dag, treatments: Collection[str], outcomes: Collection[str]) -> MarkedSet | None:
    """The verdict on the set that the DAG's file marks, if it may be meant for this effect."""
    if not (dag.adjusted and treatments and outcomes):
        return None
    for marked, asked in (dag.exposures, treatments), (dag.outcomes, outcomes):
        if marked and set(marked) != set(asked):
            return None
    covariates = tuple(dag.adjusted)
    if both := dag.in_order({*treatments, *outcomes}.intersection(covariates)):
        return MarkedSet(covariates, f"`{both[0]}` is a treatment or an outcome")
    flaw = adjustment_flaw(dag, dag.in_order(treatments), dag.in_order(outcomes), covariates)
    return MarkedSet(covariates, flaw)


def effect_selection_path(dag: Dag, treatments: Sequence[str], outcomes: Sequence[str]) -> OpenPath | None:
    """A path from the outcomes to the selection that, by being open, leaves the effect unrecoverable.

    See Correa, Tian and Bareinboim, "Identification of causal effects in the presence of selection bias".
    """
    causal = on_causal_paths(dag, treatments, outcomes)
    return selection_path(back_door_graph(dag, treatments, causal), outcomes)


def adjustment_sets(
    dag: Dag, treatments: Sequence[str], outcomes: Sequence[str], given: Sequence[str] = ()
) -> Separators:
    """The minimal observed sets that adjust, within each stratum of `given`."""
    dag.require_stochastic("adjustment")
    _require_disjoint(dag, treatments, outcomes, given)
    causal = on_causal_paths(dag, treatments, outcomes)
    # Strata that the treatment can change are not the same people in both worlds.
    forbidden = dag.descendants(treatments) if given else dag.descendants(causal, avoiding=treatments)
    graph = back_door_graph(dag, treatments, causal)
    if (
        not forbidden.isdisjoint(given)
        or not (dag.latent | dag.selected).isdisjoint([*treatments, *outcomes])
        or selection_path(graph, outcomes, given)
    ):
        return Separators([], complete=True)
    held = [*given, *dag.selected.difference(given)]
    return minimal_separators(
        graph, treatments, outcomes, held, forbidden | dag.latent, limits.SEPARATOR_WORK
    )


def _require_disjoint(dag: Dag, *groups: Sequence[str]) -> None:
    roles = Counter(variable for group in groups for variable in dict.fromkeys(group))
    dag.require(roles)
    for variable, count in roles.items():
        if count > 1:
            raise InputError(f"`{variable}` can be only one of a treatment, an outcome and a covariate")


def on_causal_paths(dag: Dag, treatments: Sequence[str], outcomes: Sequence[str]) -> set[str]:
    """The variables after the first on directed paths that meet the treatments only there."""
    return dag.descendants(treatments) & dag.ancestors(outcomes, avoiding=treatments)


def back_door_graph(dag: Dag, treatments: Sequence[str], causal: set[str]) -> Dag:
    """`dag` without the first edge of each proper causal path."""
    return dag.without_edges([(x, child) for x in treatments for child in dag.children[x] if child in causal])
