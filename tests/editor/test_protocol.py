"""What the protocol asks of any server: its life cycle, the client's capabilities, and schemes."""

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.editor.editor import MODERN, Editor, applied, marked

HOLE, AT_HOLE = marked("type X  gen f, g : X -> X\naxiom a : f = g\ntheorem t : f = $? by a\n")
FILLED = HOLE.replace("?", "g")


@pytest.fixture(scope="module")
def plain_editor():
    editor = Editor({})
    yield editor
    editor.quit()


def code_of(request, *arguments):
    with pytest.raises(JsonRpcException) as refusal:
        request(*arguments)
    return refusal.value.code


def test_requests_are_served_only_between_initialize_and_shutdown(path):
    editor = Editor(None)
    assert code_of(editor.outline, path) == -32002
    editor.initialize({})
    assert code_of(editor.initialize, {}) == -32600
    assert not editor.outline(path)
    editor.shut_down()
    assert code_of(editor.outline, path) == code_of(editor.shut_down) == -32600
    assert editor.exit() == 0


def test_a_plain_client_gets_a_flat_outline_of_the_first_kinds(plain_editor, path):
    plain_editor.write(path, "theory T { type X }\ndag G { A -> B }\nmodel M of G {}")
    symbols = plain_editor.outline(path)
    names = [(symbol.container_name, symbol.name) for symbol in symbols]
    assert names == [(None, "T"), ("T", "X"), (None, "G"), ("G", "A"), ("G", "B"), (None, "M")]
    assert all(symbol.kind <= 18 and symbol.location.uri == path.as_uri() for symbol in symbols)


def test_a_plain_client_gets_nothing_that_it_did_not_ask_for(plain_editor, path):
    (path.parent / "inner.ctheory").write_text("let bad = nothing")
    text, position = marked('import "inner.ctheory"\ndag G { A -> B }\neval P(B | A = $)')
    plain_editor.write(path, text)
    assert [found.related_information for found in plain_editor.diagnostics(path)] == [None, None]
    kinds = {item.label: item.kind for item in plain_editor.completions(path, position)}
    assert kinds["true"] == lsp.CompletionItemKind.Value
    plain_editor.write(path, HOLE)
    assert plain_editor.hover(path, lsp.Position(0, 12)) == "gen f : X -> X"
    assert not plain_editor.actions(path, AT_HOLE)


def test_a_client_without_action_literals_gets_a_command_for_the_text_as_it_was(path):
    editor = Editor({"workspace": {"applyEdit": True}})
    editor.write(path, HOLE)
    (command,) = editor.actions(path, AT_HOLE)
    editor.execute(command)
    assert applied(HOLE, editor.edits[0].changes[path.as_uri()]) == FILLED
    editor.write(path, "\n" + HOLE)
    assert code_of(editor.execute, command) == lsp.LSPErrorCodes.ContentModified
    assert len(editor.edits) == 1
    editor.quit()


def test_an_edit_names_its_version_where_the_client_takes_that(path):
    editor = Editor({**MODERN, "workspace": {"workspaceEdit": {"documentChanges": True}}})
    editor.write(path, HOLE)
    (change,) = editor.actions(path, AT_HOLE)[0].edit.document_changes
    assert (change.text_document.version, applied(HOLE, change.edits)) == (1, FILLED)
    editor.quit()


@pytest.mark.parametrize(
    ("only", "count"),
    [(["quickfix"], 1), (["refactor", "quickfix"], 1), (["source.fixAll"], 0), (["quickfix.other"], 0)],
)
def test_only_the_kinds_of_action_asked_for_are_offered(editor, path, only, count):
    editor.write(path, HOLE)
    assert len(editor.actions(path, AT_HOLE, only)) == count


@pytest.mark.parametrize("order", [1, -1])
def test_an_older_version_from_git_is_kept_apart_from_the_file(editor, path, order):
    old, user = path.as_uri().replace("file://", "git:") + "?HEAD", path.with_name("user.ctheory")
    texts = {path: "type X\nlet a = id(X)", old: "\n\ntype Y\nlet a = id(Y) ; gone"}
    for document in list(texts)[::order]:
        editor.write(document, texts[document])
    editor.write(user, f'import "{path.name}"\nlet b = id(X)')
    assert editor.diagnostics(path) == editor.diagnostics(user) == []
    assert "`gone`" in editor.diagnostics(old)[0].message
    for document, line, uri, declared in (old, 3, old, 2), (user, 1, path.as_uri(), 0):
        found = editor.definition(document, lsp.Position(line, 11))
        assert (found.uri, found.range.start.line) == (uri, declared)
