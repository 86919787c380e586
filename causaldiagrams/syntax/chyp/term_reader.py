"""Chyp's terms, and the types and generators that they bring with them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from lark import ParseTree, Token
from lark.tree import Branch

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, Place, did_you_mean
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.diagram import Kind
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.chyp import wires
from causaldiagrams.syntax.chyp.wires import DEFAULT, WireTypes

_FACTOR = re.compile(r"id(?: *\* *id)+(?![\w.])|[\w.]+")  # a run of identities, or a name


class ChypTerm(NamedTuple):
    """While a file has only the default type, its terms are spared the cost of a `signature`."""

    syntax: s.Term
    arity: tuple[int, int]
    signature: WireTypes | None = None
    size: int = 1

    def types(self) -> WireTypes:
        return self.signature or WireTypes([DEFAULT] * self.arity[0], [DEFAULT] * self.arity[1])

    def fits_any_type(self) -> bool:
        return self.signature is not None and None in self.signature.inputs


class Module(NamedTuple):
    """A file, and the name space that it is read into."""

    file: str
    prefix: str

    def place(self, token: Token) -> Place:
        return Place(self.file, token.line or 1, token.column or 1, len(token))

    def name(self, token: Token) -> s.Name:
        return s.Name(self.prefix + token.value, self.place(token))


class ChypTerms:
    """The named terms of a file. `emit` takes each declaration that they need."""

    def __init__(self, emit: Callable[[s.Statement, Place], None]) -> None:
        self.named: dict[str, ChypTerm] = {}
        self.typed = False  # whether there may be a type other than the default one
        self._emit = emit
        self._types: set[str] = set()
        self._type_names([DEFAULT], Place("<chyp>"))

    def read(self, tree: Branch[Token], module: Module) -> ChypTerm:
        return trampoline(self._term(tree, module))

    def refer(self, name: s.Name) -> ChypTerm:
        """Our `let` has fixed types, so one that fits any is written out where it is used."""
        term = self.named[name.text]
        return term if term.fits_any_type() else ChypTerm(name, term.arity, term.signature)

    def declare_generator(self, name: s.Name, dom: list[str], cod: list[str], place: Place) -> None:
        limits.require(max(len(dom), len(cod)), limits.TYPE_WIDTH, "wires in one type")
        sides = self._type_names(dom, place), self._type_names(cod, place)
        self._emit(s.Generators(Kind.FREE, [name], *sides), place)
        self.named[name.text] = ChypTerm(name, (len(dom), len(cod)), WireTypes(dom, cod))

    def settle(self, *sides: ChypTerm) -> Sequence[ChypTerm]:
        """The sides of an equation, with the type of every input written out where it could be in doubt."""
        if not any(map(ChypTerm.fits_any_type, sides)) or len({side.arity for side in sides}) > 1:
            return sides
        inputs = wires.shared_inputs([side.types() for side in sides])
        return [self._with_inputs(inputs, side) if side.fits_any_type() else side for side in sides]

    def _with_inputs(self, inputs: list[str], term: ChypTerm) -> ChypTerm:
        """The term after an identity that gives its inputs these types."""
        place = term.syntax.place
        identity = s.Structural("id", [self._type_names(inputs, place)], place)
        signature = WireTypes(*WireTypes(inputs, term.types().outputs).settled())
        return ChypTerm(
            s.Composition([identity, term.syntax], [place], place), term.arity, signature, term.size
        )

    def _type_names(self, types: list[str], place: Place) -> list[s.Name]:
        names = {text: s.Name(text, place) for text in dict.fromkeys(types)}
        for text, name in names.items():
            if text not in self._types:
                self._types.add(text)
                self.typed |= text != DEFAULT
                self._emit(s.Types([name]), place)
        return [names[text] for text in types]

    def _term(self, tree: Any, module: Module) -> Recursive[ChypTerm]:
        if isinstance(tree, Token):
            return self._product(tree, module)
        if tree.data == "typed":
            return self._typed(module, *tree.children)
        if tree.data == "redistribution":
            return self._redistribution(module, *tree.children)
        parts: list[ChypTerm] = []
        if tree.data == "tensor":
            for child in tree.children:
                if isinstance(child, Token):
                    parts += self._factors(child, module)
                else:
                    parts.append((yield self._term(child, module)))
            return self._joined(parts)
        for child in tree.children[::2]:
            if isinstance(child, Token):
                parts.append(self._product(child, module))
            else:
                parts.append((yield self._term(child, module)))
        return self._joined(parts, [module.place(joint) for joint in tree.children[1::2]])

    def _joined(self, parts: list[ChypTerm], joints: Sequence[Place] = ()) -> ChypTerm:
        """The parts in sequence, given the place of each `;`, or else side by side."""
        place, written = parts[0].syntax.place, [part.syntax for part in parts]
        size, signature = 1, None
        if self.typed:
            size = sum(part.size for part in parts)
            limits.require(size, limits.CHYP_UNFOLDED, "parts in a term with each `let` of any type unfolded")
            signature = (wires.in_sequence if joints else wires.beside)([part.types() for part in parts])
        if not joints:
            arity = sum([part.arity[0] for part in parts]), sum([part.arity[1] for part in parts])
            return ChypTerm(s.Tensor(written, place), arity, signature, size)
        return ChypTerm(
            s.Composition(written, joints, place), (parts[0].arity[0], parts[-1].arity[1]), signature, size
        )

    def _product(self, token: Token, module: Module) -> ChypTerm:
        factors = self._factors(token, module)
        return factors[0] if len(factors) == 1 else self._joined(factors)

    def _factors(self, token: Token, module: Module) -> list[ChypTerm]:
        if token.type != "NAMES":
            return [self._atom(token.value, module.place(token), module)]
        line, column = token.line or 1, token.column or 1
        return [
            self._atom(word[0], Place(module.file, line, column + word.start(), len(word[0])), module)
            for word in _FACTOR.finditer(token)
        ]

    def _atom(self, word: str, place: Place, module: Module) -> ChypTerm:
        if word == "id":
            return self._wiring(s.Structural("id", (), place), [0])
        if word == "id0":
            return self._wiring(s.Structural("id", [()], place), [])
        if word == "sw":
            return self._wiring(s.Structural("swap", (), place), [1, 0])
        if "*" in word or "[" in word:
            sources = range(word.count("id")) if "*" in word else _sources(word, place)
            return self._wiring(s.Permutation(sources, place), sources)
        name = s.Name(module.prefix + word, place)
        if name.text not in self.named:
            raise InputError(f"unknown term `{word}`", place, did_you_mean(name.text, self.named))
        return self.refer(name)

    def _wiring(self, syntax: s.Term, sources: Sequence[int]) -> ChypTerm:
        width = len(sources)
        return ChypTerm(syntax, (width, width), WireTypes([None] * width, sources) if self.typed else None)

    def _typed(self, module: Module, word: Token, tree: ParseTree, numbers: Any) -> ChypTerm:
        place, types = module.place(word), wires.read_wires(tree)
        if word == "sw" and not (types or numbers):  # `sw[0]` lists the source of a single wire
            return self._wiring(s.Structural("id", (), place), [0])
        if word == "id" and not numbers:
            identity = s.Structural("id", [self._type_names(types, place)], place)
            return ChypTerm(identity, (len(types), len(types)), WireTypes(types, types))
        if word != "sw":
            raise InputError("expected `id[A]`, `sw[A * B]` or `sw[A * B * C][2, 0, 1]`", place)
        sources = _checked(list(map(int, numbers.children)), place) if numbers else [1, 0]
        if len(sources) != len(types):
            raise InputError(f"this `sw` needs {len(sources)} types, and has {len(types)}", place)
        self._type_names(types, place)
        return self._with_inputs(types, self._wiring(s.Permutation(sources, place), sources))

    def _redistribution(self, module: Module, word: Token, tree: ParseTree | None, *sides: Any) -> ChypTerm:
        """`rd[A][3 to 1, 2]` regroups wires. As in Chyp, it is a generator with no laws."""
        place, types = module.place(word), wires.read_wires(tree) if tree else [DEFAULT]
        sizes = [list(map(int, side.children)) for side in sides]
        if word != "rd" or len(types) != 1 or "^" in types[0] or sum(sizes[0]) != sum(sizes[1]):
            raise InputError("expected `rd[A][3 to 1, 2]`, with one type and equal totals", place)
        dom, cod = ([wires.sized(types[0], size) for size in side] for side in sizes)
        name = s.Name(f"rd[{', '.join(dom)} to {', '.join(cod)}]", place)
        if name.text not in self.named:
            self.declare_generator(name, dom, cod, place)
        return self.refer(name)


def _sources(permutation: str, place: Place) -> list[int]:
    return _checked([int(number) for number in permutation.partition("[")[2][:-1].split(",")], place)


def _checked(sources: list[int], place: Place) -> list[int]:
    if sorted(sources) != list(range(len(sources))):
        raise InputError("expected `sw[...]` with each of 0, 1, 2, ... once", place)
    return sources
