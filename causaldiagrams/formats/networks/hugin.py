"""Hugin's NET language, for networks of discrete chance nodes."""

from __future__ import annotations

import re
from itertools import pairwise
from pathlib import Path

from causaldiagrams.formats.files import read_text
from causaldiagrams.formats.naming import NameRule
from causaldiagrams.formats.networks.file_network import FileNetwork, NetworkDraft, rows_of
from causaldiagrams.formats.networks.scanner import Scanner

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|%[^\n]*', re.DOTALL)
_NAME = r'[^\s(){}|;=",]++'
_CLASS = re.compile(rf"\s*+class\s++{_NAME}\s*+\{{")
_NET = re.compile(r"\s*+net\s*+\{")
_NODE = re.compile(rf"\s*+(?:discrete\s++)?node\s++({_NAME})\s*+\{{")
_UTILITY = re.compile(rf"\s*+utility\s++({_NAME})\s*+\{{")
_OTHER_NODE = re.compile(
    rf"\s*+(?:discrete\s++)?(continuous|decision|function|instance|temporal)\s++(?:node\s++)?({_NAME})"
)
_POTENTIAL = re.compile(rf"\s*+potential\s*+\(\s*+({_NAME})\s*+(?:\|([^(){{}}|;]*+))?\)\s*+\{{")
_ATTRIBUTE = re.compile(rf'\s*+([\w.]++)\s*+=((?:[^";{{}}=]++|{_STRING}|(?<=[=!<>])=|==)*+);', re.DOTALL)
_CLOSE = re.compile(r"\s*+\}")
_ITEM = re.compile(rf'{_STRING}|[^\s(),"]+', re.DOTALL)
_BRACKETS_AS_SPACES = str.maketrans("(),", "   ")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}
_NAMES = NameRule(
    "a Hugin file", r"[A-Za-z_][A-Za-z0-9_]*", "its nodes' names are ASCII letters, digits and `_`"
)


def read_hugin(path: str | Path) -> NetworkDraft:
    scanner = Scanner(str(path), read_text(path))
    if "%" in scanner.text:
        scanner.blank_comments(_STRING_OR_COMMENT)
    draft = NetworkDraft(scanner.locate, proportional=True)
    in_class = scanner.take(_CLASS)
    if scanner.take(_NET):
        _attributes(scanner)
    potentials = []
    while not (scanner.take(_CLOSE) if in_class else scanner.at_end()):
        if node := scanner.take(_NODE):
            _declare(draft, node[1], _attributes(scanner), node.start())
        elif utility := scanner.take(_UTILITY):
            draft.leave_out_utility(utility[1], utility.start())
            _attributes(scanner)
        elif other := scanner.take(_OTHER_NODE):
            raise draft.unsupported(other[2], other[1], other.start())
        elif not (in_class and scanner.take(_ATTRIBUTE)):
            header = scanner.expect(_POTENTIAL, "`node NAME {` or `potential (CHILD | PARENTS) {`")
            potentials.append((header, _attributes(scanner)))
    if not scanner.at_end():
        raise draft.error("only a file with a single class can be read", scanner.offset)
    for header, attributes in potentials:
        if not draft.is_utility(header[1], header.start()):
            _define(draft, [header[1], *_items(header[2] or "")], attributes, header.start())
    return draft


def write_hugin(network: FileNetwork) -> str:
    _NAMES.require(network.nodes)
    lines = ["net", "{", "}"]
    for name, node in network.nodes.items():
        states = " ".join(
            '"' + outcome.replace("\\", "\\\\").replace('"', '\\"') + '"' for outcome in node.outcomes
        )
        lines += [f"node {name}", "{", f"  states = ( {states} );"]
        lines += [*(f'  {mark} = "true";' for mark in node.marks), "}"]
    for name, node in network.nodes.items():
        groups = [f"({' '.join(row)})" for row in rows_of(node)]
        for parent in reversed(node.parents):
            size = len(network.nodes[parent].outcomes)
            groups = ["(" + "\n    ".join(groups[at : at + size]) + ")" for at in range(0, len(groups), size)]
        given = f" | {' '.join(node.parents)}" if node.parents else ""
        lines += [f"potential ( {name}{given} )", "{", f"  data = {groups[0]};", "}"]
    return "\n".join(lines) + "\n"


def _attributes(scanner: Scanner) -> dict[str, str]:
    attributes = {attribute[1]: attribute[2] for attribute in scanner.take_all(_ATTRIBUTE)}
    scanner.expect(_CLOSE, "`}`, or `name = value;` with its semicolon")
    return attributes


def _items(value: str) -> list[str]:
    """The strings and words of a list, however it is nested."""
    return [_unescaped(item[1:-1]) if item[0] == '"' else item for item in _ITEM.findall(value)]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPED.get(escape[1], escape[0]), text) if "\\" in text else text


def _declare(draft: NetworkDraft, name: str, attributes: dict[str, str], position: int) -> None:
    states = _items(attributes.get("states", ""))
    if not any(states):  # a numbered, interval or Boolean node need not label its states
        values = _items(attributes.get("state_values", ""))
        subtype = attributes.get("subtype", "").strip()
        if subtype == "interval":
            states = [f"{low} - {high}" for low, high in pairwise(values)]
        elif subtype == "boolean":
            states = ["false", "true"]
        else:
            states = values or [str(number) for number in range(len(states))]
    properties = [(key, value.strip().strip('"')) for key, value in attributes.items()]
    draft.declare(name, states, properties, position)


def _define(draft: NetworkDraft, family: list[str], attributes: dict[str, str], position: int) -> None:
    child, parents = draft.family(family, position)
    if "model_data" in attributes and _items(attributes["model_data"]):
        hint = "switch the node to a manual table in Hugin"
        raise draft.error(
            f"the table of `{child}` is given by an expression, which is not read", position, hint
        )
    draft.define(
        child, parents, attributes.get("data", "").translate(_BRACKETS_AS_SPACES).split(), [position]
    )
