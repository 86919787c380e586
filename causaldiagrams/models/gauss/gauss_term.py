"""A diagram in Gauss, some of whose boxes are queries or scalars with values of their own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from causaldiagrams.base.errors import InputError, Unanswerable
from causaldiagrams.diagram import Builder, Diagram, Label
from causaldiagrams.models.gauss.affine import CONSTANT, Affine, Number, Terms, combination, is_contradictory
from causaldiagrams.models.gauss.conditioned_diagram import ConditionedDiagram, Meaning
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.models.gauss.linear_system import LostPrecision
from causaldiagrams.models.gauss.schur import condition_later_outputs
from causaldiagrams.models.table import Table
from causaldiagrams.models.value import Value
from causaldiagrams.numeric.scalars import RationalFunction, Scalar

_ZERO = Fraction(0)
_SINGULAR = 1e-12  # of a variance in floating point, what is left after regression and counts as nothing


class GaussTerm:
    """A diagram, made ready to solve.

    The box of a given `Gaussian` gains outputs: one for its mean if it is `E(...)`, and one for each
    condition of its support, which must then come to 0.
    """

    def __init__(self, diagram: Diagram, given: Mapping[Label, Value], meaning: Meaning) -> None:
        self._diagram, self._meaning = diagram.normal, meaning
        self._steps: dict[Label, list[Affine]] = {}
        self._factor: Table | None = None
        self._means: list[tuple[str, int]] = []
        self._conditions: list[int] = []
        self.has_parameters = False
        builder = Builder(diagram.dom)

        def add(box: Label, inputs: list[int]) -> Sequence[int]:
            if box in given:
                return self._add_given(builder, box, given[box], inputs)
            return builder.add(box, inputs)

        self._extended = builder.finish(self._diagram.fold(builder.inputs, add))
        if self._means and (len(self._means) > 1 or diagram.cod):
            raise InputError("in Gauss, a mean that has inputs cannot stand beside another value")

    def _add_given(self, builder: Builder, box: Label, value: Value, inputs: list[int]) -> Sequence[int]:
        if isinstance(value, Table) and not box.dom and not box.cod:
            self._factor = value if self._factor is None else self._factor * value
            self.has_parameters |= bool(value.weights.parameters)
            return ()
        if not isinstance(value, Gaussian):
            raise InputError("a table of outcomes cannot be part of a term in Gauss")
        steps = _steps(value) + [Affine(_exactly(terms), _ZERO) for terms in value.support]
        numbers = (number for terms, variance in steps for number in (*terms.values(), variance))
        self.has_parameters |= any(isinstance(number, RationalFunction) for number in numbers)
        extended = box._replace(cod=("",) * len(steps))
        self._steps[extended] = steps
        outputs = builder.add(extended, inputs)
        self._conditions += outputs[len(value.outputs) :]
        if value.covariances is None:
            self._means.append((value.outputs[0].name, outputs[0]))
        return outputs[: len(box.cod)]

    def value(self, exact: bool) -> Gaussian:
        if self._conditions and not exact:
            raise LostPrecision
        diagram = self._extended
        known = [(wire, wire) for wire in range(len(diagram.dom))]
        wanted = [*diagram.outputs, *self._conditions, *(wire for _, wire in self._means)]
        conditioned = ConditionedDiagram(
            diagram, lambda box: self._steps.get(box) or self._meaning(box), known, wanted, exact
        )
        conditioned.restrict_to(map(conditioned.mean, self._conditions))
        if is_contradictory(conditioned.support) or any(
            conditioned.covariance(wire, wire) for wire in self._conditions
        ):
            raise Unanswerable(
                "this term is undefined: it gives a query values outside the support of its evidence"
            )
        if self._means:
            ((name, wire),) = self._means
            return conditioned.distribution(diagram.dom, [name], [wire], only_means=True)
        return conditioned.distribution(diagram.dom, self._diagram.cod, diagram.outputs)

    def finished(self, value: Gaussian) -> Value:
        """The value of the wires, times the scalars."""
        plain = as_value(value)
        if self._factor is None:
            return plain
        if isinstance(plain, Table):
            return self._factor * plain
        factor = self._factor.only_cell
        if factor is None:
            raise Unanswerable("this term is undefined, as a scalar in it is")
        if value.covariances is not None and factor != 1:
            raise InputError("in Gauss a distribution cannot be scaled", hint="scale its mean, `E(...)`")
        value.means = [combination([(factor, Affine(mean, 0))]).terms for mean in value.means]
        return value


def as_value(value: Gaussian) -> Value:
    """A mean with no inputs is a scalar, and so is the empty diagram."""
    if value.inputs or (value.outputs and value.covariances is not None):
        return value
    return Table.of_scalar(value.means[0].get(CONSTANT, 0) if value.outputs else 1, value.exact)


def _steps(value: Gaussian) -> list[Affine]:
    """Each output as its regression on the inputs and the earlier outputs, plus noise of its own."""
    means = list(map(_exactly, value.means))
    if value.covariances is None:
        return [Affine(mean, _ZERO) for mean in means]
    left = [list(map(_scalar, row)) for row in value.covariances]
    steps = []
    for at, row in enumerate(left):
        is_noisy = row[at] if value.exact else row[at] > _SINGULAR * value.covariances[at][at]
        steps.append(Affine(means[at], row[at] if is_noisy else _ZERO))
        if is_noisy:
            condition_later_outputs(at, len(value.inputs), means, left)
    return steps


def _exactly(terms: Terms) -> Terms:
    return {key: _scalar(number) for key, number in terms.items()}


def _scalar(number: Number) -> Scalar:
    """A float means the decimal that it prints as."""
    return number if isinstance(number, Fraction | RationalFunction) else Fraction(repr(number))
