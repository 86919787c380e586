"""Arithmetic programs meet events, counterfactuals, parameters, `with`, sampling and export."""

import random

import numpy as np
import pytest
import sympy

import causaldiagrams as cd
from tests.mixed.worlds import chance, event, meant, spelt, world_of_programs
from tests.support import seeds


class Case:
    def __init__(self, seed, structural=False):
        self.rng = rng = random.Random(seed)
        self.world, self.text = world_of_programs(rng, structural)
        print(self.text)
        self.theory = cd.loads(self.text)
        self.model = self.theory.model()
        self.records = self.world.joint()
        self.seen = {
            name: sorted({values[name] for values, _ in self.records}) for name in self.world.parents
        }
        self.target, self.cause, self.witness = rng.sample(list(self.seen), 3)
        self.do = {self.cause: rng.choice(self.seen[self.cause])}
        self.setting = f"{self.cause} = {spelt(self.do[self.cause])}"
        self.after = self.world.joint(self.do)


@pytest.mark.parametrize("seed", seeds(4))
def test_events_in_every_format(seed, tmp_path):
    case = Case(seed)
    target, witness = case.target, case.witness
    (asked, is_asked), (given, is_given) = (event(case.rng, case.seen[name]) for name in (target, witness))
    expected = chance(case.after, lambda v: is_asked(v[target]), lambda v: is_given(v[witness]))
    query = f"P({target}{asked} | {witness}{given}, do({case.setting}))"
    print(query)
    if expected is None:
        with pytest.raises(cd.InputError):
            case.theory.eval(query)
        return
    path = tmp_path / f"out.{case.rng.choice(['bif', 'xmlbif', 'net', 'ctheory'])}"
    path.write_text(case.theory.converted(str(path))[0])
    assert case.theory.eval(query, exact=True).scalar == expected
    assert case.theory.eval(query).scalar == pytest.approx(expected)
    assert cd.load(path).eval(query).scalar == pytest.approx(expected, abs=1e-6)
    symbolic = (
        cd.loads(case.text.replace("let rate = 0.3", "param rate")).eval(query, exact=True).array.item()
    )
    assert sympy.sympify(symbolic).subs("rate", sympy.Rational(3, 10)) == expected
    changed = cd.loads(f"{case.text}model N = M with {{ [{case.cause}] = {spelt(case.do[case.cause])} }}")
    assert changed.eval(f"P({target}{asked} | {witness}{given})", "N", exact=True).scalar == expected


@pytest.mark.parametrize("seed", seeds(4))
def test_best_outcomes_rows_and_samples(seed):
    case = Case(seed)
    model, target, witness = case.model, case.target, case.witness
    shown = case.rng.choice(case.after)[0][witness]
    fitting = [record for record in case.after if record[0][witness] == shown]
    outcomes, probability = model.most_probable({witness: shown}, case.do, exact=True)
    assert probability == max(weight for _, weight in fitting)
    assert ({name: meant(outcome) for name, outcome in outcomes.items()}, probability) in fitting

    def row(value):
        given = lambda v: value is None or v[witness] == value  # noqa: E731
        cells = [
            chance(case.after, lambda v, o=o: v[target] == meant(o), given) for o in model.outcomes[target]
        ]
        return [np.nan if cell is None else float(cell) for cell in cells]

    column = [*case.seen[witness], None]
    np.testing.assert_allclose(
        model.query_each(target, {witness: column}, case.do), [*map(row, column)], atol=1e-12
    )
    np.testing.assert_allclose(
        model.marginals({witness: shown}, case.do)[target].array, row(shown), atol=1e-12
    )

    columns = model.sample(4000, seed, case.do)
    assert list(columns) == [name for name in model.variables if name in case.world.observed]
    for record, _ in case.after[:10]:
        expected = chance(case.after, lambda v, r=record: all(v[name] == r[name] for name in columns))
        found = np.all([columns[name] == record[name] for name in columns], axis=0).mean()
        assert found == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("seed", seeds(4))
def test_counterfactuals(seed):
    case = Case(seed, structural=True)
    target, witness, world = case.target, case.witness, case.world
    (asked, is_asked), (given, is_given) = (event(case.rng, case.seen[name]) for name in (target, witness))
    roots = [name for name, parents in world.parents.items() if not parents]

    def would(values):
        ((other, _),) = world.joint(case.do, {name: values[name] for name in roots})
        return is_asked(other[target])

    expected = chance(case.records, would, lambda v: is_given(v[witness]))
    query = f"P({target}[{case.setting}]{asked} | {witness}{given})"
    print(query)
    if expected is None:
        with pytest.raises(cd.InputError):
            case.theory.eval(query)
    else:
        assert case.theory.eval(query, exact=True).scalar == expected


@pytest.mark.parametrize("seed", seeds(4))
def test_claims_and_conditionals(seed):
    case = Case(seed)
    x, y, z = case.target, case.cause, case.witness
    independent = all(
        chance(case.records, lambda v, r=r: v[x] == r[x], lambda v, r=r: (v[y], v[z]) == (r[y], r[z]))
        == chance(case.records, lambda v, r=r: v[x] == r[x], lambda v, r=r: v[z] == r[z])
        for r in {(v[x], v[y], v[z]): v for v, _ in case.records}.values()
    )
    full = len({(v[x], v[y]) for v, _ in case.records}) == len(case.model.outcomes[x]) * len(
        case.model.outcomes[y]
    )
    claims = f"assert independent({x} ; {y} | {z})\nassert full([{x}, {y}])"
    report = cd.loads(case.text + claims).check()
    assert [result.verdict for result in report.results] == [
        "holds" if so else "fails" for so in (independent, full)
    ]
    table = case.theory.eval(f"diagram () {{ x, y = [{x}, {y}]()  return x given y }}", exact=True)
    assert table.rows == [
        [
            chance(case.records, lambda v, a=a: v[x] == meant(a), lambda v, b=b: v[y] == meant(b))
            for a in case.model.outcomes[x]
        ]
        for b in case.model.outcomes[y]
    ]
