"""Formats that are not read, so that an error can name them."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.formats.files import extension, read_bytes

_AS_NETWORK = "save the network as BIF, XMLBIF, Hugin's `.net` or GeNIe's `.xdsl`"
_AS_GRAPH = "save the graph as DOT, GML or dagitty's text"
_AS_DATA = "save data as CSV, and give it with `--data`"
_AS_TEXT = "export a network as BIF, a graph as DOT, or data as CSV"
_ROOT = r"(?s:<[?!].*?)?<"  # up to the name of an XML element
_OPENING = 2000  # bytes in which a format shows itself


class Format(NamedTuple):
    name: str
    extensions: str
    opening: str | None  # a pattern for how its files start
    advice: str


_FORMATS = [
    Format("Netica", ".dne .dnet .neta", r"//\s*~->\[DNET|bnet\s+\w+\s*\{", _AS_NETWORK),
    Format("UAI", ".uai", r"(?:BAYES|MARKOV)\s+\d+\s+\d+\s+\d", _AS_NETWORK),
    Format("Microsoft's DSC", ".dsc", r'belief\s+network\s+"', _AS_NETWORK),
    Format("Microsoft's XBN", ".xbn", _ROOT + "ANALYSISNOTEBOOK", _AS_NETWORK),
    Format("GeNIe's old DSL", ".dsl", None, _AS_NETWORK),
    Format("Hugin's binary or object-oriented", ".hkb .oobn", None, _AS_NETWORK),
    Format("BayesiaLab", ".xbl", None, _AS_NETWORK),
    Format("AgenaRisk", ".cmp .cmpx", None, _AS_NETWORK),
    Format("aGrUM's own", ".o3prm .bgum .jgum", None, _AS_NETWORK),
    Format("Ergo", ".erg .ergo", None, _AS_NETWORK),
    Format("ProbModelXML", ".pgmx", _ROOT + "ProbModelXML", _AS_NETWORK),
    Format("GraphML", ".graphml", _ROOT + "graphml", _AS_GRAPH),
    Format("GEXF", ".gexf", _ROOT + "gexf", _AS_GRAPH),
    Format("Tetrad", ".tet", r"Graph Nodes:|" + _ROOT + r"bayesNet\b", _AS_GRAPH),
    Format("Pajek", ".paj", r"(?i:\*(?:vertices|network)\s)", _AS_GRAPH),
    Format("Mermaid", ".mmd .mermaid", r"(?:flowchart|graph)\s+(?:TD|TB|BT|LR|RL)\b(?!\s*\{)", _AS_GRAPH),
    Format("bnlearn's model string", "", r"(?:\[[\w.]+(?:\|[\w.:]+)?\]){2}", _AS_GRAPH),
    Format("Causal Fusion", "", r"<NODES>\s", _AS_GRAPH),
    Format("draw.io", ".drawio", _ROOT + "mxfile", _AS_GRAPH),
    Format("Excel", ".xlsx .xlsm .xlsb .xls", None, _AS_DATA),
    Format("OpenDocument", ".ods", None, _AS_DATA),
    Format("Stata", ".dta", None, _AS_DATA),
    Format("SPSS", ".sav", None, _AS_DATA),
    Format("SAS", ".sas7bdat .xpt", None, _AS_DATA),
    Format("Parquet", ".parquet", None, _AS_DATA),
    Format("Arrow", ".feather .arrow", None, _AS_DATA),
    Format("R's binary", ".rds .rda .rdata", None, _AS_TEXT),
    Format("Python's pickle", ".pkl .pickle .gpickle", None, _AS_TEXT),
    Format("JSON", ".json", r'\{\s*"[^"]*"\s*:', _AS_TEXT),
    Format("ZIP", ".zip", r"PK\x03\x04", "unpack it first"),
]


def format_of_extension(path: str | Path) -> Format | None:
    return next((known for known in _FORMATS if extension(path) in known.extensions.split()), None)


def refuse_unread(path: str | Path) -> None:
    """Raise an error if the file's extension or opening is that of a format that is not read."""
    if extension(path) in (".ctheory", ".chyp") or not os.path.isfile(path):  # a pipe is read only once
        return
    opening = read_bytes(path)[:_OPENING].decode("utf-8-sig", "replace").lstrip()
    found = format_of_extension(path) or next(
        (known for known in _FORMATS if known.opening and re.match(known.opening, opening)), None
    )
    if found:
        message = f"this file is in {found.name} format, which is not read"
        raise InputError(message, Place(str(path)), found.advice) from None
