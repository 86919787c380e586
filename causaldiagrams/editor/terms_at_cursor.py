"""The diagrams of the terms around the cursor, read again from the statement's text or syntax."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from causaldiagrams.base.errors import InputError
from causaldiagrams.diagram import Diagram, Type
from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.editor.expected import Opening, openings
from causaldiagrams.elaborate.scope import Definition, dag_behind
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import Token
from causaldiagrams.syntax.parser import parse_term

QUERY_WORDS = ("probe", "P", "E")
_TERM_WORDS = (*s.STRUCTURAL, "diagram", "comb", *QUERY_WORDS)


def wire_type(cursor: Cursor, diagram: Opening, wire: str) -> Type:
    """The output of the `diagram` term, were that to return just this wire."""
    tokens = _bracketed(cursor.tokens, diagram.start)
    end = next((token for token in tokens if token.text == "return"), tokens[-1])
    text = cursor.located.text[cursor.tokens[diagram.start - 1].offset : end.offset]
    return _read(f"{text} return {wire} }}", cursor).cod


def bracketed_term(cursor: Cursor, token: Token) -> tuple[str, Diagram] | None:
    """The text and the diagram of the smallest term in brackets around a token."""
    for tokens in _enclosing(cursor, token):
        text = cursor.located.text[tokens[0].offset : tokens[-1].end]
        with suppress(InputError):  # a list of arguments, or a term whose types only its context tells
            return text, _read(text, cursor)
    return None


def sides_at(cursor: Cursor, token: Token) -> Sequence[Diagram]:
    """The whole term, or the two sides of the equation or step, that a token is in."""
    match cursor.located.statement:
        case s.Identify(term, _, sources):
            passed = [source for source in sources if source.place <= token.place]
            return [_reader(cursor).diagram(passed[-1] if passed else term)]
        case s.Let(_, term) | s.Evaluate(term):
            return [_reader(cursor).diagram(term)]
        case s.Axiom(_, _, lhs, rhs) | s.Postulate(_, _, lhs, rhs) | s.Refute(_, _, lhs, rhs):
            return _reader(cursor).equal_sides([lhs, rhs])
        case s.FullAxiom(_, _, term) | s.Assertion(claim=s.PropertyOfTerm(s.Name("full"), term)):
            return [_reader(cursor).diagram(term)]
        case s.Assertion(claim=s.Comparison(left, _, right)):
            terms = [side for side in (left, right) if not isinstance(side, s.Weights)]
            return _reader(cursor).equal_sides(terms or [left])
        case s.Theorem(_, _, first, steps):
            diagrams = _reader(cursor).equal_sides([first, *(step.term for step in steps if step.term)])
            if token == cursor.tokens[0]:
                return [diagrams[0], diagrams[-1]]
            signs = [step.place for step in steps if step.term]
            reached = sum(sign <= token.place for sign in signs)
            return diagrams[reached - 1 : reached + 1] if token.place in signs else [diagrams[reached]]
    return ()


def _enclosing(cursor: Cursor, token: Token) -> Iterator[Sequence[Token]]:
    """The tokens of each pair of brackets around a token, innermost first, with any word that calls it."""
    tokens, scope = cursor.tokens, cursor.scope
    end = tokens.index(token)
    if token.nesting > 0:
        end += 1
    elif token.text in _TERM_WORDS and [each.text for each in tokens[end + 1 : end + 2]] == ["("]:
        end += 2
    for bracket, word, start in reversed(openings(tokens[:end])):
        is_qualified = bracket == "[" and word in scope.objects.meanings
        if is_qualified or word in _TERM_WORDS or isinstance(scope.term(word), Definition):
            yield [tokens[start - 1], *_bracketed(tokens, start)]
        elif bracket == "[" or not tokens[start - 1].is_word:
            yield _bracketed(tokens, start)


def _bracketed(tokens: Sequence[Token], start: int) -> Sequence[Token]:
    """From an opening bracket to its partner; for the inputs of a `diagram`, on to the end of its body."""
    depth, is_diagram = 0, tokens[start - 1].text == "diagram"
    for index in range(start, len(tokens)):
        depth += tokens[index].nesting
        if not depth and not (is_diagram and tokens[index].text == ")"):
            return tokens[start : index + 1]
    return tokens[start:]


def _read(text: str, cursor: Cursor) -> Diagram:
    return _reader(cursor).diagram(parse_term(text, cursor.place.file))


def _reader(cursor: Cursor) -> TermReader:
    statement, scope = cursor.located.statement, cursor.scope
    named = getattr(statement, "within", None) or getattr(statement, "dag", None)
    if isinstance(statement, s.ChangedModel):
        named = statement.name
    if named:
        return TermReader(scope, dag_behind(scope.find(named, Sort.DAG, Sort.MODEL)), with_values=True)
    is_question = isinstance(statement, s.Assertion | s.Evaluate)
    return TermReader(scope, scope.dag_of_all_models() if is_question else None, with_values=True)
