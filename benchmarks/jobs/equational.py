"""`auto` beside E on equations between terms, each as a whole process. It takes a few minutes.

The problems are pairs of a `.ctheory` and a TPTP `.p` file. Without them or `eprover` there are no rows.
"""

import resource
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.job import Job

PROBLEMS = Path(__file__).parents[3] / "shared" / "outside" / "equational"
SETS = {"TPTP, unit equality": ("easy_*", "rated_*"), "Implications between magma laws": ("hardtrue_*",)}
SECONDS = 10


def ours(problem):
    command = [sys.executable, "-m", "causaldiagrams", "check", problem]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def eprover(problem):
    command = ["eprover", "--auto", "--silent", f"--cpu-limit={SECONDS}", problem.with_suffix(".p")]
    return b"SZS status Unsatisfiable" in subprocess.run(command, capture_output=True, check=False).stdout


def seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cells(prover, problems):
    """How many it proves in time, and the median and longest CPU time of those."""
    times = []
    for problem in problems:
        start = seconds_of_children()
        if prover(problem) and (taken := seconds_of_children() - start) < SECONDS:
            times.append(taken)
    return [str(len(times)), f"{median(times):.2f} s, {max(times):.1f} s" if times else ""]


def summary():
    rows = [[f"Proved in {SECONDS} s", "Problems", "Ours", "Median, longest", "E", "Median, longest"]]
    for name, patterns in SETS.items():
        problems = sorted(path for pattern in patterns for path in PROBLEMS.glob(f"{pattern}.ctheory"))
        rows.append([name, str(len(problems)), *cells(ours, problems), *cells(eprover, problems)])
    return rows


def proving(prover):
    return lambda name: lambda: prover(PROBLEMS / f"{name}.ctheory")


JOBS = [
    Job("auto: one Moufang law from another", proving(ours), "rated_GRP202-1", proving(eprover), "E")
] * bool(PROBLEMS.is_dir() and shutil.which("eprover"))
