"""Models whose values are typed in the file, from nothing or as changes to another model."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from causaldiagrams.base.errors import NOWHERE, InputError, Place, placed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram, Label, Local, Mechanism
from causaldiagrams.elaborate.modelling.entries import Defined, Entries
from causaldiagrams.elaborate.modelling.expression_reader import program
from causaldiagrams.elaborate.modelling.numbers import weight
from causaldiagrams.elaborate.modelling.open_types import (
    named_results,
    producers_first,
    refuse_misspelt_outcome,
)
from causaldiagrams.elaborate.modelling.outcomes import OutcomeIndex, labels_of
from causaldiagrams.elaborate.modelling.typed_tables import TableReader, TypedTable, linear_map
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.gauss.gauss_model import GaussModel
from causaldiagrams.models.kinds import KindError, show_generator
from causaldiagrams.models.model import Category, Model, carried_over
from causaldiagrams.models.outcomes import UNLISTED, as_quantity
from causaldiagrams.models.parameters.ranges import NoRange
from causaldiagrams.models.programs.expression import OutcomeName
from causaldiagrams.models.programs.to_affine import to_affine
from causaldiagrams.models.programs.to_tables import Tabulation
from causaldiagrams.models.programs.values import TypeRange, in_order
from causaldiagrams.numeric.scalars import Scalar
from causaldiagrams.numeric.weights import Weights
from causaldiagrams.syntax import tree as s


def typed_model(name: str, dag: Dag | None, category: str, entries: Entries) -> Model:
    if category == Category.GAUSS:
        return _changed_gauss(name, dag, GaussModel(name, None, {}), entries)
    reader = _FiniteReader(name, entries, {}, (), entries.parameters, category == Category.REL)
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
    kept = _kept_definitions(base, dag, entries)
    reader = _FiniteReader(name, entries, base.outcomes, kept, parameters, base.category is Category.REL)
    _require_users_replaced(base, reader)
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


def _kept_definitions(base: FiniteModel, dag: Dag | None, entries: Entries) -> list[Defined]:
    """The earlier entries that still give a mechanism of `dag` its value."""
    if not dag or not base.dag:
        return []
    latest: dict[str, Defined] = {}
    for each in entries.history():
        for generator, defined in each.defined.items():
            if isinstance(generator, Mechanism) and dag.parents.get(generator.name) == generator.dom:
                latest.setdefault(generator.name, defined)
    kept = [defined._replace(generator=dag.mechanism(name)) for name, defined in latest.items()]
    return [defined for defined in kept if defined.generator not in entries.defined]


def _require_users_replaced(base: FiniteModel, reader: _FiniteReader) -> None:
    """A value that is kept would be misread if the outcomes of one of its types changed."""
    altered = {wire: place for wire, place in reader.sources.items() if reader.has_changed(wire)}
    if not altered:
        return
    replaced = set(map(_identity, reader.values))
    for generator in base.values:
        wires = [wire for wire in generator.dom + generator.cod if wire in altered]
        if wires and not isinstance(generator, Local) and _identity(generator) not in replaced:
            wire, user = wires[0], show_generator(generator)
            message = f"`{wire}` has other outcomes in `{base.name}`, which {user} uses"
            known = TypeRange(wire, base.outcomes[wire])
            new = next((label for label in reader.labels[wire] if known.number(label) is None), None)
            if new is not None and wire in generator.dom:
                message += f", so it has no value for `{wire} = {new}`"
            raise InputError(message, altered[wire], "give it a new value too")


def _identity(generator: Label) -> tuple[str, bool]:
    """What stays the same when a change gives a mechanism other parents, or another DAG."""
    return generator.name, isinstance(generator, Mechanism)


def _changed_gauss(name: str, dag: Dag | None, base: GaussModel, entries: Entries) -> Model:
    if listed := next(iter(entries.listed.values()), None):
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


def _has_words(outcomes: Sequence[str]) -> bool:
    return None in map(as_quantity, outcomes)


class _FiniteReader:
    """The outcomes and values that the entries give, on top of the `inherited` outcomes.

    An open type keeps its inherited outcomes if its new mechanism stays among them. Otherwise it takes
    others, and the `kept` expressions that read it are worked out again.
    """

    def __init__(
        self,
        model: str,
        entries: Entries,
        inherited: Mapping[str, tuple[str, ...]],
        kept: Sequence[Defined],
        parameters: Collection[str],
        in_rel: bool,
    ) -> None:
        self.model, self.entries, self.parameters, self.in_rel = model, entries, parameters, in_rel
        self.inherited = inherited
        self.labels = dict(inherited)
        self.sources: dict[str, Place] = {}  # where each type gets its outcomes, unless it inherits them
        for wire, (name, outcomes) in entries.listed.items():
            self.labels[wire], self.sources[wire] = labels_of(outcomes), name.place
        definitions = [*entries.defined.values(), *kept]
        self.types = dict.fromkeys(w for each in definitions for w in each.generator.dom + each.generator.cod)
        self.open = self.types.keys() - {wire for each in entries.history() for wire in each.listed}
        if entries.changes_data:  # a new word is likelier to be misspelt than meant
            self.open -= {wire for wire in inherited.keys() & self.open if _has_words(inherited[wire])}
        for wire in self.types:
            self.labels.setdefault(wire, UNLISTED)
        self.outcomes = OutcomeIndex(self.labels)
        self.values: dict[Label, Weights | Diagram] = {}
        self.bounded: dict[Label, Sequence[Scalar]] = {}
        self.tables: dict[Label, TypedTable] = {}
        for defined in producers_first(definitions, self.open):
            wires = defined.generator.dom
            is_stale = any(wire not in entries.listed and self.has_changed(wire) for wire in wires)
            is_new = defined.generator in entries.defined
            if is_new or (is_stale and not isinstance(defined.value, s.Weights)):
                self.open.difference_update(wires)
                with placed(defined.place):
                    self._read(defined)
                self.open.difference_update(defined.generator.cod)

    def has_changed(self, wire: str) -> bool:
        return wire in self.sources and self.labels[wire] != self.inherited.get(wire, self.labels[wire])

    @contextmanager
    def placing(self) -> Iterator[None]:
        """Give a `KindError` the place of the row at fault, or else that of the entry."""
        try:
            yield
        except KindError as error:
            table, defined = self.tables.get(error.generator), self.entries.defined.get(error.generator)
            if table and error.row is not None:
                error.at(table.places[table.sources[error.row]])
            if defined:
                error.at(defined.place)
            raise

    def _read(self, defined: Defined) -> None:
        generator, value = defined.generator, defined.value
        is_open = len(generator.cod) == 1 and generator.cod[0] in self.open
        if isinstance(value, s.Weights | s.Rows):
            if is_open and isinstance(value, s.Rows) and (names := named_results(value)):
                self._infer(defined, list(names), names)
            reader = TableReader(defined, self.outcomes, self.parameters, self.in_rel)
            table = reader.by_label(value) if isinstance(value, s.Rows) else reader.by_position(value)
            self.tables[generator], self.values[generator] = table, table.weights
            self.bounded[generator] = table.weights.exact.ravel().tolist() if table.weights.parameters else ()
        elif generator.dom or generator.cod:
            read = program(defined, value, self.parameters)
            known = {wire: self.labels[wire] for wire in generator.dom + (() if is_open else generator.cod)}
            tabulation = Tabulation(read, self.model, known, self.labels, self.in_rel)
            if is_open:
                self._infer(defined, tabulation.possible_outcomes(), tabulation.words)
            tables = tabulation.finish(self.labels[generator.cod[0]])
            self.bounded[generator] = tabulation.chances
            self.labels.update(tables.outcomes)
            self.values.update(tables.values)
        else:
            self.bounded[generator] = cells = [weight(value, self.parameters)]
            self.values[generator] = Weights.of(cells, 1, 1)

    def _infer(self, defined: Defined, labels: Sequence[str], words: Mapping[str, OutcomeName]) -> None:
        (wire,) = defined.generator.cod
        if wire in self.inherited and None not in map(TypeRange(wire, self.inherited[wire]).number, labels):
            return  # it stays among its inherited outcomes
        known = [*self.parameters, *self.entries.lets.definitions, *self.inherited.get(wire, ())]
        refuse_misspelt_outcome(defined, labels, words, self.types, known)
        self.labels[wire], self.sources[wire] = in_order(labels), defined.place
