"""XDSL, the format of GeNIe and SMILE, for tables, deterministic nodes and noisy-MAX nodes."""

from __future__ import annotations

import re
from decimal import MAX_PREC, Decimal, localcontext
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element, SubElement

from causaldiagrams.base import limits
from causaldiagrams.causal.marks import DETERMINISTIC
from causaldiagrams.formats.naming import NameRule
from causaldiagrams.formats.networks.file_network import FileNetwork, NetworkDraft
from causaldiagrams.formats.networks.xml_document import Document, serialise, words

_IDENTIFIERS = NameRule(
    "a GeNIe file",
    r"(?=\S+\Z)[A-Za-z\x80-\ufffd\U00010000-\U0010ffff][\w\x80-\ufffd\U00010000-\U0010ffff]*",
    "its identifiers are a letter, then letters, digits and `_`; XMLBIF holds any name",
)
_PROBABILITY = re.compile(r"(?:[01]\.?|0?\.[0-9]{1,40}|1\.0{1,40}|[0-9](?:\.[0-9]{1,40})?[eE]-[0-9]{1,3})")
_UTILITIES = ("utility", "mau")  # the latter combines others
_LAST_REVERSED_AGRUM = (3, 3, 1)
_NODE_SIZE, _NODE_SPACING = (110, 40), (140, 100)


def read_xdsl(document: Document) -> NetworkDraft:
    draft = NetworkDraft(document.locate)
    nodes = []
    for node in document.root.findall("nodes/*"):
        if node.tag in _UTILITIES:
            draft.leave_out_utility(node.get("id", ""), document.positions[node])
        else:
            nodes.append(node)
    for node in nodes:
        name, position = node.get("id", ""), document.positions[node]
        if node.tag not in ("cpt", "deterministic", "noisymax"):
            raise draft.unsupported(name, node.tag, position)
        if node.get("dynamic"):
            raise draft.unsupported(name, "temporal", position)
        properties = [(entry.get("id", ""), entry.text or "") for entry in node.findall("property")]
        if node.tag == "deterministic":
            properties.append((DETERMINISTIC, "true"))
        draft.declare(name, (state.get("id", "") for state in node.findall("state")), properties, position)
    reversed_order = _has_first_parent_fastest(document)
    for node in nodes:
        position = document.positions[node]
        child, parents = draft.family([node.get("id", ""), *words(node, "parents")], position)
        if node.tag == "cpt":
            numbers = words(node, "probabilities")
            if reversed_order and len(numbers) == draft.cells([child, *parents]):
                numbers = _with_last_parent_fastest(numbers, [draft.sizes[it] for it in (child, *parents)])
        elif node.tag == "deterministic":
            numbers = _function(draft, child, parents, words(node, "resultingstates"), position)
        else:
            numbers = _noisy_max(draft, child, parents, node, position)
        draft.define(child, parents, numbers, [position])
    return draft


def write_xdsl(network: FileNetwork) -> str:
    _IDENTIFIERS.require(network.nodes)
    identifier = network.name if re.fullmatch(_IDENTIFIERS.pattern, network.name) else "Network"
    root = Element("smile", version="1.0", id=identifier, numsamples="10000")
    nodes = SubElement(root, "nodes")
    order = _parents_first(network)
    for name in order:
        node = network.nodes[name]
        _IDENTIFIERS.require(node.outcomes, "outcome")
        table = SubElement(nodes, "cpt", id=name)
        for outcome in node.outcomes:
            SubElement(table, "state", id=outcome)
        if node.parents:
            SubElement(table, "parents").text = " ".join(node.parents)
        SubElement(table, "probabilities").text = " ".join(node.numbers)
        for mark in node.marks:
            SubElement(table, "property", id=mark).text = "true"
    genie = SubElement(
        SubElement(root, "extensions"), "genie", version="1.0", app="causaldiagrams", name=identifier
    )
    _lay_out(genie, network, order)
    return serialise(root)


def _has_first_parent_fastest(document: Document) -> bool:
    """aGrUM orders the rows of a table the other way round from GeNIe, and signs its files."""
    genie = document.root.find("extensions/genie")
    signed = re.match(r"aGrUM (\d{1,9})\.(\d{1,9})\.(\d{1,9})", "" if genie is None else genie.get("app", ""))
    return signed is not None and tuple(map(int, signed.groups())) <= _LAST_REVERSED_AGRUM


