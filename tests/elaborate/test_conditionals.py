"""Conditionals, almost-sure equality and full support in files."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import causaldiagrams as cd
from causaldiagrams.diagram import Conditional, OutcomeState
from tests.elaborate.checking import check, only_error, verdicts
from tests.support import CASES, seeds

BAYES = """
type X, Y, Z
stochastic gen p : () -> X
stochastic gen q : () -> Z
stochastic gen f, f2 : X -> Y
stochastic gen g : Y -> Z
deterministic gen d : X -> Y
let inverse(k, s) = diagram () { x = s()  return x given k(x) }
let graph(h) = copy ; id * h
"""
ANY = "dag Any { D -> {C, B, A};  C -> {B, A};  B -> A }\n"


@pytest.mark.parametrize(
    "text",
    [
        "theorem t under p : inverse(id, p) = id by product",
        "theorem t : p ; f ; inverse(f, p) = p by product(inverse(f, p))",
        "theorem t : p ; f ; inverse(f, p) = p by simp(product)",
        "theorem t under p ; d : inverse(d, p) ; d = id by auto",
        """theorem t under p ; f ; g : inverse(f ; g, p)
           = inverse(g, p ; f) ; inverse(f, p) by product, product, product""",
        "theorem t under (p ; f) * (p ; d) : inverse(f * d, p * p) = inverse(f, p) * inverse(d, p) by auto",
        "axiom e under p : f = f2  theorem t under p ; f : inverse(f, p) = inverse(f2, p) by auto",
        "axiom e under p : f = f2  axiom s : full(p)  theorem t : f ; g = f2 ; g by s(e)",
        "axiom e under p : f = f2  axiom s : full(p)  theorem t : f ; g = f2 ; g by auto(s, e)",
        "axiom s : full(p)  theorem t : inverse(id, p) = id by s(product)",
        "axiom s : full(p)  theorem t : inverse(inverse(f, p), p ; f) = f by auto",
        # The causality of Fritz, "A synthetic approach to Markov kernels", section 11.
        """axiom e under p ; f : g = discard ; q  let back = inverse(f, p)
           theorem t : p ; graph(f ; graph(g)) = p ; graph(f * q) by auto""",
    ],
)
def test_bayesian_inversion(text):
    report = check(BAYES + text)
    assert [(result.verdict, result.warnings) for result in report.results] == [("proved", [])], report
    assert not report.errors


@pytest.mark.parametrize(
    ("given", "goal"),
    [
        (["A ; B, C | D"], "B, C ; A | D"),
        (["A ; B, C | D"], "A ; C | D"),
        (["A ; B, C | D"], "A ; B | C, D"),
        (["A ; B | D", "A ; C | D, B"], "A ; B, C | D"),
    ],
)
def test_the_semigraphoid_laws(given, goal):
    axioms = "".join(f"axiom a{n} : independent({each})\n" for n, each in enumerate(given))
    assert verdicts(f"{ANY}{axioms}theorem t : independent({goal}) by auto") == ["proved"]


def test_intersection_follows_from_positivity_and_says_so():
    text = """axiom seen : positive(Any)
    axiom one : independent(A ; B | C)  axiom two : independent(A ; C | B)
    theorem same : discard * id ; P(A | C) = id * discard(C) ; P(A | B) by auto
    theorem both : independent(A ; B, C) by auto"""
    assert sorted(check(ANY + text).results[-1].axioms) == ["conditionals", "one", "seen", "two"]


def test_a_let_of_queries_serves_in_theorems_and_in_models():
    text = """dag G { A -> B }  let back = P(B) ; P(A | B)
    theorem t : back = [A] by product
    model M of G { [A] = flip(0.25)  [B | A] = A or flip(0.5) }  assert back = [A] in M"""
    assert verdicts(text) == ["proved", "holds"]


def test_an_instance_gains_what_rests_on_full_support_only_where_that_is_assumed():
    text = """theory T { type U  stochastic gen s : () -> U  axiom all : full(s)
      theorem t : inverse(id, s) = id by auto }
    use T as Early { type U = X * Z  let s = p * q }
    theorem early : inverse(id * id, p * q) = id * id by Early.t
    axiom here : full(p * q)
    use T as Late { type U = X * Z  let s = p * q }
    theorem late : inverse(id * id, p * q) = id * id by Late.t"""
    results = {result.name: result for result in check(BAYES + text).results}
    assert not results["early"].ok
    assert results["late"].axioms == ["here", "conditionals"]


def test_a_source_with_inputs_keeps_them():
    text = """type A, W  stochastic gen k : A -> X  stochastic gen u : A * W * X -> Y  axiom s : full(k)
    axiom e under k : u = discard * discard * f
    theorem wide : u = discard * discard * f by s(e)
    axiom short under k : f = f2
    theorem beside : discard(A) * f = discard(A) * f2 by s(short)
    theorem alone : f = f2 by s(short)"""
    assert [result.ok for result in check(BAYES + text).results] == [True, True, False]


def test_a_hole_under_a_source_is_filled_with_a_term_under_it():
    (result,) = check(BAYES + "axiom e under p : f = f2  theorem t under p : f ; g = ? by e").results
    assert result.explanation.endswith("\n  f2 ; g")


def test_an_outcome_is_one_state_however_its_number_is_spelt():
    text = ANY + "theorem t : P(A | B = 1.0, do(C = 1/2)) = P(A | B = 1, do(C = "
    assert verdicts(text + ".50))") == ["proved"]
    assert verdicts(text + ".51))") != ["proved"]


def test_a_hole_that_no_term_under_the_source_fits_shows_the_whole_diagram():
    (result,) = check(BAYES + "theorem t under p ; f : inverse(f, p) = ? by product").results
    assert not result.steps[0].gives
    assert "the step gives:\n  p ; copy ; f * id" in result.explanation


@pytest.mark.parametrize("name", ["unsound", "instances"])
def test_only_the_true_theorems_are_proved(name, monkeypatch):
    """With no countermodel to stop it, `auto` has a real try at each false one."""
    monkeypatch.setattr("causaldiagrams.base.limits.SEARCH_WORK", 50_000)
    monkeypatch.setattr("causaldiagrams.base.limits.COUNTERMODEL_WORK", 0)
    report = cd.load(CASES / "traps" / f"{name}.ctheory").check()
    theorems = [result for result in report.results if result.statement.startswith("theorem")]
    assert len(theorems) > 20
    assert [result.name for result in theorems if result.ok != result.name.startswith("true_")] == []


def test_an_instance_has_no_conditional_with_a_free_box_inside():
    text = """theory T { stochastic gen s : () -> X  let back = inverse(f, s) }
    gen w : () -> X  axiom total : w ; discard = id(())
    use T as W { let s = w by total }  let lost = W.back"""
    assert "unknown" in only_error(BAYES + text).message


def test_different_normal_forms_refute_nothing_about_conditionals():
    assert verdicts(BAYES + "theorem t : p ; f ; inverse(f, p) = p") == ["unproved"]
    assert verdicts("dag G { A -> B }  axiom s : positive(G)  theorem t : P(B | A) = [B | A]") == ["unproved"]


@pytest.mark.parametrize(
    "line", ["given = f(x)", "given, y = both(x)", "given(x)", "given (x)", "given\n = f(x)", "given[A]()"]
)
def test_given_may_still_open_a_line(line):
    text = "type X  gen f : X -> X  gen both : X -> X * X  gen given : X -> ()  dag given { A }\n"
    if "[" in line:
        line = f"_ = {line}"
    assert verdicts(text + f"let t = diagram (w : X) {{ x = f(w)  {line}  return x }}") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gen h : X -> Y  let c = inverse(h, p)", "`h` is free"),
        ("axiom a under p : g = g", "this takes `Y`, but must take `X` last"),
        ("axiom a under p : full(p)", "`full` takes no `under`"),
        ("axiom s : full(p)  theorem t : f = f2 by s", "needs the name of a theorem"),
        ("axiom e : f = f2  theorem t : f = f2 by e(e)", "is no axiom of full support"),
        ("theorem t : f = f2 by product(f)", "`product` takes a conditional"),
        ("theorem t : f = f2 by product, rule2", "must stand alone"),
        ("theorem t : f = f2 by prodcut", "unknown axiom or theorem"),
        (ANY + "axiom a : P(A = yes) = P(A = no)", "only in a model"),
        (ANY + "axiom a : E(A) = E(B)", "a mean has a value only in a model"),
        (ANY + "axiom a : P(A | B != yes) = P(A)", "only in a model"),
        (ANY + "axiom a : P(A | B, B) = P(A | B, B)", "listed twice"),
        (ANY + "axiom a : independent(A ; B | C = yes)", "whole variables"),
        ("free dag F { A -> B }  axiom a : positive(F)", "needs stochastic mechanisms"),
        ("free dag F { A -> B }  axiom a : P(A | B) = P(A | B)", "needs stochastic mechanisms"),
    ],
)
def test_errors(text, message):
    assert message in only_error(BAYES + text).message


@pytest.mark.parametrize(
    ("term", "printed"),
    [
        ("P(A | B, C)", "P(A | B, C)"),
        ("P(A | do(B), C = `a b`, D)", "P(A | do(B), C = `a b`, D)"),
        ("P(A, D | C, do(B = -1))", "P(A, D | do(B = -1), C)"),
        ("P(B | do(D = 0, C))", None),
        ("inverse(inverse(f, p), p ; f)", None),
        ("diagram (z : Z) { x = p()  return x, z given (f ; g)(x), [D]() }", None),
    ],
)
def test_printing_parses_back(term, printed):
    theory = cd.loads(BAYES + ANY)
    text = theory.normalise(term)
    assert theory.term(text) == theory.term(term)
    assert printed in (None, text)


class RandomModel:
    """Brute force over bits, with many zeros. Where a conditional is free, its row is drawn at random."""

    def __init__(self, rng, positive):
        self.rng, self.positive, self.rows = rng, positive, {}

    def value(self, diagram, inputs):
        states = {tuple(inputs): Fraction(1)}
        for label, ports in zip(diagram.boxes, diagram.box_inputs, strict=True):
            states = {
                wires + drawn: weight * chance
                for wires, weight in states.items()
                for drawn, chance in self.row(label, tuple(wires[port] for port in ports)).items()
            }
        value = Counter()
        for wires, weight in states.items():
            value[tuple(wires[wire] for wire in diagram.outputs)] += weight
        return value

    def row(self, label, inputs):
        if (label, inputs) not in self.rows:
            weights = {}
            if isinstance(label, Conditional):
                split, count = len(label.joint.dom), label.given
                joint = self.value(label.joint, inputs[:split])
                weights = {out[count:]: w for out, w in joint.items() if out[:count] == inputs[split:]}
            outcomes = list(product((0, 1), repeat=len(label.cod)))
            is_sharp = isinstance(label, OutcomeState) or (not self.positive and self.rng.random() < 0.5)
            drawn = [self.rng.choice(outcomes)] if is_sharp else outcomes
            weights = weights or {outcome: self.rng.randint(1, 5) for outcome in drawn}
            self.rows[label, inputs] = {o: Fraction(w, sum(weights.values())) for o, w in weights.items()}
        return self.rows[label, inputs]

    def satisfies(self, lhs, rhs):
        rows = product((0, 1), repeat=len(lhs.dom))
        return all(self.value(lhs, inputs) == self.value(rhs, inputs) for inputs in rows)


def random_query(rng, target, inputs):
    """A term from `inputs` to `target`: a query that sees some, sets some, ignores some, and sums one out."""
    conditions = {name: rng.choice([name, name, f"do({name})"]) for name in inputs if rng.random() < 0.8}
    arguments = rng.sample(list(conditions), len(conditions))

    def call(asked, more=()):
        listed = ", ".join([*map(conditions.get, arguments), *[name for name, _ in more]])
        wires = ", ".join([*arguments, *[wire for _, wire in more]])
        return f"P({asked}{' | ' * bool(listed)}{listed})({wires})"

    summed = [name for name in "ABCD" if name not in (target, *inputs) and rng.random() < 0.4][:1]
    header = ", ".join(f"{name} : {name}" for name in inputs)
    return f"diagram ({header}) {{ return {call(target, [(name, call(name)) for name in summed])} }}"


@pytest.mark.parametrize("positive", [False, True])
def test_what_auto_proves_holds_in_random_models(positive, monkeypatch):
    monkeypatch.setattr("causaldiagrams.base.limits.SEARCH_WORK", 20_000)
    monkeypatch.setattr("causaldiagrams.base.limits.COUNTERMODEL_WORK", 0)
    proved = 0
    for seed in seeds(60):
        rng = random.Random(seed)
        edges = [f"{a} -> {b}" for a, b in product("ABCD", repeat=2) if a < b and rng.random() < 0.6]
        target, *inputs = rng.sample("ABCD", rng.randint(2, 3))
        under = f"under [{', '.join(inputs)}]" * (not positive and rng.random() < 0.7)
        lhs, rhs = (random_query(rng, target, inputs) for _ in range(2))
        (result,) = check(
            f"dag G {{ A; B; C; D; {'; '.join(edges)} }} {'axiom s : positive(G)' * positive} "
            f"theorem t {under} : {lhs} = {rhs} by auto"
        ).results
        if result.ok:
            theorem = result.theorem
            proved += theorem.lhs != theorem.rhs
            assert all(RandomModel(rng, positive).satisfies(theorem.lhs, theorem.rhs) for _ in range(8)), seed
    assert proved >= 8
