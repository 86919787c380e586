"""How names are spelt in `.ctheory` text."""

import re
from functools import cache

from causaldiagrams.base.grammars import pattern_of

# The words that are printed in backticks, since they may be keywords where a name could stand. A new keyword
# is special only where no name could stand, so it does not join these.
KEYWORDS = frozenset(
    """_ and assert auto axiom by comb copy dag deterministic diagram discard do else eval free gen id
    identify if import in instrument latent let model morphism not or param probe refute return simp
    stochastic swap then theorem theory type use within""".split()  # noqa: SIM905
)


@cache
def plain_name() -> re.Pattern[str]:
    """A name that needs no backticks. Its class of letters is slow to compile."""
    return re.compile(pattern_of("_PLAIN_NAME"))


def quote(name: str) -> str:
    """`name` as text that reads back as that name. Inside backticks, a backtick is doubled."""
    is_plain = (name.isascii() and name.isidentifier()) or plain_name().fullmatch(name)
    if is_plain and name not in KEYWORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def quote_outcome(outcome: str) -> str:
    """An outcome is a name or a number."""
    return outcome if re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", outcome) else quote(outcome)


def without_backticks(text: str) -> str:
    """A term as a picture shows it, with each name bare."""
    return re.sub(r"`(?:[^`]|``)+`", lambda name: unquote(name[0]), text)


def unquote(text: str) -> str:
    """The name that `text` spells, with or without backticks."""
    is_quoted = len(text) > 1 and text[0] == text[-1] == "`"
    return text[1:-1].replace("``", "`") if is_quoted else text
