"""Networks of the UAI competitions, beside the model counter Ganak and the optimiser toulbar2.

Our side has a freshly loaded network; a peer's encoding is not timed. Jobs are left out where the networks or
the peer are absent.
"""

import json
import re
import shutil
import subprocess
from functools import cache, partial
from importlib.util import find_spec
from itertools import product
from math import isclose, log, log10
from pathlib import Path
from tempfile import TemporaryDirectory

import causaldiagrams as cd
from benchmarks.job import Job
from causaldiagrams.formats.exchange import read

NETWORKS = Path(__file__).resolve().parents[3] / "shared" / "outside" / "uai"


@cache
def _answers():
    file = NETWORKS / "answers.json"
    return {entry["name"]: entry for entry in json.loads(file.read_text())} if file.exists() else {}


def _load(name):
    return read(NETWORKS / f"{name}.bif.gz"), _answers()[name]["evidence"]


def _evidence(name):
    """The decimal logarithm of its probability, or False if that is not the known one."""
    network, evidence = _load(name)

    def work():
        found = log10(cd.Model(network).query(evidence).scalar)
        return abs(found - _answers()[name]["log10_evidence"]) < 1e-4 and found

    return work


def _ganak(name):
    """A binary network's ancestors of the evidence: a clause for a certain row, and a coin for any other."""
    from pyganak import WeightedCounter

    (network, evidence), counter = _load(name), WeightedCounter()
    dag = network.dag
    number = {variable: at for at, variable in enumerate(dag.in_order(dag.ancestors(evidence)), 1)}
    clauses = [[number[each] * (2 * network.outcome(each, seen) - 1)] for each, seen in evidence.items()]
    coins = {}
    for variable, own in number.items():
        settings = product(*[(number[parent], -number[parent]) for parent in dag.parents[variable]])
        for unless, row in zip(
            settings, network.weights(dag.mechanism(variable)).floats.tolist(), strict=True
        ):
            if 0 in row:
                clauses.append([*unless, own if row[1] else -own])
            else:
                coins[coin := len(number) + len(coins) + 1] = row
                clauses += [[*unless, coin, -own], [*unless, -coin, own]]
    counter.new_vars(len(number) + len(coins))
    counter.add_clauses(clauses)
    for coin, (tails, heads) in coins.items():
        counter.set_lit_weight(coin, heads)
        counter.set_lit_weight(-coin, tails)
    return lambda: log10(counter.count())


def _best(name):
    network, evidence = _load(name)
    return lambda: log(cd.Model(network).most_probable(evidence)[1])


def _toulbar2(name):
    """It is run as a process, on the network and the evidence in the UAI format."""
    (network, evidence), folder = _load(name), TemporaryDirectory()
    dag = network.dag
    number = {variable: at for at, variable in enumerate(dag.variables)}
    words = ["BAYES", len(number), *(len(network.outcomes[each]) for each in number), len(number)]
    for variable in number:
        words += [len(dag.parents[variable]) + 1, *map(number.get, dag.parents[variable]), number[variable]]
    for variable in number:
        cells = network.weights(dag.mechanism(variable)).floats.ravel().tolist()
        words += [len(cells), *cells]
    seen = [f"{number[each]} {network.outcome(each, outcome)}" for each, outcome in evidence.items()]
    Path(folder.name, "network.uai").write_text("\n".join(map(str, words)))
    Path(folder.name, "network.uai.evid").write_text(" ".join([str(len(seen)), *seen]))

    def work():
        run = subprocess.run(["toulbar2", "network.uai"], cwd=folder.name, capture_output=True, text=True)
        return -float(re.search(r"Optimum: \d+ energy: (\S+)", run.stdout)[1])

    return work


def _evidence_job(name):
    peer = _ganak if name.startswith("90-") and find_spec("pyganak") else None
    return Job(f"{name}: probability of the evidence", _evidence, name, peer, "Ganak", isclose)


def _best_job(name):
    """toulbar2 can take minutes on a pedigree."""
    peer = _toulbar2 if shutil.which("toulbar2") and not name.startswith("pedigree") else None
    return Job(
        f"{name}: most probable outcome", _best, name, peer, "toulbar2", partial(isclose, abs_tol=2e-3)
    )


_TIMED = [name for name in ("90-24-1e20", "90-38-1e120", "BN_47", "Promedus_17", "pedigree13") if _answers()]
JOBS = [*map(_evidence_job, _TIMED), *map(_best_job, _TIMED)]
