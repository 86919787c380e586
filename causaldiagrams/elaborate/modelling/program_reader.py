"""Reads a mechanism that is written as an expression in its parents."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cache

from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.wording import listed
from causaldiagrams.elaborate.modelling.entries import Defined
from causaldiagrams.elaborate.modelling.numbers import ARITHMETIC, scalar
from causaldiagrams.elaborate.modelling.outcomes import Outcomes
from causaldiagrams.models.outcomes import UNLISTED, as_number, as_quantity, meaning
from causaldiagrams.models.programs import Part, Program, constant, flip, reading
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.scalars import Scalar, show
from causaldiagrams.syntax import tree as s

_FALSE, _TRUE = constant(0), constant(1)
_ONLY_TRUTH = "only {false, true} and {0, 1} are truth values"


class _Range:
    """The values that a subexpression may take, numbered. `name` is their type, if they have one."""

    def __init__(self, name: str, labels: Sequence[str]) -> None:
        self.name, self.labels = name, labels
        self.is_truth = len(labels) == 2 and set(map(as_quantity, labels)) == {0, 1}
        self._numbers = {label: index for index, label in enumerate(labels)}
        self._by_meaning = {meaning(label): index for index, label in enumerate(labels)}

    def of_truth(self, truth: int) -> int:
        return int(as_quantity(self.labels[1]) == truth)

    def number(self, text: str) -> int | None:
        if text in self._numbers:
            return self._numbers[text]
        if self.is_truth:
            quantity = as_quantity(text)
            return self.of_truth(int(quantity)) if quantity is not None and quantity in (0, 1) else None
        return self._by_meaning.get(meaning(text))

    def numbers(self, other: _Range) -> Sequence[int | None]:
        """The number here of each value of `other`."""
        if self.is_truth and other.is_truth:
            return list(map(self.number, other.labels))
        return [self._numbers.get(label, self._by_meaning.get(meaning(label))) for label in other.labels]


_TRUTH = _Range("", UNLISTED)


def input_ports(defined: Defined) -> dict[str, int]:
    """An expression names each input by its type, and has one output."""
    generator = defined.generator
    if len(generator.cod) != 1:
        message = f"an expression gives one value, but `{defined.title}` has {len(generator.cod)} outputs"
        raise InputError(message, defined.value.place, "give a table instead")
    return {wire: port for port, wire in enumerate(generator.dom)}


def port_named(name: s.Name, defined: Defined, ports: dict[str, int]) -> int:
    if len(ports) < len(defined.ports) and defined.generator.dom.count(name.text) > 1:
        message = f"`{defined.title}` has several inputs of type `{name.text}`, so this names no one of them"
        raise InputError(message, name.place, "give a table instead")
    return ports[name.text]


class ProgramReader:
    def __init__(
        self, model: str, defined: Defined, outcomes: Outcomes, parameters: Collection[str], in_rel: bool
    ) -> None:
        self.defined, self.parameters, self.in_rel = defined, parameters, in_rel
        self.chances: list[Scalar] = []  # of each side of each coin
        self.ports = input_ports(defined)
        (output,) = defined.generator.cod
        self.ranges = {wire: _Range(wire, outcomes.labels[wire]) for wire in [*self.ports, output]}
        self.result = self.ranges[output]
        self.owners = {label: wire for wire in self.ranges for label in outcomes.labels[wire]}
        self.program = Program(model, defined.generator, outcomes.labels, in_rel)
        self._whole = cache(lambda port, size: reading(port, range(size)))
        self.strays: list[tuple[s.Name, str]] = []  # outcomes of parents that the output lacks

    @exact_cost.metered()
    def read(self, expression: s.Expression) -> Program:
        part: Part = trampoline(self._part(expression, self.result))
        if (lowest := min(part.values(), default=0)) < 0:
            name, label = self.strays[~lowest]
            raise InputError(
                f"`{name.text}` can be `{label}`, which is no outcome of `{self.result.name}`", name.place
            )
        self.program.finish(part)
        return self.program

    def _part(self, expression: s.Term, wanted: _Range) -> Recursive[Part]:
        if isinstance(expression, s.Name) and expression.text in self.ports:
            return self._parent(expression, wanted)
        if not isinstance(expression, s.Operation) or expression.operator in ARITHMETIC:
            return constant(self._outcome(expression, wanted))
        if expression.operator == "if":
            condition, then, otherwise = expression.operands
            truth = yield self._part(condition, _TRUTH)
            return self.program.choose(
                truth, (yield self._part(then, wanted)), (yield self._part(otherwise, wanted))
            )
        if expression.operator == "normal":
            raise InputError("`normal` gives a real number", expression.place, "declare the model `in Gauss`")
        if not wanted.is_truth:
            raise InputError(
                f"this is true or false, but an outcome of `{wanted.name}` is wanted: {_ONLY_TRUTH}",
                expression.place,
                f"write `if ... then {wanted.labels[0]} else {wanted.labels[-1]}`" if wanted.labels else None,
            )
        truth = yield self._truth(expression)
        return truth if wanted.of_truth(1) else self._negation(truth)

    def _truth(self, operation: s.Operation) -> Recursive[Part]:
        word, operands = operation.operator, operation.operands
        if word == "flip":
            if len(operands) > 1:
                raise InputError("`flip` takes one probability", operands[1].place)
            return (yield self._flip(operands[0])) if operands else flip(Fraction(1, 2))
        if word in ("==", "!="):
            shared = self._shared_range(operation)
            same = self.program.same(
                (yield self._part(operands[0], shared)), (yield self._part(operands[1], shared))
            )
            return same if word == "==" else self._negation(same)
        truth: Part = yield self._part(operands[0], _TRUTH)
        for operand in operands[1:]:
            other = yield self._part(operand, _TRUTH)
            truth = self.program.choose(truth, *((other, _FALSE) if word == "and" else (_TRUE, other)))
        return self._negation(truth) if word == "not" else truth

    def _negation(self, truth: Part) -> Part:
        return self.program.choose(truth, _FALSE, _TRUE)

    def _flip(self, chance: s.Term) -> Recursive[Part]:
        if isinstance(chance, s.Operation) and chance.operator == "if":
            condition, then, otherwise = chance.operands
            truth = yield self._part(condition, _TRUTH)
            return self.program.choose(truth, (yield self._flip(then)), (yield self._flip(otherwise)))
        if isinstance(chance, s.Name) and chance.text in self.ports and chance.text not in self.parameters:
            hint = f"write `if {chance.text} then flip(...) else flip(...)`"
            raise InputError(
                f"`flip` takes a probability, and `{chance.text}` is an input", chance.place, hint
            )
        value = scalar(chance, self.parameters)
        if isinstance(value, Fraction) and not 0 <= value <= 1:
            raise InputError(
                f"`flip` takes a probability, from 0 to 1, and this is {show(value)}", chance.place
            )
        self.chances += [value, 1 - value]
        return flip(value)

    def _parent(self, name: s.Name, wanted: _Range) -> Part:
        if name.text in self.owners:
            message = f"`{name.text}` is both an input and an outcome of `{self.owners[name.text]}`"
            raise InputError(message, name.place, "rename one of them, or give a table")
        own = self.ranges[name.text]
        if wanted is _TRUTH and not own.is_truth:
            hint = f"compare it, as in `{name.text} == {own.labels[-1]}`" if own.labels else None
            raise InputError(f"`{name.text}` is not true or false: {_ONLY_TRUTH}", name.place, hint)
        port = port_named(name, self.defined, self.ports)
        if own is wanted:
            return self._whole(port, len(own.labels))
        numbers = []
        for label, number in zip(own.labels, wanted.numbers(own), strict=True):
            if number is None:
                number = ~len(self.strays)
                self.strays.append((name, label))
            numbers.append(number)
        return reading(port, numbers)

    def _outcome(self, expression: s.Term, wanted: _Range) -> int:
        text = expression.text if isinstance(expression, s.Name | s.Number) else self._numeral(expression)
        number = wanted.number(text)
        if number is not None:
            return number
        expected = f"an outcome of `{wanted.name}`" if wanted.name else "a truth value"
        if as_number(text) is None and text not in self.parameters:
            hint = did_you_mean(text, [*self.ports, *wanted.labels]) or _show_outcomes(wanted)
            message = f"`{text}` is neither an input of `{self.defined.title}` nor {expected}"
            raise InputError(message, expression.place, hint)
        hint = f"for a probability, write `flip({text})`" if wanted.is_truth else _show_outcomes(wanted)
        raise InputError(f"`{text}` is not {expected}", expression.place, hint)

    def _numeral(self, arithmetic: s.Term) -> str:
        try:
            return show(scalar(arithmetic))
        except InputError as error:
            if error.hint:  # it met a name
                error.message = "arithmetic on inputs or parameters gives no outcome"
                error.hint = "use `flip`, `if` or a table; for real numbers, declare the model `in Gauss`"
            raise

    def _shared_range(self, comparison: s.Operation) -> _Range:
        """The values of both sides of a comparison."""
        ranges = list(dict.fromkeys(self._ranges_in(comparison.operands)))
        if all(found.is_truth for found in ranges):
            return ranges[0] if ranges else _TRUTH
        first, *others = ranges
        for other in others:
            if _TRUTH in (first, other) or set(first.numbers(other)) == {None}:
                sides = " and ".join(
                    f"`{side.name}`" if side.name else "a truth value" for side in (first, other)
                )
                raise InputError(f"{sides} have no outcome in common", comparison.place)
        if not others:
            return first
        labels = {meaning(label): label for found in ranges for label in found.labels}
        return _Range("` or `".join(found.name for found in ranges), list(labels.values()))

    def _ranges_in(self, expressions: Sequence[s.Term]) -> Iterator[_Range]:
        stack = list(reversed(expressions))
        while stack:
            expression = stack.pop()
            if isinstance(expression, s.Name) and expression.text in self.ports:
                yield self.ranges[expression.text]
            elif isinstance(expression, s.Operation) and expression.operator == "if":
                stack += expression.operands[1:]
            elif isinstance(expression, s.Operation) and expression.operator not in ARITHMETIC:
                yield _TRUTH


def _show_outcomes(wanted: _Range) -> str:
    return f"the outcomes are {listed(wanted.labels)}"
