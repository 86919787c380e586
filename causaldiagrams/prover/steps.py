"""The steps of a proof, and what a hole in one can be. Every theorem here comes from the kernel."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget, Exhausted
from causaldiagrams.diagram import Diagram
from causaldiagrams.kernel import Theorem, chain
from causaldiagrams.prover.cited import find_path
from causaldiagrams.prover.laws import conclude, equate, identical, restate
from causaldiagrams.prover.matching import Host, MatchFault
from causaldiagrams.prover.rewrite_rules import Citation
from causaldiagrams.prover.rewriting import moves
from causaldiagrams.prover.simp import Endless, Simplifier
from causaldiagrams.prover.witnesses import GeneratorsInScope

_MOST_OFFERED = 12  # diagrams, for a hole
_MOST_ALTERNATIVES = 3  # diagrams, for a step that fails
_MOST_CARRIED = 200  # diagrams, from one citation of a hole to the next


class Outcome(NamedTuple):
    """A step's theorem, or else the nearest reason for its failure."""

    theorem: Theorem | None = None
    reason: str = ""
    gives: Sequence[Diagram] = ()  # to be shown after the reason
    unneeded: Sequence[Citation] = ()
    source_boxes: frozenset[int] = frozenset()  # those that a rule matched, numbered as in the diagram given
    target_boxes: frozenset[int] = frozenset()


def by_laws(source: Diagram, target: Diagram) -> Outcome:
    if identical(source, target) or source == target:
        return Outcome(equate(source, target))
    return Outcome(reason="the two sides have different normal forms")


def by_rules(
    source: Diagram, target: Diagram, citations: Sequence[Citation], declared: GeneratorsInScope = list
) -> Outcome:
    """One use of each citation, in order. A `declared` box may make an input that the laws have deleted."""
    if source == target or not citations or (source.dom, source.cod) != (target.dom, target.cod):
        return by_laws(source, target)._replace(unneeded=citations if source == target else ())
    size = len(source.normal.boxes) + len(target.normal.boxes)
    budget = Budget(limits.MATCH_WORK + 100 * size * len(citations))
    try:
        path = find_path(source, target, citations, declared, budget)
    except Exhausted:
        return Outcome(reason=f"the search for a use of {_names(citations)} reached its limit of work")
    if path is None:
        offer = _offer(source, citations, _MOST_ALTERNATIVES)
        return offer._replace(reason=f"{offer.reason} instead") if offer.gives else offer
    links = [link for _, link in sorted(path.items())]
    stages = pairwise([source, *[link.after for link in links[:-1]], target])
    proofs = [link.prove(*ends) for link, ends in zip(links, stages, strict=True)]
    return Outcome(
        chain("", proofs) if proofs[1:] else proofs[0],
        unneeded=[citation for position, citation in enumerate(citations) if position not in path],
        source_boxes=_as_given(source, links[0].matched()[0]),
        target_boxes=_as_given(target, links[-1].matched()[1]),
    )


def by_simp(source: Diagram, target: Diagram, citations: Sequence[Citation]) -> Outcome:
    """Rewrite both sides until nothing applies, and compare what is left.

    The order of the rules can matter. If that given fails, those that shrink a diagram most go first.
    """
    if source == target:
        return by_laws(source, target)._replace(unneeded=citations)
    outcome = _by_simp_in_order(source, target, citations)
    shrinking_first = sorted(citations, key=lambda citation: citation.rules[0].growth)
    if outcome.gives and shrinking_first != list(citations):
        again = _by_simp_in_order(source, target, shrinking_first)
        return again if again.theorem else outcome
    return outcome


def _by_simp_in_order(source: Diagram, target: Diagram, citations: Sequence[Citation]) -> Outcome:
    try:
        left, right = _simplified(source, citations), _simplified(target, citations)
    except Endless as endless:
        return Outcome(reason=str(endless))
    ends = left.space.edited(), right.space.edited()
    used = {*left.history, *right.history}
    if ends[0].end != ends[1].end:
        if not used:
            return Outcome(reason="`simp` finds nothing to rewrite on either side")
        return Outcome(reason="`simp` leaves the two sides different", gives=[end.end.normal for end in ends])
    return Outcome(
        restate(conclude(*ends), source, target),
        unneeded=[citation for position, citation in enumerate(citations) if position not in used],
        source_boxes=_as_given(source, left.matched),
        target_boxes=_as_given(target, right.matched),
    )


def rules_give(source: Diagram, citations: Sequence[Citation]) -> Outcome:
    """A few of the smallest diagrams that one use of each citation can give, or why there are none."""
    return _offer(source, citations, _MOST_OFFERED)


def simp_gives(source: Diagram, citations: Sequence[Citation]) -> Outcome:
    try:
        return Outcome(
            reason="`simp` gives", gives=[_simplified(source, citations).space.edited().end.normal]
        )
    except Endless as endless:
        return Outcome(reason=str(endless))


def _simplified(diagram: Diagram, citations: Sequence[Citation]) -> Simplifier:
    simplifier = Simplifier(diagram, [citation.rules[0] for citation in citations])
    simplifier.run()
    return simplifier


def _as_given(diagram: Diagram, normal_boxes: set[int]) -> frozenset[int]:
    return frozenset([box for box, image in enumerate(diagram.normalised[1]) if image in normal_boxes])


def _offer(source: Diagram, citations: Sequence[Citation], most: int) -> Outcome:
    reached = [source.normal]
    for position, citation in enumerate(citations):
        reached, reason = _one_use(reached, citation)
        if not reached:
            return Outcome(reason=f"after {_names(citations[:position])}, {reason}" if position else reason)
    among = ", among others," if len(reached) > most else ""
    return Outcome(
        reason=f"{_names(citations)} gives{among} {'this' if len(reached) == 1 else 'these'}",
        gives=reached[:most],
    )


def _one_use(diagrams: Iterable[Diagram], citation: Citation) -> tuple[list[Diagram], str]:
    """What the citation makes of the diagrams, smallest first, and the reason in case that is nothing."""
    results: dict[Diagram, None] = {}
    faults: set[MatchFault] = set()
    unchanged = cut_short = False
    hosts = [Host(diagram) for diagram in diagrams]
    for rule in citation.rules:
        budget = Budget(limits.MATCH_WORK // 20 + 50 * len(hosts[0].labels))
        try:
            for move in (move for host in hosts for move in moves(host, rule, budget, faults)):
                budget.spend(8 * (len(move.host.labels) + len(rule.new.pure) + 4))
                result = move.result().normal
                if result == move.host.diagram:
                    unchanged = True
                else:
                    results[result] = None
        except Exhausted:
            cut_short = True
    if unchanged:
        reason = "changes nothing where it matches"
    elif MatchFault.NOT_CONVEX in faults:
        reason = "matches only non-convexly: a path leads from one of its outputs back to one of its inputs"
    elif MatchFault.LEAKS in faults:
        reason = "matches only where a wire inside it is also used outside it"
    else:
        reason = "was not matched within the limit of work" if cut_short else "matches nowhere"
    smallest = sorted(results, key=lambda diagram: len(diagram.boxes))
    return smallest[:_MOST_CARRIED], f"{_names([citation])} {reason}"


def _names(citations: Sequence[Citation]) -> str:
    return " then ".join(f"`{'-' * (c.forwards is False)}{c.theorem.name}`" for c in citations)
