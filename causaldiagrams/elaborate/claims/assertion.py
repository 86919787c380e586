"""The table of claims, and the verdict on an `assert`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from causaldiagrams.base.errors import InputError, Place, Unanswerable
from causaldiagrams.elaborate.claims import about_graphs, about_models, about_support, about_values
from causaldiagrams.elaborate.claims.arguments import Test
from causaldiagrams.elaborate.results import Remark, Result, Verdict
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.models.finding import Finding, Qualified
from causaldiagrams.syntax import tree as s


class Claim(NamedTuple):
    read: Callable[[s.Assertion, Scope], Test]
    takes_tolerance: bool = False  # whether `within` may follow
    takes_level: bool = False


CLAIMS = {
    **dict.fromkeys(("=", "!="), Claim(about_values.comparison, takes_tolerance=True)),
    **dict.fromkeys(("<", "<=", ">", ">="), Claim(about_values.comparison)),
    "separated": Claim(about_graphs.relation_in_dag),
    "adjusts": Claim(about_graphs.relation_in_dag),
    "instruments": Claim(about_graphs.instruments),
    "inferential": Claim(about_graphs.inferential),
    "identifiable": Claim(about_graphs.identifiable),
    "independent": Claim(about_models.relation_in_model, takes_tolerance=True, takes_level=True),
    "causes": Claim(about_models.relation_in_model, takes_tolerance=True, takes_level=True),
    "markov": Claim(about_models.markov_condition, takes_tolerance=True, takes_level=True),
    "minimal": Claim(about_models.markov_condition, takes_tolerance=True, takes_level=True),
    "faithful": Claim(about_models.markov_condition, takes_tolerance=True, takes_level=True),
    "full": Claim(about_support.full),
    "positive": Claim(about_support.positive),
    "coarse": Claim(about_models.property_of_morphism),
    "embedding": Claim(about_models.property_of_morphism),
    "complete": Claim(about_models.complete_instruments),
}


def assertion(statement: s.Assertion, place: Place, text: str, scope: Scope) -> Callable[[], Result]:
    claim = statement.claim
    word = claim.operator if isinstance(claim, s.Comparison) else claim.predicate.text
    if statement.tolerance and not CLAIMS[word].takes_tolerance:
        raise InputError(f"`{word}` takes no `within`", statement.tolerance.place)
    if statement.level and not CLAIMS[word].takes_level:
        raise InputError(f"`{word}` takes no `level`", statement.level.place)
    test = CLAIMS[word].read(statement, scope)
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
