"""What the claims share: checked arguments, counted work, trial settings, and the numbers in a reason."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import wraps
from math import log10, prod
from typing import ParamSpec, cast

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item, Query, Variable, as_wires
from causaldiagrams.diagram import Kind
from causaldiagrams.models.finding import Finding, Qualified
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.grids import Cell, describe
from causaldiagrams.models.model import Category, Model
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Value

P = ParamSpec("P")

ROUNDING = 1e-9  # far above the error of a probability in floating point; nearer calls are made exactly
_TRIED_SETTINGS = 4


def undecided_if_unanswerable(claim: Callable[P, Finding]) -> Callable[P, Finding]:
    @wraps(claim)
    def guarded(*arguments: P.args, **named: P.kwargs) -> Finding:
        try:
            return claim(*arguments, **named)
        except (Unanswerable, LimitError) as error:
            return Finding(None, error.message)
        except Exhausted:
            return Finding(None, "no exception was found, but testing every case is past the limit on work")

    return guarded


def almost_everywhere(finding: Finding, model: Model) -> Finding:
    """For a claim that holds because formulas differ: at special values of the parameters they may agree."""
    if not finding or not model.parameters:
        return finding
    model.range.valid_point()  # "almost all" says nothing unless some values are valid
    return Qualified(True, f"for almost all values of the parameters, {finding.reason}")


class Examination:
    """Asks a model the questions of one claim, and counts their work."""

    def __init__(self, model: Model) -> None:
        if model.category is Category.REL:
            raise InputError(f"`{model.name}` is in Rel, so it has no probabilities to test")
        self.model = model
        self.budget = Budget(limits.CLAIM_WORK)
        self.is_gauss = model.category is Category.GAUSS
        # A DAG whose laws the model obeys. Free mechanisms need not.
        self.dag: Dag | None = model.dag if model.dag and model.dag.kind >= Kind.STOCHASTIC else None
        self.size = len(model.variables)

    def require(self, names: Iterable[str], conditions: Sequence[Item]) -> None:
        """Each of these is a variable, is listed once, and has the outcomes that are named."""
        known = self.dag.parents if self.dag else set(self.model.variables)
        seen = set()
        for name in [*names, *(item.variable.name for item in conditions)]:
            if name not in known:
                raise self.model.unknown_variable(name)
            if name in seen:
                raise InputError(f"`{name}` is listed twice")
            seen.add(name)
        for item in conditions:
            if item.variable.world:
                raise InputError("this claim takes no counterfactual variables")
            if item.outcomes is not None and not self.is_gauss:
                self.model.event(item)

    def cells(self, names: Iterable[str]) -> int:
        return 1 if self.is_gauss else prod(len(self.model.outcomes[name]) for name in names)

    def ask(self, targets: Sequence[str], conditions: Sequence[Item], exact: bool) -> Value:
        cells = self.cells([*targets, *(item.variable.name for item in conditions if item.outcomes is None)])
        self.budget.spend(
            (300 + (15 if self.is_gauss else 5) * self.size) * (5 if exact else 1)
            + (cells * 10 if exact else cells // 20)
        )
        return self.model.answer(Query(as_wires(targets), tuple(conditions)), exact)

    def table(self, targets: Sequence[str], conditions: Sequence[Item], exact: bool) -> Table:
        return cast(Table, self.ask(targets, conditions, exact))

    def gaussian(self, targets: Sequence[str], conditions: Sequence[Item], exact: bool) -> Gaussian:
        return cast(Gaussian, self.ask(targets, conditions, exact))

    def settings(self, names: Sequence[str], intervened: bool = False) -> Iterator[tuple[Item, ...]]:
        """A few ways to fix these variables: each at its first outcome, each at its second, and so on."""
        labels = [self.model.outcomes[name] for name in names]
        for index in range(min(_TRIED_SETTINGS, max(map(len, labels), default=1))):
            outcomes = [own[min(index, len(own) - 1)] for own in labels]
            yield tuple(
                Item(Variable(n), (outcome,), intervened=intervened)
                for n, outcome in zip(names, outcomes, strict=True)
            )


def too_large() -> LimitError:
    return LimitError(
        f"no exception was found, but a full test needs a table of more than {limits.CLAIM_CELLS:,} cells"
    )


def show_number(number: Cell) -> str:
    """With enough digits to show any gap that floating point is trusted to find."""
    return f"{number:.10g}" if isinstance(number, float) else describe(number)


def show_gap(first: Cell, second: Cell) -> str:
    """The difference of two fractions that print alike."""
    if not (isinstance(first, Fraction) and isinstance(second, Fraction)):
        return ""
    if describe(first) != describe(second):
        return ""
    gap = abs(first - second)
    return f"; they differ by about 10^{round(log10(gap.numerator) - log10(gap.denominator))}"
