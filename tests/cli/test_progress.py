import os
import subprocess
import sys
from contextlib import suppress

import pytest

import causaldiagrams as cd
from causaldiagrams.base import progress
from causaldiagrams.base.budget import Budget, Exhausted
from tests.support import ROOT

CLAIMS = "type X\ngen f, g, h : X -> X\naxiom a : f = g\ntheorem t : f ; f = g ; g by auto\n"
CLAIMS += "theorem s : f ; h = g ; h by simp(a)\nrefute r : f = h\n"

IMPATIENT = """
import threading
from causaldiagrams.base import progress
from causaldiagrams.cli import main, progress_bar

def refuse(thread):
    raise RuntimeError("can't start new thread")

threading.Thread.start = refuse
progress.INTERVAL = progress_bar._PATIENCE = 0
main.main()
"""


@pytest.fixture
def heard(monkeypatch):
    monkeypatch.setattr(progress, "INTERVAL", 0)
    calls = []
    with progress.reporting(lambda stages: calls.append([stage.what for stage in stages])):
        yield calls


def test_spending_a_budget_ticks_and_its_failure_closes_the_stage(heard):
    budget = Budget(1_000_000)
    with pytest.raises(Exhausted), progress.stage("searching"):
        while True:
            budget.spend(1000)
    assert budget.left == -1000
    assert 10 < heard.count(["searching"]) < 100 and heard[-1] == []


def test_searches_say_what_they_are(heard):
    assert cd.loads(CLAIMS).check().ok
    assert {"searching for a proof", "simplifying", "searching for a countermodel"} <= set(sum(heard, []))


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_without_threads_and_a_pipe_does_not(tmp_path):
    (file := tmp_path / "t.ctheory").write_text(CLAIMS)
    command = [sys.executable, "-c", IMPATIENT, "check", str(file)]
    options = {
        "stdout": subprocess.PIPE,
        "cwd": ROOT,
        "env": {**os.environ, "TERM": "xterm", "COLUMNS": "100"},
    }
    screen, terminal = os.openpty()
    with subprocess.Popen(command, stderr=terminal, **options) as process, open(screen, "rb", 0) as stream:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end is closed
            while chunk := stream.read(4096):
                shown += chunk
        printed = process.stdout.read()
    assert b"checking line 4: searching for a proof" in shown
    assert shown.endswith(b"\x1b[2K")  # the line is erased
    piped = subprocess.run(command, stderr=subprocess.PIPE, **options)
    assert (piped.stdout, piped.stderr) == (printed, b"")
