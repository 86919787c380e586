"""Builds syntax while the parser runs, with a method for each rule and alias of the grammar."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lark import Token

from causaldiagrams.diagram import Kind
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.dag_builder import DagBuilder, dag_declaration
from causaldiagrams.syntax.equation_builder import (
    full_axiom,
    independence_sides,
    independence_theorem,
    positive_axiom,
    sides_under,
    theorem,
)
from causaldiagrams.syntax.model_builder import ModelBuilder
from causaldiagrams.syntax.reading import (
    READING,
    Children,
    as_list,
    as_node,
    fault,
    kind_of,
    name_of,
    optional_name,
    place_of,
    sign_of,
)


def _quoted_text(token: Token) -> s.Name:
    return s.Name(token[1:-1], place_of(token))


def _statement(build: Callable[..., s.Statement]) -> Callable[[object, Children], None]:
    """The method of a statement's rule. It records each at once, so a later syntax error loses none."""

    def record(_: object, children: Children) -> None:
        statement, reading = build(*children), READING.get()
        first_token = children[0] or children[1]  # a kind may be left out
        reading.statements.append((first_token, reading.fault or statement))
        reading.fault = None

    return record


def _generators(kind: Token | None, _: Token, names: s.Names, dom: s.Names, cod: s.Names) -> s.Generators:
    return s.Generators(kind_of(kind, Kind.FREE), [_term_name(name) for name in names], dom, cod)


def _term_name(name: s.Name) -> s.Name:
    if name.text in s.STRUCTURAL and not name.quoted:
        hint = "to use it as a name, put it in backticks wherever it stands"
        fault(f"`{name.text}` is a structural map", name.place, hint)
    return name


def _data_model(
    _: Token, name: Token, dag: Token | None, category: s.Name | None, path: Token, *rest: Any
) -> s.DataModel:
    *options, entries = rest
    chosen: dict[str, Any] = {"category": category}
    for token, field, value in options:
        if field in chosen:
            fault(f"`{token}` is given twice", place_of(token))
        chosen[field] = value
    return s.DataModel(name_of(name), optional_name(dag), _quoted_text(path), entries or [], **chosen)


class SyntaxBuilder(DagBuilder, ModelBuilder):
    # Statements

    types = _statement(lambda _, names: s.Types(names))
    type_abbreviation = _statement(lambda _, name, wires: s.TypeAbbreviation(name_of(name), wires))
    generators = _statement(_generators)
    dag = _statement(dag_declaration)
    let = _statement(lambda _, name, term: s.Let(_term_name(name_of(name)), term))
    definition_with_parameters = _statement(
        lambda _, name, names, term: s.Let(_term_name(name_of(name)), term, [*map(_term_name, names)])
    )
    import_ = _statement(lambda _, path, alias: s.Import(_quoted_text(path), optional_name(alias)))
    axiom = _statement(lambda _, name, dag, *rest: s.Axiom(name_of(name), dag, *sides_under(*rest)))
    full_axiom = _statement(full_axiom)
    positive_axiom = _statement(positive_axiom)
    refute = _statement(lambda _, name, dag, *rest: s.Refute(name_of(name), dag, *sides_under(*rest)))
    theorem = _statement(theorem)
    independence_theorem = _statement(independence_theorem)
    postulate = _statement(lambda _, name, dag, *rest: s.Postulate(name_of(name), dag, *sides_under(*rest)))
    open_theory = _statement(lambda _, name: s.OpenTheory(name_of(name)))
    close_theory = _statement(lambda brace: s.CloseTheory(place_of(brace)))
    use = _statement(lambda _, name, alias, *bindings: s.Use(name_of(name), optional_name(alias), bindings))
    assertion = _statement(lambda _, negation, *rest: s.Assertion(bool(negation), *rest))
    assertion_in = _statement(
        lambda _, negation, claim, gap, within, level: s.Assertion(bool(negation), claim, gap, level, within)
    )
    evaluate = _statement(lambda _, term, level, within: s.Evaluate(term, within, level))
    evaluate_in = _statement(lambda _, term, within, level: s.Evaluate(term, within, level))
    identify = _statement(lambda _, term, sources, within: s.Identify(term, within, sources or ()))
    model = _statement(
        lambda _, name, dag, *rest: s.ModelDeclaration(name_of(name), optional_name(dag), *rest)
    )
    changed_model = _statement(
        lambda _, name, base, entries: s.ChangedModel(name_of(name), name_of(base), entries)
    )
    data_model = _statement(_data_model)
    instrument = _statement(lambda _, name, *branches: s.InstrumentDeclaration(name_of(name), branches))
    morphism = _statement(
        lambda _, n, a, b, *maps: s.MorphismDeclaration(name_of(n), name_of(a), name_of(b), maps)
    )
    style = _statement(lambda _, names, *settings: s.Style(names, settings))

    def style_setting(self, children: list[Token]) -> tuple[s.Name, s.Name | None]:
        word, *value = children
        if not value:
            return name_of(word), None
        return name_of(word), _quoted_text(value[0]) if word == "label" else name_of(value[0])

    equation = sides = citations = as_list

    def file(self, children: Children) -> None:
        """Each statement has been recorded already."""

    def kind(self, children: list[Token]) -> Token:
        return children[0]

    # Proofs

    def step(self, children: Children) -> s.Step:
        equals, term, tactic = children
        if isinstance(term, Token):
            return s.Step(None, tactic, place_of(equals), hole=place_of(term))
        return s.Step(term, tactic, place_of(equals))

    cited = as_node(
        lambda by, cited: s.Tactic("rules", cited, place_of(by), cited[-1].end or cited[-1].name.place)
    )
    simp = as_node(lambda by, cited, end: s.Tactic("simp", cited or [], place_of(by), place_of(end)))
    auto = as_node(
        lambda by, word, cited, end: s.Tactic("auto", cited or [], place_of(by), place_of(end or word))
    )
    citation = as_node(lambda minus, name: s.Cited(name_of(name), backwards=bool(minus)))
    cited_instance = as_node(
        lambda minus, name, *rest: s.Cited(name_of(name), bool(minus), rest[:-1], end=place_of(rest[-1]))
    )
    cited_with_argument = as_node(
        lambda minus, name, term, end: s.Cited(name_of(name), bool(minus), (), term, place_of(end))
    )
    under = independence_equation = as_node(lambda only: only)
    independence = as_node(independence_sides)
    argument = as_node(lambda name, term: s.BoundGenerator(name_of(name), term, None))

    # The lines of a `use`

    bound_type = as_node(lambda _, name, wires: s.TypeAbbreviation(name_of(name), wires))
    bound_dag = as_node(lambda _, name, dag: s.BoundDag(name_of(name), name_of(dag)))
    bound_generator = as_node(lambda _, name, term, tactic: s.BoundGenerator(name_of(name), term, tactic))
    discharged_axiom = as_node(lambda _, name, tactic: s.DischargedAxiom(name_of(name), tactic))

    # Claims

    comparison = as_node(lambda left, sign, right: s.Comparison(left, sign_of(sign), right))
    relation = as_node(lambda word, left, right, given=(): s.Relation(name_of(word), left, right, given))
    triple = as_node(lambda word, *groups: s.Triple(name_of(word), *groups))
    property_of_names = as_node(lambda word, names: s.PropertyOfNames(name_of(word), names))
    property_of_term = as_node(
        lambda word, term, sources: s.PropertyOfTerm(name_of(word), term, sources or ())
    )
