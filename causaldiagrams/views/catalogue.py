"""What a file declares, inside its `theory` blocks too."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.names import quote, unquote
from causaldiagrams.diagram import Type
from causaldiagrams.elaborate.declared import Equation
from causaldiagrams.elaborate.scope import NamedTerm, Object, Scope
from causaldiagrams.elaborate.sorts import Sort, Space
from causaldiagrams.syntax.tree import Name

Meaning: TypeAlias = "Object | Equation | NamedTerm | Type"


class Entry(NamedTuple):
    """One declaration, with the scope that holds it."""

    name: str  # inside a theory `T`, `T.name`
    short_name: str
    sort: Sort
    meaning: Meaning
    place: Place
    scope: Scope

    @property
    def heading(self) -> str:
        return f"{self.sort.strip('`')} {quote(self.name)}"

    @property
    def reference(self) -> Name:
        """The name by which its own scope finds it."""
        return Name(self.short_name, self.place)


def catalogue(scope: Scope) -> list[Entry]:
    """Objects, then equations, terms and types: the order in which a name is looked for."""
    entries: list[Entry] = []
    blocks = [("", scope)]
    for prefix, inner in blocks:
        for names in map(inner.namespace, Space):
            for name, (sort, place) in (names.declarations.own() if prefix else names.declarations).items():
                meaning = names.meanings[name]
                entries.append(Entry(prefix + name, name, sort, meaning, place, inner))
                if sort is Sort.THEORY:
                    blocks.append((f"{prefix}{name}.", meaning.get().scope))
    return entries


def named(entries: list[Entry], name: str) -> list[Entry]:
    """The entries of that name or, failing that, of that name within one theory."""
    bare = unquote(name)
    found = [entry for entry in entries if entry.name == bare] or [e for e in entries if e.short_name == bare]
    if len(full_names := dict.fromkeys(entry.name for entry in found)) > 1:
        raise InputError(f"several theories declare `{bare}`", hint=f"say which: {', '.join(full_names)}")
    return found
