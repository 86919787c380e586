"""Proofs that cite lemmas, as completion finds them. Unfolded, one may take billions of steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from causaldiagrams.base import progress
from causaldiagrams.diagram import Diagram
from causaldiagrams.kernel import Theorem, chain
from causaldiagrams.prover.links import InContext, filled
from causaldiagrams.prover.rewrite_rules import rules_of


class LemmaStep(NamedTuple):
    """One use of a lemma, or of the given equation with this index, at the hole of a context."""

    context: Diagram
    by: Lemma | int
    forwards: bool

    def reversed(self) -> LemmaStep:
        return self._replace(forwards=not self.forwards)


class Lemma:
    """A proof whose steps may cite other lemmas. `length` is the number of its steps once unfolded."""

    def __init__(self, steps: Sequence[LemmaStep]) -> None:
        self.steps = steps
        self.length: int = sum([step.by.length if isinstance(step.by, Lemma) else 1 for step in steps])

    def unfolded(self, equations: Sequence[tuple[Diagram, Diagram]]) -> list[tuple[Diagram, int]]:
        """Each diagram after the first, and the given equation that leads to it."""
        route, stack = [], list(reversed(self.steps))
        while stack:
            context, by, forwards = stack.pop()
            if isinstance(by, Lemma):
                inner = reversed(by.steps) if forwards else map(LemmaStep.reversed, by.steps)
                stack += [step._replace(context=filled(context, step.context)) for step in inner]
            else:
                route.append((filled(context, equations[by][forwards]).normal, by))
        return route

    def certified(self, equations: Sequence[Theorem]) -> dict[Lemma | int, Theorem] | None:
        """The kernel's theorem for this lemma and for all that it cites, or None if steps do not meet."""
        proved: dict[Lemma | int, Theorem] = {}
        stack = [self]
        while stack:
            lemma = stack.pop()
            proved |= {by: equations[by] for _, by, _ in lemma.steps if isinstance(by, int)}
            if waiting := [by for _, by, _ in lemma.steps if isinstance(by, Lemma) and by not in proved]:
                stack += lemma, *waiting
            elif lemma not in proved:
                theorems: list[Theorem] = []
                for context, by, forwards in lemma.steps:
                    progress.tick()
                    link = InContext(context, rules_of(proved[by])[not forwards])
                    source = theorems[-1].rhs if theorems else link.before
                    if source != link.before:
                        return None
                    theorems.append(link.prove(source, link.after))
                proved[lemma] = chain("", theorems)
        return proved
