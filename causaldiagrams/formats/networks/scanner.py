"""Matching one statement after another in a text.

A network's file is nearly all rows of numbers. Taking a whole row with one regular expression is many times
faster than a parser that makes a token of each number.
"""

from __future__ import annotations

import re

from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.formats.files import place_at

_NEXT_WORD = re.compile(r"\s*+(\w{1,40}|\S|)")


class Scanner:
    """Every pattern given to it skips any white space before it."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = self._original = text
        self.offset = 0

    def blank_comments(self, string_or_comment: re.Pattern[str]) -> None:
        """Turn comments into spaces. The pattern also matches strings, which may hold a comment's sign."""
        self.text = string_or_comment.sub(
            lambda found: found[0] if found[0][0] == '"' else " " * len(found[0]), self.text
        )

    def locate(self, offset: int) -> Place:
        """The place of the first word from `offset` on."""
        word = self._word(offset)
        return place_at(self.file, self._original, word.start(1), len(word[1]) or 1)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.offset)
        if found:
            self.offset = found.end()
        return found

    def take_all(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        every, offset = [], self.offset
        while found := pattern.match(self.text, offset):
            every.append(found)
            offset = found.end()
        self.offset = offset
        return every

    def expect(self, pattern: re.Pattern[str], expected: str) -> re.Match[str]:
        progress.tick()
        found = pattern.match(self.text, self.offset)
        if not found:
            word = self._word(self.offset)[1]
            shown = f"`{word}`" if word else "the end of the file"
            raise InputError(f"expected {expected}, at {shown}", self.locate(self.offset))
        self.offset = found.end()
        return found

    def at_end(self) -> bool:
        return not self._word(self.offset)[1]

    def _word(self, offset: int) -> re.Match[str]:
        word = _NEXT_WORD.match(self.text, offset)
        assert word
        return word
