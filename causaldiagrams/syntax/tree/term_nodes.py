"""The syntax of names, numbers, expressions and terms."""

from __future__ import annotations

import os
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from causaldiagrams.base import limits
from causaldiagrams.base.errors import LimitError, Place
from causaldiagrams.causal.query import Item, Query
from causaldiagrams.syntax.keywords import words_of

_fraction = lru_cache(maxsize=4096)(Fraction)  # a large model repeats the same few numbers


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
        """Exactly what is typed."""
        digits, place = self
        if len(digits) > limits.DIGITS:
            raise LimitError(f"this number has {len(digits):,} digits; the limit is {limits.DIGITS:,}", place)
        _, _, exponent = digits.lower().partition("e")
        if exponent and abs(int(exponent)) > limits.EXPONENT:
            raise LimitError(f"this number's exponent is past the limit of {limits.EXPONENT:,}", place)
        return _fraction(digits)


class Operation(NamedTuple):
    """`+ - * / ^`, each with two operands. In a model, also logic, comparisons, `if` and draws."""

    operator: str
    operands: Sequence[Term]
    place: Place


Expression: TypeAlias = Name | Number | Operation


STRUCTURAL = words_of("STRUCTURAL")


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


class Application(NamedTuple):
    """`graph(f)`: a definition, and the terms for its parameters."""

    name: Name
    arguments: Sequence[Term]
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
    given: Sequence[Name | Call] = ()


class QueryTerm(NamedTuple):
    """`P(...)` or `E(...)`."""

    query: Query
    place: Place


class Under(NamedTuple):
    """One term of a statement that is `under` a source. It is only ever a whole side or step."""

    source: Term
    term: Term
    place: Place


class IndependenceSide(NamedTuple):
    """One side of the equation that `independent(left ; right | given)` stands for."""

    left: Names
    right: Names
    given: Sequence[Item]
    is_factored: bool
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
    | Application
    | NamedWires
    | QueryTerm
    | Under
    | IndependenceSide
    | Probe
    | InModel
    | Weights
)
