"""The colours of a text. A word is a keyword only where the parser reads it as one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from causaldiagrams.base.errors import Place
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.syntax.lexer import tokens
from causaldiagrams.syntax.parser import keyword_offsets

_keyword_offsets = lru_cache(maxsize=2**12)(keyword_offsets)  # an edit leaves most statements as they were


class Highlight(NamedTuple):
    place: Place
    sort: str  # "keyword", or else the token's sort


def highlights(analysis: Analysis) -> Iterator[Highlight]:
    """One for each token, in order. After a statement's first syntax error, its words are plain."""
    keywords: set[Place] = set()
    for _, place, text in analysis.own_statements:
        offsets = _keyword_offsets(text)
        keywords.update(token.place for token in tokens(text, place) if token.offset in offsets)
    for token in tokens(analysis.sources.get(analysis.path, ""), Place(analysis.path)):
        yield Highlight(token.place, "keyword" if token.place in keywords else token.sort)
