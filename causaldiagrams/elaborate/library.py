"""The library of theories that ships in the package, imported as `"std/NAME"`."""

from __future__ import annotations

import os
from pathlib import Path

from causaldiagrams.base.errors import NOWHERE, InputError, did_you_mean
from causaldiagrams.syntax import tree as s

FOLDER = Path(__file__).parents[1] / "std"


def library_names() -> list[str]:
    return sorted(f"std/{path.stem}" for path in FOLDER.glob("*.ctheory"))


def library_file(path: s.Name) -> str | None:
    """The library's file that an import names. None for a path with an extension, or that of a file there."""
    if not path.text.startswith("std/") or "." in path.text or os.path.isfile(s.beside_its_file(path)):
        return None
    names = library_names()
    if path.text not in names:
        hint = did_you_mean(path.text, names) or f"it has {', '.join(names)}"
        raise InputError(f"the library has no `{path.text}`", path.place, hint)
    return str(FOLDER.parent / f"{path.text}.ctheory")


def file_named(path: str) -> str:
    """The file that a path given to a command means, which may be the library's."""
    return library_file(s.Name(path, NOWHERE)) or path
