"""The Markov, minimality and faithfulness conditions, which tie a distribution to a DAG.

A latent variable of the DAG that the distribution lacks is hidden. The conditions are then about the
independencies among the other variables, and not about any further constraint that the DAG puts on them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import as_wires
from causaldiagrams.causal.separation import open_path, requisite
from causaldiagrams.errors import InputError, LimitError, Unanswerable
from causaldiagrams.models.claims.causation import causes
from causaldiagrams.models.claims.examination import almost_everywhere, undecided_if_unanswerable
from causaldiagrams.models.claims.independence import Tester, show_independence
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.gauss.model import GaussModel
from causaldiagrams.models.model import Model
from causaldiagrams.models.weights import Weights

_ONLY_OBSERVED = ", as far as independencies among the observed variables can tell"


@undecided_if_unanswerable
def markov(model: Model, dag: Dag, tolerance: Fraction = Fraction(0)) -> Finding:
    """Whether every independence that `dag` implies holds."""
    return _Fit(model, dag, tolerance).markov()


@undecided_if_unanswerable
def minimal(model: Model, dag: Dag, tolerance: Fraction = Fraction(0)) -> Finding:
    """Whether the distribution is Markov for `dag`, and for no DAG that has only some of its edges."""
    fit = _Fit(model, dag, tolerance)
    return fit.markov() and almost_everywhere(fit.minimal(), model)


@undecided_if_unanswerable
def faithful(model: Model, dag: Dag, tolerance: Fraction = Fraction(0)) -> Finding:
    """Whether the independencies that hold are exactly those that `dag` implies."""
    fit = _Fit(model, dag, tolerance)
    return fit.markov() and almost_everywhere(fit.faithful(), model)


class _Fit:
    """A distribution beside a DAG. A test that cannot be made is passed over, in case a later one fails."""

    def __init__(self, model: Model, dag: Dag, tolerance: Fraction) -> None:
        self.tester, self.dag = Tester(model, tolerance), dag
        known = set(self.tester.model.variables)
        for variable in dag.observed:
            if variable not in known:
                raise InputError(f"`{dag.name}` has the variable `{variable}`, which `{model.name}` lacks")
        self.hidden = dag.latent - known
        self.order = [variable for variable in dag.order if variable in known]
        self.doubt = ""

    def markov(self) -> Finding:
        violation = self._violation(self.dag)
        return (
            Finding(False, violation)
            if violation
            else self._passed(f"every independence that `{self.dag.name}` implies holds")
        )

    def minimal(self) -> Finding:
        """An edge can go if its ends are independent given the child's other parents.

        Where everything is possible, it cannot if the child's mechanism depends on it, a quicker test.
        """
        edges = [(parent, child) for child in self.dag.variables for parent in self.dag.parents[child]]
        is_local = (
            self.tester.dag is self.dag and not self.tester.tolerance and _is_positive(self.tester.model)
        )
        for parent, child in edges:
            others = [other for other in self.dag.parents[child] if other != parent]
            if is_local and causes(self.tester.model, [parent], [child], as_wires(others)):
                continue
            if self.hidden and not self._violation(self.dag.without_edges([(parent, child)])):
                return Finding(
                    None, f"no independence among the observed variables needs {parent} -> {child}"
                )
            if not self.hidden and self._holds([parent], [child], others):
                claim = show_independence([parent], [child], others)
                return Finding(False, f"the edge {parent} -> {child} can go, as {claim} holds")
        return self._passed(f"no edge of `{self.dag.name}` can go")

    def faithful(self) -> Finding:
        """Pairs are enough, as sets are d-separated if all their pairs are."""
        for first, second, given in self._pairs():
            self.tester.budget.spend(20 + len(self.dag.variables))
            path = open_path(self.dag, [first], [second], given)
            if path and self._holds([first], [second], given):
                claim = show_independence([first], [second], given)
                return Finding(False, f"{claim} holds, though the path {path} is open")
        return self._passed(f"the independencies are just those that `{self.dag.name}` implies")

    def _passed(self, reason: str) -> Finding:
        return (
            Finding(None, self.doubt)
            if self.doubt
            else Finding(True, reason + _ONLY_OBSERVED * bool(self.hidden))
        )

    def _holds(self, left: Sequence[str], right: Sequence[str], given: Sequence[str]) -> bool:
        """Whether the independence is known to hold."""
        return self._dependence(left, right, given) is None

    def _dependence(self, left: Sequence[str], right: Sequence[str], given: Sequence[str]) -> str | None:
        """As the tester's, and "" if it cannot tell."""
        if self.tester.dag is not self.dag and self.tester.separated(left, right, given):
            return None
        try:
            return self.tester.dependence(left, right, given)
        except (Unanswerable, LimitError) as error:
            self.doubt = self.doubt or f"for {show_independence(left, right, given)}, {error.message}"
            return ""

    def _violation(self, dag: Dag) -> str | None:
        """An independence that `dag` implies and that fails, with the entry that shows it."""
        own = self.tester.dag
        if own and _is_subgraph(own, dag):
            return None
        for variable, past, blanket in self._local_conditions(dag):
            relevant = past if own is None else _blanket(own, variable, past)
            rest = dag.in_order(relevant - blanket)
            given = dag.in_order(blanket)
            # One variable at a time gives the plainest witness, and a tolerance its sharpest test.
            for right in [[other] for other in rest] + [rest] * (len(rest) > 1):
                if witness := self._dependence([variable], right, given):
                    return f"`{dag.name}` implies {show_independence([variable], right, given)}; {witness}"
        return None

    def _local_conditions(self, dag: Dag) -> Iterator[tuple[str, set[str], set[str]]]:
        """Each variable must be independent of some of those before it, given its blanket among them.

        With nothing hidden, that is all of them, given its parents. Otherwise each ancestral set counts
        (Richardson, "Markov properties for acyclic directed mixed graphs").
        """
        for position, variable in enumerate(self.order):
            pasts = [frozenset(self.order[:position])]
            seen, ancestors = set(pasts), dag.ancestors(variable) if self.hidden else ()
            for past in pasts:
                self.tester.budget.spend(20 + 2 * len(dag.variables))
                blanket = _blanket(dag, variable, set(past))
                yield variable, set(past), blanket
                for other in dag.in_order(blanket.difference(ancestors)) if self.hidden else ():
                    if (smaller := past - dag.descendants(other)) not in seen:
                        seen.add(smaller)
                        pasts.append(smaller)

    def _pairs(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each pair with each set of conditions from its connected part, the likeliest failures first."""
        for child in self.order:
            parents = [parent for parent in self.dag.parents[child] if parent not in self.hidden]
            yield from ((parent, child, []) for parent in parents)
            yield from (
                (parent, child, [p for p in parents if p != parent]) for parent in parents if parents[1:]
            )
        parts = [[name for name in part if name not in self.hidden] for part in _connected_parts(self.dag)]
        for size in range(2, max(map(len, parts), default=0) + 1):
            for part in parts:
                for names in combinations(part, size):
                    for pair in combinations(names, 2):
                        yield *pair, [name for name in names if name not in pair]


def _blanket(dag: Dag, variable: str, others: set[str]) -> set[str]:
    """Those of `others` that d-separate `variable` from the rest of them."""
    needed = requisite(dag, [variable], others)
    return needed.causes | needed.evidence


def _is_positive(model: Model) -> bool:
    if isinstance(model, GaussModel):
        return not any(map(model.is_function, model.values))
    return isinstance(model, FiniteModel) and all(
        isinstance(value, Weights) and value.support.all() for value in model.values.values()
    )


def _is_subgraph(small: Dag, large: Dag) -> bool:
    return small.parents.keys() == large.parents.keys() and all(
        set(parents).issubset(large.parents[variable]) for variable, parents in small.parents.items()
    )


def _connected_parts(dag: Dag) -> Iterator[list[str]]:
    seen: set[str] = set()
    for start in dag.variables:
        if start not in seen:
            seen.add(start)
            part = [start]
            for variable in part:
                neighbours = [
                    other for other in (*dag.parents[variable], *dag.children[variable]) if other not in seen
                ]
                seen.update(neighbours)
                part += neighbours
            yield dag.in_order(part)
