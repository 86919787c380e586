"""The proof kernel: every check behind `proved`. Matchers and searches merely propose certificates.

This is its whole interface, listed in one place as in HOL Light's `fusion.ml`. Import it from here.

Rules, each of which makes a `Theorem` or raises `Rejected`:

    assume(name, lhs, rhs)                            lhs = rhs, resting on itself
    certify(left, right, isomorphism)                 two diagrams that checked edits make the same
    chain(name, steps)                                a = b and b = c give a = c
    instantiate(name, theorem, substitution, proofs)  a theorem holds wherever its axioms and kinds do

A theorem carries the axioms and generators that its proof used. The `Signature` has those in force:

    declare(generators), add_axiom(name, lhs, rhs)    extend it
    include(other), fork()                            import one; share one with a nested scope
    accept(name, steps, goal)                         the verdict `proved`: this goal, from this signature

The edits are `Add`, `Delete`, `Share` and `Rewrite`. A prover may try them on an `EditableGraph` of its own,
and may ask `Substitution` and `kind_laws` what `instantiate` will want. The kernel works all that out again.

It never uses the normal form. Only `instantiate` builds diagrams, for which it trusts `Composite`.
"""

from causaldiagrams.kernel.edits import BOUNDARY, Add, Delete, Edit, EditableGraph, Rewrite, Share, Use
from causaldiagrams.kernel.rules import Substitution, assume, certify, chain, instantiate, kind_laws
from causaldiagrams.kernel.signature import Signature
from causaldiagrams.kernel.theorems import Rejected, Theorem

__all__ = [
    "BOUNDARY", "Add", "Delete", "Edit", "EditableGraph", "Rejected", "Rewrite", "Share", "Signature",
    "Substitution", "Theorem", "Use", "assume", "certify", "chain", "instantiate", "kind_laws",
]  # fmt: skip
