"""How a probability comes from the sources: read off one, split by the chain rule, or as a ratio."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from causaldiagrams.causal.formulas.factors import Probability
from causaldiagrams.causal.formulas.problem import SourcesProblem

Pins: TypeAlias = Mapping[str, str]  # conditions that must have one outcome, since a source has no other


@dataclass(frozen=True, eq=False)
class ReadingOff:
    """`query` is a marginal or a conditional of one source."""

    query: Probability
    pins: Pins


@dataclass(frozen=True, eq=False)
class Splitting:
    """`query` is a chain of probabilities, summed over the heads that it lacks.

    Each is equal by the three rules to the query of its plan.
    """

    query: Probability
    pins: Pins
    chain: Sequence[tuple[Probability, SourcePlan]]


@dataclass(frozen=True, eq=False)
class Dividing:
    """`query` is a conditional of `joint`, which is equal by the three rules to the query of `plan`."""

    query: Probability
    pins: Pins
    joint: Probability
    plan: SourcePlan


SourcePlan: TypeAlias = ReadingOff | Splitting | Dividing


def read_off(problem: SourcesProblem, query: Probability, pins: Pins) -> ReadingOff | None:
    """The reading with the fewest conditions that the three rules make equal to `query`, if there is one."""
    least, readings = problem.requisite(query), []
    free = query.head.union(*least)
    for source in problem.sources:
        if not (query.head <= source.targets and free <= source.variables):
            continue
        if any(pins.get(name) != outcome for name, outcome in source.fixed.items() if name in free):
            continue
        given = (free & source.targets) - query.head | source.given
        readings.append(ReadingOff(Probability(query.head, given, source.intervened), source.fixed))
    for reading in sorted(readings, key=lambda reading: len(reading.query.free)):
        # What is set is never evidence, and most sources fail on that alone.
        if least.evidence <= reading.query.given and problem.requisite(reading.query) == least:
            return reading
    return None
