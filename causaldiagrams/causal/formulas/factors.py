"""The parts of an identification formula.

A product is a tuple of factors. Each factor but a weight is a distribution of its `head`, given the rest of
its `free` variables. Factors are shared, and compare by identity.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from graphlib import TopologicalSorter
from itertools import count
from typing import NamedTuple, TypeAlias

from causaldiagrams.base.trampoline import post_order
from causaldiagrams.base.union_find import UnionFind
from causaldiagrams.causal.criteria.projection import Projection
from causaldiagrams.causal.query import Item

Variables: TypeAlias = frozenset[str]


class Namesake(str):
    """The name of a wire that holds an outcome of `variable`, as `M'` may for `M` in a second world.

    It may stand wherever an outcome does.
    """

    variable: str

    def __new__(cls, name: str, variable: str = "") -> Namesake:
        namesake = super().__new__(cls, name)
        namesake.variable = variable
        return namesake


def variable_of(name: str) -> str:
    return name.variable if isinstance(name, Namesake) else name


def _with_namesakes(name: str, outcomes: Iterable[str]) -> Variables:
    return frozenset([name, *[each for each in outcomes if isinstance(each, Namesake)]])


class Probability:
    """`P(head | given, do(intervened))`. With no `do`, it is read off the observed distribution."""

    def __init__(self, head: Variables, given: Variables, intervened: Variables = frozenset()) -> None:
        self.head, self.given, self.intervened = head, given, intervened
        self.free = head.union(given, intervened)


def probability_in(graph: Projection, head: int, given: int, intervened: int) -> Probability:
    """From bit sets."""
    return Probability(graph.variables(head), graph.variables(given), graph.variables(intervened))


class Sum:
    """A product, summed over the variables that are `bound`."""

    def __init__(self, bound: Variables, factors: Product) -> None:
        self.bound, self.factors = bound, factors
        self.head = heads(factors) - bound
        self.free = mentioned(factors) - bound


class Ratio:
    """A conditional: the denominator is the numerator summed over `head`."""

    def __init__(self, head: Variables, numerator: Product, denominator: Product) -> None:
        self.head, self.numerator, self.denominator = head, numerator, denominator
        self.free = mentioned(numerator)

    @property
    def divisor(self) -> Product:
        """The denominator as it is estimated, so that the ratio adds up to 1 in any sample."""
        return (Sum(self.head, self.numerator),)


class RatioAtOutcomes(Ratio):
    """A conditional whose numerator holds only at the outcomes asked for, and so cannot be summed."""

    def __init__(self, head: Variables, numerator: Product, denominator: Product) -> None:
        super().__init__(head, numerator, denominator)
        self.free |= mentioned(denominator)

    @property
    def divisor(self) -> Product:
        return self.denominator


class SignedSum:
    """Products that are added or subtracted, which give a distribution of `head` only all together."""

    def __init__(self, head: Variables, terms: Sequence[tuple[int, Product]]) -> None:
        self.head, self.terms = head, terms
        self.free = head.union(*[mentioned(product) for _, product in terms])


class Weight:
    """1 where the event `item` holds and 0 elsewhere; or, if it names no outcomes, its variable's value."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.head: Variables = frozenset()
        self.free = _with_namesakes(item.variable.name, item.outcomes or ())


class Setting:
    """Certainty that a variable has one outcome. In a sum over that variable, it substitutes."""

    def __init__(self, variable: str, outcome: str) -> None:
        self.variable, self.outcome = variable, outcome
        self.head, self.free = frozenset([variable]), _with_namesakes(variable, [outcome])


class Zero:
    """The chance of an event that cannot happen, whatever the outcomes of `head`."""

    def __init__(self, head: Variables) -> None:
        self.head = self.free = head


Simple: TypeAlias = Probability | Ratio | SignedSum | Weight | Setting | Zero  # one table
Factor: TypeAlias = Simple | Sum
Product: TypeAlias = tuple[Factor, ...]


def heads(factors: Iterable[Factor]) -> Variables:
    return frozenset().union(*[factor.head for factor in factors])


def mentioned(factors: Iterable[Factor]) -> Variables:
    return frozenset().union(*[factor.free for factor in factors])


def linked(factors: Iterable[Factor], bound: Set[str]) -> list[list[Factor]]:
    """The groups of factors that the `bound` variables link."""
    groups: UnionFind[Factor] = UnionFind()
    first_user: dict[str, Factor] = {}
    listed = list(factors)
    for factor in listed:
        for variable in factor.free & bound:
            groups.union(factor, first_user.setdefault(variable, factor))
    return list(groups.groups(listed))


