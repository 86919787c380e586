"""The acceptance files."""

import pytest

import causaldiagrams as cd
from tests.elaborate.checking import check
from tests.support import CASES

TRUE = sorted(path for path in CASES.glob("*.ctheory") if path.stem != "false")
CLAIM_WORDS = ("theorem ", "refute ", "assert ", "use ", "morphism ")


@pytest.mark.parametrize("path", TRUE, ids=lambda path: path.stem)
def test_every_claim_holds(path):
    report = cd.load(path).check()
    assert report.ok, report
    lines = path.read_text(encoding="utf-8").splitlines()
    claims = {number for number, line in enumerate(lines, 1) if line.lstrip().startswith(CLAIM_WORDS)}
    assert claims <= {result.place.line for result in report.results}


@pytest.mark.parametrize("path", TRUE, ids=lambda path: path.stem)
def test_every_assertion_fails_when_negated(path):
    text = path.read_text(encoding="utf-8").replace("\nassert ", "\nassert not ").replace("not not ", "")
    report = check(text.replace(" by auto", ""), path)
    assert not report.errors
    assert {result.verdict for result in report.results if result.name is None} <= {"fails"}


def test_no_false_theorem_is_proved_and_each_countermodel_can_be_pasted_back():
    lines = (CASES / "false.ctheory").read_text(encoding="utf-8").splitlines()
    results = check("\n".join(lines)).results
    assert len(results) == 12
    assert {result.name for result in results if result.verdict != "refuted"} == {
        "not_convex",  # true of all matrices, which have a trace
        "not_convex_directly",
    }
    assert not any(results)
    for result in filter(lambda result: result.countermodel, results):
        before = [line for line in lines[: result.place.line] if not line.startswith("theorem")]
        equation = lines[result.place.line - 1].partition(" : ")[2].partition(" by ")[0]
        pasted = check("\n".join([*before, result.countermodel, f"assert not {equation} in Counter"]))
        assert [claim.verdict for claim in pasted.results] == ["holds", "holds"], pasted
