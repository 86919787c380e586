"""What the text in the cells of a data file means: a number, an outcome, or nothing."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Context, Decimal, Overflow
from fractions import Fraction
from unicodedata import normalize

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import quote
from causaldiagrams.base.numerals import as_number
from causaldiagrams.base.wording import listed
from causaldiagrams.formats.tabular.missing_values import CellMeaning, may_be_missing, meaning_of

TRUTH_VALUES = ("false", "true")
DECIMALS = Context(prec=34, Emax=300, Emin=-300)  # for arithmetic on columns

_FEW_NUMBERS = 30  # more than this are measurements, not codes
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_NUMBER = (
    r"[+-]?(?=[{point}]?\d)(?:\d*|[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+)"
    r"(?:[{point}]\d*)?(?:[eE][+-]?\d{{1,3}})?"
)
_CLEAN = re.compile(r"[!-&(-~][!-~]*")  # as most cells are
_ASCII_SIGNS = str.maketrans("−－＋．，", "--+.,")
_USUAL_NUMBER = re.compile(r"-?[0-9]{1,40}(\.(?![0-9]{3}$)[0-9]{1,40})?")  # which can be read in just one way
_WITH_POINT = re.compile(_NUMBER.format(point=".", group=","))
_WITH_COMMA = re.compile(_NUMBER.format(point=",", group="."))


class CellError(InputError):
    """A fault in every cell of a column that holds `text`. Whoever has the column knows the line."""

    def __init__(self, text: str, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint=hint)
        self.text = text


def clean(cell: str) -> str:
    """The text without padding or invisible characters, with plain spaces and composed accents.

    An apostrophe that only keeps a spreadsheet from running the text as a formula is no part of it.
    """
    if _CLEAN.fullmatch(cell):
        return cell
    text = normalize("NFC", " ".join(_INVISIBLE.sub("", cell).split()))
    return text[1:] if text.startswith(("'-", "'+", "'=", "'@")) else text


def fold(text: str) -> str:
    """What two texts share if they differ only in case or in the form of their characters."""
    return normalize("NFKC", clean(text)).casefold()


def numbers(texts: Iterable[str], usual: str) -> dict[str, Decimal]:
    """The value of each text of one column that is a decimal.

    `1,234` is read as the column's other numbers are written. Failing that, the file's `usual` decimal
    mark is taken for one, unless it looks padded beside whole numbers, as in `30` and `1.200`.
    """
    values: dict[str, Decimal] = {}
    doubtful: list[str] = []
    marks: set[str] = set()
    for text in texts:
        if usual_number := _USUAL_NUMBER.fullmatch(text):
            values[text] = Decimal(text)
            if usual_number[1]:
                marks.add(".")
            continue
        signed = text.translate(_ASCII_SIGNS)
        point, comma = _WITH_POINT.fullmatch(signed), _WITH_COMMA.fullmatch(signed)
        if len(text) > limits.DIGITS or not (point or comma):
            continue
        if point and comma and ("." in signed or "," in signed):
            doubtful.append(text)
            continue
        mark = "." if point else ","
        values[text] = _value(text, mark)
        if not (point and comma):
            marks.add(mark)
    has_whole_numbers = not marks and any(values.values())
    for text in doubtful:
        if len(marks) != 1 and (usual not in text or (has_whole_numbers and text.endswith("0"))):
            raise CellError(
                text,
                f"`{text}` may be a decimal or a number of thousands",
                hint=f"leave out any thousands separators, and write decimals with `{usual}`",
            )
        values[text] = _value(text, min(marks) if len(marks) == 1 else usual)
    return values


def seen_outcomes(texts: Sequence[str], usual: str) -> tuple[tuple[str, ...], dict[str, str]]:
    """The sorted outcomes that a column's texts spell, and the outcome of each. Earlier spellings win."""
    values = numbers(texts, usual)
    meanings = _meanings(texts, values)
    for text in meanings:
        if meanings[text] is CellMeaning.DOUBTFUL:
            hint = "list the outcomes in braces after the file's name: with it if it is one, or else without"
            raise CellError(text, f"`{text}` may be an outcome or a missing value", hint)
    present = [text for text in texts if meanings.get(text) is not CellMeaning.MISSING]
    outcome_of = {text: plain(value) for text, value in values.items()}
    if len(values) <= _FEW_NUMBERS:
        _require_same_decimals(values)
    words: dict[str, str] = {}
    for text in present:
        if text not in values:
            outcome_of[text] = words.setdefault(fold(text), text)
            _require_same_word(outcome_of[text], text)
    for folded, text in words.items():
        if folded.endswith(".") and folded[:-1] in words:
            hint = "spell them alike, or list the outcomes if they are two"
            raise CellError(text, f"`{text}` and `{words[folded[:-1]]}` differ only by a full stop", hint)
    if not values and words.keys() <= set(TRUTH_VALUES):
        return TRUTH_VALUES, {text: fold(text) for text in present}
    return in_order({outcome_of[text]: value for text, value in values.items()}, words.values()), outcome_of


def in_order(decimals: Mapping[str, Decimal], others: Collection[str]) -> tuple[str, ...]:
    """Numbers in order, and then text. Fractions keep their spelling, for `120/80` may not be `90/60`."""
    fractions = _fractions(others)
    if not others or len(fractions) < len(others):
        return *sorted(decimals, key=decimals.__getitem__), *sorted(others)
    spelling = {Fraction(value): text for text, value in decimals.items()}
    for text, value in fractions.items():
        if value in spelling:
            raise _one_or_two(spelling[value], text)
    every = {text: Fraction(value) for text, value in decimals.items()} | fractions
    return tuple(sorted(every, key=lambda text: (every[text], text)))


