"""The claims, against their definitions applied to the whole joint table."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import prod

import networkx
import pytest

from causaldiagrams import Dag, load, loads
from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError
from causaldiagrams.models.claims import independence
from tests.support import seeds

NAMES = "ABCD"


def random_parents(rng, order):
    return {name: [p for p in order[:at] if rng.random() < 0.55] for at, name in enumerate(order)}


class Known:
    """A random model whose few distinct chances make for many coincidences, and its distribution by hand."""

    def __init__(self, rng, names=NAMES):
        self.parents = random_parents(rng, names)
        chances = [Fraction(quarters, 4) for quarters in rng.choice([(1, 3), (0, 2, 4), (1, 2, 3)])]
        self.tables = {
            name: {row: rng.choice(chances) for row in product((0, 1), repeat=len(parents))}
            for name, parents in self.parents.items()
        }
        edges = [*names, *(f"{p} -> {name}" for name in names for p in self.parents[name])]
        entries = [
            f"[{name}{' | ' * bool(parents)}{', '.join(parents)}] = "
            f"[{', '.join(f'[{1 - one}, {one}]' for one in self.tables[name].values())}]"
            for name, parents in self.parents.items()
        ]
        text = (
            f"dag G {{ {';'.join(edges)} }}  model M of G {{ {', '.join(names)} : 2  {' '.join(entries)} }}"
        )
        self.model = loads(text).model()
        self.marginal = cache(self._marginal)

    def _marginal(self, names, intervened=()):
        total = Counter()
        for values in product((0, 1), repeat=len(self.parents)):
            at = dict(zip(self.parents, values, strict=True))
            ones = {name: self.tables[name][tuple(at[p] for p in self.parents[name])] for name in at} | dict(
                intervened
            )
            total[tuple(at[name] for name in names)] += prod(ones[n] if at[n] else 1 - ones[n] for n in at)
        return total

    def independent(self, x, y, z):
        xyz, xz, yz, only_z = map(self.marginal, [x + y + z, x + z, y + z, z])
        i, j = len(x), len(x + y)
        return all(p * only_z[v[j:]] == xz[v[:i] + v[j:]] * yz[v[i:]] for v, p in xyz.items())


def statements(names):
    """Every independence among these variables."""
    for sides in product("xyz-", repeat=len(names)):
        x, y, z = ("".join(n for n, side in zip(names, sides, strict=True) if side == s) for s in "xyz")
        if x and y and x < y:
            yield x, y, z


def implied(parents, names=NAMES):
    graph = networkx.DiGraph(parents).reverse()
    return {s for s in statements(names) if networkx.is_d_separator(graph, *map(set, s))}


def simulated_by(parents):
    """DAGs without latents, all of whose distributions this one can give.

    A latent can hold a random function, from the parents that some of its children share to all of them.
    """
    graph = networkx.DiGraph(parents).reverse()
    seen = {name: [p for p in parents[name] if p in NAMES] for name in parents if name in NAMES}
    latents = parents.keys() - seen.keys()
    yield seen
    for latent in latents:
        relays = {latent} | networkx.descendants(graph.subgraph(latents), latent)
        children = [name for name in seen if relays.intersection(parents[name])]
        for size in range(2, len(children) + 1):
            for group in combinations(children, size):
                shared = set.intersection(*(set(seen[name]) for name in group))
                yield seen | {name: [*shared, *group[:at]] for at, name in enumerate(group)}


def data_model(known, folder, names):
    rows = [f"{','.join(map(str, values))},{p * 4**5}" for values, p in known.marginal(names).items()]
    (folder / "d.csv").write_text("\n".join([f"{','.join(names)},n", *rows]))
    (folder / "d.ctheory").write_text(f'dag E {{ {";".join(names)} }}  model D of E from "d.csv" weight n')
    return load(folder / "d.ctheory").model()


@pytest.mark.parametrize("seed", seeds(25))
def test_independence_and_the_three_conditions(seed):
    rng = random.Random(seed)
    known = Known(rng)
    true = {statement for statement in statements(NAMES) if known.independent(*statement)}
    for statement in rng.sample(sorted(statements(NAMES)), 12):
        assert known.model.independent(*map(list, statement)).holds == (statement in true)
    for parents in known.parents, random_parents(rng, NAMES), random_parents(rng, rng.sample(NAMES, 4)):
        dag, is_markov = Dag("H", parents), implied(parents) <= true
        smaller = (parents | {v: [q for q in parents[v] if q != p]} for v in parents for p in parents[v])
        assert known.model.markov(dag).holds == is_markov
        assert known.model.minimal(dag).holds == (is_markov and not any(implied(s) <= true for s in smaller))
        assert known.model.faithful(dag).holds == (implied(parents) == true)


@pytest.mark.parametrize("seed", seeds(20))
def test_data_are_tested_and_not_their_fit_and_latents_are_hidden(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(independence, "_DENSE_DATA", seed % 2 * 1000)
    rng = random.Random(seed)
    known = Known(rng, "U" + NAMES)
    model = data_model(known, tmp_path, NAMES)
    true = {statement for statement in statements(NAMES) if known.independent(*statement)}
    for statement in rng.sample(sorted(statements(NAMES)), 8):
        assert model.independent(*map(list, statement), within=0).holds == (statement in true)
    for parents in known.parents, random_parents(rng, ["U", "V", *rng.sample(NAMES, 4)]):
        dag = Dag("H", parents, latent=parents.keys() - set(NAMES))
        markov = model.markov(dag, within=0)
        if not implied(parents) <= true:
            assert markov.holds is False
        elif any(implied(plain) <= true for plain in simulated_by(parents)):
            assert markov.holds is True
        elif parents is known.parents:
            assert markov.holds is not False
        elif markov.holds is False:
            assert "instrumental inequality" in markov.reason or "Verma constraint" in markov.reason
        assert model.faithful(dag, within=0).holds is (markov.holds if implied(parents) == true else False)


@pytest.mark.parametrize("seed", seeds(25))
def test_causes(seed):
    known = Known(random.Random(seed))
    for cause, effect in combinations(NAMES, 2):
        others = [name for name in NAMES if name not in (cause, effect)]
        for held in [], others[:1], others:
            changes = any(
                known.marginal(effect, ((cause, 0), *setting))
                != known.marginal(effect, ((cause, 1), *setting))
                for setting in product(*([(name, 0), (name, 1)] for name in held))
            )
            assert known.model.causes(cause, effect, held).holds == changes


def model_of(edges, entries, category=""):
    return loads(f"dag G {{ {edges} }}  model M of G {category} {{ {entries} }}").model()


def test_witnesses():
    model = model_of("{A, B} -> C", "[A] = flip()  [B] = flip()  [C | A, B] = A != B")
    assert model.independent("A", "B", {"C": True}).reason == (
        "P(A = false, B = false | C = true) is 0, "
        "but P(A = false | C = true) * P(B = false | C = true) is 0.25"
    )
    assert model.faithful().reason == "independent(A ; C) holds, though the path A -> C is open"
    full = Dag("Full", {"A": [], "B": ["A"], "C": ["A", "B"]})
    assert model.minimal(full).reason == "the edge A -> B can go, as independent(A ; B) holds"
    assert (
        "`Empty` implies independent(C ; A, B)" in model.markov(Dag("Empty", dict.fromkeys("ABC", ()))).reason
    )
    assert model.causes("A", "C", {"B": False}).reason == (
        "P(C = false | do(A = false, B = false)) is 1, but P(C = false | do(A = true, B = false)) is 0"
    )


def test_a_dependence_below_rounding_is_found_and_a_tolerance_is_exact():
    model = model_of("A -> B", "[A] = flip()  [B | A] = flip(if A then 1/2 else 1/2 + 4e-30)")
    assert model.independent("A", "B").holds is False
    assert model.causes("A", "B")
    assert model.independent("A", "B", within=1e-30)
    assert model.independent("A", "B", within=0.99e-30).holds is False


def test_an_event_of_several_outcomes_blocks_no_path():
    model = model_of("Z -> {A, B}", "Z : 3  [Z] = [1/3, 1/3, 1/3]  [A | Z] = Z == 0  [B | Z] = Z == 0")
    assert model.independent("A", "B", {"Z": 0})
    assert model.independent("A", "B", {"Z": {0, 1}}).holds is False


def test_parameters_are_generic():
    model = model_of("{A, B} -> C", "param p  [A] = flip(p)  [B] = flip()  [C | A, B] = A != B")
    assert model.independent("A", "C") and model.minimal()
    assert model.independent("B", "C").holds is False
    assert model.independent("B", "C", within=0.1).holds is None


def test_paths_that_cancel_in_gauss():
    entries = "[A] = normal(0, 1)  [B | A] = normal(0.1 * A, 1)  [C | A, B] = normal(3 * B - {} * A, 1)"
    model = model_of("A -> B -> C;  A -> C", entries.format(0.3), "in Gauss")
    assert model.independent("A", "C") and model.minimal() and model.causes("A", "C", "B")
    assert model.causes("A", "C").holds is model.faithful().holds is False
    assert model.markov(Dag("Collider", {"A": [], "C": [], "B": ["A", "C"]}))
    near = model_of("A -> B -> C;  A -> C", entries.format(0.301), "in Gauss")
    assert near.faithful() and near.independent("A", "C", within=0.001)
    assert near.independent("A", "C").reason == "the covariance of A and C is -0.001"


def test_a_wide_mechanism_is_searched_for_witnesses_and_never_guessed_at():
    causes = [f"X{index}" for index in range(30)]
    priors = " ".join(f"[{cause}] = flip(0.1)" for cause in causes)
    terms = " or ".join(f"({cause} and flip(0.5))" for cause in causes[1:])
    model = model_of(f"{{{', '.join(causes)}}} -> Y", f"{priors}  [Y | {', '.join(causes)}] = {terms}")
    assert model.markov() and model.causes("X29", "Y", causes[:-1])
    assert model.independent("X29", "Y", causes[:-1]).holds is False
    assert model.causes("X0", "Y", causes[1:]).holds is model.minimal().holds is None
    assert model.faithful().holds is False


def test_faithfulness_past_its_limit_is_undecided(monkeypatch):
    entries = " ".join(f"[X{at + 1} | X{at}] = X{at} != flip(0.1)" for at in range(5))
    model = model_of(" -> ".join(f"X{at}" for at in range(6)), f"[X0] = flip(0.3)  {entries}")
    assert model.faithful()
    monkeypatch.setattr(limits, "CLAIM_WORK", 10_000)
    assert model.faithful().holds is None


def test_what_the_data_do_not_fix_is_undecided(tmp_path):
    (tmp_path / "d.csv").write_text("X,Y\n0,0\n0,1\n0,1\n1,0\n")
    (tmp_path / "d.ctheory").write_text(
        'dag Bow { X -> Y;  X <-> Y }  dag Plain { X -> Y }  model B of Bow from "d.csv"\n'
        'model P of Plain from "d.csv" { X : 3 }  model One = P with { [Y | X] = 1 }'
    )
    theory = load(tmp_path / "d.ctheory")
    assert theory.model("B").causes("X", "Y").holds is theory.model("B").minimal().holds is None
    assert theory.model("P").causes("X", "Y", within=0)
    assert theory.model("One").independent("X", "Y")


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda model: model.independent("A", "b"), "did you mean `B`"),
        (lambda model: model.independent("A", "B", "A"), "listed twice"),
        (lambda model: model.independent("A", "B", {"C": False}), "impossible"),
        (lambda model: model.independent("A", "B", within=-1), "negative"),
        (lambda model: model.causes("A", "B", {"C": "maybe"}), "not an outcome"),
        (lambda model: model.independent("A", 3), "expected a variable's name"),
        (lambda model: model.markov(Dag("H", {"Q": []})), "which `M` lacks"),
        (lambda model: model.markov("G"), "expected a DAG"),
    ],
)
def test_bad_questions(ask, words):
    with pytest.raises(InputError, match=words):
        ask(model_of("A;  B;  C", "[A] = flip()  [B] = flip()  [C] = true"))
