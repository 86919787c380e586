"""Claims that are tested on the numbers of a model, a morphism or an instrument."""

from __future__ import annotations

from fractions import Fraction

from causaldiagrams.base.errors import placed
from causaldiagrams.elaborate.claims.arguments import Test, texts, tolerance_of, word_and_name
from causaldiagrams.elaborate.scope import Scope, require_variables
from causaldiagrams.elaborate.values.model_choice import ModelChoice
from causaldiagrams.models.finding import Finding
from causaldiagrams.syntax import tree as s


def relation_in_model(statement: s.Assertion, scope: Scope) -> Test:
    claim = statement.claim
    assert isinstance(claim, s.Relation)
    models = ModelChoice(statement.within, scope)
    left, right = texts(claim.left), texts(claim.right)

    def test() -> Finding:
        from causaldiagrams.data.significance.claims import causes, independent

        model = models.with_variables([*left, *right, *(item.variable.name for item in claim.given)])
        if model.dag:
            require_variables(model.dag, [*claim.left, *claim.right])
        decide = causes if claim.predicate.text == "causes" else independent
        return decide(model, left, right, claim.given, _tolerance(statement), _level(statement))

    return test


def markov_condition(statement: s.Assertion, scope: Scope) -> Test:
    """The Markov, minimality or faithfulness condition, of a model with respect to a DAG."""
    word, name = word_and_name(statement)
    dag, models = scope.dag(name), ModelChoice(statement.within, scope)

    def test() -> Finding:
        from causaldiagrams.data.significance.claims import condition

        model = models.with_variables(set(dag.observed) - dag.selected)
        return condition(word, model, dag, _tolerance(statement), _level(statement))

    return test


def _tolerance(statement: s.Assertion) -> Fraction | None:
    return None if statement.tolerance is None else tolerance_of(statement)


def _level(statement: s.Assertion) -> float | None:
    from causaldiagrams.data.significance.family import checked_level

    if statement.level is None:
        return None
    with placed(statement.level.place):
        return checked_level(float(min(statement.level.value, Fraction(2**53))))  # or `float` may overflow


def property_of_morphism(statement: s.Assertion, scope: Scope) -> Test:
    word, name = word_and_name(statement)
    morphism = scope.morphism(name)
    return lambda: morphism.get().coarse() if word == "coarse" else morphism.get().embedding()


def complete_instruments(statement: s.Assertion, scope: Scope) -> Test:
    assert isinstance(statement.claim, s.PropertyOfNames)
    instruments = [scope.instrument(name) for name in statement.claim.names]

    def test() -> Finding:
        from causaldiagrams.instruments.completeness import complete

        return complete(*(instrument.get() for instrument in instruments))

    return test
