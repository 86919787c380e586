"""Runs the fenced blocks of a page of the manual, in order, in the current folder.

`ctheory` or `csv`, then a file's name   is appended to that file (a bare `ctheory` block, to page.ctheory)
`console`                                has `$ ctheory ...` lines, each followed by what it prints
`pycon`                                  is a doctest
"""

import doctest
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from causaldiagrams.cli.main import ctheory

BLOCK = re.compile(r"^```(\w+) *(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def output_of(command):
    program, *arguments = shlex.split(command, comments=True)
    assert program == "ctheory"
    return CliRunner().invoke(ctheory, arguments, catch_exceptions=False).output


def mismatches(page):
    """A message for each snippet that does not give what the page shows."""
    names, messages = {}, []
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language in ("ctheory", "csv"):
            with open(file or "page.ctheory", "a", encoding="utf-8") as stream:
                stream.write(text)
        elif language == "console":
            for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = session.replace("\\\n", "").partition("\n")
                if not doctest.OutputChecker().check_output(shown, printed := output_of(command), FLAGS):
                    messages.append(f"$ {command}\n{printed}")
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, page.name, 0)
            doctest.DocTestRunner(optionflags=FLAGS).run(test, out=messages.append, clear_globs=False)
            names = test.globs
    if Path("page.ctheory").exists() and not (printed := output_of("ctheory check page.ctheory")).endswith(
        " ok\n"
    ):
        messages.append(printed)
    return messages
