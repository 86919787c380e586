"""Queries and independences as diagrams, in which form they are assumed and proved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.named_diagrams import conditional
from causaldiagrams.causal.query import Query, require_valid_interventions, show_item, wire_names
from causaldiagrams.diagram import Builder, Diagram, OutcomeState
from causaldiagrams.kernel import Positivity


def probability(
    dag: Dag, targets: Sequence[str], seen: Sequence[str] = (), done: Sequence[str] = ()
) -> Diagram:
    """`P(targets | do(done), seen)`, with its inputs in that order."""
    return _probability(dag, tuple(targets), tuple(seen), tuple(done))


@lru_cache(maxsize=1024)
def _probability(dag: Dag, targets: tuple[str, ...], seen: tuple[str, ...], done: tuple[str, ...]) -> Diagram:
    """Each line of a derivation repeats most queries of the line before, and its check wants all again."""
    if seen:
        dag.require_stochastic("a conditional")
    return conditional(dag, [*seen, *targets], done).given(len(seen))


def query_diagram(dag: Dag, query: Query) -> Diagram:
    """The query with its inputs in the order written, and a state for each outcome that it names."""
    require_diagram(query)
    builder = Builder(wire_names(query.conditions))
    inputs = iter(builder.inputs)
    seen: dict[str, int] = {}
    done: dict[str, int] = {}
    for item in query.conditions:
        name = item.variable.name
        wire = builder.add(OutcomeState(name, item.outcomes[0]), ())[0] if item.outcomes else next(inputs)
        (done if item.intervened else seen)[name] = wire
    asked = probability(dag, [item.variable.name for item in query.targets], list(seen), list(done))
    return builder.finish(builder.paste(asked, [*done.values(), *seen.values()]))


def require_diagram(query: Query) -> None:
    """Refuse a query that has a value only in a model."""
    require_valid_interventions(query)
    only = "has a value only in a model, so it cannot stand in an equation that is assumed or proved"
    if query.mean:
        raise InputError(f"a mean {only}")
    for item in query.entries:
        if item.variable.world:
            raise InputError(f"the counterfactual `{show_item(item)}` {only}")
        if item.outcomes is not None and item in query.targets:
            hint = f"write `{item.variable.name}` for the whole distribution"
            raise InputError(f"a query for the chance of `{show_item(item)}` {only}", hint=hint)
        if item.outcomes is not None and (item.negated or len(item.outcomes) != 1):
            raise InputError(f"a query given `{show_item(item)}` {only}", hint="give one outcome, or none")
    for name, count in Counter(item.variable.name for item in query.conditions).items():
        if count > 1:
            raise InputError(f"`{name}` is listed twice as a condition")


def independence(
    dag: Dag, left: Sequence[str], right: Sequence[str], given: Sequence[str] = (), done: Sequence[str] = ()
) -> tuple[Diagram, Diagram]:
    """`[given, left, right || done]` is `given`, and then the conditional of each side, side by side."""
    builder = Builder(done)
    outputs = builder.paste(conditional(dag, given, done), builder.inputs)
    conditions = [*builder.inputs, *outputs]
    for side in left, right:
        outputs += builder.paste(probability(dag, side, given, done), conditions)
    return conditional(dag, [*given, *left, *right], done), builder.finish(outputs)


def positivity(dag: Dag) -> Positivity:
    """What `positive(G)` says."""
    dag.require_stochastic("`positive`")
    return Positivity(frozenset(map(dag.mechanism, dag.variables)), frozenset(dag.observed))
