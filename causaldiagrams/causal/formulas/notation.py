"""Formulas and queries, as text and as LaTeX."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import chain, groupby
from typing import NamedTuple

from causaldiagrams.base.names import quote
from causaldiagrams.base.tex import MATH_MACROS
from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Probability,
    Product,
    Ratio,
    Setting,
    SignedSum,
    Sum,
    Zero,
    as_written,
    bottom_up,
    parts,
)
from causaldiagrams.causal.query import Item, Query, Variable

_LONGEST_IN_FULL = 60  # factors; a longer formula names the parts that it repeats
_MATH_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{} "}
    | {"\\": r"{\backslash}", "^": r"{\wedge}", "~": r"{\sim}", "-": r"\text{-}"}
    | {character: f"{{{macro}}}" for character, macro in MATH_MACROS.items()}
)


class Notation(NamedTuple):
    """How names are spelt, and templates for the rest."""

    name: Callable[[str], str]
    bar: str
    times: str
    do: str
    sum_of_one: str
    sum_of_several: str
    group: str
    ratio: str
    operand: str  # of a ratio, unless it is one probability
    indicator: str
    unequal: str
    within: str
    outside: str
    or_equal: Mapping[str, str]  # other spellings of `<=` and `>=`
    part: str
    where: str


def _latex_name(name: str) -> str:
    if indexed := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{indexed[1]}_{{{indexed[2]}}}" if indexed[2] else name
    # An accented letter exists only in text mode.
    return r"\mathit{" + re.sub(r"[^\0-\x7f]+", r"\\textit{\g<0>}", name.translate(_MATH_ESCAPES)) + "}"


TEXT = Notation(
    name=quote,
    bar=" | ",
    times=" ",
    do="do({})",
    sum_of_one="Σ_{} {}",
    sum_of_several="Σ_{{{}}} {}",
    group="[{}]",
    ratio="{} / {}",
    operand="[{}]",
    indicator="1({})",
    unequal="{} != {}",
    within="{} in {{{}}}",
    outside="{} not in {{{}}}",
    or_equal={},
    part="F{}",
    where="\n  where {} = {}",
)
LATEX = Notation(
    name=_latex_name,
    bar=r" \mid ",
    times=r" \, ",
    do=r"\mathrm{{do}}({})",
    sum_of_one=r"\sum_{{{}}} {}",
    sum_of_several=r"\sum_{{{}}} {}",
    group=r"\left[ {} \right]",
    ratio=r"\frac{{{}}}{{{}}}",
    operand="{}",
    indicator=r"\mathbf{{1}}({})",
    unequal=r"{} \neq {}",
    within=r"{} \in \{{{}\}}",
    outside=r"{} \notin \{{{}\}}",
    or_equal={"<=": r"\leq", ">=": r"\geq"},
    part="F_{{{}}}",
    where=r", \quad {} = {}",
)


def show_query(query: Query, style: Notation) -> str:
    def show(items: Iterable[Item]) -> str:
        return ", ".join(_event(show_variable(item.variable, style), item, style) for item in items)

    stretches = groupby(query.conditions, lambda item: item.intervened)
    conditions = ", ".join(
        style.do.format(show(items)) if intervened else show(items) for intervened, items in stretches
    )
    return f"{'E' if query.mean else 'P'}({_conditioned(show(query.targets), conditions, style)})"


def _conditioned(targets: str, conditions: str, style: Notation) -> str:
    return f"{targets}{style.bar}{conditions}" if conditions else targets


def show_variable(variable: Variable, style: Notation) -> str:
    return trampoline(_in_world(variable, style))


def _in_world(variable: Variable, style: Notation) -> Recursive[str]:
    """The variable, with what is set in its world."""
    settings = []
    for name, value in variable.world:
        shown = show_outcome(value, style) if isinstance(value, str) else (yield _in_world(value, style))
        settings.append(f"{style.name(name)} = {shown}")
    return style.name(variable.name) + (f"[{', '.join(settings)}]" if settings else "")


def _event(name: str, item: Item, style: Notation) -> str:
    if item.outcomes is None:
        return name
    if item.bound:
        sign, limit = item.bound
        return f"{name} {style.or_equal.get(sign, sign)} {show_outcome(limit, style)}"
    outcomes = ", ".join(show_outcome(outcome, style) for outcome in item.outcomes)
    if len(item.outcomes) == 1:
        return (style.unequal if item.negated else "{} = {}").format(name, outcomes)
    return (style.outside if item.negated else style.within).format(name, outcomes)


def show_outcome(outcome: str, style: Notation) -> str:
    return outcome if re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", outcome) else style.name(outcome)


class _Use(NamedTuple):
    """How a variable is written at some place in a formula."""

    primes: int = 0
    outcome: str | None = None


_Scope = Mapping[str, _Use]


class FormulaWriter:
    """Writes one formula. A variable that is bound while it is already in use gains a prime."""

    def __init__(
        self, style: Notation, ordered: Callable[[Iterable[str]], list[str]], variables: Collection[str]
    ) -> None:
        self.style, self.ordered, self.variables = style, ordered, variables
        self.named: dict[Factor, str] = {}

    def write(self, product: Product, free: Iterable[str], fixed: Mapping[str, str]) -> str:
        self.named = {part: self.style.part.format(n) for n, part in enumerate(_repeated(product), 1)}
        text = trampoline(self._product(product, {name: _Use(0, fixed.get(name)) for name in free}))
        for factor in reversed(self.named):
            scope = dict.fromkeys(factor.free, _Use())
            text += self.style.where.format(
                self._call(factor, scope), trampoline(self._factor(factor, scope))
            )
        return text

    def _product(self, product: Product, scope: _Scope) -> Recursive[str]:
        texts = []
        for factor in product:
            if factor in self.named:
                texts.append(self._call(factor, scope))
                continue
            text, written = (yield self._factor(factor, scope)), as_written(factor)
            if isinstance(factor, SignedSum):
                text = self.style.group.format(text) if len(product) > 1 else text
            elif factor is not product[-1] and parts(written):  # which would seem to take in what follows
                text = (self.style.group if isinstance(written, Sum) else self.style.operand).format(text)
            texts.append(text)
        return self.style.times.join(texts) or "1"

    def _factor(self, factor: Factor, scope: _Scope) -> Recursive[str]:
        style = self.style
        if isinstance(factor, Probability):
            done = style.do.format(self._values(factor.intervened, scope)) if factor.intervened else ""
            conditions = ", ".join(filter(None, [self._values(factor.given, scope), done]))
            return f"P({_conditioned(self._values(factor.head, scope), conditions, style)})"
        if isinstance(factor, Sum):
            return (yield from self._sum(factor, scope))
        if isinstance(factor, Ratio):
            numerator = yield self._operand(factor.numerator, scope)
            return style.ratio.format(numerator, (yield self._operand(factor.denominator, scope)))
        if isinstance(factor, SignedSum):
            text = ""
            for sign, term in factor.terms:
                text += (" + " if sign > 0 else " - ") + (yield self._product(term, scope))
            return text.removeprefix(" + ")
        if isinstance(factor, Setting):
            return self._values(factor.head, {factor.variable: _Use(0, factor.outcome)})
        if isinstance(factor, Zero):
            return "0"
        name = factor.item.variable.name
        outcome = scope[name].outcome
        value = self._name(name, scope) if outcome is None else show_outcome(outcome, style)
        if factor.item.outcomes is None:
            return value
        return style.indicator.format(_event(value, factor.item, style))

    def _sum(self, factor: Sum, scope: _Scope) -> Recursive[str]:
        settings = {part.variable: part.outcome for part in factor.factors if isinstance(part, Setting)}
        summed = self.ordered(factor.bound.difference(settings))
        inner = {**scope, **{name: _Use(self._primes(name, scope)) for name in summed}}
        inner |= {name: scope.get(name, _Use())._replace(outcome=settings[name]) for name in settings}
        rest = tuple(part for part in factor.factors if not isinstance(part, Setting))
        text: str = yield self._product(rest, inner)
        bound = ", ".join(self._name(name, inner) for name in summed)
        template = self.style.sum_of_one if bound.isalnum() else self.style.sum_of_several
        return template.format(bound, text) if summed else text

    def _operand(self, product: Product, scope: _Scope) -> Recursive[str]:
        text: str = yield self._product(product, scope)
        is_simple = len(product) == 1 and isinstance(as_written(product[0]), Probability)
        return text if is_simple else self.style.operand.format(text)

    def _call(self, factor: Factor, scope: _Scope) -> str:
        return f"{self.named[factor]}({self._values(factor.free, scope)})"

    def _values(self, variables: Iterable[str], scope: _Scope) -> str:
        return ", ".join(
            self._name(name, scope)
            if (outcome := scope[name].outcome) is None
            else f"{self.style.name(name)} = {show_outcome(outcome, self.style)}"
            for name in self.ordered(variables)
        )

    def _name(self, name: str, scope: _Scope) -> str:
        return self.style.name(name) + "'" * scope[name].primes

    def _primes(self, name: str, scope: _Scope) -> int:
        primes = scope[name].primes + 1 if name in scope else 0
        while primes and name + "'" * primes in self.variables:
            primes += 1
        return primes


def _repeated(product: Product) -> list[Factor]:
    """The compound factors used more than once, if writing them out each time would be too long."""
    factors = bottom_up(product)
    size: dict[Factor, int] = {}
    for factor in factors:
        size[factor] = 1 + sum(size[part] for part in parts(factor))
    if sum(size[factor] for factor in product) <= _LONGEST_IN_FULL:
        return []
    uses = Counter(chain(product, *map(parts, factors)))
    return [factor for factor in factors if uses[factor] > 1 and parts(as_written(factor))]
