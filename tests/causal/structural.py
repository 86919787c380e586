"""Structural models worked out unit by unit, and random counterfactuals to ask of them."""

from itertools import product
from math import prod

import numpy as np

from causaldiagrams.causal.query import Bound, Item, Query, Variable, as_wires
from tests.data.test_fitting import data_of, fit

SIGNS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


def holds(event, values):
    if event.bound:
        return SIGNS[event.bound.sign](values, int(event.bound.limit))
    return np.isin(values, [*map(int, event.outcomes)]) != event.negated


class StructuralModel:
    """Each variable is a random function of its parents and its own noise, with an axis for each noise.

    An observed variable's first noises ignore the parents, so that every record has a chance.
    """

    def __init__(self, dag, seed, size=3, rich=None, sources=1):
        self.dag, self.size, self.rng = dag, size, np.random.default_rng(seed)
        self.noise = {name: size + 2 * bool(parents) for name, parents in dag.parents.items()}
        if rich:
            self.noise[rich] = sources * size ** len(dag.observed) + 20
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
            weight = weight * holds(item, self.value(item.variable, done))
        for item in wires:
            cell = cell * self.size + self.value(item.variable, done)
        cell, weight = (each.ravel() for each in np.broadcast_arrays(cell, weight))
        return np.bincount(cell, weight, self.noise[by] * self.size ** len(wires)).reshape(self.noise[by], -1)

    def observed(self, by, sources=()):
        """The joint distribution of all that each source names, at each of its settings."""
        tables = []
        for source in sources or [Query(as_wires(self.dag.observed))]:
            items = source.targets + source.conditions
            seen = as_wires(item.variable.name for item in items if not item.intervened)
            done = [item.variable.name for item in items if item.intervened]
            for setting in product(range(self.size), repeat=len(done)):
                tables.append(self.chances(seen, [], dict(zip(done, setting, strict=True)), by))
        return np.hstack(tables)

    def answer(self, query):
        """A row for each outcome of the wires among the conditions, of NaN if they cannot hold."""
        by, rows = self.dag.order[0], []
        wires = [item for item in query.targets if item.outcomes is None]
        events = [item for item in query.targets if item.outcomes is not None]
        choices = [
            [item]
            if item.outcomes is not None
            else [item._replace(outcomes=(str(at),)) for at in range(self.size)]
            for item in query.conditions
        ]
        for row in product(*choices):
            done = {item.variable.name: int(item.outcomes[0]) for item in row if item.intervened}
            seen = [item for item in row if not item.intervened]
            total = (self.weights[by] @ self.chances([], seen, done, by)).item()
            rows.append(self.weights[by] @ self.chances(wires, seen + events, done, by) / (total or np.nan))
        return np.array(rows)

    def by_formula(self, formula, query):
        """As `answer`, from a formula's JSON."""
        expression, tables = formula.as_json(), {}

        def probability(head, given, done):
            if (key := (*head, "|", *given, "|", *done)) not in tables:
                asked = Query(as_wires(head), as_wires(given) + as_wires(done, intervened=True))
                tables[key] = self.answer(asked).reshape([self.size] * (len(key) - 2))
            return tables[key]

        def times(factors, at):
            values = [value(expression["factors"][each], at) for each in factors]
            return 0 if 0 in values else prod(values)

        def value(factor, at):
            if "probability" in factor:
                head, given, done = factor["probability"], factor["given"], factor.get("do", [])
                return probability(head, given, done)[tuple(at[name] for name in given + done + head)]
            if "sum" in factor:
                return sum(times(factor["product"], at | each) for each in self._settings(factor["sum"]))
            if "terms" in factor:
                return sum(term["sign"] * times(term["product"], at) for term in factor["terms"])
            if "numerator" in factor:
                return times(factor["numerator"], at) / (times(factor["denominator"], at) or np.nan)
            if "equals" in factor:
                return at[factor["indicator"]] == at[factor["equals"]]
            if "sign" in factor:
                return SIGNS[factor["sign"]](at[factor["indicator"]], int(factor["limit"]))
            if "indicator" in factor:
                listed = [each.replace("any", "0") for each in factor.get("in") or factor["not_in"]]
                return (str(at[factor["indicator"]]) in listed) == ("in" in factor)
            return at[factor["value"]] if "value" in factor else factor["constant"]

        wires, cells = formula.wires(query.conditions + query.targets * (not query.mean)), []
        for outcomes in product(range(self.size), repeat=len(wires)):
            pairs = {
                *zip(wires, outcomes, strict=True),
                *[(n, int(o)) for n, o in expression["fixed"].items()],
            }
            cells.append(times(expression["product"], dict(pairs)) if len(pairs) == len(dict(pairs)) else 0)
        return np.reshape(cells, (self.size ** len(formula.wires(query.conditions)), -1))

    def _settings(self, names):
        return [dict(zip(names, at, strict=True)) for at in product(range(self.size), repeat=len(names))]

    def fitted(self):
        by, names = self.dag.order[0], self.dag.observed
        counts = np.array([round(count) for count in self.weights[by] @ self.observed(by)], object)
        rows = list(product(range(self.size), repeat=len(names)))
        return fit("M", self.dag, data_of(names, rows, counts, self.size))


def has_two_models(dag, query, seed=0, size=3, sources=()):
    """Whether one noise can be weighed anew to change the query and not the data."""
    for name in sorted(dag.order, key=lambda name: name not in dag.latent):
        model = StructuralModel(dag, seed, size, rich=name, sources=len(sources) or 1)
        first, records = model.answer(query), model.observed(name, sources)
        seen, step = model.weights[name] @ records, model.rng.normal(size=len(records))
        step -= records @ np.linalg.lstsq(records, step, rcond=1e-11)[0]
        model.weights[name] = model.weights[name] + 0.9 * step / abs(step).max()
        assert np.allclose(model.weights[name] @ records, seen, rtol=1e-11, atol=0)
        if (abs(model.answer(query) - first) > 1e-9).any():
            return True
    return False


def random_sources(rng, dag, whole):
    """A few experiments, which measure every variable if they are `whole`."""
    sources = []
    for _ in range(rng.randint(1, 3)):
        names = rng.sample(dag.observed, len(dag.observed) - (not whole and rng.random() < 0.5))
        cut = rng.randrange(len(names))
        given = int(not whole and len(names) - cut > 1 and rng.random() < 0.2)
        conditions = as_wires(names[:cut], intervened=True) + as_wires(names[cut : cut + given])
        sources.append(Query(as_wires(names[cut + given :]), conditions))
    return sources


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


def random_contrast(rng, dag):
    """One world beside the actual one, with the events on its treatments that lead to differences."""
    order = [name for name in dag.order if name in dag.observed]
    treatments = rng.sample(order[:-1], rng.randint(1, min(2, len(order) - 1)))
    events = [
        *[{"outcomes": ("0",), "negated": True}] * 4,
        *[{"outcomes": each} for each in (None, None, ("0",), ("1",), ("0", "1"))],
        {"outcomes": (), "bound": Bound(*rng.choice([(">", "0"), ("<=", "0"), (">=", "1"), ("<", "2")]))},
    ]
    items = []
    for name in order + rng.sample(order, rng.random() < 0.3):
        world = tuple(
            (each, rng.choice("000001")) for each in treatments if each != name and rng.random() < 0.85
        )
        if name in (*treatments, order[-1]) or rng.random() < 0.7:
            items.append(Item(Variable(name, world), **rng.choice(events[4 * (name not in treatments) :])))
    rng.shuffle(items)
    cut = rng.randint(1, len(items))
    return Query(tuple(items[:cut]), tuple(items[cut:]))
