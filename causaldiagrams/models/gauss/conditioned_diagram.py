"""The wires of a diagram in Gauss as a system of equations, some of whose variables are known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError
from causaldiagrams.diagram import Diagram, Label
from causaldiagrams.models.gauss.affine import CONSTANT, Affine, Number, Terms, combination, plus, row_reduced
from causaldiagrams.models.gauss.dense import DenseSystem, dense_work
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.gauss.linear_system import LinearSystem
from causaldiagrams.models.gauss.minimum_degree import elimination_order
from causaldiagrams.numeric.scalars import Scalar

# An output of a box, in terms of its inputs and then its earlier outputs, numbered together from 0.
Meaning = Callable[[Label], Sequence[Affine]]


class ConditionedDiagram:
    """A diagram, with a value for some wires: a number, or an input of the result by its position.

    Among them are the inputs of the diagram, and the outputs to which `meaning` gives no value. The others
    are evidence. `wanted` are the wires that will be asked about.
    """

    def __init__(
        self,
        diagram: Diagram,
        meaning: Meaning,
        known: Sequence[tuple[int, Scalar | int]],
        wanted: Sequence[int],
        exact: bool,
    ) -> None:
        self._exact = exact
        self._number: Callable[[Scalar], Number] = (lambda scalar: scalar) if exact else _rounded
        self._zero, self._one = self._number(Fraction(0)), self._number(Fraction(1))
        self._known: dict[int, Terms] = {}
        equations = []
        for wire, value in known:
            terms: Terms = {~value: self._one} if isinstance(value, int) else {CONSTANT: self._number(value)}
            if wire in self._known:
                equations.append(combination([(1, Affine(terms, 0)), (-1, Affine(self._known[wire], 0))]))
            else:
                self._known[wire] = {key: number for key, number in terms.items() if number}
        for box, generator in enumerate(diagram.boxes):
            wires = [*diagram.box_inputs[box], *diagram.box_outputs(box)]
            for port, (terms, variance) in enumerate(meaning(generator), len(generator.dom)):
                equations.append(Affine(self._equation(wires, terms, port), self._number(variance)))
        self._system = _solved(equations, set(wanted), exact)
        self.restrict_to(map(_by_input, self._system.support))

    def restrict_to(self, conditions: Iterable[Terms]) -> None:
        """Make the `support` those inputs at which every condition is 0."""
        self.support = list(row_reduced(conditions).rows.values())

    def distribution(
        self, inputs: Sequence[str], outputs: Sequence[str], wires: Sequence[int], only_means: bool = False
    ) -> Gaussian:
        limits.require(
            len(wires) * (len(wires) + len(inputs)), limits.EXACT_CELLS, "numbers for one Gaussian"
        )
        means = [self.mean(wire) for wire in wires]
        covariances = [[self.covariance(a, b) for b in wires] for a in wires]  # they vouch for the means
        return Gaussian(
            inputs, outputs, means, None if only_means else covariances, self.support, self._exact
        )

    def mean(self, wire: int) -> Terms:
        return _by_input(self._known[wire] if wire in self._known else self._system.mean(wire))

    def covariance(self, first: int, second: int) -> Number:
        if first in self._known or second in self._known:
            return self._zero
        return self._system.covariance(first, second) or self._zero

    def _equation(self, wires: Sequence[int], terms: Terms, output: int) -> Terms:
        """Terms in the ports of a box less one output, on its wires, with the known ones replaced."""
        total: dict[int, Number] = {}
        known, rounded = self._known, self._number
        numbers = [(port, rounded(scalar)) for port, scalar in terms.items()]
        numbers.append((output, -self._one))
        for port, number in numbers:
            wire = CONSTANT if port == CONSTANT else wires[port]
            if wire in known:
                for key, value in known[wire].items():
                    total[key] = plus(total[key], number * value) if key in total else number * value
            else:
                total[wire] = plus(total[wire], number) if wire in total else number
        return total if all(total.values()) else {key: number for key, number in total.items() if number}


def _solved(equations: Sequence[Affine], wanted: set[int], exact: bool) -> LinearSystem | DenseSystem:
    """The equations, solved by sparse elimination or by a dense inverse, whichever is quicker."""
    order = None
    if not exact and (work := dense_work(equations)) is not None:
        order = elimination_order(equations, wanted, work) if work > 0 else None
        if order is None and (dense := DenseSystem(equations)).is_accurate:
            return dense
    order = order or elimination_order(equations, wanted, limits.GAUSS_WORK)
    if order is None:
        raise LimitError(f"eliminating these real variables is past the limit of {limits.GAUSS_WORK:,} steps")
    return LinearSystem(equations, order, exact)


def _rounded(scalar: Scalar) -> Decimal:
    numerator, denominator = scalar.as_integer_ratio()  # type: ignore[union-attr]
    return +Decimal(numerator) if denominator == 1 else Decimal(numerator) / denominator


def _by_input(terms: Terms) -> Terms:
    return {key if key == CONSTANT else ~key: value for key, value in terms.items()}
