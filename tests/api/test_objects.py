"""What a theory gives out has the documented methods, and can be given back."""

import pickle
from fractions import Fraction

import pytest

import causaldiagrams as cd
from tests.support import ROOT

SIMPSON = ROOT / "examples/simpson.ctheory"


def test_a_dag_is_one_object_however_it_is_reached():
    theory = cd.load(SIMPSON)
    dag, model = theory.dag("Confounded"), theory.model("Second")
    assert isinstance(dag, cd.Dag) and isinstance(model, cd.Model)
    assert theory.dag(dag) is dag and theory.model("Second") is model
    assert model.dag is theory.dag(model.dag.name) and model.markov(model.dag)
    assert theory.eval("P(R)", model).rows == model.query("R").rows
    assert pickle.loads(pickle.dumps(dag)).adjusts("T", "R", given="B")


def test_a_dag_with_fewer_edges_is_not_taken_for_the_original():
    theory = cd.loads("dag G { X -> Y }")
    cut = theory.dag().without_edges([("X", "Y")])
    assert cut.separated("X", "Y") and theory.dag(cut).separated("X", "Y")


def test_every_diagram_shows_in_a_notebook():
    theory = cd.loads("type X  gen f : X -> X  axiom twice : f ; f = f  theorem t : f ; f = f by twice")
    f, (step,) = theory.term("f"), theory.check()["t"].steps
    for diagram in f, f.normal, f >> f, f @ cd.Diagram.copy("X"), step.source, step.target:
        assert isinstance(diagram, cd.Diagram) and diagram._repr_svg_().startswith("<svg")
    assert step.ok and step.source == f >> f and theory.normalise(step.target) == "f"
    assert "<svg" in theory.check()._repr_html_() and "<svg" in theory.check()["t"]._repr_svg_()
    with pytest.raises(AttributeError):
        f.boxes = ()


def test_a_recovered_model_answers_as_any_other():
    model = cd.load(SIMPSON).model("Second")
    loci = dict.fromkeys(model.variables, cd.OBSERVE)
    learnt = cd.recover("Learnt", model.dag, loci, cd.probe(model, loci, exact=True))
    assert isinstance(learnt, cd.Model) and learnt.dag is model.dag
    assert learnt.query({"R": "yes"}, do={"T": "yes"}, exact=True).scalar == Fraction(51, 100)
