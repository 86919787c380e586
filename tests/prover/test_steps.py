"""Steps that cite rules: each is found, a failure says why, and a hole says what it can be."""

import random
from functools import reduce
from itertools import islice
from operator import matmul

import pytest

from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Builder, Diagram, Generator, Kind
from causaldiagrams.prover.fingerprints import Fingerprints
from causaldiagrams.prover.matching import Host
from causaldiagrams.prover.rewriting import moves
from causaldiagrams.prover.steps import by_laws, by_rules, rules_give
from tests.prover.random_rules import in_random_context, random_sides, random_signature
from tests.prover.terms import COPY, DISCARD, ID, SWAP, boxes, cite, in_a_row
from tests.support import seeds

f, g, h, k = boxes("f g h k")
[m], [u], [effect] = boxes("m", inputs=2), boxes("u", inputs=0), boxes("effect", outputs=0)
FG, HK, UNIT = cite("fg", f >> g, h), cite("hk", h, k), cite("unit", u @ ID >> m, ID)


def random_step(seed):
    rng = random.Random(seed)
    signature = random_signature(rng)
    sides = random_sides(rng, signature)
    return cite("rule", *sides), *in_random_context(rng, signature, sides)


def test_a_random_rule_in_a_random_context_is_found():
    for seed in seeds(1200):
        citation, source, target = random_step(seed)
        theorem = by_rules(source, target, [citation._replace(forwards=True)]).theorem
        assert theorem, seed
        assert theorem.lhs is source and theorem.rhs is target


def test_every_rewrite_that_is_offered_is_a_step():
    for seed in seeds(150):
        citation, source, _ = random_step(seed)
        for move in islice(moves(Host(source), citation.rules[0], Budget(10**6)), 4):
            assert by_rules(move.result(), source, [citation._replace(forwards=False)]).theorem, seed


def test_the_fingerprint_after_a_move_is_that_of_its_result():
    for seed in seeds(150):
        citation, source, _ = random_step(seed)
        prints = Fingerprints(source)
        for move in islice(moves(prints.host, citation.rules[0], Budget(10**6)), 4):
            if not any(user in move.match.boxes for user, _ in move.takes):
                assert prints.after(move) == Fingerprints(move.result()).whole, seed


def test_rules_are_used_once_each_and_in_order():
    assert by_rules(f >> g, k, [FG, HK]).theorem.axioms == (FG.theorem, HK.theorem)
    assert not by_rules(f >> g, k, [HK, FG]).theorem
    assert not by_rules(h @ h, k @ k, [HK]).theorem
    assert by_rules(u @ (f >> g) >> m >> h, k >> k, [UNIT, FG, HK, HK]).theorem
    assert by_rules(f >> g >> k, u @ k >> m >> f >> g, [FG, HK, UNIT, HK, FG]).theorem


def test_a_citation_may_fix_its_direction():
    assert by_rules(k, h, [HK]).theorem and by_rules(k, h, [HK._replace(forwards=False)]).theorem
    assert not by_rules(k, h, [HK._replace(forwards=True)]).theorem


@pytest.mark.parametrize(
    ("target", "citations", "unneeded"),
    [
        (h, [FG], []),
        (h, [UNIT, FG], [UNIT]),
        (h, [FG, HK], [HK]),
        (f >> g, [FG], [FG]),
        (k, [FG, UNIT, HK], [UNIT]),
    ],
)
def test_a_citation_that_is_not_needed_is_reported(target, citations, unneeded):
    outcome = by_rules(f >> g, target, citations)
    assert list(outcome.unneeded) == unneeded
    assert not {citation.theorem for citation in unneeded} & set(outcome.theorem.axioms)


def test_the_matched_boxes_are_numbered_as_in_the_diagrams_given():
    outcome = by_rules(k @ (f >> g) >> SWAP, k @ h >> SWAP, [FG])
    assert (outcome.source_boxes, outcome.target_boxes) == ({1, 2}, {1})
    outcome = by_rules(k @ h >> SWAP, k @ (f >> g) >> SWAP, [FG])
    assert (outcome.source_boxes, outcome.target_boxes) == ({1}, {1, 2})


@pytest.mark.parametrize(
    ("source", "citations", "reason"),
    [
        (g >> f, [FG], "`fg` matches nowhere"),
        (f >> COPY >> g @ effect, [FG], "`fg` matches only where a wire inside it is also used outside it"),
        (f >> k >> g, [cite("apart", f @ g, h @ h)], "`apart` matches only non-convexly"),
        (COPY >> m, [cite("comm", m, SWAP >> m)], "`comm` changes nothing"),
        (h, [FG, HK], "after `fg`, `hk` matches nowhere"),
    ],
)
def test_a_failure_gives_the_nearest_reason(source, citations, reason):
    outcome = by_rules(source, h >> k >> h, citations)
    assert not outcome.theorem and outcome.reason.startswith(reason)


