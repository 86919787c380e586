"""A Bayesian network as every file format has it: named outcomes, and tables of numbers as typed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place, did_you_mean
from causaldiagrams.base.wording import counted, with_article
from causaldiagrams.causal.marks import read_mark
from causaldiagrams.formats.locator import Locator
from causaldiagrams.formats.naming import read_name
from causaldiagrams.models.value import Axis, show_position


class FileNode(NamedTuple):
    """`numbers` has a row for each choice of the parents' outcomes, the last parent's running fastest."""

    outcomes: tuple[str, ...]
    marks: Sequence[str] = ()
    parents: tuple[str, ...] = ()
    numbers: Sequence[str] = ()


class FileNetwork(NamedTuple):
    name: str
    nodes: dict[str, FileNode]


class NetworkDraft(Locator):
    """A network while it is read. It checks each declaration and table as it comes."""

    def __init__(self, locate: Callable[[int], Place], proportional: bool = False) -> None:
        super().__init__(locate)
        self.proportional = proportional  # whether rows are weights, to be divided by their sum
        self.nodes: dict[str, FileNode] = {}
        self.sizes: dict[str, int] = {}
        self.declared_at: dict[str, int] = {}
        self.defined_at: dict[str, Sequence[int]] = {}  # one position, or one for each row
        self.utilities: set[str] = set()  # left out, since no probability depends on them
        self._cell_count = 0
        self._numberings: dict[str, dict[str, int]] = {}

    def unsupported(self, name: str, kind: str, position: int) -> InputError:
        message = f"`{name}` is {with_article(kind)} node; only discrete chance nodes are read"
        return self.error(message, position)

    def names(self, texts: Iterable[str], position: int) -> tuple[str, ...]:
        names = tuple(texts)
        joined = "".join(names)
        if joined.isascii() and joined.isprintable() and all(names):
            return names
        return self.call_at(position, lambda: tuple(map(read_name, names)))

    def leave_out_utility(self, name: str, position: int) -> None:
        self.utilities.update(self.names([name], position))

    def is_utility(self, name: str, position: int) -> bool:
        return (
            bool(self.utilities and name)
            and self.names([name], position)[0] in self.utilities
            and name not in self.nodes
        )

    def declare(
        self, name: str, outcomes: Iterable[str], properties: Iterable[tuple[str, str]], position: int
    ) -> None:
        names = self.names([name, *outcomes], position)
        name, labels = names[0], names[1:]
        if name in self.nodes:
            raise self.error(f"`{name}` is declared twice", position)
        if not labels:
            raise self.error(f"`{name}` has no outcomes", position)
        if len(set(labels)) < len(labels):
            raise self.error(f"`{name}` has the outcome `{_repeated(labels)}` twice", position)
        self.require(len(labels), limits.OUTCOMES, f"outcomes of `{name}`", position)
        marks = [mark for key, value in properties if (mark := self.call_at(position, read_mark, key, value))]
        self.nodes[name] = FileNode(labels, marks)
        self.sizes[name] = len(labels)
        self.declared_at[name] = position

    def family(self, names: Iterable[str], position: int) -> tuple[str, tuple[str, ...]]:
        """A variable that still needs its table, and then its parents, checked."""
        members = self.names(names, position)
        if not members:
            raise self.error("this table names no variable", position)
        for member in members:
            if member not in self.nodes:
                if member in self.utilities:
                    raise self.error(
                        f"`{member}` is a utility node, so `{members[0]}` cannot depend on it", position
                    )
                raise self.error(f"`{member}` is not declared", position, did_you_mean(member, self.nodes))
        child, parents = members[0], members[1:]
        if child in self.defined_at:
            raise self.error(f"`{child}` has two tables", position)
        if len(set(members)) < len(members):
            raise self.error(f"the table of `{child}` names `{_repeated(members)}` twice", position)
        self._cell_count += self.cells(members)
        what = f"cells in the tables of one network, up to that of `{child}`"
        self.require(self._cell_count, limits.NETWORK_CELLS, what, position)
        return child, parents

    def numbering(self, variable: str) -> dict[str, int]:
        if variable not in self._numberings:
            self._numberings[variable] = dict(zip(self.nodes[variable].outcomes, count()))
        return self._numberings[variable]

    def outcome(self, variable: str, label: str, position: int) -> int:
        numbering = self.numbering(variable)
        (label,) = self.names([label], position)
        if label not in numbering:
            raise self.error(
                f"`{label}` is not an outcome of `{variable}`", position, did_you_mean(label, numbering)
            )
        return numbering[label]

    def cells(self, variables: Iterable[str]) -> int:
        return math.prod(map(self.sizes.__getitem__, variables))

    def define(
        self, child: str, parents: tuple[str, ...], numbers: list[str], positions: Sequence[int]
    ) -> None:
        node = self.nodes[child]
        self.require_count(numbers, self.cells([child, *parents]), f"the table of `{child}`", positions[0])
        self.nodes[child] = FileNode(node.outcomes, node.marks, parents, numbers)
        self.defined_at[child] = positions

    def require_count(self, numbers: Sequence[str], needed: int, what: str, position: int) -> None:
        if len(numbers) != needed:
            raise self.error(f"{what} needs {counted(needed, 'number')}, and has {len(numbers):,}", position)

    def require(self, amount: int, limit: int, what: str, position: int) -> None:
        if amount > limit:
            self.call_at(position, limits.require, amount, limit, what)

    def position(self, variable: str, row: int) -> int:
        positions = self.defined_at[variable]
        return positions[min(row, len(positions) - 1)]

    def row_name(self, child: str, parents: Sequence[str], row: int) -> str:
        """Such as "the row of `C` for A = a0, B = b1"."""
        settings = show_position([Axis(parent, self.nodes[parent].outcomes) for parent in parents], row)
        return f"the row of `{child}` for {settings}" if parents else f"the row of `{child}`"


def rows_of(node: FileNode) -> list[Sequence[str]]:
    width = len(node.outcomes)
    return [node.numbers[start : start + width] for start in range(0, len(node.numbers), width)]


def _repeated(names: Iterable[str]) -> str:
    return Counter(names).most_common(1)[0][0]
