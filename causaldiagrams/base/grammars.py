"""The Lark grammars of `grammar/`, as parsers whose tables are cached between runs."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from lark import Lark
from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the folder inside the package; a checkout, beside it.
FOLDER = _PACKAGE / "grammar" if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent / "grammar"


def load_parser(name: str, **options: Any) -> Lark:
    """An LALR parser for `grammar/NAME.lark`."""
    # Lark's own default is the shared temporary folder, which is no place for a pickle.
    cache = user_cache_path("causaldiagrams")
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    grammar = (FOLDER / f"{name}.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", cache=os.access(cache, os.W_OK) and str(cache / name), **options)
