"""Printed proofs: the kernel accepts each, and its last term is the printed formula on any positive table."""

import random
import re
from contextlib import suppress

import numpy as np
import pytest

import causaldiagrams as cd
from causaldiagrams import Dag
from causaldiagrams.base.errors import Unanswerable
from causaldiagrams.causal.derivations import long_chains
from causaldiagrams.causal.formulas.factors import Probability, Sum
from causaldiagrams.causal.formulas.notation import TEXT, show_query
from causaldiagrams.causal.identification.verdict import identify
from causaldiagrams.causal.query import Item, Query, Variable, as_wires
from causaldiagrams.formats.ctheory_writer import write_dag
from tests.causal.graphs import PROBLEMS, dag_of, dag_of_problem, disjoint_sets, random_dag
from tests.causal.test_identification import nested_napkins
from tests.support import seeds


def value(product, names, table, fixed):
    """On a table with an axis for each of `names`."""

    def summed(array, variables):
        return array.sum(axis=tuple(map(names.index, variables)), keepdims=True)

    def evaluated(factors):
        total = np.ones([1] * len(names))
        for factor in factors:
            if isinstance(factor, Probability):
                assert not factor.intervened
                joint = summed(table, set(names) - factor.free)
                total = total * joint / summed(joint, factor.head)
            elif isinstance(factor, Sum):
                total = total * summed(evaluated(factor.factors), factor.bound)
            else:
                total = total * evaluated(factor.numerator) / evaluated(factor.denominator)
        return total

    return np.broadcast_to(evaluated(product), table.shape)[
        tuple(1 if name in fixed else slice(None) for name in names)
    ]


def checked(text, query):
    found = cd.loads(text).identify(query)
    report = cd.loads(text + found.proof).check()
    assert report.ok and report.results, f"{text}{found.proof}{report}"
    assert not any(result.warnings for result in report.results)
    if found:
        cited = set(re.findall(r"  by (\w+?)\d*$", found.proof, re.MULTILINE))
        assert cited <= {"product", "rule", "joint", "part"}
    return found


def check_certificate(dag, query):
    found = checked(write_dag(dag, "G"), query)
    if found and len(dag.observed) <= 14:
        table = np.random.default_rng(0).uniform(0.05, 1, [2] * len(dag.observed))
        derivation = found.certificate.derivation
        last, printed = (
            value(product, dag.observed, table, derivation.fixed)
            for product in (derivation.result, found.formula.factors)
        )
        assert np.allclose(last, printed, rtol=0, atol=1e-12), found.proof
    return found


def random_case(rng, selecting=False, size=None):
    """Mostly one that is identifiable, though not by adjustment."""
    for _ in range(rng.choice([1, 100, 100])):
        count = size or rng.randint(4, 9)
        density = rng.uniform(2, 4) / count
        dag = random_dag(rng, count, density, rng.randint(1, count), rng.randint(0, 1))
        order = [name for name in dag.order if name in dag.observed]
        selected = [order.pop(rng.randrange(count))] if selecting else []
        dag = Dag("G", dag.parents, dag.latent, selected=selected) if selecting else dag
        sizes = rng.choice([0, 0, 1, 2]), rng.randint(1, 2), rng.choice([0, 0, 1, 2])
        targets, do, given = disjoint_sets(rng, order[:-1], *sizes)
        targets, given = [order[-1], *targets], given + selected * (rng.random() < 0.3)
        fixed = [name for name in do + given if name in selected or rng.random() < 0.2]
        query = Query(
            as_wires(targets),
            tuple(
                Item(Variable(v), ("true",) * (v in fixed) or None, intervened=v in do) for v in do + given
            ),
        )
        with suppress(Unanswerable):
            found = identify(dag, query)
            if found and not found.adjustment_sets and re.search("[Σ/]", str(found.formula)):
                break
    return dag, show_query(query, TEXT)


