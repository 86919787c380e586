"""What is known of a whole text: its problems, a mark for each claim, and a line that sums them up."""

from __future__ import annotations

from causaldiagrams.base.errors import root_causes
from causaldiagrams.base.wording import counted
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.diagnostics import PENDING, Severity, problems
from causaldiagrams.editor.memory import Checked
from causaldiagrams.editor.page.messages import Tone, Underline, Verdicts
from causaldiagrams.editor.page.offsets import Offsets
from causaldiagrams.elaborate.results import Report
from causaldiagrams.views.text import show_summary


def verdicts(analysis: Analysis, offsets: Offsets) -> Verdicts:
    checked = [(check, analysis.verdict(check)) for check in analysis.checks]
    known = [verdict for _, verdict in checked if verdict]
    errors = [*analysis.errors, *(verdict.error for verdict in known if verdict.error)]
    causes = {str(error): error for error in root_causes(errors)}
    results = [verdict.result for verdict in known if verdict.result is not None]
    report, waiting = Report(results, [*causes.values()], {}), len(checked) - len(known)
    return {
        "problems": [
            Underline(start=offsets.start(first), end=offsets.end(last), severity=severity, message=message)
            for first, last, severity, message, _ in problems(analysis)
            if severity is not Severity.HINT
        ],
        "claims": [
            (offsets.start(check.located.place), *badge(verdict))
            for check, verdict in checked
            if check.located is check.origin and badge(verdict)[1]
        ],
        "summary": f"{counted(waiting, 'statement')} to check" if waiting else show_summary(report),
        "tone": "pending" if waiting else "good" if report.ok else "bad",
    }


def badge(verdict: Checked | None) -> tuple[Tone, str]:
    if verdict is None:
        return "pending", PENDING
    if verdict.error:
        return "bad", "error"
    if verdict.result is None:
        return "plain", ""
    return "good" if verdict.ok else "bad", verdict.result.verdict
