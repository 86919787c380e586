import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
import sympy

import causaldiagrams as cd
from causaldiagrams import __version__
from causaldiagrams.cli.main import ctheory

AWKWARD = '<b>a & "b"</b> \\N'


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def test_version_and_help(run):
    assert run("--version").stdout == f"ctheory {__version__}\n"
    for command in ctheory.commands.keys() - {"lsp"}:
        assert f"ctheory {command} " in run(command, "--help").stdout.partition("Example")[2]
    assert "Did you mean" in run("chek", status=2).stderr
    assert "_CTHEORY_COMPLETE" in run("completion", "bash").stdout


def test_check_has_three_exit_statuses(run):
    assert run("check", "laws.ctheory").stdout.endswith("29 claims, all ok\n")
    assert "FAIL" in run("check", "false.ctheory", status=1).stdout
    assert "did you mean `laws.ctheory`" in run("check", "law.ctheory", "false.ctheory", status=2).stderr
    assert "no .ctheory files" in run("check", "networks", status=2).stderr
    assert "holds data" in run("check", "simpson.csv", status=2).stderr


def test_check_as_json(run):
    write("a.ctheory", "type X  gen f : X -> X\ntheorem t : f = f\nassert 1 = 2\nlet g = h")
    printed = json.loads(run("check", "a.ctheory", "--json", status=2).stdout)
    assert printed["ok"] is False
    assert [[r[key] for key in ("file", "line", "name", "ok", "verdict")] for r in printed["results"]] == [
        ["a.ctheory", 2, "t", True, "proved"],
        ["a.ctheory", 3, None, False, "fails"],
    ]
    assert [[e[key] for key in ("file", "line", "column")] for e in printed["errors"]] == [
        ["a.ctheory", 4, 9]
    ]


def test_a_folder_checks_each_file_once(run):
    write("all/a.ctheory", 'import "b.ctheory"  import "../base.ctheory"  theorem a : f = f')
    write("all/b.ctheory", 'import "../base.ctheory"  theorem b : f = f')
    write("base.ctheory", "type X  gen f : X -> X  theorem base : f = f")
    results = json.loads(run("check", "all", "--json").stdout)["results"]
    assert sorted(result["name"] for result in results) == ["a", "b", "base"]


def test_info(run):
    assert "deterministic gen mul : G * G -> G" in run("info", "groups.ctheory").stdout
    assert re.findall(r"^    (\S+) :", run("info", "hypotheses.ctheory", "reused").stdout, re.M) == [
        "associates"
    ]
    assert "    second : " in run("info", "hypotheses.ctheory", "compose").stdout
    assert "cocommute : copy ; swap = copy\n" in run("info", "laws.ctheory").stdout
    assert "separated(B ; C | A)" in run("info", "conditionals.ctheory", "G").stdout
    assert "separated(A ; B)" in run("info", "networks/rows.bif").stdout
    assert "did you mean `assoc`" in run("info", "groups.ctheory", "asoc", status=2).stderr


def test_normalise(run):
    printed = run("normalise", "laws.ctheory", "copy ; d * d").stdout
    assert printed == run("normalize", "laws.ctheory", "d ; copy ; swap").stdout == "d ; copy\n"
    assert "d ; d\n     |   ^" in run("normalise", "laws.ctheory", "d ; d", status=2).stderr


@pytest.mark.parametrize(
    ("goal", "status"), [("mul * id ; mul ; inv ; inv = id * mul ; mul", 0), ("inv = id", 1)]
)
def test_what_prove_prints_can_be_pasted_back(run, goal, status):
    write("axioms.ctheory", Path("groups.ctheory").read_text().partition("theorem")[0])
    printed = run("prove", "axioms.ctheory", goal, status=status).stdout
    write("pasted.ctheory", 'import "axioms.ctheory"\n' + printed + f"assert not {goal}" * status)
    assert run("check", "pasted.ctheory").stdout.endswith("all ok\n")


