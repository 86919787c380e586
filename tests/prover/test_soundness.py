"""What is proved holds in random models of the axiom, by an evaluator that shares nothing with the prover."""

import random
from collections import Counter
from contextlib import suppress
from itertools import islice, product

import networkx as nx

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Generator, Kind
from causaldiagrams.kernel import EditableGraph, Rejected, Rewrite, assume
from causaldiagrams.prover.matching import Host
from causaldiagrams.prover.rewriting import moves
from causaldiagrams.prover.steps import by_rules, by_simp, simp_gives
from tests.prover.random_rules import in_random_context, random_sides, random_signature
from tests.prover.terms import boxes, cite
from tests.support import seeds

PRIME = 1_000_003  # weights are residues, so that a random model is exact and rarely agrees by chance


def points(wires):
    return list(product((0, 1), repeat=len(wires)))


def random_table(rng, label):
    """For each input, the weight of each output."""
    table, outputs = {}, points(label.cod)
    for point in points(label.dom):
        weights = [rng.randrange(PRIME) for _ in outputs]
        if label.kind is Kind.STOCHASTIC:
            weights[0] = 1 - sum(weights[1:])
        row = dict(zip(outputs, weights, strict=True))
        table[point] = {rng.choice(outputs): 1} if label.kind is Kind.DETERMINISTIC else row
    return table


def evaluate(diagram, tables):
    """Sums over the values of all wires, forgetting each one after its last use."""
    result = {}
    for point in points(diagram.dom):
        worlds = Counter({point: 1})
        for box, (label, ports) in enumerate(zip(diagram.boxes, diagram.box_inputs, strict=True)):
            needed = set(diagram.outputs).union(*diagram.box_inputs[box + 1 :])
            before, worlds = worlds, Counter()
            for values, weight in before.items():
                for outputs, factor in tables[label][tuple(values[wire] for wire in ports)].items():
                    kept = tuple(value * (wire in needed) for wire, value in enumerate(values + outputs))
                    worlds[kept] += weight * factor % PRIME
        row = Counter()
        for values, weight in worlds.items():
            row[tuple(values[wire] for wire in diagram.outputs)] += weight
        result[point] = {outputs: weight % PRIME for outputs, weight in row.items() if weight % PRIME}
    return result


def test_whatever_is_proved_holds_in_a_model_of_the_axiom(monkeypatch):
    """The axiom defines a new box, so any model of the other boxes extends to a model of it."""
    monkeypatch.setattr(limits, "SIMP_GROWTH", 0)
    proved = refused = 0
    for seed in seeds(120):
        rng = random.Random(seed)
        signature = random_signature(rng)
        side, other = random_sides(rng, signature)
        defined = Generator(
            "defined", side.dom, side.cod, min([Kind.DETERMINISTIC, *[b.kind for b in side.boxes]])
        )
        tables = {label: random_table(rng, label) for label in signature}
        tables[defined] = evaluate(side, tables)
        citation = cite("definition", side, Diagram.of(defined))
        source, wrong, target = in_random_context(rng, signature, [side, other, Diagram.of(defined)], most=3)
        offered = islice(moves(Host(source), citation.rules[0], Budget(10**6)), 3)
        value = evaluate(source, tables)
        for result in [*[move.result() for move in offered], *simp_gives(source, [citation]).gives]:
            assert evaluate(result, tables) == value, seed
            proved += 1
        if evaluate(wrong, tables) != value:
            assert not by_rules(wrong, target, [citation]).theorem, seed
            assert not by_simp(wrong, target, [citation]).theorem, seed
            refused += 1
    assert proved > 100 and refused > 30


def test_the_kernel_accepts_a_match_exactly_if_no_path_joins_its_parts():
    """No numeric model can show this: matrices have a trace, so they satisfy the rule on any path."""
    f, g, h = boxes("f g h")
    axiom = assume("apart", f @ g, h @ h)
    signature = [box.boxes[0] for box in (f, g, *boxes("join", inputs=2), *boxes("fork", outputs=2))]
    verdicts = Counter()
    for seed in seeds(100):
        [diagram] = in_random_context(random.Random(seed), signature, [f @ g], most=6)
        paths = nx.DiGraph(
            (diagram.producer[w], box) for box, ports in enumerate(diagram.box_inputs) for w in ports
        )
        for pair in product(
            *[[b for b, label in enumerate(diagram.boxes) if label == x] for x in signature[:2]]
        ):
            graph, accepted = EditableGraph(diagram), False
            uses = [sorted(graph.uses[diagram.first_output[box]]) for box in pair]
            with suppress(Rejected):
                graph.apply(Rewrite(axiom, True, pair, [diagram.box_inputs[box][0] for box in pair], uses))
                accepted = True
            assert accepted != (nx.has_path(paths, *pair) or nx.has_path(paths, *pair[::-1])), seed
            verdicts[accepted] += 1
    assert min(verdicts[True], verdicts[False]) > 50
