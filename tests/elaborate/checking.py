"""Short ways to check a text."""

import causaldiagrams as cd


def check(text, path="<text>"):
    return cd.loads(text, path, strict=False).check()


def verdicts(text):
    report = check(text)
    assert not report.errors, report
    return [result.verdict for result in report.results]


def only_error(text):
    (error,) = check(text).errors
    return error
