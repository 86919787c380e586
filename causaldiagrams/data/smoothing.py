"""Notes on how much smoothing adds to a sample, which grows with the table that is estimated."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Context
from fractions import Fraction

from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.criteria.districts import visible_parents
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.sample import Sample


def smoothing_notes(dag: Dag | None, sample: Sample, count: Fraction) -> list[str]:
    table = largest_table(dag, sample)
    which = f"a table of {listed_names(table)}" if dag else "the joint table"
    return [_note(count, sample.cells(table), which)] if table else []


def notes_beyond(
    stated: Sequence[str], sample: Sample, count: Fraction, tables: Iterable[Sequence[str]]
) -> list[str]:
    """For the largest of a formula's tables, if it is larger than the `stated` one."""
    table = max(tables, key=sample.cells, default=())
    if sample.cells(table) <= sample.cells(stated):
        return []
    which = f"this formula's table of {listed_names(table)}, beside {sample.amount()}"
    return [_note(count, sample.cells(table), which)]


def largest_table(dag: Dag | None, sample: Sample) -> list[str]:
    """The variables of the largest mechanism that is smoothed, or with no DAG all of them."""
    if dag is None:
        return list(sample.outcomes)
    noisy = [name for name in sample.outcomes if not dag.is_deterministic(name)]
    families = ([*dag.in_order(visible_parents(dag, [name], dag.latent)), name] for name in noisy)
    seen = ([name for name in family if name in sample.outcomes] for family in families)
    return max(seen, key=sample.cells, default=[])


def _note(count: Fraction, cells: int, table: str) -> str:
    return f"smoothing adds {_shown(count)} to each cell, which is {_shown(count * cells)} in all to {table}"


def _shown(count: Fraction) -> str:
    """To six digits. It may be past the range of floats."""
    digits = Context(prec=6).divide(count.numerator, count.denominator)
    return f"{count.numerator:,}" if count.denominator == 1 and count < 10**15 else f"{digits:,g}"
