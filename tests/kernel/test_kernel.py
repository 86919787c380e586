"""The kernel accepts honest certificates, and refuses each sort of forgery for the right reason."""

import copy
import pickle
import random
from contextlib import suppress

import pytest

from causaldiagrams.base import limits
from causaldiagrams.diagram import Builder, Diagram, Generator, Kind
from causaldiagrams.kernel import (
    BOUNDARY,
    Add,
    Delete,
    EditableGraph,
    Rejected,
    Rewrite,
    Share,
    Theorem,
    assume,
    certify,
    chain,
)
from causaldiagrams.prover.laws import equate
from causaldiagrams.prover.simp import Endless, Simplifier
from tests.prover.random_rules import in_random_context, random_sides, random_signature
from tests.prover.terms import COPY, DISCARD, ID, SWAP, boxes, cite, in_a_row
from tests.support import seeds

f, g, h, k = boxes("f g h k")
[m] = boxes("m", inputs=2)
[a] = boxes("a", kind=Kind.STOCHASTIC)
d, e = boxes("d e", kind=Kind.DETERMINISTIC)
FG = assume("fg", f >> g, h)
APART = assume("apart", f @ g, h @ k)
FIRST, SECOND = (BOUNDARY, 0), (BOUNDARY, 1)
NOTHING = "does not exist"


def test_a_rewrite_gives_a_theorem_that_rests_on_its_axiom():
    theorem = certify((f >> g >> k, [Rewrite(FG, True, [0, 1], [0], [[(2, 0)]])]), (h >> k, []), {3: 0, 2: 1})
    assert (theorem.lhs, theorem.rhs, theorem.axioms) == (f >> g >> k, h >> k, (FG,))


def test_the_laws_rest_on_no_axiom():
    split = [Add(d.boxes[0], [0]), Share(0, 1, [SECOND])]
    assert certify((d >> COPY, split), (COPY >> d @ d, []), {0: 0, 1: 1}).axioms == ()
    assert certify((a >> DISCARD, [Delete(0)]), (DISCARD, []), {}).axioms == ()


def fg(boxes=(0, 1), inputs=(0,), uses=((FIRST,),), theorem=FG):
    return Rewrite(theorem, True, boxes, inputs, uses)


