"""Morphisms between models of one theory (Fong, "Causal Theories", section 5.1)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from textwrap import indent
from typing import NamedTuple

import numpy as np

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import mechanism
from causaldiagrams.diagram import Diagram, Label, Local, Type, dag_of
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.models.finding import Finding
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.kinds import show_generator
from causaldiagrams.models.model import Category
from causaldiagrams.models.parameters.ranges import Range
from causaldiagrams.models.programs.small_tables import is_inner
from causaldiagrams.models.table import Table
from causaldiagrams.models.table_difference import flat_positions
from causaldiagrams.models.value import Difference
from causaldiagrams.numeric.weights import Array, Weights


class Morphism:
    """A map of outcomes for each type: `maps[type][i]` is where in `target` the outcome `i` is sent.

    A type that `maps` leaves out is mapped by name. Whether this is a morphism is the claim `natural`.
    """

    def __init__(
        self, name: str, source: FiniteModel, target: FiniteModel, maps: Mapping[str, Sequence[int]]
    ) -> None:
        if (source.category is Category.REL) != (target.category is Category.REL):
            raise InputError(f"just one of `{source.name}` and `{target.name}` is in Rel")
        self.name, self.source, self.target = name, source, target
        self._counterparts = _counterparts(source, target)
        _counterparts(target, source)  # refuses a generator that only the target has
        types = [wire for wire in source.outcomes if wire in target.outcomes and not is_inner(wire)]
        self.maps = {wire: list(maps[wire]) if wire in maps else self._by_name(wire) for wire in types}

    def natural(self) -> Finding:
        """Whether each generator's value and then the maps is the maps and then its value in the target."""
        return self._naturality

    def coarse(self) -> Finding:
        """Whether it is onto, on every type."""
        for wire, images in self.maps.items():
            if missed := set(range(len(self.target.outcomes[wire]))).difference(images):
                outcome = self.target.outcomes[wire][min(missed)]
                return self._found(False, f"nothing is sent to {wire} = {outcome}")
        return self._found(True, "it is onto, on every type")

    def embedding(self) -> Finding:
        """Whether it is one-to-one, on every type."""
        for wire, images in self.maps.items():
            first_to: dict[int, str] = {}
            for outcome, image in zip(self.source.outcomes[wire], images, strict=True):
                if (first := first_to.setdefault(image, outcome)) != outcome:
                    shared = self.target.outcomes[wire][image]
                    reason = f"{wire} = {first} and {wire} = {outcome} are both sent to {shared}"
                    return self._found(False, reason)
        return self._found(True, "it is one-to-one, on every type")

    def factorisation(self) -> Factorisation:
        """As a coarse graining onto its image, and the embedding of that (Theorem 5.1)."""
        if not self._naturality:
            raise Unanswerable(self._not_natural())
        kept = {wire: sorted(set(images)) for wire, images in self.maps.items()}
        outcomes = {wire: [self.target.outcomes[wire][at] for at in kept[wire]] for wire in kept}
        values = {
            generator: _selected(
                self._counterpart(generator),
                self._positions(generator.dom, kept),
                self._positions(generator.cod, kept),
            )
            for generator in self._counterparts
        }
        target = self.target
        image = FiniteModel(
            f"{self.name}.image", self.source.dag, outcomes, values, target.category, target.parameters
        )
        image.bounded = target.bounded
        onto = {wire: np.searchsorted(kept[wire], images).tolist() for wire, images in self.maps.items()}
        return Factorisation(
            Morphism(f"{self.name}.coarse", self.source, image, onto),
            image,
            Morphism(f"{self.name}.embedding", image, target, kept),
        )

    def __repr__(self) -> str:
        lines = [f"{self.source.name} -> {self.target.name}"]
        for wire, images in self.maps.items():
            pairs = zip(self.source.outcomes[wire], images, strict=True)
            rows = [f"{outcome} -> {self.target.outcomes[wire][image]}" for outcome, image in pairs]
            lines.append(f"  {wire} = {{ {';  '.join(rows)} }}")
        return "\n".join(lines)

    def _by_name(self, wire: str) -> list[int]:
        try:
            return [self.target.outcome(wire, outcome) for outcome in self.source.outcomes[wire]]
        except InputError as error:
            message = f"`{wire}` is mapped by name, but in `{self.target.name}`, {error.message}"
            raise InputError(message, hint=f"give its map, as `{wire} = {{ a -> b ... }}`") from None

    def _found(self, holds: bool, reason: str) -> Finding:
        return Finding(holds, reason) if self._naturality else Finding(None, self._not_natural())

    def _not_natural(self) -> str:
        known = "not" if self._naturality.holds is False else "not known to be"
        return f"`{self.name}` is {known} a morphism: {self._naturality.reason}"

    @cached_property
    def _naturality(self) -> Finding:
        doubt = ""
        for generator in self._counterparts:
            difference, square = self._square(generator), f"the square of {show_generator(generator)}"
            if difference and not difference.undefined:
                sides = f"`{self.source.name}` on the left and `{self.target.name}` on the right"
                return Finding(False, f"{square} does not commute: with {sides}, {difference.message}")
            if difference:
                doubt = doubt or f"{square} cannot be checked: {difference.message}"
        return Finding(None, doubt) if doubt else Finding(True)

    def _square(self, generator: Label) -> Difference | None:
        try:
            own, other = self.source.weights(generator), self._counterpart(generator)
            rows = self._positions(generator.dom, self.maps)
            columns = self._positions(generator.cod, self.maps)
            pulled = _selected(other, rows, np.arange(other.shape[1]))
            pushed = _summed(own, columns, other.shape[1], self.source.category is Category.REL)
        except LimitError as error:
            return Difference(error.message, undefined=True)
        axes = self.source.axes(generator.dom), self.target.axes(generator.cod)
        difference = Table(*axes, pushed, exact=True).difference(Table(*axes, pulled, exact=True))
        return difference and Range(self.source.bounded, self.target.bounded).located(difference)

    def _counterpart(self, generator: Label) -> Weights:
        return self.target.evaluate(self._counterparts[generator], exact=True).weights

    def _positions(self, wires: Type, images: Mapping[str, Sequence[int]]) -> Array:
        """The row or column in the target of each choice among the `images` of these wires."""
        return flat_positions(self.target.axes(wires), [images[wire] for wire in wires])


