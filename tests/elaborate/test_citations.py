"""Bare instances, marginals of a term of full support, and citations that are repeated."""

import pytest

from tests.elaborate.checking import check, only_error, verdicts

IDEMPOTENT = """theory T {
  type A
  gen s : A -> A
  axiom again : s ; s = s
  theorem thrice : s^3 = s by again, again
}
type X
gen s : X -> X
"""


def test_an_instance_that_lists_nothing_takes_namesakes_and_needs_its_hypotheses():
    claim = "theorem t : s^3 = s by T.thrice"
    assert verdicts(f"{IDEMPOTENT}axiom mine : s ; s = s\n{claim}") == ["proved", "proved"]
    assert verdicts(IDEMPOTENT + claim) == ["proved", "refuted"]
    assert "did you mean `thrice`" in str(only_error(f"{IDEMPOTENT}theorem t : s = s by T.trice"))


def test_a_repeated_citation_is_blamed_only_for_its_spare_use():
    text = f"{IDEMPOTENT}axiom mine : s ; s = s\ntheorem t : s ; s = s by mine, mine"
    (warning,) = check(text).results[-1].warnings
    assert (warning.message, warning.place.column) == ("this step needs fewer uses of `mine`", 32)


SOURCES = """type A, X, Y, Z
stochastic gen p : () -> X * Y * X
stochastic gen q : A -> X * Y
stochastic gen other : () -> X
stochastic gen f, g : X -> Z
axiom p_full : full(p)
axiom q_full : full(q)
"""


@pytest.mark.parametrize(
    ("source", "before", "support", "verdict"),
    [
        ("p ; id * discard * discard", "id(X)", "p_full", "proved"),
        ("p ; discard * discard * id", "id(X)", "p_full", "proved"),
        ("p ; discard * id * id", "discard(Y) * id(X)", "p_full", "proved"),
        ("p ; id * id * discard ; swap", "discard(Y) * id(X)", "p_full", "proved"),
        ("q ; id * discard", "discard(A) * id(X)", "q_full", "proved"),
        ("other", "id(X)", "p_full", "refuted"),
    ],
)
def test_a_marginal_has_full_support(source, before, support, verdict):
    equation = f"{before} ; f = {before} ; g"
    text = f"{SOURCES}axiom same under {source} : {equation}\ntheorem t : {equation} by {support}(same)"
    assert verdicts(text) == [verdict]


def test_a_copied_output_is_no_marginal():
    text = """axiom same under p ; id * discard * discard ; copy : f * discard(X) = discard(X) * f
    theorem t : f * discard(X) = discard(X) * f by p_full(same)"""
    assert verdicts(SOURCES + text) == ["refuted"]
