"""`simp` reaches the end in few steps, or says which rule does not let it."""

import random

import pytest

from benchmarks.jobs.proofs import multiplication, product
from causaldiagrams.base import limits
from causaldiagrams.diagram import Diagram, Kind
from causaldiagrams.prover.simp import Simplifier
from causaldiagrams.prover.steps import by_simp, simp_gives
from tests.prover.random_rules import in_random_context, random_sides, random_signature
from tests.prover.terms import COPY, DISCARD, ID, SWAP, boxes, cite, in_a_row
from tests.support import seeds

f, g, h = boxes("f g h")
[m], [u] = boxes("m", inputs=2), boxes("u", inputs=0)


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize(
    ("shape", "goal"), [("left", "right"), ("balanced", "right"), ("right", "left"), ("balanced", "left")]
)
def test_a_product_is_reassociated_in_a_step_for_each_box(kind, shape, goal):
    label, assoc = multiplication(kind)
    simplifier = Simplifier(product(label, 100, shape), [assoc.rules[goal == "left"]])
    simplifier.run()
    assert simplifier.space.edited().end == product(label, 100, goal)
    assert len(simplifier.history) < 100


def test_both_sides_are_simplified_and_an_unused_rule_is_reported():
    unit, fg, spare = cite("unit", u @ ID >> m, ID), cite("fg", f >> g, h), cite("spare", g >> g, g)
    outcome = by_simp(u @ f >> m >> g, u @ h >> m, [fg, spare, unit])
    assert set(outcome.theorem.axioms) == {unit.theorem, fg.theorem}
    assert list(outcome.unneeded) == [spare]
    assert outcome.source_boxes == {0, 1, 2, 3} and outcome.target_boxes == {0, 2}


def test_a_failure_shows_what_is_left_of_each_side():
    assert list(by_simp(f >> g >> f, g, [cite("fg", f >> g, h)]).gives) == [h >> f, g]


def test_a_loop_names_its_rules():
    citations = [cite("spare", h, h >> h), cite("comm", m, SWAP >> m)]
    assert by_simp(m >> f, m >> g, citations).reason == "`simp` loops: the same diagram comes back by `comm`"


@pytest.mark.parametrize("limit", ["SIMP_GROWTH", "SIMP_STEPS", "SIMP_WORK"])
def test_a_runaway_names_its_rule(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 100)
    outcome = by_simp(f, g, [cite("grow", f >> h, f)._replace(forwards=False)])
    assert not outcome.theorem and outcome.reason.endswith("`-grow`")


def test_a_rewrite_needs_a_box_and_a_change():
    a, b, c = boxes("a b c", kind=Kind.STOCHASTIC)
    citations = [cite("none", ID, f), cite("comm", m, SWAP >> m), cite("half", COPY >> a @ b, COPY >> a @ c)]
    assert list(simp_gives(a >> COPY >> m >> b, citations).gives) == [a >> COPY >> m >> c]


def test_a_merge_lets_a_rule_match():
    (d, e, inverse), [times] = (
        boxes("d e inverse", kind=Kind.DETERMINISTIC),
        boxes("times", 2, 1, Kind.DETERMINISTIC),
    )
    [one] = boxes("one", inputs=0, kind=Kind.DETERMINISTIC)
    citations = [cite("cancel", COPY >> inverse @ ID >> times, DISCARD >> one), cite("de", d, e)]
    source = COPY >> in_a_row([d, e, e, inverse]) @ in_a_row([e] * 3) >> times
    assert by_simp(source, DISCARD >> one, citations).theorem


def test_a_rule_that_ends_in_a_copy_takes_a_use_for_each_branch():
    citations = [cite("copies", f >> COPY, COPY >> f @ f)]
    assert by_simp(f >> COPY >> COPY @ ID, COPY >> COPY @ ID >> f @ f @ f, citations).theorem


def test_a_deletion_lets_a_rule_match():
    [a], [effect] = boxes("a", kind=Kind.STOCHASTIC), boxes("effect", outputs=0)
    citations = [cite("fg", f >> g, h), cite("drop", effect, DISCARD)]
    assert by_simp(f >> COPY >> (a >> effect) @ g, h, citations).theorem
    assert not by_simp(f >> COPY >> a @ g, Diagram.copy("X") >> (f >> a) @ h, citations).theorem


def test_the_kernel_accepts_whatever_random_rules_give(monkeypatch):
    monkeypatch.setattr(limits, "SIMP_GROWTH", 0)
    monkeypatch.setattr(limits, "SIMP_STEPS", 0)
    changed = 0
    for seed in seeds(500):
        rng = random.Random(seed)
        signature = random_signature(rng)
        sides = random_sides(rng, signature)
        source, citations = in_random_context(rng, signature, sides)[0], [cite("rule", *sides)]
        for result in simp_gives(source, citations).gives:
            changed += result != source
            assert by_simp(source, result, citations).theorem, seed
    assert changed > 100


def test_earlier_rules_go_first_and_failing_that_those_that_shrink():
    [inverse] = boxes("inverse")
    cancel, assoc = (
        cite("cancel", COPY >> inverse @ ID >> m, DISCARD >> u),
        cite("assoc", m @ ID >> m, ID @ m >> m),
    )
    source, cancelled = (COPY >> inverse @ ID >> m) @ ID >> m, (DISCARD >> u) @ ID >> m
    assert list(simp_gives(source, [cancel, assoc]).gives) == [cancelled]
    assert list(simp_gives(source, [assoc, cancel]).gives) != [cancelled]
    assert list(by_simp(source, cancelled, [assoc, cancel]).unneeded) == [assoc]


def test_boxes_that_an_earlier_rule_makes_are_still_taken_outermost_first():
    label, assoc = multiplication(Kind.FREE)
    [other] = boxes("other", inputs=2)
    unfold = cite("unfold", other, Diagram.of(label))
    simplifier = Simplifier(product(other.boxes[0], 100, "left"), [unfold.rules[0], assoc.rules[0]])
    simplifier.run()
    assert len(simplifier.history) < 200


def test_merging_two_draws_is_followed_down_a_chain(monkeypatch):
    monkeypatch.setattr(limits, "SIMP_WORK", 0)
    [draw] = boxes("draw", kind=Kind.STOCHASTIC)
    row = in_a_row([draw] * 400)
    assert by_simp(COPY >> row @ row, row >> COPY, [cite("once", COPY >> draw @ draw, draw >> COPY)]).theorem
