"""Scales the positions that a file gives its variables until labels and arrows have room."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from math import inf, isfinite

from causaldiagrams.render.scene import PAGE

_GAP, _SHORTEST_ARROW = 14.0, 30.0
_STRETCHES = (1, 1.25, 0.8, 1.5, 0.65, 2, 0.5)  # of the height. dagitty too fits each axis to its canvas
_TALLEST = 0.6 * PAGE.imag
_MOST_VARIABLES = 300
_MOST_PAGES = 12  # across or down; a wider picture comes of two variables on almost one spot


def scaled_positions(
    given: Mapping[str, tuple[float, float]], radii: Mapping[str, complex], edges: Sequence[tuple[str, str]]
) -> dict[str, complex] | None:
    """The centre of each variable, or None if the file places too few, or some on top of one another."""
    points = {v: complex(*given[v]) for v in radii if v in given and all(map(isfinite, given[v]))}
    if len(radii) > _MOST_VARIABLES or len(points) < max(2, len(radii) / 2):
        return None
    for variable in radii:
        if variable not in points:
            near = [a if b == variable else b for a, b in edges if variable in (a, b)]
            points[variable] = _free_spot([points[v] for v in near if v in points], list(points.values()))
    joined = set(map(frozenset, edges))
    best, least = None, float(_MOST_PAGES)
    for stretch in _STRETCHES:
        stretched = {v: complex(point.real, point.imag * stretch) for v, point in points.items()}
        scale = max(
            _scale_for(at - other, radii[a] + radii[b], _SHORTEST_ARROW if {a, b} in joined else _GAP)
            for (a, at), (b, other) in combinations(stretched.items(), 2)
        )
        size = _extent(list(stretched.values())) * scale + 2 * max(radii.values(), key=abs)
        pages = max(size.real / PAGE.real, size.imag / _TALLEST, 1)
        if scale < inf and pages < 0.9 * least:
            best, least = {v: point * scale for v, point in stretched.items()}, pages
    return best


def _scale_for(offset: complex, reach: complex, gap: float) -> float:
    """The least that puts `gap` between two shapes, across or down."""
    apart = max(abs(offset.real) / (reach.real + gap), abs(offset.imag) / (reach.imag + gap))
    return 1 / apart if apart else inf


def _extent(points: Sequence[complex]) -> complex:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return complex(max(xs) - min(xs), max(ys) - min(ys))


def _free_spot(neighbours: Sequence[complex], taken: Sequence[complex]) -> complex:
    """Of some places round the middle of its neighbours, the one furthest from any variable."""
    middle = sum(neighbours or taken) / len(neighbours or taken)
    step: float = abs(_extent(taken)) / len(taken) ** 0.5 / 2
    spots = (middle + step * complex(x, y) for x, y in product((0, -1, 1), repeat=2))
    return max(spots, key=lambda spot: min(abs(spot - point) for point in taken))
