"""Names for the patterns of a variable's bits, among which are all the outcomes that the problem names."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import count
from operator import ge, gt, le, lt

from causaldiagrams.causal.formulas.problem import SourcesProblem, spelt
from causaldiagrams.causal.query import Item, Query

_ORDERS: dict[str, Callable[[Fraction, Fraction], bool]] = {"<": lt, "<=": le, ">": gt, ">=": ge}
_TRUTH_VALUES = (["false", "true"], ["0", "1"])


def allows(item: Item, outcome: str) -> bool:
    if item.bound:
        return _ORDERS[item.bound.sign](number_of(outcome), Fraction(item.bound.limit))
    return (outcome in map(spelt, item.outcomes or ())) != item.negated


def number_of(outcome: str) -> Fraction:
    is_number = outcome.lstrip("-").replace("/", "").isdecimal()
    return Fraction(outcome) if is_number else Fraction(outcome == "true")


def _named_in(query: Query, variable: str) -> list[str]:
    """With one number within any bounds, such as `X < 5`."""
    items = _entries(query, variable)
    named = [outcome for item in items for outcome in item.outcomes or ()]
    if bounded := [item for item in items if item.bound]:
        points = [Fraction(item.bound.limit) for item in items if item.bound]
        tries = map(str, [points[0] - 1, points[0] + 1, (min(points) + max(points)) / 2])
        named += [outcome for outcome in tries if all(allows(item, outcome) for item in bounded)][:1]
    return list(dict.fromkeys(map(spelt, named)))


def _entries(query: Query, variable: str) -> list[Item]:
    return [item for item in query.targets + query.conditions if item.variable.name == variable]


def is_high(problem: SourcesProblem, variable: str, outcome: str) -> bool:
    """Whether an outcome has its bits set, which tells the query's outcomes from the sources'."""
    named = _all_named(problem, variable)
    for pair in _TRUTH_VALUES:
        if set(named) <= set(pair) and len(_named_in(problem.query, variable)) < 2:
            return spelt(outcome) == pair[1]
    return spelt(outcome) in _named_in(problem.query, variable)


def spare_bits(problem: SourcesProblem, variable: str, bits: int) -> int:
    """How many coins a variable needs beside its `bits`, to have all the outcomes that are named."""
    if not (named := _all_named(problem, variable)):
        return 0
    high = sum(is_high(problem, variable, outcome) for outcome in named)
    return max(max(high, len(named) - high) - 1 if bits else len(named) - 1, 0).bit_length()


def outcome_names(problem: SourcesProblem, variable: str, bits: int, spare: int) -> list[str]:
    """A name for each pattern, in counting order. The spare coins are the lowest places."""
    named, size = _all_named(problem, variable), 1 << bits + spare
    is_averaged = problem.query.mean and variable in problem.outcomes
    if size == 2 and set(named) <= set(_TRUTH_VALUES[0]) and bits and not is_averaged:
        return _TRUTH_VALUES[0]
    low, high = count(), count(size - (1 << spare))
    placed = {next(high if bits and is_high(problem, variable, name) else low): name for name in named}
    numbers = count()
    for item in _entries(problem.query, variable):
        if item.bound:  # the others lie outside it
            step = 1 if "<" in item.bound.sign else -1
            numbers = count(int(Fraction(item.bound.limit)) + step, step)
    others = (str(number) for number in numbers if str(number) not in named)
    return [placed[code] if code in placed else next(others) for code in range(size)]


def _all_named(problem: SourcesProblem, variable: str) -> list[str]:
    fixed = [spelt(source.fixed[variable]) for source in problem.sources if variable in source.fixed]
    return list(dict.fromkeys(_named_in(problem.query, variable) + fixed))
