"""Latent projections on bit sets, and the graph's half of the ID algorithm.

See Tian and Pearl, "On the identification of causal effects", and Shpitser and Pearl, "Identification of
joint interventional distributions in recursive semi-Markovian causal models".

The *kernel* of v in a set T is P(v | the members of T before v, do(all else)). It depends only on its
*pillow*: the district of v among those members, and that district's parents.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial, reduce
from itertools import compress
from operator import or_
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.causal.dag import Dag

_DENSE = 16  # a set with more than one bit in this many is read faster whole than bit by bit


class Reduction(NamedTuple):
    """How the effect on `district` of setting all else comes from the observed distribution.

    `steps` shrink from the whole graph: in turn a district of the set before, which divides the rest out,
    and the ancestors within it, which sums the rest out. They end at `district` unless there is a hedge.
    """

    district: int
    steps: list[int]

    @property
    def is_stuck(self) -> bool:
        """Whether the steps stop short of the district, in which case the two form a hedge."""
        return self.steps[-1] != self.district


class Projection:
    """The mixed graph that a DAG induces on the variables that are `kept`. Bit `i` stands for `names[i]`.

    `order` is a topological order of some variables and all their ancestors.
    """

    def __init__(self, dag: Dag, order: Sequence[str], kept: Collection[str]) -> None:
        self.dag = dag
        self.names = [variable for variable in order if variable in kept]
        limits.require(len(self.names), limits.IDENTIFIED_VARIABLES, "variables in one identification")
        self.bit = {variable: 1 << index for index, variable in enumerate(self.names)}
        self.everything = (1 << len(self.names)) - 1
        below = self._first_kept_descendants(dag, order)
        self.parents: list[int] = []
        self.siblings: list[int] = []
        handed: dict[str, tuple[int, int]] = {}  # the parents and siblings that a variable gives its children
        for variable in order:
            parents = siblings = 0
            for parent in dag.parents[variable]:
                above, beside = handed[parent]
                parents, siblings = parents | above, siblings | beside
            if variable in self.bit:
                handed[variable] = self.bit[variable], 0
                self.parents.append(parents)
                self.siblings.append(siblings)
            else:
                handed[variable] = parents, siblings | below[variable]
        self._so_far: dict[tuple[int, int], tuple[int, int]] = {}

    def mask(self, variables: Iterable[str]) -> int:
        return sum(self.bit[variable] for variable in set(variables))

    def members(self, mask: int) -> list[str]:
        if mask.bit_count() * _DENSE > mask.bit_length():
            is_member = f"{mask:b}".encode()[::-1].replace(b"0", b"\0")  # a byte for each bit, lowest first
            return list(compress(self.names, is_member))
        return [self.names[index] for index in bits(mask)]

    def variables(self, mask: int) -> frozenset[str]:
        return frozenset(self.members(mask))

    def pillow(self, kernels: int, within: int) -> int:
        """The other variables on which the kernels of these members of `within` depend."""
        inputs, left = 0, kernels
        while left:
            district, with_parents = self.district_and_parents(left.bit_length() - 1, within)
            inputs, left = inputs | with_parents, left & ~district
        return inputs & ~kernels

    def district_so_far(self, index: int, within: int) -> int:
        """The district of a variable among the members of `within` up to it."""
        return self.district_and_parents(index, within)[0]

    def district_and_parents(self, index: int, within: int) -> tuple[int, int]:
        """`district_so_far`, and that with its parents."""
        if (index, within) not in self._so_far:
            earlier = (1 << index) - 1 & within
            known, inputs = self._so_far.get((earlier.bit_length() - 1, within), (0, 0))
            if not known & self.siblings[index]:  # else it joins the last district, which needs no new walk
                known = inputs = 0
            rest = _closure(1 << index, self.siblings, (2 << index) - 1 & within ^ known)
            self._so_far[index, within] = known | rest, inputs | self.with_parents(rest)
        return self._so_far[index, within]

    def reached(self, head: int, seen: int, done: int = 0, within: int = -1) -> tuple[int, int]:
        """The variables that an open path from `head` reaches from a child, and those from a parent.

        This is Shachter's Bayes ball. It falls to no variable outside `within`.
        """
        parents, siblings, children = self._neighbours
        risen, fallen, passing = head, 0, ~(seen | done)
        while True:
            upwards, downwards = risen & passing | fallen & seen, (risen | fallen) & passing
            now = risen | parents(upwards), fallen | (siblings(upwards) | children(downwards)) & within
            if now == (risen, fallen):
                return now
            risen, fallen = now

    @cached_property
    def _neighbours(self) -> list[Callable[[int], int]]:
        """The parents, siblings and children of a set. A search asks about the same sets again and again."""
        children = [0] * len(self.names)
        for child, parents in enumerate(self.parents):
            for parent in bits(parents):
                children[parent] |= 1 << child
        return [cache(partial(union_at, edges)) for edges in (self.parents, self.siblings, children)]

    def parents_of(self, variables: int) -> int:
        return union_at(self.parents, variables)

    def ancestors(self, variables: int, within: int) -> int:
        """These members of `within`, and those with a directed path to one inside it."""
        return _closure(variables, self.parents, within)

    def reduction(self, district: int, within: int) -> Reduction:
        """The reduction of a district from the distribution of `within`, with all else set."""
        return self._reduce(district, _closure(district, self.siblings, within))

    def with_parents(self, variables: int) -> int:
        return variables | self.parents_of(variables)

    def within_ancestors(self, district: int) -> Reduction:
        """A district's reduction when the graph is cut down to its ancestors."""
        ancestors = _closure(district, self.parents, self.everything)
        return self._reduce(district, _closure(district, self.siblings, ancestors))

    def districts(self, within: int) -> Iterator[int]:
        """The districts of the subgraph on `within`."""
        while within:
            district = _closure(within & -within, self.siblings, within)
            within ^= district
            yield district

    def reductions(self, relevant: Iterable[str]) -> Iterator[Reduction]:
        """A reduction for each district of `relevant`, the variables that still bear on the outcomes."""
        within = self.mask(relevant)
        for whole in self.districts(self.everything):
            for district in self.districts(whole & within):
                yield self._reduce(district, whole)

    def _reduce(self, district: int, whole: int) -> Reduction:
        steps = [whole]
        while steps[-1] != district:
            edges = self.parents if len(steps) % 2 else self.siblings
            smaller = _closure(district, edges, steps[-1])
            if smaller == steps[-1]:
                break
            steps.append(smaller)
        return Reduction(district, steps)

    def _first_kept_descendants(self, dag: Dag, order: Sequence[str]) -> dict[str, int]:
        below = dict(self.bit)
        for variable in reversed(order):
            if variable not in below:
                reached = 0
                for child in dag.children[variable]:
                    reached |= below.get(child, 0)
                below[variable] = reached
        return below


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        mask ^= lowest
        yield lowest.bit_length() - 1


def union_at(sets: Sequence[int], places: int) -> int:
    return reduce(or_, [sets[index] for index in bits(places)], 0)


def _closure(start: int, edges: Sequence[int], within: int) -> int:
    """All that `start` reaches along `edges` without leaving `within`."""
    pending, unreached = start, within & ~start
    while pending and unreached:
        index = pending.bit_length() - 1
        pending ^= 1 << index
        if fresh := edges[index] & unreached:
            unreached ^= fresh
            pending |= fresh
    return within ^ unreached
