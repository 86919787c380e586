"""Identification from other sources, against enumeration of random models and against dosearch's verdicts."""

import json
import random
from functools import cache, partial

import numpy as np
import pytest
from click.testing import CliRunner

import causaldiagrams as cd
from causaldiagrams.base import limits
from causaldiagrams.base.budget import Budget
from causaldiagrams.causal.formulas.effects import Effect
from causaldiagrams.causal.formulas.factors import Probability, Ratio, Setting, Sum, bottom_up
from causaldiagrams.causal.formulas.problem import SourcesProblem
from causaldiagrams.causal.sources.search import RuleSearch
from causaldiagrams.cli.main import ctheory
from causaldiagrams.syntax.parser import parse_term
from tests.causal.graphs import HiddenModel, dag_text, disjoint_sets, query_text, random_dag
from tests.causal.tactics.lines import rule_holds
from tests.causal.test_model_pairs import assert_refutes
from tests.support import OUTSIDE, needs_outside_files, seeds

POSITIONS = {"false": 0, "true": 1, "town": 0, "lab": 1, "any": 0}
SURROGATE = "dag G { Diet -> Fat -> Heart; Diet <-> Fat; Diet <-> Heart }\n"
MOVE = "dag G { Site -> Age -> {Drug, Cured}; Drug -> Cured; Drug <-> Cured }\n"
TRIAL = "P(Cured | Age, do(Drug), Site = lab)"


class AtHand:
    """Evaluates a formula on the sources' tables alone. What they lack is NaN, which spoils the result."""

    def __init__(self, model, sources):
        self.model, self.axes, self.sources = model, model.dag.observed, list(map(Effect.of, sources))

    def product(self, factors):
        values = {}
        for factor in bottom_up(factors):
            values[factor] = self._factor(factor, lambda parts: self._times(values[part] for part in parts))
        return self._times(values[factor] for factor in factors)

    def at(self, array, outcomes):
        for name, outcome in outcomes.items():
            axis = self.axes.index(name)
            array = array.take([POSITIONS[outcome] % array.shape[axis]], axis)
        return array

    def _times(self, arrays):
        total = np.ones([1] * len(self.axes))
        for array in arrays:
            total = total * array
        return total

    def _factor(self, factor, times):
        if isinstance(factor, Ratio):
            return times(factor.numerator) / times(factor.denominator)
        if isinstance(factor, Sum):
            settings = {part.variable: part.outcome for part in factor.factors if isinstance(part, Setting)}
            return self.model.summed(self.at(times(factor.factors), settings), factor.bound - set(settings))
        return self._read(factor) if isinstance(factor, Probability) else 1

    def _read(self, factor):
        known = np.nan
        for source in self.sources:
            shown = factor.head | factor.given - source.given
            fits = factor.intervened == source.intervened and source.given <= factor.given
            if fits and shown <= source.targets:
                table = self.model.probability(source.targets, source.given, source.intervened)
                for name, outcome in source.fixed.items():
                    mask = np.where(np.arange(2) == POSITIONS[outcome], 1, np.nan)
                    table = table * mask.reshape([2 if axis == name else 1 for axis in self.axes])
                joint = self.model.summed(table, source.targets - shown)
                known = np.fmax(known, joint / self.model.summed(joint, factor.head))
        return known


def verdict(text, query, sources, proves=True):
    """True, False or None, after checking the formula on a random model and the proof in the kernel."""
    theory = cd.loads(text)
    try:
        found = theory.identify(query, sources=sources)
    except cd.Unanswerable:
        return None
    if not found.identifiable:
        if proves:
            assert_refutes(text, query, sources)
        return False
    model, effect = HiddenModel(theory.dag("G"), 0), Effect.of(found.query)
    at_hand = AtHand(model, found.sources)
    truth = at_hand.at(model.probability(effect.targets, effect.given, effect.intervened), effect.fixed)
    for formula in (found.formula.factors, found.certificate.derivation.result):
        assert np.allclose(at_hand.at(at_hand.product(formula), effect.fixed), truth), (text, sources, found)
    if proves:
        report = cd.loads(text + found.proof).check()
        assert report.ok and report.results, (text, sources, found.proof, report)
    return True


