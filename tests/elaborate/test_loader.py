import shutil

import pytest

import causaldiagrams as cd
from causaldiagrams.base import limits
from tests.support import CASES

BASE = "type X  gen f, g : X -> X  axiom same : f = g  theorem back : g = f by same\n"


@pytest.fixture
def load(tmp_path):
    def load(**files):
        for name, text in files.items():
            path = tmp_path.joinpath(*f"{name}.ctheory".split("__"))
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return cd.load(tmp_path / "main.ctheory", strict=False).check()

    return load


def test_a_file_is_imported_once_by_a_relative_path_and_is_checked(load):
    report = load(
        main='import "lib/left.ctheory"  import "lib/../base.ctheory"  theorem t : f ; f = g ; f by back',
        lib__left='import "../base.ctheory"  theorem wrong : f = id',
        base=BASE,
    )
    assert not report.errors
    assert [(result.name, result.ok) for result in report.results] == [
        ("back", True),
        ("wrong", False),
        ("t", True),
    ]
    assert report["wrong"].place.file.endswith("left.ctheory")


def test_imported_axioms_count_but_the_importers_do_not_reach_back(load):
    report = load(main='import "base.ctheory"  refute r : f = g', base=BASE)
    assert report["r"].verdict == "proved"
    report = load(main='type Z  axiom a : copy = copy ; swap  import "base.ctheory"', base="let z = id(Z)")
    assert "unknown type `Z`" in report.errors[0].message


def test_two_files_may_share_a_variable_but_no_other_name(load):
    assert load(main='dag G { A -> B }  import "base.ctheory"', base="dag H { B -> A }").ok
    (error,) = load(main='type Y  gen f : Y -> Y  import "base.ctheory"', base=BASE).errors
    assert "`f` is already declared" in error.message


def test_a_cycle_is_an_error(load):
    (error,) = load(main='import "main.ctheory"').errors
    assert "cycle" in error.message
    (error,) = load(main='import "other.ctheory"  theorem t : f = f', other='\nimport "main.ctheory"').errors
    assert (error.place.line, "other.ctheory -> " in error.message) == (2, True)


def test_depth_is_limited(load):
    files = {f"f{n}": f'import "f{n + 1}.ctheory"' for n in range(limits.IMPORT_DEPTH + 1)}
    (error,) = load(main='import "f0.ctheory"', **files).errors
    assert isinstance(error, cd.LimitError)


def test_a_network_is_a_model_and_a_dag(load, tmp_path):
    shutil.copy(CASES / "networks" / "rows.bif", tmp_path)
    text = """import "rows.bif" as Net
        assert P(C = c0 | A = a1, B = b1) = 0.5 in Net
        assert separated(A ; B)
        theorem t : [C || A] = id * [B] ; [C | A, B]"""
    assert load(main=text).ok


def test_loading_raises_the_first_error_and_runs_no_claim():
    with pytest.raises(cd.InputError, match="<text>:2:9: unknown type `Y`"):
        cd.loads("type X\ngen f : Y -> X")
    assert not cd.loads('model M from "missing.csv"').check().ok
