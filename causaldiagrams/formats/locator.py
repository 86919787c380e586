"""Giving errors their place in a graph's or a network's file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import TypeVar, TypeVarTuple

from causaldiagrams.base.errors import InputError, Place

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


class Locator:
    """A position is a number, such as an offset or a line, that `locate` turns into a place when needed."""

    def __init__(self, locate: Callable[[int], Place]) -> None:
        self.locate = locate

    def error(self, message: str, position: int, hint: str | None = None) -> InputError:
        return InputError(message, self.locate(position), hint)

    def call_at(self, position: int, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Call `function`, and place its error, if any, at `position`."""
        try:
            return function(*arguments)
        except InputError as error:
            raise error.at(self.locate(position)) from None

    @contextmanager
    def placing_cycle(
        self, parents: Mapping[str, Sequence[str]], position: Callable[[str, str], int]
    ) -> Iterator[None]:
        """If a DAG is refused for a cycle, point at the edge that closes it: the one of latest `position`."""
        try:
            yield
        except InputError:
            try:
                TopologicalSorter(parents).prepare()
            except CycleError as error:
                cycle = error.args[1]
                last = max(position(parent, child) for parent, child in pairwise(cycle))
                raise self.error(f"this closes a cycle: {' -> '.join(cycle)}", last) from None
            raise
