"""Samples meet latents, selection, `where`, made variables, counterfactuals, sources, intervals and proofs.

The counts are in exact proportion to the world's own distribution, so each estimate must be the truth.
"""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import causaldiagrams as cd
from tests.mixed.worlds import World, chance, event, world_of_tables
from tests.support import seeds

PEOPLE = 5**6


class Case:
    """`A` is made from an age, and `where` leaves out rows of another site, which lack cells."""

    def __init__(self, seed, folder, kept=1):
        self.rng = rng = random.Random(seed)
        self.world = world = world_of_tables(rng)
        self.counts = Counter()
        for values, weight in world.joint():
            if values.get("S", 1):
                self.counts[tuple(values[name] for name in world.observed)] += int(weight * PEOPLE)
        for row in [*self.counts][1:-1]:
            if kept < 1 and rng.random() > kept:
                del self.counts[row]
        lines = [",".join(["site", "n", "age", *world.observed[1:]]), "away,7" + "," * len(world.observed)]
        for (a, *rest), count in self.counts.items():
            lines.append(",".join(map(str, ["home", count, 49 + a, *rest])))
        (folder / "d.csv").write_text("\n".join(lines) + "\n")
        (folder / "g.ctheory").write_text(world.dag() + 'style A { label "\\alpha" }\n')
        self.path = folder / "main.ctheory"
        self.y, self.x, self.z = rng.sample(world.observed, 3)
        print(world.dag())

    def load(self, options="", more=""):
        model = f'model D of G from "d.csv" weight n {options} where site = home {{ A = cut(age, 50) }}'
        return cd.loads(f'import "g.ctheory"\n{model}\n{more}', self.path)


def has_formula(theory, query):
    with suppress(cd.Unanswerable):
        return theory.identify(query).identifiable
    return False


def assert_estimates(theory, query, expected):
    print(query, expected)
    if not has_formula(theory, query):
        with suppress(cd.Unanswerable):  # the sample may show that an event such as `> 0` is one outcome
            assert theory.eval(query, exact=True).scalar == expected
        return
    assert theory.eval(query, exact=True).scalar == expected
    value = theory.eval(query, interval=0.9)
    assert value.scalar == pytest.approx(expected)
    assert value.low - 1e-9 <= expected <= value.high + 1e-9
    assert value.high - value.low < 0.5


@pytest.mark.parametrize("seed", seeds(4))
def test_effects_and_their_intervals(seed, tmp_path):
    case = Case(seed, tmp_path)
    x, y, z = case.x, case.y, case.z
    given, is_given = event(case.rng, [0, 1])
    after = case.world.joint({x: 1})
    if (expected := chance(after, lambda v: v[y], lambda v: is_given(v[z]))) is not None:
        assert_estimates(case.load(), f"E({y} | do({x} = 1), {z}{given})", expected)
    assert_estimates(case.load(), f"P({y} > 0 | do({x} = 1))", chance(after, lambda v: v[y]))
    if case.world.selected:
        expected = chance(after, lambda v: v[y], lambda v: v["S"])
        assert_estimates(case.load(), f"P({y} = 1 | do({x} = 1), S = true)", expected)


def structural(world, rng):
    """Each mechanism as a function of its parents and one of five equally likely noises, in a random way."""
    orders = {
        (name, row): rng.sample(range(5), 5)
        for name, of in world.parents.items()
        for row in product([0, 1], repeat=len(of))
    }

    def solve(noise, do):
        values = {}
        for (name, of), draw in zip(world.parents.items(), noise, strict=True):
            rank = orders[name, tuple(values[parent] for parent in of)][draw]
            values[name] = do.get(name, int(rank < 5 * world.mechanisms[name](values)[1]))
        return values

    return solve


@pytest.mark.parametrize("seed", seeds(3))
def test_counterfactuals_and_their_intervals(seed, tmp_path):
    case = Case(seed, tmp_path)
    x, y, z = case.x, case.y, case.z
    theory, solve = case.load(), structural(case.world, case.rng)
    query, asked, given = case.rng.choice(
        [
            (f"P({y}[{x} = 1] = 1 | {x} = 0)", lambda u: solve(u, {x: 1})[y], lambda u: not solve(u, {})[x]),
            (f"E({y}[{x} = 1] | {z} < 1)", lambda u: solve(u, {x: 1})[y], lambda u: not solve(u, {})[z]),
            (
                f"P({y}[{x} = 1, {z} = {z}[{x} = 0]] >= 1)",
                lambda u: solve(u, {x: 1, z: solve(u, {x: 0})[z]})[y],
                lambda u: True,
            ),
        ]
    )
    noises = product(range(5), repeat=len(case.world.parents)) if has_formula(theory, query) else []
    assert_estimates(theory, query, chance([(u, Fraction(1)) for u in noises], asked, given))


@pytest.mark.parametrize("seed", seeds(4))
def test_no_test_rejects_what_is_true(seed, tmp_path):
    case = Case(seed, tmp_path)
    x, y, z = case.x, case.y, case.z
    records = case.world.joint()
    independent = all(
        len({chance(records, lambda v: v[y], lambda v, k=(a, c): (v[x], v[z]) == k) for a in (0, 1)}) == 1
        for c in (0, 1)
    )
    idle = all(
        len({chance(case.world.joint({x: a, z: c}), lambda v: v[y]) for a in (0, 1)}) == 1 for c in (0, 1)
    )
    claims = {
        f"independent({x} ; {y} | {z})": independent,
        f"not causes({x} ; {y} | {z})": idle,
        "markov(G)": True,
    }
    for claim, is_true in claims.items():
        for option in ["", "within 0", *["level 0.05"] * is_true]:
            report = case.load(more=f"assert {claim} {option} in D").check()
            print(claim, option, is_true, report.errors, report.results)
            assert all(isinstance(error, cd.Unanswerable) for error in report.errors)
            assert all(result.verdict != ("fails" if is_true else "holds") for result in report.results)


