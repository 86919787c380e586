import random
import subprocess
import sys

import networkx
import pygraphviz
import pytest

from causaldiagrams.base import limits
from causaldiagrams.base.errors import InputError, LimitError
from causaldiagrams.causal.dag import Dag
from causaldiagrams.diagram import Kind
from causaldiagrams.formats.exchange import write
from tests.formats.samples import AWKWARD_NAMES, PLAIN_NAMES, random_dag
from tests.support import seeds

NAMES = [*PLAIN_NAMES, *AWKWARD_NAMES, 'say "x"']
PARENTS = {"U": (), "X": ("U",), "2": ("U", "X", "2<->Y z"), "Y z": ("X", "2<->Y z"), "2<->Y z": ()}
SPELLINGS = [
    'dag { bb="0,0,1,1" U [latent,pos="-1.5,2"] X [exposure] U -> {X 2} 2 <- X -> "Y z" 2 <-> "Y z" }',
    'dag Name {\r\nU [u]; U->X->2; U->2 [pos="1,1"]\r\n{"Y z"} <- X; 2<->"Y z"; "Y z"<->2; U->X }',
    'U [unobserved]\nU -> X\n{U X} -> 2\nX -> "Y z"\n2 <-> "Y z"',
    "U U @0,0\nX E @1,0\n2 1 @1,1\nY%20z O @2,0\n\nU X 2 @0.5,0.5\nX 2 Y%20z\n2 Y%20z\nY%20z 2\n",
    """/* made by hand */ strict DiGraph "G" {
       rankdir=LR; node [shape=box]  // a comment
       subgraph cluster_a { node [observed="no"]; U [label=<<b>U</b>>] }
       U:s -> X:port:n; { U X } -> 2; { edge [dir=back] "Y" + " z" -> X }
       "Y z" -> U [style=invis]; edge [dir=both] 2 -> "Y z" }""",
    'digraph { U [label="Unobserved Confounders"] U -> X, 2; X -> 2, <Y z>; 2 -> "Y z" [dir=both] }',
    'dag { U [l], U -> X, U -> 2, X -> {2, "Y z",}, 2 <-> "Y z" }',
    """Creator "yFiles" graph [ directed 1 node [ id 0 label "U" observed "no" ] node [ id 1 label "X" ]
       node [ id 2 ] node [ id 3 name "Y&#32;z" graphics [ x 1.5 y -2E1 ] ]  # a comment
       edge [ source 0 target 1 ] edge [ source 0 target 2 ] edge [ source 1 target 2 weight -INF ]
       edge [ source 3 target 1 graphics [ sourceArrow "standard" ] ]
       edge [ source 2 target 3 graphics [ sourceArrow "standard" targetArrow "delta" ] ] ]""",
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_each_spelling_gives_the_same_dag(load, text):
    dag = load(text, ".txt")
    assert {name: set(parents) for name, parents in dag.parents.items()} == {
        name: set(parents) for name, parents in PARENTS.items()
    }
    assert dag.latent == {"U", "2<->Y z"}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("pdag {\n A -> B\n B -- C }", 3, "between `B` and `C` is undirected"),
        ("graph {\n A -- B }", 2, "undirected"),
        ("digraph { edge [dir=none]\n A -> B }", 2, "undirected"),
        ("digraph { A -> B [arrowhead=none] }", 1, "undirected"),
        ("dag { A @-> B }", 1, "not decided"),
        ("\npag { A -> B }", 2, "PAG"),
        ("dag {\n A -> B -> C\n A <- C\n C -> D }", 3, "cycle: A -> B -> C -> A"),
        ("A 1\nB 1\nC 1\n\nA B\nB C\nC A", 7, "cycle: A -> B -> C -> A"),
        ("dag { A <-> A }", 1, "with itself"),
        ("dag {\n A -> \n}", 3, "`}` cannot stand here"),
        ("dag {\n A -> B", 2, "ends before"),
        ("dag {\n a-b -> c }", 2, "double quotes"),
        ("digraph { A -> node }", 1, "keyword"),
        ("A 1\nB 1\n\nA C", 4, "`C` is not declared"),
        ("Shopping list", 1, "expected a graph"),
        ("digraph {\n A -> B [dir=both, arrowtail=odot] }", 2, "circle"),
        ("digraph { edge [arrowhead=odot]\n A -> B }", 1, "circle"),
        ("digraph { A -> B [arrowhead=odto] }", 1, "arrow shapes"),
        ("digraph { A -> B [dir=bakc] }", 1, "not a direction"),
        ("digraph { A -> B [Dir=back] }", 1, "did you mean `dir`"),
        ("dag {\n Z -> X, Y }", 2, "leaves `Y` on its own"),
        ("dag { U, V [latent] }", 1, "leaves `U` on its own"),
        ("graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]", 1, "undirected"),
        ("graph [ directed 1 node [ id 0 ]\n edge [ source 0 target 1 ] ]", 2, "no node has the id `1`"),
        ('graph [ node [ id 0 label "A" ]\n node [ id 1 label "A" ] ]', 2, "two nodes have the name `A`"),
        ("graph [ directed 1\n node [ id 0 ", 2, "not closed"),
        ("graph [ directed 1\n node [ id ] ]", 2, "a key and its value"),
        ("dag { }", 1, "no variables"),
    ],
)
def test_a_fault_is_named_with_its_line(load, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        load(text, ".dot")
    assert caught.value.place.line == line


def test_names_are_composed_and_on_one_line(load):
    assert load('digraph { "cafe\u0301" -> "two\n lines" }', ".GV").variables == ("caf\u00e9", "two lines")


def test_deep_nesting_and_huge_products(load, monkeypatch):
    assert load("dag {" + "{" * 5000 + "A" + "}" * 5000 + "-> B }", ".dag").parents["B"] == ("A",)
    monkeypatch.setattr(limits, "EDGES", 8)
    with pytest.raises(LimitError):
        load("dag { {A B C} -> {D E F} }", ".dag")


@pytest.mark.parametrize("extension", [".dagitty", ".dot"])
@pytest.mark.parametrize("seed", seeds(25))
def test_round_trip(load, extension, seed):
    rng = random.Random(seed)
    plain = random_dag(rng, NAMES)
    pairs = [rng.sample(plain.variables, 2) for _ in range(len(plain.variables) // 2)]
    dag = Dag("G", plain.parents, plain.latent, pairs, deterministic=plain.variables[:1])
    back = load(write(dag, f"out{extension}"), extension)
    assert list(back.parents.items()) == list(dag.parents.items())
    assert (back.latent, back.confounders, back.deterministic) == (
        dag.latent,
        dag.confounders,
        dag.deterministic,
    )


@pytest.mark.parametrize("extension", [".dagitty", ".dot", ".gml"])
def test_positions_are_kept(load, extension):
    dag = load('dag { X [pos="-1.5,0.000"] Y [pos="2,1e-7"] Z [pos="nan,1"] X -> Y [pos="9,9"] }', ".dagitty")
    assert dag.positions == {"X": (-1.5, 0), "Y": (2, 1e-7)}
    assert load(write(dag, f"out{extension}"), extension).positions == dag.positions
    assert load("X E @1,-2\nY O\n\nX Y", ".txt").positions == {"X": (1, -2)}
    assert load('digraph { X [pos="1,2!"] }', ".dot").positions == {"X": (1, -2)}


@pytest.mark.parametrize("seed", seeds(10))
def test_networkx_reads_the_gml_that_is_written_and_writes_what_is_read(load, seed):
    dag = random_dag(random.Random(seed), [*NAMES, "R&notD", "&amp;"])
    graph = networkx.parse_gml(write(dag, "out.gml"))
    assert {name: set(graph.pred[name]) for name in graph} == {
        name: set(dag.parents[name]) for name in dag.variables
    }
    assert {name for name, observed in graph.nodes(data="observed") if observed == "no"} == dag.latent
    back = load("\n".join(networkx.generate_gml(graph)), ".gml")
    assert (back.children, back.latent) == (dag.children, dag.latent)


def test_gml_as_dowhy_writes_it(load):
    dag = load(
        'graph[directed 1node[ id "y" label "y"]node[ id "U" label "Unobserved Confounders"]'
        'edge[source "U" target "y"]node[ id v0 label "v0"] edge[ source v0 target "y"]]',
        ".gml",
    )
    assert dag.parents["y"] == ("Unobserved Confounders", "v0")
    assert dag.latent == {"Unobserved Confounders"}


@pytest.mark.parametrize("seed", seeds(10))
def test_graphviz_reads_what_is_written_and_writes_what_is_read(load, seed):
    dag = random_dag(random.Random(seed), NAMES)
    graph = pygraphviz.AGraph(string=write(dag, "out.dot"))
    arrows = {(parent, child) for child, parents in dag.parents.items() for parent in parents}
    assert (set(graph.nodes()), set(graph.edges())) == (set(dag.variables), arrows)
    back = load(graph.to_string(), ".dot")
    assert {(parent, child) for child, parents in back.parents.items() for parent in parents} == arrows
    assert back.latent == dag.latent


@pytest.mark.parametrize(
    ("dag", "file", "cause"),
    [
        (Dag("G", {"a\\": ()}), "g.dot", "cannot hold the name"),
        (Dag("G", {"A": ()}, kind=Kind.FREE), "g.dagitty", "free"),
        (Dag("G", {"A": ()}), "g.bif", "needs tables"),
        (Dag("G", {"A": ()}), "g.doc", "what format"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(dag, file, cause):
    with pytest.raises(InputError, match=cause):
        write(dag, file)


def test_reading_a_graph_does_not_load_numpy(tmp_path):
    (tmp_path / "g.dot").write_text("digraph { A -> B }")
    code = "import sys; from causaldiagrams.formats.exchange import read; read('g.dot'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "lark" in modules and "numpy" not in modules
