import re
import shutil

import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.cli.main import ctheory
from causaldiagrams.syntax.keywords import CALLED_WORDS, STATEMENT_WORDS
from docs.gallery import figures
from tests.snippets import mismatches
from tests.support import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def read(name):
    return (DOCS / name).read_text(encoding="utf-8")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_snippet_gives_the_output_shown(page, folder):
    assert not (found := mismatches(page)), "\n".join(found)


def test_a_wrong_snippet_is_noticed(folder):
    page = folder / "page.md"
    page.write_text(
        "```console\n$ ctheory --version\n0\n```\n```pycon\n>>> 1\n2\n```\n```ctheory\nassert 1 = 2\n```"
    )
    assert len(mismatches(page)) == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_name_a_heading_that_exists(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / file if file else page).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], file


def test_the_references_leave_nothing_out():
    options = {option for command in ctheory.commands.values() for p in command.params for option in p.opts}
    wanted = {
        "command.md": [
            *ctheory.commands,
            *(option for option in options if option[:2] == "--" != option[2:]),
        ],
        "language.md": [*STATEMENT_WORDS, *CALLED_WORDS],
        "python.md": [*cd.__all__, *(name for name in vars(cd.Theory) if name[0] != "_")],
    }
    missing = [(page, word) for page, words in wanted.items() for word in words if word not in read(page)]
    assert missing == []


def test_the_limits_are_those_of_the_code():
    stated = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) \|", read("limits.md"), re.MULTILINE)
    actual = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert {name: int(value.replace(",", "")) for name, value in stated} == actual


def test_the_gallery_shows_each_of_its_figures():
    drawn = dict(figures())
    assert set(re.findall(r"\(figures/(.*?)\)", read("gallery.md"))) == drawn.keys()
    assert {path.name for path in (DOCS / "figures").iterdir()} == drawn.keys()