FRONT_DOOR = "dag G { X -> M -> Y;  X <-> Y }\n"
NAPKIN = "dag G { W -> Z -> X -> Y;  W <-> X;  W <-> Y }\n"


def cited(proof):
    return re.findall(r"  by (\w+)$", proof, re.MULTILINE)


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["name"])
def test_known_problems(problem):
    conditions = [*problem["given"], f"do({', '.join(problem['do'])})"]
    query = f"P({', '.join(problem['outcome'])} | {', '.join(conditions)})"
    assert check_certificate(dag_of_problem(problem), query).identifiable == problem["identifiable"]


@pytest.mark.parametrize("selecting", [False, True])
def test_random_problems(selecting):
    for seed in seeds(10):
        dag, query = random_case(random.Random(seed), selecting)
        with suppress(Unanswerable):
            if not cd.loads(write_dag(dag, "G")).identify(query):
                continue
        check_certificate(dag, query)


def test_the_textbooks_derivations():
    back_door = checked("dag G { Z -> X -> Y;  Z -> Y }\n", "P(Y | do(X))")
    assert cited(back_door.proof) == ["product", "rule3", "rule2"]
    front_door = checked(FRONT_DOOR, "P(Y | do(X))")
    assert cited(front_door.proof) == ["product", "rule2", "rule3", "product", "rule3", "rule2", "rule2"]
    rows = front_door.certificate.latex().splitlines()
    assert rows[-2] == rf"  &= {front_door.formula.latex()} && \text{{rule 2}}" and len(rows) == 10


def test_the_last_term_as_written_is_the_formula_on_a_table_that_does_not_fit():
    """The complete DAG reads any table, through the evaluator and not through the derivation's data."""
    found = cd.loads(NAPKIN).identify("P(Y | do(X))")
    let = next(line for line in found.proof.splitlines() if line.startswith("let"))
    last = found.proof.splitlines()[-1].removeprefix("  = ").rpartition("by")[0]
    table = np.random.default_rng(1).integers(1, 50, [2] * 4)
    columns = dict(zip("WZXY", np.indices(table.shape).reshape(4, -1).tolist(), strict=True))
    theory = cd.loads("dag Complete { W -> Z -> X -> Y;  W -> {X, Y};  Z -> Y }\n" + let)
    frame = pytest.importorskip("pandas").DataFrame({**columns, "n": table.ravel()})
    written = theory.eval(last, theory.fit(frame, weight="n", fitted=True))
    printed = value(found.formula.factors, "WZXY", table, {})[0, 0]
    assert np.allclose([[written[x, y] for y in range(2)] for x in range(2)], printed)


def test_a_changed_line_is_not_accepted():
    proof = cd.loads(FRONT_DOOR).identify("P(Y | do(X))").proof
    assert not cd.loads(FRONT_DOOR.replace("}", "; X -> Y }") + proof).check().ok
    proof = cd.loads(NAPKIN).identify("P(Y | do(X))").proof
    report = cd.loads(NAPKIN + proof.replace("w = P(W)();  x, y", "w = P(W | Z)(z);  x, y")).check()
    assert report["joint"].ok and not report["effect"].ok


def test_nested_ratios_have_a_lemma_each():
    assert check_certificate(nested_napkins(3), "P(Y | do(X))").proof.count("theorem") <= 7


def test_the_steps_for_nested_ratios_grow_only_with_their_number():
    assert len(cited(nested_napkins(14).identify("Y", "X").proof)) <= 14 * 18
    check_certificate(nested_napkins(4), "P(Y | do(X))")


