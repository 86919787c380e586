"""What hover says of a tactic, or of a word that sets how a claim or a value is judged."""

from causaldiagrams.editor.cursor import Cursor
from causaldiagrams.elaborate.sorts import Sort
from causaldiagrams.syntax.lexer import Token
from causaldiagrams.syntax.parser import keyword_offsets

_KEYWORDS = {
    "simp": "rewrites both sides by the listed equations, left to right, until none applies",
    "auto": "searches for a proof, with every equation so far or with those listed",
    "level": "tests the claim on a sample, at this significance level",
    "within": "lets the numbers differ by up to this tolerance",
    "interval": "gives a confidence interval of this level, by resampling",
}
_CITED = {
    "product": "uses the product rule for a conditional, or the chain rule for queries",
    "separation": "proves an independence from d-separation",
    "rule1": "adds or removes an observation, by rule 1 of the do-calculus",
    "rule2": "exchanges an intervention for an observation, by rule 2 of the do-calculus",
    "rule3": "adds or removes an intervention, by rule 3 of the do-calculus",
    "identify": "equates a query with its formula, or with any valid adjustment",
}


def word_note(token: Token, cursor: Cursor) -> str | None:
    """None where the word is a name: a user's own equation hides a tactic."""
    word = token.text
    if word in _KEYWORDS and token.offset in keyword_offsets(cursor.located.text):
        return f"{word} {_KEYWORDS[word]}"
    if word in _CITED and Sort.THEOREM in cursor.expected.sorts and not cursor.meaning():
        return f"{word} {_CITED[word]}"
    return None
