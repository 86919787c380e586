"""For each feature, files of any size. The seed picks the graphs and the data, so fresh ones are at hand."""

import random
from collections.abc import Callable
from dataclasses import dataclass

MAIN = "main.ctheory"


@dataclass(frozen=True)
class Feature:
    name: str
    files: Callable[[int, random.Random], str | dict[str, str]]  # by name, or only the text of `MAIN`
    size: int
    command: tuple[str, ...] = ("check",)
    call: Callable[..., object] = lambda theory: theory.check().ok  # the same in Python
    status: int = 0  # of the command

    def written(self, size, seed):
        files = self.files(size, random.Random(seed))
        return {MAIN: files} if isinstance(files, str) else files


def each(size, template):
    return "\n".join(template.replace("%", str(at)) for at in range(size))


def sparse_parents(size, rng):
    return {
        f"V{at}": [f"V{p}" for p in rng.sample(range(max(0, at - 6), at), min(at, 2))] for at in range(size)
    }


def edges(parents):
    return "\n".join(f"{{{', '.join(some)}}} -> {name}" if some else name for name, some in parents.items())


def dag(size, rng, rest):
    """A random graph, with `%` in the `rest` for its last variable."""
    return f"dag G {{\n{edges(sparse_parents(size, rng))}\n{rest.replace('%', f'V{size - 1}')}\n}}\n"


def network(size, rng):
    parents = sparse_parents(size, rng)
    entries = []
    for name, some in parents.items():
        chance = " + ".join(["0.1", *(f"{rng.randint(10, 40) / 100} * {parent}" for parent in some)])
        entries.append(f"[{name}{' | ' * bool(some)}{', '.join(some)}] = flip({chance})")
    lines = "\n".join(entries)
    return f"dag G {{\n{edges(parents)}\n}}\nmodel M of G {{\n{lines}\n}}\neval P(V0 | V7 = true)\n"


def inversions(size, _):
    return "type X, Y\nstochastic gen p : () -> X\n" + each(
        size,
        """stochastic gen f% : X -> Y
let back% = diagram () { x = p()  return x given f%(x) }
theorem restores% : p ; f% ; back% = p by product""",
    )


def almost_sure(size, _):
    return "type X, Y\nstochastic gen p : () -> X\n" + each(
        size,
        """theory T% {
  deterministic gen f : X -> Y
  let back = diagram () { x = p()  return x given f(x) }
  theorem section under p ; f : back ; f = id by auto
}""",
    )


def instances(size, _):
    return 'import "std/positivity"\ntype A, B\nstochastic gen p : () -> A\n' + each(
        size,
        """stochastic gen e% : A -> B
stochastic gen d% : B -> A
axiom lossless% : e% ; d% = id
theorem bayes% : p ; graph(e%) = p ; e% ; pair(d%, id) by Retraction.recovers(f = e%, g = d%)""",
    )


def postulates(size, _):
    return """type X
stochastic gen p : () -> X
theory Cancel {
  type R
  stochastic gen u, v : X -> R
  axiom mean : p ; u = p ; v
  postulate same under p : u = v
}
""" + each(
        size,
        """stochastic gen f% : X -> X
theorem constant% under p : f% = discard ; p ; f% by Cancel.same(u = f%, v = discard ; p ; f%)""",
    )


def definitions(size, _):
    return f"""type X
stochastic gen k : X -> X
let graph(h) = copy ; id * h
let step(h) = graph(h) ; discard * id
theorem long : (step(k))^{size} = k^{size}"""


FRONT_DOOR = "% -> {X, Y};  X -> M -> Y;  X <-> Y"


def rules(size, rng):
    last = f"V{size - 1}"
    return f"""{dag(size, rng, "% -> {X, Y};  X -> Y")}axiom overlap : positive(G)
theorem apart : independent(V0 ; Y | {last}) by separation
theorem back_door : P(Y | do(X))
  = id * P({last}) ; P(Y | do(X), {last})  by product
  = id * P({last}) ; P(Y | X, {last})      by rule2"""


def front_door(size, rng):
    return dag(size, rng, FRONT_DOOR) + "identify P(Y | do(X))"


def by_identify(size, rng):
    last = f"V{size - 1}"
    return f"""{dag(size, rng, "% -> {X, Y};  X -> Y;  X <-> V0")}axiom overlap : positive(G)
theorem adjusted : P(Y | do(X)) = id * P({last}) ; P(Y | X, {last}) by identify"""


def hedge(size, rng):
    chain = " <-> ".join(["X", *(f"V{at}" for at in range(size)), "Y"])
    return dag(size, rng, f"X -> V0;  % -> Y;  {chain}") + "identify P(Y | do(X))"


SITES = "P(Y | A, do(X), Site = lab)", "P(A | Site = town)"


def transport(size, rng):
    graph = dag(size, rng, "{%, Site} -> A -> {X, Y};  X -> Y;  X <-> Y")
    return f"{graph}identify P(Y | do(X), Site = town) from {', '.join(SITES)}"


