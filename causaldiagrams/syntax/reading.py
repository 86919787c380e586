"""The state of one parse, and how tokens become names and places."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from lark import Token

from causaldiagrams.base.errors import InputError, Place
from causaldiagrams.base.names import unquote
from causaldiagrams.diagram import Kind
from causaldiagrams.syntax import tree as s

T = TypeVar("T")
Children: TypeAlias = list[Any]  # of a rule; the grammar, not Python, says what each is

_ASCII = {"→": "->", "←": "<-", "↔": "<->", "‖": "||", "≠": "!=", "≤": "<=", "≥": ">="}


class Reading:
    """What one parse has found so far. A statement with a `fault` is read, but marked as unusable."""

    def __init__(self, file: str, statements: list[tuple[Token, s.Statement | InputError]]) -> None:
        self.file = file
        self.statements = statements  # each with its first token
        self.fault: InputError | None = None


READING: ContextVar[Reading] = ContextVar("reading")


def place_of(token: Token) -> Place:
    return Place(READING.get().file, token.line or 1, token.column or 1, len(token))


def name_of(token: Token) -> s.Name:
    text = token.value
    return s.Name(unquote(text) if text[0] == "`" else text, place_of(token))


def optional_name(token: Token | None) -> s.Name | None:
    return token if token is None else name_of(token)


def sign_of(token: Token) -> str:
    return _ASCII.get(token.value) or str(token)


def kind_of(token: Token | None, default: Kind) -> Kind:
    return Kind[token.upper()] if token else default


def fault(message: str, place: Place, hint: str | None = None) -> None:
    reading = READING.get()
    reading.fault = reading.fault or InputError(message, place, hint)


def flatten(children: Children) -> Children:
    return [item for child in children for item in (child if isinstance(child, list) else [child])]


def as_node(build: Callable[..., T]) -> Callable[[object, Children], T]:
    """The method of a rule whose node is built from its children, in order."""
    return lambda _, children: build(*children)


def as_list(_: object, children: Children) -> Children:
    """The method of a rule that is only a list."""
    return children