WIDE = Diagram.discard("Y") @ f
UNUSED_INPUT = assume("unused", DISCARD @ f, DISCARD @ g)
FORGED_EDITS = {
    "free box added": (ID, Add(f.boxes[0], [0]), "a free box is added"),
    "free box deleted": (f >> DISCARD, Delete(0), "a free box is deleted"),
    "used box deleted": (a, Delete(0), "still used"),
    "box added on the wrong type": (Diagram.identity("Y"), Add(a.boxes[0], [0]), "wrong types"),
    "box added on too many wires": (ID, Add(a.boxes[0], [0, 0]), "wrong types"),
    "box added on its own output": (ID, Add(a.boxes[0], [1]), NOTHING),
    "two draws merged": (COPY >> a @ a, Share(0, 1, [FIRST]), "not deterministic"),
    "unlike boxes merged": (COPY >> d @ e, Share(0, 1, [FIRST]), "different labels"),
    "boxes on two wires merged": (d @ d, Share(0, 1, [FIRST]), "different inputs"),
    "another's use shared": (COPY >> (COPY >> d @ d) @ ID, Share(0, 1, [(BOUNDARY, 2)]), NOTHING),
    "negative port shared": (COPY >> d @ d, Share(1, 0, [(BOUNDARY, -1)]), NOTHING),
    "inner wire leaks": (f >> COPY >> g @ ID, fg(), "still used"),
    "use left behind": (f >> g >> COPY, fg(), "still used"),
    "wrong label": (f >> k, fg(), "wrong label"),
    "boxes not joined": (f @ g, fg(uses=[[SECOND]]), "wrong wires"),
    "ports crossed": (SWAP >> m, fg([0], [0, 1], theorem=assume("m", m, DISCARD @ ID)), "wrong wires"),
    "use of another wire": ((f >> g) @ ID, fg(uses=[[FIRST, SECOND]]), "not of the output"),
    "negative port": (f >> g, fg(uses=[[(BOUNDARY, -1)]]), "not of the output"),
    "negative box": (f >> g, fg(boxes=[-2, 1]), NOTHING),
    "box out of range": (f >> g, fg(boxes=[0, 2]), NOTHING),
    "negative wire": (f >> g, fg(inputs=[-3]), NOTHING),
    "too few boxes": (f >> g, fg(boxes=[0]), NOTHING),
    "too many boxes": (f >> g >> k >> DISCARD, fg(boxes=[0, 1, 2], uses=[[]]), NOTHING),
    "too many outputs": (f >> g, fg(uses=[[FIRST], []]), NOTHING),
    "input unbound": (f, fg([0], [0], theorem=assume("wide", WIDE, WIDE)), "no wire of its type"),
    "input of the wrong type": (
        f,
        fg([0], [0, 0], theorem=assume("wide", WIDE, WIDE)),
        "no wire of its type",
    ),
    "input from the match": (f, fg([0], [1, 0], theorem=UNUSED_INPUT), "feeds itself"),
    "unused input from below": (f >> k, fg([0], [2, 0], [[(1, 0)]], UNUSED_INPUT), "not convex"),
    "one draw for two": (
        a >> COPY,
        fg([0, 0], [0, 0], [[FIRST], [SECOND]], assume("aa", a @ a, f @ g)),
        NOTHING,
    ),
    "lemma unproved": (f >> g, fg(theorem=object.__new__(Theorem)), "not proved"),
    "lemma of another class": (f >> g, fg(theorem=(f >> g, h)), "not proved"),
}


@pytest.mark.parametrize("forgery", FORGED_EDITS)
def test_a_forged_edit_is_refused(forgery):
    diagram, edit, fault = FORGED_EDITS[forgery]
    with pytest.raises(Rejected, match=fault):
        certify((diagram, [edit]), (diagram, []), {})


@pytest.mark.parametrize(("above", "between", "below"), [(0, 1, 0), (9, 3, 0), (0, 3, 9), (9, 3, 9)])
def test_a_match_that_is_not_convex_is_refused(above, between, below):
    diagram = in_a_row([*[k] * above, f, *[k] * between, g, *[k] * below])
    last = above + between + 1
    edit = fg([above, last], [above, last], [[(above + 1, 0)], [(last + 1, 0) if below else FIRST]], APART)
    with pytest.raises(Rejected, match="not convex"):
        certify((diagram, [edit]), (diagram, []), {})


def test_a_path_that_an_earlier_edit_made_is_seen():
    """The first rewrite leads box 1 into box 0, against the order of their numbers, through a new box."""
    cross = assume("cross", ID @ ID, SWAP >> k @ ID)
    edits = [fg([], [0, 3], [[(0, 0)], []], cross), fg([1, 0], [1, 4], [[(2, 0)], [FIRST]], APART)]
    with pytest.raises(Rejected, match="not convex"):
        certify((g @ f, edits), (g @ f, []), {})


def test_levels_never_fall_along_a_path(monkeypatch):
    monkeypatch.setattr(limits, "SIMP_GROWTH", 0)
    for seed in seeds(200):
        rng = random.Random(seed)
        signature = random_signature(rng)
        sides = random_sides(rng, signature)
        simplifier = Simplifier(in_random_context(rng, signature, sides)[0], cite("rule", *sides).rules[:1])
        with suppress(Endless):
            simplifier.run()
        graph = simplifier.space.graph
        for box in graph.labels:
            assert all(graph.level[graph.producer[wire]] <= graph.level[box] for wire in graph.inputs[box])


