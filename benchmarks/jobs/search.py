"""`auto` and countermodels, from text to verdict. E's rows are in `equational`."""

import causaldiagrams as cd
from benchmarks.job import Job

MONOID = """type X  {kind} gen m : X * X -> X  {kind} gen u : () -> X
    axiom assoc : m * id ; m = id * m ; m
    axiom left_unit : u * id ; m = id
"""
GROUP = (
    MONOID.format(kind="deterministic")
    + "deterministic gen inv : X -> X  axiom left_inverse : copy ; inv * id ; m = discard ; u\n"
)
TWO_MONOIDS = (
    MONOID.format(kind="free")
    + """gen n : X -> X * X  gen v : X -> ()
    axiom right_unit : id * u ; m = id
    axiom coassoc : n ; n * id = n ; id * n
    axiom left_counit : n ; v * id = id
    axiom right_counit : n ; id * v = id
"""
)
FROBENIUS = TWO_MONOIDS + "axiom frobenius : n * id ; id * m = id * n ; m * id\n"
HOPF = (
    TWO_MONOIDS
    + """gen s, s' : X -> X
    axiom bialgebra : m ; n = n * n ; id * swap * id ; m * m
    axiom unit_copies : u ; n = u * u
    axiom counit_eats : m ; v = v * v
    axiom antipode : n ; id * s ; m = v ; u
    axiom another : n ; s' * id ; m = v ; u
"""
)
# True of all finite matrices, so neither a proof nor a countermodel is there to be found.
ONE_SIDED = "gen f, g : X -> X  axiom retracts : f ; g = id  theorem onto : g ; f = id by auto"
LEFT_ANTIPODE = "axiom left_antipode : n ; s * id ; m = v ; u\n"
# False only in Hopf algebras of dimension four or more.
TOO_HARD = "theorem involution : s ; s = id by auto"


def checking(text, verdict):
    def prepare(_):
        return lambda: all(result.verdict == verdict for result in cd.loads(text).check().results)

    return prepare


def wrong_theorems(equation, verdict):
    """Theorems about groups that give no proof."""

    def prepare(count):
        theorems = [f"theorem wrong{index} : {equation}" for index in range(count)]
        return checking(GROUP + "\n".join(theorems), verdict)(count)

    return prepare


def wrong_theorems_and_axioms(count):
    axioms = [f"gen f{n} : X -> X  axiom a{n} : f{n} ; f{n} = id" for n in range(count)]
    theorems = [f"theorem wrong{n} : f{n} = id" for n in range(count)]
    return checking("\n".join(["type X", *axioms, *theorems]), "refuted")(count)


def proving(axioms, equation):
    return checking(f"{axioms} theorem goal : {equation} by auto", "proved")


JOBS = [
    Job("auto: inversion reverses products", proving(GROUP, "m ; inv = swap ; inv * inv ; m")),
    Job("auto: the other Frobenius law", proving(FROBENIUS, "n * id ; id * m = m ; n")),
    Job("auto: the antipode is unique", proving(HOPF, "s = s'")),
    Job("auto: the antipode reverses products", proving(HOPF + LEFT_ANTIPODE, "m ; s = swap ; s * s ; m")),
    Job("auto: a goal with no proof and no countermodel", checking(HOPF + ONE_SIDED, "unproved")),
    Job("auto: giving up at the limit", checking(HOPF + LEFT_ANTIPODE + TOO_HARD, "unproved")),
    Job(
        "fifty wrong theorems, refuted by a group of six", wrong_theorems("swap ; m = m", "refuted"), size=50
    ),
    Job("fifty failed theorems with no countermodel", wrong_theorems("inv ; inv = id", "unproved"), size=50),
    Job("200 wrong theorems, each about its own axiom", wrong_theorems_and_axioms, size=200, larger=2_000),
]
