"""Claims that compare two values, such as `assert P(Y = 1) > 1/2`."""

from __future__ import annotations

from causaldiagrams.base.errors import InputError
from causaldiagrams.diagram import Diagram, show_arrow
from causaldiagrams.elaborate.claims.arguments import Test, tolerance_of
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.values.model_choice import ModelChoice
from causaldiagrams.models.finding import Finding
from causaldiagrams.syntax import tree as s


def comparison(statement: s.Assertion, scope: Scope) -> Test:
    claim = statement.claim
    assert isinstance(claim, s.Comparison)
    models = ModelChoice(statement.within, scope)
    written = [_as_matrix(side, scope) for side in (claim.left, claim.right)]
    terms = [side for side in written if not isinstance(side, s.Weights)]
    if not terms:
        raise InputError("both sides are matrices; one must be a term", claim.left.place)
    diagrams = models.reader.equal_sides(terms)
    if claim.operator not in ("=", "!=") and (diagrams[0].dom or diagrams[0].cod):
        shown = show_arrow(diagrams[0].dom, diagrams[0].cod)
        raise InputError(f"`{claim.operator}` compares scalars, but this is `{shown}`", terms[0].place)
    in_turn = iter(diagrams)
    sides: list[Diagram | s.Weights] = [
        side if isinstance(side, s.Weights) else next(in_turn) for side in written
    ]
    parameters = scope.parameters.fork()

    def test() -> Finding:
        from causaldiagrams.elaborate.values.comparisons import compare

        model = models.for_terms(diagrams)
        return compare(sides, claim.operator, tolerance_of(statement), model, parameters)

    return test


def _as_matrix(term: s.Term, scope: Scope) -> s.Term:
    """`[p, q]` is a row of weights where its names are parameters and not variables."""
    if isinstance(term, s.Bracket) and not term.bar and not term.dag:
        names = {name.text for name in term.targets}
        if names <= scope.parameters.keys() and not names <= scope.types.meanings.keys():
            return s.Weights(term.targets, term.place)
    return term
