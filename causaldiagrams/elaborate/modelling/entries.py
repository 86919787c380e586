"""The entries of a model, with every name looked up and no number read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.names import quote
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Generator, Label, Mechanism, Type
from causaldiagrams.diagram.printing import show_mechanism
from causaldiagrams.elaborate.modelling.lets import Lets
from causaldiagrams.elaborate.scope import Scope, require_distinct, require_variables
from causaldiagrams.syntax import tree as s


class Defined(NamedTuple):
    """A generator and its value. `ports` gives, for each input as written, its port."""

    generator: Label
    ports: Sequence[int]
    value: s.Weights | s.Rows | s.Expression
    place: Place

    @property
    def inputs(self) -> Type:
        return tuple(self.generator.dom[port] for port in self.ports)

    @property
    def title(self) -> str:
        name = self.generator.name
        return show_mechanism(name, self.inputs) if isinstance(self.generator, Mechanism) else quote(name)


class Listed(NamedTuple):
    name: s.Name
    outcomes: s.Names | s.Number


class Entries:
    """What the braces of a model say. Unqualified mechanisms belong to `dag`, if there is one.

    Each `let` is already unfolded. `earlier` has the entries of the typed model that these change, if any.
    """

    def __init__(
        self, entries: Sequence[s.Entry], scope: Scope, dag: Dag | None, lets: Lets, earlier: Entries | None
    ) -> None:
        self.lets, self.earlier = lets, earlier
        # Whether the first model that these change was not typed, but came from data or another file.
        self.changes_data: bool = bool(earlier and earlier.changes_data)
        self.listed: dict[str, Listed] = {}
        self.parameters: dict[str, s.Name] = {}
        self.defined: dict[Label, Defined] = {}
        self.dags: dict[str, Dag] = {}  # those with a mechanism here
        for entry in entries:
            if isinstance(entry, s.Outcomes):
                for name in entry.types:
                    self._list(single_type(name, scope), Listed(name, entry.outcomes))
            elif isinstance(entry, s.Parameters):
                self._add_parameters(entry.names)
            elif isinstance(entry, s.ModelLet):
                continue
            elif isinstance(entry.target, s.Name):
                generator = _generator(entry.target, scope, dag)
                self._define(Defined(generator, range(len(generator.dom)), entry.value, entry.target.place))
            else:
                self._define_mechanism(entry.target, entry.value, scope, dag)
        if lets.definitions:
            for each in self.history():
                each._require_not_hidden_by(lets)

    def _require_not_hidden_by(self, lets: Lets) -> None:
        lets.require_unused(self.parameters, "a parameter")
        lets.require_unused({wire for box in self.defined for wire in box.dom}, "an input")
        for wire, (_, outcomes) in self.listed.items():
            if not isinstance(outcomes, s.Number):
                lets.require_unused({name.text for name in outcomes}, f"an outcome of `{wire}`")

    def history(self) -> Iterator[Entries]:
        """These entries, and then those of each model that they change."""
        entries: Entries | None = self
        while entries:
            yield entries
            entries = entries.earlier

    def missing(self, dag: Dag) -> list[str]:
        """The variables of `dag` whose mechanisms have no value."""
        return [variable for variable in dag.variables if dag.mechanism(variable) not in self.defined]

    def _list(self, wire_type: str, listed: Listed) -> None:
        if earlier := self.listed.get(wire_type):
            message = f"the outcomes of `{wire_type}` are already listed, on line {earlier.name.place.line}"
            raise InputError(message, listed.name.place)
        self.listed[wire_type] = listed

    def _add_parameters(self, names: s.Names) -> None:
        for name in names:
            if name.text in self.parameters:
                raise InputError(f"`{name.text}` is already a parameter", name.place)
            self.parameters[name.text] = name

    def _define(self, defined: Defined) -> None:
        if earlier := self.defined.get(defined.generator):
            message = f"`{defined.title}` already has a value, on line {earlier.place.line}"
            raise InputError(message, defined.place)
        self.defined[defined.generator] = defined

    def _define_mechanism(
        self, target: s.Bracket, value: s.Weights | s.Rows | s.Expression, scope: Scope, dag: Dag | None
    ) -> None:
        dag = scope.dag_with([*target.targets, *target.given], scope.dag(target.dag) if target.dag else dag)
        variable, written = family(target, dag)
        parents = dag.parents[variable]
        if set(written) != set(parents):
            has = f"has the parents {', '.join(parents)}" if parents else "has no parents"
            stranger = next((name for name in target.given if name.text not in parents), target)
            raise InputError(
                f"`{variable}` {has} in `{dag.name}`, and a mechanism lists exactly those",
                stranger.place,
                f"write `{show_mechanism(variable, parents)} = ...`",
            )
        port_of = {parent: port for port, parent in enumerate(parents)}
        self.dags[dag.name] = dag
        self._define(
            Defined(dag.mechanism(variable), [port_of[name] for name in written], value, target.place)
        )


def family(target: s.Bracket, dag: Dag) -> tuple[str, list[str]]:
    """The variable of a mechanism and its inputs as written, all variables of `dag`."""
    require_variables(dag, [*target.targets, *target.given])
    require_distinct(target.given, "an input")
    return target.targets[0].text, [name.text for name in target.given]


def single_type(name: s.Name, scope: Scope) -> str:
    wires = scope.types[name]
    if len(wires) != 1:
        message = f"`{name.text}` stands for {len(wires)} wires, and outcomes belong to one"
        raise InputError(message, name.place, "give each of its types an entry")
    return wires[0]


def _generator(name: s.Name, scope: Scope, dag: Dag | None) -> Label:
    if name.text not in scope.terms.meanings:
        error = scope.terms.unknown(name, "generator")
        if dag and name.text in dag.parents:
            mechanism = show_mechanism(name.text, dag.parents[name.text])
            error.hint = f"`{name.text}` is a variable; its mechanism is `{mechanism}`"
        elif name.text in scope.types.meanings:
            error.hint = f"`{name.text}` is a type; list its outcomes as `{quote(name.text)} : {{a, b}}`"
        raise error
    meaning = scope.terms[name]
    if not isinstance(meaning, Generator):
        message = f"`{name.text}` is an abbreviation, so it takes no value of its own"
        raise InputError(message, name.place, "give values to the generators in it")
    return meaning
