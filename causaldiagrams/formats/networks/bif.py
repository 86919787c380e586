"""BIF, the Interchange Format for Bayesian Networks, as JavaBayes, bnlearn, pgmpy and pyAgrum write it."""

from __future__ import annotations

import re
from itertools import chain, count, product, repeat
from pathlib import Path
from typing import NamedTuple

from causaldiagrams.formats.files import read_text
from causaldiagrams.formats.naming import NameRule
from causaldiagrams.formats.networks.file_network import FileNetwork, NetworkDraft, rows_of
from causaldiagrams.formats.networks.scanner import Scanner

_STRING_OR_COMMENT = re.compile(r'"[^"\n]*+"|(?<!:)//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TEXT = r'(?:[^";{}]++|"[^"]*+")*+'
_BLOCK = re.compile(r'\s*+(?:(network|variable)\b([^\n";{}]*+|\s*+"[^"]*+")\s*+\{|probability\s*+\()')
_PROSE = re.compile(r"\s*+[^\n;{}]++(?:\n|\Z)")  # the format allows remarks between blocks
_FAMILY = re.compile(rf"\s*+({_TEXT})\{{")
_PROPERTY = re.compile(r'\s*+property\b(?:[^";]++|"[^"]*+")*+;')
_PROPERTIES_AND_CLOSE = re.compile(rf"((?:{_PROPERTY.pattern})*+)\s*+\}}\s*+;?")
_SETTING = re.compile(r'property\s++"?(\w++)\s*+=\s*+"?([^";]*+)')
_VARIABLE_BODY = re.compile(
    rf"(?P<before>(?:{_PROPERTY.pattern})*+)\s*+type\s++discrete\s*+\[\s*+(?P<size>[0-9]{{1,18}})\s*+\]"
    rf"\s*+\{{(?P<outcomes>{_TEXT})\}}\s*+;?"
)
_ENTRY = re.compile(
    r"""\s*+
    (?: \( ( (?: [^";{})]++ | "[^"]*+" | \)(?![^")};]*+;) )*+ ) \)  # labels, to the last `)`: `((0,5], a)`
      | (table|default)\b
    ) ([^;{}()]*+) ;""",
    re.VERBOSE,
)
_INTERVAL = r"[(\[][^\s,()\[\]]*+, ?[^\s,()\[\]]*+[)\]]"
_NAME = re.compile(rf'"([^"]*)"|({_INTERVAL}|[^\s,|"]+)')
_BARE = re.compile(r'(?!.*//|.*/\*)[^\s,|";{}()\[\]]+')
_NAMES = NameRule("BIF", r'[^"]+', "it has no way to write a double quote")


class _Table(NamedTuple):
    position: int
    family: str
    entries: list[re.Match[str]]


def read_bif(path: str | Path) -> NetworkDraft:
    scanner = Scanner(str(path), read_text(path))
    if "//" in scanner.text or "/*" in scanner.text:
        scanner.blank_comments(_STRING_OR_COMMENT)
    draft = NetworkDraft(scanner.locate)
    tables = []
    while (block := scanner.take(_BLOCK)) or not scanner.at_end():
        if not block:
            scanner.expect(_PROSE, "`variable NAME {` or `probability (`")
        elif block[1] == "variable":
            _read_variable(scanner, draft, block[2].strip().strip('"'), block.start())
        elif block[1] == "network":
            scanner.expect(_PROPERTIES_AND_CLOSE, "`property ...;` or `}`")
        else:
            tables.append(_read_table(scanner, block.start()))
    for table in tables:
        _define(draft, table)
    return draft


def write_bif(network: FileNetwork) -> str:
    lines = [f"network {_spelt(network.name)} {{", "}"]
    spelt = {name: [_spelt(outcome) for outcome in node.outcomes] for name, node in network.nodes.items()}
    for name, node in network.nodes.items():
        lines.append(f"variable {_spelt(name)} {{")
        lines.append(f"  type discrete [ {len(node.outcomes)} ] {{ {', '.join(spelt[name])} }};")
        lines += [f"  property {mark} = true;" for mark in node.marks]
        lines.append("}")
    for name, node in network.nodes.items():
        given = f" | {', '.join(map(_spelt, node.parents))}" if node.parents else ""
        lines.append(f"probability ( {_spelt(name)}{given} ) {{")
        choices = product(*(spelt[parent] for parent in node.parents))
        for labels, row in zip(choices, rows_of(node), strict=True):
            start = f"({', '.join(labels)})" if labels else "table"
            lines.append(f"  {start} {', '.join(row)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _spelt(name: str) -> str:
    _NAMES.require([name])
    return name if _BARE.fullmatch(name) else f'"{name}"'


def _read_variable(scanner: Scanner, draft: NetworkDraft, name: str, position: int) -> None:
    declared = scanner.expect(_VARIABLE_BODY, "`type discrete [ N ] { ... };`")
    properties = declared["before"] + scanner.expect(_PROPERTIES_AND_CLOSE, "`property ...;` or `}`")[1]
    size = int(declared["size"])
    outcomes = _names(declared["outcomes"], size)
    if len(outcomes) != size:
        message = f"`{name}` is said to have {size} outcomes, but lists {len(outcomes)}"
        raise draft.error(message, declared.start())
    draft.declare(name, outcomes, _SETTING.findall(properties), position)


def _read_table(scanner: Scanner, position: int) -> _Table:
    family = scanner.expect(_FAMILY, "`CHILD | PARENTS ) {`")[1].rstrip().removesuffix(")")
    entries = scanner.take_all(_ENTRY)
    while not scanner.take(_PROPERTIES_AND_CLOSE):
        scanner.expect(_PROPERTY, "`}`, or a row of numbers that ends in `;`")
        scanner.take_all(_PROPERTY)
        entries += scanner.take_all(_ENTRY)
    return _Table(position, family, entries)


def _names(text: str, expected: int) -> list[str]:
    """Commas and spaces both part names; but if that gives too many, a bare name may hold spaces."""
    names = [bare or quoted for quoted, bare in _NAME.findall(text)]
    if len(names) > expected and '"' not in text and text.count(",") == expected - 1 > 0:
        return [name.strip() for name in text.split(",")]
    return names


def _define(draft: NetworkDraft, table: _Table) -> None:
    members = list(map(str.strip, table.family.replace("|", ",").split(",")))
    if not all(map(draft.nodes.__contains__, members)):
        members = _names(table.family, len(table.family))
    child, parents = draft.family(members, table.position)
    whole = [entry for entry in table.entries if entry[2] == "table"]
    if not whole:
        _define_by_rows(draft, child, parents, table)
        return
    if len(table.entries) > 1:
        raise draft.error(f"`{child}` has a whole `table` and other entries too", table.position)
    numbers = whole[0][3].replace(",", " ").split()
    height = draft.cells(parents)  # here alone, the child's outcome runs slowest
    draft.require_count(numbers, height * draft.sizes[child], f"the table of `{child}`", whole[0].start())
    by_rows = list(chain.from_iterable(numbers[row::height] for row in range(height)))
    draft.define(child, parents, by_rows, [whole[0].start()])


def _define_by_rows(draft: NetworkDraft, child: str, parents: tuple[str, ...], table: _Table) -> None:
    height, width = draft.cells(parents), draft.sizes[child]
    outcomes = [draft.nodes[parent].outcomes for parent in parents]
    # Nearly every file gives every row, spelt like this.
    usual = dict(zip(map(", ".join, product(*outcomes)), count())) if len(table.entries) >= height else {}
    rows: dict[int | None, list[str]] = {}  # `None` is the default row
    positions = [table.position] * height
    for entry in table.entries:
        labels, _, text = entry.groups()
        row = usual.get(labels)
        if row is None and labels is not None:
            row = _row_number(draft, parents, labels, entry.start())
        numbers = text.replace(",", " ").split()
        if len(numbers) != width or row in rows:
            what = f"the default row of `{child}`" if row is None else draft.row_name(child, parents, row)
            draft.require_count(numbers, width, what, entry.start())
            raise draft.error(f"{what} is given twice", entry.start())
        rows[row] = numbers
        if row is not None:
            positions[row] = entry.start()
    default = rows.get(None, [])
    if not default and len(rows) < height:
        missing = next(row for row in range(height) if row not in rows)
        raise draft.error(f"{draft.row_name(child, parents, missing)} is missing", table.position)
    in_order = map(rows.get, range(height), repeat(default))
    draft.define(child, parents, list(chain.from_iterable(in_order)), positions)


def _row_number(draft: NetworkDraft, parents: tuple[str, ...], text: str, position: int) -> int:
    labels = _names(text, len(parents))
    if len(parents) == 1 and text.strip() in draft.numbering(parents[0]):
        labels = [text.strip()]
    if len(labels) != len(parents):
        wanted = f"an outcome for each of {', '.join(parents)}" if parents else "no labels"
        hint = "each row ends in `;`" if ")" in text else None
        raise draft.error(f"this row needs {wanted}", position, hint)
    row = 0
    for parent, label in zip(parents, labels, strict=True):
        row = row * draft.sizes[parent] + draft.outcome(parent, label, position)
    return row
