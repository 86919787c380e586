"""Every example holds, can be drawn, and is listed."""

import re
from xml.etree import ElementTree

import pytest

import causaldiagrams
from causaldiagrams.views.pictures import Illustrator
from tests.support import ROOT

EXAMPLES = ROOT / "examples"
FILES = sorted(path.name for path in EXAMPLES.iterdir() if path.is_file() and path.name != "README.md")
THEORIES = [name for name in FILES if name.endswith(".ctheory")]


@pytest.fixture(scope="module", params=THEORIES)
def theory(request):
    return causaldiagrams.load(EXAMPLES / request.param)


def test_every_claim_holds_with_no_warning(theory):
    report = theory.check()
    assert report.ok and report.results, report
    assert not [warning for result in report.results for warning in result.warnings]


def test_every_figure_is_an_svg(theory):
    illustrator = Illustrator(theory.scope)
    figures = [illustrator.entry(entry) for entry in illustrator.drawable()]
    assert figures
    for figure in figures:
        assert ElementTree.fromstring(figure.svg()).tag == "{http://www.w3.org/2000/svg}svg"


def test_simpson_prints_both_answers():
    outputs = causaldiagrams.load(EXAMPLES / "simpson.ctheory").check().outputs
    printed = [str(output.value) for output in outputs if output.statement.startswith("eval")]
    assert printed == ["39/100", "51/100"]


def test_the_table_lists_every_file():
    links = re.findall(r"^\| \[.*?\]\((.*?)\)", (EXAMPLES / "README.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(links) == FILES
