import pytest

from tests.editor.editor import Editor


@pytest.fixture(scope="session")
def running_editor():
    editor = Editor()
    yield editor
    editor.quit()


@pytest.fixture
def editor(running_editor):
    yield running_editor
    running_editor.close_all()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my thé.ctheory"
