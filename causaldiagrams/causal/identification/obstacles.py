"""Why an effect, or a whole comb, is not identifiable."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.criteria.districts import district_sets
from causaldiagrams.causal.dag import Dag, show_set
from causaldiagrams.causal.formulas.factors import Variables
from causaldiagrams.causal.identification.formula_search import FormulaSearch
from causaldiagrams.causal.identification.one_world import SetEdges
from causaldiagrams.diagram import Kind


class Hedge(NamedTuple):
    """Two sets, each held together by hidden confounding, of which only the larger holds treatments.

    Within the larger, all are ancestors of the smaller, which reaches the outcomes past no treatment.
    """

    larger: tuple[str, ...]
    smaller: tuple[str, ...]
    treatments: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"{show_set(self.larger)} and {show_set(self.smaller)} form a hedge: hidden confounding links "
            f"all of the first set, and can mimic the effect of {listed_names(self.treatments)} on the second"
        )


def find_hedge(dag: Dag, outcomes: Variables, treatments: Variables, edges: SetEdges) -> Hedge | None:
    """A hedge for `P(outcomes | do(treatments))` with some edges set, if that is not identifiable."""
    if not ((treatments or edges) and dag.latent):
        return None
    search = FormulaSearch(dag, outcomes, treatments, edges)
    found = search.hedge(search.observed)
    if not found:
        return None
    require_noise(dag, outcomes | treatments)
    smaller, larger = map(dag.in_order, found)
    causes = treatments | search.edge_parents.difference(smaller)
    return Hedge(tuple(larger), tuple(smaller), tuple(name for name in larger if name in causes))


def comb_obstacle(dag: Dag) -> str | None:
    """Why the observed distribution does not fix the comb, or None if it does.

    The comb is a product over districts. If no member of one is a parent of another, its factor is Tian's,
    which is identifiable. Otherwise not even the effect of that parent on everything else is (Tian and Pearl,
    "A general identification condition for causal effects").
    """
    dag.require_stochastic("identification")
    if dag.selected:
        require_noise(dag, dag.observed)
        return f"`{dag.in_order(dag.selected)[0]}` is selected, so no data shows how often it is false"
    relevant = dag.ancestors(dag.observed)
    districts = district_sets(dag, dag.observed, dag.latent)
    for variable in dag.observed:
        for child in dag.children[variable]:
            if child in relevant and districts.find(child) == districts.find(variable):
                require_noise(dag, dag.observed)
                while child in dag.latent:
                    child = next(below for below in dag.children[child] if below in relevant)
                return (
                    f"`{variable}` acts on `{child}`, and hidden confounding links the two, so nothing "
                    f"observed shows what happens when the value that leaves `{variable}` is changed"
                )
    return None


def noiseless_ancestor(dag: Dag, variables: Collection[str]) -> str | None:
    """An ancestor of `variables` that is deterministic, and has no latent source of chance behind it."""
    if dag.kind is not Kind.DETERMINISTIC and not dag.deterministic:
        return None
    ancestors = dag.ancestors(variables)
    noise: set[str] = set()
    for variable in filter(ancestors.__contains__, dag.order):
        if dag.is_deterministic(variable) and noise.isdisjoint(dag.parents[variable]):
            return variable
        if variable in dag.latent:
            noise.add(variable)
    return None


def require_noise(dag: Dag, variables: Collection[str]) -> None:
    """Refuse to say "not identifiable" where determinism may rule out the two models that show it."""
    if function := noiseless_ancestor(dag, variables):
        raise Unanswerable(
            f"this is not identifiable from the graph alone, but `{function}` is deterministic with no "
            "latent noise, and identification cannot tell whether that helps"
        )
