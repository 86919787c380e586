"""The kernel: the only code that makes a `Theorem`. Matchers and searches merely propose certificates.

    assume(name, lhs, rhs)                            an axiom
    certify(left, right, isomorphism)                 two diagrams that checked edits make the same
    chain(name, steps)                                a = b and b = c give a = c
    instantiate(name, theorem, substitution, proofs)  a theorem holds wherever its axioms do

It trusts neither the matcher nor the normal form. Only `instantiate` builds diagrams, for which it trusts
`Builder`, `>>` and `@`.
Boxes and wires are keys of dictionaries, so a number that names none is refused, negative or not.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, NoReturn, TypeAlias, TypeVar, final
from weakref import WeakKeyDictionary

from causaldiagrams.base import limits
from causaldiagrams.diagram import Builder, Diagram, Generator, Kind, Type

BOUNDARY = -1  # as a box: it produces the diagram's inputs and uses its outputs
Use: TypeAlias = tuple[int, int]  # a box, and one of its input ports
Equation: TypeAlias = tuple[Diagram, Diagram]
T = TypeVar("T")


class Rejected(Exception):
    """The certificate does not prove its equation."""


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise Rejected(fault)


class _Shape(NamedTuple):
    """A diagram's boxes and wires, copied so that nobody can change them."""

    dom: Type
    boxes: tuple[Generator, ...]
    box_inputs: tuple[tuple[int, ...], ...]
    outputs: tuple[int, ...]

    @staticmethod
    def of(d: Diagram) -> _Shape:
        return _Shape(tuple(d.dom), tuple(d.boxes), tuple(map(tuple, d.box_inputs)), tuple(d.outputs))


class _Union(Generic[T]):
    """Items and other unions, shared and not copied, so that a chain of lemmas takes linear space."""

    __slots__ = ("_listed", "_parts")

    def __init__(self, parts: Iterable[T | _Union[T]]) -> None:
        self._parts = tuple(parts)
        self._listed: tuple[T, ...] | None = None

    def items(self) -> tuple[T, ...]:
        if self._listed is None:
            self._listed = self.outside(())
        return self._listed

    def outside(self, skipped: Collection[_Union[T]]) -> tuple[T, ...]:
        """The items in order of first use, without looking into the `skipped` unions."""
        found, seen, stack = dict[T, None](), set(skipped), list[T | _Union[T]]([self])
        while stack:
            part = stack.pop()
            if not isinstance(part, _Union):
                found[part] = None
            elif part not in seen:
                seen.add(part)
                if skipped or part._listed is None:
                    stack += reversed(part._parts)
                else:
                    found.update(dict.fromkeys(part._listed))
        return tuple(found)


class _Facts(NamedTuple):
    name: str
    sides: Equation
    shapes: tuple[_Shape, ...]
    axioms: _Union[Theorem] | None  # None for an axiom
    generators: _Union[Generator]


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
        return _facts(self).name

    @property
    def lhs(self) -> Diagram:
        return _facts(self).sides[0]

    @property
    def rhs(self) -> Diagram:
        return _facts(self).sides[1]

    @property
    def axioms(self) -> tuple[Theorem, ...]:
        """The axioms that this rests on, in order of first use."""
        axioms = _facts(self).axioms
        return (self,) if axioms is None else axioms.items()

    @property
    def generators(self) -> frozenset[Generator]:
        """All that the proof uses. It holds only where these exist: one may be a type's only source."""
        return frozenset(_facts(self).generators.items())

    def beyond(self, lemmas: Collection[Theorem]) -> tuple[set[Theorem], set[Generator]]:
        """The axioms and generators that the proof uses other than by way of these lemmas."""
        facts, given = _facts(self), [_facts(lemma) for lemma in lemmas]
        axioms = facts.axioms.outside([x.axioms for x in given if x.axioms]) if facts.axioms else (self,)
        return set(axioms).difference(lemmas), set(facts.generators.outside([x.generators for x in given]))

    def __repr__(self) -> str:
        return f"<Theorem {self.name} : {self.lhs} = {self.rhs}>"


_PROVED: WeakKeyDictionary[Theorem, _Facts] = WeakKeyDictionary()


def _facts(theorem: Theorem) -> _Facts:
    facts = _PROVED.get(theorem) if type(theorem) is Theorem else None
    if facts is None:
        raise Rejected("a lemma is not proved")
    return facts


