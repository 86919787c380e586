"""What stands at a place in a statement, and what sort of name belongs there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.expected import (
    BINDING_WORDS,
    Expected,
    LocalSort,
    Opening,
    expected_after,
    openings,
)
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import Token, TokenSort, tokens
from causaldiagrams.views.catalogue import Entry


class LocalName(NamedTuple):
    """A name that no name space holds: a wire, a parameter or an outcome."""

    sort: LocalSort
    name: s.Name


class Cursor:
    """`token` is the one at the cursor, or the name that ends there; `before` are those that precede it."""

    def __init__(self, analysis: Analysis, place: Place) -> None:
        self.analysis, self.place = analysis, place
        self.index = analysis.index_at(place)
        blank = s.Located(s.Unreadable("", ()), Place(place.file), analysis.sources.get(place.file, ""))
        self.located = analysis.own_statements[self.index] if self.index >= 0 else blank
        everything = tokens(self.located.text, self.located.place)
        touching = [token for token in everything if _touches(token.place, place)]
        self.token = max(reversed(touching), key=lambda token: token.is_word, default=None)
        self.tokens = [token for token in everything if token.sort is not TokenSort.COMMENT]
        start = place
        if self.token and self.token.sort not in (TokenSort.NUMBER, TokenSort.SIGN):
            start = self.token.place
        self.before = [token for token in self.tokens if token.place[:3] < start[:3]]
        self.opens_line = not self.before or self.before[-1].place.line < place.line

    @cached_property
    def scope(self) -> Scope:
        """With the names that this statement declares."""
        return self.analysis.scope_before(self.index + 1)

    @cached_property
    def expected(self) -> Expected:
        return expected_after(self.before, self.opens_line)

    @cached_property
    def diagram(self) -> Opening | None:
        """The bracket that follows the word of the innermost `diagram` around the cursor."""
        return next((o for o in reversed(openings(self.before)) if o.word == "diagram"), None)

    def meaning(self) -> Entry | LocalName | None:
        """What the name at the cursor stands for. One name may be in several name spaces."""
        if not self.token or not self.token.is_word:
            return None
        name, sorts = self.token.name, self.expected.sorts
        if cited := next((entry for entry in self.of_theories() if entry.name == name), None):
            return cited
        entries = [*self._of_used_theory(name), *_entries_named(self.scope, name)]
        if declared_here := [entry for entry in entries if entry.place == self.token.place]:
            return declared_here[0]
        if local := next((local for local in self.locals() if local.name.text == name), None):
            return local
        return next((entry for entry in entries if entry.sort in sorts), None)

    def locals(self) -> Iterator[LocalName]:
        if LocalSort.WIRE in self.expected.sorts:
            yield from (LocalName(LocalSort.WIRE, s.Name(token.name, token.place)) for token in self._wires())
        if len(self.tokens) > 2 and (self.tokens[0].text, self.tokens[2].text) == ("let", "("):
            typed = takewhile(lambda token: token.text != ")", self.tokens[3:])
            yield from (LocalName(LocalSort.PARAMETER, s.Name(t.name, t.place)) for t in typed if t.is_word)
        for entry in self._model_entries():
            if isinstance(entry, s.Parameters) and LocalSort.PARAMETER in self.expected.sorts:
                yield from (LocalName(LocalSort.PARAMETER, name) for name in entry.names)
            elif isinstance(entry, s.ModelLet) and LocalSort.DEFINITION in self.expected.sorts:
                yield LocalName(LocalSort.DEFINITION, entry.name)
            elif isinstance(entry, s.Outcomes) and self._takes_outcomes_of(entry):
                listed = () if isinstance(entry.outcomes, s.Number) else entry.outcomes
                yield from (LocalName(LocalSort.OUTCOME, name) for name in listed)

    def of_theories(self) -> Iterator[Entry]:
        """What `T.t(f = TERM)` takes at the cursor from inside a theory: its theorems, or its generators."""
        inner = openings(self.before)[-1:]
        cited = inner[0].word if inner and self.before[-1].text in ("(", ",") else ""
        for name in self.scope.objects.declarations.tagged(Sort.THEORY):
            block = self.scope.theory(s.Name(name, self.place))
            if cited.startswith(f"{name}."):
                for generator in block.generators:
                    yield next(_entries_named(block.scope, generator))
            elif Sort.THEOREM in self.expected.sorts and "." not in cited:
                for equation in block.equations:
                    if (full_name := f"{name}.{equation.name}") not in self.scope.equations.meanings:
                        sort, place = block.scope.equations.declarations[equation.name]
                        yield Entry(full_name, equation.name, sort, equation, place, block.scope)

    def _takes_outcomes_of(self, entry: s.Outcomes) -> bool:
        variable = self.expected.variable
        return LocalSort.OUTCOME in self.expected.sorts and (
            not variable or any(variable == t.text for t in entry.types)
        )

    def _model_entries(self) -> Iterator[s.Entry]:
        """Those of the models so far: first of any that this statement names, and then of the latest."""
        models = [
            statement
            for file in self.analysis.statements.values()
            for statement, place, _ in file
            if isinstance(statement, s.ModelDeclaration | s.ChangedModel | s.DataModel)
            and (place.file != self.place.file or place <= self.located.place)
        ]
        named = {token.name for token in self.tokens}
        models.sort(key=lambda model: model.name.text in named)
        for model in reversed(models):
            yield from model.entries

    def _wires(self) -> Iterator[Token]:
        """The names before a `:` or a `=` in this `diagram`, up to the end of the cursor's own list."""
        names: list[Token] = []
        depth, start = 0, self.diagram.start if self.diagram else len(self.tokens)
        for index in range(start, len(self.tokens)):
            token, previous = self.tokens[index], self.tokens[index - 1].text
            depth += token.nesting
            if depth == 1 and token.text in (":", "="):
                yield from names
            if token.is_word and previous not in (":", "*", "⊗"):
                names = [*names, token] if previous == "," else [token]
            elif token.text != ",":
                names = []
            if index > len(self.before) and not names:
                return

    def _of_used_theory(self, name: str) -> Sequence[Entry]:
        """In `use T { axiom a ... }`, the name after the keyword is one of `T`."""
        statement = self.located.statement
        if not isinstance(statement, s.Use) or not self.before or self.before[-1].text not in BINDING_WORDS:
            return []
        theories = [
            entry for entry in _entries_named(self.scope, statement.theory.text) if entry.sort == Sort.THEORY
        ]
        blocks = (theory.scope.theory(theory.reference) for theory in theories)
        return [entry for block in blocks for entry in _entries_named(block.scope, name)]


def _entries_named(scope: Scope, name: str) -> Iterator[Entry]:
    for space in scope.namespaces:
        if declaration := space.declarations.get(name):
            yield Entry(name, name, declaration.sort, space.meanings[name], declaration.place, scope)


def _touches(token: Place, cursor: Place) -> bool:
    return token.line == cursor.line and token.column <= cursor.column <= token.column + token.length
