"""Why an estimate is undefined: the combinations of outcomes that it needs and the sample lacks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, product

import numpy as np

from causaldiagrams.base.wording import counted, listed, listed_names
from causaldiagrams.data.sample import Sample
from causaldiagrams.numeric.weights import Array

_MOST_REASONS = 3
_WAY_OUT = "ask only where there are data, merge rare outcomes, or add `smoothing`"
_FOR_MEASUREMENTS = (
    "measurements seldom repeat: group {} with `cut` (`--variable`), or regress `in Gauss` (`--gauss`)"
)


def reasons(
    sample: Sample, conditions: Iterable[Sequence[str]], treatments: Collection[str], fixed: Mapping[str, int]
) -> Iterator[str]:
    """What is missing from tables of frequencies with these conditions, and then the way out."""
    tables = [given for given in dict.fromkeys(map(tuple, conditions)) if given]
    in_strata = (gap for given in tables for gap in _in_strata(sample, given, treatments, fixed))
    unseen = (gap for given in tables for gap in _unseen(sample, given, fixed))
    found = list(islice(in_strata, _MOST_REASONS)) or list(islice(unseen, _MOST_REASONS))
    yield from found or ["a condition has probability zero in the data"]
    measured = [name for name in dict.fromkeys(chain(*tables)) if sample.has_many_numbers(name)]
    yield _FOR_MEASUREMENTS.format(listed_names(measured)) if measured else _WAY_OUT


def _in_strata(
    sample: Sample, given: Sequence[str], treatments: Collection[str], fixed: Mapping[str, int]
) -> Iterator[str]:
    """The violations of positivity: strata that are seen, but not with some treatment."""
    treated = [name for name in given if name in treatments]
    covariates = [name for name in given if name not in treatments]
    if not treated or not covariates:
        return
    strata, _ = sample.groups(covariates)
    used = _matching(sample, {name: fixed[name] for name in covariates if name in fixed})
    count = len(np.unique(strata[used]))
    if not count:
        return
    for setting in _settings(sample, treated, fixed):
        lacking = used & ~np.isin(strata, strata[used & _matching(sample, setting)])
        if empty := len(np.unique(strata[lacking])):
            yield (
                f"{empty:,} of {count:,} {'stratum' if count == 1 else 'strata'} of "
                f"{listed_names(covariates)}, with {sample.amount(lacking)}, "
                f"{'has' if empty == 1 else 'have'} no {_shown(sample, setting)}"
            )


def _unseen(sample: Sample, given: Sequence[str], fixed: Mapping[str, int]) -> Iterator[str]:
    """The first combination that no observation has, and how many others there are."""
    used = _matching(sample, {name: fixed[name] for name in given if name in fixed})
    _, examples = np.unique(sample.groups(given)[0][used], return_index=True)
    seen = set(zip(*[sample.codes[name][used][examples].tolist() for name in given], strict=True))
    others = sample.cells([name for name in given if name not in fixed]) - len(seen) - 1
    for setting in _settings(sample, given, fixed):
        if tuple(setting.values()) not in seen:
            more = f", nor any of {counted(others, 'other combination')}" if others else ""
            yield f"no observation has {_shown(sample, setting)}{more}"
            return


def _settings(sample: Sample, names: Sequence[str], fixed: Mapping[str, int]) -> Iterator[dict[str, int]]:
    ranges = [[fixed[name]] if name in fixed else range(len(sample.outcomes[name])) for name in names]
    return (dict(zip(names, codes, strict=True)) for codes in product(*ranges))


def _matching(sample: Sample, setting: Mapping[str, int]) -> Array:
    """Which rows have these outcomes, and some weight."""
    tests = [sample.codes[name] == code for name, code in setting.items()]
    return np.asarray(np.logical_and.reduce([sample.weights != 0, *tests]))


def _shown(sample: Sample, setting: Mapping[str, int]) -> str:
    return f"`{listed([f'{name} = {sample.outcomes[name][code]}' for name, code in setting.items()])}`"
