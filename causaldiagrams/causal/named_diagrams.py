"""The diagrams that a DAG names: mechanisms, causal conditionals, priors and its comb."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Builder, Diagram


def mechanism(dag: Dag, variable: str, parents: Sequence[str]) -> Diagram:
    """`[variable | parents]`: the mechanism, with its inputs in the order listed."""
    dag.require([variable, *parents])
    actual = dag.parents[variable]
    if sorted(parents) != sorted(actual):
        has = f"has the parents {', '.join(actual)}" if actual else "has no parents"
        listed = ", ".join(parents)
        raise InputError(
            f"`{variable}` {has} in `{dag.name}`, and a mechanism lists exactly those",
            hint=f"write `[{variable} || {listed}]` for the causal conditional, "
            f"or `P({variable} | {listed})` for the probability",
        )
    return conditional(dag, [variable], parents)


def conditional(dag: Dag, targets: Sequence[str], given: Sequence[str] = ()) -> Diagram:
    """`[targets || given]`: the mechanisms on the paths into `targets` that avoid `given`."""
    dag.require([*targets, *given])
    for variable, count in Counter(given).items():
        if count > 1:
            raise InputError(f"`{variable}` is listed twice as an input")
    builder = Builder(given)
    wires = dict(zip(given, builder.inputs, strict=True))
    add_mechanisms(builder, dag, wires, targets)
    return builder.finish(wires[variable] for variable in targets)


def comb(dag: Dag) -> Diagram:
    """From the values that leave each observed locus to the values that arrive there."""
    builder = Builder(dag.observed)
    leaving = dict(zip(dag.observed, builder.inputs, strict=True))
    arriving: list[int] = []
    for variable in dag.observed:
        parents = dag.parents[variable]
        add_mechanisms(builder, dag, leaving, parents)
        arriving += builder.add(dag.mechanism(variable), [leaving[parent] for parent in parents])
    return builder.finish(arriving)


def add_mechanisms(builder: Builder, dag: Dag, wires: dict[str, int], wanted: Sequence[str]) -> None:
    """Give each wanted variable a wire in `wires`, adding its mechanism and its ancestors' where needed."""
    stack = list(reversed(wanted))
    while stack:
        variable = stack.pop()
        if variable in wires:
            continue
        parents = dag.parents[variable]
        missing = [parent for parent in parents if parent not in wires]
        if missing:
            stack += [variable, *reversed(missing)]
        else:
            (wires[variable],) = builder.add(dag.mechanism(variable), [wires[parent] for parent in parents])
