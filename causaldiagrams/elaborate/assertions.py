"""`assert`. Each sort of claim looks its names up at once, and returns the test to be run later."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from causaldiagrams.base.errors import InputError, Place, Unanswerable
from causaldiagrams.diagram import Diagram, show_type
from causaldiagrams.elaborate.declarations import equation_reader
from causaldiagrams.elaborate.questions import Candidates, dag_for, identification
from causaldiagrams.elaborate.results import Remark, Result, Verdict
from causaldiagrams.elaborate.scope import Scope, require_variables
from causaldiagrams.models.finding import Finding, Qualified
from causaldiagrams.syntax import tree as s

Test: TypeAlias = Callable[[], Finding]

_TAKE_A_TOLERANCE = ("=", "!=", "independent", "markov", "minimal", "faithful")


def assertion(statement: s.Assertion, place: Place, text: str, scope: Scope) -> Callable[[], Result]:
    claim = statement.claim
    word = claim.operator if isinstance(claim, s.Comparison) else claim.predicate.text
    if statement.tolerance and word not in _TAKE_A_TOLERANCE:
        raise InputError(f"`{word}` takes no `within`", statement.tolerance.place)
    test = _CLAIMS.get(word, _comparison)(statement, scope)
    negated = statement.negated != (word == "!=")

    def result() -> Result:
        try:
            finding = test()
        except Unanswerable as refusal:
            finding = Finding(None, refusal.message)
        holds, reason = finding
        ok = holds is not None and holds != negated
        verdict = Verdict.of(None if holds is None else ok)
        is_shown = reason and (not ok or isinstance(finding, Qualified))
        return Result(place, text, None, verdict, ok, [Remark(place, reason)] if is_shown else [])

    return result


def _tolerance(statement: s.Assertion) -> Fraction:
    if statement.tolerance is None:
        return Fraction(0)
    from causaldiagrams.elaborate.modelling.numbers import rational

    tolerance = rational(statement.tolerance)
    if tolerance < 0:
        raise InputError("a tolerance is a number that is not negative", statement.tolerance.place)
    return tolerance


def _comparison(statement: s.Assertion, scope: Scope) -> Test:
    claim = statement.claim
    assert isinstance(claim, s.Comparison)
    candidates = Candidates(statement.within, scope)
    written = [_as_matrix(side, scope) for side in (claim.left, claim.right)]
    terms = [side for side in written if not isinstance(side, s.Weights)]
    if not terms:
        raise InputError("both sides are matrices; one must be a term", claim.left.place)
    diagrams = candidates.reader.equal_sides(terms)
    if claim.operator not in ("=", "!=") and (diagrams[0].dom or diagrams[0].cod):
        shown = f"{show_type(diagrams[0].dom)} -> {show_type(diagrams[0].cod)}"
        raise InputError(f"`{claim.operator}` compares scalars, but this is `{shown}`", terms[0].place)
    in_turn = iter(diagrams)
    sides: list[Diagram | s.Weights] = [
        side if isinstance(side, s.Weights) else next(in_turn) for side in written
    ]
    parameters = scope.parameters.fork()

    def test() -> Finding:
        from causaldiagrams.elaborate.comparisons import compare

        model = candidates.for_terms(diagrams)
        return compare(sides, claim.operator, _tolerance(statement), model, parameters)

    return test


def _as_matrix(term: s.Term, scope: Scope) -> s.Term:
    """`[p, q]` is a row of weights where its names are parameters and not variables."""
    if isinstance(term, s.Bracket) and not term.bar and not term.dag:
        names = {name.text for name in term.targets}
        if names <= scope.parameters.keys() and not names <= scope.types.meanings.keys():
            return s.Weights(term.targets, term.place)
    return term


def _in_a_dag(statement: s.Assertion, scope: Scope) -> Test:
    claim = statement.claim
    assert isinstance(claim, s.Relation)
    word = claim.predicate
    if any(item.outcomes is not None or item.variable.world for item in claim.given):
        raise InputError(f"`{word.text}` is about a DAG, so it takes variables without outcomes", word.place)
    given = [s.Name(item.variable.name, word.place) for item in claim.given]
    variables = [*claim.left, *claim.right, *given]
    dag = dag_for(statement.within, variables, scope)
    require_variables(dag, variables)
    left, right, held = map(_texts, (claim.left, claim.right, given))

    def separated() -> Finding:
        from causaldiagrams.causal.separation import open_path

        path = open_path(dag, left, right, held)
        return Finding(
            path is None, "every path is blocked" if path is None else f"this path is open: {path}"
        )

    def adjusts() -> Finding:
        from causaldiagrams.causal.adjustment import adjustment_flaw

        flaw = adjustment_flaw(dag, left, right, held)
        return Finding(flaw is None, flaw or "the set meets the adjustment criterion")

    return separated if word.text == "separated" else adjusts


def _in_a_model(statement: s.Assertion, scope: Scope) -> Test:
    claim = statement.claim
    assert isinstance(claim, s.Relation)
    candidates = Candidates(statement.within, scope)
    left, right = _texts(claim.left), _texts(claim.right)

    def test() -> Finding:
        from causaldiagrams.models.claims.causation import causes
        from causaldiagrams.models.claims.independence import independent

        model = candidates.with_variables([*left, *right, *(item.variable.name for item in claim.given)])
        if model.dag:
            require_variables(model.dag, [*claim.left, *claim.right])
        if claim.predicate.text == "causes":
            return causes(model, left, right, claim.given)
        return independent(model, left, right, claim.given, _tolerance(statement))

    return test


def _condition(statement: s.Assertion, scope: Scope) -> Test:
    word, name = _of_one_name(statement)
    dag, candidates = scope.dag(name), Candidates(statement.within, scope)

    def test() -> Finding:
        from causaldiagrams.models.claims.conditions import faithful, markov, minimal

        condition = {"markov": markov, "minimal": minimal, "faithful": faithful}[word]
        return condition(
            candidates.with_variables(set(dag.observed) - dag.selected), dag, _tolerance(statement)
        )

    return test


def _of_a_morphism(statement: s.Assertion, scope: Scope) -> Test:
    word, name = _of_one_name(statement)
    morphism = scope.morphism(name)
    return lambda: morphism.get().coarse() if word == "coarse" else morphism.get().embedding()


def _complete(statement: s.Assertion, scope: Scope) -> Test:
    assert isinstance(statement.claim, s.PropertyOfNames)
    instruments = [scope.instrument(name) for name in statement.claim.names]

    def test() -> Finding:
        from causaldiagrams.instruments.completeness import complete

        return complete(*(instrument.get() for instrument in instruments))

    return test


def _inferential(statement: s.Assertion, scope: Scope) -> Test:
    assert isinstance(statement.claim, s.PropertyOfTerm)
    diagram = equation_reader(statement.within, scope).diagram(statement.claim.term)

    def test() -> Finding:
        from causaldiagrams.causal.inferential import connection

        ends = connection(diagram)
        if ends is None:
            return Finding(False, "the normal form connects no input to an output")
        return Finding(
            True, f"the input `{diagram.dom[ends[0]]}` is connected to the output `{diagram.cod[ends[1]]}`"
        )

    return test


def _identifiable(statement: s.Assertion, scope: Scope) -> Test:
    assert isinstance(statement.claim, s.PropertyOfTerm)
    term = statement.claim.term
    if isinstance(term, s.Comb):
        from causaldiagrams.causal.obstacles import comb_obstacle

        dag = scope.dag(term.dag)
        if statement.within and scope.dag(statement.within) is not dag:
            raise InputError(f"this is the comb of another DAG, `{dag.name}`", statement.within.place)
        return lambda: Finding(not (obstacle := comb_obstacle(dag)), obstacle or "the comb is identifiable")
    identify = identification(term, statement.within, scope)

    def test() -> Finding:
        found = identify()
        return Finding(found.identifiable, str(found) if found.identifiable == statement.negated else "")

    return test


def _of_one_name(statement: s.Assertion) -> tuple[str, s.Name]:
    assert isinstance(statement.claim, s.PropertyOfNames)
    word, names = statement.claim
    if len(names) > 1:
        raise InputError(f"`{word.text}` takes one name", names[1].place)
    return word.text, names[0]


def _texts(names: s.Names) -> list[str]:
    return [name.text for name in names]


_CLAIMS: dict[str, Callable[[s.Assertion, Scope], Test]] = {
    "separated": _in_a_dag,
    "adjusts": _in_a_dag,
    "independent": _in_a_model,
    "causes": _in_a_model,
    "markov": _condition,
    "minimal": _condition,
    "faithful": _condition,
    "coarse": _of_a_morphism,
    "embedding": _of_a_morphism,
    "complete": _complete,
    "inferential": _inferential,
    "identifiable": _identifiable,
}
