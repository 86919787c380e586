"""The DAG that users hold, with the questions of `causal` as its methods."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Literal
from weakref import WeakValueDictionary

from causaldiagrams.api.notebook import notebook_svg
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import quote
from causaldiagrams.causal import dag as plain
from causaldiagrams.causal.dag import Names, as_list
from causaldiagrams.diagram import Kind
from causaldiagrams.elaborate.styles import StyleSheet

if TYPE_CHECKING:
    from pandas import DataFrame

    from causaldiagrams.api.model import Model
    from causaldiagrams.causal.criteria.separators import Independence
    from causaldiagrams.causal.derivations.certificate import ProofDestination
    from causaldiagrams.causal.digraphs import DiGraph
    from causaldiagrams.causal.identification.verdict import Identification
    from causaldiagrams.render.figure import Figure

_HELD: WeakValueDictionary[plain.Dag, Dag] = WeakValueDictionary()


class Dag(plain.Dag):
    """An immutable causal DAG.

    `parents` lists the parents of every variable, or is a `networkx.DiGraph` whose nodes' attributes are read
    as marks. Each pair in `confounded` is a `<->`. Every record sampled has each `selected` variable true.
    """

    _original: plain.Dag | None = None
    _styles = StyleSheet()

    def __init__(
        self,
        name: str,
        parents: Mapping[str, Sequence[str]] | DiGraph,
        latent: Names = (),
        confounded: Iterable[tuple[str, str]] = (),
        kind: Kind = Kind.STOCHASTIC,
        deterministic: Names = (),
        selected: Names = (),
    ) -> None:
        if not isinstance(parents, Mapping):
            from causaldiagrams.causal import digraphs, marks

            parents, pairs, marked = digraphs.read_digraph(parents)
            confounded = [*confounded, *pairs]
            latent = [*as_list(latent), *marked[marks.LATENT]]
            deterministic = [*as_list(deterministic), *marked[marks.DETERMINISTIC]]
            selected = [*as_list(selected), *marked[marks.SELECTED]]
            self.exposures, self.outcomes = marked[marks.EXPOSURE], marked[marks.OUTCOME]
            self.adjusted = marked[marks.ADJUSTED]
        if isinstance(next(iter(parents.values()), None), Mapping):
            hint = "give the graph itself, or a list of parents for each variable"
            raise InputError("this looks like a graph's adjacency, which may list children", hint=hint)
        super().__init__(name, parents, latent, confounded, kind, deterministic, selected)

    @staticmethod
    def holding(core: plain.Dag, styles: StyleSheet | None = None) -> Dag:
        """`core` with the methods of this class. The same DAG always gives the same object."""
        if isinstance(core, Dag):
            return core
        if (dag := _HELD.get(core)) is None:
            dag = _HELD[core] = Dag.__new__(Dag)
            vars(dag).update(vars(core), _original=core)
        if styles is not None:
            dag._styles = styles
        return dag

    @property
    def core(self) -> plain.Dag:
        """The object by which a theory and its models know this DAG."""
        return self._original or self

    def without_edges(self, edges: Iterable[tuple[str, str]]) -> Dag:
        return Dag.holding(plain.Dag.without_edges(self.core, edges), self._styles)

    def separated(self, left: Names, right: Names, given: Names = ()) -> bool:
        """Whether `given` d-separates `left` from `right`."""
        from causaldiagrams.causal.criteria.separation import open_path

        return open_path(self, self._listed(left), self._listed(right), self._listed(given)) is None

    def independencies(self) -> Iterator[Independence]:
        """For each pair of observed variables that others can separate, a minimal set that does."""
        from causaldiagrams.causal.criteria.separators import independencies

        return independencies(self)

    def adjusts(self, treatments: Names, outcomes: Names, given: Names = ()) -> bool:
        """Whether adjusting for `given` gives the effect of `treatments` on `outcomes`."""
        from causaldiagrams.causal.criteria.adjustment import adjustment_flaw

        return not adjustment_flaw(
            self, self._listed(treatments), self._listed(outcomes), self._listed(given)
        )

    def adjustment_sets(self, treatments: Names, outcomes: Names) -> list[tuple[str, ...]]:
        """The minimal observed sets that adjust, smallest first: all of them, unless there are very many."""
        from causaldiagrams.causal.criteria.adjustment import adjustment_sets

        return adjustment_sets(self, self._listed(treatments), self._listed(outcomes)).sets

    def identify(self, targets: Names, do: Names = (), given: Names = ()) -> Identification:
        """`P(targets | do(do), given)` as a formula over the observed distribution, or why there is none."""
        from causaldiagrams.causal.identification.verdict import identify
        from causaldiagrams.causal.query import Query, as_wires

        outcomes = as_wires(self._listed(targets))
        conditions = as_wires(self._listed(do), intervened=True) + as_wires(self._listed(given))
        found = identify(self, Query(outcomes, conditions))
        found.destination = self._proof_destination
        return found

    def _proof_destination(self) -> ProofDestination:
        from causaldiagrams.api.proof_destinations import destination_of

        return destination_of(self)

    def fit(
        self,
        data: str | PathLike[str] | DataFrame,
        weight: str | None = None,
        smoothing: float = 0,
        missing: Literal["drop"] | None = None,
        outcomes: Mapping[str, Sequence[object]] | None = None,
        fitted: bool = False,
        gauss: bool = False,
        where: str | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> Model:
        """A sample read through this DAG, as by `Theory.fit`."""
        from causaldiagrams.api.samples import read_sample

        return read_sample(
            data, self.core, weight, smoothing, missing, outcomes, fitted, gauss, where, variables, {}
        )

    def draw(self, direction: str | None = None) -> Figure:
        """A picture whose arrows run `"right"`, `"down"`, `"left"` or `"up"`."""
        from causaldiagrams.render.dags import draw_dag
        from causaldiagrams.render.panel import Presentation

        return draw_dag(self, direction, Presentation(self._styles))

    def _repr_svg_(self) -> str | None:
        return notebook_svg(self.draw)


def effect_query(dag: plain.Dag, mean: bool = False) -> str:
    """The effect of the variables marked as exposures on those marked as outcomes."""
    outcomes, exposures = (", ".join(map(quote, names)) for names in (dag.outcomes, dag.exposures))
    return f"{'E' if mean else 'P'}({outcomes} | do({exposures}))"
