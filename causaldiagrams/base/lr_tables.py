"""The LALR(1) tables of a grammar, as plain data. Lark works them out once, and later runs read a cache.

Importing Lark and having it restore a parser of its own would take a third of a short command's time.
"""

from __future__ import annotations

import marshal
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeAlias
from zlib import crc32

from causaldiagrams.base.grammars import grammar_text

if TYPE_CHECKING:
    from lark.grammar import Rule
    from lark.lexer import TerminalDef

_LAYOUT = 1  # of the tables. A change to it sets older caches aside.

# Its pattern, its text if it has only one, and the terminals with one text that the pattern also matches.
Terminal: TypeAlias = tuple[str, str, dict[str, str]]
# The symbol that it makes, how many it is made of, the name of its node, where its children are among those
# (`~at` for a list to splice in, and None for an absent `[part]`), and whether an only child stands for it.
Production: TypeAlias = tuple[str, int, str, list[int | None], bool]
# For each symbol, the next state, or `~number` of the production to reduce by.
Moves: TypeAlias = dict[str, int]
# The terminals in the order in which they are tried, the pattern of what lies between them, the productions,
# each state's moves, and the first and last state for each start symbol.
Tables: TypeAlias = tuple[dict[str, Terminal], str, list[Production], list[Moves], dict[str, tuple[int, int]]]


def tables_of(name: str, starts: Sequence[str]) -> Tables:
    """Those of `grammar/NAME.lark`."""
    from platformdirs import user_cache_dir

    source = _LAYOUT, grammar_text(name), [*starts]
    path = os.path.join(user_cache_dir("causaldiagrams"), f"{name}-{crc32(repr(source).encode()):08x}")
    tables: Tables
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as cached:
        cached_source, tables = marshal.loads(cached.read())
        if cached_source == source:
            return tables
    tables = _worked_out(grammar_text(name), starts)
    with suppress(OSError):  # a file that is cut short does not load, and is written again
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            marshal.dump((source, tables), file)
    return tables


def _worked_out(grammar: str, starts: Sequence[str]) -> Tables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark: Any = Lark(grammar, parser="lalr", lexer="basic", start=[*starts])
    table, numbers = lark.parser.parser.parser.parse_table, {rule: at for at, rule in enumerate(lark.rules)}
    moves = [
        {str(symbol): to if action is Shift else ~numbers[to] for symbol, (action, to) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    ordered = lark.parser.lexer.terminals
    terminals = {str(each.name): _terminal(each, ordered) for each in ordered}
    ignored = "|".join(terminals.pop(name)[0] for name in lark.ignore_tokens)
    ends = {start: (table.start_states[start], table.end_states[start]) for start in starts}
    return terminals, ignored, [*map(_production, lark.rules)], moves, ends


def _terminal(terminal: TerminalDef, others: Sequence[TerminalDef]) -> Terminal:
    pattern = terminal.pattern.to_regexp()
    if terminal.pattern.type == "str":
        return pattern, terminal.pattern.value, {}
    words = {
        other.pattern.value: str(other.name)
        for other in others
        if other.pattern.type == "str" and other.priority == terminal.priority
    }
    return pattern, "", {word: name for word, name in words.items() if re.fullmatch(pattern, word)}


def _production(rule: Rule) -> Production:
    """Lark's conventions: a name that starts with `_` is spliced in or left out, as is a bare string."""
    symbols = enumerate(rule.expansion)
    children: list[int | None] = []
    for is_absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if is_absent:
            children.append(None)
            continue
        at, symbol = next(symbols)
        if not symbol.is_term:
            children.append(~at if symbol.name.startswith("_") else at)
        elif rule.options.keep_all_tokens or not getattr(symbol, "filter_out"):  # noqa: B009
            children.append(at)
    origin, gives_way = str(rule.origin.name), bool(rule.options.expand1 and not rule.alias)
    return origin, len(rule.expansion), str(rule.alias or origin), children, gives_way