def summed(bound: Variables, product: Product) -> Product:
    return (Sum(bound, product),) if bound else product


def sums(factors: Iterable[Factor], bound: Variables) -> Product:
    """The product, summed over `bound`, with each factor outside the sums that it does not need."""
    groups = [(mentioned(group) & bound, tuple(group)) for group in linked(factors, bound)]
    return tuple(Sum(summed, group) if summed else group[0] for summed, group in groups)


def singly(names: Iterable[str]) -> list[Variables]:
    return [frozenset([name]) for name in names]


def chain_rule(
    parts: Iterable[Variables], given: Variables, intervened: Variables = frozenset()
) -> list[Probability]:
    """The probability of each part that is not empty, given the parts before it."""
    chain = []
    for part in filter(None, parts):
        chain.append(Probability(part, given, intervened))
        given |= part
    return chain


def joined(factors: list[Factor]) -> list[Factor]:
    """With `P(A, B | C)` for `P(B | A, C) P(A | C)`."""
    others = [factor for factor in factors if not isinstance(factor, Probability)]
    chains: dict[tuple[Variables, Variables], Probability] = {}
    for factor in sorted(factors, key=lambda factor: len(factor.free)):
        if isinstance(factor, Probability):
            start = chains.pop((factor.given, factor.intervened), None)
            whole = Probability(start.head | factor.head, start.given, start.intervened) if start else factor
            chains[whole.head | whole.given, whole.intervened] = whole
    return [*chains.values(), *others]


def parts(factor: Factor) -> Product:
    if isinstance(factor, Ratio):
        return factor.numerator + factor.denominator
    if isinstance(factor, SignedSum):
        return tuple(part for _, product in factor.terms for part in product)
    return factor.factors if isinstance(factor, Sum) else ()


def as_written(factor: Factor) -> Factor:
    """The one factor inside any sums that only substitute, and so have no sign."""
    while isinstance(factor, Sum):
        inner = [part for part in factor.factors if not isinstance(part, Setting)]
        if len(inner) > 1 or factor.bound - heads(part for part in factor.factors if part not in inner):
            break
        (factor,) = inner
    return factor


def bottom_up(product: Product) -> list[Factor]:
    """Every factor within `product` once, each after its parts."""
    return post_order(product, parts)


def rebuilt(
    product: Product,
    arrange: Callable[[list[Factor]], Product] = tuple,
    replace: Callable[[Probability], Probability] = lambda probability: probability,
) -> Product:
    """A copy with `arrange` applied to each product and `replace` to each probability. Nested sums merge."""
    image: dict[Factor, Factor] = {}

    def mapped(factors: Product) -> Product:
        return arrange([image[factor] for factor in factors])

    for factor in bottom_up(product):
        if isinstance(factor, Sum):
            bound, inner = factor.bound, mapped(factor.factors)
            if len(inner) == 1 and isinstance(inner[0], Sum):
                bound, inner = bound | inner[0].bound, inner[0].factors
            image[factor] = Sum(bound, inner)
        elif isinstance(factor, Ratio):
            image[factor] = type(factor)(factor.head, mapped(factor.numerator), mapped(factor.denominator))
        elif isinstance(factor, SignedSum):
            image[factor] = SignedSum(factor.head, [(sign, mapped(term)) for sign, term in factor.terms])
        else:
            image[factor] = replace(factor) if isinstance(factor, Probability) else factor
    return mapped(product)


class Wire(NamedTuple):
    """A variable, and which sum binds it (0 if none does)."""

    variable: str
    binder: int = 0


Wired: TypeAlias = tuple[Simple, dict[str, Wire]]


def flattened(product: Product) -> Iterator[Wired]:
    """`product` as one sum over all bound wires: each factor, with the wire of each of its free variables."""
    binders = count(1)
    stack: list[tuple[Factor, dict[str, int]]] = [(factor, {}) for factor in product]
    while stack:
        factor, scope = stack.pop()
        if isinstance(factor, Sum):
            inner = scope | dict.fromkeys(factor.bound, next(binders))
            stack += [(part, inner) for part in factor.factors]
        else:
            yield factor, {variable: Wire(variable, scope.get(variable, 0)) for variable in factor.free}


def causes_first(product: Product) -> list[Wired]:
    """`flattened`, with each factor after those that give its inputs."""
    boxes = list(flattened(product))
    source = {wires[name]: box for box, (factor, wires) in enumerate(boxes) for name in factor.head}
    needs = {
        box: sorted(source[wires[name]] for name in factor.free - factor.head if wires[name] in source)
        for box, (factor, wires) in enumerate(boxes)
    }
    return [boxes[box] for box in TopologicalSorter(needs).static_order()]