def _with_last_parent_fastest(numbers: list[str], sizes: list[int]) -> list[str]:
    """`sizes` counts the outcomes of the child and then of each parent, which is fastest first."""
    starts, stride = [0], sizes[0]
    for size in sizes[1:]:
        starts = [start + outcome * stride for start in starts for outcome in range(size)]
        stride *= size
    return [number for start in starts for number in numbers[start : start + sizes[0]]]


def _parents_first(network: FileNetwork) -> list[str]:
    """SMILE needs parents before their children. An order that has them so is kept."""
    position = {name: number for number, name in enumerate(network.nodes)}
    parents = {name: node.parents for name, node in network.nodes.items()}
    if all(position[parent] < position[name] for name in parents for parent in parents[name]):
        return list(parents)
    return list(TopologicalSorter(parents).static_order())


def _lay_out(genie: Element, network: FileNetwork, order: list[str]) -> None:
    """A row for each generation, so that GeNIe does not pile the nodes on one spot."""
    depth: dict[str, int] = {}
    filled: dict[int, int] = {}
    for name in order:
        row = depth[name] = max((depth[parent] + 1 for parent in network.nodes[name].parents), default=0)
        column = filled[row] = filled.get(row, -1) + 1
        left, top = 20 + column * _NODE_SPACING[0], 20 + row * _NODE_SPACING[1]
        node = SubElement(genie, "node", id=name)
        SubElement(node, "name").text = name
        SubElement(node, "interior", color="e5f6f7")
        SubElement(node, "outline", color="000080")
        SubElement(node, "font", color="000000", name="Arial", size="8")
        SubElement(node, "position").text = f"{left} {top} {left + _NODE_SIZE[0]} {top + _NODE_SIZE[1]}"


def _function(
    draft: NetworkDraft, child: str, parents: tuple[str, ...], results: list[str], position: int
) -> list[str]:
    height, width = draft.cells(parents), draft.sizes[child]
    if len(results) != height:
        raise draft.error(f"`{child}` needs {height:,} resulting states, and has {len(results):,}", position)
    numbers = ["0"] * (height * width)
    for row, result in enumerate(results):
        numbers[row * width + draft.outcome(child, result, position)] = "1"
    return numbers


def _noisy_max(
    draft: NetworkDraft, child: str, parents: tuple[str, ...], node: Element, position: int
) -> list[str]:
    """The full table, exactly.

    Each parent, and the leak, draws an outcome of the child on its own, and the earliest drawn is the result.
    So the chance of each outcome *or a later one* is a product over the causes.
    """
    draft.require(
        draft.cells([child, *parents]), limits.EXACT_CELLS, f"cells in the table of `{child}`", position
    )
    with localcontext(prec=MAX_PREC):
        tails = [[Decimal(1)] * draft.sizes[child]]
        for cause in _causes(draft, child, parents, node, position):
            drawn = [list(accumulate(reversed(row)))[::-1] for row in cause]
            tails = [[a * b for a, b in zip(tail, row, strict=True)] for tail in tails for row in drawn]
        return [f"{(a - b).normalize():f}" for tail in tails for a, b in pairwise([*tail, Decimal(0)])]


def _causes(
    draft: NetworkDraft, child: str, parents: tuple[str, ...], node: Element, position: int
) -> list[list[list[Decimal]]]:
    """For each parent a row per outcome, which the file has in order of strength; then the leak's row."""
    sizes, width = [draft.sizes[parent] for parent in parents], draft.sizes[child]
    parameters, strengths = words(node, "parameters"), words(node, "strengths")
    draft.require_count(parameters, (sum(sizes) + 1) * width, f"the noisy-MAX table of `{child}`", position)
    draft.require_count(strengths, sum(sizes), f"the list of strengths of `{child}`", position)
    for parameter in parameters:
        if not _PROBABILITY.fullmatch(parameter):
            raise draft.error(f"`{parameter}` in the table of `{child}` is not a probability", position)
    rows = [list(map(Decimal, parameters[at : at + width])) for at in range(0, len(parameters), width)]
    causes = []
    for parent, (start, end) in zip(parents, pairwise(accumulate(sizes, initial=0)), strict=True):
        row_of = dict(zip(strengths[start:end], rows[start:end], strict=True))
        outcomes = [str(outcome) for outcome in range(end - start)]
        if row_of.keys() != set(outcomes):
            raise draft.error(
                f"the strengths of `{child}` do not rank each outcome of `{parent}` once", position
            )
        if any(rows[end - 1][:-1]):
            raise draft.error(f"the weakest outcome of `{parent}` must have no effect on `{child}`", position)
        causes.append([row_of[outcome] for outcome in outcomes])
    return [*causes, rows[-1:]]