def _fractions(texts: Iterable[str]) -> dict[str, Fraction]:
    return {text: value for text in texts if "/" in text and (value := as_number(text)) is not None}


def has_equal_fractions(cells: Iterable[str]) -> bool:
    fractions = _fractions(clean(cell) for cell in cells if "/" in cell)
    return len(set(fractions.values())) < len(fractions)


def as_decimal(number: Fraction) -> Decimal:
    try:
        return DECIMALS.divide(number.numerator, number.denominator)
    except Overflow:
        raise InputError(f"a number here is past 1e{DECIMALS.Emax}") from None


def listed_outcomes(texts: Sequence[str], outcomes: Sequence[str], usual: str) -> dict[str, str]:
    """The outcome that each text spells: exactly, or else as a number, or else in another case."""
    exact = set(outcomes)
    listed_values = numbers((outcome for outcome in outcomes if "," not in outcome), ".")
    values = numbers((text for text in texts if text not in exact), usual)
    spelt = set(map(fold, outcomes))
    meanings = _meanings([*outcomes, *(text for text in texts if may_be_missing(text))], listed_values)
    present = [
        text
        for text in texts
        if meanings.get(text, CellMeaning.OUTCOME) is CellMeaning.OUTCOME or fold(text) in spelt
    ]
    return _matches(
        present, {**values, **_fractions(texts)}, outcomes, {**listed_values, **_fractions(outcomes)}
    )


def listed_words(texts: Sequence[str], outcomes: Sequence[str]) -> dict[str, str]:
    """The same for texts that are known to be neither numbers nor missing."""
    return _matches(texts, {}, outcomes, {})


def quantities(
    column: str, texts: Sequence[str], usual: str, words: Mapping[str, int]
) -> list[Decimal | None]:
    """Each text as a number, or None if it is missing. `words` has those that count as numbers."""
    values = numbers(texts, usual) | {text: as_decimal(value) for text, value in _fractions(texts).items()}
    others = [text for text in texts if text not in values]
    values |= {text: Decimal(words[fold(text)]) for text in others if fold(text) in words}
    meanings = _meanings(others, values)
    for text in sorted(others, key=may_be_missing):
        if text not in values and meanings.get(text) is not CellMeaning.MISSING:
            example = f"{quote(column)} = {quote(column)} == {quote(text)}"
            hint = f"correct the cell; or for categories, make a variable (`--variable`) such as: {example}"
            raise CellError(text, f"`{text}` is not a number", hint)
    return list(map(values.get, texts))


def weight_ratios(texts: Sequence[str], usual: str) -> dict[str, tuple[int, int]]:
    """The numerator and denominator of each text that is not missing."""
    values: dict[str, Decimal | Fraction] = {**numbers(texts, usual), **_fractions(texts)}
    for text in texts:
        if values.get(text, 0) < 0:
            raise CellError(text, f"the weight `{text}` is negative")
        if text not in values and not may_be_missing(text):
            raise CellError(text, f"`{text}` is not a count or a probability")
    return {text: value.as_integer_ratio() for text, value in values.items()}


def _meanings(texts: Sequence[str], values: Mapping[str, Decimal]) -> dict[str, CellMeaning]:
    """What each text of a column means that could mark a missing value."""
    others = [text for text in texts if text not in values]
    marks = dict.fromkeys(filter(may_be_missing, others))
    words = set(others).difference(marks)
    return {mark: meaning_of(mark, words, values.values()) for mark in marks}


def _matches(
    texts: Sequence[str],
    values: Mapping[str, Decimal | Fraction],
    outcomes: Sequence[str],
    listed_values: Mapping[str, Decimal | Fraction],
) -> dict[str, str]:
    exact = set(outcomes)
    alike: dict[str | Decimal | Fraction, list[str]] = {}
    for outcome in outcomes:
        alike.setdefault(listed_values.get(outcome, fold(outcome)), []).append(outcome)
    outcome_of = {}
    for text in texts:
        matches = [text] if text in exact else alike.get(values.get(text, fold(text)), [])
        if len(matches) > 1:
            raise CellError(text, f"`{text}` may be `{matches[0]}` or `{matches[1]}`")
        if not matches:
            raise CellError(text, f"`{text}` is not one of the outcomes {{{listed(outcomes)}}}")
        outcome_of[text] = matches[0]
    return outcome_of


def _value(text: str, mark: str) -> Decimal:
    ungrouped = text.translate(_ASCII_SIGNS).replace("," if mark == "." else ".", "").replace(" ", "")
    return Decimal(ungrouped.replace(",", "."))


def plain(value: Decimal) -> str:
    digits = f"{value:f}"
    if not value:
        return "0"
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def _require_same_decimals(values: Mapping[str, Decimal]) -> None:
    """`1.0` is `1`, but `1.1` and `1.10` may be the numbers of two sections or diagnoses."""
    spelling: dict[Decimal, str] = {}
    for text, value in values.items():
        first = spelling.setdefault(value, text)
        if value != int(value) and not value.same_quantum(values[first]):
            raise _one_or_two(first, text)


def _one_or_two(first: str, second: str) -> CellError:
    hint = "list the outcomes in braces after the file's name"
    return CellError(second, f"`{second}` and `{first}` may be one outcome or two", hint)


def _require_same_word(first: str, second: str) -> None:
    """`Yes` is `yes`, but in a short code case may matter: `Aa` is not `aa`."""
    is_word = len(first) > 2 or fold(first) == "no"
    plain_case = all(text.isupper() or text.istitle() or text[1:].islower() for text in (first, second))
    if first != second and not (is_word and plain_case):
        raise _one_or_two(first, second)
