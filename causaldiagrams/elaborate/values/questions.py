"""`eval` and `identify`. Each looks its names up at once, and returns the work to be done later."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from causaldiagrams.base.errors import InputError, LimitError, placed
from causaldiagrams.causal.query import Query, as_wires, is_counterfactual
from causaldiagrams.diagram import only_box
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.elaborate.terms.value_boxes import QueryValue, ValueBox
from causaldiagrams.elaborate.values.model_choice import ModelChoice
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.causal.identification.verdict import Identification
    from causaldiagrams.diagram import Diagram
    from causaldiagrams.models.model import Model
    from causaldiagrams.models.morphism import Factorisation
    from causaldiagrams.models.value import Value

_MOST_BOXES_FOR_FRACTIONS = 30
_SHARE_FOR_FRACTIONS = 0.1  # of the limit on exact arithmetic
_LONG_NUMBER = re.compile(r"\d{8}|(?=[\d/]{10})\d+/\d+(?![\d/])")  # or a fraction of nine digits in all


def confidence_level(written: s.Number | None) -> float | None:
    if written is None:
        return None
    with placed(written.place):
        return require_level(float(written.text))


def require_level(level: float) -> float:
    is_number = isinstance(level, int | float) and not isinstance(level, bool)
    if is_number and 0 < level < 1:
        return level
    shown = f"{level:g}" if is_number else repr(level)
    hint = f"for {shown}%, write {level / 100:g}" if is_number and 50 <= level < 100 else None
    raise InputError(f"an interval's level is between 0 and 1, such as 0.95, and not {shown}", hint=hint)


def valuation(
    term: s.Term, within: s.Name | None, scope: Scope, level: float | None = None
) -> Callable[[bool | None], Value | Factorisation]:
    """A function from `exact` to the term's value. None means exact where that is cheap and short."""
    if level is not None:
        require_level(level)  # here, for the term is not at fault
    if (
        isinstance(term, s.Name)
        and term.text in scope.objects.meanings
        and term.text not in scope.terms.meanings
    ):
        morphism = scope.morphism(term)
        if level is not None:
            raise InputError("a morphism has no interval", term.place)
        return lambda _: morphism.get().factorisation()
    with placed(term.place):
        models = ModelChoice(within, scope)
        diagram = models.reader.diagram(term)

    def value(exact: bool | None) -> Value:
        from causaldiagrams.elaborate.values.evaluation import evaluate

        with placed(term.place):
            model = models.for_terms([diagram])
            if model and model.parameters:
                exact = True
            if exact is None and level is None and (short := _in_short_fractions(diagram, model)) is not None:
                return short
            return interval_of(evaluate(diagram, model, bool(exact)), diagram, model, level)

    return value


def _in_short_fractions(diagram: Diagram, model: Model | None) -> Value | None:
    """The exact value, rounded if its fractions are long. None where exact arithmetic would be slow."""
    from causaldiagrams.elaborate.values.evaluation import evaluate
    from causaldiagrams.numeric import exact_cost

    if len(diagram.boxes) + (len(model.variables) if model else 0) > _MOST_BOXES_FOR_FRACTIONS:
        return None
    try:
        with exact_cost.metered(_SHARE_FOR_FRACTIONS):
            fractions = evaluate(diagram, model, exact=True)
    except LimitError:
        return None
    with suppress(InputError):  # another model's parameters, or a number past the range of floats
        if _LONG_NUMBER.search(str(fractions)):
            rounded = fractions.in_floats()
            str(rounded)  # rounding is lazy, and this is where it would fail
            return rounded
    return fractions


def interval_of(value: Value, diagram: Diagram, model: Model | None, level: float | None) -> Value:
    """The value of a diagram, with its confidence interval if there is a `level`."""
    if level is None:
        return value
    from causaldiagrams.elaborate.values.intervals import with_interval

    return with_interval(value, diagram, model, require_level(level))


def identification(
    term: s.Term, within: s.Name | None, sources: Sequence[s.Term], scope: Scope
) -> Callable[[], Identification]:
    query, *known = queries = [_query(each, scope) for each in (term, *sources)]
    variables = [
        s.Name(item.variable.name, each.place)
        for each, its_query in zip((term, *sources), queries, strict=True)
        for item in its_query.targets + its_query.conditions
    ]
    named = term.dag if isinstance(term, s.Bracket) and term.dag else within
    dag = scope.dag(named) if named else scope.only_dag(variables)
    for each, source in zip(sources, known, strict=True):
        from causaldiagrams.causal.formulas.problem import require_source

        with placed(each.place):
            require_source(dag, source)

    # Only a counterfactual gains from a model, which knows all the outcomes that a variable has.
    declared = None
    if within and is_counterfactual(query) and scope.find(within, Sort.DAG, Sort.MODEL) is not dag:
        declared = scope.model(within)

    def identified() -> Identification:
        from causaldiagrams.causal.identification.potential_outcomes import as_typed
        from causaldiagrams.causal.identification.verdict import identify

        model = declared.get() if declared else None
        spelling, outcomes = (model.spelling, model.outcomes) if model else (as_typed, None)
        with placed(term.place):
            if not known:
                return identify(dag, query, spelling, outcomes)
            from causaldiagrams.causal.sources.from_sources import identify_from

            return identify_from(dag, query, known, spelling, outcomes)

    return identified


def _query(term: s.Term, scope: Scope) -> Query:
    if isinstance(term, s.QueryTerm):
        return term.query
    if isinstance(term, s.Bracket) and term.bar != "|":
        targets, given = ([name.text for name in names] for names in (term.targets, term.given))
        return Query(as_wires(targets), as_wires(given, intervened=True))
    box = only_box(TermReader(scope, with_values=True).diagram(term)) if isinstance(term, s.Name) else None
    if isinstance(box, ValueBox) and isinstance(box.meaning, QueryValue):
        return box.meaning.query
    hint = "identify each query on its own; `eval` takes the whole" if isinstance(term, s.Operation) else None
    raise InputError("expected one query, such as `P(Y | do(X))`", term.place, hint)
