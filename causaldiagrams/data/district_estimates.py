"""The value of a term of mechanisms, from a sample.

Latent wires join mechanisms into districts, and a district stands for the effect on its variables of setting
its inputs: a c-factor of Tian and Pearl, "A general identification condition for causal effects". Composing
terms never joins two districts, so `;` and `*` compose the values. But discarding an output shrinks a
district, and may split it. A district therefore has a value only if its estimate sums to those of its parts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, NotIdentifiable, Unanswerable
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.base.wording import listed_names
from causaldiagrams.causal.criteria.districts import districts, visible_parents
from causaldiagrams.causal.dag import Dag, show_latent
from causaldiagrams.causal.formulas.notation import TEXT, show_query
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.causal.query import Query, as_wires
from causaldiagrams.diagram import Builder, Diagram, Kind, Label, Local, dag_of
from causaldiagrams.models.table import Table
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.weights import Weights

District: TypeAlias = tuple[str, ...]  # observed variables, in order of first mention

_FEW_CELLS = 10_000  # so few that estimates are compared exactly
_ROUNDING = Fraction(1, 10**12)


def effect_of(targets: Sequence[str], inputs: Sequence[str]) -> Query:
    return Query(as_wires(targets), as_wires(inputs, intervened=True))


class VisibleTerm(NamedTuple):
    """The same map with no latent wire."""

    diagram: Diagram
    values: dict[Label, Table]  # of its new boxes
    districts: dict[Label, tuple[District, Sequence[str]]]  # that each estimate is of, and its inputs


class DistrictEstimates:
    """A table for each district. `estimate` gives the effect on a district of setting its inputs."""

    def __init__(self, dag: Dag, estimate: Callable[[District, Sequence[str], bool], Table]) -> None:
        self.dag, self._estimate = dag, estimate
        self._tables: dict[tuple[District, bool], Table] = {}
        self._coherent: set[District] = set()

    def without_latents(self, term: Diagram, exact: bool) -> VisibleTerm:
        dag, diagram = self.dag, term.normal
        _require_hidden_latents(dag, diagram)
        builder = Builder(diagram.dom)
        image = dict(enumerate(builder.inputs))
        values: dict[Label, Table] = {}
        estimated: dict[Label, tuple[District, Sequence[str]]] = {}

        def add(table: Table, name: str, wires: Iterable[int], district: District = ()) -> range:
            dom, cod = (tuple(axis.name for axis in axes) for axes in (table.inputs, table.outputs))
            label = Local(name, dom, cod, Kind.FREE, ("estimate", dag.name))
            values[label] = table
            if district:
                estimated[label] = district, self._inputs(district)
            return builder.add(label, [image[wire] for wire in wires])

        district_at = dict(_districts_in(dag, diagram))
        for box, (label, wires) in enumerate(zip(diagram.boxes, diagram.box_inputs, strict=True)):
            if dag_of(label) != dag.name:
                outputs = builder.add(label, [image[wire] for wire in wires])
            elif label.name in dag.latent:
                continue
            else:
                district, wire_of = district_at[box]
                self._require_coherent(district, term)
                table = self._table(district, exact)
                if len(district) == 1:
                    outputs = add(table, label.name, [wire_of[axis.name] for axis in table.inputs], district)
                else:  # any outcome, to be weighed below: an input of a district may depend on its outputs
                    axis = table.outputs[district.index(label.name)]
                    ones = Weights.from_ratios(np.ones((1, len(axis.outcomes)), int), 1)
                    outputs = add(Table((), [axis], ones, exact), label.name, ())
            image.update(zip(diagram.box_outputs(box), outputs, strict=True))
        for district, wire_of in {id(found): found for found in district_at.values()}.values():
            if len(district) > 1:
                table = self._table(district, exact)
                axes = table.inputs + table.outputs
                weights = _product([table], table, [axis.name for axis in axes], [])
                effect = Table(axes, (), weights, exact).because(table.reasons).noted(table.notes)
                add(effect, "\n".join(district), [wire_of[axis.name] for axis in axes], district)
        return VisibleTerm(builder.finish([image[wire] for wire in diagram.outputs]), values, estimated)

    def _inputs(self, district: District) -> list[str]:
        return self.dag.in_order(visible_parents(self.dag, district, self.dag.latent).difference(district))

    def _table(self, district: District, exact: bool) -> Table:
        if (district, exact) not in self._tables:
            self._tables[district, exact] = self._estimate(district, self._inputs(district), exact)
        return self._tables[district, exact]

    def _require_coherent(self, district: District, term: Diagram) -> None:
        """Refuse a district whose estimate, summed over any childless member, is not that of what is left."""
        pending, seen = [district], {district}
        for whole in pending:
            if len(whole) == 1 or whole in self._coherent:
                continue
            if len(seen) > limits.DISTRICT_PARTS:
                raise self._refusal(district, term, "that has too many parts to check in a sample")
            read = visible_parents(self.dag, whole, self.dag.latent)
            for dropped in [name for name in whole if name not in read]:
                rest = [name for name in whole if name != dropped]
                parts = list(map(tuple, districts(self.dag, rest, self.dag.latent)))
                if not self._sums_to(whole, dropped, parts):
                    cause = f"in this sample its estimate, less `{dropped}`, is not that of the rest"
                    raise self._refusal(district, term, cause)
                pending += [part for part in parts if part not in seen]
                seen.update(parts)
        self._coherent |= seen

    def _sums_to(self, whole: District, dropped: str, parts: Sequence[District]) -> bool:
        exact = prod(self._table(whole, False).weights.shape) <= _FEW_CELLS
        table, kept = self._table(whole, exact), [name for name in whole if name != dropped]
        summed, separate = (
            Table(
                table.inputs,
                [axis for axis in table.outputs if axis.name != dropped],
                _product(tables, table, self._inputs(whole), kept),
                exact,
            )
            for tables in ([table], [self._table(part, exact) for part in parts])
        )
        difference = summed.difference(separate, 0 if exact else _ROUNDING)
        return difference is None or difference.undefined

    def _refusal(self, district: District, term: Diagram, cause: str) -> InputError:
        is_conditional = is_causal_conditional(self.dag, term)
        query = (
            effect_of(term.cod, term.dom) if is_conditional else effect_of(district, self._inputs(district))
        )
        return InputError(
            f"this term has no one value: latents make one box of the mechanisms of "
            f"{listed_names(district)}, and {cause}",
            hint=f"ask for `{show_query(query, TEXT)}` in its place",
        )


def _product(tables: Sequence[Table], whole: Table, rows: Sequence[str], columns: Sequence[str]) -> Weights:
    """The product of tables over the variables of `whole`, summed over those that are not listed."""
    sizes = {axis.name: len(axis.outcomes) for axis in whole.inputs + whole.outputs}
    factors = [Factor([axis.name for axis in each.inputs + each.outputs], each.weights) for each in tables]
    return contract(factors, sizes, rows, columns, whole.exact)


def _districts_in(dag: Dag, diagram: Diagram) -> Iterator[tuple[int, tuple[District, dict[str, int]]]]:
    """For each mechanism's box, its district and the wire that each variable has there."""
    linked: UnionFind[int] = UnionFind()
    for box, wires in enumerate(diagram.box_inputs):
        for wire in wires:
            if diagram.wire_types[wire] in dag.latent:
                linked.union(box, diagram.producer[wire])
    for boxes in linked.groups(box for box, label in enumerate(diagram.boxes) if dag_of(label) == dag.name):
        wire_of: dict[str, int] = {}
        for wire in [wire for box in boxes for wire in (*diagram.box_inputs[box], diagram.first_output[box])]:
            if wire_of.setdefault(diagram.wire_types[wire], wire) != wire:
                raise Unanswerable(
                    "mechanisms that share a latent variable meet two values of "
                    f"`{diagram.wire_types[wire]}` in this term, and the data shows only one at a time",
                    hint="ask for each part as a query, such as `P(Y | do(X))`",
                )
        found = tuple(dag.in_order({diagram.boxes[box].name for box in boxes} - dag.latent)), wire_of
        yield from ((box, found) for box in boxes)


def is_causal_conditional(dag: Dag, diagram: Diagram) -> bool:
    if len(set(diagram.dom)) < len(diagram.dom) or not {*diagram.dom, *diagram.cod} <= dag.parents.keys():
        return False
    return diagram == conditional(dag, diagram.cod, diagram.dom)


def _require_hidden_latents(dag: Dag, diagram: Diagram) -> None:
    others = [label for label in diagram.boxes if dag_of(label) != dag.name]
    for wire in (*diagram.dom, *diagram.cod, *[wire for label in others for wire in label.dom + label.cod]):
        if wire in dag.latent:
            raise NotIdentifiable(show_latent(wire))
