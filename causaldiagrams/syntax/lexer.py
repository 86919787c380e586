"""Splits any text into words and signs, even one that is half typed or does not parse.

The patterns are the grammar's own terminals. The parser tells keywords from names; here both are words.
"""

from __future__ import annotations

import re
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from causaldiagrams.base.errors import Place
from causaldiagrams.base.grammars import pattern_of
from causaldiagrams.base.names import unquote
from causaldiagrams.syntax.tree import Located

# Comments, names in backticks and paths, inside which no word or sign is special.
VERBATIM = "|".join(map(pattern_of, ("_COMMENT", "_QUOTED_NAME", "STRING")))


_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class TokenSort(StrEnum):
    COMMENT = "comment"
    PATH = "path"
    WORD = "word"
    NUMBER = "number"
    SIGN = "sign"


class Token(NamedTuple):
    sort: TokenSort
    text: str
    place: Place
    offset: int  # in the statement's text

    @property
    def is_word(self) -> bool:
        return self.sort is TokenSort.WORD

    @property
    def name(self) -> str:
        return _name(self.text)

    @property
    def nesting(self) -> int:
        """1 for a bracket that opens, -1 for one that closes, and otherwise 0."""
        return _NESTING.get(self.text, 0)

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


@cache
def _scanner() -> re.Pattern[str]:
    """A quote or a backtick that is not closed runs to the end of its line."""
    patterns = {
        TokenSort.COMMENT: [pattern_of("_COMMENT")],
        TokenSort.PATH: [pattern_of("STRING"), '".*'],
        TokenSort.WORD: [pattern_of("NAME"), "`.*"],
        TokenSort.NUMBER: [pattern_of("NUMBER"), pattern_of("_DIGITS")],
        TokenSort.SIGN: [
            *map(pattern_of, ("ARROW", "BARS", "SAME", "NOT_EQUAL", "ORDER")),
            r"\.\.",
            r"[^\s\u200b\ufeff]",
        ],
    }
    return re.compile("|".join(f"(?P<{sort}>{'|'.join(choices)})" for sort, choices in patterns.items()))


def tokens(text: str, start: Place) -> list[Token]:
    """The tokens of a text that begins at `start`."""
    file, number, margin, _ = start
    found, offset = [], 0
    for line in text.split("\n"):
        for match in _scanner().finditer(line):
            place = Place(file, number, margin + match.start(), len(match[0]))
            found.append(Token(TokenSort(match.lastgroup or ""), match[0], place, offset + match.start()))
        number, margin, offset = number + 1, 1, offset + len(line) + 1
    return found


@lru_cache(maxsize=2**14)
def code_and_names(text: str) -> tuple[str, tuple[str, ...]]:
    """A statement's text without the comments and blanks that follow it, and each name in it."""
    matches = [match for match in _scanner().finditer(text) if match.lastgroup != "comment"]
    names = dict.fromkeys(_name(match[0]) for match in matches if match.lastgroup == "word")
    return text[: matches[-1].end()] if matches else "", tuple(names)


def last_place(located: Located) -> Place:
    """The place of a statement's last character."""
    code, _ = code_and_names(located.text)
    before, newline, last = code.rpartition("\n")
    if newline:
        return Place(located.place.file, located.place.line + before.count("\n") + 1, len(last))
    return located.place._replace(length=max(len(code), 1))


def _name(word: str) -> str:
    """The name that a word spells, even if its closing backtick is not typed yet."""
    if word[0] != "`":
        return word
    return unquote(f"{word}`" if word.count("`") % 2 else word)
