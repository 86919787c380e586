"""Small random theories on the types X and Y."""

from causaldiagrams.diagram import Builder, Generator, Kind

SHAPES = [("", "X"), ("X", "X"), ("XX", "X"), ("X", "Y"), ("Y", "X"), ("X", "XY"), ("X", "")]


def random_diagram(rng, generators, dom, cod, most_boxes):
    """Each type of `cod` must be in `dom`. Later wires are likelier to be used."""
    builder = Builder(dom)

    def wire(wanted):
        wires = [wire for wire, name in enumerate(builder.wire_types) if name == wanted]
        return max(rng.choices(wires, k=3))

    for label in rng.choices(generators, k=rng.randint(1, most_boxes)):
        if set(label.dom) <= set(builder.wire_types):
            builder.add(label, [wire(name) for name in label.dom])
    return builder.finish([wire(name) for name in cod])


def random_theory(rng):
    kinds = rng.choice([list(Kind), *[[kind] for kind in Kind]])
    generators = [
        Generator(f"g{index}", tuple(dom), tuple(cod), rng.choice(kinds))
        for index, (dom, cod) in enumerate(rng.choices(SHAPES, k=4))
    ]
    axioms = []
    for index in range(rng.randint(1, 3)):
        dom, cod = rng.choice([("X", "X"), ("XX", "X"), ("XY", "XY"), ("XY", "X")])
        axioms.append((f"a{index}", *[random_diagram(rng, generators, dom, cod, 3) for _ in range(2)]))
    return generators, axioms
