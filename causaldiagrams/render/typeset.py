"""Scenes as PNG and PDF, by Typst, which carries Computer Modern and finds fonts for other scripts."""

from __future__ import annotations

import json
from typing import Literal

import typst

from causaldiagrams.render import lettering
from causaldiagrams.render.scene import MARGIN, Scene, Text
from causaldiagrams.render.svg import to_svg

_DOTS_PER_INCH = 300
_MOST_PIXELS = 30_000_000
_LONGEST_PNG_SIDE = 16_000  # pixels; viewers refuse more
_LONGEST_PDF_SIDE = 14_400  # points; likewise
_MATH_GREEK = {ord("α") + n: ord("𝛼") + n for n in range(25)}  # the text font's italic alpha looks like an a

# The shapes come as SVG, but the labels do not: there, one missing character can lose a whole label.
# Both reach this program as data, never as code.
_PROGRAM = b"""
#let (width, height, zoom, labels) = json(bytes(sys.inputs.page))
#let unit = zoom * 1pt
#set document(date: none)
#set page(width: width * unit, height: height * unit, margin: 0pt)
#set text(font: ("New Computer Modern", "New Computer Modern Math"), top-edge: "baseline")
#place(image(bytes(sys.inputs.shapes), format: "svg", width: 100%))
#for (x, y, anchor, colour, runs) in labels {
  let line = for (piece, italic, size, drop, space) in runs {
    if space != 0 { h(space * unit) }
    text(piece, style: if italic { "italic" } else { "normal" }, size: size * unit, baseline: drop * unit)
    if italic { h(0.08 * size * unit) }
  }
  let frame = box(width: 2000 * unit, align((left, center, right).at(int(2 * anchor)), line))
  place(dx: (x - 2000 * anchor) * unit, dy: y * unit, text(rgb(colour), frame))
}
"""


def to_png(scene: Scene) -> bytes:
    width, height = _page_size(scene)
    most = min(_LONGEST_PNG_SIDE / max(width, height), (_MOST_PIXELS / width / height) ** 0.5)
    return _compile(scene, "png", min(_DOTS_PER_INCH / 72, most))


def to_pdf(scene: Scene) -> bytes:
    return _compile(scene, "pdf", min(1, _LONGEST_PDF_SIDE / max(_page_size(scene))))


def _page_size(scene: Scene) -> tuple[float, float]:
    return scene.size.real + 2 * MARGIN, scene.size.imag + 2 * MARGIN


def _compile(scene: Scene, kind: Literal["png", "pdf"], zoom: float) -> bytes:
    shapes = Scene(
        [m for m in scene.marks if not isinstance(m, Text)], [scene.corner, scene.corner + scene.size]
    )
    origin = scene.corner - MARGIN * (1 + 1j)
    labels = [_label(mark, origin) for mark in scene.marks if isinstance(mark, Text)]
    inputs = {"shapes": to_svg(shapes, ""), "page": json.dumps([*_page_size(scene), zoom, labels])}
    page = typst.compile(_PROGRAM, format=kind, ppi=72, sys_inputs=inputs, pdf_tags=False)
    assert isinstance(page, bytes)
    return page


def _label(text: Text, origin: complex) -> tuple[object, ...]:
    runs = [
        (
            run.text.translate(_MATH_GREEK) if run.italic else run.text,
            run.italic,
            *(text.size * share for share in (run.scale, run.drop, space)),
        )
        for space, run in lettering.spaced(text.line)
    ]
    at = text.baseline - origin
    return at.real, at.imag, text.anchor, text.colour.value, runs
