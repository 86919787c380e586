"""What instruments reported: the spelling of branches in data, and the forms that such data may take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.data.sample import Observations, Sample
from causaldiagrams.instruments.instrument import Choice, Do, Instrument, Observe, exact_weight, show_choice
from causaldiagrams.instruments.probing import require_loci
from causaldiagrams.models.table import Table
from causaldiagrams.numeric.row_reduction import integers

Loci: TypeAlias = Mapping[str, Choice | list[Choice] | tuple[Choice, ...]]
Outcomes: TypeAlias = Mapping[str, Sequence[str]]
Reports: TypeAlias = Observations | Table | Mapping[Any, object]  # a weight by branch, or tuple of them


def alternatives(dag: Dag, loci: Loci) -> dict[str, list[Choice]]:
    """The choices at each listed locus, once the DAG is seen to be Markovian."""
    if dag.latent:
        hidden = next(variable for variable in dag.variables if variable in dag.latent)
        raise InputError(
            f"`{dag.name}` has the latent variable `{hidden}`, and instruments are only known to fix the "
            "mechanisms of a DAG with none",
            hint="to recover what can be, declare it as an ordinary variable and leave it out of `probing`",
        )
    if dag.selected:
        raise InputError(
            f"`{dag.name}` has the selected variable `{min(dag.selected)}`, and only runs that were not "
            "selected are known to fix its mechanisms"
        )
    found = {
        locus: list(given) if isinstance(given, list | tuple) else [given] for locus, given in loci.items()
    }
    require_loci(dag, ((locus, choice) for locus, choices in found.items() for choice in choices))
    for locus, choices in found.items():
        for name, count in Counter(map(show_choice, choices)).items():
            if count > 1:
                raise InputError(f"`{name}` is listed twice at `{locus}`")
    return {locus: choices for locus, choices in found.items() if choices}


def columns(dag: Dag, loci: Loci, outcomes: Outcomes) -> dict[str, tuple[str, ...] | None]:
    """The columns that data must have, and the cells that each may hold: None where any outcome will do."""
    found: dict[str, tuple[str, ...] | None] = {}
    for locus, choices in alternatives(dag, loci).items():
        if len(choices) == 1 and isinstance(choices[0], Observe) and locus not in outcomes:
            found[locus] = None
        elif len(choices) > 1 or not isinstance(choices[0], Do):
            values = outcomes.get(locus) or implied_outcomes(locus, choices)
            found[locus] = tuple(spellings([choice.at(dag, locus, values) for choice in choices]))
    if not found:
        raise InputError("nothing here reports a branch, so there is no data to read")
    return found


def implied_outcomes(locus: str, choices: Sequence[Choice]) -> tuple[str, ...]:
    """The outcomes of a variable whose outcomes are neither listed nor seen."""
    sizes = [choice.arriving for choice in choices if isinstance(choice, Instrument)]
    if choices and not sizes:
        raise InputError(
            f"the data do not show the outcomes of `{locus}`", hint=f"list them: `{{ {locus} : ... }}`"
        )
    return tuple(map(str, range(sizes[0]))) if sizes else ("false", "true")


def spellings(instruments: Sequence[Instrument]) -> dict[str, int]:
    """Each way to write a branch, with its number. Its instrument may be left out where that is clear."""
    branches = [(instrument.name, branch) for instrument in instruments for branch in instrument.branches]
    uses = Counter(branch for name, branch in branches if name != Do.name)
    full, bare = {}, {}
    for number, (name, branch) in enumerate(branches):
        full[f"do({branch})" if name == Do.name else f"{name}.{branch}"] = number
        if name != Do.name and uses[branch] == 1:
            bare[branch] = number
    return full | bare if len(instruments) == 1 else bare | full


def sample_of(data: Reports, names: Sequence[str]) -> Sample:
    """Columns of these names, from the value of a probe or from a weight for each tuple of branches."""
    if isinstance(data, Table):
        if data.inputs or data.weights.undefined is not None:
            raise InputError("the data must be a distribution: a table with no inputs and nothing undefined")
        rows = product(*(axis.outcomes for axis in data.outputs))
        data = dict(zip(rows, data.cells()[0], strict=True))
    if not isinstance(data, Mapping):
        if not isinstance(data, Observations):
            raise InputError("the data must be the value of a probe, or a weight for each tuple of branches")
        return Sample.of(data)
    keys = [key if isinstance(key, tuple) else (key,) for key in data]
    if not keys or any(len(key) != len(names) for key in keys):
        raise InputError(f"the data need a branch for each of {', '.join(names)}, in that order")
    cells = {
        name: np.unique([str(key[i]) for key in keys], return_inverse=True) for i, name in enumerate(names)
    }
    weights = np.array([exact_weight("the data", weight) for weight in data.values()], object)
    return Sample(
        {name: labels.tolist() for name, (labels, _) in cells.items()},
        {name: codes for name, (_, codes) in cells.items()},
        *integers(weights),
    )
