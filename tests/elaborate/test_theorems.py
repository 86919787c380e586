import pytest

import causaldiagrams as cd
from causaldiagrams import kernel
from causaldiagrams.base import limits
from causaldiagrams.prover import steps
from tests.elaborate.checking import check, only_error, verdicts

MONOID = """type X  gen m : X * X -> X  gen u : () -> X  gen f, g : X -> X
axiom assoc : m * id ; m = id * m ; m
axiom unit : u * id ; m = id
"""


def test_a_citation_that_is_not_needed_is_a_warning():
    (result,) = check(MONOID + "theorem t : u * f ; m = f by unit, assoc").results
    assert result.ok
    assert [warning.message for warning in result.warnings] == ["this step does not need `assoc`"]
    assert result.axioms == ["unit"]


def test_a_failed_step_of_a_true_theorem_is_unproved_and_not_refuted():
    (result,) = check(MONOID + "theorem t : f\n = g\n = f").results
    assert result.verdict == "unproved"
    assert "left:  f\n  right: g" in result.explanation
    assert "the step on line 5 is false" in result.explanation


@pytest.mark.parametrize("by", ["lemma", "simp(lemma)", "auto(lemma)", "auto"])
@pytest.mark.parametrize(
    "lemma", ["theorem lemma : f = g", "refute lemma : f = g", "theorem lemma : f = ? = g"]
)
def test_what_is_not_proved_cannot_be_used(lemma, by):
    assert verdicts(f"{MONOID}{lemma}\ntheorem t : f ; f = g ; f by {by}")[1] == "refuted"


def test_a_theorem_sees_neither_itself_nor_later_axioms():
    assert "unknown" in only_error(MONOID + "theorem t : f = g by t").message
    assert verdicts(MONOID + "theorem t : f = g by auto\naxiom late : f = g") == ["refuted"]


def test_a_hole_prints_what_the_step_can_give():
    (result,) = check(MONOID + "theorem t : m * f ; m = ? by assoc").results
    assert result.verdict == "unproved"
    given = result.explanation.splitlines()[1]
    assert verdicts(f"{MONOID}theorem t : m * f ; m = {given} by assoc") == ["proved"]
    assert cd.loads(MONOID).term(given) != cd.loads(MONOID).term("m * f ; m")


def test_refute_fails_on_what_follows():
    report = check(MONOID + "refute a : f = f\nrefute b : u * f ; m = f")
    assert [(result.verdict, result.ok) for result in report.results] == [("proved", False)] * 2


def test_a_countermodel_must_interpret_every_axiom():
    text = """type X  gen f, g, h, k : X -> X
        model Partial { X : 2  f = [[1, 0], [1, 0]]  g = [[1, 0], [0, 1]]  h = [[0, 1], [1, 0]] }
        axiom section : f ; k = id
        axiom agree : g ; f = h ; f
        theorem t : g = h"""
    assert verdicts(text) == ["unproved"]


@pytest.mark.parametrize(
    "goal", ["f = f", "u * u * f ; m * id ; m = f", "m * m ; m = id * m * id ; id * m ; m"]
)
def test_a_found_proof_checks_when_pasted_back(goal):
    found = cd.loads(MONOID).prove(goal)
    assert "auto" not in found.explanation
    (pasted,) = check(MONOID + found.explanation).results
    assert pasted.ok and not pasted.warnings


def test_a_long_chain_of_lemmas_needs_no_stack():
    lemmas = "".join(f"theorem t{n + 1} : f = g by t{n}\n" for n in range(1200))
    theory = cd.loads(f"type X  gen f, g : X -> X  axiom t0 : f = g\n{lemmas}")
    assert theory.info("t1200")[1:] == ["  proved, and rests on 1 axiom:", "    t0 : f = g"]


SQUARES = """theory T {
  type M  deterministic gen s : M -> M
  axiom idempotent : s ; s = s
  theorem thrice : s ; s ; s = s by simp(idempotent)
  theorem copied : s ; copy = copy ; s * s
}
type A  deterministic gen d : A -> A  stochastic gen k : A -> A
"""


def test_use_proves_the_axioms_and_gains_the_theorems():
    report = check(
        SQUARES
        + """axiom mine : d ; d = d
        use T as D { type M = A * A  let s = d * id  axiom idempotent by mine }
        theorem t : d * id ; d * id ; d * id = d * id(A) by D.thrice
        use T as Nothing { type M = ()  let s = id(()) }"""
    )
    assert report.ok, report
    assert report["t"].axioms == ["mine"]


