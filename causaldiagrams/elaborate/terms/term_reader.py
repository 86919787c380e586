"""From the syntax of terms to diagrams, with the types of bare structural maps inferred."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from itertools import islice

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, did_you_mean, placed
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.base.wording import counted
from causaldiagrams.causal import named_diagrams
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Composite, Diagram, Label, Structure, Type
from causaldiagrams.diagram.shorthand import Bracketed, Named, written_as
from causaldiagrams.elaborate.scope import Definition, Scope
from causaldiagrams.elaborate.terms import conditional_terms
from causaldiagrams.elaborate.terms import value_boxes as values
from causaldiagrams.elaborate.terms.as_written import as_named, name_body, side_under
from causaldiagrams.elaborate.terms.partial_diagram import (
    PartialDiagram,
    TypeVariable,
    WireSupply,
    WireType,
    fresh_copies,
    resolved,
    show_wires,
    unify,
)
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.keywords import CALLED_WORDS

_NO_VALUES = "has a value only in a model, so it cannot stand in an equation that is assumed or proved"
_ONLY_SCALARS = "fix each variable's outcome, as in `P(Y = yes)`"


class _Unfolding:
    """The uses of definitions that one statement has read, and those that it is inside now."""

    def __init__(self) -> None:
        self.count = 0
        self.open: list[s.Name] = []


class TermReader:
    """Reads one statement's terms. `dag` is named by `in`; `with_values` allows queries and numbers."""

    def __init__(self, scope: Scope, dag: Dag | None = None, with_values: bool = False) -> None:
        self.scope = scope
        self.dag = dag
        self.with_values = with_values
        self._arguments: Mapping[str, PartialDiagram] = {}  # of the definition whose body this reads
        self._arguments_as_written: Mapping[str, Named | None] = {}
        self._unfolding = _Unfolding()

    def partial(self, term: s.Term) -> PartialDiagram:
        """The term, with the types that it leaves open. A fault inside a definition is laid at its use."""
        try:
            return trampoline(self._read(term))
        except InputError as error:
            uses, self._unfolding.open = self._unfolding.open, []
            if not uses:
                raise
            message = f"in this use of `{uses[0].text}`: {error.message}"
            raise type(error)(message, uses[0].place, error.hint) from None

    def diagram(self, term: s.Term, wanted: tuple[Type, Type] | None = None) -> Diagram:
        partial = self.partial(term)
        if wanted and not (_unify_all(partial.dom(), wanted[0]) and _unify_all(partial.cod(), wanted[1])):
            expected = f"{show_wires(wanted[0])} -> {show_wires(wanted[1])}"
            raise InputError(
                f"expected a term of type `{expected}`, but this is `{partial.show_type()}`", term.place
            )
        return self._finish(partial)

    def let(self, statement: s.Let) -> Diagram:
        partial, name = self.partial(statement.term), Named(statement.name.text)
        name_body(partial, name, self.scope.styles)
        return written_as(self._finish(partial), name)

    def equal_sides(self, terms: Sequence[s.Term]) -> list[Diagram]:
        """Terms that must all have one type."""
        source = self.source_of(terms[0])
        first, *others = partials = [self._side(term, source) for term in terms]
        for term, partial in zip(terms[1:], others, strict=True):
            if not (_unify_all(first.dom(), partial.dom()) and _unify_all(first.cod(), partial.cod())):
                raise InputError(
                    f"the sides have different types: this is `{partial.show_type()}`, "
                    f"but the first is `{first.show_type()}`",
                    term.place,
                    _hint_for_factors(term),
                )
        sides = [self._finish(partial) for partial in partials]
        self.scope.wires_read += sum(side.size[1] for side in sides)  # unlike a `let`, these are expanded
        return sides if source is None else [side_under(source, side) for side in sides]

    def source_of(self, side: s.Term) -> Diagram | None:
        """What a side of an equation is `under`, if anything."""
        return self.diagram(side.source) if isinstance(side, s.Under) else None

    def _side(self, term: s.Term, source: Diagram | None) -> PartialDiagram:
        """Under a source, a side takes the source's inputs, then any others, and last the source's outputs.

        A term that takes only the outputs is given the source's inputs too, and ignores them.
        """
        if source is None or not isinstance(term, s.Under):
            return self.partial(term)
        partial = self.partial(term.term)
        shown, drawn = show_wires(partial.dom()), len(source.cod)
        if len(partial.inputs) == drawn:
            partial.inputs[:0] = range(len(partial.types), len(partial.types) + len(source.dom))
            partial.types += source.dom
        dom = partial.dom()
        others = dom[len(source.dom) : max(len(dom) - drawn, 0)]
        if not _unify_all(dom, [*source.dom, *others, *source.cod]):
            first = f", after `{show_wires(source.dom)}` if it takes more" if source.dom else ""
            message = f"this takes `{shown}`, but must take `{show_wires(source.cod)}` last{first}"
            raise InputError(message, term.place, "each term takes what the term after `under` gives")
        return partial

    def _read(self, term: s.Term) -> Recursive[PartialDiagram]:
        partial = PartialDiagram()
        yield self._parts([term], WireSupply(partial, partial.inputs), partial.outputs)
        return partial

    def _finish(self, partial: PartialDiagram) -> Diagram:
        dom, cod = (tuple([self._inferred(t) for t in side]) for side in (partial.dom(), partial.cod()))
        self.scope.wires_read += len(partial.types)
        make = values.ValueDiagram if partial.has_values else Composite
        return make(dom, cod, partial.calls, partial.inputs, partial.outputs, len(partial.types))

    def _inferred(self, wire_type: WireType) -> str:
        known = resolved(wire_type)
        if not isinstance(known, TypeVariable):
            return known
        types = list(islice(self.scope.wire_types(), 2))
        if len(types) != 1:
            example = types[0] if types else "X"
            hint = f"give it, as in `id({example})` or `swap({example}, {example})`"
            raise InputError("nothing here tells the type of this wire", known.place, hint)
        known.known = types[0]
        return types[0]

    def _parts(self, terms: Iterable[s.Term], supply: WireSupply, outputs: list[int]) -> Recursive[None]:
        """Set `terms` side by side: each takes its inputs from `supply`, and appends to `outputs`."""
        partial = supply.partial
        for term in terms:
            if isinstance(term, s.Structural):
                outputs += self._structural(term, supply)
            elif isinstance(term, s.Name):
                if term.text in self._arguments:
                    outputs += partial.paste(self._arguments[term.text], supply)
                else:
                    outputs += partial.add(self._named(term, partial), supply)
            elif isinstance(term, s.Application):
                outputs += partial.paste((yield self._application(term)), supply)
            elif isinstance(term, s.Operation) and term.operator == "^":
                outputs += partial.paste((yield self._power(term)), supply)
            elif isinstance(term, s.Tensor):
                yield self._parts(term.parts, supply, outputs)
            elif isinstance(term, s.Composition):
                yield self._composition(term, supply, outputs)
            elif isinstance(term, s.NamedWires) and term.given:
                outputs += partial.add((yield self._conditional(term)), supply)
            elif isinstance(term, s.NamedWires):
                yield self._named_wires(term, supply, outputs)
            elif isinstance(term, s.Permutation):
                wires = supply.take_any(len(term.sources), term.place)
                outputs += [wires[source] for source in term.sources]
            elif isinstance(term, s.Comb):
                dag = self.scope.dag(term.dag)
                comb = written_as(named_diagrams.comb(dag), Bracketed(dag.name, True))
                outputs += partial.add(comb, supply)
            elif isinstance(term, s.Bracket):
                outputs += partial.add(self._bracket(term), supply)
            elif isinstance(term, s.IndependenceSide):
                side = conditional_terms.independence_side(term, self.scope, self.dag)
                outputs += partial.add(side, supply)
            elif isinstance(term, s.QueryTerm) and not self.with_values:
                query = conditional_terms.formal_query(term.query, term.place, self.scope, self.dag)
                outputs += partial.add(query, supply)
            else:
                assert not isinstance(term, s.Under)  # `equal_sides` takes it off
                outputs += partial.add((yield self._value(term)), supply)
                partial.has_values = True

    def _composition(self, term: s.Composition, supply: WireSupply, outputs: list[int]) -> Recursive[None]:
        last = len(term.joints)
        for index, part in enumerate(term.parts):
            given = outputs if index == last else []
            yield self._parts(part.parts if isinstance(part, s.Tensor) else [part], supply, given)
            if index and not supply.fits():
                before = _describe(term.parts[index - 1], "the first part")
                after = _describe(part, "the next")
                raise InputError(
                    f"these do not compose: {before} gives `{supply.show_offered()}`, "
                    f"but {after} takes `{supply.show_wanted()}`",
                    term.joints[index - 1],
                    _hint_for_factors(term),
                )
            supply = WireSupply(supply.partial, given)

    def _within(self, scope: Scope, dag: Dag | None, arguments: Mapping[str, PartialDiagram]) -> TermReader:
        reader = copy(self)
        reader.scope, reader.dag, reader._arguments = scope, dag, arguments
        return reader

    def _application(self, term: s.Application) -> Recursive[PartialDiagram]:
        name, unfolding = term.name, self._unfolding
        definition = self._arguments.get(name.text) or self.scope.term(name.text)
        if definition is None:
            raise self.unknown(name, CALLED_WORDS)
        if not isinstance(definition, Definition):
            hint = "a box is applied to wires only inside `diagram (...) {...}`"
            raise InputError(f"`{name.text}` has no parameters", name.place, hint)
        if len(term.arguments) != len(definition.parameters):
            raise definition.misused(name, len(term.arguments))
        arguments = {}
        for parameter, argument in zip(definition.parameters, term.arguments, strict=True):
            arguments[parameter] = yield self._read(argument)
        unfolding.count += 1
        limits.require(unfolding.count, limits.UNFOLDINGS, "uses of definitions in one statement")
        unfolding.open.append(name)
        reader = self._within(definition.scope, None, arguments)
        written = [as_named(each, self._arguments_as_written) for each in term.arguments]
        reader._arguments_as_written = dict(zip(arguments, written, strict=True))
        body: PartialDiagram = yield reader._read(definition.body)
        name_body(body, as_named(term, self._arguments_as_written), self.scope.styles)
        unfolding.open.pop()
        self.scope.wires_read += len(body.types)
        return body

    def _power(self, term: s.Operation) -> Recursive[PartialDiagram]:
        """`k^3` is `k ; k ; k`. Where terms have values, the power of a scalar is arithmetic."""
        base, exponent = term.operands
        factor: PartialDiagram = yield self._read(base)
        power = PartialDiagram()
        supply = WireSupply(power, power.inputs)
        if self.with_values and not factor.inputs and not factor.outputs:
            power.add((yield self._arithmetic(term, [factor])), supply)
            power.has_values = True
            return power
        if not _unify_all(factor.dom(), factor.cod()):
            message = f"only a term that gives what it takes has powers, but this is `{factor.show_type()}`"
            raise InputError(message, base.place, _ONLY_SCALARS if factor.has_values else None)
        if not isinstance(exponent, s.Number) or exponent.value.denominator != 1:
            raise InputError("the power of a term is a whole number, such as `3`", exponent.place)
        with placed(exponent.place):
            count = int(exponent.value)
            limits.require(count * max(len(factor.types), 1), limits.BOXES, "wires in one power")
        wires = supply.take(fresh_copies(factor.dom()))
        for _ in range(count):
            wires = power.paste(factor, WireSupply(power, wires))
        power.outputs += wires
        return power

    def _named(self, name: s.Name, partial: PartialDiagram) -> Label | Diagram:
        meaning: Label | Diagram | Definition | None = self.scope.term(name.text)
        if isinstance(meaning, Definition):
            raise meaning.misused(name, 0)
        if meaning is None:
            if name.text not in self.scope.parameters:
                raise self.unknown(name)
            meaning = values.parameter_box(name)
        if isinstance(meaning, values.ValueDiagram | values.ValueBox):
            if not self.with_values:
                formal = conditional_terms.without_values(meaning, name.place, self.scope, self.dag)
                if formal is None:
                    raise InputError(f"`{name.text}` {_NO_VALUES}", name.place)
                return written_as(formal, Named(name.text))
            partial.has_values = True
        return meaning

    def unknown(self, name: s.Name, words: Sequence[str] = s.STRUCTURAL) -> InputError:
        may_be_gained = "." in name.text and self.scope.gained_lets.broken
        space = self.scope.gained_lets if may_be_gained else self.scope.terms
        error = space.unknown(name, self.scope.terms.noun)
        if name.text in self.scope.types.meanings:
            is_variable = any(self.scope.dags(name.text))
            term = f"[{name.text}]" if is_variable else f"id({name.text})"
            error.hint = f"`{name.text}` is a type; did you mean `{term}`?"
        error.hint = error.hint or did_you_mean(name.text, words)
        return error

    def _type(self, names: s.Names) -> Sequence[WireType]:
        """In a definition, a parameter that names no type stands for the type that its term takes."""
        if not self._arguments:
            return self.scope.wires(names)
        wires: list[WireType] = []
        for name in names:
            if name.text in self._arguments and name.text not in self.scope.types.meanings:
                wires += fresh_copies(self._arguments[name.text].dom())
            else:
                wires += self.scope.wires([name])
            limits.require(len(wires), limits.TYPE_WIDTH, "wires in one type")
        return wires

    def _structural(self, term: s.Structural, supply: WireSupply) -> Sequence[int]:
        word, partial = term.word, supply.partial
        if not term.types:
            if word == "id":
                return supply.take_any(1, term.place)
            groups = [supply.take_any(1, term.place) for _ in range(2 if word == "swap" else 1)]
        elif len(term.types) == (2 if word == "swap" else 1):
            groups = [supply.take(self._type(names)) for names in term.types]
        else:
            usage = "two types, as in `swap(X, Y)`" if word == "swap" else f"one type, as in `{word}(X * Y)`"
            raise InputError(f"`{word}` takes {usage}", term.place)
        if word == "id":
            return groups[0]
        if word == "swap":
            left, right = groups
            if len(left) == len(right) == 1:
                return partial.add_structure(Structure.SWAP, left + right)
            return right + left
        ends = [partial.add_structure(Structure[word.upper()], [wire]) for wire in groups[0]]
        return [wire for side in zip(*ends, strict=True) for wire in side]

    def _bracket(self, term: s.Bracket) -> Diagram:
        chosen = self.scope.dag(term.dag) if term.dag else self.dag
        dag = self.scope.dag_with([*term.targets, *term.given], chosen)
        targets, given = [name.text for name in term.targets], [name.text for name in term.given]
        with placed(term.place):
            if term.bar != "|":
                return written_as(named_diagrams.conditional(dag, targets, given), Bracketed(dag.name))
            if len(targets) > 1:
                hint = "write `||` for a causal conditional, or `P(... | ...)` for a probability"
                raise InputError("a mechanism has one variable before `|`", hint=hint)
            mechanism = named_diagrams.mechanism(dag, targets[0], given)
        if tuple(given) != dag.parents[targets[0]]:  # drawn with its ports as listed, and no crossing
            return Diagram(mechanism, written=Diagram.of(mechanism.boxes[0]._replace(dom=tuple(given))))
        return mechanism

    def _conditional(self, term: s.NamedWires) -> Recursive[Diagram]:
        joint, returned = PartialDiagram(), list[int]()
        wires = yield self._named_wires(term, WireSupply(joint, joint.inputs), returned)
        given = yield self._wires(term.given, wires, joint)
        joint.outputs += given + returned
        return conditional_terms.conditional_of(
            self._finish(joint), len(given), term.place, self.scope, self.dag
        )

    def _named_wires(
        self, term: s.NamedWires, supply: WireSupply, outputs: list[int]
    ) -> Recursive[dict[str, list[int]]]:
        """Gives what each name stands for."""
        wires: dict[str, list[int]] = {}

        def bind(name: s.Name, meaning: list[int]) -> None:
            if name.text in wires:
                raise InputError(f"the wire `{name.text}` is already named", name.place)
            if name.text != "_" or name.quoted:
                wires[name.text] = meaning

        for name, wire_types in term.inputs:
            bind(name, supply.take(self._type(wire_types)))
        for names, sources in term.lines:
            given = yield self._wires(sources, wires, supply.partial)
            if len(names) == 1 and self._unfolding.open:  # a definition serves types of any width
                bind(names[0], given)
                continue
            if len(given) != len(names):
                shown = show_wires(supply.partial.types[wire] for wire in given)
                raise InputError(
                    f"this gives {counted(len(given), 'wire')} (`{shown}`), "
                    f"but has {counted(len(names), 'name')} for them",
                    sources[0].place,
                    "name every output; one that is never used is discarded",
                )
            for name, wire in zip(names, given, strict=True):
                bind(name, [wire])
        outputs += yield self._wires(term.returned, wires, supply.partial)
        return wires

    def _wires(
        self, sources: Sequence[s.Name | s.Call], wires: dict[str, list[int]], partial: PartialDiagram
    ) -> Recursive[list[int]]:
        given: list[int] = []
        for source in sources:
            if isinstance(source, s.Call):
                supply = WireSupply(partial, (yield self._wires(source.arguments, wires, partial)))
                yield self._parts([source.callee], supply, given)
                if not supply.fits():
                    raise InputError(
                        f"{_describe(source.callee, 'this')} takes `{supply.show_wanted()}`, "
                        f"but is given `{supply.show_offered()}`",
                        source.place,
                    )
            elif source.text in wires:
                given += wires[source.text]
            else:
                hint = did_you_mean(source.text, wires)
                if source.text in self.scope.terms.meanings:
                    hint = f"to use the box, call it: `{source.text}(...)`"
                raise InputError(f"unknown wire `{source.text}`", source.place, hint)
        return given

    def _value(
        self, term: s.Number | s.Operation | s.QueryTerm | s.Probe | s.InModel | s.Weights
    ) -> Recursive[Label]:
        if isinstance(term, s.Weights):
            raise InputError("a matrix can stand only as one whole side of an `assert`", term.place)
        if not self.with_values:
            what = "a query" if isinstance(term, s.Probe) else "this"
            raise InputError(f"{what} {_NO_VALUES}", term.place)
        if isinstance(term, s.Number):
            return values.number_box(term)
        if isinstance(term, s.QueryTerm):
            return values.query_box(term)
        if isinstance(term, s.Probe):
            return values.probe_box(term, self.scope)
        if isinstance(term, s.InModel):
            model = self.scope.model(term.model)
            reader = self._within(self.scope, model.dag, self._arguments)
            inner = self._finish((yield reader._read(term.term)))
            return values.ValueBox("in", inner.dom, inner.cod, values.TermInModel(term.place, inner, model))
        return (yield from self._arithmetic(term, []))

    def _arithmetic(self, term: s.Operation, read: Sequence[PartialDiagram]) -> Recursive[Label]:
        """`read` has the first operands, if they are read already."""
        operands = []
        for index, operand in enumerate(term.operands):
            partial = read[index] if index < len(read) else (yield self._read(operand))
            if partial.dom() or partial.cod():
                message = f"`{term.operator}` takes scalars, `() -> ()`, but this is `{partial.show_type()}`"
                raise InputError(message, operand.place, _ONLY_SCALARS)
            operands.append(self._finish(partial))
        arithmetic = values.Arithmetic(term.place, term.operator, tuple(operands))
        return values.ValueBox(term.operator, (), (), arithmetic)


def _unify_all(first: Sequence[WireType], second: Sequence[WireType]) -> bool:
    return len(first) == len(second) and all(map(unify, first, second))


def _hint_for_factors(term: s.Term) -> str | None:
    """For a formula typed as on paper, where wires are implied by names."""
    from causaldiagrams.syntax.hints import SUM_AS_WIRE

    is_formula = isinstance(term, s.Tensor | s.Composition) and all(
        isinstance(part, s.QueryTerm) for part in term.parts
    )
    return f"a query takes a wire for each condition, in order, and {SUM_AS_WIRE}" if is_formula else None


def _describe(term: s.Term, otherwise: str) -> str:
    if isinstance(term, s.Name):
        return f"`{term.text}`"
    return f"`{term.word}`" if isinstance(term, s.Structural) else otherwise
