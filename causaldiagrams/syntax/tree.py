"""What a `.ctheory` text says, before any name is looked up."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from causaldiagrams.base.errors import Place
from causaldiagrams.base.names import quote
from causaldiagrams.causal.query import Item, Query
from causaldiagrams.diagram import Kind

if TYPE_CHECKING:
    from fractions import Fraction


class Name(NamedTuple):
    """A name without its backticks, or an outcome as typed (`-1`, `0.50`)."""

    text: str
    place: Place

    @property
    def quoted(self) -> bool:
        return self.place.length > len(self.text)


Names: TypeAlias = Sequence[Name]  # also a type: `()` is no names


def beside_its_file(path: Name) -> str:
    """A path in a statement is relative to the file that has the statement."""
    if "\0" in path.text:
        return repr(path.text)
    return os.path.join(os.path.dirname(path.place.file), path.text)


class Number(NamedTuple):
    text: str
    place: Place

    @property
    def value(self) -> Fraction:
        from causaldiagrams.syntax.numerals import exact_value

        return exact_value(self.text, self.place)


class Operation(NamedTuple):
    """`+ - * / ^`, with one operand for a sign. In a model, also `and or not == != if flip normal`."""

    operator: str
    operands: Sequence[Term]
    place: Place


Expression: TypeAlias = Name | Number | Operation


# Terms

STRUCTURAL = ("id", "copy", "discard", "swap")


class Composition(NamedTuple):
    """`f ; g` and `g ∘ f`, with the parts in the order in which they happen."""

    parts: Sequence[Term]
    joints: Sequence[Place]
    place: Place


class Tensor(NamedTuple):
    parts: list[Term]
    place: Place


class Structural(NamedTuple):
    """`id`, `copy`, `discard` or `swap`. With no `types`, it acts on single wires."""

    word: str
    types: Sequence[Names]
    place: Place


class Permutation(NamedTuple):
    """Output `i` is input `sources[i]`."""

    sources: Sequence[int]
    place: Place


class Bracket(NamedTuple):
    """`[targets | given]` or `[targets || given]`; with no `bar`, a prior."""

    dag: Name | None
    targets: Names
    bar: str
    given: Names
    place: Place


class Comb(NamedTuple):
    dag: Name
    place: Place


class Call(NamedTuple):
    callee: Term
    arguments: Sequence[Name | Call]
    place: Place


class WireLine(NamedTuple):
    names: Names
    values: Sequence[Name | Call]


class NamedWires(NamedTuple):
    inputs: Sequence[tuple[Name, Names]]
    lines: Sequence[WireLine]
    returned: Sequence[Name | Call]
    place: Place


class QueryTerm(NamedTuple):
    """`P(...)` or `E(...)`."""

    query: Query
    place: Place


class Choice(NamedTuple):
    """What is put at a locus: `how` is "instrument" (of that name), "observe", or "do" (that outcome)."""

    how: str
    name: Name


class Locus(NamedTuple):
    variable: Name
    choices: Sequence[Choice]


class Probe(NamedTuple):
    loci: Sequence[Locus]
    place: Place


class InModel(NamedTuple):
    term: Term
    model: Name
    place: Place


class Weights(NamedTuple):
    """`[a, b]`, or `[[a, b], [c, d]]`, whose items are themselves `Weights`."""

    items: Sequence[Term]
    place: Place


Term: TypeAlias = (
    Name
    | Number
    | Operation
    | Composition
    | Tensor
    | Structural
    | Permutation
    | Bracket
    | Comb
    | NamedWires
    | QueryTerm
    | Probe
    | InModel
    | Weights
)


# Declarations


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


class Import(NamedTuple):
    path: Name
    alias: Name | None


class OpenTheory(NamedTuple):
    name: Name


class CloseTheory(NamedTuple):
    place: Place


# Equations


class Cited(NamedTuple):
    name: Name
    backwards: bool


class Tactic(NamedTuple):
    """`how` is "rules", "simp" or "auto"; bare `auto` cites nothing."""

    how: str
    cited: Sequence[Cited]
    place: Place  # of `by`
    end: Place  # of its last token

    def __str__(self) -> str:
        listed = ", ".join("-" * backwards + quote(name.text) for name, backwards in self.cited)
        if self.how == "rules":
            return listed
        return f"{self.how}({listed})" if listed or self.how == "simp" else self.how


class Step(NamedTuple):
    term: Term | None  # None for a hole
    tactic: Tactic | None
    place: Place  # of `=`
    hole: Place | None = None


class Axiom(NamedTuple):
    name: Name
    dag: Name | None
    lhs: Term
    rhs: Term


class Refute(NamedTuple):
    name: Name
    dag: Name | None
    lhs: Term
    rhs: Term


class Theorem(NamedTuple):
    name: Name
    dag: Name | None
    first: Term
    steps: Sequence[Step]


class BoundGenerator(NamedTuple):
    name: Name
    term: Term
    tactic: Tactic | None


class BoundDag(NamedTuple):
    name: Name
    dag: Name


class DischargedAxiom(NamedTuple):
    name: Name
    tactic: Tactic | None


class Use(NamedTuple):
    theory: Name
    alias: Name | None
    bindings: Sequence[TypeAbbreviation | BoundDag | BoundGenerator | DischargedAxiom]


# Claims and questions


class Comparison(NamedTuple):
    left: Term
    operator: str  # = != < <= > >=
    right: Term


class Relation(NamedTuple):
    """`predicate(left ; right | given)`."""

    predicate: Name
    left: Names
    right: Names
    given: Sequence[Item]


class PropertyOfNames(NamedTuple):
    predicate: Name
    names: Names


class PropertyOfTerm(NamedTuple):
    predicate: Name
    term: Term


class Assertion(NamedTuple):
    negated: bool
    claim: Comparison | Relation | PropertyOfNames | PropertyOfTerm
    tolerance: Term | None
    within: Name | None


class Evaluate(NamedTuple):
    term: Term
    within: Name | None


class Identify(NamedTuple):
    term: Term
    within: Name | None


# Models


class Outcomes(NamedTuple):
    types: Names
    outcomes: Names | Number  # listed, or how many


class Parameters(NamedTuple):
    names: Names


class OutcomeSet(NamedTuple):
    members: Sequence[Names]  # each has an outcome per output wire
    place: Place


class Row(NamedTuple):
    """An unquoted `_` among the patterns matches anything."""

    patterns: Names
    result: Weights | OutcomeSet | Names


class Rows(NamedTuple):
    rows: Sequence[Row]
    place: Place


class Definition(NamedTuple):
    target: Name | Bracket  # a generator, or one mechanism
    value: Weights | Rows | Expression


Entry: TypeAlias = Outcomes | Parameters | Definition


class ModelDeclaration(NamedTuple):
    name: Name
    dag: Name | None
    category: Name | None
    entries: Sequence[Entry]


class ChangedModel(NamedTuple):
    name: Name
    base: Name
    entries: Sequence[Entry]


class DataModel(NamedTuple):
    name: Name
    dag: Name | None
    path: Name
    entries: Sequence[Entry]
    weight: Name | None = None
    smoothing: Expression | None = None
    drop_missing: bool = False
    fitted: Name | None = None
    probing: Sequence[Locus] | None = None


class Branch(NamedTuple):
    name: Name
    weights: Weights
    then: Weights | None


class InstrumentDeclaration(NamedTuple):
    name: Name
    branches: Sequence[Branch]


class MorphismDeclaration(NamedTuple):
    name: Name
    source: Name
    target: Name
    maps: Sequence[tuple[Names, Rows]]


class Unreadable(NamedTuple):
    """A statement with a syntax error, and the names that it seems to declare."""

    keyword: str
    names: Sequence[str]


Statement: TypeAlias = (
    Types
    | TypeAbbreviation
    | Generators
    | DagDeclaration
    | Let
    | Import
    | OpenTheory
    | CloseTheory
    | Axiom
    | Refute
    | Theorem
    | Use
    | Assertion
    | Evaluate
    | Identify
    | ModelDeclaration
    | ChangedModel
    | DataModel
    | InstrumentDeclaration
    | MorphismDeclaration
    | Unreadable
)


class Located(NamedTuple):
    """A statement, the place of its first word, and its text up to the next statement."""

    statement: Statement
    place: Place
    text: str
