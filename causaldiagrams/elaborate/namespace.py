"""One name space: what each name in it stands for, and where it was declared."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count, islice
from typing import Generic, NamedTuple, TypeVar

from causaldiagrams.base.errors import DependsOnError, InputError, Place, did_you_mean
from causaldiagrams.base.ledger import Ledger, Tagger
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.syntax.tree import Name

T = TypeVar("T")
ANY_NAME = ""  # in `broken` after an import that failed, which might have declared anything
_SUGGESTED_FROM = 2_000  # the latest names, among which a near one is looked for


class Declaration(NamedTuple):
    """Where a name was declared, and as what sort of thing."""

    sort: Sort
    place: Place


class Namespace(Generic[T]):
    """Names, each declared once. A statement sees those that were declared before it."""

    def __init__(self, noun: str, tags: Tagger[T]) -> None:
        self.noun = noun
        self.meanings = Ledger(tags)
        self.declarations = Ledger[Declaration](lambda _, declaration: [declaration.sort])
        self.broken = Ledger[None]()  # names whose declarations have errors

    def declare(self, name: Name, sort: Sort, meaning: T) -> None:
        self.require_new(name)
        self.meanings.add(name.text, meaning)
        self.declarations.add(name.text, Declaration(sort, name.place))

    def mark_broken(self, names: Iterable[str]) -> None:
        for name in names:
            self.broken.add(name, None)

    def require_new(self, name: Name) -> None:
        if name.text in self.declarations:
            earlier = self.declarations[name.text]
            where = f"line {earlier.place.line}"
            if earlier.place.file != name.place.file:
                where += f" of {earlier.place.file}"
            raise InputError(f"`{name.text}` is already declared: the {earlier.sort} on {where}", name.place)

    def __getitem__(self, name: Name) -> T:
        if name.text in self.meanings:
            return self.meanings[name.text]
        raise self.unknown(name, self.noun)

    def unknown(self, name: Name, noun: str) -> InputError:
        if name.text in self.broken or ANY_NAME in self.broken:
            return DependsOnError(f"`{name.text}` is declared by a statement that has an error", name.place)
        hint = did_you_mean(name.text, islice(reversed(self.meanings), _SUGGESTED_FROM))
        if (noun, name.text) == ("type", "I"):
            hint = "`()` is the type with no wires"
        return InputError(f"unknown {noun} `{name.text}`", name.place, hint)

    def unused_name(self, stem: str) -> str:
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        return next(name for name in names if name not in self.meanings)

    def adopt(self, other: Namespace[T]) -> None:
        """Take in an imported file's names.

        A name that is here already is refused, unless it is the very same declaration, as when two imports
        share a third, or a variable and a type of its name.
        """
        self.meanings.adopt(other.meanings)
        self.broken.adopt(other.broken)
        for text in self.declarations.adopt(other.declarations):
            earlier, declaration = self.declarations[text], other.declarations[text]
            is_shared = Sort.VARIABLE in (earlier.sort, declaration.sort)
            if earlier != declaration and not (is_shared and self.meanings[text] == other.meanings[text]):
                self.require_new(Name(text, declaration.place))

    def copy(self) -> Namespace[T]:
        """The names so far. This takes the same time however many they are."""
        copied: Namespace[T] = Namespace.__new__(Namespace)
        copied.noun, copied.meanings = self.noun, self.meanings.fork()
        copied.declarations, copied.broken = self.declarations.fork(), self.broken.fork()
        return copied
