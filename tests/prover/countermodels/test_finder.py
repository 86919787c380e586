import random
import subprocess
import sys
from itertools import product

import pytest

import causaldiagrams as cd
from causaldiagrams.base.budget import Budget
from causaldiagrams.diagram import Diagram, Generator, Kind
from causaldiagrams.elaborate.proofs import bystanders
from causaldiagrams.elaborate.proofs.declared_countermodels import first_refuting
from causaldiagrams.prover.countermodels import finder
from causaldiagrams.prover.countermodels.evaluator import Sides, all_outcomes, holds, table_of
from causaldiagrams.prover.countermodels.finder import find_countermodel
from causaldiagrams.prover.countermodels.functions import function_tables
from causaldiagrams.prover.countermodels.model_text import show_model
from causaldiagrams.prover.countermodels.modular import affine_tables
from causaldiagrams.prover.countermodels.problem import Subproblem
from causaldiagrams.prover.countermodels.satisfiability import solved_tables
from tests.prover.auto.random_theories import random_diagram, random_theory
from tests.support import CASES, ROOT, seeds

GROUP = (CASES / "groups.ctheory").read_text().split("theorem")[0]


def declarations(generators, axioms):
    lines = ["type X, Y"]
    for name, dom, cod, kind, *_ in generators:
        lines.append(
            f"{kind.name.lower()} gen {name} : {' * '.join(dom) or '()'} -> {' * '.join(cod) or '()'}"
        )
    return "\n".join([*lines, *[f"axiom {name} : {lhs} = {rhs}" for name, lhs, rhs in axioms], ""])


@pytest.mark.parametrize("seed", seeds(60))
def test_the_general_evaluator_agrees_with_a_pasted_countermodel(seed):
    rng = random.Random(seed)
    found = None
    while not found:
        generators, axioms = random_theory(rng)
        lhs, rhs = [random_diagram(rng, generators, "XY", "XY", 4) for _ in range(2)]
        found = find_countermodel(
            Sides(lhs, rhs), [Sides(*axiom[1:]) for axiom in axioms], extra=generators, work=30_000
        )
    model = show_model(found.sizes, found.tables, "M")
    text = f"{declarations(generators, axioms)}{model} assert not {lhs} = {rhs} in M"
    theory = cd.loads(text)
    assert theory.check().ok
    table = table_of(lhs, found.sizes, found.tables, Budget(10**9))
    rows = [[row.get(column, 0) for column in all_outcomes(lhs.cod, found.sizes)] for row in table.values()]
    assert theory.model("M").evaluate(lhs, exact=True).rows == rows


def test_false_theorems_are_refuted_unless_they_hold_of_matrices():
    results = cd.load(CASES / "false.ctheory").check().results
    assert [r.name for r in results if r.verdict != "refuted"] == ["not_convex", "not_convex_directly"]


@pytest.mark.parametrize(("equation", "size"), [("inv = id", 3), ("swap ; mul = mul", 6)])
def test_the_smallest_group_that_breaks_a_law(equation, size):
    assert f"G : {size}\n" in cd.loads(f"{GROUP} refute law : {equation}").check()["law"].countermodel


@pytest.mark.parametrize("size", range(1, 7))
@pytest.mark.parametrize("proposer", [function_tables, solved_tables])
def test_a_group_that_does_not_commute_is_found_only_at_six(size, proposer):
    theory = cd.loads(GROUP)
    laws = [
        ("mul * id ; mul", "id * mul ; mul"),
        ("one * id ; mul", "id"),
        ("copy ; inv * id ; mul", "discard ; one"),
    ]
    goal, *axioms = [
        Sides(*[theory.term(side).core for side in sides]) for sides in [("swap ; mul", "mul"), *laws]
    ]
    assert any(proposer(Subproblem(axioms, goal), {"G": size}, Budget(10**8))) == (size == 6)


@pytest.mark.parametrize("seed", seeds(40))
def test_solved_tables_are_those_that_enumeration_finds(seed):
    rng, sizes = random.Random(seed), {"X": 2}
    generators = [Generator("m", ("X", "X"), ("X",)), Generator("s", ("X",), ("X", "X"))]
    sides = [random_diagram(rng, generators, "XX", "X", 3) for _ in range(2)]
    part = Subproblem([Sides(*sides)])

    def functions(label):
        rows, columns = (list(all_outcomes(wires, sizes)) for wires in (label.dom, label.cod))
        for images in product(columns, repeat=len(rows)):
            yield {row: {image: 1} for row, image in zip(rows, images, strict=True)}

    budget = Budget(10**9)
    every = [
        dict(zip(part.generators, each, strict=True)) for each in product(*map(functions, part.generators))
    ]
    models = [tables for tables in every if holds(part.axioms[0], sizes, tables, budget)]
    assert sorted(map(repr, solved_tables(part, sizes, budget))) == sorted(map(repr, models))
    assert all(tables in models for tables in affine_tables(part, sizes, budget))


