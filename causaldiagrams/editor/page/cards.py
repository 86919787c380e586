"""What the cursor is on, as cards: first those that are quick to make, and then those that take work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.names import quote
from causaldiagrams.base.wording import shortened
from causaldiagrams.causal.dag import Dag
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.editor.diagnostics import Severity, problems
from causaldiagrams.editor.hover import Subject, notes, small_figure, subject_of
from causaldiagrams.editor.memory import Checked
from causaldiagrams.editor.page.blocks import Gallery, code, prose
from causaldiagrams.editor.page.messages import Block, Card, CursorView
from causaldiagrams.editor.page.offsets import Offsets
from causaldiagrams.editor.page.pointing import ProofAtCursor, Tries
from causaldiagrams.editor.page.verdicts import badge
from causaldiagrams.editor.terms_at_cursor import sides_at
from causaldiagrams.elaborate.declared import Equation
from causaldiagrams.elaborate.results import Result
from causaldiagrams.elaborate.scope import dag_behind
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.values.questions import valuation
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import last_place
from causaldiagrams.syntax.parser import summary
from causaldiagrams.views.catalogue import Entry, catalogue
from causaldiagrams.views.info import headline
from causaldiagrams.views.pictures import Illustrator

_LONGEST_TITLE = 120  # characters
_MOST_DECLARED = 4  # pictures, for one statement
_MOST_LISTED = 40  # names, for an import


class StatementCards:
    """The cards of the statement at a place. In a comment, they are those of the statement that follows."""

    def __init__(
        self, analysis: Analysis, place: Place, offsets: Offsets, gallery: Gallery, tries: Tries
    ) -> None:
        self._analysis, self._offsets, self._gallery = analysis, offsets, gallery
        self._cursor = cursor = Cursor(analysis, _place_meant(analysis, place))
        self.check = analysis.check_at(cursor.place)
        self._illustrator = Illustrator(cursor.scope)
        is_theorem = isinstance(cursor.located.statement, s.Theorem)
        self.proof = ProofAtCursor(cursor, self.check, offsets, tries) if self.check and is_theorem else None

    @property
    def _verdict(self) -> Checked | None:
        return self._analysis.verdict(self.check) if self.check else None

    def view(self) -> CursorView:
        located, verdict = self._cursor.located, self._verdict
        errors = [] if verdict and not verdict.error else self._errors()
        title = self.proof.title() if self.proof else summary(located.text)
        card = Card(title=shortened(title, _LONGEST_TITLE), blocks=[*errors])
        if errors:
            card["tone"], card["verdict"] = "bad", "error"
        elif self._cursor.index >= 0:
            if self.check:
                card["tone"], card["verdict"] = badge(verdict)
            card["blocks"] += self._pictures()
            if self.proof:
                card["blocks"] += map(prose, self.proof.faults())
            if verdict:
                for value, text in zip(verdict.values, verdict.printed, strict=True):
                    card["blocks"] += self._gallery.value(value, text, self._illustrator)
                if verdict.result is not None:
                    card["blocks"] += self._grounds(verdict.result)
        return {
            "line": located.place.line,
            "cards": [card] if card["title"] else [],
            "is_broken": bool(errors),
            "is_pending": bool(self.check and not verdict),
            "search": self.proof.search_label() if self.proof else "",
        }

    def details(self, most_offers: int) -> list[Card]:
        offers = self.proof.offers(most_offers) if self.proof else []
        return [
            *offers,
            *self._compared_values(),
            *self._derivation(),
            *(list(self._under_cursor()) or self._graph_asked()),
        ]

    def _errors(self) -> list[Block]:
        analysis, index = self._analysis, self._cursor.index
        return [
            prose(problem.message)
            for problem in problems(analysis)
            if problem.severity is Severity.ERROR and analysis.index_at(problem.first) == index
        ]

    def _pictures(self) -> Iterator[Block]:
        statement, figure = self._cursor.located.statement, self._gallery.figure
        result = verdict.result if (verdict := self._verdict) else None
        if self.proof:
            result = self.proof.focused()
        if result is not None and result.steps:
            yield from figure(partial(self._illustrator.result, result))
        elif isinstance(statement, s.Assertion) and not isinstance(statement.claim, s.Comparison):
            yield from self._small_picture(self._dag_asked() or ())
        elif isinstance(statement, s.Theorem | s.Refute):
            with suppress(InputError):  # which its check will report
                yield from self._small_picture(sides_at(self._cursor, self._cursor.tokens[0]))
        else:
            yield from self._declarations(statement)

    def _declarations(self, statement: s.Statement) -> Iterator[Block]:
        """Pictures of the first few, after a list if there are more, or if the text does not name them."""
        entries = self._declared()
        drawn = [entry for entry in entries if subject_of(entry)]
        if len(drawn) > _MOST_DECLARED or (isinstance(statement, s.Import | s.Use) and entries):
            more = "\n..." if len(entries) > _MOST_LISTED else ""
            yield code("\n".join(map(headline, entries[:_MOST_LISTED])) + more)
        if not isinstance(statement, s.Use):
            for entry in drawn[:_MOST_DECLARED]:
                if not isinstance(entry.meaning, Equation) or not entry.meaning.result:
                    yield from self._gallery.figure(partial(self._illustrator.entry, entry))

    def _small_picture(self, subject: Subject) -> list[Block]:
        return self._gallery.figure(partial(small_figure, subject, self._illustrator))

    def _declared(self) -> list[Entry]:
        if isinstance(self._cursor.located.statement, s.CloseTheory):
            return []
        before = self._analysis.scope_before(self._cursor.index)
        earlier = {(entry.name, entry.sort) for entry in catalogue(before)}
        entries = catalogue(self._cursor.scope)
        return [e for e in entries if (e.name, e.sort) not in earlier and e.sort is not Sort.VARIABLE]

    def _dag_asked(self) -> Dag | None:
        scope, named = self._cursor.scope, reversed(self._cursor.tokens)
        meanings = (scope.objects.meanings.get(token.name) for token in named)
        if found := next(filter(None, meanings), None):
            return dag_behind(found)
        dags = list(islice(scope.dags(), 2))
        return dags[0] if len(dags) == 1 else None

    def _grounds(self, result: Result) -> Iterator[Block]:
        """The reasons, countermodel and axioms. A step's reason is left out, since its picture shows it."""
        for place, message in result.reasons:
            if place == result.place or not self.proof:
                yield (code if "\n" in message else prose)(message)
        if result.countermodel:
            yield code(result.countermodel)
        yield from (prose(f"Warning: {message}.") for _, message in result.warnings)
        if result.axioms:
            yield prose(f"It rests on {', '.join(f'`{name}`' for name in result.axioms)}.")

    def _compared_values(self) -> Iterator[Card]:
        statement = self._cursor.located.statement
        if not self.check or not self._verdict:
            return
        if isinstance(statement, s.Assertion) and isinstance(statement.claim, s.Comparison):
            left, _, right = statement.claim
            for title, term in ("The left side", left), ("The right side", right):
                if not isinstance(term, s.Weights | s.Number):
                    with suppress(InputError):  # a side whose types only the other tells
                        value = valuation(term, statement.within, self.check.before.copy())(None)
                        blocks = self._gallery.value(value, str(value), self._illustrator)
                        yield Card(title=title, blocks=[*blocks])

    def _derivation(self) -> Iterator[Card]:
        if (verdict := self._verdict) and isinstance(self._cursor.located.statement, s.Identify):
            from causaldiagrams.causal.identification.verdict import Identification
            from causaldiagrams.editor.page.derived import proof_card

            for value in verdict.values:
                assert isinstance(value, Identification)
                yield proof_card(value, self._analysis, self._offsets, self._gallery)

    def _graph_asked(self) -> list[Card]:
        is_question = isinstance(self._cursor.located.statement, s.Evaluate | s.Identify)
        dag = self._dag_asked() if is_question else None
        blocks = self._small_picture(dag) if dag else []
        return [Card(title=f"dag {quote(dag.name)}", blocks=blocks)] if dag and blocks else []

    def _under_cursor(self) -> Iterator[Card]:
        """A name or a term in brackets, unless that is what the statement declares."""
        found = self._cursor.meaning()
        if (
            isinstance(found, Entry)
            and found.place >= self._cursor.located.place
            and found.place.file == self._cursor.place.file
        ):
            return
        for note in notes(self._cursor)[:1]:
            if " : " in note.text and (blocks := self._small_picture(note.subject)):
                yield Card(title=shortened(" ".join(note.text.split()), _LONGEST_TITLE), blocks=blocks)


def _place_meant(analysis: Analysis, place: Place) -> Place:
    """The place itself, unless it is outside every statement. A comment is about what follows it."""
    statements, index = analysis.own_statements, analysis.index_at(place)
    if index >= 0:
        line = analysis.text.split("\n")[place.line - 1]
        if place.line <= last_place(statements[index]).line or not line.strip():
            return place
    later = (at for at in statements[index + 1 :] if not isinstance(at.statement, s.Types | s.OpenTheory))
    return next((located.place for located in later), place)
