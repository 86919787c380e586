"""Instrumental variables, conditional ones included.

`Z` is an instrument given `W` if `W` leaves it linked to the treatment, but separates it from the outcome
once the causal paths lose their first edges. If a `W` among the ancestors will do, so will the separator
nearest to the outcome (van der Zander, Textor and Liśkiewicz, "Efficiently finding conditional instruments
for causal inference"). The effect is the total one, so neither `Z` nor `W` may descend from a mediator
(Henckel, Buttenschön and Maathuis, "Graphical tools for selecting conditional instrumental sets").
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import quote
from causaldiagrams.causal.criteria.adjustment import back_door_graph, on_causal_paths
from causaldiagrams.causal.criteria.separation import open_path
from causaldiagrams.causal.criteria.separators import minimal_separators
from causaldiagrams.causal.dag import Dag, missing_from_data, show_set

_SHOWN = 10


class InstrumentalVariable(NamedTuple):
    variable: str
    given: tuple[str, ...]

    def __str__(self) -> str:
        return quote(self.variable) + (f" given {show_set(self.given)}" if self.given else "")

    def as_json(self) -> dict[str, object]:
        return {"variable": self.variable, "given": list(self.given)}


class InstrumentList(NamedTuple):
    """Instruments, those nearest to the treatment first, and whether they are all that there are."""

    found: list[InstrumentalVariable]
    complete: bool

    def __str__(self) -> str:
        more = ", and perhaps more" if self.found[_SHOWN:] or not self.complete else ""
        shown = ", ".join(map(str, self.found[:_SHOWN]))
        return f"instruments, which give the effect in Gauss: {shown}{more}"


class InstrumentSearch:
    """The instruments for the effect of one variable on another. The selected variables are always given."""

    def __init__(self, dag: Dag, treatment: str, outcome: str) -> None:
        dag.require_stochastic("an instrument")
        dag.require([treatment, outcome])
        if treatment == outcome:
            raise InputError(f"`{treatment}` cannot be both the treatment and the outcome")
        self.dag, self.treatment, self.outcome = dag, treatment, outcome
        causal = on_causal_paths(dag, [treatment], [outcome])
        self._graph = back_door_graph(dag, [treatment], causal)
        self._downstream = dag.descendants([*causal, outcome], avoiding=[treatment])
        self._selected = dag.in_order(dag.selected)

    def flaw(self, instruments: Sequence[str], given: Sequence[str] = ()) -> str | None:
        """Why one of `instruments` is not an instrument, given these variables; or None if each is."""
        dag, ends = self.dag, (self.treatment, self.outcome)
        dag.require([*instruments, *given])
        for name in (*instruments, *given):
            if name in ends:
                return f"`{name}` is the {'treatment' if name == self.treatment else 'outcome'}"
        if missing := missing_from_data(dag, (*instruments, *given, *ends), (*instruments, *ends)):
            return missing
        held = [*given, *self._selected]
        for name in (*instruments, *held):
            if name in self._downstream:
                return (
                    f"`{name}` carries the treatment's effect, or descends from what does or from the outcome"
                )
        if path := open_path(self._graph, instruments, [self.outcome], held):
            return f"the path {path} is open, and does not run through the treatment's effect"
        for name in instruments:
            if not open_path(dag, [name], [self.treatment], held):
                return f"`{name}` is separated from `{self.treatment}`, so it says nothing of it"
        return None

    def every(self) -> InstrumentList:
        """Each variable that some ancestors of it or of the outcome make an instrument, with a minimal set.

        To find those that need a collider as well is NP-complete.
        """
        dag, found = self.dag, []
        barred = self._downstream | dag.latent | {self.treatment}
        candidates = [
            name for name in self._nearest_first() if name not in barred and name not in dag.selected
        ]
        size = len(dag.variables) + sum(map(len, dag.parents.values()))
        most = max(1, limits.INSTRUMENT_WORK // size)
        for name in candidates[:most]:
            progress.tick()
            nearest = minimal_separators(self._graph, [self.outcome], [name], self._selected, barred, 0).sets
            if nearest and not self.flaw([name], nearest[0]):
                found.append(InstrumentalVariable(name, nearest[0]))
        return InstrumentList(found, complete=len(candidates) <= most)

    def together(self) -> tuple[list[str], list[str]]:
        """Instruments to use at once, and what to give them. Each tells more of the treatment."""
        chosen: list[str] = []
        given: list[str] = []
        for name, needed in self.every().found:
            held = [other for other in dict.fromkeys([*given, *needed]) if other not in (name, *chosen)]
            adds = open_path(self.dag, [name], [self.treatment], [*held, *chosen, *self._selected])
            if adds and not self.flaw([*chosen, name], held):
                chosen, given = [*chosen, name], held
        return chosen, given

    def _nearest_first(self) -> list[str]:
        """The variables in order of their distance from the treatment, with causes before effects."""
        graph, order, seen = self._graph, [self.treatment], {self.treatment}
        for name in order:
            fresh = [other for other in (*graph.parents[name], *graph.children[name]) if other not in seen]
            order += fresh
            seen.update(fresh)
        causes = graph.ancestors([self.treatment])
        return sorted(order, key=lambda name: name not in causes)
