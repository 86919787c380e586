"""The command as a whole process, start-up included, beside a short script that does the same with a peer."""

import json
import subprocess
import sys
from pathlib import Path

import causaldiagrams as cd
from benchmarks.bnlearn import packed_file
from benchmarks.chyp_peer import chyp_accepts
from benchmarks.job import Job

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
CHYP_EXAMPLES = ROOT.parent / "shared" / "outside" / "chyp"  # a copy of the folder `examples` of Chyp 0.5.2

AGRUM_QUERY = """
import gzip, json, os, sys, tempfile, pyagrum
with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "network.bif")
    with open(path, "wb") as file:
        file.write(gzip.open(sys.argv[1]).read())
    network = pyagrum.loadBN(path)
engine = pyagrum.VariableElimination(network)
engine.setEvidence({sys.argv[3]: sys.argv[4]})
print(json.dumps(engine.posterior(sys.argv[2]).tolist()))
"""
Y0_FRONT_DOOR = """
from y0.algorithm.identify import identify_outcomes
from y0.dsl import X, Y, Z
from y0.graph import NxMixedGraph
graph = NxMixedGraph.from_edges(directed=[(X, Z), (Z, Y)], undirected=[(X, Y)])
assert identify_outcomes(graph, X, Y) is not None
"""


def python(*arguments):
    return subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout


def succeeding(*arguments):
    return lambda _: lambda: python(*arguments) is not None


def ctheory(*arguments):
    return succeeding("-m", "causaldiagrams", *arguments)


def our_query(case):
    name, target, variable, outcome = case
    arguments = "eval", packed_file(name), f"P({target} | {variable} = {outcome})", "--json"
    return lambda: json.loads(python("-m", "causaldiagrams", *arguments))["rows"][0]


def agrum_query(case):
    return lambda: json.loads(python("-c", AGRUM_QUERY, packed_file(case[0]), *case[1:]))


def close(ours, theirs):
    return all(abs(a - b) < 1e-6 for a, b in zip(ours, theirs, strict=True))


def our_files(names):
    return lambda: all(cd.load(CHYP_EXAMPLES / f"{name}.chyp").check().ok for name in names)


def chyp_files(names):
    return lambda: all(chyp_accepts(file_name=str(CHYP_EXAMPLES / f"{name}.chyp")) for name in names)


JOBS = [
    Job("`--version`", ctheory("--version")),
    Job("`check simpson.ctheory`", ctheory("check", EXAMPLES / "simpson.ctheory")),
    Job("`check examples`", ctheory("check", EXAMPLES)),
    Job("`prove`, a group lemma", ctheory("prove", EXAMPLES / "groups.ctheory", "one ; inv = one")),
    Job("`render`, a proof", ctheory("render", EXAMPLES / "groups.ctheory", "reverses", "-o", "-")),
    Job(
        "`identify`, the front door",
        ctheory("identify", EXAMPLES / "smoking.dagitty", "P(C | do(S))"),
        peer=succeeding("-c", Y0_FRONT_DOOR),
        peer_name="y0",
    ),
    Job("`eval` on alarm", our_query, ("alarm", "BP", "HR", "HIGH"), agrum_query, "pyAgrum", close),
    Job(
        "`eval` on munin",
        our_query,
        ("munin", "DIFFN_TYPE", "DIFFN_SEV", "MILD"),
        agrum_query,
        "pyAgrum",
        close,
    ),
]
if CHYP_EXAMPLES.is_dir():
    hopf, names = CHYP_EXAMPLES / "hopf.chyp", ["frobenius", "hopf", "smc", "ssfa"]
    JOBS += [
        Job(
            "`check hopf.chyp`",
            ctheory("check", hopf),
            None,
            succeeding("-m", "benchmarks.chyp_peer", hopf),
            "Chyp",
        ),
        Job("Chyp's four examples, in process", our_files, names, chyp_files, "Chyp", target=5),
        # The worst of the four. It imports frobenius, which we check and Chyp does not.
        Job("ssfa.chyp, in process", our_files, ["ssfa"], chyp_files, "Chyp"),
    ]
