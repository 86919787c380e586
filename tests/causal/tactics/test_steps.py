"""The do-calculus on random graphs: no valid step is missed, no false one proved, and the kernel agrees."""

from random import Random

import networkx as nx
import numpy as np
import pytest

from causaldiagrams.causal.query_diagrams import independence
from causaldiagrams.causal.tactics.calculus import Calculus
from causaldiagrams.causal.tactics.contexts import Frame, Part
from causaldiagrams.causal.tactics.queries import DoQuery
from causaldiagrams.causal.tactics.steps import by_product, by_rule, by_separation
from causaldiagrams.diagram import Diagram, OutcomeState
from tests.causal.graphs import HiddenModel, disjoint_sets
from tests.causal.tactics.lines import intervened, is_proved, positive_calculus, rule_holds, some_dag
from tests.support import seeds


def query(rng, *parts):
    """With its variables in a random order."""
    return DoQuery(*[tuple(rng.sample(names, len(names))) for names in parts])


def some_use(rng, dag, rule):
    sizes = rng.randint(1, 2), rng.randint(1, 2), rng.randint(0, 3), rng.randint(0, 2)
    targets, changed, given, do = disjoint_sets(rng, dag.observed, *sizes)
    one = (given, do + changed) if rule == 3 else (given + changed, do)
    two = (given, do + changed) if rule == 2 else (given, do)
    holds = rule_holds(dag, rule, targets, changed, given, do)
    return query(rng, targets, *one), query(rng, targets, *two), holds


def either_way(rng, source, target):
    return (source, target) if rng.random() < 0.5 else (target, source)


@pytest.mark.parametrize("rule", [1, 2, 3])
def test_a_rule_is_proved_exactly_when_its_graph_allows(rule):
    verdicts = set()
    for seed in seeds(40):
        rng = Random(seed)
        dag = some_dag(rng)
        one, two, holds = some_use(rng, dag, rule)
        lines = either_way(rng, one.diagram(dag), one.frame.draw(two.diagram(dag)))
        outcome = by_rule(positive_calculus(dag), rule, *lines)
        assert is_proved(dag, outcome, *lines) == holds, (seed, outcome.reason)
        verdicts.add(holds)
        if holds:
            model = HiddenModel(dag, seed)
            assert np.allclose(model.probability(*one), model.probability(*two)), seed
        else:
            assert " is open" in outcome.reason, (seed, outcome.reason)
    assert verdicts == {True, False}


@pytest.mark.parametrize("rule", [1, 2, 3])
def test_a_rule_applies_to_one_query_among_others_and_outcomes(rule):
    for seed in seeds(25):
        rng = Random(seed)
        dag = some_dag(rng)
        one, two, holds = some_use(rng, dag, rule)
        drawn, fixed, free = disjoint_sets(rng, one.inputs, rng.randint(0, 2), rng.randint(0, 1), 99)
        before = [Diagram.of(OutcomeState(name, "yes")) for name in fixed]
        before += [query(rng, drawn, free[:1], fixed).diagram(dag)] if drawn else []
        twin = Part(one.diagram(dag), one.inputs, range(len(one.targets)))
        frame = Frame({name: name for name in free}, [*one.targets, *twin.outputs])
        lines = either_way(rng, *[frame.draw(*before, twin, each.diagram(dag)) for each in (one, two)])
        if holds:
            outcome = by_rule(positive_calculus(dag), rule, *lines)
            assert is_proved(dag, outcome, *lines), (seed, outcome.reason)


@pytest.mark.parametrize("rule", [1, 2, 3])
def test_a_rule_applies_inside_conditionals(rule):
    for seed in seeds(20):
        rng = Random(seed)
        dag = some_dag(rng, 5)
        one, two, holds = some_use(rng, dag, rule)
        if not holds or not one.inputs:
            continue
        drawn, free = disjoint_sets(rng, one.inputs, rng.randint(1, 3), 99)
        first = query(rng, drawn, free[: rng.randint(0, 1)]).diagram(dag)
        shown = rng.sample([*drawn[:2], *one.targets], len(drawn[:2]) + len(one.targets))
        lines = [
            Frame.of_variables(free, shown).draw(first, each.diagram(dag)).given(1) for each in (one, two)
        ]
        if len(shown) > 2:
            lines = [line.given(1) for line in lines]
        lines = either_way(rng, *lines)
        outcome = by_rule(positive_calculus(dag), rule, *lines)
        assert is_proved(dag, outcome, *lines), (seed, outcome.reason)


