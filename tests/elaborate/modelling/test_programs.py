"""Mechanisms as expressions, against running the expression on every outcome of its flips."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from causaldiagrams import loads
from causaldiagrams.base.errors import InputError, Unanswerable
from tests.support import seeds

COLOURS = ("red", "green", "blue")
PARENTS = {"A": ("false", "true"), "B": ("1", "0"), "C": ("true", "false"), "D": ("0", "1")}
PARENTS |= {"K": COLOURS, "L": COLOURS[::-1]}


def combined(operation, *operands):
    """An expression is its text, and a function from the parents' outcomes to a distribution."""

    def run(setting):
        result = Counter()
        for choice in product(*(operand(setting).items() for operand in operands)):
            chance = Fraction(1)
            for _, weight in choice:
                chance *= weight
            result[operation(*(value for value, _ in choice))] += chance
        return result

    return run


def conditional(rng, depth, branch):
    (c, condition), (t, then), (e, otherwise) = truth(rng, depth), branch(rng, depth), branch(rng, depth)
    return f"(if {c} then {t} else {e})", combined(lambda c, t, e: t if c else e, condition, then, otherwise)


def colour(rng, depth):
    if depth and rng.random() < 0.8:
        return conditional(rng, depth - 1, colour)
    name = rng.choice(["K", "L", *COLOURS])
    return name, lambda setting: {setting.get(name, name): 1}


def truth(rng, depth):
    form = rng.choice(["and", "or", "not", "==", "!=", "if"] if depth else ["parent", "parent", "flip"])
    if form == "parent":
        name = rng.choice("ABCD")
        return name, lambda setting: {setting[name] in ("true", "1"): 1}
    if form == "flip":
        chance = Fraction(rng.randint(0, 4), 4)
        return f"flip({chance})", lambda _: {True: chance, False: 1 - chance}
    if form == "if":
        return conditional(rng, depth - 1, truth)
    side = rng.choice([truth, colour]) if form in ("==", "!=") else truth
    (a, left), (b, right) = side(rng, depth - 1), side(rng, rng.randrange(depth))
    if side is colour:
        a, left = "K", lambda setting: {setting["K"]: 1}
    if form == "not":
        return f"(not {a})", combined(lambda x: not x, left)
    operation = {"and": min, "or": max, "==": lambda x, y: x == y, "!=": lambda x, y: x != y}[form]
    return f"({a} {form} {b})", combined(operation, left, right)


@pytest.mark.parametrize("seed", seeds(24))
def test_random_expressions_give_the_table_that_running_them_does(seed):
    rng = random.Random(seed)
    make, labels, values = rng.choice([(truth, ("1", "0"), (True, False)), (colour, COLOURS, COLOURS)])
    text, run = make(rng, 3)
    category = "in Rel" if seed % 4 == 0 else ""
    listed = "  ".join(f"{name} : {{{', '.join(own)}}}" for name, own in (PARENTS | {"Y": labels}).items())
    theory = loads(
        f"type A, B, C, D, K, L, Y  stochastic gen f : A * B * C * D * K * L -> Y\n"
        f"model M {category} {{ {listed}  f = {text} }}"
    )
    chances = [run(dict(zip(PARENTS, row, strict=True))) for row in product(*PARENTS.values())]
    expected = [[row.get(value, 0) for value in values] for row in chances]
    if category:
        expected = [[int(cell > 0) for cell in row] for row in expected]
    assert theory.eval("f", exact=True).rows == expected


def noisy_or(count, term="(X{0} and flip(0.1))", kind=""):
    causes = [f"X{index}" for index in range(count)]
    return loads(
        f"{kind} dag G {{ {{{', '.join(causes)}}} -> Y }}  model M of G {{\n"
        + "\n".join(f"[{cause}] = {'false' if kind else 'flip(0.01)'}" for cause in causes)
        + f"\n[Y | {', '.join(causes)}] = {' or '.join(map(term.format, range(count)))} }}"
    )


def test_a_noisy_or_of_300_parents_is_answered_exactly():
    model = noisy_or(300).model()
    quiet = Fraction(999, 1000)
    assert model.query({"Y": False}, exact=True).scalar == quiet**300
    expected = Fraction(1, 100) * (1 - Fraction(9, 10) * quiet**299) / (1 - quiet**300)
    assert model.query({"X7": True}, given={"Y": True}).scalar == pytest.approx(float(expected))


def test_a_wide_mechanism_that_must_be_a_function_is_checked_without_its_table():
    assert noisy_or(100, "X{0}", "deterministic").model().query({"Y": True}).scalar == 0
    with pytest.raises(InputError, match="must be a function"):
        noisy_or(100, kind="deterministic").model()


def test_a_long_chain_of_else_if_does_not_recurse():
    count = 1200
    chain = " else ".join(f"if X == {index % 30} then {(index + 1) % 30}" for index in range(count))
    theory = loads(f"type X, Y  gen f : X -> Y  model M {{ X : 31  Y : 30  f = {chain} else 0 }}")
    assert theory.eval("f").array.argmax(axis=1).tolist() == [*range(1, 30), 0, 0]


def test_each_flip_is_its_own_draw_and_a_parent_is_read_once():
    model = loads(
        "dag G { A -> {B, C} }  model M of G { [A] = flip()  [B | A] = A == A  [C | A] = flip() == flip() }"
    ).model()
    assert model.query({"B": True}).scalar == 1
    assert model.query({"C": True}).scalar == 0.5


def test_a_flip_takes_parameters_and_a_choice_of_chances():
    theory = loads(
        "dag G { A -> B }  model M of G { param p, q  [A] = flip(p)\n"
        "[B | A] = flip(if A then q^2 else 1/2) }  assert P(B = true) = p * q^2 + (1 - p) / 2"
    )
    assert theory.check().ok


def test_a_flip_is_not_shared_between_worlds():
    with pytest.raises(Unanswerable, match="two worlds"):
        noisy_or(10).eval("P(Y[X1 = true] | Y = false)")


def test_numeric_outcomes_are_matched_by_value():
    theory = loads(
        "type X, Y  gen f : X -> Y\n"
        "model M { X : {-1, 0.5, 2}  Y : {2.0, 1/2, 7}  f = if X == -1 then 7 else X }"
    )
    assert theory.eval("f").rows == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
