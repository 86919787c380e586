"""Arithmetic, draws and `let` in mechanisms, against an interpreter that lists every run."""

import operator
import random
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from causaldiagrams import loads
from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.models.programs import long_sums
from tests.support import seeds

PARENTS = {"A": (0, 1), "B": (-1, 0, 2), "C": (1, 2, 3), "D": (0, 3), "F": (2, 1)}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}


def bind(operands, then):
    """An expression runs as a function from the values of names to a distribution."""

    def run(names):
        result = Counter()
        for choice in product(*(operand(names).items() for operand in operands)):
            for value, chance in then(names, *(value for value, _ in choice)).items():
                for _, weight in choice:
                    chance *= weight
                result[value] += chance
        return +result

    return run


def applied(text, function, *operands):
    texts, runs = zip(*operands, strict=True)
    return text.format(*texts), bind(runs, lambda _, *values: {function(*values): 1})


def truth(rng, depth, names, lets):
    left, right = number(rng, depth, names, lets), number(rng, depth, names, lets)
    form = rng.choice([*TESTS, "in", "flip"])
    if form == "in":
        return applied("({} + 1 in {{0, 2, 3}})", lambda x: x + 1 in (0, 2, 3), left)
    if form == "flip":
        chances = lambda _, x: {True: Fraction(1, 1 + abs(x)), False: Fraction(abs(x), 1 + abs(x))}  # noqa: E731
        return f"flip(1 / (1 + abs({left[0]})))", bind([left[1]], chances)
    return applied(f"({{}} + 0 {form} {{}})", TESTS[form], left, right)


def number(rng, depth, names, lets):
    forms = [*OPERATORS, "if", "max", "truth", "choose", "uniform", *lets, *lets]
    form = rng.choice(forms if depth else ["name", "name", "name", "constant", "span"])
    if form == "name":
        name = rng.choice(names)
        return name, lambda values: {values[name]: 1}
    if form == "constant":
        value = rng.randint(-1, 3)
        return f"({value})", lambda _: {value: 1}
    if form == "span":
        return "uniform(-1..1)", lambda _: dict.fromkeys((-1, 0, 1), Fraction(1, 3))
    if form == "truth":
        return truth(rng, depth - 1, names, lets)
    left, right = number(rng, depth - 1, names, lets), number(rng, rng.randrange(depth), names, lets)
    if form in lets:
        call = bind([left[1], right[1]], lambda values, x, y: lets[form]({**values, "x": x, "y": y}))
        return f"{form}({left[0]}, {right[0]})", call
    if form == "if":
        condition = truth(rng, depth - 1, names, lets)
        return applied("(if {} then {} else {})", lambda c, x, y: x if c else y, condition, left, right)
    if form in ("choose", "uniform"):
        chance = Fraction(1, 4 if form == "choose" else 2)
        text = "choose({1} : 0.25, {2} : 3/4)" if form == "choose" else "uniform({1}, {2})"
        coin = "", lambda _: {True: chance, False: 1 - chance}
        return applied(text, lambda c, x, y: x if c else y, coin, left, right)
    if form == "max":
        return applied("max({}, {})", max, left, right)
    return applied(f"({{}} {form} {{}})", OPERATORS[form], left, right)


@pytest.mark.parametrize("seed", seeds(30))
def test_random_programs_give_the_outcomes_and_the_table_that_running_them_does(seed):
    rng, lets, entries = random.Random(seed), {}, []
    for name in "gh":
        text, run = number(rng, 2 if name == "g" else 1, ["x", "x", "y", "A"], dict(lets))
        lets[name] = run
        entries.append(f"let {name}(x, y) = {text}")
    text, run = number(rng, 3, list(PARENTS), lets)
    entries += [f"{name} : {{{', '.join(map(str, own))}}}" for name, own in PARENTS.items()]
    theory = loads(
        "type A, B, C, D, F, Y  stochastic gen f : A * B * C * D * F -> Y\n"
        f"model M {{ {'  '.join(entries)}  f = {text} }}"
    )
    chances = [run(dict(zip(PARENTS, row, strict=True))) for row in product(*PARENTS.values())]
    values = sorted({int(value) for row in chances for value in row})
    values, labels = ([0, 1], ["false", "true"]) if set(values) <= {0, 1} else (values, map(str, values))
    assert theory.model().outcomes["Y"] == tuple(labels)
    assert theory.eval("f", exact=True).rows == [[row.get(value, 0) for value in values] for row in chances]


