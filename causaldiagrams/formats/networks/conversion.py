"""Converting a file's network, whose numbers are text, to a finite model, and back."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.marks import marked_dag, marks_of
from causaldiagrams.diagram import Label
from causaldiagrams.formats.networks.file_network import FileNetwork, FileNode, NetworkDraft
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.kinds import KindError
from causaldiagrams.models.model import Category, Model
from causaldiagrams.numeric.scalars import Scalar, show
from causaldiagrams.numeric.weights import Weights

_NUMBER = re.compile(r"(?:[0-9]{1,99}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE](?:-0*[0-9]{1,4}|\+?0*[0-9]{1,2}))?")
_NEARLY_ONE = 0.0009  # well inside what is rescaled on reading
_EXACT, _DOUBLE = Context(prec=MAX_PREC), Context(prec=17)


def model_of(draft: NetworkDraft, name: str) -> FiniteModel:
    dag = _dag_of(draft, name)
    nodes = draft.nodes.values()
    tables = Weights.each_from_digits(_well_spelt(draft), [len(node.outcomes) for node in nodes])
    if draft.proportional:
        tables = [_in_proportion(draft, *each) for each in zip(draft.nodes, tables, strict=True)]
    values: dict[Label, Weights] = dict(zip(map(dag.mechanism, draft.nodes), tables, strict=True))
    try:
        return FiniteModel(
            name, dag, {variable: node.outcomes for variable, node in draft.nodes.items()}, values
        )
    except KindError as error:
        raise error.at(draft.locate(draft.position(error.generator.name, error.row or 0))) from None


def decimal_network(model: Model, dag: Dag) -> FileNetwork:
    """The model in decimals, from which every reader here gets the same exact numbers."""
    if model.category == Category.REL:
        raise InputError(f"`{model.name}` is a model in Rel, and a network file holds probabilities")
    return _network(model, dag, _decimal_row)


def exact_network(model: Model, dag: Dag) -> FileNetwork:
    """The model with its numbers as `.ctheory` spells them."""
    return _network(model, dag, _exact_row)


def _dag_of(draft: NetworkDraft, name: str) -> Dag:
    if not draft.nodes:
        what = "only utility nodes" if draft.utilities else "no variables"
        raise InputError(f"this file declares {what}", draft.locate(0))
    for variable, position in draft.declared_at.items():
        if variable not in draft.defined_at:
            raise draft.error(f"`{variable}` has no table", position)
    parents = {variable: node.parents for variable, node in draft.nodes.items()}
    marks = {variable: node.marks for variable, node in draft.nodes.items()}
    with draft.placing_cycle(parents, lambda _, child: draft.position(child, 0)):
        return marked_dag(name, parents, marks)


def _well_spelt(draft: NetworkDraft) -> list[Sequence[str]]:
    """Each table's numbers, without signs. A network repeats the same few, so each is looked at once."""
    distinct = set[str]().union(*[node.numbers for node in draft.nodes.values()])
    odd = {text for text in distinct if not _NUMBER.fullmatch(text) or len(text) > limits.DIGITS}
    return [
        [_unsigned(draft, variable, cell) for cell in range(len(node.numbers))]
        if odd and not odd.isdisjoint(node.numbers)
        else node.numbers
        for variable, node in draft.nodes.items()
    ]


def _in_proportion(draft: NetworkDraft, variable: str, weights: Weights) -> Weights:
    if weights.unevenness <= _NEARLY_ONE:
        return weights
    empty = ~weights.floats.any(axis=1)
    if empty.any():
        row = int(empty.argmax())
        raise draft.error(
            f"{draft.row_name(variable, draft.nodes[variable].parents, row)} is all zeros",
            draft.position(variable, row),
        )
    return weights.rescaled()


def _unsigned(draft: NetworkDraft, variable: str, cell: int) -> str:
    node = draft.nodes[variable]
    text, row = node.numbers[cell], cell // len(node.outcomes)
    digits = text[1:] if text[0] in "+-" else text
    draft.require(len(digits), limits.DIGITS, "digits in one number", draft.position(variable, row))
    if not _NUMBER.fullmatch(digits) or (text[0] == "-" and Decimal(digits)):
        message = f"`{text[:40]}`, in {draft.row_name(variable, node.parents, row)}, is not a probability"
        raise draft.error(message, draft.position(variable, row))
    return digits


def _network(model: Model, dag: Dag, spell: Callable[[Sequence[Scalar]], list[str]]) -> FileNetwork:
    model = model.network
    if not isinstance(model, FiniteModel):
        raise InputError(f"`{model.name}` has no finite table for each mechanism, so it cannot be converted")
    nodes, marks = {}, marks_of(dag)
    for variable, parents in dag.parents.items():
        weights = model.weights(dag.mechanism(variable))
        if weights.undefined is not None and weights.undefined.any():
            hint = "`smoothing` gives a value to rows that the data never saw"
            raise InputError(
                f"the table of `{variable}` has an undefined row, which no file can hold", hint=hint
            )
        numbers = _typed_numbers(weights) or [number for row in weights.exact for number in spell(row)]
        nodes[variable] = FileNode(tuple(model.outcomes[variable]), marks[variable], parents, numbers)
    return FileNetwork(model.name, nodes)


def _typed_numbers(weights: Weights) -> Sequence[str] | None:
    """The digits that a file gave, unless they are weights that only Hugin would divide by their sum."""
    if weights.digits is None:
        return None
    sums = np.array(weights.digits, float).reshape(weights.shape).sum(axis=1)
    return weights.digits if (abs(sums - 1) <= _NEARLY_ONE).all() else None


def _exact_row(row: Sequence[Scalar]) -> list[str]:
    return [
        _decimal(cell) if isinstance(cell, Fraction) and _terminates(cell.denominator) else show(cell)
        for cell in row
    ]


def _decimal_row(row: Sequence[Scalar]) -> list[str]:
    """Decimals in exactly the row's proportions, whose sum is 1 to within a double's precision.

    1/3 and 2/3 become 0.33333333333333333 and twice that. Reading rescales the row, to thirds again.
    """
    cells = [cell for cell in row if isinstance(cell, Fraction)]
    if len(cells) < len(row):
        raise InputError(
            "a network file cannot hold a parameter", hint="convert to `.ctheory`, or give it a value"
        )
    common = math.lcm(*(cell.denominator for cell in cells))
    if _terminates(common):
        return list(map(_decimal, cells))
    unit = Fraction(_DOUBLE.divide(1, common))
    return [_decimal(cell * common * unit) for cell in cells]


def _terminates(denominator: int) -> bool:
    """Whether fractions with this denominator have a last decimal place."""
    return pow(10, denominator.bit_length(), denominator) == 0


def _decimal(number: Fraction) -> str:
    places = number.denominator.bit_length()
    scaled = Decimal(number.numerator * 10**places // number.denominator)
    text = f"{_EXACT.normalize(_EXACT.scaleb(scaled, -places)):f}"
    limits.require(len(text), limits.DIGITS, "digits in one number")
    return text
