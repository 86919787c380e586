"""Labels and diagrams are values: they cannot be changed, and sorts that are spelt alike stay apart."""

import copy
import pickle
from itertools import permutations

import pytest

from causaldiagrams.diagram import (
    Builder,
    Diagram,
    Generator,
    Kind,
    Local,
    Mechanism,
    StructuralMap,
    Structure,
)

X, KIND = ("copy",), Kind.DETERMINISTIC
ALIKE = [
    Generator("copy", X, X, KIND),
    Mechanism("copy", X, KIND, "G"),
    Mechanism("copy", X, KIND, "H"),
    Local("copy", X, X, KIND, ()),
    Local("copy", X, X, KIND, ("G",)),
    Generator("copy", X, X + X, KIND),
    StructuralMap(Structure.COPY, X),
]
F = Diagram.of(Generator("f", ("X",), ("X",)))


def test_labels_that_are_spelt_alike_differ_and_have_one_order():
    assert len(set(ALIKE)) == len({Diagram.of(label) for label in ALIKE}) == len(ALIKE)
    assert len({tuple(sorted(order)) for order in permutations(ALIKE)}) == 1


@pytest.mark.parametrize("label", ALIKE)
def test_a_label_is_frozen_and_keeps_its_sort_when_copied(label):
    for same in pickle.loads(pickle.dumps(label)), copy.deepcopy(label):
        assert same == label and type(same) is type(label)
    for name in "name", "meaning", "new":
        with pytest.raises(AttributeError):
            setattr(label, name, "g")


@pytest.mark.parametrize("diagram", [F, F >> F, (F @ F).normal])
def test_a_diagram_is_frozen(diagram):
    for name in "dom", "boxes", "box_inputs", "first_output", "wire_types", "producer", "outputs":
        assert isinstance(getattr(diagram, name), tuple)
    for name in "dom", "boxes", "written", "size", "is_normal", "new":
        with pytest.raises(AttributeError):
            setattr(diagram, name, ())
        with pytest.raises(AttributeError):
            delattr(diagram, name)
    assert pickle.loads(pickle.dumps(diagram)) == diagram


def test_a_builder_cannot_change_what_it_has_finished():
    builder = Builder(["X"])
    first = builder.finish(builder.paste(F, builder.inputs))
    builder.paste(F, builder.inputs)
    assert len(first.boxes) == 1


def test_a_fold_follows_the_wires():
    minus = Diagram.of(Generator("-", ("X", "X"), ("X",)))
    diagram = Diagram.swap("X", "X") >> Diagram.identity("X") @ Diagram.copy("X") >> minus @ F

    def written(label, arguments):
        return [f"{label.name}({', '.join(arguments)})"]

    assert diagram.fold("ab", written) == ["-(b, a)", "f(a)"]
