"""Causal theories: a DAG, with a type and a mechanism for each variable."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from copy import copy
from functools import cached_property
from typing import TypeAlias

from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import counted, listed
from causaldiagrams.diagram import Kind, Mechanism

Names: TypeAlias = str | Iterable[str]  # one variable or several

_LARGEST_SET_SHOWN = 24


def confounder_name(first: str, second: str) -> str:
    """The name of the latent parent that `first <-> second` adds."""
    return f"{first}<->{second}"


def as_list(names: Names) -> list[str]:
    variables = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in variables:
        if not isinstance(name, str):
            raise InputError(f"expected a variable's name, not {name!r}")
    return variables


class Dag:
    """An immutable causal DAG.

    `parents` has a key for every variable, in order of first mention, and gives the ports of its mechanism.
    Each pair in `confounded` adds a latent parent, after the other parents.
    Every record of a sample has each `selected` variable true.
    """

    # A file may mark the effect that it is about, and what its author means to adjust for.
    exposures: Sequence[str] = ()
    outcomes: Sequence[str] = ()
    adjusted: Sequence[str] = ()
    positions: Mapping[str, tuple[float, float]] = {}  # where a file draws variables; y runs down

    def __init__(
        self,
        name: str,
        parents: Mapping[str, Sequence[str]],
        latent: Names = (),
        confounded: Iterable[tuple[str, str]] = (),
        kind: Kind = Kind.STOCHASTIC,
        deterministic: Names = (),
        selected: Names = (),
    ) -> None:
        self.name = name
        self.kind = kind
        self.parents = {
            variable: (its_parents,) if isinstance(its_parents, str) else tuple(its_parents)
            for variable, its_parents in parents.items()
        }
        self.confounders: dict[str, tuple[str, str]] = {}
        for first, second in confounded:
            self._confound(first, second)
        self.deterministic = frozenset(as_list(deterministic))
        self.latent = frozenset(as_list(latent)).union(self.confounders)
        self.selected = frozenset(as_list(selected))
        self.require(sorted((self.latent | self.deterministic | self.selected).difference(self.parents)))
        if both := self.latent & self.selected:
            hint = "a selected variable needs no column, so leave out `latent`"
            raise InputError(f"`{min(both)}` cannot be both latent and selected", hint=hint)
        self.variables = tuple(self.parents)
        self.observed = tuple(variable for variable in self.variables if variable not in self.latent)
        self.children = self._children()
        self.order = self._topological_order()

    def mechanism(self, variable: str) -> Mechanism:
        kind = Kind.DETERMINISTIC if variable in self.deterministic else self.kind
        return Mechanism(variable, self.parents[variable], kind, self.name)

    def is_deterministic(self, variable: str) -> bool:
        return variable in self.deterministic or self.kind is Kind.DETERMINISTIC

    def require(self, variables: Iterable[str]) -> None:
        """Raise an error for the first of these names that is no variable here."""
        for variable in variables:
            if variable not in self.parents:
                hint = did_you_mean(variable, self.parents)
                raise InputError(f"`{variable}` is not a variable of `{self.name}`", hint=hint)

    def require_stochastic(self, purpose: str) -> None:
        """Free mechanisms need not sum to one, so the graph says nothing of their probabilities."""
        if self.kind is Kind.FREE:
            raise InputError(
                f"`{self.name}` is a `free` DAG, and {purpose} needs stochastic mechanisms",
                hint="leave out `free`",
            )

    def in_order(self, variables: Iterable[str]) -> list[str]:
        """These variables in order of first mention."""
        return sorted(variables, key=self._mention.__getitem__)

    def ancestors(self, variables: Names, avoiding: Iterable[str] = ()) -> set[str]:
        """These variables and all with a directed path to one, other than by way of `avoiding`."""
        return _reach(self._listed(variables), self.parents, set(avoiding))

    def descendants(self, variables: Names, avoiding: Iterable[str] = ()) -> set[str]:
        """These variables and all with a directed path from one, other than by way of `avoiding`."""
        return _reach(self._listed(variables), self.children, set(avoiding))

    def without_edges(self, edges: Iterable[tuple[str, str]]) -> Dag:
        """This DAG less some edges, each a parent and its child."""
        gone = set(edges)
        dag = copy(self)
        dag.parents, dag.children = dict(self.parents), dict(self.children)
        for parent in {parent for parent, _ in gone}:
            dag.children[parent] = [child for child in self.children[parent] if (parent, child) not in gone]
        for child in {child for _, child in gone}:
            dag.parents[child] = tuple(
                parent for parent in self.parents[child] if (parent, child) not in gone
            )
        return dag

    def mutilated(self, into: Iterable[str] = (), out_of: Iterable[str] = ()) -> Dag:
        """This DAG less the edges into some variables, and those out of others."""
        entering = [(parent, name) for name in into for parent in self.parents[name]]
        leaving = [(name, child) for name in out_of for child in self.children[name]]
        return self.without_edges(entering + leaving)

    def __repr__(self) -> str:
        return f"<Dag {self.name}: {counted(len(self.variables), 'variable')}>"

    @cached_property
    def _mention(self) -> dict[str, int]:
        return {variable: position for position, variable in enumerate(self.variables)}

    def _listed(self, names: Names) -> list[str]:
        variables = as_list(names)
        self.require(variables)
        return self.in_order(variables) if isinstance(names, Set) else variables

    def _confound(self, first: str, second: str) -> None:
        self.require([first, second])
        name = confounder_name(first, second)
        if first == second:
            raise InputError(f"`{first} <-> {second}` confounds a variable with itself")
        if name in self.confounders or confounder_name(second, first) in self.confounders:
            return
        if name in self.parents:
            raise InputError(f"`{name}` is already a variable, so `{first} <-> {second}` cannot add it")
        self.confounders[name] = first, second
        self.parents[name] = ()
        self.parents[first] += (name,)
        self.parents[second] += (name,)

    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {variable: [] for variable in self.variables}
        for variable, parents in self.parents.items():
            if len(parents) > 1 and len(set(parents)) < len(parents):
                raise InputError(f"a parent of `{variable}` is listed twice")
            try:
                for parent in parents:
                    children[parent].append(variable)
            except KeyError:
                hint = "`parents` needs a key for every variable, also for one with no parents"
                raise InputError(f"`{parent}` is not a variable of `{self.name}`", hint=hint) from None
        return children

    def _topological_order(self) -> tuple[str, ...]:
        waiting = {variable: len(parents) for variable, parents in self.parents.items()}
        order = [variable for variable, count in waiting.items() if not count]
        for variable in order:
            for child in self.children[variable]:
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        if len(order) < len(waiting):
            cycle = self._cycle([variable for variable, count in waiting.items() if count])
            raise InputError(f"`{self.name}` has a cycle: {' -> '.join(cycle)}")
        return tuple(order)

    def _cycle(self, unordered: list[str]) -> list[str]:
        remaining = set(unordered)
        step_of: dict[str, int] = {}
        variable = unordered[0]
        while variable not in step_of:
            step_of[variable] = len(step_of)
            variable = next(parent for parent in self.parents[variable] if parent in remaining)
        return [variable, *reversed(list(step_of)[step_of[variable] :])]


def _reach(start: list[str], edges: Mapping[str, Sequence[str]], avoiding: set[str]) -> set[str]:
    reached = avoiding.union(start)
    for variable in start:
        for other in edges[variable]:
            if other not in reached:
                reached.add(other)
                start.append(other)
    return set(start) if avoiding else reached


def show_set(variables: Sequence[str]) -> str:
    return "{" + listed(list(map(quote, variables)), _LARGEST_SET_SHOWN) + "}"


def show_variables(variables: Iterable[str]) -> str:
    """As they are typed in a list."""
    return ", ".join(map(quote, variables))


def show_latent(variable: str) -> str:
    return f"`{variable}` is latent, so no data tells its outcomes apart"


def show_selected(variable: str) -> str:
    return f"`{variable}` is selected, so it is true in every record"


def missing_from_data(dag: Dag, measured: Iterable[str], varying: Iterable[str]) -> str | None:
    """Why no data have these variables `measured` and those `varying`, or None if they do."""
    for variable in measured:
        if variable in dag.latent:
            return show_latent(variable)
    for variable in varying:
        if variable in dag.selected:
            return show_selected(variable)
    return None
