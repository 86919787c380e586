import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.formats.exchange import cautions, read, write
from causaldiagrams.models.finite import FiniteModel
from causaldiagrams.models.model import Category
from causaldiagrams.numeric.scalars import parameter
from causaldiagrams.numeric.weights import Weights
from tests.formats.samples import AWKWARD_NAMES, GATE, PLAIN_NAMES, contents, random_model, table
from tests.support import CASES, OUTSIDE, needs_outside_files, seeds

NETWORKS = CASES / "networks"
EXTENSIONS = [".bif", ".xmlbif", ".net", ".xdsl"]
TENTHS = [[Fraction(n, 10), Fraction(10 - n, 10)] for n in range(1, 7)]
BIF, XMLBIF, HUGIN, XDSL = (
    (NETWORKS / name).read_text() for name in ["rows.bif", "order.bifxml", "order.net", "order.xdsl"]
)
DOCTYPE = '<!DOCTYPE BIF [<!ELEMENT BIF (NETWORK)*><!ATTLIST VARIABLE TYPE (nature|decision) "nature">]>'


@pytest.mark.parametrize(
    "name", sorted(path.name for path in NETWORKS.iterdir() if "invalid" not in path.name)
)
def test_each_case_is_the_same_network(name):
    model = read(NETWORKS / name)
    assert model.dag.parents == {"A": (), "B": (), "C": ("A", "B")}
    assert table(model, "C") == TENTHS


