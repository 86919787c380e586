"""The sorts of thing that a name can stand for, and what each statement declares."""

from __future__ import annotations

from enum import Enum, StrEnum
from typing import NamedTuple

from causaldiagrams.syntax import tree as s


class Sort(StrEnum):
    """Each value is what messages call a thing of that sort."""

    TYPE = "type"
    ABBREVIATION = "type abbreviation"
    VARIABLE = "variable"
    GENERATOR = "generator"
    LET = "`let`"
    AXIOM = "axiom"
    POSTULATE = "postulate"
    THEOREM = "theorem"
    REFUTE = "`refute`"
    DAG = "DAG"
    MODEL = "model"
    INSTRUMENT = "instrument"
    MORPHISM = "morphism"
    THEORY = "theory"


EQUATION_SORTS = Sort.AXIOM, Sort.POSTULATE, Sort.THEOREM  # those that can be cited


class Space(Enum):
    """The name spaces, each by its attribute in a `Scope`. A name may be declared once in each."""

    OBJECTS = "objects"
    EQUATIONS = "equations"
    TERMS = "terms"
    TYPES = "types"
    GAINED_LETS = "gained_lets"


class Declares(NamedTuple):
    """What the statements of one keyword declare, and so what is missing after one that has an error."""

    statements: tuple[type, ...] = ()
    spaces: tuple[Space, ...] = ()
    any_name: bool = False  # the names are not written in the statement
    bears_on_refutation: bool = False  # it may add an axiom, or a box that keeps a type from being empty


DECLARES = {
    "type": Declares((s.Types, s.TypeAbbreviation), (Space.TYPES,)),
    "gen": Declares((s.Generators,), (Space.TERMS,), bears_on_refutation=True),
    "let": Declares((s.Let,), (Space.TERMS,)),
    "dag": Declares((s.DagDeclaration,), (Space.TYPES, Space.OBJECTS), bears_on_refutation=True),
    "axiom": Declares((s.Axiom, s.FullAxiom, s.PositiveAxiom), (Space.EQUATIONS,), bears_on_refutation=True),
    "postulate": Declares((s.Postulate,), (Space.EQUATIONS,), bears_on_refutation=True),
    "theorem": Declares((s.Theorem,), (Space.EQUATIONS,)),
    "refute": Declares((s.Refute,), (Space.EQUATIONS,)),
    "use": Declares((s.Use,), (Space.EQUATIONS, Space.GAINED_LETS), any_name=True),
    "theory": Declares((s.OpenTheory,), (Space.OBJECTS,)),
    "model": Declares((s.ModelDeclaration, s.ChangedModel, s.DataModel), (Space.OBJECTS,)),
    "instrument": Declares((s.InstrumentDeclaration,), (Space.OBJECTS,)),
    "morphism": Declares((s.MorphismDeclaration,), (Space.OBJECTS,)),
    "import": Declares((s.Import,), tuple(Space), any_name=True, bears_on_refutation=True),
    "": Declares((), tuple(Space)),  # a statement whose keyword cannot be read
}


def declares(statement: s.Statement) -> Declares:
    if isinstance(statement, s.Unreadable):  # an axiom may lie in the text that was skipped
        return DECLARES.get(statement.keyword, Declares())._replace(bears_on_refutation=True)
    return next((row for row in DECLARES.values() if isinstance(statement, row.statements)), Declares())


def names_declared(statement: s.Statement) -> s.Names:
    """The names in a statement's heading. A DAG declares its variables too."""
    if isinstance(statement, s.Types | s.Generators):
        return statement.names
    if isinstance(statement, s.Use):
        return [statement.alias or statement.theory]
    name = getattr(statement, "name", None)
    return [name] if name else []


def names_lost(statement: s.Statement) -> list[str]:
    """The names that are missing after this statement, if it has an error."""
    if isinstance(statement, s.Unreadable):
        return list(statement.names)
    variables = statement.variables if isinstance(statement, s.DagDeclaration) else ()
    return [name.text for name in (*names_declared(statement), *variables)]
