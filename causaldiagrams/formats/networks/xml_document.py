"""XML with line numbers, and with no entities: nothing is expanded and nothing is fetched."""

from __future__ import annotations

from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder, indent, tostring
from xml.parsers import expat

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.formats.files import read_bytes

XML_CHARACTER = r"[^\x00-\x08\x0b-\x1f\ufffe\uffff]"


class Document:
    """Tags and the names of attributes are in lower case, since files differ in that."""

    def __init__(self, path: str | Path) -> None:
        self.file = str(path)
        self.lines: dict[Element, int] = {}
        content = read_bytes(path)
        builder = TreeBuilder()
        parser = expat.ParserCreate()

        def start(tag: str, attributes: dict[str, str]) -> None:
            lowered = {name.lower(): value for name, value in attributes.items()}
            self.lines[builder.start(tag.lower(), lowered)] = parser.CurrentLineNumber

        def refuse_entity(name: str, *_: object) -> NoReturn:
            place = self.locate(parser.CurrentLineNumber)
            raise InputError(f"the entity `{name}` is not expanded", place, "write its text in its place")

        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler = start
        parser.EndElementHandler = lambda tag: builder.end(tag.lower())
        parser.CharacterDataHandler = builder.data
        parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
        try:
            parser.Parse(content, True)
        except expat.ExpatError as error:
            place = Place(self.file, error.lineno, error.offset + 1)
            raise InputError(f"this is not valid XML: {expat.ErrorString(error.code)}", place) from None
        except InputError:
            raise
        except (LookupError, ValueError):
            raise InputError(
                "this file's encoding is not known", self.locate(1), "save it as UTF-8"
            ) from None
        self.root = builder.close()

    def locate(self, line: int) -> Place:
        return Place(self.file, line)


def texts(element: Element, tag: str) -> list[str]:
    """The text of each child with this tag."""
    return [(child.text or "").strip() for child in element.findall(tag)]


def words(element: Element, tag: str) -> list[str]:
    return " ".join(texts(element, tag)).split()


def serialise(root: Element) -> str:
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"