def _theorem(
    name: str,
    sides: Equation,
    shapes: tuple[_Shape, ...],
    lemmas: Iterable[Theorem] | None,
    labels: Iterable[Generator] = (),
) -> Theorem:
    cited = {lemma: _facts(lemma) for lemma in lemmas or ()}
    axioms = _Union[Theorem]([facts.axioms or lemma for lemma, facts in cited.items()])
    generators = _Union[Generator]([*set(labels), *[facts.generators for facts in cited.values()]])
    theorem = object.__new__(Theorem)
    _PROVED[theorem] = _Facts(name, sides, shapes, None if lemmas is None else axioms, generators)
    return theorem


class Add(NamedTuple):
    """Add a box that is not free, and leave its outputs unused."""

    label: Generator
    inputs: Sequence[int]


class Delete(NamedTuple):
    """Delete an unused box that is not free."""

    box: int


class Share(NamedTuple):
    """Hand uses of a deterministic box to its twin. After `Add` this splits; before `Delete` it merges."""

    box: int
    twin: int
    uses: Sequence[Use]


class Rewrite(NamedTuple):
    """Replace one side of a theorem by the other."""

    theorem: Theorem
    forwards: bool
    boxes: Sequence[int]  # for each box of the side that goes
    inputs: Sequence[int]  # a wire for every input, used or not, since a type may be empty
    uses: Sequence[Sequence[Use]]  # for each output, those that take it


Edit: TypeAlias = Add | Delete | Share | Rewrite


class Graph:
    """A diagram under edit. It starts with the diagram's numbering, and never gives a number out twice."""

    def __init__(self, diagram: Diagram | _Shape) -> None:
        self.dom = diagram.dom
        self.labels: dict[int, Generator] = {}
        self.inputs: dict[int, list[int]] = {}
        self.outputs = {BOUNDARY: range(len(self.dom))}
        self.types = dict(enumerate(self.dom))
        self.producer = dict.fromkeys(self.types, BOUNDARY)
        self.uses: dict[int, set[Use]] = {wire: set() for wire in self.types}
        self.level = {BOUNDARY: -1}  # never falls along a path, which keeps the search for one short
        self.next_box, self.next_wire = 0, len(self.dom)
        for label, inputs in zip(diagram.boxes, diagram.box_inputs, strict=True):
            self._add(label, inputs)
        self.inputs[BOUNDARY] = list(diagram.outputs)
        for port, wire in enumerate(diagram.outputs):
            self.uses[wire].add((BOUNDARY, port))
        self.cod = [self.types[wire] for wire in diagram.outputs]

    def apply(self, edit: Edit) -> None:
        """Make one edit, which keeps the graph acyclic, well typed and equal to what it was."""
        if isinstance(edit, Rewrite):
            self._rewrite(*edit)
        elif isinstance(edit, Share):
            self._share(*edit)
        elif isinstance(edit, Add):
            _require(edit.label.kind >= Kind.STOCHASTIC, "a free box is added")
            self._add(*edit)
        else:
            _require(self.labels[edit.box].kind >= Kind.STOCHASTIC, "a free box is deleted")
            self._remove(edit.box)

    def above(self, wires: Iterable[int], floor: int = 0) -> set[int]:
        """The boxes with a path to any of `wires`, and a level of at least `floor`."""
        found, stack = set(), list(wires)
        while stack:
            box = self.producer[stack.pop()]
            if self.level[box] >= floor and box not in found:
                found.add(box)
                stack += self.inputs[box]
        return found

    def _add(self, label: Generator, inputs: Sequence[int]) -> range:
        box, first, types, uses = self.next_box, self.next_wire, self.types, self.uses
        _require(tuple([types[wire] for wire in inputs]) == label.dom, "a box is given the wrong types")
        for port, wire in enumerate(inputs):
            uses[wire].add((box, port))
        for wire, wire_type in enumerate(label.cod, first):
            types[wire], self.producer[wire], uses[wire] = wire_type, box, set()
        self.next_box, self.next_wire = box + 1, first + len(label.cod)
        self.labels[box], self.inputs[box], self.level[box] = label, list(inputs), box
        self.outputs[box] = outputs = range(first, self.next_wire)
        return outputs

    def _remove(self, box: int) -> None:
        for wire in self.outputs.pop(box):
            _require(not self.uses.pop(wire), "a wire of a removed box is still used")
            del self.types[wire], self.producer[wire]
        for port, wire in enumerate(self.inputs.pop(box)):
            self.uses[wire].remove((box, port))
        del self.labels[box]

    def _move(self, use: Use, wire: int) -> None:
        box, port = use
        self.uses[self.inputs[box][port]].remove(use)
        self.uses[wire].add(use)
        self.inputs[box][port] = wire
        if box != BOUNDARY:
            self.level.update(dict.fromkeys(self.above([wire], self.level[box] + 1), self.level[box]))

    def _share(self, box: int, twin: int, uses: Sequence[Use]) -> None:
        _require(self.labels[box].kind == Kind.DETERMINISTIC, "a shared box is not deterministic")
        _require(self.labels[box] == self.labels[twin], "twins have different labels")
        _require(self.inputs[box] == self.inputs[twin], "twins have different inputs")
        counterpart = dict(zip(self.outputs[box], self.outputs[twin], strict=True))
        for user, port in uses:
            self._move((user, port), counterpart[self.inputs[user][port]])

    def _rewrite(
        self,
        theorem: Theorem,
        forwards: bool,
        boxes: Sequence[int],
        inputs: Sequence[int],
        uses: Sequence[Sequence[Use]],
    ) -> None:
        old, new = _facts(theorem).shapes[:: 1 if forwards else -1]
        self._check_match(old, boxes, inputs, uses)
        wires = list(inputs)
        for label, ports in zip(new.boxes, new.box_inputs, strict=True):
            wires += self._add(label, [wires[wire] for wire in ports])
        for output, takers in zip(new.outputs, uses, strict=True):
            for use in takers:
                self._move(use, wires[output])
        for box in reversed(boxes):  # this refuses an inner wire that leaks, and a box that serves twice
            self._remove(box)

    def _check_match(
        self, side: _Shape, boxes: Sequence[int], inputs: Sequence[int], uses: Sequence[Sequence[Use]]
    ) -> None:
        _require(tuple([self.types[wire] for wire in inputs]) == side.dom, "an input has no wire of its type")
        _require(set(boxes).isdisjoint([self.producer[wire] for wire in inputs]), "a rule feeds itself")
        wires = list(inputs)
        fed_by = [1 << index for index in range(len(inputs))]  # for each wire, a bit set of inputs
        for box, label, ports in zip(boxes, side.boxes, side.box_inputs, strict=True):
            _require(self.labels[box] == label, "a matched box has the wrong label")
            _require(self.inputs[box] == [wires[wire] for wire in ports], "a matched box has the wrong wires")
            feeders = 0
            for wire in ports:
                feeders |= fed_by[wire]
            wires += self.outputs[box]
            fed_by += [feeders] * len(label.cod)
        # No path may lead from an output back to an input. The graph has no cycle, so none does
        # from an output to an input that feeds it.
        safe = everything = (1 << len(inputs)) - 1
        users: set[int] = set()
        for output, takers in zip(side.outputs, uses, strict=True):
            _require(self.uses[wires[output]].issuperset(takers), "a use is not of the output that it takes")
            if takers and fed_by[output] != everything:
                safe &= fed_by[output]
                users.update([user for user, _ in takers if user != BOUNDARY])
        if users:
            unsafe = [wire for index, wire in enumerate(inputs) if not safe >> index & 1]
            floor = min([self.level[user] for user in users])
            _require(users.isdisjoint(self.above(unsafe, floor)), "the match is not convex")


