"""Scenes as a `tikzpicture` that needs no library, and that any LaTeX engine compiles."""

from __future__ import annotations

import unicodedata
from itertools import groupby

from causaldiagrams.base.tex import MATH_MACROS
from causaldiagrams.render import lettering
from causaldiagrams.render.scene import Colour, Ellipse, Mark, Path, Scene, Style, Text, number

_LONGEST_SIDE = 8_000  # TeX cannot hold a length of 16,384 points
_ANCHORS = {0: "base west", 0.5: "base", 1: "base east"}

_MACROS = {
    **{character: f"\\{character}" for character in "#%&_"},
    **{character: f"${character}$" for character in "<>|"},
    **{character: f"${macro}$" for character, macro in MATH_MACROS.items()},
    **{letter: f"\\{name}{{}}" for letter, name in zip("øØłŁ", "oOlL", strict=True)},
    "$": r"$\$$",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "œ": r"\oe{}",
    "…": r"\dots{}",
    "-": "-{}",
    "`": r"\`{}",
    "^": r"\^{}",
    "~": r"$\sim$",
    '"': r"\texttt{\char34}",
    "{": r"$\{$",
    "}": r"$\}$",
    "\\": r"$\backslash$",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def to_tikz(scene: Scene) -> str:
    scale = min(1.0, _LONGEST_SIDE / max(scene.size.real, scene.size.imag, 1))
    marks = scene.placed(0j)
    colours = {colour for mark in marks for colour in _colours_of(mark)}
    commands = [f"  {_command(mark, scale)};" for mark in marks]
    lines = [r"% Needs \usepackage{tikz}."]
    if not all(map(str.isascii, commands)):
        lines.append(
            "% Some labels need XeLaTeX or LuaLaTeX, and a font for their script; pdfLaTeX shows code points."
        )
    lines.append(r"\begin{tikzpicture}[x=1pt, y=-1pt, line join=round, inner sep=0pt,")
    lines.append(r"  baseline={([yshift=-0.5ex]current bounding box.center)}]")
    lines += [
        rf"  \definecolor{{{_name(c)}}}{{HTML}}{{{c.value[1:].upper()}}}" for c in Colour if c in colours
    ]
    return "\n".join([*lines, *commands, "\\end{tikzpicture}\n"])


def escape(line: str, size: float = lettering.NORMAL) -> str:
    """TeX that prints `line` and does nothing else."""
    pieces = []
    for text, italic, lowered in lettering.runs(line):
        scale = lettering.SUBSCRIPT_SCALE if lowered else 1
        piece = _MACROS.get(text, f"${text}$") if italic else _upright(text, size * scale)
        pieces.append(rf"\textsubscript{{{piece}}}" if lowered else piece)
    return "".join(pieces)


def _upright(text: str, size: float) -> str:
    pieces = []
    for known, group in groupby(text, key=lambda character: _spelling(character) is not None):
        run = "".join(group)
        pieces.append("".join(filter(None, map(_spelling, run))) if known else _other_script(run, size))
    return "".join(pieces)


def _spelling(character: str) -> str | None:
    if character in _MACROS or character.isascii():
        return _MACROS.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return _MACROS.get(letter) if letter.isalpha() else None


def _other_script(text: str, size: float) -> str:
    """XeTeX and LuaTeX set the text itself. pdfTeX has no font for it, and shows its code points."""
    codes = " ".join(f"{ord(character):04X}" for character in text)
    fitted = rf"\resizebox{{{number(max(lettering.width(text, size), 1))}pt}}{{!}}{{U+{codes}}}"
    return rf"\ifdefined\Umathcode {text}\else{fitted}\fi{{}}"


def _colours_of(mark: Mark) -> list[Colour | None]:
    return [mark.colour] if isinstance(mark, Text) else [mark.style.stroke, mark.style.fill]


def _name(colour: Colour) -> str:
    return f"cd{colour.name.lower()}"


def _point(point: complex, scale: float) -> str:
    return f"({number(point.real * scale)},{number(point.imag * scale)})"


def _command(mark: Mark, scale: float) -> str:
    if isinstance(mark, Text):
        options = f"anchor={_ANCHORS[mark.anchor]}, text={_name(mark.colour)}"
        options += rf", font=\fontsize{{{number(mark.size)}}}{{12}}\selectfont"
        options += f", scale={scale:.4f}" if scale < 1 else ""
        return rf"\node[{options}] at {_point(mark.baseline, scale)} {{{escape(mark.line, mark.size)}}}"
    if isinstance(mark, Ellipse):
        radii = f"x radius={number(mark.radii.real * scale)}pt, y radius={number(mark.radii.imag * scale)}pt"
        return rf"\path[{_options(mark.style, scale)}] {_point(mark.centre, scale)} ellipse[{radii}]"
    return rf"\path[{_options(mark.style, scale)}] {_route(mark, scale)}"


def _options(style: Style, scale: float) -> str:
    options = [f"fill={_name(style.fill)}"] if style.fill else []
    if style.opacity < 1:
        options.append(f"fill opacity={number(style.opacity)}")
    if style.stroke:
        options += [f"draw={_name(style.stroke)}", f"line width={number(style.thickness * scale)}pt"]
    if style.dashed:
        options.append("densely dashed")
    return ", ".join(options)


def _route(path: Path, scale: float) -> str:
    parts = []
    for index, step in enumerate(path.steps):
        *controls, end = (_point(point, scale) for point in step)
        parts.append(
            f".. controls {' and '.join(controls)} .. {end}" if controls else "-- " * bool(index) + end
        )
    return " ".join(parts) + " -- cycle" * path.closed
