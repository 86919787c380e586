"""What running a file gives, as plain data. `views` turns it into text, JSON, HTML and pictures."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.diagram import Diagram

if TYPE_CHECKING:
    from causaldiagrams.causal.identification.verdict import Identification
    from causaldiagrams.kernel import Theorem
    from causaldiagrams.models.morphism import Factorisation
    from causaldiagrams.models.value import Value

Printed: TypeAlias = "Value | Identification | Factorisation | str"


class Verdict(StrEnum):
    """The first three are about equations of diagrams; the others, about given models and graphs."""

    PROVED = "proved"
    REFUTED = "refuted"
    UNPROVED = "unproved"
    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"

    def __repr__(self) -> str:
        return repr(self.value)

    @classmethod
    def of(cls, holds: bool | None) -> Verdict:
        """The verdict on a claim that was tested. None means that the test could not tell."""
        return cls.UNDECIDED if holds is None else cls.HOLDS if holds else cls.FAILS


class Step(NamedTuple):
    """One step of a proof, from `source` to `target`, and how checking it went."""

    place: Place
    source: Diagram
    target: Diagram | None  # None for a hole
    by: str  # what follows `by`
    reason: str = ""  # why it fails, or what a hole says
    gives: Sequence[Diagram] = ()  # what the step can give instead
    source_boxes: Collection[int] = ()  # those that the rule matched
    target_boxes: Collection[int] = ()
    found: Sequence[Step] = ()  # the chain that `auto` found

    @property
    def ok(self) -> bool:
        return self.target is not None and not self.reason


class Remark(NamedTuple):
    """A reason or a warning, and the place in the file that it is about."""

    place: Place
    message: str


class Result(NamedTuple):
    """The verdict on one claim."""

    place: Place
    statement: str
    name: str | None
    verdict: Verdict
    ok: bool  # whether it is the verdict that the statement claims
    reasons: Sequence[Remark] = ()
    warnings: Sequence[Remark] = ()
    countermodel: str = ""  # a `model` statement
    steps: Sequence[Step] = ()
    theorem: Theorem | None = None

    def __bool__(self) -> bool:
        return self.ok

    @property
    def axioms(self) -> Sequence[str]:
        """Those that a proved theorem rests on. Listed on demand: in a chain of lemmas the lists are long."""
        from causaldiagrams.prover.conditionals import grounds_of

        return grounds_of(self.theorem) if self.theorem else ()

    @property
    def explanation(self) -> str:
        return "\n".join(filter(None, [*(reason.message for reason in self.reasons), self.countermodel]))


class Output(NamedTuple):
    """What a statement prints: a value, a formula, or notes on a model. `str(value)` is for people."""

    place: Place
    statement: str
    value: Printed


Run: TypeAlias = Callable[[], Iterable[Result | Output]]


class Task(NamedTuple):
    """The work that one statement asks for. `run` may raise an `InputError`."""

    place: Place
    text: str
    run: Run


class Report:
    """Everything that checking gave, in the order of the statements. `sources` has each file's text."""

    def __init__(
        self, entries: Sequence[Result | Output], errors: Sequence[InputError], sources: Mapping[str, str]
    ) -> None:
        self.entries = entries
        self.results: Sequence[Result] = [entry for entry in entries if isinstance(entry, Result)]
        self.outputs: Sequence[Output] = [entry for entry in entries if isinstance(entry, Output)]
        self.errors = errors
        self.sources = sources

    @classmethod
    def joined(cls, reports: Sequence[Report]) -> Self:
        errors = {str(error): error for report in reports for error in report.errors}
        sources = {file: text for report in reports for file, text in report.sources.items()}
        return cls([entry for report in reports for entry in report.entries], [*errors.values()], sources)

    @property
    def ok(self) -> bool:
        return not self.errors and all(self.results)

    def __bool__(self) -> bool:
        return self.ok
