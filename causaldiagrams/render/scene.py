"""What is drawn, apart from any file format. A point is a complex number of TeX points; y runs down."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple, TypeAlias

from causaldiagrams.render import lettering

MARGIN = 7.0  # round a finished picture
PAGE = 460 + 650j  # the room on a printed page


class Colour(Enum):
    """What a colour means, and how it looks on white."""

    INK = "#000000"
    PAPER = "#ffffff"
    MUTED = "#707070"
    MATCHED = "#ffdf8e"  # fills the boxes that the next step rewrites
    MADE = "#1465c0"  # outlines the boxes that the last step made
    FAILED = "#c62828"
    BAR = "#5b9bd5"
    SHADE = "#f0f0f0"
    # What a `style` can ask for: each for lines, and then paler for the inside of a box.
    GREY, PALE_GREY = "#6e6e6e", "#e0e0e0"
    RED, PALE_RED = "#cc3311", "#f8d3cb"
    ORANGE, PALE_ORANGE = "#d96f00", "#fcdfbf"
    YELLOW, PALE_YELLOW = "#b39500", "#fbf3b5"
    GREEN, PALE_GREEN = "#228833", "#cfeccf"
    TEAL, PALE_TEAL = "#008b8b", "#c6ebe8"
    BLUE, PALE_BLUE = "#1f5fbf", "#d0e1f9"
    PURPLE, PALE_PURPLE = "#8040a8", "#e5d4f0"
    BROWN, PALE_BROWN = "#8a5a2b", "#e9dac8"

    @staticmethod
    def named(name: str | None, pale: bool = False) -> Colour:
        """A line needs to be seen, so it is never white."""
        if name is None or name in ("black", "white"):
            return Colour.INK if not pale or name == "black" else Colour.PAPER
        return Colour[f"pale_{name}".upper() if pale else name.upper()]


class Style(NamedTuple):
    stroke: Colour | None = Colour.INK
    fill: Colour | None = None
    thickness: float = 0.7
    dashed: bool = False
    opacity: float = 1  # of the fill
    names: tuple[str, ...] = ()  # those of `STYLES` that it was made from


# The named styles, which TikZ lets an author override. The first few each start a style; the rest change one.
STYLES: dict[str, dict[str, Colour | float | None]] = {
    "wire": {},
    "discard": {},
    "copy": {"stroke": None, "fill": Colour.INK},
    "box": {"fill": Colour.PAPER},
    "dot": {"fill": Colour.PAPER},
    "comb": {"fill": Colour.SHADE},
    "variable": {"fill": Colour.PAPER},
    "group": {"stroke": Colour.MUTED},
    "arrow": {},
    "arrowhead": {"stroke": None, "fill": Colour.INK},
    "frame": {"stroke": Colour.MUTED, "thickness": 0.5, "dashed": True},
    "inner line": {"stroke": Colour.PAPER, "thickness": 1.0},
    "state": {},
    "effect": {},
    "conditional": {},
    "deterministic": {"thickness": 2.2},
    "matched": {"fill": Colour.MATCHED},
    "made": {"stroke": Colour.MADE, "thickness": 1.3},
    "latent": {"dashed": True},
    "exposure": {"fill": Colour.PALE_GREEN, "thickness": 1.3},
    "outcome": {"fill": Colour.PALE_BLUE, "thickness": 1.3},
    "selected": {"fill": Colour.PALE_GREY},
    "adjusted": {},
}
_UNNAMED = Style()


def styled(*names: str, base: Style = _UNNAMED) -> Style:
    """`base`, changed by each of the named styles in turn. An empty name is passed over."""
    fields = base._asdict()
    for name in filter(None, names):
        fields |= STYLES[name] | {"names": (*fields["names"], name)}
    return Style(**fields)


class Path(NamedTuple):
    """Each step is the end of a line, or the two controls and the end of a cubic. The first is the start."""

    steps: Sequence[tuple[complex, ...]]
    style: Style = Style()
    closed: bool = False

    def corners(self) -> Iterator[complex]:
        here = self.steps[0][0]
        for step in self.steps:
            if len(step) == 3:
                yield from (cubic_at((here, *step), t) for t in (0.25, 0.5, 0.75))
            here = step[-1]
            yield here

    def moved(self, by: complex) -> Path:
        return self._replace(steps=[tuple([point + by for point in step]) for step in self.steps])


class Ellipse(NamedTuple):
    centre: complex
    radii: complex
    style: Style = Style()

    def corners(self) -> Iterable[complex]:
        return self.centre - self.radii, self.centre + self.radii

    def moved(self, by: complex) -> Ellipse:
        return self._replace(centre=self.centre + by)


class Text(NamedTuple):
    """One line. `at` is halfway up it, and `anchor` of the way along: 0, 0.5 or 1."""

    at: complex
    line: lettering.Line
    size: float = lettering.NORMAL
    anchor: float = 0.5
    colour: Colour = Colour.INK
    name: str = "label"  # of its style in TikZ

    @property
    def baseline(self) -> complex:
        return self.at + 0.29j * self.size

    def corners(self) -> Iterable[complex]:
        width = lettering.width(self.line, self.size)
        first = self.at - complex(width * self.anchor, self.size / 2)
        return first, first + complex(width, self.size)

    def moved(self, by: complex) -> Text:
        return self._replace(at=self.at + by)


Mark: TypeAlias = Path | Ellipse | Text


class Scene:
    """Marks in the order that they are painted, and the rectangle that holds them and the points `around`."""

    def __init__(self, marks: Iterable[Mark], around: Iterable[complex] = ()) -> None:
        self.marks = list(marks)
        points = [*around, *(point for mark in self.marks for point in mark.corners())] or [0j]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        self.corner = complex(min(xs), min(ys))
        self.size = complex(max(xs), max(ys)) - self.corner

    def placed(self, corner: complex) -> list[Mark]:
        """The marks, moved so that the top left corner is at `corner`."""
        return [mark.moved(corner - self.corner) for mark in self.marks]


def cubic_at(points: Sequence[complex], t: float) -> complex:
    start, first, second, end = points
    return (1 - t) ** 3 * start + 3 * (1 - t) * t * ((1 - t) * first + t * second) + t**3 * end


def polyline(points: Iterable[complex], style: Style, closed: bool = False) -> Path:
    return Path([(point,) for point in points], style, closed)


def rectangle(corner: complex, size: complex, style: Style) -> Path:
    return polyline([corner, corner + size.real, corner + size, corner + 1j * size.imag], style, closed=True)


def label(
    at: complex,
    lines: Sequence[lettering.Line],
    size: float = lettering.NORMAL,
    anchor: float = 0.5,
    colour: Colour = Colour.INK,
    name: str = "label",
) -> list[Text]:
    """Lines of text, with `at` halfway up them."""
    step = 1j * size * lettering.LINE_HEIGHT
    first = at - step * (len(lines) - 1) / 2
    shown = [(row, line) for row, line in enumerate(lines) if str(line)]
    return [Text(first + step * row, line, size, anchor, colour, name) for row, line in shown]


def doubled(outline: Path | Ellipse) -> list[Mark]:
    """A double outline, the sign of what is deterministic: a thin pale line along a thick dark one."""
    return [
        outline._replace(style=styled("deterministic", base=outline.style)),
        outline._replace(style=styled("inner line")),
    ]


def beside(scenes: Iterable[Scene], gap: float) -> Scene:
    """A row, with their middles level."""
    placed, x = [], 0.0
    for scene in scenes:
        placed.append((scene, complex(x, -scene.size.imag / 2)))
        x += scene.size.real + gap
    return _together(placed)


def stacked(scenes: Iterable[Scene], gap: float, align: float = 0) -> Scene:
    """A column. `align` is 0 to line up the left sides, 0.5 the middles."""
    placed, y = [], 0.0
    for scene in scenes:
        placed.append((scene, complex(-scene.size.real * align, y)))
        y += scene.size.imag + gap
    return _together(placed)


def _together(placed: Sequence[tuple[Scene, complex]]) -> Scene:
    """Each scene with its top left corner at a point."""
    marks = [mark for scene, corner in placed for mark in scene.placed(corner)]
    return Scene(marks, [point for scene, corner in placed for point in (corner, corner + scene.size)])


def number(value: float) -> str:
    """A coordinate as it is written to a file."""
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")
