"""The type and picture of what is under the cursor, and the verdict or value of its statement."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import shortened
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Diagram, Generator, show_arrow, show_type
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.cursor import Cursor, LocalName
from causaldiagrams.editor.diagnostics import PENDING
from causaldiagrams.editor.expected import LocalSort, openings
from causaldiagrams.editor.terms_at_cursor import QUERY_WORDS, bracketed_term, sides_at, wire_type
from causaldiagrams.editor.word_notes import word_note
from causaldiagrams.elaborate.declared import Declared, Equation
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.value_boxes import ValueDiagram
from causaldiagrams.render.figure import Figure
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import Token, TokenSort
from causaldiagrams.syntax.parser import summary
from causaldiagrams.views.catalogue import Entry
from causaldiagrams.views.info import headline
from causaldiagrams.views.pictures import Illustrator

_MOST_DRAWN = 60  # boxes or variables; a larger picture is slow, and of no use in a tooltip
_LONGEST_TERM = 80  # characters
Subject: TypeAlias = Dag | Sequence[Diagram]  # what to draw: a DAG, a term, or the sides of an equation


class Note(NamedTuple):
    text: str  # in the language's own notation
    subject: Subject = ()


def subject_of(entry: Entry) -> Subject:
    meaning = entry.meaning
    if isinstance(meaning, Equation):
        return meaning.lhs, meaning.rhs
    if isinstance(meaning, Generator | Diagram):
        return [Diagram.of(meaning) if isinstance(meaning, Generator) else meaning]
    dag = meaning.dag if isinstance(meaning, Declared) else meaning
    return dag if isinstance(dag, Dag) else ()


def small_figure(subject: Subject, illustrator: Illustrator) -> Figure | None:
    """None if there is nothing to draw, or too much for a tooltip."""
    if isinstance(subject, Dag):
        return illustrator.dag(subject) if len(subject.variables) <= _MOST_DRAWN else None
    if not subject or not all(map(_fits_a_tooltip, subject)):
        return None
    if len(subject) == 1:
        return illustrator.diagram(subject[0])
    return illustrator.equation(subject[0], subject[1])


def _fits_a_tooltip(diagram: Diagram) -> bool:
    boxes, ends = diagram.size
    return not isinstance(diagram, ValueDiagram) and boxes <= _MOST_DRAWN and boxes + ends <= 8 * _MOST_DRAWN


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
    return any(opening.bracket == "[" or opening.word in QUERY_WORDS for opening in openings(cursor.before))


def _of_declaration(entry: Entry, analysis: Analysis) -> Iterator[Note]:
    yield Note(headline(entry), subject_of(entry))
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
    return Note(f"wire {name} : {show_type(wire_type(cursor, cursor.diagram, name))}")


def _of_term(cursor: Cursor, token: Token) -> Iterator[Note]:
    """The smallest term in brackets around the cursor, or else the whole term, equation or step."""
    if found := bracketed_term(cursor, token):
        text, diagram = found
        label = shortened(summary(text), _LONGEST_TERM)
        yield Note(f"{label} : {show_arrow(diagram.dom, diagram.cod)}", [diagram])
    elif sides := sides_at(cursor, token):
        yield Note(show_arrow(sides[0].dom, sides[0].cod), sides)
