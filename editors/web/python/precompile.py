"""Runs under Pyodide in the build. Compiling modules and grammars in each browser would take seconds."""

import importlib
import marshal
import pkgutil
import sys
import zipfile
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path


def import_everything():
    """Python leaves the bytecode of each module in `__pycache__`."""
    import causaldiagrams

    for module in pkgutil.walk_packages(causaldiagrams.__path__, "causaldiagrams."):
        with suppress(ModuleNotFoundError):  # what only the command or the language server needs
            importlib.import_module(module.name)


def cache_parsers():
    """Those that the page uses."""
    from causaldiagrams.syntax.parser import parser_for

    for start in "file", "term":
        parser_for(start)


def dark_colours():
    """The style sheet that pictures need on a dark page."""
    from causaldiagrams.render.svg import DARK_COLOURS

    colours = "".join(f"{name}:{colour};" for name, colour in DARK_COLOURS.items())
    return f"@media (prefers-color-scheme: dark) {{ :root {{ {colours} }} }}"


def standard_library(target):
    """Write Pyodide's archive again, with bytecode for the modules that have been imported."""
    source = next(Path(entry) for entry in sys.path if entry.endswith(".zip"))
    files = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            if name.endswith(".py") and str(source / name) in files:
                code = compile(old.read(name), str(source / name), "exec")
                new.writestr(f"{name}c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
            else:
                new.writestr(name, old.read(name))
