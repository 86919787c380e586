"""A file as a reader meets it: paragraphs of comments, and statements with the comments on their lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import last_place

_RULED = re.compile(r"[-=#*~_]{3,}")  # as in `# --- A title ---`


class Prose(NamedTuple):
    """`sort` is "paragraph", "heading", or "aligned" for lines whose spaces matter."""

    line: int
    text: str
    sort: str

    @property
    def pieces(self) -> list[str]:
        """Every second one stood in backticks."""
        return re.split(r"`([^`\n]+)`", self.text)


class Code(NamedTuple):
    """Whole lines, from `line` on."""

    line: int
    lines: list[str]


def passages(source: str, statements: Sequence[s.Located], shown: set[int]) -> Iterator[Prose | Code]:
    """Code also breaks after each statement that holds one of the lines `shown`, for its picture."""
    lines = source.rstrip("\n").split("\n")
    inside, breaks = set[int](), set[int]()
    for located in statements:
        span = range(located.place.line, last_place(located).line + 1)
        inside.update(span)
        breaks.discard(span[0])  # two statements share a line
        if not shown.isdisjoint(span):
            breaks.add(span[-1])
    for number, line in enumerate(lines[1:], 2):  # a comment at the end of a line may go on below
        column = len(line) - len(line.lstrip())
        if number - 1 in inside and column and line[column:][:1] == lines[number - 2][column:][:1] == "#":
            inside.add(number)
            breaks ^= {number - 1, number} if number - 1 in breaks else set()

    def is_comment(numbered: tuple[int, str]) -> bool:
        return numbered[0] not in inside and numbered[1].lstrip().startswith("#")

    for comments, group in groupby(enumerate(lines, 1), is_comment):
        run = list(group)
        yield from _paragraphs(run) if comments else _listings(run, breaks)


def _listings(run: list[tuple[int, str]], breaks: set[int]) -> Iterator[Code]:
    lines: list[str] = []
    for number, line in run:
        lines += [line] if lines or line.strip() else []
        if lines and (number in breaks or number == run[-1][0]):
            yield Code(number + 1 - len(lines), "\n".join(lines).rstrip().split("\n"))
            lines = []


def _paragraphs(run: list[tuple[int, str]]) -> Iterator[Prose]:
    def sort_of(numbered: tuple[int, str]) -> str:
        text = numbered[1]
        if not _RULED.sub("", text).strip(" #"):
            return ""
        if text.startswith("#") or _RULED.match(text.lstrip()):
            return "heading"
        return (
            "aligned" if text.startswith("   ") or re.search(r"\S {4}|^ ([-*]|\d+\.) ", text) else "paragraph"
        )

    for sort, group in groupby(((number, line.strip()[1:]) for number, line in run), sort_of):
        numbers, texts = zip(*group, strict=True)
        if sort == "aligned":
            yield Prose(numbers[0], "\n".join(text.removeprefix(" ") for text in texts), sort)
        elif sort:
            text = " ".join(" ".join(texts).split())
            yield Prose(numbers[0], _RULED.sub("", text).strip("# ") if sort == "heading" else text, sort)
