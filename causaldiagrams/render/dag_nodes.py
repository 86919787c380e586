"""The nodes of a DAG's picture: a variable, or a frame round several that have all the same arrows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from math import ceil

from causaldiagrams.causal.dag import Dag
from causaldiagrams.elaborate.styles import StyleSheet
from causaldiagrams.render import lettering
from causaldiagrams.render.arrows import Oblong
from causaldiagrams.render.captions import name_line
from causaldiagrams.render.scene import (
    Colour,
    Ellipse,
    Mark,
    Path,
    Scene,
    doubled,
    label,
    rectangle,
    stacked,
    styled,
)

_LEAST_RADIUS = 11.0
_GAP = 6.0  # between the variables in a frame
_FEWEST_IN_FRAME, _FEWEST_SAVED = 4, 8  # variables and arrows; fewer are no tangle


class VariableNode:
    """One that is conditioned on, by selection or adjustment, is a box."""

    def __init__(self, name: str, dag: Dag, styles: StyleSheet) -> None:
        self._lines = lettering.wrap(name_line(name, styles), 20)
        marks = {
            "latent": dag.latent,
            "adjusted": dag.adjusted,
            "selected": dag.selected,
            "exposure": dag.exposures,
            "outcome": dag.outcomes,
        }
        self._style = styled("variable", *(mark for mark, marked in marks.items() if name in marked))
        look = styles[name]
        if look.colour:
            self._style = self._style._replace(fill=Colour.named(look.colour, pale=True))
        self._is_doubled = dag.is_deterministic(name)
        self.is_box = look.shape == "box" or (
            not look.shape and (name in dag.selected or name in dag.adjusted)
        )
        half = lettering.extent(self._lines) / 2
        height = max(_LEAST_RADIUS, 1.45 * half.imag + 2)
        width = max(height, (half.real + 1.5) / (1 - (half.imag / height) ** 2) ** 0.5)
        self.radii = complex(max(half.real + 5, 10), half.imag + 5) if self.is_box else complex(width, height)
        if look.shape == "circle":
            self.radii = max(_LEAST_RADIUS, abs(half) + 2) * (1 + 1j)

    def marks(self, centre: complex) -> Iterator[Mark]:
        outline: Path | Ellipse = Ellipse(centre, self.radii, self._style)
        if self.is_box:
            outline = rectangle(centre - self.radii, 2 * self.radii, self._style)
        yield from doubled(outline) if self._is_doubled else [outline]
        yield from label(
            centre, self._lines, colour=Colour.PAPER if self._style.fill is Colour.INK else Colour.INK
        )


class VariableFrame:
    """An arrow to or from it stands for one to or from each variable in it.

    Those that have arrows among them are already drawn, as `linked`. The `loose` ones fill a grid below.
    """

    is_box = True

    def __init__(self, linked: Scene | None, loose: Sequence[VariableNode]) -> None:
        counts = range(1, ceil(len(loose) ** 0.5) + 2) if loose else ()
        grids = [[_grid(loose, ceil(len(loose) / columns))] for columns in counts] or [[]]
        scenes = (stacked([linked, *grid] if linked else grid, 2 * _GAP, 0.5) for grid in grids)
        self._inside = min(scenes, key=lambda scene: max(scene.size.real, 1.5 * scene.size.imag))
        self.radii = self._inside.size / 2 + _GAP * (1 + 1j)

    def marks(self, centre: complex) -> Iterator[Mark]:
        yield rectangle(centre - self.radii, 2 * self.radii, styled("group"))
        yield from self._inside.placed(centre - self._inside.size / 2)


def _grid(members: Sequence[VariableNode], rows: int) -> Scene:
    pitch = 2 * max(member.radii.imag for member in members) + _GAP
    marks: list[Mark] = []
    left = 0.0
    for start in range(0, len(members), rows):
        column = members[start : start + rows]
        half = max(member.radii.real for member in column)
        for row, member in enumerate(column):
            marks += member.marks(complex(left + half, row * pitch))
        left += 2 * half + _GAP
    return Scene(marks)


def rim(node: VariableNode | VariableFrame, centre: complex) -> Ellipse:
    return (Oblong if node.is_box else Ellipse)(centre, node.radii)


def modules(dag: Dag) -> Iterator[list[str]]:
    """Sets of variables that each have the same arrows to and from all others, and enough to make a tangle.

    Each grows from two with exactly the same arrows, so this finds the usual covariates, not every module.
    """
    taken = {*dag.exposures, *dag.outcomes, *dag.selected, *dag.latent, *chain(*dag.confounders.values())}
    alike = Counter(
        (frozenset(dag.parents[v]), frozenset(dag.children[v])) for v in dag.variables if v not in taken
    )
    for (parents, children), count in alike.most_common():
        if count < 2 or not (parents or children):
            continue
        near = dag.parents[min(children)] if children else dag.children[min(parents)]
        members = {
            v
            for v in near
            if v not in taken and parents <= {*dag.parents[v]} and children <= {*dag.children[v]}
        }
        while strays := {
            v
            for v in members
            if {*dag.parents[v]} - members != parents or {*dag.children[v]} - members != children
        }:
            members -= strays
        if len(members) >= _FEWEST_IN_FRAME and (len(members) - 1) * len(parents | children) >= _FEWEST_SAVED:
            taken |= members
            yield dag.in_order(members)
