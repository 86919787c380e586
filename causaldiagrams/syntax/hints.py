"""The hint for a syntax error. A wrong hint is worse than none, so each asks for evidence of its cause."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from causaldiagrams.base.names import KEYWORDS, plain_name
from causaldiagrams.syntax.claims import CLAIM_SHAPES, RELATION_WORDS
from causaldiagrams.syntax.keywords import CALLED_WORDS, KIND_WORDS, STATEMENT_WORDS

NO_SEMICOLON = "a statement does not end in `;`"

_COMPOSE = "`;` composes, and `*` sets side by side"
_JOIN = "types side by side are joined by `*`"
_SPACED = "a name with a space goes in backticks"
SUM_AS_WIRE = "a sum over Z is a wire between two factors: `id * P(Z) ; P(Y | X, Z)`"
_WORLDS = "a counterfactual is written `Y[X = 1]`, or nested, `Y[X = 1, M = M[X = 0]]`"
# Habits from other notations: the terminals that could stand here (with `!`, that could not), the line with
# `^` at the fault, and the hint. THEOREM can stand where a statement may end, CARET after a term or an
# expression, and _TIMES after a term or a type.
_HABITS = (
    ("ARROW", r"\w\w\^-\w\w", "a name with signs in it goes in backticks"),
    ("ARROW", r"\^(--|=>|<=|~|⇒|-(?!>))", "the arrows are `->`, `<-` and `<->`"),
    (
        "ARROW",
        r"\w\s*\^\[",
        'a hidden variable is `latent U`; dagitty\'s own text is read by `import "g.dagitty" as G`',
    ),
    ("ARROW", r"(->|<-|[→←↔])[^;]*\^,[^;,]*(->|<-|[→←↔])", "`;` or a new line parts one chain from the next"),
    ("ARROW", r"\w\s*\^,\s*[\w`]", "a group of variables goes in braces: `{A, B} -> C`"),
    ("", r"\^`[^`]*$", "this ` is not closed on its line"),
    ("STRING", r'\^"[^"]*$', 'this " is not closed on its line'),
    ("STRING", r"""\^(['‘“`<]|\S*[./]\w)""", "put the path in double quotes"),
    (
        "NAME",
        r"""\^("[^"()]*"|'[^'()]*'|“[^()]*”)""",
        "a name or an outcome goes in backticks, not in quotes",
    ),
    ("", r"\A\s*\^(%|--)|(\A|\s)\^(//|/\*)|\s/\^[/*]", "a comment starts with `#`"),
    (
        "THEN",
        rf"\b({'|'.join(RELATION_WORDS)})\s*\([^;)]+\^[|)⊥⫫]",
        "`;` parts the two sides: `(X, W ; Y | Z)`",
    ),
    ("CARET", r"(Σ|\bsum)(_[\w']*)?\s*\^(\{|[PE]\s*\()|\^(∑|\\sum)", SUM_AS_WIRE),
    ("STRUCTURAL", r"\^(∑|\\sum)", SUM_AS_WIRE),
    ("CARET", r"\b[PE]\s*\(.*\)\s*\^P\s*\(", f"factors are joined by `;` and `*`, and {SUM_AS_WIRE}"),
    ("", r"\bby\s+[Rr]ule\s+\^[123]\b", "the rules are `rule1`, `rule2` and `rule3`, with no space"),
    ("", r"\b[PE]\[[^\]]*(\bdo\s*\^\(|\^[=\[])", "a query has round brackets: `E(Y | do(X = 1))`"),
    (
        "",
        r"\bP\*\s*\([^)]*\^\|",
        "another population is a condition, as in `P(Y | do(X), Site = there)`, with arrows from `Site`",
    ),
    ("BAR", r"\b[PE]\s*\([^|]*(\w_\^\{|(?<!\bdo)(?<=\w)\^\(\s*\w+\s*(=\s*\w+\s*)?\))", _WORLDS),
    ("EQUALS", r"\b[PE]\s*\(.*\w\[[^\]]*\w\^\[", _WORLDS),
    ("BAR", r"\bE\s*\([^|]*(\]\s*\^|\s\^)[-+]\s*[\w`]", "`E` takes one variable: write `E(...) - E(...)`"),
    ("$END !THEOREM", r"\)\s*\^(from\b|,\s*P\s*\()", "give each source with a `--from` of its own"),
    ("", r"\bdo\s*\([^()=]*\)\s*\^=", "the outcome goes inside: `do(X = x)`"),
    ("COMMA", r"\b[PE]\s*\(.*=\s*[\w.]+\^[-+/%<>]", "an outcome with signs in it goes in backticks"),
    ("COMMA CLOSE !CARET !THEOREM", r"\w\^[-+/%&]", "an outcome with signs in it goes in backticks"),
    (
        "",
        r"(\A\s*(type|gen|let|dag|axiom|theorem|refute|model)|\b[PE]\s*\()[\w\s,|]*\w\^[-/&]\w",
        "a name with signs in it goes in backticks",
    ),
    ("", r"\b[PE]\s*\([^)]*=\^=", "an outcome is given with one `=`"),
    ("", r"\A\s*(axiom|theorem|refute|assert|=).*=\^=|\A\s*=\^=", "an equation is written with one `=`"),
    ("EQUALS", r"\^==", "an equation is written with one `=`"),
    ("BAR", r"\b[PE]\s*\([^|)]*\^(given|if)\b", "the conditions follow a `|`"),
    ("COMMA", r"\b[PE]\s*\(.*\^(and\b|&)", "a comma stands for `and` here"),
    ("", r"\bassert\b.*\bin\s+\S+\s+\^within\b", "`within` comes before `in`"),
    ("", r"\bgen\b.*(:\s*\^->|(:|->)\s*\^1\b)", "`()` is the type with no wires"),
    ("THEOREM", r"\bgen\b.*:.*\^,[^:]*:", "generators of different types each need their own `gen`"),
    ("", r"\bgen\b.*:.*\^(,|x\s)\s*[\w`(]", _JOIN),
    ("PLUS !STAR !AND !NUMBER", r"\^(>>|[.@·]|o\s)\s*[\w`(\[]", _COMPOSE),
    ("_TIMES THEN", r";.*\^∘", "mixing `;` and `∘` needs brackets"),
    ("_TIMES AFTER", r"\^;\s*[\w`(\[]", "mixing `;` and `∘` needs brackets"),
    ("PLUS", r"(?<![\w.])\d+\^,\d", "a decimal is written with a point"),
    ("PLUS", r"(?<![\w.])[\d.]+\^%(?!\d)", "a probability is written from 0 to 1"),
    ("THEOREM", rf"\^;\s*(\Z|#|({'|'.join(STATEMENT_WORDS)})\s)", NO_SEMICOLON),
    ("THEOREM", r"\bby\b.*\^(;|and\b|then\b)", "commas part the equations of one step"),
    ("THEOREM", r"\A\s*\^(lemma|proposition|corollary)\b", "did you mean `theorem`?"),
    ("NAME", r"\A\s*dag\s*\^\{", "it needs a name of its own here; or save dagitty's text as `g.dagitty`"),
    ("NAME", r"\A\s*(dag|axiom|theorem|refute|model|theory)\s*\^[:{]", "it needs a name of its own here"),
    ("NAME !STRUCTURAL", r"\^(\d+[^\W\d]|[<>≤≥$]=?\d)", "any text is a name inside backticks"),
    ("NAME !NUMBER !LPAR", r"(?<!\bin )\^\d", "any text is a name inside backticks"),
)
# The keywords that may stand where a name could, each with what follows it only if a name was meant.
_MEANT_AS_NAME = re.compile(
    r"\b(latent|deterministic)\s*\^(<?->|<-|[→←↔;}])|\b(param|return)\s*\^[:=,]|\b(if|not)\s*\^([=!]=|[})*])"
)
_NEARBY = 200  # characters on each side of a fault that a hint may depend on
_NAMES_IN_A_ROW = re.compile(rf"(?:{plain_name().pattern}[ ]*+)++")


class Mistake(NamedTuple):
    """What was `found` at `offset`, where the terminals `accepted` could stand, and so these `literals`."""

    text: str
    offset: int
    found: str
    accepted: Collection[str]
    literals: Collection[str]

    @property
    def before(self) -> str:
        return self.text[max(self.offset - _NEARBY, 0) : self.offset].rpartition("\n")[2]

    @property
    def after(self) -> str:
        return self.text[self.offset : self.offset + _NEARBY].partition("\n")[0]

    @property
    def previous(self) -> str:
        """The word just before, on the same line, if there is one."""
        words = plain_name().findall(self.before)
        return words[-1] if words and self.before.rstrip().endswith(words[-1]) else ""

    def takes(self, terminals: str) -> bool:
        """Whether each terminal could stand here, and none that is marked `!`."""
        return all(
            name[1:] not in self.accepted if name[0] == "!" else name in self.accepted
            for name in terminals.split()
        )

    def has_seen(self, word: str) -> bool:
        """Whether the word stands earlier outside a comment, as a declared name would."""
        return bool(
            re.search(rf"(?m)^[^#\n]*?(?<![\w`]){re.escape(word)}(?![\w`])", self.text[: self.offset])
        )


def hint_for(mistake: Mistake) -> str | None:
    line = f"{mistake.before.replace('^', ' ')}^{mistake.after.replace('^', ' ')}"
    for terminals, habit, hint in _HABITS:
        if mistake.takes(terminals) and re.search(habit, line):
            return hint
    if _MEANT_AS_NAME.search(line):
        return f"`{mistake.previous}` is a keyword here; to use it as a name, put it in backticks"
    if set(mistake.accepted) == {"LPAR"} and (
        called := re.search(r"\b([PE])\s*\([^()|]*\)\s*$", mistake.before)
    ):
        return f"`{called[1]}(` starts a query; to call a generator of that name, put it in backticks"
    if mistake.takes("ORDER") and (claim := misspelt_claim(mistake.before)):
        return claim
    if mistake.found == "(" and mistake.previous:
        return _for_call(mistake)
    is_name = plain_name().fullmatch(mistake.found) and mistake.found not in KEYWORDS
    return _for_word(mistake) if is_name else None


def misspelt_claim(before: str) -> str | None:
    """`assert seperated(X ; Y)` reads as a use of a definition, and is a fault only where no `=` follows."""
    called = re.search(r"\bassert\s+(?:not\s+)?(\w+)\s*\(.*\)\s*\Z", before[-_NEARBY:])
    return _misspelt(called[1], CLAIM_SHAPES) if called and called[1] not in CALLED_WORDS else None


def _for_call(mistake: Mistake) -> str | None:
    called = mistake.previous
    if called in CALLED_WORDS or not (mistake.takes("CARET") and mistake.takes("_TIMES")):
        return None
    if called.casefold() in ("pr", "prob"):
        return "did you mean `P`?"
    return _misspelt(called, CALLED_WORDS)


def _for_word(mistake: Mistake) -> str | None:
    """A word that cannot stand here is a misspelt keyword, the rest of a name, or the next of several."""
    first, found = mistake.previous, mistake.found
    row = _NAMES_IN_A_ROW.match(mistake.after)
    rest, following = (row[0].split(), mistake.after[row.end() :]) if row else ([found], "")
    if first and any(f"{' '.join([first, *rest[:count]])}`" in mistake.text for count in (1, 2, 3)):
        return _SPACED
    may_open = not first or first in KIND_WORDS
    words = [
        word for word in mistake.literals if word.isalpha() and (may_open or word not in STATEMENT_WORDS)
    ]
    if near := _misspelt(found, words):
        return near
    if not first or (first in KEYWORDS and not mistake.takes("CARET")):
        return None
    if mistake.takes("_TIMES"):
        return (_COMPOSE if mistake.takes("CARET") else _JOIN) if mistake.has_seen(found) else None
    if mistake.takes("CARET") or any(map(mistake.has_seen, rest[1:])) or re.search(r"\bby\b", mistake.before):
        return None
    could_end = following[:1] in ("", "#") and mistake.takes("THEOREM")
    could_go_on = following[:1] in mistake.literals or could_end
    if not could_go_on or found == "forall":
        return None
    if mistake.takes("COMMA"):
        return f"commas part names, and {_SPACED}"
    is_declared = re.search(rf"\b({'|'.join(STATEMENT_WORDS)})\s+{re.escape(first)}\s+$", mistake.before)
    return _SPACED if is_declared and not mistake.takes("THEOREM") else None


def _misspelt(word: str, known: Collection[str]) -> str | None:
    """Stricter than for names, since almost any short word is somewhat like one of so many keywords."""
    from difflib import get_close_matches

    typed, spelt = word.casefold(), {each.casefold(): each for each in known}
    anagrams = [each for each in spelt if sorted(each) == sorted(typed)]
    near = anagrams or get_close_matches(typed, spelt, n=1, cutoff=0.75)
    return f"did you mean `{spelt[near[0]]}`?" if near else None
