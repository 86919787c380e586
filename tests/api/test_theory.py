"""A graph and a table of data, from Python."""

from fractions import Fraction
from xml.etree.ElementTree import fromstring

import pandas as pd
import pytest

import causaldiagrams as cd

DAG = "dag G { Z -> X -> Y;  Z -> Y }"
COUNTS = pd.DataFrame(
    {"Z": [0] * 4 + [1] * 4, "X": [0, 0, 1, 1] * 2, "Y": [0, 1] * 4, "n": [3, 1, 1, 1, 1, 1, 1, 3]}
)


def test_a_frame_and_its_file_give_the_adjusted_effect(tmp_path):
    theory = cd.loads(DAG)
    COUNTS.to_csv(tmp_path / "counts.csv")
    for data in COUNTS, tmp_path / "counts.csv":
        model = theory.fit(data, weight="n")
        assert theory.eval("P(Y = 1 | do(X = 1))", model, exact=True).scalar == Fraction(5, 8)
    with pytest.raises(cd.InputError):
        theory.model()


def test_the_options_are_those_of_the_statement(tmp_path):
    gappy = COUNTS.assign(Y=[None, *COUNTS.Y[1:]])
    gappy.to_csv(tmp_path / "gappy.csv")
    text = DAG + 'model M of G from "gappy.csv" weight n smoothing 0.1 missing drop { Y : {1, 0} }'
    theory = cd.loads(text, tmp_path / "file.ctheory")
    model = theory.fit(gappy, weight="n", smoothing=0.1, missing="drop", outcomes={"Y": [1, 0]})
    assert model.query("Y", do="X", exact=True).rows == theory.model().query("Y", do="X", exact=True).rows


def test_with_no_dag_the_model_is_the_joint_distribution():
    theory = cd.loads("")
    assert theory.eval("P(Y = 1 | X = 1)", theory.fit(COUNTS, weight="n"), True).scalar == Fraction(2, 3)


@pytest.mark.parametrize("options", [{"smoothing": -1}, {"missing": "guess"}, {"outcomes": {"W": [0]}}])
def test_bad_options_are_refused(options):
    with pytest.raises(cd.InputError):
        cd.loads(DAG).fit(COUNTS, **options)


def test_data_cannot_fit_only_latent_variables():
    with pytest.raises(cd.InputError, match="every variable is latent"):
        cd.loads("dag G { latent U }").fit(COUNTS)


def test_objects_stand_for_their_names():
    theory = cd.loads(DAG)
    dag, term = theory.dag(), theory.term("[Y || X]")
    assert theory.term("[Y || X]", dag) == term
    assert theory.normalise(term) == theory.normalise("[Y || X]", dag) == theory.normalise("[Y || X]")
    assert theory.draw(term).svg() == theory.draw("[Y || X]").svg()
    assert theory.draw().svg() == theory.draw("G").svg()
    assert not theory.identify("P(Y | do(X))", cd.Dag("G", {"X": [], "Y": "X"}, (), ["XY"])).identifiable
    model = theory.fit(COUNTS)
    assert theory.eval(term, model).rows == theory.eval("[Y || X]", model).rows


@pytest.mark.parametrize("arguments", [(3,), (b"[Y]",), ("[Y]", 3)])
def test_what_is_neither_text_nor_such_an_object_is_refused(arguments):
    with pytest.raises(cd.InputError, match="expected"):
        cd.loads(DAG).term(*arguments)


@pytest.mark.parametrize(
    "text", ['dag { "a b" [exposure]  c [e]  Y [outcome]  c -> Y }', "a%20b E\nc E\nY O\n\nc Y"]
)
def test_a_dagitty_file_marks_its_effect(text, tmp_path):
    (tmp_path / "g.dagitty").write_text(text)
    assert cd.load(tmp_path / "g.dagitty").marked_effect() == "P(Y | do(`a b`, c))"


def spaced_study(tmp_path):
    path = tmp_path / "study.dagitty"
    path.write_text('dag { X [exposure] "got well" [outcome] "age band" -> X -> "got well" <- "age band" }')
    theory = cd.load(path)
    return theory, theory.fit(COUNTS.rename(columns={"Z": "age band", "Y": "got well"}), weight="n")


def test_eval_takes_the_marked_effect(tmp_path):
    theory, model = spaced_study(tmp_path)
    assert theory.eval(model=model, exact=True)["1", "1"] == Fraction(5, 8)


def test_an_estimate_is_charted_with_its_intervals(tmp_path):
    theory, model = spaced_study(tmp_path)
    value = theory.eval(model=model, interval=0.9)
    svg = theory.chart(value, "Recovery").svg()
    assert "90% interval" in svg and "Recovery" in svg and "0.625" in svg
    with pytest.raises(cd.InputError, match="`chart` draws"):
        theory.draw(value)


def test_a_test_is_charted_with_its_failing_pairs():
    theory = cd.loads("dag G { Z -> X -> Y }")
    few, many = (theory.test(theory.fit(COUNTS.assign(n=COUNTS.n * k), weight="n")) for k in (1, 100))
    assert few.ok and not many.ok
    assert "dasharray" in theory.chart(many).svg() and "dasharray" not in theory.chart(few).svg()


def test_pictures_show_names_without_backticks(tmp_path):
    theory, model = spaced_study(tmp_path)
    query = theory.marked_effect()
    for figure in (
        theory.draw(query),
        theory.draw(query, proof=True),
        theory.chart(theory.eval(query, model), query),
    ):
        drawn = "".join("".join(text.itertext()) for text in fromstring(figure.svg()).findall(".//{*}text"))
        assert "got well" in drawn and "`" not in drawn
