"""Claims of independence and cause in any model: tested on a sample of counts, and otherwise exact.

With a `level`, what is not rejected is accepted. With none, an independence is accepted only if it is exact
in the counts, so it is undecided unless it is rejected at `USUAL_LEVEL`. A `tolerance` compares frequencies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from causaldiagrams.base.errors import InputError, LimitError, Unanswerable
from causaldiagrams.causal.criteria.separation import open_path
from causaldiagrams.causal.criteria.separators import minimal_separators
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.query import Item
from causaldiagrams.data.significance.effect_tests import no_effect
from causaldiagrams.data.significance.family import ROUGHLY, Hypothesis, checked_level, tested_together
from causaldiagrams.data.significance.implications import Implications, within_limit
from causaldiagrams.data.significance.pearson import THIN
from causaldiagrams.data.significance.sample_tests import SampleTests
from causaldiagrams.models.claims import causation, conditions, independence
from causaldiagrams.models.claims.conditions import MarkovFit
from causaldiagrams.models.claims.examination import undecided_if_unanswerable
from causaldiagrams.models.claims.independence import Names
from causaldiagrams.models.finding import Finding, Qualified
from causaldiagrams.models.model import Model

USUAL_LEVEL = 0.01

_ADVICE = "add `level 0.05` for a verdict by test, or `within 0` to compare frequencies exactly"
_EXACT = {"markov": conditions.markov, "minimal": conditions.minimal, "faithful": conditions.faithful}


@undecided_if_unanswerable
def independent(
    model: Model,
    left: Names,
    right: Names,
    given: Sequence[Item],
    tolerance: Fraction | None,
    level: float | None,
) -> Finding:
    def test(tests: SampleTests, at: float) -> Finding:
        _, held, events = independence.checked_claim(model, left, right, given, Fraction(0))
        return _verdict_by_test(tests.independence(left, right, held, events), at)

    def exact(gap: Fraction) -> Finding:
        return independence.independent(model, left, right, given, gap)

    return _decided(model, exact, test, tolerance, level)


@undecided_if_unanswerable
def causes(
    model: Model,
    left: Names,
    right: Names,
    given: Sequence[Item],
    tolerance: Fraction | None,
    level: float | None,
) -> Finding:
    """It is decided as the denial of the claim that there is no effect."""
    if tolerance:
        raise InputError("`causes` takes no `within` but 0, which compares a sample's frequencies exactly")

    def test(tests: SampleTests, at: float) -> Finding:
        question = causation.reduced_claim(model, left, right, given)
        if isinstance(question, Finding):
            return _negated(question)
        hypotheses = no_effect(tests, model, question.left, right, question.held, question.fixed)
        return _verdict_by_test(hypotheses, at, "the absence of an effect")

    def exact(_: Fraction) -> Finding:
        return _negated(causation.causes(model, left, right, given))

    return _negated(_decided(model, exact, test, tolerance, level))


@undecided_if_unanswerable
def condition(word: str, model: Model, dag: Dag, tolerance: Fraction | None, level: float | None) -> Finding:
    """The condition `markov`, `minimal` or `faithful`."""
    if word == "markov":
        return _decided(
            model,
            lambda gap: conditions.markov(model, dag, gap),
            lambda tests, at: _test_condition(word, tests, model, dag, at)[0],
            tolerance,
            level,
        )
    tests = _tests_for(model, level, tolerance)
    if not tests:
        return _EXACT[word](model, dag, tolerance or Fraction(0))
    if tolerance is not None:
        found = _EXACT[word](model, dag, tolerance)
        return _with_warning(
            found, tolerance, lambda: _test_condition("markov", tests, model, dag, USUAL_LEVEL)[0]
        )
    return _with_dependencies(word, tests, model, dag, level)


def _tests_for(model: Model, level: float | None, tolerance: Fraction | None) -> SampleTests | None:
    if level is None:
        return SampleTests.of(model)
    checked_level(level)
    if tolerance is not None:
        raise InputError("a claim takes `within` or `level`, but not both")
    return SampleTests.required(model)


def _decided(
    model: Model,
    exact: Callable[[Fraction], Finding],
    test: Callable[[SampleTests, float], Finding],
    tolerance: Fraction | None,
    level: float | None,
) -> Finding:
    """For a claim that a test can reject, and never prove."""
    tests, guarded = _tests_for(model, level, tolerance), undecided_if_unanswerable(test)
    if tests and level is not None:
        return guarded(tests, level)
    found = exact(tolerance or Fraction(0))
    if not tests:
        return found
    if tolerance is not None:
        return _with_warning(found, tolerance, lambda: guarded(tests, USUAL_LEVEL))
    tested = guarded(tests, USUAL_LEVEL)
    if found:
        shows_nothing = tested.holds is None and _is_thin(tested)
        return Qualified(True, f"{found.reason}, but {tested.reason}") if shows_nothing else found
    if tested.holds is False or (tested.holds is None and found.holds is False):
        return tested
    if found.holds is None:
        return found
    return Finding(None, f"it is not exact in the sample, but {tested.reason}; {_ADVICE}")


def _is_thin(tested: Finding) -> bool:
    return THIN in tested.reason


def _with_warning(found: Finding, tolerance: Fraction, test: Callable[[], Finding]) -> Finding:
    """Small frequencies are all within a tolerance of their products, however strong the dependence."""
    if not found or not tolerance:
        return found
    tested = undecided_if_unanswerable(test)()
    if tested.holds is False or _is_thin(tested):
        return Qualified(True, f"it is within the tolerance, but {tested.reason}")
    return found


def _negated(finding: Finding) -> Finding:
    return finding if finding.holds is None else type(finding)(not finding.holds, finding.reason)


def _verdict_by_test(hypotheses: Sequence[Hypothesis], level: float, what: str = "independence") -> Finding:
    results = tested_together(hypotheses, level)
    nearest = min(results, key=lambda each: each.evidence.p)
    shown = f"for {nearest.claim}, {nearest}" if len(results) > 1 else str(nearest)
    if nearest.rejected:
        return Qualified(False, f"{what} is rejected at {level:g}: {shown}")
    if doubt := max(each.evidence.doubt for each in results):
        return Finding(None, doubt)
    return Qualified(True, f"{what} is not rejected at {level:g}: {shown}")


@undecided_if_unanswerable
def _with_dependencies(word: str, tests: SampleTests, model: Model, dag: Dag, level: float | None) -> Finding:
    """The Markov condition, and that a test rejects each independence which `word` rules out."""
    try:
        markov, needed = _test_condition(word, tests, model, dag, level or USUAL_LEVEL)
    except (Unanswerable, LimitError) as refusal:
        markov, _ = _test_condition("markov", tests, model, dag, level or USUAL_LEVEL)
        needed = Finding(None, refusal.message)
    if markov.holds is False:
        return markov
    if level is None:
        markov = condition("markov", model, dag, None, None)
        if markov and needed.holds is False:
            exact = _EXACT[word](model, dag, Fraction(0))
            return exact if exact.holds is False else Finding(None, f"{needed.reason}; {_ADVICE}")
        if not markov:
            return markov
        return Finding(needed.holds, needed.reason)
    if needed.holds is False or (markov and not needed):
        return needed
    return Qualified(True, f"{markov.reason}; {needed.reason}") if markov else markov


def _test_condition(
    word: str, tests: SampleTests, model: Model, dag: Dag, level: float
) -> tuple[Finding, Finding]:
    """The verdicts on the Markov condition and on the dependencies that `word` needs, corrected together."""
    fit = MarkovFit(model, dag, Fraction(0))
    implied = Implications(tests, fit)
    triples = [] if word == "markov" else within_limit(_dependencies(word, fit))
    to_reject = _decisive(
        [tests.independence([one], [other], given)[0] for one, other, given in triples], level
    )
    results, count = tested_together(implied.hypotheses + to_reject, level), len(implied.hypotheses)
    markov = implied.verdict(results[:count], level)
    unshown = [each for each in results[count:] if not each.rejected]
    if unshown:
        each = min(unshown, key=lambda each: (bool(each.evidence.doubt), -each.evidence.p))
        if each.evidence.doubt:
            return markov, Finding(None, f"for {each.claim}, {each.evidence.doubt}")
        why = f"`{dag.name}` does not imply {each.claim}, yet it is not rejected at {level:g}: {each}"
        return markov, Qualified(None if fit.hidden and word == "minimal" else False, why)
    if not to_reject:
        return markov, Finding(True, f"`{dag.name}` has no edge")
    weakest = max(results[count:], key=lambda each: each.evidence.p)
    return markov, Finding(
        True, f"each dependence is shown, and the weakest rejects {weakest.claim}: {weakest}"
    )


def _decisive(to_reject: list[Hypothesis], level: float) -> list[Hypothesis]:
    """Of hypotheses that must all be rejected, just the weakest, if it is not even when tested alone.

    Rejections take far more permutations than that does.
    """
    weakest = [max(to_reject, key=lambda each: each.test(ROUGHLY).p)] if len(to_reject) > 1 else []
    stands = any(not (each.rejected or each.evidence.doubt) for each in tested_together(weakest, level))
    return weakest if stands else to_reject


def _dependencies(word: str, fit: MarkovFit) -> Iterator[tuple[str, str, Sequence[str]]]:
    dag = fit.dag
    if dag.selected:
        raise Unanswerable(conditions.SELECTED_SAMPLE)
    if word == "faithful":
        yield from (each for each in fit.pairs() if open_path(dag, each[:1], each[1:2], each[2]))
        return
    for parent, child in fit.edges:
        separators = [tuple(other for other in dag.parents[child] if other != parent)]
        if fit.hidden:
            cut = dag.without_edges([(parent, child)])
            separators = minimal_separators(cut, [parent], [child], (), fit.hidden, 0).sets
        if not separators or fit.hidden & {parent, child}:
            raise Unanswerable(f"no independence among the observed variables needs {parent} -> {child}")
        yield parent, child, separators[0]
