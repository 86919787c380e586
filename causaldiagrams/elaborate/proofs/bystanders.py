"""The axioms that no chain of shared generators joins to a goal.

Models that share no generator, and agree on the sizes of the types, make one model together. So a
countermodel need only leave the bystanders a model, and what is learnt of them for one claim serves the next.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from weakref import WeakKeyDictionary

from causaldiagrams.base.ledger import Ledger
from causaldiagrams.diagram import Label, labels_within
from causaldiagrams.elaborate.declared import Equation
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.prover.countermodels.evaluator import Sides, Sizes
from causaldiagrams.prover.countermodels.finder import has_model

_KNOWN: WeakKeyDictionary[Scope, Bystanders] = WeakKeyDictionary()


def joined_to(labels: Iterable[Label | None], axioms: Ledger[Equation]) -> list[Equation]:
    """The axioms that shared boxes join to these. None stands for the axioms that have no box."""
    queue = list(dict.fromkeys(labels))
    seen, names = set(queue), set[str]()
    for label in queue:
        for name in set(axioms.tagged(label)) - names:
            names.add(name)
            queue += set(_labels(axioms[name])) - seen
            seen.update(_labels(axioms[name]))
    return axioms.in_order(names)


def bystanders_in(scope: Scope) -> Bystanders:
    return _KNOWN.setdefault(scope, Bystanders())


class Bystanders:
    """What is known of the axioms of one scope, which only grow from claim to claim."""

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._counted, self._uses = 0, Counter[str]()  # of each type, by that many axioms
        # For some sizes, how many axioms have been tried, and those of them for which no model was found.
        self._tried: dict[frozenset[tuple[str, int]], tuple[int, set[str]]] = {}

    def have_model(self, axioms: Ledger[Equation], joined: Sequence[Equation], sizes: Sizes) -> bool:
        """Whether the axioms not `joined` have a model of these sizes. Other types have one outcome."""
        if not all(sizes.values()):  # an empty type can force others to be
            return False
        if len(axioms) < self._counted:
            self._forget()
        self._uses.update(wire for name in _since(self._counted, axioms) for wire in _types([axioms[name]]))
        self._counted = len(axioms)
        own = Counter(wire for axiom in joined for wire in _types([axiom]))
        shared = {wire: size for wire, size in sizes.items() if size > 1 and self._uses[wire] > own[wire]}
        return not shared or self._unsolved(axioms, shared) <= {axiom.name for axiom in joined}

    def _unsolved(self, axioms: Ledger[Equation], sizes: dict[str, int]) -> set[str]:
        count, unsolved = self._tried.get(frozenset(sizes.items()), (0, set()))
        done = set[str]()
        for name in _since(count, axioms):
            if name not in done and (labels := _labels(axioms[name])):
                part = joined_to(labels, axioms)
                names = {axiom.name for axiom in part}
                done |= names
                if _is_solved(part, sizes):
                    unsolved -= names
                else:
                    unsolved |= names
        self._tried[frozenset(sizes.items())] = len(axioms), unsolved
        return unsolved


def _is_solved(part: Sequence[Equation], sizes: Sizes) -> bool:
    types = _types(part)
    if types.isdisjoint(sizes):  # anything holds where each table is a single 1
        return True
    equations = [Sides(axiom.lhs, axiom.rhs) for axiom in part]
    is_plain = all(axiom.support is None for axiom in part) and all(each.is_plain for each in equations)
    return is_plain and has_model(equations, {wire: sizes.get(wire, 1) for wire in sorted(types)})


def _since(count: int, axioms: Ledger[Equation]) -> Iterable[str]:
    return islice(reversed(axioms), len(axioms) - count)


def _labels(axiom: Equation) -> list[Label]:
    return labels_within([*axiom.lhs.boxes, *axiom.rhs.boxes])


def _types(axioms: Iterable[Equation]) -> set[str]:
    boundaries = ([axiom.lhs.dom, *(box.dom + box.cod for box in _labels(axiom))] for axiom in axioms)
    return {wire for each in boundaries for wires in each for wire in wires}
