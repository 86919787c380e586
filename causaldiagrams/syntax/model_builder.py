"""Builds the syntax of the entries of models, instruments and morphisms."""

from __future__ import annotations

from lark import Token

from causaldiagrams.base.errors import Place
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.reading import (
    Children,
    as_list,
    as_node,
    flatten,
    name_of,
    optional_name,
    place_of,
)
from causaldiagrams.syntax.term_builder import TermBuilder


def _plain_row(text: str, place: Place) -> s.Weights:
    return s.Weights([s.Number(digits, place) for digits in text[1:-1].replace(" ", "").split(",")], place)


class ModelBuilder(TermBuilder):
    entries = single_outcome = outcome_map = as_list
    definition = as_node(s.Definition)
    row = as_node(s.Row)
    branch = as_node(s.Branch)
    weighted_option = as_node(lambda option, weight: s.Operation(":", [option, weight], option.place))
    span = as_node(lambda low, high: s.Operation("..", [low, high], low.place))

    def membership(self, children: Children) -> s.Operation:
        value, outcomes = children
        return s.Operation("in", [value, *outcomes], value.place)

    def model_let(self, children: Children) -> s.ModelLet:
        name, parameters, body = children
        return s.ModelLet(name_of(name), parameters or [], body)

    def function_call(self, children: Children) -> s.Application:
        name = name_of(children[0])
        return s.Application(name, children[1:], name.place)

    def listed_outcomes(self, children: Children) -> s.Outcomes:
        return s.Outcomes(children[0], flatten(children[1:]))

    def counted_outcomes(self, children: Children) -> s.Outcomes:
        return s.Outcomes(children[0], self.number(children[1:]))

    def parameters(self, children: Children) -> s.Parameters:
        return s.Parameters(children[0])

    def mechanism_target(self, children: Children) -> s.Bracket:
        dag, opening, variable, given = children
        bar = "|" if given else ""
        return s.Bracket(optional_name(dag), [name_of(variable)], bar, given or [], place_of(opening))

    def plain_row(self, children: Children) -> s.Weights:
        return _plain_row(children[0].value, place_of(children[0]))

    def weights(self, children: Children) -> s.Weights:
        return s.Weights([item for item in children[1:] if item is not None], place_of(children[0]))

    def rows(self, children: Children) -> s.Rows:
        return s.Rows(children[1:], place_of(children[0]))

    def state_as_set(self, children: Children) -> s.Rows:
        return self.state_as_set_of_tuples([children[0], *([outcome] for outcome in children[1])])

    def state_as_set_of_tuples(self, children: Children) -> s.Rows:
        return s.Rows([s.Row([], self.outcome_set(children))], place_of(children[0]))

    def plain_labelled_row(self, children: Children) -> s.Row:
        """`a, b -> [0.1, 0.9]`, which is one token, so that a large table is read quickly."""
        file, line, start, _ = place_of(children[0])
        labels, _, numbers = children[0].value.rpartition("-> ")
        patterns, column = [], start
        for label in labels.rstrip().split(", "):
            patterns.append(s.Name(label.strip("`"), Place(file, line, column, len(label))))
            column += len(label) + 2
        return s.Row(patterns, _plain_row(numbers, Place(file, line, start + len(labels) + 3, len(numbers))))

    def outcome_set(self, children: Children) -> s.OutcomeSet:
        return s.OutcomeSet([member for member in children[1:] if member is not None], place_of(children[0]))

    # Each option of a `DataModel` gives its keyword, the field that it sets, and the value.

    weight_option = as_node(lambda word, column: (word, "weight", name_of(column)))
    missing_option = as_node(lambda word: (word, "drop_missing", True))
    fitted_option = as_node(lambda word: (word, "fitted", name_of(word)))
    where_option = as_node(lambda word, test: (word, "where", test))
    probing_option = as_node(lambda word, loci: (word, "probing", loci))

    def smoothing_option(self, children: Children) -> tuple[Token, str, s.Expression]:
        word, *parts = children
        numbers = [self.number([token]) for token in parts[::2]]
        return word, "smoothing", s.Operation("/", numbers, numbers[0].place) if parts[1:] else numbers[0]
