"""How a part of a term was written, kept only so that pictures and messages can show it that way."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.diagram.conditionals import Conditional
from causaldiagrams.diagram.diagram import Composite, Diagram
from causaldiagrams.diagram.labels import Kind, Label


class Named(NamedTuple):
    """A use of a name, or of `;` or `*`, with the terms that it is given."""

    name: str
    arguments: tuple[Named, ...] = ()


class Bracketed(NamedTuple):
    """`[R || T]` of a DAG, or its comb."""

    dag: str
    is_comb: bool = False


class Queried(NamedTuple):
    """`P(R | do(T))` of a DAG. With no conditions but `do`, its diagram is only mechanisms."""

    dag: str
    text: str


Shorthand: TypeAlias = Named | Bracketed | Queried


class Folded(Label):
    """The one box that stands in a picture for a part with this many `boxes`."""

    __slots__ = ()
    meaning: tuple[Shorthand, int]

    def __new__(cls, shorthand: Shorthand, part: Diagram, kind: Kind) -> Self:
        return cls._make(("folded", part.dom, part.cod, kind, "folded", (shorthand, part.size[0])))

    @property
    def shorthand(self) -> Shorthand:
        return self.meaning[0]

    @property
    def boxes(self) -> int:
        return self.meaning[1]


def written_as(diagram: Diagram, shorthand: Shorthand | None) -> Diagram:
    """The same diagram, with a note of how it was written. With None, it is no longer folded as a whole."""
    noted = object.__new__(type(diagram))
    vars(noted).update(vars(diagram), _shorthand=shorthand)
    return noted


def made_as(diagram: Diagram, composite: Composite) -> Diagram:
    """Note the parts of a diagram that was made box by box. Both list the same boxes in the same order."""
    vars(diagram)["_parts"] = composite
    return diagram


def shorthand_of(diagram: Diagram) -> Shorthand | None:
    return vars(diagram).get("_shorthand")


def has_query(diagram: Diagram) -> bool:
    """Whether it was written with a query, or with any other conditional."""
    found: list[Shorthand] = []
    with_parts(diagram, lambda shorthand, _: found.append(shorthand))
    return any(isinstance(each, Queried | Conditional) for each in (*found, *diagram.boxes))


def with_parts(diagram: Diagram, replace: Callable[[Shorthand, Diagram], Diagram | None]) -> Diagram:
    """The diagram with each outermost part for which `replace` gives one replaced."""
    done: dict[int, Diagram] = {}

    def visit(part: Diagram) -> Recursive[Diagram]:
        shorthand, whole = shorthand_of(part), vars(part).get("_parts", part)
        result = replace(shorthand, part) if shorthand else None
        if result is None and isinstance(whole, Composite):
            calls = []
            for inner, inputs, first in whole._calls:
                if isinstance(inner, Diagram):
                    inner = done[id(inner)] if id(inner) in done else (yield visit(inner))
                calls.append((inner, inputs, first))
            result = Composite(part.dom, part.cod, calls, whole._sources, whole._results, whole._wire_count)
        done[id(part)] = part if result is None else result
        return done[id(part)]

    return trampoline(visit(diagram))
