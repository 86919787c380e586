"""Joins the package to its worker, which provides the module `host`. This runs under Pyodide only."""

import importlib
import sys

import host
from pyodide.ffi import can_run_sync, run_sync, to_js


class PartFinder:
    """Fetches a dependency when it is first imported, and leaves the finding to the usual finders."""

    def find_spec(self, name, path=None, target=None):
        if host.install(name):
            importlib.invalidate_caches()


def is_interrupted():
    """A worker hears nothing while Python runs, unless the browser can suspend WebAssembly."""
    return can_run_sync() and run_sync(host.isInterrupted())


def open_session():
    sys.meta_path.insert(0, PartFinder())
    from causaldiagrams.editor.page.session import PageSession
    from causaldiagrams.render import dot

    dot.json_engine = host.layOut
    session = PageSession(is_interrupted, host.tell)
    return lambda request: to_js(session.answer(request))
