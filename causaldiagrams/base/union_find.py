"""Disjoint sets."""

from collections.abc import Hashable, Iterable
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
