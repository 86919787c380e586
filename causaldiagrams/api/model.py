"""The model that users hold: queries and claims whose arguments are plain Python values."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias
from weakref import WeakValueDictionary

from causaldiagrams.api.dag import Dag
from causaldiagrams.base.errors import NOWHERE, InputError
from causaldiagrams.causal import dag as plain_dag
from causaldiagrams.causal.dag import Names, as_list
from causaldiagrams.causal.query import Item, Query, Variable
from causaldiagrams.diagram import Diagram
from causaldiagrams.elaborate.terms.value_boxes import query_box
from causaldiagrams.elaborate.values.questions import interval_of
from causaldiagrams.models import model as plain
from causaldiagrams.models.distributions import Marginals
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.outcomes import spell
from causaldiagrams.models.value import Value
from causaldiagrams.syntax.tree import QueryTerm

if TYPE_CHECKING:
    from pandas import DataFrame

    from causaldiagrams.data.significance.dag_verdict import DagTest
    from causaldiagrams.models.table import Entry
    from causaldiagrams.numeric.weights import Array

# One variable, several, or a value for each: an outcome, a collection of outcomes, or None for a wire.
Variables: TypeAlias = str | Iterable[str] | Mapping[str, object] | None

_HELD: WeakValueDictionary[plain.Model, Model] = WeakValueDictionary()


class Model:
    """A model from a file, from data or from `recover`. `core` does the arithmetic.

    Each claim gives a `Finding`, which is true if the claim holds, and says why.
    """

    def __init__(self, core: plain.Model) -> None:
        self.core = core
        self.name = core.name
        self.dag = Dag.holding(core.dag) if core.dag else None
        self.variables = core.variables
        self.outcomes = core.outcomes
        self.parameters = core.parameters

    @staticmethod
    def holding(core: plain.Model) -> Model:
        """The same model always gives the same object."""
        return _HELD.get(core) or _HELD.setdefault(core, Model(core))

    @property
    def notes(self) -> Sequence[str]:
        """Remarks on how the model was made, such as the rows that a fit left out."""
        return self.core.notes

    def query(
        self,
        targets: Variables,
        given: Variables = None,
        do: Variables = None,
        exact: bool = False,
        mean: bool = False,
        interval: float | None = None,
    ) -> Value:
        """`P(targets | given, do(...))`, or with `mean`, `E(...)`.

        Each argument is a name, a list of names, or a dictionary that gives each name an outcome, a set of
        outcomes, or None. A name with no outcome is an axis of the result. On a sample, `interval` is the
        level of a confidence interval.
        """
        query = Query(self._items(targets), self._conditions(given, do), mean)
        value = self.core.answer(query, exact)
        if interval is None:
            return value
        return interval_of(value, Diagram.of(query_box(QueryTerm(query, NOWHERE))), self.core, interval)

    def marginals(self, given: Variables = None, do: Variables = None, exact: bool = False) -> Marginals:
        """The distribution of every variable, sharing the work. The arguments are those of `query`."""
        return Marginals(self.core.answer_each(self._conditions(given, do), exact))

    def query_each(
        self, target: Variables, rows: DataFrame | Mapping[str, Collection[object]], do: Variables = None
    ) -> Array:
        """`query(target, row, do).array` for each row of a data frame or a dictionary of columns, stacked.

        A missing cell is not evidence. A row that is impossible, or whose answer is undefined, gives NaN.
        """
        from causaldiagrams.models.evidence_rows import answer_rows

        if not hasattr(rows, "items"):
            raise InputError(f"expected a data frame or a dictionary of columns, not a {type(rows).__name__}")
        return answer_rows(
            self.core, Query(self._items(target), self._items(do, intervened=True)), rows.items()
        )

    def most_probable(
        self, given: Variables = None, do: Variables = None, exact: bool = False
    ) -> tuple[dict[str, str], Entry]:
        """The most probable outcome of all the variables, and its probability together with the evidence."""
        from causaldiagrams.models.most_probable import most_probable

        best = most_probable(self.core, self._conditions(given, do), exact)
        return best.outcomes, best.probability.scalar

    def sample(self, n: int, seed: int | None = None, do: Variables = None) -> dict[str, Array]:
        """`n` records of the observed variables, as columns that `pandas.DataFrame` takes.

        They are selected records, if the DAG selects. Numbers and truth values are given as such.
        """
        from causaldiagrams.models.drawn_records import draw

        return draw(self.core, n, seed, self._items(do, intervened=True)).columns()

    def independent(
        self,
        left: Names,
        right: Names,
        given: Variables = None,
        within: float | None = None,
        level: float | None = None,
    ) -> Finding:
        """Whether `left` and `right` are conditionally independent. `level` asks for a test of a sample."""
        from causaldiagrams.data.significance.claims import independent

        return independent(
            self.core, _listed(left), _listed(right), self._items(given), _exactly(within), level
        )

    def causes(
        self,
        left: Names,
        right: Names,
        given: Variables = None,
        within: float | None = None,
        level: float | None = None,
    ) -> Finding:
        """Whether setting `left` can change the distribution of `right`, with `given` held somehow."""
        from causaldiagrams.data.significance.claims import causes

        return causes(self.core, _listed(left), _listed(right), self._items(given), _exactly(within), level)

    def markov(
        self, dag: Dag | None = None, within: float | None = None, level: float | None = None
    ) -> Finding:
        """Whether every independence that the DAG, by default the model's own, implies holds."""
        return self._condition("markov", dag, within, level)

    def minimal(
        self, dag: Dag | None = None, within: float | None = None, level: float | None = None
    ) -> Finding:
        """Whether the distribution is Markov for the DAG, and for none with fewer of its edges."""
        return self._condition("minimal", dag, within, level)

    def faithful(
        self, dag: Dag | None = None, within: float | None = None, level: float | None = None
    ) -> Finding:
        """Whether the independencies that hold are exactly those that the DAG implies."""
        return self._condition("faithful", dag, within, level)

    def test(self, dag: Dag | None = None, level: float = 0.05) -> DagTest:
        """On a sample, a statistical test of each thing that the DAG implies."""
        from causaldiagrams.data.significance.dag_verdict import dag_test

        return dag_test(self.core, self._dag_or_own(dag), level)

    def __repr__(self) -> str:
        return repr(self.core)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """What only some kinds of model have is read from `core`."""
            return getattr(object.__getattribute__(self, "core"), name)

    def _condition(self, word: str, dag: Dag | None, within: float | None, level: float | None) -> Finding:
        from causaldiagrams.data.significance.claims import condition

        return condition(word, self.core, self._dag_or_own(dag), _exactly(within), level)

    def _dag_or_own(self, dag: Dag | None) -> plain_dag.Dag:
        if dag is None and self.dag is None:
            raise InputError(f"`{self.name}` has no DAG of its own, so give one")
        if not isinstance(chosen := dag or self.dag, plain_dag.Dag):
            raise InputError(f"expected a DAG, not {dag!r}")
        return Dag.holding(chosen).core

    def _conditions(self, given: Variables, do: Variables) -> tuple[Item, ...]:
        return self._items(given) if do is None else self._items(given) + self._items(do, intervened=True)

    def _items(self, variables: Variables, intervened: bool = False) -> tuple[Item, ...]:
        if variables is None:
            return ()
        if isinstance(variables, str):
            return (_item(variables, None, intervened),)
        if hasattr(variables, "items"):
            items = []
            for name, value in variables.items():
                if type(name) is type(value) is str:  # the usual case, which saves a call
                    items.append(_item(name, (value,), intervened))
                else:
                    items.append(self._setting(name, value, intervened))
            return tuple(items)
        if not isinstance(variables, Iterable):
            raise InputError(
                f"expected a variable's name, a list of names or a dictionary, not {variables!r}"
            )
        names = sorted(variables, key=str) if isinstance(variables, set | frozenset) else variables
        return tuple([self._setting(name, None, intervened) for name in names])

    def _setting(self, name: object, value: object, intervened: bool) -> Item:
        if not isinstance(name, str):
            raise InputError(f"expected a variable's name, not {name!r}")
        if isinstance(value, str):
            return _item(name, (value,), intervened)
        if value is None:
            return _item(name, None, intervened)
        # A numpy array with no axes is a Collection, but cannot be iterated.
        values = value if isinstance(value, Collection) and getattr(value, "ndim", 1) > 0 else [value]
        known = self.outcomes.get(name, ())
        return _item(name, tuple(sorted(spell(each, known) for each in values)), intervened)


@lru_cache(maxsize=4096)
def _item(name: str, outcomes: tuple[str, ...] | None, intervened: bool) -> Item:
    return Item(Variable(unicodedata.normalize("NFC", name)), outcomes, False, intervened)


def _listed(names: Names) -> list[str]:
    return sorted(as_list(names)) if isinstance(names, Set) else as_list(names)


def _exactly(tolerance: float | None) -> Fraction | None:
    """A float means the decimal that it prints as."""
    try:
        return None if tolerance is None else Fraction(str(tolerance))
    except ValueError:
        raise InputError(f"a tolerance is a number, not {tolerance!r}") from None