def test_eval(run):
    query = "eval", "simpson.ctheory", "P(R | do(T))", "--in", "Second"
    assert "51/100" in run(*query, "--exact").stdout
    printed = json.loads(run(*query, "--json").stdout)
    assert printed["inputs"] == [{"name": "T", "outcomes": ["yes", "no"]}]
    assert printed["rows"] == [pytest.approx([0.51, 0.49]), pytest.approx([0.34, 0.66])]
    assert "0.51" in run(*query, "--csv").stdout
    assert "tabular" in run(*query, "--latex").stdout
    assert "200 observations used" in run(*query).stderr
    run(*query, "--csv", "--json", status=2)
    assert "--in Typed" in run(*query[:3], status=2).stderr
    rows = json.loads(run("eval", "models.ctheory", "[C || B]", "--in", "Parity", "--json").stdout)["rows"]
    assert sympy.sympify(rows[0][0]) == 1 - sympy.Symbol("p")
    assert "low" in run("eval", "models.ctheory", "merge").stdout


def test_marginals(run):
    printed = json.loads(run("marginals", "networks/rows.bif", "A = a1, do(B = b2)", "--json").stdout)
    assert printed["C"]["rows"] == [pytest.approx([0.6, 0.4])]
    assert "B,b1,3/10\n" in run("marginals", "networks/rows.bif", "--csv", "--exact").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ("eval", "networks/rows.bif", "P(C | A, B)"),
        ("marginals", "networks/rows.bif"),
        ("marginals", "models.ctheory", "X = 1", "--in", "Line"),
        ("eval", "models.ctheory", "P(Y)", "--in", "Line"),
        ("identify", "identification.ctheory", "P(C | do(S))"),
        ("render", "networks/rows.bif"),
        ("render", "simpson.ctheory", "adjusted", "--direction"),
        ("render", "simpson.ctheory", "[R || T]", "--in", "Mediated", "--direction", "LR"),
        ("render", "simpson.ctheory", "First"),
        ("render", "laws.ctheory", "f ; copy = copy ; f * f"),
        ("render", "hypotheses.ctheory", "Inverses.compose", "--normal"),
        ("render", "instruments.ctheory", "comb(Two)"),
        ("render", "instruments.ctheory", "probe(X : Fuzzy, Y : observe)"),
    ],
)
def test_pictures(run, arguments):
    run(*arguments, "-o", "out.svg")
    assert ElementTree.parse("out.svg").findall(".//{*}text")


def test_identify(run):
    printed = json.loads(run("identify", "identification.ctheory", "P(C | do(S))", "--json").stdout)
    assert printed["identifiable"] and "P(T | S)" in printed["formula"]
    assert (
        "hedge" in run("identify", "identification.ctheory", "P(Y | do(X))", "--in", "Bow", status=1).stdout
    )


def test_identify_with_proof(run, tmp_path):
    asked = "identify", "identification.ctheory", "P(C | do(S))", "--proof"
    proof = run(*asked, "-o", str(tmp_path / "steps.svg")).stdout
    assert proof.count("  by ") == 7 and json.loads(run(*asked, "--json").stdout)["proof"] == proof
    assert run(*asked, "--latex").stdout.count(r"\text{rule 2}") == 3
    drawn = run("render", *asked[1:], "-o", "-").stdout
    assert drawn == (tmp_path / "steps.svg").read_text(encoding="utf-8") and "product" in drawn
    refused = run("identify", "identification.ctheory", "P(Y | do(X))", "--in", "Bow", "--proof", status=1)
    assert refused.stdout.count("model ") == 2


def test_a_term_is_drawn_as_written_unless_normal(run):
    def drawn(*options):
        terms = "copy(X) ; copy * id", "copy(X) ; id * copy"
        return {run("render", "laws.ctheory", term, "-o", "-", *options).stdout for term in terms}

    assert (len(drawn()), len(drawn("--normal"))) == (2, 1)


def test_everything_is_drawn_inside_the_folder(run):
    write("own/a.ctheory", f"type X  let `../up` = id  axiom `{AWKWARD}` : id = id  theorem Up : id = id")
    run("render", "own/a.ctheory", "-o", "own/out")
    assert sorted(path.name for path in Path("own").iterdir()) == ["a.ctheory", "out"]
    assert len(list(Path("own/out").glob("*.svg"))) == 3


def test_nothing_is_written_over_an_input_or_into_a_missing_folder(run):
    before = Path("simpson.csv").read_bytes()
    assert "is an input" in run("report", "simpson.ctheory", "-o", "simpson.csv", status=2).stderr
    assert "is an input" in run("convert", "networks/rows.bif", "-o", "networks/rows.bif", status=2).stderr
    assert "no folder" in run("render", "laws.ctheory", "f", "-o", "missing/f.svg", status=2).stderr
    run("render", "laws.ctheory", "f", "-o", "f.jpeg", status=2)
    assert Path("simpson.csv").read_bytes() == before and not Path("f.jpeg").exists()