@pytest.mark.parametrize(
    ("text", "extension", "outcome"),
    [
        (BIF.replace("b0", "(0,5]"), ".bif", "(0,5]"),
        (BIF.replace("b0", "[0, 5)"), ".BIF", "[0, 5)"),
        (BIF.replace("b0", "very low"), ".bif", "very low"),
        (BIF.replace("b0", '"a, (b); {c} // d"'), ".bif", "a, (b); {c} // d"),
        (BIF.replace("b0", "e\u0301", 1).replace("b0", "\u00e9"), ".bif", "\u00e9"),
        (BIF.replace(",", "").replace("0.1 ", "+1E-1 // P(c0 | a0, b0);\n"), ".bif", "b0"),
        (
            "Remarks on this network\n" + BIF.replace("};", "}; property url = http://x.org/{y};"),
            ".bif",
            "b0",
        ),
        (BIF[BIF.index("probability") :] + BIF[: BIF.index("probability")], ".bif", "b0"),
        (XMLBIF.replace("<BIF", DOCTYPE + "<BIF").replace("b0", "&lt;5"), ".xml", "<5"),
        (
            XMLBIF.replace("?>", ' encoding="ISO-8859-1"?>').replace("b0", "é").encode("latin-1"),
            ".xmlbif",
            "é",
        ),
        (XDSL, ".xml", "b0"),
        (HUGIN.replace('"b0"', r'"5% \"b\""').replace("(0.2 0.8)", "(1 4) % (1 1);\n"), ".net", '5% "b"'),
        (HUGIN.replace('"b0" "b1" "b2" )', '"" "" ""); state_values = (7 8 9)'), ".net", "7"),
        (
            HUGIN.replace("net\n{\n}", "class C { inputs = ();").replace("node", "discrete node") + "}",
            ".net",
            "b0",
        ),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_more_spellings(load, text, extension, outcome):
    model = load(text, extension)
    assert model.outcomes["B"][0] == outcome
    assert table(model, "C") == TENTHS


@pytest.mark.parametrize(
    ("text", "extension", "line", "cause"),
    [
        ((NETWORKS / "missing_row_invalid.bif").read_text(), ".bif", 18, "`C` for A = a0, B = b0 is missing"),
        ((NETWORKS / "bad_sum_invalid.bif").read_text(), ".bif", 19, "a0.*b0"),
        (BIF.replace("(a0, b1)", "(a0, b0)"), ".bif", 20, "B = b0 is given twice"),
        (BIF.replace("(a0, b1)", "(a0, b7)"), ".bif", 20, "`b7` is not an outcome of `B`"),
        (BIF.replace("(a0, b1)", "(a0)"), ".bif", 20, "an outcome for each of A, B"),
        (BIF.replace("0.2, 0.8", "0.2, 0.4, 0.4"), ".bif", 20, "needs 2 numbers, and has 3"),
        (BIF.replace("0.2, 0.8", "-0.2, 1.2"), ".bif", 20, "`-0.2`, in the row .* not a probability"),
        (BIF.replace("0.2, 0.8", "nan, 1"), ".bif", 20, "not a probability"),
        (BIF.replace("0.2, 0.8", "1e-99999999999, 1"), ".bif", 20, "not a probability"),
        (BIF.replace("0.2, 0.8;", "0.2, 0.8"), ".bif", 20, "ends in `;`"),
        (BIF.replace("[ 3 ]", "[ 99999999999 ]"), ".bif", 7, "lists 3"),
        (BIF.replace("b2 }", "b1 }"), ".bif", 6, "`b1` twice"),
        (BIF.replace("C | A, B", "C | A, D"), ".bif", 18, "`D` is not declared"),
        (BIF[: BIF.index("probability ( C")], ".bif", 9, "`C` has no table"),
        (BIF.replace("( A ) {\n  table", "( A | C ) {\n default"), ".bif", 19, "cycle: A -> C -> A"),
        ("", ".bif", 1, "no variables"),
        (HUGIN.replace("node B", "decision B"), ".net", 8, "`B` is a decision node"),
        (HUGIN.replace("node B", "continuous node B"), ".net", 8, "`B` is a continuous node"),
        (HUGIN.replace("(0.2 0.8)", "(0 0)"), ".net", 24, "B = b1 is all zeros"),
        (HUGIN.replace("(0.2 0.8)", ""), ".net", 24, "needs 12 numbers, and has 10"),
        (
            HUGIN.replace("data = (((", 'model_data = (if(A == "a0", "c0", "c1")); data = ((('),
            ".net",
            24,
            "expression",
        ),
        (XMLBIF.replace("nature", "utility", 1), ".xml", 2, "`A` is a utility node"),
        (BIF.replace("};", "}; property latnet = true;", 1), ".bif", 3, "did you mean `latent`"),
        (XMLBIF.replace('"0.3"', '"0.2"'), ".xml", 2, "only 0.3"),
        (XMLBIF.replace("<BIF", '<!DOCTYPE BIF [<!ENTITY e "x">]><BIF'), ".xml", 2, "entity `e`"),
        (
            XMLBIF.replace("<BIF", '<!DOCTYPE BIF SYSTEM "bif.dtd"><BIF').replace("a0", "&e;"),
            ".xml",
            2,
            "entity",
        ),
        (XMLBIF[:-3], ".xml", 2, "not valid XML"),
        ("<svg/>", ".xml", 1, "found `<svg>`"),
        (XDSL.replace("cpt", "equation"), ".xdsl", 2, "`A` is an equation node"),
        (GATE.replace("2 0 1", "2 0 0"), ".xdsl", 6, "do not rank"),
    ],
    ids=lambda value: str(value) if len(str(value)) < 50 else "",
)
def test_a_fault_is_named_with_its_line(load, text, extension, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        load(text, extension)
    assert caught.value.place.line == line


@pytest.mark.parametrize(
    ("text", "extension"),
    [
        (
            XDSL.replace("</nodes>", '<utility id="U"><parents>C</parents></utility><mau id="M"/></nodes>'),
            ".xdsl",
        ),
        (HUGIN + 'utility U { label = ""; } potential (U | C) { data = (-5 20); }', ".net"),
        (
            XMLBIF.replace(
                "</NETWORK>",
                '<VARIABLE TYPE="utility"><NAME>U</NAME><OUTCOME>0</OUTCOME></VARIABLE>'
                "<DEFINITION><FOR>U</FOR><GIVEN>C</GIVEN><TABLE>-5 20</TABLE></DEFINITION></NETWORK>",
            ),
            ".xml",
        ),
    ],
    ids=["GeNIe", "Hugin", "XMLBIF"],
)
def test_utility_leaves_are_left_out(load, text, extension):
    model = load(text, extension)
    assert model.dag.variables == ("A", "B", "C")
    assert table(model, "C") == TENTHS


@pytest.mark.parametrize(
    ("app", "hundredths"),
    [
        # As pyAgrum 3.3.1 saves a table whose rows, with the last parent fastest, start 0.01, 0.02, ...
        ("aGrUM 3.3.1", [1, 7, 3, 9, 5, 11, 2, 8, 4, 10, 6, 12]),
        ("aGrUM 1.17.2", [1, 7, 3, 9, 5, 11, 2, 8, 4, 10, 6, 12]),
        ("aGrUM 3.10.0", range(1, 13)),
        ("GeNIe 2.3.3520.1", range(1, 13)),
    ],
)
def test_agrum_orders_its_rows_its_own_way(load, app, hundredths):
    def node(name, size, parents, numbers):
        states = "".join(f'<state id="s{number}"/>' for number in range(size))
        rest = f"<parents>{parents}</parents><probabilities>{numbers}</probabilities>"
        return f'<cpt id="{name}">{states}{rest}</cpt>'

    nodes = node("A", 2, "", "1 0") + node("B", 3, "", "1 0 0") + node("D", 2, "", "1 0")
    nodes += node("C", 2, "A B D", " ".join(f"0.{n:02} 0.{100 - n}" for n in hundredths))
    model = load(
        f'<smile><nodes>{nodes}</nodes><extensions><genie app="{app}"/></extensions></smile>', ".xdsl"
    )
    assert [row[0] for row in table(model, "C")] == [Fraction(n, 100) for n in range(1, 13)]
    assert "pyAgrum" in cautions(model, "out.xdsl")[0]
    assert cautions(model, "out.bif") == cautions(coin(), "out.xdsl") == []


def test_a_default_row_cannot_make_a_huge_table(load):
    coins = [f"C{number}" for number in range(60)]
    text = "".join(f"variable {coin} {{ type discrete [2] {{ h, t }}; }}\n" for coin in coins)
    with pytest.raises(LimitError, match="cells in the table"):
        load(text + f"probability ( {' '.join(coins)} ) {{ default 1, 0; }}", ".bif")


def test_genie_deterministic_and_noisy_max_nodes(load):
    model = load(GATE, ".xdsl")
    assert table(model, "D") == [[0, 1], [1, 0]]
    by_a = [["0.5", "0.3", "0.2"], ["0", "0", "1"]]
    by_b = [["0.1", "0.2", "0.7"], ["0", "0", "1"], ["0.6", "0.3", "0.1"]]
    for row, causes in zip(
        table(model, "N"), itertools.product(by_a, by_b, [["0.01", "0.04", "0.95"]]), strict=True
    ):
        expected = [0, 0, 0]
        for draws in itertools.product(range(3), repeat=3):
            expected[min(draws)] += math.prod(
                Fraction(cause[draw]) for cause, draw in zip(causes, draws, strict=True)
            )
        assert row == expected


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("seed", seeds(30))
def test_round_trip_is_exact(load, extension, seed):
    every = [*PLAIN_NAMES, *AWKWARD_NAMES]
    names = PLAIN_NAMES if extension in (".net", ".xdsl") else every
    model = random_model(random.Random(seed), names, PLAIN_NAMES if extension == ".xdsl" else every)
    back = load(write(model, f"out{extension}"), extension)
    assert contents(back) == contents(model)
    assert extension == ".xdsl" or back.dag.variables == model.dag.variables


@pytest.mark.parametrize("extension", [*EXTENSIONS, ".ctheory"])
def test_digits_are_written_as_typed_and_weights_as_probabilities(load, extension):
    assert "0.20000e0" in write(load(BIF.replace("0.2, 0.8", "0.20000e0, 0.7999"), ".bif"), f"out{extension}")
    assert "0.125" in write(load(HUGIN.replace("0.2 0.8", "1 7"), ".net"), f"out{extension}")


def coin(name="A", outcomes=("h", "t"), weights=None, **options):
    dag = Dag("G", {name: ()})
    return FiniteModel(
        "M", dag, {name: outcomes}, {dag.mechanism(name): weights or Weights.of([1, 0], 1, 2)}, **options
    )


def test_what_a_format_cannot_hold_is_refused():
    p = parameter("p")
    for model, file, cause in [
        (coin('a"b'), "m.bif", 'name `a"b`'),
        (coin("a b"), "m.net", "name `a b`"),
        (coin(" a"), "m.xmlbif", "name ` a`"),
        (coin(outcomes=("<5", "t")), "m.xdsl", "outcome `<5`"),
        (coin(category=Category.REL), "m.bif", "Rel"),
        (coin(weights=Weights.of([p, 1 - p], 1, 2), parameters=("p",)), "m.bif", "parameter"),
        (
            coin(weights=Weights.from_ratios(np.zeros((1, 2), int), np.zeros((1, 1), int))),
            "m.ctheory",
            "undefined",
        ),
    ]:
        with pytest.raises(InputError, match=cause):
            write(model, file)


@needs_outside_files
def test_other_programs_files_agree():
    formats = OUTSIDE / "formats"
    alarm = read(OUTSIDE / "networks" / "alarm.bif.gz")
    assert contents(read(formats / "bnlearn_alarm.net")) == contents(alarm)
    assert read(formats / "agrum_alarm.xmlbif").outcomes == alarm.outcomes
    dogs = read(formats / "dog_v03.xmlbif"), read(formats / "javabayes_dog.bif")
    for variable in dogs[0].dag.variables:
        assert table(dogs[0], variable) == table(dogs[1], variable.replace("-", "_"))
    assert table(read(formats / "hugin_test1.net"), "C1") == [[Fraction(3, 7), Fraction(4, 7)]]
    asia = read(OUTSIDE / "networks" / "asia.bif.gz").dag.children
    assert read(formats / "bnlearn_asia.dot").children == read(formats / "pyagrum_asia.dot").children == asia


@needs_outside_files
def test_every_outside_file_loads_or_is_refused_by_name():
    for path in [*(OUTSIDE / "formats").iterdir(), *(OUTSIDE / "networks").iterdir()]:
        if "influence_diagram" in path.name:
            with pytest.raises(InputError, match="`BusinessDecision` is a decision node"):
                read(path)
        else:
            assert read(path).variables
