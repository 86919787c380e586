"""The types of Chyp's wires. A bare `id` or `sw` takes those of what it is joined to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from lark import Token, Tree

from causaldiagrams.base import limits

DEFAULT = "W"


class WireTypes(NamedTuple):
    """An input of `None` may have any type, and an output that is a number is that input."""

    inputs: Sequence[str | None]
    outputs: Sequence[str | int]

    def settled(self) -> tuple[list[str], list[str]]:
        """The types, with the default one wherever any would do."""
        inputs = [wire or DEFAULT for wire in self.inputs]
        return inputs, [inputs[wire] if isinstance(wire, int) else wire for wire in self.outputs]


def read_wires(tree: Tree[Any]) -> list[str]:
    if isinstance(first := tree.children[0], Token):
        limits.require(int(first), limits.TYPE_WIDTH, "wires in one type")
        return [DEFAULT] * int(first)
    written: list[Any] = [wire.children for wire in tree.children]
    return [sized(_type_name(name), int(size or 1)) for name, size in written if name != "None"]


def sized(name: str, size: int) -> str:
    """`A^3` is one wire, which fits only another `A^3`."""
    return name if size == 1 else f"{name}^{size}"


def beside(parts: Sequence[WireTypes]) -> WireTypes:
    inputs: list[str | None] = []
    outputs: list[str | int] = []
    for part in parts:
        outputs += [wire + len(inputs) if isinstance(wire, int) else wire for wire in part.outputs]
        inputs += part.inputs
    return WireTypes(inputs, outputs)


def in_sequence(parts: Sequence[WireTypes]) -> WireTypes:
    """Types that clash are left for the checker, which reports them as in any other file."""
    inputs, outputs = list(parts[0].inputs), parts[0].outputs
    for part in parts[1:]:
        if len(outputs) != len(part.inputs):
            return WireTypes(inputs, [DEFAULT] * len(parts[-1].outputs))
        _narrow(inputs, outputs, part.inputs)
        outputs = [outputs[wire] if isinstance(wire, int) else wire for wire in part.outputs]
    return WireTypes(inputs, outputs)


def shared_inputs(sides: Sequence[WireTypes]) -> list[str]:
    """The inputs of the sides of an equation. Each side may tell the others a type."""
    inputs = list(sides[0].inputs)
    for side in sides:
        _narrow(inputs, range(len(inputs)), side.inputs)
    known: list[str | None] = [None] * len(sides[0].outputs)
    while True:
        before = inputs.count(None), known.count(None)
        for side in sides:
            _narrow(known, range(len(known)), [inputs[w] if isinstance(w, int) else w for w in side.outputs])
            _narrow(inputs, side.outputs, known)
        if before == (inputs.count(None), known.count(None)):
            return [wire or DEFAULT for wire in inputs]


def _narrow(types: list[str | None], wires: Sequence[str | int], wanted: Sequence[str | None]) -> None:
    for wire, name in zip(wires, wanted, strict=False):
        if isinstance(wire, int):
            types[wire] = types[wire] or name


def _type_name(word: str) -> str:
    """Chyp calls the default type `u`, so a file may have a `W` of its own."""
    return {"u": DEFAULT, DEFAULT: f"{DEFAULT}'"}.get(str(word), str(word))
