"""Equational proofs as plain data, which reach the kernel only when a theorem is wanted.

The lemmas of the do-calculus are a few uses of theorems in large diagrams, and most of the work is to put
those uses in a context, turn them round and join them. Here none of that costs a certificate. The whole
calculation is then one, in which each use edits the graph that the use before it left.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from causaldiagrams.diagram import Conditional, Diagram, Kind, Label, Type
from causaldiagrams.kernel import BOUNDARY, Add, Delete, Edit, Rewrite, Theorem, certify, chain, define
from causaldiagrams.prover.laws import Edited, conclude, unedited
from causaldiagrams.prover.links import filled, uses_of_hole
from causaldiagrams.prover.rewrite_rules import hole_of


class _Move(NamedTuple):
    """One use of a theorem, at the hole of a context."""

    context: Diagram
    theorem: Theorem
    forwards: bool

    @property
    def sides(self) -> Sequence[Diagram]:
        lhs, rhs = self.theorem.lhs, self.theorem.rhs
        return (lhs, rhs) if self.forwards else (rhs, lhs)

    def filled(self, side: int) -> Diagram:
        """The line before the move, or after it."""
        part = self.sides[side]
        return part if self.context is _bare_hole(part.dom, part.cod) else filled(self.context, part)


@lru_cache(maxsize=256)
def _bare_hole(dom: Type, cod: Type) -> Diagram:
    return Diagram.of(hole_of(dom, cod))


class Equality:
    """Uses of theorems, each of which starts where the last ends, up to the laws."""

    def __init__(self, moves: Sequence[_Move], line: Diagram) -> None:
        self._moves = moves
        self._line = line  # with no moves, the only line; otherwise it is wanted just for its type
        self.dom, self.cod = line.dom, line.cod

    @staticmethod
    def of(line: Diagram | Theorem | Equality) -> Equality:
        if isinstance(line, Equality):
            return line
        if isinstance(line, Diagram):
            return Equality((), line)
        return Equality([_Move(_bare_hole(line.lhs.dom, line.lhs.cod), line, True)], line.lhs)

    @cached_property
    def lhs(self) -> Diagram:
        return self._moves[0].filled(0) if self._moves else self._line

    @cached_property
    def rhs(self) -> Diagram:
        return self._moves[-1].filled(1) if self._moves else self._line

    def backwards(self) -> Equality:
        return Equality([m._replace(forwards=not m.forwards) for m in reversed(self._moves)], self._line)

    def within(self, surround: Callable[[Diagram], Diagram]) -> Equality:
        """The same steps in a larger diagram, which `surround` draws around any line."""
        moves = [move._replace(context=surround(move.context)) for move in self._moves]
        return Equality(moves, moves[0].context if moves else surround(self._line))

    def theorem(self, lhs: Diagram, rhs: Diagram) -> Theorem:
        """The kernel's word for it. The laws must make `lhs` the first line, and `rhs` the last."""
        certificate, proved = _Certificate(lhs), []
        for move in self._moves:
            before = move.filled(0)
            if not certificate.reach(before):
                proved.append(certificate.concluded(before))
                certificate = _Certificate(before)
            certificate.make(move)
        last = certificate.concluded(rhs)
        return chain("", [*proved, last]) if proved else last


def calculation(*lines: Diagram | Theorem | Equality) -> Equality:
    """From the first line to the last. The laws must join each to the next."""
    parts = list(map(Equality.of, lines))
    return Equality([move for part in parts for move in part._moves], parts[0]._line)


def disintegration(joint: Diagram, given: int) -> Equality:
    """`joint` is its first `given` outputs, and then `joint.given(given)` of them."""
    is_trivial = given in (0, len(joint.cod))
    return Equality.of(joint) if is_trivial else _definition(Conditional(joint.normal, given))


@lru_cache(maxsize=256)
def _definition(label: Conditional) -> Equality:
    return Equality.of(define(label))


class _Certificate:
    """Edits that lead from a diagram to `line`, and the kernel's number for each box of that."""

    def __init__(self, start: Diagram) -> None:
        self._start = self._line = start
        self._edits: list[Edit] = []
        self._numbers = list(range(len(start.boxes)))
        self._first_wires = [*start.first_output, len(start.wire_types)]  # by the kernel's numbers

    def reach(self, line: Diagram) -> bool:
        """Go on to an equal line, unless that takes more of the laws than adding and deleting boxes."""
        old = self._line
        if not (_has_no_twins(old) and _has_no_twins(line)):
            return False
        twin = _paired(line, old)
        numbers, kept = self._numbers, set(twin)
        self._edits += [Delete(numbers[box]) for box in reversed(range(len(numbers))) if box not in kept]
        self._line, self._numbers = line, []
        for label, inputs, box in zip(line.boxes, line.box_inputs, twin, strict=True):
            if box < 0:
                self._edits.append(Add(label, self._wires(inputs)))
            self._numbers.append(self._new_box(label) if box < 0 else numbers[box])
        return True

    def make(self, move: _Move) -> None:
        """The line must be the move's context, filled with its first side."""
        context, (old, new), numbers = move.context, move.sides, self._numbers
        hole = context.boxes.index(hole_of(old.dom, old.cod))
        end = hole + len(old.boxes)
        uses = [
            [(user if user == BOUNDARY else numbers[user], port) for user, port in takers]
            for takers in uses_of_hole(context, hole, end)
        ]
        inputs = self._wires(context.box_inputs[hole])
        self._edits.append(Rewrite(move.theorem, move.forwards, numbers[hole:end], inputs, uses))
        numbers[hole:end] = map(self._new_box, new.boxes)
        self._line = move.filled(1)

    def concluded(self, end: Diagram) -> Theorem:
        if self.reach(end):
            image = {number: box for box, number in enumerate(self._numbers)}
            return certify((self._start, self._edits), (end, ()), image)
        return conclude(Edited(self._start, self._edits, self._line, self._numbers), unedited(end))

    def _new_box(self, label: Label) -> int:
        self._first_wires.append(self._first_wires[-1] + len(label.cod))
        return len(self._first_wires) - 2

    def _wires(self, wires: Sequence[int]) -> list[int]:
        """The kernel's numbers for some wires of the line."""
        line, numbered = self._line, []
        for wire in wires:
            box = line.producer[wire]
            numbered.append(
                wire if box < 0 else wire - line.first_output[box] + self._first_wires[self._numbers[box]]
            )
        return numbered


def _has_no_twins(line: Diagram) -> bool:
    """Whether its normal form is just the boxes that reach an output."""
    others = [label for label in line.boxes if label.kind is not Kind.STOCHASTIC]
    return len(others) == len({label for label in others if label.kind is Kind.DETERMINISTIC})


def _paired(line: Diagram, other: Diagram) -> list[int]:
    """For each box, the one in its place in an equal diagram, or -1 if it reaches no output."""
    own, its = line.producer, other.producer
    twin = [-1] * (len(line.boxes) + 1)  # the last is for the inputs
    for wire, counterpart in zip(line.outputs, other.outputs, strict=True):
        twin[own[wire]] = its[counterpart]
    for box in reversed(range(len(line.boxes))):
        if twin[box] >= 0:
            for wire, counterpart in zip(line.box_inputs[box], other.box_inputs[twin[box]], strict=True):
                twin[own[wire]] = its[counterpart]
    return twin[:-1]
