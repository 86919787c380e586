"""Structural models worked out unit by unit, and random counterfactuals to ask of them."""

from itertools import product

import numpy as np

from causaldiagrams.causal.query import Item, Query, Variable
from tests.data.test_fitting import data_of, fit


class StructuralModel:
    """Each variable is a random function of its parents and its own noise, with an axis for each noise.

    An observed variable's first noises ignore the parents, so that every record has a chance.
    """

    def __init__(self, dag, seed, size=3, rich=None):
        self.dag, self.size, self.rng = dag, size, np.random.default_rng(seed)
        self.noise = {name: size + 2 * bool(parents) for name, parents in dag.parents.items()}
        if rich:
            self.noise[rich] = size ** len(dag.observed) + 20
        # A latent cause has as many outcomes as its noise.
        self.sizes = {n: self.noise[n] if n in dag.latent and not dag.parents[n] else size for n in dag.order}
        self.weights = {name: self.rng.integers(1, 6, count) for name, count in self.noise.items()}
        self.functions = {}
        for name, parents in dag.parents.items():
            table = self.rng.integers(0, size, [self.noise[name], *[self.sizes[each] for each in parents]])
            for outcome in range(self.sizes[name]):
                table[outcome] = outcome
            self.functions[name] = table
        self.units = dict(zip(self.noise, np.ix_(*map(range, self.noise.values())), strict=True))

    def value(self, variable, done):
        known = done | {
            name: int(to) if isinstance(to, str) else self.value(to, done) for name, to in variable.world
        }
        for name in self.dag.order:
            if name not in known and name in self.dag.ancestors(variable.name):
                known[name] = self.functions[name][
                    (self.units[name], *map(known.get, self.dag.parents[name]))
                ]
        return known[variable.name]

    def chances(self, wires, events, done, by):
        """For each noise of `by`, the weight of the events with each outcome of the wires."""
        weight, cell = np.ones([1] * len(self.noise)), self.units[by]
        for name in self.noise.keys() - {by}:
            weight = weight * self.weights[name][self.units[name]]
        for item in events:
            weight = weight * (
                np.isin(self.value(item.variable, done), [*map(int, item.outcomes)]) != item.negated
            )
        for item in wires:
            cell = cell * self.size + self.value(item.variable, done)
        cell, weight = (each.ravel() for each in np.broadcast_arrays(cell, weight))
        return np.bincount(cell, weight, self.noise[by] * self.size ** len(wires)).reshape(self.noise[by], -1)

    def observed(self, by):
        return self.chances([Item(Variable(name)) for name in self.dag.observed], [], {}, by)

    def answer(self, query):
        """A row for each outcome of the wires among the conditions, of NaN if they cannot hold."""
        by, rows = self.dag.order[0], []
        wires = [item for item in query.targets if item.outcomes is None]
        events = [item for item in query.targets if item.outcomes is not None]
        choices = [
            [item] if item.outcomes else [item._replace(outcomes=(str(at),)) for at in range(self.size)]
            for item in query.conditions
        ]
        for row in product(*choices):
            done = {item.variable.name: int(item.outcomes[0]) for item in row if item.intervened}
            seen = [item for item in row if not item.intervened]
            total = (self.weights[by] @ self.chances([], seen, done, by)).item()
            rows.append(self.weights[by] @ self.chances(wires, seen + events, done, by) / (total or np.nan))
        return np.array(rows)

    def fitted(self):
        by, names = self.dag.order[0], self.dag.observed
        counts = np.array([round(count) for count in self.weights[by] @ self.observed(by)], object)
        rows = list(product(range(self.size), repeat=len(names)))
        return fit("M", self.dag, data_of(names, rows, counts, self.size))


def has_two_models(dag, query, seed=0, size=3):
    """Whether one noise can be weighed anew to change the query and not the observed distribution."""
    for name in sorted(dag.order, key=lambda name: name not in dag.latent):
        model = StructuralModel(dag, seed, size, rich=name)
        first, records = model.answer(query), model.observed(name)
        seen, step = model.weights[name] @ records, model.rng.normal(size=len(records))
        step -= records @ np.linalg.lstsq(records, step, rcond=1e-11)[0]
        model.weights[name] = model.weights[name] + 0.9 * step / abs(step).max()
        assert np.allclose(model.weights[name] @ records, seen, rtol=1e-11, atol=0)
        if (abs(model.answer(query) - first) > 1e-9).any():
            return True
    return False


def random_counterfactual(rng, dag):
    def variable(name, depth=2):
        causes = [each for each in dag.observed if each in dag.ancestors(name) and each != name]
        causes = causes if rng.random() < 0.9 else list(dag.observed)
        chosen = rng.sample(causes, min(len(causes), rng.choice([0, 1, 1, 1, 2]))) if depth else []
        return Variable(
            name,
            tuple((n, variable(n, depth - 1) if rng.random() < 0.2 else rng.choice("01")) for n in chosen),
        )

    def item():
        outcomes = rng.choice([None, None, ("0",), ("0",), ("0",), ("1",), ("1",), ("0", "1")])
        negated = outcomes == ("0",) and rng.random() < 0.1
        return Item(variable(rng.choice(dag.observed), rng.choice([0, 2, 2])), outcomes, negated)

    while True:
        targets, conditions = ([item() for _ in range(rng.randint(least, 3))] for least in (1, 0))
        if any(each.variable.world for each in targets + conditions):
            done = Item(Variable(rng.choice(dag.observed)), rng.choice([None, ("0",)]), intervened=True)
            return Query(tuple(targets), tuple(conditions + [done] * (rng.random() < 0.15)))
