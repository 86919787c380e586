"""DAGs as dagitty's text and Graphviz's DOT. Variables, and the parents of each, keep their order."""

from __future__ import annotations

import re
from collections.abc import Iterator

from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.marks import DOWHY_LATENT, LATENT, OBSERVED, marks_of
from causaldiagrams.formats.naming import NameRule

_QUOTABLE = r'(?:[^\\]|\\(?!"|\Z))+'
_RULE = "a backslash cannot end a name or come before a double quote"


def write_dagitty(dag: Dag) -> str:
    NameRule("dagitty", _QUOTABLE, _RULE).require(dag.variables)
    spelt = {name: name if _is_bare_in_dagitty(name) else _quoted(name) for name in dag.variables}
    lines = []
    for name, attributes in _declared(dag):
        if name in dag.positions:
            x, y = dag.positions[name]
            attributes.append(f'pos="{x},{y}"')
        lines.append(spelt[name] + _attributes(attributes))
    lines += [f"{spelt[parent]} -> {spelt[child]}" for parent, child in _arrows(dag)]
    lines += [f"{spelt[first]} <-> {spelt[second]}" for first, second in dag.confounders.values()]
    return "dag {\n" + "".join(f"{line}\n" for line in lines) + "}\n"


def write_dot(dag: Dag) -> str:
    NameRule("DOT", _QUOTABLE, _RULE).require([dag.name, *dag.variables])
    lines = []
    for name, marks in _declared(dag):
        attributes = [f"{mark}=true" for mark in marks]
        if LATENT in marks:
            attributes.append("style=dashed")
        if name in dag.positions:
            x, y = dag.positions[name]
            attributes.append(f'pos="{x},{0 - y}!"')  # Graphviz's y runs up
        lines.append(_quoted(name) + _attributes(attributes))
    lines += [f"{_quoted(parent)} -> {_quoted(child)}" for parent, child in _arrows(dag)]
    for first, second in dag.confounders.values():
        lines.append(f"{_quoted(first)} -> {_quoted(second)} [dir=both, style=dashed, constraint=false]")
    return f"digraph {_quoted(dag.name)} {{\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _declared(dag: Dag) -> Iterator[tuple[str, list[str]]]:
    for name, marks in marks_of(dag).items():
        if name not in dag.confounders:
            would_pass_for_latent = name == DOWHY_LATENT and LATENT not in marks
            yield name, [*marks, OBSERVED] if would_pass_for_latent else list(marks)


def _arrows(dag: Dag) -> Iterator[tuple[str, str]]:
    for child, parents in dag.parents.items():
        yield from ((parent, child) for parent in parents if parent not in dag.confounders)


def _is_bare_in_dagitty(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_.]+", name)) and name.lower() not in ("graph", "subgraph")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '\\"') + '"'


def _attributes(attributes: list[str]) -> str:
    return f" [{','.join(attributes)}]" if attributes else ""
