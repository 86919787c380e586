"""Instances that a step cites, and postulates."""

import pytest

import causaldiagrams as cd
from tests.elaborate.checking import check, only_error, verdicts

BASE = """type X, Y
stochastic gen p, q : () -> X
stochastic gen f, g : X -> Y
gen k : X -> X
"""
IDEMPOTENT = """theory Idem {
  type A, Unused
  stochastic gen s : A -> A
  gen other : Unused -> A
  axiom again : s ; s = s
  axiom unneeded : other ; s = other
  theorem thrice : s ; s ; s = s by simp(again)
}
"""


def last(text):
    report = check(BASE + text)
    assert not report.errors, report
    return report.results[-1]


@pytest.mark.parametrize(
    "text",
    [
        "theorem t : (discard ; p)^3 ; k = discard ; p ; k by Idem.thrice(s = discard ; p)",
        "stochastic gen m : X * Y -> X * Y\naxiom a : m^2 = m\ntheorem t : m^4 = m^2 by Idem.thrice(s = m)",
        "axiom a : k = k^2\naxiom b : k ; discard = discard\ntheorem t : k = k^3 by -Idem.thrice(s = k)",
        "axiom a : k = k^2\naxiom b : k ; discard = discard\ntheorem t : k^7 = k by simp(Idem.thrice(s = k))",
        "stochastic gen s : Y -> Y\naxiom a : s^2 = s\ntheorem t : s^3 = s by Idem.thrice(A = Y)",
    ],
)
def test_an_instance_is_made_on_the_spot(text):
    assert last(IDEMPOTENT + text).verdict == "proved"


@pytest.mark.parametrize(
    ("axiom", "words"),
    [("k ; k = k", "that `s` is stochastic"), ("k ; discard = discard", "the axiom `again`")],
)
def test_a_hypothesis_that_is_not_met_is_named(axiom, words):
    result = last(f"{IDEMPOTENT}axiom a : {axiom}\ntheorem t : k^3 = k by Idem.thrice(s = k)")
    assert not result.ok and words in result.explanation


def test_a_type_may_stand_for_several_wires_or_none():
    theory = """theory T { type A, B, C
      gen a : A -> B * B   gen b : B * C -> A
      axiom same : a ; swap = a
      theorem law : (a ; swap) * id(C) ; id * b = a * id ; id * b by same }
    gen m : () -> X * Y * X * Y   gen n : X * Y * X -> ()
    axiom mine : m ; swap(X * Y, X * Y) = m
    """
    goal = "(m ; swap(X * Y, X * Y)) * id(X) ; id(X * Y) * n = m * id ; id(X * Y) * n"
    assert last(f"{theory}theorem t : {goal} by T.law(b = n, a = m)").verdict == "proved"


def test_a_generator_that_only_the_proof_uses_must_be_given():
    theory = """theory T { type A  gen u, v, w : A -> A
      axiom one : u = w   axiom two : w = v   theorem law : u = v by one, two }
    gen j : X -> X   axiom a : k = id   axiom b : id = j
    """
    assert "list it: `w = ...`" in last(theory + "theorem t : k = j by T.law(u = k, v = j)").explanation
    assert last(theory + "theorem t : k = j by T.law(u = k, v = j, w = id)").axioms == ["a", "b"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("theorem t : k = k by Idem.thrise(s = k)", "did you mean `thrice`"),
        ("theorem t : k = k by Idme.thrice(s = k)", "unknown theory `Idme`"),
        ("theorem t : k = k by thrice(s = k)", "only a theory's theorem"),
        ("theorem t : k = k by Idem.thrice(z = k)", "no generator or type `z`"),
        ("theorem t : k = k by Idem.thrice(s = f)", "expected a term of type `X -> X`"),
        ("theorem t : k = k by Idem.thrice(s = k, s = k)", "listed twice"),
        ("theorem t : k = k by Idem.thrice(A = X)", "a generator `s`"),
        ("postulate t : f = g", "inside a `theory`"),
        ("theory T { dag G { U }  axiom a : positive(G)  postulate t : f = g }", "`positive`"),
    ],
)
def test_an_error_names_its_cause(line, words):
    assert words in str(only_error(BASE + IDEMPOTENT + line))


def cancel(name, state, hypothesis="{0} ; u = {0} ; v"):
    return f"""theory {name} {{ type R  stochastic gen u, v : X -> R
      axiom mean : {hypothesis.format(state)}
      postulate same : u = v }}
    """


def test_a_postulate_holds_of_whatever_meets_the_axioms():
    goal = "theorem t : f = g by C.same(u = f, v = g)"
    result = last(cancel("C", "p") + "axiom mine : p ; f = p ; g\n" + goal)
    assert result.verdict == "proved" and result.axioms == ["mine", "C.same"]
    assert last(cancel("C", "p") + "axiom mine : q ; f = q ; g\n" + goal).verdict == "unproved"


def test_a_use_gains_a_postulate_and_what_follows_from_it():
    theory = cancel("C", "p").replace("u = v }", "u = v  theorem then : k ; u = k ; v by same }")
    use = "axiom a : p ; f = p ; g\nuse C { type R = Y  let u = f  let v = g  axiom mean by a }\n"
    assert last(f"{theory}{use}theorem t : k ; f = k ; g by C.then").axioms == ["a", "C.same"]


