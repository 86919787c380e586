"""Queries, conditionals and independences, as the diagrams that stand in axioms and theorems."""

from __future__ import annotations

from causaldiagrams.base.errors import InputError, Place, placed
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Query, show_item
from causaldiagrams.causal.query_diagrams import independence, query_diagram, require_diagram
from causaldiagrams.diagram import Diagram, Kind, Label
from causaldiagrams.diagram.printing import show_label
from causaldiagrams.diagram.shorthand import Queried, written_as
from causaldiagrams.elaborate.scope import Scope
from causaldiagrams.elaborate.terms.value_boxes import QueryValue, ValueBox
from causaldiagrams.kernel import Substitution
from causaldiagrams.syntax import tree as s


def formal_query(query: Query, place: Place, scope: Scope, dag: Dag | None) -> Diagram:
    names = [s.Name(item.variable.name, place) for item in (*query.targets, *query.conditions)]
    with placed(place):
        require_diagram(query)  # before any complaint about its DAG
        dag = scope.dag_with(names, dag)
        diagram = query_diagram(dag, query)
    if not all(item.intervened for item in query.conditions):
        return diagram
    targets = ", ".join(map(show_item, query.targets))
    done = ", ".join(show_item(item._replace(intervened=False)) for item in query.conditions)
    return written_as(diagram, Queried(dag.name, f"P({targets} | do({done}))" if done else f"P({targets})"))


def without_values(term: Diagram | Label, place: Place, scope: Scope, dag: Dag | None) -> Diagram | None:
    """The term with a diagram for each query. None if it has other values, such as numbers."""
    diagram = term if isinstance(term, Diagram) else Diagram.of(term)
    queries: dict[Label, Diagram] = {}
    for box in dict.fromkeys(diagram.boxes):
        if isinstance(box, ValueBox):
            if not isinstance(box.meaning, QueryValue):
                return None
            queries[box] = formal_query(box.meaning.query, place, scope, dag)
    return Substitution({}, queries).apply(diagram) if queries else diagram


def conditional_of(joint: Diagram, given: int, place: Place, scope: Scope, dag: Dag | None) -> Diagram:
    """`return y given x`, where `joint` returns `x, y`."""
    formal = without_values(joint, place, scope, dag)
    if formal is None:
        raise InputError("`given` needs a stochastic diagram, and this one has a number in it", place)
    if free := next((box for box in formal.boxes if box.kind is Kind.FREE), None):
        message = f"`given` needs a stochastic diagram, but `{show_label(free)}` is free"
        raise InputError(message, place, "declare it `stochastic`")
    return formal.given(given)


def independence_side(term: s.IndependenceSide, scope: Scope, dag: Dag | None) -> Diagram:
    for item in term.given:
        if item.outcomes is not None or item.variable.world:
            message = (
                f"an independence that is assumed or proved is given whole variables, not `{show_item(item)}`"
            )
            raise InputError(message, term.place)
    given = [s.Name(item.variable.name, term.place) for item in term.given]
    dag = scope.dag_with([*term.left, *term.right, *given], dag)
    left, right, seen = ([name.text for name in names] for names in (term.left, term.right, given))
    with placed(term.place):
        joint, factored = independence(dag, left, right, seen)
    return factored if term.is_factored else joint
