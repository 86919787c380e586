"""Reads the syntax of an expression in a model into its tree, looking up each name."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import reduce
from typing import TypeGuard

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.numerals import as_number
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.elaborate.modelling.entries import Defined
from causaldiagrams.elaborate.modelling.lets import FUNCTIONS, SHARED, unknown_function
from causaldiagrams.models.programs import expression as e
from causaldiagrams.numeric import exact_cost, scalars
from causaldiagrams.syntax import tree as s


def read(term: s.Term, parameters: Collection[str]) -> e.Expression:
    """An expression that has no inputs."""
    return _Reader(parameters).read(term)


def program(defined: Defined, term: s.Term, parameters: Collection[str], in_gauss: bool = False) -> e.Program:
    """`term` as the value of a generator. It names each input by its type."""
    generator = defined.generator
    if len(generator.cod) != 1:
        message = f"an expression gives one value, but `{defined.title}` has {len(generator.cod)} outputs"
        raise InputError(message, term.place, "give a table instead")
    reader = _Reader(parameters, defined, in_gauss)
    return e.Program(generator, reader.title, parameters, reader.read(term))


class _Reader:
    """In a finite model, a name that is both an input and a parameter is the parameter only in a chance."""

    def __init__(
        self, parameters: Collection[str], defined: Defined | None = None, in_gauss: bool = False
    ) -> None:
        self.parameters, self.in_gauss = parameters, in_gauss
        self.title = defined.title if defined else ""
        self.ports: dict[str, int | None] = {}  # None for a type that several inputs have
        self._arguments: dict[int, e.Expression] = {}
        for port, wire in enumerate(defined.generator.dom if defined else ()):
            self.ports[wire] = None if wire in self.ports else port

    @exact_cost.metered()
    def read(self, term: s.Term) -> e.Expression:
        return trampoline(self._term(term, False))

    def _term(self, term: s.Term, in_chance: bool) -> Recursive[e.Expression]:
        if isinstance(term, s.Application):
            if term.name.text not in FUNCTIONS:
                raise unknown_function(term.name)
            return _function(term.name, (yield from self._each(term.arguments, in_chance)))
        if not isinstance(term, s.Operation):
            return self._leaf(term, in_chance)
        if term.operator == SHARED:
            if id(term) not in self._arguments:
                self._arguments[id(term)] = e.shared((yield self._term(term.operands[0], in_chance)))
            return self._arguments[id(term)]
        if term.operator == "choose":
            return (yield from self._choose(term))
        if term.operator == "uniform":
            return (yield from self._uniform(term))
        return (yield from self._operation(term, in_chance))

    def _each(self, terms: Sequence[s.Term], in_chance: bool = False) -> Recursive[list[e.Expression]]:
        expressions = []
        for term in terms:
            is_leaf = isinstance(term, s.Name | s.Number)
            expressions.append(
                self._leaf(term, in_chance) if is_leaf else (yield self._term(term, in_chance))
            )
        return expressions

    def _choose(self, choice: s.Operation) -> Recursive[e.Expression]:
        pairs = [term.operands for term in choice.operands if _is_weighted(term)]
        if not pairs or len(pairs) < len(choice.operands):
            place = next((term.place for term in choice.operands if not _is_weighted(term)), choice.place)
            hint = "write `choose(low : 0.2, high : 0.8)`, or for equal chances `uniform(low, high)`"
            raise InputError("`choose` takes outcomes, each with its probability", place, hint)
        options = yield from self._each([option for option, _ in pairs])
        return e.Mixture(
            options, (yield from self._each([weight for _, weight in pairs], True)), choice.place
        )

    def _uniform(self, draw: s.Operation) -> Recursive[e.Expression]:
        match draw.operands:
            case []:
                hint = "for example `uniform(red, green)` or `uniform(1..6)`"
                raise InputError("`uniform` takes outcomes, or a range", draw.place, hint)
            case [s.Operation("..", ends)]:
                low, high = yield from self._each(ends)
                return e.UniformRange(low, high, draw.place)
        options = yield from self._each(draw.operands)
        return e.Mixture(
            options, [e.Constant(Fraction(1, len(options)), draw.place)] * len(options), draw.place
        )

    def _operation(self, operation: s.Operation, in_chance: bool) -> Recursive[e.Expression]:
        word, terms, place = operation
        in_chance = word == "flip" or (in_chance and (word == "if" or word in e.ARITHMETIC))
        operands = yield from self._each(terms[:1], in_chance and word != "if")  # a condition is no chance
        operands += yield from self._each(terms[1:], in_chance)
        match word, operands:
            case "and" | "or" | "not", _:
                return e.Connective(word, operands, place)
            case "==" | "!=" | "<" | "<=" | ">" | ">=", [left, right]:
                return e.Comparison(word, left, right, place)
            case "in", [value, *members]:
                tested = e.shared(value)
                return e.Connective(
                    "or", [e.Comparison("==", tested, each, place) for each in members], place
                )
            case "cut" | "log", _:
                raise InputError(f"`{word}` makes a variable from the columns of data, after `from`", place)
            case ":", _:
                raise InputError("only `choose` takes outcomes with probabilities", place)
            case "..", _:
                raise InputError("a range stands alone in `uniform`, as in `uniform(1..6)`", place)
            case "if", [condition, then, otherwise]:
                return e.If(condition, then, otherwise, place)
            case "flip", [_, extra, *_]:
                raise InputError("`flip` takes one probability", extra.place)
            case "flip", _:
                return e.Flip(operands[0] if operands else e.Constant(Fraction(1, 2), place), place)
            case "normal", [mean, deviation]:
                return e.Normal(mean, deviation, place)
            case "normal", _:
                hint = "for example `normal(0, 1)`"
                raise InputError("`normal` takes a mean and a standard deviation", place, hint)
        left, right = operands
        return e.arithmetic(word, left, right, place)

    def _leaf(self, term: s.Term, in_chance: bool = False) -> e.Expression:
        if isinstance(term, s.Number):
            return e.Constant(term.value, term.place, term.text)
        if not isinstance(term, s.Name):
            raise e.not_a_number(term.place)
        name, place = term.text, term.place
        if name in self.parameters:
            if in_chance or name not in self.ports:
                return e.Constant(scalars.parameter(name), place, name)
            if self.in_gauss:
                raise InputError(f"`{name}` is both an input and a parameter", place)
        if name not in self.ports:
            number = None if term.quoted else as_number(name)  # as in `x in {1, 2}`
            return e.OutcomeName(name, place) if number is None else e.Constant(number, place, name)
        if (port := self.ports[name]) is None:
            message = f"`{self.title}` has several inputs of type `{name}`, so this names no one of them"
            raise InputError(message, place, "give a table instead")
        return e.Input(port, name, place)


def _is_weighted(term: s.Term) -> TypeGuard[s.Operation]:
    return isinstance(term, s.Operation) and term.operator == ":"


def _function(name: s.Name, operands: Sequence[e.Expression]) -> e.Expression:
    word, place = name.text, name.place
    if word != "abs":
        if len(operands) < 2:
            raise InputError(f"`{word}` takes two numbers or more", place)
        return reduce(lambda left, right: e.arithmetic(word, left, right, place), operands)
    if len(operands) != 1:
        raise InputError("`abs` takes one number", place)
    value = e.shared(operands[0])
    return e.arithmetic("max", value, e.arithmetic("-", e.Constant(Fraction(0), place), value, place), place)
