import unicodedata

import pytest
from lsprotocol import types as lsp

from causaldiagrams.editor.diagnostics import PENDING
from tests.editor.editor import Editor, covered, marked
from tests.support import CASES

MAGMA = "type X\ngen m : X * X -> X\ngen f, g : X -> X\n"
# True in every finite model, and not provable: the search runs to its limit.
HOPELESS = """type X
deterministic gen f, g, h : X -> X
axiom retract : f ; g = id
axiom braid : f ; h ; f = h ; f ; h
theorem slow : g ; f = id by auto
"""


def shown(editor, path, text):
    editor.write(path, text)
    return [(covered(text, found.range), found.message) for found in editor.diagnostics(path)]


def test_an_error_has_its_place_and_hint_and_goes_when_it_is_mended(editor, path):
    text = "type X\ngen step : X -> X\nlet a = step ; stpe\nlet b = step ; ; step\n"
    [unknown, syntax] = shown(editor, path, text)
    assert unknown == ("stpe", "unknown generator or `let` `stpe`\nhint: did you mean `step`?")
    assert syntax[0] == ";"
    assert "expected a term" in syntax[1]
    assert shown(editor, path, text.replace("stpe", "step").replace("; ;", ";")) == []


def test_a_false_theorem_shows_its_countermodel_and_its_step(editor, path):
    [heading, step] = shown(editor, path, MAGMA + "axiom a : f ; f = f\ntheorem t : f ; g\n  = g ; f by a\n")
    assert heading[0] == "theorem t"
    assert heading[1].startswith("refuted")
    assert "model Counter" in heading[1]
    assert step[0] == "= g ; f by a"


def test_a_needless_citation_is_a_warning(editor, path):
    text = MAGMA + "axiom a : f = g\ntheorem t : m = m by a\n"
    editor.write(path, text)
    [warning] = editor.diagnostics(path)
    assert (warning.severity, covered(text, warning.range)) == (lsp.DiagnosticSeverity.Warning, "a")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_positions_count_utf16_units_of_the_text_as_typed(editor, path, form, newline):
    lines = ["# \f \u2028", "type Été, 𝒳", "gen é, 한 : Été -> 𝒳", "let a = é ⊗ 한 ⊗ id(𝒳) ⊗ où𝒴é ⊗ é"]
    text = unicodedata.normalize(form, newline.join(lines))
    assert [piece for piece, _ in shown(editor, path, text)] == [unicodedata.normalize(form, "où𝒴é")]


def test_a_client_may_count_in_utf8_and_take_plain_text(path):
    editor = Editor({"general": {"positionEncodings": ["utf-8"]}})
    editor.write(path, "type 𝒳 gen é : 𝒳 -> Y")
    assert editor.diagnostics(path)[0].range.start.character == len("type 𝒳 gen é : 𝒳 -> ".encode())
    editor.write(path, "type 𝒳 gen é : 𝒳 -> 𝒳")
    assert editor.hover(path, lsp.Position(0, len("type 𝒳 gen ".encode()))) == "gen é : 𝒳 -> 𝒳"
    assert editor.quit() == 0


def test_what_is_wrong_in_an_imported_file_shows_at_the_import(editor, path):
    (path.parent / "inner.ctheory").write_text(MAGMA + "let bad = f ; nothing\n")
    (path.parent / "outer.ctheory").write_text('import "inner.ctheory"\nrefute r : f = f\n')
    text = '\nimport "outer.ctheory"\n'
    editor.write(path, text)
    found = editor.diagnostics(path)
    assert {covered(text, each.range) for each in found} == {'"outer.ctheory"'}
    assert [each.message.split(":")[0] for each in found] == [
        "inner.ctheory, line 4",
        "outer.ctheory, line 2",
    ]
    source = found[0].related_information[0].location
    assert (source.uri, source.range.start) == ((path.parent / "inner.ctheory").as_uri(), lsp.Position(3, 14))


def test_an_import_is_read_from_its_buffer_until_that_is_closed(editor, path):
    library = path.parent / "library.ctheory"
    library.write_text(MAGMA + "axiom a : f = g\n")
    assert shown(editor, path, 'import "library.ctheory"\ntheorem t : f = g by a\n') == []
    editor.write(library, MAGMA + "axiom a : f ; f = g\n")
    assert editor.diagnostics(path, until=lambda found: any("refuted" in each.message for each in found))
    editor.close(library)
    assert editor.diagnostics(path, until=lambda found: not found) == []


def test_a_change_on_disk_is_noticed(editor, path):
    data = path.parent / "data.csv"
    [(piece, message)] = shown(editor, path, 'model M from "data.csv"\nassert P(A = x) = 1/2\n')
    assert piece == '"data.csv"'
    assert "there is no file" in message
    data.write_text("A\nx\ny\n")
    assert editor.diagnostics(path, until=lambda found: not found) == []
    data.write_text("A\nx\ny\ny\n")
    assert editor.diagnostics(path, until=lambda found: any("1/3" in each.message for each in found))


def test_closing_a_file_clears_its_diagnostics(editor, path):
    assert shown(editor, path, "let a = b")
    editor.close(path)
    assert editor.diagnostics(path) == []


def test_a_slow_search_holds_up_nothing(path):
    def summary(found):
        return [(each.range.start.line, each.message.split(":")[0]) for each in found]

    editor = Editor(options={"pictures": False})
    text, position = marked(HOPELESS + "let a = $f ; nothing\nrefute r : f ; g = id\n")
    editor.write(path, text)
    wanted = [(4, PENDING), (5, "unknown generator or `let` `nothing`")]
    assert editor.diagnostics(path, until=lambda found: summary(found)[:2] == wanted)
    assert editor.hover(path, position) == "```ctheory\ndeterministic gen f : X -> X\n```"
    editor.write(path, HOPELESS + "theorem quick : f = h\n")
    assert editor.diagnostics(path, until=lambda found: summary(found)[:2] == [(4, PENDING), (5, "refuted")])
    assert editor.quit() == 0


@pytest.mark.parametrize("case", ["simpson", "hypotheses", "instruments"])
def test_a_true_file_has_no_diagnostics(editor, case):
    path = CASES / f"{case}.ctheory"
    assert shown(editor, path, path.read_text()) == []
