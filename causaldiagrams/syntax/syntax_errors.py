"""Words for a syntax error: all that could have stood at its place, what was found, and a hint."""

from __future__ import annotations

import re
from collections.abc import Collection

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.lr_parser import END, ParseFailure, Parser
from causaldiagrams.syntax.hints import NO_SEMICOLON, Mistake, hint_for, misspelt_claim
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


def explain(failure: ParseFailure, text: str, file: str, parser: Parser) -> InputError:
    accepted, offset = failure.accepted, failure.found.offset
    expected, place = _expected(accepted, parser), Place(file, failure.found.line, failure.found.column)
    if failure.found.type == END:
        after_semicolon = text[offset - 1 : offset] == ";"
        hint = NO_SEMICOLON if after_semicolon and "STRUCTURAL" in accepted else None
        if "ORDER" in accepted:
            hint = misspelt_claim(text[:offset])
        return InputError(f"this is unfinished: expected {expected}", place, hint)
    found = _piece_at(text, offset)
    place = place._replace(length=len(found))
    literals = [literal for terminal in sorted(accepted) if (literal := parser.literal(terminal))]
    hint = hint_for(Mistake(text, offset, found, accepted, literals))
    shown = f"`{found}`" if found.isprintable() else f"the character U+{ord(found[0]):04X}"
    return InputError(f"expected {expected}, but found {shown}", place, hint)


def _piece_at(text: str, offset: int) -> str:
    piece = re.compile(r"[\w'.]{1,80}|`[^`\n]{1,80}`|<->|->|<-|\|\||[=!<>]=|.", re.DOTALL).match(text, offset)
    return piece[0] if piece else ""


def _expected(accepted: Collection[str], parser: Parser) -> str:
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
        elif literal := parser.literal(terminal):
            options.append(f"`{literal}`")
        else:
            options += [f"`{word}(...)`" for word in words_in(terminal)]
    *others, last = sorted(set(options))
    return f"{', '.join(others)} or {last}" if others else last