@pytest.mark.parametrize(
    ("use", "goal"),
    [
        ("use T as U { type M = A  let s = d }", "d ; d ; d = d by U.thrice"),
        ("use T as U { type M = A  let s = d }", "d ; d ; d = d by auto"),
        (
            "axiom a : k ; k = k  use T as U { type M = A  let s = k  axiom idempotent by a }",
            "k ; copy = copy ; k * k by U.copied",
        ),
        ("type M  deterministic gen s : M -> M  use T as U {}", "s ; s ; s = s by U.thrice"),
    ],
)
def test_an_instance_that_lacks_an_axiom_or_a_kind_gives_nothing(use, goal):
    assert verdicts(f"{SQUARES}{use}\ntheorem t : {goal}")[2:] == ["fails", "refuted"]


def test_a_kind_may_be_proved_by_an_equation():
    text = """axiom a : k ; k = k  axiom sharp : k ; copy = copy ; k * k
        use T as U { type M = A  let s = k by sharp  axiom idempotent by a }"""
    report = check(SQUARES + text)
    assert report.ok and not report["U"].warnings


def test_same_named_generators_rest_on_the_axioms_here():
    text = """type M  deterministic gen s : M -> M  axiom here : s ; s = s
        use T as U { axiom idempotent by here }
        theorem t : s ; s ; s = s by U.thrice"""
    assert check(SQUARES + text)["t"].axioms == ["here"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("theorem t : d = d by thrice", "unknown"),
        ("use T as U { let s = d }", "a type `M`"),
        ("use T as U { type M = A }", "a generator `s`"),
        ("use T as U { type M = A  let s = d * d }", "expected a term of type `A -> A`"),
        ("use T as U { type M = A  let s = d  axiom idempotant }", "did you mean `idempotent`"),
        ("theory V { gen v : A -> A }  use V as U { type A = A * A }", "no type `A` of its own"),
    ],
)
def test_errors_in_use(text, words):
    assert words in str(only_error(SQUARES + text))


def test_a_prover_that_invents_a_state_is_not_believed(monkeypatch):
    def inventive(source, target, citations, _):
        state = kernel.Add(cd.Generator("point", (), ("Empty",), cd.Kind.STOCHASTIC), [])
        rewrite = kernel.Rewrite(citations[0].theorem, True, [0], [2, 0], [[(kernel.BOUNDARY, 0)]])
        return steps.Outcome(
            kernel.certify((source, [state, rewrite, kernel.Delete(1)]), (target, []), {2: 0})
        )

    monkeypatch.setattr(steps, "by_rules", inventive)
    text = (
        "type X, Empty  gen y, z : X -> X  axiom a : discard(Empty) * y = discard * z  theorem t : y = z by a"
    )
    assert verdicts(text) == ["refuted"]


def test_a_step_with_the_wrong_citation_gets_a_hint():
    assert "follows `by unit`" in check(MONOID + "theorem t : u * f ; m = f by assoc")["t"].explanation


def test_use_does_not_carry_over_a_refute():
    text = "theory T { type M  refute r : swap = id * id }  type M  use T as U {}  theorem t : id = id by U.r"
    assert "unknown" in only_error(text).message


def test_a_theorys_name_leads_inside_it():
    theory = cd.loads(SQUARES.replace("  axiom", "  model K { M : 2  s = { _ -> 1 } }  axiom"))
    assert theory.prove("s ; s ; s ; s = s", "T").ok
    assert theory.eval("s", "T.K").array.tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize(
    "fault",
    [
        "gen h : X -> -> X  axiom a : f = g",
        "let h = f\n  axoim a : f = g",
        "model M { X : 2\n  axiom a : f = g",
        "type E  stochastic gen p : () -> E * Typo\naxiom a : discard(E) * f = discard(E) * g",
    ],
)
def test_an_error_that_may_hide_a_premise_stops_refutation(fault):
    assert check(f"type X  gen f, g : X -> X\n{fault}\ntheorem t : f = g")["t"].verdict == "unproved"


def test_a_prover_that_assumes_its_goal_is_not_believed(monkeypatch):
    monkeypatch.setattr(steps, "by_rules", lambda a, b, *_: steps.Outcome(kernel.assume("assoc", a, b)))
    assert verdicts(MONOID + "theorem t : f = g by assoc") == ["refuted"]


