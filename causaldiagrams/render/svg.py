"""Scenes as SVG. It has no ids and no style sheet, so one page can hold any number of them."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, tostring

from causaldiagrams.render import lettering
from causaldiagrams.render.scene import MARGIN, Colour, Ellipse, Path, Scene, Style, Text, number

# What a dark page should set for the inline pictures in it. Their ink is the page's own `color`.
DARK_COLOURS = {
    "--cd-paper": "#1b1d21",
    "--cd-muted": "#a0a4ab",
    "--cd-matched": "#6b5010",
    "--cd-made": "#7db8ff",
    "--cd-failed": "#ff8a80",
    "--cd-shade": "#2c2f35",
    "--cd-bar": "#35699c",
    **{
        f"--cd-{prefix}{name}": value
        for name, values in {
            "grey": ("#b0b0b0", "#44474d"),
            "red": ("#ff8f78", "#66302a"),
            "orange": ("#ffb060", "#634018"),
            "yellow": ("#e8d44d", "#565018"),
            "green": ("#7fd18c", "#25502e"),
            "teal": ("#5fd0c8", "#1b504e"),
            "blue": ("#86b6ff", "#264470"),
            "purple": ("#c9a0ec", "#4b3562"),
            "brown": ("#d0a678", "#503c28"),
        }.items()
        for prefix, value in zip(("", "pale_"), values, strict=True)
    },
}

PIXELS_PER_POINT = 1.6  # makes labels as large as a page's text
_FEWEST_PIXELS_PER_POINT = 0.9  # on a narrow page, a picture shrinks this far and then scrolls

# Computer Modern under its various names, then fonts that are no wider.
_FONTS = "'New Computer Modern', 'Latin Modern Roman', 'CMU Serif', 'Times New Roman', Times, serif"
_X_HEIGHT = "0.43"  # Computer Modern's. A wide font of last resort is scaled down to it, and then fits
_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}


def to_svg(scene: Scene, description: str, inline: bool = False) -> str:
    """A file is black on white. An `inline` picture takes its colours from the page that holds it."""
    corner, size = scene.corner - MARGIN * (1 + 1j), scene.size + 2 * MARGIN * (1 + 1j)
    frame = _numbers(x=corner.real, y=corner.imag, width=size.real, height=size.imag)
    fluid = f"; max-width: 100%; min-width: {number(size.real * _FEWEST_PIXELS_PER_POINT)}px; height: auto"
    root = Element(
        "svg",
        {
            "xmlns": "http://www.w3.org/2000/svg",
            **_numbers(width=size.real * PIXELS_PER_POINT, height=size.imag * PIXELS_PER_POINT),
            "viewBox": " ".join(frame.values()),
            "role": "img",
            "aria-label": lettering.one_line(description),
            "font-family": _FONTS,
            "stroke-linejoin": "round",
            "style": f"font-size-adjust: {_X_HEIGHT}" + (fluid if inline else ""),
        },
    )
    if not inline:
        SubElement(root, "rect", frame, fill=Colour.PAPER.value)
    for mark in scene.marks:
        if isinstance(mark, Text):
            root.append(_text(mark, inline))
        elif isinstance(mark, Ellipse):
            centre, radii = mark.centre, mark.radii
            place = _numbers(cx=centre.real, cy=centre.imag, rx=radii.real, ry=radii.imag)
            SubElement(root, "ellipse", place | _paint(mark.style, inline))
        else:
            SubElement(root, "path", {"d": _path_data(mark)} | _paint(mark.style, inline))
    for element in root:
        element.tail = "\n"
    return tostring(root, encoding="unicode") + "\n"


def _numbers(**values: float) -> dict[str, str]:
    return {name: number(value) for name, value in values.items()}


def _colour(colour: Colour | None, inline: bool) -> str:
    if colour is None:
        return "none"
    if not inline:
        return colour.value
    return "currentColor" if colour is Colour.INK else f"var(--cd-{colour.name.lower()}, {colour.value})"


def _paint(style: Style, inline: bool) -> dict[str, str]:
    paint = {"fill": _colour(style.fill, inline)}
    if style.opacity < 1:
        paint["fill-opacity"] = number(style.opacity)
    if style.stroke:
        paint |= {"stroke": _colour(style.stroke, inline), "stroke-width": number(style.thickness)}
    if style.dashed:
        paint["stroke-dasharray"] = "3 2"
    return paint


def _path_data(path: Path) -> str:
    commands = [
        ("C" if len(step) == 3 else "L" if index else "M")
        + " ".join([f"{number(point.real)},{number(point.imag)}" for point in step])
        for index, step in enumerate(path.steps)
    ]
    return "".join(commands) + ("Z" if path.closed else "")


def _text(text: Text, inline: bool) -> Element:
    element = Element("text", _numbers(x=text.baseline.real, y=text.baseline.imag))
    element.set("font-size", number(text.size))
    element.set("text-anchor", _ANCHORS[text.anchor])
    element.set("fill", _colour(text.colour, inline))
    drop = 0.0
    for space, run in lettering.spaced(text.line):
        piece, look = run.text, {"font-style": "italic"} if run.italic else {}
        if shift := space * text.size + (1.4 if piece.startswith("′") else 0):
            look["dx"] = number(shift)
        if run.script:
            look["font-size"] = number(text.size * run.scale)
        if run.drop != drop:
            look["dy"] = number(text.size * (run.drop - drop))
        drop = run.drop
        if look:
            SubElement(element, "tspan", look).text = piece
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + piece
        else:
            element.text = (element.text or "") + piece
    return element
