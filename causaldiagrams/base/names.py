"""How names are spelt in `.ctheory` text."""

import re

# Word characters, and the marks and joiners that many scripts need; `grammar/ctheory.lark` has the same.
_LETTER = (
    r"[\w'\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0711-\u167f"
    r"\u1700-\u1dff\u200c\u200d\u20d0-\u20f0\u3099\u309a\ua800-\uabff\ufe00-\ufe0f\U00010a00-\U00011fff\U0001e000-\U0001e94a]"
)
PLAIN_NAME = re.compile(rf"[^\W\d]{_LETTER}*(?:\.{_LETTER}+)*")

# Words that mean something of their own somewhere, and so are always safe only inside backticks.
KEYWORDS = frozenset(
    """_ and assert auto axiom by comb copy dag deterministic diagram discard do else eval free gen id
    identify if import in instrument latent let model morphism not or param probe refute return simp
    stochastic swap then theorem theory type use within""".split()  # noqa: SIM905
)


def quote(name: str) -> str:
    """`name` as text that reads back as that name. Inside backticks, a backtick is doubled."""
    if PLAIN_NAME.fullmatch(name) and name not in KEYWORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def unquote(text: str) -> str:
    """The name that `text` spells, with or without backticks."""
    return text[1:-1].replace("``", "`") if text[:1] == "`" == text[1:][-1:] else text