@pytest.mark.parametrize("rule", [1, 2, 3])
def test_all_that_a_hole_offers_is_proved(rule):
    for seed in seeds(10):
        rng = Random(seed)
        dag = some_dag(rng)
        one, two, _ = some_use(rng, dag, rule)
        calculus, source = positive_calculus(dag), one.frame.draw(rng.choice([one, two]).diagram(dag))
        for target in by_rule(calculus, rule, source, None).gives:
            assert is_proved(dag, by_rule(calculus, rule, source, target), source, target), seed


def test_separation_is_proved_exactly_when_it_holds_and_needs_no_positivity():
    verdicts = set()
    for seed in seeds(80):
        rng = Random(seed)
        dag = some_dag(rng)
        sizes = 1, rng.randint(1, 2), rng.randint(0, 4), rng.randint(0, 1), rng.randint(0, 1)
        left, right, given, do, more = disjoint_sets(rng, dag.variables, *sizes)
        holds = nx.is_d_separator(intervened(dag, do), {*left, *more}, set(right), {*given, *do})
        repeated = given[: rng.random() < 0.1]
        lines = either_way(rng, *independence(dag, left + more + repeated, right, given, do))
        outcome = by_separation(Calculus(dag), *lines)
        if lines[0] != lines[1] or not dag.deterministic:
            assert is_proved(dag, outcome, *lines, positive=False) == holds, (seed, outcome.reason)
            assert holds or " is open" in outcome.reason, (seed, outcome.reason)
        verdicts.add(holds)
    assert verdicts == {True, False}


def test_the_chain_rule_sums_out_any_factors_in_any_order():
    for seed in seeds(40):
        rng = Random(seed)
        dag = some_dag(rng, 4)
        given, do = disjoint_sets(rng, dag.observed, rng.randint(0, 2), rng.randint(0, 1))
        pool = [name for name in dag.observed if name not in given + do]
        kept = rng.sample(pool, rng.randint(1, min(2, len(pool))))
        frame, lines = Frame.of_variables(given + do, kept), []
        for _ in range(2):
            names = [*kept, *[name for name in pool if name not in kept and rng.random() < 0.4]]
            rng.shuffle(names)
            factors, done = [], 0
            while done < len(names):
                factors.append(query(rng, names[done : done + rng.randint(1, 3)], given + names[:done], do))
                done += len(factors[-1].targets)
            lines.append(frame.draw(*[factor.diagram(dag) for factor in factors]))
        outcome = by_product(positive_calculus(dag), *lines)
        assert is_proved(dag, outcome, *lines), (seed, outcome.reason)


def test_the_conditional_of_a_query_or_of_its_factors_is_a_query():
    for seed in seeds(25):
        rng = Random(seed)
        dag = some_dag(rng, 4)
        sizes = 1, rng.randint(1, 2), rng.randint(0, 2), rng.randint(0, 1), rng.randint(0, 1)
        targets, shown, given, do, hidden = disjoint_sets(rng, dag.observed, *sizes)
        names = rng.sample(targets + shown + hidden, len(targets + shown + hidden))
        cut = rng.randint(1, len(names))
        factors = [query(rng, names[:cut], given, do), query(rng, names[cut:], given + names[:cut], do)]
        joint = Frame.of_variables(given + do, shown + targets).draw(*[f.diagram(dag) for f in factors])
        whole = query(rng, targets, given + shown, do)
        lines = either_way(rng, whole.frame.draw(joint.given(len(shown))), whole.diagram(dag))
        outcome = by_product(positive_calculus(dag), *lines)
        assert is_proved(dag, outcome, *lines), (seed, outcome.reason)


def test_a_product_of_arbitrary_queries_is_proved_only_if_its_numbers_agree():
    for seed in seeds(60):
        rng = Random(seed)
        dag = some_dag(rng, 4, 5)
        (target,), (summed,), rest = disjoint_sets(rng, dag.observed, 1, 1, 2)

        def arbitrary(targets, seen=(), rng=rng, rest=rest):
            given, do, _ = disjoint_sets(rng, rest, rng.randint(0, 1), rng.randint(0, 1), 2)
            return query(rng, targets, [*seen, *given], do)

        whole, first, second = arbitrary([target]), arbitrary([summed]), arbitrary([target], [summed])
        frame = Frame.of_variables(rest, [target])
        lines = frame.draw(whole.diagram(dag)), frame.draw(first.diagram(dag), second.diagram(dag))
        if is_proved(dag, by_product(positive_calculus(dag), *lines), *lines):
            model = HiddenModel(dag, seed)
            product = model.summed(model.probability(*first) * model.probability(*second), [summed])
            assert np.allclose(model.probability(*whole), product), seed
