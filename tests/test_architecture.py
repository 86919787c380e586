"""Imports point one way, as `docs/architecture.md` says."""

import ast

from tests.support import ROOT

PACKAGE = ROOT / "causaldiagrams"
BELOW = {
    "diagram": set(),
    "proof": {"diagram"},
    "causal": {"diagram"},
    "models": {"diagram", "causal"},
    "formats": {"diagram", "causal", "models"},
    "render": {"diagram", "causal", "models", "formats"},
    "language": {"diagram", "proof", "causal", "models", "formats", "render"},
    "cli": {"diagram", "proof", "causal", "models", "formats", "render", "language"},
}


def imported_packages(node):
    if isinstance(node, ast.ImportFrom) and node.module.startswith("causaldiagrams."):
        yield node.module.split(".")[1]
    if not (isinstance(node, ast.FunctionDef) and node.name.startswith("_repr_")):
        for child in ast.iter_child_nodes(node):
            yield from imported_packages(child)


def test_no_package_imports_one_above_it():
    upwards = [
        (str(path.relative_to(PACKAGE)), imported)
        for package, below in BELOW.items()
        for path in (PACKAGE / package).rglob("*.py")
        for imported in imported_packages(ast.parse(path.read_text(encoding="utf-8")))
        if imported in BELOW.keys() - below - {package}
    ]
    # `Dag.fit` and `Dag.draw` import on use, and name the types of their results.
    shortcuts = [("causal/dag.py", package) for package in ("models", "render", "language", "render")]
    assert upwards == shortcuts
