"""The sheet that collects the `style` statements. Only pictures read it, so it changes no verdict."""

from __future__ import annotations

from typing import NamedTuple

from causaldiagrams.base.errors import Place
from causaldiagrams.diagram import Label
from causaldiagrams.diagram.shorthand import Named

SHAPES = ("box", "dot", "circle", "triangle")
COLOURS = ("black", "white", "grey", "red", "orange", "yellow", "green", "teal", "blue", "purple", "brown")


class Look(NamedTuple):
    """How the things of one name are drawn. None leaves a choice to the picture."""

    label: str | None = None
    shape: str | None = None
    colour: str | None = None
    folded: bool | None = None
    parameters: tuple[str, ...] | None = None  # of a definition, which its label may mention

    def over(self, other: Look) -> Look:
        return other._replace(**{key: value for key, value in self._asdict().items() if value is not None})

    @property
    def folds(self) -> bool:
        """A label, a shape or a colour can show on a `let` only if it is one box."""
        return bool(self.folded or self.shape or self.colour) or self.label is not None


class StyleSheet:
    """The styles of a file or of a `theory`. Each holds throughout, even above its own line."""

    def __init__(self, outer: StyleSheet | None = None) -> None:
        self._outer = outer
        self._looks: dict[str, Look] = {}
        # What the file calls its conditionals, so that one keeps its name in the steps that a tactic finds.
        self.conditionals: dict[Label, Named] = {}
        self._theories: list[tuple[Place, Place, StyleSheet]] = []  # each with its first and last place

    def __getitem__(self, name: str) -> Look:
        own = self._looks.get(name, Look())
        return own.over(self._outer[name]) if self._outer else own

    def __bool__(self) -> bool:
        return bool(self._looks or self._outer)

    def name_of(self, conditional: Label) -> Named | None:
        own = self.conditionals.get(conditional)
        return own if own or self._outer is None else self._outer.name_of(conditional)

    def add(self, name: str, look: Look) -> None:
        self._looks[name] = look.over(self._looks.get(name, Look()))

    def adopt(self, imported: StyleSheet) -> None:
        """The importing file has the last word."""
        for name, look in imported._looks.items():
            self._looks[name] = self._looks.get(name, Look()).over(look)
        self.conditionals |= imported.conditionals
        self._theories += imported._theories

    def close(self, first: Place, last: Place) -> None:
        """Note where this sheet's theory stands."""
        assert self._outer is not None
        if self._looks or self._theories or self.conditionals:
            self._outer._theories.append((first, last, self))

    def at(self, place: Place) -> StyleSheet:
        """The sheet of the innermost theory that holds `place`."""
        for first, last, sheet in self._theories:
            if first[:3] <= place[:3] <= last[:3]:
                return sheet.at(place)
        return self
