"""For each theory of the library, the entries of a small model of its axioms."""

from fractions import Fraction
from itertools import permutations, product


def entry(name, inputs, outputs, weight):
    """A table from the sizes of its wires, and the weight of each list of their outcomes."""
    ins, outs = (list(product(*map(range, sizes))) for sizes in (inputs, outputs))
    rows = (", ".join(str(Fraction(weight(*i, *o))) for o in outs) for i in ins)
    return f"{name} = [{', '.join(f'[{row}]' for row in rows)}]\n"


def coin(salt):
    """The weights of a bit, whose bias differs for each list of inputs."""

    def weight(*wires):
        *inputs, bit = wires
        bias = Fraction(1 + sum(value << place for place, value in enumerate(inputs)), salt)
        return bias if bit else 1 - bias

    return weight


a, b, c, d = coin(5), coin(7), coin(9), coin(11)


def bits(types, **tables):
    """Each table is its number of inputs, its number of outputs and its weight."""
    return f"{types} : 2\n" + "".join(
        entry(name, [2] * inputs, [2] * outputs, weight) for name, (inputs, outputs, weight) in tables.items()
    )


def group(wire, elements, times, inverse="inv"):
    size = len(elements)

    def is_product(x, y, z):
        return times(elements[x], elements[y]) == elements[z]

    return (
        f"{wire} : {size}\none = 0\n"
        + entry("mul", [size, size], [size], is_product)
        + (entry(inverse, [size], [size], lambda x, y: is_product(x, y, 0)) if inverse else "")
    )


def cyclic(wire, inverse=""):
    return group(wire, range(3), lambda x, y: (x + y) % 3, inverse)


def symmetric(wire, inverse=""):
    return group(wire, list(permutations(range(3))), lambda x, y: tuple(x[i] for i in y), inverse)


def equal(*wires):
    return len(set(wires)) == 1


def copying(size):
    return entry("split", [size], [size, size], equal) + entry("stop", [size], [], lambda _: 1)


