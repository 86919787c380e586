"""The Lark grammars of `grammar/`, as text and as patterns."""

import os
import re
from functools import cache

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


@cache
def grammar_text(name: str) -> str:
    """That of `grammar/NAME.lark`. A wheel holds the folder inside the package; a checkout, beside it."""
    parent = _PACKAGE if os.path.isdir(os.path.join(_PACKAGE, "grammar")) else os.path.dirname(_PACKAGE)
    with open(os.path.join(parent, "grammar", f"{name}.lark"), encoding="utf-8") as file:
        return file.read()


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