def random_problem(rng, size, kind):
    dag = random_dag(rng, size, 0.5, confounded=rng.randint(1, size), latent=rng.randint(0, 1))
    order = [name for name in dag.order if name in dag.observed]
    y = rng.sample(order[size // 2 :], rng.choice([1, 1, 2]))
    x, z = disjoint_sets(
        rng, [name for name in order if name not in y], rng.randint(1, 2), rng.random() < 0.3
    )
    sources = []
    for _ in range(rng.randint(1, 4)):
        sizes = [rng.choice([0, 1, 1, 2]), kind in ("conditions", "all") and rng.random() < 0.6]
        sizes.append(rng.randint(0, 2) if kind in ("surveys", "all") else 0)
        done, seen, _, shown = disjoint_sets(rng, order, *sizes, size)
        if kind in ("conditions", "all"):
            done, seen = ([f"{n} = true" if rng.random() < 0.4 else n for n in some] for some in (done, seen))
        sources += [query_text(shown, done, seen)] if shown else []
    if kind in ("conditions", "all") and rng.random() < 0.4:
        x[0] += rng.choice([" = true", " = false"])
    return dag_text(dag), query_text(y, x, z), sources or [query_text(order)]


@pytest.mark.parametrize("seed", seeds(30))
def test_experiments_are_always_decided(seed):
    rng = random.Random(seed)
    assert verdict(*random_problem(rng, rng.randint(4, 7), "experiments")) is not None


@pytest.mark.parametrize("kind", ["surveys", "conditions", "all"])
@pytest.mark.parametrize("seed", seeds(10))
def test_each_verdict_on_other_sources_has_its_certificate(seed, kind):
    rng = random.Random(seed)
    verdict(*random_problem(rng, rng.randint(4, 6), kind))


@needs_outside_files
def test_all_that_dosearch_decides():
    for problem in json.loads((OUTSIDE / "sources.json").read_text(encoding="utf-8")):
        found = verdict(f"dag G {{ {problem['dag']} }}\n", problem["query"], problem["sources"])
        assert found == problem["dosearch"] or not (problem["dosearch"] or problem["complete"]), problem


@pytest.mark.parametrize(
    ("text", "query", "sources", "formula"),
    [
        ("dag G { A -> B }\n", "P(A, B)", ["P(A)", "P(B | A)"], "P(B | A) P(A)"),
        (SURROGATE, "P(Heart | do(Fat))", ["P(Fat, Heart | do(Diet))"], "P(Heart | Fat, do(Diet = any))"),
        (
            MOVE,
            "P(Cured | do(Drug), Site = town)",
            [TRIAL, "P(Age | Site = town)"],
            "Σ_Age P(Cured | Site = lab, Age, do(Drug)) P(Age | Site = town)",
        ),
        (
            "dag G { E -> O -> In; selected In }\n",
            "P(O | do(E))",
            ["P(E, O | In = true)", "P(O)"],
            "[P(O) P(E | O, In = true)] / [Σ_{O'} P(O') P(E | O', In = true)]",
        ),
    ],
)
def test_the_classic_formulas(text, query, sources, formula):
    assert verdict(text, query, sources)
    assert str(cd.loads(text).identify(query, sources=sources).formula) == formula


@pytest.mark.parametrize(
    ("text", "query", "sources"),
    [
        (MOVE, "P(Cured | do(Drug), Site = town)", [TRIAL, "P(Age | Site = lab)"]),
        (MOVE, "P(Cured | do(Drug), Site = town)", ["P(Age, Cured | do(Drug), Site = lab)"]),
        (MOVE, "P(Cured | do(Drug), Site = town)", ["P(Cured | do(Drug), Site = lab)", "P(Age | Site)"]),
        ("dag G { X -> Y }\n", "P(Y | do(X))", ["P(X)", "P(Y)"]),
        ("dag G { X -> Y }\n", "P(Y | do(X))", ["P(Y | do(X = low))"]),
        ("dag G { Z -> {X, Y}; X -> Y }\n", "P(Y | do(X))", ["P(X, Y)", "P(Z)"]),
        ("dag G { X -> Y }\n", "P(Y)", ["P(Y | X)"]),
        ("dag G { X -> Y }\n", "P(Y | do(X))", ["P(Y)"]),
        (
            "dag G { {A, B} -> Y; A <-> Y; B <-> Y }\n",
            "P(Y | do(A, B))",
            ["P(B, Y | do(A))", "P(A, Y | do(B))"],
        ),
    ],
)
def test_two_models_where_the_sources_fall_short(text, query, sources):
    assert verdict(text, query, sources) is False


@pytest.mark.parametrize(
    ("edges", "query", "sources"),
    [
        pytest.param(
            "X -> A -> B; C -> B; X <-> D; D <-> B; A <-> C",
            "P(A, B | do(X), D, C)",
            ["P(X, A, B, C, D)"],
            id="a run of kernels is a ratio",
        ),
        pytest.param(
            "{A, X} -> B -> C -> Y; A <-> C; A <-> X; B <-> Y",
            "P(Y | do(X))",
            ["P(X, A, B, C, Y)"],
            id="a ratio within a sum",
        ),
        pytest.param(
            "B; X <-> Y",
            "P(Y | do(X, B))",
            ["P(X | do(B), Y)", "P(B | do(Y), X)", "P(Y, B | X)", "P(X, B | do(Y))"],
            id="the search puts two sums in one",
        ),
    ],
)
def test_plans_that_random_problems_seldom_need(edges, query, sources):
    assert verdict(f"dag G {{ {edges} }}\n", query, sources)


def test_a_district_that_one_source_has_is_read_off_with_no_ratio():
    text = "dag G { X -> {Z, A, U}; U -> {Z, A, B}; {Z, A} -> B; Z <-> A; latent U }\n"
    query, sources = "P(B, A | do(X))", ["P(X, Z | do(A))", "P(Z | do(X))", "P(B, A | do(X), Z)"]
    assert verdict(text, query, sources)
    assert "/" not in str(cd.loads(text).identify(query, sources=sources).formula)


def test_an_outcome_of_the_query_goes_into_a_ratio():
    sources = ["P(Y, Z | do(X = true))", "P(X)"]
    assert verdict(
        "dag G { X -> Y -> Z }\n", "P(Y | do(X = true), Z = false)", ["P(Y | do(X = true))", "P(Z | Y)"]
    )
    assert verdict("dag G { X -> Y -> Z }\n", "P(Y | do(X), Z)", sources) is False


def test_a_condition_that_is_idle_serves_the_source_in_the_formula_as_in_its_proof():
    found = cd.loads("dag G { X -> Y; Z }").identify("P(Y | do(X, Z))", sources=["P(Y | do(X, Z))"])
    assert str(found.formula) == "P(Y | do(X, Z))" and not found.certificate.derivation.lines


@pytest.mark.parametrize("seed", seeds(4))
def test_the_search_finds_what_the_rules_can(seed):
    rng = random.Random(seed)
    dag = random_dag(rng, 4, 0.5, confounded=rng.randint(0, 3))
    sources = [
        disjoint_sets(rng, dag.observed, rng.randint(2, 3), rng.random() < 0.3, rng.randint(0, 1))
        for _ in "abc"
    ]
    derivable = closure_of_the_rules(dag, sources)
    known = [parse_term(query_text(head, done, seen), "").query for head, seen, done in sources]
    for _ in range(20):
        head, seen, done = disjoint_sets(
            rng, dag.observed, rng.randint(1, 2), rng.randint(0, 1), rng.randint(0, 2)
        )
        problem = SourcesProblem(dag, parse_term(query_text(head, done, seen), "").query, known)
        found = problem.least.free <= problem.measured and RuleSearch(problem).run(Budget(10**9))
        assert bool(found) == (tuple(map(frozenset, (head, seen, done))) in derivable), (head, seen, done)


def closure_of_the_rules(dag, sources):
    """Every term that follows, one variable at a time, with each rule judged by networkx."""
    holds = cache(partial(rule_holds, dag))
    terms = [tuple(map(frozenset, source)) for source in sources]
    found = set(terms)
    for head, seen, done in terms:
        new = [(head | h, s, d) for h, s, d in found if (s | h, d) == (seen, done)]
        new += [(head | h, seen, d) for h, s, d in found if (s, d) == (seen | head, done)]
        for one in (frozenset([name]) for name in dag.observed):
            given, do = seen - one, done - one
            if one < head:
                new += [(head - one, seen, done), (head - one, seen | one, done)]
            forms = {
                (head, given, do): (1, 3),
                (head, given | one, do): (1, 2),
                (head, given, do | one): (2, 3),
            }
            for form, rules in forms.items():
                shared = set(rules).intersection(forms[head, seen, done])
                if not one <= head and len(shared) == 1 and holds(*shared, head, one, given, do):
                    new.append(form)
        terms += set(new) - found
        found.update(new)
    return found


def test_a_number_is_one_outcome_however_it_is_spelt():
    assert cd.loads("dag G { X -> Y }").identify("P(Y | do(X = 1.0))", sources=["P(Y | do(X = 1))"]).formula


def test_arms_that_may_cover_a_variable_get_a_hint():
    with pytest.raises(cd.Unanswerable) as raised:
        cd.loads("dag G { X -> Y }").identify(
            "P(Y | do(X))", sources=["P(Y | do(X = 0))", "P(Y | do(X = 1))"]
        )
    assert "every outcome of `X`" in raised.value.hint


def test_means_and_events():
    theory, sources = cd.loads(SURROGATE), ["P(Diet, Fat, Heart)", "P(Fat, Heart | do(Diet))"]
    assert str(theory.identify("E(Heart | do(Fat = 1))", sources=sources).formula).startswith("Σ_Heart Heart")
    found = cd.loads("dag G { Z -> Y; X -> Y; X <-> Y }").identify(
        "P(Y | do(X), Z != a)", sources=["P(Y | Z, do(X))", "P(Z)"]
    )
    assert str(found.formula) == "[Σ_Z 1(Z != a) P(Y | Z, do(X)) P(Z)] / [Σ_Z 1(Z != a) P(Z)]"


def test_two_hundred_variables():
    names = [f"{letter}{index}" for index in range(50) for letter in "ZXMY"]
    lines = [f"Z{i} -> X{i} -> M{i} -> Y{i}; Z{i} <-> X{i}; Z{i} <-> M{i}" for i in range(50)]
    theory = cd.loads(f"dag G {{ {'; '.join(lines)}; {' -> '.join(names[3::4])} }}")
    query = query_text(["Y49"], names[1::4])
    experiments = [names[start::20] for start in range(0, 20, 4)]
    sources = [query_text([name for name in names if name not in done], done) for done in experiments]
    assert theory.identify(query, sources=sources).formula
    assert not theory.identify(query, sources=sources[1:]).identifiable


def test_a_claim_is_undecided_past_the_limit(monkeypatch):
    text = "dag G { E -> O -> In }\nassert identifiable(P(O | do(E)) from P(E, O | In = true), P(O))"
    assert cd.loads(text).check().ok
    monkeypatch.setattr(limits, "SOURCES_WORK", 100)
    (result,) = cd.loads(text).check().results
    assert result.verdict == "undecided" and "reached its limit" in str(result)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("identify P(Y | do(X)) from E(Y | X)", "it is a mean"),
        ("identify P(Y | do(X)) from P(Y = a | X)", "only some outcomes of `Y`"),
        ("identify P(Y | do(X)) from P(Y | X != a)", "one outcome, or none"),
        ("identify P(Y | do(X)) from P(Y, U)", "`U` is latent"),
        ("identify P(Y | do(X)) from P(Y | Y)", "names `Y` twice"),
        ("identify P(Y | do(X)) from P(Y[X = a])", "counterfactual"),
        ("identify P(Y | do(X)) from P(W) in G", "`W` is not a variable"),
        ("identify P(Y | do(X)) from [Y | X, U]", "expected one query"),
        ("assert identifiable(comb(G) from P(X, Y))", "takes no `from`"),
        ("assert inferential([Y || X] from P(X, Y))", "takes no `from`"),
    ],
)
def test_a_bad_source_is_an_error_at_its_place(statement, message):
    with pytest.raises(cd.InputError, match=message) as raised:
        cd.loads(f"dag G {{ U -> {{X, Y}}; X -> Y; latent U }}\n{statement}")
    assert raised.value.place.column > statement.index("from")


def test_the_command_takes_sources(tmp_path):
    (file := tmp_path / "diet.ctheory").write_text(SURROGATE, encoding="utf-8")
    arguments = ["identify", str(file), "P(Heart | do(Fat))", "--from", "P(Diet)", "--from"]
    drawn = tmp_path / "formula.svg"
    found = CliRunner().invoke(ctheory, [*arguments, "P(Fat, Heart | do(Diet))", "--json", "-o", str(drawn)])
    assert json.loads(found.stdout)["formula"] == "Σ_Diet P(Heart | Fat, do(Diet)) P(Diet)"
    assert "do(Diet)" in drawn.read_text(encoding="utf-8")
    refuted = CliRunner().invoke(ctheory, [*arguments, "P(Fat | do(Diet))", "--proof"])
    assert refuted.exit_code == 1 and cd.loads(SURROGATE + refuted.stdout).check().ok
    assert "<source 2>:1:3" in CliRunner().invoke(ctheory, [*arguments, "P(, Fat)"]).stderr
