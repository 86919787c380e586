"""Random rules, and random contexts to put them in."""

from causaldiagrams.diagram import Builder, Generator, Kind

SHAPES = [
    ("", "X"),
    ("X", "X"),
    ("X", "X"),
    ("XX", "X"),
    ("X", "XX"),
    ("X", ""),
    ("X", "Y"),
    ("YX", "X"),
    ("", ""),
]


def random_signature(rng):
    """Few generators, so that matches overlap and boxes merge. The kinds are mixed, or all one."""
    kinds = rng.choice([list(Kind), list(Kind), [Kind.FREE], [Kind.STOCHASTIC], [Kind.DETERMINISTIC]])
    shapes = rng.choices(SHAPES, k=rng.randint(2, 5))
    return [
        Generator(f"g{i}", tuple(dom), tuple(cod), rng.choice(kinds)) for i, (dom, cod) in enumerate(shapes)
    ]


def pick(rng, builder, types):
    """A wire of each type, with a liking for recent ones; None if some type has none."""
    options = [[wire for wire, found in enumerate(builder.wire_types) if found == wanted] for wanted in types]
    return [rng.choice(wires + wires[-2:] * 2) for wires in options] if all(options) else None


def grow(rng, builder, signature, most):
    for label in rng.choices(signature, k=rng.randint(0, most)):
        inputs = pick(rng, builder, label.dom)
        if inputs is not None:
            builder.add(label, inputs)


def random_sides(rng, signature, most=3):
    while True:
        dom, cod = (
            rng.choices("XXXY", k=rng.randint(0, 3)),
            rng.choices("XXXXY", k=rng.choice([0, 1, 1, 2, 2, 3])),
        )
        sides = []
        for _ in range(2):
            builder = Builder(dom)
            grow(rng, builder, signature, most)
            outputs = pick(rng, builder, cod)
            if outputs is not None:
                sides.append(builder.finish(outputs))
        if len(sides) == 2 and sides[0] != sides[1]:
            return sides


def in_random_context(rng, signature, sides, most=5):
    """Each side put into one and the same context."""
    before = Builder(rng.choice(["XY", "XXY"]))
    grow(rng, before, signature, most)
    inputs = pick(rng, before, sides[0].dom)
    after = Builder([*before.wire_types, *sides[0].cod])
    grow(rng, after, signature, most)
    after = after.finish(pick(rng, after, "X" * rng.randint(0, 4)))
    before = before.finish(range(len(before.wire_types)))
    filled = []
    for side in sides:
        builder = Builder(before.dom)
        wires = builder.paste(before, builder.inputs)
        wires += builder.paste(side, [wires[wire] for wire in inputs])
        filled.append(builder.finish(builder.paste(after, wires)))
    return filled
