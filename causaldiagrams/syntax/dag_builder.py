"""Builds the syntax of `dag`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lark import Token

from causaldiagrams.base import limits
from causaldiagrams.base.errors import Place
from causaldiagrams.diagram import Kind
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.reading import Children, fault, kind_of, name_of, place_of, sign_of


class _Group(NamedTuple):
    names: s.Names
    start: Place
    last_line: int
    word: str = ""  # a lone name, as typed


class _DagLine(NamedTuple):
    start: Place
    groups: list[_Group]
    arrows: list[Token]
    mark: str = ""


def _with_selections(read: Sequence[_DagLine | None]) -> list[_DagLine | None]:
    """`selected` is a mark only before a group on the same line of text. Elsewhere it names a variable."""
    lines: list[_DagLine | None] = []
    for line in read:
        before = lines[-1] if lines else None
        if (
            before
            and line
            and not (before.arrows or before.mark or line.arrows or line.mark)
            and before.groups[0].word == "selected"
            and before.start.line == line.start.line
        ):
            lines[-1] = _DagLine(before.start, line.groups, [], "selected")
        else:
            lines.append(line)
    return lines


def dag_declaration(kind: Token | None, _: Token, name: Token, *read: _DagLine | None) -> s.DagDeclaration:
    lines = _with_selections(read)
    for before, after in pairwise(lines):
        if before and after and before.groups[-1].last_line == after.start.line:
            hint = "put `;` between chains, braces round a group, and backticks round a name with a space"
            fault("expected an arrow, `;` or a new line here", after.start, hint)
    variables: dict[str, s.Name] = {}
    edges: list[tuple[str, str]] = []
    confounded: list[tuple[str, str]] = []
    marked: dict[str, list[str]] = {"latent": [], "deterministic": [], "selected": []}
    for line in filter(None, lines):
        for group in line.groups:
            for variable in group.names:
                variables.setdefault(variable.text, variable)
        if line.mark:
            marked[line.mark] += [variable.text for variable in line.groups[0].names]
        for (left, right), token in zip(pairwise(line.groups), line.arrows, strict=True):
            arrow = sign_of(token)
            sources, targets = (right.names, left.names) if arrow == "<-" else (left.names, right.names)
            added = len(sources) * len(targets) * (2 if arrow == "<->" else 1)
            if len(edges) + 2 * len(confounded) + added > limits.EDGES:
                fault(f"this DAG has more edges than the limit of {limits.EDGES:,}", place_of(token))
                break
            (confounded if arrow == "<->" else edges).extend(
                [(a.text, b.text) for a in sources for b in targets]
            )
    return s.DagDeclaration(
        kind_of(kind, Kind.STOCHASTIC), name_of(name), list(variables.values()), edges, confounded, **marked
    )


class DagBuilder:
    def lone(self, children: Children) -> _Group:
        name = name_of(children[0])
        return _Group([name], name.place, name.place.line, str(children[0]))

    def group(self, children: Children) -> _Group:
        opening, names, closing = children
        return _Group(names, place_of(opening), closing.line)

    def dag_chain(self, children: Children) -> _DagLine:
        return _DagLine(children[0].start, children[::2], children[1::2])

    def marked(self, children: Children) -> _DagLine:
        return _DagLine(place_of(children[0]), children[1:], [], str(children[0]))

    def separator(self, children: Children) -> None:
        return None
