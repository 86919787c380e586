"""Queries and marginals on the bnlearn networks, beside pyAgrum. Both use one thread; loading is not timed.

Except on a fresh network, each side first answers a few other questions, and so may keep what depends on the
network alone. No question is asked twice, except by chance.
`python -m benchmarks.jobs.inference` prints the figures for each network.
"""

import gc
import random
import subprocess
import sys
import time
from functools import cache, partial
from statistics import geometric_mean, median
from typing import NamedTuple

import numpy as np

import causaldiagrams as cd
from benchmarks import bnlearn
from benchmarks.job import Job
from causaldiagrams.causal.dag import Dag
from causaldiagrams.formats.exchange import read
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.numeric.weights import Weights

_TOO_LARGE_FOR_PYAGRUM = ("link", "munin1")  # with much evidence, or for all marginals: it can need gigabytes


class Kind(NamedTuple):
    title: str
    count: int  # of questions in one round
    rounds: int
    seen: int = 3  # or, in a small network, half the variables
    intervened: int = 0
    has_target: bool = True
    is_fresh: bool = False  # each round starts from a network that has been asked nothing


_ONE = Kind("one target given three", 25, 4)
_FRESH = Kind("the first twenty, each given three", 20, 5, is_fresh=True)
_DO = Kind("one target given two and a do", 10, 5, seen=2, intervened=1)
_HEAVY = Kind("one target given thirty, or half", 10, 3, seen=30)
_ALL = Kind("all marginals given three", 2, 2, has_target=False)


class Question(NamedTuple):
    target: str | None
    given: dict[str, str]
    do: dict[str, str]


def _draws(model, count, rng, intervened):
    dag, draws, states = model.dag, np.random.default_rng(rng.getrandbits(32)), {}
    for name in dag.order:
        rows = np.zeros(count, int)
        for parent in dag.parents[name]:
            rows = rows * len(model.outcomes[parent]) + states[parent]
        weights = model.weights(dag.mechanism(name)).floats[rows]
        waits = draws.exponential(size=weights.shape)
        states[name] = ((1 if name in intervened else weights) / waits).argmax(axis=1)
    return states


