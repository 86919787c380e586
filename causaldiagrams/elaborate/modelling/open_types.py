"""A type that is not listed takes the outcomes that its mechanism can give."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.names import quote
from causaldiagrams.elaborate.modelling.entries import Defined
from causaldiagrams.models.outcomes import UNLISTED, as_quantity
from causaldiagrams.models.programs.expression import OutcomeName
from causaldiagrams.syntax import tree as s


def producers_first(definitions: Sequence[Defined], open_types: Collection[str]) -> list[Defined]:
    """The definitions, each after those that settle the outcomes of its types. With a cycle, as written."""
    producer: dict[str, int] = {}
    for index, defined in enumerate(definitions):
        for wire in defined.generator.cod:
            if wire in open_types and wire not in defined.generator.dom:
                producer.setdefault(wire, index)
    needs = {
        index: {producer.get(wire, index) for wire in (*each.generator.dom, *each.generator.cod)} - {index}
        for index, each in enumerate(definitions)
    }
    if all(need < index for index in needs for need in needs[index]):
        return list(definitions)
    try:
        return [definitions[index] for index in TopologicalSorter(needs).static_order()]
    except CycleError:
        return list(definitions)


def named_results(table: s.Rows) -> dict[str, OutcomeName]:
    """The outcomes that the rows of a table with one output give, or none if some row has weights."""
    names: dict[str, OutcomeName] = {}
    for _, result in table.rows:
        if isinstance(result, s.Weights):
            return {}
        for member in result.members if isinstance(result, s.OutcomeSet) else [result]:
            for name in member:
                names.setdefault(name.text, OutcomeName(name.text, name.place))
    return names


def refuse_misspelt_outcome(
    defined: Defined,
    labels: Sequence[str],
    written: Mapping[str, OutcomeName],
    types: Collection[str],
    known: Collection[str],
) -> None:
    """With no list to check it against, a misspelt name or a parent left out would pass for an outcome."""
    words = [label for label in labels if as_quantity(label) is None] if written else []
    wire = defined.generator.cod[0]
    for word in (word for word in words if word in written):
        near = None if len(words) > 1 else did_you_mean(word, [*defined.generator.dom, *known, *UNLISTED])
        if near or word in types:
            message = f"`{word}` is neither an input of `{defined.title}` nor a listed outcome of `{wire}`"
            hint = near or f"if it is an outcome, list them all, as in `{quote(wire)} : {{...}}`"
            raise InputError(message, written[word].place, hint)
    if isinstance(value := defined.value, s.Number) and 0 < value.value < 1:
        hint = f"for a probability, write `flip({value.text})`"
        raise InputError(f"`{value.text}` is not a listed outcome of `{wire}`", value.place, hint)
