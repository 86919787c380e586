"""Reads the maps of a morphism."""

from __future__ import annotations

from collections.abc import Sequence

from causaldiagrams.base.errors import InputError
from causaldiagrams.elaborate.modelling.outcomes import OutcomeIndex
from causaldiagrams.elaborate.modelling.typed_tables import column_of, first_matches
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import Category, Model
from causaldiagrams.models.morphism import Morphism
from causaldiagrams.syntax import tree as s


def morphism(
    statement: s.MorphismDeclaration, source: Model, target: Model, mapped: Sequence[tuple[s.Name, s.Rows]]
) -> Morphism:
    ends = _finite(source, statement.source), _finite(target, statement.target)
    maps = {}
    for wire, table in mapped:
        for model in ends:
            if wire.text not in model.outcomes:
                raise InputError(f"`{model.name}` gives no outcomes to `{wire.text}`", wire.place)
        maps[wire.text] = _images(
            wire.text, table, OutcomeIndex(source.outcomes), OutcomeIndex(target.outcomes)
        )
    return Morphism(statement.name.text, *ends, maps)


def _finite(model: Model, name: s.Name) -> FiniteModel:
    if isinstance(network := model.network, FiniteModel):
        return network
    lacks = "is in Gauss, and a morphism maps lists of outcomes"
    if model.category is not Category.GAUSS:
        lacks = "has no mechanisms, for its data do not fix them"
    raise InputError(f"`{name.text}` {lacks}", name.place)


def _images(wire: str, table: s.Rows, source: OutcomeIndex, target: OutcomeIndex) -> list[int]:
    images = []
    for row in table.rows:
        if isinstance(row.result, s.Weights | s.OutcomeSet):
            raise InputError("a morphism sends each outcome to one outcome", row.result.place)
        images.append(column_of(row.result, (wire,), target, table.place))
    return [images[row] for row in first_matches(table, (wire,), source, wire)]
