"""The names that a term uses, found in its syntax, for a `let` whose body is read only at each use."""

from __future__ import annotations

from collections.abc import Iterator

from causaldiagrams.syntax import tree as s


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