@pytest.mark.parametrize(
    ("edges", "query"),
    [
        # A covariate descends from a treatment, so it comes in by rule 1.
        ("A->W W->Z Z->B B->Y A->Y Z<->Y", "P(Y | do(A, B))"),
        # A variable of another district stands between two of one.
        ("X->M M->A A->N N->B X<->A X<->B", "P(A, N, B | do(X))"),
        ("X->M M->Y X<->Y Y->E", "P(Y | do(X), E = yes)"),
        ("W->Z Z->X X->Y W<->X W<->Y", "P(Y = 1 | do(X = -0.5))"),
        ("X->M M->Y X<->Y", "E(Y | do(X), M in {a, b})"),
        ("Z->X Z->Y X->Y", "P(Y[X = a] | Z)"),
        ("S->A S->B A->Y B->Y A->E X->E", "P(Y | do(X), E, S)"),
        ("Y->X", "P(Y | do(X))"),
        ("X->Y", "P(Y | X)"),
    ],
)
def test_special_shapes(edges, query):
    assert checked(write_dag(dag_of(edges), "G"), query)


@pytest.mark.parametrize(
    ("edges", "query", "assumed"),
    [
        ("U -> X -> Y", "P(Y | do(X), U)", ["U || X"]),
        ("U -> Z -> Y;  X -> Y", "P(Y | do(X, U = a), Z)", ["Z || X, U"]),
        ("U -> X -> Y", "P(Y | do(X, U))", []),
    ],
)
def test_a_latent_condition_is_assumed_possible(edges, query, assumed):
    proof = checked(f"dag G {{ latent U;  {edges} }}\n", query).proof
    assert re.findall(r"full\(G\[(.*)\]\)", proof) == assumed


def test_a_long_chain_is_proved_a_stretch_at_a_time(monkeypatch):
    def plan(length):
        edges = " ".join(f"X{i}->Z{i} Z{i}->X{i + 1} Z{i}->Z{i + 1} X{i}<->Y" for i in range(length))
        return dag_of(f"{edges} Z{length}->Y"), f"P(Y | do({', '.join(f'X{i}' for i in range(length))}))"

    monkeypatch.setattr(long_chains, "LONG", 3)
    found = check_certificate(*plan(4))
    assert "part" in cited(found.proof) and "Lemma 2" in found.certificate.latex()
    assert all(line.formula.diagram() for chain in found.certificate.chains() for line in chain)
    short, long = (cd.loads(write_dag(dag, "G")).identify(q).proof for dag, q in map(plan, (8, 32)))
    assert long.count("P(") < 8 * short.count("P(")  # the whole formula on each line would give 16


def test_a_proof_fits_the_file_that_it_follows():
    text = """dag `my dag` { `in` -> ratio -> Given -> given;  `in` <-> Given;  `in` <-> given }
        dag Twin { `in` -> ratio -> Given -> given }
        gen ratio2 : ratio -> ratio
        axiom effect : positive(`my dag`)
        axiom joint : positive(Twin)
    """
    proof = cd.loads(text).identify("P(given | do(Given))", "`my dag`").proof
    assert "axiom" not in proof and cd.loads(text + proof).check()["effect2"].ok


def test_a_dag_from_elsewhere_is_declared(tmp_path):
    assert cd.loads(dag_of("X->M M->Y X<->Y").identify("Y", do="X").proof).check()["effect"].ok
    (tmp_path / "g.dagitty").write_text("dag { X -> Y  X <-> Y }")
    assert cd.loads(cd.load(tmp_path / "g.dagitty").identify("P(Y | do(X))").proof).check().ok
    text = "theory T { " + FRONT_DOOR + "}\n"
    assert cd.loads(text + cd.loads(text).identify("P(Y | do(X))", "T.G").proof).check()["effect"].ok


@pytest.mark.parametrize(
    ("text", "query", "cause"),
    [
        (FRONT_DOOR, "P(Y[X = 1] | X = 0)", "compares worlds"),
        (
            FRONT_DOOR + "axiom rule2 : [X] = [X]\naxiom identify : [X] = [X]",
            "P(Y | do(X))",
            "hides the tactic",
        ),
    ],
)
def test_what_has_no_proof_says_why(text, query, cause):
    with pytest.raises(cd.InputError, match=cause):
        _ = cd.loads(text).identify(query).proof


