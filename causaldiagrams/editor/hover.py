"""The type and picture of what is under the cursor, and the verdict or value of its statement."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import shortened
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram, Generator, show_arrow, show_type
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.cursor import Cursor, LocalName
from causaldiagrams.editor.diagnostics import PENDING
from causaldiagrams.editor.expected import LocalSort, openings
from causaldiagrams.editor.word_notes import word_note
from causaldiagrams.elaborate.declared import Declared, Equation
from causaldiagrams.elaborate.scope import Definition, dag_behind
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.elaborate.terms.value_boxes import ValueDiagram
from causaldiagrams.elaborate.values.model_choice import ModelChoice
from causaldiagrams.render.figure import Figure
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import Token, TokenSort
from causaldiagrams.syntax.parser import parse_term, summary
from causaldiagrams.views.catalogue import Entry
from causaldiagrams.views.info import headline
from causaldiagrams.views.pictures import Illustrator

_MOST_DRAWN = 60  # boxes or variables; a larger picture is slow, and of no use in a tooltip
_LONGEST_TERM = 80  # characters
_QUERY_WORDS = ("probe", "P", "E")
_TERM_WORDS = (*s.STRUCTURAL, "diagram", "comb", *_QUERY_WORDS)


class Note(NamedTuple):
    """Text in the language's own notation, and what to draw: a DAG, a term, or the sides of an equation."""

    text: str
    subject: Dag | Sequence[Diagram] = ()

    def figure(self, illustrator: Illustrator) -> Figure | None:
        subject = self.subject
        if isinstance(subject, Dag):
            return illustrator.dag(subject) if len(subject.variables) <= _MOST_DRAWN else None
        is_drawn = all(not isinstance(d, ValueDiagram) and sum(d.size) <= 8 * _MOST_DRAWN for d in subject)
        if not subject or not is_drawn or max(diagram.size[0] for diagram in subject) > _MOST_DRAWN:
            return None
        return (
            illustrator.equation(subject[0], subject[1]) if subject[1:] else illustrator.diagram(subject[0])
        )


def notes(cursor: Cursor) -> list[Note]:
    """Runs no claim and builds no model, so that it never waits for the checker."""
    token = cursor.token
    if not token or token.sort is TokenSort.COMMENT:
        return []
    found = cursor.meaning()
    if isinstance(found, Entry) and not _in_bracket_term(cursor):
        return list(_of_declaration(found, cursor.analysis))
    shown = []
    with suppress(InputError):  # which the diagnostics report
        shown = [_of_local(found, cursor)] if isinstance(found, LocalName) else list(_of_term(cursor, token))
    if not shown and isinstance(found, Entry):
        return list(_of_declaration(found, cursor.analysis))
    if said := word_note(token, cursor):
        shown.append(Note(said))
    is_heading = token == cursor.tokens[0]
    if is_heading or isinstance(cursor.located.statement, s.Evaluate | s.Identify):
        shown += _of_verdict(cursor.located.place, cursor.analysis)
    return shown


def _in_bracket_term(cursor: Cursor) -> bool:
    return any(opening.bracket == "[" or opening.word in _QUERY_WORDS for opening in openings(cursor.before))


def _of_declaration(entry: Entry, analysis: Analysis) -> Iterator[Note]:
    meaning = entry.meaning
    if isinstance(meaning, Equation):
        yield Note(headline(entry), (meaning.lhs, meaning.rhs))
    elif isinstance(meaning, Generator | Diagram):
        yield Note(headline(entry), [Diagram.of(meaning) if isinstance(meaning, Generator) else meaning])
    else:
        dag = meaning.dag if isinstance(meaning, Declared) else meaning
        yield Note(headline(entry), dag if isinstance(dag, Dag) else ())
    if entry.sort != Sort.VARIABLE:
        yield from _of_verdict(entry.place, analysis)


def _of_verdict(place: Place, analysis: Analysis) -> Iterator[Note]:
    if not (check := analysis.check_at(place)):
        return
    if not (verdict := analysis.verdict(check)):
        yield Note(PENDING)
        return
    yield from map(Note, verdict.printed)
    if (result := verdict.result) is not None:
        grounds = f", and rests on {', '.join(map(quote, result.axioms))}" if result.axioms else ""
        yield Note(f"{result.verdict}{grounds}\n{result.explanation if result.ok else ''}".strip())