def of_g(entries, rest="", category=""):
    return loads(f"dag G {{ X -> Y }}\nmodel M of G {category} {{ {entries} }}\n{rest}")


@pytest.mark.parametrize(
    ("entries", "claim"),
    [
        ("let coin = flip()  [X] = true  [Y | X] = coin + coin", "P(Y = 1) = 1/2"),
        ("let twice(x) = x + x  [X] = true  [Y | X] = twice(flip())", "P(Y = 2) = 1/2"),
        ("[X] = uniform(1..3)  [Y | X] = uniform(1..X)", "P(Y = 3) = 1/9"),
        ("[X] = uniform(0..2)  [Y | X] = if X == 0 then 0 else 1 / X", "P(Y = 0.5) = 1/3"),
        ("X, Y : 3  [X] = uniform(0..2)  [Y | X] = if X < 2 then X + 1 else X", "P(Y = 2) = 2/3"),
        ("[Y | X] = X in {red, blue}  [X] = uniform(red, green, blue)", "P(Y = true) = 2/3"),
        ("[X] = uniform(1..4)  [Y | X] = uniform(1..4) in {X, 1}", "P(Y = true) = 7/16"),
        ("[X] = choose(0.2 : 1/2, 0.4 : 1/2)  [Y | X] = choose(a : X, b : 1 - X)", "P(Y = a) = 0.3"),
        ("[X] = flip(1/4)  [Y | X] = { true -> wet  false -> dry }", "P(Y = wet) = 1/4"),
        ("let r = 0.3  X : 2  [X] = [r, 1 - r]  [Y | X] = X", "P(Y = false) = 0.3"),
        ("param p  [X] = choose(1 : p, 2 : 1 - p)  [Y | X] = flip(p^X)", "P(Y = true) = 2 * p^2 - p^3"),
        ("[X] = uniform(0, 1)  [Y | X] = X + X", "P(Y = 2 | X = 1) = 1"),
        ("[X] = uniform(1..3)  [Y | X] = X * X", "P(Y[X = 3] = 9 | Y = 1) = 1"),
        ("X : {let, x}  [X] = let  [Y | X] = { let -> true  x -> false }", "P(Y = true) = 1"),
    ],
)
def test_programs_have_the_values_worked_out_by_hand(entries, claim):
    assert of_g(entries, f"assert {claim}").check().ok


def test_truth_values_stay_false_and_true():
    assert of_g("[X] = 1  [Y | X] = if X then 0 else 1").model().outcomes == dict.fromkeys(
        "XY", ("false", "true")
    )


def test_an_argument_is_drawn_once_in_gauss():
    entries = (
        "let noise = normal(0, 1)  let twice(x) = x + x  [X] = noise + noise  [Y | X] = twice(X + noise)"
    )
    model = of_g(entries, category="in Gauss").model()
    assert model.query(["X", "Y"]).covariance.tolist() == [[2, 4], [4, 12]]


def test_a_changed_model_keeps_its_outcomes_or_takes_new_ones():
    theory = of_g(
        "let die(n) = uniform(1..n)  [X] = die(6)  [Y | X] = 2 * X",
        "model Fixed = M with { [X] = 2 }  model Larger = Fixed with { [X] = die(8) }\n"
        "model Noisy = M with { [Y | X] = X + die(2) }\n"
        "assert P(Y = 12) = 0 in Fixed  assert P(Y = 16) = 1/8 in Larger  assert E(Y) = 5 in Noisy",
    )
    assert theory.check().ok
    with pytest.raises(Unanswerable, match="two worlds"):
        theory.eval("P(Y[X = 1] | Y = 4)", "Noisy")


