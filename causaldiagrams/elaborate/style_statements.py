"""Checks a `style` statement against the names in scope."""

from __future__ import annotations

from causaldiagrams.base import limits
from causaldiagrams.base.errors import DependsOnError, InputError, did_you_mean
from causaldiagrams.base.wording import with_article
from causaldiagrams.elaborate.scope import Definition, Scope
from causaldiagrams.elaborate.sorts import EQUATION_SORTS, Sort, Space
from causaldiagrams.elaborate.styles import COLOURS, SHAPES, Look
from causaldiagrams.syntax import tree as s

_SETTINGS = {
    Sort.GENERATOR: ("label", "shape", "colour"),
    Sort.LET: ("label", "shape", "colour", "folded"),
    Sort.TYPE: ("label", "shape", "colour"),  # any type may become a variable, whose mechanism has a shape
    Sort.VARIABLE: ("label", "shape", "colour"),
    Sort.DAG: ("label", "folded"),
    Sort.MODEL: ("label", "folded"),
    **dict.fromkeys(EQUATION_SORTS, ("label",)),
}


def declare_style(statement: s.Style, scope: Scope) -> None:
    look = Look()
    for word, value in statement.settings:
        key = word.text.replace("color", "colour")
        if getattr(look, key) is not None:
            raise InputError(f"`{word.text}` is given twice", word.place)
        for name in statement.names:
            _require_setting(name, key, word, scope)
        look = _setting(key, value).over(look)
    for name in statement.names:
        _sorts_of(name, scope)  # an unknown name is refused, even with no settings
        term = scope.term(name.text)
        parameters = term.parameters if isinstance(term, Definition) else None
        scope.styles.add(name.text, look._replace(parameters=parameters))


def _setting(key: str, value: s.Name | None) -> Look:
    if value is None:
        return Look(folded=True)
    if key == "label":
        if len(value.text) > limits.LABEL_CHARACTERS:
            raise InputError(f"a label has at most {limits.LABEL_CHARACTERS} characters", value.place)
        return Look(label=value.text)
    choices = SHAPES if key == "shape" else COLOURS
    chosen = value.text.replace("gray", "grey")
    if chosen not in choices:
        raise InputError(f"unknown {key} `{value.text}`", value.place, f"use one of {', '.join(choices)}")
    return Look(shape=chosen) if key == "shape" else Look(colour=chosen)


def _require_setting(name: s.Name, key: str, word: s.Name, scope: Scope) -> None:
    sorts = _sorts_of(name, scope)
    if not any(key in _SETTINGS.get(sort, ()) for sort in sorts):
        allowed = _SETTINGS.get(sorts[0])
        hint = f"it takes {', '.join(allowed)}" if allowed else "style a generator, `let`, type or DAG"
        message = f"`{name.text}` is {with_article(sorts[0])}, which takes no `{word.text}`"
        raise InputError(message, word.place, hint)


def _sorts_of(name: s.Name, scope: Scope) -> list[Sort]:
    spaces = [scope.namespace(space) for space in Space]
    if sorts := [space.declarations[name.text].sort for space in spaces if name.text in space.declarations]:
        return sorts
    errors = [space.unknown(name, "name") for space in spaces]
    if broken := next((error for error in errors if isinstance(error, DependsOnError)), None):
        raise broken
    hint = did_you_mean(name.text, [*scope.terms.meanings, *scope.types.meanings])
    raise InputError(f"unknown name `{name.text}`", name.place, hint or "declare it before its style")
