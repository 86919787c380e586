"""The Markov, minimality and faithfulness conditions, which tie a distribution to a DAG.

A latent variable of the DAG that the distribution lacks is hidden. Hidden and selected variables constrain
the others by more than independencies, so the Markov condition then holds only where they are shown to fit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from itertools import combinations

from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.criteria import constraints
from causaldiagrams.causal.criteria.separation import open_path, requisite
from causaldiagrams.causal.criteria.separators import independencies
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import as_wires
from causaldiagrams.models.claims.causation import causes
from causaldiagrams.models.claims.examination import almost_everywhere, undecided_if_unanswerable
from causaldiagrams.models.claims.independence import Tester, show_independence
from causaldiagrams.models.claims.inequalities import meets_inequality
from causaldiagrams.models.claims.verma import verma_violation
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.model import Model
from causaldiagrams.numeric.weights import Weights

SELECTED_SAMPLE = "a selected sample does not show which independencies the population has"

_ONLY_OBSERVED = ", as far as independencies among the observed variables can tell"


@undecided_if_unanswerable
def markov(model: Model, dag: Dag, tolerance: Fraction = Fraction(0)) -> Finding:
    """Whether some mechanisms for `dag` give the distribution."""
    return MarkovFit(model, dag, tolerance).markov()


@undecided_if_unanswerable
def minimal(model: Model, dag: Dag, tolerance: Fraction = Fraction(0)) -> Finding:
    """Whether the distribution is Markov for `dag`, and for no DAG that has only some of its edges."""
    fit = MarkovFit(model, dag, tolerance)
    return almost_everywhere(fit.given_markov(fit.minimal), model)


@undecided_if_unanswerable
def faithful(model: Model, dag: Dag, tolerance: Fraction = Fraction(0)) -> Finding:
    """Whether the independencies that hold are exactly those that `dag` implies."""
    fit = MarkovFit(model, dag, tolerance)
    return almost_everywhere(fit.given_markov(fit.faithful), model)


class MarkovFit:
    """A distribution beside a DAG. A test that cannot be made is passed over, in case a later one fails."""

    def __init__(self, model: Model, dag: Dag, tolerance: Fraction) -> None:
        self.tester = Tester(model, tolerance)
        known = set(self.tester.model.variables)
        for variable in dag.observed:
            if variable not in known and variable not in dag.selected:
                raise InputError(f"`{dag.name}` has the variable `{variable}`, which `{model.name}` lacks")
        self.dag = dag = _as_sampled(dag, model)
        self.hidden = frozenset(dag.variables) - known - dag.selected
        self.order = [
            variable for variable in dag.order if variable in known and variable not in dag.selected
        ]
        self.edges = [(parent, child) for child in dag.variables for parent in dag.parents[child]]
        self.doubt = ""

    def markov(self) -> Finding:
        if violation := self._violation(self.dag):
            return Finding(False, violation)
        if not (self.hidden or self.dag.selected):
            return self._passed(f"every independence that `{self.dag.name}` implies holds")
        if not self.doubt and self._surely_fits():
            return Finding(True, f"every constraint of `{self.dag.name}` on what is observed holds")
        return self._beyond_independencies()

    def given_markov(self, condition: Callable[[], Finding]) -> Finding:
        """A condition that includes the Markov condition, and so fails if either does."""
        markov = self.markov()
        if markov.holds is False:
            return markov
        if self.dag.selected:
            return Finding(None, SELECTED_SAMPLE)
        found = condition()
        return found if markov or found.holds is False else markov

    def minimal(self) -> Finding:
        """An edge can go if its ends are independent given the child's other parents.

        If every outcome is possible, there is a quicker test: an edge on which its mechanism depends stays.
        """
        is_local = (
            self.tester.dag is self.dag and not self.tester.tolerance and _is_positive(self.tester.model)
        )
        for parent, child in self.edges:
            others = [other for other in self.dag.parents[child] if other != parent]
            if is_local and causes(self.tester.model, [parent], [child], as_wires(others)):
                continue
            if self.hidden and not self._violation(self.dag.without_edges([(parent, child)])):
                doubt = f"no independence among the observed variables needs {parent} -> {child}"
                return Finding(None, doubt)
            if not self.hidden and self._independence([parent], [child], others):
                claim = show_independence([parent], [child], others)
                return Finding(False, f"the edge {parent} -> {child} can go, as {claim} holds")
        return self._passed(f"no edge of `{self.dag.name}` can go")

    def faithful(self) -> Finding:
        """Pairs are enough, as sets are d-separated if all their pairs are."""
        for first, second, given in self.pairs():
            self.tester.budget.spend(20 + len(self.dag.variables))
            path = open_path(self.dag, [first], [second], given)
            if path and self._independence([first], [second], given):
                claim = show_independence([first], [second], given)
                return Finding(False, f"{claim} holds, though the path {path} is open")
        return self._passed(f"the independencies are just those that `{self.dag.name}` implies")

    def _surely_fits(self) -> bool:
        """Whether the distribution is that of a DAG which can do no more than this one."""
        tester, dag = self.tester, self.dag
        if tester.dag and constraints.is_submodel(tester.dag, dag, self.order):
            return True
        return self.only_independencies() or bool(self._plain.markov())

    @cached_property
    def _plain(self) -> MarkovFit:
        """The same distribution beside a DAG with no hidden variables, which can do no more than this one."""
        tester = self.tester
        submodel = constraints.visible_submodel(self.dag, self.hidden, tester.budget)
        plain = MarkovFit(tester.model, submodel, tester.tolerance)
        plain.tester = tester
        return plain

    def only_independencies(self) -> bool:
        """Whether it is sure that the DAG implies nothing but its independencies."""
        dag = self.dag
        if dag.selected:
            return False
        return not self.hidden or all(
            open_path(dag, [variable], dag.in_order(past - blanket), dag.in_order(blanket)) is None
            for variable, past, blanket in self._plain.local_conditions(self._plain.dag)
        )

    def only_the_inequality(self) -> bool:
        """Pearl shows that for three binary variables the instrumental inequality is the only constraint."""
        return constraints.is_instrument_graph(self.dag, self.hidden) and all(
            self.tester.cells([name]) <= 2 for name in self.order
        )

    def untested(self) -> str:
        cause = "selection" if self.dag.selected else "latent variables"
        return f"its {cause} may impose other constraints, and not all of them can be tested"

    def _beyond_independencies(self) -> Finding:
        dag = self.dag
        if dag.selected:
            for left, right, held in independencies(dag):
                found = self._independence([left], [right], [n for n in held if n not in dag.selected])
                if found.holds is False:
                    claim = show_independence([left], [right], held)
                    return Finding(False, f"`{dag.name}` implies {claim}; {found.reason}")
        inequalities = []
        for inequality in constraints.instrumental_inequalities(dag, self.hidden, self.tester.budget):
            found = meets_inequality(self.tester, inequality)
            if found.holds is False:
                return Finding(False, f"`{dag.name}` implies the instrumental inequality that {found.reason}")
            inequalities.append(found)
        if not dag.selected and (broken := verma_violation(self.tester, dag, self.hidden)):
            return Finding(False, f"`{dag.name}` implies the Verma constraint that {broken}")
        if inequalities and all(inequalities) and self.only_the_inequality():
            return Finding(True, f"the instrumental inequality holds, and `{dag.name}` implies no more")
        so_far = f"every independence that `{dag.name}` implies holds, but {self.untested()}"
        return Finding(None, self.doubt or so_far)

    def _passed(self, reason: str) -> Finding:
        if self.doubt:
            return Finding(None, self.doubt)
        return Finding(True, reason + _ONLY_OBSERVED if self.hidden else reason)

    def _independence(self, left: Sequence[str], right: Sequence[str], given: Sequence[str]) -> Finding:
        """If it cannot be tested, `doubt` says why."""
        if self.tester.dag is not self.dag and self.tester.separated(left, right, given):
            return Finding(True)
        try:
            witness = self.tester.dependence(left, right, given)
        except (Unanswerable, LimitError) as error:
            self.doubt = self.doubt or f"for {show_independence(left, right, given)}, {error.message}"
            return Finding(None)
        return Finding(witness is None, witness or "")

    def _violation(self, dag: Dag) -> str | None:
        """An independence that `dag` implies and that fails, with the entry that shows it."""
        own = self.tester.dag
        if own and _is_subgraph(own, dag):
            return None
        for variable, past, blanket in self.local_conditions(dag):
            relevant = past if own is None else _blanket(own, variable, past)
            rest = dag.in_order(relevant - blanket)
            given = dag.in_order(blanket)
            # One variable at a time gives the plainest witness, and a tolerance its sharpest test.
            singly = [[other] for other in rest]
            for right in [*singly, rest] if len(rest) > 1 else singly:
                if (found := self._independence([variable], right, given)).holds is False:
                    claim = show_independence([variable], right, [*given, *dag.in_order(dag.selected)])
                    return f"`{dag.name}` implies {claim}; {found.reason}"
        return None

    def local_conditions(self, dag: Dag) -> Iterator[tuple[str, set[str], set[str]]]:
        """Each variable must be independent of some of those before it, given its blanket among them.

        With nothing hidden, that is all of them, given its parents. Otherwise each ancestral set counts
        (Richardson, "Markov properties for acyclic directed mixed graphs").
        """
        for position, variable in enumerate(self.order):
            pasts = [frozenset(self.order[:position])]
            seen, ancestors = set(pasts), dag.ancestors(variable) if self.hidden else ()
            for past in pasts:
                self.tester.budget.spend(20 + 2 * len(dag.variables))
                blanket = _blanket(dag, variable, set(past | dag.selected)) - dag.selected
                yield variable, set(past), blanket
                if not self.hidden:
                    break
                for other in dag.in_order(blanket.difference(ancestors)):
                    if (smaller := past - dag.descendants(other)) not in seen:
                        seen.add(smaller)
                        pasts.append(smaller)

    def pairs(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each pair with each set of conditions from its connected part, the likeliest failures first."""
        for child in self.order:
            parents = [parent for parent in self.dag.parents[child] if parent not in self.hidden]
            yield from ((parent, child, []) for parent in parents)
            if len(parents) > 1:
                yield from ((parent, child, [p for p in parents if p != parent]) for parent in parents)
        connected = UnionFind[str]()
        for parent, child in self.edges:
            connected.union(parent, child)
        parts = connected.groups(name for name in self.dag.variables if name not in self.hidden)
        for size in range(2, max(map(len, parts), default=0) + 1):
            for part in parts:
                for names in combinations(part, size):
                    for pair in combinations(names, 2):
                        yield *pair, [name for name in names if name not in pair]


def _as_sampled(dag: Dag, model: Model) -> Dag:
    """`dag`, with only the selection that the distribution has been through."""
    selected: set[str] = set()
    if sample := model.observed.observations:
        if model.dag and (unmarked := model.dag.selected - dag.selected):
            raise Unanswerable(
                f"`{model.name}` has only the records selected by `{min(unmarked)}`, "
                f"and `{dag.name}` does not mark that selection"
            )
        codes = sample.codes
        selected = {
            name for name in dag.selected if name not in codes or codes[name].min() == codes[name].max()
        }
    if selected != dag.selected:
        dag = copy(dag)
        dag.selected = frozenset(selected)
    return dag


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
