"""What `P(...)` and `E(...)` ask, apart from any model, and the checks that every query must pass."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.numerals import ORDERS, as_number


class Variable(NamedTuple):
    """A variable, perhaps in another world: `Y[X = x, M = M[X = x0]]` sets an outcome or another variable."""

    name: str
    world: tuple[tuple[str, str | Variable], ...] = ()


class Bound(NamedTuple):
    """What `X < 5` says of `X`."""

    sign: str  # < <= > >=
    limit: str


class Item(NamedTuple):
    """One entry of a query. With no `outcomes` it is a wire; outcomes are spelt as the user typed them."""

    variable: Variable
    outcomes: tuple[str, ...] | None = None  # `X = a` and `X in {a, b}`
    negated: bool = False  # `X != a`
    intervened: bool = False  # inside `do(...)`
    bound: Bound | None = None  # such an event lists no `outcomes`: only a model knows them


class Query(NamedTuple):
    """The wires among `conditions` are the inputs, and those among `targets` the outputs, in order."""

    targets: tuple[Item, ...]
    conditions: tuple[Item, ...] = ()
    mean: bool = False  # `E(...)`

    @property
    def entries(self) -> tuple[Item, ...]:
        return self.targets + self.conditions


def as_wires(names: Iterable[str], intervened: bool = False) -> tuple[Item, ...]:
    """An entry with no outcome for each of these variables."""
    return tuple(Item(Variable(name), intervened=intervened) for name in names)


def is_counterfactual(query: Query) -> bool:
    return any(item.variable.world for item in query.entries)


def require_valid_interventions(
    query: Query, event: Callable[[Item], Sequence[object]] = lambda item: item.outcomes or ()
) -> None:
    """Each `do` is a condition, and gives its variable one outcome or one wire.

    `event` gives the outcomes that an entry allows. A model's own knows when two spellings are one outcome.
    """
    for item in query.targets:
        if item.intervened:
            raise InputError(f"`do({item.variable.name})` belongs after the `|`")
    settings: dict[str, Sequence[object] | None] = {}
    for item in query.conditions:
        if not item.intervened:
            continue
        name, world = item.variable
        if world:
            raise InputError(f"`do` sets `{name}` itself, not `{name}[...]`")
        setting = None if item.outcomes is None else event(item)
        if setting is not None and (item.negated or item.bound or len(setting) != 1):
            raise InputError(f"`do` sets `{name}` to one outcome", hint=f"write `do({name})` to try each")
        if name in settings and (setting is None or settings[name] != setting):
            raise InputError(f"`do` sets `{name}` twice")
        settings[name] = setting


def require_one_mean(variables: int) -> None:
    if variables > 1:
        raise InputError("`E` takes the mean of one variable", hint="ask for each mean on its own")


def show_item(item: Item) -> str:
    """For a message: with names unquoted, and any world left out. `notation` has the form that parses."""
    text, outcomes = item.variable.name + ("[...]" if item.variable.world else ""), item.outcomes
    if item.bound:
        text += f" {item.bound.sign} {item.bound.limit}"
    elif outcomes is not None and len(outcomes) == 1:
        text += f" {'!=' if item.negated else '='} {outcomes[0]}"
    elif outcomes is not None:
        text += f" {'not in' if item.negated else 'in'} {{{', '.join(outcomes)}}}"
    return f"do({text})" if item.intervened else text


def names(items: Iterable[Item]) -> frozenset[str]:
    return frozenset(item.variable.name for item in items)


def wire_names(items: Iterable[Item]) -> list[str]:
    """The variables of those that name no outcome, in order."""
    return [item.variable.name for item in items if item.outcomes is None]


def is_point(item: Item) -> bool:
    """Whether the entry is `X = a`, with one outcome."""
    return item.outcomes is not None and len(item.outcomes) == 1 and not item.negated


def compared_number(item: Item, text: str) -> Fraction:
    """A bound's limit, or an outcome that is compared with it, as a number."""
    if (number := as_number(text)) is None:
        raise InputError(f"`{item.variable.name}` is compared with a number, but `{text}` is not one")
    return number


def limit_of(item: Item) -> Fraction:
    """The 5 of `X < 5`."""
    assert item.bound
    return compared_number(item, item.bound.limit)


def is_within_bound(item: Item, number: Fraction) -> bool:
    assert item.bound
    return bool(ORDERS[item.bound.sign](number, limit_of(item))) != item.negated
