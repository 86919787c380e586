"""Conditionals in models and countermodels, against brute force that fills the undefined rows at random."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.diagram import Conditional, Diagram
from causaldiagrams.elaborate.loader import Loader
from tests.elaborate.checking import check, verdicts
from tests.support import seeds

BASE = """type X
stochastic gen p : () -> X
stochastic gen f, g : X -> X
let inverse(k, q) = diagram () { x = q()  return x given k(x) }
"""


class BruteForce:
    """Sums over every run of a diagram. A table is made when it is first wanted, with many zeros."""

    def __init__(self, rng, size):
        self.rng, self.size, self.rows = rng, size, {}

    def row(self, box, inputs):
        if (box, inputs) not in self.rows:
            weights = {}
            if isinstance(box, Conditional):
                split = len(box.joint.dom)
                joint = self.value(box.joint, inputs[:split])
                weights = {at[box.given :]: w for at, w in joint.items() if at[: box.given] == inputs[split:]}
            while not sum(weights.values()):
                weights = {at: self.rng.choice([0, 0, 1, 2, 3]) for at in self.outcomes(box.cod)}
            self.rows[box, inputs] = {
                at: Fraction(w) / sum(weights.values()) for at, w in weights.items() if w
            }
        return self.rows[box, inputs]

    def outcomes(self, wires):
        return list(product(range(self.size), repeat=len(wires)))

    def value(self, diagram, inputs):
        runs, total = {inputs: Fraction(1)}, Counter()
        for box, ports in zip(diagram.boxes, diagram.box_inputs, strict=True):
            runs = {
                run + at: weight * chance
                for run, weight in runs.items()
                for at, chance in self.row(box, tuple(run[port] for port in ports)).items()
            }
        for run, weight in runs.items():
            total[tuple(run[wire] for wire in diagram.outputs)] += weight
        return total

    def matrix(self, diagram):
        rows = [self.value(diagram, inputs) for inputs in self.outcomes(diagram.dom)]
        return [[row[at] for at in self.outcomes(diagram.cod)] for row in rows]


def scope_of(text):
    return Loader().read_text(text, "<text>")


def channel(rng, depth):
    choice = rng.randrange(4) if depth else 0
    if choice < 1:
        return rng.choice(["f", "g", "id(X)"])
    first = channel(rng, depth - 1)
    return (
        f"{first} ; {channel(rng, depth - 1)}"
        if choice == 1
        else f"inverse({first}, {state(rng, depth - 1)})"
    )


def state(rng, depth):
    return f"p ; {channel(rng, depth)}" if rng.random() < 0.5 else "p"


def test_a_defined_cell_is_that_of_every_choice():
    cells = Counter()
    for seed in seeds(25):
        rng = random.Random(seed)
        text = f"{BASE}let t = inverse({channel(rng, 2)}, {state(rng, 1)}) ; {channel(rng, 1)}\n"
        terms, brute = scope_of(text).terms.meanings, BruteForce(rng, 3)
        tables = {name: [[*map(str, row)] for row in brute.matrix(Diagram.of(terms[name]))] for name in "pfg"}
        entries = "  ".join(f"{name} = {rows}" for name, rows in tables.items()).replace("'", "")
        theory, expected = cd.loads(f"{text}model M {{ X : 3  {entries} }}"), brute.matrix(terms["t"])
        for exact in True, False:
            for cell, wanted in zip(
                sum(theory.eval("t", exact=exact).rows, []), sum(expected, []), strict=True
            ):
                assert cell is None or cell == (wanted if exact else pytest.approx(float(wanted))), text
                cells[cell is None] += 1
    assert cells[False] > cells[True] > 0


def near_law(rng):
    """One of the laws of Bayesian inversion, at times with a part changed or left out."""
    k, h, q = channel(rng, 1), channel(rng, 0), state(rng, 0)
    k2, q2 = (channel(rng, 1) if rng.random() < 0.25 else k), (state(rng, 0) if rng.random() < 0.25 else q)
    source, equation = rng.choice(
        [
            (q, f"inverse(inverse({k}, {q2}), {q} ; {k}) = {k2}"),
            (f"{q} ; {k} ; {h}", f"inverse({k} ; {h}, {q}) = inverse({h}, {q2} ; {k}) ; inverse({k2}, {q})"),
            (q, f"inverse(id(X), {q2}) ; {k} = {k2}"),
            ("", f"{q} ; {k} ; inverse({k2}, {q2}) = {q}"),
        ]
    )
    return f"under {source} " * bool(source and rng.random() < 0.6) + f": {equation}"


def test_what_is_proved_holds_for_every_choice_and_what_is_refuted_does_not():
    found = Counter()
    for seed in seeds(24):
        rng = random.Random(seed)
        text = f"{BASE}theorem t {near_law(rng)} by auto"
        equation = scope_of(text).equations.meanings["t"]
        verdict = equation.result().verdict
        models = (BruteForce(rng, 2 + trial % 2) for trial in range(10 if verdict == "proved" else 300))
        holds = all(brute.matrix(equation.lhs) == brute.matrix(equation.rhs) for brute in models)
        assert verdict == "unproved" or holds == (verdict == "proved"), text
        found[verdict] += 1
    assert min(found["proved"], found["refuted"]) > 2 * found["unproved"] + 3


def test_a_row_whose_condition_cannot_occur_is_undefined():
    theory = cd.loads(
        BASE + "model M { X : 3  p = [0.25, 0.75, 0]  f = [[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1]] }"
    )
    assert theory.eval("inverse(f, p)", exact=True).rows == [
        [Fraction(2, 5), Fraction(3, 5), 0],
        [0, 1, 0],
        [None] * 3,
    ]
    assert theory.eval("p ; f ; inverse(f, p)").rows == [pytest.approx([0.25, 0.75, 0])]


GAUSS = "model M in Gauss { p = normal(1, 2)  f = normal(3 * X, 4)  g = 2 * X + 1 }\n"
PARAMETERS = "model M { param a  X : 2  p = [a, 1 - a]  f = [[1, 0], [0.5, 0.5]] }\n"
RELATIONS = "model M in Rel { X : 2  p = [1, 1]  f = [[1, 1], [0, 1]] }\n"
HIDDEN = """dag G { U -> {A, B};  A -> B;  latent U }
model M of G { [U] = flip(0.5)  [A | U] = U  [B | A, U] = flip(0.3) }
model N = M with { [B | A, U] = A }
"""


@pytest.mark.parametrize(
    ("model", "claim", "verdict"),
    [
        (GAUSS, "inverse(f, p) = [[4/13, 3/13, 16/13]]", "holds"),  # Bayes' rule for normal distributions
        (GAUSS, "p ; f ; inverse(f, p) = p", "holds"),
        (GAUSS, "g ; inverse(g, p) = id", "holds"),
        (GAUSS, "full(p ; copy ; id * f)", "holds"),
        (GAUSS, "full(p ; copy ; id * g)", "fails"),
        (GAUSS, "diagram () { x = p()  return f(x) given x, g(x) } = f * discard", "undecided"),
        (GAUSS, "copy ; id * g ; diagram () { x = p()  return f(x) given x, g(x) } = f", "holds"),
        (PARAMETERS, "inverse(f, p) = [[2 * a / (1 + a), (1 - a) / (1 + a)], [0, 1]]", "holds"),
        (PARAMETERS, "full(p)", "holds"),
        (PARAMETERS, "full(f)", "fails"),
        (RELATIONS, "inverse(f, p) = [[1, 0], [1, 1]]", "holds"),
        (HIDDEN, "positive(G) in M", "holds"),  # although `[A | U]` has zeros
        (HIDDEN, "positive(G) in N", "fails"),
        (HIDDEN, "full(P(B | A, U)) in M", "undecided"),
    ],
)
def test_a_claim_about_a_model(model, claim, verdict):
    assert verdicts(f"{BASE}{model}assert {claim}") == [verdict]


@pytest.mark.parametrize("seed", seeds(5))
def test_in_gauss_it_is_the_schur_complement(seed):
    rng = random.Random(seed)
    a, b, c, d = (rng.randint(-3, 3) for _ in range(4))
    text = f"""dag G {{ A -> {{B, C, D}};  B -> {{C, D}} }}
    model M of G in Gauss {{ [A] = normal(0, 1)  [B | A] = normal({a} * A, 1)
      [C | A, B] = normal({b} * A + B, 1)  [D | A, B] = normal({c} * A + {d} * B, 1) }}"""
    mixing = np.linalg.inv(np.eye(4) - np.array([[0, 0, 0, 0], [a, 0, 0, 0], [b, 1, 0, 0], [c, d, 0, 0]]))
    joint = mixing @ mixing.T
    slopes = np.linalg.solve(joint[2:, 2:], joint[2:, :2])
    value = cd.loads(text).eval(
        "diagram () { a, b, c, d = [A, B, C, D]()  return a, b given c, d }", exact=False
    )
    assert np.allclose(value.coefficients, slopes)
    assert np.allclose(value.covariance, joint[:2, :2] - joint[:2, 2:] @ slopes)


def test_in_a_sample_it_is_a_ratio_of_counts(tmp_path):
    (tmp_path / "d.csv").write_text("A,B,n\nx,u,1\nx,v,3\ny,v,2\n")
    text = """dag G { A -> B }
    model M of G from "d.csv" weight n
    assert diagram () { a, b = [A, B]()  return a given b } = [[1, 0], [3/5, 2/5]]
    assert not positive(G)
    assert full([B])"""
    report = check(text, tmp_path / "t.ctheory")
    assert report.ok and len(report.results) == 3, report


CHAIN = "dag G { A -> B -> C }\n"
CHAIN_MODEL = "model M of G { [A] = flip(0.5)  [B | A] = A or flip(0.5)  [C | B] = B and flip(0.5) }"


@pytest.mark.parametrize(
    ("axiom", "verdict"),
    [
        (": independent(A ; C | B)", "holds"),
        (": independent(A ; C)", "fails"),
        ("under [A, B] : P(C | A, B) = discard * [C | B]", "holds"),
        (": P(C | A, B) = discard * [C | B]", "undecided"),
        (": P(C | B = true) = P(B | do(A = true)) ; [C | B]", "holds"),
        (": P(C | B = true) = P(C | B = false)", "fails"),
        (": full([C])", "holds"),
        (": full([B | A])", "fails"),
        (": positive(G)", "fails"),
    ],
)
def test_a_model_is_checked_against_an_axiom(axiom, verdict):
    assert verdicts(f"{CHAIN}axiom a {axiom}\n{CHAIN_MODEL}") == [verdict]


FORK = "dag G { Z -> A -> B;  Z -> B }\n"


@pytest.mark.parametrize(
    ("axioms", "goal"),
    [
        (FORK + "axiom a : positive(G)", "P(B | do(A)) = P(B | A)"),
        (FORK + "axiom a : positive(G)\naxiom b : independent(A ; B | Z)", "independent(A ; B)"),
        (FORK + "axiom a : independent(Z ; A)\naxiom b : independent(Z ; B)", "independent(Z ; A, B)"),
        (
            FORK + "axiom a : independent(B ; A | Z)\naxiom b : independent(B ; Z | A)",
            "independent(B ; A, Z)",
        ),
        (FORK + "axiom a : full([A])\naxiom b : full([Z])", "P(B | A, Z) = [B | A, Z]"),
        (FORK + "axiom a : P(A | Z = lab) = P(A | Z = town)", "P(B | Z = lab) = P(B | Z = town)"),
        (FORK + "axiom a : positive(G)", "P(B | Z = -1) = P(B | Z = 0.5)"),
        (BASE + "axiom a : full(p)\naxiom b : p ; f = p", "f = inverse(g, p)"),
        (BASE + "axiom a : full(p)\naxiom b : f ; f = f", "f = id"),
        (
            "dag G { D -> {C, B, A};  C -> {B, A};  B -> A }\n"
            "axiom a : independent(A ; B | C)\naxiom b : independent(A ; B | D)",
            "independent(A ; B | C, D)",
        ),
        (BASE + "axiom a : g = inverse(f, p)", "f ; g = id"),
        (BASE + "axiom a under p : f = g", "inverse(f, p) ; f = inverse(g, p) ; g"),
    ],
)
def test_a_countermodel_passes_when_it_is_added_to_the_file(axioms, goal):
    (result,) = check(f"{axioms}\nrefute r : {goal}").results
    assert result.verdict == "refuted"
    report = check(f"{axioms}\n{result.countermodel}\nassert not {goal} in Counter")
    assert not report.errors, report
    needs_choice = "some choice" in result.explanation
    assert [each.verdict for each in report.results] == ["holds", "undecided" if needs_choice else "holds"]


@pytest.mark.parametrize(
    "text",
    [
        BASE + "axiom a : full(p)\naxiom b under p : f = g\ntheorem t : f = g",
        BASE + "model M { X : 2  p = [1, 0]  f = [[1, 0], [1, 0]]  g = [[1, 0], [0, 1]] }\n"
        "axiom a : full(p)\naxiom b under p : f = g\ntheorem t : f = g",
        BASE + "theorem t : inverse(f, p) ; copy ; id * discard = inverse(f ; id, p)",
        FORK + "axiom a : positive(G)\ntheorem t : P(B | A, Z) = [B | A, Z]",
        "type X, Y\nstochastic gen p : () -> X\ngen f, g : X -> Y\n"
        "axiom a : full(p)\naxiom b under p : f = g\ntheorem t : f = g",
    ],
)
def test_a_countermodel_has_full_support(text):
    assert verdicts(text)[-1] != "refuted"
