"""Names for the patterns of a variable's bits, among which are all the outcomes that the problem names."""

from __future__ import annotations

from fractions import Fraction
from itertools import count

from causaldiagrams.base.numerals import as_number, usual_spelling
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.query import Item, Query, is_within_bound, limit_of

TRUTH_VALUES = ["false", "true"]


def allows(item: Item, outcome: str) -> bool:
    if item.bound:
        return is_within_bound(item, number_of(outcome))
    return (outcome in map(usual_spelling, item.outcomes or ())) != item.negated


def number_of(outcome: str) -> Fraction:
    """`true` counts as 1, and any other name as 0."""
    return as_number(outcome) or Fraction(outcome == "true")


def _named_in(query: Query, variable: str) -> list[str]:
    """With one number within any bounds, such as `X < 5`."""
    items = _entries(query, variable)
    named = [outcome for item in items for outcome in item.outcomes or ()]
    if bounded := [item for item in items if item.bound]:
        points = list(map(limit_of, bounded))
        tries = map(str, [points[0] - 1, points[0] + 1, (min(points) + max(points)) / 2])
        named += [outcome for outcome in tries if all(allows(item, outcome) for item in bounded)][:1]
    return list(dict.fromkeys(map(usual_spelling, named)))


def _entries(query: Query, variable: str) -> list[Item]:
    return [item for item in query.entries if item.variable.name == variable]


def is_high(problem: SourcesProblem, variable: str, outcome: str) -> bool:
    """Whether an outcome has its bits set, which tells the query's outcomes from the sources'."""
    named = _all_named(problem, variable)
    for pair in TRUTH_VALUES, ["0", "1"]:
        if set(named) <= set(pair) and len(_named_in(problem.query, variable)) < 2:
            return usual_spelling(outcome) == pair[1]
    return usual_spelling(outcome) in _named_in(problem.query, variable)


def spare_bits(problem: SourcesProblem, variable: str, bits: int) -> int:
    """How many coins a variable needs beside its `bits`, to have all the outcomes that are named."""
    if not (named := _all_named(problem, variable)):
        return 0
    high = sum(is_high(problem, variable, outcome) for outcome in named)
    patterns = max(high, len(named) - high) if bits else len(named)
    return (patterns - 1).bit_length()


def outcome_names(problem: SourcesProblem, variable: str, bits: int, spare: int) -> list[str]:
    """A name for each pattern, in counting order. The spare coins are the lowest places."""
    named, size = _all_named(problem, variable), 1 << bits + spare
    is_averaged = problem.query.mean and variable in problem.outcomes
    if size == 2 and set(named) <= set(TRUTH_VALUES) and bits and not is_averaged:
        return TRUTH_VALUES
    low, high = count(), count(size - (1 << spare))
    placed = {next(high if bits and is_high(problem, variable, name) else low): name for name in named}
    numbers = count()
    for item in _entries(problem.query, variable):
        if item.bound:  # the others lie outside it
            step = 1 if "<" in item.bound.sign else -1
            numbers = count(int(limit_of(item)) + step, step)
    others = (str(number) for number in numbers if str(number) not in named)
    return [placed[code] if code in placed else next(others) for code in range(size)]


def _all_named(problem: SourcesProblem, variable: str) -> list[str]:
    fixed = [usual_spelling(source.fixed[variable]) for source in problem.sources if variable in source.fixed]
    return list(dict.fromkeys(_named_in(problem.query, variable) + fixed))
