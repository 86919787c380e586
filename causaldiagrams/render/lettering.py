"""How labels are set: in Computer Modern, with single letters in italics as in mathematics.

Widths come from a table, never from the machine's fonts, so a picture is the same everywhere.
"""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

NORMAL, SMALL, LARGE = 10.0, 8.0, 14.4  # sizes in points, at which TeX has fonts
LINE_HEIGHT = 1.2  # in sizes

_SCRIPT_SCALES = 1, 0.7, 0.5  # by depth
_DROPS = {"_": 0.22, "^": -0.4}  # in sizes
_MOST_LINES = 14
_LONGEST_WORD = 48  # that is never broken
# A lone letter, then its digits and its primes; but not the article of "a word".
_VARIABLE = re.compile(r"(?<![\w'’.\\])(?!a [^\W\d]{2})([A-Za-zα-ω])([0-9]*)('*)(?![\w'’.])")
_SUBSCRIPT = re.compile(r"(?<=Σ)_(\{[^{}]+\}|[\w.']+)")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WIDTHS = {
    character: width
    for width, characters in {
        0.28: "!',.:;[]il|",
        0.34: " -fj",
        0.39: "()Irst′",
        0.45: "cez†‡",
        0.50: '∗∘"$*/0123456789?J\\`ago{}',
        0.56: "S^bdhknpquvxy~",
        0.68: "EFLPZ",
        0.75: "ABCHNRTUVXY_w",
        0.78: "−&+<=>@DGKOQ",
        0.84: "#%m",
        1.03: "MW↔",
    }.items()
    for character in characters
}


class Run(NamedTuple):
    text: str
    italic: bool
    script: str = ""  # `_` in a subscript, `_^` in a superscript of that, and so on

    @property
    def scale(self) -> float:
        return _SCRIPT_SCALES[min(len(self.script), 2)]

    @property
    def drop(self) -> float:
        """How far below the baseline it stands, in sizes."""
        return sum(_DROPS[sign] * _SCRIPT_SCALES[min(depth, 2)] for depth, sign in enumerate(self.script))

    @property
    def width(self) -> float:
        """In sizes."""
        letters = sum(map(_character_width, unicodedata.normalize("NFD", self.text)))
        return (letters + (0.08 if self.italic else 0)) * self.scale


class Styled(NamedTuple):
    """A line that holds the label of a `style`, and so is already divided into runs."""

    runs: tuple[Run, ...]

    def __str__(self) -> str:
        """For formats that have no scripts."""
        text, script = "", ""
        for run in (*self.runs, Run("", False)):
            while not run.script.startswith(script):
                text, script = text + "}", script[:-1]
            text += "".join(f"{sign}{{" for sign in run.script[len(script) :]) + run.text
            script = run.script
        return re.sub(r"([_^])\{(.)\}", r"\1\2", text)


Line: TypeAlias = str | Styled


def joined(parts: Iterable[Line], separator: str = "") -> Line:
    pieces = [piece for part in parts for piece in (separator, part)][1:]
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(map(str, pieces))
    pieces = [one_line(piece) if isinstance(piece, str) else piece for piece in pieces]
    return Styled(tuple(run for piece in pieces for run in runs(piece)))


def in_script(inner: Iterable[Run], script: str, tight: bool = False) -> list[Run]:
    """These runs, put inside a script. One that is `tight` has no spaces."""
    space = "" if script and tight else " "
    return [Run(run.text.replace(" ", space), run.italic, script + run.script) for run in inner]


def substituted(text: str, labels: Mapping[str, Styled]) -> Styled:
    """`text`, with a label in place of each of these words."""
    words = re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, sorted(labels, key=len)[::-1]))})(?![\w.(])")
    found: list[Run] = []
    for number, part in enumerate(_SUBSCRIPT.split(one_line(text))):
        script = "_" if number % 2 else ""
        for piece in words.split(part.strip("{}") if script else part):
            found += in_script(runs(labels.get(piece, piece)), script)
    return Styled(tuple(found))


def wrap(text: Line, columns: int = 30) -> Sequence[Line]:
    """The lines of a label. What no file format can hold is replaced, and a very long label is cut short."""
    if isinstance(text, Styled):
        return [text]
    text = one_line(text)
    if len(text) <= columns:
        return [text]
    columns = max([columns, *(min(len(word), _LONGEST_WORD) for word in text.split())])
    return textwrap.wrap(text, columns, max_lines=_MOST_LINES, placeholder="…") or [""]


def one_line(text: str, longest: int = 400) -> str:
    line = _UNPRINTABLE.sub("\ufffd", text[: longest + 1])
    return line if len(line) <= longest else line[: longest - 1] + "…"


def runs(line: Line) -> list[Run]:
    """The pieces of `line` that are set in one way. Subscripts follow `Σ_`, or are a letter's digits."""
    if isinstance(line, Styled):
        return list(line.runs)
    found = []
    for part_number, part in enumerate(_SUBSCRIPT.split(line)):
        script = "_" if part_number % 2 else ""
        for number, piece in enumerate(_VARIABLE.split(part.strip("{}") if script else part)):
            is_letter, are_digits, are_primes = (number % 4 == group for group in (1, 2, 3))
            if piece:
                text = "′" * len(piece) if are_primes else piece
                found.append(Run(text, is_letter, script + "_" if are_digits else script))
    return found


def spaced(line: Line) -> list[tuple[float, Run]]:
    """Each run, after the space before it, in sizes. That is negative where two scripts are stacked."""
    found: list[tuple[float, Run]] = []
    here = base = furthest = 0.0
    previous = ""
    for run in runs(line):
        sign = run.script[:1]
        start = here if sign == previous else base if sign and previous else furthest
        found.append((start - here, run))
        here, previous = start + run.width, sign
        base, furthest = base if sign else here, max(furthest, here)
    return [*found, (furthest - here, Run("", False))] if furthest > here else found


@lru_cache(maxsize=4096)
def width(line: Line, size: float = NORMAL) -> float:
    return size * sum(space + run.width for space, run in spaced(line))


def extent(lines: Sequence[Line], size: float = NORMAL) -> complex:
    """The width and height of a label."""
    is_tall = any("^" in run.script for line in lines if isinstance(line, Styled) for run in line.runs)
    height = size * ((1.2 if is_tall else 1) + LINE_HEIGHT * (len(lines) - 1))
    return complex(max(width(line, size) for line in lines), height)


def _character_width(character: str) -> float:
    """Other scripts are set in whatever font the reader has, so their widths are generous."""
    if character in _WIDTHS:
        return _WIDTHS[character]
    category = unicodedata.category(character)
    if category in ("Mn", "Me", "Cf") or "\u1160" <= character <= "\u11ff":  # the rest of a Hangul syllable
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if category == "So" else 1
    return {"Ll": 0.62, "Lu": 0.85, "Lo": 0.7}.get(category, 0.9)