def test_a_prover_that_proves_something_else_is_not_believed(monkeypatch):
    monkeypatch.setattr(steps, "by_rules", lambda source, *_: steps.by_laws(source, source))
    result = check(MONOID + "theorem t : f = g by assoc")["t"]
    assert result.verdict == "refuted" and "the kernel rejects" in result.explanation


@pytest.mark.parametrize("by", ["a", "a, a", "simp(a)", "auto"])
@pytest.mark.parametrize(
    ("maker", "verdict"),
    [
        ("stochastic gen p : () -> E", "proved"),
        ("type Y  deterministic gen q : Y -> E  stochastic gen p : X -> Y", "proved"),
        ("dag G { E }", "proved"),
        ("gen p : () -> E", "refuted"),
        ("type Y  stochastic gen p : Y -> E", "refuted"),
    ],
)
def test_a_declared_box_fills_an_input_that_a_rule_discards(maker, verdict, by):
    text = f"type X, E  gen y, z : X -> X  {maker}  axiom a : discard(E) * y = discard(E) * z"
    assert verdicts(f"{text}  theorem t : y = z by {by}") == [verdict]


def test_a_declared_box_fills_an_input_that_the_laws_delete():
    text = """type X, Y, E  gen f : X -> Y  gen s : () -> ()  stochastic gen k : Y -> E
        stochastic gen j : E -> X  axiom a : j * s = j
        theorem t : f * s = f by a  theorem u : id(X) * s = id by a"""
    assert verdicts(text) == ["proved", "refuted"]


def test_prove_looks_as_hard_for_a_countermodel_as_refute(monkeypatch):
    monkeypatch.setattr(limits, "COUNTERMODEL_WORK", 300)
    monkeypatch.setattr(limits, "SEARCH_WORK", 1000)
    assert verdicts(MONOID + "theorem t : swap ; m = m  refute r : swap ; m = m") == ["unproved", "refuted"]
    assert cd.loads(MONOID).prove("swap ; m = m").verdict == "refuted"


CHAINS = """theory Chain {
  dag G { A -> B -> C; A <-> C }
  theorem t : [B] = [A] ; [B | A]
}
"""
RENAMED = "use Chain as I { dag G = H  type A = X  type B = Y  type C = Z }\n"


@pytest.mark.parametrize("confounded", ["X <-> Z", "Z <-> X"])
def test_a_use_lists_a_dag(confounded):
    text = CHAINS + f"dag H {{ X -> Y -> Z -> W; {confounded} }}\n" + RENAMED
    theory = cd.loads(text + "theorem here : [Y] = [X] ; [Y | X] by I.t")
    assert theory.check().ok
    instance = theory.scope.equations.meanings["I.t"]
    assert instance.theorem.get().lhs == theory.scope.equations.meanings["here"].lhs


def test_a_listed_dag_must_satisfy_the_axioms_and_the_kinds():
    start = "theory T { dag G { A -> B; deterministic B }  axiom cut : [B | A] = discard ; [B] }\n"
    start += "dag H { A -> B; deterministic B }  dag K { A -> B }\n"
    given = "axiom mine in H : [B | A] = discard ; [B]\n"
    assert check(start + "use T as I { dag G = H }")["I"].verdict == "fails"
    assert check(start + given + "use T as I { dag G = H  axiom cut by mine }")["I"].verdict == "holds"
    report = check(start + given.replace("in H", "in K") + "use T as I { dag G = K  axiom cut by mine }")
    assert "is deterministic is not proved" in report["I"].explanation


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ("X -> Y -> Z", "it lacks `X <-> Z`"),
        (
            "X -> Y -> Z; X <-> Z; X -> Z",
            "`Z` has the parents Y, X, X<->Z, and would need the parents Y, X<->Z",
        ),
        ("X -> V -> Z; X <-> Z", "it has no variable `Y`"),
    ],
)
def test_a_listed_dag_of_another_shape_is_an_error(edges, message):
    report = check(CHAINS + f"type Y\ndag H {{ {edges} }}\n" + RENAMED)
    assert [error.message for error in report.errors] == [
        f"`H` cannot stand for the DAG `G` of `Chain`: {message}"
    ]


def test_the_mechanisms_of_a_changed_model_are_in_the_signature():
    text = """dag G { A -> B }
        model M of G { [A] = flip(0.5)  [B | A] = A }
        model N = M with { [B] = flip(0.5) }
        theorem t in N : [A, B] = [A] * [B]"""
    assert check(text)["t"].verdict == "proved"
