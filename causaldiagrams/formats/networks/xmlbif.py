"""XMLBIF 0.3, the XML form of the Interchange Format for Bayesian Networks."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement

from causaldiagrams.formats.naming import NameRule
from causaldiagrams.formats.networks.file_network import FileNetwork, NetworkDraft
from causaldiagrams.formats.networks.xml_document import XML_CHARACTER, Document, serialise, texts, words

_NAMES = NameRule(
    "XMLBIF",
    rf"(?!\s){XML_CHARACTER}+(?<!\s)",
    "its names have no control characters, nor spaces at their ends",
)


def read_xmlbif(document: Document) -> NetworkDraft:
    draft = NetworkDraft(document.locate)
    root = document.root
    version = root.get("version", "0.3").strip()
    if version.startswith(("0.1", "0.2")):  # these order their tables otherwise
        raise draft.error(f"this is XMLBIF {version}, and only 0.3 is read", document.positions[root])
    networks = root.findall("network")
    if len(networks) != 1:
        raise draft.error(f"expected one `<NETWORK>`, and found {len(networks)}", document.positions[root])
    for variable in networks[0].findall("variable"):
        position = document.positions[variable]
        name = " ".join(texts(variable, "name"))
        kind = variable.get("type", "nature").lower()
        if kind == "utility":
            draft.leave_out_utility(name, position)
            continue
        if kind not in ("nature", "chance", "discrete"):
            raise draft.unsupported(name, kind, position)
        settings = (text.partition("=") for text in texts(variable, "property"))
        properties = [(key.strip(), value) for key, _, value in settings]
        draft.declare(name, texts(variable, "outcome") or texts(variable, "value"), properties, position)
    for definition in networks[0]:
        if definition.tag in ("definition", "probability"):
            position = document.positions[definition]
            family = [" ".join(texts(definition, "for")), *texts(definition, "given")]
            if not draft.is_utility(family[0], position):
                draft.define(*draft.family(family, position), words(definition, "table"), [position])
    return draft


def write_xmlbif(network: FileNetwork) -> str:
    root = Element("BIF", VERSION="0.3")
    body = SubElement(root, "NETWORK")
    _NAMES.require([network.name, *network.nodes])
    SubElement(body, "NAME").text = network.name
    for name, node in network.nodes.items():
        _NAMES.require(node.outcomes, "outcome")
        variable = SubElement(body, "VARIABLE", TYPE="nature")
        SubElement(variable, "NAME").text = name
        for outcome in node.outcomes:
            SubElement(variable, "OUTCOME").text = outcome
        for mark in node.marks:
            SubElement(variable, "PROPERTY").text = f"{mark} = true"
    for name, node in network.nodes.items():
        definition = SubElement(body, "DEFINITION")
        SubElement(definition, "FOR").text = name
        for parent in node.parents:
            SubElement(definition, "GIVEN").text = parent
        SubElement(definition, "TABLE").text = " ".join(node.numbers)
    return serialise(root)
