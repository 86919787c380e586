"""The syntax of models, instruments and morphisms."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.errors import Place
from causaldiagrams.syntax.tree.term_nodes import Bracket, Expression, Locus, Name, Names, Number, Weights


class Outcomes(NamedTuple):
    types: Names
    outcomes: Names | Number  # listed, or how many


class Parameters(NamedTuple):
    names: Names


class OutcomeSet(NamedTuple):
    members: Sequence[Names]  # each has an outcome per output wire
    place: Place


class Row(NamedTuple):
    """An unquoted `_` among the patterns matches anything."""

    patterns: Names
    result: Weights | OutcomeSet | Names


class Rows(NamedTuple):
    rows: Sequence[Row]
    place: Place


class Definition(NamedTuple):
    target: Name | Bracket  # a generator, or one mechanism
    value: Weights | Rows | Expression


class ModelLet(NamedTuple):
    name: Name
    parameters: Names
    body: Expression


Entry: TypeAlias = Outcomes | Parameters | Definition | ModelLet


class ModelDeclaration(NamedTuple):
    name: Name
    dag: Name | None
    category: Name | None
    entries: Sequence[Entry]


class ChangedModel(NamedTuple):
    name: Name
    base: Name
    entries: Sequence[Entry]


class DataModel(NamedTuple):
    name: Name
    dag: Name | None
    path: Name
    entries: Sequence[Entry]
    weight: Name | None = None
    smoothing: Expression | None = None
    drop_missing: bool = False
    fitted: Name | None = None
    probing: Sequence[Locus] | None = None
    where: Expression | None = None
    category: Name | None = None


class Branch(NamedTuple):
    name: Name
    weights: Weights
    then: Weights | None


class InstrumentDeclaration(NamedTuple):
    name: Name
    branches: Sequence[Branch]


class MorphismDeclaration(NamedTuple):
    name: Name
    source: Name
    target: Name
    maps: Sequence[tuple[Names, Rows]]


ModelStatement: TypeAlias = (
    ModelDeclaration | ChangedModel | DataModel | InstrumentDeclaration | MorphismDeclaration
)
