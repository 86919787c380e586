"""The meaning of an expression in a finite model: a table, or a diagram of small tables.

Types are checked from the root down. Each subexpression is told which outcomes it may give, so that an
outcome's name need not say its type. `small_tables` multiplies the tables and keeps them small.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache

from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.numerals import as_number
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.wording import listed
from causaldiagrams.models.outcomes import UNLISTED, as_quantity, meaning
from causaldiagrams.models.programs import expression as e
from causaldiagrams.models.programs.small_tables import Subtable, TableBuilder, constant, flip, reading
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.scalars import Scalar, show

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


@exact_cost.metered()
def to_tables(
    program: e.Program, model: str, outcomes: Mapping[str, Sequence[str]], in_rel: bool
) -> tuple[TableBuilder, list[Scalar]]:
    """The tables of a program in the model of this name, and the chance of each side of each coin in it."""
    tables = TableBuilder(model, program.generator, outcomes, in_rel)
    interpreter = _Interpreter(program, outcomes, tables)
    tables.finish(interpreter.output())
    return tables, interpreter.chances


class _Interpreter:
    def __init__(
        self, program: e.Program, outcomes: Mapping[str, Sequence[str]], tables: TableBuilder
    ) -> None:
        self.program, self.tables = program, tables
        self.chances: list[Scalar] = []
        wires = program.generator.dom + program.generator.cod
        self.ranges = {wire: _Range(wire, outcomes[wire]) for wire in wires}
        self.owners = {label: wire for wire in self.ranges for label in outcomes[wire]}
        self._whole = cache(lambda port, size: reading(port, range(size)))
        # Outcomes of inputs that the output lacks. The value `~i` stands for the one at `i`, and is an error
        # only if it can reach the output.
        self.strays: list[tuple[e.Input, str]] = []

    def output(self) -> Subtable:
        wanted = self.ranges[self.program.generator.cod[0]]
        part: Subtable = trampoline(self._part(self.program.body, wanted))
        if (lowest := min(part.values(), default=0)) < 0:
            parent, label = self.strays[~lowest]
            message = f"`{parent.text}` can be `{label}`, which is no outcome of `{wanted.name}`"
            raise InputError(message, parent.place)
        return part

    def _part(self, expression: e.Expression, wanted: _Range) -> Recursive[Subtable]:
        if isinstance(expression, e.Input):
            return self._input(expression, wanted)
        if isinstance(expression, e.Constant | e.OutcomeName | e.Calculation):
            return constant(self._outcome(expression, wanted))
        if isinstance(expression, e.If):
            return self.tables.choose(
                (yield self._part(expression.condition, _TRUTH)),
                (yield self._part(expression.then, wanted)),
                (yield self._part(expression.otherwise, wanted)),
            )
        if isinstance(expression, e.Normal):
            raise InputError("`normal` gives a real number", expression.place, "declare the model `in Gauss`")
        if not wanted.is_truth:
            raise InputError(
                f"this is true or false, but an outcome of `{wanted.name}` is wanted: {_ONLY_TRUTH}",
                expression.place,
                f"write `if ... then {wanted.labels[0]} else {wanted.labels[-1]}`" if wanted.labels else None,
            )
        if isinstance(expression, e.Flip):
            truth: Subtable = yield self._flip(expression.chance)
        elif isinstance(expression, e.Comparison):
            truth = yield self._comparison(expression)
        else:
            truth = yield self._connective(expression)
        return truth if wanted.of_truth(1) else self._negation(truth)

    def _comparison(self, comparison: e.Comparison) -> Recursive[Subtable]:
        shared = self._shared_range(comparison)
        same = self.tables.same(
            (yield self._part(comparison.left, shared)), (yield self._part(comparison.right, shared))
        )
        return same if comparison.operator == "==" else self._negation(same)

    def _connective(self, connective: e.Connective) -> Recursive[Subtable]:
        word, (first, *others), _ = connective
        truth: Subtable = yield self._part(first, _TRUTH)
        for operand in others:
            other = yield self._part(operand, _TRUTH)
            truth = self.tables.choose(truth, *((other, _FALSE) if word == "and" else (_TRUE, other)))
        return self._negation(truth) if word == "not" else truth

    def _negation(self, truth: Subtable) -> Subtable:
        return self.tables.choose(truth, _FALSE, _TRUE)

    def _flip(self, chance: e.Expression) -> Recursive[Subtable]:
        if isinstance(chance, e.If):
            return self.tables.choose(
                (yield self._part(chance.condition, _TRUTH)),
                (yield self._flip(chance.then)),
                (yield self._flip(chance.otherwise)),
            )
        if isinstance(chance, e.Input):
            message = f"`flip` takes a probability, and `{chance.text}` is an input"
            raise InputError(message, chance.place, f"write `if {chance.text} then flip(...) else flip(...)`")
        value = e.number(chance, self.program.parameters)
        if isinstance(value, Fraction) and not 0 <= value <= 1:
            message = f"`flip` takes a probability, from 0 to 1, and this is {show(value)}"
            raise InputError(message, chance.place)
        self.chances += [value, 1 - value]
        return flip(value)

    def _input(self, parent: e.Input, wanted: _Range) -> Subtable:
        port, name, place = parent
        if name in self.owners:
            message = f"`{name}` is both an input and an outcome of `{self.owners[name]}`"
            raise InputError(message, place, "rename one of them, or give a table")
        own = self.ranges[name]
        if wanted is _TRUTH and not own.is_truth:
            hint = f"compare it, as in `{name} == {own.labels[-1]}`" if own.labels else None
            raise InputError(f"`{name}` is not true or false: {_ONLY_TRUTH}", place, hint)
        if own is wanted:
            return self._whole(port, len(own.labels))
        numbers = []
        for label, number in zip(own.labels, wanted.numbers(own), strict=True):
            if number is None:
                number = ~len(self.strays)
                self.strays.append((parent, label))
            numbers.append(number)
        return reading(port, numbers)

    def _outcome(self, expression: e.Constant | e.OutcomeName | e.Calculation, wanted: _Range) -> int:
        text = _spelling(expression)
        number = wanted.number(text)
        if number is not None:
            return number
        expected = f"an outcome of `{wanted.name}`" if wanted.name else "a truth value"
        choices = f"the outcomes are {listed(wanted.labels)}"
        if as_number(text) is None and text not in self.program.parameters:
            hint = did_you_mean(text, [*self.program.generator.dom, *wanted.labels]) or choices
            message = f"`{text}` is neither an input of `{self.program.title}` nor {expected}"
            raise InputError(message, expression.place, hint)
        hint = f"for a probability, write `flip({text})`" if wanted.is_truth else choices
        raise InputError(f"`{text}` is not {expected}", expression.place, hint)

    def _shared_range(self, comparison: e.Comparison) -> _Range:
        """The values of both sides of a comparison."""
        ranges = list(dict.fromkeys(self._ranges_in(comparison)))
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

    def _ranges_in(self, comparison: e.Comparison) -> Iterator[_Range]:
        stack = [comparison.right, comparison.left]
        while stack:
            match stack.pop():
                case e.Input(_, name):
                    yield self.ranges[name]
                case e.If(_, then, otherwise):
                    stack += [then, otherwise]
                case e.Comparison() | e.Connective() | e.Flip() | e.Normal():
                    yield _TRUTH


def _spelling(outcome: e.Expression) -> str:
    """The text by which an outcome is looked up."""
    match unknown := e.first_unknown(outcome):
        case e.Constant(text=text) | e.OutcomeName(text) if text and unknown is outcome:
            return text
        case e.Constant(Fraction() as value):
            return show(value)
        case e.Constant() | e.Input() | e.OutcomeName():
            hint = "use `flip`, `if` or a table; for real numbers, declare the model `in Gauss`"
            raise InputError("arithmetic on inputs or parameters gives no outcome", unknown.place, hint)
    raise e.not_a_number(unknown.place)
