"""Claims that are decided from a DAG or a diagram alone, with no numbers."""

from __future__ import annotations

from causaldiagrams.base.errors import InputError
from causaldiagrams.elaborate.claims.arguments import Test, require_no_sources, texts
from causaldiagrams.elaborate.declarations import equation_reader
from causaldiagrams.elaborate.scope import Scope, require_variables
from causaldiagrams.elaborate.values.questions import dag_for, identification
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
    variables = [*claim.left, *claim.right, *given]
    dag = dag_for(statement.within, variables, scope)
    require_variables(dag, variables)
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
    for extra in (*treatments[1:], *outcomes[1:]):
        raise InputError(f"`{word.text}` takes one treatment and one outcome", extra.place)
    variables = [*candidates, *treatments, *outcomes, *given]
    dag = dag_for(statement.within, variables, scope)
    require_variables(dag, variables)

    def test() -> Finding:
        from causaldiagrams.causal.criteria.instrumental import InstrumentSearch

        flaw = InstrumentSearch(dag, treatments[0].text, outcomes[0].text).flaw(
            texts(candidates), texts(given)
        )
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
        return Finding(
            True, f"the input `{diagram.dom[ends[0]]}` is connected to the output `{diagram.cod[ends[1]]}`"
        )

    return test


def identifiable(statement: s.Assertion, scope: Scope) -> Test:
    assert isinstance(statement.claim, s.PropertyOfTerm)
    term = statement.claim.term
    if isinstance(term, s.Comb):
        from causaldiagrams.causal.identification.obstacles import comb_obstacle

        require_no_sources(statement.claim, "a comb")
        dag = scope.dag(term.dag)
        if statement.within and scope.dag(statement.within) is not dag:
            raise InputError(f"this is the comb of another DAG, `{dag.name}`", statement.within.place)
        return lambda: Finding(not (obstacle := comb_obstacle(dag)), obstacle or "the comb is identifiable")
    identify = identification(term, statement.within, statement.claim.sources, scope)

    def test() -> Finding:
        found = identify()
        return Finding(found.identifiable, str(found) if found.identifiable == statement.negated else "")

    return test
