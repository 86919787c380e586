"""The do-calculus as it is typed: what is proved, from which axioms, and what a wrong line is told."""

import pytest

from causaldiagrams import loads
from causaldiagrams.base import limits

GRAPH = "dag G { W -> Z -> X -> M -> Y;  Z -> Y;  latent U;  U -> {W, Z} }\n"
POSITIVE = GRAPH + "axiom overlap : positive(G)\n"
SUMMED = "diagram (x : X) { return P(Y | Z, X)(P(Z | X)(x), x) }"


def result(text):
    report = loads(text).check()
    assert not report.errors, report
    return report.results[-1]


def said(text):
    found = result(text)
    assert not found.ok
    return "\n".join(reason.message for reason in found.reasons)


@pytest.mark.parametrize(
    "step",
    [
        "P(Y | X = a, Z) = P(Y | do(X = a), Z) by rule2",
        "P(Y | M, Z, do(X)) = id * id * discard ; P(Y | do(M), Z) by rule2",
        "P(M | X, Z = a) = P(M | X) by rule1",
        "P(Z | W) * discard(X * Y) = P(Z | W, do(X, Y)) by rule3",
        "P(Y | X, Z) = swap ; P(Y | Z, X) by product",
        "P(M, Y | X) ; discard * id = P(Y | X) by product",
        f"P(Y | X) = {SUMMED} by product",
        "P(Z | X) = diagram () { z = P(Z)()  return z given P(X | Z)(z) } by product",
        "P(Y | Z, X) = swap ; diagram (x : X) { z, y = P(Z, Y | X)(x)  return y given z } by product",
        "P(W, X | Z) = copy ; P(W | Z) * P(X | Z) by separation",
    ],
)
def test_a_step_is_proved_and_names_positivity_only_where_it_needs_it(step):
    assert result(f"{POSITIVE}theorem t : {step}").ok
    if " given P(" not in step:
        assert "it needs `positive(G)`, which is not in scope" in said(f"{GRAPH}theorem t : {step}")


@pytest.mark.parametrize(
    "claim",
    [
        ": independent(W, U ; M, Y | Z) by separation",
        ": P(Y | do(X)) = id * P(Z) ; P(Y | do(X), Z) by product",
        "under [Z, X, W] : P(M | Z, X, W) = discard * id * discard ; P(M | X) by rule1",
        "under [X] : P(M | X) = [M | X] by rule2",
        f"under [X] : P(Y | X) = {SUMMED} by product",
    ],
)
def test_these_need_no_positivity(claim):
    assert result(f"{GRAPH}theorem t {claim}").ok
    if "rule" not in claim:  # the rules use it where it is in scope
        assert not result(f"{POSITIVE}theorem t {claim}").theorem.assumptions


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("P(Y | do(X)) = P(Y | X) by rule2", "the path X <- Z -> Y is open, without the arrows out of X"),
        ("P(Y | do(X)) = discard ; P(Y) by rule3", "the path X -> M -> Y is open"),
        ("P(Y | X, Z) = id * discard ; P(Y | X) by rule1", "the path Z -> Y is open given X"),
        ("independent(W ; Y | X) by separation", "the path W -> Z -> Y is open given X"),
        ("P(Y | X, Z) = P(Y | do(X), Z) by rule1", "is a use of `rule2`, and not of `rule1`"),
        ("P(Y | X, Z, W) = id * id * discard ; P(Y | do(X), Z) by rule2", "it needs `rule1` and `rule2`"),
        ("P(Y | X = a, Z) = P(Y | do(X = b), Z) by rule2", "the two sides differ in another way"),
        ("P(Y | X) = id * P(Z) ; P(Y | X, Z) by product", "the chain rule does not make the sides equal"),
        ("P(W | U) = [W | U] by rule2", "says nothing of the latent `U`"),
        ("P(Y | X, Z, W) = ? by rule1", "`rule1` gives this:\n  P(Y | X, Z) * discard(W)"),
        ("P(Y | X, Z) = ? by rule2", "P(Y | do(X), Z)"),
        ("P(Y | do(X)) = ? by rule2", "the path X <- Z -> Y is open"),
        ("P(Y | X) = ? by product", "copy ; id * P(Z | X) ; P(Y | X, Z)"),
        (
            "diagram () { m, y = P(M, Y | X = a, Z)(P(Z)())  return y given m }"
            " = diagram () { m, y = P(M, Y | do(X = a), Z)(P(Z)())  return y given m } by rule2",
            "holds the outcome `X = a`",
        ),
    ],
)
def test_a_wrong_line_or_a_hole_is_explained(step, words):
    assert words in said(f"{POSITIVE}theorem t : {step}")


