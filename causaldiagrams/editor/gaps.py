"""Proof by pointing (Bertot, Kahn and Théry): the steps that can fill a gap in a proof, and their text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from causaldiagrams.base import limits, progress
from causaldiagrams.base.budget import Budget
from causaldiagrams.base.errors import Place
from causaldiagrams.diagram import Diagram
from causaldiagrams.editor.analysis import Check
from causaldiagrams.elaborate.proofs.builtin_tactics import BUILT_IN_TACTICS
from causaldiagrams.elaborate.proofs.tactics import Tactic
from causaldiagrams.elaborate.proofs.theorems import TheoremClaim
from causaldiagrams.elaborate.results import Step
from causaldiagrams.prover.heuristic import Heuristic
from causaldiagrams.syntax import tree as s
from causaldiagrams.syntax.lexer import Token, TokenSort, tokens


class Edit(NamedTuple):
    """`text` replaces all from the start of `first` to the end of `last`."""

    first: Place
    last: Place
    text: str


class Offer(NamedTuple):
    """One use of `tactic` leads to `diagram`."""

    tactic: Tactic
    diagram: Diagram


def tried_steps(check: Check) -> list[Step]:
    """How each step of a theorem goes, which is known long before a countermodel is.

    A step after a hole cannot be tried. It has the last written term for its source, and cites nothing.
    """
    statement, place, _ = check.located
    assert isinstance(statement, s.Theorem)
    claim = TheoremClaim(statement, place, check.before)
    steps, written = [], claim.equation.lhs
    for tactic, source, target in claim.links:
        steps.append(
            tactic.attempt(source, target).step if source else Step(tactic.place, written, target, "")
        )
        written = target or written
    return steps


class Gap:
    """From a written term of a theorem, over any holes, to the next written term, if there is one."""

    def __init__(self, check: Check, step_number: int) -> None:
        statement, place, text = check.located
        assert isinstance(statement, s.Theorem)
        self._scope, self._place = check.before, place
        claim = TheoremClaim(statement, place, self._scope)
        self.premises, terms = claim.premises, claim.terms
        written = [(number, term) for number, term in enumerate(terms) if term is not None]
        first, self.source = [pair for pair in written if pair[0] <= step_number][-1]
        later = [pair for pair in written if pair[0] > first]
        last = later[0][0] if later else len(terms) - 1
        self.target = later[0][1] if later else None
        self.steps = statement.steps[first:last]
        self._visited = {term for number, term in written if number <= first}
        self._own_tactic = claim.tactics[first]
        self._tokens = tokens(text, place)
        self._starts = [step.place for step in statement.steps]

    def offers(self) -> list[Offer]:
        """What a hole's own tactic gives, then the rest, nearest the goal first, but no earlier term."""
        own = self._gives(self._own_tactic) if self.steps[0].hole and self.steps[0].tactic else []
        citable = [equation.name for equation in self.premises.equations() if equation.support is None]
        tactics = [self._tactic("rules", name) for name in dict.fromkeys([*citable, *BUILT_IN_TACTICS])]
        supports = list(self.premises.supports)
        tactics += [self._tactic("rules", axiom, name) for axiom in supports for name in citable]
        seen, by_tactic = set(self._visited), []
        for tactic in tactics:  # the first to give a diagram is cited, so a rule comes before `identify`
            by_tactic.append([offer for offer in self._gives(tactic) if offer.diagram not in seen])
            seen.update(offer.diagram for offer in by_tactic[-1])
        # In turns, so that no one rule crowds out the others.
        others = [offer for rank in zip_longest(*by_tactic) for offer in rank if offer]
        arriving = []
        if self.target and (direct := self._arriving(tactics)):
            arriving.append(Offer(direct, self.target))
        distinct: dict[Diagram, Offer] = {}
        for offer in [*own, *arriving, *sorted(others, key=self._ranking())]:
            distinct.setdefault(offer.diagram, offer)
        return [offer for offer in distinct.values() if self._can_write(offer.diagram)]

    def checked(self, offer: Offer) -> Step:
        """The step as it will be checked once it is written, with the boxes that it matches."""
        return offer.tactic.attempt(self.source, offer.diagram).step

    def search(self) -> Step:
        """One use of a built-in tactic, or else what `auto` makes of the gap. `found` is what to write."""
        tactic = self._own_tactic
        if tactic.how != "auto":
            built_in = self._arriving([self._tactic("rules", name) for name in BUILT_IN_TACTICS])
            tactic = built_in or self._tactic("auto")
        step = tactic.attempt(self.source, self.target).step
        return step if tactic.how == "auto" and self.can_spell_out(step) else step._replace(found=[step])

    def can_spell_out(self, step: Step) -> bool:
        """Whether each link that `auto` found has a rule, and a term that can stand in this statement."""
        return all(link.by != step.by and link.target and self._can_write(link.target) for link in step.found)

    def _can_write(self, diagram: Diagram) -> bool:
        """`independent(...)` takes no term between its sides, and `under` only those of its own shape."""
        if diagram == self.target:
            return True
        is_independence = isinstance(self.steps[-1].term, s.IndependenceSide)
        return not is_independence and self.premises.as_term(diagram) is not None

    def filled(self, links: Sequence[Step]) -> tuple[list[Edit], Place]:
        """Edits that write these steps into the gap, and the place that the cursor should follow.

        The terms and comments that were typed stay as they are.
        """
        first, last = self.steps[0], self.steps[-1]
        arrives = self.target is not None and (not links or links[-1].target == self.target)
        lines = [self._line(link) for link in (links[:-1] if arrives else links)]
        cite = [self._citing(last, links[-1].by if links else "")] if arrives else []
        if not first.hole:
            return [*self._in_place_of(first, [*lines, "="], first.place), *cite], first.place
        if self.target is None and not first.tactic:
            return self._in_place_of(first, [*lines, "="], first.place), first.place
        edits = self._in_place_of(first, lines, self._end(first))
        if lines and last.place.line == self._end(first).line and len(self.steps) == 2:  # `= ? = goal`
            edits = self._in_place_of(first, [*lines, "="], last.place)
        holes = self.steps[1:-1] if lines else self.steps[:-1]  # new lines have replaced the first
        dropped = [*map(self._without, holes)] if arrives else []
        following = self.steps[1] if len(self.steps) > 1 else first
        return [*edits, *dropped, *cite], following.place

    def closed(self) -> list[Edit]:
        """Edits that drop the holes at the end of a proof. There are none if no step would be left."""
        is_only = self.steps[0].place == self._starts[0]
        return [] if self.target is not None or is_only else [*map(self._without, self.steps)]

    def _tactic(self, how: str, name: str = "", argument: str = "") -> Tactic:
        """With an `argument`, the axiom of full support `name` acts on that theorem."""
        place = self.steps[0].place
        acted_on = s.Name(argument, place) if argument else None
        cited = [s.Cited(s.Name(name, place), False, argument=acted_on)] if name else []
        return Tactic(s.Tactic(how, cited, place, place), place, self._scope, self.premises)

    def _gives(self, tactic: Tactic) -> list[Offer]:
        progress.tick()
        if not all(equation.theorem.get() for equation in tactic.equations()):
            return []
        return [Offer(tactic, diagram) for diagram in tactic.attempt(self.source, None).step.gives]

    def _arriving(self, tactics: list[Tactic]) -> Tactic | None:
        """The first that reaches the goal, if any does. Some steps are found only from both ends."""
        laws = Tactic(None, self.steps[0].place, self._scope, self.premises)
        return next((t for t in [laws, *tactics] if t.attempt(self.source, self.target).theorem), None)

    def _ranking(self) -> Callable[[Offer], tuple[bool, int]]:
        """A step that only makes something to throw away comes last."""
        heuristic = self.target and Heuristic(self.target.normal, Budget(100 * limits.SEARCH_WORK))
        usual = max(_discarded(end.normal) for end in (self.source, self.target) if end)

        def rank(offer: Offer) -> tuple[bool, int]:
            diagram = offer.diagram.normal
            distance = heuristic.distance(diagram) if heuristic else len(diagram.boxes)
            return _discarded(diagram) > usual, distance

        return rank

    def _line(self, link: Step) -> str:
        assert link.target is not None
        return f"= {self.premises.show(link.target)}{_by(link.by)}"

    def _in_place_of(self, step: s.Step, lines: list[str], last: Place) -> list[Edit]:
        """Whole lines for the text from a step's `=` to `last`, aligned with that if it opens its line."""
        if lines in ([], ["="]):
            return []
        previous = self._token_before(step)
        opens_line = previous.place.line < step.place.line
        margin = "\n" + " " * (step.place.column - 1 if opens_line else self._place.column + 1)
        text = "\n".join(lines).replace("\n", margin)
        return [
            Edit(step.place, last, text) if opens_line else Edit(_after(previous.place), last, margin + text)
        ]

    def _citing(self, step: s.Step, by: str) -> Edit:
        term = [
            token for token in self._tokens_of(step) if not step.tactic or token.place < step.tactic.place
        ]
        start = _after(term[-1].place)
        if step.tactic and by:
            return Edit(step.tactic.place, step.tactic.end, f"by {by}")
        return Edit(start, step.tactic.end if step.tactic else start, _by(by))

    def _without(self, step: s.Step) -> Edit:
        previous = self._token_before(step)
        start = step.place if previous.sort is TokenSort.COMMENT else _after(previous.place)
        return Edit(start, self._end(step), "")

    def _token_before(self, step: s.Step) -> Token:
        return [token for token in self._tokens if token.place[:3] < step.place[:3]][-1]

    def _end(self, step: s.Step) -> Place:
        return [*self._tokens_of(step)][-1].place

    def _tokens_of(self, step: s.Step) -> Iterator[Token]:
        for token in self._tokens:
            if token.place[:3] > step.place[:3] and token.place in self._starts:
                return
            if token.place[:3] >= step.place[:3] and token.sort is not TokenSort.COMMENT:
                yield token


def _by(tactic: str) -> str:
    """What follows a step's term. The laws alone need nothing."""
    return f"  by {tactic}" if tactic else ""


def _discarded(diagram: Diagram) -> int:
    """How many of the wires that its boxes make have no use."""
    used = set(diagram.outputs).union(*diagram.box_inputs)
    return sum(wire not in used for wire in range(len(diagram.dom), len(diagram.wire_types)))


def _after(place: Place) -> Place:
    return place._replace(column=place.column + place.length, length=0)
