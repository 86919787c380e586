"""The claims `full(TERM)` and `positive(DAG)`, about a model."""

from __future__ import annotations

from causaldiagrams.base.errors import placed
from causaldiagrams.causal.query_diagrams import positivity
from causaldiagrams.elaborate.claims.arguments import Test, require_no_sources, word_and_name
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.values.model_choice import ModelChoice
from causaldiagrams.models.finding import Finding
from causaldiagrams.syntax import tree as s


def full(statement: s.Assertion, scope: Scope) -> Test:
    claim = statement.claim
    assert isinstance(claim, s.PropertyOfTerm)
    require_no_sources(claim, "`full`")
    models = ModelChoice(statement.within, scope)
    diagram = models.reader.diagram(claim.term)

    def test() -> Finding:
        from causaldiagrams.elaborate.values.evaluation import evaluate
        from causaldiagrams.models.claims import support

        model = models.for_terms([diagram])
        return support.full(evaluate(diagram, model, exact=True), model)

    return test


def positive(statement: s.Assertion, scope: Scope) -> Test:
    _, name = word_and_name(statement)
    dag, models = scope.dag(name), ModelChoice(statement.within, scope)
    with placed(name.place):
        stated = positivity(dag)

    def test() -> Finding:
        from causaldiagrams.models.claims import support
        from causaldiagrams.models.finite import FiniteModel

        model = models.with_variables(set(dag.observed) - dag.selected)
        if isinstance(model, FiniteModel) and model.values.keys() >= stated.mechanisms:
            return support.has_support(model, stated)
        return support.positive_on(model, dag)

    return test
