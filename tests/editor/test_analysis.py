"""However a text was arrived at, its diagnostics are those of a fresh check."""

import os
import random
import re
import sys
import time
from functools import partial
from itertools import count

import pytest

import causaldiagrams as cd
from causaldiagrams.editor.analysis import Analysis
from causaldiagrams.editor.diagnostics import PENDING, problems
from causaldiagrams.editor.lsp.interruption import Interrupter
from tests.support import seeds

# Each line of each file is one of its alternatives, or missing.
FILES = {
    "main.ctheory": [
        ["type V", "type Z"],
        ["theorem only : id * id = swap", "  theorem only : id * id = swap"],
        ["type X, A, B", "type X"],
        ["# Nothing.", "\n", "axio b : f = f"],
        ["theory Void { type O  gen u, v : X -> X  axiom o : discard(O) * u = discard(O) * v"],
        ["  gen p : () -> O", "  stochastic gen p : () -> O"],
        ["  refute empty : u = v }"],
        ['import "library.ctheory"', 'import "missing.ctheory"'],
        ["gen f : X -> X", "stochastic gen f : X -> X", "deterministic gen f : X -> X"],
        ["gen g : X -> X", "let g = f ; f", "let g = id(X)", "gen g : X ->"],
        [
            f"model K {{ X, W : 2  h = {{ _ -> 0 }}  f = {f} }}"
            for f in ("[[0, 1], [1, 0]]", "[[1, 0], [1, 0]]")
        ],
        ["eval f"],
        ["theorem early : f = id"],
        ["theorem detour : f = id = f"],
        ["axiom a : f ; f = f", "axiom a : f ; f = g", "axiom a : f ; f = id"],
        ["model L { X : 2  f = [[1, 0], [1, 0]] }"],
        ["theorem kind : f ; discard = discard", "theorem kind : f ; copy = copy ; f * f"],
        ["theorem l : f ; f ; f = f ; f by a", "theorem l : f ; f ; f = f by a, a", "theorem l : f = ? by a"],
        ["theorem cites : f ; f ; f ; g = f ; f ; g by l"],
        ["theorem searched : f ; f ; f ; f = f ; f by auto"],
        ["theorem far : h ; h = h by lemma", "theorem far : h = h by lemma"],
        ["refute r : f = g", "refute r : f ; f = f"],
        ["theory T { gen k : X -> X  axiom i : k ; k = k", "theory T { gen k : X -> X  axiom i : k = k"],
        ["  theorem j : k ; k ; k = k by simp(i) }"],
        ["let k = f", "let k = g"],
        ["use T { axiom i by a }", "use T { let k = id(X) }"],
        ["theorem used : f ; f ; f = f by T.j"],
        ["dag G { A -> B }", "dag G { B -> A }", "free dag G { A -> B }", "dag G { A -> B;  A <-> B }"],
        ["theorem marginal : [A, B] ; id * discard = [A]"],
        ["assert identifiable(P(B | do(A)))", "identify P(B | do(A))"],
        ['model D of G from "data.csv"', 'model D of G from "data.csv" smoothing 1', 'import "n.bif" as D'],
        ["model N = D with { [B] = [1, 0] }", "model N = D with { [A] = [1/2, 1/3] }"],
        ["let q = P(B = x)", "let q = P(A = x)"],
        ["assert q = 1/2 in D", "assert q = 1/2", "assert markov(N) in N"],
        ["eval P(B | do(A)) in N", "eval q"],
        ["model Counter { X : 1 }", "model Other { X : 1 }"],
    ],
    "library.ctheory": [
        ["type W"],
        ["gen h : W -> W", "gen h, f : W -> W"],
        ["axiom idem : h ; h = h", "axiom idem : h ; h = id", "axiom idem : h ; h = "],
        ["theorem lemma : h ; h = h by idem"],
    ],
    "data.csv": [["A,B"], ["x,x"], ["y,y"], ["x,y", "y,x", "x,"], ["y,x", "y,y"]],
    "n.bif": [
        ["network n {}"],
        ["variable A { type discrete [2] { x, y }; } variable B { type discrete [2] { x, y }; }"],
        ["probability (A) { table 0.5, 0.5; }", "probability (A) { table 0.25, 0.75; }"],
        ["probability (B | A) { (x) 1, 0; (y) 0, 1; }"],
    ],
}
_clock = count(1)


