"""Where in a file a cycle is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise

from causaldiagrams.base.errors import InputError, Place


@contextmanager
def placing_cycle(
    parents: Mapping[str, Sequence[str]], position: Callable[[str, str], int], locate: Callable[[int], Place]
) -> Iterator[None]:
    """If a DAG is refused for a cycle, point at the edge that closes it: the one of latest `position`."""
    try:
        yield
    except InputError:
        from graphlib import CycleError, TopologicalSorter

        try:
            TopologicalSorter(parents).prepare()
        except CycleError as error:
            cycle = error.args[1]
            last = max(position(parent, child) for parent, child in pairwise(cycle))
            raise InputError(f"this closes a cycle: {' -> '.join(cycle)}", locate(last)) from None
        raise
