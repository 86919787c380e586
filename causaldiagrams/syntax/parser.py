"""From text to syntax. After a syntax error, reading resumes at the next statement."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, MutableMapping
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar, cast

from lark import Lark, Token, UnexpectedInput
from lark.lark import PostLex
from lark.utils import TextSlice

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, Place, require_text
from causaldiagrams.base.grammars import load_parser
from causaldiagrams.causal.query import Item
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.builder import SyntaxBuilder
from causaldiagrams.syntax.claims import CLAIM_SHAPES
from causaldiagrams.syntax.keywords import KIND_WORDS, STATEMENT_WORDS
from causaldiagrams.syntax.lexer import VERBATIM, tokens
from causaldiagrams.syntax.reading import READING, Reading
from causaldiagrams.syntax.syntax_errors import could_end, explain, offset_of, read_tokens

T = TypeVar("T")
_LOOKALIKES = dict(zip("−–‐‑′’ʹ“”∣∥∗×○◦⨾⟶⟵⟷", "----'''\"\"|‖**∘∘;→←↔", strict=True))


class Parsed(NamedTuple):
    sources: dict[str, str]  # each file's text, as the places refer to it
    statements: list[s.Located]
    errors: list[InputError]


class WholeWords(PostLex):
    """With names always on offer, a keyword matches only a whole word: `types` is never `type s`."""

    always_accept = ("NAME",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        """Refuse the first token past the limit, without running Python for each one before it."""
        return chain(islice(stream, limits.SOURCE_TOKENS), map(_refuse, stream))


def _refuse(token: Token) -> Token:
    raise LimitError(f"this file has more words and signs than the limit of {limits.SOURCE_TOKENS:,}")


def _claim_word(token: Token) -> Token:
    """Tell the parser which arguments follow. A word that is no claim's is an ordinary name."""
    shape = CLAIM_SHAPES.get(token)
    token.type = shape.value if shape else "NAME"
    return token


@cache
def parser_for(start: str) -> Lark:
    """Each start rule has its own, so that a query does not wait for the tables of the whole language."""
    return load_parser(
        "ctheory",
        start,
        transformer=SyntaxBuilder(),
        postlex=WholeWords(),
        lexer_callbacks={"CLAIM": _claim_word},
    )


