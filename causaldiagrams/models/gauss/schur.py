"""Conditioning a Gaussian on its own outputs, one at a time, by the Schur complement."""

from __future__ import annotations

from fractions import Fraction

from causaldiagrams.models.gauss.affine import COLLINEAR, Affine, Number, Terms, combination, row_reduced
from causaldiagrams.models.gauss.gaussian import Gaussian
from causaldiagrams.numeric import exact_cost


def condition_later_outputs(
    at: int, inputs: int, means: list[Terms], covariances: list[list[Number]]
) -> None:
    """Condition the outputs after `at` on that one, in place. It must have some variance left.

    Their means then refer to it by the key `inputs + at`, as if it were one more input.
    """
    row, residual = covariances[at], _residual(inputs + at, means[at])
    for later in range(at + 1, len(means)):
        if slope := row[later] / row[at]:
            means[later] = combination([(1, Affine(means[later], 0)), (slope, residual)]).terms
            covariances[later] = [own - slope * its for own, its in zip(covariances[later], row, strict=True)]
            exact_cost.pay_for_results(covariances[later])


@exact_cost.metered()
def conditional_of_joint(joint: Gaussian, given: int) -> Gaussian:
    """The first `given` outputs become inputs.

    One that has no variance left is fixed by the others, and the conditional is defined only at that value.
    """
    assert joint.covariances is not None
    inputs, means, support = len(joint.inputs), list(joint.means), list(joint.support)
    covariances = [list(row) for row in joint.covariances]
    for at in range(given):
        if _is_used_up(covariances[at][at], joint.covariances[at][at]):
            support.append(_residual(inputs + at, means[at]).terms)
        else:
            condition_later_outputs(at, inputs, means, covariances)
    names = [axis.name for axis in joint.inputs + joint.outputs]
    return Gaussian(
        names[: inputs + given],
        names[inputs + given :],
        means[given:],
        [row[given:] for row in covariances[given:]],
        list(row_reduced(support).rows.values()),
        joint.exact,
    )


def fixed_output(value: Gaussian) -> str | None:
    """The first output that the inputs and the earlier outputs fix, if there is one."""
    variances = [row[at] for at, row in enumerate(value.covariances or ())]
    for variance in variances:
        assert value.covariances
        if _is_used_up(value.covariances[0][0], variance):
            return value.outputs[0].name
        value = conditional_of_joint(value, 1)
    return None


def _residual(key: int, mean: Terms) -> Affine:
    """A variable less its mean."""
    return combination([(1, Affine({key: Fraction(1)}, 0)), (-1, Affine(mean, 0))])


def _is_used_up(left: Number, variance: Number) -> bool:
    """Whether conditioning has left none of a variance. In a sample's floats, it leaves rounding."""
    return bool(left <= COLLINEAR * variance) if isinstance(left, float) else not left
