"""The generators and axioms in force, and the check that a proof needs no others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, final

from causaldiagrams.diagram import (
    Conditional,
    Diagram,
    Kind,
    Label,
    OutcomeState,
)
from causaldiagrams.kernel.conditioning import require_exists
from causaldiagrams.kernel.rules import chain
from causaldiagrams.kernel.supports import Support, covers
from causaldiagrams.kernel.theorems import (
    Assumption,
    Equation,
    ExactDiagram,
    FullSupport,
    Postulate,
    Rejected,
    SharedSet,
    Theorem,
    facts_of,
    require,
)

_Key: TypeAlias = Label | Postulate | str  # an axiom is found by its name
_Needs: TypeAlias = SharedSet[Assumption] | SharedSet[Label] | Conditional
_NESTED = SharedSet, Conditional


class _Entry(NamedTuple):
    """One declaration. A signature that has it has all those before it too."""

    position: int  # counted from the start of the outermost signature
    key: _Key
    sides: Equation | None = None
    support: Support | None = None


_Layer: TypeAlias = tuple[dict[_Key, _Entry], int]  # the entries of one signature, and its size when shared


@final
class Signature:
    """Generators and axioms, in order of declaration. It only grows, so a fork shares it without copying."""

    __slots__ = ("_included", "_inherited", "_latest", "_own", "_size")

    def __init__(self) -> None:
        self._own: dict[_Key, _Entry] = {}
        self._inherited: tuple[_Layer, ...] = ()
        self._size = 0
        self._included: dict[int, _Layer] = {}  # by the identity of their entries
        # For each set that has passed, the latest entry that it needs. So no lemma is looked into twice.
        self._latest: dict[_Needs, _Entry | None] = {}

    def declare(self, generators: Iterable[Label]) -> None:
        for generator in generators:
            self._add(generator, None)

    def add_axiom(self, name: str, lhs: Diagram, rhs: Diagram) -> None:
        """Put `assume(name, lhs, rhs)` in force. A name that is here already keeps its equation."""
        self._add(name, (lhs, rhs))

    def add_support(self, name: str, support: Support) -> None:
        """Put an axiom of full support in force."""
        self._add(name, None, support)

    def add_postulate(self, postulate: Postulate) -> None:
        self._add(postulate, None)

    def include(self, other: Signature) -> None:
        """Declare all that `other` has. Many files may import one large one, so that is not copied."""
        layers = other._layers()
        if other._size > 2 * self._size and all(map(other._admits, _entries_of(self._layers()))):
            added = list(_entries_of(self._layers()))
            self._inherited, self._own, self._size, self._latest = layers, {}, other._size, other._latest
        else:
            added = list(_entries_of(layer for layer in layers if not self._has_included(*layer)))
        self._included.update({id(layer[0]): layer for layer in layers})
        for entry in added:
            self._add(entry.key, entry.sides, entry.support)

    def fork(self) -> Signature:
        """What is here now, in constant time. Neither sees what the other gains later."""
        forked = Signature()
        forked._inherited, forked._size, forked._latest = self._layers(), self._size, self._latest
        return forked

    def accept(self, name: str, steps: Sequence[Theorem], goal: Equation) -> Theorem:
        """The goal as a theorem, if the steps lead from one side to the other and need only what is here.

        Generators are checked as well as axioms, since an invented state would fill an empty type.
        """
        theorem = chain(name, steps, goal)
        facts = facts_of(theorem)
        assert facts.assumptions  # a chain is never an axiom
        self._require_all(facts.assumptions)
        self._require_all(facts.generators)
        return theorem

    def _add(self, key: _Key, sides: Equation | None, support: Support | None = None) -> None:
        if not self._find(key):
            self._own[key] = _Entry(self._size, key, sides, support)
            self._size += 1

    def _has_included(self, entries: dict[_Key, _Entry], size: int) -> bool:
        return id(entries) in self._included and self._included[id(entries)][1] >= size

    def _admits(self, entry: _Entry) -> bool:
        """Whether its key means the same here, or nothing."""
        found = self._find(entry.key) or entry
        return found.sides is entry.sides and found.support is entry.support

    def _layers(self) -> tuple[_Layer, ...]:
        return (*self._inherited, (self._own, self._size)) if self._own else self._inherited

    def _find(self, key: _Key) -> _Entry | None:
        for entries, size in self._inherited:
            if (entry := entries.get(key)) and entry.position < size:
                return entry
        return self._own.get(key)

    def _has_passed(self, needs: _Needs) -> bool:
        if needs not in self._latest:
            return False
        entry = self._latest[needs]
        return entry is None or self._find(entry.key) is entry

    def _require_all(self, needs: _Needs) -> None:
        """Check a set after the sets within it. A conditional exists where its boxes do, so it is one too."""
        stack = [needs]
        while stack:
            top = stack.pop()
            if self._has_passed(top):
                continue
            parts = top.joint.boxes if isinstance(top, Conditional) else top.parts
            if waiting := [x for x in parts if isinstance(x, _NESTED) and not self._has_passed(x)]:
                stack += top, *waiting
                continue
            if isinstance(top, Conditional):
                require_exists(top)
            self._latest[top] = _last(
                [self._latest[x] if isinstance(x, _NESTED) else self._entry(x) for x in parts]
            )

    def _entry(self, need: Assumption | Label) -> _Entry:
        """The latest declaration that it takes to put an assumption or a generator in force."""
        if isinstance(need, Label):
            return self._find(need) or self._undeclared(need)
        if isinstance(need, Postulate):
            if entry := self._find(need):
                return entry
            raise Rejected(f"the postulate `{need.name}` is not in force")
        entry = self._find(need.name)
        if isinstance(need, FullSupport):
            if entry and entry.support and covers(entry.support, need.term):
                return entry
        elif entry and entry.sides and tuple(map(ExactDiagram.of, entry.sides)) == facts_of(need).shapes:
            return entry
        raise Rejected(f"the axiom `{need.name}` is not in force")

    def _undeclared(self, label: Label) -> _Entry:
        """An outcome exists where its type cannot be empty."""
        is_outcome = isinstance(label, OutcomeState) and label == OutcomeState(label.cod[0], label.name)
        require(is_outcome, f"the generator `{label.name}` is not declared")
        return self._inhabiting(label.cod[0])

    def _inhabiting(self, wire_type: str) -> _Entry:
        """The declaration after which stochastic generators can make a wire of this type from nothing."""
        made: set[str] = set()
        waiting: dict[str, list[Label]] = {}
        for entry in _entries_of(self._layers()):
            ready = [entry.key] if isinstance(entry.key, Label) and entry.key.kind is not Kind.FREE else []
            for label in ready:
                if lacking := [wire for wire in label.dom if wire not in made]:
                    waiting.setdefault(lacking[0], []).append(label)
                else:
                    made.update(label.cod)
                    ready += [woken for wire in label.cod for woken in waiting.pop(wire, ())]
            if wire_type in made:
                return entry
        raise Rejected(f"`{wire_type}` may be empty, and so have no outcome")


def _entries_of(layers: Iterable[_Layer]) -> Iterator[_Entry]:
    for entries, size in layers:
        yield from (entry for entry in entries.values() if entry.position < size)


def _last(entries: Iterable[_Entry | None]) -> _Entry | None:
    return max(filter(None, entries), key=lambda entry: entry.position, default=None)
