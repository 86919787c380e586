"""A canonical order for the vertices of a coloured graph with labelled edges.

Colour refinement, splitting into components, and individualisation pruned by the automorphisms found on the
way (McKay and Piperno, "Practical graph isomorphism, II"). Certificates are whole graphs, never hashes.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.union_find import UnionFind

Colouring: TypeAlias = dict[int, int]  # its keys are the subgraph under study
Edges: TypeAlias = Mapping[int, Sequence[tuple[int, int]]]  # (label, neighbour), listed at both ends
Certificate: TypeAlias = tuple[tuple[int, tuple[tuple[int, int], ...]], ...]


def canonical_order(colours: Colouring, edges: Edges) -> list[int]:
    """The vertices, so ordered that isomorphic graphs become identical."""
    search = _Search(edges)
    return trampoline(search.order(search.refine(colours), first_leaf=False))


class _Search:
    def __init__(self, edges: Edges) -> None:
        self.edges = edges
        # Pairs in one orbit. Those that a call appends hold for all its callers, whose colours are coarser.
        self.alike: list[tuple[int, int]] = []
        self.choices = 0
        self.work = 0

    def order(self, colours: Colouring, first_leaf: bool) -> Recursive[list[int]]:
        """The canonical order or, with `first_leaf`, the order got by taking the first choice everywhere.

        The colours are equitable, and so are those of each part that is left without the fixed vertices.
        """
        sizes = Counter(colours.values())
        fixed = sorted((v for v, colour in colours.items() if sizes[colour] == 1), key=colours.__getitem__)
        parts = self._components({v: colour for v, colour in colours.items() if sizes[colour] > 1})
        if not fixed and len(parts) == 1:
            smallest = min(sizes, key=lambda colour: (sizes[colour], colour))
            cell = [v for v, colour in colours.items() if colour == smallest]
            return (yield from self._individualise(colours, cell, first_leaf))
        ordered = []
        for part in parts:
            order = yield self.order(part, first_leaf)
            ordered.append((self._certificate(order, part) if len(parts) > 1 else (), order))
        ordered.sort()
        for (certificate, order), (next_certificate, next_order) in pairwise(ordered):
            if certificate == next_certificate:
                self.alike += zip(order, next_order, strict=True)
        return fixed + [v for _, order in ordered for v in order]

    def _individualise(self, colours: Colouring, cell: list[int], first_leaf: bool) -> Recursive[list[int]]:
        orbits = UnionFind[int]()
        merged = len(self.alike)
        tried: list[int] = []
        leaves: dict[Certificate, list[int]] = {}
        candidates: list[tuple[Certificate, list[int]]] = []
        for vertex in cell:
            for pair in self.alike[merged:]:
                orbits.union(*pair)
            merged = len(self.alike)
            if any(orbits.find(vertex) == orbits.find(other) for other in tried):
                continue
            tried.append(vertex)
            self.choices += 1
            choices = self.choices
            marked = colours | {vertex: -1}
            refined = self.refine(marked, only_lowest=True)
            self._spend(len(refined) + 3 * len(set(refined.values())))
            # One cheap leaf usually shows that this choice mirrors an earlier one.
            leaf: list[int] = yield self.order(refined, first_leaf=True)
            if first_leaf:
                return leaf
            earlier = leaves.setdefault(self._certificate(leaf, marked), leaf)
            if earlier is not leaf:
                self.alike += zip(leaf, earlier, strict=True)
                continue
            order = leaf if self.choices == choices else (yield self.order(refined, first_leaf=False))
            candidates.append((self._certificate(order, marked), order))
        return min(candidates)[1]

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > limits.NUMBERING_WORK:
            raise LimitError(
                "the closed parts of this diagram are too regular to put in order "
                f"within the limit of {limits.NUMBERING_WORK:,} steps"
            )

    def refine(self, start: Colouring, only_lowest: bool = False) -> Colouring:
        """The coarsest equitable refinement. The largest piece of a cell keeps its colour, so n log n.

        With `only_lowest`, the colours were equitable before the lowest was split off.
        """
        rank = {colour: index for index, colour in enumerate(sorted(set(start.values())))}
        colours = {v: rank[colour] for v, colour in start.items()}
        cells: list[set[int]] = [set() for _ in rank]
        for v, colour in colours.items():
            cells[colour].add(v)
        pending = [0] if only_lowest else list(range(len(cells)))
        while pending and len(cells) < len(colours):
            touched: dict[int, list[int]] = defaultdict(list)
            for u in cells[pending.pop()]:
                for label, v in self.edges[u]:
                    if v in colours and len(cells[colours[v]]) > 1:
                        touched[v].append(label)
            splits: dict[int, dict[tuple[int, ...], set[int]]] = {}
            for v, labels in touched.items():
                splits.setdefault(colours[v], {}).setdefault(tuple(sorted(labels)), set()).add(v)
            for colour, by_labels in sorted(splits.items()):
                pieces = [piece for _, piece in sorted(by_labels.items())]
                for piece in pieces:
                    cells[colour] -= piece
                cells[colour], *smaller = sorted([cells[colour], *pieces], key=len, reverse=True)
                for piece in filter(None, smaller):
                    colours.update(dict.fromkeys(piece, len(cells)))
                    pending.append(len(cells))
                    cells.append(piece)
        return colours

    def _components(self, colours: Colouring) -> list[Colouring]:
        components = []
        while colours:
            start, colour = colours.popitem()
            component, stack = {start: colour}, [start]
            while stack:
                for _, v in self.edges[stack.pop()]:
                    if v in colours:
                        component[v] = colours.pop(v)
                        stack.append(v)
            components.append(component)
        return components

    def _certificate(self, order: list[int], colours: Colouring) -> Certificate:
        position = {v: index for index, v in enumerate(order)}
        return tuple(
            (colours[u], tuple(sorted((label, position[v]) for label, v in self.edges[u] if v in position)))
            for u in order
        )
