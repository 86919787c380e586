"""The proof of an identification, in the forms that a user gets it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from itertools import count
from typing import NamedTuple

from causaldiagrams.base.errors import InputError
from causaldiagrams.base.names import quote
from causaldiagrams.causal.derivations.derivation import Derivation, Law, Line
from causaldiagrams.causal.derivations.theorem_text import IDENTIFY, ProofWriter
from causaldiagrams.causal.formulas.factors import Probability
from causaldiagrams.causal.formulas.formula import Formula
from causaldiagrams.causal.formulas.notation import TEXT, show_query


class ProofDestination(NamedTuple):
    """The file that a proof is to be appended to."""

    dag_name: str  # as it is written after `in`
    declaration: str = ""  # of the DAG, if the file has none that the proof can name
    has_positivity: bool = False
    has_rival: bool = False  # another DAG has some of the same variables
    function: str = ""  # an observed variable that is a function of observed ones
    is_deterministic: Callable[[str], bool] = lambda _: False
    equations: Container[str] = ()
    is_taken: Callable[[str], bool] = lambda _: False

    def namer(self) -> Callable[[str], str]:
        """A function from a stem to a name that the file has not used, and that it has not given before."""
        numbers: dict[str, Iterator[int]] = {}

        def fresh(stem: str) -> str:
            names = (f"{stem}{n if n > 1 else ''}" for n in numbers.setdefault(stem, count(1)))
            return next(name for name in names if not self.is_taken(name) and quote(name) != self.dag_name)

        return fresh


class ShownLine(NamedTuple):
    """A line of a derivation as a formula. The first line of a lemma, or of the theorem, cites nothing."""

    formula: Formula
    by: str


class Certificate:
    """A derivation of `formula`, or of the distribution of which that is a part or a mean."""

    def __init__(self, derivation: Derivation, formula: Formula, has_sources: bool) -> None:
        self.derivation, self.formula, self.has_sources = derivation, formula, has_sources

    def text(self, destination: ProofDestination) -> str:
        """Statements that pass `check` after those of `destination`."""
        derivations = self.derivation.with_lemmas()
        cited = {line.by for each in derivations for line in each.lines}
        hidden = [law for law in Law if law in cited and law in destination.equations]
        # The tactic `identify` knows no sources, and cannot reorder a ratio that holds an outcome.
        needs_steps = self.has_sources or any(lemma.fixed for lemma in derivations[:-1])
        if hidden and (needs_steps or IDENTIFY in destination.equations):
            raise InputError(
                f"the file's own `{hidden[0]}` hides the tactic of that name, which this proof cites",
                hint="rename it",
            )
        fresh, asked = destination.namer(), self.formula.effect.query
        comment = f"{show_query(asked, TEXT)} = {self.formula}"
        has_events = self.formula.effect.events or any(item.outcomes is not None for item in asked.targets)
        if asked.mean or has_events:
            derived = self.chains()[-1][0].formula
            comment += f"\nThat follows by arithmetic from {derived}, which is derived here."
        if hidden:
            comment += f"\nThe file's own `{hidden[0]}` hides the tactic of that name, so this is one step."
        if destination.function:
            comment += (
                f"\nNote: `{destination.function}` has no noise of its own, which may rule `positive` out."
            )
        lines = [f"# {line}" for line in comment.splitlines()] + destination.declaration.splitlines()
        if not destination.has_positivity:
            lines.append(f"axiom {quote(fresh('overlap'))} : positive({destination.dag_name})")
        writer = ProofWriter(
            self.derivation, self.formula.ordered, destination.dag_name, fresh, not destination.has_rival
        )
        if supports := writer.supports():
            lines += [
                "# `positive` says nothing of latents, so this assumes that these conditions can occur."
            ]
            conditions = {name for each in writer.naming_latents() for name in each.given}
            if function := min(filter(destination.is_deterministic, conditions), default=""):
                lines.append(f"# Note: `{function}` has no noise of its own, which may rule `full` out.")
            lines += supports
        lines += writer.in_one_step() if hidden else writer.statements()
        return "\n".join(lines) + "\n"

    def chains(self) -> list[list[ShownLine]]:
        """Each lemma, and last the theorem: its query, and then its lines."""
        derivations = self.derivation.with_lemmas()
        numbers = {derivation: number for number, derivation in enumerate(derivations, 1)}

        def reason(line: Line) -> str:
            return f"lemma {numbers[line.lemma]}" if line.lemma else str(line.by).replace("rule", "rule ")

        def chain(each: Derivation) -> list[ShownLine]:
            lines = [((each.query,), ""), *[(line.formula, reason(line)) for line in each.lines]]
            whole = Probability(each.query.head, each.inputs, each.query.intervened)
            return [ShownLine(self.formula.line(whole, each.fixed, formula), by) for formula, by in lines]

        return list(map(chain, derivations))

    def latex(self) -> str:
        """Aligned formulas, with the rule beside each line."""
        chains, blocks = self.chains(), []
        for number, (first, *rest) in enumerate(chains, 1):
            title = rf"\text{{Lemma {number}:}} \quad " if number < len(chains) else ""
            rows = [rf"  &= {formula.latex()} && \text{{{by}}}" for formula, by in rest]
            blocks.append(" \\\\\n".join([f"  &{title}{first.formula.latex()}", *rows]))
        return "\\begin{aligned}\n" + " \\\\[2ex]\n".join(blocks) + "\n\\end{aligned}"
