"""Instruments, and what is put at each locus."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import cast

from causaldiagrams.base.errors import placed
from causaldiagrams.elaborate.declared import Declared
from causaldiagrams.elaborate.modelling.numbers import is_nested, rectangle, weight
from causaldiagrams.elaborate.scope import require_distinct, require_variables
from causaldiagrams.instruments.instrument import OBSERVE, ArrayOfWeights, Choice, Do, Instrument, Then
from causaldiagrams.models.model import Model
from causaldiagrams.syntax import tree as s


def instrument(statement: s.InstrumentDeclaration) -> Instrument:
    require_distinct([branch.name for branch in statement.branches], "a branch")
    return Instrument(
        statement.name.text, {branch.name.text: _branch(branch) for branch in statement.branches}
    )


def choice_of(choice: s.Choice, instruments: Mapping[str, Declared[Instrument]]) -> Choice:
    if choice.how == "observe":
        return OBSERVE
    return Do(choice.name.text) if choice.how == "do" else instruments[choice.name.text].get()


def choices_in(
    model: Model, loci: Sequence[s.Locus], instruments: Mapping[str, Declared[Instrument]]
) -> dict[str, Choice]:
    """What is at each locus, once it is seen to fit there."""
    choices = {}
    for variable, (written,) in loci:
        choice = choice_of(written, instruments)
        if model.dag:
            require_variables(model.dag, [variable])
        if model.dag and variable.text in model.outcomes:
            labels = model.outcomes[variable.text]
            with placed(written.name.place):
                if isinstance(choice, Do):
                    choice = Do(labels[model.outcome(variable.text, written.name.text)])
                choice.at(model.dag, variable.text, labels)
        choices[variable.text] = choice
    return choices


def _branch(branch: s.Branch) -> ArrayOfWeights | Then:
    return Then(_weights(branch.weights), _weights(branch.then)) if branch.then else _weights(branch.weights)


def _weights(weights: s.Weights) -> ArrayOfWeights:
    """With no parameters, every weight is a fraction."""
    rows = [[cast(Fraction, weight(item)) for item in row.items] for row in rectangle(weights)]
    return rows if is_nested(weights) else rows[0]
