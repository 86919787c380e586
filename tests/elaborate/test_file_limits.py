"""The limits on a whole file, which no one statement passes."""

import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from tests.elaborate.checking import check

BASE = "type X  gen f, g : X -> X\n"


@pytest.mark.parametrize("bad", ["let = f", "let a = nothing", "dag G { A B }", "let a = f ;"])
def test_reading_stops_after_too_many_errors(bad):
    report = check(BASE + "theorem first : f = f\n" + f"{bad}\n" * 500 + "theorem last : f = f")
    assert len(report.errors) == limits.ERRORS + 2
    assert "more than 100 errors, so the rest is not read" in repr(report)
    assert [result.name for result in report.results] == ["first"]


def test_what_only_depends_on_an_error_is_not_counted():
    report = check(BASE + "let a = nothing\n" + "let b = a\n" * 500 + "theorem last : f = f")
    assert len(report.errors) == 1
    assert report["last"].ok


def test_nothing_is_refuted_by_the_importer_of_a_file_that_is_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_WIRES", 20)
    (tmp_path / "long.ctheory").write_text(BASE + f"let a = {'f ; ' * 30} f\naxiom same : f = g")
    report = check('import "long.ctheory"\ntheorem t : f = g', tmp_path / "main.ctheory")
    assert report["t"].verdict == "unproved"


@pytest.mark.parametrize("statement", ["theorem t{} : big = big", "let c{} = copy(Wide)", "type T{} = Wide"])
def test_many_large_statements_are_refused_together(statement, monkeypatch):
    monkeypatch.setattr(limits, "FILE_WIRES", 5_000)
    start = BASE + f"let big = {'f ; ' * 100} f\ntype Wide = {'X * ' * 100} X\n"
    assert cd.loads(start + statement.format(0)).check().ok
    with pytest.raises(cd.LimitError, match="ends of wires in all"):
        cd.loads(start + "\n".join(map(statement.format, range(100))))


def test_questions_from_python_do_not_add_up(monkeypatch):
    monkeypatch.setattr(limits, "FILE_WIRES", 20)
    theory = cd.loads(BASE)
    assert all(theory.prove("f ; f = f ; f") for _ in range(20))


@pytest.mark.parametrize(
    ("limit", "words"),
    [("SOURCE_CHARACTERS", "characters"), ("SOURCE_TOKENS", "words and signs"), ("THEORY_DEPTH", "theories")],
)
def test_a_file_past_a_limit_is_refused(limit, words, monkeypatch):
    text = "".join(f"theory T{number} {{\n" for number in range(6)) + "}" * 6
    assert cd.loads(text).check().ok
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(cd.LimitError, match=words) as caught:
        cd.loads(text)
    assert caught.value.place