def assume(name: str, lhs: Diagram, rhs: Diagram) -> Theorem:
    """An axiom: a theorem that rests on itself."""
    left, right = shapes = _Shape.of(lhs), _Shape.of(rhs)
    same_type = left.dom == right.dom and _replay(left, ()).cod == _replay(right, ()).cod
    _require(same_type, "the sides of an axiom have different types")
    return _theorem(name, (lhs, rhs), shapes, None, left.boxes + right.boxes)


def certify(
    left: tuple[Diagram, Iterable[Edit]],
    right: tuple[Diagram, Iterable[Edit]],
    isomorphism: Mapping[int, int],
) -> Theorem:
    """Two diagrams are equal if, after each has had its edits, `isomorphism` takes one to the other."""
    (lhs, left_edits), (rhs, right_edits) = (left[0], list(left[1])), (right[0], list(right[1]))
    shapes = _Shape.of(lhs), _Shape.of(rhs)
    _check_isomorphism(_replay(shapes[0], left_edits), _replay(shapes[1], right_edits), dict(isomorphism))
    edits = left_edits + right_edits
    lemmas = dict.fromkeys([edit.theorem for edit in edits if isinstance(edit, Rewrite)])
    added = [edit.label for edit in edits if isinstance(edit, Add)]
    return _theorem("", (lhs, rhs), shapes, lemmas, [*shapes[0].boxes, *shapes[1].boxes, *added])


def _replay(shape: _Shape, edits: Iterable[Edit]) -> Graph:
    try:
        graph = Graph(shape)
        for edit in edits:
            graph.apply(edit)
    except (LookupError, ValueError) as error:
        raise Rejected("a box, wire or port does not exist, or a list has the wrong length") from error
    return graph


