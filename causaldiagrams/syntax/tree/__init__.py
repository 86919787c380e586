"""The syntax tree: what a `.ctheory` text says, before any name is looked up. A module for each subject.

Annotations are not postponed where they need not be, since `NamedTuple` would compile each at start-up.
"""
# ruff: noqa: F403

from causaldiagrams.syntax.tree.claim_nodes import *
from causaldiagrams.syntax.tree.declaration_nodes import *
from causaldiagrams.syntax.tree.model_nodes import *
from causaldiagrams.syntax.tree.proof_nodes import *
from causaldiagrams.syntax.tree.statement_nodes import *
from causaldiagrams.syntax.tree.term_nodes import *
