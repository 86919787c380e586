"""What a claim about equations may rely on, and the search for a countermodel to it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from heapq import heappop, heappush
from itertools import islice
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple

from causaldiagrams.base import limits
from causaldiagrams.base.errors import NOWHERE, InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import (
    Conditional,
    Diagram,
    Generator,
    Kind,
    Label,
    Mechanism,
    conditionals_in,
    labels_within,
)
from causaldiagrams.diagram.printing import show
from causaldiagrams.diagram.shorthand import has_query
from causaldiagrams.elaborate.scope import SMALL_LET, SUPPORT, Scope, dag_behind, tagged_dags
from causaldiagrams.elaborate.terms.conditional_terms import without_values
from causaldiagrams.kernel import Postulate, Support
from causaldiagrams.prover.almost_sure import term_under

if TYPE_CHECKING:
    from causaldiagrams.elaborate.declared import Equation
    from causaldiagrams.models.model import Model
    from causaldiagrams.prover.countermodels.evaluator import Sides
    from causaldiagrams.prover.countermodels.finder import Countermodel

_LONGEST_TERM = 25  # lines
_NEAREST = 20  # equations that `auto` tries first, where there are over twice as many
_BYSTANDERS = 20  # axioms that do not bear on a goal; if there are more, its countermodel leaves them out


class Refutation(NamedTuple):
    reason: str
    countermodel: str = ""


class StepGoal(NamedTuple):
    """What a built-in tactic is asked to prove."""

    word: str  # the tactic's name
    source: Diagram
    target: Diagram | None  # None for a hole, for which the tactic says what it `gives`
    premises: Premises


class Premises:
    """The scope as it stands at one statement. `dag` is named by its `in`, and `source` by its `under`.

    If the statement's `lines` are written with queries, so are the terms that are shown for it.
    """

    def __init__(
        self,
        scope: Scope,
        dag: Dag | None = None,
        source: Diagram | None = None,
        lines: Sequence[Diagram] = (),
    ) -> None:
        self.dag, self.source, self._lines = dag, source, lines
        self.axioms = scope.axioms.fork()
        self.signature = scope.signature.fork()
        self.may_lack_axioms = scope.may_lack_axioms
        self._equations, self._terms = scope.equations.meanings.fork(), scope.terms.meanings.fork()
        self._objects, self._declared_models = scope.objects.meanings.fork(), scope.models.fork()
        self._scope, self._postulates = scope, scope.postulates.fork()
        self._refutations: dict[tuple[Diagram, Diagram, int], Refutation | None] = {}

    @cached_property
    def supports(self) -> dict[str, Support]:
        """What each axiom of full support says, by its name."""
        axioms = map(self.axioms.__getitem__, self.axioms.tagged(SUPPORT))
        return {axiom.name: axiom.support for axiom in axioms if axiom.support is not None}

    @cached_property
    def postulates(self) -> list[Postulate]:
        """No finite search can check a model against one, so where there are any, nothing is refuted."""
        return [each.postulate for each in self._postulates.values() if each.postulate]

    def dag_named(self, name: str) -> Dag | None:
        return next(tagged_dags(self._objects, ("DAG", name)), None)

    def conditionals_of_lets(self) -> list[Conditional]:
        found = []
        for term in map(self._terms.__getitem__, self._terms.tagged(SMALL_LET)):
            with suppress(InputError):  # such a query cannot stand in this statement
                assert isinstance(term, Diagram)
                if formal := without_values(term, NOWHERE, self._scope, self.dag):
                    found += conditionals_in(formal.boxes)
        return found

    def equations(self) -> list[Equation]:
        return list(self._equations.values())

    def equations_with(self, labels: Iterable[Label]) -> list[Equation]:
        """Those that have one of these boxes, or none at all."""
        return self._equations.in_order(
            {name for tag in (None, *labels) for name in self._equations.tagged(tag)}
        )

    def nearest_equations(self, *goal: Diagram) -> list[Equation] | None:
        """A few that shared generators join to the goal, by the rarest first. None if all are few."""
        equations = self._equations
        if len(equations) <= 2 * _NEAREST:
            return None
        seen = {label for side in goal for label in side.boxes}
        queue = sorted((equations.count(label), label) for label in seen)
        found = set(islice(equations.tagged(None), _NEAREST // 4))
        while queue and len(found) < _NEAREST:
            others = (name for name in equations.tagged(heappop(queue)[1]) if name not in found)
            for name in islice(others, _NEAREST - len(found)):
                found.add(name)
                for label in {*equations[name].lhs.boxes, *equations[name].rhs.boxes} - seen:
                    seen.add(label)
                    heappush(queue, (equations.count(label), label))
        return equations.in_order(found)

    def generators(self) -> list[Label]:
        dags = dict.fromkeys(map(dag_behind, self._objects.values()))
        mechanisms = [dag.mechanism(variable) for dag in dags if dag for variable in dag.variables]
        return [*(term for term in self._terms.values() if isinstance(term, Generator)), *mechanisms]

    def makers(self, types: Iterable[str]) -> list[Label]:
        """Enough of the generators to tell when any of these types cannot be empty, and to fill it."""
        wanted = list(dict.fromkeys(types))
        seen, found = set(wanted), dict[Label, None]()
        for wire in wanted:
            for label in self._makers_of(wire):
                found[label] = None
                wanted += [source for source in dict.fromkeys(label.dom) if source not in seen]
                seen.update(label.dom)
                if not label.dom:  # it needs nothing, so no other can add to it
                    break
        return list(found)

    def _makers_of(self, wire: str) -> Iterator[Label]:
        for name in self._terms.tagged(wire):
            if isinstance(term := self._terms[name], Generator):
                yield term
        for found in map(self._objects.__getitem__, self._objects.tagged(("mechanism", wire))):
            dag = dag_behind(found)
            if dag and dag.mechanism(wire).kind is not Kind.FREE:
                yield dag.mechanism(wire)

    def as_term(self, diagram: Diagram) -> Diagram | None:
        """What stands for a diagram in this statement. Under a source, not all can be written."""
        if self.source is None:
            return diagram
        term = term_under(self.source, diagram)
        return term and term.normal

    def show(self, diagram: Diagram, with_lets: bool = False) -> str:
        """A term that parses back in this statement. `with_lets`, a conditional goes by its name."""
        diagram = self.as_term(diagram) or diagram
        dag = self.dag or self._only_dag(None)
        if any(map(has_query, self._lines)) and (dag := dag or self._unrivalled_dag(diagram)):
            from causaldiagrams.causal.tactics.as_typed import with_queries

            diagram = with_queries(dag, diagram)
        return show(diagram, dag.name if dag else "", self._lets_in(diagram) if with_lets else None)

    def _only_dag(self, variable: str | None) -> Dag | None:
        """The only one with this variable, or for None the only one of all."""
        dags = list(islice(tagged_dags(self._objects, variable), 2))
        return dags[0] if len({dag.name for dag in dags}) == 1 else None

    def _unrivalled_dag(self, diagram: Diagram) -> Dag | None:
        """That of a diagram's mechanisms, if their variables alone say which it is."""
        mechanisms = [box for box in labels_within(diagram.boxes) if isinstance(box, Mechanism)]
        dags = {self._only_dag(box.name) for box in mechanisms}
        return dags.pop() if len(dags) == 1 else None

    def _lets_in(self, diagram: Diagram) -> dict[Label, str]:
        """The name of each conditional that is the whole of a `let` in scope."""
        found: dict[Label, str] = {}
        wanted = {Diagram.of(box): box for box in conditionals_in(diagram.boxes)}
        for name in self._terms.tagged(SMALL_LET) if wanted else ():
            if isinstance(term := self._terms[name], Diagram) and term.size[0] == 1 and term in wanted:
                found.setdefault(wanted[term], name)
        return found

    def show_briefly(self, diagram: Diagram, label: str = "", with_lets: bool = True) -> str:
        """The normal form for a message, indented after `label`."""
        lines = self.show(diagram.normal, with_lets).split("\n")
        if len(lines) > _LONGEST_TERM:
            lines[_LONGEST_TERM - 3 : -2] = [f"  ... ({len(diagram.normal.boxes):,} boxes in all)"]
        margin = " " * (len(label) + 2)
        return f"  {label}" + indent("\n".join(lines), margin).removeprefix(margin)

    def show_sides(self, lhs: Diagram, rhs: Diagram) -> str:
        return f"{self.show_briefly(lhs, 'left:  ')}\n{self.show_briefly(rhs, 'right: ')}"

    def refutation(
        self, lhs: Diagram, rhs: Diagram, effort: int = 1, proof: Callable[[], object] = lambda: None
    ) -> Refutation | None:
        """Why the two are certainly not equal, if `effort` times the usual work can show that.

        `proof` looks for one, and is called before the costly part of the search.
        """
        if self.may_lack_axioms or self.postulates or lhs == rhs:
            return None
        if (lhs, rhs, effort) not in self._refutations:
            work = effort * limits.COUNTERMODEL_WORK
            self._refutations[lhs, rhs, effort] = self._refute(lhs, rhs, work, proof)
        return self._refutations[lhs, rhs, effort]

    def _refute(
        self, lhs: Diagram, rhs: Diagram, work: int, proof: Callable[[], object]
    ) -> Refutation | None:
        from causaldiagrams.elaborate.proofs.bystanders import bystanders_in, joined_to
        from causaldiagrams.prover.countermodels.evaluator import Sides
        from causaldiagrams.prover.countermodels.model_text import show_model

        goal, labels = Sides(lhs, rhs), labels_within([*lhs.boxes, *rhs.boxes])
        used = {box.dag for box in labels if isinstance(box, Mechanism)}
        dag = self.dag_named(used.pop()) if len(used) == 1 else None
        mechanisms = [*map(dag.mechanism, dag.variables)] if dag else []
        if known := self._declared_countermodel(goal, mechanisms, work):
            return known
        joined = joined_to([None, *labels, *mechanisms], self.axioms)
        if len(self.axioms) - len(joined) <= _BYSTANDERS:
            joined = list(self.axioms.values())
        found = self._countermodel(goal, joined, mechanisms, work, proof)
        is_partial = len(joined) < len(self.axioms)
        bystanders = bystanders_in(self._scope)
        if found and is_partial and not bystanders.have_model(self.axioms, joined, found.sizes):
            found = self._countermodel(goal, list(self.axioms.values()), mechanisms, work, proof)
        if found:
            name = self._scope.objects.unused_name("Counter")
            text = show_model(found.sizes, found.tables, name, dag.name if dag else "", found.outcomes)
            return Refutation(f"this model tells the sides apart: {found.difference}", text)
        if not self.axioms and goal.is_plain:
            return Refutation("there are no axioms, and the normal forms differ")
        return None

    def _countermodel(
        self,
        goal: Sides,
        axioms: Sequence[Equation],
        mechanisms: Sequence[Label],
        work: int,
        proof: Callable[[], object],
    ) -> Countermodel | None:
        from causaldiagrams.prover.countermodels.finder import find_countermodel
        from causaldiagrams.prover.countermodels.repair import find_by_repair

        equations, supports = _apart(axioms)
        if supports or not all(each.is_plain for each in (goal, *equations)):
            return find_by_repair(goal, equations, supports, mechanisms, work)
        makers = self._makers_for([goal, *equations], [label.name for label in mechanisms])
        return find_countermodel(goal, equations, mechanisms, makers, work, proof)

    def _declared_countermodel(
        self, goal: Sides, mechanisms: Sequence[Label], work: int
    ) -> Refutation | None:
        models = list(self._models())
        if not models:
            return None
        from causaldiagrams.elaborate.proofs.declared_countermodels import first_refuting

        equations, supports = _apart(self.axioms.values())
        empty = [wire for model in models for wire, outcomes in model.outcomes.items() if not outcomes]
        makers = self._makers_for([goal, *equations], [*(label.name for label in mechanisms), *empty])
        known = first_refuting(goal, equations, models, [*mechanisms, *makers], work, supports)
        if known is None:
            return None
        difference, name = known
        return Refutation(f"the model `{name}` tells the sides apart: {difference}")

    def _makers_for(self, equations: Iterable[Sides], types: Iterable[str]) -> list[Label]:
        return self.makers([*(wire for equation in equations for wire in equation.types), *types])

    def _models(self) -> Iterator[Model]:
        for declared in self._declared_models.values():
            with suppress(InputError):  # reported where the model is declared
                yield declared.get()


def _apart(axioms: Collection[Equation]) -> tuple[list[Sides], list[Support]]:
    """The axioms that are equations, and those of full support."""
    from causaldiagrams.prover.countermodels.evaluator import Sides

    equations = [Sides(axiom.lhs, axiom.rhs) for axiom in axioms if axiom.support is None]
    return equations, [axiom.support for axiom in axioms if axiom.support is not None]