def test_full_support_of_the_conditions_is_enough():
    assert result(f"{GRAPH}axiom hidden : full([U])\ntheorem t : P(W | U) = [W | U] by rule2").ok
    assert result(f"{GRAPH}axiom both : full([Z, X])\ntheorem t : P(Y | X, Z) = [Y || X, Z] by rule2").ok


def test_a_step_finds_its_own_dag_and_that_dag_s_positivity():
    dags = "dag G { A -> B }  dag H { C -> D }  axiom seen : positive(H)\n"
    assert result(dags + "theorem t : G[B | A] * P(D | C) = G[B | A] * H[D | C] by rule2").ok
    assert "`positive(G)`" in said(dags + "theorem t in G : P(B | A) = [B | A] by rule2")


def test_a_step_with_no_dag_says_so():
    assert "queries of a DAG" in said("type X  gen f, g : X -> X  theorem t : f = g by rule2")


def test_a_long_chain_of_confounded_conditions():
    names = [f"V{index}" for index in range(60)]
    edges = "; ".join(f"{a} -> {b}; {a} <-> {b}" for a, b in zip(names, names[1:], strict=False))
    seen = ", ".join(names[:-1])
    step = f"P(V59 | {seen}, Z) = P(V59 | {seen}, do(Z)) by rule2"
    assert result(f"dag G {{ Z -> V0; {edges} }}  axiom o : positive(G)  theorem t : {step}").ok


@pytest.mark.parametrize(("depth", "is_proved"), [(8, True), (limits.STEP_DEPTH + 1, False)])
def test_a_step_deep_inside_conditionals(depth, is_proved):
    lets = ["let a0 = P(M | X)", "let b0 = [M | X]"]
    for level in range(depth):
        first, second = ("m", "x") if level % 2 else ("x", "m")
        draw = f"{first} = P({first.upper()})()"
        lets += [
            f"let {name}{level + 1} = diagram () {{ {draw}  {second} = {name}{level}({first})"
            f"  return {first} given {second} }}"
            for name in "ab"
        ]
    text = (
        "dag G { X -> M }  axiom o : positive(G)\n" + "\n".join(lets) + f"\ntheorem t : a{depth} = b{depth}"
    )
    if is_proved:
        assert result(f"{text} by rule2").ok
    else:
        assert "a step is not sought inside more than" in said(f"{text} by rule2")


@pytest.mark.parametrize("other", ["", "dag H { A -> B }\n"])
@pytest.mark.parametrize(
    ("line", "tactic", "offered"),
    [
        ("P(C | do(`S s`))", "product", "copy ; id * P(T | do(`S s`)) ; P(C | do(`S s`), T)"),
        ("P(C | do(`S s`))", "identify", "P(`S s`) * P(T | `S s`) ; P(C | `S s`, T)"),
        ("P(C | do(`S s`), T)", "rule2", "discard(`S s`) * P(C | do(T))"),
    ],
)
def test_a_hole_offers_queries_and_not_their_mechanisms(other, line, tactic, offered):
    start = f"{other}dag G {{ `S s` -> T -> C;  `S s` <-> C }}\naxiom o : positive(G)\ntheorem t : {line} = "
    assert f"  {offered}" in said(f"{start}? by {tactic}").splitlines()
    assert result(f"{start}{offered} by {tactic}").ok


def test_a_step_with_no_query_is_shown_in_mechanisms():
    assert "[Y | X]" in said("dag G { X -> Y }\ntheorem t : [X] ; [Y | X] = ?")


def test_a_rule_inside_a_conditional_may_leave_it_fewer_inputs():
    ratio = "diagram (x : X, z : Z) {{ m = {};  return m given P(Y | M, Z)(m, z) }}"
    before, after = (ratio.format(each) for each in ("P(M | X, Z)(x, z)", "P(M | X)(x)"))
    assert result(f"{POSITIVE}theorem t : {before} = {after} by rule1").ok
    wide = "diagram (x : X, w : W, y : Y) { return r(x, w, y) }"
    narrow = "diagram (x : X, w : W, y : Y) { return s(x, y) }"
    lets = (
        "let r = diagram (x : X, w : W) { m = P(M | X, W)(x, w);  return m given P(Y | M)(m) }\n"
        "let s = diagram (x : X) { m = P(M | X)(x);  return m given P(Y | M)(m) }\n"
    )
    assert result(f"{POSITIVE}{lets}theorem t : {wide} = {narrow} by rule1").ok
    assert "is a use of `rule1`" in said(f"{POSITIVE}{lets}theorem t : {wide} = {narrow} by rule2")
