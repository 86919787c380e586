"""A countermodel as a `model` statement that can be pasted back, and how it tells two sides apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from causaldiagrams.base.names import quote
from causaldiagrams.diagram import Label
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.prover.countermodels.evaluator import Sizes, Table, Tables, all_outcomes, are_relations

Column = TypeVar("Column", bound=tuple[int | str, ...])  # outcomes, by position or by name
Weight = TypeVar("Weight")

_LINE_WIDTH = 96


def in_words(
    inputs: Sequence[object],
    left: Mapping[Column, Weight],
    right: Mapping[Column, Weight],
    show_weight: Callable[[Weight], str] = str,
    in_rel: bool = False,
) -> str:
    """How two rows differ. Each gives the weights, other than 0, of tuples of outcomes."""
    where = f"on {_outcome(inputs)}, " if inputs else ""
    if [*left.values()] == [*right.values()] == [1]:
        return f"{where}the left gives {_outcome(*left)} and the right {_outcome(*right)}"
    column = min(column for column in (*left, *right) if left.get(column) != right.get(column))
    if in_rel:
        what = f"the outcome {_outcome(column)}" if column else "it"
        return f"{where}{what} is possible only on the {'left' if column in left else 'right'}"
    first, second = (show_weight(row[column]) if column in row else "0" for row in (left, right))
    what = f"the outcome {_outcome(column)} has weight" if column else "the weight is"
    return f"{where}{what} {first} on the left and {second} on the right"


def show_model(
    sizes: Sizes, tables: Tables, name: str, dag: str = "", outcomes: Mapping[str, Sequence[str]] = {}
) -> str:
    """The statement for a new model. With `dag` it is a model `of` that DAG, and needs all its mechanisms."""
    types_of_size = defaultdict(list)
    for wire in sorted(sizes.keys() - outcomes.keys()):
        types_of_size[sizes[wire]].append(quote(wire))
    lines = [f"{', '.join(types)} : {size}" for size, types in types_of_size.items()]
    lines += [f"{quote(wire)} : {{{_listed([*map(_spelt, names)])}}}" for wire, names in outcomes.items()]
    for generator, table in tables.items():
        is_numbered = outcomes.keys().isdisjoint(generator.dom + generator.cod)
        shown = (
            is_numbered and _show_function(generator, table, sizes) or _show_matrix(generator, table, sizes)
        )
        lines.append(f"{show_label(generator, dag)} = {shown}")
    category = " in Rel" if are_relations(tables) else ""
    header = f"model {quote(name)}{f' of {quote(dag)}' if dag else ''}{category} {{"
    return "\n  ".join([header, *lines]) + "\n}"


def _spelt(outcome: str) -> str:
    return outcome if outcome.isascii() and outcome.isdigit() else quote(outcome)


def _show_function(generator: Label, table: Table, sizes: Sizes) -> str:
    """Nothing, if the table is no function."""
    if generator.dom and generator.cod and table and all([*row.values()] == [1] for row in table.values()):
        if len(table) > 1 and len(constant := {outputs for row in table.values() for outputs in row}) == 1:
            return f"{{ {_listed('_' * len(generator.dom))} -> {_outcome(*constant)} }}"
        rows = [f"{_listed(inputs)} -> {_outcome(*row)}" for inputs, row in table.items()]
        filled = _filled(rows, ";", len(rows) // sizes[generator.dom[0]])
        return f"{{ {filled} }}".replace(" \n", "\n")
    return ""


def _show_matrix(generator: Label, table: Table, sizes: Sizes) -> str:
    columns = list(all_outcomes(generator.cod, sizes)) if table else []
    rows = [f"[{', '.join(str(row.get(column, 0)) for column in columns)}]" for row in table.values()]
    return rows[0] if columns and not generator.dom else f"[{_filled(rows, ',', 1)}]"


def _filled(rows: list[str], separator: str, abreast: int) -> str:
    """All on one line if they fit, or else `abreast` to a line."""
    lines = [f"{separator} ".join(rows[start : start + abreast]) for start in range(0, len(rows), abreast)]
    line = f"{separator} ".join(lines)
    return line if len(line) <= _LINE_WIDTH else "\n    " + f"{separator}\n    ".join(lines)


def _listed(outcomes: Sequence[object]) -> str:
    return ", ".join(map(str, outcomes))


def _outcome(outcomes: Sequence[object]) -> str:
    return _listed(outcomes) if len(outcomes) == 1 else f"({_listed(outcomes)})"
