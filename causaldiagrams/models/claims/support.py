"""Whether a term has full support in a model, and whether a model of a DAG is positive."""

from __future__ import annotations

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Query, as_wires
from causaldiagrams.diagram import Diagram
from causaldiagrams.kernel import Positivity, Support
from causaldiagrams.models.finding import Finding, Qualified
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.gauss.schur import fixed_output
from causaldiagrams.models.model import Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.term_values import value_in
from causaldiagrams.models.value import Value, show_position
from causaldiagrams.prover.supports import diagram_of, observed_joint


def full(value: Value, model: Model | None) -> Finding:
    """Whatever the input, every outcome can occur. In Gauss, no output is fixed by the others."""
    if isinstance(value, Gaussian):
        if fixed := fixed_output(value):
            return Finding(False, f"`{fixed}` has no variance of its own")
        if value.support or value.covariances is None:
            return Finding(None, "it is not a distribution that is defined for every input")
    else:
        assert isinstance(value, Table)
        weights = value.weights
        zeros = weights.zeros()
        if zeros.any():
            row, column = divmod(int(zeros.argmax()), zeros.shape[1])
            where = f"on {show_position(value.inputs, row)}, " if value.inputs else ""
            return Finding(False, f"{where}{show_position(value.outputs, column) or 'it'} has weight 0")
        if weights.undefined is not None:
            row = int(weights.undefined_rows().argmax())
            where = f" on {show_position(value.inputs, row)}" if value.inputs else ""
            return Finding(None, "; ".join([f"it is undefined{where}", *value.reasons]))
    return _held(model)


def has_support(model: Model, support: Support) -> Finding:
    """In a finite or Gaussian model, every `[S || W]` has full support if the observed joint has."""
    if not isinstance(support, Positivity):
        return full(value_in(model, diagram_of(support), exact=True), model)
    # The joint may be too large, and the tables often tell.
    finding = _from_tables(model, support) if isinstance(model, FiniteModel) else None
    return full(model.evaluate(observed_joint(support), exact=True), model) if finding is None else finding


def positive_on(model: Model, dag: Dag) -> Finding:
    """`positive`, for a model that has the variables of a DAG, but not its mechanisms."""
    return full(model.answer(Query(as_wires(dag.observed), ()), exact=True), model)


def _from_tables(model: FiniteModel, positivity: Positivity) -> Finding | None:
    for mechanism in sorted(positivity.mechanisms):
        if mechanism.name in positivity.observed:
            finding = full(model.evaluate(Diagram.of(mechanism), exact=bool(model.parameters)), model)
            if not finding:
                is_decisive = finding.holds is False and positivity.observed.issuperset(mechanism.dom)
                return finding if is_decisive else None
    return _held(model)


def _held(model: Model | None) -> Finding:
    if model and model.parameters:
        return Qualified(True, "every outcome can occur, for almost all values of the parameters")
    return Finding(True, "every outcome can occur")