def counterfactual(size, rng):
    return (
        dag(size, rng, "X -> {V0, Y};  % -> M -> Y")
        + "assert identifiable(P(Y[X = 1, M = M[X = 0]] | X = 0))"
    )


def instrument(size, rng):
    return (
        dag(size, rng, "% -> {Z, Y};  Z -> X -> Y;  X <-> Y")
        + "identify P(Y | do(X))\n"
        + (f"assert instruments(Z ; X ; Y | V{size - 1})")
    )


def selection(size, rng):
    return dag(size, rng, "% -> X -> Y;  V0 -> S;  selected S") + "assert identifiable(P(Y | do(X)))"


def with_data(text, header, rows):
    lines = "\n".join(",".join(map(str, row)) for row in rows)
    return {MAIN: text, "data.csv": f"{header}\n{lines}\n"}


def interval(size, rng):
    def record():
        age = rng.randint(18, 80)
        treated = rng.random() < 0.2 + age / 200
        return age, int(treated), int(rng.random() < 0.3 + 0.2 * treated + age / 400)

    text = """dag G { band -> {X, Y};  X -> Y }
model M of G from "data.csv" where age >= 25 { band = cut(age, 35, 50, 65) }
eval E(Y | do(X = 1)) - E(Y | do(X = 0)) interval 0.95"""
    return with_data(text, "age,X,Y", (record() for _ in range(size)))


def regression(size, rng):
    def record():
        z, hidden = rng.gauss(), rng.gauss()
        x = z + hidden + rng.gauss()
        return round(z, 4), round(x, 4), round(2 * x + hidden + rng.gauss(), 4)

    text = """dag G { Z -> X -> Y;  X <-> Y }
model M of G in Gauss from "data.csv"
eval E(Y | do(X = 1)) - E(Y | do(X = 0)) interval 0.95"""
    return with_data(text, "Z,X,Y", (record() for _ in range(size)))


def tested_dag(size, rng):
    parents = sparse_parents(10, rng)

    def record():
        drawn = {}
        for name, some in parents.items():
            drawn[name] = int(rng.random() < 0.2 + 0.3 * sum(drawn[parent] for parent in some))
        return drawn.values()

    text = f'dag G {{\n{edges(parents)}\n}}\nmodel M of G from "data.csv"\nassert markov(G) level 0.001'
    return with_data(text, ",".join(parents), (record() for _ in range(size)))


def walk(size, _):
    steps = "\n".join(f"[S{at + 1} | S{at}] = max(0, min(20, S{at} + uniform(-1..1)))" for at in range(size))
    chain = " -> ".join(f"S{at}" for at in range(size + 1))
    return (
        f"dag G {{ {chain} }}\nmodel M of G {{\n[S0] = uniform(0..20)\n{steps}\n}}\neval E(S1 | S{size} = 3)"
    )


def styled(size, _):
    boxes = each(size, 'gen f% : X -> X\nstyle f% { label "\\phi_{%}"  colour blue }')
    return f"type X\n{boxes}\nlet all = {' ; '.join(f'f{at}' for at in range(size))} ; copy"


def proof_of_effect(theory):
    return theory.identify("P(Y | do(X))").proof


PROOF = "identify", "P(Y | do(X))", "--proof"
FEATURES = [
    Feature("{} Bayesian inversions, by `product`", inversions, 100),
    Feature("{} almost-sure equations, by `auto`", almost_sure, 20),
    Feature("{} instances of a theorem of the library", instances, 50),
    Feature("{} instances of a postulate", postulates, 50),
    Feature("A definition to the power of {}", definitions, 1000),
    Feature("`separation` and `rule2` among {} variables", rules, 100),
    Feature("`by identify` among {} variables", by_identify, 100),
    Feature("A derivation among {} variables", front_door, 100, PROOF, proof_of_effect),
    Feature("Two models for a hedge of {} variables", hedge, 20, PROOF, proof_of_effect, status=1),
    Feature("Transport between sites, among {} variables", transport, 100),
    Feature("A nested counterfactual among {} variables", counterfactual, 100),
    Feature("Instruments among {} variables", instrument, 100),
    Feature("Selection among {} variables", selection, 100),
    Feature("An interval from {} rows", interval, 20_000),
    Feature("Two-stage least squares and its interval, {} rows", regression, 10_000),
    Feature("Tests of a DAG on {} rows", tested_dag, 20_000),
    Feature("A program of {} steps", walk, 100),
    Feature(
        "The most probable outcome of {} variables",
        network,
        200,
        ("marginals", "V7 = true", "--best"),
        lambda theory: theory.most_probable("V7 = true"),
    ),
    Feature(
        "10,000 records of {} variables",
        network,
        50,
        ("sample", "-n", "10000", "--seed", "1"),
        lambda theory: theory.model().sample(10_000, 1),
    ),
    Feature(
        "A picture of {} styled boxes",
        styled,
        50,
        ("render", "all", "-o", "-"),
        lambda theory: theory.draw("all").svg(),
    ),
]