@pytest.mark.parametrize("hypothesis", ["p ; u = p ; v", "full(u)"])
def test_an_axiom_after_the_postulate_is_a_hypothesis_too(hypothesis):
    theory = f"theory C {{ stochastic gen u, v : X -> Y  postulate same : u = v  axiom a : {hypothesis} }}\n"
    goal = "theorem t : f = g by C.same(u = f, v = g)"
    assert last(theory + goal).verdict == "unproved"
    mine = hypothesis.replace("; u", "; f").replace("; v", "; g").replace("(u)", "(f)")
    assert last(f"{theory}axiom mine : {mine}\n{goal}").verdict == "proved"


SPECIAL = f"""theory Special {{ stochastic gen r : () -> X
  {cancel("Inner", "r")}
  stochastic gen a, b : X -> Y
  axiom alike : r ; a = r ; b
  theorem law : a = b by Inner.same(u = a, v = b) }}
"""


@pytest.mark.parametrize(
    ("assumed", "state", "is_proved"),
    [
        ("", "p", False),
        ("stochastic gen r : () -> X\n", "r", False),  # the same label as inside
        (cancel("Mine", "q"), "p", False),
        (cancel("Mine", "p", "{0} ; u = q ; v"), "p", False),
        (cancel("Mine", "p").replace("stochastic", "deterministic"), "p", False),
        (cancel("Mine", "p").replace("postulate", "axiom more : q ; u = q ; v  postulate"), "p", False),
        ("theory Around { " + cancel("Mine", "p") + "}\n", "p", False),
        (cancel("Mine", "p"), "p", True),
        (cancel("Other", "q") + cancel("Mine", "p", "q * {0} ; discard * u = {0} ; v"), "p", True),
    ],
)
@pytest.mark.parametrize("by_use", [False, True])
def test_a_postulate_is_a_hypothesis_of_the_theory_around_it(assumed, state, is_proved, by_use):
    text = f"{SPECIAL}{assumed}axiom mine : {state} ; f = {state} ; g\n"
    if by_use:
        text += f"use Special {{ let r = {state}  let a = f  let b = g  axiom alike by mine }}\n"
    cited = "Special.law" + f"(r = {state}, a = f, b = g)" * (not by_use)
    result = last(f"{text}theorem t : f = g by {cited}")
    assert result.ok == is_proved
    assert list(result.axioms) == ["mine", "Mine.same"] * is_proved


def test_nothing_is_refuted_once_a_postulate_is_in_scope(tmp_path):
    text = f"{BASE}refute before : f = g\ntheory Around {{ {cancel('C', 'p')} refute inside : f = g }}\n"
    assert verdicts(text + "refute after : f = g") == ["refuted", "unproved", "refuted"]
    assert "the postulate `C.same`" in last(cancel("C", "p") + "refute r : f = g").explanation
    (tmp_path / "other.ctheory").write_text(BASE + cancel("C", "p"))
    report = check('import "other.ctheory"\nrefute r : f = g', tmp_path / "main.ctheory")
    assert [result.verdict for result in report.results] == ["unproved"]


def test_info_lists_a_postulate_where_it_is_used():
    goal = "axiom mine : p ; f = p ; g\ntheorem t : f = g by C.same(u = f, v = g)"
    assert "    postulate C.same : u = v" in cd.loads(BASE + cancel("C", "p") + goal).info("t")


ALL_EQUAL = "stochastic gen u, v : X -> Y\npostulate same : u = v\n"
CITING = "theorem t : f = g by C.same(u = f, v = g)\n"


@pytest.mark.parametrize("inner", ["Inner", "C"])
def test_a_postulate_never_sheds_one_that_its_theory_assumes(inner):
    assumed = f"theory {inner} {{ postulate same : p = q }}\n"
    assert "another as a hypothesis" in str(only_error(f"{BASE}theory C {{ {assumed}{ALL_EQUAL} }}"))
    later = assumed.replace("same", "other")
    assert last(f"theory C {{ {ALL_EQUAL}{later} }}\n{CITING}").verdict == "unproved"


@pytest.mark.parametrize("earlier", ["", "axiom bad : f = unknown\n"])
@pytest.mark.parametrize("hypothesis", ["p ; u = p ; u ; u", "p ; u = p ; )"])
def test_a_postulate_proves_nothing_while_a_hypothesis_has_an_error(earlier, hypothesis):
    needing = f"theory S {{ theory C {{ {ALL_EQUAL} }}\n{CITING} }}\n"
    faulty = ALL_EQUAL.replace("postulate", f"axiom mean : {hypothesis}\npostulate")
    inside, outside = "theorem inside : f = g by S.t\n", "theorem outside : f = g by S.t\n"
    report = check(f"{BASE}{needing}{earlier}theory C {{ {faulty}{inside} }}\n{CITING}{outside}")
    assert [result.ok for result in report.results] == [True, False, False]


@pytest.mark.parametrize(
    "body", [ALL_EQUAL.replace("= v", "= unknown"), ALL_EQUAL + "dag G { U }  axiom o : positive(G)"]
)
def test_a_postulate_that_is_not_in_force_still_prevents_a_refutation(body, tmp_path):
    (tmp_path / "other.ctheory").write_text(f"{BASE}theory C {{ {body} }}\nrefute here : f = g")
    report = check(f'import "other.ctheory"\nrefute there : f = g\n{CITING}', tmp_path / "main.ctheory")
    assert {result.verdict for result in report.results} == {"unproved"}
