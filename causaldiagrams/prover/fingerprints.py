"""A number that equal diagrams share, and whose change under a rewrite costs only the size of the rule.

Each box is an affine map on pairs of residues, and the fingerprint sums the outputs and the free boxes.
That is affine in each wire, so one backward pass says how much each use counts. The matrices do not commute,
which tells the places in a regular tree apart. A fingerprint only picks out candidates; it proves nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TypeAlias
from zlib import crc32

from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.kernel import BOUNDARY, Use
from causaldiagrams.prover.matching import Host
from causaldiagrams.prover.rewrite_rules import Rule
from causaldiagrams.prover.rewriting import Move

Pair: TypeAlias = tuple[int, int]
Triangle: TypeAlias = tuple[int, int, int]  # the matrix [[a, b], [0, d]]

_PRIME = 2**61 - 1


def _scrambled(seed: int) -> int:
    return pow(seed + 0x9E3779B97F4A7C1, 17, _PRIME)


@lru_cache(maxsize=4096)
def _boundary(port: int) -> Pair:
    """The value of an input or, counting down from -1, the weight of an output."""
    return _scrambled(2 * port), _scrambled(2 * port + 1)


@lru_cache(maxsize=4096)
def _coefficients(label: Label) -> tuple[list[Triangle], list[Pair], Pair]:
    """A matrix for each input, a constant for each output, and the weight of the box itself."""
    seed = crc32(ascii(label).encode()) << 24
    numbers = map(_scrambled, range(seed, seed + 2**24))
    matrices = [(next(numbers), next(numbers), next(numbers)) for _ in label.dom]
    constants = [(next(numbers), next(numbers)) for _ in label.cod]
    return matrices, constants, (next(numbers), next(numbers))


def _run(diagram: Diagram, inputs: Sequence[Pair], counted: Kind) -> tuple[list[Pair], int]:
    """The value of every wire, and the sum over the boxes of kinds up to `counted`.

    This is `fold_wires` written out, because a call for each box would take about 40% longer.
    """
    values, total = list(inputs), 0
    for label, ports in zip(diagram.boxes, diagram.box_inputs, strict=True):
        matrices, constants, (p, q) = _coefficients(label)
        x = y = 0
        for (a, b, d), wire in zip(matrices, ports, strict=True):
            u, v = values[wire]
            x += a * u + b * v
            y += d * v
        for u, v in constants:
            values.append(((x + u) % _PRIME, (y + v) % _PRIME))
        if label.kind <= counted:
            total += p * (x + q) + q * y
    return values, total


@lru_cache(maxsize=1024)
def is_invisible(rule: Rule) -> bool:
    """Whether the rule changes no fingerprint that leaves stochastic boxes uncounted."""
    old, new = rule.old, rule.new
    return (
        old.free_labels == new.free_labels
        and Fingerprints(old.diagram).whole == Fingerprints(new.diagram).whole
    )


class Fingerprints:
    """The fingerprint of a diagram, and of whatever a move makes of it.

    Counting stochastic boxes too tells one draw from two, but goes wrong where a move leaves one unused.
    """

    def __init__(self, diagram: Diagram, counted: Kind = Kind.FREE) -> None:
        self.diagram, self.counted = diagram.normal, counted
        self.values, total = _run(self.diagram, [*map(_boundary, range(len(diagram.dom)))], counted)
        for port, wire in enumerate(self.diagram.outputs):
            (p, q), (x, y) = _boundary(~port), self.values[wire]
            total += p * x + q * y
        self.whole = total % _PRIME

    @cached_property
    def host(self) -> Host:
        return Host(self.diagram)

    def after(self, move: Move) -> int:
        """Exact, unless a matched box stays and takes an output. The joint search finds those moves."""
        inputs = [self.values[wire] for wire in move.inputs]
        old, new = move.rule.old.diagram, move.rule.new.diagram
        values, gained = _run(new, inputs, self.counted)
        total = self.whole + gained - _run(old, inputs, self.counted)[1]
        for use, output in move.takes.items():
            p, q = self._weight(use)
            (x, y), (u, v) = values[new.outputs[output]], self.values[self.host.inputs[use[0]][use[1]]]
            total += p * (x - u) + q * (y - v)
        return total % _PRIME

    def wires_like(self, value: Pair) -> Sequence[int]:
        """The wires with this value: each is the same term in the inputs, if draws are not told apart."""
        return self._by_value.get(value, ())

    @cached_property
    def _by_value(self) -> dict[Pair, list[int]]:
        wires: dict[Pair, list[int]] = {}
        for wire, value in enumerate(self.values):
            wires.setdefault(value, []).append(wire)
        return wires

    def _weight(self, use: Use) -> Pair:
        box, port = use
        if box == BOUNDARY:
            return _boundary(~port)
        (p, q), (a, b, d) = self._box_weights[box], _coefficients(self.diagram.boxes[box])[0][port]
        return p * a, p * b + q * d

    @cached_property
    def _box_weights(self) -> list[Pair]:
        diagram = self.diagram
        weights = [(0, 0)] * (len(diagram.boxes) + 1)  # the last is the boundary's, and is not read
        for port, wire in enumerate(diagram.outputs):
            (p, q), (u, v) = _boundary(~port), weights[diagram.producer[wire]]
            weights[diagram.producer[wire]] = u + p, v + q
        for box in reversed(range(len(diagram.boxes))):
            label = diagram.boxes[box]
            matrices, _, (u, v) = _coefficients(label)
            p, q = weights[box]
            if label.kind <= self.counted:
                p, q = p + u, q + v
            weights[box] = p, q = p % _PRIME, q % _PRIME
            for (a, b, d), wire in zip(matrices, diagram.box_inputs[box], strict=True):
                u, v = weights[diagram.producer[wire]]
                weights[diagram.producer[wire]] = u + p * a, v + p * b + q * d
        return weights
