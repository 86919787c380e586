"""The Lark grammars of `grammar/`, as parsers whose tables are cached between runs, and as patterns."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any
from zlib import crc32

if TYPE_CHECKING:
    from lark import Lark

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


@cache
def grammar_text(name: str) -> str:
    """That of `grammar/NAME.lark`. A wheel holds the folder inside the package; a checkout, beside it."""
    parent = _PACKAGE if os.path.isdir(os.path.join(_PACKAGE, "grammar")) else os.path.dirname(_PACKAGE)
    with open(os.path.join(parent, "grammar", f"{name}.lark"), encoding="utf-8") as file:
        return file.read()


def load_parser(name: str, start: str, **options: Any) -> Lark:
    """An LALR parser for one rule of a grammar. It loads only the rules that this one leads to."""
    from lark import Lark
    from platformdirs import user_cache_dir

    # Lark's own default is the shared temporary folder, which is no place for a pickle.
    folder, grammar = user_cache_dir("causaldiagrams"), grammar_text(name)
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    file = os.path.join(folder, f"{name}-{start}-{crc32(grammar.encode()):08x}")  # versions do not take turns
    return Lark(grammar, parser="lalr", start=start, cache=os.access(folder, os.W_OK) and file, **options)


@cache
def definitions() -> dict[str, str]:
    """The right-hand side of each rule and terminal of `ctheory.lark`, by name."""
    return dict(re.findall(r"(?m)^[?!]?(\w+)(?:\.\d)?: (.*(?:\n +\|.*)*)", grammar_text("ctheory")))


def pattern_of(terminal: str) -> str:
    """A terminal of `ctheory.lark` as a regular expression, without the cost of loading the parser."""

    def translated(part: re.Match[str]) -> str:
        regex, literal, name = part.groups()
        if name:
            return pattern_of(name)
        if regex or literal:
            return f"(?:{regex or re.escape(literal)})"
        return "(?:" if part[0] == "(" else ""

    parts = r'/((?:\\.|[^/\\])+)/|"([^"]+)"|(\w+)|[(\s]'
    return f"(?:{re.sub(parts, translated, definitions()[terminal])})"