def tidy(text: str) -> str:
    """Compose accents, and read the signs that a paper or a word processor puts for ours."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    sign = f"{VERBATIM}|[{''.join(_LOOKALIKES)}]"
    return re.sub(sign, lambda found: _LOOKALIKES.get(found[0], found[0]), unicodedata.normalize("NFC", text))


def parse_term(text: str, file: str) -> s.Term:
    return cast(s.Term, _parse_fragment(text, file, "term"))


def parse_equation(text: str, file: str) -> tuple[s.Term, s.Term]:
    lhs, rhs = _parse_fragment(text, file, "equation")
    return lhs, rhs


def parse_sides(text: str, file: str) -> list[s.Term]:
    """A term, or the two sides of an equation."""
    return list(_parse_fragment(text, file, "sides"))


def parse_conditions(text: str, file: str) -> list[Item]:
    return list(_parse_fragment(text, file, "conditions"))


def parse_expression(text: str, file: str) -> s.Expression:
    return cast(s.Expression, _parse_fragment(text, file, "expression"))


def parse_row_test(text: str, file: str) -> s.Expression:
    """What follows `where`."""
    return cast(s.Expression, _parse_fragment(text, file, "row_test"))


def parse_argument(
    parse: Callable[[str, str], T], text: str, file: str, sources: MutableMapping[str, str]
) -> T:
    """Text from a caller. It is kept in `sources` as `file`, so that an error can be shown with a caret."""
    sources[file] = tidy(require_text(text))
    return parse(sources[file], file)


def _parse_fragment(text: str, file: str, start: str) -> Any:
    text, reading = tidy(text), Reading(file, [])
    READING.set(reading)
    try:
        fragment = parser_for(start).parse(text)
    except UnexpectedInput as error:
        raise explain(error, text, file, parser_for(start).parse_interactive(text)) from None
    if reading.fault:
        raise reading.fault
    return fragment


def parse_file(text: str, file: str) -> Parsed:
    text = tidy(text)
    found: list[tuple[Token, s.Statement | InputError]] = []
    stretches = [(0, len(text))]
    faults = 0
    while stretches and faults <= limits.ERRORS:  # the elaborator stops there too, and says so
        start, end = stretches.pop()
        reading = Reading(file, found)
        READING.set(reading)
        try:
            parser_for("file").parse(TextSlice(text, start, end))
        except UnexpectedInput as error:
            known = len(found)
            stretches += _recover(error, text, end, reading)
            faults += len(found) - known
    return _assemble(text, file, found)


def _recover(error: UnexpectedInput, text: str, end: int, reading: Reading) -> list[tuple[int, int]]:
    """Record the statement that has the error, and return what is still to be read, last first."""
    offset = offset_of(error, end)
    stack = error.interactive_parser.parser_state.value_stack
    first = next((value for value in stack if isinstance(value, Token)), None)
    if first is None:
        first = Token("NAME", text[offset : offset + 1], offset, error.line, error.column)
    start = first.start_pos or 0
    resume = _next_statement(text, start, end, first.column or 1)
    opens_line = not text[text.rfind("\n", 0, offset) + 1 : offset].strip()
    if start < offset < resume and opens_line and error.column <= (first.column or 1) and could_end(error):
        resume = offset
    if resume <= offset and resume < end:
        return [(resume, end), (start, resume)]  # it ran on into the next one: read each alone
    again = parser_for("file").parse_interactive(TextSlice(text, start, end))
    reading.statements.append((first, explain(error, text, reading.file, again)))
    return [(resume, end)] if resume < end else []


def _next_statement(text: str, start: int, end: int, column: int) -> int:
    marks = re.compile(rf"{VERBATIM}|[{{}}]|\n(?P<indent>[^\S\n]*)(?:{'|'.join(STATEMENT_WORDS)})\s")
    depth = 0
    for mark in marks.finditer(text, start + 1, end):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if depth < 0 and column > 1:
            return mark.start()  # the end of an enclosing theory
        if mark["indent"] is not None and (depth <= 0 or len(mark["indent"]) < column):
            return mark.end("indent")
    return end


def _assemble(text: str, file: str, found: list[tuple[Token, s.Statement | InputError]]) -> Parsed:
    parsed = Parsed({file: text}, [], [])
    ends = [first.start_pos for first, _ in found[1:]] + [len(text)]
    for (first, statement), end in zip(found, ends, strict=False):
        source = text[first.start_pos : end]
        if isinstance(statement, InputError):
            parsed.errors.append(statement)
            statement = _unreadable(source)
        place = Place(file, first.line or 1, first.column or 1, len(first))
        parsed.statements.append(s.Located(statement, place, source))
        if len(parsed.errors) > limits.ERRORS:
            break
    return parsed


def _unreadable(source: str) -> s.Unreadable:
    """Guess what a bad statement meant to declare, so that its users are not blamed as well."""
    words = [token.name for token in tokens(source, Place("")) if token.is_word or token.text in ":={"]
    if words and words[0] in KIND_WORDS:
        del words[0]
    keyword, *names = words or [""]
    if keyword != "dag":
        names = names[: next((i for i, word in enumerate(names) if word in (":", "=", "{")), None)]
    return s.Unreadable(keyword if keyword in STATEMENT_WORDS else "", names)


def keyword_offsets(statement: str) -> set[int]:
    """Where the parser takes a word of a statement for a keyword, up to its first syntax error."""
    offsets: set[int] = set()
    for token in read_tokens(parser_for("file").parse_interactive(statement)):
        start = token.start_pos or 0
        if token.type.endswith("IDENTITIES"):
            offsets.update(start + found.start() for found in re.finditer(r"(?<![\w(])id", token))
        elif token.type != "NAME" and token.isidentifier():
            offsets.add(start)
    return offsets


def summary(source: str) -> str:
    """A statement on one line, without its comments."""
    return " ".join(re.sub(VERBATIM, lambda found: "" if found[0][0] == "#" else found[0], source).split())
