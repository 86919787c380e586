"""The syntax of the statements that declare types, generators, DAGs, definitions, imports and theories."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.errors import Place
from causaldiagrams.diagram import Kind
from causaldiagrams.syntax.tree.term_nodes import Name, Names, Term


class Types(NamedTuple):
    names: Names


class TypeAbbreviation(NamedTuple):
    name: Name
    wires: Names


class Generators(NamedTuple):
    kind: Kind
    names: Names
    dom: Names
    cod: Names


class DagDeclaration(NamedTuple):
    kind: Kind
    name: Name
    variables: Names  # each at its first mention
    edges: Sequence[tuple[str, str]]
    confounded: Sequence[tuple[str, str]]
    latent: Sequence[str]
    deterministic: Sequence[str]
    selected: Sequence[str]


class Let(NamedTuple):
    name: Name
    term: Term
    parameters: Names = ()


class Import(NamedTuple):
    path: Name
    alias: Name | None


class Style(NamedTuple):
    names: Names
    settings: Sequence[tuple[Name, Name | None]]  # each word, and what follows it


class OpenTheory(NamedTuple):
    name: Name


class CloseTheory(NamedTuple):
    place: Place


DeclarationStatement: TypeAlias = (
    Types | TypeAbbreviation | Generators | DagDeclaration | Let | Import | Style | OpenTheory | CloseTheory
)
