"""Diagrams as terms, and back.

Deterministic boxes are function symbols. So are the boxes of equations that neither copy nor discard, such
as a monoid's. Any other box of the goal is cut out: its outputs become constants, and its inputs further
terms that the two sides must agree on.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import TypeAlias

from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Builder, Diagram, Kind, Label
from causaldiagrams.prover.auto.first_order import Symbol, Term, subterms, variable
from causaldiagrams.prover.auto.gluing import is_linear

_Cut: TypeAlias = tuple[Label, int]  # a box that is cut out: its label, and how many like it come before


class Untranslatable(Exception):
    """This goal, or this proof of it, has no counterpart on the other side of the translation."""


def algebraic(equations: Sequence[tuple[Diagram, Diagram]]) -> dict[int, tuple[Diagram, Diagram]]:
    """The equations that can be read as equations between terms, by their indices.

    Trees of any boxes can, unless a deterministic equation might copy or discard one of those boxes.
    """
    numbered = dict(enumerate(equations))
    deterministic = {
        index: (lhs, rhs)
        for index, (lhs, rhs) in numbered.items()
        if all(label.kind is Kind.DETERMINISTIC for label in (*lhs.boxes, *rhs.boxes))
    }
    trees = {index: sides for index, sides in numbered.items() if all(map(_is_tree, sides))}
    return trees if deterministic.keys() <= trees.keys() else deterministic


def _is_tree(diagram: Diagram) -> bool:
    return (
        is_linear(diagram) and len(diagram.cod) == 1 and all(len(label.cod) == 1 for label in diagram.boxes)
    )


class Translation:
    """The goal as two terms, each a tuple of outputs and of the inputs of the boxes cut out."""

    def __init__(
        self, source: Diagram, target: Diagram, equations: Iterable[tuple[Diagram, Diagram]], budget: Budget
    ) -> None:
        self.dom, self.cod, self.budget = source.dom, source.cod, budget
        self.symbols: list[Symbol] = []
        self._operations = {label for sides in equations for side in sides for label in side.boxes}
        self._ports: dict[Label, list[Symbol]] = {}
        self._inputs = [self._symbol((), wire)() for wire in source.dom]
        self._cut_outputs: dict[_Cut, list[Term]] = {}
        (left, left_cuts), (right, right_cuts) = (
            self._read(source, self._inputs),
            self._read(target, self._inputs),
        )
        if any(label.kind is Kind.FREE for label, _ in left_cuts.keys() ^ right_cuts.keys()):
            raise Untranslatable
        # A stochastic box that one side lacks is there all the same, discarded.
        for terms, cuts in (left, right_cuts | left_cuts), (right, left_cuts | right_cuts):
            terms += [term for cut in self._cut_outputs for term in cuts[cut]]
        together = self._symbol(
            source.cod + tuple(wire for label, _ in self._cut_outputs for wire in label.dom), ""
        )
        self.goal = together(*left), together(*right)
        self.is_whole = not self._cut_outputs

    def _symbol(
        self, dom: tuple[str, ...], cod: str, generator: Label | None = None, port: int = 0
    ) -> Symbol:
        self.symbols.append(Symbol(dom, cod, generator, port))
        return self.symbols[-1]

    def _read(self, diagram: Diagram, inputs: Iterable[Term]) -> tuple[list[Term], dict[_Cut, list[Term]]]:
        self.budget.spend(diagram.size[1])
        cuts: dict[_Cut, list[Term]] = {}
        seen, first_outputs = Counter[Label](), iter(diagram.first_output)
        uses = Counter(chain(diagram.outputs, *diagram.box_inputs))

        def terms(label: Label, arguments: list[Term]) -> list[Term]:
            is_used_once = uses[next(first_outputs)] == 1
            if label.kind is Kind.DETERMINISTIC or (is_used_once and label in self._operations):
                if label not in self._ports:
                    self._ports[label] = [
                        self._symbol(label.dom, t, label, p) for p, t in enumerate(label.cod)
                    ]
                return [symbol(*arguments) for symbol in self._ports[label]]
            cut = label, seen[label]
            seen[label] += 1
            cuts[cut] = arguments
            if cut not in self._cut_outputs:
                self._cut_outputs[cut] = [self._symbol((), wire)() for wire in label.cod]
            return self._cut_outputs[cut]

        return diagram.fold(inputs, terms), cuts

    def equations(self, lhs: Diagram, rhs: Diagram) -> list[tuple[Term, Term, str]]:
        """An equation between algebraic diagrams, as two terms and their type for each output."""
        variables = [variable(index) for index in range(len(lhs.dom))]
        return list(zip(self._read(lhs, variables)[0], self._read(rhs, variables)[0], lhs.cod, strict=True))

    def name(self, term: Term) -> Term:
        """A new constant that stands for a term without variables."""
        symbol = self._symbol((), term.symbol.cod)
        symbol.meaning = term
        return symbol()

    def witnesses(self) -> dict[str, Term]:
        """A small term without variables for each type that has one. Any other type may be empty."""
        found: dict[str, Term] = {}
        # A free box cannot be brought in from nowhere, so it comes last.
        symbols = sorted(
            self.symbols, key=lambda s: s.generator is not None and s.generator.kind is Kind.FREE
        )
        while True:
            self.budget.spend(len(symbols))
            ready = [s for s in symbols if s.cod not in found and all(wire in found for wire in s.dom)]
            if not ready:
                return found
            for symbol in ready:
                found.setdefault(symbol.cod, symbol(*[found[wire] for wire in symbol.dom]))

    def diagram(self, together: Term) -> Diagram:
        """The diagram of a term that has the shape of the goal's sides, and no variables."""
        builder = Builder(self.dom)
        wires = dict(zip(self._inputs, builder.inputs, strict=True))

        cut_inputs = iter(together.arguments[len(self.cod) :])
        waiting = {cut: list(islice(cut_inputs, len(cut[0].dom))) for cut in self._cut_outputs}
        while waiting:
            count = len(waiting)
            for cut, arguments in list(waiting.items()):
                if all(wire in wires for argument in arguments for wire in given_wires(argument)):
                    outputs = builder.add(cut[0], [_built(term, builder, wires) for term in waiting.pop(cut)])
                    wires.update(zip(self._cut_outputs[cut], outputs, strict=True))
            if len(waiting) == count:  # a box would feed itself
                raise Untranslatable
        return builder.finish([_built(term, builder, wires) for term in together.arguments[: len(self.cod)]])


def term_diagram(term: Term, inputs: dict[Term, str]) -> Diagram:
    """The diagram of a term, given the variables and wires that are its inputs, with their types."""
    builder = Builder(inputs.values())
    return builder.finish([_built(term, builder, dict(zip(inputs, builder.inputs, strict=True)))])


def given_wires(term: Term) -> list[Term]:
    """The goal's inputs and the outputs of boxes cut out that a term mentions, even under a name."""
    wires = []
    for _, inner in subterms(term):
        if inner.symbol.meaning:
            wires += given_wires(inner.symbol.meaning)
        elif not inner.symbol.generator and not inner.variables:
            wires.append(inner)
    return wires


def _built(term: Term, builder: Builder, wires: dict[Term, int]) -> int:
    symbol = term.symbol
    if symbol.generator is None:
        return _built(symbol.meaning, builder, wires) if symbol.meaning else wires[term]
    inputs = [_built(inner, builder, wires) for inner in term.arguments]
    return builder.add(symbol.generator, inputs)[symbol.port]
