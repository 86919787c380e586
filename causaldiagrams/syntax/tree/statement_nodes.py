"""Any statement, and where it stands in its file."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.errors import Place
from causaldiagrams.syntax.tree.claim_nodes import ClaimStatement
from causaldiagrams.syntax.tree.declaration_nodes import DeclarationStatement
from causaldiagrams.syntax.tree.model_nodes import ModelStatement
from causaldiagrams.syntax.tree.proof_nodes import ProofStatement


class Unreadable(NamedTuple):
    """A statement with a syntax error, and the names that it seems to declare."""

    keyword: str
    names: Sequence[str]


Statement: TypeAlias = DeclarationStatement | ProofStatement | ClaimStatement | ModelStatement | Unreadable


class Located(NamedTuple):
    """A statement, the place of its first word, and its text up to the next statement."""

    statement: Statement
    place: Place
    text: str
