"""Words for a syntax error: all that could have stood at its place, what was found, and a hint."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lark import Token, UnexpectedInput, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.syntax.keywords import STATEMENT_WORDS, words_in

_SPELLINGS = {
    "_GIVEN": "`given`",
    "_LET_IN_MODEL": "`let`",
    "_TO": "`->`",
    "ARROW": "an arrow",
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "a path in double quotes",
    "_TIMES": "`*`",
    "BARS": "`||`",
    "ORDER": "an inequality",
    "NOT_EQUAL": "`!=`",
    "MINUS": "`-`",
    "$END": "the end",
    "PLAIN_ROW": "`[`",
    "PLAIN_LABELLED_ROW": "a name",
    "SIGN": "`=`",
    "_COLOUR": "a colour",
}
# Where the first terminal is acceptable, the phrase stands for it and for the others.
_PHRASES = (
    ("RELATION", "a claim", ("TRIPLE", "PROPERTY", "CLAIM", "NOT", "STRUCTURAL")),
    (
        "STRUCTURAL",
        "a term",
        ("IDENTITIES", "TYPED_IDENTITIES", "DIAGRAM", "NUMBER", "MINUS", "HOLE", "QUERY"),
    ),
    ("QUERY", "", ("COMB", "PROBE", "NAME", "LPAR", "LEFT")),
    ("DISTRIBUTION", "a value", ("NAME", "NUMBER", "LPAR", "PLUS", "MINUS", "NOT", "IF")),
    ("THEOREM", "a new statement", ("$END", "CLOSE", *(word.upper() for word in STATEMENT_WORDS))),
    ("CARET", "an operator", ("PLUS", "MINUS", "SLASH", "STAR", "_TIMES", "AFTER", "AND", "OR", "SAME")),
)


def offset_of(error: UnexpectedInput, end: int) -> int:
    is_at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    return end if is_at_end else error.pos_in_stream or 0


def could_end(error: UnexpectedInput) -> bool:
    """Whether what was read before the error is a whole statement."""
    return "$END" in _accepted(error.interactive_parser)


def read_tokens(parser: InteractiveParser) -> Iterator[Token]:
    """Each token just before the parser takes it, up to the first syntax error. No syntax is built."""
    parser.parser_state.parse_conf.callbacks = {}
    with suppress(UnexpectedInput):
        yield from parser.iter_parse()


def explain(error: UnexpectedInput, text: str, file: str, parser: InteractiveParser) -> InputError:
    """`parser` is a fresh one for the same text.

    An LALR parser may close rules before it notices a wrong token, and so forget how they could have gone on.
    The fresh one is stopped just short of that token.
    """
    from causaldiagrams.syntax.hints import NO_SEMICOLON, Mistake, hint_for, misspelt_claim

    token, offset = getattr(error, "token", None), offset_of(error, len(text))
    for read in read_tokens(parser):
        if read.start_pos == offset:
            break
    accepted = _accepted(parser)
    expected = _expected(accepted, parser)
    if token is not None and token.type == "$END":
        place = Place(file, token.end_line or 1, token.end_column or 1)
        after_semicolon = token.end_pos and text[token.end_pos - 1] == ";"
        hint = NO_SEMICOLON if after_semicolon and "STRUCTURAL" in accepted else None
        if "ORDER" in accepted:
            hint = misspelt_claim(text[: token.end_pos])
        return InputError(f"this is unfinished: expected {expected}", place, hint)
    found = _piece_at(text, offset)
    place = Place(file, error.line, error.column, len(found))
    literals = [literal for terminal in sorted(accepted) if (literal := _literal(terminal, parser))]
    hint = hint_for(Mistake(text, offset, found, accepted, literals))
    shown = f"`{found}`" if found.isprintable() else f"the character U+{ord(found[0]):04X}"
    return InputError(f"expected {expected}, but found {shown}", place, hint)


def _accepted(parser: InteractiveParser) -> set[str]:
    return set(parser.accepts())  # type: ignore[no-untyped-call]


def _piece_at(text: str, offset: int) -> str:
    piece = re.compile(r"[\w'.]{1,80}|`[^`\n]{1,80}`|<->|->|<-|\|\||[=!<>]=|.", re.DOTALL).match(text, offset)
    return piece[0] if piece else ""


def _literal(terminal: str, parser: Any) -> str:
    """The text of a terminal that has only one."""
    known = parser.lexer_thread.lexer.lexer.root_lexer.terminals_by_name.get(terminal)
    return known.pattern.value if known and known.pattern.type == "str" else ""


def _expected(accepted: set[str], parser: InteractiveParser) -> str:
    remaining, options = set(accepted), []
    for terminal, phrase, covered in _PHRASES:
        if terminal in accepted:
            if terminal in remaining and phrase:
                options.append(phrase)
            if terminal != "QUERY" or "STRUCTURAL" in accepted:
                remaining -= {terminal, *covered}
    for terminal in sorted(remaining):
        if terminal in _SPELLINGS:
            options.append(_SPELLINGS[terminal])
        elif literal := _literal(terminal, parser):
            options.append(f"`{literal}`")
        else:
            options += [f"`{word}(...)`" for word in words_in(terminal)]
    *others, last = sorted(set(options))
    return f"{', '.join(others)} or {last}" if others else last
