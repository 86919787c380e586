"""The `let`s of a model, which are unfolded into the syntax of each entry that uses them.

Each use is a copy, so it draws afresh. An argument is not copied: wherever its parameter stands, there is
one and the same `SHARED` operation, which is worked out, and drawn, once.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TypeAlias, TypeVar, cast

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.wording import counted
from causaldiagrams.elaborate.scope import require_distinct
from causaldiagrams.syntax import tree as s

Written = TypeVar("Written", bound=s.Weights | s.Expression)

_Part: TypeAlias = s.Term | s.Rows | s.OutcomeSet | s.Names
SHARED = "shared"
FUNCTIONS = ("min", "max", "abs")
DRAWS = ("flip", "normal", "uniform", "choose")
_BUILT_IN = (*FUNCTIONS, *DRAWS, "cut", "log")


def unknown_function(name: s.Name, defined: Collection[str] = ()) -> InputError:
    hint = did_you_mean(name.text, [*defined, *_BUILT_IN])
    return InputError(
        f"`{name.text}` is neither a built-in function nor a `let` of this model", name.place, hint
    )


def parts_of(value: s.Term | s.Rows) -> Iterator[_Part]:
    """Every piece of an entry's value. One that is shared is given once."""
    parts: list[_Part] = [value]
    seen = set()
    for part in parts:
        if id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, s.Rows):
            parts += [row.result for row in part.rows]
        elif isinstance(part, s.Weights):
            parts += part.items
        elif isinstance(part, s.Operation):
            parts += part.operands
        elif isinstance(part, s.Application):
            parts += part.arguments


class Lets:
    """A model's `let`s, after those of the `earlier` model that it changes. Each may use those before it."""

    def __init__(self, written: Sequence[s.ModelLet], earlier: Lets | None) -> None:
        self.definitions: dict[str, s.ModelLet] = dict(earlier.definitions) if earlier else {}
        self._parts = 0
        names = {each.name.text for each in written}
        for definition in written:
            self._check(definition, names)
            self.definitions[definition.name.text] = definition

    def require_unused(self, names: Collection[str], role: str) -> None:
        """Refuse a `let` that has one of these names, since it would silently hide it."""
        for name, parameters, _ in self.definitions.values():
            if name.text in names and not parameters:
                raise InputError(f"`{name.text}` is both a `let` and {role}", name.place, "rename the `let`")

    def unfolded(self, entry: s.Definition) -> s.Definition:
        if not self.definitions:
            return entry
        if not isinstance(entry.value, s.Rows):
            return entry._replace(value=self._unfolded(entry.value))
        return entry._replace(value=entry.value._replace(rows=[*map(self._unfolded_row, entry.value.rows)]))

    def _unfolded_row(self, row: s.Row) -> s.Row:
        """Only weights are unfolded. Elsewhere the name of a `let` would pass for an outcome."""
        if isinstance(row.result, s.Weights):
            return row._replace(result=self._unfolded(row.result))
        members = row.result.members if isinstance(row.result, s.OutcomeSet) else [row.result]
        for name in (name for member in members for name in member):
            if (definition := self.definitions.get(name.text)) and not definition.parameters:
                hint = "to use the `let`, write `if ... then ... else ...` in place of the table"
                raise InputError(f"a row gives an outcome, but `{name.text}` is a `let`", name.place, hint)
        return row

    def _unfolded(self, value: Written) -> Written:
        """Weights stay weights, and an expression stays one."""
        return cast(Written, trampoline(self._unfold(value, None)))

    def _check(self, definition: s.ModelLet, written: Collection[str]) -> None:
        name, parameters, body = definition
        if earlier := self.definitions.get(name.text):
            message = f"`{name.text}` is already defined, on line {earlier.name.place.line}"
            raise InputError(message, name.place)
        if name.text in ("true", "false") or (parameters and name.text in _BUILT_IN):
            raise InputError(f"`{name.text}` is built in", name.place, "choose another name")
        require_distinct(parameters, "a parameter")
        own = {parameter.text for parameter in parameters}
        for part in parts_of(body):
            used = part.name if isinstance(part, s.Application) else part
            if not isinstance(used, s.Name) or used.text in own or used.text in self.definitions:
                continue
            if used.text in written:
                raise InputError(f"a `let` can use only earlier ones, and `{used.text}` is not", used.place)
            if used is not part and used.text not in FUNCTIONS:
                raise unknown_function(used, self.definitions)

    def _unfold(self, term: s.Term, arguments: Mapping[str, s.Term] | None) -> Recursive[s.Term]:
        """`arguments` is None outside every `let`."""
        if arguments is not None:
            self._parts += 1
            if self._parts > limits.PROGRAM_PARTS:
                limits.require(self._parts, limits.PROGRAM_PARTS, "or more parts once each `let` is unfolded")
        if isinstance(term, s.Name):
            if arguments and term.text in arguments:
                return arguments[term.text]
            definition = self.definitions.get(term.text)
            if definition and not definition.parameters:
                return (yield from self._use(term, []))
        elif isinstance(term, s.Weights):
            return term._replace(items=(yield from self._each(term.items, arguments)))
        elif isinstance(term, s.Operation):
            return term._replace(operands=(yield from self._each(term.operands, arguments)))
        elif isinstance(term, s.Application):
            given = yield from self._each(term.arguments, arguments)
            if term.name.text in FUNCTIONS:
                return term._replace(arguments=given)
            return (yield from self._use(term.name, given))
        return term

    def _each(
        self, terms: Sequence[s.Term], arguments: Mapping[str, s.Term] | None
    ) -> Recursive[list[s.Term]]:
        unfolded = []
        for term in terms:
            unfolded.append((yield self._unfold(term, arguments)))
        return unfolded

    def _use(self, name: s.Name, given: Sequence[s.Term]) -> Recursive[s.Term]:
        if name.text not in self.definitions:
            raise unknown_function(name, self.definitions)
        _, parameters, body = self.definitions[name.text]
        if len(given) != len(parameters):
            wanted = counted(len(parameters), "argument")
            raise InputError(f"`{name.text}` takes {wanted}, but is given {len(given)}", name.place)
        arguments = {parameter.text: _shared(term) for parameter, term in zip(parameters, given, strict=True)}
        unfolded: s.Term = yield self._unfold(body, arguments)
        return unfolded


def _shared(term: s.Term) -> s.Term:
    is_shared = isinstance(term, s.Operation) and term.operator == SHARED
    if is_shared or isinstance(term, s.Name | s.Number):
        return term
    return s.Operation(SHARED, [term], term.place)
