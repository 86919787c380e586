"""Cited steps and `simp`, from diagrams to the kernel's theorem."""

from benchmarks.job import Job
from causaldiagrams.base.garbage import seldom_collected
from causaldiagrams.diagram import Builder, Diagram, Generator, Kind
from causaldiagrams.kernel import assume
from causaldiagrams.prover.rewrite_rules import Citation
from causaldiagrams.prover.steps import by_rules, by_simp

WIRE = Diagram.identity("X")


def multiplication(kind):
    label = Generator("m", ("X", "X"), ("X",), kind)
    m = Diagram.of(label)
    return label, Citation(assume("assoc", m @ WIRE >> m, WIRE @ m >> m))


def product(label, size, shape, turned_at=None):
    """`size` multiplications, leaning left, leaning right or balanced. One place may be reassociated."""
    builder = Builder("X" * (size + 1))
    wires = list(builder.inputs)
    while len(wires) > 1:
        if shape == "balanced":
            pairs = zip(wires[::2], wires[1::2], strict=False)
            wires = [builder.add(label, pair)[0] for pair in pairs] + wires[len(wires) // 2 * 2 :]
        elif shape == "right":
            wires[-2:] = builder.add(label, wires[-2:])
        elif len(builder.boxes) == turned_at:
            wires[1:3] = builder.add(label, wires[1:3])
        else:
            wires[:2] = builder.add(label, wires[:2])
    return builder.finish(wires)


def simp(shape, kind=Kind.FREE):
    def prepare(size):
        label, assoc = multiplication(kind)
        citation, goal = (assoc._replace(forwards=False), "left") if shape == "right" else (assoc, "right")

        @seldom_collected()  # as in `check`
        def run():
            return bool(by_simp(product(label, size, shape), product(label, size, goal), [citation]).theorem)

        return run

    return prepare


def one_step(size):
    label, assoc = multiplication(Kind.FREE)
    return lambda: bool(
        by_rules(product(label, size, "left"), product(label, size, "left", size // 2), [assoc]).theorem
    )


def in_chyp(tactic, goal):
    """Chyp's check of a left comb against `goal(size)`. Its parsing is left out of the time."""

    def prepare(size):
        from chyp import parser

        text = f"""gen m : 2 -> 1
            rule assoc : m * id ; m = id * m ; m
            rewrite goal : {layers(size, [0] * size)} = {layers(size, goal(size))} by {tactic}"""
        [step] = parser.parse(code=text, file_name="goal.chyp").rewrites.values()

        def check():
            step.check()
            return step.status == step.VALID

        return check

    return prepare


def layers(size, places):
    """A product in Chyp's syntax, given the place of each multiplication among the wires that are left."""
    rows = (["id"] * place + ["m"] + ["id"] * (size - 1 - row - place) for row, place in enumerate(places))
    return " ; ".join(" * ".join(row) for row in rows)


CHYP_SIMP = in_chyp("simp(assoc)", lambda size: range(size - 1, -1, -1))
CHYP_STEP = in_chyp("assoc", lambda size: [int(row == size // 2) for row in range(size)])

JOBS = [
    Job("simp(assoc), 100 multiplications", simp("left"), 100, CHYP_SIMP, "Chyp", target=100),
    *[
        Job(
            f"simp(assoc), {shape} product of 1,000 {kind.name.lower()} boxes",
            simp(shape, kind),
            1000,
            larger=10_000,
        )
        for shape, kind in [("right", Kind.FREE), ("balanced", Kind.DETERMINISTIC)]
    ],
    Job("one cited step among 100 matches", one_step, 100, CHYP_STEP, "Chyp"),
    Job("one cited step among 1,000 matches", one_step, 1000, larger=10_000),
]
