"""A model is checked against just the axioms that it interprets."""

from causaldiagrams import loads
from causaldiagrams.models.axioms import check_axioms


def finding(entries):
    theory = loads(f"type X  gen f, g : X -> X  model M {{ X : {{a, b}}  {entries} }}")
    axioms = [("twice", "f ; f", "id(X)"), ("same", "f", "g")]
    equations = [(name, theory.term(lhs).core, theory.term(rhs).core) for name, lhs, rhs in axioms]
    return check_axioms(theory.model().core, equations)


def test_an_axiom_with_a_generator_that_has_no_value_is_passed_over():
    assert finding("g = a") is None
    assert str(finding("f = { a -> b  b -> a }")) == "holds: it satisfies twice"


def test_a_failure_names_the_axiom_and_the_entry():
    found = finding("f = X  g = [[1, 0], [1e-30, 1]]")
    assert found.holds is False
    assert found.reason.startswith(
        "the axiom `same` does not hold: on X = b, the weight of X = a is 0 on the"
    )