@pytest.mark.parametrize("word", ["refute", "theorem"])
def test_an_affine_model_of_seven_outcomes(word):
    text = """type M  deterministic gen m : M * M -> M
        axiom law : diagram (x, y : M) { return m(y, m(m(m(x, y), x), y)) } = id * discard
        refute r : diagram (x, y : M) { return m(m(x, m(m(y, y), y)), y) } = id * discard"""
    assert "M : 7" in cd.loads(text.replace("refute", word)).check()["r"].countermodel


def test_every_axiom_counts_even_if_the_goal_does_not_mention_its_generators():
    f, g, h, k = [Diagram.of(Generator(name, ("X",), ("X",))) for name in "fghk"]
    agree, retracts = Sides(g >> f, h >> f), Sides(f >> k, Diagram.identity("X"))
    assert find_countermodel(Sides(g, h), [agree])
    assert not find_countermodel(Sides(g, h), [agree, retracts])


def test_a_type_with_a_stochastic_state_is_not_empty():
    y, z = [Diagram.of(Generator(name, ("X",), ("X",))) for name in "yz"]
    axioms = [Sides(Diagram.discard("E") @ y, Diagram.discard("E") @ z)]
    assert find_countermodel(Sides(y, z), axioms, declared=[Generator("p", (), ("E",))]).sizes["E"] == 0
    assert not find_countermodel(Sides(y, z), axioms, declared=[Generator("p", (), ("E",), Kind.STOCHASTIC)])


def test_a_known_model_refutes_only_if_it_satisfies_the_axioms():
    theory = cd.loads("type X  gen f, g : X -> X  model M { X : 1  f = [[2]]  g = [[3]] }")
    f, g, known = theory.term("f").core, theory.term("g").core, [theory.model("M").core]
    assert first_refuting(Sides(f, g), [Sides(f >> g, g >> f)], known, [], 10_000)[1] == "M"
    assert first_refuting(Sides(f, g), [Sides(f >> f, f)], known, [], 10_000) is None


def test_mechanisms_are_pasted_back():
    text = "dag G { T -> B -> R;  T -> R;  E }\n"
    model = cd.loads(text + "refute linked : [T, R] = [T] * [R]").check()["linked"].countermodel
    assert cd.loads(f"{text}{model} assert not [T, R] = [T] * [R]").check().ok


def test_an_empty_type_is_pasted_back():
    text = """type X, E  gen y, z : X -> X  gen k : X -> E  gen r : () -> E  stochastic gen j : E -> X
        axiom given : discard(E) * y = discard(E) * z
        axiom mentions : r * k ; j * j = r * k ; swap ; j * j\n"""
    model = cd.loads(text + "refute same : y = z").check()["same"].countermodel
    assert "E : 0" in model
    assert cd.loads(f"{text}{model} assert not y = z").check().ok


def test_a_wide_diagram_is_compared_on_a_few_rows():
    wires = Diagram.identity(["X"] * 60)
    assert find_countermodel(Sides(wires, Diagram.swap("X", ["X"] * 59)), []).sizes == {"X": 2}


