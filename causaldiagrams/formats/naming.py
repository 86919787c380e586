"""Names on their way into and out of other programs' files."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import normalize

from causaldiagrams.base.errors import InputError


def read_name(text: str) -> str:
    """The name that a file's text stands for: on one line, and with composed accents."""
    if not text.isprintable():
        text = " ".join(filter(None, (line.strip() for line in text.splitlines())))
    if not text:
        raise InputError("a name here is empty")
    return normalize("NFC", text)


class NameRule(NamedTuple):
    """The names that a format can hold."""

    format: str
    pattern: str
    rule: str

    def require(self, names: Iterable[str], what: str = "name") -> None:
        for name in names:
            if not re.fullmatch(self.pattern, name):
                raise InputError(f"{self.format} cannot hold the {what} `{name}`", hint=self.rule)