@pytest.mark.parametrize("seed", seeds(4))
def test_smoothed_networks(seed, tmp_path):
    case = Case(seed, tmp_path)
    world, x, y, z = case.world, case.x, case.y, case.z
    if world.latent or world.selected:
        with pytest.raises(cd.InputError):
            case.load("fitted").model().query(y)
        return
    rows = [(dict(zip(world.observed, row, strict=True)), count) for row, count in case.counts.items()]

    def smoothed(name):
        def mechanism(values):
            alike = [(v, count) for v, count in rows if all(v[p] == values[p] for p in world.parents[name])]
            one = chance([*alike, ({name: 0}, Fraction(900)), ({name: 1}, Fraction(900))], lambda v: v[name])
            return {0: 1 - one, 1: one}

        return mechanism

    network = World(world.parents, {name: smoothed(name) for name in world.parents})
    theory, after = case.load("smoothing 900 fitted"), network.joint({x: 1})
    expected = chance(after, lambda v: v[y], lambda v: v[z])
    assert_estimates(theory, f"P({y} = 1 | do({x} = 1), {z} >= 1)", expected)
    assert theory.model().query_each(y, {z: [1]}, {x: 1})[0, 1] == pytest.approx(expected)
    assert theory.model().most_probable(do={x: 1}, exact=True)[1] == max(weight for _, weight in after)


@pytest.mark.parametrize("seed", seeds(4))
def test_best_outcomes_and_rows_of_a_sample(seed, tmp_path):
    case = Case(seed, tmp_path)
    x, y, z = case.x, case.y, case.z
    theory, do = case.load(), case.rng.choice([{}, {x: 1}])
    after, setting = case.world.joint(do), f", do({x} = 1)" * len(do)
    if has_formula(theory, f"P({y} | {z}{setting})"):
        expected = [chance(after, lambda v: v[y], lambda v, c=c: v[z] == c) for c in (1, 0)]
        assert list(theory.model().query_each(y, {z: [1, 0]}, do)[:, 1]) == pytest.approx(expected)
    try:
        outcomes, probability = theory.model().most_probable({z: 0}, do, exact=True)
    except cd.Unanswerable:
        assert case.world.latent or case.world.selected
        return
    shown = [name for name in outcomes if name != "S"]
    totals = Counter()
    for values, weight in after:
        totals[tuple(str(values[name]) for name in shown)] += weight * (values[z] == 0)
    assert probability == max(totals.values()) == totals[tuple(outcomes[name] for name in shown)]


@pytest.mark.parametrize("seed", seeds(4))
def test_proofs_check_beside_imports_models_and_styles(seed, tmp_path):
    case = Case(seed, tmp_path)
    x, y, z = case.x, case.y, case.z
    query = case.rng.choice([f"P({y} | do({x}))", f"P({y} | {z}, do({x} = 1))", f"E({y} | do({x}), {z} > 0)"])
    sources = case.rng.choice(
        [[], [], [f"P({x}, {y} | do({z}))", f"P({x}, {z})"], [f"P({y} | {x}, {z})", f"P({z})"]]
    )
    above = case.rng.choice(
        [
            "",
            "axiom overlap : positive(G)\n",
            "theory T { stochastic gen s : A -> A  postulate law : s^2 = s }\n"
            "let effect = [A]\nlet ratio(h) = h\n",
        ]
    )
    print(query, sources, above)
    theory = case.load(more=above)
    try:
        found = theory.identify(query, sources=sources)
    except cd.Unanswerable:
        assert sources or case.world.selected or ">" in query
        return
    report = case.load(more=above + found.proof).check()
    assert not report.errors
    assert report.ok, report.results
    if found.identifiable and not sources:
        assert theory.draw(query, proof=True).svg()


@pytest.mark.parametrize("seed", seeds(4))
def test_every_route_agrees_on_a_sample_with_gaps(seed, tmp_path):
    case = Case(seed, tmp_path, kept=0.5)
    x, y, z = case.x, case.y, case.z
    options = case.rng.choice(
        ["", "", "smoothing 0.5", *["fitted"] * (not case.world.latent and not case.world.selected)]
    )
    theory, do = case.load(options), case.rng.choice([{}, {x: 1}])
    model, query = theory.model(), f"P({y} | {z}{f', do({x} = 1)' * len(do)})"
    print(options, query, case.counts)
    if not has_formula(theory, query):
        return
    try:
        table = theory.eval(query, interval=0.9)
    except cd.InputError:
        assert np.isnan(model.query_each(y, {z: [0, 1]}, do)).all()
        return
    exact = [
        [np.nan if cell is None else float(cell) for cell in row]
        for row in theory.eval(query, exact=True).rows
    ]
    np.testing.assert_allclose(table.array, exact, atol=1e-12)
    np.testing.assert_allclose(model.query_each(y, {z: [0, 1]}, do), exact, atol=1e-12)
    assert (np.isnan(table.low) == table.undefined).all()
    for value, row in enumerate(exact):
        if not np.isnan(row).any():
            np.testing.assert_allclose(model.marginals({z: value}, do)[y].array, row, atol=1e-12)