def test_numpy_and_sympy_are_not_loaded():
    script = f"""import sys, causaldiagrams as cd
assert cd.loads({GROUP + "refute law : inv = id"!r}).check().ok
assert not {{"numpy", "sympy"}} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("values", "equation", "words"),
    [
        ("f = { lo -> hi  hi -> lo }", "f = id", "on lo, the left gives hi and the right lo"),
        (
            "f = [[1, 0], [2, 1]]",
            "f = id",
            "on hi, the outcome lo has weight 2 on the left and 0 on the right",
        ),
        ("f = [[1, 0], [2, 1]]", "f ; discard = discard", "on hi, the weight is 3 on the left and 1 on"),
    ],
)
def test_weights_are_not_worded_as_outcomes(values, equation, words):
    text = f"type X  gen f : X -> X  model M {{ X : {{lo, hi}}  {values} }}  refute r : {equation}"
    assert words in cd.loads(text).check()["r"].explanation


def test_the_goals_generators_come_first_and_constants_take_one_row():
    text = (
        "type X  gen a : X * X -> X  deterministic gen z : X -> X  axiom c : swap ; a = a  refute r : z = id"
    )
    lines = cd.loads(text).check()["r"].countermodel.splitlines()
    assert lines[2].startswith("  z = ") and lines[3] == "  a = { _, _ -> 0 }"


@pytest.mark.parametrize("table", [{(0,): {(1,): 1}, (1,): {(1,): 1}}, {(0,): {(1,): 1}}, {(0,): {(0,): 0}}])
def test_a_proposed_table_must_have_the_generators_type(table, monkeypatch):
    label = Generator("f", ("X",), ("X",))
    monkeypatch.setattr(
        finder._Finder, "smallest", lambda self, _: self._completed({"X": 1}, {label: table}, (0,))
    )
    assert not find_countermodel(Sides(Diagram.of(label), Diagram.identity("X")), [])


IDEMPOTENT = "type X  stochastic gen e : X -> X  axiom idem : e ; e = e\n"
BALANCED = "e ; copy ; id * e = e ; copy ; e * id"


@pytest.mark.parametrize(
    ("theory", "equation"),
    [
        (IDEMPOTENT, BALANCED),
        (IDEMPOTENT + "gen s : () -> ()  deterministic gen n : X -> X  axiom i : n ; n = id\n", BALANCED),
        (IDEMPOTENT + "stochastic gen g : X -> X  axiom d : g = e ; e ; e\n", BALANCED.replace("e", "g")),
        # A coin whose `or` with another is itself: no probability but 0 and 1 does that.
        (
            "type X  stochastic gen c : () -> X  deterministic gen m : X * X -> X\n"
            "axiom a : c * c ; m = c  axiom b : swap ; m = m  axiom i : copy ; m = id\n"
            "axiom s : m * id ; m = id * m ; m\n",
            "c ; copy = c * c",
        ),
    ],
)
def test_what_holds_of_stochastic_matrices_may_fail_of_relations(theory, equation):
    result = cd.loads(f"{theory}refute r : {equation}").check()["r"]
    assert result.verdict == "refuted" and " in Rel {" in result.countermodel
    pasted = cd.loads(f"{theory}{result.countermodel}\nassert not {equation}").check()
    assert [result.verdict for result in pasted.results] == ["holds", "holds"]


def test_relations_refute_nothing_that_follows():
    assert cd.loads(f"{IDEMPOTENT}refute r : e ; e ; e = e").check()["r"].verdict == "proved"


def test_relations_need_no_numpy():
    text = f"{IDEMPOTENT}refute r : {BALANCED}"
    code = f"import sys, causaldiagrams as cd; assert cd.loads({text!r}).check().ok\n"
    code += "assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


BYSTANDERS = "type X\n" + "".join(f"gen f{n} : X -> X  axiom a{n} : f{n} ; f{n} = id\n" for n in range(30))


def test_a_countermodel_leaves_out_many_axioms_that_do_not_bear_on_it(monkeypatch):
    solved, has_model = [], bystanders.has_model
    monkeypatch.setattr(bystanders, "has_model", lambda *part: solved.append(part) or has_model(*part))
    results = cd.loads(BYSTANDERS + "".join(f"refute r{n} : f{n} = id\n" for n in range(30))).check().results
    assert all(result.ok and result.countermodel.count("=") == 1 for result in results)
    assert len(solved) == 30
    assert cd.loads(f"{BYSTANDERS}{results[0].countermodel} assert not f0 = id").check().ok


@pytest.mark.parametrize(
    "collapse",
    [
        "deterministic gen c : () -> X  axiom one : discard ; c = id",
        "type Y  gen i : X -> Y  gen j : Y -> X  deterministic gen c : () -> Y\n"
        "axiom embeds : i ; j = id  refute between : f1 = id  axiom one : discard ; c = id(Y)",
        "axiom one : swap(X, X) = id(X * X)",
    ],
)
def test_the_axioms_left_out_still_count(collapse):
    goal = "deterministic gen g : X -> X  refute before : g = id"
    results = cd.loads(f"{BYSTANDERS}{goal}\n{collapse}\ntheorem after : g = id").check()
    assert (results["before"].verdict, results["after"].verdict) == ("refuted", "unproved")


def test_a_step_that_follows_is_not_searched_for_a_large_countermodel(monkeypatch):
    monkeypatch.setattr(finder._Finder, "_large", lambda _: pytest.fail("the search went on"))
    assert "follows `by auto`" in cd.loads(f"{GROUP} theorem t : inv ; inv = id").check()["t"].explanation
