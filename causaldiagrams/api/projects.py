"""Checking several files and folders as one project."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from causaldiagrams.api.results import Report
from causaldiagrams.api.theory import Theory
from causaldiagrams.base import progress
from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.garbage import seldom_collected
from causaldiagrams.elaborate.library import file_named
from causaldiagrams.elaborate.loader import Loader
from causaldiagrams.elaborate.scope import Scope


@progress.stage("")  # many quick files take long too
@seldom_collected()
def check_files(paths: Sequence[str]) -> tuple[Report, list[str]]:
    """One report for all the files, and the files that were read. What several import is checked once."""
    files = [file for path in paths for file in _expand(path)]
    # A file that is named is checked as itself, with what it prints, and not as another's import.
    reports, inputs, spoken_for = [], [], set(map(os.path.realpath, files))
    shared: dict[str, Scope] = {}
    for file in dict.fromkeys(files):
        try:
            if os.path.isdir(file):
                raise InputError(f"the folder `{file}` has no .ctheory files")
            with progress.stage(f"reading {os.path.basename(file)}"):
                loader = Loader(shared)
                file = file_named(file)
                theory = Theory(file, loader.read_file(file), loader, strict=False)
        except InputError as error:
            reports.append(Report([], [error.at(Place(file))], {}))
            continue
        real = {source: os.path.realpath(source) for source in theory.sources}
        own = {source for source, path in real.items() if source == file or path not in spoken_for}
        reports.append(theory.check([task for task in theory.tasks if task.place.file in own]))
        spoken_for.update(real.values())
        inputs += theory.inputs
    return Report.joined(reports), inputs


def _expand(path: str) -> list[str]:
    inside = sorted(Path(path).glob("*.ctheory")) if os.path.isdir(path) else []
    return [str(file) for file in inside] or [path]
