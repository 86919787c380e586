"""Completion on terms as a search among diagrams: translate the goal, complete, and translate the proof."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import NamedTuple

from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.diagram import Diagram, Type
from causaldiagrams.prover.auto.facts import Fact, GivenOutput, TermStep, length_of
from causaldiagrams.prover.auto.first_order import (
    Bindings,
    Symbol,
    Term,
    TooLarge,
    match,
    replace,
    substitute,
    subterm_at,
    subterms,
    typed_variables,
    variable,
)
from causaldiagrams.prover.auto.lemmas import Lemma, LemmaStep
from causaldiagrams.prover.auto.orders import KnuthBendixOrder, PathOrder, precedence
from causaldiagrams.prover.auto.paths import Search
from causaldiagrams.prover.auto.term_completion import Scoring, Selection, TermCompletion
from causaldiagrams.prover.auto.translation import (
    Translation,
    Untranslatable,
    algebraic,
    given_wires,
    term_diagram,
)
from causaldiagrams.prover.rewrite_rules import hole_of

_WORTH_A_SECOND_LOOK = range(9, 1000)  # steps, in a proof
_SECOND_LOOK = 150_000  # work


class Strategy(NamedTuple):
    """With `names_goal`, each subterm of the goal weighs as one symbol, which draws the search to it."""

    order: type[KnuthBendixOrder | PathOrder]
    names_goal: bool = False
    selection: Selection = Selection([Scoring(depth=8), Scoring(depth=1, variable=5)], unoriented=8)


GOAL_BLIND = Strategy(KnuthBendixOrder)
GOAL_DIRECTED = Strategy(KnuthBendixOrder, names_goal=True)
UNFOLDING = Strategy(PathOrder)
# Favouring consequences with short proofs finds fewer goals, so it is tried only on one already found.
_FRUGAL = Selection([Scoring(depth=0)], step=1.5)


class NoProof(Exception):
    """Completion has ended with rules that decide the goal, and they leave its sides apart."""


def complete_terms(
    source: Diagram,
    target: Diagram,
    equations: Sequence[tuple[Diagram, Diagram]],
    strategy: Strategy,
    budget: Budget,
) -> Search:
    """Search with those of the `equations` that can be read as equations between terms."""
    lemma = yield from _attempt(source, target, equations, strategy, budget)
    if lemma and lemma.length in _WORTH_A_SECOND_LOOK:
        with suppress(Exhausted, NoProof):
            frugal = strategy._replace(selection=_FRUGAL)
            other = yield from _attempt(source, target, equations, frugal, Budget(_SECOND_LOOK))
            return other if other and other.length < lemma.length else lemma
    return lemma


def _attempt(
    source: Diagram,
    target: Diagram,
    equations: Sequence[tuple[Diagram, Diagram]],
    strategy: Strategy,
    budget: Budget,
) -> Generator[None, None, Lemma | None]:
    usable = algebraic(equations)
    if not usable:
        return None
    with suppress(TooLarge, Untranslatable):
        translation = Translation(source, target, usable.values(), budget)
        as_terms = {index: translation.equations(*sides) for index, sides in usable.items()}
        least = {wire: translation.name(term) for wire, term in translation.witnesses().items()}
        given = [
            Fact(*terms, GivenOutput(index, output))
            for index, (lhs, _) in usable.items()
            if least.keys() >= set(lhs.dom)  # an equation holds only where there is a wire for each input
            for output, terms in enumerate(as_terms[index])
        ]
        names = _names_of_subterms(translation) if strategy.names_goal else []
        ranks = precedence(translation.symbols, [(fact.lhs, fact.rhs) for fact in given])
        ranks |= {term.symbol: ~rank for rank, term in enumerate(least.values())}
        completion = TermCompletion(strategy.order(ranks, budget).greater, least, strategy.selection, budget)
        try:
            steps = yield from completion.join(*translation.goal, [*given, *names])
            # With no steps, the sides differ only in how often they run a box, which a term does not say.
            if steps and length_of(steps):
                return _Lemmas(translation, usable, least).of_goal(steps)
        finally:
            for symbol in translation.symbols:  # terms and their symbols form cycles, and are very many
                symbol.terms.clear()
        if len(usable) == len(equations) and translation.is_whole and completion.is_decisive:
            raise NoProof
    return None


def _names_of_subterms(translation: Translation) -> list[Fact]:
    """Flatten the goal: define a constant for each subterm, by one symbol applied to constants."""
    names: dict[Term, Term] = {}
    facts = []
    parts = dict.fromkeys([term for side in translation.goal for path, term in subterms(side) if path])
    for term in sorted(parts, key=lambda term: term.size):
        names[term] = translation.name(term) if term.arguments else term
        if term.arguments:
            flat = term.symbol(*[names[argument] for argument in term.arguments])
            facts.append(Fact(flat, names[term], term.symbol.cod, []))
    return facts


class _Lemmas:
    """Makes a lemma of each fact of a proof. Its inputs are its variables and the wires that it mentions."""

    def __init__(
        self, translation: Translation, equations: dict[int, tuple[Diagram, Diagram]], least: dict[str, Term]
    ) -> None:
        self.translation, self.equations, self.least = translation, equations, least
        self.made: dict[Fact, tuple[Lemma | int, dict[Term, str], Symbol]] = {}  # with its inputs and hole

    def of_goal(self, steps: Sequence[TermStep]) -> Lemma:
        stack = [step.fact for step in steps if step.fact.length]
        while stack:
            fact = stack.pop()
            cited = [] if isinstance(fact.proof, GivenOutput) else [step.fact for step in fact.proof]
            if waiting := [each for each in cited if each.length and each not in self.made]:
                stack += fact, *waiting
            elif fact not in self.made:
                self._make(fact)
        holed = self._holed(steps, "", {})
        return Lemma(
            [LemmaStep(self.translation.diagram(term), by, forwards) for term, by, forwards in holed]
        )

    def _make(self, fact: Fact) -> None:
        if isinstance(fact.proof, GivenOutput):
            side = self.equations[fact.proof.equation][0]
            inputs = {variable(index): wire for index, wire in enumerate(side.dom)}
            self.made[fact] = fact.proof.equation, inputs, _hole(side.dom, side.cod, fact.proof.output)
            return
        inputs = typed_variables(fact.lhs, fact.wire) | typed_variables(fact.rhs, fact.wire)
        holed = self._holed(fact.proof, fact.wire, inputs)
        inputs |= {wire: wire.symbol.cod for term, *_ in holed for wire in given_wires(term)}
        lemma = Lemma([LemmaStep(term_diagram(term, inputs), by, forwards) for term, by, forwards in holed])
        self.made[fact] = lemma, inputs, _hole(tuple(inputs.values()), (fact.wire,), 0)

    def _holed(
        self, steps: Sequence[TermStep], wire: str, variables: dict[Term, str]
    ) -> list[tuple[Term, Lemma | int, bool]]:
        """Each step's term with a hole for the fact used. Any variable but those listed is made least."""
        holed = []
        for before, after, path, fact, forwards in steps:
            if fact.length:
                by, inputs, hole = self.made[fact]
                bindings: Bindings = {}
                match(fact.lhs, subterm_at(before if forwards else after, path), bindings)
                match(fact.rhs, subterm_at(after if forwards else before, path), bindings)
                arguments = [
                    bindings.get(name, self.least[its_type]) if name.variables else name
                    for name, its_type in inputs.items()
                ]
                term = replace(before, path, hole(*arguments))
                values = {
                    name: name if name in variables else self.least[its_type]
                    for name, its_type in typed_variables(term, wire).items()
                }
                holed.append((substitute(term, values), by, forwards))
        return holed


def _hole(dom: Type, cod: Type, output: int) -> Symbol:
    return Symbol(dom, cod[output], hole_of(dom, cod), output)
