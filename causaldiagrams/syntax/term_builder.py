"""Builds the syntax of terms, expressions and queries."""

from __future__ import annotations

import re

from lark import Token

from causaldiagrams.base import limits
from causaldiagrams.base.errors import Place
from causaldiagrams.causal.query import Bound, Item, Query, Variable
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.reading import (
    Children,
    as_list,
    as_node,
    fault,
    flatten,
    name_of,
    place_of,
    sign_of,
)

_IN_BRACKETS = re.compile(r"(?<=\()\w+")


def _as_name(term: s.Term) -> s.Name | None:
    """In brackets, a variable may be called `id` or `copy`."""
    if isinstance(term, s.Structural) and not term.types:
        return s.Name(term.word, term.place)
    return term if isinstance(term, s.Name) else None


class TermBuilder:
    terms = wires = wire_group = wire_lines = world = items = outcomes = loci = as_list
    wire_line = as_node(s.WireLine)

    def name(self, children: Children) -> s.Name:
        return name_of(children[0])

    within = outcome = name

    def names(self, children: Children) -> s.Names:
        return [name_of(token) for token in children]

    def type(self, children: Children) -> s.Names:
        return flatten([child if isinstance(child, list) else name_of(child) for child in children])

    def type_power(self, children: Children) -> s.Names:
        *factor, exponent = children
        wires, number, place = self.type(factor), exponent[1:].strip(), place_of(exponent)
        if not number.isdigit():
            fault("the power of a type is a whole number", place)
        elif float(number) * max(len(wires), 1) > limits.TYPE_WIDTH:
            fault(f"this power is past the limit of {limits.TYPE_WIDTH:,} wires in one type", place)
        else:
            return [*wires] * int(float(number))
        return wires

    def application(self, children: Children) -> s.Application:
        name = name_of(children[0])
        return s.Application(name, children[1], name.place)

    def sequence(self, children: Children) -> s.Composition:
        return s.Composition(children[::2], [place_of(joint) for joint in children[1::2]], children[0].place)

    def reversed_sequence(self, children: Children) -> s.Composition:
        return self.sequence(children[::-1])

    def tensor(self, children: Children) -> s.Tensor:
        left, right = children
        if isinstance(left, s.Tensor):
            left.parts.append(right)
            return left
        return s.Tensor(children, left.place)

    def structural(self, children: Children) -> s.Structural:
        return s.Structural(children[0].value, children[1:], place_of(children[0]))

    def identities(self, children: Children) -> s.Permutation:
        return s.Permutation(range(children[0].count("id")), place_of(children[0]))

    def typed_identities(self, children: Children) -> s.Structural:
        file, line, column, _ = place = place_of(children[0])
        types = [
            s.Name(name[0], Place(file, line, column + name.start(), len(name[0])))
            for name in _IN_BRACKETS.finditer(children[0])
        ]
        return s.Structural("id", [types], place)

    def number(self, children: Children) -> s.Number:
        return s.Number(children[0].value, place_of(children[0]))

    def binary(self, children: Children) -> s.Operation:
        return s.Operation(sign_of(children[1]), children[::2], place_of(children[1]))

    def prefix(self, children: Children) -> s.Operation:
        return s.Operation(sign_of(children[0]), children[1:], place_of(children[0]))

    def signed(self, children: Children) -> s.Operation:
        """`-x` is `0 - x`, so that no reader of arithmetic needs a case for it."""
        sign, operand = children
        return s.Operation(sign_of(sign), [s.Number("0", place_of(sign)), operand], place_of(sign))

    def in_model(self, children: Children) -> s.InModel:
        term, model = children
        return s.InModel(term, model, model.place)

    def bracket(self, children: Children) -> s.Bracket | s.Weights:
        opening, terms = children
        names = list(filter(None, map(_as_name, terms)))
        if len(names) == len(terms):
            return s.Bracket(None, names, "", [], place_of(opening))
        return s.Weights(terms, place_of(opening))

    def conditional(self, children: Children) -> s.Bracket:
        opening, terms, bar, given = children
        prior = self._variables(self.bracket([opening, terms]))
        return prior._replace(bar=sign_of(bar), given=given or [])

    def bracket_in(self, children: Children) -> s.Bracket:
        return self._variables(children[1])._replace(dag=name_of(children[0]))

    def _variables(self, bracket: s.Bracket | s.Weights) -> s.Bracket:
        if isinstance(bracket, s.Bracket):
            return bracket
        other = next(item for item in bracket.items if not _as_name(item))
        fault("expected the name of a variable", other.place, "any text is a name inside backticks")
        return s.Bracket(None, [], "", [], bracket.place)

    def comb(self, children: Children) -> s.Comb:
        return s.Comb(name_of(children[1]), place_of(children[0]))

    def named_wires(self, children: Children) -> s.NamedWires:
        word, *groups, lines, returned = children
        inputs = [(name, wires) for names, wires in filter(None, groups) for name in names]
        outputs, given = returned or ([], [])
        return s.NamedWires(inputs, lines, outputs, place_of(word), given)

    returned = as_node(lambda wires, given=(): (wires or [], given))

    def effect_line(self, children: Children) -> s.WireLine:
        return s.WireLine([], children)

    def call(self, children: Children) -> s.Call:
        callee, arguments = children
        if isinstance(callee, Token):
            callee = (
                s.Structural(callee.value, [], place_of(callee))
                if callee in s.STRUCTURAL
                else name_of(callee)
            )
        return s.Call(callee, arguments or [], callee.place)

    # Queries

    def query(self, children: Children) -> s.QueryTerm:
        word, targets, conditions = children
        return s.QueryTerm(Query(tuple(targets), tuple(conditions or ()), mean=word == "E"), place_of(word))

    def conditions(self, children: Children) -> Children:
        return flatten(children)

    several = conditions

    def intervened(self, children: Children) -> list[Item]:
        return [item._replace(intervened=True) for item in children[0]]

    def item(self, children: Children) -> Item:
        return Item(children[0])

    def variable(self, children: Children) -> Variable:
        return Variable(name_of(children[0]).text, tuple(children[1] or ()))

    def nested_setting(self, children: Children) -> tuple[str, Variable]:
        return name_of(children[0]).text, self.variable(children[1:])

    def numeric_outcome(self, children: Children) -> s.Name:
        text = "".join(children).removeprefix("+")
        return s.Name(text, place_of(children[0])._replace(length=len(text)))

    is_outcome = as_node(lambda variable, outcome: Item(variable, (outcome.text,)))
    is_not_outcome = as_node(lambda variable, _, outcome: Item(variable, (outcome.text,), negated=True))
    is_bounded = as_node(
        lambda variable, sign, limit: Item(variable, (), bound=Bound(sign_of(sign), limit.text))
    )
    is_among = as_node(lambda variable, outcomes: Item(variable, tuple(each.text for each in outcomes)))
    setting = as_node(lambda name, outcome: (name_of(name).text, outcome.text))

    # Probes

    probe = as_node(lambda word, loci: s.Probe(loci, place_of(word)))
    locus = as_node(lambda name, *choices: s.Locus(name_of(name), choices))
    choice = as_node(lambda name: s.Choice("instrument", name_of(name)))
    observe = as_node(lambda word: s.Choice("observe", name_of(word)))
    set_locus = as_node(lambda outcome: s.Choice("do", outcome))
