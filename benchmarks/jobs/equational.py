"""`auto` beside E, and `refute` beside cvc5's search for finite models, each as a whole process.

The problems are equations between terms, as pairs of a `.ctheory` and a TPTP `.p` file. Without them there
are no rows, and a peer that is not on the path has no figures. It takes several minutes.
"""

import resource
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.job import Job

PROBLEMS = Path(__file__).parents[3] / "shared" / "outside" / "equational"
SECONDS = 10


def ours(problem):
    command = [sys.executable, "-m", "causaldiagrams", "check", problem]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def eprover(problem):
    command = ["eprover", "--auto", "--silent", f"--cpu-limit={SECONDS}", problem.with_suffix(".p")]
    return b"SZS status Unsatisfiable" in subprocess.run(command, capture_output=True, check=False).stdout


def cvc5(problem):
    """Its own limit is on wall time, so the system stops it."""
    command = ["cvc5", "--lang=tptp", "--finite-model-find", problem.with_suffix(".p")]
    limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (SECONDS, SECONDS))
    done = subprocess.run(command, capture_output=True, check=False, preexec_fn=limit)
    return b"SZS status Satisfiable" in done.stdout


# The files of each set, and its peer, with the name that it goes by.
SETS = {
    "Prove: TPTP, unit equality": (("easy_*", "rated_*"), eprover, "E"),
    "Prove: implications between magma laws": (("hardtrue_*",), eprover, "E"),
    "Refute: TPTP, unit equality": (("sat_*",), cvc5, "cvc5"),
    "Refute: implications between magma laws": (("hardfalse_*",), cvc5, "cvc5"),
}


def seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cells(prover, problems):
    """How many it settles in time, and the median and longest CPU time of those."""
    times = []
    for problem in problems:
        start = seconds_of_children()
        if prover(problem) and (taken := seconds_of_children() - start) < SECONDS:
            times.append(taken)
    return [str(len(times)), f"{median(times):.2f} s, {max(times):.1f} s" if times else ""]


def summary():
    times = "Median, longest"
    rows = [[f"Settled in {SECONDS} s", "Problems", "Ours", times, "Peer", "Its count", times]]
    for name, (patterns, peer, peer_name) in SETS.items() if PROBLEMS.is_dir() else ():
        problems = sorted(path for pattern in patterns for path in PROBLEMS.glob(f"{pattern}.ctheory"))
        theirs = cells(peer, problems) if shutil.which(peer.__name__) else ["", ""]
        rows.append([name, str(len(problems)), *cells(ours, problems), peer_name, *theirs])
    return rows


def proving(prover):
    return lambda name: lambda: prover(PROBLEMS / f"{name}.ctheory")


JOBS = [
    Job("auto: one Moufang law from another", proving(ours), "rated_GRP202-1", proving(eprover), "E")
] * bool(PROBLEMS.is_dir() and shutil.which("eprover"))
