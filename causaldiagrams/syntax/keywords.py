"""The keywords of the language by their use, all read from the grammar and the table of claims."""

import re

from causaldiagrams.base.grammars import definitions
from causaldiagrams.syntax.claims import CLAIM_SHAPES


def words_in(symbols: str) -> tuple[str, ...]:
    """The keywords that a piece of the grammar spells out, itself or through its terminals."""
    words: list[str] = []
    for literal, choices, terminal in re.findall(
        r'"([^"]+)"|/\(\?:([A-Za-z|]+)\)/|/(?:\\.|[^/\\])+/|\b(_?[A-Z][A-Z_]*)\b', symbols
    ):
        words += words_in(definitions().get(terminal, "")) if terminal else (literal or choices).split("|")
    return tuple(dict.fromkeys(word for word in words if word.isidentifier()))


def words_of(symbol: str) -> tuple[str, ...]:
    """The keywords of one rule or terminal."""
    return words_in(definitions()[symbol])


def opening_words(rule: str) -> tuple[str, ...]:
    """The keyword that each alternative of a rule starts with, after any optional part."""
    return words_in(" ".join(re.findall(r"(?m)(?:\A|^ +\| )(?:\[\w+\] )?(\S+)", definitions()[rule])))


KIND_WORDS = words_of("kind")
STATEMENT_WORDS = (*opening_words("statement"), *KIND_WORDS)
TACTIC_WORDS = tuple(word for word in words_of("tactic") if word != "by")
# The words that are written like a function's name.
CALLED_WORDS = (
    *CLAIM_SHAPES,
    *words_in(" ".join(body for body in definitions().values() if body.endswith("_CALLED"))),
    *TACTIC_WORDS,
)
