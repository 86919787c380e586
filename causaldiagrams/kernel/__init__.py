"""The proof kernel: every check behind `proved`. Matchers and searches merely propose certificates.

This is its whole interface, listed in one place as in HOL Light's `fusion.ml`. Import it from here.

Rules, each of which makes a `Theorem` or raises `Rejected`:

    assume(name, lhs, rhs)                            lhs = rhs, resting on itself
    certify(left, right, isomorphism)                 two diagrams that checked edits make the same
    chain(name, steps)                                a = b and b = c give a = c
    instantiate(name, theorem, substitution, proofs)  a theorem holds wherever its axioms and kinds do
    define(conditional)                               a joint is its marginal, and then its conditional
    cancel(axiom, source, sides, proof)               terms equal under a source of full support are equal
    postulate(name, types, generators, axioms, ...)   a rule with "for all" and "if", taken on trust

A theorem carries the assumptions and generators that its proof used. The `Signature` has those in force:

    declare(generators), add_axiom(name, lhs, rhs)    extend it
    add_support(name, support)                        `full(p)` or `positive(G)`; `covers` says of what
    add_postulate(postulate)                          put one in force
    include(other), fork()                            import one; share one with a nested scope
    accept(name, steps, goal)                         the verdict `proved`: this goal, from this signature

The edits are `Add`, `Delete`, `Share` and `Rewrite`. A prover may try them on an `EditableGraph` of its own,
and may ask `Substitution`, `kind_laws`, `product_rule` and `under` what a rule will want. The kernel works
all that out again.

It never trusts the normal form: a conditional is defined by whichever diagram its label holds. To build the
diagrams that a rule speaks of, it trusts `Builder` and `Composite`.
"""

from causaldiagrams.kernel.conditioning import cancel, define, product_rule, under
from causaldiagrams.kernel.edits import BOUNDARY, Add, Delete, Edit, EditableGraph, Rewrite, Share, Use
from causaldiagrams.kernel.postulates import postulate
from causaldiagrams.kernel.rules import (
    Substitution,
    assume,
    certify,
    chain,
    counterparts,
    instantiate,
    kind_laws,
)
from causaldiagrams.kernel.signature import Signature
from causaldiagrams.kernel.supports import Positivity, Support, covers
from causaldiagrams.kernel.theorems import ExactDiagram, FullSupport, Postulate, Rejected, Theorem

__all__ = [
    "Add", "BOUNDARY", "Delete", "Edit", "EditableGraph", "ExactDiagram", "FullSupport", "Positivity",
    "Postulate", "Rejected", "Rewrite", "Share", "Signature", "Substitution", "Support", "Theorem", "Use",
    "assume", "cancel", "certify", "chain", "counterparts", "covers", "define", "instantiate", "kind_laws",
    "postulate", "product_rule", "under",
]  # fmt: skip