def _of_local(local: LocalName, cursor: Cursor) -> Note:
    name = quote(local.name.text)
    if local.sort != LocalSort.WIRE or not cursor.diagram:
        return Note(f"{local.sort} {name}")
    # A wire's type is the output of its diagram, were that to return just this wire.
    tokens = _bracketed(cursor.tokens, cursor.diagram.start)
    end = next((token for token in tokens if token.text == "return"), tokens[-1])
    text = cursor.located.text[cursor.tokens[cursor.diagram.start - 1].offset : end.offset]
    return Note(f"wire {name} : {show_type(_read(f'{text} return {name} }}', cursor).cod)}")


def _of_term(cursor: Cursor, token: Token) -> Iterator[Note]:
    """The smallest term in brackets around the cursor, or else the whole term, equation or step."""
    for tokens in _enclosing(cursor, token):
        text = cursor.located.text[tokens[0].offset : tokens[-1].end]
        with suppress(InputError):  # a list of arguments, or a term whose types only its context tells
            diagram = _read(text, cursor)
            yield Note(f"{_label(text)} : {show_arrow(diagram.dom, diagram.cod)}", [diagram])
            return
    if sides := sides_at(cursor, token):
        yield Note(show_arrow(sides[0].dom, sides[0].cod), sides)


def _enclosing(cursor: Cursor, token: Token) -> Iterator[Sequence[Token]]:
    tokens = cursor.tokens
    index = tokens.index(token)
    takes_brackets = (
        token.text in _TERM_WORDS and "".join(t.text for t in tokens[index + 1 : index + 2]) == "("
    )
    for opening in reversed(openings(tokens[: index + (token.nesting > 0) + 2 * takes_brackets])):
        is_qualified = opening.bracket == "[" and opening.word in cursor.scope.objects.meanings
        if (
            is_qualified
            or opening.word in _TERM_WORDS
            or isinstance(cursor.scope.term(opening.word), Definition)
        ):
            yield [tokens[opening.start - 1], *_bracketed(tokens, opening.start)]
        elif opening.bracket == "[" or not tokens[opening.start - 1].is_word:
            yield _bracketed(tokens, opening.start)


def _bracketed(tokens: Sequence[Token], start: int) -> Sequence[Token]:
    """From an opening bracket to its partner; for the inputs of a `diagram`, on to the end of its body."""
    depth, is_diagram = 0, tokens[start - 1].text == "diagram"
    for index in range(start, len(tokens)):
        depth += tokens[index].nesting
        if not depth and not (is_diagram and tokens[index].text == ")"):
            return tokens[start : index + 1]
    return tokens[start:]


def sides_at(cursor: Cursor, token: Token) -> Sequence[Diagram]:
    match cursor.located.statement:
        case s.Identify(term, _, sources):
            passed = [source for source in sources if source.place <= token.place]
            return [_reader(cursor).diagram([term, *passed][-1])]
        case s.Let(_, term) | s.Evaluate(term):
            return [_reader(cursor).diagram(term)]
        case s.Axiom(_, _, lhs, rhs) | s.Postulate(_, _, lhs, rhs) | s.Refute(_, _, lhs, rhs):
            return _reader(cursor).equal_sides([lhs, rhs])
        case s.FullAxiom(_, _, term) | s.Assertion(claim=s.PropertyOfTerm(s.Name("full"), term)):
            return [_reader(cursor).diagram(term)]
        case s.Assertion(claim=s.Comparison(left, _, right)):
            return _reader(cursor).equal_sides(
                [t for t in (left, right) if not isinstance(t, s.Weights)] or [left]
            )
        case s.Theorem(_, _, first, steps):
            written = [step for step in steps if step.term is not None]
            diagrams = _reader(cursor).equal_sides([first, *(step.term for step in steps if step.term)])
            reached = sum(step.place <= token.place for step in written)
            if token == cursor.tokens[0]:
                return [diagrams[0], diagrams[-1]]
            return diagrams[reached - any(step.place == token.place for step in written) : reached + 1]
    return ()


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
    return ModelChoice(None, scope).reader if is_question else TermReader(scope, with_values=True)


def _label(text: str) -> str:
    return shortened(summary(text), _LONGEST_TERM)
