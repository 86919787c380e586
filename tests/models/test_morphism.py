"""Morphisms, against their squares multiplied out."""

import random
from fractions import Fraction

import numpy as np
import pytest

from causaldiagrams import loads
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.models.morphism import Morphism
from tests.support import CASES, seeds


def model(sizes, table, category=""):
    rows = ", ".join(f"[{', '.join(map(str, row))}]" for row in table)
    entries = f"X : {sizes[0]}  Y : {sizes[1]}  f = [{rows}]"
    return loads(f"type X, Y  gen f : X * Y -> Y  model M {category} {{ {entries} }}").model()


@pytest.mark.parametrize("seed", seeds(30))
def test_naturality_and_factorisation(seed):
    rng = random.Random(seed)
    sizes, coarser = [rng.randint(1, 3) for _ in "XY"], [rng.randint(1, 3) for _ in "XY"]
    maps = [rng.choices(range(few), k=many) for many, few in zip(sizes, coarser, strict=True)]
    on_x, on_y = (np.eye(few, dtype=int)[images] for few, images in zip(coarser, maps, strict=True))
    on_both, shares = np.kron(on_x, on_y), on_y.sum(axis=0)
    target = np.array([[Fraction(rng.randint(0, 3) * int(share)) for share in shares] for _ in on_both.T])
    source = on_both @ (target / np.maximum(shares, 1).astype(object)) @ on_y.T
    if seed % 2:
        target[rng.randrange(len(target)), rng.randrange(coarser[1])] += 1
    h = Morphism("h", model(sizes, source), model(coarser, target), dict(zip("XY", maps, strict=True)))
    assert h.natural().holds == (source @ on_y == on_both @ target).all()
    if h.natural():
        assert h.coarse().holds == on_both.any(axis=0).all()
        assert h.embedding().holds == (on_both.sum(axis=0) <= 1).all()
        coarse, _, embedding = h.factorisation()
        assert coarse.coarse() and embedding.embedding()
        assert {wire: [embedding.maps[wire][at] for at in coarse.maps[wire]] for wire in "XY"} == h.maps


def fong(v):
    theory = loads((CASES / "models.ctheory").read_text())
    return Morphism("h", theory.model("Fine"), theory.model("Coarse"), {"V": v})


def test_the_factorisation_prints_its_three_parts():
    lines = str(fong([0, 0, 1]).factorisation()).splitlines()
    assert [line for line in lines if not line.startswith("    ")] == [
        "coarse graining Fine -> h.image",
        "  V = { a -> low;  b -> low;  c -> high }",
        "  W = { off -> off;  on -> on }",
        "model h.image",
        "  [V]",
        "  [W | V]",
        "embedding h.image -> Coarse",
        "  V = { low -> low;  high -> high }",
        "  W = { off -> off;  on -> on }",
    ]


def test_a_square_that_fails_is_named_and_nothing_is_built_on_it():
    h = fong([1, 1, 0])
    assert "the square of `[W | V]`" in h.natural().reason
    assert "on V = a, the weight of W = off is 0.9 on the left and 0.4 on the right" in h.natural().reason
    assert h.coarse().holds is None
    with pytest.raises(Unanswerable, match="is not a morphism"):
        h.factorisation()


def test_in_rel_merged_outcomes_are_a_union():
    source, target = model([1, 2], [[1, 1], [0, 1]], "in Rel"), model([1, 1], [[1]], "in Rel")
    assert Morphism("h", source, target, {"Y": [0, 0]}).natural()


def test_two_dags_of_one_shape_are_one_theory():
    entries = "{ [A] = flip()  [B] = true  [C | A, B] = A and not B }"
    theory = loads(
        f"dag G {{ {{A, B}} -> C }}  dag H {{ {{B, A}} -> C }}  model M of G {entries}\n"
        f"model N of H {entries}  morphism h : M -> N  assert coarse(h)  assert embedding(h)"
    )
    assert theory.check().ok
