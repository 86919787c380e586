"""The claims about a distribution, as methods of a model."""

from __future__ import annotations

from collections.abc import Set
from fractions import Fraction
from typing import TYPE_CHECKING, cast

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag, Names, as_list
from causaldiagrams.models.finding import Finding

if TYPE_CHECKING:
    from causaldiagrams.models.model import Model, Variables


class Claims:
    """Each gives a `Finding`, which is true if the claim holds, and says why. `given` is as in `query`."""

    def independent(self, left: Names, right: Names, given: Variables = None, within: float = 0) -> Finding:
        """Whether `left` and `right` are conditionally independent."""
        from causaldiagrams.models.claims.independence import independent

        model = cast("Model", self)
        return independent(model, _listed(left), _listed(right), model._items(given), _exactly(within))

    def causes(self, left: Names, right: Names, given: Variables = None) -> Finding:
        """Whether setting `left` can change the distribution of `right`, with `given` held somehow."""
        from causaldiagrams.models.claims.causation import causes

        model = cast("Model", self)
        return causes(model, _listed(left), _listed(right), model._items(given))

    def markov(self, dag: Dag | None = None, within: float = 0) -> Finding:
        """Whether every independence that the DAG, by default the model's own, implies holds."""
        from causaldiagrams.models.claims.conditions import markov

        return markov(*self._with_dag(dag), _exactly(within))

    def minimal(self, dag: Dag | None = None, within: float = 0) -> Finding:
        """Whether the distribution is Markov for the DAG, and for none with fewer of its edges."""
        from causaldiagrams.models.claims.conditions import minimal

        return minimal(*self._with_dag(dag), _exactly(within))

    def faithful(self, dag: Dag | None = None, within: float = 0) -> Finding:
        """Whether the independencies that hold are exactly those that the DAG implies."""
        from causaldiagrams.models.claims.conditions import faithful

        return faithful(*self._with_dag(dag), _exactly(within))

    def _with_dag(self, dag: Dag | None) -> tuple[Model, Dag]:
        model = cast("Model", self)
        if dag is None and model.dag is None:
            raise InputError(f"`{model.name}` has no DAG of its own, so give one")
        if not isinstance(chosen := dag or model.dag, Dag):
            raise InputError(f"expected a DAG, not {dag!r}")
        return model, chosen


def _listed(names: Names) -> list[str]:
    return sorted(as_list(names)) if isinstance(names, Set) else as_list(names)


def _exactly(tolerance: float) -> Fraction:
    """A float means the decimal that it prints as."""
    try:
        return Fraction(str(tolerance))
    except ValueError:
        raise InputError(f"a tolerance is a number, not {tolerance!r}") from None