class Factorisation(NamedTuple):
    coarse: Morphism
    image: FiniteModel
    embedding: Morphism

    def __str__(self) -> str:
        lines = []
        for generator in self.image.values:
            table = self.image.evaluate(Diagram.of(generator), exact=True)
            lines += [show_label(generator, dag_of(generator)), indent(str(table), "  ")]
        model = indent("\n".join(lines), "  ")
        return f"coarse graining {self.coarse}\nmodel {self.image.name}\n{model}\nembedding {self.embedding}"


def _counterparts(source: FiniteModel, target: FiniteModel) -> dict[Label, Diagram]:
    """What each generator of `source` is in `target`. Two DAGs that differ only in name are one theory."""
    found = {}
    for generator in source.values:
        if isinstance(generator, Local):
            continue
        is_own_mechanism = source.dag and dag_of(generator) == source.dag.name
        if generator in target.values:
            found[generator] = Diagram.of(generator)
        elif is_own_mechanism and target.dag and _is_family(generator, target.dag):
            found[generator] = mechanism(target.dag, generator.name, generator.dom)
        else:
            raise InputError(
                f"`{source.name}` has {show_generator(generator)}, and `{target.name}` has not",
                hint="a morphism joins two models of one theory",
            )
    return found


def _is_family(generator: Label, dag: Dag) -> bool:
    return generator.name in dag.parents and set(dag.parents[generator.name]) == set(generator.dom)


def _selected(weights: Weights, rows: Array, columns: Array) -> Weights:
    limits.require(len(rows) * len(columns), limits.EXACT_CELLS, "cells in one table of exact numbers")
    cells = np.ix_(rows, columns)
    undefined = None if weights.undefined is None else weights.undefined[cells]
    return Weights.of(weights.exact[cells], len(rows), len(columns), undefined)


def _summed(weights: Weights, columns: Array, width: int, in_rel: bool) -> Weights:
    """Each column of `weights`, added into the one of `columns`."""
    shape = weights.shape[0], width
    cells, undefined = np.full(shape, Fraction(0), object), np.zeros(shape, bool)
    (np.maximum if in_rel else np.add).at(cells.T, columns, weights.exact.T)
    if weights.undefined is not None:
        np.logical_or.at(undefined.T, columns, weights.undefined.T)
    return Weights.of(cells, *shape, undefined)
