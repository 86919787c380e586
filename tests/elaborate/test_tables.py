"""The tables of claims and of declarations agree with the grammar and the manual."""

import re

import causaldiagrams as cd
from causaldiagrams.elaborate.claims.assertion import CLAIMS
from causaldiagrams.elaborate.sorts import DECLARES
from causaldiagrams.syntax.claims import CLAIM_SHAPES
from causaldiagrams.syntax.keywords import STATEMENT_WORDS
from tests.support import ROOT


def test_every_claim_that_parses_has_a_reader():
    assert {word for word in CLAIMS if word.isidentifier()} == set(CLAIM_SHAPES)


def test_every_claim_is_in_the_manual():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert [word for word in CLAIM_SHAPES if not re.search(rf"\b{word}\(", manual)] == []


def test_declarations_are_listed_under_the_keywords_of_statements():
    assert set(DECLARES) - {""} <= set(STATEMENT_WORDS)


def test_a_verdict_compares_and_prints_as_its_word():
    verdict = cd.loads("type X  gen f : X -> X").prove("f = f").verdict
    assert (verdict, repr(verdict), f"{verdict}") == ("proved", "'proved'", "proved")
