"""A `let` with parameters. Its body is kept as syntax, and read afresh at each use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import counted
from causaldiagrams.syntax import tree as s

if TYPE_CHECKING:
    from causaldiagrams.elaborate.scope import Scope


class Definition(NamedTuple):
    """`scope` is that of the `let`, so the body means the same wherever it is used."""

    parameters: tuple[str, ...]
    body: s.Term
    scope: Scope

    @property
    def listed_parameters(self) -> str:
        return f"({', '.join(map(quote, self.parameters))})"

    def misused(self, name: s.Name, given: int) -> InputError:
        message = (
            f"`{name.text}` takes {counted(len(self.parameters), 'term')}, but is given {given or 'none'}"
        )
        return InputError(message, name.place, f"write `{quote(name.text)}{self.listed_parameters}`")


def subterms(term: s.Term) -> Iterator[s.Term]:
    """The term and all those within it. The names of wires and of types are no terms."""
    pending: list[s.Term | s.Call] = [term]
    while pending:
        node = pending.pop()
        match node:
            case s.Call(callee, arguments):
                pending += [*(each for each in arguments if isinstance(each, s.Call)), callee]
                continue
            case s.NamedWires():
                pending += reversed([wire for wire in _wires_in(node) if isinstance(wire, s.Call)])
            case s.Composition(parts) | s.Tensor(parts) | s.Operation(_, parts):
                pending += reversed(parts)
            case s.Application(name, parts):
                pending += [*reversed(parts), name]
            case s.InModel(inner):
                pending.append(inner)
        yield node


def type_names(term: s.Term) -> Iterator[s.Name]:
    """The types that a term names."""
    for node in subterms(term):
        if isinstance(node, s.Structural):
            yield from (name for names in node.types for name in names)
        elif isinstance(node, s.NamedWires):
            yield from (name for _, names in node.inputs for name in names)


def _wires_in(term: s.NamedWires) -> list[s.Name | s.Call]:
    return [*(wire for line in term.lines for wire in line.values), *term.returned, *term.given]
