"""Rational functions as factored sympy expressions, and those as text."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Callable
from itertools import starmap
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from causaldiagrams.base.names import quote
from causaldiagrams.base.tex import escape_latex
from causaldiagrams.numeric.exact_cost import affords_display, displaying
from causaldiagrams.numeric.polynomials import FieldElement, Polynomial, digits, size_of

_PRINTING_WORK = 100  # for sympy to print one term
_MOST_TERMS = 400  # that gain from being factored and put in order
_MOST_BITS = 2_000  # of a coefficient that sympy is sure to be allowed to print
_MOST_DEGREE = 40  # past this, factoring can take exponential time
_RESERVED = frozenset([*sympy.__all__, *dir(builtins), *keyword.kwlist])  # sympy reads these as no symbol


@displaying()
def factored(element: FieldElement) -> sympy.Expr:
    constant, factors = sympy.Integer(1), []
    for polynomial, sign in (element.numer, 1), (element.denom, -1):
        content, parts = _factor(polynomial)
        constant *= sympy.Integer(int(content)) ** sign
        for part, times in parts:
            if _is_negative_near_zero(part):  # `1 - p`, as people write it
                part, constant = -part, constant * (-1) ** times
            factors.append(part.as_expr() ** (times * sign))
    if abs(constant) == 1:
        return constant * sympy.Mul(*factors)
    return sympy.Mul(constant, *sympy.Mul.make_args(sympy.Mul(*factors)), evaluate=False)


def _is_negative_near_zero(polynomial: Polynomial) -> bool:
    lowest = min(map(sum, polynomial))
    return all(coefficient < 0 for powers, coefficient in polynomial.items() if sum(powers) == lowest)


def _factor(polynomial: Polynomial) -> tuple[int, list[tuple[Polynomial, int]]]:
    ring = polynomial.ring
    lowest = polynomial.tail_degrees()
    content, rest = polynomial.quo_term((lowest, ring.domain.one)).primitive()
    parts = [(symbol, times) for symbol, times in zip(ring.gens, lowest, strict=True) if times]
    used = [symbol for symbol, degree in zip(ring.symbols, rest.degrees(), strict=True) if degree]
    if not used:
        return content * rest.LC, parts
    (terms, length), degree = size_of(rest), max(rest.degrees())
    # Measured on random products. Sympy looks for a prime above the coefficients, hence the cube.
    work = 50 * terms * len(used) ** 2 * degree * (1 + length**3 // 64**3)
    is_linear = max(map(sum, rest)) == 1
    if is_linear or terms > _MOST_TERMS or degree > _MOST_DEGREE or not affords_display(work):
        return content, [*parts, (rest, 1)]
    unit, irreducible = rest.set_ring(ring.clone(symbols=tuple(used))).factor_list()
    return content * unit, parts + irreducible


class _Printer(StrPrinter):  # type: ignore[misc]
    def __init__(self, spell: Callable[[str], str]) -> None:
        super().__init__()
        self._spell = spell

    def _as_ordered_terms(self, total: Any, order: Any = None) -> list[Any]:
        return sorted(
            super()._as_ordered_terms(total, order), key=lambda term: term.could_extract_minus_sign()
        )

    def _print_Symbol(self, symbol: Any) -> str:
        return self._spell(symbol.name)


def _as_text(element: FieldElement, spell: Callable[[str], str]) -> str:
    if _affords_printing(element):
        return str(_Printer(spell).doprint(factored(element)))
    names = [spell(symbol.name) for symbol in element.field.symbols]
    return _expanded(element, names, "*", "{}**{}", "({})/({})")


def _affords_printing(element: FieldElement) -> bool:
    terms = len(element.numer) + len(element.denom)
    length = max(size_of(element.numer).bits, size_of(element.denom).bits)
    return terms <= _MOST_TERMS and length <= _MOST_BITS and affords_display(terms * _PRINTING_WORK)


def _expanded(element: FieldElement, names: list[str], times: str, power: str, over: str) -> str:
    """Term by term, which is many times faster than sympy prints."""

    def term(powers: tuple[int, ...], number: int) -> str:
        factors = [
            power.format(name, n) if n > 1 else name for name, n in zip(names, powers, strict=True) if n
        ]
        coefficient = [] if factors and abs(number) == 1 else [digits(abs(int(number)))]
        return ("- " if number < 0 else "+ ") + times.join(coefficient + factors)

    def total(polynomial: Polynomial) -> str:
        text = " ".join(starmap(term, polynomial.terms()))
        return text[2:] if text[0] == "+" else f"-{text[2:]}"

    above, below = total(element.numer), total(element.denom)
    return above if below == "1" else over.format(above, below)


def as_ctheory(element: FieldElement) -> str:
    # A star inside a name is set aside as a line break, which no name holds.
    text = _as_text(element, lambda name: quote(name).replace("*", "\n"))
    return text.replace("**", "^").replace("\n", "*")


def as_python(element: FieldElement) -> str:
    def spell(name: str) -> str:
        is_plain = name.isascii() and name.isidentifier() and name not in _RESERVED
        return name if is_plain else f"Symbol({name!r})"

    return _as_text(element, spell)


def as_latex(element: FieldElement) -> str:
    symbols = element.field.symbols
    names = {
        symbol: rf"\textit{{{escape_latex(symbol.name)}}}"
        for symbol in symbols
        if not re.fullmatch(r"[A-Za-z]+_?[0-9]*(?<!_)", symbol.name)
    }
    printer = LatexPrinter({"symbol_names": names})
    if _affords_printing(element):
        return str(printer.doprint(factored(element)))
    return _expanded(element, list(map(printer.doprint, symbols)), " ", "{{{}}}^{{{}}}", r"\frac{{{}}}{{{}}}")
