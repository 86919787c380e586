"""Which names and keywords can come next, judged from the tokens before, since the rest may not be typed."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from causaldiagrams.elaborate.proofs.builtin_tactics import TACTIC_NAMES
from causaldiagrams.elaborate.sorts import EQUATION_SORTS, Sort
from causaldiagrams.elaborate.styles import COLOURS, SHAPES
from causaldiagrams.syntax.claims import CLAIM_SHAPES, RELATION_WORDS
from causaldiagrams.syntax.keywords import KIND_WORDS, STATEMENT_WORDS, TACTIC_WORDS, opening_words, words_of
from causaldiagrams.syntax.lexer import Token, TokenSort
from causaldiagrams.syntax.tree import STRUCTURAL


class LocalSort(StrEnum):
    """The sorts of what can be typed but is in no name space."""

    WIRE = "wire"
    PARAMETER = "parameter"
    DEFINITION = "definition"
    OUTCOME = "outcome"
    MECHANISM = "mechanism"
    KEYWORD = "keyword"


class Expected(NamedTuple):
    """The sorts of name, and the keywords, that fit at a place."""

    sorts: Sequence[Sort | LocalSort] = ()
    words: Sequence[str] = ()
    variable: str = ""  # whose outcomes are meant, if that is known


class Opening(NamedTuple):
    """A bracket that is still open, and the word before it. The braces of a `diagram` continue its inputs."""

    bracket: str
    word: str
    start: int  # the number of its token


BINDING_WORDS = opening_words("binding")  # the keywords inside `use`

_ENDS_OF_TERMS = (")", "]", "}", "?")
_LEADING_WORDS = (*STATEMENT_WORDS, "by", "in", "of", "not", "as", "within", "from", "return", "under")

_NOTHING = Expected()
_TYPE = Expected((Sort.TYPE, Sort.ABBREVIATION, Sort.VARIABLE))
_VARIABLE = Expected((Sort.VARIABLE, Sort.TYPE))
_DAG = Expected((Sort.DAG, Sort.MODEL))
_MODEL = Expected((Sort.MODEL,))
_EQUATION = Expected(EQUATION_SORTS)
_TERM = Expected((Sort.GENERATOR, Sort.LET, Sort.DAG), (*STRUCTURAL, "diagram", "comb", "P"))
_VALUE = Expected((*_TERM.sorts, LocalSort.PARAMETER, Sort.MORPHISM), (*_TERM.words, "E", "probe"))
_EXPRESSION = Expected(
    (Sort.GENERATOR, *_TYPE.sorts, LocalSort.DEFINITION, LocalSort.PARAMETER, LocalSort.OUTCOME, Sort.DAG),
    ("param", "let", *words_of("DISTRIBUTION"), "if", "then", "else", "and", "or", "not", "true", "false"),
)
_STYLED = Expected((Sort.GENERATOR, Sort.LET, Sort.TYPE, Sort.VARIABLE, Sort.DAG))
_ARGUMENTS = {
    **dict.fromkeys(STRUCTURAL, _TYPE),
    **dict.fromkeys(("comb", "positive", "markov", "minimal", "faithful"), _DAG),
    **dict.fromkeys(("coarse", "embedding"), Expected((Sort.MORPHISM,))),
    "complete": Expected((Sort.INSTRUMENT,)),
    **dict.fromkeys(TACTIC_WORDS, _EQUATION),
}
_DATA_OPTIONS = ("weight", "smoothing", "missing drop", "fitted", "probing", "where")
_AFTER_A_PHRASE = {
    "theorem": ("by", "in", "under"),
    "axiom": ("in", "under"),
    "postulate": ("in", "under"),
    "refute": ("in", "under"),
    "assert": ("in", "within", "level"),
    "eval": ("in", "interval"),
    "identify": ("from", "in"),
    "import": ("as",),
    "use": ("as",),
    "model": ("of", "in", "from", "with", *_DATA_OPTIONS),
}


def openings(before: Sequence[Token]) -> list[Opening]:
    stack: list[Opening] = []
    closed = None
    for index, token in enumerate(before):
        if token.text == "{" and closed and closed.word == "diagram":
            stack.append(closed._replace(bracket="{"))
        elif token.nesting > 0:
            stack.append(Opening(token.text, before[index - 1].text if index else "", index))
        closed = stack.pop() if stack and token.nesting < 0 else None
    return stack


def expected_after(before: Sequence[Token], opens_line: bool) -> Expected:
    words = [token.text for token in before]
    head = next((word for word in words[:2] if word not in KIND_WORDS), "")
    if not head:
        return Expected(words=("gen", "dag") if words else STATEMENT_WORDS)
    stack = openings(before)
    if words[-1] == "in" and not any(opening.word in ("P", "E") for opening in stack):
        return Expected(words=("Stoch", "Set", "Rel", "Gauss")) if head == "model" else _DAG
    if stack and head != "theory":
        return _in_brackets(head, before, stack)
    if _ends_a_phrase(before[-1]) or head in ("theory", "}"):
        following = _AFTER_A_PHRASE.get(head, ())
        if opens_line:
            return Expected(words=(*STATEMENT_WORDS, *(following if head == "theorem" else ())))
        return Expected(words=following)
    return _outside_brackets(head, words)


def _ends_a_phrase(token: Token) -> bool:
    return token.text in _ENDS_OF_TERMS if token.sort is TokenSort.SIGN else token.text not in _LEADING_WORDS


def _outside_brackets(head: str, words: Sequence[str]) -> Expected:
    match head, words[-1]:
        case "assert", "assert" | "not":
            return _VALUE._replace(words=(*CLAIM_SHAPES, "not", *_VALUE.words))
        case "assert" | "eval" | "identify", _:
            return _VALUE
        case "style", _:
            return _STYLED
        case "use", "use":
            return Expected((Sort.THEORY,))
        case "model", "of":
            return _DAG
        case ("model", "=") | ("morphism", ":" | "->" | "→"):
            return _MODEL
        case "type" | "gen", _ if "=" in words or ":" in words:
            return _TYPE
        case "let", _ if "=" in words:
            return _VALUE
        case "axiom", ":":
            return _TERM._replace(words=(*_TERM.words, "independent", "full", "positive"))
        case "theorem" | "postulate" | "refute", ":":
            return _TERM._replace(words=(*_TERM.words, "independent"))
        case "theorem" | "axiom" | "postulate" | "refute", _ if ":" in words or "under" in words[2:]:
            return _citation(words) or _TERM
    return _NOTHING


def _citation(words: Sequence[str]) -> Expected | None:
    if next((word for word in reversed(words) if word in ("by", "=", "let", "axiom")), "") != "by":
        return None
    return _EQUATION._replace(words=(*TACTIC_WORDS, *TACTIC_NAMES)) if words[-1] == "by" else _EQUATION


def _in_brackets(head: str, before: Sequence[Token], stack: Sequence[Opening]) -> Expected:
    inner, previous = stack[-1], before[-1].text
    callers = {opening.word for opening in stack if opening.bracket == "("}
    diagram = next((opening for opening in reversed(stack) if opening.word == "diagram"), None)
    if callers & {"probe", "probing"}:
        return _in_loci(before, inner)
    if callers & {"P", "E", *RELATION_WORDS}:
        return _in_query(before, inner)
    if head == "style":
        values = {"shape": SHAPES, "colour": COLOURS, "color": COLOURS, "label": ()}
        return Expected(words=values.get(previous, ("label", "shape", "colour", "folded")))
    if head == "dag":
        return _VARIABLE._replace(words=(*words_of("dag_line"), "selected"))
    if head in ("model", "morphism"):
        return _EXPRESSION if inner.bracket != "[" else Expected((*_VARIABLE.sorts, LocalSort.PARAMETER))
    if head == "instrument":
        return Expected(words=("then",))
    if inner.bracket == "[":
        return Expected((*_VARIABLE.sorts, LocalSort.PARAMETER)) if head == "assert" else _VARIABLE
    if diagram and diagram.bracket == "(":
        return _TYPE if previous in (":", "*", "⊗") or inner != diagram else Expected((LocalSort.WIRE,))
    if diagram:
        return Expected((LocalSort.WIRE, *_TERM.sorts, *_TYPE.sorts), ("return", "given", "P", *STRUCTURAL))
    if inner.bracket == "(" and inner.word in _ARGUMENTS:
        return _ARGUMENTS[inner.word]
    if inner.start > 1 and before[inner.start - 2].text == "by" and inner.word != "product":
        return Expected((*_EQUATION.sorts, *_TERM.sorts))
    if head == "use":
        return _in_use(before)
    if head in ("type", "gen"):
        return _TYPE
    return _VALUE if head in ("assert", "eval", "let") else _TERM


def _in_loci(before: Sequence[Token], inner: Opening) -> Expected:
    if inner.word == "do":
        return Expected((LocalSort.OUTCOME,), ("true", "false"), before[inner.start - 3].name)
    return Expected((Sort.INSTRUMENT,), words_of("choice")) if before[-1].text in (":", "|") else _VARIABLE


def _in_query(before: Sequence[Token], inner: Opening) -> Expected:
    if inner.bracket == "{":
        return Expected((LocalSort.OUTCOME,), variable=before[inner.start - 2].name)
    if before[-1].text not in ("=", "!=", "≠"):
        return _VARIABLE._replace(words=("do",) if inner.word in ("P", "E") else ())
    world = openings(before[:-2])[-1:] if before[-2].text == "]" else None
    variable = world[0].word.strip("`") if world else before[-2].name
    return Expected(
        (LocalSort.OUTCOME, *(_VARIABLE.sorts if inner.bracket == "[" else ())), variable=variable
    )


def _in_use(before: Sequence[Token]) -> Expected:
    words = [token.text for token in before]
    binding = next((word for word in reversed(words) if word in BINDING_WORDS), "")
    if not binding or words[-1] == "{" or _ends_a_phrase(before[-1]):
        return Expected(words=(*BINDING_WORDS, "by"))
    if words[-1] == "axiom":
        return _EQUATION
    if binding == "dag":
        return _DAG
    return _TYPE if binding == "type" else _citation(words) or _TERM
