"""Which cells of a CSV file stand for a missing value, as statistics programs and databases write one."""

from __future__ import annotations

import re
from collections.abc import Collection
from decimal import Decimal
from enum import Enum, auto

_SPREADSHEET_ERROR = (
    r"#[¡¿]?[^\W\d_][\w/. ]+[!?]|#(?i:n/[abd]|nv|i/t|н/д|δ/υ|yok|brak|hiányzik|není_k_dispozici)"
    r"|#(?:DIV/0|GETTING_DATA)|#{4,}|(?:Err|Fehler):\d{3}"
)
_ALWAYS = re.compile(
    r"|NA|<NA>|NULL|NaN|nan|NAN|NaT|\\N|\.|\$SYSMIS|(?i:n/a|<null>|\(null\)|\[null\])|" + _SPREADSHEET_ERROR
)
_LIKELY = re.compile(r"(?i:null|n\.a\.?|\?|\.[a-z_])")  # `.a` to `.z` are Stata's and SAS's
_WORDS = re.compile(r"(?i:na|n\.d\.?|k\. ?a\.?|missing|undefined|\(blank\)|\.\.+|,)")
_NOTHING = re.compile(r"(?i:none|nil|-+|[–—])")
_ANSWERS = frozenset(["true", "false", "yes", "no"])
_PLACES = frozenset(["EU", "EMEA", "APAC", "ZA"])  # beside these, `NA` may be North America or Namibia


class CellMeaning(Enum):
    OUTCOME = auto()
    MISSING = auto()
    DOUBTFUL = auto()


def may_be_missing(text: str) -> bool:
    """Whether the text is a missing value in some column."""
    return any(marks.fullmatch(text) for marks in (_ALWAYS, _LIKELY, _WORDS, _NOTHING))


def meaning_of(mark: str, words: Collection[str], numbers: Collection[Decimal]) -> CellMeaning:
    """What a mark means in a column whose other cells are these words and numbers."""
    if _ALWAYS.fullmatch(mark):
        return CellMeaning.DOUBTFUL if mark == "NA" and not _PLACES.isdisjoint(words) else CellMeaning.MISSING
    if not (words or numbers) or any(word.lower() not in _ANSWERS for word in words):
        return CellMeaning.DOUBTFUL if _LIKELY.fullmatch(mark) else CellMeaning.OUTCOME
    may_be_zero = _NOTHING.fullmatch(mark) and min(numbers, default=0) == 1
    return CellMeaning.DOUBTFUL if may_be_zero and all(n == int(n) for n in numbers) else CellMeaning.MISSING