def test_convert(run):
    run("convert", "simpson.ctheory", "--in", "Typed", "-o", "typed.xdsl")
    run("convert", "typed.xdsl", "-o", "typed.ctheory")
    assert "39/100" in run("eval", "typed.ctheory", "[R || T]", "--exact").stdout
    run("convert", "identification.ctheory", "--in", "Napkin", "-o", "napkin.dagitty")
    run("identify", "napkin.dagitty", "P(Y | do(X))")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.ids, self.text = [], [], [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_one_offline_page_in_which_names_stay_text(run):
    name = f"`{AWKWARD}`"
    text = f"""dag {name} {{ {name} -> Y }}  theorem {name} : [Y || {name}] = discard ; [Y]
        model M of {name} {{ Y : {{{name}, b}}  [{name}] = flip()  [Y | {name}] = {{ _ -> b }} }}
        eval P(Y | {name})  identify P(Y | do({name}))"""
    write("a.ctheory", text)
    run("report", "a.ctheory", "-o", "a.html", status=1)
    page = Page("a.html")
    assert "b" not in page.tags and "script" not in page.tags
    assert page.tags.count("svg") == 4 and "table" in page.tags
    assert AWKWARD in page.text and "model Counter" in page.text
    assert set(page.links) <= {"data:,", *(f"#{anchor}" for anchor in page.ids)}


def test_a_graph_and_a_table_need_no_other_file(run):
    Path("g.dagitty").write_text("dag { X [exposure]  Y [outcome]  X -> Y }")
    Path("d.csv").write_text("X,Y,n\n0,0,3\n0,1,1\n1,1,2\n1,NA,5\n")
    data = ["--data", "d.csv", "--weight", "n", "--missing", "drop"]
    assert run("identify", "g.dagitty").stdout.startswith("P(Y | do(X)) = P(Y | X)")
    assert "--data" in run("eval", "g.dagitty", status=2).stderr
    assert "--missing drop" in run("eval", "g.dagitty", *data[:4], status=2).stderr
    evaluated = run("eval", "g.dagitty", *data, "--json")
    assert json.loads(evaluated.stdout)["rows"] == [[0.75, 0.25], [0, 1]]
    assert "6 observations used" in evaluated.stderr
    assert json.loads(run("marginals", "g.dagitty", *data, "--json").stdout)["Y"]["rows"] == [[0.5, 0.5]]
    assert "needs --data" in run("eval", "g.dagitty", *data[2:], status=2).stderr
    assert "is an input" in run("eval", "g.dagitty", *data, "-o", "d.csv", status=2).stderr


def test_a_graph_that_marks_no_effect_needs_a_query(run):
    Path("g.dot").write_text('digraph { X [source="a paper"]  Y [target=_top]  X -> Y }')
    assert "give a query" in run("identify", "g.dot", status=2).stderr


@pytest.mark.parametrize(("name", "flag"), [("t.csv", "--csv"), ("t.json", "--json"), ("t.tex", "--latex")])
def test_a_table_is_saved_as_it_is_printed(run, name, flag):
    Path("coin.ctheory").write_text("dag G { A }  model M of G { [A] = flip(0.25) }")
    printed = run("eval", "coin.ctheory", "[A]", flag, "-o", name).stdout
    assert Path(name).read_text() == printed


def test_a_file_in_place_of_a_command_gets_a_hint(run):
    assert "ctheory check laws.ctheory" in run("laws.ctheory", status=2).stderr


def test_marginals_display_in_a_notebook(run):
    page = ElementTree.fromstring(cd.load("networks/state_lt.bif").model().marginals()._repr_html_())
    assert len(page.findall("div")) == 3 and "<5" in page.itertext()


def test_an_output_is_named_after_all_of_the_file_but_its_extensions(run):
    Path("g.dagitty").write_text("dag { X -> Y }")
    run("convert", "g.dagitty", "-o", "g.v2.dot.gz")
    assert run("report", "g.v2.dot.gz").stdout.startswith("g.v2.html")
    assert run("render", "g.v2.dot.gz").stdout.startswith("g.v2-figures")
