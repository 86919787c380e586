"""A mapping that only grows, so that its state at any moment can be kept without copying it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Generic, TypeAlias, TypeVar

T = TypeVar("T")

Tagger: TypeAlias = Callable[[str, T], Iterable[Hashable]]

_LEAST_SHARED = 16  # entries; fewer are quicker to copy than to keep looking into


class _Layer(Generic[T]):
    """The entries that one ledger added. Others may see the first so many of them."""

    __slots__ = ("index", "indexed", "names", "positions", "totals", "values")

    def __init__(self) -> None:
        self.names: list[str] = []
        self.values: list[T] = []
        self.positions: dict[str, int] = {}
        self.index: dict[Hashable, list[int]] = {}  # filled on demand, since tags may take work
        self.indexed = 0
        self.totals: dict[Hashable, list[bytes]] = {}

    def lookup(self, tag: Hashable, seen: int, tags: Tagger[T]) -> tuple[list[int], int]:
        """The positions under a tag, and how many of them are among the first `seen`."""
        for position in range(self.indexed, seen):
            for each in set(tags(self.names[position], self.values[position])):
                self.index.setdefault(each, []).append(position)
            self.indexed = position + 1
        positions = self.index.get(tag, [])
        return positions, bisect_left(positions, seen)


_Layers: TypeAlias = tuple[tuple[_Layer[T], int], ...]  # each with how much of it is seen
_EMPTY = _Layer[Any]()  # most forks never add anything


class Ledger(Mapping[str, T]):
    """Entries in the order of their coming. `tags` says under what each can be looked up besides its name.

    A fork is a layer over the first entries of its parent. Neither sees what the other gains later.
    """

    __slots__ = ("_adopted", "_below", "_inherited", "_tags", "_top")

    def __init__(self, tags: Tagger[T] = lambda _name, _value: (), below: _Layers[T] = ()) -> None:
        self._tags, self._below, self._inherited = tags, below, len(below)
        self._top: _Layer[T] = _EMPTY
        self._adopted: dict[_Layer[T], int] | None = None

    def fork(self) -> Ledger[T]:
        """What is here now."""
        return Ledger(self._tags, self._layers())

    def add(self, name: str, value: T) -> None:
        """A name that is here already keeps its value."""
        if name not in self:
            top = self._top = _Layer() if self._top is _EMPTY else self._top
            top.positions[name] = len(top.names)
            top.names.append(name)
            top.values.append(value)

    def adopt(self, other: Ledger[T]) -> list[str]:
        """Add all that a ledger with the same tags has, and list the names that were here already.

        Entries that an earlier call brought are skipped, as when two imports share a third. A layer is
        shared, not copied, only if it makes this ledger much longer, so that the layers stay few.
        """
        adopted = self._adopted = dict(self._below) if self._adopted is None else self._adopted
        known = []
        for layer, seen in other._layers():
            start = adopted.get(layer, 0)
            adopted[layer] = max(start, seen)
            is_large = not start and seen >= max(_LEAST_SHARED, len(self) // 4)
            names = layer.positions.keys()
            if is_large and all(names.isdisjoint(own.positions.keys()) for own, _ in self._layers()):
                self._below, self._top = (*self._layers(), (layer, seen)), _EMPTY
                continue
            for name, value in zip(layer.names[start:seen], layer.values[start:seen], strict=True):
                if name in self:
                    known.append(name)
                self.add(name, value)
        return known

    def replace(self, name: str, value: T) -> None:
        """Put an equal value, which has the same tags, in the place of one that was just added here."""
        self._top.values[self._top.positions[name]] = value

    def own(self) -> dict[str, T]:
        """What was added since the fork."""
        own: dict[str, T] = {}
        for layer, seen in self._layers()[self._inherited :]:
            own.update(zip(islice(layer.names, seen), layer.values, strict=False))
        return own

    def tagged(self, tag: Hashable) -> Iterator[str]:
        for layer, seen in self._layers():
            positions, count = layer.lookup(tag, seen, self._tags)
            yield from map(layer.names.__getitem__, islice(positions, count))

    def count(self, tag: Hashable) -> int:
        return sum(layer.lookup(tag, seen, self._tags)[1] for layer, seen in self._layers())

    def digest(self, purpose: Hashable, step: Callable[[bytes, str, T], bytes]) -> bytes:
        """`step` folded over the entries. Partial results are kept for each purpose, and serve forks too."""
        total = b""
        for layer, seen in self._layers():
            totals = layer.totals.setdefault((purpose, total), [total])
            for position in range(len(totals) - 1, seen):
                totals.append(step(totals[-1], layer.names[position], layer.values[position]))
            total = totals[seen]
        return total

    def in_order(self, names: Iterable[str]) -> list[T]:
        """The values of these names, earliest first."""
        return [self[name] for name in sorted(names, key=self._rank)]

    def __getitem__(self, name: str) -> T:
        if name in self._top.positions:
            return self._top.values[self._top.positions[name]]
        for layer, seen in self._below:
            if (position := layer.positions.get(name, seen)) < seen:
                return layer.values[position]
        raise KeyError(name)

    def __contains__(self, name: Any) -> bool:
        for layer, seen in self._below:
            if layer.positions.get(name, seen) < seen:
                return True
        return name in self._top.positions

    def __len__(self) -> int:
        return sum([seen for _, seen in self._below], len(self._top.names))

    def __iter__(self) -> Iterator[str]:
        for layer, seen in self._layers():
            yield from islice(layer.names, seen)

    def __reversed__(self) -> Iterator[str]:
        for layer, seen in reversed(self._layers()):
            yield from map(layer.names.__getitem__, reversed(range(seen)))

    def _layers(self) -> _Layers[T]:
        return self._below if self._top is _EMPTY else (*self._below, (self._top, len(self._top.names)))

    def _rank(self, name: str) -> tuple[int, int]:
        return next(
            (depth, layer.positions[name])
            for depth, (layer, seen) in enumerate(self._layers())
            if layer.positions.get(name, seen) < seen
        )
