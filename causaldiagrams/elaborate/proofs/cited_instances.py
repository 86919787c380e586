"""`by T.t(f = TERM)`: an instance of a theory's theorem, made on the spot, with its types inferred."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from causaldiagrams import kernel
from causaldiagrams.base.errors import InputError, did_you_mean
from causaldiagrams.base.names import quote
from causaldiagrams.diagram import Diagram, Generator, Type, generators_within, labels_within
from causaldiagrams.elaborate.declared import Deferred, Equation
from causaldiagrams.elaborate.proofs.premises import Premises
from causaldiagrams.elaborate.scope import Scope, TheoryBlock
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.elaborate.terms.partial_diagram import WireType, resolved, unify
from causaldiagrams.elaborate.terms.term_reader import TermReader
from causaldiagrams.elaborate.theories.interpretation import Interpretation
from causaldiagrams.prover import steps
from causaldiagrams.prover.conditionals import instantiate
from causaldiagrams.prover.rewrite_rules import Citation
from causaldiagrams.syntax import tree as s

_Constraint = tuple[Type, list[WireType]]  # one side of a generator's type, and that of its term


class CitedInstance:
    """What is not listed stands for its namesake here, as in `use`. Only what the proof needs is required."""

    def __init__(self, cited: s.Cited, scope: Scope, premises: Premises) -> None:
        self._premises, self._name = premises, cited.name
        theory, self._block, self._general = _find(cited.name, scope)
        sides = self._general.lhs, self._general.rhs
        stated = generators_within([box for side in sides for box in side.boxes])
        bindings, unbound = _bindings(cited, self._block, scope, premises)
        wires = {wire for side in sides for wire in side.wire_types}
        unbound -= {*stated, *wires, *(wire for label in stated for wire in label.dom + label.cod)}
        try:
            interpretation = Interpretation(s.Use(theory, None, bindings), scope, unbound, premises.dag)
        except InputError as error:  # here what is listed takes no keyword
            error.hint = error.hint and re.sub("^list it: `(let|type) ", "list it: `", error.hint)
            raise
        self._substitution, self._kinds = interpretation.substitution, list(interpretation.kinds())
        self.fault = ""  # why there is no instance, once that is known
        needs = (equation.theorem for equation in self._needs())
        self.equation = Equation(
            cited.name.text,
            *interpretation.sides(self._general),
            Deferred(self._prove, cited.name.place, needs),
        )

    def _needs(self) -> Iterator[Equation]:
        yield self._general  # which is proved before the rest is asked for
        for _, lhs, rhs in self._hypotheses:
            yield from self._candidates(lhs, rhs)

    @cached_property
    def _hypotheses(self) -> list[tuple[str, Diagram, Diagram]]:
        """The theory's axioms and kinds that the proof rests on, of this instance."""
        try:
            theorem, apply = self._general.theorem.get(), self._substitution.apply
            own = [axiom for axiom in theorem.axioms if axiom.name in self._block.axioms] if theorem else []
            found = [(f"the axiom `{axiom.name}`", apply(axiom.lhs), apply(axiom.rhs)) for axiom in own]
        except (InputError, kernel.Rejected):  # which `_prove` meets again, and reports
            return []
        used = theorem.generators if theorem else frozenset()
        return found + [(what, lhs, rhs) for label, what, lhs, rhs in self._kinds if label in used]

    def _candidates(self, lhs: Diagram, rhs: Diagram) -> list[Equation]:
        """The earlier equations of which one use might join the two: one side has only boxes of theirs."""
        if lhs == rhs:
            return []
        boxes = set(labels_within([*lhs.boxes, *rhs.boxes]))
        return [
            equation
            for equation in reversed(self._premises.equations_with(boxes))
            if boxes.issuperset(equation.lhs.normal.boxes) or boxes.issuperset(equation.rhs.normal.boxes)
        ]

    def _proof(self, lhs: Diagram, rhs: Diagram) -> kernel.Theorem | None:
        if lhs == rhs:
            return steps.by_laws(lhs, rhs).theorem
        for lemma in filter(None, (equation.theorem.get() for equation in self._candidates(lhs, rhs))):
            if proof := steps.by_rules(lhs, rhs, [Citation(lemma, None)], self._premises.generators).theorem:
                return proof
        return None

    def _prove(self) -> kernel.Theorem | None:
        name, premises, theorem = self._name.text, self._premises, self._general.theorem.get()
        if not theorem:
            return None
        for generator, label in self._block.generators.items():
            if label in theorem.generators and label not in self._substitution.generators:
                self.fault = f"the proof of `{name}` uses `{generator}`; list it: `{quote(generator)} = ...`"
                return None
        proofs = []
        for what, lhs, rhs in self._hypotheses:
            if not (proof := self._proof(lhs, rhs)):
                shown = " = ".join(" ".join(premises.show(side.normal).split()) for side in (lhs, rhs))
                self.fault = f"`{name}` needs {what}, which no one use of an earlier equation gives: {shown}"
                return None
            proofs.append(proof)
        try:
            instance = instantiate(
                name, theorem, self._substitution, proofs, premises.supports, premises.postulates
            )
            return premises.signature.accept(name, [instance], (self.equation.lhs, self.equation.rhs))
        except kernel.Rejected as rejection:
            self.fault = f"`{name}` has no such instance: {rejection}"
            return None


