"""The library: each theorem is proved, and is true, in exact arithmetic, in a model of its hypotheses."""

import re

import pytest

import causaldiagrams as cd
from causaldiagrams.base.errors import Place
from causaldiagrams.elaborate.library import FOLDER, library_names
from causaldiagrams.models.axioms import with_values
from causaldiagrams.models.term_values import value_in
from causaldiagrams.syntax.tree import Name
from tests.elaborate.checking import check, verdicts
from tests.elaborate.library_models import MODELS
from tests.support import CASES, ROOT

TEXTS = {name: (FOLDER.parent / f"{name}.ctheory").read_text("utf-8") for name in library_names()}
THEORY = re.compile(r"^(theory (\w+) \{\n.*?)^\}", re.MULTILINE | re.DOTALL)
EVERYTHING = "".join(f'import "{name}"\n' for name in TEXTS)


def theories_of(text):
    return [name for _, name in THEORY.findall(text)]


@pytest.mark.parametrize("name", [name for name in TEXTS if name != "std/notation"])
def test_each_theorem_is_proved_and_true_in_a_model(name):
    theory = cd.loads(THEORY.sub(lambda m: f"{m[1]}model Small {{ {MODELS[m[2]]} }}\n}}", TEXTS[name]))
    report = theory.check()
    assert report.ok and not any(result.warnings for result in report.results), report
    assert sum(result.verdict == "proved" for result in report.results) == TEXTS[name].count("  theorem ") > 0
    for title in theories_of(TEXTS[name]):
        block = theory.scope.theory(Name(title, Place("")))
        model = block.scope.model(Name("Small", Place(""))).get()
        assert with_values(model) >= set(block.generators.values())
        for equation in block.equations:
            lhs, rhs = (value_in(model, side, exact=True) for side in (equation.lhs, equation.rhs))
            assert not lhs.difference(rhs), (title, equation.name)


def test_an_import_brings_no_claim_no_hypothesis_and_no_clash():
    mine = "type X, Y\nstochastic gen p : () -> X\nstochastic gen f, g, pair : X -> Y\nlet graph = f\n"
    claims = "theorem law : graph = f\nrefute r : f = pair\nrefute s : inverse(f, p) = inverse(g, p)"
    for text in (EVERYTHING + mine + EVERYTHING, mine + EVERYTHING):
        assert verdicts(text + claims) == ["proved", "refuted", "refuted"]
    scope = cd.loads(EVERYTHING).scope
    assert not [*scope.axioms, *scope.postulates, *scope.types.meanings, *scope.terms.meanings]


def test_the_library_serves_a_file_of_the_user():
    report = cd.load(CASES / "library.ctheory").check()
    assert report.ok and not any(result.warnings for result in report.results), report


def test_basu_needs_completeness():
    text = (CASES / "library.ctheory").read_text("utf-8").replace("postulate same", "# postulate same")
    (failed,) = [result for result in check(text).results if not result.ok]
    assert failed.name == "apart" and "postulate" in failed.reasons[0].message


def test_the_manual_lists_every_theory_beside_its_file():
    page = (ROOT / "docs" / "library.md").read_text("utf-8")
    for name, text in TEXTS.items():
        (row,) = [line for line in page.splitlines() if line.startswith(f"| [`{name}`]")]
        assert all(f"`{title}`" in row for title in theories_of(text))
    assert f"{sum(text.count('  theorem ') for text in TEXTS.values())} theorems" in page
