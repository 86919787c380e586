"""Random models, each as the text of a file and as plain functions that brute force can sum."""

import operator
from collections import Counter
from fractions import Fraction
from itertools import product

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
}


def spelt(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def meant(outcome):
    return outcome == "true" if outcome in ("false", "true") else int(outcome)


def drawn(text, chances):
    return text, lambda values: chances


def applied(template, function, *parts):
    def run(values):
        chances = Counter()
        for choice in product(*(part(values).items() for _, part in parts)):
            weight = Fraction(1)
            for _, chance in choice:
                weight *= chance
            chances[function(*(value for value, _ in choice))] += weight
        return chances

    return template.format(*(text for text, _ in parts)), run


def number(rng, parents, depth, noisy):
    """A numeric program: its text, and a function from the parents' values to its distribution."""
    if depth and rng.random() < 0.7:
        left, right = (number(rng, parents, depth - 1, noisy) for _ in "lr")
        if rng.random() < 0.25:
            test = truth(rng, parents, depth - 1, noisy)
            return applied("(if {} then {} else {})", lambda c, a, b: int(a if c else b), test, left, right)
        sign = rng.choice("++-*")
        return applied(f"({{}} {sign} {{}})", OPERATORS[sign], left, right)
    if parents and rng.random() < 0.7:
        name = rng.choice(parents)
        return name, lambda values: {values[name]: 1}
    if not noisy:
        return drawn("1", {1: 1})
    return rng.choice(
        [
            drawn("uniform(-1..1)", dict.fromkeys([-1, 0, 1], Fraction(1, 3))),
            drawn("uniform(2, 10, 2)", {2: Fraction(2, 3), 10: Fraction(1, 3)}),
            drawn("choose(3 : rate, 0 : 1 - rate)", {3: Fraction(3, 10), 0: Fraction(7, 10)}),
            drawn("twice(flip(rate))", {2: Fraction(3, 10), 0: Fraction(7, 10)}),
            drawn("uniform(0, 1)", dict.fromkeys([0, 1], Fraction(1, 2))),
        ]
    )


def truth(rng, parents, depth, noisy):
    sign = rng.choice(["<", "<=", ">", ">=", "==", "!="])
    # To compare a bare variable with a number that it cannot take is an error, which catches misspellings.
    template = f"({{}} - {{}} {sign} 0)" if sign in ("==", "!=") else f"({{}} {sign} {{}})"
    test = applied(template, OPERATORS[sign], *(number(rng, parents, depth, noisy) for _ in "lr"))
    if noisy and rng.random() < 0.6:
        word = rng.choice(["and", "or"])
        coin = drawn("flip(rate)", {True: Fraction(3, 10), False: Fraction(7, 10)})
        return applied(f"({{}} {word} {{}})", OPERATORS[word], test, coin)
    return test


class World:
    """Variables in causal order, each with its parents and a function from values to a distribution."""

    def __init__(self, parents, mechanisms, latent=(), selected=()):
        self.parents, self.mechanisms, self.latent, self.selected = parents, mechanisms, latent, selected
        self.observed = [name for name in parents if name not in latent and name not in selected]

    def dag(self):
        lines = [f"{{{', '.join(of)}}} -> {name}" if of else name for name, of in self.parents.items()]
        lines += [f"latent {name}" for name in self.latent] + [f"selected {name}" for name in self.selected]
        return f"dag G {{ {'; '.join(lines)} }}\n"

    def joint(self, do=None, held=None):
        """Each record that can occur, with its probability."""
        fixed, records = {**(held or {}), **(do or {})}, [({}, Fraction(1))]
        for name, mechanism in self.mechanisms.items():
            records = [
                ({**values, name: value}, weight * chance)
                for values, weight in records
                for value, chance in ({fixed[name]: 1} if name in fixed else mechanism(values)).items()
                if chance
            ]
        return records


def chance(records, event, given=lambda values: True):
    """None where the condition cannot occur."""
    total = sum(weight for values, weight in records if given(values))
    return (
        sum(weight for values, weight in records if given(values) and event(values)) / total
        if total
        else None
    )


def head(name, parents):
    return f"[{name} | {', '.join(parents)}]" if parents else f"[{name}]"


def world_of_programs(rng, structural):
    """In a structural one, only the roots are random, so that counterfactuals have values."""
    parents, programs = {}, {}
    for name in "ABCDE"[: rng.randint(3, 5)]:
        parents[name] = rng.sample(list(parents), min(len(parents), rng.choice([0, 1, 2, 2])))
        noisy = not (structural and parents[name])
        programs[name] = rng.choice([number, number, truth])(rng, parents[name], bool(parents[name]), noisy)
    world = World(parents, {name: run for name, (_, run) in programs.items()}, rng.choice([[], ["A"]]))
    entries = "".join(f"  {head(name, parents[name])} = {text}\n" for name, (text, _) in programs.items())
    return world, f"{world.dag()}model M of G {{\n  let rate = 0.3\n  let twice(x) = x + x\n{entries}}}\n"


def world_of_tables(rng):
    """Every record can occur. Outcomes are 0 and 1, and `S` is the selection."""
    latent, selected = rng.choice([[], [], ["U"]]), rng.choice([[], [], ["S"]])
    parents, mechanisms = {}, {}
    for name in [*latent, *"ABCD"[: rng.randint(3, 4)], *selected]:
        parents[name] = [earlier for earlier in parents if rng.random() < (0.3 if name == "S" else 0.55)]
        ones = {row: Fraction(rng.randint(1, 4), 5) for row in product([0, 1], repeat=len(parents[name]))}

        def mechanism(values, ones=ones, of=parents[name]):
            one = ones[tuple(values[parent] for parent in of)]
            return {0: 1 - one, 1: one}

        mechanisms[name] = mechanism
    return World(parents, mechanisms, latent, selected)


def event(rng, outcomes):
    """An event on one variable: what follows the variable's name, and its test of a value."""
    value = rng.choice(outcomes)
    signs = ["==", "!=", "in"] + ([] if isinstance(value, bool) else ["<", "<=", ">", ">="])
    sign = rng.choice(signs)
    if sign == "in":
        chosen = {value, rng.choice(outcomes)}
        return f" in {{{', '.join(map(spelt, sorted(chosen)))}}}", lambda found: found in chosen
    return f" {sign.replace('==', '=')} {spelt(value)}", lambda found: OPERATORS[sign](found, value)
