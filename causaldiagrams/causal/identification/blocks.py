"""The terms of a counterfactual as ordinary effects, and its formula from theirs.

A *block* is some districts that meet one outcome of each variable. Its factor is the effect on it of setting
its other parents, which any solver can look for.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError
from typing import NamedTuple

from causaldiagrams.causal.formulas.algebra import Algebra
from causaldiagrams.causal.formulas.effects import Effect
from causaldiagrams.causal.formulas.factors import (
    Factor,
    Namesake,
    Product,
    RatioAtOutcomes,
    SignedSum,
    Variables,
    Weight,
    causes_first,
    heads,
    summed,
    sums,
)
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.identification.cases import SignedTerm, TermRatio
from causaldiagrams.causal.identification.potential_outcomes import Outcome, Response, Responses, is_summed
from causaldiagrams.causal.query import Item, Query, Variable, names


class _Block(NamedTuple):
    members: list[Response]
    met: dict[str, Outcome]

    @property
    def parents(self) -> set[str]:
        return self.met.keys() - {each.name for each in self.members}


class _BlockEffect(NamedTuple):
    """A block's query, and the outcome or the wire that stands for some of its variables."""

    query: Query
    values: Mapping[str, str]


class BlockFormula:
    """Lists the `queries` to be solved, and joins their formulas.

    `wires` names each wire of the query's entries, and `query` has just those wires.
    """

    def __init__(self, quotient: TermRatio, query: Query, wires: Mapping[int, str]) -> None:
        self._above, self._below = quotient.above, quotient.below
        self._query, self._wires = query, wires
        given = self._conditions_of_one_block()
        if given is not None:
            self._below = []
        self._effects = {term: [*self._effects_of(term.responses, given or [])] for term in self._above}
        self._effects |= {term: [*self._effects_of(term.responses, [])] for term in self._below}
        self.queries = [*dict.fromkeys(each.query for effects in self._effects.values() for each in effects)]

    def formula(self, solved: Mapping[Query, Formula], namesakes: Mapping[Variable, str]) -> Formula:
        """From a formula for each of `queries`."""
        query, first = self._query, self._above[0]
        order = first.responses.worlds.dag.order
        given = names(query.conditions)
        targets = names(query.targets) - given
        fixed, algebra = self._fixed(), Algebra(order)
        head = targets.union(fixed)

        def total(terms: Sequence[SignedTerm], head: Variables, is_above: bool) -> Product:
            are_weighed = is_above or len({term.case for term in terms}) > 1
            products = []
            for term in terms:
                factors = self._product(term, solved, algebra, fixed if is_above else {})
                weights = self._weights(term.case) if are_weighed else ()
                products.append((term.sign, weights + factors))
            return products[0][1] if len(terms) == 1 else (SignedSum(head, products),)

        product = total(self._above, head, is_above=True)
        if self._below:
            product = (RatioAtOutcomes(head, product, total(self._below, frozenset(), is_above=False)),)
        elif not _is_diagram(product, head):
            product = (SignedSum(head, [(1, product)]),)
        if query.mean:
            product = summed(targets, (*map(Weight, query.targets), *product))
        intervened = names(item for item in query.conditions if item.intervened)
        effect = Effect(query, head, intervened, given - intervened, (), fixed)
        return Formula(effect, product, order, joins=False, namesakes=namesakes)

    def _conditions_of_one_block(self) -> list[Response] | None:
        """The responses below the line, if dividing by their chance only conditions one block above it."""
        above, below = self._above[0].responses, self._below[0].responses
        if len(self._below) == 1 and not below.needed:
            return []
        if len(self._above) > 1 or len(self._below) > 1:
            return None
        (whole, *_), (part, *others) = _blocks(above, below.needed), _blocks(below, ())
        seen = [each for each in below.needed if each in below.about]
        is_within = {*part.members} <= {*whole.members} and part.parents <= whole.parents
        are_points = all(
            above.outcome.get(r) == below.outcome[r] and not is_summed(below.outcome[r]) for r in seen
        )
        return seen if is_within and are_points and not others else None

    def _effects_of(self, responses: Responses, given: Sequence[Response]) -> Iterator[_BlockEffect]:
        blocks = _blocks(responses, given)
        handed = {block.met[name] for block in blocks for name in block.parents if is_summed(block.met[name])}
        for block in blocks:
            shown = [r for r in block.members if r in responses.about or responses.outcome[r] in handed]
            values = {name: self._value(responses, name, block.met[name]) for name in block.parents}
            values |= {
                r.name: self._wire(responses, r) or self._value(responses, r.name, responses.outcome[r])
                for r in shown
            }
            done = [_item(name, values, True) for name in responses.worlds.dag.in_order(block.parents)]
            seen = [_item(each.name, values) for each in shown if each in given]
            targets = tuple(_item(each.name, values) for each in shown if each not in given)
            yield _BlockEffect(Query(targets, (*done, *seen)), values)

    def _wire(self, responses: Responses, response: Response) -> Namesake | None:
        """The query's first wire on a response."""
        wires = [self._wires[entry.wire] for entry in responses.about.get(response, ()) if entry.is_wire]
        return Namesake(wires[0], response.name) if wires else None

    def _value(self, responses: Responses, name: str, outcome: Outcome) -> str:
        if isinstance(outcome, str):
            return outcome
        return self._wire(responses, responses.source[outcome]) or Namesake(name, name)

    def _fixed(self) -> dict[str, str]:
        """The outcomes that the targets name, if there is one term to have them."""
        first, *others = self._above
        if others:
            return {}
        taken = {*self._wires.values(), *[each.name for term in self._below for each in term.responses.about]}
        targets = [item for effect in self._effects[first] for item in effect.query.targets]
        return {
            i.variable.name: i.outcomes[0] for i in targets if i.outcomes and i.variable.name not in taken
        }

    def _product(
        self, term: SignedTerm, solved: Mapping[Query, Formula], algebra: Algebra, fixed: Mapping[str, str]
    ) -> Product:
        responses = term.responses
        bound = [
            r for r in responses.needed if is_summed(responses.outcome[r]) and not self._wire(responses, r)
        ]
        factors: list[Factor] = [
            Weight(entry.item._replace(variable=Variable(response.name)))
            for response in bound
            for entry in responses.about.get(response, ())
        ]
        for query, values in self._effects[term]:
            unsaid = {
                name: value
                for name, value in (solved[query].effect.fixed | {**values}).items()
                if value != (name if isinstance(value, Namesake) else fixed.get(name))
            }
            factors += [algebra.substituted(factor, unsaid) for factor in solved[query].factors]
        return sums(factors, frozenset(each.name for each in bound))

    def _weights(self, case: Responses) -> Product:
        """What a case says of the query's wires."""
        items = []
        for response, entries in case.about.items():
            if not (first := self._wire(case, response)):
                continue
            events = [entry.item for entry in entries if not entry.is_wire]
            if isinstance(outcome := case.outcome[response], str):
                is_assumed = any(entry in case.assumed for entry in entries)
                events = [] if is_assumed else [Item(Variable(first), (outcome,))]
            items += [event._replace(variable=Variable(first)) for event in events]
            others = {self._wires[entry.wire] for entry in entries if entry.is_wire} - {first}
            items += [Item(Variable(other), (first,)) for other in sorted(others)]
        return tuple(map(Weight, items))


def _item(name: str, values: Mapping[str, str], intervened: bool = False) -> Item:
    outcomes = None if isinstance(values[name], Namesake) else (values[name],)
    return Item(Variable(name), outcomes, intervened=intervened)


def _blocks(responses: Responses, first: Sequence[Response]) -> list[_Block]:
    """Each district joins the first block that it can, starting with the districts of `first`."""
    blocks: list[_Block] = []
    for district in sorted(responses.groups(responses.worlds.hidden), key={*first}.isdisjoint):
        met = dict(pair for response in district for pair in responses.mentions(response))
        for block in blocks:
            if all(block.met.get(name, outcome) == outcome for name, outcome in met.items()):
                block.members.extend(district)
                block.met.update(met)
                break
        else:
            blocks.append(_Block(district, met))
    return blocks


def _is_diagram(product: Product, head: Variables) -> bool:
    """Two blocks may each be set to what the other gives, and a setting may test a wire that has a source."""
    try:
        drawn = [wires[name] for factor, wires in causes_first(product) for name in factor.head]
    except CycleError:
        return False
    return heads(product) == head and len({*drawn}) == len(drawn)
