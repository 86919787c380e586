"""Reads the label of a `style`: `_`, `^`, braces and the common symbols of TeX. All else is text.

No writer sees what was typed, only the runs made here, so a label can never run a command.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from causaldiagrams.base.tex import MATH_MACROS
from causaldiagrams.render import lettering
from causaldiagrams.render.lettering import Run, Styled

_SIGNS = """dagger† ddagger‡ circ∘ bullet∙ ast∗ star⋆ oplus⊕ ominus⊖ odot⊙ wedge∧ vee∨ cap∩ cup∪ neg¬ top⊤
    bot⊥ in∈ subset⊂ subseteq⊆ supset⊃ sim∼ simeq≃ approx≈ cong≅ equiv≡ propto∝ partial∂ nabla∇ forall∀
    exists∃ emptyset∅ ell\u2113 sharp♯ flat♭ prod∏ int∫ langle⟨ rangle⟩ mapsto↦ uparrow↑ downarrow↓
    Rightarrow⇒ cdots⋯ diamond⋄ triangle△ div÷ epsilonϵ phiϕ varthetaϑ varrhoϱ varpiϖ hbarℏ"""
# Each is a macro of plain LaTeX.
MACROS = {**{word[-1]: f"\\{word[:-1]}" for word in _SIGNS.split()}, **MATH_MACROS}
ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0307": r"\dot", "\u20d7": r"\vec"}

_SYNONYMS = (
    "dag† le≤ ge≥ ne≠ rightarrow→ gets← land∧ lor∨ lnot¬ perp⊥ mid| vert| parallel‖ prime′ dots… ldots…"
)
_SYMBOLS = {
    **{macro: character for character, macro in MACROS.items() if macro[1:].isalpha()},
    **{f"\\{word[:-1]}": word[-1] for word in _SYNONYMS.split()},
    **{f"\\{character}": character for character in "_^{}#%&$ "},
    **{f"\\{name}": name for name in ("log", "exp", "min", "max", "Pr")},
    r"\Sigma": "Σ",
    r"\|": "‖",
    r"\,": " ",
    r"\;": " ",
}
_MARKS = {macro: mark for mark, macro in ACCENTS.items()} | {r"\overline": "\u0304", r"\widehat": "\u0302"}
_UPRIGHT = (r"\mathrm", r"\text", r"\textrm", r"\operatorname", r"\mathsf")
_ALPHABETS = {r"\mathcal": "SCRIPT", r"\mathbb": "DOUBLE-STRUCK", r"\mathbf": "BOLD"}
_TAKES_ARGUMENT = {"_", "^", r"\mathit", *_MARKS, *_UPRIGHT, *_ALPHABETS}
_TOKEN = re.compile(r"\\[A-Za-z]+|\\?.")
_DEEPEST = 8  # groups and arguments inside one another; past this, the rest is text
_LONGEST_PRODUCT = 2  # letters in a script that are indices, as in `x_{ij}`, and not a word


def read_label(text: str) -> Styled:
    return Styled(tuple(_runs(_TOKEN.findall(lettering.one_line(text)), "", 0)))


def _runs(tokens: list[str], script: str, depth: int) -> Iterator[Run]:
    text, at = "", 0
    while at < len(tokens):
        token = tokens[at]
        has_space = token[0] == "\\" and tokens[at + 1 : at + 2] == [
            " "
        ]  # between a command and its argument
        start = at if token == "{" else at + (2 if has_space else 1)
        end = _end_of_argument(tokens, start) if token == "{" or token in _TAKES_ARGUMENT else None
        if end is not None and depth < _DEEPEST:
            yield from _words(text, script)
            inner = tokens[start + 1 : end - 1] if tokens[start] == "{" else tokens[start:end]
            argument = list(_runs(inner, script + token if token in "_^" else script, depth + 1))
            yield from (_under_command(token, run) for run in argument)
            text, at = "", end
        elif token in _SYMBOLS:
            yield from _words(text, script)
            symbol, following = _SYMBOLS[token], "".join(tokens[at + 1 : at + 3])
            yield Run(symbol, "α" <= symbol <= "ϵ", script)
            ends_the_name = symbol.isalpha() and re.fullmatch(r" (\w|\\\w+)", following) and len(symbol) == 1
            drops_space = ends_the_name and _SYMBOLS.get(following[1:], "x").isalpha()
            text, at = "", at + (2 if drops_space else 1)
        else:  # an unknown command keeps its braces
            has_group = token[0] == "\\" and tokens[at + 1 : at + 2] == ["{"]
            end = (has_group and _end_of_argument(tokens, at + 1)) or at + 1
            text, at = text + "".join(tokens[at:end]), end
    yield from _words(text, script)


def _end_of_argument(tokens: list[str], start: int) -> int | None:
    """Where the group or the one token at `start` ends. None if there is none."""
    if start >= len(tokens) or tokens[start] in ("}", " ", "_", "^"):
        return None
    if tokens[start] in _TAKES_ARGUMENT:
        return _end_of_argument(tokens, start + 1) if tokens[start + 1 : start + 2] == ["{"] else None
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] == "{") - (tokens[at] == "}")
        if not depth:
            return at + 1
    return None


def _words(text: str, script: str) -> list[Run]:
    if script and text.isascii() and text.isalpha() and len(text) <= _LONGEST_PRODUCT:
        return [Run(letter, True, script) for letter in text]
    text = text.replace("-", "−").replace("*", "∗") if script else text
    return lettering.in_script(lettering.runs(text), script)


def _under_command(command: str, run: Run) -> Run:
    if command in _MARKS:
        return run._replace(text=run.text + _MARKS[command]) if len(run.text) == 1 else run
    if command in _ALPHABETS:
        return Run(
            "".join(_in_alphabet(letter, _ALPHABETS[command]) for letter in run.text), False, run.script
        )
    if command in _UPRIGHT or command == r"\mathit":
        return run._replace(italic=command == r"\mathit")
    return run


def _in_alphabet(letter: str, alphabet: str) -> str:
    """Unicode names a few of these letters without the word MATHEMATICAL."""
    if letter.isascii() and letter.isalpha() and (letter.isupper() or alphabet == "BOLD"):
        name = f"{alphabet} {'CAPITAL' if letter.isupper() else 'SMALL'} {letter.upper()}"
        try:
            return unicodedata.lookup(f"MATHEMATICAL {name}")
        except KeyError:
            return unicodedata.lookup(name)
    return letter


def math_macro(character: str) -> str | None:
    """How LaTeX's math mode spells a symbol or a letter of one of those alphabets."""
    name, letter = unicodedata.name(character, ""), unicodedata.normalize("NFKC", character)
    if character in MACROS or not (letter.isascii() and letter.isalpha()):
        return MACROS.get(character)
    for command, alphabet in _ALPHABETS.items():
        if name.removeprefix("MATHEMATICAL ").startswith(alphabet):
            spelt = f"{command}{{{letter}}}"
            return rf"\ifdefined\mathbb{spelt}\else\mathbf{{{letter}}}\fi" if command == r"\mathbb" else spelt
    return None
