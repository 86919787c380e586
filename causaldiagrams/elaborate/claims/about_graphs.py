"""Claims that are decided from a DAG or a diagram alone, with no numbers."""

from __future__ import annotations

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.elaborate.claims.arguments import Test, require_no_sources, texts
from causaldiagrams.elaborate.declarations import equation_reader
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.values.questions import identification
from causaldiagrams.models.finding import Finding
from causaldiagrams.syntax import tree as s


def relation_in_dag(statement: s.Assertion, scope: Scope) -> Test:
    """d-separation, or the adjustment criterion."""
    claim = statement.claim
    assert isinstance(claim, s.Relation)
    word = claim.predicate
    if any(item.outcomes is not None or item.variable.world for item in claim.given):
        raise InputError(f"`{word.text}` is about a DAG, so it takes variables without outcomes", word.place)
    given = [s.Name(item.variable.name, word.place) for item in claim.given]
    dag = _dag_with([*claim.left, *claim.right, *given], statement, scope)
    left, right, held = map(texts, (claim.left, claim.right, given))

    def separated() -> Finding:
        from causaldiagrams.causal.criteria.separation import open_path

        path = open_path(dag, left, right, held)
        return Finding(
            path is None, "every path is blocked" if path is None else f"this path is open: {path}"
        )

    def adjusts() -> Finding:
        from causaldiagrams.causal.criteria.adjustment import adjustment_flaw

        flaw = adjustment_flaw(dag, left, right, held)
        return Finding(flaw is None, flaw or "the set meets the adjustment criterion")

    return separated if word.text == "separated" else adjusts


def instruments(statement: s.Assertion, scope: Scope) -> Test:
    assert isinstance(statement.claim, s.Triple)
    word, candidates, treatments, outcomes, given = statement.claim
    if extras := [*treatments[1:], *outcomes[1:]]:
        raise InputError(f"`{word.text}` takes one treatment and one outcome", extras[0].place)
    dag = _dag_with([*candidates, *treatments, *outcomes, *given], statement, scope)

    def test() -> Finding:
        from causaldiagrams.causal.criteria.instrumental import InstrumentSearch

        search = InstrumentSearch(dag, treatments[0].text, outcomes[0].text)
        flaw = search.flaw(texts(candidates), texts(given))
        return Finding(flaw is None, flaw or "it is linked to the outcome only through the treatment")

    return test


def inferential(statement: s.Assertion, scope: Scope) -> Test:
    assert isinstance(statement.claim, s.PropertyOfTerm)
    require_no_sources(statement.claim, "`inferential`")
    diagram = equation_reader(statement.within, scope).diagram(statement.claim.term)

    def test() -> Finding:
        from causaldiagrams.causal.inferential import connection

        ends = connection(diagram)
        if ends is None:
            return Finding(False, "the normal form connects no input to an output")
        first, last = diagram.dom[ends[0]], diagram.cod[ends[1]]
        return Finding(True, f"the input `{first}` is connected to the output `{last}`")

    return test


def identifiable(statement: s.Assertion, scope: Scope) -> Test:
    claim = statement.claim
    assert isinstance(claim, s.PropertyOfTerm)
    if isinstance(claim.term, s.Comb):
        require_no_sources(claim, "a comb")
        return _identifiable_comb(scope.dag(claim.term.dag), statement.within, scope)
    identify = identification(claim.term, statement.within, claim.sources, scope)

    def test() -> Finding:
        found = identify()
        is_unexpected = found.identifiable == statement.negated  # only then is a long formula written out
        return Finding(found.identifiable, str(found) if is_unexpected else "")

    return test


def _identifiable_comb(dag: Dag, within: s.Name | None, scope: Scope) -> Test:
    if within and scope.dag(within) is not dag:
        raise InputError(f"this is the comb of another DAG, `{dag.name}`", within.place)

    def test() -> Finding:
        from causaldiagrams.causal.identification.obstacles import comb_obstacle

        obstacle = comb_obstacle(dag)
        return Finding(not obstacle, obstacle or "the comb is identifiable")

    return test


def _dag_with(variables: s.Names, statement: s.Assertion, scope: Scope) -> Dag:
    return scope.dag_with(variables, scope.dag(statement.within) if statement.within else None)
