"""A mapping that only grows, so that its state at any moment can be kept without copying it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Tagger: TypeAlias = Callable[[str, T], Iterable[Hashable]]


class Ledger(Mapping[str, T]):
    """Entries in the order of their coming. `tags` says under what each can be looked up besides its name.

    A fork is a layer over the first entries of its parent. Neither sees what the other gains later.
    """

    __slots__ = ("_below", "_index", "_indexed", "_names", "_positions", "_tags", "_totals", "_values")

    def __init__(self, tags: Tagger[T] = lambda _name, _value: ()) -> None:
        self._tags = tags
        self._below: tuple[tuple[Ledger[T], int], ...] = ()  # each layer, and how much of it is seen
        self._names: list[str] = []
        self._values: list[T] = []
        self._positions: dict[str, int] = {}
        self._index: dict[Hashable, list[int]] = {}  # filled on demand, since tags may take work
        self._indexed = 0
        self._totals: dict[Hashable, list[bytes]] = {}

    def fork(self, size: int | None = None) -> Ledger[T]:
        """What is here now, or was when the length was `size`."""
        forked = Ledger(self._tags)
        if size is None:
            forked._below = self._layers() if self._names else self._below
            return forked
        for layer, seen in self._layers():
            if taken := min(seen, size):
                forked._below += ((layer, taken),)
                size -= taken
        return forked

    def add(self, name: str, value: T) -> None:
        """A name that is here already keeps its value."""
        if name not in self:
            self._positions[name] = len(self._names)
            self._names.append(name)
            self._values.append(value)

    def replace(self, name: str, value: T) -> None:
        """Put an equal value, which has the same tags, in the place of one that was added here."""
        self._values[self._positions[name]] = value

    def own(self) -> dict[str, T]:
        """What was added since the fork."""
        return dict(zip(self._names, self._values, strict=True))

    def tagged(self, tag: Hashable) -> Iterator[str]:
        for layer, seen in self._layers():
            positions, count = layer._lookup(tag, seen)
            yield from map(layer._names.__getitem__, islice(positions, count))

    def count(self, tag: Hashable) -> int:
        return sum(layer._lookup(tag, seen)[1] for layer, seen in self._layers())

    def digest(self, purpose: Hashable, step: Callable[[bytes, str, T], bytes]) -> bytes:
        """`step` folded over the entries. Partial results are kept for each purpose, and serve forks too."""
        total = b""
        for layer, seen in self._layers():
            totals = layer._totals.setdefault(purpose, [total])
            for position in range(len(totals) - 1, seen):
                totals.append(step(totals[-1], layer._names[position], layer._values[position]))
            total = totals[seen]
        return total

    def in_order(self, names: Iterable[str]) -> list[T]:
        """The values of these names, earliest first."""
        return [self[name] for name in sorted(names, key=self._rank)]

    def __getitem__(self, name: str) -> T:
        if name in self._positions:
            return self._values[self._positions[name]]
        for layer, seen in self._below:
            if (position := layer._positions.get(name, seen)) < seen:
                return layer._values[position]
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        if name in self._positions:
            return True
        return isinstance(name, str) and any(layer._positions.get(name, n) < n for layer, n in self._below)

    def __len__(self) -> int:
        return sum(seen for _, seen in self._layers())

    def __iter__(self) -> Iterator[str]:
        for layer, seen in self._layers():
            yield from islice(layer._names, seen)

    def __reversed__(self) -> Iterator[str]:
        for layer, seen in reversed(self._layers()):
            yield from map(layer._names.__getitem__, reversed(range(seen)))

    def _layers(self) -> tuple[tuple[Ledger[T], int], ...]:
        return (*self._below, (self, len(self._names)))

    def _rank(self, name: str) -> tuple[int, int]:
        return next(
            (depth, layer._positions[name])
            for depth, (layer, seen) in enumerate(self._layers())
            if layer._positions.get(name, seen) < seen
        )

    def _lookup(self, tag: Hashable, seen: int) -> tuple[list[int], int]:
        """This layer's positions under a tag, and how many of them are among the first `seen`."""
        for position in range(self._indexed, seen):
            for each in set(self._tags(self._names[position], self._values[position])):
                self._index.setdefault(each, []).append(position)
            self._indexed = position + 1
        positions = self._index.get(tag, [])
        return positions, bisect_left(positions, seen)
