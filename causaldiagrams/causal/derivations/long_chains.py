"""The lines that split a probability by the chain rule, and then rewrite each factor.

Each line repeats the whole formula, so `n` factors would take text that grows as `n²`. A long chain is split
into a few stretches instead. Each is one probability with a lemma of its own, and so on down: `n log n`.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from math import ceil

from causaldiagrams.causal.derivations.derivation import Derivation, Law, Line
from causaldiagrams.causal.formulas.factors import Probability, Product, heads

LONG = 10  # factors in a formula, from which its parts get lemmas
_STRETCHES = 3


def factorised(factors: Sequence[Derivation]) -> list[Line]:
    """From the product of the queries, however it is written, to that of their results."""
    products: list[Product] = [(factor.query,) for factor in factors]
    lines = [Line(tuple(chain(*products)), Law.PRODUCT)]
    # A lemma cannot be cited on a factor that nothing reads. Later queries read all that is before them.
    cites_lemmas = any(line.lemma for each in factors for line in each.lines)
    places = range(len(factors))
    for place in places if cites_lemmas else reversed(places):
        for formula, by in factors[place].lines:
            products[place] = formula
            lines.append(Line(tuple(chain(*products)), by))
    return lines


def in_stretches(factors: Sequence[Derivation]) -> list[Derivation]:
    """A few that have the same product, and the same results. The depth is logarithmic."""
    size = ceil(len(factors) / _STRETCHES)
    return [as_lemma(factors[start : start + size]) for start in range(0, len(factors), size)]


def as_lemma(factors: Sequence[Derivation]) -> Derivation:
    """Their product as one probability, which takes one line if a lemma can do the rest."""
    first = factors[0].query
    query = Probability(heads(factor.query for factor in factors), first.given, first.intervened)
    if len(factors) == 1:
        lines = factors[0].lines
    else:
        lines = factorised(factors if len(factors) <= _STRETCHES else in_stretches(factors))
    lemma = Derivation(query, lines)
    # With no conditions it is its mechanisms, among which the laws may leave a lemma nothing to match.
    return Derivation(query, [Line(lemma.result, lemma)]) if query.given and len(lines) > 1 else lemma
