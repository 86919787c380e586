"""Models whose values are typed in the file, from nothing or as changes to another model."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from causaldiagrams.base.errors import NOWHERE, InputError, placed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram, Label, Local, Mechanism
from causaldiagrams.elaborate.modelling.entries import Defined, Entries
from causaldiagrams.elaborate.modelling.expression_reader import program
from causaldiagrams.elaborate.modelling.numbers import weight
from causaldiagrams.elaborate.modelling.outcomes import OutcomeIndex, labels_of
from causaldiagrams.elaborate.modelling.typed_tables import TableReader, TypedTable, linear_map
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.kinds import KindError, show_generator
from causaldiagrams.models.model import Category, Model, carried_over
from causaldiagrams.models.outcomes import UNLISTED
from causaldiagrams.models.parameters.ranges import NoRange
from causaldiagrams.models.programs.to_affine import to_affine
from causaldiagrams.models.programs.to_tables import to_tables
from causaldiagrams.numeric.scalars import Scalar
from causaldiagrams.numeric.weights import Weights
from causaldiagrams.syntax import tree as s


def typed_model(name: str, dag: Dag | None, category: str, entries: Entries) -> Model:
    if category == Category.GAUSS:
        return _changed_gauss(name, dag, GaussModel(name, None, {}), entries)
    reader = _FiniteReader(name, entries, {}, entries.parameters, category == Category.REL)
    with reader.placing():
        model = FiniteModel(name, dag, reader.labels, reader.values, Category(category), entries.parameters)
    return _with_range(model, reader.bounded, entries)


def changed_model(name: str, dag: Dag | None, base: Model, entries: Entries) -> Model:
    base = base.network
    if isinstance(base, GaussModel):
        return _changed_gauss(name, dag, base, entries)
    if not isinstance(base, FiniteModel):
        cause = "its DAG has hidden or selected variables" if base.dag else "it has no DAG"
        hint = "ask with `do(...)` instead" if base.dag else "fit it to a DAG, with `of`"
        raise InputError(f"the data do not fix the mechanisms of `{base.name}`, as {cause}", hint=hint)
    parameters = _parameters(base, entries)
    reader = _FiniteReader(name, entries, base.outcomes, parameters, base.category is Category.REL)
    _require_users_replaced(base, entries, reader.labels)
    with reader.placing():
        model = base.changed(name, dag, reader.values, reader.labels, parameters[len(base.parameters) :])
    return _with_range(model, _kept_bounds(base, dag) | reader.bounded, entries)


def _kept_bounds(base: FiniteModel | GaussModel, dag: Dag | None) -> dict[Label, Sequence[Scalar]]:
    bounded = {generator: base.bounded.get(generator, ()) for generator in base.values}
    return carried_over(bounded, base.dag, dag)


def _with_range(model: Model, bounded: Mapping[Label, Sequence[Scalar]], entries: Entries) -> Model:
    """The model, once its parameters are seen to have an open range."""
    if model.parameters:
        model.bounded = bounded
        try:
            model.range.require_open()
        except NoRange as error:
            places = (entries.defined[g].value.place for g in error.generators if g in entries.defined)
            raise error.at(next(places, NOWHERE)) from None
    return model


def _parameters(base: Model, entries: Entries) -> list[str]:
    return list(dict.fromkeys([*base.parameters, *entries.parameters]))


def _require_users_replaced(base: FiniteModel, entries: Entries, labels: Mapping[str, Sequence[str]]) -> None:
    """A value that is kept would be misread if the outcomes of one of its types changed."""
    altered = {wire for wire in entries.listed if labels[wire] != base.outcomes.get(wire, labels[wire])}
    replaced = {(generator.name, isinstance(generator, Mechanism)) for generator in entries.defined}
    for generator in base.values if altered else ():
        wires = [wire for wire in generator.dom + generator.cod if wire in altered]
        if (
            wires
            and not isinstance(generator, Local)
            and (generator.name, isinstance(generator, Mechanism)) not in replaced
        ):
            raise InputError(
                f"`{wires[0]}` has other outcomes in `{base.name}`, which {show_generator(generator)} uses",
                entries.listed[wires[0]].name.place,
                "give it a new value too",
            )


def _changed_gauss(name: str, dag: Dag | None, base: GaussModel, entries: Entries) -> Model:
    for listed in entries.listed.values():
        raise InputError("in Gauss every type is the real line, and lists no outcomes", listed.name.place)
    parameters = _parameters(base, entries)
    deviations: dict[Label, list[Scalar]] = {generator: [] for generator in entries.defined}
    values = {}
    for generator, defined in entries.defined.items():
        if isinstance(defined.value, s.Weights | s.Rows):
            values[generator] = linear_map(defined, defined.value, parameters)
        else:
            output, deviations[generator] = to_affine(
                program(defined, defined.value, parameters, in_gauss=True)
            )
            values[generator] = [output]
    try:
        model = base.changed(name, dag, values, parameters)
    except KindError as error:
        raise error.at(entries.defined[error.generator].value.place) from None
    return _with_range(model, {**_kept_bounds(base, dag), **deviations}, entries)


class _FiniteReader:
    """The outcomes and values that the entries give, on top of the `inherited` outcomes."""

    def __init__(
        self,
        model: str,
        entries: Entries,
        inherited: Mapping[str, tuple[str, ...]],
        parameters: Collection[str],
        in_rel: bool,
    ) -> None:
        self.model, self.entries, self.parameters, self.in_rel = model, entries, parameters, in_rel
        self.labels = {
            **inherited,
            **{wire: labels_of(listed.outcomes) for wire, listed in entries.listed.items()},
        }
        for generator in entries.defined:
            for wire in generator.dom + generator.cod:
                self.labels.setdefault(wire, UNLISTED)
        self.outcomes = OutcomeIndex(self.labels)
        self.values: dict[Label, Weights | Diagram] = {}
        self.bounded: dict[Label, Sequence[Scalar]] = {}
        self.tables: dict[Label, TypedTable] = {}
        for defined in entries.defined.values():
            with placed(defined.place):
                self._read(defined)

    @contextmanager
    def placing(self) -> Iterator[None]:
        """Places a fault of kind at the row that has it."""
        try:
            yield
        except KindError as error:
            table, defined = self.tables.get(error.generator), self.entries.defined.get(error.generator)
            if table and error.row is not None:
                error.at(table.places[table.sources[error.row]])
            raise error.at(defined.place) if defined else error from None

    def _read(self, defined: Defined) -> None:
        generator, value = defined.generator, defined.value
        if isinstance(value, s.Weights | s.Rows):
            reader = TableReader(defined, self.outcomes, self.parameters, self.in_rel)
            table = reader.by_label(value) if isinstance(value, s.Rows) else reader.by_position(value)
            self.tables[generator], self.values[generator] = table, table.weights
            self.bounded[generator] = table.weights.exact.ravel().tolist() if table.weights.parameters else ()
        elif generator.dom or generator.cod:
            read = program(defined, value, self.parameters)
            tables, self.bounded[generator] = to_tables(read, self.model, self.labels, self.in_rel)
            self.labels.update(tables.outcomes)
            self.values.update(tables.values)
        else:
            self.bounded[generator] = cells = [weight(value, self.parameters)]
            self.values[generator] = Weights.of(cells, 1, 1)
