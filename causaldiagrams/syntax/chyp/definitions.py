"""Unfolding Chyp's `def`s, as its `simp` does. A generator may get its `def` after it has been used."""

from __future__ import annotations

from typing import NamedTuple

from causaldiagrams.base.trampoline import Recursive, trampoline
from causaldiagrams.syntax import tree as s


class Unfolded(NamedTuple):
    syntax: s.Term
    rules: frozenset[str]  # that unfold it
    size: int


class Definitions:
    def __init__(self) -> None:
        self.others: list[str] = []  # rules named `..._def` that define no generator, which `simp` also uses
        self.revision = 0  # how often a term that was already unfolded may have changed
        self._bodies: dict[str, tuple[s.Term, frozenset[str]]] = {}
        self._rules: set[str] = set()
        self._unfolded: dict[str, Unfolded] = {}

    def abbreviate(self, name: str, body: s.Term) -> None:
        self._bodies[name] = body, frozenset()

    def define(self, rule: str, head: s.Term, body: s.Term) -> None:
        """Only the first `def` of a generator unfolds it, and not one that would never end."""
        while isinstance(head, s.Name) and head.text in self._bodies:
            head, rules = self._bodies[head.text]
            if rules:
                return
        if not isinstance(head, s.Name):
            self.others.append(rule)
            return
        self.unfold(body)
        if head.text in self._unfolded:
            self.revision += 1
            self._unfolded.clear()
            self.unfold(body)
            if head.text in self._unfolded:
                return
        self._bodies[head.text] = body, frozenset([rule])
        self._rules.add(rule)

    def unfolds(self, rule: str) -> bool:
        return rule in self._rules or rule in self.others

    def unfold(self, term: s.Term) -> Unfolded:
        return trampoline(self._unfold(term))

    def _unfold(self, term: s.Term) -> Recursive[Unfolded]:
        if isinstance(term, s.Name):
            if term.text not in self._unfolded:
                found = Unfolded(term, frozenset(), 1)
                if term.text in self._bodies:
                    body, rules = self._bodies[term.text]
                    inner = yield self._unfold(body)
                    found = inner._replace(rules=inner.rules | rules) if inner.rules or rules else found
                self._unfolded[term.text] = found
            return self._unfolded[term.text]
        if not isinstance(term, s.Tensor | s.Composition):
            return Unfolded(term, frozenset(), 1)
        parts = []
        for part in term.parts:
            parts.append((yield self._unfold(part)))
        rules = frozenset[str]().union(*[part.rules for part in parts])
        return Unfolded(
            term._replace(parts=[part.syntax for part in parts]), rules, sum(part.size for part in parts)
        )
