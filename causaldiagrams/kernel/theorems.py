"""Theorems, and what each rests on. As in LCF, a `Theorem` exists only if a rule has made it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, NoReturn, TypeAlias, TypeVar, final
from weakref import WeakKeyDictionary

from causaldiagrams.diagram import Diagram, Label, Type
from causaldiagrams.diagram.hypergraph import Hypergraph

Equation: TypeAlias = tuple[Diagram, Diagram]
T = TypeVar("T")


class Rejected(Exception):
    """The certificate does not prove its equation."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Rejected(fault)


class ExactDiagram(NamedTuple):
    """A diagram's boxes and wires. Unlike diagrams, two are equal only if they are identical."""

    dom: Type
    boxes: tuple[Label, ...]
    box_inputs: tuple[tuple[int, ...], ...]
    outputs: tuple[int, ...]

    @staticmethod
    def of(d: Hypergraph) -> ExactDiagram:
        return ExactDiagram(d.dom, d.boxes, d.box_inputs, d.outputs)


class FullSupport(NamedTuple):
    """The assumption that `term` has full support, which the axiom `name` must say."""

    name: str
    term: ExactDiagram


class Postulate(NamedTuple):
    """The assumption that one equation follows from others, whatever stands for the numbered `variables`."""

    name: str
    variables: tuple[Label, ...]
    sides: tuple[ExactDiagram, ...]  # of the conclusion, and then of each hypothesis
    supports: tuple[ExactDiagram, ...]  # the terms whose full support is a hypothesis too


class SharedSet(Generic[T]):
    """A union of items and of other such sets. None is copied, so a chain of lemmas takes linear space."""

    __slots__ = ("_listed", "parts")

    def __init__(self, parts: Iterable[T | SharedSet[T]]) -> None:
        self.parts = tuple(parts)
        self._listed: tuple[T, ...] | None = None

    @staticmethod
    def of(parts: Sequence[T | SharedSet[T]]) -> SharedSet[T]:
        return parts[0] if len(parts) == 1 and isinstance(parts[0], SharedSet) else SharedSet(parts)

    def items(self) -> tuple[T, ...]:
        """The items, in order of first use."""
        if self._listed is None:
            found, seen, stack = dict[T, None](), set(), list[T | SharedSet[T]]([self])
            while stack:
                part = stack.pop()
                if not isinstance(part, SharedSet):
                    found[part] = None
                elif part not in seen:
                    seen.add(part)
                    if part._listed is None:
                        stack += reversed(part.parts)
                    else:
                        found.update(dict.fromkeys(part._listed))
            self._listed = tuple(found)
        return self._listed


class Facts(NamedTuple):
    """What the kernel knows of a theorem."""

    name: str
    sides: Equation
    shapes: tuple[ExactDiagram, ...]
    assumptions: SharedSet[Assumption] | None  # None for an axiom, which rests on itself
    generators: SharedSet[Label]


@final
class Theorem:
    """A proved equation. It holds no data: it is a key to the kernel's private table."""

    __slots__ = ("__weakref__",)

    def __init__(self, *_: object) -> None:
        raise TypeError("only the kernel makes a theorem")

    def __reduce__(self) -> NoReturn:
        raise TypeError("only the kernel makes a theorem")

    @property
    def name(self) -> str:
        return facts_of(self).name

    @property
    def lhs(self) -> Diagram:
        return facts_of(self).sides[0]

    @property
    def rhs(self) -> Diagram:
        return facts_of(self).sides[1]

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        """All that this rests on, in order of first use."""
        assumptions = facts_of(self).assumptions
        return (self,) if assumptions is None else assumptions.items()

    @property
    def axioms(self) -> tuple[Theorem, ...]:
        """The assumptions that are equations."""
        return tuple([each for each in self.assumptions if isinstance(each, Theorem)])

    @property
    def generators(self) -> frozenset[Label]:
        """All that the proof uses. It holds only where these exist: one may be a type's only source."""
        return frozenset(facts_of(self).generators.items())

    def __repr__(self) -> str:
        return f"<Theorem {self.name} : {self.lhs} = {self.rhs}>"


# What a theorem can rest on. A rule that needs more than the laws adds its own sort of mark here, and
# says in `Signature` when that is in force and in `instantiate` what a substitution makes of it.
Assumption: TypeAlias = Theorem | FullSupport | Postulate

_PROVED: WeakKeyDictionary[Theorem, Facts] = WeakKeyDictionary()


def facts_of(theorem: Theorem) -> Facts:
    facts = _PROVED.get(theorem) if type(theorem) is Theorem else None
    if facts is None:
        raise Rejected("a lemma is not proved")
    return facts


def new_theorem(
    name: str,
    sides: Equation,
    shapes: tuple[ExactDiagram, ...],
    lemmas: Iterable[Theorem] | None,
    labels: Iterable[Label] = (),
    marks: Iterable[Assumption] = (),
) -> Theorem:
    """Record a theorem that a rule has checked. With None for `lemmas`, it is an axiom."""
    cited = {lemma: facts_of(lemma) for lemma in lemmas or ()}
    inherited: list[Assumption | SharedSet[Assumption]] = [
        facts.assumptions or lemma for lemma, facts in cited.items()
    ]
    inherited += marks
    assumptions: SharedSet[Assumption] = SharedSet.of(inherited)
    parts: list[Label | SharedSet[Label]] = [*set(labels), *[facts.generators for facts in cited.values()]]
    theorem = object.__new__(Theorem)
    _PROVED[theorem] = Facts(
        name, sides, shapes, None if lemmas is None else assumptions, SharedSet.of(parts)
    )
    return theorem