[scalar] = boxes("s", inputs=0, outputs=0)
FORGED_ISOMORPHISMS = {
    "other inputs": (DISCARD, Diagram.discard("Y"), {}, "different inputs"),
    "a box left out": (scalar @ scalar, scalar, {0: 0}, "leaves out"),
    "two boxes to one": (scalar @ scalar, scalar, {0: 0, 1: 0}, "not a bijection"),
    "a box not reached": (scalar, scalar @ scalar, {0: 0}, "not a bijection"),
    "other labels": (f, g, {0: 0}, "labels differ"),
    "other kinds": (a, *boxes("a"), {0: 0}, "labels differ"),
    "ports crossed": (m, SWAP >> m, {0: 0}, "wires differ"),
    "outputs crossed": (SWAP, ID @ ID, {}, "wires differ"),
    "more outputs": (ID, COPY, {}, "wires differ"),
}


@pytest.mark.parametrize("forgery", FORGED_ISOMORPHISMS)
def test_a_forged_isomorphism_is_refused(forgery):
    lhs, rhs, isomorphism, fault = FORGED_ISOMORPHISMS[forgery]
    with pytest.raises(Rejected, match=fault):
        certify((lhs, []), (rhs, []), isomorphism)


def test_a_diagram_with_a_cycle_is_refused():
    builder = Builder("X")
    loop = builder.finish(builder.add(f.boxes[0], [1]))
    with pytest.raises(Rejected, match=NOTHING):
        assume("loop", loop, ID)


def test_a_box_without_its_list_of_inputs_is_refused():
    builder = Builder()
    builder.boxes += scalar.boxes
    with pytest.raises(Rejected, match=NOTHING):
        certify((builder.finish([]), []), (Diagram.identity(), []), {})


@pytest.mark.parametrize("other", [m, COPY, Diagram.of(Generator("y", ("X",), ("Y",)))])
def test_an_axiom_has_one_type(other):
    with pytest.raises(Rejected, match="different types"):
        assume("mixed", f, other)


def test_a_chain_joins_steps_that_meet():
    second = assume("hk", h, k)
    theorem = chain("both", [equate(f >> g >> ID, f >> g), FG, second])
    assert (theorem.name, theorem.lhs, theorem.rhs, theorem.axioms) == ("both", f >> g, k, (FG, second))
    with pytest.raises(Rejected, match="do not meet"):
        chain("gap", [second, FG])
    for sides in [(f, h), (f >> g, k)]:
        with pytest.raises(Rejected, match="do not meet"):
            chain("other ends", [FG], sides)


@pytest.mark.parametrize("make", [lambda _: Theorem("t", f, g), copy.copy, copy.deepcopy, pickle.dumps])
def test_only_the_kernel_makes_a_theorem(make):
    with pytest.raises(TypeError):
        make(FG)


@pytest.mark.parametrize("field", ["name", "lhs", "axioms", "other"])
def test_a_theorem_cannot_be_changed(field):
    with pytest.raises(AttributeError):
        object.__setattr__(FG, field, ())


def test_changing_a_diagram_afterwards_does_not_change_what_was_assumed():
    [lhs] = boxes("f")
    axiom = assume("fh", lhs, h)
    vars(lhs)["boxes"] = g.boxes  # in spite of its being frozen
    with pytest.raises(Rejected, match="wrong label"):
        certify((g, [fg([0], theorem=axiom)]), (h, []), {1: 0})


def test_the_prover_holds_a_graph_and_does_not_inherit_from_it():
    assert type(Simplifier(f, []).space.graph) is EditableGraph
    assert EditableGraph.__subclasses__() == []


def test_a_lookalike_cannot_hide_a_lemmas_axioms():
    class Lookalike:
        axioms = ()

        def __hash__(self):
            return hash(FG)

        def __eq__(self, other):
            return other is FG

    with pytest.raises(Rejected, match="not proved"):
        chain("for free", [Lookalike()])


def test_a_theorem_records_the_generators_of_its_lemmas():
    there, back = assume("there", f, a), assume("back", a, g)
    assert chain("round", [there, back]).generators == {*f.boxes, *a.boxes, *g.boxes}