def is_instance(cited: s.Cited, scope: Scope) -> bool:
    """`T.t` lists nothing, and is an instance unless an equation has that name, as after a `use`."""
    name, sorts = cited.name.text, scope.objects.declarations
    if cited.instance:
        return True
    if cited.argument or name in scope.equations.meanings or name in scope.equations.broken:
        return False
    return any(head in sorts and sorts[head].sort is Sort.THEORY for head in theory_names(name))


def theory_names(name: str) -> list[str]:
    """Each way to read `name` as `THEORY.theorem`, since both parts may have dots."""
    return [name[:at] for at, letter in enumerate(name) if letter == "."]


def _find(name: s.Name, scope: Scope) -> tuple[s.Name, TheoryBlock, Equation]:
    heads = theory_names(name.text)
    if not heads:
        raise InputError(
            "only a theory's theorem has instances", name.place, "write `THEORY.THEOREM(f = TERM)`"
        )
    theories = set(scope.objects.declarations.tagged(Sort.THEORY))
    head = next((head for head in heads if head in theories), heads[0])
    theory, wanted = s.Name(head, name.place._replace(length=len(head))), name.text[len(head) + 1 :]
    block = scope.theory(theory)
    for equation in block.equations:
        if equation.name == wanted:
            return theory, block, equation
    raise block.scope.equations.unknown(s.Name(wanted, name.place), f"theorem of `{head}`:")


def _bindings(
    cited: s.Cited, block: TheoryBlock, scope: Scope, premises: Premises
) -> tuple[list[s.TypeAbbreviation | s.BoundGenerator], set[object]]:
    """The lines of the `use` that the citation stands for, and what of the theory has no counterpart here."""
    reader, place = TermReader(scope, premises.dag), cited.name.place
    inference = _Inference(block.types)
    terms: list[s.BoundGenerator] = []
    for binding in cited.instance:
        name = binding.name
        if label := block.generators.get(name.text):
            partial = reader.partial(binding.term)
            inference.add([(label.dom, partial.dom()), (label.cod, partial.cod())])
            terms.append(binding)
        elif name.text in block.types:
            inference.add([((name.text,), list(scope.wires(_as_type(binding.term))))])
        else:
            hint = did_you_mean(name.text, [*block.generators, *block.types])
            raise InputError(f"`{cited.name.text}` has no generator or type `{name.text}`", name.place, hint)
    listed = {binding.name.text for binding in terms}
    unbound: set[object] = {dag for dag in block.dags if dag.name not in scope.objects.meanings}
    for text, label in block.generators.items():
        if text not in listed:
            namesake = scope.term(text)
            if not isinstance(namesake, Generator | Diagram) or not inference.add_if_it_fits(label, namesake):
                unbound.add(label)
    types = []
    for text in block.types:
        if (wires := inference.wires(text)) is not None:
            types.append(s.TypeAbbreviation(s.Name(text, place), [s.Name(wire, place) for wire in wires]))
        elif text not in scope.types.meanings:
            unbound.add(text)
    return [*types, *terms], unbound


def _as_type(term: s.Term) -> s.Names:
    parts = term.parts if isinstance(term, s.Tensor) else [term]
    names = [part for part in parts if isinstance(part, s.Name)]
    if len(names) < len(parts):
        raise InputError("expected a type, such as `X * Y`", term.place)
    return names


class _Inference:
    """Finds the wires that each of a theory's types stands for, which may be several or none.

    This only proposes: each term is then read against the type that it must have.
    """

    def __init__(self, types: Sequence[str]) -> None:
        self._own = set(types)
        self._found: dict[str, list[WireType]] = {}
        self._waiting: list[_Constraint] = []

    def add(self, constraints: Sequence[_Constraint], guess: bool = False) -> None:
        self._waiting += constraints
        while solved := next((each for each in self._waiting if self._solve(*each, guess)), None):
            self._waiting.remove(solved)

    def add_if_it_fits(self, label: Generator, term: Generator | Diagram) -> bool:
        before = dict(self._found), list(self._waiting)
        self.add([(label.dom, list(term.dom)), (label.cod, list(term.cod))])
        for pattern, wires in (label.dom, term.dom), (label.cod, term.cod):
            is_known = all(name in self._found or name not in self._own for name in pattern)
            if (
                is_known
                and tuple(resolved(t) for name in pattern for t in self._found.get(name, [name])) != wires
            ):
                self._found, self._waiting = before
                return False
        return True

    def wires(self, name: str) -> list[str] | None:
        self.add([], guess=True)
        wires = [resolved(wire) for wire in self._found.get(name, ())]
        known = [wire for wire in wires if isinstance(wire, str)]
        return known if name in self._found and len(known) == len(wires) else None

    def _solve(self, pattern: Type, wires: list[WireType], guess: bool) -> bool:
        """Share the wires out among the pattern's types, if there is one way to, and say whether it did.

        With `guess`, several unknown types may take one wire each.
        """
        unknown = Counter(name for name in pattern if name in self._own and name not in self._found)
        spare = len(wires) - sum(
            len(self._found.get(name, [name])) for name in pattern if name not in unknown
        )
        if len(unknown) > 1 and spare and not (guess and spare == unknown.total()):
            return False
        width, start = max(spare, 0) // max(unknown.total(), 1), 0
        for name in pattern:
            here = self._found.setdefault(name, wires[start : start + width]) if name in self._own else [name]
            for first, second in zip(here, wires[start:], strict=False):
                unify(first, second)
            start += len(here)
        return True
