"""The meaning of an expression in a finite model: a table, or a diagram of small tables.

Types are checked from the root down. Each subexpression is told which outcomes it may give, so that an
outcome's name need not say its type; arithmetic, and a type that is not listed, leave that open.
`small_tables` multiplies the tables and keeps them small.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from causaldiagrams.base.errors import InputError, LimitError, Place, did_you_mean
from causaldiagrams.base.names import quote
from causaldiagrams.base.numerals import as_number
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.wording import listed
from causaldiagrams.models.outcomes import UNLISTED, as_quantity, meaning
from causaldiagrams.models.programs import draws
from causaldiagrams.models.programs import expression as e
from causaldiagrams.models.programs.long_sums import long_sum
from causaldiagrams.models.programs.small_tables import (
    Chances,
    Subtable,
    TableBuilder,
    certain,
    constant,
    reading,
    renumbered,
)
from causaldiagrams.models.programs.values import TRUTH, Faults, OpenRange, TypeRange, calculated
from causaldiagrams.numeric import exact_cost
from causaldiagrams.numeric.scalars import RationalFunction, Scalar

_Wanted: TypeAlias = TypeRange | OpenRange

_FALSE, _TRUE = constant(0), constant(1)
_ONLY_TRUTH = "only {false, true} and {0, 1} are truth values"


class Tabulation:
    """A program in the model of this name. `outcomes` lacks the output's type if that is still open.

    `types` has all those of the model.
    `chances` gathers the chance of each result of each draw, none of which may be negative.
    """

    @exact_cost.metered()
    def __init__(
        self,
        program: e.Program,
        model: str,
        outcomes: Mapping[str, Sequence[str]],
        types: Container[str],
        in_rel: bool,
    ) -> None:
        generator = program.generator
        self.program, self.tables = program, TableBuilder(model, generator, outcomes, in_rel)
        self._types = types
        self.chances: list[Scalar] = []
        self.words: dict[str, e.OutcomeName] = {}  # those that no type vouches for
        wires = [wire for wire in generator.dom + generator.cod if wire in outcomes]
        self._ranges = {wire: TypeRange(wire, outcomes[wire]) for wire in wires}
        self._owners = {label: wire for wire in self._ranges for label in outcomes[wire]}
        self._input_as_it_is = cache(lambda port, size: reading(port, range(size)))
        self._open, self._faults = OpenRange(), Faults()
        self._shared: dict[int, Subtable] = {}
        self._wanted: _Wanted = self._ranges.get(generator.cod[0], self._open)
        self._result: Subtable = trampoline(self._part(program.body, self._wanted))
        if self._wanted is self._open or min(self._result.values(), default=0) < 0:
            self._result = self.tables.pruned(self._result)
        self._faults.raise_any(self._result.values())

    def possible_outcomes(self) -> list[str]:
        """What an open output can be."""
        numbers = self._result.values()
        if any(isinstance(self._open.data[number], RationalFunction) for number in numbers):
            hint = "for a probability, write `flip(...)`"
            raise InputError("an outcome cannot depend on a parameter", self.program.body.place, hint)
        return list(map(self._open.label, numbers))

    @exact_cost.metered()
    def finish(self, outcomes: Sequence[str]) -> TableBuilder:
        """The tables, given the outcomes of the output, which are all that it can be."""
        result = self._result
        if self._wanted is self._open:
            output = TypeRange(self.program.generator.cod[0], outcomes)
            result = self._converted(result, output, self.program.body.place)
        self.tables.finish(result, len(outcomes))
        return self.tables

    def _part(self, expression: e.Expression, wanted: _Wanted) -> Recursive[Subtable]:
        match expression:
            case e.Input():
                return self._input(expression, wanted)
            case e.Constant() | e.OutcomeName():
                return constant(self._outcome(expression, wanted))
            case e.If(condition, then, otherwise):
                return self.tables.choose(
                    (yield self._part(condition, TRUTH)),
                    (yield self._part(then, wanted)),
                    (yield self._part(otherwise, wanted)),
                )
            case e.Mixture():
                return (yield from self._choice(expression, wanted))
            case e.Normal():
                hint = "declare the model `in Gauss`"
                raise InputError("`normal` gives a real number", expression.place, hint)
            case e.Calculation() | e.UniformRange() | e.Shared():
                return self._converted((yield self._computed(expression)), wanted, expression.place)
        return (yield from self._truth(expression, wanted))

    def _truth(
        self, expression: e.Flip | e.Comparison | e.Connective, wanted: _Wanted
    ) -> Recursive[Subtable]:
        false, true = map(wanted.number, UNLISTED)
        if false is None or true is None:
            assert isinstance(wanted, TypeRange)
            raise InputError(
                f"this is true or false, but an outcome of `{wanted.name}` is wanted: {_ONLY_TRUTH}",
                expression.place,
                f"write `if ... then {wanted.labels[-1]} else {wanted.labels[0]}`" if wanted.labels else None,
            )
        if isinstance(expression, e.Flip):
            truth: Subtable = yield self._flip(expression.chance)
        elif isinstance(expression, e.Comparison):
            truth = yield self._comparison(expression)
        else:
            truth = yield self._connective(expression)
        return truth if (false, true) == (0, 1) else renumbered(truth, {0: false, 1: true})

    def _computed(self, expression: e.Calculation | e.UniformRange | e.Shared) -> Recursive[Subtable]:
        """In the open range."""
        if isinstance(expression, e.Shared):
            if id(expression) not in self._shared:
                part = yield self._part(expression.value, self._open)
                self._shared[id(expression)] = self.tables.drawn_once(part)
            return self._shared[id(expression)]
        if isinstance(expression, e.Calculation):
            if expression.operator in ("+", "-"):
                return (yield from self._sum(expression))
            sign, left, right, place = expression
            return self._operation(sign, (yield self._number(left)), (yield self._number(right)), place)

        def evenly(low: int, high: int) -> Chances:
            numbers = draws.span(self._open.data[low], self._open.data[high])
            return dict.fromkeys(map(self._open.of, numbers), Fraction(1, len(numbers)))

        ends = (yield self._number(expression.low)), (yield self._number(expression.high))
        return self._applied(evenly, ends, expression.place)

    def _sum(self, first: e.Expression) -> Recursive[Subtable]:
        """A whole run of `+` and `-` at once."""
        steps = []
        while isinstance(first, e.Calculation) and first.operator in ("+", "-"):
            steps.append(first)
            first = first.left
        steps.reverse()
        total: Subtable = yield self._number(first)
        terms = []
        for step in steps:
            terms.append((-1 if step.operator == "-" else 1, (yield self._number(step.right))))
        if in_digits := long_sum([(1, total), *terms], self._open, self.tables):
            return in_digits
        for step, (_, term) in zip(steps, terms, strict=True):
            total = self._operation(step.operator, total, term, step.place)
        return total

    def _number(self, expression: e.Expression) -> Recursive[Subtable]:
        """An operand that must be a number, so that a word there is a slip."""
        if isinstance(expression, e.OutcomeName) and as_quantity(expression.text) is None:
            name, place = expression
            hint = did_you_mean(name, [*self.program.generator.dom, *self.program.parameters])
            hint = hint or f"define it with `let {name} = ...`, or leave it open with `param {name}`"
            message = f"expected a number, but `{name}` is no input of `{self.program.title}`"
            raise InputError(f"{message}, no parameter and no `let`", place, hint)
        return self._part(expression, self._open)

    def _operation(self, sign: str, left: Subtable, right: Subtable, place: Place) -> Subtable:
        """In the open range, where false is 0 and true is 1 too."""
        data, number_of = self._open.data, self._open.of
        return self._applied(
            lambda first, second: certain(number_of(calculated(sign, data[first], data[second]))),
            [left, right],
            place,
        )

    def _applied(
        self, kernel: Callable[..., Chances], operands: Sequence[Subtable], place: Place
    ) -> Subtable:
        """A fault in an operand or in the kernel becomes the result."""

        def guarded(*numbers: int) -> Chances:
            if (lowest := min(numbers)) < 0:
                return certain(lowest)
            try:
                return kernel(*numbers)
            except LimitError as error:
                raise error.at(place) from None
            except InputError as error:
                return certain(self._faults.number(error, place))

        return self.tables.apply(guarded, operands)

    def _comparison(self, comparison: e.Comparison) -> Recursive[Subtable]:
        sign, left, right, place = comparison
        if sign not in ("==", "!="):
            return self._operation(sign, (yield self._number(left)), (yield self._number(right)), place)
        if shared := self._shared_range(comparison):
            sides = (yield self._part(left, shared)), (yield self._part(right, shared))
            return self._applied(lambda x, y: certain(int((x == y) == (sign == "=="))), sides, place)
        sides = (yield self._part(left, self._open)), (yield self._part(right, self._open))
        for word, other in (left, sides[1]), (right, sides[0]):
            if isinstance(word, e.OutcomeName) and as_quantity(word.text) is None and len(other.values()) > 1:
                labels = [self._open.label(number) for number in other.values() if number >= 0]
                if word.text not in labels:
                    hint = did_you_mean(word.text, [*self.program.generator.dom, *labels])
                    raise InputError(f"the other side is never `{word.text}`", word.place, hint)
        return self._operation(sign, *sides, place)

    def _connective(self, connective: e.Connective) -> Recursive[Subtable]:
        word, (first, *others), _ = connective
        truth: Subtable = yield self._part(first, TRUTH)
        for operand in others:
            other = yield self._part(operand, TRUTH)
            then, otherwise = (other, _FALSE) if word == "and" else (_TRUE, other)
            truth = self.tables.choose(truth, then, otherwise)
        return renumbered(truth, {0: 1, 1: 0}) if word == "not" else truth

    def _flip(self, chance: e.Expression) -> Recursive[Subtable]:
        if isinstance(chance, e.If):
            return self.tables.choose(
                (yield self._part(chance.condition, TRUTH)),
                (yield self._flip(chance.then)),
                (yield self._flip(chance.otherwise)),
            )
        operands = [(yield self._number(chance))]
        return self._applied(lambda at: self._noted(draws.flip(self._open.data[at])), operands, chance.place)

    def _choice(self, choice: e.Mixture, wanted: _Wanted) -> Recursive[Subtable]:
        options: list[Subtable] = []
        weights: list[Subtable] = []
        for option, weight in zip(choice.options, choice.weights, strict=True):
            options.append((yield self._part(option, wanted)))
            weights.append((yield self._number(weight)))
        data = self._open.data
        position = self._applied(
            lambda *numbers: self._noted(draws.choice([data[at] for at in numbers])), weights, choice.place
        )
        return self.tables.select(position, options)

    def _noted(self, chances: Sequence[Scalar]) -> Chances:
        self.chances += chances
        return {position: chance for position, chance in enumerate(chances) if chance}

    def _input(self, parent: e.Input, wanted: _Wanted) -> Subtable:
        port, name, place = parent
        if name in self._owners:
            message = f"`{name}` is both an input and an outcome of `{self._owners[name]}`"
            raise InputError(message, place, "rename one of them, or give a table")
        own = self._ranges[name]
        if wanted is TRUTH and not own.is_truth:
            hint = f"compare it, as in `{name} == {own.labels[-1]}`" if own.labels else None
            raise InputError(f"`{name}` is not true or false: {_ONLY_TRUTH}", place, hint)
        if own is wanted:
            return self._input_as_it_is(port, len(own.labels))
        return reading(port, [self._among(wanted, label, f"`{name}`", place) for label in own.labels])

    def _converted(self, part: Subtable, wanted: _Wanted, place: Place) -> Subtable:
        """From the open range."""
        if wanted is self._open:
            return part
        numbers = [number for number in part.values() if number >= 0]
        return renumbered(
            part, {at: self._among(wanted, self._open.label(at), "this", place) for at in numbers}
        )

    def _among(self, wanted: _Wanted, label: str, subject: str, place: Place) -> int:
        if (number := wanted.number(label)) is not None:
            return number
        assert isinstance(wanted, TypeRange)
        cause = f"no outcome of `{wanted.name}`" if wanted.name else "not true or false"
        return self._faults.number(InputError(f"{subject} can be `{label}`, which is {cause}"), place)

    def _outcome(self, expression: e.Constant | e.OutcomeName, wanted: _Wanted) -> int:
        if isinstance(wanted, OpenRange):
            if isinstance(expression, e.Constant):
                return wanted.of(expression.value)
            self.words.setdefault(expression.text, expression)
            return wanted.number(expression.text)
        text = e.spelling(expression)
        # The name of a type is likelier a parent left out than an outcome in another case.
        number = wanted.number(text) if text in self._types else wanted.written(text)
        if number is not None:
            return number
        expected = f"an outcome of `{wanted.name}`" if wanted.name else "a truth value"
        choices = f"the outcomes are {listed(wanted.labels)}"
        if wanted is self._wanted:
            choices += f"; for others, list them all, as in `{quote(wanted.name)} : {{...}}`"
        if as_number(text) is None and text not in self.program.parameters:
            hint = did_you_mean(text, [*self.program.generator.dom, *wanted.labels]) or choices
            message = f"`{text}` is neither an input of `{self.program.title}` nor {expected}"
            raise InputError(message, expression.place, hint)
        is_chance = wanted.is_truth and 0 <= (as_number(text) or 0) <= 1
        hint = f"for a probability, write `flip({text})`" if is_chance else choices
        raise InputError(f"`{text}` is not {expected}", expression.place, hint)

    def _shared_range(self, comparison: e.Comparison) -> TypeRange | None:
        """The values of both sides of a comparison, where the types of the inputs in it give them."""
        found = dict.fromkeys(self._ranges_in(comparison))
        ranges = [each for each in found if each]
        if not ranges or None in found:
            return None
        first, *others = ranges
        if not others or all(each.is_truth for each in ranges):
            return first
        if all(each.is_numeric for each in ranges):
            return None
        for other in others:
            if TRUTH in (first, other) or set(map(first.number, other.labels)) == {None}:
                sides = " and ".join(
                    f"`{side.name}`" if side.name else "a truth value" for side in (first, other)
                )
                raise InputError(f"{sides} have no outcome in common", comparison.place)
        labels = {meaning(label): label for each in ranges for label in each.labels}
        return TypeRange("` or `".join(each.name for each in ranges), list(labels.values()))

    def _ranges_in(self, comparison: e.Comparison) -> Iterator[TypeRange | None]:
        stack = [comparison.right, comparison.left]
        while stack:
            match stack.pop():
                case e.Input(_, name):
                    yield self._ranges[name]
                case e.If(_, then, otherwise):
                    stack += [then, otherwise]
                case e.Comparison() | e.Connective() | e.Flip() | e.Normal():
                    yield TRUTH
                case e.Calculation() | e.Mixture() | e.UniformRange() | e.Shared():
                    yield None
