"""A derivation in the do-calculus, as plain data: lines of formulas, each with the rule that gives it.

Nothing here is trusted. A derivation counts once it is written as a theorem and the kernel accepts that.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.trampoline import post_order
from causaldiagrams.causal.formulas.factors import (
    Probability,
    Product,
    Ratio,
    Variables,
    bottom_up,
    mentioned,
)


class Law(StrEnum):
    """What a line may cite, by the name of its tactic. Each is one use, on one query, either way round."""

    PRODUCT = "product"  # P(A, B | C) = P(A | C) P(B | A, C), where A may be summed out
    RULE1 = "rule1"  # add or drop observations
    RULE2 = "rule2"  # exchange observations and interventions
    RULE3 = "rule3"  # add or drop interventions


@dataclass(frozen=True, eq=False)
class Quotient:
    """The lemma that `query`, which is `P(A | B, C, do(W))`, equals `ratio`.

    `joint` derives the ratio's numerator from `P(A, B | C, do(W))`, and has no other free variables.
    """

    query: Probability
    ratio: Ratio
    joint: Derivation


class Line(NamedTuple):
    """A formula, and why it equals the one before. A derivation is cited for one of its probabilities."""

    formula: Product
    by: Reason

    @property
    def lemma(self) -> Derivation | None:
        by = self.by.joint if isinstance(self.by, Quotient) else self.by
        return by if isinstance(by, Derivation) else None


@dataclass(frozen=True, eq=False)
class Derivation:
    """`query`, and formulas that equal it in turn.

    A line's factors can be ordered so that each follows its inputs.
    A variable in `fixed` has that outcome wherever it is free, whether or not the query mentions it.
    """

    query: Probability
    lines: Sequence[Line]
    fixed: Mapping[str, str] = field(default_factory=dict)
    latent: Variables = frozenset()  # among the query's conditions, where `positive` does not reach

    @property
    def result(self) -> Product:
        return self.lines[-1].formula if self.lines else (self.query,)

    @cached_property
    def inputs(self) -> Variables:
        """The query's conditions. A lemma may also read those of the theorem that cites it."""
        free = self.query.free.union(*[mentioned(line.formula) for line in self.lines])
        return free.difference(self.query.head, self.fixed)

    def with_lemmas(self) -> list[Derivation]:
        """Every derivation that this rests on, each after its own lemmas, and last this one."""
        return post_order([self], lambda each: [line.lemma for line in each.lines if line.lemma])

    def ratios(self, with_lemmas: bool = False) -> list[Ratio]:
        """Those in the lines, each after any within it."""
        lines = [line for each in self.with_lemmas() for line in each.lines] if with_lemmas else self.lines
        factors = bottom_up(tuple(factor for line in lines for factor in line.formula))
        return [factor for factor in factors if isinstance(factor, Ratio)]


Reason: TypeAlias = Law | Quotient | Derivation
