"""Scenes as a `tikzpicture` that needs no library, and that any LaTeX engine compiles.

A named style is defined by `.prefix style`, so that whatever the document has set for it comes last and wins.
"""

from __future__ import annotations

import unicodedata
from itertools import groupby

from causaldiagrams.render import lettering
from causaldiagrams.render.scene import (
    STYLES,
    Colour,
    Ellipse,
    Mark,
    Path,
    Scene,
    Style,
    Text,
    number,
    styled,
)
from causaldiagrams.render.tex_labels import ACCENTS, math_macro

_LONGEST_SIDE = 8_000  # TeX cannot hold a length of 16,384 points
_ANCHORS = {0: "base west", 0.5: "base", 1: "base east"}

_MACROS = {
    **{character: f"\\{character}" for character in "#%&_"},
    **{character: f"${character}$" for character in "<>|"},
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
    sheet = _StyleDefinitions(scale)
    commands = [f"  {_command(mark, sheet.options(mark), scale)};" for mark in marks]
    lines = [
        r"% Needs \usepackage{tikz}. To change a style below, set it before the picture:",
        r"% \tikzset{cd box/.style={fill=yellow}}",
    ]
    if not all(map(str.isascii, commands)):
        lines.append(
            "% Some labels need XeLaTeX or LuaLaTeX, and a font for their script; pdfLaTeX shows code points."
        )
    lines.append(r"\begin{tikzpicture}[x=1pt, y=-1pt, line join=round, inner sep=0pt,")
    lines += [
        f"  cd {name}/.prefix style={{{', '.join(own.values())}}}," for name, own in sheet.defined.items()
    ]
    lines.append(r"  baseline={([yshift=-0.5ex]current bounding box.center)}]")
    lines += [
        rf"  \definecolor{{{_name(c)}}}{{HTML}}{{{c.value[1:].upper()}}}"
        for c in Colour
        if c in sheet.colours
    ]
    return "\n".join([*lines, *commands, "\\end{tikzpicture}\n"])


def escape(line: lettering.Line, size: float = lettering.NORMAL) -> str:
    """TeX that prints `line` and does nothing else."""
    if isinstance(line, lettering.Styled):
        return f"${_mathematics(line, size)}$"
    pieces = []
    for run in lettering.runs(line):
        piece = f"${_in_math(run, size)}$" if run.italic else _upright(run.text, size * run.scale)
        pieces.append(rf"\textsubscript{{{piece}}}" if run.script else piece)
    return "".join(pieces)


def _mathematics(line: lettering.Styled, size: float) -> str:
    """Each run is a group, so that TeX adds no space that the layout has not measured."""
    text = ""
    script, used = "", [""]  # the scripts that are open, and those that the last atom at each depth has
    for run in line.runs:
        while not run.script.startswith(script):
            text, script = text + "}", script[:-1]
            used.pop()
        for sign in run.script[len(script) :]:
            is_doubled = sign in used[-1]
            text += ("{}" if is_doubled else "") + sign + "{"
            used[-1:] = [sign if is_doubled else used[-1] + sign, ""]
        text, script, used[-1] = text + f"{{{_in_math(run, size)}}}", run.script, ""
    return text + "}" * len(script) or "{}"


def _in_math(run: lettering.Run, size: float) -> str:
    text = run.text
    if len(text) == 2 and text[1] in ACCENTS:
        return f"{ACCENTS[text[1]]}{{{_in_math(run._replace(text=text[0]), size)}}}"
    if text.isascii() and (text.isdigit() or (run.italic and len(text) == 1 and text.isalpha())):
        return text
    if len(text) == 1 and (macro := math_macro(text)):
        return macro
    font = rf"\fontsize{{{number(size * run.scale)}}}{{12}}\selectfont " if run.script else ""
    shape = r"\itshape " if run.italic else ""
    return rf"\mbox{{{font}{shape}{_upright(text, size * run.scale)}}}"


def _upright(text: str, size: float) -> str:
    pieces = []
    for known, group in groupby(text, key=lambda character: _spelling(character) is not None):
        run = "".join(group)
        pieces.append("".join(filter(None, map(_spelling, run))) if known else _other_script(run, size))
    return "".join(pieces)


def _spelling(character: str) -> str | None:
    if character in _MACROS or character.isascii():
        return _MACROS.get(character, character)
    if macro := math_macro(character):
        return f"${macro}$"
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"${macro}$" if letter.isalpha() and (macro := math_macro(letter)) else None


def _other_script(text: str, size: float) -> str:
    """XeTeX and LuaTeX set the text itself. pdfTeX has no font for it, and shows its code points."""
    codes = " ".join(f"{ord(character):04X}" for character in text)
    fitted = rf"\resizebox{{{number(max(lettering.width(text, size), 1))}pt}}{{!}}{{U+{codes}}}"
    return rf"\ifdefined\Umathcode {text}\else{fitted}\fi{{}}"


def _name(colour: Colour) -> str:
    return f"cd{colour.name.lower().replace('_', '')}"


def _point(point: complex, scale: float) -> str:
    return f"({number(point.real * scale)},{number(point.imag * scale)})"


def _command(mark: Mark, options: str, scale: float) -> str:
    if isinstance(mark, Text):
        options += f", anchor={_ANCHORS[mark.anchor]}" + (f", scale={scale:.4f}" if scale < 1 else "")
        return rf"\node[{options}] at {_point(mark.baseline, scale)} {{{escape(mark.line, mark.size)}}}"
    if isinstance(mark, Ellipse):
        radii = f"x radius={number(mark.radii.real * scale)}pt, y radius={number(mark.radii.imag * scale)}pt"
        return rf"\path[{options}] {_point(mark.centre, scale)} ellipse[{radii}]"
    return rf"\path[{options}] {_route(mark, scale)}"


class _StyleDefinitions:
    """The named styles and the colours that one picture uses. Options are kept by the field that they set."""

    def __init__(self, scale: float) -> None:
        self._scale = scale
        self.defined: dict[str, dict[str, str]] = {}
        self.colours: set[Colour] = set()

    def options(self, mark: Mark) -> str:
        """The mark's named styles, and then whatever it does differently."""
        if isinstance(mark, Text):
            names: tuple[str, ...] = (mark.name,)
            font = rf"font=\fontsize{{{number(mark.size)}}}{{12}}\selectfont"
            own = {"size": font, "colour": f"text={self._colour(mark.colour)}"}
            self.defined.setdefault(mark.name, own | {"colour": f"text={self._colour(Colour.INK)}"})
        else:
            names, own = mark.style.names, self._fields(mark.style)
            for name in (name for name in names if name not in self.defined):
                fields = self._fields(styled(name))
                self.defined[name] = {f: fields[f] for f in fields if name == names[0] or f in STYLES[name]}
        given = {field: option for name in names for field, option in self.defined[name].items()}
        return ", ".join(
            [*(f"cd {name}" for name in names), *(own[f] for f in own if own[f] != given.get(f))]
        )

    def _fields(self, style: Style) -> dict[str, str]:
        fields = {"fill": f"fill={self._colour(style.fill)}"} if style.fill else {}
        if style.opacity < 1:
            fields["opacity"] = f"fill opacity={number(style.opacity)}"
        if style.stroke:
            fields["stroke"] = f"draw={self._colour(style.stroke)}"
            fields["thickness"] = f"line width={number(style.thickness * self._scale)}pt"
        if style.dashed:
            fields["dashed"] = "densely dashed"
        return fields

    def _colour(self, colour: Colour) -> str:
        self.colours.add(colour)
        return _name(colour)


def _route(path: Path, scale: float) -> str:
    parts = [_point(path.steps[0][0], scale)]
    for step in path.steps[1:]:
        *controls, end = (_point(point, scale) for point in step)
        parts.append(f".. controls {' and '.join(controls)} .. {end}" if controls else f"-- {end}")
    return " ".join([*parts, "-- cycle"] if path.closed else parts)
