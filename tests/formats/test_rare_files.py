"""Parts of other programs' formats that few files have."""

import pytest

from causaldiagrams.base.errors import InputError
from causaldiagrams.formats import exchange

VARIABLE = "variable A { type discrete [2] { x, y }; }\n"
TABLE = "probability (A) { table 0.25, 0.75; }\n"
NODES = 'graph [ directed 1 node [ id 0 label "A" ] node [ id 1 label "B" ] '


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return exchange.read(tmp_path / name)

    return read


def test_a_property_may_stand_between_the_rows_of_a_bif_table(read):
    child = "variable B { type discrete [2] { x, y }; }"
    rows = 'probability (B | A) { (x) 1, 0; property "a; b"; (y) 0.5, 0.5; }'
    model = read("n.bif", VARIABLE + TABLE + child + rows)
    assert model.weights(model.dag.mechanism("B")).floats.tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.parametrize(
    ("attributes", "outcomes"),
    [
        ("subtype = interval; state_values = (0 1 5);", ("0 - 1", "1 - 5")),
        ("subtype = boolean;", ("false", "true")),
        ("subtype = number; state_values = (2 7);", ("2", "7")),
        ("", ("0", "1")),
    ],
)
def test_hugin_need_not_label_its_states(read, attributes, outcomes):
    text = f'node A {{ states = ("" ""); {attributes} }} potential (A) {{ data = (1 1); }}'
    assert read("n.net", text).outcomes == {"A": outcomes}


def test_a_gml_edge_with_two_heads_is_a_hidden_cause(read):
    dag = read("g.gml", NODES + 'edge [ source 0 target 1 graphics [ arrow "both" ] ] ]')
    assert list(dag.confounders.values()) == [("A", "B")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("n.bif", VARIABLE + VARIABLE + TABLE, "declared twice"),
        ("n.bif", VARIABLE + TABLE + TABLE, "two tables"),
        ("n.bif", VARIABLE + "probability (A) { table 1, 0; default 1, 0; }", "other entries too"),
        ("n.net", "class A { } class B { }", "a single class"),
        ("n.xmlbif", "<BIF></BIF>", "expected one `<NETWORK>`"),
        ("n.xmlbif", '<BIF><NETWORK><VARIABLE TYPE="decision"/></NETWORK></BIF>', "a decision node"),
        ("n.xmlbif", '<?xml version="1.0" encoding="none"?><BIF/>', "encoding"),
        ("n.xdsl", '<smile><nodes><cpt id="A" dynamic="plate"/></nodes></smile>', "a temporal node"),
        ("g.gml", NODES + "] graph [ ]", "a single graph"),
        ("g.gml", NODES + "edge [ source 0 source 1 ] ]", "given twice"),
        ("g.gml", NODES + "edge [ source 0 ] ]", "`target` is missing"),
        ("g.dagitty", "A E\nB\n", "a variable and its role"),
    ],
)
def test_a_fault_is_refused_with_its_cause_and_place(read, name, text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(name, text)
    assert caught.value.place.file.endswith(name)
