"""Checking a model against the axioms that it interprets."""

from __future__ import annotations

from collections.abc import Iterable, Set

from causaldiagrams.base.errors import LimitError
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.model import Model
from causaldiagrams.models.value import Difference


def check_axioms(model: Model, axioms: Iterable[tuple[str, Diagram, Diagram]]) -> Finding | None:
    """Whether the axioms whose generators all have values hold, exactly. None if there are no such axioms."""
    valued = with_values(model)
    if not valued and not isinstance(model, FiniteModel | GaussModel):
        return None
    held, doubt = [], None
    for name, lhs, rhs in axioms:
        if not valued >= {*lhs.boxes, *rhs.boxes}:
            continue
        difference = _difference(model, lhs, rhs)
        if difference is None:
            held.append(name)
        elif difference.undefined:
            doubt = doubt or f"the axiom `{name}` cannot be checked: {difference.message}"
        else:
            return Finding(False, f"the axiom `{name}` does not hold: {difference.message}")
    if doubt:
        return Finding(None, doubt)
    return Finding(True, f"it satisfies {', '.join(held)}") if held else None


def with_values(model: Model) -> Set[Label]:
    """The generators that have values. For a sample, these are the mechanisms of its network."""
    if isinstance(model, FiniteModel | GaussModel):
        return model.values.keys()
    mechanisms = map(model.dag.mechanism, model.dag.variables) if model.dag else ()
    return {mechanism for mechanism in mechanisms if model.interprets(Diagram.of(mechanism))}


def _difference(model: Model, lhs: Diagram, rhs: Diagram) -> Difference | None:
    try:
        left, right = model.evaluate(lhs, exact=True), model.evaluate(rhs, exact=True)
        return model.range.located(left.difference(right))
    except LimitError as error:
        return Difference(error.message, undefined=True)
