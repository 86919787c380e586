"""DAGs and networks as `.ctheory` text that a person can read and go on editing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from causaldiagrams.base.names import quote
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Kind
from causaldiagrams.formats.networks.file_network import FileNetwork, rows_of


def write_dag(dag: Dag, name: str) -> str:
    arrows = {
        child: [parent for parent in parents if parent not in dag.confounders]
        for child, parents in dag.parents.items()
        if child not in dag.confounders
    }
    lines = []
    if list(dict.fromkeys(_mentions(arrows))) != list(arrows):  # the order of first mention orders the comb
        lines += [quote(variable) for variable in arrows]
        arrows = {child: parents for child, parents in arrows.items() if parents}
    lines += [
        f"{_group(parents)} -> {quote(child)}" if parents else quote(child)
        for child, parents in arrows.items()
    ]
    lines += [f"{quote(first)} <-> {quote(second)}" for first, second in dag.confounders.values()]
    for word, marked in [
        ("latent", dag.latent.difference(dag.confounders)),
        ("deterministic", dag.deterministic),
        ("selected", dag.selected),
    ]:
        if marked:
            lines.append(f"{word} {_group([variable for variable in dag.variables if variable in marked])}")
    kind = "" if dag.kind == Kind.STOCHASTIC else dag.kind.name.lower() + " "
    return _block(f"{kind}dag {quote(name)}", lines)


def write_model(network: FileNetwork, dag: Dag, parameters: Sequence[str] = (), category: str = "") -> str:
    dag_name = dag.name if dag.name != network.name else f"{dag.name}_dag"
    spelt = {name: [_outcome(outcome) for outcome in node.outcomes] for name, node in network.nodes.items()}
    lines = [f"param {', '.join(map(quote, parameters))}"] if parameters else []
    lines += [f"{quote(name)} : {{{', '.join(outcomes)}}}" for name, outcomes in spelt.items()]
    for name, node in network.nodes.items():
        rows = [f"[{', '.join(row)}]" for row in rows_of(node)]
        if not node.parents:
            lines += ["", f"[{quote(name)}] = {rows[0]}"]
            continue
        labels = list(map(", ".join, product(*(spelt[parent] for parent in node.parents))))
        width = max(map(len, labels))
        lines += ["", f"[{quote(name)} | {', '.join(map(quote, node.parents))}] = {{"]
        lines += [*(f"  {label:{width}} -> {row}" for label, row in zip(labels, rows, strict=True)), "}"]
    header = f"model {quote(network.name)} of {quote(dag_name)}" + (f" in {category}" if category else "")
    return write_dag(dag, dag_name) + "\n" + _block(header, lines)


def _mentions(arrows: dict[str, list[str]]) -> Iterator[str]:
    for child, parents in arrows.items():
        yield from [*parents, child]


def _group(names: Sequence[str]) -> str:
    return quote(names[0]) if len(names) == 1 else f"{{{', '.join(map(quote, names))}}}"


def _outcome(label: str) -> str:
    return label if re.fullmatch(r"0|-?[1-9][0-9]{0,15}", label) else quote(label)


def _block(header: str, lines: Iterable[str]) -> str:
    return header + " {\n" + "".join(f"  {line}\n" if line else "\n" for line in lines) + "}\n"
