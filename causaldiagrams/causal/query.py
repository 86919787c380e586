"""What `P(...)` and `E(...)` ask, apart from any model."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Variable(NamedTuple):
    """A variable, perhaps in another world: `Y[X = x, M = M[X = x0]]` sets an outcome or another variable."""

    name: str
    world: tuple[tuple[str, str | Variable], ...] = ()


class Item(NamedTuple):
    """One entry of a query. With no `outcomes` it is a wire; outcomes are spelt as the user typed them."""

    variable: Variable
    outcomes: tuple[str, ...] | None = None  # `X = a` and `X in {a, b}`
    negated: bool = False  # `X != a`
    intervened: bool = False  # inside `do(...)`


class Query(NamedTuple):
    """The wires among `conditions` are the inputs, and those among `targets` the outputs, in order."""

    targets: tuple[Item, ...]
    conditions: tuple[Item, ...] = ()
    mean: bool = False  # `E(...)`


def as_wires(names: Iterable[str], intervened: bool = False) -> tuple[Item, ...]:
    """An entry with no outcome for each of these variables."""
    return tuple(Item(Variable(name), intervened=intervened) for name in names)


def show_item(item: Item) -> str:
    """For a message: with names unquoted, and any world left out. `notation` has the form that parses."""
    text, outcomes = item.variable.name + "[...]" * bool(item.variable.world), item.outcomes
    if outcomes is not None and len(outcomes) == 1:
        text += f" {'!=' if item.negated else '='} {outcomes[0]}"
    elif outcomes is not None:
        text += f" {'not in' if item.negated else 'in'} {{{', '.join(outcomes)}}}"
    return f"do({text})" if item.intervened else text
