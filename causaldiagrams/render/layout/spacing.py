"""Points on a line, near where they want to be but kept apart.

Points that press on each other move as one block (Dwyer, Marriott and Stuckey, "Fast node overlap removal").
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

Gap: TypeAlias = tuple[int, int, float]  # a point, a later point, and the least distance to it


def remove_overlaps(
    wanted: Sequence[float], weights: Sequence[float], lefts: Sequence[list[Gap]]
) -> list[float]:
    """Positions that keep every gap. `lefts` lists the gaps to the left of each point."""
    block = list(range(len(wanted)))  # each is named for one of its points
    offset = [0.0] * len(wanted)
    at, weight, gaps = list(wanted), list(weights), list(lefts)
    members = [[point] for point in block]
    for point in range(len(wanted)):
        right = point
        while True:
            worst, left = 1e-9, -1
            for before, after, gap in gaps[right]:
                overlap = at[block[before]] + offset[before] + gap - at[right] - offset[after]
                if overlap > worst:
                    worst, left = overlap, block[before]
            if left < 0:
                break
            total = weight[left] + weight[right]
            at[left] -= worst * weight[right] / total
            at[right] += worst * weight[left] / total
            small, right = (left, right) if len(members[left]) < len(members[right]) else (right, left)
            for member in members[small]:
                block[member] = right
                offset[member] += at[small] - at[right]
            members[right] += members[small]
            weight[right] = total
            gaps[right] = [gap for gap in gaps[right] + gaps[small] if block[gap[0]] != right]
    return [at[its_block] + its_offset for its_block, its_offset in zip(block, offset, strict=True)]
