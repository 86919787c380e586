"""From an edit to its finished diagnostics, through a real client. Needs the extra `lsp`."""

import atexit
import time
from functools import cache
from itertools import accumulate, count, cycle
from pathlib import Path

from benchmarks.job import Job

CASES = Path(__file__).resolve().parents[2] / "tests" / "cases"
# Named one by one, so that a new case does not change what is timed.
NOTES = """conditionals groups hypotheses identification instruments laws models pitfalls programs rewriting
simpson"""
_serial = count(1)


def course_notes(lines):
    """Cases whose claims all hold, each in a `theory`, over and over. 500 lines have some 200 claims."""
    cases = [(CASES / f"{name}.ctheory").read_text(encoding="utf-8") for name in NOTES.split()]
    parts = (f"theory Part{number} {{\n{case}}}\n" for number, case in enumerate(cycle(cases)))
    return next(text for text in accumulate(parts) if text.count("\n") >= lines)


@cache
def editor():
    from tests.editor.editor import Editor

    started = Editor()
    atexit.register(started.quit)
    return started


def edit(old, new, problems):
    """Replace the first `old`. Each run makes a text that the server has not seen, by the number in `new`."""

    def prepare(lines):
        path, text = CASES / "notes.ctheory", course_notes(lines)
        editor().write(path, text)
        editor().diagnostics(path)
        time.sleep(0.1)  # between two keystrokes
        edited = text.replace(old, new.format(next(_serial)), 1)

        def work():
            editor().write(path, edited)
            return edited != text and len(editor().diagnostics(path)) == problems

        return work

    return prepare


JOBS = [
    Job(f"Diagnostics of 500 lines, after {what}", edit(*change), 500, larger=5_000)
    for what, *change in [
        ("a false theorem", "theorem reused", "theorem t{} : times = swap ; times\ntheorem reused", 2),
        ("a change to a cited axiom", "axiom first  : p ;", "axiom first : p ; # {}\n", 0),
    ]
]