def test_a_sum_of_200_parents_is_binomial():
    coins = [f"X{at}" for at in range(200)]
    model = loads(
        f"dag G {{ {{{', '.join(coins)}}} -> Y }}  model M of G {{"
        + "  ".join(f"[{coin}] = flip(0.25)" for coin in coins)
        + f"[Y | {', '.join(coins)}] = {' + '.join(coins)} }}"
    ).model()
    assert model.query("Y", mean=True).scalar == pytest.approx(50)
    assert model.query({"X7": True}, {"Y": 30}).scalar == pytest.approx(30 / 200)


@pytest.mark.parametrize("seed", seeds(4))
def test_a_long_sum_in_digits_is_the_convolution_of_its_terms(seed, monkeypatch):
    monkeypatch.setattr(long_sums, "_FEW_TERMS", 3)
    monkeypatch.setattr(long_sums, "_FEW_CELLS", 0)
    rng, names = random.Random(seed), [f"X{at}" for at in range(6)]
    forms = {
        "+ {}": lambda x, _: x,
        "- 2 * {}": lambda x, _: -2 * x,
        "+ {} * flip() / 2": lambda x, b: x * b / 2,
    }
    terms = [(name, rng.choice(list(forms))) for name in [*names, names[0]]]
    model = loads(
        f"dag G {{ {{{', '.join(names)}}} -> Y }}  model M of G {{"
        + "  ".join(f"[{name}] = uniform(-1, 3)" for name in names)
        + f"[Y | {', '.join(names)}] = 7 {' '.join(form.format(name) for name, form in terms)} }}"
    ).model()
    expected = Counter()
    for values in product((-1, 3), repeat=6):
        for coins in product((0, 1), repeat=7):
            of = dict(zip(names, values, strict=True))
            total = sum(forms[form](of[name], coin) for (name, form), coin in zip(terms, coins, strict=True))
            expected[7 + total] += 2**-13
    assert list(map(float, model.outcomes["Y"])) == sorted(expected)
    assert model.query("Y").array.tolist() == pytest.approx([expected[total] for total in sorted(expected)])


@pytest.mark.parametrize(
    ("mechanism", "cause"),
    [
        ("1 »/ (X - 1)", "divides by zero"),
        ("X »+ 1  Y : 3", "can be `3`, which is no outcome of `Y`"),
        ("flip(»X)", "from 0 to 1, and this can be 2"),
        ("X + »Xx", "no input of"),
        ("»Xx", "did you mean `X`"),
        ("»filp(0.5)", "did you mean `flip`"),
        ("uniform(a, b) »< 2", "takes numbers"),
        ("uniform(low, high) == »hihg", "did you mean `high`"),
        ("»choose(a : 0.2, b : 0.7)", "add up to 0.9"),
        ("choose(a : 1, »b)", "each with its probability"),
        ("»uniform(3..1)", "is empty"),
        ("»uniform(1..10^9)", "the limit is"),
        ("uniform(»1..3, 5)", "stands alone"),
        ("X »* p  param p", "cannot depend on a parameter"),
        ("if X »+ 1 then a else b", "not true or false"),
        ("»f(1, 2)  let f(x) = x", "takes 1 argument"),
        ("X  let f(x) = »f(x)", "only earlier ones"),
        ("X  let a = 1  let »a = 2", "already defined"),
        ("X  let »X = 1", "both a `let` and an input"),
        ("{ _ -> »top }  let top = 5", "`top` is a `let`"),
    ],
)
def test_errors_have_their_place_and_cause(mechanism, cause):
    before, _, after = f"[X] = uniform(0..2)  [Y | X] = {mechanism}".partition("»")
    with pytest.raises(InputError, match=cause) as caught:
        of_g(before + after).model()
    assert caught.value.place[1:3] == (2, len(f"model M of G  {{ {before}") + 1)
