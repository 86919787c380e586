"""Checking a model against the axioms that it interprets."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from functools import partial

from causaldiagrams.base.errors import LimitError, Unanswerable
from causaldiagrams.diagram import Diagram, Label, generators_within
from causaldiagrams.kernel import Support
from causaldiagrams.models.claims.support import has_support
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.model import Model
from causaldiagrams.models.term_values import value_in
from causaldiagrams.prover.supports import boxes_of


def check_axioms(
    model: Model, axioms: Iterable[tuple[str, Diagram, Diagram]], supports: Iterable[tuple[str, Support]] = ()
) -> Finding | None:
    """Whether the axioms whose generators all have values hold, exactly. None if there are no such axioms."""
    valued = with_values(model)
    if not valued and not isinstance(model, FiniteModel | GaussModel):
        return None
    tests: list[tuple[str, Sequence[Label], Callable[[], Finding]]] = [
        *((name, [*lhs.boxes, *rhs.boxes], partial(_equal, model, lhs, rhs)) for name, lhs, rhs in axioms),
        *((name, boxes_of(support), partial(has_support, model, support)) for name, support in supports),
    ]
    held, doubt = [], None
    for name, boxes, test in tests:
        if not valued >= set(generators_within(boxes)):
            continue
        try:
            finding = test()
        except (LimitError, Unanswerable) as error:
            finding = Finding(None, error.message)
        if finding:
            held.append(name)
        elif finding.holds is None:
            doubt = doubt or f"the axiom `{name}` cannot be checked: {finding.reason}"
        else:
            return Finding(False, f"the axiom `{name}` does not hold: {finding.reason}")
    if doubt:
        return Finding(None, doubt)
    return Finding(True, f"it satisfies {', '.join(held)}") if held else None


def with_values(model: Model) -> Set[Label]:
    """The generators that have values. For a sample, these are the mechanisms of its network."""
    if isinstance(model, FiniteModel | GaussModel):
        return model.values.keys()
    mechanisms = map(model.dag.mechanism, model.dag.variables) if model.dag else ()
    return {mechanism for mechanism in mechanisms if model.interprets(Diagram.of(mechanism))}


def _equal(model: Model, lhs: Diagram, rhs: Diagram) -> Finding:
    left, right = value_in(model, lhs, exact=True), value_in(model, rhs, exact=True)
    difference = model.range.located(left.difference(right))
    return difference.as_finding() if difference else Finding(True)
