"""The words and signs of a statement, which need not parse, for it may be half typed."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from causaldiagrams.base.errors import Place
from causaldiagrams.base.names import PLAIN_NAME
from causaldiagrams.syntax.tree import Located

_TOKEN = re.compile(
    rf"""(?P<comment>\#.*) | (?P<path>"[^"\n]*"?) | (?P<name>`(?:[^`\n]|``)+`?|{PLAIN_NAME.pattern})
    | [0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)? | <-> | -> | <- | \|\| | [=!<>]= | \S""",
    re.VERBOSE,
)


class Token(NamedTuple):
    sort: str | None  # comment, path or name
    text: str
    place: Place
    offset: int  # in the statement's text

    @property
    def name(self) -> str:
        return _unquoted(self.text)

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


def tokens(located: Located) -> list[Token]:
    file, number, margin, _ = located.place
    found, offset = [], 0
    for line in located.text.split("\n"):
        for match in _TOKEN.finditer(line):
            place = Place(file, number, margin + match.start(), len(match[0]))
            found.append(Token(match.lastgroup, match[0], place, offset + match.start()))
        number, margin, offset = number + 1, 1, offset + len(line) + 1
    return found


@lru_cache(maxsize=2**14)
def code_and_names(text: str) -> tuple[str, tuple[str, ...]]:
    """A statement's text without the comments and blanks that follow it, and each name in it."""
    matches = [match for match in _TOKEN.finditer(text) if match.lastgroup != "comment"]
    names = dict.fromkeys(_unquoted(match[0]) for match in matches if match.lastgroup == "name")
    return text[: matches[-1].end()] if matches else "", tuple(names)


def last_place(located: Located) -> Place:
    """The place of a statement's last character."""
    code, _ = code_and_names(located.text)
    before, newline, last = code.rpartition("\n")
    if newline:
        return Place(located.place.file, located.place.line + before.count("\n") + 1, len(last))
    return located.place._replace(length=max(len(code), 1))


def _unquoted(name: str) -> str:
    return name[1:].removesuffix("`").replace("``", "`") if name[0] == "`" else name
