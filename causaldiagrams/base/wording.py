"""Small helpers for text that people read."""

import unicodedata
from collections.abc import Sequence


def plural(number: int, noun: str) -> str:
    return noun if number == 1 else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {plural(number, noun)}"


def with_article(noun: str) -> str:
    """`a` or `an`, judged by the first letter."""
    return f"{'an' if noun.startswith(tuple('aeiou')) else 'a'} {noun}"


def listed(texts: Sequence[str], most: int = 12) -> str:
    """Joined by commas, and cut short if there are many.

    >>> listed("abcde", most=2)
    'a, b, ... (3 more)'
    """
    rest = f", ... ({len(texts) - most:,} more)" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def listed_names(names: Sequence[str]) -> str:
    """As `listed`, with each in backticks."""
    return listed([f"`{name}`" for name in names])


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def width(text: str) -> int:
    """In columns of a terminal."""
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)
