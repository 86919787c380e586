"""A picture, and the files that it can become."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from causaldiagrams.base.errors import InputError
from causaldiagrams.formats.files import extension, write_file
from causaldiagrams.render.scene import Scene
from causaldiagrams.render.svg import to_svg
from causaldiagrams.render.tikz import to_tikz

SUFFIXES = (".svg", ".png", ".pdf", ".tikz", ".dot")

_DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # which Windows reserves
_LONGEST_STEM = 60  # characters, of up to four bytes each


class Figure:
    """A picture that is laid out when it is first wanted. A chain of equations also comes in `parts`."""

    def __init__(
        self,
        description: str,
        draw: Callable[[], Scene],
        write_dot: Callable[[], str] | None = None,
        parts: Callable[[], list[Scene]] | None = None,
    ) -> None:
        self.description = description
        self._draw = draw
        self._write_dot = write_dot
        self._parts = parts or (lambda: [self.scene])

    @cached_property
    def scene(self) -> Scene:
        return self._draw()

    def svg(self) -> str:
        return to_svg(self.scene, self.description)

    def html(self) -> str:
        """`svg` elements in the colours of the page that holds them, which may break lines between them."""
        first, *rest = self._parts()
        others = (to_svg(part, "The next step", inline=True) for part in rest)
        return "".join([to_svg(first, self.description, inline=True), *others])

    def save(self, path: str | Path) -> None:
        """Write a file, of the kind that its name ends in."""
        write_file(path, self.to_bytes(extension(path)))

    def to_bytes(self, suffix: str) -> bytes:
        """The contents of a file whose name ends in `suffix`, one of `SUFFIXES`."""
        match suffix.lower():
            case ".svg":
                return self.svg().encode()
            case ".tikz":
                return to_tikz(self.scene).encode()
            case ".png" | ".pdf" as kind:
                from causaldiagrams.render.typeset import to_pdf, to_png

                return (to_png if kind == ".png" else to_pdf)(self.scene)
            case ".dot" if self._write_dot:
                return self._write_dot().encode()
        possible = [known for known in SUFFIXES if known != ".dot" or self._write_dot]
        problem = (
            f"cannot save this picture as `{suffix}`" if suffix else "the picture's file has no extension"
        )
        raise InputError(problem, hint=f"end the name in one of {', '.join(possible)}")

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Figure: {self.description}>"


def file_names(names: Iterable[str]) -> list[str]:
    """For each name, a stem that stays in its folder and differs from the others on any file system."""
    stems = []
    last_count: dict[str, int] = {}  # by each stem taken, with case ignored
    for name in names:
        kept = [
            c if c in "-_" or unicodedata.category(c)[0] in "LNM" else " "
            for c in name.replace("'", " prime ")
        ]
        base = "_".join(unicodedata.normalize("NFC", "".join(kept)).split()).lstrip("-")[:_LONGEST_STEM]
        stem = base = f"{base}_" if _DEVICE_NAME.fullmatch(base) else base or "picture"
        while stem.casefold() in last_count:
            last_count[base.casefold()] += 1
            stem = f"{base}-{last_count[base.casefold()]}"
        last_count[stem.casefold()] = 1
        stems.append(stem)
    return stems
