"""The analysis runs where there is no protocol library, thread or signal, as in a browser."""

import json
import subprocess
import sys

SCRIPT = """
import _thread, json, pkgutil, signal, sys, threading

def refuse(*_):
    raise SystemExit("a thread or a signal was needed")

threading.Thread.start = _thread.start_new_thread = signal.signal = refuse
sys.modules.update(pygls=None, lsprotocol=None)

from causaldiagrams import editor
for module in pkgutil.iter_modules(editor.__path__):
    if module.name != "lsp":
        __import__(f"causaldiagrams.editor.{module.name}")

from causaldiagrams.base.errors import Place

path = sys.argv[1]
analysis = editor.analysis.Analysis(path, {path: sys.argv[2]})
for check in analysis.checks:
    analysis.settle(check)

def at(line, column):
    return editor.cursor.Cursor(analysis, Place(path, line, column))

hole = analysis.verdict(analysis.checks[-1]).result
print(json.dumps({
    "keywords": [h.place[1:3] for h in editor.highlighting.highlights(analysis) if h.sort == "keyword"],
    "first": next(editor.highlighting.highlights(analysis)).sort,
    "problems": [(p.first.line, p.severity) for p in editor.diagnostics.problems(analysis)],
    "completions": [c[:3] for c in editor.completion.completions(at(6, 13))][:1],
    "hover": [note.text for note in editor.hover.notes(at(4, 11))],
    "definition": editor.navigation.definition(at(4, 11))[1:3],
    "outline": [(symbol.keyword, symbol.name.text) for symbol in editor.outline.outline(analysis)],
    "actions": [action.edits[0].text for action in editor.actions.actions(check, hole, range(5, 6))],
}))
"""
TEXT = """# The second `type` is a name.
type type
free gen f : type -> type
axiom a : f ; f = id(type)
theorem t : f ; f ; f = ? by simp(a)
let g = f ; """


def test_every_feature_gives_plain_data(tmp_path):
    command = [sys.executable, "-c", SCRIPT, str(tmp_path.resolve() / "a.ctheory"), TEXT]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.stderr == ""
    found = json.loads(run.stdout)
    assert found["first"] == "comment"
    assert found["keywords"] == [[2, 1], [3, 1], [3, 6], [4, 1], [4, 19], [5, 1], [5, 27], [5, 30], [6, 1]]
    assert {tuple(problem) for problem in found["problems"]} == {(5, "error"), (6, "error")}
    assert found["completions"] == [["f", "generator", "type -> type"]]
    assert "f : " in found["hover"][0]
    assert found["definition"] == [3, 10]
    assert found["outline"] == [["type", "type"], ["gen", "f"], ["axiom", "a"], ["theorem", "t"]]
    assert set(found["actions"]) == {"f"}