NOT = (1, 1, lambda x, y: x != y)
MERGE, SPREAD = "[[1, 0], [1, 0], [0, 1]]\n", "[[1/4, 3/4, 0], [0, 0, 1]]\n"  # SPREAD ; MERGE = id
NEVER_2 = "[[1/3, 2/3, 0], [1/5, 4/5, 0]]\n"
FAMILY = "[[1/8, 3/8, 1/2], [1/20, 3/20, 4/5]]\n"  # for which MERGE is sufficient, with SPREAD to redraw
COMPARE = entry("compare", [2, 2], [2], equal)
FAILING = "X, Y : 2  f = [[1/4, 1/4], [1/12, 1/4]]  n = [[1/2, 1/2], [1/4, 3/4]]\n"
FORK = {"p": (0, 3, lambda w, x, y: a(w) * b(w, x) * c(w, y)), "g": (1, 1, c)}
TWO_TESTS = {"p": (0, 1, a), "f": (1, 1, b), "g": (1, 1, c)}
# Four outcomes are two bits. The first depends on the parameter, by an invertible matrix, so it is complete.
TWO_BITS = (
    "T, V, W : 2  X : 4\n"
    + entry("p", [2], [4], lambda t, x: a(t, x // 2) * b(x % 2))
    + entry("s", [4], [2], lambda x, v: v == x // 2)
)

MODELS = {
    "Determinism": f"X : 3  Y, Z : 2  f = {MERGE} g = [[0, 1], [1, 0]]",
    "DeterministicJoint": bits("A, X, Y", f=(1, 2, lambda a, x, y: x == a != y)),
    "DeterministicMono": "X, Y : 2  Z : 3  f = [[0, 1], [1, 0]]  g = [[1, 0, 0], [0, 0, 1]]"
    "undo = [[1, 0], [1/2, 1/2], [0, 1]]",
    "DeterministicEpi": f"X : 3  Y, Z : 2  f = {MERGE} pick = {SPREAD} g = [[0, 1], [1, 0]]",
    "AlmostSure": f"A, B, Y, Z : 2  X : 3  p = {NEVER_2} mix = [[1/2, 1/2], [1, 0]]"
    "f = [[1/2, 1/2], [1/3, 2/3], [1, 0]]  g = [[1/2, 1/2], [1/3, 2/3], [0, 1]]"
    + entry("after", [3, 2], [2], d),
    "AlmostDeterministic": f"A, Y : 2  X : 3  p = {NEVER_2}"
    "f = [[1, 0], [0, 1], [1/2, 1/2]]  d = [[1, 0], [0, 1], [1, 0]]",
    "PushForward": f"A, Y, Z : 2  X : 3  p = {NEVER_2} d = {MERGE}"
    "f = [[1/3, 2/3], [1, 0]]  g = [[1/3, 2/3], [0, 1]]",
    "EqualOutputs": bits("A, X, Y", p=(1, 2, lambda w, x, y: a(w, x) * (x == y)), f=(1, 1, b)),
    "Positivity": f"X, Z : 2  Y : 3  f = {SPREAD} g = {MERGE}",
    "StrictPositivity": f"A, Z : 2  X, Y : 3  p = {NEVER_2} g = {MERGE}"
    "f = [[1/4, 3/4, 0], [0, 0, 1], [1/2, 0, 1/2]]",
    "DeterministicMarginal": bits("A, X, Y", f=(1, 2, lambda w, x, y: a(w, x) * (y == w))),
    "Retraction": f"X : 2  Y : 3  f = {SPREAD} g = {MERGE}",
    "Isomorphism": bits("X, Y", f=NOT, g=NOT),
    "Causality": f"A, X, Z : 2  Y : 3  p = [[1/2, 1/2], [1/7, 6/7]]  f = {NEVER_2}"
    "u = [[1/2, 1/2], [1/3, 2/3], [1, 0]]  v = [[1/2, 1/2], [1/3, 2/3], [0, 1]]",
    "Strengthening": "A, X, Z : 2  Y : 3\n"
    + entry("p", [2], [2, 3], lambda w, x, y: a(w, x) * b(x, y) * (y < 2))
    + "u = [[1/2, 1/2], [1/3, 2/3], [1, 0]]  v = [[1/2, 1/2], [1/3, 2/3], [0, 1]]",
    "Independence": bits("W, X, Y", f=(1, 1, b), **FORK),
    "Irrelevance": bits("W, X, Y", **FORK),
    "Semigraphoid": bits(
        "W, X, Y, Z",
        p=(0, 4, lambda w, x, y, z: a(w) * b(w, x) * c(w, y) * d(w, y, z)),
        f=(1, 1, b),
        g=(1, 2, lambda w, y, z: c(w, y) * d(w, y, z)),
    ),
    "Contraction": bits(
        "W, X, Y, Z",
        p=(0, 4, lambda w, x, y, z: a(w) * b(w, x) * c(w, y) * d(w, y, z)),
        f=(1, 1, b),
        g=(1, 1, c),
        h=(2, 1, lambda w, _, x: b(w, x)),
        k=(2, 1, d),
    ),
    "Intersection": bits(
        "W, X, Y, Z",
        p=(0, 4, lambda w, x, y, z: a(w) * b(w, x) * c(w, y) * d(w, y, z)),
        f=(2, 1, lambda w, _, x: b(w, x)),
        g=(2, 1, lambda w, _, x: b(w, x)),
    ),
    "Sufficiency": f"T, V : 2  X : 3  p = {FAMILY} s = {MERGE} redraw = {SPREAD} prior = [1/3, 2/3]",
    "FisherNeyman": f"T, V : 2  X : 3  p = {FAMILY} s = {MERGE} redraw = {SPREAD}",
    "Basu": TWO_BITS
    + entry("a", [4], [2], lambda x, w: w == x % 2)
    + entry("redraw", [2], [4], lambda v, x: (v == x // 2) * b(x % 2))
    + entry("noise", [], [2], b),
    "Bahadur": TWO_BITS
    + entry("m", [4], [2], lambda x, w: w != x // 2)
    + entry("redraw", [2], [4], lambda w, x: (w != x // 2) * b(x % 2))
    + "reduce = [[0, 1], [1, 0]]",
    "Disintegration": bits("X, Y", joint=(0, 2, lambda x, y: a(x) * b(x, y))),
    "Inversion": bits("X, Y, Z", noise=(0, 1, d), **TWO_TESTS),
    "UniqueInverse": "X, Y : 2  p = [0.1, 0.9]  f = [[0.9, 0.1], [0.2, 0.8]]"
    "back = [[1/3, 2/3], [1/73, 72/73]]",
    "ParallelInversion": bits("X, Y, V, W", q=(0, 1, d), **TWO_TESTS),
    "FunctionInversion": f"X : 3  Y : 2  p = [1/6, 1/3, 1/2]  f = {MERGE}",
    "Updating": bits("X, Y, Z", **TWO_TESTS),
    "BayesFilter": bits("H, X, Y", past=(0, 2, lambda h, x: a(h) * b(h, x)), move=(1, 1, c), sense=(1, 1, d)),
    "Comparator": f"X : 2  value = 1\n{COMPARE}",
    "Bayes": f"X, Y : 2  value = 0\n{COMPARE} likely = [[1/2], [1/5]]"
    "prior = [0.1, 0.9]  f = [[0.45, 0.05], [0.1, 0.4]]  back = [[1/3, 2/3], [1/73, 72/73]]",
    "Normalisation": FAILING,
    "Renormalisation": FAILING + "Z : 2  g = [[1/2, 0], [1/2, 1/2]]  m = [[2/3, 1/3], [4/7, 3/7]]",
    "NormalisedConditional": bits(
        "X, Y, Z",
        f=(1, 2, lambda x, y, z: a(x, 1) * b(x, y) * c(x, y, z)),
        n=(1, 2, lambda x, y, z: b(x, y) * c(x, y, z)),
        c=(2, 1, c),
    ),
    "Monoid": symmetric("M"),
    "CommutativeMonoid": cyclic("M"),
    "EckmannHilton": cyclic("M") + entry("add", [3, 3], [3], lambda x, y, z: (x + y) % 3 == z),
    "Convolution": cyclic("M") + "C : 2\n" + copying(2) + "f = [[0, 1, 0], [0, 0, 1]]"
    "left = [[0, 0, 1], [0, 1, 0]]  right = [[0, 0, 1], [0, 1, 0]]",
    "Group": symmetric("G", "inv"),
    "OneTimePad": cyclic("G", "inv") + "key = [1/3, 1/3, 1/3]",
    "Frobenius": cyclic("A")
    + entry("split", [3], [3, 3], lambda z, x, y: (x + y) % 3 == z)
    + "stop = [[1], [0], [0]]",
    "Hopf": cyclic("H", "antipode") + copying(3),
}
