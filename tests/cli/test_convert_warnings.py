from pathlib import Path


def test_convert_warns_of_what_another_reader_would_miss(run):
    assert "pyAgrum" in run("convert", "networks/rows.bif", "-o", "out.xdsl").stderr
    Path("g.dagitty").write_text("dag { Z [adjusted] Z -> X }")
    assert "`Z` as adjusted" in run("convert", "g.dagitty", "-o", "g.ctheory").stderr
    assert not run("convert", "g.dagitty", "-o", "g.gml").stderr