def _check_isomorphism(left: Graph, right: Graph, image: dict[int, int]) -> None:
    _require(left.dom == right.dom, "the sides have different inputs")
    _require(image.keys() == left.labels.keys(), "the isomorphism leaves out a box")
    _require(sorted(image.values()) == sorted(right.labels), "the isomorphism is not a bijection")
    _require([right.labels[image[box]] for box in left.labels] == [*left.labels.values()], "labels differ")
    image[BOUNDARY] = BOUNDARY
    shift = {box: right.outputs[other].start - left.outputs[box].start for box, other in image.items()}
    for box, other in image.items():
        inputs = [wire + shift[left.producer[wire]] for wire in left.inputs[box]]
        _require(inputs == right.inputs[other], "wires differ")


def chain(name: str, steps: Sequence[Theorem], sides: Equation | None = None) -> Theorem:
    """Join steps that meet box for box. `sides` may give the two ends again, as they were written."""
    facts = [_facts(step) for step in steps]
    lhs, rhs = sides or (facts[0].sides[0], facts[-1].sides[1])
    shapes = _Shape.of(lhs), _Shape.of(rhs)
    starts, ends = [step.shapes[0] for step in facts], [step.shapes[1] for step in facts]
    _require([shapes[0], *ends] == [*starts, shapes[1]], "the steps do not meet")
    return _theorem(name, (lhs, rhs), shapes, steps)


class Substitution(NamedTuple):
    """Several wires, or none, for a type, and a diagram for a generator. What is not listed stays."""

    types: Mapping[str, Type]
    generators: Mapping[Generator, Diagram]

    def wires(self, wires: Type) -> Type:
        if not self.types:
            return tuple(wires)
        return tuple([new for old in wires for new in self.types.get(old, (old,))])

    def term(self, label: Generator) -> Diagram:
        term = self.generators[label] if label in self.generators else Diagram.of(label)
        typed = (term.dom, term.cod) == (self.wires(label.dom), self.wires(label.cod))
        _require(typed, f"`{label.name}` needs a term of its new type")
        return term

    def apply(self, diagram: Diagram | _Shape) -> Diagram:
        terms = {label: self.term(label) for label in dict.fromkeys(diagram.boxes)}
        size = sum(terms[label].size[0] for label in diagram.boxes)
        limits.require(size, limits.BOXES, "boxes in one diagram")
        builder = Builder(self.wires(diagram.dom))
        bundles = self._bundles(diagram.dom, builder.inputs)
        for label, ports in zip(diagram.boxes, diagram.box_inputs, strict=True):
            outputs = builder.paste(terms[label], [wire for port in ports for wire in bundles[port]])
            bundles += self._bundles(label.cod, outputs)
        return builder.finish([wire for output in diagram.outputs for wire in bundles[output]])

    def _bundles(self, old_types: Type, wires: Iterable[int]) -> list[list[int]]:
        rest = iter(wires)
        return [[next(rest) for _ in self.types.get(old, (old,))] for old in old_types]


def kind_laws(kind: Kind, term: Diagram) -> list[Equation]:
    """What must be proved of `term` before it may stand for a generator of this kind."""
    if kind is Kind.FREE:
        return []
    discarded = term >> Diagram.discard(term.cod), Diagram.discard(term.dom)
    copied = term >> Diagram.copy(term.cod), Diagram.copy(term.dom) >> term @ term
    return [discarded, copied][:kind]


def instantiate(
    name: str, theorem: Theorem, substitution: Substitution, proofs: Iterable[Theorem]
) -> Theorem:
    """The theorem after a substitution.

    Among `proofs` must be each axiom that it rests on and that changes, as `substitution.apply` gives it,
    and the `kind_laws` of each term that stands for a generator of its proof.
    """
    facts = _facts(theorem)
    needed = [
        (substitution.apply(a), substitution.apply(b)) for a, b in (_facts(x).shapes for x in theorem.axioms)
    ]
    for label in sorted(theorem.generators):
        term = substitution.term(label)
        needed += kind_laws(label.kind, term) if label in substitution.generators else []
    known = {_facts(proof).shapes: proof for proof in (*theorem.axioms, *proofs)}
    wanted = [(_Shape.of(lhs), _Shape.of(rhs)) for lhs, rhs in needed]
    _require(all(shapes in known for shapes in wanted), "an axiom or a kind is not proved of the instance")
    lhs, rhs = map(substitution.apply, facts.shapes)
    labels = [new for label in theorem.generators for new in substitution.term(label).boxes]
    return _theorem(name, (lhs, rhs), (_Shape.of(lhs), _Shape.of(rhs)), [known[s] for s in wanted], labels)
