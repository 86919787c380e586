"""Runs the tables of `lr_tables`: Knuth's LR parser, with Van Wyk and Schwerdfeger's context-aware scanning.

Only the terminals that could stand next are tried, so a keyword is special only there. A name is always on
offer, so a keyword matches only a whole word: `types` is never `type s`.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import takewhile
from typing import Any, TypeAlias

from causaldiagrams.base.errors import LimitError
from causaldiagrams.base.lr_tables import tables_of

END, NAME, UNKNOWN = "$END", "NAME", ""  # types of lexeme

_Build: TypeAlias = Callable[[list[Any]], Any]
# How to match a terminal and the gap after it, the type that it gives, and the words of other types.
_Offer: TypeAlias = tuple[Callable[[str, int, int], re.Match[str] | None], str, Mapping[str, str]]


class Lexeme(str):
    """A word or a sign, and where it starts. Its `type` is a terminal."""

    __slots__ = ("column", "line", "offset", "type")
    type: str
    offset: int
    line: int
    column: int

    def retold(self, text: str, type: str | None = None) -> Lexeme:
        """Another text in the same place."""
        return _lexeme(text, type or self.type, self.offset, self.line, self.column)


def _lexeme(text: str, type: str, offset: int, line: int, column: int) -> Lexeme:
    made = Lexeme(text)
    made.type, made.offset, made.line, made.column = type, offset, line, column
    return made


class ParseTree:
    """What a rule gives if the builder has no method for it."""

    __slots__ = ("children", "rule")

    def __init__(self, rule: str, children: list[Any]) -> None:
        self.rule, self.children = rule, children


class ParseFailure(Exception):
    """`found` stands where only the terminals `accepted` could. `pending` is what was built and not used.

    At the end of the text, `found` is empty and follows the last lexeme.
    """

    def __init__(self, found: Lexeme, accepted: Collection[str], pending: Sequence[object]) -> None:
        self.found, self.accepted, self.pending = found, accepted, pending


class Parser:
    """`word_classes` gives, for a terminal, the type of each of its words. Any other word is a name."""

    def __init__(
        self,
        grammar: str,
        starts: Sequence[str],
        most_lexemes: int = sys.maxsize,
        word_classes: Mapping[str, Mapping[str, str]] = {},
    ) -> None:
        self._terminals, gap, self._productions, self._moves, self._ends = tables_of(grammar, starts)
        self._most_lexemes, self._word_classes = most_lexemes, word_classes
        self._skip = re.compile(f"(?:{gap})?")
        self._matcher = cache(lambda pattern: re.compile(f"({pattern}){self._skip.pattern}").match)
        self._offers: list[dict[str, list[_Offer]]] = [{} for _ in self._moves]  # by first character

    def literal(self, terminal: str) -> str:
        """The text of a terminal that has only one."""
        return self._terminals[terminal][1] if terminal in self._terminals else ""

    def parse(self, text: str, start: str, builder: object, begin: int = 0, end: int | None = None) -> Any:
        """Read `text[begin:end]`. A method of `builder` makes each rule's value from its list of children."""
        end = len(text) if end is None else end
        values: list[Any] = []
        states = [self._ends[start][0]]
        found = self._run(self._lexemes(text, begin, end, states), start, builder, states, values)
        if found is None:
            return values[-1]
        # An LALR parser may close rules before it notices a wrong lexeme, and so forget how they could have
        # gone on. A second run stops just short of it.
        states = [self._ends[start][0]]
        earlier = takewhile(lambda each: each.offset < found.offset, self._lexemes(text, begin, end, states))
        self._run(earlier, start, None, states, [])
        raise ParseFailure(found, self._accepted(start, states), values)

    def lexemes(self, text: str, start: str) -> list[Lexeme]:
        """Those that the parser reads, up to the first syntax error."""
        states, read = [self._ends[start][0]], []

        def noted(lexeme: Lexeme) -> Lexeme:
            read.append(lexeme)
            return lexeme

        self._run(map(noted, self._lexemes(text, 0, len(text), states)), start, None, states, [])
        return [lexeme for lexeme in read if lexeme.type not in (END, UNKNOWN)]

    def _run(
        self, lexemes: Iterable[Lexeme], start: str, builder: object, states: list[int], values: list[Any]
    ) -> Lexeme | None:
        """Shift and reduce. Returns the lexeme that cannot stand, if there is one."""
        moves, productions, last = self._moves, self._productions, self._ends[start][1]
        builds: dict[str, _Build] = {}
        for lexeme in lexemes:
            terminal, state = lexeme.type, states[-1]
            while (move := moves[state].get(terminal)) is not None and move < 0:
                symbol, size, node, places, gives_way = productions[~move]
                if size == 1 and gives_way and places == [0]:
                    states[-1] = state = moves[states[-2]][symbol]
                else:
                    base = len(values) - size
                    children: list[Any] = []
                    for at in places:
                        if at is None or at >= 0:
                            children.append(None if at is None else values[base + at])
                        elif children:
                            children += values[base + ~at]
                        else:
                            children = values[base + ~at]  # not copied, or a long list would be quadratic
                    if symbol[0] == "_":
                        value: object = children
                    elif gives_way and len(children) == 1:
                        value = children[0]
                    else:
                        if node not in builds:
                            builds[node] = getattr(builder, node, None) or partial(ParseTree, node)
                        value = builds[node](children)
                    values[base:] = (value,)
                    state = moves[states[base]][symbol]
                    states[base + 1 :] = (state,)
                if state == last and terminal == END:
                    return None
            if move is None:
                return lexeme
            states.append(move)
            values.append(lexeme)
        return None

    def _accepted(self, start: str, states: Sequence[int]) -> set[str]:
        def is_taken(terminal: str) -> bool:
            stack = [*states]
            while (move := self._moves[stack[-1]].get(terminal)) is not None and move < 0:
                symbol, size, *_ = self._productions[~move]
                del stack[len(stack) - size :]
                stack.append(self._moves[stack[-1]][symbol])
                if stack[-1] == self._ends[start][1] and terminal == END:
                    break
            return move is not None

        return {symbol for symbol in self._moves[states[-1]] if symbol.isupper() and is_taken(symbol)}

    def _lexemes(self, text: str, begin: int, end: int, states: Sequence[int]) -> Iterator[Lexeme]:
        """Each is chosen by the state that the parser has reached. The last is `END` or `UNKNOWN`."""
        offers, skipped = self._offers, self._skip.match(text, begin, end)
        at = skipped.end() if skipped else begin
        line, line_start, line_end = 1, 0, -1
        lexeme = _lexeme("", END, begin, 1, 1)
        for _ in range(self._most_lexemes):
            if at >= end:
                break
            if at > line_end:
                line += text.count("\n", line_start, at)
                line_start = text.rfind("\n", 0, at) + 1
                line_end = found_end if (found_end := text.find("\n", at)) >= 0 else end
            state, first = states[-1], text[at]
            if first not in offers[state]:
                offers[state][first] = self._offered(self._moves[state], first)
            for match, terminal, words in offers[state][first]:  # noqa: B007
                if found := match(text, at, end):
                    break
            else:
                yield _lexeme(self._any_terminal(text, at, end), UNKNOWN, at, line, at - line_start + 1)
                return
            lexeme = Lexeme(word := found[1])
            lexeme.type, lexeme.offset = words.get(word, terminal), at
            lexeme.line, lexeme.column = line, at - line_start + 1
            yield lexeme
            at = found.end()
        if at < end:
            raise LimitError(f"this file has more words and signs than the limit of {self._most_lexemes:,}")
        at = lexeme.offset + len(lexeme)
        yield _lexeme("", END, at, lexeme.line + lexeme.count("\n"), at - text.rfind("\n", 0, at))

    def _offered(self, terminals: Collection[str], first: str) -> list[_Offer]:
        """Those of the terminals that may start with this character."""
        offered = [name for name in self._terminals if name in terminals or name == NAME]
        covered = {other for name in offered for other in self._terminals[name][2].values()}
        offers: list[_Offer] = []
        for name in offered:
            pattern, literal, words = self._terminals[name]
            if name in self._word_classes:
                offers.append((self._matcher(pattern), NAME, self._word_classes[name]))
            elif not literal or (literal[0] == first and name not in covered):
                wanted = {word: other for word, other in words.items() if other in terminals}
                offers.append((self._matcher(pattern), name, wanted))
        return offers

    def _any_terminal(self, text: str, at: int, end: int) -> str:
        """The text of the terminal that starts here, whether it could stand or not. It may be empty."""
        matches = (match(text, at, end) for match, _, _ in self._offered(self._terminals, text[at]))
        return next((found[1] for found in matches if found), "")
