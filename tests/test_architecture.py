"""The layout follows the rules of `docs/architecture.md`."""

import ast
from collections import Counter
from functools import cache

import networkx

from tests.support import ROOT

PACKAGE = ROOT / "causaldiagrams"
LAYERS = [
    *("base", "diagram", "kernel", "prover", "causal", "numeric", "models", "data", "instruments"),
    *("formats", "syntax", "elaborate", "render", "views", "api", "editor", "cli"),
]
CAUSAL_LAYERS = ["criteria", "formulas", "derivations", "model_pairs", "identification", "sources", "tactics"]
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.glob("*/**/*.py"))
}


def package_of(module):
    return module.partition(".")[0]


@cache
def nodes_of(module):
    return list(ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))))


@cache
def imports():
    """Every import of one module by another, inside functions and for type checking too."""
    graph = networkx.DiGraph()
    for module in FILES:
        for node in nodes_of(module):
            names = []
            if isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                names = [f"{node.module}.{alias.name}" for alias in node.names]
            elif isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            for name in names:
                top, _, inner = name.partition(".")
                imported = inner if inner in FILES else inner.rpartition(".")[0]
                if top == "causaldiagrams" and imported:
                    graph.add_edge(module, imported)
    return graph


def test_every_package_has_its_place():
    assert sorted({*map(package_of, FILES)}) == sorted(LAYERS)


def test_a_package_imports_only_those_before_it():
    rank = {module: LAYERS.index(package_of(module)) for module in FILES}
    assert [(module, other) for module, other in imports().edges if rank[other] > rank[module]] == []


def test_a_part_of_causal_imports_only_those_before_it():
    parts = {module: module.split(".")[1] for module in FILES if module.startswith("causal.")}
    rank = {
        module: CAUSAL_LAYERS.index(part) if part in CAUSAL_LAYERS else -1 for module, part in parts.items()
    }
    assert [
        (module, other) for module, other in imports().subgraph(rank).edges if rank[other] > rank[module]
    ] == []


def test_no_modules_outside_the_api_import_each_other():
    knots = [sorted(knot) for knot in networkx.strongly_connected_components(imports()) if len(knot) > 1]
    assert [knot for knot in knots if {*map(package_of, knot)} != {"api"}] == []


def test_the_kernel_imports_only_diagram_and_base():
    imported = {package_of(other) for module, other in imports().edges if package_of(module) == "kernel"}
    assert imported <= {"base", "diagram", "kernel"}


def test_no_package_is_over_18_percent_of_the_source():
    lines = Counter()
    for module, path in FILES.items():
        lines[package_of(module)] += path.read_text(encoding="utf-8").count("\n")
    assert max(lines.values()) <= 0.18 * lines.total(), lines


def test_no_file_name_is_used_more_than_twice():
    names = Counter(path.name for path in FILES.values() if path.name != "__init__.py")
    assert [name for name, count in names.items() if count > 2] == []


def test_a_public_class_name_says_which_class_it_is():
    """What users hold in the API, and a node of the syntax tree, may be named after a core class."""
    names = Counter(
        node.name
        for module in FILES
        if package_of(module) != "api" and not module.startswith("syntax.tree.")
        for node in nodes_of(module)
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []
