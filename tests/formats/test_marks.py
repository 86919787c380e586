"""A mark is kept or named, and never lost in silence."""

import pytest

from causaldiagrams.api.theory import load as load_theory
from causaldiagrams.base.errors import InputError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.causal.marks import MARKS, marks_of
from causaldiagrams.formats.exchange import cautions, write

MARKED = "".join(
    f"variable {mark}_ {{ type discrete [2] {{ false, true }}; property {mark} = true; }}\n"
    f"probability ( {mark}_ ) {{ table 0, 1; }}\n"
    for mark in MARKS
)


@pytest.mark.parametrize("extension", [".dagitty", ".dot", ".gml", ".bif", ".xmlbif", ".net", ".xdsl"])
def test_every_format_carries_every_mark(load, extension):
    back = load(write(load(MARKED, ".bif"), f"out{extension}"), extension)
    assert marks_of(back if isinstance(back, Dag) else back.dag) == {f"{mark}_": [mark] for mark in MARKS}


def test_ctheory_keeps_a_mark_or_says_that_it_cannot(load, tmp_path):
    dag = load(MARKED, ".bif").dag
    path = tmp_path / "out.ctheory"
    path.write_text(write(dag, path))
    kept = marks_of(load_theory(path).dag())
    for mark in MARKS:
        assert (kept[f"{mark}_"] == [mark]) != (f"`{mark}_`" in " ".join(cautions(dag, path)))


@pytest.mark.parametrize(
    ("attributes", "marks"),
    [
        ("s, a", ["selected", "adjusted"]),
        ("Exposure=True, outcome=1", ["exposure", "outcome"]),
        ('role="latent"', ["latent"]),
        ('latent="", observed="", selected=no', []),
        ('target="_blank", u=3, fixedsize=true, hidden=false, label=latent', []),
    ],
)
def test_spellings(load, attributes, marks):
    assert marks_of(load(f"digraph {{ A [{attributes}] }}", ".dot")) == {"A": marks}


def test_an_edge_may_have_attributes_that_mark_nothing(load):
    dag = load("digraph { A -> B [selected=False, observed=yes, type=outcome] }", ".dot")
    assert dag.parents["B"] == ("A",)


@pytest.mark.parametrize("extension", [".dagitty", ".dot", ".gml"])
def test_dowhys_name_for_a_latent_can_be_observed(load, extension):
    assert not load(write(Dag("G", {"Unobserved Confounders": ()}), f"out{extension}"), extension).latent


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dag { U [latet] }", "did you mean `latent`"),
        ("dag { U [hidden] }", "did you mean `latent`"),
        ("dag { U [secret] }", "the marks are latent"),
        ("digraph { node [selcted=true] S }", "did you mean `selected`"),
        ("digraph { U [obsreved=no] }", "did you mean `observed`"),
        ("digraph { U [latent=flase] }", "true or false"),
        ("graph [ node [ id 0 exposur 1 ] ]", "did you mean `exposure`"),
        ("dag { U -> X [latent] }", "on an edge"),
        ("dag { U -> X [u] }", "on an edge"),
        ("digraph { U -> X [observed=No] }", "on an edge"),
        ("digraph { { latent=true; U } }", "on a graph"),
        ('graph [ outcome "Y" node [ id Y ] ]', "on a graph"),
        ("digraph { {U V} [latent=true] }", "Graphviz ignores"),
    ],
)
def test_a_near_miss_is_an_error(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text, ".txt")
