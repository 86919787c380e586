"""The Lark grammars of `grammar/`, as parsers whose tables are cached between runs, and as patterns."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lark import Lark

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the folder inside the package; a checkout, beside it.
FOLDER = _PACKAGE / "grammar" if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent / "grammar"


def load_parser(name: str, **options: Any) -> Lark:
    """An LALR parser for `grammar/NAME.lark`."""
    from lark import Lark
    from platformdirs import user_cache_path

    # Lark's own default is the shared temporary folder, which is no place for a pickle.
    folder = user_cache_path("causaldiagrams")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    grammar = (FOLDER / f"{name}.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", cache=os.access(folder, os.W_OK) and str(folder / name), **options)


@cache
def definitions() -> dict[str, str]:
    """The right-hand side of each rule and terminal of `ctheory.lark`, by name."""
    grammar = (FOLDER / "ctheory.lark").read_text(encoding="utf-8")
    return dict(re.findall(r"(?m)^[?!]?(\w+)(?:\.\d)?: (.*(?:\n +\|.*)*)", grammar))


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
