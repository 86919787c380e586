"""Reading and writing DAGs and models in the format that a file's extension names.

Each format is imported on use, so that reading a graph does not load numpy.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.garbage import seldom_collected
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Kind
from causaldiagrams.formats.files import extension, stem
from causaldiagrams.formats.naming import read_name
from causaldiagrams.formats.unread import format_of_extension, refuse_unread

if TYPE_CHECKING:
    from causaldiagrams.formats.networks.file_network import NetworkDraft
    from causaldiagrams.models.model import Model

_DAGITTY = (".dagitty", ".dag", ".txt")
_DOT = (".dot", ".gv")
GRAPHS = frozenset([*_DAGITTY, *_DOT, ".gml"])
NETWORKS = frozenset([".bif", ".xmlbif", ".bifxml", ".xml", ".net", ".xdsl"])
READABLE = GRAPHS | NETWORKS
WRITABLE = READABLE | {".ctheory"}
TABLES = (".csv", ".tsv")  # of data


@seldom_collected()
def read(path: str | Path, name: str | None = None) -> Dag | Model:
    """A graph's DAG or a network's model, named `name` or else after the file."""
    kind = _known_extension(path, READABLE, "read")
    name = name or read_name(stem(path))
    try:
        if kind in GRAPHS:
            from causaldiagrams.formats.graphs.graph_reader import read_graph

            return read_graph(path, name)
        from causaldiagrams.formats.networks.conversion import model_of

        return model_of(_read_network(path, kind), name)
    except InputError:
        refuse_unread(path)  # other programs use `.txt`, `.xml` and `.net` too
        raise


def write(thing: Dag | Model, path: str | Path) -> str:
    """The text of `thing` for a file of this name. A graph format takes a model's DAG."""
    kind = _known_extension(path, WRITABLE, "write")
    dag = thing if isinstance(thing, Dag) else thing.dag
    if dag is None:
        raise InputError(f"`{thing.name}` is not a model of a DAG, so it cannot be converted")
    if dag.kind == Kind.FREE and kind != ".ctheory":
        raise InputError(f"a `{kind}` file cannot say that the mechanisms of `{dag.name}` are free")
    if kind == ".gml":
        from causaldiagrams.formats.graphs.gml import write_gml

        return write_gml(dag)
    if kind in GRAPHS:
        from causaldiagrams.formats.graphs.graph_writer import write_dagitty, write_dot

        return write_dot(dag) if kind in _DOT else write_dagitty(dag)
    if not isinstance(thing, Dag):
        return _write_model(thing, dag, kind)
    if kind in NETWORKS:
        hint = "a DAG alone can be written as `.dagitty`, `.dot`, `.gml` or `.ctheory`"
        raise InputError(f"a `{kind}` file needs tables, and the DAG `{dag.name}` has none", hint=hint)
    from causaldiagrams.formats.ctheory_writer import write_dag

    return write_dag(dag, dag.name)


def cautions(thing: Dag | Model, path: str | Path) -> list[str]:
    """What the user must know of the file that `write` makes."""
    dag = thing if isinstance(thing, Dag) else thing.dag
    if dag and extension(path) == ".xdsl" and any(len(parents) > 1 for parents in dag.parents.values()):
        return [
            "pyAgrum up to 3.3.1 misreads the tables of a `.xdsl` file that have several parents; "
            "for pyAgrum, write `.bif`"
        ]
    if dag and extension(path) == ".ctheory":
        marked = {"exposure": dag.exposures, "outcome": dag.outcomes, "adjusted": dag.adjusted}
        return [
            f"a `.ctheory` file cannot mark `{'`, `'.join(names)}` as {mark}, so "
            + ("a formula may adjust for another set" if mark == "adjusted" else "say that in the query")
            for mark, names in marked.items()
            if names
        ]
    return []


def _known_extension(path: str | Path, known: frozenset[str], verb: str) -> str:
    if extension(path) not in known:
        message = f"cannot tell in what format to {verb} `{path}`"
        if other := format_of_extension(path):
            message = f"cannot {verb} {other.name} format"
        raise InputError(message, hint=f"known: {', '.join(sorted(known))}")
    return extension(path)


def _read_network(path: str | Path, kind: str) -> NetworkDraft:
    if kind == ".bif":
        from causaldiagrams.formats.networks.bif import read_bif

        return read_bif(path)
    if kind == ".net":
        from causaldiagrams.formats.networks.hugin import read_hugin

        return read_hugin(path)
    from causaldiagrams.formats.networks import xdsl, xml_document, xmlbif

    document = xml_document.Document(path)
    if document.root.tag not in ("bif", "smile"):
        message = f"expected XMLBIF's `<BIF>` or GeNIe's `<smile>`, and found `<{document.root.tag}>`"
        raise InputError(message, document.locate(document.positions[document.root]))
    return xmlbif.read_xmlbif(document) if document.root.tag == "bif" else xdsl.read_xdsl(document)


def _write_model(model: Model, dag: Dag, kind: str) -> str:
    from causaldiagrams.formats.ctheory_writer import write_model
    from causaldiagrams.formats.networks import bif, conversion, hugin, xdsl, xmlbif

    if kind == ".ctheory":
        return write_model(conversion.exact_network(model, dag), dag, model.parameters, model.category)
    writers = {".bif": bif.write_bif, ".net": hugin.write_hugin, ".xdsl": xdsl.write_xdsl}
    return writers.get(kind, xmlbif.write_xmlbif)(conversion.decimal_network(model, dag))