def test_a_failure_and_a_hole_show_what_the_rule_gives():
    assert set(by_rules(h >> h, g, [HK]).gives) == {k >> h, h >> k}
    assert list(rules_give(f >> g, [FG, HK]).gives) == [k]
    many = rules_give(in_a_row([h] * 50), [HK])
    assert len(many.gives) == 12 and "among others" in many.reason


def test_the_laws_alone_decide():
    assert by_laws(f >> COPY >> SWAP, f >> COPY).theorem.axioms == ()
    assert not by_laws(f >> COPY, COPY >> f @ f).theorem


def test_a_shared_deterministic_term_is_rewritten_at_one_place():
    (a, b), (d, e) = boxes("a b", inputs=0, kind=Kind.DETERMINISTIC), boxes("d e", kind=Kind.DETERMINISTIC)
    assert by_rules((a >> d >> e) @ (a >> d >> e), (b >> d >> e) @ (a >> d >> e), [cite("ab", a, b)]).theorem


def test_a_rule_may_take_an_input_that_each_side_alone_has_lost():
    a, b, c, d = boxes("a b c d", kind=Kind.STOCHASTIC)
    assert by_rules(c >> a, d >> b, [cite("either", a @ DISCARD, DISCARD @ b)]).theorem


def test_a_wire_for_an_unused_input_is_made_from_boxes_that_the_laws_delete():
    make = Diagram.of(Generator("make", ("X",), ("Y",), Kind.STOCHASTIC))
    citation = cite("needs_a_wire", Diagram.discard("Y") @ f, Diagram.discard("Y") @ g)
    assert by_rules(f >> make, g >> make, [citation]).theorem
    assert not by_rules(f, g, [citation]).theorem


def test_an_unused_input_may_come_from_a_box_on_a_wire_that_the_rule_passes_through():
    make, point = (
        Diagram.of(Generator(name, dom, ("Y",))) for name, dom in [("make", ("X",)), ("point", ())]
    )
    drop = Diagram.discard("Y")
    look, aside = COPY >> (make >> drop) @ ID, (point >> drop) @ ID
    rule = cite("rule", drop @ (look >> look), drop @ (aside >> look))
    assert by_rules(look >> look >> look >> h, look >> aside >> look >> k, [HK, rule]).theorem


def test_the_target_chooses_how_many_uses_are_shared_out():
    def fan(first, second):
        builder, rng = Builder("X"), random.Random(0)
        wires = (
            builder.paste(first, [0]) + builder.paste(second, [0])
            if second
            else builder.paste(first, [0]) * 2
        )
        for _ in range(60):
            builder.paste(effect, [rng.choice(wires)])
        return builder.finish(rng.choices(wires, k=60))

    assert by_rules(fan(f, None), fan(g, h), [cite("split", f >> COPY, COPY >> g @ h)]).theorem


@pytest.mark.parametrize("kind", Kind)
def test_work_is_near_linear_among_many_matches(kind, monkeypatch):
    """The budget is then only the share that each box brings."""
    monkeypatch.setattr(limits, "MATCH_WORK", 0)
    f, g, h = boxes("f g h", kind=kind)
    row = [f, g] * 500
    assert by_rules(in_a_row(row), in_a_row([*row[:400], h, *row[402:]]), [cite("fg", f >> g, h)]).theorem


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(limits, "MATCH_WORK", 0)
    assert "limit of work" in by_rules(in_a_row([h] * 30), in_a_row([k] * 30), [HK] * 6).reason


@pytest.mark.parametrize("kind", Kind)
def test_a_wide_rule_is_not_lost_among_the_ways_to_match_it(kind):
    f, g = (reduce(matmul, [box] * 12) for box in boxes("f g", kind=kind))
    assert by_rules(f @ f, g @ f, [cite("wide", f, g)]).theorem


def test_many_citations_find_their_places_among_many_matches():
    rng = random.Random(0)
    source = rng.choices([f, g, h], k=300)
    target = list(source)
    for place in rng.sample([index for index, box in enumerate(source) if box is h], 5):
        target[place] = k
    assert by_rules(in_a_row(source), in_a_row(target), [HK] * 5).theorem
