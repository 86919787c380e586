"""What is proved of queries must hold in numbers, and Gauss must agree with linear algebra."""

import random
from itertools import product

import numpy as np
import pytest

import causaldiagrams as cd
from tests.mixed.worlds import World, chance, head, world_of_tables
from tests.support import seeds


@pytest.mark.parametrize("seed", seeds(4))
def test_what_is_proved_is_true(seed):
    rng = random.Random(seed)
    world = world_of_tables(rng)
    y, x, z = rng.sample(world.observed, 3)

    def side():
        """A query with the inputs `x, z`, and its table."""
        roles = {name: rng.choice(["seen", "set", "absent"]) for name in (x, z)}
        used = [name for name in roles if roles[name] != "absent"]
        items = ", ".join(name if roles[name] == "seen" else f"do({name})" for name in used)
        wires = " * ".join(f"{'id' if name in used else 'discard'}({name})" for name in roles)
        table = []
        for row in product([0, 1], repeat=2):
            values = dict(zip(roles, row, strict=True))
            records = world.joint({name: values[name] for name in used if roles[name] == "set"})
            table.append(chance(records, lambda v: v[y], lambda v, r=values: all(v[n] == r[n] for n in used)))
        return f"{wires} ; P({y}{' | ' * bool(used)}{items})", table

    (left, first), (right, second) = side(), side()
    is_positive = rng.random() < 0.7
    under = rng.choice(["", f"under [{x}, {z}]", f"under [{x}] * [{z}]"])
    steps = [
        f"theorem t{number} in G {under} : {left} = {right} by {tactic}"
        for number, tactic in enumerate(["rule1", "rule2", "rule3", "identify", "product"])
    ]
    for step in steps:
        text = f"theory T {{ {world.dag()} {'axiom o : positive(G)' * is_positive}\n{step} }}"
        print(text)
        report = cd.loads(text).check()
        assert not report.errors
        assert report.results[0].verdict != "proved" or first == second


@pytest.mark.parametrize("seed", seeds(4))
def test_gauss_samples_recover_their_model(seed, tmp_path):
    rng = random.Random(seed)
    shape = world_of_tables(rng)
    parents = {name: of for name, of in shape.parents.items() if name != "S"}
    world, names = World(parents, {}, shape.latent), list(parents)
    slopes = np.array([[rng.choice([-1, 1, 2]) * (a in parents[b]) for a in names] for b in names], float)
    entries = [
        f"{head(name, parents[name])} = noise"
        + "".join(f" + scaled({a}, {row[names.index(a)]:g})" for a in parents[name])
        for name, row in zip(names, slopes, strict=True)
    ]
    lets = "let noise = normal(1, 1)  let scaled(x, k) = k * x"
    text = f"{world.dag()}model M of G in Gauss {{ {lets}  {'  '.join(entries)} }}\n"
    y, x, z = rng.sample(world.observed, 3)
    at_y, at_x, at_z = map(names.index, (y, x, z))
    slopes[at_x] = 0
    total, is_set = np.linalg.inv(np.eye(len(names)) - slopes), np.arange(len(names)) == at_x
    mean, covariance = total @ np.where(is_set, 2, 1), total @ np.diag(~is_set * 1.0) @ total.T
    expected = mean[at_y] + covariance[at_y, at_z] / covariance[at_z, at_z] * (1 - mean[at_z])
    query, theory = f"E({y} | do({x} = 2), {z} = 1)", cd.loads(text)
    print(text, query, expected)
    assert float(theory.eval(query)) == pytest.approx(expected)
    wired = f"diagram (x : {x}) {{ y, z = [{y}, {z} || {x}](x)  return y given z }}"
    assert cd.loads(f"{text}assert {wired} = P({y} | do({x}), {z})").check().ok

    columns = theory.model().sample(2000, seed)
    rows = [",".join(map(str, [row[0] * 2, *row[1:]])) for row in zip(*columns.values(), strict=True)]
    made, *rest = columns
    (tmp_path / "d.csv").write_text("\n".join([",".join(["double", *rest]), *rows]))
    sample = theory.fit(tmp_path / "d.csv", gauss=True, variables={made: "double / 2"}, where="double < 1000")
    if theory.identify(query).identifiable:
        value = theory.eval(query, sample, interval=0.9)
        low, high = np.ravel(value.low)[0], np.ravel(value.high)[0]
        assert abs(float(value) - expected) < 1.5 * (high - low) + 1e-9
    assert sample.test(level=0.001).ok
