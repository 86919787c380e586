"""XML with line numbers, and with no entities: nothing is expanded and nothing is fetched."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder, indent, tostring
from xml.parsers import expat

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.formats.files import read_bytes

XML_CHARACTER = r"[^\x00-\x08\x0b-\x1f\ufffe\uffff]"


class Document:
    """Tags and the names of attributes are in lower case, since files differ in that.

    An element's position is its number in the file. Its line is found only for an error, so that expat can
    build the tree without calling into Python.
    """

    def __init__(self, path: str | Path) -> None:
        self.file, self._content = str(path), read_bytes(path)
        builder = TreeBuilder()
        parser = expat.ParserCreate()

        def refuse_entity(name: str, *_: object) -> NoReturn:
            place = Place(self.file, parser.CurrentLineNumber)
            raise InputError(f"the entity `{name}` is not expanded", place, "write its text in its place")

        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
        parser.CharacterDataHandler = builder.data
        parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
        try:
            parser.Parse(self._content, True)
        except expat.ExpatError as error:
            place = Place(self.file, error.lineno, error.offset + 1)
            raise InputError(f"this is not valid XML: {expat.ErrorString(error.code)}", place) from None
        except InputError:
            raise
        except (LookupError, ValueError):
            raise InputError(
                "this file's encoding is not known", Place(self.file), "save it as UTF-8"
            ) from None
        self.root = builder.close()
        self.positions = dict(zip(self.root.iter(), count()))
        names = filter(None, parser.intern)  # each tag and name once
        if not all(map(str.islower, names)):
            for element in self.positions:
                element.tag = element.tag.lower()
                if element.keys():
                    element.attrib = {name.lower(): value for name, value in element.items()}

    def locate(self, position: int) -> Place:
        parser, lines = expat.ParserCreate(), []
        parser.specified_attributes = True
        parser.StartElementHandler = lambda *_: lines.append(parser.CurrentLineNumber)
        parser.Parse(self._content, True)
        return Place(self.file, lines[position])


def texts(element: Element, tag: str) -> list[str]:
    """The text of each child with this tag."""
    return [(child.text or "").strip() for child in element.findall(tag)]


def words(element: Element, tag: str) -> list[str]:
    return " ".join([child.text or "" for child in element.findall(tag)]).split()


def serialise(root: Element) -> str:
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"
