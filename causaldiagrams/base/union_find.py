"""Disjoint sets."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class UnionFind(Generic[T]):
    """Each item starts in a set of its own."""

    def __init__(self) -> None:
        self._parent: dict[T, T] = {}

    def find(self, item: T) -> T:
        """The representative of the item's set."""
        parent = self._parent
        root = item
        while root in parent:
            root = parent[root]
        while item != root:
            parent[item], item = root, parent[item]
        return root

    def union(self, item: T, other: T) -> None:
        """Join two sets under the representative of `other`."""
        item, other = self.find(item), self.find(other)
        if item != other:
            self._parent[item] = other

    def groups(self, items: Iterable[T]) -> list[list[T]]:
        """These items, grouped by their sets, in the order given."""
        groups: dict[T, list[T]] = {}
        for item in items:
            groups.setdefault(self.find(item), []).append(item)
        return list(groups.values())


def linked_to(start: Iterable[Hashable], others: Sequence[Iterable[Hashable]]) -> list[int]:
    """The positions of those `others` that a chain of shared members joins to `start`."""
    linked = UnionFind[Hashable]()
    for index, members in enumerate([*others, start]):
        for member in members:
            linked.union((member,), index)  # wrapped, so that no member is taken for a position
    return [index for index in range(len(others)) if linked.find(index) == linked.find(len(others))]