class Project:
    def __init__(self, folder):
        self.folder = folder.resolve()
        self.lines = {name: [choices[0] for choices in lines] for name, lines in FILES.items()}
        self.path = str(self.folder / "main.ctheory")
        for name in FILES:
            self.save(name)

    def text(self, name="main.ctheory"):
        return "\n".join(self.lines[name]) + "\n"

    def save(self, name):
        (self.folder / name).write_text(self.text(name))
        os.utime(self.folder / name, (next(_clock),) * 2)  # these edits outpace the file system's clock

    def edit(self, rng):
        name = rng.choices(list(FILES), [12, 2, 1, 1])[0]
        index = rng.randrange(len(FILES[name]))
        line = rng.choice(FILES[name][index])
        changes = [line, "", "\n" + line, "  " + line + " # note", line[: rng.randrange(len(line))]]
        self.lines[name][index] = rng.choices(changes, [12, 1, 2, 1, 1])[0]
        self.save(name)

    def mend(self, rng):
        """Errors hide most claims, so keep drifting back to a file that has none."""
        for name, lines in FILES.items():
            before = self.text(name)
            self.lines[name] = [
                first if rng.random() < 0.15 else line
                for line, (first, *_) in zip(self.lines[name], lines, strict=True)
            ]
            if self.text(name) != before:
                self.save(name)

    def read(self, earlier=None):
        return Analysis(self.path, {self.path: self.text()}, earlier)


def pending(analysis):
    return [check for check in analysis.checks if not analysis.verdict(check)]


def settled(analysis):
    for check in pending(analysis):
        analysis.settle(check)
    return analysis


def shown(analysis):
    return problems(analysis), [analysis.verdict(check).printed for check in analysis.checks]


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr("causaldiagrams.base.limits.SEARCH_WORK", 5_000)
    monkeypatch.setattr("causaldiagrams.base.limits.COUNTERMODEL_WORK", 1_000)


@pytest.mark.parametrize("seed", seeds(2))
def test_random_edits_agree_with_a_fresh_check(tmp_path, seed):
    rng, project, analysis = random.Random(seed), Project(tmp_path), None
    for _ in range(15):
        project.mend(rng)
        project.edit(rng)
        analysis = project.read(analysis)
        if rng.random() < 0.8:  # or else the next edit comes first
            assert shown(settled(analysis)) == shown(settled(project.read()))
            report = cd.load(project.path, strict=False).check()
            verdicts = [analysis.verdict(check).result for check in analysis.checks]
            assert [v.verdict for v in verdicts if v is not None] == [r.verdict for r in report.results]
            messages = "\n".join(problem.message for problem in problems(analysis))
            assert all(error.message in messages for error in report.errors)


@pytest.mark.parametrize("name", ["main.ctheory", "library.ctheory", "data.csv"])
def test_each_single_edit_agrees_with_a_fresh_check(tmp_path, name):
    project = Project(tmp_path)
    analysis = settled(project.read())
    for index, (first, *others) in enumerate(FILES[name]):
        for line in others:
            project.lines[name][index] = line
            project.save(name)
            analysis = settled(project.read(analysis))
            assert shown(analysis) == shown(settled(project.read()))
        project.lines[name][index] = first


def test_an_interrupted_check_can_be_taken_up_again(tmp_path, monkeypatch, request):
    monkeypatch.setattr("causaldiagrams.editor.lsp.interruption._TICK", 0)
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-4)
    project, interrupter, interruptions = Project(tmp_path), Interrupter(), 0
    expected = shown(settled(project.read()))
    for attempt in count():
        analysis = project.read()
        for check in analysis.checks * 2:
            interruptions += not interrupter.completes(partial(analysis.settle, check), lambda: True)
        assert shown(settled(analysis)) == expected
        if interruptions >= len(seeds(10)):
            break
        assert attempt < len(seeds(1_000))


