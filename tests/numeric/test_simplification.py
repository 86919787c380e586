"""Simplification is forced on sums far too small to need it, and compared with enumeration."""

import random
from fractions import Fraction
from itertools import combinations
from math import prod

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams.diagram import Kind
from causaldiagrams.numeric import (
    contraction,
    elimination_order,
    marginals,
    narrowing,
    noisy_or,
    query_circuit,
)
from causaldiagrams.numeric.contraction import Factor, contract
from causaldiagrams.numeric.scalars import parameter
from causaldiagrams.numeric.weights import Weights
from tests.models import test_inference as plain
from tests.models.enumeration import model_of, random_row, random_tables, row_of, size_of, states
from tests.support import seeds


@pytest.fixture
def forced(monkeypatch, request):
    """With an odd seed, each sum is also split into cases until nothing is left of it."""
    seed = request.getfixturevalue("seed") if "seed" in request.fixturenames else 0
    monkeypatch.setattr(narrowing, "_SPLIT_GAIN", 2 if seed % 2 else -1)
    for module in contraction, marginals:
        monkeypatch.setattr(module, "obvious_plan", lambda *arguments: None)
    monkeypatch.setattr(narrowing, "_CELLS_PER_SIMPLIFIED", 0)
    for kept in "marginals_plan", "clique_tree":
        monkeypatch.setattr(query_circuit.QueryCircuit, kept, None)