def _questions(model, kind, seed):
    """Random variables, with outcomes drawn from the model so that the evidence is possible."""
    rng, dag = random.Random(f"{model.name} {seed}"), model.dag
    intervened = rng.sample(dag.variables, kind.intervened)
    states = _draws(model, kind.count, rng, intervened)
    others = [name for name in dag.variables if name not in intervened]
    for at in range(kind.count):
        target, *seen = rng.sample(others, 1 + min(kind.seen, max(3, len(others) // 2)))
        given, do = (
            {name: model.outcomes[name][states[name][at]] for name in part} for part in (seen, intervened)
        )
        yield Question(target if kind.has_target else None, given, do)


def _ours(model, question):
    if question.target:
        return lambda: model.query(*question).array
    return lambda: np.concatenate([table.array for table in model.marginals(question.given).values()])


@cache
def _as_pyagrum(model, do):
    """Built from our tables, since pyAgrum reads BIF in single precision and cannot read `child`."""
    import pyagrum

    net, dag = pyagrum.BayesNet(), model.dag
    for name in dag.variables:
        variable = pyagrum.LabelizedVariable(name, name, 0)
        for outcome in model.outcomes[name]:
            variable.addLabel(outcome)
        net.add(variable)
    for name in dag.variables:
        if name in do:
            net.cpt(name).fillWith(1).normalize()
            continue
        for parent in reversed(dag.parents[name]):
            net.addArc(parent, name)
        net.cpt(name).fillWith(model.weights(dag.mechanism(name)).floats.ravel().tolist())
    return net


@cache
def _engine(model, do, name):
    import pyagrum

    engine = getattr(pyagrum, name)(_as_pyagrum(model, do))
    engine.setNumberOfThreads(1)  # with more, as by default, it is about as fast on these
    return engine


def _pyagrum(name, model, question):
    """One engine serves many questions. Making it, and cutting arcs for a `do`, are not timed."""
    engine, evidence = _engine(model, tuple(question.do), name), question.given | question.do

    def one_target():
        engine.setEvidence(evidence)
        engine.eraseAllTargets()
        engine.addTarget(question.target)
        engine.makeInference()
        return engine.posterior(question.target).toarray()

    def all_marginals():
        engine.setEvidence(evidence)
        engine.makeInference()
        return np.concatenate([engine.posterior(variable).toarray() for variable in model.variables])

    return one_target if question.target else all_marginals


def _peers(kind):
    names = ["VariableElimination"] * kind.has_target + ["LazyPropagation"]
    return [partial(_pyagrum, name) for name in names]


def _agree(ours, theirs):
    return all(np.allclose(*pair, rtol=1e-9, atol=1e-12) for pair in zip(ours, theirs, strict=True))


def _warmed(name, kind, sides):
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)  # for numpy, as for pyAgrum
    _engine.cache_clear()  # an engine must not outlive its network
    _as_pyagrum.cache_clear()
    model = cd.Model(read(bnlearn.packed_file(name)))
    count = 0 if kind.is_fresh else min(kind.count, 3)
    for question in _questions(model, kind._replace(count=count, intervened=0), "warm"):
        for side in sides:
            side(model, question)()
    return model


def _round(kind, side, name):
    model = _warmed(name, kind, [side])
    calls = [side(model, question) for question in _questions(model, kind, 0)]
    return lambda: [call() for call in calls]


def _named(kind, name):
    peer = None if name in _TOO_LARGE_FOR_PYAGRUM else partial(_round, kind, _peers(kind)[0])
    title = f"{name}: {kind.title}" + f", {kind.count} times" * (kind.count > 1)
    return Job(title, partial(_round, kind, _ours), name, peer, "pyAgrum", _agree)


def _hidden_chain(length):
    """Its evidence is far past where plain floating point underflows."""
    parents = {f"X{at}": [f"X{at - 1}"] * (at > 0) for at in range(length)}
    dag = Dag("Chain", parents | {f"O{at}": [f"X{at}"] for at in range(length)})
    start, step = Weights.from_digits([".5", ".5"], 1, 2), Weights.from_digits([".9", ".1", ".2", ".8"], 2, 2)
    values = {dag.mechanism(name): step if dag.parents[name] else start for name in dag.variables}
    model = cd.Model(FiniteModel("Chain", dag, dict.fromkeys(dag.variables, ("0", "1")), values))
    return lambda: model.query("X0", given={f"O{at}": at % 2 for at in range(length)}).array


def _table_of_evidence(name, seen, missing):
    """A target, and 10,000 possible rows of other variables, in which this share of the cells is missing."""
    model, rng = _warmed(name, _FRESH, []), random.Random(name)
    target, *names = rng.sample(model.variables, 1 + seen)
    states = _draws(model, 10_000, rng, ())
    rows = [
        {name: model.outcomes[name][states[name][at]] for name in names if rng.random() >= missing}
        for at in range(10_000)
    ]
    return model, target, rows, names


def _each_row(size):
    model, target, rows, names = _table_of_evidence(*size)
    columns = {name: [row.get(name) for row in rows] for name in names}
    return lambda: model.query_each(target, columns)


def _each_row_by_pyagrum(size):
    """Its fastest way: where the same variables are always seen, it keeps its junction tree."""
    model, target, rows, _ = _table_of_evidence(*size)
    is_complete = not size[-1]
    engine = _engine(model, (), "LazyPropagation" if is_complete else "VariableElimination")
    engine.addTarget(target)

    def answer(row):
        (engine.updateEvidence if is_complete else engine.setEvidence)(row)
        engine.makeInference()
        return engine.posterior(target).toarray()

    return lambda: [*map(answer, rows)]


def _rows_job(name, seen, missing):
    title = f"{name}: 10,000 rows of {seen} columns" + f", {missing:.0%} missing" * (missing > 0)
    return Job(title, _each_row, (name, seen, missing), _each_row_by_pyagrum, "pyAgrum", _agree, target=10)


def _clinic(present, unseen):
    """200 diseases, and findings that are each a noisy-OR of 15; and evidence in which 30 are absent."""
    rng, diseases = random.Random(0), [f"D{at}" for at in range(200)]
    causes = {f"F{at}": rng.sample(diseases, 15) for at in range(30 + present + unseen)}
    edges = [f"{disease} -> {finding}" for finding in causes for disease in causes[finding]]
    lines = [f"[{disease}] = flip({rng.randint(1, 50)}/1000)" for disease in diseases]
    for finding, parents in causes.items():
        noisy = " or ".join(f"({disease} and flip({rng.randint(10, 90)}/100))" for disease in parents)
        lines.append(f"[{finding} | {', '.join(parents)}] = flip(0.01) or {noisy}")
    model = cd.loads("\n".join(["dag G {", *diseases, *edges, "}", "model M of G {", *lines, "}"])).model("M")
    return model, {f"F{at}": at >= 30 for at in range(30 + present)}


def _diagnosis(present):
    model, evidence = _clinic(present, 0)
    return lambda: model.query("D0", evidence).array


def _with_unseen_findings(method):
    model, evidence = _clinic(20, 10)
    return partial(getattr(model, method), evidence)


def _command(options, name):
    arguments = ["eval", str(bnlearn.packed_file(name)), "P(BP | do(HR = HIGH), CVP = LOW)", *options]
    command = [sys.executable, "-c", "from causaldiagrams.cli.main import main; main()", *arguments]
    return lambda: subprocess.run(command, check=True, capture_output=True).returncode


JOBS = [
    *(_named(_ONE._replace(count=50), name) for name in ("alarm", "andes", "munin")),
    *(_named(_ALL._replace(count=1), name) for name in ("andes", "munin", *_TOO_LARGE_FOR_PYAGRUM)),
    *(_rows_job(*size) for size in [("alarm", 10, 0), ("alarm", 10, 0.2), ("hepar2", 30, 0.2)]),
    *(
        Job(f"noisy-OR diagnosis: 30 findings absent, {count} present", _diagnosis, count)
        for count in (12, 20)
    ),
    Job("the same with 10 findings unseen: all marginals", _with_unseen_findings, "marginals"),
    Job("the same with 10 findings unseen: most probable outcome", _with_unseen_findings, "most_probable"),
    Job("a hidden chain of 2,000 observations", _hidden_chain, 2_000, larger=20_000),
    Job(
        "alarm: eval --exact, as a process",
        partial(_command, ["--exact"]),
        "alarm",
        partial(_command, []),
        "in floating point",
        target=0.25,
    ),
]


def _times(name, kind):
    """The time of each question, for us and then for each peer. None if any answers differ."""
    sides = [_ours, *_peers(kind)]
    model, times = _warmed(name, kind, sides), [[] for _ in sides]
    for seed in range(kind.rounds):
        model = _warmed(name, kind, sides) if kind.is_fresh and seed else model
        questions, answers = list(_questions(model, kind, seed)), [[] for _ in sides]
        for side, taken, given in zip(sides, times, answers, strict=True):
            for call in [side(model, question) for question in questions]:
                start = time.perf_counter()
                given.append(call())
                taken.append(time.perf_counter() - start)
        if not all(_agree(answers[0], theirs) for theirs in answers[1:]):
            return None
    return times


def _row(kind, report):
    """Each network counts by its median question, beside that of pyAgrum's faster engine."""
    medians, slowest = {}, []
    for name in bnlearn.NAMES:
        if kind in (_FRESH, _ONE, _DO) or name not in _TOO_LARGE_FOR_PYAGRUM:
            if not (times := _times(name, kind)):
                return [kind.title, "WRONG ANSWER", name, "", ""]
            ours, *peers = times
            medians[name] = min(map(median, peers)) / median(ours)
            slowest.append(min(map(max, peers)) / max(ours))
            report(f"{name:12}{1000 * median(ours):9.3f} ms{medians[name]:7.2f}×, slowest{slowest[-1]:7.2f}×")
    worst, reached = min(medians, key=medians.get), sum(ratio >= 2 for ratio in medians.values())
    return [
        kind.title,
        f"{geometric_mean(medians.values()):.1f}×",
        f"{worst} {medians[worst]:.1f}×",
        f"{reached} of {len(medians)}",
        f"{geometric_mean(slowest):.1f}×",
    ]


def summary(report=lambda line: None):
    gc.freeze()  # the peers' modules
    header = ["Beside pyAgrum", "Geometric mean", "Worst network", "At 2× or more", "Slowest queries, mean"]
    return [header, *(_row(kind, report) for kind in (_FRESH, _ONE, _DO, _HEAVY, _ALL))]


if __name__ == "__main__":
    for row in summary(print):
        print(*row, sep=" | ")
