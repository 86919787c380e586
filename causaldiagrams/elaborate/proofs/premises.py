"""What a claim about equations may rely on, and the search for a countermodel to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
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
    OutcomeState,
    conditionals_in,
    labels_within,
)
from causaldiagrams.diagram.printing import show
from causaldiagrams.elaborate.scope import SMALL_LET, SUPPORT, Scope, dag_behind, tagged_dags
from causaldiagrams.elaborate.terms.conditional_terms import without_values
from causaldiagrams.kernel import Postulate, Support
from causaldiagrams.prover.almost_sure import term_under

if TYPE_CHECKING:
    from causaldiagrams.elaborate.declared import Equation
    from causaldiagrams.models.model import Model

_LONGEST_TERM = 25  # lines
_NEAREST = 20  # equations that `auto` tries first, where there are over twice as many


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
    """The scope as it stands at one statement. `dag` is named by its `in`, and `source` by its `under`."""

    def __init__(self, scope: Scope, dag: Dag | None = None, source: Diagram | None = None) -> None:
        self.dag, self.source = dag, source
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
                if isinstance(term, Diagram) and (
                    formal := without_values(term, NOWHERE, self._scope, self.dag)
                ):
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
        implicit = [self.dag] if self.dag else list(islice(tagged_dags(self._objects, None), 2))
        dag = implicit[0].name if len({dag.name for dag in implicit}) == 1 else ""
        return show(diagram, dag, self._lets_in(diagram) if with_lets else None)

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

    def refutation(self, lhs: Diagram, rhs: Diagram, effort: int = 1) -> Refutation | None:
        """Why the two are certainly not equal, if `effort` times the usual work can show that."""
        if self.may_lack_axioms or self.postulates or lhs == rhs:
            return None
        if (lhs, rhs, effort) not in self._refutations:
            sides = [lhs, rhs, *[side for axiom in self.axioms.values() for side in (axiom.lhs, axiom.rhs)]]
            is_plain = not self.supports and not any(
                isinstance(box, Conditional | OutcomeState) for side in sides for box in side.boxes
            )
            found = self._countermodel(lhs, rhs, effort * limits.COUNTERMODEL_WORK, is_plain)
            if not found and not self.axioms and is_plain:
                found = Refutation("there are no axioms, and the normal forms differ")
            self._refutations[lhs, rhs, effort] = found
        return self._refutations[lhs, rhs, effort]

    def _countermodel(self, lhs: Diagram, rhs: Diagram, work: int, is_plain: bool) -> Refutation | None:
        from causaldiagrams.elaborate.proofs.declared_countermodels import first_refuting
        from causaldiagrams.prover.countermodels.evaluator import Sides
        from causaldiagrams.prover.countermodels.finder import find_countermodel
        from causaldiagrams.prover.countermodels.model_text import show_model
        from causaldiagrams.prover.countermodels.repair import find_by_repair

        axioms = [(each.name, each.lhs, each.rhs) for each in self.axioms.values() if each.support is None]
        used = {box.dag for box in labels_within([*lhs.boxes, *rhs.boxes]) if isinstance(box, Mechanism)}
        dag = self.dag_named(used.pop()) if len(used) == 1 else None
        mechanisms = [*map(dag.mechanism, dag.variables)] if dag else []
        models = list(self._models())
        sides = [lhs, rhs, *[side for _, *both in axioms for side in both]]
        types = [wire for side in sides for wire in side.wire_types] + [label.name for label in mechanisms]
        types += [wire for model in models for wire, outcomes in model.outcomes.items() if not outcomes]
        makers, supports = self.makers(types), list(self.supports.values())
        goal, equations = Sides(lhs, rhs), [Sides(left, right) for _, left, right in axioms]
        if known := first_refuting(goal, equations, models, [*mechanisms, *makers], work, supports):
            difference, name = known
            return Refutation(f"the model `{name}` tells the sides apart: {difference}")
        if is_plain:
            found = find_countermodel(lhs, rhs, axioms, mechanisms, makers, work)
        else:
            found = find_by_repair(goal, equations, supports, mechanisms, work)
        if not found:
            return None
        name = self._scope.objects.unused_name("Counter")
        return Refutation(
            f"this model tells the sides apart: {found.difference}",
            show_model(found.sizes, found.tables, name, dag.name if dag else "", found.outcomes),
        )

    def _models(self) -> Iterator[Model]:
        for declared in self._declared_models.values():
            with suppress(InputError):  # reported where the model is declared
                yield declared.get()