@pytest.mark.parametrize("name", ["product", "rule2"])
@pytest.mark.parametrize("text", [FRONT_DOOR, "dag G { W -> Z -> X -> Y;  W <-> X;  W <-> Y }\n"])
def test_a_proof_is_one_step_where_an_equation_hides_a_rule(text, name):
    text += f"axiom {name} : [X] = [X]\n"
    proof = cd.loads(text).identify("P(Y | do(X))").proof
    assert cited(proof) == ["identify"]
    assert cd.loads(text + proof).check()["effect"].ok


def by_identify(dag_text, equation, positive=True):
    axiom = "axiom o : positive(G)\n" * positive
    return cd.loads(f"{dag_text}{axiom}theorem t in G : {equation} by identify").check()["t"]


def test_the_tactic_proves_exactly_the_valid_adjustments():
    verdicts = []
    for seed in seeds(40):
        rng = random.Random(seed)
        dag = random_dag(rng, 6, 0.35, rng.randint(0, 1))
        y, x, z = disjoint_sets(rng, dag.observed, 1, rng.randint(1, 2), rng.randint(1, 3))
        done, seen = ", ".join(x), ", ".join(z)
        equation = f"P({y[0]} | do({done})) = {'id * ' * len(x)}P({seen}) ; P({y[0]} | {done}, {seen})"
        verdicts.append(by_identify(write_dag(dag, "G"), equation).ok)
        assert verdicts[-1] == dag.adjusts(x, y, z), (dag.parents, equation)
    assert 5 < sum(verdicts) < len(verdicts) - 5


def test_the_tactic_works_either_way_and_in_a_larger_diagram():
    formula = "diagram (x : X) { return P(Y | M, X)(P(M | X)(x), P(X)()) }"
    assert by_identify(FRONT_DOOR, f"{formula} = P(Y | do(X))").ok
    assert by_identify(
        FRONT_DOOR + "gen f : Y -> Y\n", f"P(Y | do(X = a)) ; f = P(X | do(X = a)) ; {formula} ; f"
    ).ok
    assert "positive" in by_identify(FRONT_DOOR, f"P(Y | do(X)) = {formula}", positive=False).explanation
    assert "P(M | X)" in by_identify(FRONT_DOOR, "P(Y | do(X)) = ?").explanation


def test_the_tactic_says_what_is_wrong():
    assert "hedge" in by_identify("dag G { X -> Y;  X <-> Y }\n", "P(Y | do(X)) = P(Y | X)").explanation
    wrong = by_identify("dag G { Z -> X -> Y;  Z -> Y }\n", "P(Y | do(X)) = P(Y | X)")
    assert not wrong.ok and "X <- Z -> Y is open" in wrong.explanation


def test_the_tactic_accepts_the_last_line_of_a_printed_proof():
    for seed in seeds(6):
        dag, query = random_case(random.Random(seed))
        text = write_dag(dag, "G")
        if found := cd.loads(text).identify(query):
            lets = "".join(re.findall(r"^let (?:.*\}|.*\{\n(?s:.*?)\n\})\n", found.proof, re.MULTILINE))
            last = found.proof.rpartition("\n  = ")[2].rpartition("  by ")[0] or query
            assert by_identify(text + lets, f"{query} = {last}").ok, text + found.proof


def test_a_proof_warns_that_a_function_may_rule_positivity_out():
    assert "# Note: `X` has no noise" in dag_of("Z->X Z->Y X->Y", deterministic="X").identify("Y", "X").proof


@pytest.mark.parametrize("mark", ["", "deterministic U"])
def test_a_proof_says_if_a_function_may_rule_out_the_support_that_it_assumes(mark):
    text = f"dag G {{ A -> U;  Y;  latent U;  {mark} }}\n"
    proof = cd.loads(text).identify("P(Y | A, U)").proof
    assert "full(G[A, U])" in proof and cd.loads(text + proof).check().ok
    assert ("`U` has no noise of its own" in proof) == bool(mark)
