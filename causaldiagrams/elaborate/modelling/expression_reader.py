"""Reads the syntax of an expression in a model into its tree, looking up each name."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.elaborate.modelling.entries import Defined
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
        for port, wire in enumerate(defined.generator.dom if defined else ()):
            self.ports[wire] = None if wire in self.ports else port

    @exact_cost.metered()
    def read(self, term: s.Term) -> e.Expression:
        return trampoline(self._operation(term, False)) if isinstance(term, s.Operation) else self._leaf(term)

    def _operation(self, operation: s.Operation, in_chance: bool) -> Recursive[e.Expression]:
        word, terms, place = operation
        in_chance = word == "flip" or in_chance and (word == "if" or word in e.ARITHMETIC)
        operands: list[e.Expression] = []
        for term in terms:
            is_chance = in_chance and (word != "if" or bool(operands))  # a condition is none
            if isinstance(term, s.Operation):
                operands.append((yield self._operation(term, is_chance)))
            else:
                operands.append(self._leaf(term, is_chance))
        match word, operands:
            case "and" | "or" | "not", _:
                return e.Connective(word, operands, place)
            case "==" | "!=", [left, right]:
                return e.Comparison(word, left, right, place)
            case "cut" | "log" | "in" | "<" | "<=" | ">" | ">=", _:
                raise InputError(f"`{word}` makes a variable from the columns of data, after `from`", place)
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
        result = operands.pop(0) if operands[1:] else e.Constant(Fraction(0), place)  # `-x` is `0 - x`
        for operand in operands:
            result = e.arithmetic(word, result, operand, place)
        return result

    def _leaf(self, term: s.Term, in_chance: bool = False) -> e.Expression:
        if isinstance(term, s.Number):
            return e.Constant(term.value, term.place, term.text)
        if not isinstance(term, s.Name):
            raise e.not_a_number(term.place)
        name, place = term
        if name in self.parameters:
            if in_chance or name not in self.ports:
                return e.Constant(scalars.parameter(name), place, name)
            if self.in_gauss:
                raise InputError(f"`{name}` is both an input and a parameter", place)
        if name not in self.ports:
            return e.OutcomeName(name, place)
        if (port := self.ports[name]) is None:
            message = f"`{self.title}` has several inputs of type `{name}`, so this names no one of them"
            raise InputError(message, place, "give a table instead")
        return e.Input(port, name, place)