def structured_tables(rng, count, row=random_row):
    """With functions, and with parents that make no difference."""
    tables = random_tables(rng, count, row)
    for name, (parents, rows) in tables.items():
        size = size_of(tables, name)
        if rng.random() < 0.4:
            rows = [np.eye(size, dtype=int)[rng.randrange(size)].tolist() for _ in rows]
        if parents and rng.random() < 0.3:
            rows = rows[: len(rows) // size_of(tables, parents[0])] * size_of(tables, parents[0])
        tables[name] = parents, rows
    return tables


@pytest.mark.parametrize("seed", seeds(30))
def test_queries_and_marginals(seed, forced):
    rng = random.Random(seed)
    tables = structured_tables(rng, rng.randint(3, 8))
    model = model_of(tables, kind=rng.choice([Kind.STOCHASTIC, Kind.FREE]))
    plain.check_queries(rng, tables, model, 4)
    plain.check_marginals(rng, tables, model)


@pytest.mark.parametrize("seed", seeds(6))
def test_parameters(seed, forced):
    rng = random.Random(seed)

    def row(rng, size):
        share = rng.choice([parameter("p"), parameter("q"), Fraction(1, 3)])
        pairs = zip(random_row(rng, size), random_row(rng, size), strict=True)
        return [share * first + (1 - share) * second for first, second in pairs]

    tables = structured_tables(rng, 4, row)
    model = model_of(tables, parameters="pq")
    plain.check_queries(rng, tables, model, 3)
    plain.check_marginals(rng, tables, model)


@pytest.mark.parametrize("seed", seeds(20))
def test_undefined_cells_are_the_same(seed, request):
    rng = random.Random(seed)
    tables = plain.with_undefined_rows(rng, structured_tables(rng, 7))
    asked = [(rng.sample(list(tables), 2), {rng.choice(list(tables)): 0}) for _ in range(4)]

    def answers():
        for targets, given in asked:
            try:
                yield model_of(tables).query(targets, given, exact=True).rows
            except cd.InputError as error:
                yield str(error)

    before = list(answers())
    request.getfixturevalue("forced")
    assert list(answers()) == before


def test_tiny_weights_are_not_taken_for_zeros(forced):
    plain.test_tiny_probabilities_are_not_zero()


def test_a_wide_circuit_with_few_inputs_agrees_with_simulation():
    rng, inputs = random.Random(1), np.indices([2] * 7).reshape(7, -1)
    tables = {f"V{at}": ([], [[0.5, 0.5]]) for at in range(7)}
    values = dict(zip(tables, inputs, strict=True))
    for at in range(7, 500):
        parents, gate = rng.sample(list(tables), 3), np.array(rng.sample([0, 1] * 4, 8))
        tables[f"V{at}"] = parents, np.eye(2, dtype=int)[gate].tolist()
        values[f"V{at}"] = gate[np.ravel_multi_index([values[name] for name in parents], [2] * 3)]
    seen = {f"V{at}": int(values[f"V{at}"][0]) for at in range(495, 500)}
    fits = np.all([values[name] == outcome for name, outcome in seen.items()], 0)
    assert model_of(tables).query(seen).scalar == pytest.approx(fits.mean())


def noisy_or_tables(rng):
    """ORs and ANDs, some of which feed others, and some of which are spoilt in one row."""
    tables = {f"D{at}": ([], [random_row(rng, rng.choice([2, 2, 3]))]) for at in range(4)}
    for name in "ABCE":
        parents, off = rng.sample(list(tables), rng.randint(1, 3)), rng.random() < 0.2
        spares = [rng.choice([[1, 0, 0], [1, Fraction(1, 3), Fraction(1, 7)], [0, 1, 1]]) for _ in parents]
        leak, rows = rng.choice([0, Fraction(1, 10)]), []
        for state in states(tables, parents):
            stays = (1 - leak) * prod(spare[at] for spare, at in zip(spares, state, strict=True))
            rows.append([Fraction(stays), Fraction(1 - stays)][:: -1 if off else 1])
        if rng.random() < 0.2:
            rows[-1] = [Fraction(1, 9), Fraction(8, 9)]
        tables[name] = parents, rows
    return tables


@pytest.mark.parametrize("seed", seeds(30))
def test_chains_of_noisy_ors_have_the_same_value(seed, monkeypatch):
    monkeypatch.setattr(noisy_or, "_FEW_CAUSES", 1)
    rng = random.Random(seed)
    tables = noisy_or_tables(rng)
    circuit, wire_of = model_of(tables).joint
    kept = rng.sample(list(tables), 2)
    expected = np.zeros([size_of(tables, name) for name in kept])
    for values in states(tables, tables):
        state = dict(zip(tables, values, strict=True))
        expected[state[kept[0]], state[kept[1]]] += prod(row_of(tables, n, state)[state[n]] for n in tables)
    whole = circuit.unconfined(marginals.FLOATS, range(len(tables)))()
    wires = [wire_of[name] for name in kept]
    if chains := noisy_or.rechained(whole, marginals.FLOATS, wires, {}):
        scopes, arrays, sizes = chains[0]
        factors = [
            Factor(s, Weights.from_floats(a.reshape(1, -1))) for s, a in zip(scopes, arrays, strict=True)
        ]
        found = contract(factors, dict(enumerate(sizes)), wires[:1], wires[1:], False).floats
        assert found == pytest.approx(expected, rel=1e-12, abs=0)


def diagnosis(diseases, findings, causes):
    rng = random.Random(0)
    priors = [Fraction(rng.randint(1, 50), 1000) for _ in range(diseases)]
    links = [
        {at: Fraction(rng.randint(1, 9), 10) for at in rng.sample(range(diseases), causes)}
        for _ in range(findings)
    ]
    edges = [f"D{at} -> F{number}" for number, link in enumerate(links) for at in link]
    lines = [f"[D{at}] = flip({prior})" for at, prior in enumerate(priors)]
    for number, link in enumerate(links):
        noisy = " or ".join(f"(D{at} and flip({chance}))" for at, chance in link.items())
        lines.append(f"[F{number} | {', '.join(f'D{at}' for at in link)}] = flip(0.01) or {noisy}")
    dag = "\n".join([f"D{at}" for at in range(diseases)] + edges)
    model = cd.loads(f"dag G {{\n{dag}\n}}\nmodel M of G {{\n" + "\n".join(lines) + "\n}").model("M")
    return model, priors, links


def quickscore(priors, links, present):
    """Heckerman's inclusion and exclusion, in fractions. The first findings alone are present."""
    total = 0
    for count in range(present + 1):
        for subset in combinations(links[:present], count):
            absent = [*subset, *links[present:]]
            spared = (prod(1 - link[at] for link in absent if at in link) for at in range(len(priors)))
            healthy = prod(1 - prior + prior * spare for prior, spare in zip(priors, spared, strict=True))
            total += (-1) ** count * Fraction(99, 100) ** len(absent) * healthy
    return total


def test_a_diagnosis_agrees_with_quickscore():
    model, priors, links = diagnosis(30, 16, 13)
    seen = {f"F{at}": at < 6 for at in range(16)}
    evidence = quickscore(priors, links, 6)
    posterior = priors[0] * quickscore([1, *priors[1:]], links, 6) / evidence
    assert model.query(seen).scalar == pytest.approx(float(evidence), rel=1e-11, abs=0)
    assert model.query("D0", seen).array[1] == pytest.approx(float(posterior), rel=1e-11, abs=0)
    assert model.marginals(seen)["D0"].array[1] == pytest.approx(float(posterior), rel=1e-11, abs=0)
    assert model.query(dict.fromkeys(seen, False), exact=True).scalar == quickscore(priors, links, 0)


@pytest.mark.parametrize("seed", seeds(2))
def test_annealing_gives_a_whole_order_and_a_cheaper_one(seed):
    rng = random.Random(seed)
    scopes = [tuple(rng.sample(range(120), rng.randint(1, 3))) for _ in range(190)]
    sizes, kept = [rng.randint(2, 3) for _ in range(120)], scopes[0]
    quick = elimination_order.quick_order(scopes, sizes, kept)
    best = elimination_order.best_order(scopes, sizes, kept, 50, quick)
    assert sorted(best.wires) == sorted(set().union(*scopes).difference(kept))
    assert best.cells == elimination_order.order_ending(scopes, sizes, kept, best.wires).cells < quick.cells