@pytest.mark.parametrize(
    ("old", "new", "affected"),
    [
        ("type V\n", "\n# A comment.\ntype V # another\n", "theorem detour"),  # which names a line
        ("let q = P(B = x)", "let q = P(A = x)", "assert q"),
        ("[B] = [1, 0]", "[B] = [0, 1]", "model N|eval P"),
        ("f ; f by a\n", "f by a, a\n", "theorem l|theorem cites|theorem searched"),
        ("let k = f", "let k = f ; id", "use T|theorem used"),
    ],
)
def test_only_what_an_edit_affects_is_run_again(tmp_path, old, new, affected):
    project = Project(tmp_path)
    analysis = Analysis(
        project.path, {project.path: project.text().replace(old, new)}, settled(project.read())
    )
    assert "|".join(re.match(r"\w+ \w+", check.located.text)[0] for check in pending(analysis)) == affected
    assert [problem.message for problem in problems(analysis)].count(PENDING) == len(pending(analysis))


def test_an_instance_follows_its_own_theory_and_no_other(tmp_path):
    text = """type X  gen h : X -> X  axiom twice : h ; h = h
    theory Other { gen b : X -> X }
    theory Idem { gen a : X -> X  axiom i : a ; a = a  theorem t : a ; a ; a = a by i, i }
    theorem thrice : h ; h ; h = h by Idem.t(a = h)"""
    path = os.path.realpath(tmp_path / "main.ctheory")
    first = Analysis(path, {path: text})
    for check in first.checks:
        first.settle(check)
    for old, new, is_kept in (
        ("gen b", "gen c", True),
        ("by i, i", "by i", False),
        ("h ; h = h", "h = h", False),
    ):
        edited = Analysis(path, {path: text.replace(old, new, 1)}, first)
        assert bool(edited.verdict(edited.checks[-1])) == is_kept


def test_lemmas_and_models_are_not_made_again(tmp_path):
    project = Project(tmp_path)
    first = settled(project.read())
    scopes = [analysis.scope_before(len(first.own_statements)) for analysis in (first, project.read(first))]
    assert scopes[0].equations.meanings["l"].theorem.get() is scopes[1].equations.meanings["l"].theorem.get()
    assert scopes[0].objects.meanings["D"].get() is scopes[1].objects.meanings["D"].get()


def test_an_interruption_that_lands_in_a_finaliser_is_not_reported(monkeypatch):
    class Slow:
        def __del__(self):
            time.sleep(0.05)

    def work():
        Slow()
        for _ in range(1000):
            time.sleep(0.005)

    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    assert not Interrupter().completes(work, lambda: True)
    assert reported == []


IDLE = """type E, X
%s
gen u, v : X -> X
axiom a : discard(E) * u = discard(E) * v
theorem t : u = v by a
theorem cites : u ; u = v ; u by t
"""
QUERIES = "type A, B\nlet q = P(B | do(A))\nlet r = discard(A) ; P(B)\ndag G { %s }\n"


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        (IDLE, ["stochastic gen e : () -> E", "gen e : () -> E", "stochastic gen other : () -> E"]),
        (IDLE, ["free dag G { E }", "dag G { E }", ""]),
        (QUERIES + "theorem t : q = r", ["A; B", "A -> B"]),
        (QUERIES + "axiom a : q = r\ntheorem t : r = q by a", ["A -> B", "A -> B;  C -> B"]),
    ],
)
def test_a_verdict_follows_what_its_statement_does_not_name(tmp_path, text, versions):
    path, analysis = str(tmp_path.resolve() / "main.ctheory"), None
    for version in versions:
        analysis = settled(Analysis(path, {path: text % version}, analysis))
        assert shown(analysis) == shown(settled(Analysis(path, {path: text % version})))
